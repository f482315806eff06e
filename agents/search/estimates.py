"""The values of some moves, estimated from their rollouts in the same weighted deals."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ddz_env import Move

from ..policy.agent import Policy
from .belief import Belief
from .rollouts import roll_out

Z_95 = 1.96
ROUND = 48  # deals that are rolled out together


class Mean(NamedTuple):
    """An estimate for each move."""

    value: NDArray[np.float64]
    error: NDArray[np.float64]  # the standard error


@dataclass(frozen=True)
class Trials:
    """The rollouts so far."""

    moves: Sequence[Move]
    scores: NDArray[np.int64]  # [moves, deals] for the seat that moves
    weights: NDArray[np.float64]  # [deals], which sum to the number of deals asked for
    variances: NDArray[np.float64]  # [deals] of those weights

    @classmethod
    def of(cls, moves: Sequence[Move]) -> "Trials":
        return cls(moves, np.zeros((len(moves), 0), np.int64), np.zeros(0), np.zeros(0))

    def with_round(
        self, belief: Belief, policy: Policy, count: int, rng: np.random.Generator, varied: bool = False
    ) -> "Trials":
        """Add about `count` deals.

        With `varied`, the later moves are sampled, so that no single choice of the policy decides the result.
        """
        deals, weights, variances = belief.deals(count, rng)
        weights, variances = count * weights, count**2 * variances
        if varied:  # Rollouts of one deal then differ, so a likely deal is played out several times.
            repeats = np.maximum(weights.round().astype(int), 1)
            deals, weights = deals.repeat(repeats), (weights / repeats).repeat(repeats)
            variances = np.maximum((variances / repeats).repeat(repeats), weights**2)
        scores = roll_out(policy, belief.position, deals, self.moves, rng if varied else None)
        return Trials(
            self.moves,
            np.hstack([self.scores, scores]),
            np.concatenate([self.weights, weights]),
            np.concatenate([self.variances, variances]),
        )

    def only(self, kept: NDArray[np.bool_]) -> "Trials":
        return Trials(list(compress(self.moves, kept)), self.scores[kept], self.weights, self.variances)

    @property
    def wins(self) -> NDArray[np.float64]:
        """1 for a win and 0 for a loss. A redeal counts as half a win."""
        return (np.sign(self.scores) + 1) / 2

    @property
    def effective_deals(self) -> float:
        """The effective sample size: how many deals of equal weight would be as informative."""
        return float(self.weights.sum() ** 2 / self.variances.sum())

    def mean(self, outcomes: np.ndarray, unit: float = 1) -> Mean:
        """The weighted mean of `[moves, deals]` outcomes.

        The error allows for one unseen deal whose outcome is `unit` away, so it is never 0.
        """
        total = self.weights.sum()
        means = outcomes @ self.weights / total
        variances = (outcomes - means[:, None]) ** 2 @ self.variances / total**2
        return Mean(means, np.sqrt(variances + (unit / self.effective_deals) ** 2))


def rounds(deals: int) -> list[int]:
    return [len(part) for part in np.array_split(np.arange(deals), -(-deals // ROUND))]
