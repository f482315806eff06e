"""What the files behind a spec tell about an agent: its digest, and how it was trained. No code runs."""

import hashlib
import math
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from ddz_env import InputError, Rules
from ddz_env.files import file_digest
from ddz_env.rules.options import rules_text

from ..custom.kept_code import current_code
from ..files.runs import RunFolder
from ..files.tensor_file import Header, read_header
from ..policy.skills import has_learned
from ..policy.storage import PolicyHeader, read_policy
from .loading import ROBOTS, policy_file
from .text import code_reference, files_read, unwrapped

ALIKE = 0.2  # the share by which two runs may differ and still count as equally long


class Training(NamedTuple):
    rules: frozenset[Rules]
    seconds: float
    choices: int
    rollbacks: int
    draws_rules: bool = False
    share_done: float | None = None
    """The share of the run's budget that is used, or None without its checkpoint and its config."""

    def is_as_long_as(self, other: "Training") -> bool:
        """A budget is in steps or in time, so two runs need to agree in only one of the two."""
        pairs = (self.choices, other.choices), (self.seconds, other.seconds)
        return any(math.isclose(*pair, rel_tol=ALIKE) for pair in pairs)


class _CheckpointCounters(Header):
    KIND = "checkpoint"
    FEATURES = PolicyHeader.FEATURES

    counters: dict[str, Any]


def training_of(spec: str) -> Training | None:
    """How a user's policy was trained, or None if the spec names any other agent.

    The counters come from the run's checkpoint if there is one, since it may be newer than the policy file.
    """
    training = None
    with suppress(InputError, OSError):  # it is no policy, or has no checkpoint
        path = policy_file(unwrapped(spec))
        if path.is_relative_to(ROBOTS):
            return None
        header, run = read_header(path, PolicyHeader), RunFolder(path.parent)
        rules = frozenset(header.rule_sets())
        training = Training(rules, header.seconds, header.choices, header.rollbacks, header.drawn_rules > 0)
        if path == run.policy:
            counters = read_header(run.checkpoint, _CheckpointCounters).counters
            training = training._replace(
                seconds=counters["seconds"], choices=counters["choices"], rollbacks=counters["recoveries"]
            )
            training = training._replace(share_done=_share_done(training, run.settings()))
    return training


def _share_done(training: Training, config: dict[str, Any]) -> float | None:
    steps, minutes = config.get("steps"), config.get("minutes")
    if steps:
        return min(training.choices / steps, 1)
    return min(training.seconds / 60 / minutes, 1) if minutes else None


def rollbacks_of(spec: str) -> int:
    """How often the run behind a policy diverged."""
    training = training_of(spec)
    return training.rollbacks if training else 0


def default_rules(specs: Iterable[str]) -> Rules:
    """The one rule set that the user's policies among these agents were trained under, or else classic."""
    trained_under = {rules for each in filter(None, map(training_of, specs)) for rules in each.rules}
    return trained_under.pop() if len(trained_under) == 1 else Rules()


def unlearned_rules(spec: str, rule_sets: Iterable[Rules], bidding: bool = True) -> str | None:
    """A warning that lists the given rule sets which a user's policy was not trained under, or None."""
    training = training_of(spec)
    if training is None or training.draws_rules:
        return None
    others = [rules for rules in dict.fromkeys(rule_sets) if not has_learned(training.rules, rules, bidding)]
    trained_under, unlearned = (
        " and ".join(sorted(map(rules_text, training.rules))),
        "; ".join(map(rules_text, others)),
    )
    return (
        f"{spec} was trained under {trained_under}, so it may play worse under: {unlearned}"
        if others
        else None
    )


def agent_digest(spec: str) -> str | None:
    """A hash of a policy's weights, or else of the user's files that the agent is made from."""
    source = unwrapped(spec)
    with suppress(InputError, OSError):  # it is no policy
        return _weights_digest("pretrained" if source.lower() == "master" else source)
    if reference := code_reference(spec):
        code = current_code(reference)
        return code.digest if code.files else None
    digests = [file_digest(path) for path in sorted(filter(os.path.isfile, files_read(spec)))]
    return hashlib.sha256("".join(digests).encode()).hexdigest() if digests else None


def _weights_digest(spec: str) -> str:
    """Hash only the weights and the settings that affect play.

    The file also holds the training time, so its hash would differ between two runs with the same weights.
    """
    _, header, weights = read_policy(policy_file(spec))
    code = header.code or (header.network, header.extra_features)
    digest = hashlib.sha256(repr((header.features, header.sure_wins, header.skills, code)).encode())
    digest.update(b"avoids losses" * header.avoids_losses)
    for name in sorted(weights):
        digest.update(weights[name].tobytes())
    return digest.hexdigest()
