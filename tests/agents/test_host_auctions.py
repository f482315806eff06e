"""Hosts that have their own auction, or only a check."""

from itertools import product

import pytest
from auction_hosts import AUCTION_HOSTS, RoundsOfGrabs, bidding_match

from ddz_agents import load
from ddz_agents.policy.sampled import Sampled
from ddz_env import InputError, Position, legal_moves
from hosts import in_python
from runtime import positions

STRONG, WEAK, FARMER = "3TJQKKKAAAA2222BR", "33446678899JJQKKA", "344566899TJQKA22B"
LANDLORD = "3334455667789TJQKA2R"
WORDS = ["pass", "bid 1", "bid 2", "bid 3", "call", "grab", "double", "super double", "redouble"]


def texts(moves):
    return [str(move) for move in moves]


@pytest.mark.parametrize("host", AUCTION_HOSTS)
def test_whole_games_have_no_error_and_no_refused_move(host):
    robot, rival = in_python(load("hard")), in_python(load("heuristic"))
    games = [game for _, pair in bidding_match(host(), robot, rival, range(5)) for game in pair]
    assert len(games) == 10 and all(sum(scores) == 0 and any(scores) for scores, _, _ in games)
    assert any(play.is_foreign for _, _, log in games for play in log) == (host is RoundsOfGrabs)


@pytest.mark.parametrize("spec", ["hard", "pretrained-1", "heuristic"])
@pytest.mark.parametrize(
    ("fields", "word"),
    [
        ({"allowed": "pass,call"}, "call"),
        ({"allowed": "pass,grab", "rules": "happy"}, "grab"),
        ({"allowed": "pass,call", "bids": "call"}, "call"),
        ({"allowed": "pass,grab", "stake": 2}, "grab"),
        ({"allowed": "pass,grab", "bids": "call,grab,pass,grab"}, "grab"),
        ({"allowed": "pass,grab", "bids": "pass,pass,call"}, "grab"),
        ({"allowed": "pass,3", "bids": "2,1"}, "bid 3"),
        ({"allowed": "pass,3", "bids": "1,2,0"}, "bid 3"),
    ],
)
def test_a_strong_hand_takes_a_hosts_word_and_a_weak_one_passes(spec, fields, word):
    strong, weak = (Position(hand, **fields).view() for hand in (STRONG, WEAK))
    assert texts(strong.legal_moves()) == ["pass", word]
    assert texts(load(spec).act(view) for view in (strong, weak)) == [word, "pass"]


def test_a_bid_that_is_equal_or_lower_stays_allowed():
    view = Position(STRONG, bids=[3], allowed=[3, 2, 1, 0]).view()
    assert texts(view.legal_moves()) == WORDS[:4] and view.bid == 3
    assert str(load("hard").act(view)) == "bid 3"


def test_a_first_grab_is_weighed_as_a_call():
    grab, call = (Position(FARMER, rules="happy", allowed=["pass", word]).view() for word in ("grab", "call"))
    assert load("hard").judge([grab]).logits.tolist() == load("hard").judge([call]).logits.tolist()
    assert {str(Sampled(load("hard"), 50, seed).act(grab)) for seed in range(20)} == {"pass", "grab"}


@pytest.mark.parametrize(
    ("stake", "bids", "rules"),
    [(0, "", "classic"), (2, "2", "classic"), (1, "call", "happy"), (4, "call,grab,grab", "happy")],
)
def test_a_stake_stands_for_the_shortest_auction_that_reaches_it(stake, bids, rules):
    assert (
        Position(FARMER, stake=stake, rules=rules).view() == Position(FARMER, bids=bids, rules=rules).view()
    )


def test_a_bidder_sees_only_stakes_that_the_built_in_auctions_reach():
    seen = [Position(FARMER, stake=stake, allowed="pass,grab").view().bid for stake in (4, 6, 16, 500)]
    assert seen == [4, 8, 8, 8] and Position(LANDLORD, stake=16, allowed="3").view().bid == 16


