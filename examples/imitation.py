"""Learn to predict the moves in game records: `python examples/imitation.py RECORDS`.

This script has its own network and features. `ddz imitate` uses the built-in ones, and saves a robot.
To make some records: `ddz selfplay pretrained --games 1000 --no-bidding --out games.jsonl`.
"""

import sys

import numpy as np
import torch
from torch import nn

import ddz_env

EPOCHS, BATCH, RANKS = 5, 128, "3456789TJQKA2BR"


def examples(games: list[ddz_env.Game]) -> list[tuple[torch.Tensor, torch.Tensor, int]]:
    """For each decision in card play: the observation, a row per legal move, and the chosen index."""
    found = []
    for view, made in (decision for game in games for decision in game.decisions()):
        legal = view.legal_moves()
        if len(legal) > 1 and not view.is_bidding:
            cards = np.array([[move.cards.count(rank) for rank in RANKS] for move in legal])
            rest = view.observation()[ddz_env.OBSERVATION["hand"]] - cards
            moves = torch.tensor(np.hstack([cards, rest == 1, rest == 2, rest > 2])).float()
            found.append((torch.tensor(view.observation()).float() / 2, moves, legal.index(made)))
    return found


class Imitator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.position, self.move = nn.Linear(ddz_env.OBSERVATION.size, 64), nn.Linear(4 * len(RANKS), 64)
        self.score = nn.Sequential(nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, observations: list[torch.Tensor], moves: list[torch.Tensor]) -> torch.Tensor:
        """Logits, `[positions, most moves]`."""
        counts = torch.tensor([len(each) for each in moves])
        positions = self.position(torch.stack(observations)).repeat_interleave(counts, 0)
        logits = self.score(positions + self.move(torch.cat(moves)))[:, 0].split(counts.tolist())
        return nn.utils.rnn.pad_sequence(logits, batch_first=True, padding_value=-1e9)


games = list(ddz_env.read_records(sys.argv[1]))
split = len(games) * 9 // 10  # by game, since the positions of one game are alike
training, held_out = examples(games[:split]), examples(games[split:])
torch.manual_seed(0)
network = Imitator()
optimiser = torch.optim.Adam(network.parameters(), 3e-3)
for _ in range(EPOCHS):
    for picked in torch.randperm(len(training)).split(BATCH):
        observations, moves, made = zip(*(training[at] for at in picked), strict=True)
        optimiser.zero_grad()
        nn.functional.cross_entropy(network(observations, moves), torch.tensor(made)).backward()
        optimiser.step()

observations, moves, made = zip(*held_out, strict=True)
accuracy = (network(observations, moves).argmax(1) == torch.tensor(made)).float().mean()
guessing = np.mean([1 / len(each) for each in moves])
print(f"It predicts {accuracy:.0%} of {len(made)} held-out decisions; guessing would get {guessing:.0%}.")
