"""Copies of an environment, as SuperSuit and process pools make them."""

import gzip
import pickle

import numpy as np
import pytest

import ddz_env
import penalty_env
from support import DATA


def aec_deal(env):
    return env.game.hands


def match_players(env):
    return [env.match.player(side).habits for side in ("red", "blue")]


ENVIRONMENTS = {
    "aec": (ddz_env.env, aec_deal),
    "single": (ddz_env.SingleAgentEnv, lambda env: env.view()),
    "vector": (lambda: ddz_env.SingleAgentVectorEnv(2), lambda envs: envs.view(1)),
    "batched": (lambda: ddz_env.BatchedEnv(2), lambda envs: envs.view(1)),
    "penalty": (penalty_env.parallel_env, match_players),
}


def copy_of(env):
    return pickle.loads(pickle.dumps(env))


@pytest.mark.parametrize(("make", "game_of"), ENVIRONMENTS.values(), ids=ENVIRONMENTS)
def test_copies_keep_their_game_and_then_deal_other_ones_unless_seeded(make, game_of):
    def next_games():
        twins = copy_of(env), copy_of(env)
        for twin in twins:
            twin.reset()
        return map(game_of, twins)

    env = make()
    for _ in ("before any reset", "in mid-game"):
        first, second = next_games()
        assert first != second
        env.reset()
        assert game_of(copy_of(env)) == game_of(env)
    env.reset(seed=1)
    first, second = next_games()
    assert first == second != game_of(env)


def test_stored_pickles_of_views_and_moves_open():
    game = ddz_env.Game.deal(0, bidding=False)
    game.play(game.legal_moves()[0])
    assert pickle.loads((DATA / "decisions-v1.pkl").read_bytes()) == list(game.decisions())


def test_a_stored_pickle_of_an_environment_plays_on():
    stored = pickle.loads(gzip.decompress((DATA / "vector-v1.pkl.gz").read_bytes()))
    same = ddz_env.SingleAgentEnv()
    for index in range(2):
        same.reset(seed=index)
        assert stored.view(index) == same.view()
    assert sum(stored.step(stored.action_space.sample())[2].sum() for _ in range(100)) >= 2


@pytest.fixture
def released():
    """For each environment of release 1.0: its pickle in mid-game, and how that release played on."""
    return pickle.loads(gzip.decompress((DATA / "environments-v2.pkl.gz").read_bytes()))


def test_a_released_pettingzoo_environment_plays_on_as_it_did(released):
    env, steps = released["aec"]
    for action, expected in steps:
        if action == "reset":
            env.reset()
        else:
            env.step(action)
        np.testing.assert_equal(env.agents and env.last()[:4], expected)


def test_a_released_gymnasium_environment_plays_on_as_it_did(released):
    env, steps = released["single"]
    assert env.unwrapped.action_masks()[env.action_space.sample()]
    for action, expected in steps:
        np.testing.assert_equal(env.reset()[:1] if action == "reset" else env.step(action)[:4], expected)


def test_a_released_vector_environment_finishes_its_games_as_it_did(released):
    envs, steps = released["vector"]
    assert envs.action_masks()[0].nonzero()[0].tolist() == [0]  # this game had just ended
    unfinished, truncations = np.arange(envs.num_envs) > 0, 0
    for actions, expected in steps:
        step = envs.step(np.where(unfinished, actions, envs.action_space.sample()))[:4]
        np.testing.assert_equal(*([each[unfinished] for each in result] for result in (step, expected)))
        truncations += step[3][unfinished].sum()
        unfinished &= ~(step[2] | step[3])
    assert not unfinished.any() and 0 < truncations < envs.num_envs - 1


def test_a_released_vector_environment_that_was_never_reset_opens(released):
    envs = released["unused"]
    with pytest.raises(ddz_env.InputError, match="reset"):
        envs.step([0, 0])
    envs.reset(seed=0)
    assert envs.view(1).rules.players == 2


def test_a_stored_pickle_of_batched_games_plays_on():
    stored, batch = pickle.loads(gzip.decompress((DATA / "batched-v1.pkl.gz").read_bytes()))
    same = ddz_env.BatchedEnv(2)
    same.reset(0)
    for _ in range(30):
        actions = batch.legal[batch.offsets[1:] - 1]
        batch = stored.step(actions)
        assert (batch.observation == same.step(actions).observation).all()
