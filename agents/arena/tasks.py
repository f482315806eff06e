"""The unit of work in a tournament: one chunk of one match's deals."""

from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ddz_env.game.recording import to_record

from ..protocol import Agent, check_rules
from .answers import AnswerLog, ChunkFile
from .deals import Deals
from .matches import play_deals, seatings
from .player import NOBODY, Entrant, Heartbeat, OnFailure
from .ratings import resampled_wins
from .tally import Tally, first_agents_points, half_wins

LOADING = -1  # a heartbeat sends this as the deal's number while an agent loads


class Contender(NamedTuple):
    name: str
    spec: str
    trust_code: bool = False


@dataclass(frozen=True)
class Task:
    """Some deals of one match. A task with no deal `numbers` only loads the agents."""

    agents: tuple[Contender, ...]  # two, or a line-up
    deals: Deals
    numbers: range
    resample: bool = False
    records: bool = False
    on_failure: OnFailure = "stop"
    answers: ChunkFile | None = None


@dataclass(frozen=True)
class Outcome:
    identity: str | None  # the first agent's own `identity` attribute
    tally: Tally
    half_wins: np.ndarray  # `[deals, seatings]` for the first agent: 2 for a win, 1 for a draw, 0 for a loss
    wins: np.ndarray | None  # the totals of `resampled_wins`, for ratings
    records: list[bytes]


def run_task(task: Task, agent_for: Callable[[Contender], Agent], heartbeat: Heartbeat) -> Outcome:
    entrants = []
    for side, contender in enumerate(task.agents):
        heartbeat(side, LOADING)
        agent = agent_for(contender)
        check_rules(agent, task.deals.rules)
        entrants.append(Entrant(contender.name, agent))
    heartbeat(NOBODY, LOADING)
    with closing(AnswerLog(task.answers)) if task.answers else nullcontext() as log:
        tally, games = play_deals(entrants, task.deals, task.numbers, heartbeat, task.on_failure, log)

    games_a_deal = len(seatings(task.deals, len(entrants)))
    points = map(first_agents_points, games)
    by_game, wins = np.array(list(map(half_wins, points)), np.int64).reshape(-1, games_a_deal), None
    if task.resample:
        by_deal = by_game.sum(1)
        both_sides = np.stack([by_deal, 2 * games_a_deal - by_deal], 1)
        wins = resampled_wins(both_sides, task.deals.seed, task.numbers.start)
    records = [to_record(played.game).encode() + b"\n" for played in games if task.records]
    return Outcome(_stated_identity(entrants[0]), tally, by_game, wins, records)


def _stated_identity(entrant: Entrant) -> str | None:
    """The agent's `identity` if that is a string. A network may have a layer of that name."""
    identity = getattr(entrant.agent, "identity", None)
    return identity if isinstance(identity, str) else None
