"""What a seat cannot see changes nothing that it is given, and its guesses fit what it can see."""

from collections import Counter

import numpy as np

from ddz_agents import analyse, analyse_game
from ddz_agents.search.belief import Belief
from ddz_env import BatchedEnv, Game
from ddz_env.rules.cards import format_cards
from support import given_to, hidden_bottom


def assert_fits(view, hands):
    """The hands are a deal that this seat cannot rule out."""
    others = Counter("".join(hand for seat, hand in enumerate(hands) if seat != view.seat))
    assert hands[view.seat] == view.hand and tuple(map(len, hands)) == view.cards_left
    assert others <= Counter(view.unseen)
    if view.bottom:
        assert Counter(view.bottom) <= Counter(hands[view.landlord] + view.played[view.landlord])


def test_shuffling_the_unseen_cards_changes_nothing_that_a_seat_is_given(rules, turns):
    for number, game in enumerate(turns):
        seat = number // 2 % rules.players  # so that it is sometimes the seat to act, and sometimes not
        view = game.view(seat)
        shuffled = view.sample(number)
        assert shuffled.view(seat) == view
        assert_fits(view, shuffled.hands)
        if shuffled.is_bidding or number % 4 == 0:
            others = [hand for at, hand in enumerate(shuffled.hands) if at != seat]
            assert Counter("".join(others) + hidden_bottom(shuffled)) <= Counter(view.unseen)
            assert given_to(seat, shuffled) == given_to(seat, game)
            assert shuffled.view(seat).describe() == view.describe()


def test_samples_differ(turns):
    assert len({turns[0].view().sample(seed).hands for seed in range(10)}) == 10


def test_guessed_deals_fit_what_the_seat_knows(rules, turns, search):
    rng = np.random.default_rng(0)
    for view in [game.view() for at, game in enumerate(turns) if game.is_bidding or at % 25 == 0]:
        states, weights, _ = Belief(view, search.policy, search.guesser).deals(4, rng)
        hands = states["hands"]
        assert abs(weights.sum() - 1) < 1e-6 and not hands[:, rules.players :].any()
        for deal in hands[:, : rules.players].tolist():
            assert_fits(view, list(map(format_cards, deal)))


def test_every_bid_gets_expected_points_from_the_view_alone(walks, search):
    """The sampled game has other hands, and another bottom, wild rank and secret doubling."""
    game = [each for each in walks[2] if each.is_bidding][-1]
    values = analyse(game.view(), search, deals=2).moves
    assert {value.move for value in values} == set(game.legal_moves())
    assert all(np.isfinite(value.score) and value.score_ci > 0 for value in values)
    games, judged = (game.copy(), game.view().sample(1)), []
    for each in games:
        each.play(game.legal_moves()[-1])
        judged.append(list(analyse_game(each, search, seats=[game.turn], deals=2)))
    assert games[0].hands != games[1].hands and judged[0] == judged[1] != []


def test_the_hidden_cards_change_neither_the_move_nor_the_analysis(rules, walks, search):
    def judged(game):
        """Each of these is handed the whole game."""
        decisions = analyse_game(game, search, seats=[0], deals=2)
        return (
            search.rank(game.view()),
            search.policy.judge(BatchedEnv.from_games([game])).logits.tolist(),
            [(each.played, each.best) for each in decisions],
        )

    game = walks[0][rules.players]  # the landlord has led once, and is to act again
    dealt = [
        " ".join(hand + played) for hand, played in zip(game.view().sample(0).hands, game.played, strict=True)
    ]
    other = Game.from_hands(dealt, game.bottom, rules, wild=game.wild)
    for _, move in game.history:
        other.play(move)
    assert other.hands != game.hands and judged(other) == judged(game)
    own, others = (search.policy.judge([list(each.decisions())[1][0]]).logits for each in (game, other))
    assert not np.array_equal(own, others)  # to a farmer they are other games
