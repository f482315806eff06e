"""The model card's results, on 10,000 deals that no choice of model has seen.

python benchmarks/strength.py pretrained    the shipped robot
python benchmarks/strength.py levels        each level against the one below
python benchmarks/strength.py quick RUN     the folder that `make headline` wrote
python benchmarks/strength.py resnet FOLDER AGENT [DEALS]
                                            AGENT against the published DouZero-ResNet checkpoints in FOLDER
"""

import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

from ddz_agents.bridges.resnet import PUBLISHED_SHA256
from ddz_env.files import file_digest
from measuring import DDZ

FRESH_SEED = 2026  # tuning uses other seeds


def score(agent: str, against: str, flags: str, deals: int = 10_000) -> None:
    command = [*DDZ, "evaluate", agent, "--against", against, *flags.split()]
    command += ["--deals", str(deals), "--seed", str(FRESH_SEED), "--json"]
    result = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    measures = "WP {wp:.4f} ± {wp_ci:.4f}, ADP {adp:.3f} ± {adp_ci:.3f}".format(**result)
    print(f"{agent} against {against} ({flags}): {measures}", flush=True)


def pretrained() -> None:
    for against in ("pretrained-1", "heuristic"):
        score("pretrained", against, "--no-bidding")
        score("pretrained", against, "--bidding")
    for against in ("rlcard-rule", "random"):
        score("pretrained", against, "--rules rlcard --no-bidding")
    for rules in ("classic", "happy", "competitive"):
        score("pretrained", "heuristic-bids:pretrained", f"--rules {rules} --bidding")
    score("pretrained-1", "rlcard-rule", "--rules rlcard --no-bidding")


def levels() -> None:
    for below, level in pairwise(("heuristic", "easy", "medium", "hard")):
        score(level, below, "--no-bidding")


def quick(run: str) -> None:
    score(run, "rlcard-rule", "--rules rlcard --no-bidding", 20_000)
    score(run, "pretrained", "--no-bidding")


def resnet(folder: str, agent: str, deals: str = "10000") -> None:
    """The final test: no weights and no settings may be chosen by this result."""
    for position, digest in PUBLISHED_SHA256.items():
        path = Path(folder, f"resnet_{position}.ckpt")
        if not path.is_file() or file_digest(path) != digest:
            sys.exit(f"{path} is missing or is not the published checkpoint, whose SHA-256 is {digest}")
    score(agent, folder, "--rules rlcard --no-bidding", int(deals))


if __name__ == "__main__":
    reports = {
        "pretrained": pretrained,
        "levels": levels,
        "quick": quick,
        "resnet": resnet,
    }
    reports[sys.argv[1]](*sys.argv[2:])
