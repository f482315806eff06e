"""What the features of risk and the clues mean. `test_policy.py` pins their values."""

import numba
import numpy as np
import pytest

from ddz_agents.features.actor import RISK_STATE, STATE
from ddz_agents.features.assumptions import ANY_KICKERS
from ddz_agents.features.clues import CLUES
from ddz_agents.features.order import ORDER, PLAY
from ddz_agents.features.plan import keep_sparing, list_splits, new_splits, slot
from ddz_agents.features.positions import TURN, Positions
from ddz_agents.features.risk import (
    CERTAIN,
    estimate_risks,
    exact_risks,
    new_risks,
    safest_plan,
    weigh_chains,
)
from ddz_agents.features.sets import FEATURE_SETS
from ddz_env import Game, View, legal_moves
from ddz_env.rules.cards import RANKS, count_cards, parse_cards

BODIES = ["5", "K", "2", "55", "QQ", "666", "34567", "456789", "334455", "444555"]


def slot_of(body):
    length = len(set(body))
    return slot(len(body) // length, length, RANKS.index(body[0]))


def outranks(hand, body):
    return any(
        len(set(move.cards)) == len(set(body)) and len(move.cards) == len(body) and move.cards != "BR"
        for move in legal_moves(hand, body)
    )


@pytest.mark.parametrize("body", BODIES)
def test_open_risks_agree_with_the_legal_moves(body):
    risks, seen = new_risks(1)[0], set()
    for seed in range(150):
        game = Game.deal(seed, bidding=False)
        rivals = game.view(0).hand, game.view(1).hand[: seed % 17]
        exact_risks(risks, parse_cards(body), *map(parse_cards, rivals))
        assert risks[slot_of(body)] == CERTAIN * any(outranks(hand, body) for hand in rivals)
        seen.add(risks[slot_of(body)])
    assert CERTAIN in seen


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize(("known", "drawn"), [("", 1), ("", 6), ("8A", 11)])
def test_estimated_risks_are_near_the_share_of_draws(body, known, drawn):
    pool, rng, risks = "3566777889999TTTJJQKKAA2B", np.random.default_rng(0), new_risks(1)[0]
    estimate_risks(risks, parse_cards(body), parse_cards(known), parse_cards(pool), len(known) + drawn, 0.0)
    draws = [known + "".join(rng.choice(list(pool), drawn, replace=False)) for _ in range(500)]
    assert risks[slot_of(body)] / CERTAIN == pytest.approx(
        np.mean([outranks(hand, body) for hand in draws]), abs=0.1
    )


@pytest.mark.parametrize(
    ("hand", "rival", "losers", "winners", "moves"),
    [
        ("32", "A", 0, 1, 2),  # the 3 goes last
        ("342", "A", 1, 1, 3),
        ("34999", "A", 0, 0, 2),  # the triple carries one
        ("345679", "A", 0, 0, 2),
        ("345679", "6789T", 1, 0, 2),
        ("3TJQKA", "6789T", 0, 0, 2),
        ("345555", "A", 1, 1, 3),
    ],
)
def test_the_safest_plan(hand, rival, losers, winners, moves):
    risks = new_risks(1)[0]
    exact_risks(risks, parse_cards(hand), parse_cards(rival), 0)
    splits = new_splits()
    count = keep_sparing(splits, list_splits(parse_cards(hand), 0, splits), 0)
    weigh_chains(splits, count, risks)
    assert safest_plan(splits, count, 0, 0, ANY_KICKERS, risks) == (losers, winners, moves)


def test_clues_mark_the_ranks_that_a_seat_went_past():
    view = View.from_history("334466778899JJKKA2B", ["5", "9", "Q"], landlord=0)
    states, _ = FEATURE_SETS["ddz-2"].encode(Positions.of([view]))
    seats = states[0, STATE.size :][RISK_STATE["clues"]].reshape(2, -1)
    skipped = ["".join(RANKS[at] for at in seat[CLUES["skipped_singles"]].nonzero()[0]) for seat in seats]
    assert skipped == ["678", "TJ"]
    assert seats[:, CLUES.at.overtook].tolist() == [0, 1]


def test_the_order_of_each_other_seats_plays():
    view = View.from_history(
        "4466778899JJKKAA2B", ["3", "5", "pass", "T", "Q", "pass", "pass", "5553", "pass"]
    )
    states, _ = FEATURE_SETS["ddz-1+order"].encode(Positions.of([view]))
    following, previous = states[0, -2 * ORDER.size :].reshape(2, -1)
    plays = following[ORDER["latest"]].reshape(-1, PLAY.size)
    described = [
        (RANKS[play[PLAY["rank"]].argmax()], play[PLAY["kind"]].argmax(), play[-1]) for play in plays
    ]
    assert described == [("5", 2, 1), ("Q", 0, 0), ("5", 0, 0)]
    assert following[ORDER["kickers"]].nonzero()[0].tolist() == [0] and not previous.any()


def test_the_history_runs_back_from_the_latest_turn():
    view = View.from_history("334466778899JJKKA2B", ["5", "9", "pass"], landlord=0)
    rows = Positions.of([view]).history(4)[0]
    assert [[RANKS[at] for at in row[TURN["cards"]].nonzero()[0]] for row in rows] == [[], ["9"], ["5"], []]
    assert rows[:, TURN.at.passed :].tolist() == [[1, 0, 0, 1], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]]


def test_a_count_of_cards_can_be_compared_in_compiled_code():
    is_small = numba.njit(lambda cards: count_cards(cards) <= 4)
    assert is_small(parse_cards("66R")) and not is_small(parse_cards("3366R"))
