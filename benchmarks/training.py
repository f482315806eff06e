"""Training speed against DouZero's CPU trainer, and memory.

`python benchmarks/training.py [FOLDER]` keeps DouZero's checkpoints in FOLDER for `arena.py`.
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ddz_agents.policy.storage import read_policy
from ddz_agents.system.processes import kill_tree
from ddz_agents.training.config import load_config
from measuring import DDZ, ONE_THREAD, watched

MINUTES, DOUZERO_SECONDS = 0.75, 75
DOUZERO = "from douzero.dmc import parser, train; train(parser.parse_args())"


def ours(ranks: int, minutes: float) -> tuple[float, float]:
    """Choices a second, checks of strength and saving included, and peak MB."""
    with tempfile.TemporaryDirectory() as out:
        _, memory = watched([*DDZ, "train", "--minutes", str(minutes), "--ranks", str(ranks), "--out", out])
        header = read_policy(Path(out, "policy.safetensors")).header
    return header.choices / header.seconds, max(memory)


def douzero(folder: str) -> float:
    """Frames a second, from its first learning step on. A frame is any move, forced or not."""
    flags = f"--actor_device_cpu --training_device cpu --num_actors 2 --save_interval 1 --savedir {folder}"
    command = [sys.executable, "-c", DOUZERO, *flags.split()]
    marks: list[tuple[float, int]] = []
    with subprocess.Popen(
        command,
        env=ONE_THREAD,
        cwd=folder,
        stderr=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        encoding="utf-8",
    ) as process:
        assert process.stderr is not None
        for line in process.stderr:
            if (found := re.search(r"After (\d+) \(", line)) and int(found[1]):
                marks.append((time.perf_counter(), int(found[1])))
                if marks[-1][0] - marks[0][0] > DOUZERO_SECONDS:
                    break
        kill_tree(process.pid)
    return (marks[-1][1] - marks[0][1]) / (marks[-1][0] - marks[0][0])


if __name__ == "__main__":
    two, peak = ours(2, MINUTES)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch).resolve()
        folder.mkdir(exist_ok=True)
        frames = douzero(str(folder))
    kept = two * load_config("quick").keep
    print(f"two ranks: {two:,.0f} steps/s; peak {peak:,.0f} MB")
    print(f"DouZero: {frames:,.0f} frames/s; ratio {two / frames:.0f}")
    print(f"counting only the steps sampled for the backward pass: {kept:,.0f}/s; ratio {kept / frames:.0f}")
