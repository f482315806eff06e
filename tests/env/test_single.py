import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from ddz_agents import load
from ddz_env import IllegalMoveError, SingleAgentEnv, View

ID = "ddz/DouDizhu-v0"


@pytest.mark.parametrize(
    "options", [{}, {"bidding": False, "seat": 0}, {"rules": "botzone", "reward": "win"}]
)
def test_gymnasiums_own_checks(options):
    check_env(gymnasium.make(ID, **options).unwrapped)


def test_opponents_get_views_of_their_own_seats_and_the_reward_is_the_score():
    asked, heuristic = [], load("heuristic")

    def opponent(name):
        return lambda view: asked.append((name, type(view), view.seat)) or heuristic.act(view)

    env = SingleAgentEnv(seat=1, opponents=[opponent("next"), opponent("previous")])
    env.reset(seed=0)
    over = False
    while not over:
        _, reward, over, _, _ = env.step(env.action_space.sample(env.action_masks().view(np.int8)))
    assert set(asked) == {("next", View, 2), ("previous", View, 0)}
    assert reward == env.view().scores[1] != 0


@pytest.mark.parametrize("action", [-1, 27644, 4.5, None, 0])
def test_bad_actions_are_refused(action):
    env = SingleAgentEnv(bidding=False, seat=0)
    env.reset(seed=0)
    before = env.view()
    with pytest.raises(IllegalMoveError):
        env.step(action)
    assert env.view() == copy.deepcopy(env).view() == before


def test_the_vector_environment_restarts_games_and_moves_all_or_none():
    envs, rng = gymnasium.make_vec(ID, 3, bidding=False), np.random.default_rng(0)
    assert envs.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.SAME_STEP
    envs.reset(seed=0)
    finished = 0
    for _ in range(60):
        masks = envs.action_masks()
        actions = [rng.choice(np.flatnonzero(mask)) for mask in masks]
        with pytest.raises(IllegalMoveError, match="game 2"):
            envs.step([*actions[:2], 1])
        assert np.array_equal(masks, envs.action_masks())
        _, rewards, terminated, _, _ = envs.step(actions)
        assert np.array_equal(rewards != 0, terminated)
        finished += terminated.sum()
    assert finished >= 3
