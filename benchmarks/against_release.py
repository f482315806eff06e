"""Speed as a ratio to the first release's, measured by turns in one run, on one core.

    git worktree add ../release d528ff0
    python -m venv ../release/.venv && ../release/.venv/bin/pip install -c constraints.txt ../release
    python benchmarks/against_release.py ../release/.venv/bin/python [MEASURE ...]

Each side runs this file with `--measure`, so the measures use only what the release had.
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import safetensors

import ddz_agents
import ddz_env
from measuring import DDZ, ONE_THREAD, per_second

ROUNDS = 3
RELEASED_ROBOT = Path(ddz_agents.__file__).with_name("pretrained.safetensors")


def real_choices() -> list[ddz_env.View]:
    views, robot = [], ddz_agents.load("heuristic")
    for game in (ddz_env.Game.deal(seed, bidding=False) for seed in range(50)):
        while not game.is_over:
            views += [game.view()] if len(game.legal_moves()) > 1 else []
            game.play(robot.act(game.view()))
    return views


def act() -> float:
    views, robot = real_choices(), ddz_agents.load(RELEASED_ROBOT)
    return per_second(lambda: len([robot.act(view) for view in views]))


def judge() -> float:
    """The release had only `rank` and `win_chance`, one view at a time."""
    views, robot = real_choices(), ddz_agents.load(RELEASED_ROBOT)
    if hasattr(robot, "judge"):
        return per_second(lambda: len(robot.judge(views).win_chances))
    return per_second(lambda: len([(robot.rank(view), robot.win_chance(view)) for view in views]))


def evaluate() -> float:
    robot = ddz_agents.load(RELEASED_ROBOT)
    return per_second(lambda: ddz_agents.evaluate(robot, robot, deals=500, bidding=False)["games"])


def pettingzoo() -> float:
    env = ddz_env.env()

    def one_game() -> int:
        env.reset()
        moves = 0
        for _ in env.agent_iter():
            observation, _, over, abandoned, _ = env.last()
            legal = observation["action_mask"].view(bool).nonzero()[0]
            env.step(None if over or abandoned else random.choice(legal))
            moves += 1
        return moves

    return per_second(one_game)


def batched() -> float:
    envs, rng = ddz_env.BatchedEnv(4096), np.random.default_rng(0)

    def steps() -> int:
        batch = envs.reset(seed=0)
        for _ in range(200):
            batch = envs.step(batch.random_actions(rng))
        return 200 * envs.num_games

    return per_second(steps)


def train() -> float:
    """The release's `quick` network and features, in float32."""
    with tempfile.TemporaryDirectory() as folder:
        config, out = Path(folder, "config.toml"), Path(folder, "run")
        config.write_text('steps = 400_000\nranks = 1\nprecision = "float32"\ncheck_deals = 10')
        subprocess.run(
            [*DDZ, "train", "--config", config, "--out", out], check=True, stdout=subprocess.DEVNULL
        )
        with safetensors.safe_open(out / "checkpoint.safetensors", "np") as file:
            counters = json.loads(file.metadata()["ddz-checkpoint"])["counters"]
    return counters["choices"] / counters["seconds"]


MEASURES = {each.__name__: each for each in (pettingzoo, batched, act, judge, evaluate, train)}


def measured(python: str, name: str) -> float:
    command = [python, Path(__file__).resolve(), "--measure", name]
    return float(subprocess.run(command, env=ONE_THREAD, check=True, stdout=subprocess.PIPE).stdout)


if __name__ == "__main__":
    if sys.argv[1] == "--measure":
        print(MEASURES[sys.argv[2]]())
        sys.exit()
    for name in sys.argv[2:] or MEASURES:
        rounds = np.array(
            [[measured(python, name) for python in (sys.executable, sys.argv[1])] for _ in range(ROUNDS)]
        )
        (ours, theirs), ratios = np.median(rounds, 0), np.sort(rounds[:, 0] / rounds[:, 1])
        print(
            f"{name}: {ours:,.0f} a second; the release: {theirs:,.0f}; "
            f"ratio {np.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})",
            flush=True,
        )
