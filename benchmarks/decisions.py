"""What a decision costs on one core, in CPU time, on positions that have a choice of moves.

`python benchmarks/decisions.py OTHER_PYTHON` then times another install on the same positions.
"""

import subprocess
import sys
import time
from functools import partial

from ddz_agents import load
from ddz_env import Game
from measuring import ONE_THREAD, per_second

GAMES = 40


def choices(robot):
    for game in (Game.deal(seed, bidding=False) for seed in range(GAMES)):
        while not game.is_over:
            if len(game.legal_moves()) > 1:
                yield game.view()
            game.play(robot.act(game.view()))


def one_at_a_time(agent, views):
    return len([agent.act(view) for view in views])


def report():
    hard = load("hard")
    views = list(choices(load("pretrained-1")))  # That robot is the same in every release.
    works = {spec: partial(one_at_a_time, load(spec), views) for spec in ("hard", "search:18:hard", "master")}
    works[f"hard, {len(views)} positions in one judge"] = lambda: len(hard.judge(views).win_chances)
    for name, work in works.items():
        print(f"{name}: {1000 / per_second(work, clock=time.process_time):.3g} ms a decision", flush=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["--here"]:
        report()
    else:
        for python in (sys.executable, *sys.argv[1:]):
            print(python, flush=True)
            subprocess.run([python, __file__, "--here"], env=ONE_THREAD, check=True)
