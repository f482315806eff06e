"""The built-in network for a user's own algorithm, and saving its weights as a policy file."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ddz_env import InputError, load_rules
from ddz_env.errors import whole_number
from ddz_env.files import prepare_output, validate, write_together
from ddz_env.rules.options import RulesSpec, has_new_words

from ..custom.user_code import Parts
from ..features.encoded import DEFAULT_LAYOUT, layout_named
from ..features.encoder import Encoder
from ..features.sets import AUCTION, FEATURE_SETS, FeatureSet
from ..files.tensor_file import checked_weights, linear_shapes
from ..learning.calibration import MOST_GAMES, calibrated
from ..learning.recipe import Recipe, listed
from ..policy.network import FORCED_WIN, is_calibrated, weight_shapes
from ..policy.skills import skills_under
from ..policy.sparse import Floats
from ..policy.storage import StoredPolicy, new_policy, read_policy, stored_rule_sets
from ..specs.loading import policy_file
from ..specs.text import as_spec
from .config import DEFAULT

CALIBRATION_GAMES = 6000  # with far fewer games, the fit is mostly noise


def policy_network(
    features: str | None = None,
    *,
    width: int | None = None,
    depth: int | None = None,
    move_width: int | None = None,
    init: str | os.PathLike[str] | None = None,
) -> Any:
    """The built-in network as a `torch.nn.Module`, with fresh weights or those of a stored policy.

    Call it with what `encode(..., features=network.features)` returns. It gives logits of the moves, `[m]`,
    and of each position's win probability, `[n]`.

    Args:
        features: a layout. The layout and the sizes default to those of `init`. Without `init`, the defaults
            are the layout of `encode` and the sizes of `ddz train`.
        init: a level such as `medium`, `pretrained`, a run folder or a policy file. The network starts with
            that policy's outputs, even if it has more features or wider layers.
    """
    parent = None if init is None else read_parent(init)
    return new_network(network_shape(parent, features, width, depth, move_width), parent)


def read_parent(init: str | os.PathLike[str]) -> StoredPolicy:
    """The stored policy that the built-in network is to start from."""
    if not isinstance(init, str | os.PathLike):
        raise InputError(f"init names a stored policy, such as 'pretrained' or a run, not {init!r:.60}")
    parent = read_policy(policy_file(as_spec(init)))
    if parent.header.network or parent.header.extra_features:
        raise InputError(
            f"{parent.path} was trained with a custom network or custom features, so the built-in network "
            "cannot start from it: use ddz train --init"
        )
    parent.agent(Parts())  # this refuses weights that do not fit
    return parent


def network_shape(
    parent: StoredPolicy | None,
    features: str | None,
    width: int | None,
    depth: int | None,
    move_width: int | None,
) -> dict[str, Any]:
    """The features and the sizes that were asked for, and for the rest the parent's or the defaults."""
    asked = {"width": width, "depth": depth, "move_width": move_width}
    known = parent.header if parent else DEFAULT
    sizes = {name: getattr(known, name) if size is None else size for name, size in asked.items()}
    checked = validate(Recipe, sizes, "option")
    usual = parent.header.features if parent else DEFAULT_LAYOUT
    layout = layout_named(usual if features is None else features)
    if parent:
        _require_growth(parent, checked, layout)
    return {name: getattr(checked, name) for name in sizes} | {"features": layout.name}


def _require_growth(parent: StoredPolicy, sizes: Recipe, layout: FeatureSet) -> None:
    header = parent.header
    if sizes.depth != header.depth:
        raise InputError(f"{parent.path} has a depth of {header.depth}, which cannot change: leave depth out")
    for name in ("width", "move_width"):
        if getattr(sizes, name) < (least := getattr(header, name)):
            raise InputError(f"{parent.path} has a {name} of {least}, which may grow but not shrink")
    if (nearest := FEATURE_SETS[header.features].with_blocks(*layout.blocks)) is not layout:
        raise InputError(
            f"{parent.path} reads the features {header.features}, which cannot grow into {layout.name}: "
            f"choose {nearest.name}, or leave the features out"
        )


def new_network(shape: Mapping[str, Any], parent: StoredPolicy | None) -> Any:
    """Build the network from a `shape` that `network_shape` returned, with the parent's weights if any."""
    from ..learning.model import arrays_of  # only these need torch
    from ..learning.networks import EncodedNetwork
    from ..policy.own_network import load_weights
    from .growth import POLICY_INPUTS, grown

    layout = FEATURE_SETS[shape["features"]]
    network = EncodedNetwork(layout, shape["width"], shape["depth"], shape["move_width"])
    if parent:
        layouts = FEATURE_SETS[parent.header.features], layout
        load_weights(network, grown(parent.weights, arrays_of(network.state_dict()), layouts, POLICY_INPUTS))
    return network


