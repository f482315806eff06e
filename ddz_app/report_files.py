"""The result of a match or a league, as JSON, CSV and plots."""

import csv
import io
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ddz_env.files import atomic_write

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NAMES = RESULTS, MATCHES, RATINGS, RATINGS_PLOT, CURVE_PLOT = (
    "results.json",
    "matches.csv",
    "ratings.csv",
    "ratings.png",
    "strength.png",
)
_RATING_AXIS = "rating (Elo scale, heuristic = 0), with 95% interval"
_GREEN = "#1c7a50"


def write(result: dict[str, Any], folder: Path) -> None:
    with atomic_write(folder / RESULTS) as file:
        file.write(json.dumps(result, indent=2).encode())
    _write_csv(folder / MATCHES, [_flat(match) for match in result["matches"]])
    if "ratings" in result:
        _write_csv(folder / RATINGS, result["ratings"])
        _plot_ratings(folder / RATINGS_PLOT, result["ratings"])
    if "snapshots" in result:
        _plot_curve(folder / CURVE_PLOT, result)
    for name, key in ((RATINGS, "ratings"), (RATINGS_PLOT, "ratings"), (CURVE_PLOT, "snapshots")):
        if key not in result:  # left by the results that these replace
            (folder / name).unlink(missing_ok=True)


def _flat(match: dict[str, Any]) -> dict[str, Any]:
    sides = {f"{side}_{key}": value for side in ("landlord", "farmers") for key, value in match[side].items()}
    return {key: value for key, value in match.items() if not isinstance(value, dict)} | sides


def _as_text(cell: object) -> object:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell


def _write_csv(path: Path, rows: list[dict[str, Any]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([rows[0].keys(), *(map(_as_text, row.values()) for row in rows)])
    with atomic_write(path) as file:
        file.write(text.getvalue().encode())


def _axes(height: float) -> "Axes":
    from matplotlib.figure import Figure  # slow to import

    axes = Figure((8, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    return axes


def _save(axes: "Axes", path: Path) -> None:
    figure: Any = axes.figure
    with atomic_write(path) as file:
        figure.savefig(file, format="png", dpi=130)


def _plot_ratings(path: Path, ratings: list[dict[str, Any]]) -> None:
    axes, places = _axes(1.4 + 0.4 * len(ratings)), range(len(ratings))
    axes.hlines(
        places, [row["low"] for row in ratings], [row["high"] for row in ratings], _GREEN, linewidth=2
    )
    axes.plot([row["rating"] for row in ratings], places, "o", color=_GREEN, markersize=5)
    axes.set_yticks(places, [row["agent"][-40:] for row in ratings], parse_math=False)
    axes.set(xlabel=_RATING_AXIS, ylim=(len(ratings) - 0.5, -0.5))
    _save(axes, path)


def _plot_curve(path: Path, result: dict[str, Any]) -> None:
    axes, others = _axes(4.5), {row["agent"]: row for row in result["ratings"]}
    points = [
        (each["seconds"] / 60, others.pop(each["agent"]))
        for each in result["snapshots"]
        if each["agent"] in others
    ]
    minutes = [minute for minute, _ in points]
    axes.plot(minutes, [row["rating"] for _, row in points], "o-", color=_GREEN)
    axes.fill_between(
        minutes,
        [row["low"] for _, row in points],
        [row["high"] for _, row in points],
        color=_GREEN,
        alpha=0.2,
    )
    for name, row in others.items():
        axes.axhline(row["rating"], color="grey", linestyle="--", linewidth=1)
        axes.text(
            0.99,
            row["rating"],
            name[-40:],
            transform=axes.get_yaxis_transform(),
            ha="right",
            va="bottom",
            parse_math=False,
        )
    axes.set(xscale="log", xlabel="minutes of training", ylabel=_RATING_AXIS)
    axes.xaxis.set_major_formatter("{x:g}")
    _save(axes, path)
