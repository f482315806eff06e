"""From the fields of a `Position` to a view, where the rule set is the referee."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from .. import kernel
from ..errors import Blaming, InputError
from ..rules.cards import LANDLORD_SIZE, count_cards, format_cards, parse_cards, without
from ..rules.moves import Kind, Move
from ..rules.notation import normalise
from ..rules.options import RulesSpec
from . import foreign, host_auction, logs, reader
from .game import View
from .handicap import check_handicap
from .knowledge import ROLES
from .logs import typed_role
from .move_table import MoveTable, move_table
from .plays import move_of_play, read_play, read_trick, typed_wild, wild_of
from .words import Word, replay_words

Result = TypeVar("Result")
TRY_ALLOWED = "; if your game has it, list the moves that it accepts now in "


class PositionReader:
    """Reads `given`, a `Position`. Its type is `Any` because the module of `Position` imports this one."""

    def __init__(self, given: Any, default_rules: RulesSpec) -> None:
        self.given = given
        with Blaming("rules"):
            self.table = move_table(default_rules if given.rules is None else given.rules)
        roles = (*ROLES[: self.table.seats], "bidder")
        self.role = None if given.role is None else typed_role(given.role, roles)
        self.hand, self.wild = as_text(given.hand, "hand"), as_text(given.wild, "wild")
        self.held = reader.parse_hand(self.table, self.hand)
        summary = given.played, given.left, given.to_beat, given.to_beat_by
        self.is_summary = bool(given.bombs) or any(field is not None for field in summary)
        has_moves = given.moves.strip() if isinstance(given.moves, str) else as_list(given.moves, "moves")
        if has_moves and self.is_summary:
            raise InputError("give either the moves, or the cards played and left", "moves")
        self.has_cards = bool(has_moves) or self.is_summary

    def view(self) -> View:
        if not logs.names_seats(self.given.moves):
            return self._first_that_fits(self._view_after)
        if self.role not in ROLES:
            cause = "a log that names the seats cannot show the last passes, so say whose turn it is"
            raise InputError(f"{cause}: {', '.join(ROLES[: self.table.seats])}", "role")
        moves = next(self.move_lists())
        return self._view_after(
            moves + logs.passes_until(ROLES.index(self.role), len(moves), self.table.seats)
        )

    def decisions(self) -> list[tuple[View, Move]]:
        return self._first_that_fits(self._decisions_among)

    def move_lists(self) -> Iterator[list[str]]:
        """Yield each way to split the log into moves."""
        moves, on_trust = self.given.moves, self.given.allowed is not None
        if not isinstance(moves, str):
            yield [move if type(move) is str else as_text(move, "moves") for move in moves or ()]
        elif logs.names_seats(moves):
            yield logs.seated_moves(moves, self.table.seats)
        else:
            yield from logs.move_lists(self.table, self._wild_if_valid, moves, on_trust)

    def spelled(self, move: str) -> str:
        return logs.spelled(self.table, self._wild_if_valid, move) or move

    @cached_property
    def _wild_if_valid(self) -> int:
        """The wild card, or 0. An error is raised later, once it is known whether a wild rank is needed."""
        with suppress(InputError):
            return typed_wild(self.table, self.wild)
        return 0

    def _first_that_fits(self, read: Callable[[list[str]], Result]) -> Result:
        """Call `read` on each way to split the log, until one works. If none does, raise the first error."""
        readings = self.move_lists()
        moves = next(readings)
        if isinstance(self.given.moves, str) and moves and not moves[-1].strip() and self.role is None:
            raise InputError("the last move is empty: write pass, or remove the stray comma", "moves")
        try:
            return read(moves)
        except InputError:
            for moves in readings:
                with suppress(InputError):
                    return read(moves)
            raise

    def _view_after(self, moves: list[str]) -> View:
        public = self._opening()
        try:
            if self.is_summary:
                self._summarise(public, as_text(self.given.to_beat, "to_beat"))
            else:
                reader.record_moves(self.table, public, moves)
                self._check_turn(public)
        except InputError as error:
            if self._trust_would_help(moves, error.field):
                raise InputError(f"{error}{TRY_ALLOWED}allowed", error.field) from None
            raise
        return View(self.table, *reader.with_hand(self.table, public, self.hand))

    def _trust_would_help(self, moves: list[str], fault: str) -> bool:
        public = self._opening()
        with suppress(InputError):
            if fault == "to_beat":
                trick = foreign.read_move(self.table, as_text(self.given.to_beat, "to_beat"), wild_of(public))
                return trick.kind is Kind.FOREIGN
            foreign.record_on_trust(self.table, public, moves)
            return fault == "moves"
        return False

    def _decisions_among(self, moves: list[str]) -> list[tuple[View, Move]]:
        table, role, public = self.table, self.role, self._opening()
        if not moves or role not in ROLES:
            raise InputError("a player's turns need the moves and the role", "role" if moves else "moves")
        place = ROLES.index(role)
        if len(moves) <= place:
            raise InputError(f"{role} has no turn among them", "moves")
        reader.record_moves(table, public, moves)
        held, turns = _first_hand(table, public, role, self.hand), []
        for at in range(place, len(moves), table.seats):
            move = move_of_play(table, read_play(table, moves[at], wild_of(public)), wild_of(public))
            turns.append((replace(self.given, hand=format_cards(held), moves=moves[:at]).view(), move))
            held -= parse_cards(move.cards)
        return turns

    @Blaming("bids")
    def _words(self) -> list[Word]:
        bids = self.given.bids
        return list(map(as_word, logs.spoken_words(bids) if isinstance(bids, str) else as_list(bids, "bids")))

    def _opening(self) -> np.void:
        """The record before the first card."""
        table, given, words = self.table, self.given, self._words()
        in_play, stake = (
            self.has_cards or count_cards(self.held) == LANDLORD_SIZE,
            host_auction.typed_stake(given.stake),
        )
        has_landlord, bottom = in_play or self.role in ROLES, as_text(given.bottom, "bottom")
        if not words and stake is not None:
            return self._opening_on_trust([], kernel.PLAYING if has_landlord else kernel.BIDDING)
        with Blaming("bids"):
            if not words and has_landlord:
                public = reader.opening(table, 0, bottom, handicap=given.handicap)
            else:
                public = replay_words(table, words, 0, reader.parse_bottom(table, bottom), in_play)
                check_handicap(table, public, given.handicap)
        if stake not in (None, public["bid"]):
            raise InputError(f"the bids make it {public['bid']}, not {given.stake}: give only one", "stake")
        if self.has_cards and public["phase"] != kernel.PLAYING:
            raise InputError("cards were played, but the bids are not finished: give all, or none", "bids")
        reader.show_wild(table, public, self.wild)
        return public

    def _opening_on_trust(self, words: Sequence[int | None], phase: int, place: int | None = None) -> np.void:
        """In the doubling, the player to act sits `place` seats after the landlord, if that is known."""
        table, stake = self.table, host_auction.typed_stake(self.given.stake)
        public, doubling = host_auction.auction_on_trust(table, words, phase, stake, self.given.handicap)
        bottom = reader.parse_bottom(table, as_text(self.given.bottom, "bottom"))
        host_auction.doubling_on_trust(table, public, doubling, place, count_cards(self.held), bottom)
        host_auction.forget_another_order(table, public, words)
        reader.show_wild(table, public, self.wild)
        return public

    def _check_turn(self, public: np.void) -> None:
        table, role = self.table, self.role
        if (
            role is None
            or public["phase"] == kernel.OVER
            or (role == "bidder" and kernel.is_before_play(public))
        ):
            return
        if public["phase"] == kernel.BIDDING:
            raise InputError("the auction is not over, so the player to act is a bidder", "role")
        if role != (to_act := ROLES[(public["turn"] - public["landlord"]) % table.seats]):
            moves = f"after {len(View(table, public.tobytes(), 0, 0).history)} moves, passes included"
            when = "in the doubling" if public["phase"] == kernel.DOUBLING else moves
            raise InputError(f"{when}, it is {to_act}'s turn", "role")

    def _summarise(self, public: np.void, to_beat: str, true_cards: int = 0) -> None:
        """Record a position that is given without its moves. For a house move, `to_beat` is its stand-in."""
        table, given, role = self.table, self.given, self.role
        if given.played is None:
            raise InputError("without the moves, give the cards played", "played")
        in_order = ROLES[: table.seats]
        if not isinstance(given.left, list | tuple) or len(given.left) != table.seats:
            raise InputError(f"without the moves, give the cards left for {', '.join(in_order)}", "left")
        if role not in in_order:
            raise InputError(f"without the moves, choose {', '.join(in_order)}", "role")
        roles = np.roll(in_order, public["landlord"]).tolist()  # by seat
        places, owner = list(map(ROLES.index, roles)), None
        if given.to_beat_by is not None:
            owner = roles.index(typed_role(given.to_beat_by, in_order, "to_beat_by"))
            with Blaming("to_beat"):
                if not read_trick(table, to_beat, wild_of(public)).action:
                    raise InputError("it has no effect without a move to beat", "to_beat_by")
        reader.place_trick(table, public, roles.index(role), to_beat, owner, given.bombs)
        heaps = given.played.split("/") if isinstance(given.played, str) else given.played
        played: str | list[str]
        if isinstance(heaps, list | tuple) and len(heaps) == table.seats:
            played = [as_text(heaps[place], "played") for place in places]
        elif isinstance(given.played, str) and len(heaps) > 1:
            number = "two" if table.rules.players == 2 else "three"
            raise InputError(
                f"give all the cards together, or {number} groups separated by /, not {len(heaps)}", "played"
            )
        else:
            played = as_text(given.played, "played")
        reader.record_played(
            table, public, self.hand, played, [given.left[place] for place in places], true_cards
        )


@Blaming("hand")
def _first_hand(table: MoveTable, public: np.void, role: str, hand: str) -> int:
    """The cards that a role held before the first move. `hand` has those, or the cards that it has left."""
    seat, held = (public["landlord"] + ROLES.index(role)) % table.seats, parse_cards(hand)
    own, left = int(public["played"][seat]), int(public["cards_left"][seat])
    dealt = left + count_cards(own)
    if count_cards(held) not in (dealt, left):
        raise InputError(f"{role} began with {dealt} cards and has {left} left, not {count_cards(held)}")
    if count_cards(held) == dealt:
        if missing := without(own, held):
            raise InputError(f"it lacks {format_cards(missing)}, which {role} played")
        held -= own
    reader.check_one_deck(public, held)
    return held + own


def as_list(given: object, field: str) -> Sequence[Any]:
    if given is not None and not isinstance(given, list | tuple):
        raise InputError(f"give a list, or a comma-separated string, not {given!r:.60}", field)
    return given or []


def as_text(cards: object, field: str) -> str:
    if cards is None or isinstance(cards, str | Move):
        return "" if cards is None else str(cards)
    for card in (listed := cards if isinstance(cards, list | tuple) else [cards]):
        if not isinstance(card, str) and not (isinstance(card, int | np.integer) and 2 <= card <= 10):
            hint = 'a number is a rank from 2 to 10; write others as "J" or "B"'
            raise InputError(f"{card!r:.60} is no card: {hint}", field)
    return " ".join(map(str, listed))


def as_word(entry: Word) -> Word:
    """Normalise one entry of `bids`. A number is a bid here, never a card."""
    if not isinstance(entry, str):
        return entry
    if not (word := normalise(entry)):
        raise InputError("an entry is empty: write pass, or ? if it is not known")
    return None if word == "?" else int(word) if re.fullmatch(r"-?[0-9]+", word) else word
