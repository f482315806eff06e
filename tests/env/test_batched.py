import copy

import numpy as np
import pytest

import ddz_env
from ddz_env import BatchedEnv, IllegalMoveError, InputError
from support import PRESETS


@pytest.mark.parametrize("rules", PRESETS)
def test_each_game_goes_as_it_would_alone(rules):
    env, single, rng = BatchedEnv(8, rules, 0.5), ddz_env.env(rules), np.random.default_rng(0)
    batch, finished = env.reset(0), 0
    for _ in range(150):
        games, masks, actions = (
            [env.game(at) for at in range(8)],
            env.action_mask(),
            batch.random_actions(rng),
        )
        after = env.step(actions)
        for at, game in enumerate(games):
            single.reset(options={"game": game})
            expected = single.last()[0]
            assert (
                np.array_equal(batch.observation[at], expected["observation"]) and batch.seat[at] == game.turn
            )
            assert np.array_equal(masks[at], expected["action_mask"])
            assert np.array_equal(
                batch.legal[batch.offsets[at] : batch.offsets[at + 1]], np.flatnonzero(masks[at])
            )
            game.play(env.table[actions[at]])
            assert (after.terminated[at], tuple(after.reward[at])) == (game.is_over, game.scores)
            assert env.view(at).history == () if game.is_over else env.view(at) == game.view()
        batch, finished = after, finished + after.terminated.sum()
    assert finished >= 8


@pytest.mark.parametrize("last", [-1, 27644, 2**40, 2**70, 0, 4.0, "4", None, [4, 4]])
def test_one_bad_action_moves_no_game(last):
    env = BatchedEnv(4, bidding=False)
    actions = env.reset(0).random_actions(np.random.default_rng(0)).tolist()
    before = env._states.tobytes()
    for bad in ([*actions[:3], last], actions[:3]):
        with pytest.raises(IllegalMoveError):
            env.step(bad)
    assert env._states.tobytes() == before


def test_skipping_leaves_only_real_choices():
    env, rng = BatchedEnv(64, skip_obvious=True, reward="win"), np.random.default_rng(0)
    batch, rewards = env.reset(0), set()
    for _ in range(100):
        batch = env.step(batch.random_actions(rng))
        assert np.diff(batch.offsets).min() >= 2
        rewards.update(batch.reward.ravel().tolist())
    assert rewards == {-1, 0, 1}


def test_redeals_are_limited():
    env = BatchedEnv(2, max_redeals=1)
    env.reset(0)
    assert [env.step([0, 0]).truncated.all() for _ in range(6)] == [False] * 5 + [True]


def test_copies_and_branches_leave_the_original_alone():
    env = BatchedEnv(3)
    env.reset(0)
    views, twin, branch = [env.view(at) for at in range(3)], copy.deepcopy(env), env.branch([2, 2])
    twin.step([3, 3, 3])
    branch.step([1, 3])
    assert [env.view(at) for at in range(3)] == views
    assert (branch.view(0).bid, branch.view(1)) == (1, twin.view(2))


def test_misuse_is_explained():
    for make in (lambda: BatchedEnv(0), lambda: BatchedEnv(1 << 30), lambda: BatchedEnv(1).step([0])):
        with pytest.raises(InputError):
            make()
