"""Reading settings and writing files so that a failure loses nothing."""

import hashlib
import os
import time
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from pydantic import BaseModel, ValidationError

from .errors import InputError

MAX_SETTINGS_BYTES = 1 << 20
REPLACE_PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 3)  # seconds

Model = TypeVar("Model", bound=BaseModel)
MayReplace: TypeAlias = bool | Callable[[Path], bool]  # one answer for all files, or a check of each path


def typed_path(text: str) -> Path:
    """Expand a leading `~`. `Path.expanduser` would raise an error for a `~name` that is no user's."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def write_together(contents: Mapping[Path, bytes | Iterator[bytes]], replace: MayReplace = True) -> None:
    """Write every file as a draft, and only then rename them all. `put_in_place` explains `replace`."""
    drafts = {path: path.with_name(f".{path.name}.{os.getpid()}.partial") for path in contents}
    try:
        for path, content in contents.items():
            with naming_errors(path), drafts[path].open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)
                file.flush()
                os.fsync(file.fileno())
        put_in_place(drafts, replace)
    finally:
        for draft in drafts.values():
            with suppress(OSError):  # the draft may never have been created
                draft.unlink()


def prepare_output(path: Path, replace: MayReplace, inputs: Iterable[Path] = (), flag: str = "--out") -> None:
    """Check before the work starts that the output file may be written, and create its folder."""
    refuse_to_replace([path], inputs, flag)
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file")
    if path.exists() and not _may_replace(path, replace):
        raise InputError(f"{path} exists: choose another name, or add --overwrite (overwrite=True in Python)")
    path.parent.mkdir(parents=True, exist_ok=True)


def _may_replace(path: Path, replace: MayReplace) -> bool:
    return path.is_file() and replace(path) if callable(replace) else replace


def refuse_to_replace(outputs: Iterable[Path], inputs: Iterable[Path], flag: str) -> None:
    """Refuse an output that is also an input. Files are compared, since links and case make names differ."""
    written = [path for path in outputs if path.is_file()]
    for path in filter(os.path.isfile, inputs):
        if any(map(path.samefile, written)):
            raise InputError(
                f"{path} is an input of this command, and must stay as it is: choose another {flag}"
            )


def put_in_place(drafts: Mapping[Path, Path], replace: MayReplace) -> None:
    """Rename each finished draft to the path that it was written for.

    A file that may not be replaced stays, even if it appeared while the draft was written. The draft then
    gets a numbered name beside it, which an `InputError` reports.
    """
    displaced = []
    for path, draft in drafts.items():
        with naming_errors(path):
            target = path if _may_replace(path, replace) else claim_name(path)
            _replace(draft, target)
        if target != path:
            displaced.append(f"{path} appeared meanwhile and was not replaced; the new file is {target}")
    if displaced:
        raise InputError("; ".join(displaced))


def claim_name(path: Path) -> Path:
    """Create an empty file of this name, or else `name-1`, `name-2`… No two callers get the same one."""
    for number in count():
        candidate = path.with_stem(f"{path.stem}-{number}") if number else path
        if not os.path.lexists(candidate):
            with suppress(FileExistsError):
                candidate.touch(exist_ok=False)
                break
    return candidate


@contextmanager
def naming_errors(path: Path) -> Iterator[None]:
    """Make an `OSError` name the file that the user asked for, and not its draft."""
    try:
        yield
    except OSError as error:
        if error.strerror and (error.filename is None or path.name in Path(error.filename).name):
            error.filename = str(path)
        raise


def _replace(partial: Path, path: Path) -> None:
    """Windows refuses while a reader or a virus scanner holds the old file, so try for some seconds."""
    for pause in REPLACE_PAUSES:
        try:
            partial.replace(path)
            return
        except PermissionError:
            time.sleep(pause)
    partial.replace(path)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_settings(path: Path, version: int) -> dict[str, Any]:
    """Read a TOML file, check its optional `version` key, and return the other keys."""
    try:
        if path.stat().st_size > MAX_SETTINGS_BYTES:
            raise InputError(f"{path}: a settings file may hold 1 MB at most")
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    if not values:
        raise InputError(f"{path}: the file has no settings")
    if (found := values.pop("version", version)) != version:
        raise InputError(f"{path}: {unknown_version(found)}")
    return values


def describe_os_error(error: OSError) -> str:
    return f"{error.filename}: {error.strerror}" if error.filename else str(error)


def unknown_version(found: object) -> str:
    if isinstance(found, int):
        return f"version {found} is unknown; a newer ddz may read it"
    return f"version must be a plain number, not {found!r:.60}"


def validate(model: type[Model], values: Mapping[str, Any], source: object) -> Model:
    """Build a pydantic model, or raise one line that names `source` and the key at fault."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise InputError(f"{source}: {describe(error, model)}") from None


def describe(error: ValidationError, model: type[BaseModel] | None = None) -> str:
    """Describe the first validation error. Given the `model`, list the valid keys after an unknown one."""
    first = error.errors()[0]
    key = ".".join(map(str, first["loc"]))
    if first["type"] == "extra_forbidden":
        if model is None or len(first["loc"]) > 1:
            return f"unknown key {key!r}"
        return f"unknown key {key!r}; the keys are {', '.join(model.model_fields)}"
    message = first["msg"].removeprefix("Value error, ")
    if key and first["type"] not in ("missing", "value_error"):
        message += f", not {first['input']!r:.60}"
    return f"{key}: {message}" if key else message
