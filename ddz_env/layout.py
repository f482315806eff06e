"""Named fields of a flat vector, from which offsets, sizes and documentation all derive."""

from collections import namedtuple
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .cards import NUM_RANKS, copies
from .jit import jit


class Field(NamedTuple):
    size: int
    meaning: str
    high: int = 1


class Layout:
    """`layout.at.name` is a field's offset, a constant to compiled code; `layout["name"]` is its slice."""

    def __init__(self, **fields: Field) -> None:
        self.fields = fields
        *offsets, self.size = accumulate((field.size for field in fields.values()), initial=0)
        make_type: Any = namedtuple
        self.at: Any = make_type("Offsets", fields)(*offsets)

    def __getitem__(self, name: str) -> slice:
        start = getattr(self.at, name)
        return slice(start, start + self.fields[name].size)

    def highs(self) -> NDArray[np.int8]:
        return np.concatenate([np.full(field.size, field.high, np.int8) for field in self.fields.values()])

    def markdown(self) -> str:
        rows = [
            f"| `{name}` | {self[name].start} | {field.size} | {field.meaning} |"
            for name, field in self.fields.items()
        ]
        return "\n".join(["| field | offset | size | meaning |", "|---|---|---|---|", *rows])


@jit
def put_counts(row: NDArray[np.int8], at: int, cards: int) -> None:
    for rank in range(NUM_RANKS):
        row[np.uint64(at + rank)] = copies(cards, rank)  # unsigned, to spare the test for a negative index
