"""A block of features: a group of columns that a layout may include, and the functions that fill them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ddz_env import kernel
from ddz_env.game.layout import Layout
from ddz_env.jit import jit

from .assumptions import Assumptions

Row = NDArray[np.int8]


class Sizes(NamedTuple):
    """The number of columns for a position, for a move, and for the critic's input."""

    state: int = 0
    move: int = 0
    critic: int = 0


class Start(NamedTuple):
    """A block's first column in each kind of row, and what else it must know about its layout."""

    state: int = 0
    move: int = 0
    critic: int = 0
    has_risks: bool = False
    has_numeric: bool = False
    has_wilds: bool = False


class Turns(NamedTuple):
    """The arrays of a `Positions`, as a block's compiled code takes them. They hold no hidden card."""

    tables: np.ndarray  # an array of one move table
    publics: np.ndarray  # a two-player game is converted to three seats, as `third_seat.py` describes
    hands: NDArray[np.int64]
    legal: NDArray[np.int32]
    offsets: NDArray[np.int64]
    cards: NDArray[np.int64]  # what each legal move takes from the hand
    true_publics: np.ndarray  # the same records, without that conversion
    assumed: Assumptions


class Games(NamedTuple):
    """The arrays from which a block computes the critic's features. Unlike `Turns`, they hold every hand."""

    tables: np.ndarray
    states: np.ndarray
    true_states: np.ndarray
    assumed: Assumptions


@dataclass(frozen=True, eq=False)
class Block:
    """A block's sizes and functions. Each function is given rows of zeros, and fills the block's columns."""

    name: str
    """The block's name in a layout (`+name`), and in the names of its C file and that file's functions."""
    sizes: Sizes
    c_layouts: Mapping[str, Layout]
    """Layouts to export to C, which gets each field's first column as a constant named `KEY_FIELD`."""
    put_for_actor: Callable[[Row, Row, Start, Turns], None] | None = None
    """The function that fills a row for each position, and a row for each legal move."""
    put_for_critic: Callable[[Row, Start, Games], None] | None = None


@jit
def known_wild(start: Start, public: np.void) -> int:
    """One card of the wild rank, packed. It is 0 without wild cards, or if the layout has no `+wild`."""
    return kernel.wild_card(public) if start.has_wilds else 0
