"""The forward pass of DouZero-ResNet's value network, in NumPy.

Activations have the shape `[length, moves, channels]`, so that a convolution is a few matrix products.
"""

from collections.abc import Mapping
from functools import cache
from itertools import pairwise

import numpy as np

Weights = Mapping[str, np.ndarray]  # a PyTorch state dict

ROWS, COLUMNS = 40, 54  # of the input; the rows are the first convolution's channels
CONSTANTS, REPEATS = 15, 4  # the first linear layer also reads 15 constants, four times over
_STEM, _STAGES, _LAST_LENGTH = 80, (80, 160, 320), 4
_WIDTHS = (CONSTANTS * REPEATS + _STAGES[-1] * _LAST_LENGTH, 1024, 512, 256, 1)
_NORM_ARRAYS = ("weight", "bias", "running_mean", "running_var")
_NORM_EPSILON, _LEAK = 1e-5, 0.01
_MOVES_AT_ONCE = 256  # more would overflow the processor's cache, and gain nothing

# Winograd's F(4, 3) gives four outputs of a width-3 convolution with six products in place of twelve.
# It evaluates the kernel and a tile of the input as polynomials at five points and at infinity.
_POWERS = np.vander([0, 1, -1, 2, -0.5], 6, increasing=True)
_EVALUATE_KERNEL, _COMBINE_OUTPUTS, _EVALUATE_ALL = (
    np.vstack([_POWERS[:, :terms], np.eye(terms)[-1]]) for terms in (3, 4, 6)
)


def weight_shapes() -> dict[str, tuple[int, ...]]:
    """The arrays that the network reads, by their names in a checkpoint."""
    convolutions = {("conv1", "bn1"): (_STEM, ROWS, 3)}
    for stage, (before, after) in enumerate(pairwise((_STEM, *_STAGES)), 1):
        first, second = f"layer{stage}.0", f"layer{stage}.1"
        convolutions[f"{first}.conv1", f"{first}.bn1"] = after, before, 3
        convolutions[f"{first}.shortcut.0", f"{first}.shortcut.1"] = after, before, 1
        for block, number in (first, 2), (second, 1), (second, 2):
            convolutions[f"{block}.conv{number}", f"{block}.bn{number}"] = after, after, 3
    shapes: dict[str, tuple[int, ...]] = {}
    for (convolution, norm), shape in convolutions.items():
        shapes |= {f"{convolution}.weight": shape} | {f"{norm}.{name}": shape[:1] for name in _NORM_ARRAYS}
    for number, (before, after) in enumerate(pairwise(_WIDTHS), 1):
        shapes |= {f"linear{number}.weight": (after, before), f"linear{number}.bias": (after,)}
    return shapes


