import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings

from ddz_agents import analyse, analyse_game, evaluate, load, solve
from ddz_agents.features.positions import Positions
from ddz_agents.files.tensor_file import read_tensors, tensor_file
from ddz_agents.search import known_hands
from ddz_agents.search import searcher as search_agent
from ddz_agents.search.belief import Belief
from ddz_agents.search.guesser import GuesserHeader, read_guesser
from ddz_env import Game, InputError, View
from ddz_env.rules.cards import count_cards, format_cards
from support import DATA, games_in_progress

SURE_LEAD = "33344566789TJQKA22BR"


@pytest.fixture(scope="module")
def search():
    return load("search:12:pretrained")


def played_by(agent, seed, turns, rules="classic"):
    game = Game.deal(seed, rules, bidding=False)
    while len(game.history) < turns and not game.is_over:
        game.play(agent.act(game.view()))
    return game


@settings(max_examples=25)
@given(games_in_progress())
def test_a_history_of_random_moves_gets_a_legal_move_and_a_sensible_analysis(search, game):
    view = game.view()
    moves, preferences = zip(*search.rank(view), strict=True)
    assert set(moves) == set(view.legal_moves()) and sum(preferences) == pytest.approx(1)
    if not view.is_bidding:
        for value in analyse(view, search, deals=12, top=3).moves:
            least = view.stakes[view.seat]
            assert (value.win_chance_ci == 0) == known_hands.hands_are_known(view)
            assert np.isfinite([value.win_chance, value.win_chance_ci, value.score]).all()
            assert value.win_chance < 1 or value.score > 0.99 * least
            assert value.win_chance > 0 or value.score < -0.99 * least


def test_one_heap_leaves_every_deal_that_fits_it(search):
    """The landlord may have played both jacks of the bottom, so its last card may be any that is unseen."""
    view = View.from_position(
        "345777899JKKK2B",
        seat=2,
        played="34556699TTTTJJJQQQAAAA222",
        cards_left=(1, 13, 15),
        to_beat="2",
        to_beat_seat=0,
        bottom="3JJ",
    )
    belief, rng = Belief(view, search.policy, search.guesser), np.random.default_rng(0)
    assert {view.sample(seed).hands[0] for seed in range(200)} == set(view.unseen)
    assert set(map(format_cards, belief.deals(20_000, rng).states["hands"][:, 0].tolist())) == set(
        view.unseen
    )
    assert analyse(view, search, also="B").moves[0].win_chance < 0.99


def test_the_play_so_far_brings_the_guesses_nearer_to_the_truth(search):
    def misplaced(hand, truth):
        return sum(abs(hand.count(rank) - truth.count(rank)) for rank in set(hand + truth))

    guessed, blind = [], []
    for game in (played_by(search.policy, seed, 12) for seed in range(100)):
        if not game.is_over:
            view, seat = game.view(), (game.turn + 1) % 3
            belief = Belief(view, search.policy, search.guesser)
            states, weights, _ = belief.deals(16, np.random.default_rng(0))
            hands = states["hands"]
            guessed.append(
                weights @ [misplaced(format_cards(each), game.hands[seat]) for each in hands[:, seat]]
            )
            blind += [misplaced(view.sample(each).hands[seat], game.hands[seat]) for each in range(8)]
    assert np.mean(guessed) < 0.9 * np.mean(blind)


def test_without_a_history_it_still_keeps_the_landlord_from_going_out(search):
    view = View.from_position(
        "4B",
        seat=2,
        played="33344455556666777788889999TTTTJJJJQQQQKKKAAAA22R",
        cards_left=(1, 3, 2),
        to_beat="3",
    )
    assert str(search.act(view)) == "B"


def test_a_losing_move_is_a_mistake_and_a_harmless_one_is_not():
    game = Game.from_position(["3AA", "K"])  # AA and then 3 is sure, and 3 first loses
    analysis = analyse(game.view(), also=["3", "A"])
    values = {str(value.move): value for value in analysis.moves}
    assert analysis.best.win_chance == pytest.approx(1) and values["3"].cost == pytest.approx(1)
    assert values["3"].is_mistake and not values["A"].is_mistake and not values["AA"].is_mistake
    assert values["3"].score < 0 < analysis.best.score
    (decision,) = analyse_game([(game.view(), values["3"].move)])
    assert decision.played.is_mistake and decision.best.move != decision.played.move


@pytest.mark.parametrize(("hands", "answer"), [(["446889TT2", "33556JKAA"], "6"), (["5KAA", "336TBR"], None)])
def test_an_open_ending_is_solved(search, hands, answer):
    game = Game.from_position(hands)
    view, winning = game.view(), solve(game).winning_moves
    assert answer is None or list(map(str, winning)) == [answer]
    for value in analyse(view, top=99).moves:
        assert (value.win_chance, value.win_chance_ci) == (value.move in winning, 0)
        assert (value.score > 0, value.loses_chances) == (value.move in winning, value.move not in winning)
    assert analyse(view, top=1).best.move in winning
    assert search.act(view) in winning and search.win_chance(view) == 1
    for decision in analyse_game((view, move) for move in view.legal_moves()):
        assert decision.best.move in winning and decision.played.cost == (decision.played.move not in winning)


