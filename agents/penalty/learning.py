"""Self-play for the shoot-out.

Plain policy gradients circle around a mixed equilibrium for ever. Here the loss also has a KL penalty towards
an anchor, a slow moving average of the policy, which turns the circle into an inward spiral. Averaging the
later weights then removes the noise.
"""

import copy

import numpy as np
import torch
from torch import nn
from torch.optim.swa_utils import AveragedModel

from penalty_env import Match, Odds
from penalty_env.parallel import observe
from penalty_env.rules import DIRECTIONS, SIDES, other

from .policy import HIDDEN, INPUTS, PenaltyPolicy, encode

UPDATES = 4000
MATCHES = 24  # matches played side by side, which supply the situations
KICKS = 256  # kicks sampled in each situation; the policy sees only their results, never the odds
RATE, PULL, ANCHOR_RATE = 3e-3, 0.2, 0.02
DECAY = 0.5


def train_penalty_policy(odds: Odds, seed: int) -> PenaltyPolicy:
    torch.set_num_threads(1)  # the network is tiny
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    policy = nn.Sequential(
        nn.Linear(INPUTS, HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, len(DIRECTIONS)), nn.LogSoftmax(-1)
    )
    anchor = copy.deepcopy(policy).requires_grad_(False)
    average = AveragedModel(policy)
    optimiser = torch.optim.AdamW(policy.parameters(), RATE, betas=(0.5, 0.999), weight_decay=DECAY)
    goal_chances = torch.from_numpy(odds.goal_chances())

    def new_match() -> Match:
        return Match(int(rng.integers(1 << 63)), first=SIDES[rng.integers(2)], odds=odds)

    matches = [new_match() for _ in range(MATCHES)]
    for update in range(UPDATES):
        pairs = [[observe(match, match.kicking), observe(match, other(match.kicking))] for match in matches]
        seen = torch.from_numpy(encode(np.array(pairs)))
        log_probs = policy(seen)  # [match, striker or keeper, direction]
        choices = log_probs.detach().exp().flatten(0, 1).multinomial(KICKS, True).view(MATCHES, 2, KICKS)
        goals = torch.bernoulli(goal_chances[choices[:, 0], choices[:, 1]]).float()
        luck = goals - goals.mean()
        gain = (torch.stack([luck, -luck], 1) * log_probs.gather(2, choices)).mean()
        straying = (log_probs.exp() * (log_probs - anchor(seen))).sum(2).mean()

        optimiser.zero_grad()
        (PULL * straying - gain).backward()
        optimiser.step()
        for slow, current in zip(anchor.parameters(), policy.parameters(), strict=True):
            slow.lerp_(current.detach(), ANCHOR_RATE)
        if update >= UPDATES // 3:
            average.update_parameters(policy)

        for match, (shot, dive) in zip(matches, choices[:, :, 0].tolist(), strict=True):
            match.kick(shot, dive)
        matches = [new_match() if match.winner else match for match in matches]
    weights = average.module.state_dict(prefix="layers.")
    return PenaltyPolicy(odds, {name: tensor.numpy() for name, tensor in weights.items()})
