"""Does a short fine-tuning run under one rule set beat a robot? If so, the robot has not learned those rules.

python benchmarks/challenger.py [--robot SPEC] [--deals N] [RULES ...]

The rule sets default to the presets, no shuffle, no kickers and five drawn at random.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from ddz_agents import evaluate, train
from ddz_agents.learning.mixture import draw_rules
from ddz_agents.policy.storage import read_policy
from ddz_agents.specs.loading import policy_file
from ddz_env.rules.options import PRESETS, rules_text

STEPS, FRESH_SEED = 2_500_000, 2027
RULE_SETS = [
    *PRESETS,
    "happy,no_shuffle=true",
    "rlcard,triple_kickers=none,four_kickers=none",
    *(rules_text(draw_rules(FRESH_SEED + number)) for number in range(5)),
]


def challenge(robot: str, deals: int, rules: str) -> str:
    features = read_policy(policy_file(robot)).header.features  # the challenger gets no new features
    with tempfile.TemporaryDirectory() as folder:
        run = train(out=folder, init=robot, rules=rules, features=features, steps=STEPS, ranks=1, quiet=True)
        results = [
            evaluate(run, robot, deals=deals, rules=rules, bidding=bidding, seed=FRESH_SEED)
            for bidding in (False, True)
        ]
    return " | ".join(
        [f"| `{rules}`", *("{wp:.3f} ± {wp_ci:.3f}".format(**each) for each in results), ""]
    ).strip()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rules", nargs="*", default=RULE_SETS)
    parser.add_argument("--robot", default="pretrained")
    parser.add_argument("--deals", type=int, default=5000)
    options = parser.parse_args()
    print("| rules | the challenger's WP in card play | with bidding |\n|---|---|---|", flush=True)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for row in pool.map(partial(challenge, options.robot, options.deals), options.rules):
            print(row, flush=True)
