"""Agents and the trainer under call and grab and the doublings."""

import json
import shutil

import numpy as np
import pytest

from ddz_agents import evaluate, load, train
from ddz_agents.custom.user_code import Parts
from ddz_agents.heuristic import wanted_bid
from ddz_agents.learning.networks import REWARD
from ddz_agents.learning.rewards import Rewards
from ddz_agents.policy.storage import read_policy
from ddz_agents.training.checkpoint import read_checkpoint
from ddz_agents.training.config import load_config
from ddz_env import BatchedEnv, Game, InputError, load_rules
from ddz_env.rules.cards import RANKS
from faulty_agents import CannotBid
from support import DATA, random_walk
from tiny_runs import tiny_run

NEW = ("happy", "competitive")


def before_play(rules, games=40):
    return [
        each.view()
        for seed in range(games)
        for each in random_walk(Game.deal(seed, rules), seed)
        if each.is_bidding
    ]


def test_the_heuristic_calls_when_it_would_bid_grabs_at_three_and_never_doubles():
    words = set()
    for view in before_play("happy", 150):
        bid = wanted_bid(tuple(map(view.hand.count, RANKS))) if view.phase == "bidding" else 0
        words.add(word := str(load("heuristic").act(view)))
        assert word == ("grab" if view.bid and bid == 3 else "call" if bid and not view.bid else "pass")
    assert words == {"pass", "call", "grab"}


@pytest.mark.parametrize("rules", NEW)
def test_a_policy_gets_the_heuristics_words_where_it_has_learned_none(rules):
    policy, heuristic, views = load(DATA / "run-v1"), load("heuristic"), before_play(rules)
    same = np.array(
        [move == heuristic.act(view) for view, move in zip(views, policy.act_batch(views), strict=True)]
    )
    has_learned = np.array([view.phase == "bidding" and rules == "competitive" for view in views])
    assert same[~has_learned].all() and same.all() == (rules == "happy")
    assert policy.rank(views[-1])[0] == (heuristic.act(views[-1]), 1)


@pytest.mark.parametrize("rules", NEW)
@pytest.mark.parametrize("agent", ["random", "pretrained", "rlcard-rule", CannotBid()])
def test_every_agent_can_sit_down(rules, agent):
    if agent == "rlcard-rule":
        pytest.importorskip("rlcard")
    result = evaluate(agent, deals=4, rules=rules)
    assert (result["games"], result["abandoned"]) == (24, 0)


def test_the_arena_says_how_each_word_paid(printed):
    result = json.loads(
        printed("evaluate", "random", "--rules", "happy", "--deals", 20, "--workers", 1, "--json")
    )
    assert list(result["agents"]["random"]["bids"]) == [
        "pass",
        "call",
        "grab",
        "no double",
        "double",
        "super double",
    ]


@pytest.mark.parametrize("rules", ["classic", *NEW])
def test_the_discounts_multiply_out_to_each_seats_own_score(rules):
    rewards = Rewards(load_config("smoke", {"objective": "score"}), load_rules(rules), Parts())
    envs, rng = BatchedEnv(64, rules, max_redeals=0), np.random.default_rng(0)
    batch, weight, live, ratios = envs.reset(seed=0), np.ones((64, 3)), np.ones(64, bool), []
    while live.any():
        batch, reward, discount = rewards.step(envs, batch.random_actions(rng), played=True)
        ended = live & batch.terminated
        ratios += (weight[ended] * reward[ended, REWARD] / batch.reward[ended]).ravel().tolist()
        weight *= discount[:, REWARD]
        live &= ~(batch.terminated | batch.truncated)
        assert discount.max() < 4
    assert len(ratios) > 100 and ratios == pytest.approx([ratios[0]] * len(ratios), rel=1e-5)


def test_one_run_mixes_rule_sets_and_resumes_with_all_their_games(tmp_path):
    rules = ["classic", "happy", {"base": "competitive", "no_shuffle": True}]
    run = tiny_run(tmp_path, rules=rules, games=100, horizon=2, steps=200)
    header = read_policy(run / "policy.safetensors").header
    assert header.features == "ddz-3+auction" and header.rules[:2] == rules[:2]
    assert header.skills == (
        "bid",
        "call and grab",
        "double farmers first",
        "double together",
        "super double",
    )
    assert load_config(run / "config.toml").rules == tuple(map(load_rules, rules))
    resumed = read_checkpoint(tiny_run(run, resume=True, games=100, steps=400) / "checkpoint.safetensors")[1]
    whole = tiny_run(tmp_path / "whole", rules=rules, games=100, horizon=2, steps=400)
    assert np.array_equal(resumed["games.0"], read_checkpoint(whole / "checkpoint.safetensors")[1]["games.0"])


def test_fine_tuning_under_new_rules_starts_from_the_same_card_play(tmp_path):
    run = tiny_run(tmp_path / "new", init=DATA / "run-v1", rules="happy", features="ddz-2", steps=1)
    header, view = read_policy(run / "policy.safetensors").header, Game.deal(0, "happy", bidding=False).view()
    assert header.features == "ddz-2+auction" and {"bid", "call and grab"} < {*header.skills}
    assert dict(load(run).rank(view)) == pytest.approx(dict(load(DATA / "run-v1").rank(view)), rel=1e-3)
    old = shutil.copytree(DATA / "run-v1", tmp_path / "old")
    with pytest.raises(InputError, match="--init"):
        train(out=old, resume=True, rules="happy", steps=10**6, ranks=1)


def test_advice_in_every_phase(printed):
    game = Game.deal(1, "happy", first_bidder=0)
    for word in ("call", "grab", "pass", "grab", "double"):
        game.play(word)
    flags = "--hand", game.view().hand, "--rules", "happy", "--bottom", game.bottom
    assert "to double as farmer_up" in printed(
        "advise", *flags, "--role", "bidder", "--bids", "叫地主,抢地主,不抢,抢", "?"
    )
    game.play("super double"), game.play("pass")
    words = "--bids", "call", "grab", "pass", "grab", "double super double pass"
    advice = json.loads(
        printed("advise", *flags, "--hand", game.view().hand, "--role", "地主", *words, "--json")
    )
    assert advice["win_chance"] == load("pretrained").win_chance(game.view())
