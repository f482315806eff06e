"""A policy's results on 10,000 deals that no choice of model has seen.

`python benchmarks/strength.py quick RUN` scores a `make train` run.
`python benchmarks/strength.py pretrained RUN` scores the shipped robot, RUN being such a run.
"""

import json
import subprocess
import sys

from measuring import DDZ

FRESH_SEED = 2026  # tuning uses other seeds


def score(agent: str, against: str, flags: str) -> None:
    command = [*DDZ, "evaluate", agent, "--against", against, "--seed", str(FRESH_SEED), "--json"]
    result = json.loads(
        subprocess.run(
            [*command, "--deals", "10000", *flags.split()], check=True, stdout=subprocess.PIPE
        ).stdout
    )
    measures = "WP {wp:.4f} ± {wp_ci:.4f}, ADP {adp:.3f} ± {adp_ci:.3f}".format(**result)
    print(f"{agent} against {against} ({flags}): {measures}", flush=True)


if __name__ == "__main__":
    which, run = sys.argv[1:]
    agent = run if which == "quick" else which
    score(agent, "rlcard-rule", "--rules rlcard --no-bidding")
    score(agent, "heuristic", "--no-bidding")
    if which != "quick":
        score(agent, "random", "--rules rlcard --no-bidding")
        score(agent, run, "--no-bidding")
        score(agent, f"heuristic-bids:{agent}", "--bidding")
        score(agent, "heuristic", "--rules botzone --no-bidding")
        score(agent, "heuristic", "--bidding")
