"""Bradley-Terry ratings on the Elo scale, with intervals from a bootstrap over deals."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

REPLICATES = 1000
ELO = 400 / np.log(10)


def resampled_wins(half_wins: NDArray[np.int64], seed: int, first_deal: int) -> NDArray[np.int64]:
    """Bootstrap both sides' half-wins, from `[deals, 2]` to totals `[1 + REPLICATES, 2]`.

    A win counts as two half-wins, and a draw as one. Row 0 is the real result. The other rows weight each
    deal by a Poisson draw, so that no deal need be kept in memory. Every pair of agents gets the same
    weights, just as it gets the same cards.
    """
    weights = np.random.default_rng([seed, first_deal]).poisson(size=(1 + REPLICATES, len(half_wins)))
    weights[0] = 1
    return weights @ half_wins


def fit_ratings(
    wins: Mapping[tuple[int, int], NDArray[np.int64]], agents: int, anchor: int
) -> NDArray[np.float64]:
    """Ratings `[1 + REPLICATES, agents]`, the anchor's being 0, from each pair's `resampled_wins`."""
    won = np.zeros((1 + REPLICATES, agents, agents))
    for (first, second), half_wins in wins.items():
        # One draw is added to each pair, so that a clean sweep still has a finite rating.
        won[:, first, second], won[:, second, first] = (half_wins.T + 1) / 2
    games, strength = won + won.transpose(0, 2, 1), np.zeros((1 + REPLICATES, agents))
    # Newton's method. Only differences of ratings matter, so 1 is added to make the Hessian invertible.
    for _ in range(100):
        expected = 1 / (1 + np.exp(strength[:, None, :] - strength[:, :, None]))
        spread = games * expected * (1 - expected)
        curvature = spread.sum(2)[:, :, None] * np.eye(agents) - spread + 1
        step = np.linalg.solve(curvature, (won - games * expected).sum(2)[..., None])[..., 0]
        strength += step.clip(-1, 1)
        if np.abs(step).max() < 1e-9:
            break
    return ELO * (strength - strength[:, anchor, None])


def interval(replicates: NDArray[np.float64]) -> tuple[float, float]:
    low, high = np.percentile(replicates[1:], [2.5, 97.5])
    return float(low), float(high)
