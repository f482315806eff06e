import hashlib
import json
from itertools import pairwise

import numpy as np
import pytest
import safetensors
import safetensors.torch
import torch
from hypothesis import given

from ddz_agents import evaluate, load
from ddz_agents.features.assumptions import ANY_KICKERS
from ddz_agents.features.plan import new_splits, plan
from ddz_agents.features.positions import Positions
from ddz_agents.features.sets import FEATURE_SETS
from ddz_agents.learning import networks
from ddz_agents.learning.networks import PolicyNetwork
from ddz_agents.learning.scoring import score_moves, score_moves_in_torch
from ddz_agents.learning.sparse_gradients import without_negligible
from ddz_agents.policy.own_network import Inputs, load_weights
from ddz_agents.policy.storage import read_policy
from ddz_agents.specs.loading import policy_file
from ddz_env import BatchedEnv, Game, InputError
from ddz_env.envs.batched import state_records
from ddz_env.rules.cards import parse_cards
from support import DATA, PRESETS, games_in_progress, random_walk

PRETRAINED = policy_file("pretrained-1")
RELEASED = DATA / "run-v1" / "policy.safetensors"


def some_views(games, rules="classic"):
    return [game.view() for seed in range(games) for game in random_walk(Game.deal(seed, rules), seed)]


@pytest.mark.parametrize(
    ("hand", "moves"),
    [
        ("", 0),
        ("34567", 1),
        ("3456789TJQKA2BR", 3),
        ("33344456", 1),
        ("3455667789", 2),
        ("334455667", 2),
        ("33335", 2),
    ],
)
def test_fewest_moves(hand, moves):
    assert plan(parse_cards(hand), 0, ANY_KICKERS, new_splits())[0] == moves


@pytest.mark.parametrize(("dtype", "rounding"), [(torch.float32, 1e-5), (torch.bfloat16, 2**-7)])
def test_the_fused_scores_and_their_gradients_equal_torchs(dtype, rounding):
    """Both sum in float32, so a gradient differs by its last bit at most, and a logit not even by that."""
    torch.manual_seed(0)
    offsets = np.array([0, 1, 4, 200])
    inputs = [torch.randn(rows, 64).to(dtype).requires_grad_() for rows in (203, 3, 3)]
    upstream, results = torch.randn(200), []
    for score in (score_moves, score_moves_in_torch):
        logits = score(*inputs, offsets)
        results.append([logits, *torch.autograd.grad(logits, inputs, upstream)])
    torch.testing.assert_close(results[0][0], results[1][0], atol=1e-4, rtol=0)
    torch.testing.assert_close(*results, atol=1e-4, rtol=rounding)


@pytest.mark.parametrize(
    ("layout", "width", "move_width", "dtype"),
    [("ddz-1", 128, 64, torch.int8), ("ddz-2+auction", 72, 100, torch.float32)],
)
def test_the_sparse_layers_and_their_gradients_equal_torchs(layout, width, move_width, dtype, monkeypatch):
    torch.manual_seed(0)
    positions = Positions.of(some_views(3, "happy"))
    inputs = Inputs(
        *(torch.tensor(each, dtype=dtype) for each in FEATURE_SETS[layout].encode(positions)), positions
    )
    network = PolicyNetwork(*FEATURE_SETS[layout].sizes[:2], width, 1, move_width)
    upstream = torch.rand(len(positions.legal)) + 0.5
    upstream[::3] *= -1
    upstream[::5] = 0  # the backward pass skips these

    def outputs_and_gradients(inputs):
        logits, wins, _ = network(inputs)
        return [logits, wins, *torch.autograd.grad(logits @ upstream + wins.sum(), network.parameters())]

    sparse = outputs_and_gradients(inputs)
    with torch.no_grad():
        sparse += network(inputs)[:2]
    monkeypatch.setattr(networks, "_is_sparse", lambda features: False)
    dense = outputs_and_gradients(Inputs(inputs.states.float(), inputs.moves.float(), positions))
    torch.testing.assert_close(sparse, dense + dense[:2], atol=1e-4, rtol=1e-4)


def test_negligible_gradients_are_dropped_without_changing_a_positions_sum():
    gradients = np.float32([2e-4, 0.5, 3e-4, -0.5005, 1e-6, -1e-6])
    kept = without_negligible(gradients, np.array([0, 4, 6]))
    assert kept == pytest.approx([0, 0.5, 0, -0.5, 1e-6, -1e-6], rel=1e-5)