def test_a_search_wins_every_open_ending_that_can_be_won(search):
    rng, won = np.random.default_rng(0), 0
    for _ in range(40):
        deck = rng.permutation(list("3456789TJQKA2" * 4))
        game = Game.from_position([" ".join(deck[:8]), " ".join(deck[8:16])])
        wins = solve(game).wins
        assert search.win_chance(game.view()) == wins
        while not game.is_over:
            game.play(search.act(game.view()))
        assert (game.winner == 0) == wins
        won += wins
    assert 10 < won < 35


def test_three_hands_are_solved_only_where_the_seat_can_tell_them(search):
    def interval(view):
        return analyse(view, search, deals=8).best.win_chance_ci

    assert interval(Game.from_position(["3459", "88", "8"]).view()) == 0
    assert interval(Game.from_position(["3459", "88", "7"]).view()) > 0
    shown = "3333444455556666777788889999TTTTJJJJQQQKKAA222"
    facts = {
        "seat": 1,
        "cards_left": (3, 3, 2),
        "bottom": "2BR",
        "played": (shown[:17], shown[17:31], shown[31:]),
    }
    assert interval(View.from_position("QKA", **facts)) == 0
    assert interval(View.from_position("QKA", **facts | {"bottom": ""})) > 0


def test_an_ending_past_the_solvers_budget_is_rolled_out(search, monkeypatch):
    monkeypatch.setattr(known_hands, "MOST_POSITIONS", 1000)
    view = Game.from_position(["334456778899TJJQKA2", "345566789TTJQQKKA2"]).view()
    assert analyse(view, search, deals=8).best.win_chance_ci > 0
    assert search.act(view) in view.legal_moves()


@pytest.mark.parametrize("spec", ["pretrained", "sample:pretrained", "search:4:pretrained"])
def test_after_a_sure_win_the_moves_come_in_the_policys_order(spec):
    view = View.from_history(SURE_LEAD)
    logits = dict(zip(view.legal_moves(), load("pretrained").judge([view]).logits, strict=True))
    (first, share), *others = load(spec).rank(view)
    del logits[first]
    assert share == 1 and [move for move, _ in others] == sorted(logits, key=logits.get, reverse=True)


def test_after_a_sure_win_the_policys_next_moves_are_analysed(search):
    view = View.from_history(SURE_LEAD)
    liked = view.legal_moves()[np.argsort(-search.policy.judge([view]).logits)[1]]
    assert liked in [value.move for value in analyse(view, search, deals=4, top=3).moves]


@pytest.mark.parametrize(
    ("options", "cause"), [({"seats": [3]}, "seat"), ({"agent": "search:500:easy"}, "budget")]
)
def test_what_would_not_count_in_an_analysis_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        list(analyse_game(Game.deal(0), **options))


def test_a_time_limit_ends_the_search(monkeypatch):
    search, rounds = load("search:0.5s:pretrained"), []
    monkeypatch.setattr(search_agent.time, "monotonic", lambda: float(len(rounds)))
    monkeypatch.setattr(Belief, "deals", lambda *args, real=Belief.deals: rounds.append(1) or real(*args))
    search.act(Game.deal(0, bidding=False).view())
    assert len(rounds) == 1


def test_search_improves_a_weak_policy():
    weak = DATA / "run-v1"
    result = evaluate(f"search:8:{weak}", against=str(weak), deals=20, bidding=False)
    assert result["wp"] - result["wp_ci"] > 0.5


def test_search_needs_no_torch():
    code = (
        "import sys, ddz_agents, ddz_env; view = ddz_env.Game.deal(0, bidding=False).view();"
        "ddz_agents.load('master').act(view); ddz_agents.solve(['34', '5']);"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_run_searches_with_its_own_guesser(tmp_path, refused):
    run = shutil.copytree(DATA / "run-v1", tmp_path / "run")
    view = Game.deal(0, bidding=False).view()
    before = analyse(view, run, deals=8)
    header, weights = read_tensors(DATA / "guesser-v1.safetensors", GuesserHeader)
    (run / "guesser.safetensors").write_bytes(tensor_file(header.model_copy(update={"nats": 1}), weights))
    assert analyse(view, run, deals=8) != before
    assert "--overwrite" in refused("guesser", run)
    (run / "guesser.safetensors").write_bytes(b"damaged")
    with pytest.raises(InputError, match="not a ddz guesser"):
        load(f"search:{run}")


def test_a_version_1_guesser_opens():
    position = Positions.of([Game.deal(0, bidding=False).view()])
    hands, _ = read_guesser(DATA / "guesser-v1.safetensors").guess(position, 3, np.random.default_rng(0))
    assert [list(map(count_cards, deal)) for deal in hands.tolist()] == [[20, 17, 17]] * 3


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("search:heuristic", "cannot search"),
        ("search:0:pretrained", "deals"),
        ("search:1.5:pretrained", "whole number"),
        ("sample:0:pretrained", "temperature"),
        ("sample:random", "cannot be sampled"),
    ],
)
def test_bad_specs(spec, cause):
    with pytest.raises(InputError, match=cause):
        load(spec)


def test_a_sampled_policy_draws_as_often_as_it_says():
    sampled = load("sample:2:pretrained")
    views = [Game.deal(seed, bidding=False).view() for seed in range(400)]
    tops, chances = zip(*(sampled.rank(view)[0] for view in views), strict=True)
    moves = sampled.act_batch(views)
    assert np.mean([a == b for a, b in zip(moves, tops, strict=True)]) == pytest.approx(
        np.mean(chances), abs=0.07
    )
    assert np.mean(chances) < 0.9 and moves[:20] == [sampled.act(view) for view in views[:20]]
