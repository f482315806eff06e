"""How much better one agent does than another against the same opponent, deal by deal."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .deals import Deals
from .play import AgentError, chunks
from .study import mean_with_interval
from .tally import Tally
from .workers import Contender, Task, run_tasks

TIMEOUT = 60


def measure_gain(
    before: Contender,
    after: Contender,
    opponent: Contender,
    deals: Deals,
    workers: int,
    on_progress: Callable[[float], None],
) -> dict[str, Any]:
    """The result of `after`, that of `before` under `start`, and under `gain` the paired difference in WP.

    The deals must have no bidding, so that both agents hold the same side in each game.
    """
    tasks = (
        Task((agent, opponent), deals, numbers, resample=False, records=False)
        for numbers in chunks(deals.count)
        for agent in (before, after)
    )
    tallies = {before: Tally(), after: Tally()}
    wins = {agent: np.empty((deals.count, 2)) for agent in tallies}  # as landlord, as farmers
    for task, outcome in run_tasks(tasks, workers, TIMEOUT, lambda task: True):
        if isinstance(outcome, AgentError):
            raise outcome
        tallies[task.pair[0]] += outcome.tally
        wins[task.pair[0]][task.numbers] = outcome.half_wins / 2
        on_progress(task.numbers.stop / deals.count)
    gains = wins[after] - wins[before]
    parts = {"all": gains.mean(1), "landlord": gains[:, 0], "farmers": gains[:, 1]}
    gain = {
        part: dict(zip(("wp", "wp_ci"), mean_with_interval(each), strict=True))
        for part, each in parts.items()
    }
    return {
        **tallies[after].summary(),
        "start": tallies[before].summary(),
        "gain": {**gain.pop("all"), **gain},
    }
