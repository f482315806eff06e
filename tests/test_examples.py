import re
import subprocess
import sys

import pytest

from support import ROOT


def run_example(name, *args):
    done = subprocess.run([sys.executable, ROOT / "examples" / name, *args], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_maskable_ppo_trains():
    pytest.importorskip("sb3_contrib")
    assert re.search(r"wins \d+% of 50 games", run_example("maskable_ppo.py", "256"))


def test_torchrl_collects_whole_games():
    pytest.importorskip("torchrl")
    games = re.findall(r"scores \[(.*)\]", run_example("torchrl_rollouts.py"))
    assert len(games) == 3
    for scores in ([float(score) for score in game.split(",")] for game in games):
        assert sum(scores) == 0 and all(scores)
