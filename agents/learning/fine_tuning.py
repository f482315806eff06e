"""What a run takes over from the policy that it starts from."""

import hashlib
from typing import NamedTuple

from ddz_env import InputError

from ..features.sets import AUCTION, FEATURE_SETS
from ..policy.storage import Parent, StoredPolicy, read_policy
from ..runs import shareable_name
from ..specs import policy_file
from ..user_code import Parts
from .config import TrainConfig
from .critic_file import StoredCritic, read_critic


class Start(NamedTuple):
    parent: Parent
    policy: StoredPolicy
    critic: StoredCritic | None


def read_start(config: TrainConfig) -> Start:
    """The policy that `init` names, with its critic unless the config asks for one of other sizes."""
    path = policy_file(config.init)
    policy, sha256 = read_policy(path), hashlib.sha256(path.read_bytes()).hexdigest()
    critic, defaults = read_critic(path, sha256), TrainConfig.model_validate({})
    if critic and (config.critic_width, config.critic_depth) not in (
        (critic.header.width, critic.header.depth),
        (defaults.critic_width, defaults.critic_depth),
    ):
        critic = None
    return Start(Parent(name=shareable_name(config.init), sha256=sha256), policy, critic)


def inherit(start: Start, config: TrainConfig, parts: Parts, trust_code: bool) -> tuple[TrainConfig, Parts]:
    """The parent's networks and sizes, and its features or a layout that extends them."""
    parent = start.policy
    header, needed = parent.header, parent.parts(parts, trust_code)
    parent.agent(needed)  # refuses weights that do not fit
    if parts.network and not header.network:
        raise InputError(f"{parent.path} holds our network, so it cannot start the network {config.network}")
    layout = FEATURE_SETS[header.features]
    if not header.network:  # ours can take more columns
        layout = layout.with_blocks(*FEATURE_SETS[config.features].blocks)
    elif config.needs_auction_features() and AUCTION not in layout.blocks:
        raise InputError(f"the network of {parent.path} has no inputs for this auction or doubling")
    elif config.widen:
        raise InputError(f"{parent.path} holds your own network, which --widen cannot grow")
    update = {
        "width": max(header.width, config.width) if config.widen else header.width,
        "depth": header.depth,
        "move_width": max(header.move_width, config.move_width) if config.widen else header.move_width,
        "features": layout.name,
        "sure_wins": config.sure_wins or header.sure_wins,
        "network": config.network or header.network or "",
        "extra_features": config.extra_features or header.extra_features or "",
    }
    if start.critic:
        update |= {"critic_width": start.critic.header.width, "critic_depth": start.critic.header.depth}
    inherited = Parts(needed.network, parts.extra_features or needed.extra_features, parts.reward)
    return config.model_copy(update=update), inherited
