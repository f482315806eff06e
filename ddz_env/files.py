"""Reading settings and writing files so that a failure loses nothing."""

import os
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from pydantic import BaseModel, ValidationError

from .errors import InputError

MAX_SETTINGS_BYTES = 1 << 20

Model = TypeVar("Model", bound=BaseModel)


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """Write a file that takes the place of `path` only once it is whole and on disk."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def read_settings(path: Path, version: int) -> dict[str, Any]:
    """A TOML file without its `version` key, which may be left out."""
    values = _read_toml(path)
    if not values:
        raise InputError(f"{path}: the file has no settings")
    if (found := values.pop("version", version)) != version:
        raise InputError(f"{path}: {unknown_version(found)}")
    return values


def unknown_version(found: object) -> str:
    if isinstance(found, int):
        return f"version {found} is unknown; a newer ddz may read it"
    return f"version must be a plain number, not {found!r:.60}"


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_SETTINGS_BYTES:
            raise InputError(f"{path}: a settings file may hold 1 MB at most")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None


def validate(model: type[Model], values: Mapping[str, Any], source: object) -> Model:
    """Build a pydantic model, or raise one line that names `source` and the key at fault."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise InputError(f"{source}: {describe(error)}") from None


def describe(error: ValidationError) -> str:
    first = error.errors()[0]
    key = ".".join(map(str, first["loc"]))
    if first["type"] == "extra_forbidden":
        return f"unknown key {key!r}"
    message = first["msg"].removeprefix("Value error, ")
    if key and first["type"] not in ("missing", "value_error"):
        message += f", not {first['input']!r:.60}"
    return f"{key}: {message}" if key else message
