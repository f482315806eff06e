"""Deep Monte-Carlo, DouZero's method, on `BatchedEnv`: `python examples/deep_monte_carlo.py [STEPS]`.

One network learns Q(observation, move): the mean result of the games in which that move was made.
"""

import sys

import numpy as np
import torch
from torch import nn

import ddz_agents
import ddz_env

STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 3000
GAMES, EXPLORATION, RANKS = 256, 0.05, "3456789TJQKA2BR"

torch.manual_seed(0)
rng, moves = np.random.default_rng(0), ddz_env.move_table()
move_cards = np.array([[moves[action].cards.count(rank) for rank in RANKS] for action in range(len(moves))])
network = nn.Sequential(
    nn.Linear(ddz_env.OBSERVATION.size + 2 * len(RANKS), 128),
    nn.ReLU(),
    nn.Linear(128, 128),
    nn.ReLU(),
    nn.Linear(128, 1),
)
optimiser = torch.optim.Adam(network.parameters(), 1e-3)


def encode(observations: np.ndarray, actions: np.ndarray) -> torch.Tensor:
    """A row for each move: the observation, the move's cards, and the hand that it leaves."""
    cards = move_cards[actions]
    rest = observations[:, ddz_env.OBSERVATION["hand"]] - cards
    return torch.from_numpy(np.concatenate([observations, cards, rest], 1, dtype=np.float32)) / 2


class Greedy:
    can_bid = False

    def act(self, view: ddz_env.View) -> ddz_env.Move:
        legal = view.legal_moves()
        rows = encode(
            np.tile(view.observation(), (len(legal), 1)), np.array([moves.id(move) for move in legal])
        )
        return legal[int(network(rows).argmax())]


envs = ddz_env.BatchedEnv(GAMES, bidding=False, reward="win", skip_obvious=True)
batch = envs.reset(seed=0)
episodes: list[list[tuple[np.ndarray, int]]] = [[] for _ in range(GAMES)]  # each decision's row and seat
for _ in range(STEPS):
    # Score every legal move of every game in one pass, and mostly play the best.
    rows = encode(batch.observation.repeat(np.diff(batch.offsets), 0), batch.legal)
    with torch.no_grad():
        q_values = np.split(network(rows)[:, 0].numpy(), batch.offsets[1:-1])
    picks = [rng.integers(len(q)) if rng.random() < EXPLORATION else q.argmax() for q in q_values]
    chosen = batch.offsets[:-1] + picks
    for episode, row, seat in zip(episodes, rows[chosen].numpy(), batch.seat, strict=True):
        episode.append((row, seat))
    batch = envs.step(batch.legal[chosen])

    # A finished game's result is the target for each of its decisions.
    inputs, results = [], []
    for game in np.flatnonzero(batch.terminated):
        inputs += [row for row, _ in episodes[game]]
        results += [batch.reward[game, seat] for _, seat in episodes[game]]
        episodes[game] = []
    if inputs:
        loss = nn.functional.mse_loss(
            network(torch.from_numpy(np.stack(inputs)))[:, 0], torch.tensor(results)
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

result = ddz_agents.evaluate(Greedy(), "random", deals=200, bidding=False)
print(f"After {STEPS * GAMES:,} decisions: WP {result['wp']:.2f} ± {result['wp_ci']:.2f} against random.")
