"""What a run is asked to do, and what it reports. Nothing here imports torch."""

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ddz_env import InputError

from ..specs import policy_file
from .config import TrainConfig, load_config
from .folder import RunFolder


@dataclass(frozen=True)
class Job:
    config: TrainConfig
    out: Path
    resume: bool = False
    overwrite: bool = False


@dataclass(frozen=True)
class Request:
    """A job as the user named it. Only the machine of rank 0 need have the files."""

    config: str | os.PathLike[str] = "quick"
    overrides: Mapping[str, Any] = field(default_factory=dict)
    out: Path | None = None
    resume: bool = False
    overwrite: bool = False

    def job(self) -> Job:
        """Read the config, and refuse now what would be refused after the start-up."""
        out = self.out or Path("runs", time.strftime("%Y%m%d-%H%M%S"))
        if out.is_file():
            raise InputError(f"{out} is a file; --out names a folder")
        if self.resume and self.overwrite:
            raise InputError("choose --resume or --overwrite, not both")
        config = self._saved_config(out) if self.resume else load_config(self.config, self.overrides)
        if config.init and not self.resume:
            policy_file(config.init)
        RunFolder(out).check(resume=self.resume, overwrite=self.overwrite)
        return Job(config, out, self.resume, self.overwrite)

    def _saved_config(self, out: Path) -> TrainConfig:
        saved = RunFolder(out).config
        if not saved.is_file():
            raise InputError(
                "--resume needs --out to name a run folder" + (f", and {out} is none" if self.out else "")
            )
        # --config and --init have done their work, so the first command can be repeated with --resume added.
        return load_config(saved, {key: value for key, value in self.overrides.items() if key != "init"})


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
