"""The host as the referee."""

import pickle

import numpy as np
import pytest

from ddz_agents import analyse, load
from ddz_agents.policy.sampled import Sampled
from ddz_env import InputError, Kind, Position
from hosts import Host, NarrowHost, WideHost, hosted_positions, in_python, play_deals

HAND, LANDLORD = "344566899TJQKA22B", "3334455667789TJQKA2R"


def texts(moves):
    return [str(move) for move in moves]


def ending(hand, allowed, **fields):
    """The landlord holds `hand`, and the farmers a 3 and a 4."""
    deck = [*"3456789TJQKA2" * 4, "B", "R"]
    for card in hand + "34":
        deck.remove(card)
    played = "".join(deck)
    return Position(hand, role="landlord", played=played, left=[len(hand), 1, 1], allowed=allowed, **fields)


@pytest.mark.parametrize("host", [WideHost(), NarrowHost()], ids=["wide", "narrow"])
@pytest.mark.parametrize(
    ("spec", "deals"),
    [("hard", 15), ("heuristic", 15), ("random", 5), ("sample:easy", 5), ("search:8:hard", 2)],
)
def test_every_agent_makes_only_moves_that_the_host_allows(host, spec, deals):
    games = [game for pair in play_deals(host, in_python(load(spec)), range(deals)) for game in pair]
    assert any(play.is_foreign for _, log in games for play in log) == isinstance(host, WideHost)


def test_under_our_own_rules_the_list_changes_no_logit():
    views, fields = zip(*hosted_positions(Host(), 150), strict=True)
    plain = [Position(**given | {"allowed": None}).view() for given in fields]
    assert [view.legal_moves() for view in views] == [view.legal_moves() for view in plain]
    assert np.array_equal(load("hard").judge(views).logits, load("hard").judge(plain).logits)


def test_a_batch_may_mix_views_with_and_without_a_host():
    views = [view for view, _ in hosted_positions(WideHost(), 60)]
    views[::3] = [Position(LANDLORD).view()] * 20
    assert load("hard").act_batch(views) == [load("hard").act(view) for view in views]


def test_a_foreign_move_leaves_its_players_hand_and_must_be_answered():
    view = Position(HAND, moves="77778", allowed=["pass", "22 99", "不出"]).view()
    assert (view.to_beat.kind, view.to_beat.cards, view.to_beat_seat) == (Kind.FOREIGN, "77778", 0)
    assert (view.cards_left, view.played[0], view.bombs) == ((15, 17, 17), "77778", 0)
    assert view.history == ((0, view.to_beat),) and "7" not in view.unseen
    assert texts(view.legal_moves()) == ["pass", "9922"]
    assert pickle.loads(pickle.dumps(view)) == view != Position(HAND, moves="77778", allowed="pass").view()


def test_a_move_that_does_not_beat_ours_and_a_leaders_pass_are_taken_on_trust():
    view = Position(HAND[1:], moves="KK,3,pass,77", allowed="pass,5").view()
    assert (str(view.to_beat), view.role) == ("77", "farmer_down")
    view = Position(HAND, moves=["pass"] * 301, allowed="pass,3").view()
    assert (view.to_beat, view.role, view.history) == (None, "farmer_down", ())
    assert str(analyse(view, deals=4).best.move) in ("pass", "3")


def test_a_foreign_move_to_beat_needs_no_history():
    fields = {"role": "farmer_up", "played": "77778//", "left": [15, 17, 17], "to_beat_by": "landlord"}
    view = Position(HAND, to_beat="77778", allowed="pass", **fields).view()
    whole = Position(HAND, moves="77778,pass", allowed="pass").view()
    assert (view.to_beat, view.history, view.played) == (whole.to_beat, whole.history, whole.played)


@pytest.mark.parametrize("spec", ["hard", "master", "sample:5:hard", "heuristic"])
def test_a_foreign_move_is_played_if_it_goes_out_or_is_all_there_is(spec):
    agent = load(spec)
    assert str(agent.act(ending("77778", "7,8,77,7777,77778").view())) == "77778"
    assert str(agent.act(Position(LANDLORD, allowed="3344").view())) == "3344"


def test_the_heuristic_goes_out_with_an_allowed_reply():
    view = Position(
        "3344",
        role="landlord",
        played="5555666677778888 9",
        left=[4, 17, 16],
        to_beat="9",
        allowed="pass,3344",
    )
    assert str(load("heuristic").act(view.view())) == "3344"


def test_a_move_that_is_respelled_has_the_index_of_its_entry():
    view = Position(
        "34555689TTJQKAA2B", moves="KK", rules="wild", wild=2, allowed=["", "5552", "5555*"]
    ).view()
    assert [(str(move), view.allowed_index(move)) for move in view.legal_moves()] == [
        ("pass", 0),
        ("5555*", 1),
    ]
    assert pickle.loads(pickle.dumps(view)).allowed_index("5555*") == 1
    assert Position(HAND, moves="KK").view().allowed_index("pass") is None


