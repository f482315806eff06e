"""Features, training and the shipped robot under wild cards."""

import hashlib

import numpy as np
import pytest

from ddz_agents import evaluate, load, train
from ddz_agents.features.assumptions import ANY_KICKERS
from ddz_agents.features.plan import new_splits, plan
from ddz_agents.features.positions import Positions
from ddz_agents.features.sets import FEATURE_SETS
from ddz_agents.policy.storage import read_policy
from ddz_env import BatchedEnv, Game
from ddz_env.rules.cards import parse_cards


def views_under(rules, turns):
    envs, rng = BatchedEnv(40, rules, 0.3), np.random.default_rng(0)
    batch = envs.reset(0)
    for _ in range(turns):
        batch = envs.step(batch.random_actions(rng))
    return [envs.view(index) for index in range(40)]


@pytest.mark.parametrize(
    ("hand", "with_wilds", "without"),
    [
        ("34562", 1, 5),  # it completes a straight
        ("3468922", 1, 6),  # two fill gaps
        ("334452", 1, 4),  # a pair chain
        ("3392", 1, 3),  # a triple, which carries the 9
        ("32", 1, 2),
        ("B2", 2, 2),
        ("2222", 1, 1),
    ],
)
def test_the_plan_spends_wilds(hand, with_wilds, without):
    cards = parse_cards(hand)
    assert [plan(cards, wild, ANY_KICKERS, new_splits())[0] for wild in (parse_cards("2"), 0)] == [
        with_wilds,
        without,
    ]


def test_a_positions_features_do_not_depend_on_the_rest_of_its_batch():
    views = views_under("wild", 5)
    for name in ("ddz-2", "ddz-2+auction+order+wild"):
        together = FEATURE_SETS[name].encode(Positions.of(views))
        apart = [FEATURE_SETS[name].encode(Positions.of([view])) for view in views]
        for got, parts in zip(together, zip(*apart, strict=True), strict=True):
            assert np.array_equal(got, np.concatenate(parts))


def test_the_wild_layout_never_changes():
    layout, views = FEATURE_SETS["ddz-2+auction+order+wild"], views_under("wild", 5) + views_under("wild", 14)
    seen = b"".join(each.tobytes() for each in layout.encode(Positions.of(views)))
    assert hashlib.sha256(seen).hexdigest()[:12] == "d6deb978584e"


def test_without_wilds_the_layout_only_adds_zeros():
    positions = Positions.of(views_under("happy", 6))
    for plain, wild in zip(
        *(FEATURE_SETS[name].encode(positions) for name in ("ddz-2", "ddz-2+wild")), strict=True
    ):
        assert np.array_equal(wild[:, : plain.shape[1]], plain) and not wild[:, plain.shape[1] :].any()


def test_the_shipped_robot_beats_one_that_never_learned_wilds():
    result = evaluate("hard", "pretrained-1", rules="wild", bidding=False, deals=150)
    assert result["wp"] - result["wp_ci"] > 0.5


def test_a_run_takes_the_features_that_its_rules_need(tmp_path):
    sizes = {"steps": 512, "games": 64, "check_deals": 10, "calibration_games": 0, "ranks": 1, "quiet": True}
    fresh = train("smoke", out=tmp_path / "fresh", rules="wild", opponents=["heuristic"], **sizes)
    assert read_policy(fresh / "policy.safetensors").header.features == "ddz-3+auction+wild"
    assert load(fresh).act(Game.deal(0, "wild", bidding=False).view())
