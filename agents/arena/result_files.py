"""The result of a match or a league, as JSON, CSV and plots."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ddz_env.rules.options import load_stored_rules, rules_text

from .plots import GREEN, Plot, Rows, csv_file, is_our_pdf, plot_paths

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RESULTS, MATCHES, RATINGS = "results.json", "matches.csv", "ratings.csv"
RATINGS_PLOT = "ratings.png"


class _Axis(NamedTuple):
    """A measure of training, to plot strength against."""

    curve: str  # the key of the curve in a group's result
    key: str  # the key of the measure in a curve's point or a snapshot
    unit: float
    label: str


_CURVE_PLOTS = {
    "strength.png": _Axis("curve", "seconds", 60, "minutes of training"),
    "strength-by-choices.png": _Axis("curve_by_choices", "choices", 1e6, "millions of training steps"),
}
NAMES = (
    RESULTS,
    MATCHES,
    *(str(path) for name in (RATINGS_PLOT, *_CURVE_PLOTS) for path in plot_paths(Path(name))),
)
_LABEL_LENGTH = 28  # so that the labels take at most half of the figure's width
_RATING_AXIS = "rating, with 95% interval\n(Elo scale, heuristic = 0)"


def result_files(result: dict[str, Any], folder: Path) -> dict[Path, bytes]:
    rules = {"rules": rules_text(load_stored_rules(result["rules"]))}
    files = {
        folder / RESULTS: json.dumps(result, indent=2).encode(),
        folder / MATCHES: csv_file([_flat(match) | rules for match in result["matches"]]),
    }

    def add_plot(name: str, draw: Callable[["Axes", Rows], None], rows: Rows, height: float = 4.5) -> None:
        def draw_with_title(axes: "Axes") -> None:
            draw(axes, rows)
            axes.figure.suptitle(describe_setting(result), fontsize="medium", wrap=True)

        files.update(Plot(draw_with_title, [{**row, **rules} for row in rows], height).files(folder / name))

    if "ratings" in result:
        add_plot(RATINGS_PLOT, _draw_ratings, result["ratings"], 1.6 + 0.35 * len(result["ratings"]))
    for name, axis in _curve_plots(result).items():
        if "snapshots" in result:
            add_plot(name, partial(_draw_snapshots, axis=axis), _snapshot_rows(result, axis))
        else:
            add_plot(
                name, partial(_draw_groups, axis=axis, against=result["against"]), _group_rows(result, axis)
            )
    return files


def describe_setting(result: dict[str, Any]) -> str:
    deals = f"{result['deals']:,} {'deals' if 'lineup' in result else 'duplicate deals'}"
    rules = rules_text(load_stored_rules(result["rules"]))
    return f"{deals}, {rules} rules, bidding {'on' if result['bidding'] else 'off'}"


def earlier_files(folder: Path) -> list[Path]:
    """The results file in the folder, and the files written with it. Any other file is the user's."""
    try:
        earlier = json.loads((folder / RESULTS).read_bytes())
        names = [RESULTS, MATCHES, *_curve_plots(earlier)] if earlier["matches"] else []
    except (OSError, ValueError, TypeError, KeyError, AttributeError):  # no evaluation wrote it
        return []
    names += [RATINGS, RATINGS_PLOT] if "ratings" in earlier else []
    paths = [folder / name for name in names]
    for png in [path for path in paths if path.suffix == ".png"]:
        _, pdf, data = plot_paths(png)
        # Release 1.0 wrote no PDF or CSV for a plot, so files of those names may be the user's.
        paths += [pdf, data] if is_our_pdf(pdf) else []
    return [path for path in dict.fromkeys(paths) if path.is_file()]


def _curve_plots(result: dict[str, Any]) -> dict[str, _Axis]:
    """The learning-curve plots for which the result has data."""
    return {
        name: axis
        for name, axis in _CURVE_PLOTS.items()
        if any(axis.key in each for each in result.get("snapshots", []))
        or any(group.get(axis.curve) for group in result.get("groups", []))
    }


def _flat(match: dict[str, Any]) -> dict[str, Any]:
    plain = {key: value for key, value in match.items() if not isinstance(value, dict)}
    if "lineup" in match:
        return {**match["lineup"], **plain}
    sides = {f"{side}_{key}": value for side in ("landlord", "farmers") for key, value in match[side].items()}
    return plain | sides