def test_the_policy_weighs_a_foreign_move_by_what_it_leaves():
    view = Position("3456888TTTQQQAAA22BR", allowed="3,4,3456,356A").view()
    assert texts(move for move, _ in load("hard").rank(view))[0] == "3456"
    assert {"3456", "356A"} <= set(texts(value.move for value in analyse(view, deals=4).moves))


def test_only_going_out_is_a_certain_win():
    robot = load("hard")
    assert robot.win_chance(ending("5BR", None).view()) == 1
    assert robot.win_chance(ending("5BR", "5,B,R,BR").view()) < 1
    assert robot.win_chance(ending("5BR", "5,B,R,BR,5BR").view()) == 1


def test_a_sure_win_that_the_host_forbids_is_not_taken():
    for spec in ("hard", "master"):
        assert str(load(spec).act(ending("55566", "5,6,55,66,555").view())) != "55566"


@pytest.mark.parametrize("spec", ["hard", "pretrained-1", "heuristic"])
@pytest.mark.parametrize(
    ("fields", "legal"),
    [
        ({"allowed": [3, "pass"]}, ["pass", "bid 3"]),
        ({"allowed": "1,2", "bids": "1"}, ["bid 1", "bid 2"]),
        ({"allowed": "叫地主", "rules": "happy"}, ["call"]),
        ({"allowed": "double", "rules": "happy", "bids": "call,pass,pass"}, ["double"]),
    ],
)
def test_a_host_may_narrow_the_auction(spec, fields, legal):
    view = Position(HAND, **fields).view()
    assert texts(view.legal_moves()) == legal and str(load(spec).act(view)) in legal


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"moves": "77778"}, "moves: move 1: 77778 is not a move.* in allowed$"),
        ({"moves": "77,55,pass,8"}, "moves: move 2: 55 does not beat 77.* in allowed$"),
        ({"moves": "7Z"}, "moves: move 1: 'Z' in '7Z' is not a card; the ranks are [ 2-9A-Z]*$"),
        ({"moves": "77778,7,pass,pass", "allowed": "pass"}, "moves: move 2: 5 copies of 7"),
        ({"moves": "3333444455556666777788", "allowed": "pass"}, "moves: move 1: .* more than the 20 cards"),
        ({"moves": "bid 1", "allowed": "pass"}, "moves: move 1: cannot bid 1"),
        ({"moves": "44478", "allowed": "pass"}, "hand: .*5 copies of 4"),
        ({"moves": "7", "allowed": []}, "allowed: it is empty"),
        ({"moves": "7", "allowed": "8,"}, "allowed: the last entry is empty"),
        ({"moves": "7", "allowed": "pass,R"}, "allowed: cannot play R: the hand lacks R"),
        ({"moves": "7", "allowed": "bid 2"}, "allowed: cannot bid 2"),
        ({"moves": "7", "allowed": "0"}, "allowed: '0' may be a pass or a ten"),
        ({"moves": "7", "allowed": ["8"] * 20_001}, "allowed: it may have 20,000 entries"),
        ({"to_beat": "3456789TJQKA2" * 4, "allowed": "pass"}, "to_beat: .* more than the 20 cards"),
        (
            {"moves": "33", "allowed": "44 66 22"},
            "allowed: this may be one move or several: write 446622, or 44,",
        ),
        ({"moves": ["3D"], "allowed": "pass"}, "moves: move 1: '3D' may be one card with its suit"),
        ({"allowed": "pass,JQ"}, "allowed: JQ cannot be said before the first card"),
    ],
)
def test_what_is_refused(fields, error):
    with pytest.raises(InputError, match=f"^{error}"):
        Position(HAND, **fields).view()


def test_the_list_may_hold_4500_different_moves():
    subsets = [
        "".join(card for at, card in enumerate("3456789TJQKA2") if bits >> at & 1) for bits in range(4501)
    ]
    assert str(load("hard").act(Position(LANDLORD, allowed=subsets[1:]).view())) in subsets
    with pytest.raises(InputError, match="4,500 different"):
        Position(LANDLORD, allowed=subsets).view()


def test_seeds_draw_moves_as_often_as_the_temperature_says():
    view, policy = Position(LANDLORD, allowed="3,4,44,3344,3456").view(), load("easy")
    drawn = [Sampled(policy, 4, seed).act(view) for seed in range(1500)]
    for move, chance in Sampled(policy, 4).rank(view):
        assert drawn.count(move) / len(drawn) == pytest.approx(chance, abs=0.04)
