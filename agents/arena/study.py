"""Groups of runs against one baseline. The unit of evidence is the run, since seeds learn differently."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from .workers import Contender

MEASURES = ("wp", "adp")
CURVE_POINTS = 16


@dataclass
class Group:
    name: str
    runs: list[Contender] = field(default_factory=list)
    snapshots: dict[Contender, dict[Contender, float]] = field(default_factory=dict)
    """For each run, its snapshots with their seconds of training."""


def mean_with_interval(samples: ArrayLike) -> tuple[float, float | None]:
    """The 95% half-width is Student's; None for one sample."""
    values = np.asarray(samples, float)
    if len(values) < 2:
        return float(values.mean()), None
    return float(values.mean()), float(stdtrit(len(values) - 1, 0.975) * np.sqrt(_variance_of_mean(values)))


def difference_with_interval(first: ArrayLike, second: ArrayLike) -> tuple[float, float | None]:
    """Of the means of two independent samples, with Welch's 95% half-width."""
    samples = [np.asarray(first, float), np.asarray(second, float)]
    difference = float(samples[0].mean() - samples[1].mean())
    if min(map(len, samples)) < 2:
        return difference, None
    variances = [_variance_of_mean(each) for each in samples]
    if not sum(variances):
        return difference, 0
    spread = sum(variance**2 / (len(each) - 1) for variance, each in zip(variances, samples, strict=True))
    return difference, float(stdtrit(sum(variances) ** 2 / spread, 0.975) * np.sqrt(sum(variances)))


def _variance_of_mean(values: np.ndarray) -> float:
    return float(values.var(ddof=1)) / len(values)


def summarise(groups: Sequence[Group], matches: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """`matches` holds each agent's result against the baseline. A run that failed is left out."""
    rows: list[dict[str, Any]] = []
    samples = {}
    for group in groups:
        runs = [run for run in group.runs if run.name in matches]
        if not runs:
            continue
        row: dict[str, Any] = {"name": group.name, "runs": [run.name for run in runs]}
        for measure in MEASURES:
            samples[group.name, measure] = [matches[run.name][measure] for run in runs]
            row[measure], row[f"{measure}_ci"] = mean_with_interval(samples[group.name, measure])
        rows.append(row | {"curve": _curve([group.snapshots.get(run, {}) for run in runs], matches)})
    differences = []
    for first, second in combinations([row["name"] for row in rows], 2):
        row = {"group": second, "less": first}
        for measure in MEASURES:
            pair = samples[second, measure], samples[first, measure]
            row[measure], row[f"{measure}_ci"] = difference_with_interval(*pair)
        differences.append(row)
    return {"groups": rows, "differences": differences}


def _curve(
    runs: Sequence[Mapping[Contender, float]], matches: Mapping[str, Mapping[str, Any]]
) -> list[dict[str, Any]]:
    """Runs save at different moments, so each is interpolated to the times that all of them cover."""
    tracks = [
        np.array(
            [(seconds, matches[each.name]["wp"]) for each, seconds in run.items() if each.name in matches]
        )
        for run in runs
    ]
    if not all(map(len, tracks)):
        return []
    start, end = max(track[0, 0] for track in tracks), min(track[-1, 0] for track in tracks)
    points = []
    for seconds in np.unique(np.geomspace(start, end, CURVE_POINTS)).tolist() if 0 < start <= end else []:
        rates = [np.interp(np.log(seconds), np.log(track[:, 0]), track[:, 1]) for track in tracks]
        mean, half_width = mean_with_interval(rates)
        points.append({"seconds": seconds, "wp": mean, "wp_ci": half_width})
    return points
