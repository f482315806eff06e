"""A whole game, and one seat's view of it. `Game.view` and `View.sample` convert between them."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from .. import kernel
from ..errors import InputError, whole_number
from ..kernel import NOBODY
from ..rules.cards import HAND_SIZE, LANDLORD_SIZE, format_cards
from ..rules.moves import Move
from ..rules.options import RulesSpec
from . import reader
from .description import describe
from .knowledge import Knowledge, Role
from .move_table import MoveTable, move_table
from .observation import observation_size, observe
from .plays import read_play
from .reader import UNKNOWN, parse_bottom, seat_number
from .refusals import refusal
from .states import draw_state, set_deal, set_position
from .words import Word, doubling_turns, replay_words

MAX_SEED = (1 << 64) - 1


def seed_or_entropy(seed: int | None) -> int:
    return secrets.randbits(64) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def _whole(state: bytes) -> bytes:
    """Pad a state with zeros, since those in old pickles are shorter."""
    return state.ljust(kernel.STATE.itemsize, b"\0")


class Game(Knowledge):
    """A game from the deal to the scores. Start one with `deal`, `from_hands` or `from_position`."""

    __slots__ = (
        "_memory",
        "_past",
        "_public",
        "_state",
        "_states",
        "_table",
        "people",
        "players",
        "unchosen",
    )

    def __init__(
        self,
        table: MoveTable,
        state: bytes,
        past: Sequence[bytes] = (),
        players: Sequence[str] = (),
        people: Sequence[int] | None = None,
        unchosen: Iterable[int] = (),
    ) -> None:
        self._table = table
        self._memory: bytearray = bytearray(_whole(state))
        self._states = np.frombuffer(self._memory, kernel.STATE)
        self._state: np.void = self._states[0]
        self._public: np.void = self._state["public"]
        self._past = list(past)
        self.players = tuple(players)
        """The players' names by seat, or empty. Game records keep them, and the rules ignore them."""
        self.people = None if people is None else tuple(people)
        """The seats that people held, or None if that is not known. Robots held the other seats."""
        self.unchosen = set(unchosen)
        """The turns that a clock or auto-play took for a person, as indices into `decisions()`."""

    @classmethod
    def deal(
        cls,
        seed: int | None = None,
        rules: RulesSpec = "classic",
        bidding: bool = True,
        *,
        first_bidder: int | None = None,
    ) -> Game:
        """Shuffle and deal. The seed also fixes any redeals, and the first bidder unless one is given.

        With bidding off, seat 0 is the landlord at a bid of 1, and there is no doubling.
        """
        game = cls._blank(rules, seed)
        first = NOBODY if first_bidder is None else seat_number(game._table, "first_bidder", first_bidder)
        kernel.deal(game._table.record, game._state, bool(bidding), first)
        return game

    @classmethod
    def from_hands(
        cls,
        hands: Sequence[str],
        bottom: str = "",
        rules: RulesSpec = "classic",
        *,
        first_bidder: int = 0,
        seed: int = 0,
        wild: str | None = None,
    ) -> Game:
        """Start from known cards.

        Hands of 20, 17 and 17 skip the bidding: seat 0 is the landlord at a bid of 1, and `bottom` says which
        of its cards were shown. Three hands of 17 start the bidding; `seed` then fixes any redeals. Rules
        with wild cards need the `wild` rank; if the bidding is still to come, `seed` can draw it. With two
        players, give two hands, and also the `bottom` if there is bidding.
        """
        game = cls._blank(rules, seed)
        set_deal(game._table, game._state, hands, bottom, first_bidder, wild)
        return game

    @classmethod
    def from_position(
        cls,
        hands: Sequence[str],
        *,
        landlord: int = 0,
        to_beat: Move | str | None = None,
        to_beat_seat: int | None = None,
        rules: RulesSpec = "classic",
        wild: str | None = None,
        handicap: int | None = None,
    ) -> Game:
        """Start from two or three open hands of 1 to 20 cards, in playing order. Seat 0 is to act.

        The stake is 1, and the rest of the deck counts as played. With two hands, seat 2 is empty: it has no
        turn and no score. `to_beat_seat` defaults to the last hand. Two-player rules need the `handicap`.
        """
        game = cls._blank(rules, 0)
        set_position(game._table, game._state, hands, landlord, to_beat, to_beat_seat, wild, handicap)
        return game

    @classmethod
    def _blank(cls, rules: RulesSpec, seed: int | None) -> Game:
        game = cls(move_table(rules), bytes(kernel.STATE.itemsize))
        game._state["rng"] = seed_or_entropy(seed)
        return game

    @property
    def hands(self) -> tuple[str, ...]:
        return tuple(map(format_cards, self._state["hands"].tolist()[: self._table.seats]))

    def legal_moves(self) -> list[Move]:
        """The moves of the seat to act, in the order of their ids."""
        return self._legal_moves(int(self._state["hands"][self.turn]))

    def view(self, seat: int | None = None) -> View:
        """The view of a seat, by default the one to act: all that it may know."""
        seat = self.turn if seat is None else seat_number(self._table, "seat", seat)
        public = bytes(self._memory[: kernel.PUBLIC.itemsize])
        return View(self._table, public, seat, int(self._state["hands"][seat]))

    def play(self, move: Move | str) -> None:
        """Move for the seat to act, or raise `IllegalMoveError` and change nothing."""
        if self._table.rules.wild_cards and self.phase == "playing":
            self._play_action(*read_play(self._table, move, self._wild))
        else:
            self._play_action(self._table.id(move))

    def _play_action(self, action: int, stars: int | None = None) -> None:
        """Play an action id. Without `stars`, natural cards are used before wild ones."""
        before, tables = bytes(self._memory), self._table.records
        if stars is None:
            is_legal = kernel.try_play_first(tables, self._states, action)
        else:
            is_legal = kernel.try_play_with(tables, self._states, action, stars)
        if not is_legal:
            raise refusal(self._table, self._public, self._state["hands"][self.turn], action, stars)
        self._past.append(before)

    def undo(self) -> None:
        """Take back the last move or bid, even one that caused a redeal."""
        if not self._past:
            raise InputError("there is no move to undo")
        self._memory[:] = _whole(self._past.pop())
        if self.unchosen:
            self.unchosen.discard(len(rewind(self)[1]))

    def decisions(self) -> Iterator[tuple[View, Move]]:
        """Each turn so far, bids and forced moves included: what its seat knew, and what it did.

        Deals on which every player passed are left out, as they are in a game record.
        """
        game, moves = rewind(self)
        for move in moves:
            yield game.view(), move
            game.play(move)

    def copy(self) -> Game:
        return Game(self._table, bytes(self._memory), self._past, self.players, self.people, self.unchosen)

    def __reduce__(self) -> tuple[object, ...]:
        return Game, (self._table, bytes(self._memory), self._past, self.players, self.people, self.unchosen)

    def __repr__(self) -> str:
        stage = f"scores {self.scores}" if self.is_over else f"seat {self.turn} to act"
        return f"<Game {' '.join(hand or '-' for hand in self.hands)}, {stage}>"