def test_two_players_may_raise_the_handicap_without_the_stake():
    told = {"hand": "556678889TJQKA22B", "rules": "two-player", "stake": 1, "handicap": 3}
    for more in (
        {"moves": "77"},
        {"allowed": "pass,grab"},
        {"allowed": "pass,grab", "bids": "call,grab,grab"},
    ):
        view = Position(**told, **more).view()
        assert (view.bid, view.handicap) == (1, 3) and load("hard").act(view) in view.legal_moves()


@pytest.mark.parametrize("rules", ["classic", "botzone", "happy", "competitive", "two-player"])
def test_the_built_in_auction_means_the_same_on_trust(rules):
    for _, given in positions(rules, 150):
        refereed = Position(**given | {"handicap": int(given.get("handicap", 0)) or None}).view()
        fields = given | {"handicap": refereed.handicap, "allowed": refereed.legal_moves()}
        trusted = Position(**fields).view()
        for member in ("phase", "role", "bids", "bid", "doubles", "cards_left", "auction"):
            assert getattr(trusted, member) == getattr(refereed, member), (given, member)


def test_search_plays_after_an_auction_that_is_not_the_built_in_one():
    view = Position(
        FARMER, moves="33", bids="call,grab,grab,grab,grab", bottom="33R", allowed="pass,44"
    ).view()
    assert (view.bid, view.rules.auction, view.auction) == (16, "call_and_grab", ())
    assert load("search:4:hard").act(view) in view.legal_moves()


def offered(hand, accepted, **fields):
    asked = []
    view = Position(hand, allowed=lambda text: asked.append(text) or text in accepted, **fields).view()
    assert set(texts(view.legal_moves())) == set(accepted)
    return asked


def test_a_check_is_offered_the_moves_of_every_rule_set_the_whole_hand_and_a_pass():
    hand = "333344445566689JQRB"
    asked = offered(hand + "A", ["33334444"])
    assert asked == texts(Position(hand + "A").candidates())[: len(asked)] and len(set(asked)) == len(asked)
    options = (
        "rocket_with_two",
        "both_jokers_as_kickers",
        "repeated_kickers",
        "shuttles",
        "fours_as_kickers",
    )
    found = {"pass", "333344445566689JQABR"}
    for values in list(product((False, True), repeat=5))[::9]:
        found.update(texts(legal_moves(hand + "A", rules=dict(zip(options, values, strict=True)))))
    assert found <= set(asked) and not set(asked) & set(WORDS[1:])


def test_a_check_is_offered_words_only_before_the_first_card():
    assert offered(FARMER, ["pass", "call"]) == WORDS
    assert offered(LANDLORD, ["pass", "double"])[-8:] == WORDS[1:]
    assert not set(offered(FARMER, ["pass"], moves="77778")) & set(WORDS[1:])


def test_a_check_gets_back_the_text_that_it_accepted_under_wild_cards():
    fields = {"rules": "wild", "wild": "7"}
    assert "3333444*4*" in offered("333344778899TJQKA2BR", ["3333444*4*", "888*"], **fields)


async def async_check(text):
    return True


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"allowed": lambda text: False}, "allowed: your check accepts none"),
        ({"allowed": lambda text: True}, "allowed: bid 1 and call belong to different auctions"),
        ({"allowed": async_check}, "allowed: .* cannot be async"),
        (
            {"allowed": "pass,call", "rules": "classic"},
            "rules: call is allowed, .* add auction=call_and_grab",
        ),
        (
            {"allowed": "pass,double", "rules": "classic"},
            "rules: double is allowed, .* add doubling=together",
        ),
        ({"allowed": "pass,2", "rules": "happy"}, "rules: bid 2 is allowed, .* add auction=points"),
        ({"bids": "2", "stake": 1}, "stake: the bids make it 2, not 1"),
        ({"stake": 1.5}, "stake: it must be a whole number"),
    ],
)
def test_what_is_refused(fields, error):
    with pytest.raises(InputError, match=f"^{error}"):
        Position(FARMER, **fields).view()
