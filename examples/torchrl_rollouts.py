"""Collect rollouts of random legal play with TorchRL: `python examples/torchrl_rollouts.py`."""

from torchrl.envs.libs.pettingzoo import PettingZooWrapper

import ddz_env

env = PettingZooWrapper(ddz_env.env(bidding=True), use_mask=True, categorical_actions=True, seed=0)
for game in range(3):
    rollout = env.rollout(max_steps=250)  # TorchRL draws from the action mask
    scores = [rollout["next", agent, "reward"].sum().item() for agent in env.possible_agents]
    print(f"Game {game + 1}: {len(rollout)} moves, scores {scores}")