@pytest.mark.parametrize(("layout", "digest"), [("ddz-1", "b941d22679ef"), ("ddz-2", "029174d97c9d")])
def test_a_feature_layout_never_changes(layout, digest):
    encoded = FEATURE_SETS[layout].encode(Positions.of(some_views(30, "botzone")))
    features = b"".join(each.tobytes() for each in encoded)
    assert hashlib.sha256(features).hexdigest()[:12] == digest


@pytest.mark.parametrize(("layout", "digest"), [("ddz-1", "0bd3b1ab5445"), ("ddz-2", "22cbe3fd0180")])
def test_the_critics_layout_never_changes(layout, digest):
    envs, rng, seen = BatchedEnv(16, "botzone", 0.5), np.random.default_rng(0), hashlib.sha256()
    batch = envs.reset(0)
    for _ in range(80):
        for array in FEATURE_SETS[layout].encode_open_hands(envs.table, state_records(envs)):
            seen.update(array.tobytes())
        batch = envs.step(batch.random_actions(rng))
    assert seen.hexdigest()[:12] == digest


VARIED_RULES = [
    "botzone,triple_kickers=singles",
    "competitive,no_shuffle=true,triple_kickers=none,fours_as_kickers=true",
    "wild,triple_kickers=pairs,four_kickers=none",
    "two-player,no_shuffle=true",
]


@pytest.mark.parametrize(
    ("name", "rule_sets", "digest"),
    [
        ("ddz-2+auction+order", ["happy", "competitive"], "546e3bbc90d5"),
        ("ddz-2+3+auction+order+wild+handicap", VARIED_RULES, "c3f335d213cc"),
        ("ddz-3+auction+order+wild+handicap", VARIED_RULES, "d25a94ce6322"),
    ],
)
def test_the_later_blocks_never_change(name, rule_sets, digest):
    layout, seen = FEATURE_SETS[name], hashlib.sha256()
    for rules in rule_sets:
        envs, rng = BatchedEnv(16, rules), np.random.default_rng(0)
        batch = envs.reset(0)
        for _ in range(80):
            for array in (
                *layout.encode(Positions.of(envs)),
                *layout.encode_open_hands(envs.table, state_records(envs)),
            ):
                seen.update(array.tobytes())
            batch = envs.step(batch.random_actions(rng))
    assert seen.hexdigest()[:12] == digest


def test_numpy_plays_the_network_that_torch_trains():
    stored, views = read_policy(PRETRAINED), some_views(5)
    header, layout, positions = stored.header, FEATURE_SETS[stored.header.features], Positions.of(views)
    network = PolicyNetwork(*layout.sizes[:2], header.width, header.depth, header.move_width)
    load_weights(network, stored.weights)
    with torch.no_grad():
        logits, wins, _ = network(
            Inputs(*(torch.tensor(each).float() for each in layout.encode(positions)), positions)
        )
    judged = load(PRETRAINED).judge(views)
    assert judged.logits == pytest.approx(logits.numpy(), abs=1e-3)
    undecided = [view.hand not in map(str, view.legal_moves()) for view in views]
    assert judged.win_chances[undecided] == pytest.approx(wins.sigmoid().numpy()[undecided], abs=1e-4)


def test_judging_a_batch_agrees_with_each_view(pretrained):
    envs = BatchedEnv(2100)  # more than one pass takes
    batch = envs.reset(seed=0)
    for _ in range(25):
        batch = envs.step(batch.random_actions(np.random.default_rng(0)))
    judged = pretrained.judge(envs)
    assert np.array_equal(judged.legal, batch.legal) and np.array_equal(judged.offsets, batch.offsets)
    for index in range(0, 2100, 30):
        view, own = envs.view(index), slice(*judged.offsets[index : index + 2])
        preferences = dict(zip(view.legal_moves(), judged.probabilities[own], strict=True))
        assert dict(pretrained.rank(view)) == pytest.approx(preferences, abs=1e-4)
        assert pretrained.win_chance(view) == pytest.approx(judged.win_chances[index], abs=1e-4)
        assert pretrained.act(view) == envs.table[judged.best_actions()[index]]
    assert len(pretrained.judge([]).win_chances) == 0