def _training_along(axes: "Axes", axis: _Axis) -> None:
    from matplotlib.ticker import LogLocator

    axes.set(xscale="log", xlabel=axis.label)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()


def _draw_ratings(axes: "Axes", ratings: Rows) -> None:
    places = range(len(ratings))
    axes.hlines(places, [row["low"] for row in ratings], [row["high"] for row in ratings], GREEN)
    axes.plot([row["rating"] for row in ratings], places, "o", color=GREEN)
    axes.set_yticks(places, [_label(row["agent"]) for row in ratings], parse_math=False)
    axes.set(xlabel=_RATING_AXIS, ylim=(len(ratings) - 0.5, -0.5))


def _label(name: str) -> str:
    """Shorten a name from the front, since paths differ at their ends."""
    return name if len(name) <= _LABEL_LENGTH else f"…{name[1 - _LABEL_LENGTH :]}"


def _snapshot_rows(result: dict[str, Any], axis: _Axis) -> Rows:
    """The snapshots in order, and then the other agents, which have no training time or steps to plot."""
    others = {row["agent"]: row for row in result["ratings"]}
    rated = [
        (each[axis.key], others.pop(each["agent"])) for each in result["snapshots"] if each["agent"] in others
    ]
    return [
        {"agent": row["agent"], axis.key: amount, **{key: row[key] for key in ("rating", "low", "high")}}
        for amount, row in rated + [(None, row) for row in others.values()]
    ]


def _draw_snapshots(axes: "Axes", rows: Rows, axis: _Axis) -> None:
    points = [row for row in rows if row[axis.key] is not None]
    amounts = [row[axis.key] / axis.unit for row in points]
    low, rating, high = ([row[key] for row in points] for key in ("low", "rating", "high"))
    axes.plot(amounts, rating, "o-", color=GREEN)
    axes.fill_between(amounts, low, high, color=GREEN, alpha=0.2, linewidth=0)
    for row in rows[len(points) :]:
        axes.axhline(row["rating"], color="grey", linestyle="--", linewidth=1)
        label = axes.text(
            0.99, row["rating"], _label(row["agent"]), ha="right", va="bottom", parse_math=False
        )
        label.set_transform(axes.get_yaxis_transform())
    axes.set_ylabel(_RATING_AXIS)
    _training_along(axes, axis)


def _group_rows(result: dict[str, Any], axis: _Axis) -> Rows:
    """The points of each group's interpolated mean, and the snapshots that it was drawn through."""
    return [
        {
            "group": group["name"],
            "runs": len(group["runs"]),
            "kind": kind,
            axis.key: point[axis.key],
            "wp": point["wp"],
            "wp_ci": point.get("wp_ci"),
        }
        for group in result["groups"]
        if group[axis.curve]
        for kind, points in (("mean", group[axis.curve]), ("snapshot", group["snapshots"]))
        for point in points
    ]


def _draw_groups(axes: "Axes", rows: Rows, axis: _Axis, against: str) -> None:
    def columns(group: str, kind: str) -> np.ndarray:
        own = [row for row in rows if (row["group"], row["kind"]) == (group, kind)]
        return np.array([(row[axis.key] / axis.unit, row["wp"], row["wp_ci"] or 0) for row in own]).T

    lines, labels = [], []
    for group, runs in {row["group"]: row["runs"] for row in rows}.items():
        amounts, rates, half_widths = columns(group, "mean")
        lines += axes.plot(amounts, rates)
        # The line is interpolated, so only the snapshots that played get a marker.
        axes.plot(*columns(group, "snapshot")[:2], ".", color=lines[-1].get_color())
        labels.append(f"{_label(group)} (runs: {runs})")
        low, high = np.clip([rates - half_widths, rates + half_widths], 0, 1)
        axes.fill_between(amounts, low, high, color=lines[-1].get_color(), alpha=0.2, linewidth=0)
    for text in axes.legend(lines, labels, frameon=False).get_texts():
        text.set_parse_math(False)
    axes.set_ylabel(f"WP against {_label(against)},\nwith 95% band over runs", parse_math=False)
    _training_along(axes, axis)
