"""The style that all plots share, and the three files that each plot is saved as."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GREEN, RED = "#1c7a50", "#c0392b"
CREATOR = "ddz"  # in the metadata of a PDF
Rows = Sequence[Mapping[str, Any]]


class _Medium(NamedTuple):
    width: float  # in inches
    height_scale: float  # relative to the height on a screen
    style: dict[Any, Any]
    options: dict[str, Any]  # of `savefig`


_SCREEN = _Medium(8, 1, {"lines.markersize": 5}, {"format": "png", "dpi": 130})
# One column of a two-column paper. Publishers refuse the Type 3 fonts that matplotlib embeds by default,
# and without a date the same result gives the same file.
_COLUMN = _Medium(
    3.25,
    0.55,
    {"font.size": 7, "lines.linewidth": 1, "lines.markersize": 3, "axes.linewidth": 0.6, "pdf.fonttype": 42},
    {"format": "pdf", "metadata": {"Creator": CREATOR, "CreationDate": None}},
)


class Plot(NamedTuple):
    draw: Callable[["Axes"], None]
    rows: Rows
    """The data that the plot shows."""
    height: float = 4.5
    """The height on a screen, in inches."""

    def files(self, path: Path) -> dict[Path, bytes]:
        """The PNG at `path`, and beside it a PDF for a paper and the data as CSV."""
        contents = self._picture(_SCREEN), self._picture(_COLUMN), csv_file(self.rows)
        return dict(zip(plot_paths(path), contents, strict=True))

    def _picture(self, medium: _Medium) -> bytes:
        from matplotlib import rc_context  # slow to import
        from matplotlib.figure import Figure

        with rc_context(medium.style):
            figure = Figure((medium.width, medium.height_scale * self.height), layout="constrained")
            axes = figure.subplots()
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(alpha=0.25)
            self.draw(axes)
            figure.savefig(picture := io.BytesIO(), **medium.options)
        return picture.getvalue()


def plot_paths(png: Path) -> list[Path]:
    return [png, png.with_suffix(".pdf"), png.with_suffix(".csv")]


def is_our_pdf(path: Path) -> bool:
    return path.is_file() and f"/Creator ({CREATOR})".encode() in path.read_bytes()


def csv_file(rows: Rows) -> bytes:
    """The rows as CSV, with the first row's keys as the header."""
    text = io.StringIO()
    csv.writer(text).writerows([*map(list, rows[:1]), *(map(_as_text, row.values()) for row in rows)])
    return text.getvalue().encode()


def _as_text(cell: object) -> object:
    """Escape text that starts like a formula, which a spreadsheet would otherwise run."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
