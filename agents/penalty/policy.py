"""The shoot-out policy and its file."""

from pathlib import Path

import torch
from torch import Tensor, nn

from ddz_env import InputError
from penalty_env import Match, Odds
from penalty_env.parallel import OBSERVATION, observe
from penalty_env.rules import DIRECTIONS, ROUNDS, Habits, Side

from ..policy.storage import Header, assign_weights, read_tensors, write_tensors

FILE_NAME = "penalty.safetensors"
PRETRAINED = Path(__file__).with_name(FILE_NAME)
SITUATION_SCALE = 0.25  # small, so that noise in training leaves no quirks at rare scores
_USED = OBSERVATION.index("round") + 1  # the habits come after, and stay hidden


class PenaltyHeader(Header):
    KIND = "penalty"
    FEATURES = ("penalty-1",)

    odds: Odds


class PenaltyPolicy(nn.Module):
    def __init__(self, odds: Odds) -> None:
        super().__init__()
        self.odds = odds
        self.layers = nn.Sequential(nn.Linear(4, 32), nn.Tanh(), nn.Linear(32, len(DIRECTIONS)))

    def forward(self, observations: Tensor) -> Tensor:
        """Log probabilities `[..., 3]`. All rounds of sudden death look alike, as they play alike."""
        is_striker, kicks_first, own, theirs, round_number = observations[..., :_USED].unbind(-1)
        stage = round_number.clamp(max=ROUNDS + 1) / (ROUNDS + 1)
        situation = torch.stack([kicks_first - 0.5, (own - theirs) / ROUNDS, stage - 0.5], -1)
        features = torch.cat([2 * is_striker[..., None] - 1, SITUATION_SCALE * situation], -1)
        return self.layers(features).log_softmax(-1)

    @torch.inference_mode()
    def strategy(self, match: Match, side: Side) -> Habits:
        return tuple(self(torch.from_numpy(observe(match, side))).exp().tolist())


def save_penalty_policy(path: Path, policy: PenaltyPolicy) -> None:
    write_tensors(
        path, PenaltyHeader(features=PenaltyHeader.FEATURES[0], odds=policy.odds), policy.state_dict()
    )


def load_penalty_policy(path: Path) -> PenaltyPolicy:
    """From a file, or from the folder that `ddz penalty train` wrote."""
    path = path / FILE_NAME if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"{path} does not exist; `ddz penalty train --out DIR` makes a policy")
    header, weights = read_tensors(path, PenaltyHeader)
    return assign_weights(lambda: PenaltyPolicy(header.odds), weights, path)
