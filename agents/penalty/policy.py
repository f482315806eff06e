"""The shoot-out policy and its file."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from ddz_env import InputError
from ddz_env.files import write_together
from penalty_env import Match, Odds
from penalty_env.parallel import OBSERVATION, observe
from penalty_env.rules import DIRECTIONS, ROUNDS, Habits, Side

from ..files.tensor_file import Header, checked_weights, linear_shapes, read_tensors, tensor_file

FILE_NAME = "penalty.safetensors"
PRETRAINED = Path(__file__).with_name(FILE_NAME)
SITUATION_SCALE = 0.25  # small, so that noise in training leaves no quirks at rare scores
INPUTS, HIDDEN = 4, 32
_USED = OBSERVATION.index("round") + 1  # the later entries, which describe the players' habits, are not used


class PenaltyHeader(Header):
    KIND = "penalty"
    FEATURES = ("penalty-1",)

    odds: Odds


def encode(observations: NDArray[np.float32]) -> NDArray[np.float32]:
    """The network's input, `[..., INPUTS]`. All rounds of sudden death look alike, since they play alike."""
    is_striker, kicks_first, own, theirs, round_number = np.moveaxis(observations[..., :_USED], -1, 0)
    stage = np.minimum(round_number, ROUNDS + 1) / (ROUNDS + 1)
    situation = np.stack([kicks_first - 0.5, (own - theirs) / ROUNDS, stage - 0.5], -1)
    return np.concatenate([2 * is_striker[..., None] - 1, SITUATION_SCALE * situation], -1)


class PenaltyPolicy:
    """One hidden layer, played in NumPy."""

    def __init__(self, odds: Odds, weights: Mapping[str, NDArray[np.float32]]) -> None:
        self.odds, self.weights = odds, weights

    def probabilities(self, observations: NDArray[np.float32]) -> NDArray[np.float32]:
        """The probabilities of left, centre and right, `[..., 3]`."""
        weights = self.weights
        hidden = np.tanh(encode(observations) @ weights["layers.0.weight"].T + weights["layers.0.bias"])
        return softmax(hidden @ weights["layers.2.weight"].T + weights["layers.2.bias"], -1)

    def strategy(self, match: Match, side: Side) -> Habits:
        return tuple(self.probabilities(observe(match, side)).tolist())


def save_penalty_policy(path: Path, policy: PenaltyPolicy, overwrite: bool = False) -> None:
    header = PenaltyHeader(features=PenaltyHeader.FEATURES[0], odds=policy.odds)
    write_together({path: tensor_file(header, policy.weights)}, replace=overwrite)


def load_penalty_policy(path: Path) -> PenaltyPolicy:
    """Load a policy from a file, or from the folder that `ddz penalty train` wrote."""
    path = path / FILE_NAME if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"{path} does not exist; `ddz penalty train --out DIR` makes a policy")
    header, weights = read_tensors(path, PenaltyHeader)
    shapes = linear_shapes("layers.0", INPUTS, HIDDEN) | linear_shapes("layers.2", HIDDEN, len(DIRECTIONS))
    return PenaltyPolicy(header.odds, checked_weights(weights, shapes, path))
