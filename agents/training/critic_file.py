"""The critic that is saved with a policy file, so that `--init` need not train a new one."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import Field

from ddz_env.kernel import SEATS

from ..features.sets import FEATURE_SETS
from ..files.runs import RunFolder
from ..files.tensor_file import Header, checked_weights, linear_shapes, read_tensors, tensor_file
from ..policy.network import trunk_shapes
from ..policy.storage import MAX_DEPTH, MAX_WIDTH
from .config import TrainConfig


class CriticHeader(Header):
    KIND = "critic"
    FEATURES = tuple(FEATURE_SETS)

    width: int = Field(ge=1, le=MAX_WIDTH)
    depth: int = Field(ge=0, le=MAX_DEPTH)
    objective: str
    """What it predicts: a built-in objective, or "own" for a custom reward, shaping or discount."""
    policy_sha256: str
    """The hash of the policy file that this critic was trained with."""


class StoredCritic(NamedTuple):
    header: CriticHeader
    weights: dict[str, np.ndarray]


def objective_of(config: TrainConfig) -> str:
    return "own" if config.reward or config.shaping or config.gamma < 1 else config.objective


def critic_file(config: TrainConfig, weights: dict[str, np.ndarray], policy_file: bytes) -> bytes:
    header = CriticHeader(
        features=config.features,
        width=config.critic_width,
        depth=config.critic_depth,
        objective=objective_of(config),
        policy_sha256=hashlib.sha256(policy_file).hexdigest(),
    )
    return tensor_file(header, weights)


def read_critic(policy: Path, policy_sha256: str) -> StoredCritic | None:
    """The critic in the policy file's folder, if it was trained with that policy."""
    path = RunFolder(policy.parent).critic
    if not path.is_file():
        return None
    header, weights = read_tensors(path, CriticHeader)
    if header.policy_sha256 != policy_sha256:
        return None
    shapes = trunk_shapes(FEATURE_SETS[header.features].sizes.critic, header.width, header.depth)
    shapes |= linear_shapes("values", header.width, 2 * (1 + SEATS))
    return StoredCritic(header, checked_weights(weights, shapes, path))
