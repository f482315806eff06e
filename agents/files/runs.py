"""A run's folder: the config, the policy, the checkpoint, snapshots and TensorBoard logs."""

import hashlib
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from filelock import AcquireReturnProxy, FileLock, Timeout

from ddz_env import InputError
from ddz_env.files import MAX_SETTINGS_BYTES, read_settings, write_together

from ..custom.kept_code import Code, digest_of, trained_code, without_folders
from ..custom.user_code import Parts

CONFIG_VERSION = 1
_SNAPSHOT = r"\d{13}\.safetensors"
_LOG = r"events\.out\.tfevents\..*"
_LEFTOVER = rf"\.(config\.toml|(policy|critic|checkpoint)\.safetensors|{_SNAPSHOT})\.\d+\.partial"
_WRITTEN_CONFIG = re.compile(rb"version = \d+\r?\nminutes = .*\nsteps = .*\nseed = .*\n(\w+ = .*\n){20,}")
IMITATED_MARK = b"# Written by ddz imitate. To train on from here, use ddz train --init with another --out.\n"
IMITATED_KEYS = ("version", "seed", "rules", "features", "width", "depth", "move_width")
_IMITATED_CONFIG = re.compile(re.escape(IMITATED_MARK) + rb"(\w+ = .*\n){%d}" % len(IMITATED_KEYS))
_CHECKSUM = b"# The checksum of the lines above, which shows whether they have been edited: "


