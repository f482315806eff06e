"""The cores and the memory that this process may really use, a container's limits included."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def processes_that_fit(bytes_each: int) -> int:
    """How many processes to start: one for each core, as far as the free memory allows."""
    return max(1, min(usable_cores(), free_memory() // bytes_each))


def usable_cores() -> int:
    process = psutil.Process()
    allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1
    cores = min(allowed, psutil.cpu_count(logical=False) or allowed)
    for group in _groups("cpu"):
        match _numbers(group, "cpu.max") or _numbers(group, "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                cores = min(cores, math.ceil(quota / period))
    return cores


def free_memory() -> int:
    free = psutil.virtual_memory().available
    for group in _groups("memory"):
        statistics = _words(group / "memory.stat")
        amounts = dict(zip(statistics[::2], statistics[1::2], strict=True))
        cache = int(amounts.get("total_inactive_file", amounts.get("inactive_file", 0)))  # freed on demand
        version_2 = _numbers(group, "memory.max", "memory.current")
        match version_2 or _numbers(group, "memory.limit_in_bytes", "memory.usage_in_bytes"):
            case [limit, used]:
                free = min(free, limit - used + cache)
    return free


def _groups(controller: str) -> Iterator[Path]:
    """This process's control groups and their parents, whose limits all apply. Only Linux has any."""
    for line in MEMBERSHIP.read_text().splitlines() if MEMBERSHIP.exists() else []:
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # cgroups version 2 names no controller
            group = Path(name.lstrip("/"))
            yield from (CGROUPS / controllers / each for each in (group, *group.parents))


def _numbers(group: Path, *names: str) -> list[int]:
    """The numbers in these files. `max` and `-1`, which mean no limit, are left out."""
    return [int(word) for name in names for word in _words(group / name) if word.isdigit()]


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []
