"""Whether a change made training faster: this install against another, on the same cores.

`python benchmarks/against_commit.py OTHER_PYTHON MINUTES OTHER_MINUTES FOLDER` keeps the runs in FOLDER.
"""

import os
import sys
import tempfile
from pathlib import Path

from measuring import watched
from strength import score

SEEDS, DEALS = (1, 2), 20_000


def train(python: str, out: Path, *flags: object) -> tuple[float, list[float]]:
    return watched([python, "-P", "-m", "ddz_app", "train", "--out", out, *map(str, flags)])


if __name__ == "__main__":
    other, minutes, other_minutes, folder = sys.argv[1:]
    sides = {"ours": (sys.executable, minutes), "other": (other, other_minutes)}
    with tempfile.TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache  # an empty one, as after an install
        first = [
            train(python, Path(folder, name), "--steps", 40_000)[0] for name, (python, _) in sides.items()
        ]
        print(f"a first run of 40,000 steps: {first[0]:.1f} s against {first[1]:.1f} s", flush=True)
        for seed in SEEDS:
            runs = {name: Path(folder, f"{name}-{seed}") for name in sides}
            for name, (python, budget) in sides.items():
                train(python, runs[name], "--minutes", budget, "--seed", seed)
            score(*map(str, runs.values()), "--no-bidding", DEALS)
