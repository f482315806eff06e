"""Everything that a run needs to carry on exactly, in one safetensors file."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.distributed as dist
from pydantic import BaseModel
from torch import Tensor

from ddz_env import InputError
from ddz_env.kernel import STATE

from ..policy.storage import Header, read_tensors, write_tensors
from .ppo import Learner


class Counters(BaseModel):
    """How far a run has come."""

    seconds: float = 0
    choices: int = 0
    recoveries: int = 0
    next_snapshot: float = 0
    fine_tuning: bool = False


class CheckpointHeader(Header):
    KIND = "checkpoint"

    counters: Counters
    game_layout: str
    generators: list[dict[str, Any]]


def shared_state(learner: Learner) -> dict[str, Tensor]:
    """The live tensors that are equal on every rank."""
    optimiser = learner.optimiser
    return {
        **learner.policy.state_dict(prefix="policy."),
        **learner.critic.state_dict(prefix="critic."),
        **learner.average.state_dict(prefix="average."),
        "optimiser.momentum": optimiser.momentum,
        "optimiser.squares": optimiser.squares,
        "optimiser.updates": optimiser.updates,
    }


def copy_state(learner: Learner) -> dict[str, Tensor]:
    return {name: tensor.clone() for name, tensor in shared_state(learner).items()}


def set_state(learner: Learner, state: dict[str, Tensor]) -> None:
    for name, tensor in shared_state(learner).items():
        tensor.copy_(state[name])


def save_checkpoint(path: Path, learner: Learner, counters: Counters) -> None:
    """Call on every rank; rank 0 writes."""
    ranks: list[Any] = [(learner.rng.bit_generator.state, learner.env._states.view(np.uint8))]
    if dist.is_initialized():
        mine, ranks = ranks[0], [None] * dist.get_world_size()
        dist.gather_object(mine, ranks if dist.get_rank() == 0 else None)
        if dist.get_rank() > 0:
            return
    header = CheckpointHeader(
        features=learner.config.features,
        counters=counters,
        game_layout=str(STATE),
        generators=[rng for rng, _ in ranks],
    )
    games = {f"games.{rank}": torch.from_numpy(states) for rank, (_, states) in enumerate(ranks)}
    write_tensors(path, header, copy_state(learner) | games)


def read_checkpoint(path: Path) -> tuple[CheckpointHeader, dict[str, Tensor]]:
    return read_tensors(path, CheckpointHeader)


def restore(learner: Learner, header: CheckpointHeader, tensors: dict[str, Tensor], rank: int) -> None:
    live = shared_state(learner)
    if any(name not in tensors or tensors[name].shape != tensor.shape for name, tensor in live.items()):
        raise InputError("the checkpoint does not fit the network sizes in the run's config.toml")
    set_state(learner, tensors)
    games = tensors.get(f"games.{rank}")
    if games is not None and header.game_layout == str(STATE) and len(games) == learner.env._states.nbytes:
        learner.rng.bit_generator.state = header.generators[rank]
        learner.batch = learner.env._restore(games.numpy().view(STATE))
    else:  # a new rank, or another number of games: only the games in progress are lost
        learner.deal(rank, header.counters.choices)
