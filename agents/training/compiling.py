"""Compiling in parallel: each worker process compiles a share, and loads the rest from Numba's cache."""

import numpy as np

from ddz_env import BatchedEnv, Rules

from ..features.positions import Positions
from ..features.sets import FEATURE_SETS
from ..features.stakes import stakes
from ..policy.lanes import LANES
from ..specs.warm_ups import CRITIC, for_playing, no_positions
from ..system.compiling import WarmUp
from .config import DEFAULT


def for_training() -> list[WarmUp]:
    """The warm-ups, ordered so that two workers which take alternate ones finish at about the same time."""
    actor, one_game, judging, *others = for_playing(
        [Rules()], FEATURE_SETS[DEFAULT.features], avoids_losses=True
    )
    return [WarmUp(_batched_games), actor, one_game, CRITIC, judging, WarmUp(_learning), *others]


def compile_share(rank: int, ranks: int) -> None:
    """Compile this worker's share. `rank` and `ranks` count the workers of one machine."""
    for warm_up in for_training()[rank::ranks]:
        warm_up.run()


def _batched_games() -> None:
    envs = BatchedEnv(1, observations=False)
    envs.step(envs.reset(0).legal[:1])
    stakes(envs, np.arange(1))
    Positions.of(envs)


def _learning() -> None:
    import torch  # imported late, since a command lists the warm-ups without loading torch

    from ..learning.networks import PolicyNetwork
    from ..learning.ragged import draw_moves
    from ..learning.shortlist import shortlisted
    from ..policy.own_network import Inputs

    shortlisted(no_positions(), np.random.default_rng(0))
    draw_moves(np.zeros(0, np.float32), no_positions().offsets, np.zeros(0), np.zeros(0))
    rows, network = torch.zeros((0, LANES), dtype=torch.int8), PolicyNetwork(LANES, LANES, LANES, 1, LANES)
    network(Inputs(rows, rows, no_positions()))[0].sum().backward()
