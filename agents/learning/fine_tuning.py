"""What a run takes over from the policy that it starts from."""

import hashlib

from ddz_env import InputError

from ..features.sets import AUCTION, FEATURE_SETS
from ..policy.storage import Parent, StoredPolicy, read_policy
from ..specs import policy_file
from ..user_code import Parts
from .config import TrainConfig


def read_parent(spec: str) -> tuple[StoredPolicy, Parent]:
    path = policy_file(spec)
    return read_policy(path), Parent(name=spec, sha256=hashlib.sha256(path.read_bytes()).hexdigest())


def inherit(
    parent: StoredPolicy, config: TrainConfig, parts: Parts, trust_code: bool
) -> tuple[TrainConfig, Parts]:
    """The parent's network and sizes, and its features or a layout that extends them."""
    header, needed = parent.header, parent.parts(parts, trust_code)
    parent.agent(needed)  # refuses weights that do not fit
    if parts.network and not header.network:
        raise InputError(f"{parent.path} holds our network, so it cannot start the network {config.network}")
    layout = FEATURE_SETS[header.features]
    if not header.network:  # ours can take more columns
        layout = layout.with_blocks(*FEATURE_SETS[config.features].blocks)
    elif config.needs_auction_features() and AUCTION not in layout.blocks:
        raise InputError(f"the network of {parent.path} has no inputs for this auction or doubling")
    update = {
        "width": header.width,
        "depth": header.depth,
        "move_width": header.move_width,
        "features": layout.name,
        "sure_wins": config.sure_wins or header.sure_wins,
        "network": config.network or header.network or "",
        "extra_features": config.extra_features or header.extra_features or "",
    }
    inherited = Parts(needed.network, parts.extra_features or needed.extra_features, parts.reward)
    return config.model_copy(update=update), inherited
