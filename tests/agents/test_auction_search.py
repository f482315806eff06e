"""Searching the auction, and counting points. `tests/properties` runs the basics under every rule set."""

from collections import Counter

import numpy as np
import pytest

from ddz_agents import analyse, analyse_game, load
from ddz_agents.features.positions import Positions
from ddz_agents.policy.agent import Policy
from ddz_agents.search.auction_deals import deal_before_play
from ddz_agents.search.belief import Belief, earlier_turns
from ddz_env import Game, Position
from ddz_env.rules.cards import TWO, format_cards, parse_cards

STRONG, WEAK, PLAIN = "QQQKKKKAAAA2222BR", "333455668899JJQQK", "345667889TTJQKKA2"


@pytest.fixture(scope="module")
def search():
    return load("search:12:pretrained")


def jokers_decide(positions):
    """A network for a policy that makes the highest bid or doubling with the big joker, and else passes."""
    has_joker = positions.hands[positions.owners()] >= parse_cards("R")
    return np.where(has_joker, 20, -20) * positions.legal.astype(np.float32), np.zeros(
        len(positions), np.float32
    )


def guessed(search, view):
    policy = Policy(jokers_decide, load("pretrained")._skills, sure_wins=False)
    return Belief(view, policy, search.guesser).deals(200, np.random.default_rng(0))


def has_joker(states, seat):
    return states["hands"][:, seat] >= parse_cards("R")


@pytest.mark.parametrize(
    "position",
    [
        Position(PLAIN, bids=["pass", "call"], rules="happy"),
        Position(PLAIN, bids=["pass", "call"], allowed=["pass", "grab"]),
    ],
)
def test_guesses_are_weighted_by_the_earlier_bids(search, position):
    states, weights, _ = guessed(search, position.view())
    assert weights @ has_joker(states, 0) < 0.1 and weights @ has_joker(states, 1) > 0.8


def test_a_secret_doubling_is_guessed_from_the_hand_and_tells_nothing(search):
    view = Position(PLAIN, bids=["call", "pass", "pass", "?"], bottom="339", rules="happy").view()
    assert [turn.seat for turn in earlier_turns(view)] == [1, 0]
    states, _, _ = guessed(search, view)
    assert (states["doubles"][:, 1] == np.where(has_joker(states, 1), 4, 1)).all()
    assert not states["doubles"][:, [0, 2]].any() and not states["public"]["doubles"].any()


def test_a_landlord_who_may_redouble_knows_that_a_farmer_doubled(search):
    told = Position(PLAIN, bids=[3, "pass", "double"], rules="competitive").view()
    states, weights, _ = guessed(search, told)
    assert weights @ has_joker(states, 2) > 0.7 and (states["doubles"] == [0, 1, 2]).all()
    untold = Position(PLAIN, stake=3, allowed=["pass", "redouble"], rules="competitive").view()
    assert (guessed(search, untold).states["doubles"].max(1) == 2).all()


@pytest.mark.parametrize("rules", ["no_shuffle=true", "two-player,no_shuffle=true", "classic"])
def test_guesses_are_dealt_as_the_rules_deal(rules):
    """The next seat's real hand and a guess at it agree in their bombs, and in how they fit the own hand."""

    def traits(own, other):
        counts = Counter(other)
        completed = sum(own.count(rank) + count == 4 for rank, count in counts.items() if rank in own)
        return list(counts.values()).count(4), completed, len(set(own) & set(other)), other.count("2")

    rng, differences = np.random.default_rng(0), []
    for game in (Game.deal(seed, rules, first_bidder=0) for seed in range(300)):
        own, other = game.hands[:2]
        (state, *_) = deal_before_play(Positions.of([game.view()]), 4, rng)[rng.permutation(4)]
        differences.append(np.subtract(traits(own, format_cards(int(state["hands"][1]))), traits(own, other)))
    assert (np.abs(np.mean(differences, 0)) < 3.5 * np.std(differences, 0) / 300**0.5).all()


