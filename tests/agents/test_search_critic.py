"""A search ends its rollouts early with the policy's critic, where that critic can be trusted."""

import shutil

import numpy as np
import pytest

from ddz_agents import load, train
from ddz_agents.features.positions import Positions
from ddz_agents.policy.critic import Critic
from ddz_agents.search import rollouts
from ddz_agents.search.estimates import rounds
from ddz_agents.search.rollouts import look_ahead, roll_out, values_in_wins
from ddz_agents.specs.loading import ROBOTS
from ddz_env import BatchedEnv, Game, load_rules
from ddz_env.envs.batched import state_records
from support import DATA

TINY = {"steps": 300, "games": 16, "width": 64, "critic_width": 64, "ranks": 1, "quiet": True}


def games_after(policy, rules, turns):
    """Half of the players bomb whenever they can, so that many of the stakes have already doubled."""
    for seed in range(60):
        game = Game.deal(seed, rules, bidding=False)
        while len(game.history) < turns + seed % 3 and not game.is_over:
            last = game.legal_moves()[-1]
            game.play(last if seed % 2 and last.kind in ("bomb", "rocket") else policy.act(game.view()))
        if not game.is_over:
            yield game


@pytest.mark.parametrize("rules", ["classic", "happy,no_shuffle=true", "wild", "two-player"])
def test_the_critic_predicts_what_whole_rollouts_find(rules, monkeypatch):
    monkeypatch.setattr(rollouts, "HORIZON", 1)
    search, rng, said, found = load("master"), np.random.default_rng(0), [], []
    for game in games_after(search.policy, rules, 5):
        view, deal = game.view(), state_records(BatchedEnv.from_games([game]))
        moves = [search.policy.act(view)]
        wins, values = look_ahead(search.policy, search.critic, view, deal, moves)
        said.append([wins.mean(), (values - wins).mean()])
        wins, scores = roll_out(search.policy, Positions.of([view]), deal.repeat(16), moves, rng)
        found.append([wins.mean(), (values_in_wins(scores, view) - wins).mean()])
    (wins, bonuses), (true_wins, true_bonuses) = np.array(said).T, np.array(found).T
    assert np.corrcoef(wins, true_wins)[0, 1] > 0.75 and np.abs(wins - true_wins).max() > 0.05
    assert np.polyfit(bonuses, true_bonuses, 1)[0] == pytest.approx(1, abs=0.35)


def test_a_run_asks_its_critic_only_under_the_rules_that_it_learned(tmp_path, monkeypatch):
    search, asked = load(f"search:2:{train(out=tmp_path, rules='happy', **TINY).path}"), set()
    monkeypatch.setattr(
        Critic, "__call__", lambda *args, real=Critic.__call__: asked.add(args[1].rules) or real(*args)
    )
    for rules in ("happy", "happy,doubling=none", "happy,no_shuffle=true", "rlcard,triple_kickers=none"):
        search.act(Game.deal(0, rules, bidding=False).view())
    assert asked == {load_rules("happy"), load_rules("happy,doubling=none")}


@pytest.mark.parametrize("options", [{"objective": "wins"}, {"gamma": 0.9}, {"opponents": ["heuristic"]}])
def test_a_critic_that_predicts_something_else_is_not_used(tmp_path, options):
    train(out=tmp_path, **TINY, **options)
    assert (tmp_path / "critic.safetensors").is_file() and load(f"search:{tmp_path}").critic is None


def test_the_critic_of_another_policy_is_not_used(tmp_path):
    run = shutil.copytree(DATA / "run-v1", tmp_path / "run")
    shutil.copy(ROBOTS / "pretrained" / "critic.safetensors", run)
    assert load(f"search:{run}").critic is None and load("master").critic is not None


@pytest.mark.parametrize(
    ("deals", "sizes"),
    [(5, [5]), (48, [24, 24]), (144, [24, 24, 48, 48]), (400, [24, 24, 48, 96, 96, 96, 16])],
)
def test_the_rounds_start_small_and_spend_the_whole_budget(deals, sizes):
    assert list(rounds(deals)) == sizes
