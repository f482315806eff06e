"""Rollouts: playing on from a move in guessed deals, with the policy at every seat."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ddz_env import Move, View, kernel
from ddz_env.jit import jit
from ddz_env.kernel import MAX_LEGAL, NOBODY

from ..features.positions import Positions
from ..policy.agent import Policy, best_actions, judge
from ..policy.critic import Critic
from ..policy.sampled import drawn_actions
from .first_moves import make_first_move

DOUBLING_WORTH = 0.125  # in wins, for each bomb or spring still to come
# A rollout that stops after this many decisions and asks the critic ranks moves about as well as a full one.
HORIZON = 12


class Outcomes(NamedTuple):
    """How rollouts ended, for the seat that made their first move. Each field is `[moves, deals]`."""

    wins: NDArray[np.float64]  # the win probability; a redeal counts as half a win
    payoffs: np.ndarray  # what the moves are compared by


class _Rollouts(NamedTuple):
    states: np.ndarray  # STATE[moves * deals]
    scores: NDArray[np.int64]  # [moves, deals] for the seat that made the first move
    unfinished: NDArray[np.int64]  # indices into `states`


def roll_out(
    policy: Policy,
    position: Positions,
    deals: np.ndarray,
    moves: Sequence[Move],
    rng: np.random.Generator | None = None,
) -> Outcomes:
    """Play each move, and then the rest of the game, in each of the `STATE[n]` deals. The payoffs are scores.

    Every seat decides from its own view. With `rng` the policy samples its moves, and without it the policy
    plays its best. If everybody passes and the rules deal again, the rollout ends with a score of 0.
    """
    scores = _play(policy, position, deals, moves, rng, horizon=None).scores
    return Outcomes((np.sign(scores) + 1) / 2, scores)


def look_ahead(
    policy: Policy, critic: Critic | None, view: View, deals: np.ndarray, moves: Sequence[Move]
) -> Outcomes:
    """Roll out moves of the card play. With a critic, stop at `HORIZON` and let it predict the rest.

    The payoffs are in units of a win, as `values_in_wins` gives them.
    """
    position = Positions.of([view])
    states, scores, unfinished = _play(policy, position, deals, moves, None, HORIZON if critic else None)
    wins, values = (scores > 0).astype(float), values_in_wins(scores, view)
    if critic and len(unfinished):
        side = 1 if view.seat == view.landlord else -1
        results, doublings = (side * each for each in critic(position.table, states[unfinished]))
        earlier = int(position.publics["bombs"][0] + position.publics["hard_bombs"][0])
        wins.flat[unfinished] = np.clip((results + 1) / 2, 0, 1)
        values.flat[unfinished] = (results + 1) / 2 + DOUBLING_WORTH * (doublings - earlier * results)
    return Outcomes(wins, values)


def values_in_wins(scores: NDArray[np.int64], view: View) -> NDArray[np.float64]:
    """1 for a win and 0 for a loss, made more extreme each time that the stake doubles after `view`."""
    doublings = np.log2(np.maximum(np.abs(scores) / view.stakes[view.seat], 1))
    return (scores > 0) + DOUBLING_WORTH * np.sign(scores) * doublings


def _play(
    policy: Policy,
    position: Positions,
    deals: np.ndarray,
    moves: Sequence[Move],
    rng: np.random.Generator | None,
    horizon: int | None,
) -> _Rollouts:
    table, public, states = position.table, position.publics[0], np.tile(deals, len(moves))
    by_move = zip(np.split(states, len(moves)), moves, strict=True)
    factors = np.array([[make_first_move(position, own, move)] for own, move in by_move])
    playing, actions = np.arange(len(states)), np.full(len(states), NOBODY, np.int32)
    for decisions in itertools.count():
        playing, publics, hands = _play_on(table.record, states, playing, actions, int(public["redeals"]))
        if not len(playing) or decisions == horizon:
            break
        positions = Positions.of_records(table, publics, hands)
        if rng is None:
            actions = best_actions(policy, positions)
        else:  # A deal uses the same random numbers after each of the moves, which makes them comparable.
            actions = drawn_actions(judge(policy, positions), rng.random(len(deals))[playing % len(deals)])
    scores = _scores(table.record, states, public["turn"]).reshape(len(moves), -1)
    return _Rollouts(states, factors * scores, playing)


@jit
def _play_on(
    table: np.void, states: np.ndarray, playing: NDArray[np.int64], actions: NDArray[np.int32], redeals: int
) -> tuple[NDArray[np.int64], np.ndarray, NDArray[np.int64]]:
    """Make the given moves, and then forced ones. Return the games that go on, with their next positions."""
    going_on, hands, count = np.empty_like(playing), np.empty_like(playing), 0
    publics, legal = np.empty(len(playing), kernel.PUBLIC), np.empty(MAX_LEGAL, np.int32)
    for at in range(len(playing)):
        state, action = states[playing[at]], actions[at]
        public = state["public"]
        while public["phase"] != kernel.OVER and public["redeals"] == redeals:
            hand = state["hands"][public["turn"]]
            if action == NOBODY:
                if kernel.list_legal(table, public, hand, legal, 0) > 1:
                    going_on[count], hands[count] = playing[at], hand
                    publics[count] = public
                    count += 1
                    break
                action = legal[0]
            kernel.play(table, state, action)
            action = NOBODY
    return going_on[:count], publics[:count], hands[:count]


@jit
def _scores(table: np.void, states: np.ndarray, seat: int) -> NDArray[np.int64]:
    scores = np.empty(len(states), np.int64)
    for index in range(len(states)):
        scores[index] = kernel.score(table, states[index]["public"], seat)
    return scores
