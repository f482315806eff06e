"""Fit trained weights into a larger network, so that it gives the same outputs."""

from collections.abc import Mapping

import numpy as np
from torch import nn

from ddz_env import Rules

from ..custom.user_code import Parts
from ..features.encoder import sample_positions
from ..features.sets import FEATURE_SETS, FeatureSet
from ..learning.model import ActorCritic, arrays_of
from ..policy.own_network import load_weights
from .fine_tuning import Start

Weights = Mapping[str, np.ndarray]
# The layers that read features, and the field of `Sizes` that counts their columns.
POLICY_INPUTS = {"trunk.input.weight": "state", "move.weight": "move"}
CRITIC_INPUTS = {"trunk.input.weight": "critic"}
_MOVE_SCALES = ("weight.weight", "weight.bias")


def start_from(start: Start, model: ActorCritic, parts: Parts, rules: Rules) -> None:
    """Make the model play as the parent does, and value games as its critic does."""

    def grow(network: nn.Module, weights: Weights, layout: str, inputs: Mapping[str, str]) -> None:
        layouts = FEATURE_SETS[layout], model.encoder.layout
        load_weights(network, grown(weights, arrays_of(network.state_dict()), layouts, inputs))

    parent, critic = start.policy, start.critic
    own_parts = parts if parent.header.extra_features else parts._replace(extra_features=None)
    parent.agent(own_parts)  # this refuses weights that do not fit
    # This refuses custom features whose size changes with the rules.
    parent.encoder(own_parts)(sample_positions(rules))
    if parent.header.network:
        load_weights(model.policy, parent.weights)
    else:
        grow(model.policy, parent.weights, parent.header.features, POLICY_INPUTS)
    if critic:
        grow(model.critic, critic.weights, critic.header.features, CRITIC_INPUTS)
    model.skills |= set(parent.header.skills)


def grown(
    trained: Weights, fresh: Weights, layouts: tuple[FeatureSet, FeatureSet], inputs: Mapping[str, str]
) -> dict[str, np.ndarray]:
    """Copy the `trained` weights into the shapes of `fresh`.

    New units keep their random weights. The weights from new units and new features into old units start at
    0, so the outputs do not change.

    Args:
        layouts: the features of the trained network, and of the fresh one.
    """
    old_layout, new_layout = layouts
    weights = {}
    for name in fresh:
        old = trained[name]
        new = np.zeros_like(fresh[name]) if name in _MOVE_SCALES else fresh[name].copy()
        new[: len(old)] = 0
        if name in inputs:
            ours = new_layout.columns_of(old_layout, inputs[name])
            users = getattr(new_layout.sizes, inputs[name]) + np.arange(old.shape[1] - len(ours))
            new[: len(old), np.concatenate([ours, users])] = old
        else:
            new[tuple(map(slice, old.shape))] = old
        weights[name] = new
    return weights
