"""Parsing an agent spec: which names are built in, and which of the user's files a spec refers to."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from ddz_env import InputError
from ddz_env.files import typed_path

from ..bridges.botzone import split_command
from ..bridges.checkpoints import checkpoint_files
from ..custom.user_code import REFERENCE, located
from ..files.runs import RunFolder

LEVELS = ("easy", "medium", "hard", "master")
NAMES = ("heuristic", "random", "rlcard-rule", "pretrained", "pretrained-1", *LEVELS)
NUMBER = r"[-+]?[0-9]*\.?[0-9]+"
_WRAPPERS = rf"(?:\s*(?:heuristic-bids:|(?:search|sample):(?:\s*{NUMBER}\s*s?\s*:)?))*"
_SPEC = re.compile(
    rf"(?P<wrappers>{_WRAPPERS})\s*(?P<bridge>(?:rlcard|douzero|botzone):)?(?P<source>.*)", re.I | re.S
)


def is_built_in(spec: str) -> bool:
    return spec.strip().lower() in NAMES


def built_in_name(spec: str, folder: Path = Path()) -> str | None:
    """The built-in agent that a spec names, if any. It is an error if a user's robot has the same name."""
    if not is_built_in(spec):
        return None
    name = spec.strip()
    if _is_a_robot(folder / name):
        raise InputError(
            f"{name} is built in, and you have a robot of that name: write ./{name} for yours, "
            "or rename it to use ours"
        )
    return name.lower()


def _is_a_robot(path: Path) -> bool:
    if path.is_dir():
        return RunFolder(path).policy.is_file() or bool(checkpoint_files(path))
    return RunFolder.is_tensor_file(path)


def as_spec(spec: str | os.PathLike[str]) -> str:
    """The spec as a string.

    This restores the `./` that tells a folder from a built-in name, which `Path` drops.
    """
    text = os.fspath(spec).strip()
    needs_dot = not isinstance(spec, str) and is_built_in(text) and _is_a_robot(Path(text))
    return f"./{text}" if needs_dot else text


def unwrapped(spec: str) -> str:
    """The spec without its `search:`, `sample:` and `heuristic-bids:` prefixes."""
    return "".join(_parts(spec)[1:])


def _parts(spec: str) -> tuple[str, str, str]:
    """Split a spec into its wrappers, its bridge to another project, and its name, path, code or command."""
    parts = _SPEC.fullmatch(spec.strip())
    assert parts is not None
    return parts["wrappers"], parts["bridge"] or "", parts["source"].strip()


def with_whole_path(spec: str, folder: Path) -> str:
    """Make the path in a spec absolute, if it names a file or a folder relative to `folder`."""
    wrappers, bridge, source = _parts(spec)
    if not bridge and (name := built_in_name(source, folder)):
        return wrappers + name
    path = folder / typed_path(source)
    if bridge.lower() != "botzone:":
        source = str(path.absolute()) if source and os.path.exists(path) else located(source, folder)  # noqa: PTH110
    return wrappers + bridge + source


def runs_code(spec: str) -> bool:
    """Whether the spec itself names code or a program, rather than a built-in agent or weights."""
    _, bridge, source = _parts(spec)
    return bridge.lower() == "botzone:" or bool(REFERENCE.fullmatch(source))


def code_reference(spec: str) -> str | None:
    """The `file.py:name` or `module:name` in a spec, if it has one."""
    _, bridge, source = _parts(spec)
    return source if bridge.lower() != "botzone:" and REFERENCE.fullmatch(source) else None


def files_read(spec: str) -> Iterator[Path]:
    """The user's files that the agent is made from. Some may not exist."""
    _, bridge, source = _parts(spec)
    if bridge.lower() == "botzone:":
        yield from map(Path, split_command(source, windows=os.name == "nt"))
    elif code := REFERENCE.fullmatch(source):
        name = code["source"]
        yield typed_path(name if name.endswith(".py") else f"{name.replace('.', '/')}.py")
    elif bridge or not is_built_in(source):
        path = typed_path(source)
        yield from (path, *RunFolder(path).files(), *checkpoint_files(path).values())


def shareable_name(spec: str) -> str:
    """For a policy's header, which is passed on to others: the spec without the user's folders."""
    wrappers, bridge, source = _parts(spec)
    if bridge.lower() == "botzone:":  # its arguments may hold anything
        source = split_command(source, windows=os.name == "nt")[0]
    path = PureWindowsPath(source)  # this reads both kinds of slash
    is_a_runs_policy = path.name == RunFolder(Path()).policy.name and path.parent.name
    return wrappers + bridge + (path.parent.name if is_a_runs_policy else path.name)
