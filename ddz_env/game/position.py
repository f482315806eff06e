"""A position as a player reports it, with the same fields on every route."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np

from .. import kernel
from ..errors import Blaming, InputError
from ..rules.cards import HAND_SIZE, LANDLORD_SIZE, count_cards, format_cards, parse_cards, without
from ..rules.moves import Kind, Move
from ..rules.notation import normalise
from ..rules.options import RulesSpec
from . import foreign, host_auction, logs, reader
from .candidates import accepted, candidates
from .game import View
from .handicap import check_handicap
from .knowledge import ROLES
from .logs import typed_role
from .move_table import MoveTable, move_table
from .plays import move_of_play, read_play, read_trick, typed_wild, wild_of
from .stand_ins import stand_in
from .views import HostedView
from .words import Word, replay_words

Cards: TypeAlias = str | Sequence[str | int]
Result = TypeVar("Result")
TRY_ALLOWED = "; if your game has it, list the moves that it accepts now in "


@dataclass(frozen=True)
class Position:
    """What the player to act knows. Cards are text such as `"33TJB"`, or a list such as `["3", 10]`.

    `moves`, `bids` and `allowed` are lists, or a string with commas or line ends between the entries. An
    error begins with the field at fault.
    """

    hand: Cards
    """The cards held now. A landlord's include the bottom once it is shown."""
    _: KW_ONLY
    moves: str | Sequence[Move | Cards] | None = None
    """Every move from the landlord's first. A pass is `"pass"`, or empty.

    A log that names who played, such as `"0,33;2,55"`, may leave the passes out, and needs the `role`.
    """
    bids: str | Sequence[Word] | None = None
    """All that was said before the first card, in speaking order, with `"?"` for what is not known."""
    bottom: Cards | None = None
    """The three bottom cards, if they are known."""
    role: str | None = None
    """`landlord`, `farmer_down`, `farmer_up`, or `bidder` before the first card. `played` needs it."""
    played: str | Sequence[Cards | int] | None = None
    """In place of `moves`, with the move to beat: one heap, or one for each of `left`, as a list or
    parted by `/`."""
    left: Sequence[int] | None = None
    """With `played`: the cards left for landlord, farmer_down and, with three players, farmer_up."""
    to_beat: Move | Cards | None = None
    """With `played`: the move to beat, or none for a lead."""
    to_beat_by: str | None = None
    """The role that played it; by default the player before."""
    bombs: int = 0
    """With `played`: the bombs and rockets so far."""
    rules: RulesSpec | None = None
    """As `load_rules` takes them, such as `"happy,spring=false"`. The default is `classic`."""
    allowed: str | Sequence[Move | Cards | int] | Callable[[str], object] | None = None
    """The moves that the host would accept now, or its check, which is asked about each of the `candidates`.

    They become the legal moves, and `moves` and `bids` are taken on trust.
    """
    wild: str | int | None = None
    """The wild rank, under rules that have one, once the auction is over."""
    handicap: int | None = None
    """With two players, the cards that the farmer need not play. `bids` give it too."""
    stake: int | None = None
    """In place of `bids`: 0 at first, and then the standing bid, or 1 doubled by each grab."""

    def view(self, default_rules: RulesSpec = "classic") -> View:
        """Seat 0 is the first to speak, or the landlord if there are no `bids`.

        `default_rules` apply if the position names none. With `allowed`, they take on the host's kind of
        auction and doubling.
        """
        with _naming_the_field():
            table, role = self._table_and_role(default_rules)
            if self.allowed is None:
                read = partial(self._refereed_view, table, role)
            else:
                read = partial(self._hosted_view, table, role, self._allowed_entries(table, role))
            if not logs.names_seats(self.moves):
                return self._read_log(table, read)
            if role not in ROLES:
                cause = "a log that names the seats cannot show the last passes, so say whose turn it is"
                raise InputError(f"{cause}: {', '.join(ROLES[: table.seats])}", "role")
            moves = next(self._logs(table))
            return read(moves + logs.passes_until(ROLES.index(role), len(moves), table.seats))

    def decisions(self) -> list[tuple[View, Move]]:
        """The turns that `role` took among the `moves`, which may run to the end of the game.

        `hand` is as it was before the first move, or as it is after the last.
        """
        with _naming_the_field():
            table, role = self._table_and_role("classic")
            if self.allowed is not None:
                raise InputError("it is for one turn, and has no effect on earlier ones", "allowed")
            return self._read_log(table, partial(self._decisions, table, role))

    def candidates(self, default_rules: RulesSpec = "classic") -> list[Move]:
        """What a check is offered: the pass, each move of any rule set in the hand, and the whole hand.

        Before the first card there is every bid, call and double, and only a landlord's 20 cards are offered.
        """
        with _naming_the_field():
            return self._candidates(*self._table_and_role(default_rules))

    def readings(self, default_rules: RulesSpec = "classic") -> list["Position"]:
        """This position once for each way to read the text of `moves`: `33,44,55` may be three moves or one.

        `view` and `decisions` take the first that fits.
        """
        with _naming_the_field():
            table, _ = self._table_and_role(default_rules)
            if logs.names_seats(self.moves):
                return [self]
            spelled = partial(logs.spelled, table, self._wild_if_valid(table))
            return [replace(self, moves=[spelled(each) or each for each in log]) for log in self._logs(table)]

    @property
    def _is_summary(self) -> bool:
        return bool(self.bombs) or not (self.played is self.left is self.to_beat is self.to_beat_by is None)

    @property
    def _has_cards(self) -> bool:
        return bool(self.moves.strip() if isinstance(self.moves, str) else self.moves) or self._is_summary

    def _table_and_role(self, default_rules: RulesSpec) -> tuple[MoveTable, str | None]:
        with Blaming("rules"):
            table = move_table(default_rules if self.rules is None else self.rules)
        return table, None if self.role is None else typed_role(self.role, (*ROLES[: table.seats], "bidder"))

    def _held(self, table: MoveTable) -> int:
        return reader.parse_hand(table, _text(self.hand, "hand"))

    def _wild_if_valid(self, table: MoveTable) -> int:
        """A fault is named later, once it is known whether the position needs a wild rank yet."""
        with suppress(InputError):
            return typed_wild(table, _text(self.wild, "wild"))
        return 0

    def _logs(self, table: MoveTable) -> Iterator[list[str]]:
        if not isinstance(self.moves, str):
            yield [move if type(move) is str else _text(move, "moves") for move in _list(self.moves, "moves")]
        elif logs.names_seats(self.moves):
            yield logs.seated_moves(self.moves, table.seats)
        else:
            yield from logs.move_lists(
                table, self._wild_if_valid(table), self.moves, self.allowed is not None
            )

    def _read_log(self, table: MoveTable, read: Callable[[list[str]], Result]) -> Result:
        """What `read` gives for the first reading of the log that fits, or else the first one's error."""
        readings = self._logs(table)
        moves = next(readings)
        if isinstance(self.moves, str) and moves and not moves[-1].strip() and self.role is None:
            raise InputError("the last move is empty: write pass, or remove the stray comma", "moves")
        try:
            return read(moves)
        except InputError:
            for moves in readings:
                with suppress(InputError):
                    return read(moves)
            raise

    def _words(self) -> list[Word]:
        with Blaming("bids"):
            listed = logs.spoken_words(self.bids) if isinstance(self.bids, str) else _list(self.bids, "bids")
            return list(map(_word, listed))

    def _opening(self, table: MoveTable, role: str | None, moves: list[str]) -> np.void:
        """The record before the first card, where the rule set is the referee."""
        self._check_one_form(moves)
        in_play = self._has_cards or count_cards(self._held(table)) == LANDLORD_SIZE
        words, stake = self._words(), host_auction.typed_stake(self.stake)
        if not words and stake is not None:
            return self._trusted_opening(
                table, [], kernel.PLAYING if in_play or role in ROLES else kernel.BIDDING
            )
        bottom = _text(self.bottom, "bottom")
        with Blaming("bids"):
            if not words and (in_play or role in ROLES):
                public = reader.opening(table, 0, bottom, handicap=self.handicap)
            else:
                public = replay_words(table, words, 0, reader.parse_bottom(table, bottom), in_play)
                check_handicap(table, public, self.handicap)
        if stake not in (None, public["bid"]):
            raise InputError(
                f"the bids make it {public['bid']}, not {self.stake}: give only one of them", "stake"
            )
        if self._has_cards and public["phase"] != kernel.PLAYING:
            raise InputError("cards were played, but these are not finished: give all, or none", "bids")
        reader.show_wild(table, public, _text(self.wild, "wild"))
        return public

    def _trusted_opening(
        self, table: MoveTable, words: Sequence[int | None], phase: int, place: int | None = None
    ) -> np.void:
        """In the doubling, the player to act sits `place` seats after the landlord, if that is known."""
        stake, held = host_auction.typed_stake(self.stake), count_cards(self._held(table))
        public, doubling = host_auction.auction_on_trust(table, words, phase, stake, self.handicap)
        bottom = reader.parse_bottom(table, _text(self.bottom, "bottom"))
        host_auction.doubling_on_trust(table, public, doubling, place, held, bottom)
        host_auction.forget_another_order(table, public, words)
        reader.show_wild(table, public, _text(self.wild, "wild"))
        return public

    def _check_one_form(self, moves: list[str]) -> None:
        if moves and self._is_summary:
            raise InputError("give either them, or the cards played and left", "moves")

    def _refereed_view(self, table: MoveTable, role: str | None, moves: list[str]) -> View:
        public, hand = self._opening(table, role, moves), _text(self.hand, "hand")
        try:
            if self._is_summary:
                self._summarise(table, public, hand, role, _text(self.to_beat, "to_beat"))
            else:
                reader.record_moves(table, public, moves)
                _check_turn(table, public, role)
        except InputError as error:
            if self._trust_would_help(table, self._opening(table, role, moves), moves, error.field):
                raise InputError(f"{error}{TRY_ALLOWED}allowed", error.field) from None
            raise
        return View(table, *reader.with_hand(table, public, hand))

    def _trust_would_help(self, table: MoveTable, public: np.void, moves: list[str], fault: str) -> bool:
        with suppress(InputError):
            if fault == "to_beat":
                trick = foreign.read_move(table, _text(self.to_beat, "to_beat"), wild_of(public))
                return trick.kind is Kind.FOREIGN
            foreign.record_on_trust(table, public, moves)
            return fault == "moves"
        return False

    def _decisions(self, table: MoveTable, role: str | None, moves: list[str]) -> list[tuple[View, Move]]:
        public = self._opening(table, role, moves)
        if not moves or role not in ROLES:
            raise InputError("a player's turns need the moves and the role", "role" if moves else "moves")
        place = ROLES.index(role)
        if len(moves) <= place:
            raise InputError(f"{role} has no turn among them", "moves")
        reader.record_moves(table, public, moves)
        held, turns = _first_hand(table, public, role, _text(self.hand, "hand")), []
        for at in range(place, len(moves), table.seats):
            move = move_of_play(table, read_play(table, moves[at], wild_of(public)), wild_of(public))
            turns.append((replace(self, hand=format_cards(held), moves=moves[:at]).view(), move))
            held -= parse_cards(move.cards)
        return turns

    def _may_play(self, table: MoveTable, role: str | None) -> bool:
        """Before the first card, only a landlord with the bottom may be the one to lead."""
        if self._has_cards:
            return True
        if (held := count_cards(self._held(table))) not in (HAND_SIZE, LANDLORD_SIZE):
            raise InputError(f"before the first card, a player must hold 17 or 20 cards, not {held}", "hand")
        return held == LANDLORD_SIZE and role != "bidder"

    def _candidates(self, table: MoveTable, role: str | None) -> list[Move]:
        may_play, wild = self._may_play(table, role), _text(self.wild, "wild")
        return candidates(table, self._held(table), wild, may_play, may_say=not self._has_cards)

    @Blaming("allowed")
    def _allowed_entries(self, table: MoveTable, role: str | None) -> Sequence[Any]:
        if callable(self.allowed):
            return accepted(self.allowed, self._candidates(table, role))
        is_text = isinstance(self.allowed, str)
        entries = logs.listed_moves(str(self.allowed)) if is_text else _list(self.allowed, "allowed")
        if not entries:
            raise InputError("it is empty: list a move, or the pass")
        if len(entries) > foreign.MAX_ENTRIES:
            raise InputError(f"it may have {foreign.MAX_ENTRIES:,} entries, not {len(entries):,}")
        if is_text and not entries[-1].strip():
            raise InputError("the last entry is empty: write pass, or remove the stray comma")
        return entries

    def _allowed_words(self, table: MoveTable, role: str | None, entries: Sequence[Any]) -> list[int]:
        """The id of each entry, or none if they are cards. A landlord's 2 or 3 is a card, not a bid."""
        with Blaming("allowed"):
            if self._has_cards or (
                self._may_play(table, role) and not any(map(host_auction.named_word, entries))
            ):
                return []
            return [host_auction.word_id(0 if entry in ("", [], ()) else _word(entry)) for entry in entries]

    def _hosted_view(
        self, table: MoveTable, role: str | None, entries: Sequence[Any], moves: list[str]
    ) -> View:
        self._check_one_form(moves)
        hand, words = _text(self.hand, "hand"), self._allowed_words(table, role, entries)
        phase = host_auction.phase_of(words) if words else kernel.PLAYING
        with Blaming("bids"):
            said = [None if word is None else host_auction.word_id(word) for word in self._words()]
        table = move_table(host_auction.fitting_rules(table.rules, self.rules is not None, words, said))
        if phase is None:  # only a pass is allowed
            has_landlord = (
                role in ROLES or self.bottom or self.wild or count_cards(self._held(table)) > HAND_SIZE
            )
            phase = kernel.DOUBLING if has_landlord and table.rules.players != 2 else kernel.BIDDING
        place = ROLES.index(role) if role in ROLES else 0 if kernel.REDOUBLE in words else None
        public = self._trusted_opening(table, said, phase, place)
        log = self._trusted_log(table, public, role, moves)
        record, seat, held = reader.with_hand(table, public, hand)
        if words:
            stands_as = partial(host_auction.stand_in_word, table, public, allowed=set(words))
            allowed = {table[word]: words.index(word) for word in sorted(set(words), key=stands_as)}
        else:
            texts = [_text(entry, "allowed") for entry in entries]
            allowed = foreign.allowed_cards(table, held, wild_of(public), texts)
        indices = () if callable(self.allowed) else tuple(allowed.values())
        return HostedView(table, record, seat, held, tuple(allowed), log, indices)

    def _trusted_log(
        self, table: MoveTable, public: np.void, role: str | None, moves: list[str]
    ) -> list[Move]:
        """Record the card play, and return the moves that the record's history stands for."""
        if not self._is_summary:
            log = foreign.record_on_trust(table, public, moves)
            _check_turn(table, public, role)
            return log
        wild = wild_of(public)
        with Blaming("to_beat"):
            trick = foreign.read_move(table, _text(self.to_beat, "to_beat"), wild)
            table.from_deck(parse_cards(trick.cards))
            recorded = move_of_play(table, stand_in(table, trick, wild), wild)
        true_cards = parse_cards(trick.cards) if trick.kind is Kind.FOREIGN else 0
        self._summarise(table, public, _text(self.hand, "hand"), role, str(recorded), true_cards)
        return [trick, table[kernel.PASS]][: public["history_length"]]

    def _summarise(
        self,
        table: MoveTable,
        public: np.void,
        hand: str,
        role: str | None,
        to_beat: str,
        true_cards: int = 0,
    ) -> None:
        """A house move to beat is given as its stand-in, with its `true_cards`."""
        if self.played is None:
            raise InputError("without the moves, give the cards played", "played")
        in_order = ROLES[: table.seats]
        if not isinstance(self.left, list | tuple) or len(self.left) != table.seats:
            raise InputError(f"without the moves, give the cards left for {', '.join(in_order)}", "left")
        if role not in in_order:
            raise InputError(f"without the moves, choose {', '.join(in_order)}", "role")
        roles = np.roll(in_order, public["landlord"]).tolist()  # by seat
        places, owner = list(map(ROLES.index, roles)), None
        if self.to_beat_by is not None:
            owner = roles.index(typed_role(self.to_beat_by, in_order, "to_beat_by"))
            with Blaming("to_beat"):
                if not read_trick(table, to_beat, wild_of(public)).action:
                    raise InputError("it has no effect without a move to beat", "to_beat_by")
        reader.place_trick(table, public, roles.index(role), to_beat, owner, self.bombs)
        heaps = self.played.split("/") if isinstance(self.played, str) else self.played
        played: str | list[str]
        if isinstance(heaps, list | tuple) and len(heaps) == table.seats:
            played = [_text(heaps[place], "played") for place in places]
        elif isinstance(self.played, str) and len(heaps) > 1:
            number = "two" if table.rules.players == 2 else "three"
            raise InputError(f"give one heap, or {number} that / parts, not {len(heaps)}", "played")
        else:
            played = _text(self.played, "played")
        reader.record_played(table, public, hand, played, [self.left[place] for place in places], true_cards)


