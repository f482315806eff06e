"""How much better some agents do than another against the same opponent, deal by deal."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .deals import CHECK_SEED, Deals
from .study import mean_with_interval
from .tally import bounded
from .tasks import Contender, Outcome, Task
from .tournament import Tournament
from .workers import Runner

Wins = dict[Contender, np.ndarray]  # each agent's wins, `[deals, 2]`: as the landlord, and as the farmers


def best_gain(
    start: Contender,
    later: Sequence[Contender],
    opponent: Contender,
    deals: Deals,
    runner: Runner,
    on_progress: Callable[[float], None] = lambda share: None,
) -> dict[str, Any]:
    """Pick the best of these agents, and measure its gain over `start`.

    The best agent is picked on one set of deals and measured on another, since the highest of several noisy
    results is biased upwards.
    """
    picking = (len(later) + 1) / (len(later) + 3)  # the share of the games that picking takes
    other_deals = replace(deals, seed=CHECK_SEED)
    _, wins = _play([start, *later], opponent, other_deals, runner, lambda done: on_progress(picking * done))
    best = max(wins, key=lambda agent: wins[agent].sum())
    gain = measure_gain(
        start, best, opponent, deals, runner, lambda done: on_progress(picking + (1 - picking) * done)
    )
    return {"response": best.spec, **gain}


def measure_gain(
    start: Contender,
    agent: Contender,
    opponent: Contender,
    deals: Deals,
    runner: Runner,
    on_progress: Callable[[float], None] = lambda share: None,
) -> dict[str, Any]:
    """The results of `agent` and of `start`, and their paired difference in WP under the key `gain`.

    The deals must have no bidding, so that both agents hold the same side in each game.
    """
    tournament, wins = _play([start, agent], opponent, deals, runner, on_progress)
    gains, gain = wins[agent] - wins[start], {}
    for part, each in {"all": gains.mean(1), "landlord": gains[:, 0], "farmers": gains[:, 1]}.items():
        # An agent's gain over itself is 0.
        mean, half_width = (0.0, 0.0) if agent == start else mean_with_interval(each)
        gain[part] = {"wp": mean, "wp_ci": bounded(half_width, mean, lowest=-1)}
    return {
        **tournament.conditions(),
        **tournament.tallies[agent, opponent].summary(),
        "start": tournament.tallies[start, opponent].summary(),
        "gain": {**gain.pop("all"), **gain},
    }


def _play(
    agents: Sequence[Contender],
    opponent: Contender,
    deals: Deals,
    runner: Runner,
    on_progress: Callable[[float], None],
) -> tuple[Tournament, Wins]:
    wins = {agent: np.empty((deals.count, 2)) for agent in agents}

    def note_wins(task: Task, outcome: Outcome) -> None:
        wins[task.agents[0]][task.numbers] = outcome.half_wins / 2

    tournament = Tournament([(agent, opponent) for agent in wins], deals)
    tournament.play(runner, note_wins, on_progress)
    for failure in tournament.failures.values():
        raise failure
    return tournament, wins
