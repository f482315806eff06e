"""Who plays whom: a match, a league, a study against one baseline, or a line-up."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

from ddz_env import InputError
from ddz_env.files import typed_path

from ..files.runs import RunFolder
from ..files.tensor_file import read_header
from ..policy.storage import PolicyHeader
from ..specs.provenance import rollbacks_of
from ..specs.text import as_spec
from .deals import Deals
from .player import OnFailure
from .study import Age, Group, check_group, summarise
from .tasks import Contender
from .tournament import ANCHOR, Match, Tournament

RESULT_VERSION = 1
MAX_AGENTS, MAX_AGAINST_BASELINE = 64, 2000
_GROUP = re.compile(r"(?P<name>\w[\w.+ -]*)=(?P<patterns>.+)")


@dataclass
class Schedule:
    agents: list[Contender] = field(default_factory=list)
    baseline: Contender | None = None
    """The opponent that every agent plays. If it is None, every pair of agents plays."""
    groups: list[Group] = field(default_factory=list)
    snapshots: dict[Contender, Age] = field(default_factory=dict)
    """The snapshots of a league's first run."""
    is_lineup: bool = False
    """Whether the three agents play in fixed roles: landlord, farmer_down and farmer_up."""

    def everyone(self) -> list[Contender]:
        of_groups = [each for group in self.groups for run in group.snapshots.values() for each in run]
        return list(dict.fromkeys([*self.snapshots, *self.agents, *of_groups]))

    def named(self) -> list[Contender]:
        """Every contender except the snapshots of the groups' runs."""
        return [*self.snapshots, *self.agents, *filter(None, [self.baseline])]

    def tournament(self, deals: Deals, on_failure: OnFailure = "stop") -> Tournament:
        everyone, rated = self.everyone(), not (self.baseline or self.is_lineup)
        limit = MAX_AGENTS if rated else MAX_AGAINST_BASELINE
        if len(everyone) > limit:
            raise InputError(f"{len(everyone)} agents are too many: the limit here is {limit}")
        matches: list[Match]
        if self.baseline:
            matches = [(each, self.baseline) for each in everyone]
        else:
            matches = [tuple(everyone)] if self.is_lineup else list(combinations(everyone, 2))
        return Tournament(matches, deals, rated, on_failure)

    def results(self, tournament: Tournament) -> dict[str, Any]:
        """The results of the finished tournament, as `ddz evaluate --json` prints them."""
        named = [*self.agents, *filter(None, [self.baseline])]
        result: dict[str, Any] = {
            "version": RESULT_VERSION,
            **tournament.conditions(),
            "deals": tournament.deals.count,
            **tournament.results(),
        }
        if self.snapshots:
            result["snapshots"] = [
                {"agent": each.name, **age._asdict()} for each, age in self.snapshots.items()
            ]
        if not self.is_lineup and (seeds := self.seeds_of_one_config()):
            result["seeds_of_one_config"] = seeds
        if rollbacks := {each.name: count for each in named if (count := rollbacks_of(each.spec))}:
            result["rollbacks"] = rollbacks
        if self.is_lineup or (self.baseline and len(self.agents) == 1 and not self.groups):
            result |= result["matches"][0]
        elif self.baseline:
            matches = {match["agent"]: match for match in result["matches"]}
            result |= {"against": self.baseline.name, **summarise(self.groups, matches)}
            # The snapshots' own matches are left out, since the curves summarise them.
            result["matches"] = [matches[each.name] for each in self.agents if each.name in matches]
            names = {each.name for each in named}
            result["agents"] = {name: habits for name, habits in result["agents"].items() if name in names}
        return result

    def seeds_of_one_config(self) -> list[list[str]]:
        """Find ungrouped runs whose configs differ only in the seed. A gap between them is only noise."""
        grouped = [run for group in self.groups for run in group.runs]
        by_config: dict[str, dict[int, str]] = defaultdict(dict)
        for each in [*self.agents, *filter(None, [self.baseline])]:
            with suppress(InputError):  # it is no run folder
                config = RunFolder(Path(each.spec)).settings()
                seed = config.pop("seed", 0)
                if each not in grouped:
                    by_config[repr(config)][seed] = each.name
        return [list(runs.values()) for runs in by_config.values() if len(runs) > 1]


