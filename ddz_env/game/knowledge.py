"""What everyone at the table knows."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np

from .. import kernel
from ..kernel import EMPTY_SEAT, NOBODY, SEATS
from ..rules.cards import format_cards
from ..rules.moves import Kind, Move
from ..rules.options import Rules
from .move_table import MoveTable
from .plays import Play, move_of_play, natural_moves, natural_play, wild_card
from .words import auction_turns

Role: TypeAlias = Literal["landlord", "farmer_down", "farmer_up"]
ROLES: tuple[Role, ...] = ("landlord", "farmer_down", "farmer_up")
Phase: TypeAlias = Literal["bidding", "doubling", "playing", "over"]
_PHASES: dict[int, Phase] = {
    kernel.BIDDING: "bidding",
    kernel.DOUBLING: "doubling",
    kernel.PLAYING: "playing",
    kernel.OVER: "over",
}
# Every step reads these three fields, and a byte is several times faster to read than a record's field.
_OFFSETS = {name: field[1] for name, field in (kernel.PUBLIC.fields or {}).items()}
_TURN_BYTE, _PHASE_BYTE, _WILD_BYTE = _OFFSETS["turn"], _OFFSETS["phase"], _OFFSETS["wild"]


def seat_or_none(seat: int) -> int | None:
    return None if seat == NOBODY else int(seat)


class Knowledge:
    """The public facts, which `Game` and `View` both have."""

    __slots__ = ()
    _table: MoveTable
    _memory: bytes | bytearray  # this buffer begins with the bytes of `_public`

    @property
    def _public(self) -> np.void:
        raise NotImplementedError

    @property
    def rules(self) -> Rules:
        return self._table.rules

    @property
    def turn(self) -> int:
        """The seat to act."""
        turn = self._memory[_TURN_BYTE]
        return turn if turn < self._table.seats else 0  # a two-player game may end on the empty seat's turn

    @property
    def phase(self) -> Phase:
        return _PHASES[self._memory[_PHASE_BYTE]]

    @property
    def is_bidding(self) -> bool:
        """True during the auction and the doubling."""
        return self._memory[_PHASE_BYTE] in (kernel.BIDDING, kernel.DOUBLING)

    @property
    def is_over(self) -> bool:
        return self._memory[_PHASE_BYTE] == kernel.OVER

    @property
    def first_bidder(self) -> int | None:
        """The seat that bids first, or None with bidding off."""
        return seat_or_none(self._public["first_bidder"])

    @property
    def redeals(self) -> int:
        return int(self._public["redeals"])

    @property
    def bids(self) -> tuple[int | None, ...]:
        """Each seat's bid: 0 for a pass, and None where no bid was made or it is not known.

        Under call and grab it is what each seat did on its first turn: 1 for a call and 2 for a grab.
        """
        return tuple(None if bid == NOBODY else bid for bid in self._by_seat("bids"))

    @property
    def bid(self) -> int:
        """The highest bid so far, and then the landlord's. A call makes it 1, and each grab doubles it."""
        return int(self._public["bid"])

    @property
    def auction(self) -> tuple[tuple[int, Move], ...]:
        """The auction so far as (seat, move); empty where its order is not known."""
        return tuple((seat, self._table[action]) for seat, action in auction_turns(self._table, self._public))

    @property
    def doubles(self) -> tuple[int | None, ...]:
        """Each seat's factor: 1, 2 or 4. It is None until revealed, and for a seat that had no turn."""
        return tuple(factor or None for factor in self._by_seat("doubles"))

    @property
    def stakes(self) -> tuple[int, ...]:
        """The points that each seat now stands to win or lose; zeros until there is a landlord."""
        if self.landlord is None:
            return (0,) * self._table.seats
        table, public, multiplier = self._table.record, self._public, self.multiplier
        return tuple(kernel.stake(table, public, seat) * multiplier for seat in range(self._table.seats))

    @property
    def landlord(self) -> int | None:
        return seat_or_none(self._public["landlord"])

    @property
    def bottom(self) -> str:
        """The three bottom cards; empty until the landlord takes them."""
        return format_cards(int(self._public["bottom"]))

    @property
    def wild(self) -> str | None:
        """The wild rank, once it is shown. None under rules without wild cards."""
        return format_cards(self._wild) or None

    @property
    def _wild(self) -> int:
        return wild_card(self._memory[_WILD_BYTE])

    @property
    def cards_left(self) -> tuple[int, ...]:
        return tuple(self._by_seat("cards_left"))

    @property
    def handicap(self) -> int | None:
        """With two players, how many cards the farmer may still hold when it wins: 1, and 1 for each grab."""
        return int(self._public["handicap"]) or None

    @property
    def cards_to_go(self) -> tuple[int, ...]:
        """How many cards each seat must still play to win: its cards left, less a farmer's handicap."""
        spared, landlord = int(self._public["handicap"]), self.landlord
        return tuple(
            left if landlord in (None, seat) else max(left - spared, 0)
            for seat, left in enumerate(self.cards_left)
        )

    @property
    def played(self) -> tuple[str, ...]:
        """All the cards that each seat has played."""
        return tuple(map(format_cards, self._by_seat("played")))

    @property
    def to_beat(self) -> Move | None:
        """The move to beat, or None for a lead."""
        trick = int(self._public["trick"])
        if not trick:
            return None
        if not self._wild:
            return self._table[trick]
        place = int(self._public["history"][: self._public["history_length"]].nonzero()[0][-1])
        return move_of_play(self._table, Play(trick, self._stars_by_turn().get(place + 1, 0)), self._wild)

    @property
    def to_beat_seat(self) -> int | None:
        return seat_or_none(self._public["trick_owner"])

    @property
    def history(self) -> tuple[tuple[int, Move], ...]:
        """The card play so far as (seat, move), passes included."""
        actions = self._public["history"][: self._public["history_length"]].tolist()
        moves = [self._table[action] for action in actions]
        if wild := self._wild:
            stars = self._stars_by_turn()
            for at, action in enumerate(actions):
                if at + 1 in stars or moves[at].kind is Kind.BOMB:
                    moves[at] = move_of_play(self._table, Play(action, stars.get(at + 1, 0)), wild)
        return self._with_seats(moves)

    @property
    def bombs(self) -> int:
        """Bombs and rockets played."""
        return int(self._public["bombs"])

    @property
    def multiplier(self) -> int:
        """What bombs and a spring multiply the stake by. A spring counts once the game is over."""
        return kernel.multiplier(self._table.record, self._public)

    @property
    def winner(self) -> int | None:
        """The seat that went out."""
        return self.to_beat_seat if self.is_over else None

    @property
    def scores(self) -> tuple[int, ...]:
        """Each seat's score; zeros until the game is over."""
        return tuple(
            kernel.score(self._table.record, self._public, seat) for seat in range(self._table.seats)
        )

    def role_of(self, seat: int) -> Role | None:
        """A seat's role, or None during the auction."""
        landlord = self.landlord
        return None if landlord is None else ROLES[(seat - landlord) % self._table.seats]

    def _by_seat(self, field: str) -> list[int]:
        return self._public[field].tolist()[: self._table.seats]

    def _with_seats(self, moves: Sequence[Move]) -> tuple[tuple[int, Move], ...]:
        """Pair each move of the record's history with its seat, and drop the passes of an empty seat."""
        first = int(self._public["turn"]) - len(moves)
        turns = [((first + at) % SEATS, move) for at, move in enumerate(moves)]
        if self._has_two_hands():
            return tuple(turn for turn in turns if turn[0] != EMPTY_SEAT)
        return tuple(turns)

    def _stars_by_turn(self) -> dict[int, int]:
        stars: dict[int, int] = {}
        for number, rank in zip(
            self._public["star_turns"].tolist(), self._public["star_ranks"].tolist(), strict=True
        ):
            stars[number] = stars.get(number, 0) + (1 << 4 * rank)
        return stars

    def _move_of(self, action: int, hand: int) -> Move:
        wild = self._wild
        return move_of_play(self._table, natural_play(self._table, action, hand, wild), wild)

    def _has_two_hands(self) -> bool:
        return bool(self._public["cards_left"][EMPTY_SEAT] == 0) and self.winner != EMPTY_SEAT

    def _legal_moves(self, hand: int) -> list[Move]:
        ids = np.empty(kernel.MAX_LEGAL, np.int32)
        count = kernel.list_legal(self._table.record, self._public, hand, ids, 0)
        return natural_moves(self._table, ids[:count], hand, self._wild)
