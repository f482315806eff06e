"""Policy files: safetensors weights under a versioned header."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import safetensors
import safetensors.torch
import torch
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from torch import Tensor

from ddz_env import InputError
from ddz_env.files import validate, write_together

from .features import FEATURE_SIZES
from .network import PolicyNetwork

MAX_FILE_BYTES = 4 << 30
MAX_WIDTH, MAX_DEPTH = 2048, 16


class Header(BaseModel):
    """The JSON that a tensor file keeps under its one metadata key, `ddz-<kind>`."""

    KIND: ClassVar[str]
    VERSION: ClassVar[int] = 1
    FEATURES: ClassVar[tuple[str, ...]] = tuple(FEATURE_SIZES)

    features: str


class Parent(BaseModel):
    """The policy that a run started from."""

    name: str
    sha256: str


class PolicyHeader(Header):
    KIND = "policy"

    rules: str | dict[str, Any]
    """What it was trained under."""
    width: int = Field(ge=1, le=MAX_WIDTH)
    depth: int = Field(ge=0, le=MAX_DEPTH)
    move_width: int = Field(ge=1, le=MAX_WIDTH)
    seconds: float = 0
    choices: int = 0
    parent: Parent | None = None


AnyHeader = TypeVar("AnyHeader", bound=Header)
Network = TypeVar("Network", bound=torch.nn.Module)
_JSON_OBJECT = TypeAdapter(dict[str, Any])


def tensor_file(header: Header, tensors: Mapping[str, Tensor]) -> bytes:
    values = {"version": header.VERSION, **header.model_dump(exclude_none=True)}
    on_cpu = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    return safetensors.torch.save(on_cpu, {f"ddz-{header.KIND}": _JSON_OBJECT.dump_json(values).decode()})


def write_tensors(path: Path, header: Header, tensors: Mapping[str, Tensor]) -> None:
    write_together({path: tensor_file(header, tensors)})


def read_tensors(path: Path, kind: type[AnyHeader]) -> tuple[AnyHeader, dict[str, Tensor]]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: a {kind.KIND} file may hold 4 GB at most")
    try:
        with safetensors.safe_open(path, "pt") as file:
            text = (file.metadata() or {}).get(f"ddz-{kind.KIND}")
            if text is None:
                raise InputError(f"{path}: a safetensors file, but not a ddz {kind.KIND}")
            values = _JSON_OBJECT.validate_json(text)
            for key, known in (("version", (kind.VERSION,)), ("features", kind.FEATURES)):
                if values.get(key) not in known:
                    raise InputError(f"{path}: {key} {values.get(key)!r} is unknown; a newer ddz may read it")
            # Cloned, so that no mapping keeps the file open while a run replaces it.
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, ValidationError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path}: truncated, or not a ddz {kind.KIND} ({cause})") from None
    return validate(kind, values, path), tensors


def load_policy(path: Path) -> tuple[PolicyNetwork, PolicyHeader]:
    header, weights = read_tensors(path, PolicyHeader)
    return assign_weights(
        lambda: PolicyNetwork(header.width, header.depth, header.move_width, header.features), weights, path
    ), header


def assign_weights(build: Callable[[], Network], weights: Mapping[str, Tensor], path: Path) -> Network:
    with torch.device("meta"):  # drawing initial weights would disturb the caller's random state
        network = build()
    try:
        network.load_state_dict({name: tensor.float() for name, tensor in weights.items()}, assign=True)
    except RuntimeError:
        raise InputError(f"{path}: the weights do not fit the network that the header describes") from None
    if not all(tensor.isfinite().all() for tensor in network.parameters()):
        raise InputError(f"{path}: some weights are not finite numbers")
    return network
