from types import SimpleNamespace

import pytest

from ddz_agents import evaluate, load
from ddz_env import View, move_table
from ddz_env.game.knowledge import ROLES
from support import DATA, PRESETS, rows, shared_rows

SOURCES = [pytest.param(lambda name: rows(DATA / name), id="sample"), pytest.param(shared_rows, id="all")]


def decide(hand, to_beat="", role="landlord", author="farmer_up", cards_left=(9, 9, 9), rules="classic"):
    """The recorded rows hold all that the robot looks at, which is less than a whole view."""
    table = move_table(rules)
    view = SimpleNamespace(
        rules=table.rules,
        hand=hand,
        is_bidding=False,
        is_over=False,
        wild=None,
        turn=ROLES.index(role),
        landlord=0,
        seat=ROLES.index(role),
        cards_left=cards_left,
        to_beat=table[table.id(to_beat)] if to_beat else None,
        to_beat_seat=ROLES.index(author) if to_beat else None,
    )
    return load("heuristic").act(view).cards


@pytest.mark.parametrize("read", SOURCES)
def test_it_makes_the_original_robots_moves(read):
    for row in read("strategy-moves.jsonl"):
        assert (
            decide(row["hand"], row["to_beat"], row["role"], row["to_beat_role"], row["cards_left"])
            == row["move"]
        ), row


@pytest.mark.parametrize("read", SOURCES)
def test_it_makes_the_original_robots_bids(read):
    robot = load("heuristic")
    for row in read("strategy-bids.jsonl"):
        assert robot.act(View.for_bidding(row["hand"])).bid == row["bid"], row
        assert robot.act(View.for_bidding(row["hand"], bids=[2])).bid == (3 if row["bid"] == 3 else 0)


def test_the_four_repairs():
    assert (decide("33335"), decide("5BR"), decide("55BR"), decide("55BR", rules="rlcard")) == (
        "5",
        "5",
        "55BR",
        "55",
    )
    assert decide("33337777") == "3333"
    assert decide("3888999", "4555", cards_left=(7, 2, 9)) == "3999"
    assert decide("777888BR", "33344456") == ""
    assert decide("777888BR", "33344456", rules="botzone") == "777888BR"
    assert decide("77778889", "33344456") == ""


def test_it_does_not_answer_a_plane_with_cards_that_form_another_kind_of_move():
    assert decide("34999TTT", "56777888", rules="classic,shuttles=true") == "34999TTT"
    assert decide("9999TTTT", "56777888") == ""
    assert decide("9999TTTT", "56777888", rules="classic,shuttles=true") == ""


@pytest.mark.parametrize("rules", PRESETS)
def test_it_never_moves_illegally(rules):
    assert evaluate("heuristic", "random", deals=60, rules=rules)["wp"] > 0.6  # an illegal move would raise