def log_softmax(logits: Any, owners: Any) -> Any:
    """The log-probability of each move among those of its own position, as a tensor `[m]`.

    It does not overflow, however large the logits are.

    Args:
        logits: a tensor `[m]`, with the moves of all the positions in one list.
        owners: `[m]` the position that each move belongs to, as `encode` and a network's inputs give it.
    """
    import torch

    from ..learning import ragged

    logits = torch.as_tensor(logits)
    owners = torch.as_tensor(owners, device=logits.device)
    if logits.ndim != 1 or logits.shape != owners.shape or owners.is_floating_point():
        raise InputError(
            f"log_softmax takes a logit and a position's number for each move, both of shape [m], not "
            f"{list(logits.shape)} and {owners.dtype} of shape {list(owners.shape)}"
        )
    return ragged.log_softmax(logits, owners.long(), int(owners.max()) + 1) if len(logits) else logits


def save_policy(
    path: str | os.PathLike[str],
    network: Any,
    *,
    rules: RulesSpec | Sequence[RulesSpec] = "classic",
    bidding: bool = False,
    sure_wins: bool = False,
    calibration_games: int = CALIBRATION_GAMES,
    overwrite: bool = False,
) -> None:
    """Write a policy file, which every command takes as an agent. It plays the move with the highest logit.

    Args:
        network: what `policy_network` made, or arrays by the names of its `state_dict`. Their shapes
            tell the sizes and the features.
        rules: the rule set, or several, that the network was trained under.
        bidding: whether it has learned to bid and double under those rules. If not, the heuristic does so.
        sure_wins: whether it plays a sequence that is proved unbeatable, whatever its network says.
        calibration_games: how many self-play games are played to refit the layer that predicts the win
            probability. 0 keeps that layer as it is.
    """
    path, rule_sets = Path(path), [load_rules(spec) for spec in listed(rules)]
    games = whole_number("calibration_games", calibration_games, 0, MOST_GAMES)
    if not rule_sets:
        raise InputError("rules must name a rule set")
    prepare_output(path, overwrite)
    layout, sizes, weights = _read_weights(network, path)
    if bidding and any(map(has_new_words, rule_sets)) and AUCTION not in layout.blocks:
        needed = layout.with_blocks(AUCTION).name
        raise InputError(f"to bid under these rules a network needs the features {needed}, not {layout.name}")
    skills = set().union(*map(skills_under, rule_sets)) if bidding else set()
    fields = {"features": layout.name, "rules": stored_rule_sets(rule_sets), "skills": sorted(skills)}
    policy = new_policy(path, weights, fields | sizes | {"sure_wins": sure_wins})
    content = (calibrated(policy, games) if games else policy).content()
    write_together({path: content}, replace=overwrite)


def _read_weights(network: Any, path: Path) -> tuple[FeatureSet, dict[str, int], dict[str, Floats]]:
    named = network.state_dict() if hasattr(network, "state_dict") else network
    if not isinstance(named, Mapping):
        raise InputError(f"expected a network or its arrays by name, not a {type(network).__name__}")
    weights = {
        name: np.asarray(each.detach().float().cpu() if hasattr(each, "detach") else each)
        for name, each in named.items()
    }
    if not all(np.ndim(weights.get(name, 0)) == 2 for name in ("trunk.input.weight", "move.weight")):
        raise InputError(
            "a policy file holds the network that policy_network() makes; "
            "to play with another network, write an agent and name it as file.py:factory"
        )
    (width, inputs), (move_width, move_inputs) = (
        weights["trunk.input.weight"].shape,
        weights["move.weight"].shape,
    )
    layouts = [each for each in FEATURE_SETS.values() if each.sizes.state == inputs]
    if not layouts:
        raise InputError(f"trunk.input.weight reads {inputs} features, but no layout has that number")
    layout = next((each for each in layouts if each.sizes.move == move_inputs), layouts[0])
    depth = sum(name.startswith("trunk.blocks.") and name.endswith(".weight") for name in weights)
    shapes = weight_shapes(Encoder(layout), width, depth, move_width)
    shapes |= linear_shapes(FORCED_WIN, width, 1) if is_calibrated(weights) else {}
    for name in sorted({*shapes, *weights}):
        if name not in shapes:
            raise InputError(f"the built-in network has no {name}: leave it out")
        if name not in weights or weights[name].shape != shapes[name]:
            raise InputError(f"the built-in network needs {name}, of shape {list(shapes[name])}")
    sizes = {"width": width, "depth": depth, "move_width": move_width}
    return layout, sizes, checked_weights(weights, shapes, path)
