"""A run's folder: the config, the policy, the checkpoint, snapshots and TensorBoard logs."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ddz_env import InputError
from ddz_env.files import atomic_write


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.toml"
        self.policy = path / "policy.safetensors"
        self.checkpoint = path / "checkpoint.safetensors"
        self.snapshots = path / "snapshots"
        self.logs = path / "tensorboard"

    def snapshot(self, choices: int) -> Path:
        return self.snapshots / f"{choices:013}.safetensors"

    def list_snapshots(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.snapshots.glob("[0-9]*.safetensors"))

    @contextmanager
    def claim(self, config_text: str, *, resume: bool, overwrite: bool) -> Iterator[None]:
        """Hold the folder for one trainer. Files that are not a run's are left alone."""
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(f"{self.path} is in use by another trainer") from None
        try:
            parts = [self.checkpoint, self.policy, self.snapshots, self.logs, self.config]
            if not resume and not overwrite and any(part.exists() for part in parts):
                raise InputError(
                    f"{self.path} holds a run: choose another --out, or add --resume or --overwrite"
                )
            leftovers = [*self.path.glob(".*.partial"), *self.snapshots.glob(".*.partial")]
            for part in leftovers + ([] if resume else parts):
                shutil.rmtree(part) if part.is_dir() else part.unlink(missing_ok=True)
            self.snapshots.mkdir(exist_ok=True)
            with atomic_write(self.config) as file:
                file.write(config_text.encode())
            yield
        finally:
            lock.release()
