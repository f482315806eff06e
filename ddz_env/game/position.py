"""A position as a player reports it, with the same fields on every route."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, replace
from typing import TypeAlias

from ..errors import InputError
from ..rules.moves import Move
from ..rules.options import RulesSpec
from .game import View
from .hosted_reader import HostedReader
from .logs import names_seats
from .position_reader import PositionReader
from .words import Word

Cards: TypeAlias = str | Sequence[str | int]


@dataclass(frozen=True)
class Position:
    """What the player to act knows. Cards are text such as `"33TJB"`, or a list such as `["3", 10]`.

    `moves`, `bids` and `allowed` are lists, or a string with commas or line ends between the entries. An
    error message begins with the name of the field at fault.
    """

    hand: Cards
    """The cards held now. A landlord's hand includes the bottom cards once they are shown."""
    _: KW_ONLY
    moves: str | Sequence[Move | Cards] | None = None
    """Every move from the landlord's first. A pass is `"pass"`, or empty.

    A log that names who played, such as `"0,33;2,55"`, may leave the passes out, and needs the `role`.
    """
    bids: str | Sequence[Word] | None = None
    """Every bid, call and double, in order, with `"?"` for one that is not known."""
    bottom: Cards | None = None
    """The three bottom cards, if they are known."""
    role: str | None = None
    """`landlord`, `farmer_down`, `farmer_up`, or `bidder` before the first card. `played` needs it."""
    played: str | Sequence[Cards | int] | None = None
    """The cards played so far, including the move to beat. Give this in place of `moves`.

    It is either all the cards together, or each player's cards in the order of `left`, as a list or as a
    string with `/` between the players.
    """
    left: Sequence[int] | None = None
    """With `played`: the cards left for landlord, farmer_down and, with three players, farmer_up."""
    to_beat: Move | Cards | None = None
    """With `played`: the move to beat, or none for a lead."""
    to_beat_by: str | None = None
    """The role that played `to_beat`; by default the previous player."""
    bombs: int = 0
    """With `played`: the bombs and rockets so far."""
    rules: RulesSpec | None = None
    """The rules, as `load_rules` takes them, such as `"happy,spring=false"`. The default is `classic`."""
    allowed: str | Sequence[Move | Cards | int] | Callable[[str], object] | None = None
    """The moves that the host would accept now, or a function that checks each of the `candidates`.

    The allowed moves become the legal moves, and `moves` and `bids` are trusted without a check.
    """
    wild: str | int | None = None
    """The wild rank, under rules that have one, once the auction is over."""
    handicap: int | None = None
    """With two players, how many cards the farmer need not play. It may be left out if `bids` are given."""
    stake: int | None = None
    """The stake, in place of `bids`: 0 before any bid, then the highest bid, or 1 doubled by each grab."""

    def view(self, default_rules: RulesSpec = "classic") -> View:
        """The view of the player to act. Seat 0 is the first bidder, or the landlord without `bids`.

        `default_rules` apply if the position names none. With `allowed`, the default rules are changed to
        have the host's kind of auction and doubling.
        """
        with _naming_the_field():
            return (PositionReader if self.allowed is None else HostedReader)(self, default_rules).view()

    def decisions(self) -> list[tuple[View, Move]]:
        """The turns that `role` took among the `moves`, which may run to the end of the game.

        `hand` may be the hand before the first move, or the hand after the last.
        """
        with _naming_the_field():
            if self.allowed is not None:
                raise InputError(
                    "it applies only to the current turn, and has no effect on earlier ones", "allowed"
                )
            return PositionReader(self, "classic").decisions()

    def candidates(self, default_rules: RulesSpec = "classic") -> list[Move]:
        """The moves that an `allowed` function is asked about.

        They are the pass, each move that the hand holds under any rule set, and the whole hand.

        Before the first card they include every bid, call and double, and cards only for a landlord who holds
        20.
        """
        with _naming_the_field():
            return HostedReader(self, default_rules).candidates()

    def readings(self, default_rules: RulesSpec = "classic") -> list["Position"]:
        """One position for each way to split the text of `moves`: `33,44,55` may be three moves or one.

        `view` and `decisions` use the first way that gives a possible game.
        """
        with _naming_the_field():
            if names_seats(self.moves):
                return [self]
            reader = PositionReader(self, default_rules)
            return [replace(self, moves=list(map(reader.spelled, moves))) for moves in reader.move_lists()]


@contextmanager
def _naming_the_field() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        cause = str(error).removeprefix(f"{error.field}: ")
        raise InputError(f"{error.field}: {cause}", error.field) from None
