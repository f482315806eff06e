"""From an agent spec to the agent that it names."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ddz_env import Game, InputError, Rules, kernel, move_table
from ddz_env.files import typed_path

from ..bridges.botzone import BotzoneProgram
from ..bridges.checkpoints import checkpoint_files, load_checkpoints
from ..bridges.douzero import FromDouZero
from ..bridges.rlcard import FromRLCard, RuleAgent
from ..chance import RandomAgent
from ..custom.kept_code import current_code
from ..custom.user_code import REFERENCE, Parts
from ..features.sets import FEATURE_SETS
from ..files.runs import Run, RunFolder
from ..files.tensor_file import read_header
from ..heuristic import Heuristic
from ..policy.agent import Policy
from ..policy.critic import critic_for_search
from ..policy.sampled import Sampled
from ..policy.storage import PolicyHeader, read_policy
from ..protocol import Agent, WithHeuristicBids, card_player, with_bids
from ..search.analysis import analyse_view
from ..search.guesser import GuesserHeader, read_guesser
from ..search.searcher import DEALS, MAX_DEALS, Search
from ..system.compiling import WarmUp, compile_ahead
from ..system.stopping import interruptible
from .text import NAMES, NUMBER, as_spec, built_in_name, is_built_in, runs_code, unwrapped
from .warm_ups import FOR_SEARCH, SOLVER, for_playing

AnyAgent = TypeVar("AnyAgent", bound=Agent)
ROBOTS = Path(__file__).parents[1] / "robots"
SHIPPED = {
    "pretrained": ROBOTS / "pretrained",
    "pretrained-1": ROBOTS / "pretrained-1",
    "easy": ROBOTS / "easy",
    "medium": ROBOTS / "medium",
    "hard": ROBOTS / "pretrained",
}
SHIPPED_GUESSER = RunFolder(SHIPPED["pretrained"]).guesser
BUILT_IN: dict[str, Callable[[], Agent]] = {
    "heuristic": Heuristic,
    "random": RandomAgent,
    "rlcard-rule": RuleAgent,
    "master": lambda: with_search(load_built_in("pretrained"), "pretrained"),
}
_NO_PARTS = Parts()
_SETTING = re.compile(rf"\s*(?P<number>{NUMBER})\s*(?P<seconds>s?)\s*:(?P<spec>.*)", re.IGNORECASE)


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
    | `heuristic`, `random`, `pretrained`, `pretrained-1`, `rlcard-rule` | built in |
    | `easy`, `medium`, `hard`, `master` | the levels: `hard` is `pretrained`, and `master` adds search |
    | a run folder or a policy file | a trained policy |
    | `module:factory`, `file.py:factory` | what `factory()` returns |
    | `rlcard:FACTORY` | an RLCard agent, or a list of three |
    | `douzero:FACTORY` | `factory(role)` returns an object with `act(infoset)` |
    | a folder of DouZero or DouZero-ResNet checkpoints | that program's networks |
    | `botzone:COMMAND` | a program that speaks Botzone's protocol |
    | `search:SPEC`, `search:500:SPEC`, `search:0.5s:SPEC` | that policy, with a budget of deals or seconds |
    | `sample:SPEC`, `sample:0.5:SPEC` | that policy drawing its moves, at a temperature of 1 or as given |
    | `heuristic-bids:SPEC` | that agent's card play with the heuristic's bids |

    A policy that was trained with a user's own network or features needs them again. Pass them, or let
    `trust_code` run the code that its file names.
    """
    known = spec.parts if isinstance(spec, Run) else Parts()
    given = Parts(known.network if network is None else network, features or known.extra_features)
    with interruptible():
        return warmed_up(read_agent(spec, trust_code, given))


def read_agent(spec: str | os.PathLike[str], trust_code: bool = False, given: Parts = _NO_PARTS) -> Agent:
    """As `load`, but the agent's first moves may wait for the compiler."""
    try:
        return with_bids(_load(as_spec(spec), given, trust_code))
    except OSError as error:
        raise InputError(f"cannot load {spec}: {error.strerror or error}") from None


def load_built_in(name: str) -> Agent:
    """Load a built-in agent, even if the user has a robot of the same name in the current folder."""
    if name in BUILT_IN:
        return BUILT_IN[name]()
    return _load_policy(RunFolder(SHIPPED[name]).policy, Parts(), False)


def load_policy(spec: str, trust_code: bool = False) -> Policy:
    return warmed_up(_load_policy(policy_file(spec), Parts(), trust_code))


def policy_file(spec: str) -> Path:
    """The file behind a run folder, a policy file, or a name such as `pretrained`."""
    if (name := built_in_name(spec)) and name in SHIPPED:
        return RunFolder(SHIPPED[name]).policy
    path = typed_path(spec)
    if name or not (path.is_dir() or path.is_file()):
        raise InputError(f"{spec!r} is not a policy: name 'pretrained', a run folder or a policy file")
    if path.is_dir() and not RunFolder(path).policy.is_file():
        raise InputError(f"{path} is not a run folder: it has no {RunFolder(path).policy.name}")
    return RunFolder(path).policy if path.is_dir() else path


