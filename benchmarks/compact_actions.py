"""What compact actions gain in other libraries' loops, in steps a second of CPU time on one thread.

`python benchmarks/compact_actions.py [OTHER_PYTHON]` measures the full actions with another install, such
as an earlier release. It needs the `examples` extra.
"""

import runpy
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np

import ddz_agents
import ddz_env
from measuring import ONE_THREAD, per_second

ID, EXAMPLE = "ddz/DouDizhu-v0", Path(__file__).parents[1] / "examples" / "maskable_ppo.py"


def pettingzoo(**actions):
    """Moves, so that the further steps for kickers do not count."""
    env = ddz_env.env(**actions)

    def game():
        env.reset()
        for agent in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            mask = observation["action_mask"]
            env.step(None if terminated or truncated else env.action_space(agent).sample(mask))
        return len(env.game.auction) + len(env.game.history)

    return game


def vector(**actions):
    envs = gymnasium.make_vec(ID, 640, **actions)
    envs.reset(seed=0)
    return lambda: len(envs.step(envs.action_space.sample())[0])


def training(model):
    from stable_baselines3.common.logger import Logger

    model.set_logger(Logger(None, []))  # or else each call of `learn` makes a folder

    def rollout_and_update():
        model.learn(model.n_steps * model.n_envs, reset_num_timesteps=False)
        return model.n_steps * model.n_envs

    return rollout_and_update


def maskable_ppo(**actions):
    """The default network in one environment. A rollout of full actions must be short to fit in memory."""
    from sb3_contrib import MaskablePPO

    env = gymnasium.make(ID, bidding=False, seat=0, opponents=ddz_agents.load("heuristic"), **actions)
    return training(MaskablePPO("MlpPolicy", env, n_steps=256, n_epochs=2, gamma=1.0, seed=0))


LOOPS = {
    "PettingZoo, full": pettingzoo,
    "PettingZoo, compact": lambda: pettingzoo(actions="compact"),
    "vector, full": vector,
    "vector, compact": lambda: vector(actions="compact"),
    "MaskablePPO, full": maskable_ppo,
    "MaskablePPO, compact": lambda: maskable_ppo(actions="compact"),
    "MaskablePPO, compact, as in the example": lambda: training(runpy.run_path(str(EXAMPLE))["make_model"]()),
}


def measured(python: str, name: str) -> float:
    command = [python, __file__, "--only", name]
    return float(subprocess.run(command, env=ONE_THREAD, check=True, stdout=subprocess.PIPE).stdout)


if __name__ == "__main__" and sys.argv[1:2] == ["--only"]:
    loop = LOOPS[sys.argv[2]]()
    print(np.median([per_second(loop, 1, time.process_time) for _ in range(3)]))
elif __name__ == "__main__":
    other = sys.argv[1] if len(sys.argv) > 1 else sys.executable
    for name in LOOPS:
        if name.endswith("full"):
            baseline = measured(other, name)
            print(f"{name}: {baseline:,.0f} steps/s", flush=True)
        else:
            rate = measured(sys.executable, name)
            print(f"{name}: {rate:,.0f} steps/s; ratio {rate / baseline:.1f}", flush=True)
