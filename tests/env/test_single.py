import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from ddz_agents import load
from ddz_env import Game, IllegalMoveError, InputError, SingleAgentEnv, View

ID = "ddz/DouDizhu-v0"


@pytest.mark.parametrize("options", [{"bidding": False, "seat": 0}, {"rules": "botzone", "reward": "win"}])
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


@pytest.mark.parametrize("actions", ["full", "compact"])
def test_the_mask_in_the_info_suits_sample_and_ends_with_only_the_pass(actions):
    env, over = gymnasium.make(ID, actions=actions), False
    _, info = env.reset(seed=0)
    env.action_space.seed(0)
    while not over:
        assert np.array_equal(info["action_mask"], env.unwrapped.action_masks())
        _, _, over, _, info = env.step(env.action_space.sample(info["action_mask"]))
    assert info["action_mask"].nonzero()[0].tolist() == [0]
    with pytest.raises(IllegalMoveError, match="reset"):
        env.step(0)


def test_gymnasiums_own_vector_environment_plays_from_the_masks_in_its_info():
    envs, ended = gymnasium.make_vec(ID, 3, vectorization_mode="sync", actions="compact"), 0
    _, info = envs.reset(seed=0)
    envs.action_space.seed(0)
    for _ in range(80):
        _, _, terminated, _, info = envs.step(envs.action_space.sample(tuple(info["action_mask"])))
        ended += terminated.sum()
    assert ended >= 3


def test_a_reset_can_start_from_a_game():
    game = Game.deal(5, bidding=False)
    game.play(game.legal_moves()[0])
    env = SingleAgentEnv()
    env.reset(options={"game": game})
    assert env.view() == game.view()
    last = SingleAgentEnv(seat=2)
    last.reset(options={"game": game})
    assert last.view().hand == game.hands[2] and last.view().turn == 2 and len(game.history) == 1
    with pytest.raises(InputError, match="this environment's rules"):
        env.reset(options={"game": Game.deal(5, "rlcard")})
