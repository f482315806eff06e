"""Everything that a run needs to carry on exactly, in one safetensors file."""

import re
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ddz_env import InputError, load_rules
from ddz_env.envs.batched import GAME_LAYOUT, restore_games, save_games

from ..custom.user_code import Parts
from ..files.tensor_file import read_tensors, tensor_file
from ..learning.learner import Learner
from ..learning.model import arrays_of
from ..learning.recipe import listed
from ..policy.storage import Parent, stored_rule_sets
from .checkpoint_header import CheckpointHeader, Counters
from .job import Job
from .ranks import from_every_rank


def shared_state(learner: Learner) -> dict[str, Tensor]:
    """The learner's tensors that are equal in every worker process. They are not copies."""
    state = {
        **learner.model.policy.state_dict(prefix="policy."),
        **learner.model.critic.state_dict(prefix="critic."),
        **learner.average.state_dict(prefix="average."),
        **{f"optimiser.{name}": tensor for name, tensor in learner.optimiser.state().items()},
    }
    if learner.model.loss is not None:
        state |= learner.model.loss.state_dict(prefix="loss.")
    for number, network in enumerate(learner.past_selves):
        state |= network.state_dict(prefix=f"past{number}.")
    return state


def copy_state(learner: Learner) -> dict[str, np.ndarray]:
    return arrays_of(shared_state(learner))


def set_state(learner: Learner, state: dict[str, np.ndarray]) -> None:
    for name, tensor in shared_state(learner).items():
        # If `snapshots` is added on resuming, the checkpoint has no past selves, so they start as the
        # averaged policy.
        stored = state.get(name, state.get(re.sub(r"^past\d+", "average", name)))
        if stored is None or stored.shape != tensor.shape:
            raise InputError(
                "the checkpoint does not fit the network sizes, critic, loss or optimiser in the run's config"
            )
        tensor.copy_(torch.tensor(stored))


def checkpoint_file(job: Job, learner: Learner, counters: Counters, parent: Parent | None) -> bytes:
    """The checkpoint's bytes. Every worker process must call this."""
    learner.optimiser.share_state()
    own_games = np.concatenate([save_games(rollouts.envs) for rollouts in learner.rollouts])
    ranks = from_every_rank((learner.rng.bit_generator.state, own_games))
    header = CheckpointHeader(
        features=learner.recipe.features,
        counters=counters,
        game_layout=GAME_LAYOUT,
        generators=[dict(rng) for rng, _ in ranks],
        rules=stored_rule_sets(learner.rule_sets),
        parent=parent,
        skills=tuple(sorted(learner.model.skills)),
        code=job.digests(*Parts._fields),
    )
    games = {f"games.{rank}": states for rank, (_, states) in enumerate(ranks)}
    return tensor_file(header, copy_state(learner) | games)


def read_checkpoint(path: Path) -> tuple[CheckpointHeader, dict[str, np.ndarray]]:
    return read_tensors(path, CheckpointHeader)


def restore(learner: Learner, header: CheckpointHeader, tensors: dict[str, np.ndarray]) -> None:
    if header.features != learner.recipe.features:
        raise InputError(
            f"the checkpoint has the features {header.features}, but these options need "
            f"{learner.recipe.features}: start a new run from this one with --init"
        )
    set_state(learner, tensors)
    learner.model.skills |= set(header.skills)
    learner.redraw_rules()
    games = tensors.get(f"games.{learner.rank}")
    has_same_rules = list(map(load_rules, listed(header.rules))) == learner.rule_sets
    if games is not None and has_same_rules and _restore_games(learner, header, games):
        learner.rng.bit_generator.state = header.generators[learner.rank]
    else:  # a new worker, other rules or another number of games: only the games in progress are lost
        learner.deal(header.counters.choices)


def _restore_games(learner: Learner, header: CheckpointHeader, games: np.ndarray) -> bool:
    if len(games) % learner.recipe.games:
        return False
    ends = np.cumsum([rollouts.envs.num_games for rollouts in learner.rollouts])
    parts = np.split(games.reshape(learner.recipe.games, -1), ends[:-1])
    for rollouts, part in zip(learner.rollouts, parts, strict=True):
        batch = restore_games(rollouts.envs, part.ravel(), header.game_layout)
        if batch is None:
            return False
        rollouts.batch = batch
    return True