def test_a_released_policy_still_decides_as_it_did():
    policy, expected = load(RELEASED), json.loads((DATA / "policy-v1-moves.json").read_text())
    assert [str(policy.act(view)) for view in some_views(2)] == expected


@pytest.mark.parametrize("rules", ["wild", "two-player"])
def test_a_released_policy_for_the_variants_still_plays_as_it_did(rules):
    policy, game = load(DATA / "run-v1-variants"), Game.deal(0, rules, bidding=False)
    for expected in json.loads((DATA / "run-v1-variants" / "moves.json").read_text())[rules]:
        assert str(policy.act(game.view())) == expected
        game.play(expected)
    assert game.is_over


@pytest.fixture(scope="module")
def pretrained():
    return load("pretrained")


@given(games_in_progress())
def test_ranking_agrees_with_acting(pretrained, game):
    view = game.view()
    moves, preferences = zip(*pretrained.rank(view), strict=True)
    assert moves[0] == pretrained.act(view) and sorted(map(str, moves)) == sorted(
        map(str, view.legal_moves())
    )
    assert sum(preferences) == pytest.approx(1) and list(preferences) == sorted(preferences, reverse=True)
    assert 0 < pretrained.win_chance(view) <= 1


def test_the_other_moves_follow_the_logits_after_one_that_goes_out():
    endings = [Game.from_position([hand, "2"]).view() for hand in ("34567", "33344", "778899", "JJJJ55")]
    judged, reordered = load(RELEASED).judge(some_views(5) + endings), 0
    for index, (start, end) in enumerate(pairwise(judged.offsets)):
        first, *others = judged.best_first()[start:end]
        assert judged.legal[first] == judged.best_actions()[index]
        assert sorted([first, *others]) == list(range(start, end))
        assert (np.diff(judged.logits[others]) <= 0).all()
        reordered += judged.probabilities[first] == 1 and others != sorted(others)
    assert reordered >= 3


def test_a_batch_decides_as_single_views_do_and_always_goes_out():
    policy, views = load(RELEASED), some_views(15)
    moves = policy.act_batch(views)
    assert moves == [policy.act(view) for view in views]
    last = [
        (view, move)
        for view, move in zip(views, moves, strict=True)
        if view.hand in map(str, view.legal_moves())
    ]
    assert len(last) >= 15 and all(move.cards == view.hand for view, move in last)


def test_there_is_nothing_to_decide_off_turn(pretrained):
    with pytest.raises(InputError, match="another seat"):
        pretrained.act(Game.deal(0, bidding=False).view(1))


@pytest.mark.parametrize("rules", PRESETS)
def test_the_shipped_robot_is_strong_under_every_preset(pretrained, rules):
    assert evaluate(pretrained, deals=250, rules=rules, bidding=False)["wp"] > 0.75


def test_the_shipped_robot_is_a_small_file(pretrained):
    assert pretrained.path.stat().st_size < 10_000_000


def rewritten(header=(), **tensors):
    with safetensors.safe_open(RELEASED, "pt") as file:
        values = json.loads(file.metadata()["ddz-policy"]) | dict(header)
    return safetensors.torch.save(
        safetensors.torch.load_file(RELEASED) | tensors, {"ddz-policy": json.dumps(values)}
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: RELEASED.read_bytes()[:-100], "truncated"),
        (lambda: b"", "truncated"),
        (lambda: b"\x80\x04K\x01.", "not a ddz policy"),
        (lambda: safetensors.torch.save({"weight": torch.zeros(1)}), "not a ddz policy"),
        (lambda: rewritten({"version": 2}), "version 2 is unknown"),
        (lambda: rewritten({"features": "other"}), "features 'other'"),
        (lambda: rewritten({"features": "ddz-2"}), "do not fit"),
        (lambda: rewritten(**{"move.weight": torch.tensor(0.0)}), "do not fit"),
        (lambda: rewritten({"width": 64}), "do not fit"),
        (lambda: rewritten({"width": 10**9}), "width"),
        (lambda: rewritten(**{"win.bias": torch.tensor([np.nan])}), "not finite"),
    ],
)
def test_a_bad_policy_file_is_refused(tmp_path, content, cause):
    (tmp_path / "policy.safetensors").write_bytes(content())
    with pytest.raises(InputError, match=cause):
        load(tmp_path)
