"""Train a transformer over the moves so far by self-play: `python examples/history_transformer.py [STEPS]`.

Or from the command line: `ddz train --network examples/history_transformer.py:HistoryTransformer`.
"""

import sys

import torch
from torch import nn

import ddz_agents

TURNS, TURN_SIZE, WIDTH = 9, 19, 48


class HistoryTransformer(nn.Module):
    def __init__(self, state_size: int, move_size: int) -> None:
        super().__init__()
        self.state = nn.Linear(state_size, WIDTH)
        self.turn = nn.Linear(TURN_SIZE, WIDTH)
        self.age = nn.Parameter(0.1 * torch.randn(TURNS, WIDTH))
        self.attention = nn.TransformerEncoderLayer(
            WIDTH, 2, WIDTH, dropout=0, batch_first=True, norm_first=True
        )
        self.move = nn.Linear(move_size, WIDTH)
        self.score = nn.Linear(WIDTH, 1)
        self.win = nn.Linear(WIDTH, 1)

    def forward(self, inputs):
        """A logit for each legal move, `[m]`, and for each position's win probability, `[n]`."""
        turns, missing = inputs.history(TURNS)
        # The position is the first token, and gathers what it needs from the turns.
        tokens = torch.cat([self.state(inputs.states).relu()[:, None], self.turn(turns) + self.age], 1)
        position = self.attention(tokens, src_key_padding_mask=nn.functional.pad(missing, (1, 0)))[:, 0]
        moves = (self.move(inputs.moves) + position[inputs.owners]).relu()
        return self.score(moves)[:, 0], self.win(position)[:, 0]


if __name__ == "__main__":
    steps = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    run = ddz_agents.train(network=HistoryTransformer, steps=steps, games=512, ranks=1)
    result = ddz_agents.evaluate(run, "random", deals=200, bidding=False)
    print(f"{run}: WP {result['wp']:.2f} ± {result['wp_ci']:.2f} against random.")