def test_a_hand_that_no_such_deal_gives_still_gets_whole_deals():
    view = Position(PLAIN, role="bidder", rules="no_shuffle=true,wild_cards=true").view()
    states = deal_before_play(Positions.of([view]), 100, np.random.default_rng(0))
    assert {format_cards(each) for each in (states["hands"][:, 1:].sum(1) + states["bottom"]).tolist()} == {
        view.unseen
    }
    assert set(states["wild"]) == set(range(1, TWO + 2))


def test_bids_are_ranked_by_points(search):
    strong, weak = (
        analyse(Position(hand, role="bidder").view(), search, deals=24) for hand in (STRONG, WEAK)
    )
    assert str(strong.best.move) == "bid 3" and strong.moves[-1].loses_points
    assert str(weak.best.move) != "bid 3" and weak.moves[-1].score < 0
    assert not any(value.loses_chances for value in strong.moves + weak.moves)


def test_a_redeal_is_worth_nothing(search):
    view = Position(WEAK, bids=[0, 0]).view()
    passing = analyse(view, search, deals=4).value_of(view.legal_moves()[0])
    assert passing.score == 0 and passing.win_chance == pytest.approx(0.5)


def test_a_doubling_multiplies_the_points(search):
    view = Position(STRONG, bids=["pass", "call", "pass", "?"], bottom="345", rules="happy").view()
    scores = {str(value.move): value.score for value in analyse(view, search, deals=24).moves}
    assert 0 < scores["pass"] < scores["double"] < scores["super double"]


@pytest.mark.parametrize(
    ("fields", "least_stake"),
    [
        ({"stake": 3, "allowed": ["pass", "bid 3"]}, 3),
        ({"stake": 2, "bids": ["call"], "allowed": ["pass", "grab"]}, 2),
        ({"stake": 8, "allowed": ["pass", "grab"]}, 8),
        ({"allowed": ["pass", "call", "grab"]}, 0),
        ({"stake": 8, "handicap": 1, "allowed": ["pass", "grab"], "rules": "two-player"}, 8),
        ({"handicap": 5, "allowed": ["pass", "grab"], "rules": "two-player"}, 8),
        ({"stake": 2, "role": "landlord", "allowed": ["pass", "double"]}, 4),
        ({"stake": 2, "role": "farmer_up", "allowed": ["pass", "double"], "rules": "wild", "wild": "A"}, 2),
        (
            {
                "stake": 2,
                "hand": f"JJJ{STRONG}",
                "allowed": ["pass", "redouble"],
                "rules": "competitive",
            },
            4,
        ),
    ],
)
def test_a_hosts_auction_is_played_out_at_its_own_stake(search, fields, least_stake):
    """The hand cannot lose, so every rollout wins the stake at least."""
    view = Position(**{"hand": STRONG} | fields).view()
    values = analyse(view, search, deals=6).moves
    assert {value.move for value in values} == set(view.legal_moves())
    assert all(value.score >= least_stake for value in values) and values[0].win_chance > 0.9


@pytest.mark.parametrize(
    ("hands", "to_beat", "played", "best", "result"),
    [
        (["345555", "2", "A"], "K", "5555", "pass", "lost"),
        (["3BR", "45", "67"], None, "R", "BR", "won"),
    ],
)
def test_a_bomb_counts_in_a_game_that_is_decided(search, hands, to_beat, played, best, result):
    game = Game.from_position(hands, to_beat=to_beat, rules="four_kickers=none,rocket_with_two=false")
    game.play(played)
    (decision,) = analyse_game(game, search, deals=48)
    assert (str(decision.best.move), decision.decided) == (best, result)
    assert decision.played.score_cost == pytest.approx(2) and decision.played.score_cost_ci > 0
    assert decision.played.loses_points and not decision.played.loses_chances


def test_a_game_is_analysed_from_its_first_bid_but_not_where_the_clock_moved(search):
    game = Game.deal(0, "happy", first_bidder=0)
    for move in ("call", "pass", "pass", "double"):
        game.play(move)
    game.unchosen = {1}
    decisions = list(analyse_game(game, search, deals=2))
    assert [(each.view.seat, str(each.played.move)) for each in decisions] == [
        (0, "call"),
        (2, "pass"),
        (1, "double"),
    ]
    assert not any(each.decided for each in decisions)
