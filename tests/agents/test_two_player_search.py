"""The solver, guesses, search and analysis where two play."""

from collections import Counter
from itertools import islice

import numpy as np
import pytest

from ddz_agents import analyse, analyse_game, load, solve
from ddz_agents.features.positions import Positions
from ddz_agents.search.belief import Belief, earlier_turns
from ddz_agents.search.known_hands import hands_are_known
from ddz_agents.search.puzzles import make_puzzles
from ddz_env import Game, InputError, Position, View
from ddz_env.rules.cards import format_cards, parse_cards, rank_counts
from plain_solver import as_play, plain_winning_plays
from support import random_walk

RULES = "two-player"
HANDS, BOTTOM = ["555667789TTJQKAA2", "5667789TJQKKAA22B"], "89R"


@pytest.fixture(scope="module")
def search():
    return load("search:16:hard")


def ending(*hands, handicap, **options):
    return Game.from_position(hands, rules=RULES, handicap=handicap, **options)


def test_a_farmer_goes_out_with_a_bomb_where_it_can(search):
    game = ending("55556", "2R", handicap=2, landlord=1)
    solution = solve(game)
    assert {"555", "5556", "5555"} <= set(map(str, solution.winning_moves))
    assert [str(move) for _, move in solution.line] == ["5555"] == [str(search.act(game.view()))]
    scores = {str(each.move): each.score for each in analyse(game.view(), search, top=20).moves}
    assert (scores["5555"], scores["555"]) == (2, 1)


@pytest.mark.parametrize(
    ("hands", "options", "cause"),
    [
        (["5", "67"], {"rules": RULES}, "need the farmer's handicap"),
        (["5", "67"], {"handicap": 1}, "rlcard rules have no handicap"),
        (["5", "67"], {"rules": RULES, "handicap": 2}, "already won"),
        (["5", "67", "8"], {"rules": RULES, "handicap": 1}, "needs two hands"),
        (ending("5", "67", handicap=1), {"handicap": 1}, "has its own.*handicap"),
    ],
)
def test_the_solvers_refusals(hands, options, cause):
    with pytest.raises(InputError, match=cause):
        solve(hands, **options)


def test_a_puzzle_has_one_winning_move_at_its_handicap():
    puzzles = list(islice(make_puzzles("easy", 0, rules=RULES), 4))
    for puzzle in puzzles:
        assert plain_winning_plays(ending(*puzzle.hands, handicap=puzzle.handicap)) == [
            as_play(puzzle.answer)
        ]
    assert len({puzzle.handicap for puzzle in puzzles}) > 1


def views_in_play(seeds):
    games = (game for seed in seeds for game in random_walk(Game.deal(seed, RULES), seed))
    return [(game.view(), game.hands) for game in games if not game.is_bidding]


def test_a_guess_gives_the_rival_its_cards_and_leaves_nine_to_nobody(search):
    rng, views = np.random.default_rng(0), views_in_play(range(4))
    assert {(view.landlord, view.seat) for view, _ in views} == {(0, 0), (0, 1), (1, 0), (1, 1)}
    for view, _ in views:
        kept = Counter(view.bottom) - Counter(view.played[view.landlord])
        for hands in search.guesser.guess(Positions.of([view]), 4, rng).hands.tolist():
            own, rival = (Counter(format_cards(hands[seat])) for seat in (view.seat, 1 - view.seat))
            assert own == Counter(view.hand) and hands[2] == 0
            assert rival <= Counter(view.unseen) and len(view.unseen) - rival.total() == 9
            assert kept <= (own if view.seat == view.landlord else rival)


