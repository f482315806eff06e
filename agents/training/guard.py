"""Detects that training has diverged, and rolls back to the last good weights."""

import math
from collections.abc import Mapping
from typing import Any

from ..learning.learner import Learner
from .checkpoint import copy_state, set_state

MAX_ROLLBACKS = 3
COLLAPSED_ENTROPY = 0.005
COLLAPSED_WIN_RATE = 0.3


class Guard:
    def __init__(self, learner: Learner, is_on: bool) -> None:
        self._learner, self._is_on = learner, is_on
        self.remember()

    def remember(self) -> None:
        self._good = copy_state(self._learner)

    def roll_back(self) -> None:
        set_state(self._learner, self._good)

    def symptom(self, metrics: Mapping[str, float]) -> str:
        """What is wrong with the latest batch, if anything. NaN and infinity count even with `guard` off."""
        if (
            not all(map(math.isfinite, metrics.values()))
            or not self._learner.optimiser.weights.isfinite().all()
        ):
            return "a loss or a weight is not finite"
        is_certain = metrics.get("losses/entropy", 1) < COLLAPSED_ENTROPY
        return "the entropy collapsed" if self._is_on and is_certain else ""


def has_collapsed(versus_saved: Mapping[str, Any]) -> bool:
    return versus_saved["wp"] + versus_saved["wp_ci"] < COLLAPSED_WIN_RATE


def is_weaker(versus_saved: Mapping[str, Any]) -> bool:
    """Whether the policy is behind the saved one, in both WP and ADP, by twice the 95% half-width.

    A smaller margin would give false alarms over many checks.
    """
    return all(
        versus_saved[key] + 2 * versus_saved[f"{key}_ci"] < even for key, even in (("wp", 0.5), ("adp", 0))
    )
