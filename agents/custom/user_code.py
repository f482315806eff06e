"""A user's own code, named as `file.py:name` or `module:name`."""

import inspect
import re
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from functools import partial, update_wrapper
from pathlib import Path
from typing import Any, NamedTuple

from ddz_env import InputError
from ddz_env.files import typed_path

from .importing import modules_named

REFERENCE = re.compile(r"(?P<source>.+\.py|[\w.]+):(?P<name>\w+)")
IN_MEMORY = "<object>:"  # starts the name of an object that no other process can import
being_imported: ContextVar[str | None] = ContextVar("being_imported", default=None)


class Parts(NamedTuple):
    """Custom components, which replace or extend built-in ones. The fields are keys of a training config."""

    network: Callable[..., Any] | None = None
    extra_features: Callable[..., Any] | None = None
    reward: Callable[..., Any] | None = None
    critic: Callable[..., Any] | None = None
    loss: Callable[..., Any] | None = None
    shaping: Callable[..., Any] | None = None
    callback: Callable[..., Any] | None = None


def untrusted(owner: object, code: str) -> InputError:
    return InputError(
        f"{owner} needs to run the code {code!r}. If you trust that code, "
        "add --trust-code, or trust_code=True in Python"
    )


def name_of(part: object) -> str:
    return getattr(part, "__name__", type(part).__name__)


def reference_to(part: object) -> str:
    """A reference by which another process can import this object, or else `IN_MEMORY` plus its name."""
    name = name_of(part)
    for module in modules_named(getattr(part, "__module__", "")):
        file = getattr(module, "__file__", None) or ""
        if getattr(module, name, None) is part and file.endswith(".py"):
            in_package = module.__package__ and module.__name__ != "__main__"
            return f"{module.__name__ if in_package else Path(file).resolve()}:{name}"
    return IN_MEMORY + name


def located(reference: str, folder: Path) -> str:
    """The reference with its file's absolute path, if that file exists relative to `folder`."""
    named = REFERENCE.fullmatch(reference)
    if named and named["source"].endswith(".py"):
        path = folder / typed_path(named["source"])
        if path.is_file():
            return f"{path.resolve()}:{named['name']}"
    return reference


def with_arguments(make: Callable[..., Any] | None, arguments: Mapping[str, Any] | None) -> Any:
    """Bind `network_args` to a custom network's constructor, which then needs only the feature sizes."""
    if make is None or not arguments:
        return make
    try:
        if hasattr(make, "state_dict") and not isinstance(make, type):
            raise TypeError("it is an instance, not a class or a function")
        inspect.signature(make).bind(0, 0, **arguments)
    except TypeError as error:
        raise InputError(f"network_args do not fit the network {name_of(make)}: {error}") from None
    return update_wrapper(partial(make, **arguments), make, updated=())
