"""MaskablePPO from sb3-contrib on Gymnasium: `python examples/maskable_ppo.py [MINUTES] [DEALS]`.

It learns the card play of every seat against the heuristic, for MINUTES of CPU time on one thread.
"""

import sys
import time

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

import ddz_agents  # this imports ddz_env, which registers the environment


def make_model():
    options = {
        "actions": "compact",
        "bidding": False,
        "reward": "win",
        "opponents": ddz_agents.load("heuristic"),
    }
    envs = make_vec_env("ddz/DouDizhu-v0", n_envs=64, seed=0, env_kwargs=options)
    return MaskablePPO(
        "MlpPolicy",
        envs,
        n_steps=64,
        batch_size=512,
        n_epochs=2,
        learning_rate=5e-4,
        ent_coef=0.01,
        gamma=1.0,
        policy_kwargs={"net_arch": [128, 128], "activation_fn": torch.nn.ReLU},
        seed=0,
    )


def main(minutes=10, deals=2000):
    torch.set_num_threads(1)
    model, deadline = make_model(), time.process_time() + 60 * float(minutes)

    def has_time_left(*_):
        """Training continues past the deadline until the first update is done."""
        return time.process_time() < deadline or model.num_timesteps <= model.n_steps * model.n_envs

    model.learn(10**12, callback=has_time_left)

    def choose(observation, mask):
        return model.predict(observation, action_masks=mask, deterministic=True)[0]

    agent = ddz_agents.as_agent(choose, actions="compact")
    result = ddz_agents.evaluate(agent, against="heuristic", deals=int(deals), bidding=False)
    print(
        f"After {model.num_timesteps:,} steps: WP {result['wp']:.3f} ± {result['wp_ci']:.3f} "
        f"against the heuristic in {deals} deals."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
