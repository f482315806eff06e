"""Machine code on disk, in a file for each function, processor and list of argument types.

Numba's own cache does not read from a read-only folder. It also watches only a function's own source file,
although the machine code includes functions and constants from other files. Here a file's name holds a digest
of every source that imports `jit` or Numba, so keep the constants that compiled code reads in such sources.
"""

import hashlib
import inspect
import pickle
import re
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.registry import cpu_target
from numba.core.serialize import dumps
from numba.misc.appdirs import AppDirs

from . import notices

_USES_JIT = re.compile(rb"^(from \S*\.jit import|import numba)", re.MULTILINE)
_CHECKSUM_SIZE = hashlib.sha256().digest_size


class _Converter(CompileResultCacheImpl):
    """Numba's way from compiled code to plain data and back, without its search for a writable folder."""

    def __init__(self) -> None:
        pass


class DiskCache(NullCache):
    """Numba calls `load_overload` before it compiles a function, and `save_overload` afterwards."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._source = Path(inspect.getfile(function)).absolute()
        self._name = f"{self._source.stem}.{function.__name__}"
        # The digest is taken on import, since a source that is edited later is not the one that runs.
        self._digest = _sources_digest(function.__module__.partition(".")[0])

    def folder_with_code(self) -> Path | None:
        """The first cache folder that has a file for this function, whatever the argument types."""
        for folder in self._folders:
            with suppress(OSError):
                if any(folder.glob(f"{self._prefix}.*.nbc")):
                    return folder
        return None

    def load_overload(self, types: Any, context: Any) -> Any:
        context.refresh()
        for folder in self._folders:
            if (content := _read(folder / self._file_name(types))) is not None:
                return _Converter().rebuild(context, pickle.loads(content))
        notices.tell_compiling()
        return None

    def save_overload(self, types: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # it holds addresses that are valid in this process alone
            return
        if folder := self._write(self._file_name(types), dumps(_Converter().reduce(compiled))):
            _delete_stale_code(folder, self._digest)

    def can_be_written(self) -> bool:
        name = f"{secrets.token_hex(8)}.partial"
        if folder := self._write(name, b""):
            (folder / name).unlink()
        return folder is not None

    def _write(self, name: str, content: bytes) -> Path | None:
        """Return the first folder that takes the file. If none does, tell the user."""
        faults = []
        for folder in self._folders:
            try:
                _write(folder / name, content)
                return folder
            except OSError as error:
                faults.append(f"{folder} ({error.strerror})")
        notices.tell_fault(
            f"cannot write compiled code in {' or '.join(faults)}, so every start compiles again: "
            "set NUMBA_CACHE_DIR to a folder that can be written"
        )
        return None

    @cached_property
    def _folders(self) -> list[Path]:
        """The cache folders that Numba would use, in its order."""
        package = self._source.parent
        subfolder = f"{package.name}_{hashlib.sha1(bytes(package), usedforsecurity=False).hexdigest()}"
        if numba.config.CACHE_DIR:
            return [Path(numba.config.CACHE_DIR, subfolder)]
        return [package / "__pycache__", Path(AppDirs("numba", appauthor=False).user_cache_dir, subfolder)]

    @cached_property
    def _prefix(self) -> str:
        machine = sys.implementation.cache_tag, cpu_target.target_context.codegen().magic_tuple()
        return f"{self._name}.ddz{self._digest}.{_short_hash(machine)}"

    def _file_name(self, types: Any) -> str:
        return f"{self._prefix}.{_short_hash([str(each) for each in types])}.nbc"


def _short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def _read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        cause = error.strerror
    else:
        if hashlib.sha256(content := stored[_CHECKSUM_SIZE:]).digest() == stored[:_CHECKSUM_SIZE]:
            return content
        cause = "a file is damaged"
    notices.tell_fault(f"cannot read the compiled code in {path.parent} ({cause}), so it is compiled again")
    return None


def _write(path: Path, content: bytes) -> None:
    """Write the file atomically, so that no other process sees half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{secrets.token_hex(8)}.partial")
    try:
        draft.write_bytes(hashlib.sha256(content).digest() + content)
        try:
            draft.replace(path)
        except PermissionError:  # Windows refuses while another process reads the file that it has written
            if not path.exists():
                raise
    finally:
        draft.unlink(missing_ok=True)


@cache
def _sources_digest(package: str) -> str:
    """A digest of Numba's version, and of the files with compiled code in this package and in `ddz_env`."""
    digest = hashlib.sha256(numba.__version__.encode())
    for name in dict.fromkeys([__name__.partition(".")[0], package]):
        for folder in getattr(sys.modules[name], "__path__", ()):
            for path in sorted(Path(folder).rglob("*.py")):
                if _USES_JIT.search(source := path.read_bytes()):
                    digest.update(source)
    return digest.hexdigest()[:12]


@cache
def _delete_stale_code(folder: Path, digest: str) -> None:
    for path in folder.glob("*.ddz*.nb[ci]"):
        if digest not in path.name:
            with suppress(OSError):  # another process may be reading or deleting it
                path.unlink()