class Network:
    """One role's network. The batch norms and the role's constants are folded into the weights."""

    def __init__(self, weights: Weights, constants: tuple[float, ...]) -> None:
        self._stem = _StridedConvolution(*_folded(weights, "conv1", "bn1"))
        self._blocks = [_Block(weights, f"layer{stage}.{block}") for stage in (1, 2, 3) for block in (0, 1)]
        (matrix, bias), *others = (
            (weights[f"linear{number}.weight"].T, weights[f"linear{number}.bias"]) for number in (1, 2, 3, 4)
        )
        for_constants, for_features = np.split(matrix, [CONSTANTS * REPEATS])
        first = for_features, bias + np.tile(constants, REPEATS) @ for_constants
        self._linears = [(_single(matrix), _single(bias)) for matrix, bias in (first, *others)]

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """The value of each move, from inputs of shape `[moves, ROWS, COLUMNS]`."""
        batches = np.array_split(inputs, -(-len(inputs) // _MOVES_AT_ONCE))
        return np.concatenate([self._values(batch) for batch in batches])

    def _values(self, inputs: np.ndarray) -> np.ndarray:
        units = _relu(self._stem(inputs.transpose(2, 0, 1)))
        for block in self._blocks:
            units = block(units)
        units = units.transpose(1, 2, 0).reshape(len(inputs), -1)
        for matrix, bias in self._linears:
            units = units @ matrix + bias
            units = np.maximum(units, _LEAK * units)
        return units[:, 0]


class _Block:
    """A ResNet basic block. The first of each stage halves the length, so its shortcut is a convolution."""

    def __init__(self, weights: Weights, name: str) -> None:
        halves = name.endswith(".0")
        first = _folded(weights, f"{name}.conv1", f"{name}.bn1")
        self._first = _StridedConvolution(*first) if halves else _Convolution(*first)
        self._second = _Convolution(*_folded(weights, f"{name}.conv2", f"{name}.bn2"))
        self._shortcut = None
        if halves:
            self._shortcut = _StridedConvolution(
                *_folded(weights, f"{name}.shortcut.0", f"{name}.shortcut.1")
            )

    def __call__(self, units: np.ndarray) -> np.ndarray:
        residual = self._second(_relu(self._first(units)))
        residual += self._shortcut(units) if self._shortcut else units
        return _relu(residual)


class _StridedConvolution:
    """A convolution with stride 2, and with padding 1 if its width is 3."""

    def __init__(self, kernel: np.ndarray, bias: np.ndarray) -> None:
        self._width, self._bias = kernel.shape[2], _single(bias)
        self._matrix = _single(kernel.transpose(2, 1, 0).reshape(-1, len(kernel)))

    def __call__(self, units: np.ndarray) -> np.ndarray:
        length, moves, channels = units.shape
        windows = np.zeros(((length + 1) // 2, moves, self._width, channels), np.float32)
        windows[:, :, self._width // 2] = units[::2]
        if self._width == 3:
            windows[1:, :, 0], windows[: length // 2, :, 2] = units[1:-1:2], units[1::2]
        outputs = windows.reshape(-1, len(self._matrix)) @ self._matrix
        outputs += self._bias
        return outputs.reshape(len(windows), moves, -1)


class _Convolution:
    """A convolution with width 3, stride 1 and padding 1, by Winograd's method."""

    def __init__(self, kernel: np.ndarray, bias: np.ndarray) -> None:
        self._matrices = _single(np.tensordot(_EVALUATE_KERNEL, kernel.transpose(2, 1, 0), 1))
        self._bias = _single(bias)

    def __call__(self, units: np.ndarray) -> np.ndarray:
        length, _, channels = units.shape
        to_tiles, from_tiles = _tile_transforms(length)
        tiles = (to_tiles @ units.reshape(length, -1)).reshape(len(self._matrices), -1, channels)
        outputs = (from_tiles @ (tiles @ self._matrices).reshape(len(to_tiles), -1)).reshape(units.shape)
        outputs += self._bias
        return outputs


@cache
def _tile_transforms(length: int) -> tuple[np.ndarray, np.ndarray]:
    """Winograd's input and output transforms for all the tiles of a row, each as one matrix."""
    count = -(-length // 4)
    inward, outward = np.zeros((6, count, 4 * count + 2)), np.zeros((6, count, 4 * count))
    for tile in range(count):
        inward[:, tile, 4 * tile : 4 * tile + 6] = np.linalg.inv(_EVALUATE_ALL).T
        outward[:, tile, 4 * tile : 4 * tile + 4] = _COMBINE_OUTPUTS
    without_padding = inward[..., 1 : length + 1]
    return _single(without_padding.reshape(-1, length)), _single(outward[..., :length].reshape(-1, length).T)


def _folded(weights: Weights, convolution: str, norm: str) -> tuple[np.ndarray, np.ndarray]:
    """The kernel and the bias of one convolution that equals this convolution followed by its batch norm."""
    gain, shift, mean, variance = (weights[f"{norm}.{name}"].astype(float) for name in _NORM_ARRAYS)
    scale = gain / np.sqrt(variance + _NORM_EPSILON)
    return weights[f"{convolution}.weight"] * scale[:, None, None], shift - mean * scale


def _single(array: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(array, np.float32)


def _relu(units: np.ndarray) -> np.ndarray:
    return np.maximum(units, 0, out=units)
