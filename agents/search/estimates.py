"""The values of some moves, estimated from their rollouts in the same weighted deals."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ddz_env import Move

from .belief import Deals
from .rollouts import Outcomes

Z_95 = 1.96
FIRST_ROUND, LARGEST_ROUND = 24, 96  # deals that are rolled out together


class Mean(NamedTuple):
    """An estimate for each move."""

    value: NDArray[np.float64]
    error: NDArray[np.float64]  # the standard error


@dataclass(frozen=True)
class Trials:
    """The rollouts so far."""

    moves: Sequence[Move]
    wins: NDArray[np.float64]  # [moves, deals] as in `Outcomes`
    payoffs: np.ndarray  # [moves, deals]
    weights: NDArray[np.float64]  # [deals], which sum to the number of deals asked for
    variances: NDArray[np.float64]  # [deals] of those weights

    @classmethod
    def of(cls, moves: Sequence[Move]) -> "Trials":
        nothing = np.zeros((len(moves), 0))
        return cls(moves, nothing, nothing, np.zeros(0), np.zeros(0))

    def with_round(self, count: int, deals: Deals, outcomes: Outcomes) -> "Trials":
        """Add the outcomes of a round that asked for `count` deals."""
        old = self.wins, self.payoffs, self.weights, self.variances
        new = *outcomes, count * deals.weights, count**2 * deals.variances
        return Trials(self.moves, *map(np.hstack, zip(old, new, strict=True)))

    def only(self, kept: NDArray[np.bool_]) -> "Trials":
        moves = list(compress(self.moves, kept))
        return Trials(moves, self.wins[kept], self.payoffs[kept], self.weights, self.variances)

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


def rounds(deals: int) -> Iterator[int]:
    """Split the deals into rounds. The first are small, since they settle most decisions."""
    done = 0
    while done < deals:
        count = min(max(done, FIRST_ROUND), LARGEST_ROUND, deals - done)
        done += count
        yield count
