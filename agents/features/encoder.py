"""A policy's whole input: a built-in layout, then any custom features."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ddz_env import BatchedEnv, InputError, Rules

from ..custom.user_code import name_of
from .positions import Positions
from .sets import FeatureSet

ExtraFeatures = Callable[[Positions], Any]


class Encoder:
    """Turns positions into the features that a policy reads.

    Args:
        extra: a function for custom features. It returns an array `[n, k]` for the positions, or a pair of
            that array and one of `[m, j]` for their moves.
        rule_sets: the policy's training rules. `extra` is tried under each, to count its columns.
    """

    def __init__(
        self, layout: FeatureSet, extra: ExtraFeatures | None = None, rule_sets: Sequence[Rules] = ()
    ) -> None:
        self.layout, self.extra, self._rule_sets = layout, extra, rule_sets

    @cached_property
    def sizes(self) -> tuple[int, int]:
        """The number of columns for a position, and for a move."""
        if self.extra is None:
            return self.layout.sizes.state, self.layout.sizes.move
        first, *others = (sample_positions(rules) for rules in self._rule_sets)
        states, moves = self._extended(self.extra, first)
        for positions in others:
            self._check_columns(
                self._extended(self.extra, positions), (states.shape[1], moves.shape[1]), positions
            )
        return states.shape[1], moves.shape[1]

    def __call__(self, positions: Positions) -> tuple[np.ndarray, np.ndarray]:
        if self.extra is None:
            return self.layout.encode(positions)
        features = self._extended(self.extra, positions)
        self._check_columns(features, self.sizes, positions)
        return features

    def of_states(self, positions: Positions) -> np.ndarray:
        """The positions' features alone. The moves' are not computed, unless there are custom features."""
        return self.layout.encode_states(positions) if self.extra is None else self(positions)[0]

    def _extended(self, extra: ExtraFeatures, positions: Positions) -> tuple[np.ndarray, np.ndarray]:
        states, moves = self.layout.encode(positions)
        own = extra(positions)
        own_states, own_moves = own if isinstance(own, tuple) and len(own) == 2 else (own, moves[:, :0])
        return _joined(extra, states, own_states, "position"), _joined(extra, moves, own_moves, "legal move")

    def _check_columns(
        self, features: Sequence[np.ndarray], sizes: Sequence[int], positions: Positions
    ) -> None:
        for row, array, size, built_in in zip(
            ("position", "move"), features, sizes, self.layout.sizes, strict=False
        ):
            if array.shape[1] != size:
                raise InputError(
                    f"the features {name_of(self.extra)} must have the same columns in every call, but gave "
                    f"{size - built_in} for a {row} under the rules {self._rule_sets[0].name}, and then "
                    f"{array.shape[1] - built_in} under {positions.table.rules.name}"
                )


def sample_positions(rules: Rules) -> Positions:
    """A few opening leads, on which to measure the sizes of custom components."""
    games = BatchedEnv(5, rules, bidding=False)
    games.reset(seed=0)
    return Positions.of(games)


def _joined(extra: ExtraFeatures, ours: np.ndarray, theirs: Any, row: str) -> np.ndarray:
    theirs = np.asarray(theirs)
    if theirs.ndim != 2 or len(theirs) != len(ours) or theirs.dtype.kind not in "biuf":
        raise InputError(
            f"the features {name_of(extra)} must return numbers of shape [{len(ours)}, k], a row for each "
            f"{row}, not {theirs.dtype} of shape {list(theirs.shape)}"
        )
    if not np.isfinite(theirs).all():
        raise InputError(f"the features {name_of(extra)} returned a number that is not finite")
    if not theirs.shape[1]:
        return ours
    return np.ascontiguousarray(np.concatenate([ours, theirs], 1, dtype=np.float32))