def test_a_belief_is_nearer_to_the_rivals_hand_than_chance_is(search):
    def error(hands, weights, truth):
        return ((weights @ np.array(list(map(rank_counts, hands))) - rank_counts(truth)) ** 2).sum()

    rng, believed, by_chance = np.random.default_rng(0), 0, 0
    for seed in range(24):
        game = Game.deal(seed, RULES)
        while not game.is_over and len(game.history) < 8 + seed % 2:
            game.play(search.policy.act(game.view()))
        if game.is_over:
            continue
        view, rival = game.view(), 1 - game.turn
        states, weights, _ = Belief(view, search.policy, search.guesser).deals(32, rng)
        hands = states["hands"]
        fair = [parse_cards(view.sample(rng).hands[rival]) for _ in range(32)]
        believed += error(hands[:, rival].tolist(), weights, parse_cards(game.hands[rival]))
        by_chance += error(fair, np.full(32, 1 / 32), parse_cards(game.hands[rival]))
    assert believed < 0.95 * by_chance


def test_the_hands_are_known_only_if_the_rivals_cards_all_are():
    for view, hands in views_in_play(range(6)):
        kept = Counter(view.bottom) - Counter(view.played[view.landlord])
        assert hands_are_known(view) == (view.seat != view.landlord and kept == Counter(hands[view.landlord]))


@pytest.mark.parametrize("landlord", [0, 1])
def test_the_solver_answers_once_the_landlord_holds_only_bottom_cards(search, landlord):
    hands = ["555666777888999TT", "56789TJJJQQKKAA22"][:: 1 - 2 * landlord]
    game = Game.from_hands(hands, "QBR", RULES, first_bidder=landlord)
    for move in ("call", "grab", "grab", "pass", "555666777888999", "pass", "TT"):
        game.play(move)
    values = analyse(game.view(), search, top=20).moves
    assert {each.move for each in values if each.win_chance} == set(solve(game).winning_moves)
    assert all(each.win_chance_ci == 0 and abs(each.score) >= 4 for each in values)


@pytest.mark.parametrize(("handicap", "chance"), [(1, 1), (2, 0)])
def test_an_open_ending_is_solved(search, handicap, chance):
    view = ending("56R", "79J", handicap=handicap).view()
    best = analyse(view, search).best
    assert (best.win_chance, best.win_chance_ci, search.win_chance(view)) == (chance, 0, chance)


def without_history(view):
    facts = ("seat", "played", "cards_left", "to_beat", "to_beat_seat", "landlord", "bottom", "handicap")
    return View.from_position(view.hand, rules=RULES, **{name: getattr(view, name) for name in facts})


def test_nothing_depends_on_which_seat_is_the_landlords(search):
    games = [Game.from_hands(HANDS[::step], BOTTOM, RULES, first_bidder=int(step < 0)) for step in (1, -1)]
    words = ["call", "grab", "grab", "pass"]
    while not games[0].is_over:
        first, second = (game.view() for game in games)
        if not words:
            assert (first.landlord, second.landlord) == (0, 1)
            assert len(earlier_turns(second)) == sum(
                seat != second.seat for seat, _ in (*second.auction, *second.history)
            )
            assert search.think(first) == search.think(second)
            for pair in ((first, second), (without_history(first), without_history(second))):
                assert analyse(pair[0], search, deals=4, top=2) == analyse(pair[1], search, deals=4, top=2)
        move = words.pop(0) if words else search.policy.act(first)
        for game in games:
            game.play(move)


def test_a_hosts_moves_are_searched(search):
    view = Position(HANDS[1], rules=RULES, handicap=3, moves=["5566"], allowed="pass,6677,KKAA").view()
    assert search.act(view) in view.legal_moves()
    assert {each.move for each in analyse(view, search, deals=4).moves} == set(view.legal_moves())


def test_a_game_is_analysed_for_its_two_seats(search):
    game = Game.from_hands([HANDS[0] + BOTTOM, HANDS[1]], BOTTOM, RULES)
    for move in ("66", "77"):
        game.play(move)
    assert [each.view.role for each in analyse_game(game, search, deals=4)] == ["landlord", "farmer_down"]
    with pytest.raises(InputError, match="seat"):
        list(analyse_game(game, search, seats=[2]))
