"""A user's code as a set of files. A run keeps a copy, so that later edits cannot change how it plays."""

import ast
import hashlib
import importlib
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated, Any

from pydantic import Field

from ddz_env import InputError
from ddz_env.files import typed_path

from ..system.stopping import interruptible
from .importing import is_installed, is_reserved, scope_of
from .user_code import REFERENCE, being_imported

DIGEST_LENGTH = 16
Digest = Annotated[str, Field(pattern=f"^[0-9a-f]{{{DIGEST_LENGTH}}}$")]


@dataclass(frozen=True)
class Code:
    """A user's source file, with the neighbouring files that it imports.

    For code in an installed package, `files` is empty and `folder` is None.
    """

    reference: str
    files: Mapping[str, bytes]
    """The files' contents, by their paths relative to the folder."""
    folder: Path | None

    @property
    def digest(self) -> str:
        return digest_of(self.files)

    def load(self) -> Any:
        """The object that the reference names."""
        with self.loaded() as found:
            return found

    @contextmanager
    def loaded(self) -> Iterator[Any]:
        """Like `load`, but an error inside the block is also reported as a failure to load this code.

        Call a user's factory inside the block.
        """
        source, name = _split(self.reference)
        if not source:
            raise InputError(f"{self.reference!r} is not of the form module:name or file.py:name")
        scope = self.folder and scope_of(self.folder, self.files, self.digest)
        try:
            with interruptible(), scope.active() if scope else nullcontext():
                token = being_imported.set(source)
                try:
                    if scope and source.endswith(".py"):
                        module = scope.import_file(PureWindowsPath(source).name)
                    else:
                        module = importlib.import_module(source)
                finally:
                    being_imported.reset(token)
                yield getattr(module, name)
        except (Exception, SystemExit) as error:  # a user's code can raise anything
            raise InputError(f"cannot load {self.reference}: {type(error).__name__}: {error}") from error


def digest_of(files: Mapping[str, bytes]) -> str:
    """A hash of the files that ignores line ends, since git changes them between systems."""
    texts = sorted((name, content.splitlines()) for name, content in files.items())
    return hashlib.sha256(repr(texts).encode()).hexdigest()[:DIGEST_LENGTH]


def without_folders(reference: str) -> str:
    source, name = _split(reference)
    return f"{PureWindowsPath(source).name}:{name}" if source.endswith(".py") else reference


def current_code(reference: str) -> Code:
    """Read the code as it is on disk now, without running any of it."""
    source, _ = _split(reference)
    folder = typed_path(source).parent if source.endswith(".py") else _folder_of_module(source)
    return Code(reference, _read_files(folder, source) if folder else {}, folder)


def trained_code(reference: str, digest: str | None, copies: Iterable[Path]) -> Code | None:
    """Find the code with this digest: in its original place if it is unchanged, or else in one of `copies`.

    A run that kept no code has no digest, and gets the first version that is found.
    """
    source, _ = _split(reference)
    original = current_code(reference)
    kept = (Code(reference, _read_files(folder, source), folder) for folder in copies)
    for code in (original, *kept):
        if code.files and digest in (None, code.digest):
            return code
    return original if digest is None else None


def _split(reference: str) -> tuple[str, str]:
    named = REFERENCE.fullmatch(reference)
    return (named["source"], named["name"]) if named else ("", "")


def _folder_of_module(module: str) -> Path | None:
    top = module.partition(".")[0]
    found = PathFinder.find_spec(top, [*sys.path, str(Path.cwd())]) if top else None
    if found is None or is_reserved(top):
        return None
    folder = Path(next(iter(found.submodule_search_locations or [found.origin or ""]))).parent
    return None if is_installed(folder) else folder


def _read_files(folder: Path, source: str) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    wanted = [PureWindowsPath(source).name] if source.endswith(".py") else list(_paths_of(source))
    while wanted:
        name = wanted.pop()
        if name not in files and (folder / name).is_file():
            files[name] = (folder / name).read_bytes()
            wanted += [path for module in _imported_by(name, files[name]) for path in _paths_of(module)]
    return files


def _paths_of(module: str) -> Iterator[str]:
    """Every file that importing this module may run."""
    words = module.split(".")
    if all(words) and not is_reserved(words[0]):
        for depth in range(1, len(words) + 1):
            yield from ("/".join(words[:depth]) + ending for ending in (".py", "/__init__.py"))


def _imported_by(path: str, content: bytes) -> Iterator[str]:
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError):  # importing the file will report the error
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = PurePosixPath(path).parts[: -node.level] if node.level else ()
            yield from (".".join(filter(None, [*package, node.module, each.name])) for each in node.names)
