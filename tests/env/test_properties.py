import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import ddz_env
from ddz_env.cards import DECK, RANKS, format_cards, parse_cards
from support import games_in_progress, random_walk


def all_cards(game):
    hidden_bottom = format_cards(int(game._state["bottom"])) if game.is_bidding else ""
    return parse_cards("".join(game.hands + game.played) + hidden_bottom)


@given(games_in_progress())
def test_cards_are_conserved_and_scores_sum_to_zero(game):
    for _ in random_walk(game):
        assert all_cards(game) == DECK
        assert game.cards_left == tuple(map(len, game.hands))
    assert sum(game.scores) == 0
    assert abs(game.scores[game.landlord]) == 2 * game.bid * game.multiplier
    assert game.scores[game.winner] > 0 and game.hands[game.winner] == ""


@given(games_in_progress())
def test_the_kernel_lists_what_the_numpy_mask_marks(game):
    table = ddz_env.move_table(game.rules)
    for _ in random_walk(game):
        if not game.is_bidding:
            mask = ddz_env.action_mask(game.view().hand, game.to_beat, game.rules)
            assert np.flatnonzero(mask).tolist() == [table.id(move) for move in game.legal_moves()]


@given(games_in_progress(), st.integers(0, 2), st.integers(0, 1000))
def test_shuffling_the_unseen_cards_changes_nothing_that_a_seat_is_given(game, seat, seed):
    shuffled = game.view(seat).sample(seed)
    assert all_cards(shuffled) == DECK
    assert shuffled.view(seat) == game.view(seat)
    given_to_seat = []
    for each in (game, shuffled):
        env = ddz_env.env(game.rules)
        env.reset(options={"game": each})
        observation = env.observe(f"player_{seat}")
        given_to_seat.append(
            (observation["observation"].tolist(), observation["action_mask"].tobytes(), env.infos)
        )
    assert given_to_seat[0] == given_to_seat[1]


@given(games_in_progress(), st.integers(0, 1000))
def test_a_sample_leaves_the_landlord_its_bottom_cards(game, seed):
    sample = game.view().sample(seed)
    if not game.is_bidding:
        held = sample.hands[game.landlord] + sample.played[game.landlord]
        assert all(held.count(rank) >= game.bottom.count(rank) for rank in RANKS)
    assert tuple(map(len, sample.hands)) == game.cards_left


def test_samples_differ():
    view = ddz_env.Game.deal(0).view()
    assert len({view.sample(seed).hands for seed in range(10)}) == 10