@contextmanager
def _naming_the_field() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        cause = str(error).removeprefix(f"{error.field}: ")
        raise InputError(f"{error.field}: {cause}", error.field) from None


def _check_turn(table: MoveTable, public: np.void, role: str | None) -> None:
    if role is None or public["phase"] == kernel.OVER or (role == "bidder" and kernel.is_before_play(public)):
        return
    if public["phase"] == kernel.BIDDING:
        raise InputError("the auction is not over, so the player to act is a bidder", "role")
    if role != (to_act := ROLES[(public["turn"] - public["landlord"]) % table.seats]):
        moves = f"after {len(View(table, public.tobytes(), 0, 0).history)} moves, passes included"
        when = "in the doubling" if public["phase"] == kernel.DOUBLING else moves
        raise InputError(f"{when}, it is {to_act}'s turn", "role")


@Blaming("hand")
def _first_hand(table: MoveTable, public: np.void, role: str, hand: str) -> int:
    """The cards that a role held before the first move, from those or from the ones it has left."""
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


def _list(given: object, field: str) -> Sequence[Any]:
    if given is not None and not isinstance(given, list | tuple):
        raise InputError(f"give a list, or a comma-separated string, not {given!r:.60}", field)
    return given or []


def _text(cards: object, field: str) -> str:
    if cards is None or isinstance(cards, str | Move):
        return "" if cards is None else str(cards)
    for card in (listed := cards if isinstance(cards, list | tuple) else [cards]):
        if not isinstance(card, str) and not (isinstance(card, int | np.integer) and 2 <= card <= 10):
            hint = 'a number is a rank from 2 to 10; write others as "J" or "B"'
            raise InputError(f"{card!r:.60} is no card: {hint}", field)
    return " ".join(map(str, listed))


def _word(entry: Word) -> Word:
    """Here a number is a bid, never a card."""
    if not isinstance(entry, str):
        return entry
    if not (word := normalise(entry)):
        raise InputError("one is empty: write pass, or ? if it is not known")
    return None if word == "?" else int(word) if re.fullmatch(r"-?[0-9]+", word) else word
