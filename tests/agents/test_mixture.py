import shutil
from collections import Counter
from itertools import pairwise

import pytest

from ddz_agents import exploit, train
from ddz_agents.learning.mixture import EVERY_KIND, ODDS, REDRAW_BATCHES, draw_rules, drawn_rule_sets
from ddz_agents.policy.skills import skills_under
from ddz_agents.policy.storage import read_policy
from ddz_agents.training.checkpoint import read_checkpoint
from ddz_env import InputError, Rules
from support import DATA
from tiny_runs import tiny_run


def test_the_draws_have_every_value_of_every_option():
    draws = [draw_rules(seed) for seed in range(400)]
    counts = Counter(pair for rules in draws for pair in rules)
    assert set(ODDS) == set(Rules.model_fields) and len(set(draws)) > 380
    assert min(counts[option, value] for option, odds in ODDS.items() for value in odds) > 20
    assert set().union(*map(skills_under, draws)) == set().union(*map(skills_under, EVERY_KIND))


def test_one_drawn_rule_set_is_replaced_at_a_time():
    steps = [drawn_rule_sets(3, 0, batches) for batches in range(3 * REDRAW_BATCHES + 1)]
    changes = [len(set(after) - set(before)) for before, after in pairwise(steps)]
    assert changes == 3 * [*[0] * (REDRAW_BATCHES - 1), 1] and not set(steps[0]) & set(steps[-1])


def test_a_run_over_drawn_rules_resumes_exactly(tmp_path):
    options = {"drawn_rules": 2, "games": 24, "horizon": 2, "ranks": 1, "quiet": True, "guard": False}
    options |= {"final_rate_share": 1, "entropy": 0.1, "final_entropy": 0.1, "calibration_games": 0}
    batch = 24 * 2
    whole = train("smoke", out=tmp_path / "whole", steps=9 * batch, **options)
    train("smoke", out=tmp_path / "parts", steps=5 * batch, **options)
    parts = train(out=tmp_path / "parts", resume=True, steps=9 * batch, quiet=True)
    (header, first), (_, second) = (read_checkpoint(run / "checkpoint.safetensors") for run in (whole, parts))
    assert all((first[name] == second[name]).all() for name in first)
    assert list(map(Rules.model_validate, header.rules[1:])) == drawn_rule_sets(2, 0, batches=9)
    policy = read_policy(whole / "policy.safetensors").header
    assert policy.features == "ddz-3+auction+wild+handicap" and policy.drawn_rules == 2
    assert "grab in turn" in policy.skills


def test_a_run_has_eight_rule_sets_at_most(tmp_path):
    with pytest.raises(InputError, match="8 rule sets at most"):
        train("mixture", out=tmp_path, drawn_rules=5)


def test_a_stored_run_over_drawn_rules_resumes(tmp_path):
    run = shutil.copytree(DATA / "run-v1-mixture", tmp_path / "run")
    before = read_policy(run / "policy.safetensors").header
    train(out=run, resume=True, steps=before.choices + 1, quiet=True)
    after = read_policy(run / "policy.safetensors").header
    assert after.choices > before.choices and after.drawn_rules == 1 and after.avoids_losses


def test_a_callback_sees_the_last_games_of_a_rule_set_that_is_replaced(tmp_path):
    seen = []
    options = {"drawn_rules": 1, "games": 64, "steps": 64 * 8 * REDRAW_BATCHES, "guard": False}
    tiny_run(tmp_path, callback=lambda report: seen.append({game.rules for game in report.games}), **options)
    assert seen[-1] == {Rules(), *drawn_rule_sets(1, 0)}


def test_a_best_response_is_not_trained_under_drawn_rules(tmp_path):
    with pytest.raises(InputError, match="remove drawn_rules"):
        exploit("easy", config="mixture", rules="classic", out=tmp_path / "run")