@dataclass(frozen=True)
class Run:
    """The run that `train` returns, usable as a path or an agent spec.

    It holds the loaded custom components, so using it needs no `trust_code`.
    """

    path: Path
    parts: Parts = field(default=Parts(), repr=False)

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)

    def __truediv__(self, name: str) -> Path:
        return self.path / name


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.toml"
        self.policy = path / "policy.safetensors"
        self.critic = path / "critic.safetensors"
        self.guesser = path / "guesser.safetensors"
        self.checkpoint = path / "checkpoint.safetensors"
        self.snapshots = path / "snapshots"
        self.logs = path / "tensorboard"
        self.code = path / "code"

    @classmethod
    def of_policy(cls, path: Path) -> "RunFolder":
        """The run that a policy file or a snapshot lies in, if it lies in one."""
        folder = path.resolve().parent
        return cls(folder.parent if folder == cls(folder.parent).snapshots else folder)

    @staticmethod
    def is_tensor_file(path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return b'"__metadata__":{"ddz-' in file.read(64)

    def files(self) -> list[Path]:
        """The files that training and `ddz guesser` write, and that commands read. Some may not exist."""
        return [*self.trainers_files(), self.guesser, *self.code.rglob("*.py")]

    def trainers_files(self, with_history: bool = True) -> list[Path]:
        """The files that a trainer replaces in this folder."""
        return [self.config, self.policy, self.critic, self.checkpoint, *self._history() * with_history]

    def settings(self) -> dict[str, Any]:
        return read_settings(self.config, CONFIG_VERSION)

    def snapshot(self, choices: int) -> Path:
        return self.snapshots / f"{choices:013}.safetensors"

    def list_snapshots(self) -> list[Path]:
        """The snapshots' files, oldest first."""
        return sorted(self.snapshots.glob("[0-9]*.safetensors"))

    def check(self, *, resume: bool, overwrite: bool, can_resume: bool = True) -> None:
        """Refuse to train here if that would replace a file that the user did not agree to replace."""
        tensor_files = [path for path in (self.policy, self.checkpoint) if path.exists()]
        if self.critic.exists() and not self.is_tensor_file(self.critic):
            raise InputError(f"{self.critic} is not as ddz train wrote it: move it, or choose another --out")
        if resume:
            trained = [*tensor_files, *reversed(_matching(self.snapshots, _SNAPSHOT))]
            if trained and not self.checkpoint.exists():
                raise InputError(
                    f"{self.path} has no {self.checkpoint.name} to resume from; "
                    f"to go on from its weights, use --init {trained[0]} with another --out"
                )
            return
        if not overwrite and (tensor_files or self._has_written_config() or self._history()):
            flags = "--resume or --overwrite" if can_resume else "--overwrite"
            raise InputError(f"{self.path} holds a run: choose another --out, or add {flags}")
        # Without a config that a trainer wrote, an unrecognised file here may be the user's, and not a
        # damaged run's.
        if not self._has_written_config():
            for path in (self.config, *tensor_files):
                if path.exists() and not self.is_tensor_file(path):
                    raise InputError(f"{path} is not as ddz train wrote it: move it, or choose another --out")

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Lock the folder for one trainer, and delete the drafts that a killed one left."""
        with locked(self.path, f"{self.path} is in use by another trainer"):
            for leftover in _matching(self.path, _LEFTOVER) + _matching(self.snapshots, _LEFTOVER):
                leftover.unlink()
            self.snapshots.mkdir(exist_ok=True)
            yield

    def begin(self, config: bytes, files: dict[Path, bytes], codes: Iterable[Code], replace: bool) -> None:
        """Write a new run's files. Only then, with `replace`, delete what is left of the old run."""
        write_together(self._with_config(config) | files, replace)
        for path in {self.checkpoint, self.critic, *self._history()} - files.keys() if replace else ():
            path.unlink(missing_ok=True)
        self._drop_other_code(codes)

    def save_policy(self, policy: bytes, snapshot_at: int | None, critic: bytes | None = None) -> None:
        """Save the policy. If `snapshot_at` gives its training steps, also save it as a snapshot."""
        paths = [self.policy] if snapshot_at is None else [self.policy, self.snapshot(snapshot_at)]
        write_together(dict.fromkeys(paths, policy) | ({self.critic: critic} if critic else {}))

    def keep_code(self, codes: Iterable[Code]) -> None:
        files = {self.code / code.digest / name: text for code in codes for name, text in code.files.items()}
        for path in files:
            path.parent.mkdir(parents=True, exist_ok=True)
        write_together(files)

    def _drop_other_code(self, codes: Iterable[Code]) -> None:
        """Delete the kept copies of any code but `codes`. A copy that the user has edited stays."""
        for folder in set(self.code.glob("*")) - {self.code / code.digest for code in codes}:
            files = [path for path in folder.rglob("*") if path.is_file()]
            contents = {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
            if folder.name == digest_of(contents):
                shutil.rmtree(folder)

    def trained_code(self, reference: str, digest: str | None, beside: Path) -> Code:
        """Find the run's training code: in its original place, the run's copy, or the folder `beside`."""
        copies = [self.code / digest, beside] if digest else [beside]
        if code := trained_code(reference, digest, copies):
            return code
        raise InputError(
            f"the code {without_folders(reference)} has changed since training or is gone, and "
            f"{copies[0]} does not hold the copy that the run kept: bring the run's code folder along"
        )

    def update_config(self, config: bytes) -> None:
        write_together(self._with_config(config))

    def _with_config(self, config: bytes) -> dict[Path, bytes]:
        """The files to write for a new config. An old one that the user may have edited gets a backup."""
        files = {self.config: _with_checksum(config)}
        if not self.config.exists():
            return files
        old = self.config.read_bytes()
        if old == _with_checksum(old.partition(_CHECKSUM)[0]):
            return files
        names = (self.path / f"config-{number}.toml" for number in count(1))
        return {next(name for name in names if not name.exists()): old, **files}

    def _has_written_config(self) -> bool:
        """Whether the config looks as a trainer writes it: every key in order, or a few for `ddz imitate`."""
        if not self.config.is_file() or self.config.stat().st_size > MAX_SETTINGS_BYTES:
            return False
        text = self.config.read_bytes().partition(_CHECKSUM)[0]
        return (
            bool(_WRITTEN_CONFIG.fullmatch(text) or _IMITATED_CONFIG.fullmatch(text)) and b" # " not in text
        )

    def _history(self) -> list[Path]:
        return _matching(self.snapshots, _SNAPSHOT) + _matching(self.logs, _LOG)


def locked(folder: Path, refusal: str) -> AcquireReturnProxy:
    """Lock a folder for this process. Use the result in a `with` block, whose end releases the lock."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(refusal) from None


def new_run_path(prefix: str = "") -> Path:
    """The default folder. Its random ending keeps apart the runs that begin in the same second."""
    return Path("runs", f"{prefix}{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}")


def _with_checksum(config: bytes) -> bytes:
    return config + _CHECKSUM + hashlib.sha256(config).hexdigest()[:16].encode() + b"\n"


def _matching(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.glob("*") if re.fullmatch(pattern, path.name) and path.is_file())
