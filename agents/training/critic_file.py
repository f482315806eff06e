"""Writing the critic's file of a run."""

import hashlib

import numpy as np

from ..files.tensor_file import tensor_file
from ..policy.critic import CriticHeader
from .config import TrainConfig


def objective_of(config: TrainConfig) -> str:
    return "own" if config.reward or config.shaping or config.gamma < 1 else config.objective


def critic_file(config: TrainConfig, weights: dict[str, np.ndarray], policy_file: bytes) -> bytes:
    objective = objective_of(config)
    header = CriticHeader(
        features=config.features,
        width=config.critic_width,
        depth=config.critic_depth,
        objective=objective,
        bomb_bonus=config.bomb_bonus if objective == "blend" and not config.outsiders() else 0,
        policy_sha256=hashlib.sha256(policy_file).hexdigest(),
    )
    return tensor_file(header, weights)
