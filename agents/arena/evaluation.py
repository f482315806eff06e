"""An evaluation from start to end: its deals, its tournament, and the files that let it be resumed."""

import math
import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from ddz_env import InputError
from ddz_env.errors import whole_number
from ddz_env.rules.cards import HAND_SIZE
from ddz_env.rules.options import RulesSpec, load_stored_rules

from ..specs.text import files_read
from .answers import Setting
from .deals import CHUNK, MAX_DEALS, Deals, benchmark_seed, read_deal_file
from .outputs import Outputs
from .player import OnFailure
from .roster import Roster
from .schedule import Schedule
from .tournament import Tournament
from .workers import TIMEOUT

DEFAULT_DEALS = 1000
PathLike = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """The options of `league` and `lineup`. They are those of `ddz evaluate`."""

    deals: int | None = None
    """How many deals: by default 1,000, or the whole deal file, or as many as the resumed evaluation had."""
    rules: RulesSpec | None = None
    """The rules: by default the one rule set that the given runs were trained under, or else classic."""
    seed: int = 0
    deal_file: PathLike | None = None
    on_failure: OnFailure = "stop"
    workers: int | None = None
    """How many worker processes play. They need specs, not agent objects. By default this process plays."""
    timeout: float = TIMEOUT
    """Seconds that an agent in a worker may take to answer."""
    out: PathLike | None = None
    """A folder for the results, and for the agents' saved moves, which `resume` needs."""
    records: PathLike | None = None
    resume: bool = False
    same_agent: bool = False
    """Resume although an agent's code, weights or identity have changed."""
    overwrite: bool = False
    on_progress: Callable[[float], None] = lambda share: None
    """A function that is called with the share of the games that has been played."""

    def __post_init__(self) -> None:
        if self.on_failure not in get_args(OnFailure):
            raise InputError(
                f"on_failure must be one of {', '.join(get_args(OnFailure))}, not {self.on_failure!r:.60}"
            )
        if self.resume and not self.out:
            raise InputError("--resume needs --out, the folder of the evaluation to carry on")
        if self.same_agent and not self.resume:
            raise InputError("--same-agent would have no effect without --resume")
        if self.overwrite and not (self.out or self.records):
            raise InputError("--overwrite would have no effect: nothing is saved without --out or --records")
        if self.overwrite and self.resume and not self.records:
            raise InputError("--overwrite starts again and --resume carries on: choose one")

    def run(self, schedule: Schedule, roster: Roster, bidding: bool) -> tuple[Tournament, dict[str, Any]]:
        """Play, save, and return the finished tournament with its results."""
        if self.out:
            roster.require_specs("out")
        outputs = Outputs(self.out, self.records, resume=self.resume, overwrite=self.overwrite)
        deals = self._deals(schedule, roster, bidding, outputs.resumed)
        tournament = schedule.tournament(deals, self.on_failure)
        inputs = [path for each in tournament.contenders() for path in files_read(each.spec)]
        inputs += [Path(each) for each in (self.rules, self.deal_file) if isinstance(each, str | os.PathLike)]
        tasks = len(tournament.matches) * math.ceil(deals.count / CHUNK)
        with ExitStack() as stack:
            runner = stack.enter_context(roster.runner(self.workers, self.timeout, tasks))
            stack.enter_context(outputs.claimed(tournament, inputs))
            tournament.load_agents(runner)  # load first, so that a mistyped spec deletes no saved answers
            outputs.begin(tournament, self.same_agent)
            add_records = stack.enter_context(outputs.recording())
            tournament.play(
                runner,
                lambda task, outcome: add_records(outcome.records),
                self.on_progress,
                records=self.records is not None,
                answers=outputs.answers,
            )
            result = schedule.results(tournament)
            outputs.save(tournament, result)
        return tournament, result

    def _deals(self, schedule: Schedule, roster: Roster, bidding: bool, resumed: Setting | None) -> Deals:
        if resumed and self.rules is None:
            rules = load_stored_rules(resumed.rules)
        else:
            rules = roster.rules(self.rules, [each.spec for each in schedule.named()])
        if schedule.is_lineup and rules.players == 2:
            raise InputError(
                "a --lineup is for three players. With two, give LANDLORD --against FARMER --no-bidding, "
                "and read the row 'as landlord'"
            )
        fixed = read_deal_file(Path(self.deal_file)) if self.deal_file else None
        usual = resumed.deals if resumed else len(fixed) if fixed else DEFAULT_DEALS
        count = usual if self.deals is None else whole_number("deals", self.deals, 1, MAX_DEALS)
        if fixed and count > len(fixed):
            raise InputError(f"{self.deal_file} holds {len(fixed)} deals, not {count}")
        if fixed and schedule.is_lineup and any(len(hands[0]) == HAND_SIZE for hands, _ in fixed.values()):
            raise InputError(f"{self.deal_file} holds deals for bidding, and a --lineup has none")
        return Deals(count, rules, bidding, benchmark_seed(self.seed), fixed)
