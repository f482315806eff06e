"""A policy's saved critic. `ddz train --init` trains it further, and a search values deals with it."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field

from ddz_env import Rules
from ddz_env.game.move_table import MoveTable
from ddz_env.kernel import SEATS

from ..features.sets import FEATURE_SETS
from ..files.runs import RunFolder
from ..files.tensor_file import Header, checked_weights, linear_shapes, read_header, read_tensors
from .network import trunk_shapes
from .skills import has_learned
from .sparse import Floats, Trunk
from .storage import MAX_DEPTH, MAX_WIDTH, PolicyHeader

# The critic predicts the reward and the win, with four outputs for each. The first is the landlord's value in
# the card play. The other three are the seats' values in the auction and the doubling.
OUTPUTS = 2 * (1 + SEATS)


class CriticHeader(Header):
    KIND = "critic"
    FEATURES = tuple(FEATURE_SETS)

    width: int = Field(ge=1, le=MAX_WIDTH)
    depth: int = Field(ge=0, le=MAX_DEPTH)
    objective: str
    """What it predicts: a built-in objective, or "own" for a custom reward, shaping or discount."""
    bomb_bonus: float = Field(0, ge=0)
    """How much the reward's size grows each time that a bomb or a spring doubles the stake.

    It is 0 unless the run had the objective "blend", and no opponent or partner from outside the run.
    """
    policy_sha256: str
    """The hash of the policy file that this critic was trained with."""


class StoredCritic(NamedTuple):
    header: CriticHeader
    weights: dict[str, np.ndarray]


def read_critic(policy: Path) -> StoredCritic | None:
    """The critic in the policy file's folder, if it was trained with that policy."""
    path = RunFolder(policy.parent).critic
    if not path.is_file():
        return None
    header, weights = read_tensors(path, CriticHeader)
    if header.policy_sha256 != hashlib.sha256(policy.read_bytes()).hexdigest():
        return None
    shapes = trunk_shapes(FEATURE_SETS[header.features].sizes.critic, header.width, header.depth)
    shapes |= linear_shapes("values", header.width, OUTPUTS)
    return StoredCritic(header, checked_weights(weights, shapes, path))


class Critic:
    """Predicts how games end, from all their hands. `learning/critics.py` is the same network in PyTorch.

    Args:
        rule_sets: the rule sets that it was trained under. None means random ones, so it accepts any rules.
    """

    def __init__(self, stored: StoredCritic, rule_sets: Sequence[Rules] | None) -> None:
        (header, weights), landlords = stored, slice(None, None, 1 + SEATS)
        self._layout, self._bomb_bonus = FEATURE_SETS[header.features], header.bomb_bonus
        self._trunk, self._rule_sets = Trunk(weights), rule_sets
        self._head = weights["values.weight"][landlords].T.copy(), weights["values.bias"][landlords]

    def knows(self, rules: Rules) -> bool:
        return self._rule_sets is None or has_learned(self._rule_sets, rules, bidding=False)

    def __call__(self, table: MoveTable, states: np.ndarray) -> tuple[Floats, Floats]:
        """The landlord's expected `result` and `result * doublings`, in games that are in the card play.

        A result is 1 for a win and -1 for a loss. The doublings count the whole game's bombs and spring.
        """
        weight, bias = self._head
        features = self._layout.encode_open_hands(table, states).features
        rewards, results = (self._trunk(features) @ weight + bias).T
        return results, (rewards - results) / self._bomb_bonus


def critic_for_search(policy: Path) -> Critic | None:
    """The policy's critic, or None if it has none that a search can use.

    Only a critic that learned the objective "blend" in self-play predicts both the result and the
    doublings.
    """
    stored = read_critic(policy)
    if stored is None or not stored.header.bomb_bonus:
        return None
    header = read_header(policy, PolicyHeader)
    return Critic(stored, None if header.drawn_rules else header.rule_sets())
