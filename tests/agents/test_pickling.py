"""Built-in agents go to other processes, as the opponents of a vector environment do."""

import pickle
from contextlib import closing

import gymnasium
import numpy as np
import pytest

from ddz_agents import load
from ddz_agents.specs.text import NAMES
from ddz_env import Game
from support import DATA, random_walk


@pytest.mark.parametrize("spec", [*NAMES, "sample:hard", "heuristic-bids:search:4:easy", DATA / "run-v1"])
def test_a_pickled_agent_makes_the_same_moves(spec):
    if spec == "rlcard-rule":
        pytest.importorskip("rlcard")
    agent, rules = load(spec), "wild" if spec == "hard" else "rlcard"
    views = [game.view() for game in random_walk(Game.deal(1, rules), 1)]
    views = views[-3:] if spec == "master" else views[::4]
    twin = pickle.loads(pickle.dumps(agent))
    assert list(map(twin.act, views)) == list(map(agent.act, views))


def test_a_trained_opponent_plays_in_a_spawned_process():
    options = {"id": "ddz/DouDizhu-v0", "opponents": load("hard"), "bidding": False, "seat": 2}
    here = gymnasium.make_vec(vectorization_mode="sync", **options)
    spawned = gymnasium.make_vec(vectorization_mode="async", vector_kwargs={"context": "spawn"}, **options)
    with closing(spawned):
        np.testing.assert_equal(spawned.reset(seed=0), here.reset(seed=0))
        for _ in range(20):
            actions = [mask.argmax() for mask in here.call("action_masks")]
            np.testing.assert_equal(spawned.step(actions), here.step(actions))
