"""Is the win probability right? A policy plays itself, and its estimates are set against the results.

python benchmarks/calibration.py [POLICY [RULES [GAMES]]]
"""

import sys

import numpy as np

from ddz_agents import load
from ddz_agents.features.encoder import Encoder
from ddz_agents.features.sets import FEATURE_SETS
from ddz_agents.learning.calibration import self_play_turns
from ddz_env import load_rules

DEFAULTS, SEED = ("pretrained", "classic", "60000"), 2026


def play(spec, rules, games):
    return self_play_turns(load(spec), Encoder(FEATURE_SETS["ddz-1"]), load_rules(rules), int(games), SEED)


def bins(turns, rows):
    """For each of ten bins: the mean estimate, the share won, its 95% interval, and the number of turns."""
    tenths = np.minimum(turns.chances * 10, 9).astype(int)
    for inside in (rows & (tenths == each) for each in np.unique(tenths[rows])):
        said, rate = turns.chances[inside].mean(), turns.won[inside].mean()
        by_game = np.bincount(turns.games[inside], turns.won[inside] - rate)  # a game's turns go together
        yield said, rate, 1.96 * np.linalg.norm(by_game) / inside.sum(), inside.sum()


def largest_error(turns, rows):
    """The error of the worst bin, and its interval."""
    return max((abs(said - rate), interval) for said, rate, interval, _ in bins(turns, rows))


def report(title, turns, rows):
    print(f"{title}\nsaid   won, with 95% interval   turns")
    for each in bins(turns, rows):
        print("{:.3f}  {:.3f} ± {:.3f}  {:12}".format(*each))
    brier = np.mean((turns.chances - turns.won)[rows] ** 2)
    print(f"largest error {largest_error(turns, rows)[0]:.3f}; Brier score {brier:.3f}\n")


if __name__ == "__main__":
    turns = play(*sys.argv[1:], *DEFAULTS[len(sys.argv) - 1 :])
    report("All turns", turns, np.ones_like(turns.won))
    report("Turns with a choice", turns, ~turns.is_forced)
