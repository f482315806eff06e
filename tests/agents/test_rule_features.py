"""The layout `ddz-3` tells the rules, and its plans and risks follow them. Older layouts do neither."""

import numpy as np
import pytest

from ddz_agents import encode, encode_open_hands, load
from ddz_agents.features import numeric, options
from ddz_agents.features.assumptions import NO_SHUFFLE_CLUMPING
from ddz_agents.features.plan import slot
from ddz_agents.features.risk import BOMBS, CERTAIN, estimate_risks, new_risks
from ddz_agents.features.sets import FEATURE_SETS, NUMERIC
from ddz_agents.learning.mixture import draw_rules
from ddz_agents.policy.storage import read_policy
from ddz_env import BatchedEnv, Game, Rules
from ddz_env.envs.batched import state_records
from ddz_env.rules.cards import DECK, count_bombs
from runtime import positions, random_policy
from tiny_runs import tiny_run


def numeric_fields(view, features):
    """The numeric block's fields for the position, and for each move by its text."""
    layout, encoded = FEATURE_SETS[features], encode([view], features)

    def fields(row, kind, names):
        block = row[np.searchsorted(layout.kept[kind], getattr(layout.starts[NUMERIC], kind)) :]
        return {name: block[names[name]].tolist() for name in names.fields}

    moves = zip(map(str, view.legal_moves()), encoded.moves, strict=True)
    return fields(encoded.states[0], "state", numeric.STATE), {
        move: fields(row, "move", numeric.MOVE) for move, row in moves
    }


@pytest.mark.parametrize(("kickers", "fewest"), [("both", 3), ("singles", 4), ("pairs", 3), ("none", 5)])
def test_a_plan_gives_triples_only_the_kickers_that_the_rules_allow(kickers, fewest):
    view = Game.from_position(["3355777999K", "4", "6"], rules=f"triple_kickers={kickers}").view()
    for features, expected in (("ddz-3", fewest), ("ddz-2+3", 3)):
        state = numeric_fields(view, features)[0]
        assert state["prospects"][numeric.PROSPECTS.at.fewest] == state["moves"][0] == expected


def test_the_risks_without_a_shuffle_are_near_the_share_of_deals():
    envs, risks, errors = BatchedEnv(1500, "no_shuffle=true"), new_risks(1)[0], []
    envs.reset(0)
    for own, rival, _ in state_records(envs)["hands"].tolist():
        truth = [count_bombs(rival), any(rival >> 4 * rank & 15 >= 3 for rank in (11, 12))]
        for clumping in (0.0, NO_SHUFFLE_CLUMPING):
            estimate_risks(risks, own, 0, DECK - own, 17, clumping)
            errors.append(risks[[BOMBS, slot(3, 1, 10)]] / CERTAIN - truth)
    shuffled, clumped = np.abs(np.reshape(errors, (-1, 2, 2)).mean(0))
    assert (clumped < shuffled / 2).all()


def test_the_numbers_of_a_move():
    view = Game.from_position(["599KK2", "A", "46J"], to_beat="7", to_beat_seat=2).view()
    state, moves = numeric_fields(view, "ddz-3")
    assert state["tops"][:6] == [1, 0, 0, 1, 2, 0] and state["opponent"] == [1, 0, 0, 0, 0, 0, 1]
    assert not any(state["partner"])
    assert (
        moves["2"]["holds"][0] == 8
        and moves["2"]["lets_out"] == [0, 0]
        and moves["2"]["planned"] == [1, 1, 0]
    )
    assert moves["K"]["lets_out"] == [2, 0]  # the next seat's card is the ace in one deal of four
    assert moves["9"]["breaks"] == [1, 0, 0] and moves["9"]["higher"] == [2] and moves["9"]["lower"] == [1]


def test_only_the_new_layouts_tell_the_options():
    assert not options.columns_under(Rules()).any()
    told = {option for option, _ in options.COLUMNS.values()}
    assert told | {"wild_cards", "players"} == set(Rules.model_fields)
    rule_sets = {
        draw_rules(seed).model_copy(update={"wild_cards": False, "players": 3}) for seed in range(300)
    }
    assert len({options.columns_under(rules).tobytes() for rules in rule_sets}) == len(rule_sets)

    games = [BatchedEnv(4, rules) for rules in ("classic", "all_pass=first_bidder")]
    for envs in games:
        envs.reset(0)
    for features, changes in (("ddz-2", 0), ("ddz-3", 4)):
        assert np.subtract(*(encode(envs, features).states for envs in games)).astype(bool).sum() == changes
        assert (
            np.subtract(*(encode_open_hands(envs, features) for envs in games)).astype(bool).sum() == changes
        )


@pytest.mark.parametrize(
    ("parent", "asked", "grown"),
    [
        ("ddz-1+order", {}, "ddz-2+3+auction+order"),
        ("ddz-2+auction", {"features": "ddz-2"}, "ddz-2+auction"),
        ("ddz-3+order", {}, "ddz-3+auction+order"),
        ("ddz-3", {"features": "ddz-2+order"}, "ddz-3+auction+order"),
    ],
)
def test_a_run_starts_out_playing_exactly_as_its_parent_does(tmp_path, parent, asked, grown):
    rules, stored = "happy,no_shuffle=true,triple_kickers=none", random_policy(parent)
    (tmp_path / "parent.safetensors").write_bytes(stored.content())
    run = tiny_run(tmp_path / "run", init=tmp_path / "parent.safetensors", rules=rules, **asked)
    assert read_policy(run / "policy.safetensors").header.features == grown
    views = [view for view, _ in positions(rules, 100)]
    before, after = (load(each).judge(views).logits for each in (tmp_path / "parent.safetensors", run))
    assert np.allclose(before, after, atol=1e-4)
