"""Playing guessed deals to their end, with the policy at every seat."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ddz_env import Move, kernel
from ddz_env.jit import jit
from ddz_env.kernel import MAX_LEGAL, NOBODY

from ..features.positions import Positions
from ..policy.agent import Policy, best_actions, judge
from ..policy.sampled import drawn_actions
from .first_moves import make_first_move


def roll_out(
    policy: Policy,
    position: Positions,
    deals: np.ndarray,
    moves: Sequence[Move],
    rng: np.random.Generator | None = None,
) -> NDArray[np.int64]:
    """`[moves, n]` the score of the seat to act after each move, in each of the `STATE[n]` deals.

    Every seat decides from its own view. With `rng` the policy samples its moves, and without it the policy
    plays its best. If everybody passes and the rules deal again, the rollout ends with a score of 0.
    """
    table, public, states = position.table, position.publics[0], np.tile(deals, len(moves))
    by_move = zip(np.split(states, len(moves)), moves, strict=True)
    factors = np.array([[make_first_move(position, own, move)] for own, move in by_move])
    playing, actions = np.arange(len(states)), np.full(len(states), NOBODY, np.int32)
    while True:
        playing, publics, hands = _play_on(table.record, states, playing, actions, int(public["redeals"]))
        if not len(playing):
            break
        positions = Positions.of_records(table, publics, hands)
        if rng is None:
            actions = best_actions(policy, positions)
        else:  # A deal uses the same random numbers after each of the moves, which makes them comparable.
            actions = drawn_actions(judge(policy, positions), rng.random(len(deals))[playing % len(deals)])
    return factors * _scores(table.record, states, public["turn"]).reshape(len(moves), -1)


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
