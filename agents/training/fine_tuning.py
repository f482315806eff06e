"""What a run takes over from the policy that it starts from."""

import hashlib
from collections.abc import Collection
from typing import Any, NamedTuple

from ddz_env import InputError

from ..features.sets import FEATURE_SETS, needed_blocks
from ..policy.critic import StoredCritic, read_critic
from ..policy.storage import Parent, StoredPolicy, read_policy
from ..specs.loading import policy_file
from ..specs.text import shareable_name
from .config import CRITIC_SIZES, TrainConfig
from .critic_file import objective_of


class Start(NamedTuple):
    parent: Parent
    policy: StoredPolicy
    critic: StoredCritic | None


def read_start(config: TrainConfig, overrides: Collection[str]) -> Start:
    """The policy that `init` names, with its critic unless a flag or a keyword asks for other sizes."""
    path = policy_file(config.init)
    policy, sha256 = read_policy(path), hashlib.sha256(path.read_bytes()).hexdigest()
    critic = None if config.critic else read_critic(path)
    if critic:
        stored = zip(CRITIC_SIZES, (critic.header.width, critic.header.depth), strict=True)
        if any(key in overrides and getattr(config, key) != size for key, size in stored):
            critic = None
    return Start(Parent(name=shareable_name(config.init), sha256=sha256), policy, critic)


def critic_fits(start: Start | None, config: TrainConfig) -> bool:
    """Whether the parent's critic predicts this run's objective. If not, the critic needs a warm-up."""
    if start is None or start.critic is None or config.outsiders() or objective_of(config) == "own":
        return False
    return start.critic.header.objective == objective_of(config)


def inherit(start: Start, config: TrainConfig) -> TrainConfig:
    """The config with the parent's sizes, and with its features or a layout that extends them."""
    path, header = start.policy.path, start.policy.header
    if config.network and not header.network:
        raise InputError(f"{path} has the built-in network, so its weights do not fit {config.network}")
    layout = FEATURE_SETS[header.features]
    if not header.network:  # the built-in network can grow more input columns
        layout = layout.with_blocks(*FEATURE_SETS[config.features].blocks)
    elif not {*needed_blocks(config.kinds_of_rules, config.share_with_bidding > 0)} <= {*layout.blocks}:
        raise InputError(f"the network of {path} has no inputs for this auction, doubling or variant")
    elif config.widen:
        raise InputError(f"{path} holds your own network, which --widen cannot grow")
    update: dict[str, Any] = {
        "width": max(header.width, config.width) if config.widen else header.width,
        "depth": header.depth,
        "move_width": max(header.move_width, config.move_width) if config.widen else header.move_width,
        "features": layout.name,
    }
    if header.network:
        update["network_args"] = header.network_args or {}
    if start.critic:
        update |= {"critic_width": start.critic.header.width, "critic_depth": start.critic.header.depth}
    return config.model_copy(update=update)
