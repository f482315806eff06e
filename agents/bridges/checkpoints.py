"""Loads an agent from a folder of DouZero or DouZero-ResNet checkpoints, one for each role."""

import re
import warnings
import zipfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ddz_env import InputError
from ddz_env.files import file_digest

from .douzero import POSITIONS, DouZeroNetwork, FromDouZero
from .resnet import PUBLISHED_SHA256, ResNet
from .resnet_network import Weights, weight_shapes

MAX_BYTES = 200 << 20  # the published checkpoints have 14 MB at most
_RESNET = "resnet_"
_NAME = re.compile(rf"(?P<name>(?:{_RESNET})?(?:{'|'.join(POSITIONS)}))(?:_weights_(?P<frames>\d+))?")


def checkpoint_files(folder: Path) -> dict[str, Path]:
    """Map each name, such as `landlord` or `resnet_landlord`, to its checkpoint.

    That is `NAME.ckpt`, or else the latest `NAME_weights_N.ckpt`, as DouZero's trainer writes them.
    """
    found: dict[str, list[tuple[float, Path]]] = {}
    for path in folder.glob("*.ckpt"):
        if named := _NAME.fullmatch(path.stem):
            found.setdefault(named["name"], []).append((float(named["frames"] or "inf"), path))
    return {name: max(paths)[1] for name, paths in found.items()}


def load_checkpoints(folder: Path) -> FromDouZero | ResNet:
    found = checkpoint_files(folder)
    kinds = {name.startswith(_RESNET) for name in found}
    if len(kinds) > 1:
        raise InputError(
            f"{folder} has both DouZero and DouZero-ResNet checkpoints: give each its own folder"
        )
    prefix = _RESNET if any(kinds) else ""
    if missing := [f"{prefix}{position}.ckpt" for position in POSITIONS if prefix + position not in found]:
        raise InputError(f"{folder} needs a checkpoint for each role, but has no {' and no '.join(missing)}")
    files = {position: found[prefix + position] for position in POSITIONS}
    if prefix:
        return ResNet({position: _resnet_weights(position, path) for position, path in files.items()})
    return FromDouZero(lambda position: _douzero_network(position, files[position]))


def _douzero_network(position: str, path: Path) -> DouZeroNetwork:
    network = DouZeroNetwork(position)
    network.load(_read_weights(path, network.weight_shapes(), f"DouZero's {position}"))
    return network


def _resnet_weights(position: str, path: Path) -> Weights:
    weights = _read_weights(path, weight_shapes(), "DouZero-ResNet")
    # The three networks have the same shapes, so only its hash shows that a file has another role's name.
    true_position = {digest: each for each, digest in PUBLISHED_SHA256.items()}.get(
        file_digest(path), position
    )
    if true_position != position:
        raise InputError(f"{path} has the wrong name: it is the published {_RESNET}{true_position}.ckpt")
    return weights


def _read_weights(path: Path, shapes: Mapping[str, tuple[int, ...]], network: str) -> Weights:
    """The file's state dict, which must have an array of each of these shapes."""
    weights, refusal = _read_state_dict(path), f"{path} is not a checkpoint of {network}"
    for name, shape in shapes.items():
        if name not in weights:
            raise InputError(f"{refusal}: it has no {name}")
        if weights[name].shape != shape:
            raise InputError(f"{refusal}: its {name} has the shape {weights[name].shape}, not {shape}")
        if not np.isfinite(weights[name]).all():
            raise InputError(f"{path} cannot play: its {name} has values that are not finite")
    if extra := [name for name in weights if name not in shapes and not name.endswith("num_batches_tracked")]:
        raise InputError(f"{refusal}: that network has no {extra[0]:.80}")
    return weights


def _read_state_dict(path: Path) -> Weights:
    import torch

    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a checkpoint may hold {MAX_BYTES >> 20} MB at most")
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            if zipfile.is_zipfile(file) and zipfile.ZipFile(file).testzip():  # PyTorch ignores the checksums
                raise zipfile.BadZipFile
            file.seek(0)
            tensors = torch.load(file, map_location="cpu", weights_only=True)
            return {str(name): tensor.detach().float().numpy() for name, tensor in tensors.items()}
        except Exception as error:  # a damaged file can raise nearly anything
            raise InputError(
                f"{path} is damaged or incomplete, or is not a plain PyTorch state dict "
                f"({type(error).__name__})"
            ) from None