def _load(spec: str, given: Parts, trust_code: bool) -> Agent:
    if any(given) and (is_built_in(spec) or runs_code(spec)):
        raise InputError(f"{spec} takes no network or features of yours: leave out network= and features=")
    if name := built_in_name(spec):
        return load_built_in(name)
    prefix, colon, rest = spec.partition(":")
    match prefix.lower() if colon else "":
        case "heuristic-bids":
            return WithHeuristicBids(_load(rest.strip(), given, trust_code))
        case "search":
            return _load_search(rest, given, trust_code)
        case "sample":
            setting = _SETTING.fullmatch(rest)
            temperature = 1.0
            if setting and not setting["seconds"]:
                temperature, rest = float(setting["number"]), setting["spec"]
            policy = _as_policy(_load(rest.strip(), given, trust_code), rest, "be sampled")
            return Sampled(policy, temperature)
        case "botzone":
            return BotzoneProgram(rest)
        case "rlcard":
            return FromRLCard(_call_factory(rest))
        case "douzero" if REFERENCE.fullmatch(rest):
            return FromDouZero(lambda position: _call_factory(rest, position))
        case "douzero":
            return load_checkpoints(typed_path(rest.strip()))
    path = typed_path(spec)
    if spec and path.is_dir() and checkpoint_files(path):
        return load_checkpoints(path)
    if path.suffix == ".ckpt" and path in checkpoint_files(path.parent).values():
        raise InputError(f"{path} is the checkpoint of one role: name the folder that has all three")
    if spec and path.exists() and path.suffix != ".py":
        return _load_policy(policy_file(spec), given, trust_code)
    if not REFERENCE.fullmatch(spec):
        raise InputError(
            f"unknown agent {spec!r}: choose {', '.join(NAMES)}, "
            "a run folder, a policy file or module:factory"
        )
    agent = _call_factory(spec)
    if not hasattr(agent, "act") and not hasattr(agent, "new_seat"):
        raise InputError(f"{spec} returned a {type(agent).__name__}, which has no act(view)")
    return agent


def _load_search(rest: str, given: Parts, trust_code: bool) -> Search:
    deals, seconds = DEALS, None
    if setting := _SETTING.fullmatch(rest):
        number, rest = setting["number"], setting["spec"]
        if setting["seconds"]:
            deals, seconds = MAX_DEALS, float(number)
        elif number.isdigit():
            deals = int(number)
        else:
            raise InputError(
                f"a search's budget is a whole number of deals, or seconds such as 0.5s, not {number}"
            )
    search = with_search(_load(rest.strip(), given, trust_code), rest.strip())
    return Search(search.policy, search.guesser, deals, seconds, search.critic)


def with_search(agent: Agent, name: str) -> Search:
    """Add search to a policy.

    The search uses the belief network of the policy's own run if that predicts better than a uniform deal,
    and otherwise the shipped one.
    """
    if isinstance(agent, Search):
        return agent
    policy = _as_policy(agent, name, "search")
    run = policy.path and RunFolder.of_policy(policy.path)
    has_own = run and run.guesser.is_file() and read_header(run.guesser, GuesserHeader).nats > 0
    guesser = read_guesser(run.guesser if run and has_own else SHIPPED_GUESSER)
    return Search(policy, guesser, critic=critic_for_search(policy.path) if policy.path else None)


def _as_policy(agent: Agent, spec: str, purpose: str) -> Policy:
    if not isinstance(agent, Policy):
        raise InputError(f"{spec} cannot {purpose}: name a policy, such as pretrained or a run folder")
    return agent


def _load_policy(path: Path, given: Parts, trust_code: bool) -> Policy:
    stored = read_policy(path)
    policy = stored.agent(parts := stored.parts(given, trust_code))
    return warmed_up(policy) if any(parts) else policy  # a fault in a user's code should show now


def warmed_up(agent: AnyAgent) -> AnyAgent:
    """Compile the agent's code now, so that its first move is not slow."""
    player = card_player(agent)
    policy = player.policy if isinstance(player, Search | Sampled) else player
    if not isinstance(policy, Policy) or policy.path is None:
        return agent
    rules, searches = _trained_rules(policy.path), isinstance(player, Search)
    compile_ahead(_warm_ups(policy.path, [rules], searches))
    policy.act(Game.deal(0, rules).view())
    if isinstance(player, Search):
        game = Game.deal(0, rules, bidding=False)
        game.play(policy.act(game.view()))
        analyse_view(player, game.view(), deals=2, top=1)
        if player.critic:
            player.critic(move_table(rules), np.zeros(0, kernel.STATE))
        SOLVER.run()
    return agent


def warm_ups_for(spec: str, rule_sets: Sequence[Rules]) -> list[WarmUp]:
    """What this agent needs compiled to play under these rules, as far as its spec and its files tell."""
    source = unwrapped(spec)
    is_master = source.lower() == "master"
    try:
        path = policy_file("hard" if is_master else source)
        return _warm_ups(path, rule_sets, is_master or "search:" in spec.lower().removesuffix(source.lower()))
    except (InputError, OSError):  # it is no policy
        return for_playing(rule_sets)


def _warm_ups(policy: Path, rule_sets: Sequence[Rules], searches: bool) -> list[WarmUp]:
    header = read_header(policy, PolicyHeader)
    return FOR_SEARCH * searches + for_playing(rule_sets, FEATURE_SETS[header.features], header.avoids_losses)


def _trained_rules(policy: Path) -> Rules:
    """Rules that the policy can surely play: custom features may fit no others."""
    return read_header(policy, PolicyHeader).rule_sets()[0]


def _call_factory(spec: str, *args: object) -> Any:
    with current_code(spec).loaded() as factory:
        return factory(*args)
