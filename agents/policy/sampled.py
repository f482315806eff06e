"""A policy that draws its moves, for varied games and data."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ddz_env import Move, View
from ddz_env.errors import positive_number, whole_number
from ddz_env.game.views import move_of
from ddz_env.jit import jit

from ..chance import seeded_uniform
from .agent import Judgement, Policy

MAX_TEMPERATURE, MAX_SEED = 100, (1 << 32) - 1


class Sampled:
    """Draws each move in proportion to `probability ** (1 / temperature)`. A sure win is still taken.

    A position and a `seed` always give the same move. An export draws the same random number, but its
    rounded weights can turn that number into another move.
    """

    def __init__(self, policy: Policy, temperature: float, seed: int = 0) -> None:
        self.policy = policy
        self.temperature = positive_number("a temperature", temperature, MAX_TEMPERATURE)
        self.seed = whole_number("a seed", seed, 0, MAX_SEED)

    def act(self, view: View) -> Move:
        return self.act_batch([view])[0]

    def act_batch(self, views: Sequence[View]) -> list[Move]:
        uniforms = np.array([seeded_uniform(view, self.seed) for view in views])
        actions = drawn_actions(self.policy.judge(views), uniforms, self.temperature)
        return list(map(move_of, views, actions.tolist()))

    def draw(self, view: View, preferences: Sequence[float]) -> Move:
        """Choose as `act` does, given the policy's probabilities in the order of the legal moves."""
        offsets, uniforms = (
            np.array([0, len(preferences)], np.int64),
            np.array([seeded_uniform(view, self.seed)]),
        )
        return view.legal_moves()[_draw(np.array(preferences), offsets, uniforms, 1 / self.temperature)[0]]

    def rank(self, view: View) -> list[tuple[Move, float]]:
        """The legal moves, likeliest first, each with its probability at this temperature."""
        moves, preferences = zip(*self.policy.rank(view), strict=True)
        odds = (np.array(preferences) / preferences[0]) ** (1 / self.temperature)
        return list(zip(moves, (odds / odds.sum()).tolist(), strict=True))

    def win_chance(self, view: View) -> float:
        return self.policy.win_chance(view)


def drawn_actions(judgement: Judgement, uniforms: np.ndarray, temperature: float = 1) -> NDArray[np.int32]:
    """Sample `[n]` action ids, given a uniform random number in [0, 1) for each position."""
    return judgement.legal[_draw(judgement.probabilities, judgement.offsets, uniforms, 1 / temperature)]


@jit
def _draw(preferences: np.ndarray, offsets: np.ndarray, uniforms: np.ndarray, power: float) -> np.ndarray:
    drawn = offsets[:-1].copy()
    for index in range(len(drawn)):
        own = preferences[offsets[index] : offsets[index + 1]]
        steps = ((own / own.max()) ** power).cumsum()
        drawn[index] += (steps <= uniforms[index] * steps[-1]).sum()
    return drawn