class View(Knowledge):
    """One seat's hand and the public facts, frozen. It holds no hidden card and no seed.

    Get one from `Game.view`, `Position.view`, `for_bidding`, `from_history` or `from_position`.
    """

    __slots__ = ("_hand", "_memory", "_record", "_seat", "_table")

    def __init__(self, table: MoveTable, public: bytes, seat: int, hand: int) -> None:
        self._table, self._seat, self._hand = table, seat, hand
        self._memory: bytes = public
        self._record: np.void | None = None

    @classmethod
    def for_bidding(
        cls,
        hand: str,
        *,
        bids: Sequence[Word] = (),
        first_bidder: int = 0,
        bottom: str = "",
        rules: RulesSpec = "classic",
        wild: str | None = None,
    ) -> View:
        """The view of the player to act in the auction or the doubling.

        `bids` lists every bid, call and double so far, in order: as numbers (0 is a pass), as text such as
        `"grab"`, or as None for a double that is still secret. Give `bottom` if it was shown before the
        doubling.
        """
        table = move_table(rules)
        first = seat_number(table, "first_bidder", first_bidder)
        public = replay_words(table, bids, first, parse_bottom(table, bottom))
        if public["phase"] == kernel.PLAYING:
            raise InputError(f"the bidding is over after the bids {list(bids)}")
        reader.show_wild(table, public, wild)
        return cls(table, *reader.with_hand(table, public, hand))

    @classmethod
    def from_history(
        cls,
        hand: str,
        moves: Sequence[Move | str] = (),
        *,
        landlord: int = 0,
        bottom: str = "",
        bids: Sequence[Word] = UNKNOWN,
        bid: int | None = None,
        doubles: Sequence[Word] = UNKNOWN,
        rules: RulesSpec = "classic",
        wild: str | None = None,
        handicap: int | None = None,
    ) -> View:
        """The view of the seat to act, holding `hand` now, after `moves` (passes included).

        `bids` and `doubles` have an entry for each seat: text such as `"grab"`, a number as in `View.bids`
        and `View.doubles`, or None if it is unknown. `bid` defaults to the lowest that the bids allow.
        Two-player rules need the `handicap`.
        """
        table = move_table(rules)
        public = reader.opening(table, landlord, bottom, bids, bid, doubles, handicap)
        reader.show_wild(table, public, wild)
        reader.record_moves(table, public, moves)
        return cls(table, *reader.with_hand(table, public, hand))

    @classmethod
    def from_position(
        cls,
        hand: str,
        *,
        seat: int,
        played: str | Sequence[str],
        cards_left: Sequence[int],
        to_beat: Move | str | None = None,
        to_beat_seat: int | None = None,
        bombs: int = 0,
        landlord: int = 0,
        bottom: str = "",
        bids: Sequence[Word] = UNKNOWN,
        bid: int | None = None,
        doubles: Sequence[Word] = UNKNOWN,
        rules: RulesSpec = "classic",
        wild: str | None = None,
        handicap: int | None = None,
    ) -> View:
        """The view of `seat`, whose turn it is, when the order of the earlier moves is not known.

        `played` includes the move to beat. It has the cards that each seat played, or is one string with all
        the played cards. From one string, the view guesses who played what, in a way that rules out no
        possible deal; its `bottom` then lacks any card that the landlord may or may not still hold.
        `to_beat_seat` defaults to the previous seat. `history` has only the current trick.
        """
        table = move_table(rules)
        public = reader.opening(table, landlord, bottom, bids, bid, doubles, handicap)
        reader.show_wild(table, public, wild)
        reader.place_trick(table, public, seat, to_beat, to_beat_seat, bombs)
        reader.record_played(table, public, hand, played, cards_left)
        return cls(table, *reader.with_hand(table, public, hand))

    @property
    def _public(self) -> np.void:
        if self._record is None:
            self._record = np.frombuffer(self._memory, kernel.PUBLIC)[0]
        return self._record

    @property
    def seat(self) -> int:
        return self._seat

    @property
    def role(self) -> Role | None:
        return self.role_of(self._seat)

    @property
    def hand(self) -> str:
        return format_cards(self._hand)

    @property
    def unseen(self) -> str:
        """The other hands together, with the bottom while it is hidden and any cards that are set aside."""
        return format_cards(kernel.unseen_cards(self._public, self._hand))

    def legal_moves(self) -> list[Move]:
        """The legal moves in id order, or none out of turn. A position's `allowed` moves replace them."""
        return self._legal_moves(self._hand) if self.turn == self._seat else []

    def allowed_index(self, move: Move | str) -> int | None:
        """The index of this move's first entry in the position's list `allowed`. None without such a list."""
        return None

    def describe(self, language: str = "en") -> str:
        """The position and its legal moves in words, for a person or a language model; `"zh"` is Chinese."""
        return describe(self, language)

    def observation(self) -> NDArray[np.int8]:
        """What the environments would show this seat."""
        row = np.empty(observation_size(self._table.record), np.int8)
        observe(self._table.record, self._public, self._seat, self._hand, row)
        return row

    def sample(self, rng: np.random.Generator | int | None = None) -> Game:
        """Draw a random game that fits this view. The landlord keeps its unplayed bottom cards.

        Doublings that are still secret are drawn too, this seat's own included.
        """
        state = draw_state(self._table, self._public, self._seat, self._hand, np.random.default_rng(rng))
        return Game(self._table, state.tobytes())

    def _key(self) -> tuple[object, ...]:
        return self._table, self._memory, self._seat, self._hand

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._key()

    def __repr__(self) -> str:
        role = self.role or "bidding"
        return f"<View seat {self._seat} ({role}) holds {self.hand}, to beat {self.to_beat}>"


