from collections import Counter
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import SyncVectorEnv
from gymnasium.wrappers import TimeLimit

from ddz_agents import load
from ddz_env import Game, IllegalMoveError, InputError, SingleAgentEnv, SingleAgentVectorEnv

ID = "ddz/DouDizhu-v0"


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


class Follower(SingleAgentEnv):
    """Starts each game from the one that a vector environment has just started at its index."""

    def __init__(self, leader, index, **options):
        super().__init__(**options)
        self.leader, self.index = leader, index

    def reset(self, *, seed=None, options=None):
        return super().reset(options={"game": self.leader.game(self.index)})


def follower(leader, index, limit, options):
    return TimeLimit(Follower(leader, index, **options), limit or 1000)


@pytest.mark.parametrize("mode", ["SameStep", "NextStep", "Disabled"])
@pytest.mark.parametrize(
    ("limit", "options"),
    [(None, {"reward": "win"}), (3, {"actions": "compact"}), (None, {"actions": "compact", "rules": "wild"})],
)
def test_the_vector_environment_steps_as_gymnasiums_own_does(mode, limit, options):
    options = options | {"opponents": load("heuristic")}
    ours = gymnasium.make_vec(ID, 3, autoreset_mode=mode, max_episode_steps=limit, **options)
    theirs = SyncVectorEnv(
        [partial(follower, ours, at, limit, options) for at in range(3)], autoreset_mode=mode
    )
    np.testing.assert_equal(ours.reset(seed=4), theirs.reset())
    ours.action_space.seed(0)
    ended = 0
    for _ in range(50):
        actions = ours.action_space.sample()
        step, expected = ours.step(actions), theirs.step(actions)
        done = step[2] | step[3]
        ended += done.sum()
        if mode != "SameStep":  # Gymnasium's time limit leaves a truncated game's mask as it is
            expected[4]["action_mask"][done] = np.arange(ours.single_action_space.n) == 0
        for info in (step[4], expected[4]):
            info["final_obs"] = list(info.get("final_obs", []))
        np.testing.assert_equal(step, expected)
        assert np.array_equal(ours.action_masks(), step[4]["action_mask"])
        if mode == "Disabled" and done.any():
            with pytest.raises(IllegalMoveError, match="reset it first"):
                ours.step(actions)
            np.testing.assert_equal(*(envs.reset(options={"reset_mask": done})[0] for envs in (ours, theirs)))
    assert ended >= 3


def test_a_game_follows_from_its_own_seed_alone():
    three, one = SingleAgentVectorEnv(3, actions="compact"), SingleAgentVectorEnv(1, actions="compact")
    three.reset(seed=5)
    one.reset(seed=[7])
    three.action_space.seed(0)
    seats = set()
    for _ in range(300):
        actions = three.action_space.sample()
        assert np.array_equal(three.step(actions)[0][2], one.step(actions[2:])[0][0])
        seats.add(one.view(0).seat)
    assert seats == {0, 1, 2}


def test_random_opponents_and_samples_draw_every_legal_move_about_equally():
    game = Game.from_position(["33345", "6", "7"])
    envs, moves = SingleAgentVectorEnv(1400, actions="compact", seat=1), list(map(str, game.legal_moves()))
    envs.reset(seed=0, options={"game": game})
    led = Counter(str(envs.view(index).to_beat) for index in range(1400))
    assert sorted(led) == sorted(moves) and 150 < min(led.values()) < max(led.values()) < 250

    envs = SingleAgentVectorEnv(1200, actions="compact")
    _, info = envs.reset(seed=0, options={"game": game})
    envs.action_space.seed(0)
    drawn = Counter(envs.action_space.sample().tolist())
    assert sorted(drawn) == info["action_mask"][0].nonzero()[0].tolist()
    assert 150 < min(drawn.values()) < max(drawn.values()) < 250


def test_seats_that_always_pass_are_truncated():
    envs = SingleAgentVectorEnv(2, opponents=lambda view: "pass", max_redeals=1, seat=0)
    envs.reset(seed=0)
    steps = [envs.step([0, 0]) for _ in range(2)]
    assert [step[3].tolist() for step in steps] == [[False, False], [True, True]]
    assert not steps[1][1].any() and not steps[1][2].any()


def test_the_learner_never_moves_for_an_opponent_that_failed():
    envs = SingleAgentVectorEnv(2, bidding=False, seat=0, opponents=lambda view: "bid 1")
    envs.reset(seed=0)
    with pytest.raises(IllegalMoveError, match="the opponent at seat 1"):
        envs.step(envs.action_space.sample())
    with pytest.raises(IllegalMoveError, match="reset"):
        envs.step([0, 0])
    envs.reset()
    assert envs.view(0).history == ()


def test_each_game_is_rendered():
    envs = gymnasium.make_vec(ID, 2, render_mode="ansi")
    envs.reset(seed=0)
    assert [envs.game(index).hands[0] in text for index, text in enumerate(envs.render())] == [True, True]


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: SingleAgentVectorEnv(0),
        lambda: SingleAgentVectorEnv(100_000),  # its masks would take 2.8 GB a step
        lambda: SingleAgentVectorEnv(2, actions="small"),
        lambda: SingleAgentVectorEnv(2, autoreset_mode="never"),
        lambda: SingleAgentVectorEnv(2).step([0, 0]),
        lambda: SingleAgentVectorEnv(2).action_masks(),
        lambda: SingleAgentVectorEnv(2).reset(seed=[1]),
        lambda: SingleAgentVectorEnv(2).reset(seed=[1, -1]),
        lambda: SingleAgentVectorEnv(2).reset(seed=0.5),
        lambda: SingleAgentVectorEnv(2).reset(options={"reset_mask": np.array([True, False])}),
        lambda: SingleAgentVectorEnv(2, seat=1).reset(options={"game": Game.from_position(["3", "4"])}),
    ],
)
def test_misuse_is_explained(misuse):
    with pytest.raises(InputError):
        misuse()


def test_vector_observation_wrappers_accept_it():
    envs = gymnasium.wrappers.vector.NormalizeObservation(
        gymnasium.make_vec(ID, 2, autoreset_mode="NextStep")
    )
    envs.reset(seed=0)
    observations = envs.step(envs.action_space.sample())[0]
    assert observations.shape == envs.observation_space.shape and observations.min() < 0 < observations.max()


def test_the_vector_environment_asks_its_opponents_in_batches():
    class Counting:
        def __init__(self):
            self.sizes = []

        def act(self, view):
            return self.act_batch([view])[0]

        def act_batch(self, views):
            self.sizes.append(len(views))
            return [view.legal_moves()[0] for view in views]

    agent = Counting()
    envs = SingleAgentVectorEnv(16, bidding=False, seat=1, opponents=agent.act)
    envs.reset(seed=0)
    envs.step(envs.action_space.sample())
    assert agent.sizes == [16, 16, 16]