def one_match(specs: Sequence[str], trust_code: bool) -> Schedule:
    """The schedule of one match: between two agents, or among a line-up of three."""
    names: set[str] = set()
    agents = [_enter(spec, names, trust_code) for spec in specs]
    return Schedule(agents, is_lineup=True) if len(agents) > 2 else Schedule(agents[:1], agents[1])


def make_schedule(
    arguments: Sequence[str], against: str | None, *, snapshots: bool, curves: bool, trust_code: bool
) -> Schedule:
    """The schedule for the arguments of `ddz evaluate`. With `curves`, the groups' snapshots play too."""
    if not arguments:
        raise InputError("name at least one agent, such as pretrained")
    schedule, names = Schedule(), set[str]()
    enter = partial(_enter, names=names, trust_code=trust_code)
    members = [_group_members(argument.strip()) for argument in arguments]
    if not against and not any(members) and (len(arguments) > 1 or snapshots):
        if snapshots:
            schedule.snapshots = _snapshots(arguments[0], "", trust_code, required=True)
        schedule.agents = [enter(spec) for spec in (arguments[1:] if snapshots else arguments)]
        if ANCHOR not in names:
            schedule.agents.append(enter(ANCHOR))
        return schedule

    groups: dict[str, Group] = {}
    for argument, found in zip(arguments, members, strict=True):
        name, specs = found or (argument, [argument])
        for spec in specs:
            schedule.agents.append(run := enter(spec))
            if found or (snapshots and RunFolder(Path(spec)).list_snapshots()):
                group = groups.setdefault(name, Group(name))
                if any(Path(spec).resolve() == Path(other.spec).resolve() for other in group.runs):
                    raise InputError(f"{spec} is in the group {name} twice, which would narrow its interval")
                group.runs.append(run)
                if curves or snapshots:
                    group.snapshots[run] = _snapshots(spec, f"{run.name} at ", trust_code, required=snapshots)
    for group in groups.values():
        check_group(group)
    schedule.groups, schedule.baseline = list(groups.values()), enter(against or ANCHOR)
    if snapshots and not groups:
        raise InputError("--snapshots needs a run folder with snapshots")
    return schedule


def _enter(spec: str, names: set[str], trust_code: bool) -> Contender:
    """Make a contender with a name that is not yet in `names`, and add that name."""
    spec = ANCHOR if spec.strip().lower() == ANCHOR else spec.strip()
    name, repeat = spec, 1
    while name in names:
        repeat += 1
        name = f"{spec} ({repeat})"
    names.add(name)
    return Contender(name, spec, trust_code)


def _group_members(argument: str) -> tuple[str, list[str]] | None:
    """The name and the paths of `NAME=PATTERN,...`, unless a user's file has that very name."""
    named = _GROUP.fullmatch(argument)
    if not named or any(map(os.path.exists, (argument, argument.rpartition(":")[0]))):
        return None
    patterns = named["patterns"].split(",")
    return named["name"], [path for pattern in patterns for path in _paths(pattern.strip())]


def _paths(pattern: str) -> Iterable[str]:
    pattern = str(typed_path(pattern))
    matches = [pattern] if Path(pattern).exists() else sorted(glob.glob(pattern))  # noqa: PTH207
    runs = [as_spec(Path(path)) for path in matches if Path(path).is_dir() or path.endswith(".safetensors")]
    if not runs:
        raise InputError(f"no run folder or policy file matches {pattern!r}")
    return runs


def _snapshots(run: str, prefix: str, trust_code: bool, required: bool) -> dict[Contender, Age]:
    found: dict[Contender, Age] = {}
    for path in RunFolder(Path(run)).list_snapshots():
        header = read_header(path, PolicyHeader)
        name = f"{prefix}{header.choices / 1e6:.4g}M"
        if any(each.name == name for each in found):  # a league tells its agents apart by name
            name = f"{prefix}{header.choices:,}"
        found[Contender(name, str(path), trust_code)] = Age(header.seconds, header.choices)
    if required and not found:
        raise InputError(f"{run} is not a run folder with snapshots")
    return found
