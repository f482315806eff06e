"""Adding up a vector over the worker processes, which every update does twice.

gloo sends the vector through sockets, even within one machine, which costs a tenth of an update. Workers that
the trainer started itself write their vectors into a mapped file instead, and use gloo only to wait for each
other.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor


class _MappedSums:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tables: dict[int, Iterator[Tensor]] = {}  # by the length of the vectors

    def add_up(self, vector: Tensor) -> None:
        if len(vector) not in self._tables:
            self._tables[len(vector)] = self._map(len(vector))
        by_rank = next(self._tables[len(vector)])
        by_rank[dist.get_rank()] = vector
        dist.barrier()
        torch.sum(by_rank, 0, out=vector)

    def _map(self, length: int) -> Iterator[Tensor]:
        """Two tables take turns, so that a fast worker never writes where a slow one still reads."""
        path, shape = self._folder / f"sums-{length}", (2, dist.get_world_size(), length)
        if dist.get_rank() == 0:
            path.write_bytes(np.zeros(shape, np.float32).data)
        dist.barrier()
        return cycle(torch.from_numpy(np.memmap(path, np.float32, "r+", shape=shape)))


_mapped: list[_MappedSums] = []


@contextmanager
def sums_in(folder: Path) -> Iterator[None]:
    """Inside the block, sum through files in this folder. Every worker must pass the same local folder."""
    _mapped.append(_MappedSums(folder))
    try:
        yield
    finally:
        _mapped.pop()


def sum_over_ranks(vector: Tensor) -> None:
    """Sum the vector over the workers, in place. Every worker gets exactly the same bits."""
    if _mapped and vector.is_cpu and vector.dtype == torch.float32 and len(vector):
        _mapped[-1].add_up(vector)
    else:
        dist.all_reduce(vector)
