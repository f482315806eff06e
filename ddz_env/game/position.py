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
            return (PositionReader if self.allowed is None else HostedReader)(self, default_rules).view()

    def decisions(self) -> list[tuple[View, Move]]:
        """The turns that `role` took among the `moves`, which may run to the end of the game.

        `hand` is as it was before the first move, or as it is after the last.
        """
        with _naming_the_field():
            if self.allowed is not None:
                raise InputError("it is for one turn, and has no effect on earlier ones", "allowed")
            return PositionReader(self, "classic").decisions()

    def candidates(self, default_rules: RulesSpec = "classic") -> list[Move]:
        """What a check is offered: the pass, each move of any rule set in the hand, and the whole hand.

        Before the first card there is every bid, call and double, and only a landlord's 20 cards are offered.
        """
        with _naming_the_field():
            return HostedReader(self, default_rules).candidates()

    def readings(self, default_rules: RulesSpec = "classic") -> list["Position"]:
        """This position once for each way to read the text of `moves`: `33,44,55` may be three moves or one.

        `view` and `decisions` take the first that fits.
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
