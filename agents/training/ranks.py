"""Communication between a run's worker processes (its ranks). With one worker, nothing is sent."""

from collections import ChainMap
from collections.abc import Callable
from typing import Any, TypeVar

import torch.distributed as dist

from ddz_env import InputError

Value = TypeVar("Value")


def rank_and_count() -> tuple[int, int]:
    return (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)


def on_first_rank(work: Callable[[], Value]) -> Value:
    """Run `work` in worker 0, and give every worker its result, or its `InputError` or `OSError`.

    Workers on other machines therefore need no access to worker 0's files.
    """
    rank, count = rank_and_count()
    if count == 1:
        return work()
    outcome: list[Any] = [None]
    if rank == 0:
        try:
            outcome = [work()]
        except (InputError, OSError) as error:
            outcome = [error]
    dist.broadcast_object_list(outcome)
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]


def from_every_rank(mine: Value) -> list[Value]:
    gathered = [mine] * rank_and_count()[1]
    if len(gathered) > 1:
        dist.all_gather_object(gathered, mine)
    return gathered


def mean_over_ranks(mine: dict[str, float]) -> dict[str, float]:
    """Average each metric over the workers that have it.

    A worker has no policy loss if none of the trained seats had a turn in its games.
    """
    every = from_every_rank(mine)
    figures = {name: [each[name] for each in every if name in each] for name in ChainMap(*every)}
    return {name: sum(values) / len(values) for name, values in figures.items()}


def to_first_rank(mine: Value) -> list[Value]:
    """Gather the values of all workers in worker 0. The other workers get an empty list."""
    rank, count = rank_and_count()
    gathered = [mine] * count if rank == 0 else []
    if count > 1:
        dist.gather_object(mine, gathered or None)
    return gathered
