"""What a run takes over from the policy that it starts from."""

import hashlib

from ddz_env import InputError

from ..features.sets import FEATURE_SETS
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
    layout = header.features
    if not header.network and not header.extra_features:  # else new columns would shift the old ones
        layout = max(layout, config.features, key=lambda name: FEATURE_SETS[name].state_size)
    update = {
        "width": header.width,
        "depth": header.depth,
        "move_width": header.move_width,
        "features": layout,
        "network": config.network or header.network or "",
        "extra_features": config.extra_features or header.extra_features or "",
    }
    inherited = Parts(needed.network, parts.extra_features or needed.extra_features, parts.reward)
    return config.model_copy(update=update), inherited
