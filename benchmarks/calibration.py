"""Is the win chance calibrated? The policy plays itself, and each estimate is set against the result."""

import numpy as np

from ddz_agents import load
from ddz_env import Game

GAMES = 6000

if __name__ == "__main__":
    policy, rng = load("pretrained"), np.random.default_rng(0)
    games = [Game.deal(2026 << 32 | number, bidding=number % 2 == 1) for number in range(GAMES)]
    seen: list[list] = [[] for _ in games]
    while playing := [at for at, game in enumerate(games) if not game.is_over]:
        views = [games[at].view() for at in playing]
        for at, view, move in zip(playing, views, policy.act_batch(views), strict=True):
            seen[at].append(view)
            games[at].play(move)
    # One position from each game, so that the samples are independent.
    rows = []
    for game, views in zip(games, seen, strict=True):
        choices = [view for view in views if view.redeals == game.redeals and len(view.legal_moves()) > 1]
        view = choices[rng.integers(len(choices))]
        rows.append((policy.win_chance(view), game.scores[view.seat] > 0))
    said, won = np.array(rows).T
    bins, error = np.minimum(said * 10, 9).astype(int), 0.0
    print("said   won, with 95% interval   positions")
    for inside in (bins == each for each in np.unique(bins)):
        rate, count = won[inside].mean(), inside.sum()
        half_width = 1.96 * (rate * (1 - rate) / count) ** 0.5
        error += abs(rate - said[inside].mean()) * count / GAMES
        print(f"{said[inside].mean():.3f}  {rate:.3f} ± {half_width:.3f}  {count:12}")
    print(f"mean gap {error:.3f}; Brier score {np.mean((said - won) ** 2):.3f} (constant: {won.var():.3f})")
