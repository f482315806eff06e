"""What a run is asked to do, and what it reports. Nothing here imports torch."""

from dataclasses import dataclass, field
from pathlib import Path

from .config import TrainConfig


@dataclass(frozen=True)
class Job:
    config: TrainConfig
    out: Path
    resume: bool = False
    overwrite: bool = False
    init: Path | None = None
    """A policy file to start from."""


@dataclass(frozen=True)
class Progress:
    done: float
    """From 0 to 1."""
    seconds: float
    seconds_left: float
    choices: int
    choices_per_second: float
    phase_shares: dict[str, float] = field(default_factory=dict)
    win_rate: tuple[float, float] | None = None
    """WP against the heuristic and its 95% half-width, when just measured."""
    note: str = ""


class TrainingError(RuntimeError):
    """A run had to stop. Its folder keeps the last good policy and checkpoint."""
