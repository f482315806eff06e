"""Which moves are legal, and making one."""

import numpy as np
from numpy.typing import NDArray

from ..jit import jit
from ..rules.cards import above, at_least, count_cards, holds, lowest, run_starts
from .bidding import may_say, say
from .records import NOBODY, OVER, PASS, PLAYING, SEATS
from .two_players import cards_spared
from .wilds import cards_with, fewest_stars, list_readings, may_spend, note_spending, wild_card


@jit
def beats(table: np.void, action: int, trick: int) -> bool:
    """Whether a move of cards may be played on `trick`."""
    if trick == PASS:
        return True
    if action >= table["first_bomb"]:
        return action > trick
    return table["shape"][action] == table["shape"][trick] and table["rank"][action] > table["rank"][trick]


@jit
def natural_stars(table: np.void, public: np.void, hand: int, action: int) -> int:
    """The cards that wilds stand for when this hand plays this id; 0 without wild cards."""
    return fewest_stars(table["cards"][action], hand, wild_card(public)) if public["wild"] else 0


@jit
def spent_cards(table: np.void, public: np.void, hand: int, action: int) -> int:
    """The cards that leave this hand when it plays this id."""
    if not public["wild"]:
        return table["cards"][action]
    return cards_with(table["cards"][action], natural_stars(table, public, hand, action), wild_card(public))


@jit
def is_legal(table: np.void, public: np.void, hand: int, action: int) -> bool:
    if action < 0 or action >= table["num_actions"]:
        return False
    return is_legal_with(table, public, hand, action, natural_stars(table, public, hand, action))


@jit
def is_legal_with(table: np.void, public: np.void, hand: int, action: int, stars: int) -> bool:
    """Whether a move is legal. The id must be in the table, and `stars` must be among its cards."""
    if public["phase"] == OVER:
        return False
    if public["phase"] != PLAYING:
        return may_say(table, public, action)
    if action < table["first_card"]:
        return action == PASS and public["trick"] != PASS
    if public["wild"]:
        return may_spend(table, public, hand, action, stars)
    return holds(hand, table["cards"][action]) and beats(table, action, public["trick"])


@jit
def list_card_moves(table: np.void, hand: int, trick: int, out: NDArray[np.int32], end: int) -> int:
    """Append the ids of the legal moves without wilds to `out[:end]`, in order, and return the new end."""
    bomb_shape = table["num_shapes"] - 2
    index = 0
    if trick != PASS:
        out[end] = PASS
        end += 1
        index = table["shape"][trick]
    while index < table["num_shapes"]:
        shape = table["shapes"][index]
        bodies = run_starts(at_least(hand, shape["width"]), shape["length"]) & shape["ranks"]
        if trick != PASS and index == table["shape"][trick]:
            bodies &= above(table["rank"][trick])
        while bodies:
            rank = lowest(bodies)
            bodies &= bodies - 1
            for action in range(shape["first"][rank], shape["first"][rank + 1]):
                if holds(hand, table["cards"][action]):
                    out[end] = action
                    end += 1
        index = index + 1 if trick == PASS else max(index + 1, bomb_shape)
    return end


@jit
def list_legal(table: np.void, public: np.void, hand: int, out: NDArray[np.int32], end: int) -> int:
    """As `list_card_moves`, for the seat to act in any phase."""
    if public["phase"] == PLAYING and public["wild"]:
        return list_readings(table, hand, wild_card(public), public["trick"], public["trick_class"], out, end)
    if public["phase"] == PLAYING:
        return list_card_moves(table, hand, public["trick"], out, end)
    if public["phase"] != OVER:
        for action in range(table["first_card"]):
            if may_say(table, public, action):
                out[end] = action
                end += 1
    return end


@jit
def obvious_move(table: np.void, public: np.void, legal: NDArray[np.int32], start: int, end: int) -> int:
    """The only move in `legal[start:end]`, or one that goes out; else NOBODY.

    Under a handicap, different moves may go out. They score the same, except that a bomb scores more, so a
    bomb is preferred.
    """
    if end - start == 1:
        return legal[start]
    found, to_go = NOBODY, public["cards_left"][public["turn"]] - cards_spared(public, public["turn"])
    if public["trick"] != PASS and to_go > max(count_cards(table["cards"][public["trick"]]), 4):
        return NOBODY  # a reply has the size of the trick, or of a bomb
    for at in range(start, end):
        goes_out = count_cards(table["cards"][legal[at]]) >= to_go
        if goes_out and (found == NOBODY or found < table["first_bomb"] <= legal[at]):
            found = legal[at]
    return found


@jit
def record_turn(table: np.void, public: np.void, action: int) -> None:
    seat = public["turn"]
    public["history"][public["history_length"]] = action
    public["history_length"] += 1
    public["turn"] = (seat + 1) % SEATS
    if action != PASS:
        public["played"][seat] += table["cards"][action]
        public["cards_left"][seat] -= table["shapes"][table["shape"][action]]["size"]
        public["plays"][seat] += 1
        public["bombs"] += action >= table["first_bomb"]
        public["trick"], public["trick_owner"] = action, seat
        if public["cards_left"][seat] <= cards_spared(public, seat):
            public["phase"] = OVER
    elif public["turn"] == public["trick_owner"]:
        public["trick"], public["trick_owner"] = PASS, NOBODY


@jit
def record_cards(table: np.void, public: np.void, action: int, stars: int) -> None:
    if public["wild"]:
        note_spending(table, public, action, stars)
    record_turn(table, public, action)
    if public["cards_left"][public["turn"]] == 0 and public["phase"] == PLAYING:
        record_turn(table, public, PASS)  # for the empty seat, where there are two hands


@jit
def play_cards(table: np.void, state: np.void, action: int, stars: int) -> None:
    """Make a legal move of the card play."""
    public = state["public"]
    state["hands"][public["turn"]] -= cards_with(table["cards"][action], stars, wild_card(public))
    record_cards(table, public, action, stars)


@jit
def play(table: np.void, state: np.void, action: int) -> None:
    """Make a legal move. Natural cards are spent first."""
    public = state["public"]
    if public["phase"] == PLAYING:
        play_cards(table, state, action, natural_stars(table, public, state["hands"][public["turn"]], action))
    else:
        say(table, state, action)


@jit
def try_play(table: np.void, state: np.void, action: int) -> bool:
    public = state["public"]
    legal = is_legal(table, public, state["hands"][public["turn"]], action)
    if legal:
        play(table, state, action)
    return legal


@jit
def try_play_first(tables: np.ndarray, states: np.ndarray, action: int) -> bool:
    """`try_play` for calls from Python, where an array of one record is passed far faster than a record."""
    return try_play(tables[0], states[0], action)


@jit
def try_play_with(tables: np.ndarray, states: np.ndarray, action: int, stars: int) -> bool:
    """As `try_play_first`, for a move of cards in which the player has chosen what wilds stand for."""
    table, state, public = tables[0], states[0], states[0]["public"]
    legal = is_legal_with(table, public, state["hands"][public["turn"]], action, stars)
    if legal:
        play_cards(table, state, action, stars)
    return legal
