"""The arena's speed against DouZero's evaluation, its scaling, and the time of one decision.

`python benchmarks/arena.py FOLDER` needs DouZero checkpoints, such as `training.py FOLDER` leaves.
"""

import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from ddz_agents import load
from ddz_agents.bridges.checkpoints import checkpoint_files
from ddz_agents.bridges.douzero import douzero_deal
from ddz_env import Game
from measuring import DDZ, ONE_THREAD, watched

DOUZERO = "import sys; from douzero.evaluation.simulation import evaluate; evaluate(*sys.argv[1:], 2)"


def ours(deals: int, against: str = "pretrained") -> tuple[float, float]:
    flags = f"pretrained --against {against} --no-bidding --workers 2 --deals {deals}"
    seconds, memory = watched([*DDZ, "evaluate", *flags.split()])
    return seconds, max(memory)


def douzero(checkpoints: dict[str, Path], games: int) -> float:
    deals = [Game.deal(seed, bidding=False) for seed in range(games)]
    rows = [douzero_deal(game) for game in deals]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "deals.pkl").write_bytes(pickle.dumps(rows))
        models = [checkpoints[position] for position in ("landlord", "landlord_up", "landlord_down")]
        start = time.perf_counter()
        command = [sys.executable, "-c", DOUZERO, *models, Path(folder, "deals.pkl")]
        subprocess.run(command, env=ONE_THREAD, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


def decision_times() -> list[float]:
    policy, times = load("pretrained"), []
    for seed in range(100):
        game = Game.deal(seed)
        while not game.is_over:
            view, start = game.view(), time.perf_counter()
            move = policy.act(view)
            if len(view.legal_moves()) > 1:
                times.append(1000 * (time.perf_counter() - start))
            game.play(move)
    return times


if __name__ == "__main__":
    checkpoints = checkpoint_files(next(Path(sys.argv[1]).rglob("*.ckpt")).parent)
    print(
        "one real choice, median and 99th percentile ms:", np.percentile(decision_times(), [50, 99]).round(2)
    )
    (small, small_mb), (large, large_mb) = ours(4000), ours(40_000)
    print(f"4,000 deals: {small:.1f} s, {small_mb:.0f} MB; 40,000 deals: {large:.1f} s, {large_mb:.0f} MB")
    # Two sizes each, so that neither side's start-up counts.
    rate, their_rate = 72_000 / (large - small), 360 / (douzero(checkpoints, 400) - douzero(checkpoints, 40))
    print(f"{rate:,.0f} games/s; DouZero: {their_rate:.1f}; ratio {rate / their_rate:.0f}")
    print(f"10,000 deals against the heuristic: {ours(10_000, 'heuristic')[0]:.0f} s")
