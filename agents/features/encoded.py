"""The built-in features as plain arrays, for a custom algorithm."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ddz_env import BatchedEnv, InputError, View
from ddz_env.envs.batched import state_records

from .positions import Positions
from .sets import FEATURE_SETS, LAYOUT_CHOICES, FeatureSet

DEFAULT_LAYOUT = "ddz-2"


@dataclass(frozen=True)
class Encoded:
    """`n` positions with `m` legal moves in all, in the order of `view.legal_moves()` and `Batch.legal`."""

    states: NDArray[np.int8]
    """`[n, state_size]`"""
    moves: NDArray[np.int8]
    """`[m, move_size]`"""
    positions: Positions
    """The same positions, in the form that a custom `features` function gets."""

    @property
    def legal(self) -> NDArray[np.int32]:
        """`[m]` action ids."""
        return self.positions.actions

    @property
    def offsets(self) -> NDArray[np.int64]:
        """`[n + 1]`. Position `i` owns the moves `offsets[i]:offsets[i + 1]`."""
        return self.positions.offsets

    @property
    def owners(self) -> NDArray[np.int64]:
        """`[m]` the position that each move belongs to."""
        return self.positions.owners()


def encode(source: BatchedEnv | Sequence[View], features: str = DEFAULT_LAYOUT) -> Encoded:
    """Compute the policy's features for the seats to act in many games, or for views of one rule set.

    The features hold no hidden card. `features` names a layout, as in a training config.
    """
    positions = Positions.of(source)
    return Encoded(*layout_named(features).encode(positions), positions)


def encode_open_hands(envs: BatchedEnv, features: str = DEFAULT_LAYOUT) -> NDArray[np.int8]:
    """The critic's features of each game, `[n, critic_size]`. They show every hand: never act on them."""
    if not isinstance(envs, BatchedEnv):
        raise InputError("only a BatchedEnv has every hand: make one with BatchedEnv.from_games(games)")
    return layout_named(features).encode_open_hands(envs.table, state_records(envs)).features


def layout_named(name: str) -> FeatureSet:
    if not isinstance(name, str) or name not in FEATURE_SETS:
        raise InputError(f"unknown features {name!r:.60}: choose {LAYOUT_CHOICES}")
    return FEATURE_SETS[name]
