"""Reading and writing policy files, and making an agent from one."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from ddz_env import InputError, Rules
from ddz_env.files import validate
from ddz_env.rules.options import load_stored_rules, stored_rules

from ..custom.kept_code import Code, Digest, without_folders
from ..custom.user_code import IN_MEMORY, Parts, untrusted, with_arguments
from ..features.encoder import Encoder
from ..features.sets import FEATURE_SETS
from ..files.runs import RunFolder
from ..files.tensor_file import Header, checked_weights, linear_shapes, read_tensors, tensor_file
from .agent import Policy
from .network import FORCED_WIN, Forward, Network, is_calibrated, weight_shapes
from .skills import RELEASED_SKILLS

MAX_WIDTH, MAX_DEPTH = 2048, 16
# The keyword of `load` for each custom component that a policy needs to play.
KEYWORDS = {"network": "network", "extra_features": "features"}
StoredRules = str | dict[str, Any]


class Parent(BaseModel):
    """The policy that a run started from."""

    name: str
    sha256: str


class PolicyHeader(Header):
    KIND = "policy"
    FEATURES = tuple(FEATURE_SETS)

    rules: StoredRules | list[StoredRules]
    """The rule sets that the policy was trained under."""
    drawn_rules: int = 0
    """How many random rule sets its run played at a time, besides `rules`.

    If this is above 0, the policy counts as trained under every rule set.
    """
    skills: tuple[str, ...] = RELEASED_SKILLS
    """The kinds of auction and doubling that it has learned."""
    sure_wins: bool = False
    """Whether it plays a sequence of moves that is proved unbeatable, whatever its network says."""
    avoids_losses: bool = False
    """Whether it rules out the moves that lose for certain, whatever its network says."""
    calibrated: bool = False
    """Whether its win probability was refitted after training, with a second head for forced moves."""
    width: int = Field(ge=1, le=MAX_WIDTH)
    depth: int = Field(ge=0, le=MAX_DEPTH)
    move_width: int = Field(ge=1, le=MAX_WIDTH)
    seconds: float = 0
    choices: int = 0
    parent: Parent | None = None
    network: str | None = None
    """The name of a custom network. The sizes above then do not apply."""
    network_args: dict[str, Any] | None = None
    extra_features: str | None = None
    code: dict[str, Digest] | None = None
    """The digests of the source files of `network` and `extra_features`, if the run kept copies."""
    rollbacks: int = 0
    """How often its run diverged, and went back to earlier weights at half the learning rate."""
    opponents: list[str] | None = None
    """Whom it was trained against, besides itself."""
    roles: list[str] | None = None
    """The roles that it was trained in, or None for all of them."""
    partner: str | None = None
    """Who played the other farmer."""

    def rule_sets(self) -> list[Rules]:
        return list(map(load_stored_rules, self.rules if isinstance(self.rules, list) else [self.rules]))


class StoredPolicy(NamedTuple):
    path: Path
    header: PolicyHeader
    weights: dict[str, np.ndarray]

    def parts(self, given: Parts, trust_code: bool) -> Parts:
        """The custom components that the policy needs.

        Each comes from `given`, or else from the code that the file names, which requires `trust_code`.
        """
        parts = {}
        for key, keyword in KEYWORDS.items():
            part = getattr(given, key)
            if getattr(self.header, key):
                parts[key] = self.code(key, trust_code).load() if part is None else part
            elif part is not None:
                raise InputError(f"{self.path} was trained with no {keyword} of yours: leave out {keyword}=")
        return Parts(**parts)

    def code(self, key: str, trust_code: bool) -> Code:
        """The `network` or the `extra_features` that it was trained with."""
        reference, keyword = getattr(self.header, key), KEYWORDS[key]
        if reference.startswith(IN_MEMORY):
            raise InputError(
                f"{self.path} was trained with the {keyword} {reference.removeprefix(IN_MEMORY)!r}, which is "
                f"in no file: in Python, pass it again as {keyword}=..."
            )
        if not trust_code:
            raise untrusted(self.path, reference)
        run, digest = RunFolder.of_policy(self.path), (self.header.code or {}).get(key)
        # The header has only the source file's name. Take its full path from the run's config, if possible.
        with suppress(InputError):
            written_at = str(run.settings().get(key))
            reference = written_at if digest and without_folders(written_at) == reference else reference
        return run.trained_code(reference, digest, beside=self.path.parent)

    def content(self) -> bytes:
        return tensor_file(self.header, self.weights)

    def encoder(self, parts: Parts) -> Encoder:
        return Encoder(FEATURE_SETS[self.header.features], parts.extra_features, self.header.rule_sets())

    def agent(self, parts: Parts) -> Policy:
        header, weights, encoder = self.header, self.weights, self.encoder(parts)
        if parts.network is None:
            shapes = weight_shapes(encoder, header.width, header.depth, header.move_width)
            shapes |= linear_shapes(FORCED_WIN, header.width, 1) if header.calibrated else {}
            weights = checked_weights(weights, shapes, self.path)
        network = make_network(encoder, with_arguments(parts.network, header.network_args), weights)
        return Policy(network, header.skills, header.sure_wins, self.path.absolute(), header.avoids_losses)


def new_policy(path: Path, weights: dict[str, np.ndarray], fields: Mapping[str, Any]) -> StoredPolicy:
    """A policy to be saved at `path`, with these fields in its header."""
    calibrated = not fields.get("network") and is_calibrated(weights)
    return StoredPolicy(path, validate(PolicyHeader, {**fields, "calibrated": calibrated}, path), weights)


def stored_rule_sets(rule_sets: Sequence[Rules]) -> StoredRules | list[StoredRules]:
    stored = [stored_rules(rules) for rules in rule_sets]
    return stored if len(stored) > 1 else stored[0]


def read_policy(path: Path) -> StoredPolicy:
    """Read a policy file, without running any custom code that it names."""
    return StoredPolicy(path, *read_tensors(path, PolicyHeader))


def make_network(
    encoder: Encoder, own_network: Callable[..., Any] | None, weights: Mapping[str, np.ndarray]
) -> Forward:
    if own_network is None:
        return Network(encoder, weights)
    from .own_network import OwnNetwork  # only this needs torch

    return OwnNetwork(encoder, own_network, weights)
