import numpy as np
import pettingzoo
import pytest
from gymnasium.spaces import Discrete
from pettingzoo.test import render_test

import ddz_env
from ddz_env import OBSERVATION, Game, IllegalMoveError, InputError
from ddz_env.rules.cards import RANKS
from support import HANDS


def started(*moves, game=None, **options):
    env = ddz_env.env(**options)
    env.reset(options={"game": game or Game.from_hands(HANDS, "55R")})
    for move in moves:
        env.step(env.table.id(move))
    return env


def field(env, seat, name):
    return env.observe(f"player_{seat}")["observation"][OBSERVATION[name]].tolist()


def cards(counts):
    return "".join(rank * count for rank, count in zip(RANKS, counts, strict=True))


def play_out(env, seed=0):
    rng, rewards = np.random.default_rng(seed), {}
    for agent in env.agent_iter():
        observation, rewards[agent], terminated, truncated, _ = env.last()
        env.step(None if terminated or truncated else rng.choice(np.flatnonzero(observation["action_mask"])))
    return rewards


def test_registered_and_rendered():
    render_test(lambda **options: pettingzoo.make("aec", "ddz/dou_dizhu-v0", **options))


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_rendering_after_all_pass_and_at_the_end(mode):
    env = started("pass", "pass", "pass", game=Game.deal(0), render_mode=mode)
    redealt = env.render()
    play_out(env)
    assert not np.array_equal(redealt, env.render())


def test_the_bottom_is_hidden_while_bidding():
    env = started(game=Game.deal(0))
    assert sum(field(env, 0, "unseen")) == 37
    assert not any(field(env, 0, "bottom") + field(env, 0, "bottom_unplayed"))
    assert env.state()[OBSERVATION.size :].sum() == 54 and env.state_space.contains(env.state())


def test_playing_one_five_of_the_bottom_leaves_the_other():
    env = started("5", game=Game.from_hands(HANDS, "55K"))
    assert (cards(field(env, 1, "bottom")), cards(field(env, 1, "bottom_unplayed"))) == ("55K", "5K")


def test_the_last_moves_do_not_go_stale():
    env = started("7", "pass")
    assert cards(field(env, 2, "to_beat")) == "7" and field(env, 2, "passed") == [0, 0, 1]
    assert cards(field(env, 2, "last_move")[15:30]) == "7"
    for move in ("8", "pass", "pass"):
        env.step(env.table.id(move))
    assert not any(field(env, 2, "to_beat")) and field(env, 2, "passed") == [0, 1, 1]
    assert cards(field(env, 2, "last_move")[:15]) == "8" and not any(field(env, 2, "last_move")[15:])


def test_only_the_seat_to_act_has_a_mask():
    env = started("7")
    assert [env.observe(agent)["action_mask"].any() for agent in env.agents] == [False, True, False]


@pytest.mark.parametrize("action", [-1, 27644, 2**70, 4.0, "4", None, True, [4], 0, 1, 27643])
def test_a_bad_action_spoils_neither_this_game_nor_the_next(action):
    env, clean = started(), started()
    with pytest.raises(IllegalMoveError):
        env.step(action)
    assert play_out(env) == play_out(clean)
    env.reset(seed=1)
    clean.reset(seed=1)
    assert play_out(env) == play_out(clean)


@pytest.mark.parametrize("seed", range(5))
def test_every_seat_gets_its_final_reward(seed):
    by_score, by_win = ddz_env.env(), ddz_env.env(reward="win")
    for env, expected in ((by_score, lambda score: score), (by_win, np.sign)):
        env.reset(seed=seed)
        rewards = play_out(env)
        assert rewards == {f"player_{seat}": expected(score) for seat, score in enumerate(env.game.scores)}
        assert all(rewards.values())


def test_agents_that_always_pass_are_truncated():
    env = started(*["pass"] * 9, game=Game.deal(0), max_redeals=2)
    assert all(env.truncations.values()) and not any(env.terminations.values())
    assert play_out(env) == dict.fromkeys(env.possible_agents, 0)


def test_sample_draws_and_refuses_as_gymnasiums_own_does():
    ours, rng = ddz_env.env(actions="compact").action_space("player_0"), np.random.default_rng(0)
    theirs = Discrete(ours.n, seed=ours.seed(1))
    masks = [(rng.random(ours.n) < 0.005).astype(np.int8) for _ in range(100)]
    assert {0, 1, 2, 3} <= {int(mask.sum()) for mask in masks}
    assert ours == theirs and list(map(ours.sample, masks)) == list(map(theirs.sample, masks))
    for bad in (np.ones(3, np.int8), np.full(ours.n, 2, np.int8), np.ones(ours.n)):
        with pytest.raises(AssertionError):
            ours.sample(bad)


def test_misuse_is_explained():
    with pytest.raises(InputError, match="reset"):
        ddz_env.env().step(0)
    for options in ({"reward": "points"}, {"render_mode": "svg"}, {"max_redeals": -1}):
        with pytest.raises(InputError):
            ddz_env.env(**options)
