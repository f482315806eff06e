"""Train the landlord against the heuristic with sb3-contrib: `python examples/maskable_ppo.py [STEPS]`."""

import sys

import gymnasium
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

import ddz_agents
import ddz_env  # noqa: F401  (registers the environment)

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 20_000
opponents = ddz_agents.load("heuristic").act
env = Monitor(gymnasium.make("ddz/DouDizhu-v0", bidding=False, seat=0, opponents=opponents, reward="win"))

# The rollout buffer keeps a dense mask of 110 KB for each step, so keep it short.
model = MaskablePPO("MlpPolicy", env, n_steps=256, n_epochs=2, gamma=1.0, seed=0)
model.learn(steps)
mean_reward, _ = evaluate_policy(model, env, n_eval_episodes=50)
print(f"After {steps} steps the landlord wins {(1 + mean_reward) / 2:.0%} of 50 games.")
