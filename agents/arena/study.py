"""Groups of runs against one baseline. Each run is one sample, since results vary with the seed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from ddz_env import InputError
from ddz_env.rules.options import rules_text

from ..specs.provenance import agent_digest, training_of
from .tally import bounded
from .tasks import Contender

MEASURES = ("wp", "adp")
# Each curve's key in the result, and the field of `Age` on its x-axis.
CURVES = {"curve": "seconds", "curve_by_choices": "choices"}
CURVE_POINTS = 16


class Age(NamedTuple):
    """How much training a snapshot has had."""

    seconds: float
    choices: int


@dataclass
class Group:
    name: str
    runs: list[Contender] = field(default_factory=list)
    snapshots: dict[Contender, dict[Contender, Age]] = field(default_factory=dict)
    """Each run's snapshots."""


def check_group(group: Group) -> None:
    """Refuse a run that has other rules or less training than the rest, and so is not just another seed."""
    runs = {run.name: training for run in group.runs if (training := training_of(run.spec))}
    if not runs:
        return
    ((usual_rules, _),) = Counter(each.rules for each in runs.values()).most_common(1)
    reference, most = max(
        ((name, each) for name, each in runs.items() if each.rules == usual_rules),
        key=lambda run: (run[1].share_done == 1, run[1].choices),
    )
    for name, each in runs.items():
        if each.rules != usual_rules:
            own, usual = (" and ".join(sorted(map(rules_text, rules))) for rules in (each.rules, usual_rules))
            difference = f"was trained under {own}, and {reference} under {usual}"
        elif most.share_done == 1 and each.share_done is not None and each.share_done < 1:
            difference = f"stopped at {int(100 * each.share_done)}% of its budget, and {reference} finished"
        elif not each.is_as_long_as(most):
            own, usual = (f"{run.choices:,} steps in {run.seconds:,.0f} s" for run in (each, most))
            difference = f"was trained for {own}, and {reference} for {usual}"
        else:
            continue
        raise InputError(f"{name} does not belong in the group {group.name}: it {difference}")


def mean_with_interval(samples: ArrayLike) -> tuple[float, float | None]:
    """The mean and the half-width of its 95% Student's t interval, which is None if all samples are equal."""
    values = np.asarray(samples, float)
    if not np.ptp(values):
        return float(values[0]), None
    return float(values.mean()), float(stdtrit(len(values) - 1, 0.975) * np.sqrt(_variance_of_mean(values)))


def difference_with_interval(first: ArrayLike, second: ArrayLike) -> tuple[float, float | None]:
    """The difference of two independent samples' means, with Welch's 95% half-width if both samples vary."""
    samples = [np.asarray(first, float), np.asarray(second, float)]
    difference = float(samples[0].mean() - samples[1].mean())
    if not all(map(np.ptp, samples)):
        return difference, None
    variances = [_variance_of_mean(each) for each in samples]
    spread = sum(variance**2 / (len(each) - 1) for variance, each in zip(variances, samples, strict=True))
    return difference, float(stdtrit(sum(variances) ** 2 / spread, 0.975) * np.sqrt(sum(variances)))


def _variance_of_mean(values: np.ndarray) -> float:
    return float(values.var(ddof=1)) / len(values)


def summarise(groups: Sequence[Group], matches: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Summarise and compare the groups, from each agent's result against the baseline in `matches`.

    A run that failed is left out, and runs with equal weights count once in a group. Two groups that share a
    run are not independent, so their difference gets no interval.
    """
    rows: list[dict[str, Any]] = []
    distinct: dict[str, dict[str, Contender]] = {}
    equal: dict[str, list[str]] = {}
    for group in groups:
        for run in [run for run in group.runs if run.name in matches]:
            identity = agent_digest(run.spec) or str(Path(run.spec).resolve())
            equal.setdefault(identity, []).append(run.name)
            distinct.setdefault(group.name, {}).setdefault(identity, run)

    def samples(name: str, measure: str) -> list[float]:
        return [matches[run.name][measure] for run in distinct[name].values()]

    for group in [group for group in groups if group.name in distinct]:
        runs = distinct[group.name].values()
        row: dict[str, Any] = {"name": group.name, "runs": [run.name for run in runs]}
        for measure in MEASURES:
            row[measure], row[f"{measure}_ci"] = mean_with_interval(samples(group.name, measure))
        row["wp_ci"] = bounded(row["wp_ci"], row["wp"])
        row["no_interval"] = _why_no_interval(group.name, samples(group.name, "wp"))
        row["snapshots"] = [
            {"run": run.name, **age._asdict(), "wp": matches[each.name]["wp"]}
            for run in runs
            for each, age in group.snapshots.get(run, {}).items()
            if each.name in matches
        ]
        rows.append(row | {key: _curve(row["snapshots"], row["runs"], axis) for key, axis in CURVES.items()})
    differences = []
    for first, second in combinations(distinct, 2):
        row = {"group": second, "less": first}
        independent = distinct[first].keys().isdisjoint(distinct[second])
        for measure in MEASURES:
            row[measure], half_width = difference_with_interval(
                samples(second, measure), samples(first, measure)
            )
            row[f"{measure}_ci"] = half_width if independent else None
        row["wp_ci"] = bounded(row["wp_ci"], row["wp"], lowest=-1)
        causes = (_why_no_interval(name, samples(name, "wp")) for name in (second, first))
        row["no_interval"] = next(filter(None, causes), None) if independent else "the groups share a run"
        differences.append(row)
    repeated = [names for names in equal.values() if len(names) > 1]
    return {"groups": rows, "differences": differences, "equal_runs": repeated}


def _why_no_interval(group: str, win_rates: Sequence[float]) -> str | None:
    if len(win_rates) == 1:
        return f"{group} has one run, which gives no interval"
    return None if np.ptp(win_rates) else f"the runs of {group} tie in WP, so play more deals"


def _curve(snapshots: Sequence[Mapping[str, Any]], runs: Sequence[str], axis: str) -> list[dict[str, Any]]:
    """The runs' mean learning curve. Runs save at different moments, so each is interpolated."""
    tracks = [
        np.array([(each[axis], each["wp"]) for each in snapshots if each["run"] == run]) for run in runs
    ]
    if not all(map(len, tracks)):
        return []
    start, end = max(track[0, 0] for track in tracks), min(track[-1, 0] for track in tracks)
    points = []
    for amount in np.unique(np.geomspace(start, end, CURVE_POINTS)).tolist() if 0 < start <= end else []:
        rates = [np.interp(np.log(amount), np.log(track[:, 0]), track[:, 1]) for track in tracks]
        mean, half_width = mean_with_interval(rates)
        points.append({axis: amount, "wp": mean, "wp_ci": bounded(half_width, mean)})
    return points
