"""The model card's table by rule set, except for the columns that `challenger.py` measures.

python benchmarks/by_rule_set.py [RULES ...]

It reads the robots of release 1.0 from git, so it needs a clone with the whole history.
"""

import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from calibration import largest_error, play
from challenger import FRESH_SEED, RULE_SETS

from ddz_agents import evaluate
from ddz_env import load_rules

RELEASE = "85733b0"
CLOSE_MATCHES = ("classic", "happy", "wild", "two-player")  # these need more deals to tell the robots apart
CALIBRATION_GAMES, LEVEL_DEALS = 20_000, 1000


def card_play(agent, against, rules, deals):
    result = evaluate(agent, against, deals=deals, rules=rules, bidding=False, seed=FRESH_SEED)
    return "{wp:.3f} ± {wp_ci:.3f}".format(**result)


def against_release(rules):
    """Release 1.0 had a robot for wild cards, one for two players, and one for all other rules."""
    options = load_rules(rules)
    robot = "wild" if options.wild_cards else "two-player" if options.players == 2 else "pretrained"
    show = ["git", "show", f"{RELEASE}:agents/robots/{robot}/policy.safetensors"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "policy.safetensors")
        path.write_bytes(subprocess.check_output(show, cwd=Path(__file__).parent))
        return card_play("hard", path, rules, 50_000 if rules in CLOSE_MATCHES else 5000)


def row(rules):
    turns = play("hard", rules, CALIBRATION_GAMES)
    error = "{:.3f} ± {:.3f}".format(*largest_error(turns, np.ones_like(turns.won)))
    levels = [card_play(*pair, rules, LEVEL_DEALS) for pair in (("hard", "medium"), ("medium", "easy"))]
    return f"| `{rules}` | {against_release(rules)} | {error} | {' | '.join(levels)} |"


if __name__ == "__main__":
    print("| rules | WP against 1.0 | calibration error | hard against medium | medium against easy |")
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for each in pool.map(row, sys.argv[1:] or RULE_SETS):
            print(each, flush=True)
