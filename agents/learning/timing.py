"""Measures how a worker process spends its time."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Stopwatch:
    def __init__(self) -> None:
        self._seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def __call__(self, task: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self._seconds[task] += time.perf_counter() - start

    def shares(self) -> dict[str, float]:
        total = sum(self._seconds.values())
        return {task: seconds / total for task, seconds in self._seconds.items()}
