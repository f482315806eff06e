"""`ddz.weights`: a policy laid out so that C can use the file's bytes as they are."""

import struct
import zlib
from typing import Literal

import numpy as np

from ddz_env import InputError

from ..custom.user_code import Parts
from ..policy.network import FORCED_WIN
from ..policy.storage import PolicyHeader, StoredPolicy

MAGIC, VERSION = b"DDZW", 3
OPENING = struct.Struct("<4s2I")  # the magic, the version and an Adler-32 of the rest
DESCRIPTION = struct.Struct("<7I")  # skills, flags, three sizes, bits per weight, the layout name's length
HEADER_UNIT = 64  # the layout's name follows the description, padded with zeros to a multiple of this
# A bit for each switch of `PolicyHeader`. A runtime refuses a flag that it does not know.
FLAGS = {"sure_wins": 1, "avoids_losses": 2}
LANES = 16  # a layer's units are padded to a multiple of this
SKILLS = {
    "bid": 1,
    "call and grab": 2,
    "double together": 4,
    "double farmers first": 8,
    "super double": 16,
    "grab in turn": 32,
}
ZERO_BYTE, MOST_STEPS = 128, 127  # an 8-bit weight is stored as ZERO_BYTE plus -127 to 127 quantisation steps
LEAST_STEP = 2.0**-60  # the step for a row of zeros; denormal floats would be slow to multiply
Bits = Literal[8, 32]


def weights_file(policy: StoredPolicy, bits: Bits = 8) -> bytes:
    """The bytes of `ddz.weights`.

    Each layer stores its bias, then each input's quantisation step (only with 8 bits), then each input's row
    of weights.
    """
    _check(policy)
    header, weights = policy.header, policy.weights
    skills = sum(bit for name, bit in SKILLS.items() if name in header.skills)
    flags = sum(bit for name, bit in FLAGS.items() if getattr(header, name))
    sizes, layout = (header.width, header.depth, header.move_width), header.features.encode()
    body = DESCRIPTION.pack(skills, flags, *sizes, bits, len(layout)) + layout
    body += bytes(-(OPENING.size + len(body)) % HEADER_UNIT)
    for names in _layers(header):
        biases = [weights.get(f"{name}.bias", np.zeros(len(weights[f"{name}.weight"]))) for name in names]
        rows = _rows(policy, names)
        body += _floats(np.concatenate(biases))
        body += _in_bytes(rows) if bits == 8 else _floats(rows)
    return OPENING.pack(MAGIC, VERSION, zlib.adler32(body)) + body


def bits_of(weights: bytes) -> int:
    """The number of bits per weight, in a file that `weights_file` returned."""
    return DESCRIPTION.unpack_from(weights, OPENING.size)[-2]


def rounded(policy: StoredPolicy) -> StoredPolicy:
    """The policy with its weights quantised as in an 8-bit export."""
    _check(policy)
    weights = dict(policy.weights)
    for names in _layers(policy.header):
        counts, steps = _in_steps(_rows(policy, names))
        for name, part in zip(names, np.split((counts * steps[:, None]).T, len(names)), strict=True):
            weights[f"{name}.weight"] = np.ascontiguousarray(part)
    return policy._replace(weights=weights)


def _check(policy: StoredPolicy) -> None:
    if policy.header.network or policy.header.extra_features:
        raise InputError(
            f"{policy.path} needs Python code of its own, so it cannot be exported; use ddz serve"
        )
    policy.agent(Parts())  # refuses weights that do not fit


def _layers(header: PolicyHeader) -> list[tuple[str, ...]]:
    """The layers in the file's order.

    Two win heads share one layer: one for a turn with several legal moves, and one for a turn with only one.
    """
    blocks = [(f"trunk.blocks.{block}",) for block in range(header.depth)]
    wins = "win", FORCED_WIN if header.calibrated else "win"
    return [("trunk.input",), *blocks, ("shift",), ("weight",), wins, ("move",)]


def _rows(policy: StoredPolicy, names: tuple[str, ...]) -> np.ndarray:
    return np.concatenate([policy.weights[f"{name}.weight"] for name in names], dtype=np.float32).T


def _in_steps(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Quantise each row. Return the weights as whole numbers of steps, and each row's step."""
    steps = np.maximum(np.abs(rows).max(1) / MOST_STEPS, LEAST_STEP)
    steps[1::2] *= -1  # alternate signs make ZERO_BYTE's offsets mostly cancel, which keeps C's sums precise
    return np.rint(rows / steps[:, None]), steps


def _in_bytes(rows: np.ndarray) -> bytes:
    counts, steps = _in_steps(rows)
    return _floats(steps) + (_padded(counts) + ZERO_BYTE).astype(np.uint8).tobytes()


def _floats(values: np.ndarray) -> bytes:
    return _padded(values).astype("<f4").tobytes()


def _padded(values: np.ndarray) -> np.ndarray:
    return np.pad(np.atleast_2d(values), ((0, 0), (0, -values.shape[-1] % LANES)))
