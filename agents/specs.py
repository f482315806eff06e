"""Agent specs: one way of naming an agent, in every command and in the library."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ddz_env import Game, InputError

from . import user_code
from .bridges.botzone import BotzoneProgram
from .bridges.douzero import FromDouZero, checkpoint_files, load_checkpoints
from .bridges.rlcard import FromRLCard, rule_agent
from .chance import RandomAgent
from .heuristic import Heuristic
from .policy.storage import read_policy
from .protocol import Agent, WithHeuristicBids, with_bids
from .runs import Run, RunFolder
from .user_code import REFERENCE, Parts

PRETRAINED = Path(__file__).with_name("pretrained.safetensors")
BUILT_IN: dict[str, Callable[[], Agent]] = {
    "heuristic": Heuristic,
    "random": RandomAgent,
    "rlcard-rule": rule_agent,
    "pretrained": lambda: _load_policy(PRETRAINED, Parts(), trust_code=False),
}


def load(
    spec: str | os.PathLike[str],
    *,
    trust_code: bool = False,
    network: Callable[..., Any] | None = None,
    features: Callable[..., Any] | None = None,
) -> Agent:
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

    A policy that was trained with a user's own network or features needs them again. Pass them, or let
    `trust_code` run the code that its file names.
    """
    known = spec.parts if isinstance(spec, Run) else Parts()
    given = Parts(known.network if network is None else network, features or known.extra_features)
    try:
        return with_bids(_load(os.fspath(spec).strip(), given, trust_code))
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


def _load(spec: str, given: Parts, trust_code: bool) -> Agent:
    if spec.lower() in BUILT_IN:
        return BUILT_IN[spec.lower()]()
    prefix, colon, rest = spec.partition(":")
    match prefix.lower() if colon else "":
        case "heuristic-bids":
            return WithHeuristicBids(_load(rest, given, trust_code))
        case "botzone":
            return BotzoneProgram(rest)
        case "rlcard":
            return FromRLCard(_call_factory(rest))
        case "douzero":
            return (
                FromDouZero(lambda position: _call_factory(rest, position))
                if REFERENCE.fullmatch(rest)
                else load_checkpoints(Path(rest))
            )
    path = Path(spec).expanduser()
    if spec and path.is_dir() and checkpoint_files(path):
        return load_checkpoints(path)
    if spec and path.exists() and path.suffix != ".py":
        return _load_policy(policy_file(spec), given, trust_code)
    if not REFERENCE.fullmatch(spec):
        raise InputError(
            f"unknown agent {spec!r}: choose {', '.join(BUILT_IN)}, "
            "a run folder, a policy file or module:factory"
        )
    agent = _call_factory(spec)
    if not hasattr(agent, "act") and not hasattr(agent, "new_seat"):
        raise InputError(f"{spec} returned a {type(agent).__name__}, which has no act(view)")
    return agent


def _load_policy(path: Path, given: Parts, trust_code: bool) -> Agent:
    stored = read_policy(path)
    policy = stored.agent(stored.parts(given, trust_code))
    policy.act(Game.deal(0).view())  # compile now, not on a player's clock
    return policy


def _call_factory(spec: str, *args: object) -> Any:
    factory = user_code.find(spec)
    with user_code.blamed_on(spec):
        return factory(*args)
