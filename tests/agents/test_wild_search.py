"""The solver, search, analysis and the older agents under wild cards."""

from itertools import islice

import numpy as np
import pytest

from ddz_agents import analyse, analyse_game, load, solve
from ddz_agents.policy.agent import Policy
from ddz_agents.search.belief import Belief, earlier_turns
from ddz_agents.search.puzzles import make_puzzles
from ddz_agents.search.solver import Solver
from ddz_env import Game, InputError, Position
from ddz_env.game.views import as_move
from plain_solver import as_play, plain_winning_plays
from rollout_scores import played_scores, rollout_scores
from support import no_preference

HANDS = ["3455556677789TTJQKA2", "3346788899JJQQKAB", "34469TTJQKKAA222R"]


def dealt():
    return Game.from_hands(HANDS, rules="wild", wild="7")


@pytest.fixture(scope="module")
def search():
    return load("search:16:hard")


def test_the_only_win_may_spend_a_wild_in_place_of_a_card_in_the_hand(search):
    game = Game.from_position(["77TJQKAB", "88R"], to_beat="9TJQK", rules="wild", wild="7")
    winning = solve(game).winning_moves
    assert sorted(map(as_play, winning)) == sorted(plain_winning_plays(game))
    assert winning and not set(winning) & set(game.legal_moves())
    assert search.act(game.view()) in winning and search.win_chance(game.view()) == 1
    best, second = analyse(game.view(), search, top=2).moves
    assert best.move in winning and (best.win_chance, second.win_chance, second.cost) == (1, 0, 1)


def test_the_solver_finds_such_a_win_below_the_root():
    game = Game.from_position(["889TJQKR", "77TJQKAB"], rules="wild", wild="7")
    assert not Solver(game).wins_with(game, as_move(game.view(), "9TJQK"))


def test_the_widest_hand_stays_within_the_solvers_budget():
    game = Game.from_position(["3344556688997777TTJQ", "3456899TJQKKAA22B"], rules="wild", wild="7")
    solution = solve(game, seconds=0.05, megabytes=1)
    assert len(Solver(game).moves(game)) > len(game.legal_moves()) > 1000
    assert solution.undecided_moves


@pytest.mark.parametrize(
    ("hands", "options", "cause"),
    [
        (["3", "4"], {"rules": "wild"}, "give the wild rank"),
        (["3", "4"], {"wild": "7"}, "rlcard rules have no wild cards"),
        (Game.from_position(["3", "4"]), {"wild": "7"}, "has its own.*wild"),
    ],
)
def test_the_solvers_refusals(hands, options, cause):
    with pytest.raises(InputError, match=cause):
        solve(hands, **options)


def test_a_puzzle_has_one_winning_move_of_all_spendings():
    for puzzle in islice(make_puzzles("easy", 0, rules="wild"), 2):
        game = Game.from_position(puzzle.hands, rules="wild", wild=puzzle.wild)
        assert puzzle.wild in "".join(puzzle.hands) and plain_winning_plays(game) == [as_play(puzzle.answer)]


def test_a_rollout_spends_the_wilds_that_its_move_names(search):
    game, moves = dealt(), ["5555", "5555*", "55*5*5*", "66", "66*", "TJQKA", "TJQK*A*", "TJ*Q*K*A"]
    moves = [as_move(game.view(), text) for text in moves]
    assert rollout_scores(search.policy, game, moves) == played_scores(search.policy, game, moves)


def test_a_move_is_valued_as_it_was_played(search):
    view = dealt().view()
    hard, wasted = (as_move(view, text) for text in ("5555", "55*5*5*"))
    analysis = analyse(view, search, deals=48, top=1, also=[hard, wasted])
    assert analysis.value_of(wasted).preference == 0 and analysis.value_of(wasted).is_mistake
    game = dealt()
    game.play(wasted)
    (decision,) = analyse_game(game, search, deals=24)
    assert decision.played.move == wasted and decision.played.is_mistake


def test_a_wild_kicker_by_another_name_is_the_listed_move(search):
    view = dealt().view()
    typed = as_move(view, "555K*K*")
    (listed,) = [each for each in search.policy.rank(view) if as_play(each[0]) == as_play(typed)]
    analysis = analyse(view, search, deals=2, top=1, also=[typed])
    assert typed != listed[0] and analysis.value_of(typed).preference == listed[1]


def test_a_wild_that_was_spent_tells_that_its_player_lacked_the_card(search):
    game = dealt()
    game.play("TJQKA*")
    view, rng, ace = game.view(), np.random.default_rng(0), 11
    assert len(earlier_turns(view)) == 1
    belief = Belief(view, Policy(no_preference, (), sure_wins=False), search.guesser)
    states, weights, _ = belief.deals(48, rng)
    hands = states["hands"]
    guessed = search.guesser.guess(belief.position, 400, rng).hands
    holds_an_ace, by_the_guesser_alone = (each[:, 0] >> 4 * ace & 15 > 0 for each in (hands, guessed))
    assert weights @ holds_an_ace < by_the_guesser_alone.mean() - 0.15


def test_search_follows_games_with_any_spending(search):
    rng, unlisted = np.random.default_rng(0), 0
    for game in (dealt(), Game.deal(3, "wild")):
        while not game.is_over:
            view = game.view()
            if view.seat == 1:
                assert len(earlier_turns(view)) >= sum(seat != 1 for seat, _ in view.history)
                game.play(search.act(view))
                continue
            moves = view.legal_moves() if view.is_bidding else Solver(game).moves(game)
            game.play(move := moves[rng.integers(len(moves))])
            unlisted += move not in view.legal_moves()
    assert unlisted


def test_a_hosts_spendings_and_open_readings_are_searched(search):
    view = Position(HANDS[0], rules="wild", wild=7, allowed="66*,66,55667,44*").view()
    assert search.act(view) in view.legal_moves()
    assert {each.move for each in analyse(view, search, deals=4).moves} == set(view.legal_moves())
    replying = Position(HANDS[1], rules="wild", wild=7, moves=["55667"], allowed="pass,88899,8888*").view()
    assert search.act(replying) in replying.legal_moves()


@pytest.mark.parametrize(
    ("hand", "to_beat", "reply"),
    [
        ("3466", "55*", "66"),
        ("3456789TJ", "345*6*7", "45678"),
        ("34444", "KKKK*", "4444"),
        ("34444", "KKKK", "pass"),
        ("3KKKK", "7777", "pass"),
        ("35557", "4446", "3555"),
    ],
)
def test_the_heuristic_answers_a_move_by_its_reading(hand, to_beat, reply):
    game = Game.from_position([hand, "AAA2222"], to_beat=to_beat, rules="wild", wild="7")
    assert str(load("heuristic").act(game.view())) == reply
