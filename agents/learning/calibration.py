"""Refit a policy's win probability on self-play games in which it plays greedily.

Training samples its moves, and never shows the network a turn with only one move, so the trained estimate is
too optimistic. Only the win head is refitted, and the move logits do not change.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from ddz_env import BatchedEnv, Rules

from ..custom.user_code import Parts
from ..features.encoder import Encoder
from ..features.positions import Positions
from ..policy.agent import Policy
from ..policy.network import FORCED_WIN
from ..policy.sparse import Floats, Trunk
from ..policy.storage import StoredPolicy, new_policy
from .mixture import sample_of_mixture

GAMES_AT_ONCE, BIDDING_SHARE = 2048, 0.5
KEPT_SHARE = 0.125  # the turns of one game all have the same result, so more of them would add little
CHOICES_PER_GAME, FEWEST_GAMES, MOST_GAMES = 2000, 200, 60_000
NEWTON_STEPS, RIDGE = 8, 30.0


class Turns(NamedTuple):
    """Turns of self-play, with the results of their games."""

    games: NDArray[np.int64]
    features: np.ndarray
    is_forced: NDArray[np.bool_]
    chances: NDArray[np.float64]  # the win probabilities that the policy predicted
    won: NDArray[np.bool_]


def self_play_turns(policy: Policy, encoder: Encoder, rules: Rules, games: int, seed: int) -> Turns:
    """Play this many games, and return a uniform sample of their turns."""
    results = np.zeros((games, rules.players))
    numbers, seats, features, is_forced, chances = map(
        np.concatenate, zip(*_sample_turns(policy, encoder, rules, results, seed), strict=True)
    )
    played = results[numbers, seats] != 0  # this drops the games in which everybody passed
    turns = Turns(numbers, features, is_forced, chances, results[numbers, seats] > 0)
    return Turns(*(each[played] for each in turns))


def _sample_turns(
    policy: Policy, encoder: Encoder, rules: Rules, results: np.ndarray, seed: int
) -> Iterator[tuple[np.ndarray, ...]]:
    """Fills in each game's `results` as it ends."""
    rng, games = np.random.default_rng(seed), len(results)
    envs = BatchedEnv(min(GAMES_AT_ONCE, games), rules, BIDDING_SHARE, max_redeals=0, observations=False)
    batch, numbers = envs.reset(seed), np.arange(envs.num_games)
    while (numbers < games).any():
        judgement = policy.judge(envs)
        kept = np.flatnonzero((numbers < games) & (rng.random(len(numbers)) < KEPT_SHARE))
        features = encoder(Positions.of(envs, batch).subset(kept))[0]
        is_forced = np.diff(batch.offsets)[kept] == 1
        yield numbers[kept], batch.seat[kept], features, is_forced, judgement.win_chances[kept]
        batch = envs.step(judgement.best_actions())
        ended = batch.terminated | batch.truncated
        counted = ended & (numbers < games)
        results[numbers[counted]] = batch.reward[counted]
        numbers[ended] = numbers.max() + 1 + np.arange(ended.sum())


def games_for(choices: int) -> int:
    """How many calibration games suit a run of this many steps. They take about a fiftieth of its time."""
    return min(max(choices // CHOICES_PER_GAME, FEWEST_GAMES), MOST_GAMES)


def calibrated(
    policy: StoredPolicy,
    games: int,
    parts: Parts = Parts(),  # noqa: B008
    share: tuple[int, int] = (0, 1),
    gather: Callable[[list[Turns]], list[list[Turns]]] = lambda mine: [mine],
) -> StoredPolicy:
    """The same policy, with its win probability refitted on `games` games of self-play.

    Args:
        share: this process's number, and how many processes share the games.
        gather: collects the turns of all processes. A process to which it returns no turns keeps the policy
            unchanged.
    """
    (rank, ranks), agent = share, policy.agent(parts)
    rule_sets = sample_of_mixture(policy.header.rule_sets(), policy.header.drawn_rules)
    each = math.ceil(games / ranks / len(rule_sets))
    seeds = range(rank * len(rule_sets), (rank + 1) * len(rule_sets))
    mine = [
        self_play_turns(agent, policy.encoder(parts), rules, each, seed)
        for rules, seed in zip(rule_sets, seeds, strict=True)
    ]
    turns = list(chain.from_iterable(gather(mine)))
    return new_policy(policy.path, _refitted(policy.weights, turns), dict(policy.header)) if turns else policy


def _refitted(weights: Mapping[str, Floats], parts: Sequence[Turns]) -> dict[str, Floats]:
    """The policy's weights with its `win` layer refitted, and one more such layer for forced turns."""
    turns, trunk = Turns(*map(np.concatenate, zip(*parts, strict=True))), Trunk(weights)
    start, fitted = np.append(weights["win.weight"], weights["win.bias"]), dict(weights)
    for name, rows in (("win", ~turns.is_forced), (FORCED_WIN, turns.is_forced)):
        rows &= (turns.chances > 0) & (turns.chances < 1)  # proved wins and losses do not use the win head
        hidden = np.pad(trunk(turns.features[rows]), ((0, 0), (0, 1)), constant_values=1)
        layer = _logistic_regression(hidden, turns.won[rows], start)
        fitted[f"{name}.weight"], fitted[f"{name}.bias"] = layer[None, :-1], layer[-1:]
    return fitted


def _logistic_regression(inputs: Floats, outcomes: NDArray[np.bool_], prior: Floats) -> Floats:
    """Fit by Newton's method, starting from zero for stability, with an L2 penalty towards `prior`."""
    weights = np.zeros_like(prior)
    for _ in range(NEWTON_STEPS):
        chances = expit(inputs @ weights)
        gradient = inputs.T @ (chances - outcomes) + RIDGE * (weights - prior)
        hessian = (inputs.T * (chances * (1 - chances))) @ inputs + RIDGE * np.eye(len(prior))
        weights -= np.linalg.solve(hessian, gradient).astype(np.float32)
    return weights
