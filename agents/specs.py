"""Agent specs: one way of naming an agent, in every command and in the library."""

import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ddz_env import Game, InputError

from .bridges.botzone import BotzoneProgram
from .bridges.douzero import FromDouZero, checkpoint_files, load_checkpoints
from .bridges.rlcard import FromRLCard, rule_agent
from .chance import RandomAgent
from .heuristic import Heuristic
from .learning.folder import RunFolder
from .protocol import Agent, WithHeuristicBids, with_bids

PRETRAINED = Path(__file__).with_name("pretrained.safetensors")
_BUILT_IN: dict[str, Callable[[], Agent]] = {
    "heuristic": Heuristic,
    "random": RandomAgent,
    "rlcard-rule": rule_agent,
    "pretrained": lambda: _load_policy(PRETRAINED),
}
_FACTORY = re.compile(r"(?P<source>.+\.py|[\w.]+):(?P<name>\w+)")


def load(spec: str | os.PathLike[str]) -> Agent:
    """Make the agent that a spec names.

    | spec | agent |
    |---|---|
    | `heuristic`, `random`, `pretrained`, `rlcard-rule` | built in |
    | a run folder or a policy file | a trained policy |
    | `module:factory`, `file.py:factory` | what `factory()` returns |
    | `rlcard:FACTORY` | an RLCard agent, or a list of three |
    | `douzero:FACTORY`, or a folder of DouZero checkpoints | `factory(position)` gives `act(infoset)` |
    | `botzone:COMMAND` | a program that speaks Botzone's protocol |
    | `heuristic-bids:SPEC` | that agent's card play with the heuristic's bids |
    """
    try:
        return with_bids(_load(os.fspath(spec).strip()))
    except OSError as error:
        raise InputError(f"cannot load {spec}: {error.strerror or error}") from None


def policy_file(spec: str) -> Path:
    """The file behind `pretrained`, a run folder or a policy file."""
    path = PRETRAINED if spec.strip().lower() == "pretrained" else Path(spec).expanduser()
    if path.is_dir():
        if not RunFolder(path).policy.is_file():
            raise InputError(f"{path} is not a run folder: it has no {RunFolder(path).policy.name}")
        return RunFolder(path).policy
    if not path.is_file():
        raise InputError(f"{spec!r} is not a policy: name 'pretrained', a run folder or a policy file")
    return path


def _load(spec: str) -> Agent:
    if spec.lower() in _BUILT_IN:
        return _BUILT_IN[spec.lower()]()
    prefix, colon, rest = spec.partition(":")
    match prefix.lower() if colon else "":
        case "heuristic-bids":
            return WithHeuristicBids(_load(rest))
        case "botzone":
            return BotzoneProgram(rest)
        case "rlcard":
            return FromRLCard(_call_factory(rest))
        case "douzero":
            return (
                FromDouZero(lambda position: _call_factory(rest, position))
                if _FACTORY.fullmatch(rest)
                else load_checkpoints(Path(rest))
            )
    path = Path(spec).expanduser()
    if spec and path.is_dir() and checkpoint_files(path):
        return load_checkpoints(path)
    if spec and path.exists() and path.suffix != ".py":
        return _load_policy(policy_file(spec))
    if not _FACTORY.fullmatch(spec):
        raise InputError(
            f"unknown agent {spec!r}: choose {', '.join(_BUILT_IN)}, "
            "a run folder, a policy file or module:factory"
        )
    agent = _call_factory(spec)
    if not hasattr(agent, "act") and not hasattr(agent, "new_seat"):
        raise InputError(f"{spec} returned a {type(agent).__name__}, which has no act(view)")
    return agent


def _load_policy(path: Path) -> Agent:
    from .policy.agent import Policy  # only a policy needs torch
    from .policy.storage import load_policy

    policy = Policy(load_policy(path)[0])
    policy.act(Game.deal(0).view())  # compile now, not on a player's clock
    return policy


def _call_factory(spec: str, *args: object) -> Any:
    named = _FACTORY.fullmatch(spec)
    if not named:
        raise InputError(f"{spec!r} is not of the form module:factory or file.py:factory")
    try:
        return getattr(_import(named["source"]), named["name"])(*args)
    except (Exception, SystemExit) as error:  # a user's code can raise anything
        raise InputError(f"cannot load {spec}: {type(error).__name__}: {error}") from error


def _import(source: str) -> Any:
    """Import as `python` would: a module from the working folder, a file with its neighbours."""
    path = Path(source).expanduser().resolve()
    folder = str(path.parent if source.endswith(".py") else Path.cwd())
    if folder not in sys.path:
        sys.path.append(folder)
    if not source.endswith(".py"):
        return importlib.import_module(source)
    name = "ddz_agent_" + re.sub(r"\W", "_", str(path))
    if name not in sys.modules:
        found = importlib.util.spec_from_file_location(name, path)
        assert found is not None and found.loader is not None
        sys.modules[name] = module = importlib.util.module_from_spec(found)
        try:
            found.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
