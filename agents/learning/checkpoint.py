"""Everything that a run needs to carry on exactly, in one safetensors file."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel
from torch import Tensor

from ddz_env import InputError
from ddz_env.kernel import STATE
from ddz_env.rules import stored_rules

from ..policy.storage import Header, Parent, read_tensors, tensor_file
from .ppo import Learner
from .ranks import from_every_rank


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
    rules: str | dict[str, Any] | None = None
    """Those of the games in progress. The first release did not store them."""
    parent: Parent | None = None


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


def checkpoint_file(learner: Learner, counters: Counters, parent: Parent | None) -> bytes:
    """Call on every rank."""
    ranks = from_every_rank((learner.rng.bit_generator.state, learner.env._states.view(np.uint8)))
    header = CheckpointHeader(
        features=learner.config.features,
        counters=counters,
        game_layout=str(STATE),
        generators=[dict(rng) for rng, _ in ranks],
        rules=stored_rules(learner.config.rules),
        parent=parent,
    )
    games = {f"games.{rank}": torch.from_numpy(states) for rank, (_, states) in enumerate(ranks)}
    return tensor_file(header, copy_state(learner) | games)


def read_checkpoint(path: Path) -> tuple[CheckpointHeader, dict[str, Tensor]]:
    return read_tensors(path, CheckpointHeader)


def restore(learner: Learner, header: CheckpointHeader, tensors: dict[str, Tensor], rank: int) -> None:
    live = shared_state(learner)
    if any(name not in tensors or tensors[name].shape != tensor.shape for name, tensor in live.items()):
        raise InputError("the checkpoint does not fit the network sizes in the run's config.toml")
    set_state(learner, tensors)
    games = tensors.get(f"games.{rank}")
    same_game = header.game_layout == str(STATE) and header.rules == stored_rules(learner.config.rules)
    if games is not None and same_game and len(games) == learner.env._states.nbytes:
        learner.rng.bit_generator.state = header.generators[rank]
        learner.batch = learner.env._restore(games.numpy().view(STATE))
    else:  # a new rank, other rules or another number of games: only the games in progress are lost
        learner.deal(rank, header.counters.choices)
