"""Tensor files: safetensors arrays with a versioned header."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray
from pydantic import BaseModel, TypeAdapter, ValidationError

from ddz_env import InputError
from ddz_env.files import validate

MAX_FILE_BYTES = 4 << 30
_JSON_OBJECT = TypeAdapter(dict[str, Any])


class Header(BaseModel):
    """The JSON that a tensor file keeps under its one metadata key, `ddz-<kind>`."""

    KIND: ClassVar[str]
    VERSION: ClassVar[int] = 1
    FEATURES: ClassVar[tuple[str, ...]]

    features: str


AnyHeader = TypeVar("AnyHeader", bound=Header)


def tensor_file(header: Header, tensors: Mapping[str, np.ndarray]) -> bytes:
    values = {"version": header.VERSION, **header.model_dump(exclude_none=True)}
    arrays = {name: np.asarray(tensor, order="C") for name, tensor in tensors.items()}
    return safetensors.numpy.save(arrays, {f"ddz-{header.KIND}": _JSON_OBJECT.dump_json(values).decode()})


def read_header(path: Path, kind: type[AnyHeader]) -> AnyHeader:
    with _opened(path, kind) as (header, _):
        return header


def read_tensors(path: Path, kind: type[AnyHeader]) -> tuple[AnyHeader, dict[str, np.ndarray]]:
    with _opened(path, kind) as (header, file):
        # Copied, so that no mapping keeps the file open while a run replaces it.
        return header, {name: file.get_tensor(name).copy() for name in file.keys()}  # noqa: SIM118


@contextmanager
def _opened(path: Path, kind: type[AnyHeader]) -> Iterator[tuple[AnyHeader, Any]]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: a {kind.KIND} file may hold 4 GB at most")
    try:
        with safetensors.safe_open(path, "np") as file:
            text = (file.metadata() or {}).get(f"ddz-{kind.KIND}")
            if text is None:
                raise InputError(f"{path}: a safetensors file, but not a ddz {kind.KIND}")
            values = _JSON_OBJECT.validate_json(text)
            for key, known in (("version", (kind.VERSION,)), ("features", kind.FEATURES)):
                if values.get(key) not in known:
                    raise InputError(f"{path}: {key} {values.get(key)!r} is unknown; a newer ddz may read it")
            yield validate(kind, values, path), file
    # NumPy raises TypeError for bfloat16.
    except (safetensors.SafetensorError, ValidationError, TypeError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{path}: truncated, or not a ddz {kind.KIND} ({cause})") from None


def checked_weights(
    weights: Mapping[str, np.ndarray], shapes: Mapping[str, tuple[int, ...]], path: Path
) -> dict[str, NDArray[np.float32]]:
    if {name: array.shape for name, array in weights.items()} != shapes:
        raise InputError(f"{path}: the weights do not fit the network that the header describes")
    if not all(np.isfinite(array).all() for array in weights.values()):
        raise InputError(f"{path}: some weights are not finite numbers")
    return {name: array.astype(np.float32, copy=False) for name, array in weights.items()}


def linear_shapes(name: str, inputs: int, outputs: int) -> dict[str, tuple[int, ...]]:
    """A layer's arrays, as PyTorch names them."""
    return {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}
