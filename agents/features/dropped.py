"""The columns of `ddz-2` that `ddz-3` leaves out, because they are empty or the numeric block repeats them.

The blocks still fill them, so that each block is written once. They are cut out of the finished rows.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ddz_env.game.layout import Layout
from ddz_env.jit import jit_batch

from . import actor
from .block import Row


def _columns(layout: Layout, *fields: str, start: int = 0) -> list[int]:
    return [start + column for field in fields for column in range(layout.size)[layout[field]]]


DROPPED = {
    "state": _columns(actor.STATE, "next_played", "previous_played", "let_pass", "fewest", "spare")
    + _columns(actor.RISK_STATE, "outlook", start=actor.STATE.size),
    "move": _columns(actor.MOVE, "size_after", "fewest", "change")
    + _columns(actor.RISK_MOVE, "risk", "outlook", start=actor.MOVE.size),
    "critic": [],
}


def spans_of(columns: ArrayLike) -> NDArray[np.int64]:
    """Group sorted column numbers into runs, each as a row of a start and a length."""
    runs = np.split(np.asarray(columns), np.flatnonzero(np.diff(columns) > 1) + 1)
    return np.array([(run[0], len(run)) for run in runs], np.int64)


@jit_batch
def keep_spans(rows: Row, spans: NDArray[np.int64]) -> Row:
    kept = np.empty((len(rows), spans[:, 1].sum()), np.int8)
    for row in range(len(rows)):
        end = 0
        for span in range(len(spans)):
            start, length = spans[span, 0], spans[span, 1]
            for column in range(length):
                kept[row, np.uint64(end + column)] = rows[row, np.uint64(start + column)]
            end += length
    return kept
