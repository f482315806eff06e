"""What the commands share for reading flags."""

from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

import tyro

from ddz_agents.arena.workers import WORKER_BYTES
from ddz_agents.system.machine import processes_that_fit

Flag = Annotated[bool, tyro.conf.FlagCreatePairsOff]
Repeatable = tyro.conf.UseAppendAction[list[str]]
TrustCode = Annotated[
    Flag, tyro.conf.arg(help="Let a policy file run the code that it names: its own network or features.")
]
Options = TypeVar("Options")
TRAINED_RULES = "those that your run was trained under, or else classic"
MAX_SEED = (1 << 32) - 1


def parse(options: type[Options], args: Sequence[str], command: str) -> Options:
    return tyro.cli(options, args=args, prog=f"ddz {command}", config=(tyro.conf.DisallowNone,))


def workers_or_cores(workers: int | None) -> int:
    return processes_that_fit(WORKER_BYTES) if workers is None else workers


def default(meaning: object) -> Any:
    """Sets the default shown by `--help`, for a flag whose real default is None or empty."""
    return tyro.conf.arg(help_behavior_hint=f"(default: {meaning})")
