"""After PerfectDou (Yang et al., 2022): reward a side for needing fewer moves than the other to go out."""

import numpy as np

import ddz_agents

WORTH = 0.1  # the reward for getting one move further ahead; a win is worth 1


def lead(games):
    """For each seat, how many fewer moves its side needs to go out than the other side; 0 in the auction."""
    moves, is_landlord = games.moves_to_go_out(), np.arange(3) == games.landlord[:, None]
    landlords = np.where(is_landlord, 99, moves).min(1) - (moves * is_landlord).sum(1)
    return np.where(is_landlord, 1, -1) * (landlords * is_landlord.any(1))[:, None]


def shaping(before, after):
    return WORTH * (lead(after) - lead(before))


if __name__ == "__main__":
    for seed in range(3):
        ddz_agents.train(out=f"runs/shaped-{seed}", shaping=shaping, seed=seed, steps=3_000_000, ranks=1)