def chosen_turns(game: Game) -> list[tuple[View, Move]]:
    """The game's turns, without those that a clock or auto-play took for a person."""
    return [turn for number, turn in enumerate(game.decisions()) if number not in game.unchosen]


def rewind(game: Game) -> tuple[Game, list[Move]]:
    """The game as its last deal began, and the moves that lead from there to `game`.

    A game whose deal or order of play is not known goes back to where it was set up.
    """
    first, history = game.first_bidder, game.history
    moves = [move for _, move in history]
    if not is_from_a_deal(game):
        start = _with_same_players(game, game._past[0] if game._past else bytes(game._memory))
        return start, moves[len(start.history) :]
    start = _with_same_players(game, bytes(game._memory))
    state = start._state
    state["hands"] += game._public["played"]
    state["doubles"] = 0
    kernel.open_bidding(game._table.record, start._public, NOBODY if first is None else first)
    if first is None:
        kernel.open_play(start._public, 0, 1, state["bottom"])
        start._public["wild"] = state["wild"]
        return start, moves
    if not kernel.is_bottom_hidden(game._table.record, game._public):
        state["hands"][game.landlord] -= state["bottom"]
    return start, [move for _, move in (*game.auction, *chosen_doubles(game))] + moves


def rewind_card_play(game: Game) -> tuple[Game, list[Move]] | None:
    """As `rewind`, back to the landlord's first move; None unless every move since then is known."""
    history, landlord = game.history, game.landlord
    if not history or history[0][0] != landlord or not _history_is_whole(game):
        return None
    start = _with_same_players(game, bytes(game._memory))
    public = start._public
    start._state["hands"] += public["played"]
    public["cards_left"][: game._table.seats] = [len(hand) for hand in start.hands]
    kernel.forget_history(public)
    for field in ("played", "plays", "trick", "trick_class", "bombs", "hard_bombs"):
        public[field] = 0
    public["phase"], public["turn"], public["trick_owner"] = kernel.PLAYING, landlord, NOBODY
    return start, [move for _, move in history]


def _with_same_players(game: Game, state: bytes) -> Game:
    return Game(game._table, state, players=game.players, people=game.people)


def _history_is_whole(game: Game) -> bool:
    return sum(len(move.cards) for _, move in game.history) == sum(map(len, game.played))


def is_from_a_deal(game: Game) -> bool:
    """Whether every turn since the deal is known."""
    if game.first_bidder is not None:
        return True
    history, played = game.history, game.played
    dealt = [left + len(cards) for left, cards in zip(game.cards_left, played, strict=True)]
    return (
        (game.landlord, game.bid, dealt) == (0, 1, [LANDLORD_SIZE, HAND_SIZE, HAND_SIZE][: len(dealt)])
        and not any(game.doubles)
        and _history_is_whole(game)
        and (game.turn - len(history)) % len(dealt) == 0
        and int(game._public["plays"].sum()) == sum(bool(move.cards) for _, move in history)
    )


def chosen_doubles(game: Game) -> list[tuple[int, Move]]:
    """The doubling so far as (seat, move), secret choices included."""
    turns = doubling_turns(game._table, game.landlord or 0, game._state["doubles"].tolist())
    return [(seat, game._table[action]) for seat, action in turns]
