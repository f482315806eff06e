"""`ddz_agents.selfplay`: records of one agent's games against itself."""

import json
import math
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ddz_env import InputError
from ddz_env.errors import whole_number
from ddz_env.files import prepare_output
from ddz_env.rules.options import RulesSpec

from ..specs.text import files_read
from ..system.stopping import stop_on_signals
from .deals import CHUNK, MAX_DEALS, Deals, benchmark_seed
from .record_file import record_file
from .roster import AgentOrSpec, Roster
from .tasks import Contender, Outcome, Task
from .tournament import Tournament
from .workers import TIMEOUT

# No evaluation reaches this deal number, so a robot is never measured on a deal that it learned from.
FIRST_DEAL = MAX_DEALS


def selfplay(
    agent: AgentOrSpec,
    *,
    out: str | os.PathLike[str],
    games: int = 1000,
    rules: RulesSpec | None = None,
    bidding: bool = True,
    seed: int = 0,
    overwrite: bool = False,
    workers: int | None = None,
    timeout: float = TIMEOUT,
    trust_code: bool = False,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Path:
    """Record finished games with one agent at every seat, each on a different deal, as `ddz selfplay` does.

    It returns the file's path, and the keywords are those of `league`. If it ends early, the games so far
    are kept, and a note on the error says where.
    """
    roster, path = Roster(), Path(out)
    spec = roster.enter(agent)
    games = whole_number("games", games, 1, MAX_DEALS)
    deals = Deals(games, roster.rules(rules, [spec]), bidding, benchmark_seed(seed), first=FIRST_DEAL)
    runner = roster.runner(workers, timeout, math.ceil(games / CHUNK))
    rules_file = [Path(rules)] if isinstance(rules, str | os.PathLike) else []
    prepare_output(path, overwrite, [*files_read(spec), *rules_file])
    written = 0

    def keep_finished_games(task: Task, outcome: Outcome) -> None:
        nonlocal written
        lines = [line for line in outcome.records if json.loads(line)["scores"]]
        if not lines and not written:
            raise InputError(
                f"{spec} passes on every deal: add --no-bidding, or name it as heuristic-bids:{spec}"
            )
        add_records(lines)
        written += len(lines)
        on_progress(written / games)

    with record_file(path, overwrite, "rename") as add_records, stop_on_signals(), runner as running:
        while written < games:  # a deal that nobody bids on is replaced by a new one
            deals = replace(deals, count=games - written)
            match = (Contender(spec, spec, trust_code),) * 3
            Tournament([match], deals).play(running, keep_finished_games, records=True)
            deals = replace(deals, first=deals.first + deals.count)
    return path
