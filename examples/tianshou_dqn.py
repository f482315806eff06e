"""DQN from Tianshou on PettingZoo: `python examples/tianshou_dqn.py [MINUTES] [DEALS]`.

One network learns the card play of all three seats by self-play, for MINUTES of CPU time on one thread.
"""

import logging
import sys
import time

import numpy as np
import torch
from tianshou.algorithm import DQN, MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.utils.net.common import Net
from tianshou.utils.torch_utils import policy_within_training_step

import ddz_agents
import ddz_env

GAMES, STEPS_A_ROUND, UPDATES_A_ROUND = 64, 1024, 3


def make_env():
    return PettingZooEnv(ddz_env.env(bidding=False, actions="compact", reward="win"))


def main(minutes=10, deals=2000):
    logging.getLogger("tianshou.data.stats").setLevel(logging.ERROR)  # it warns about per-seat rewards
    torch.set_num_threads(1)
    torch.manual_seed(0)
    np.random.seed(0)  # Tianshou explores with NumPy's global generator
    env, envs = make_env(), DummyVectorEnv([make_env] * GAMES)
    envs.seed(0)
    network = Net(
        state_shape=env.observation_space["observation"].shape,
        action_shape=env.action_space.n,
        hidden_sizes=[256, 128],
    )
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.1)
    # In Tianshou's buffer the next observation is the next player's, so its value cannot be the target for
    # this player. A horizon that reaches the end of the game makes the game's result the target.
    dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=1.0, n_step_return_horizon=80)
    algorithm = MultiAgentOffPolicyAlgorithm(algorithms=[dqn] * len(env.agents), env=env)
    buffer = VectorReplayBuffer(50_000, GAMES)
    collector = Collector(algorithm, envs, buffer, exploration_noise=True)

    collector.reset()
    deadline = time.process_time() + 60 * float(minutes)
    with policy_within_training_step(algorithm.policy), policy_within_training_step(policy):
        while not collector.collect_step or time.process_time() < deadline:
            collector.collect(n_step=STEPS_A_ROUND)
            for _ in range(UPDATES_A_ROUND):
                algorithm.update(buffer, sample_size=STEPS_A_ROUND)

    @torch.no_grad()
    def choose(observation, mask):
        values, _ = network(observation[None])
        return np.where(mask, values[0].numpy(), -np.inf).argmax()

    agent = ddz_agents.as_agent(choose, actions="compact")
    result = ddz_agents.evaluate(agent, against="heuristic", deals=int(deals), bidding=False)
    print(
        f"After {collector.collect_step:,} steps: WP {result['wp']:.3f} ± {result['wp_ci']:.3f} "
        f"against the heuristic in {deals} deals."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
