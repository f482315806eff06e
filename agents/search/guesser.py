"""The belief network, which guesses the two hidden hands by sampling the next seat's cards rank by rank.

The probability of each count of a rank is proportional to its probability in a uniform deal, times
`exp(score)`. The score depends on the position and on the ranks already drawn, so the network can model
straights and planes. A two-player game is treated as a three-player game, as in `third_seat.py`: one of the
two hidden hands is the cards set aside.
"""

from collections.abc import Mapping
from math import comb
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from ddz_env import kernel
from ddz_env.jit import jit, jit_floats
from ddz_env.kernel import EMPTY_SEAT, SEATS
from ddz_env.rules.cards import DECK, NUM_RANKS, copies, count_cards, rank_counts

from ..features.positions import Positions
from ..features.sets import FEATURE_SETS, FeatureSet
from ..features.third_seat import publics_of_three
from ..files.tensor_file import Header, checked_weights, linear_shapes, read_tensors
from ..policy.network import trunk_shapes
from ..policy.sparse import Floats, Trunk
from ..policy.storage import MAX_DEPTH, MAX_WIDTH

COUNTS = 5  # a seat holds 0 to 4 of a rank
OUTPUTS = NUM_RANKS * COUNTS
_CARDS = sum(rank_counts(DECK))
_CHOOSE = np.array([[comb(pool, drawn) for drawn in range(_CARDS + 1)] for pool in range(_CARDS + 1)], float)


class GuesserHeader(Header):
    KIND = "guesser"
    FEATURES = tuple(FEATURE_SETS)

    width: int = Field(ge=1, le=MAX_WIDTH)
    depth: int = Field(ge=0, le=MAX_DEPTH)
    draw_width: int = Field(ge=1, le=MAX_WIDTH)
    positions: int = 0
    nats: float = 0
    """Its mean log likelihood of the true deal, minus that of a uniform deal, measured after training."""


class Guesses(NamedTuple):
    hands: NDArray[np.int64]  # [n, 3] by seat; with two players the last is empty
    tilts: NDArray[np.float64]  # [n] the log probability under the network, minus that in a uniform deal


def record_of_three(position: Positions) -> np.void:
    """The public record of a batch's only position, in the three-seat form that `hidden_cards` takes."""
    return (publics_of_three(position.publics) if position.table.rules.players == 2 else position.publics)[0]


@jit
def hidden_cards(public: np.void, hand: int) -> tuple[int, int, int]:
    """The next seat's known cards, the pool that either other seat may hold, and the next seat's share."""
    turn, landlord = public["turn"], public["landlord"]
    bottom = 0 if turn == landlord else kernel.unplayed_bottom(public)
    known = bottom if (turn + 1) % SEATS == landlord else 0
    share = public["cards_left"][(turn + 1) % SEATS] - count_cards(known)
    return known, kernel.unseen_cards(public, hand) - bottom, share


@jit
def fair_odds(pool: int, rank: int, wanted: int, count: int) -> float:
    """The probability of drawing `count` of this rank, among `wanted` cards of this rank and higher ones."""
    here, higher = copies(pool, rank), count_cards(pool >> 4 * (rank + 1))
    if count > wanted:
        return 0.0
    return _CHOOSE[here, count] * _CHOOSE[higher, wanted - count] / _CHOOSE[here + higher, wanted]


class Guesser:
    def __init__(self, layout: FeatureSet, weights: Mapping[str, Floats]) -> None:
        self._layout, self._trunk, self._weights = layout, Trunk(weights), weights

    def guess(self, position: Positions, count: int, rng: np.random.Generator) -> Guesses:
        """Sample `count` deals that fit a batch's only position, which must be in the card play."""
        public, hand, weights = record_of_three(position), int(position.hands[0]), self._weights
        hidden = self._trunk(self._layout.encode_states(position))[0]
        context, scores = (
            weights[f"{name}.weight"] @ hidden + weights[f"{name}.bias"] for name in ("context", "scores")
        )
        known, pool, share = hidden_cards(public, hand)
        uniforms = rng.random((count, NUM_RANKS))
        drawn, tilts = _draw(context, scores, weights["drawn"], weights["readout"], pool, share, uniforms)
        others = kernel.unseen_cards(public, hand) - known - drawn
        from_turn = np.stack([np.full(count, hand), known + drawn, others], 1)
        hands = np.roll(from_turn, public["turn"], 1)
        if position.table.rules.players == 2:
            hands[:, :EMPTY_SEAT] = np.roll(hands[:, :EMPTY_SEAT], position.publics[0]["landlord"], 1)
            hands[:, EMPTY_SEAT] = 0
        return Guesses(hands, tilts)


def read_guesser(path: Path) -> Guesser:
    header, weights = read_tensors(path, GuesserHeader)
    layout = FEATURE_SETS[header.features]
    shapes = trunk_shapes(layout.sizes.state, header.width, header.depth)
    shapes |= linear_shapes("context", header.width, header.draw_width)
    shapes |= linear_shapes("scores", header.width, OUTPUTS)
    shapes |= dict.fromkeys(("drawn", "readout"), (OUTPUTS, header.draw_width))
    return Guesser(layout, checked_weights(weights, shapes, path))


@jit_floats
def _draw(
    context: Floats,
    scores: Floats,
    drawn: Floats,
    readout: Floats,
    pool: int,
    share: int,
    uniforms: np.ndarray,
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    hands, tilts = np.zeros(len(uniforms), np.int64), np.zeros(len(uniforms))
    units, odds, tilted, zero = np.empty_like(context), np.empty(COUNTS), np.empty(COUNTS), np.float32(0)
    for deal in range(len(uniforms)):
        units[:], wanted = context, share
        for rank in range(NUM_RANKS):
            for count in range(COUNTS):
                odds[count], tilted[count] = fair_odds(pool, rank, wanted, count), 0
                if odds[count]:
                    score = scores[rank * COUNTS + count]
                    for unit in range(len(units)):
                        score += max(units[unit], zero) * readout[rank * COUNTS + count, unit]
                    tilted[count] = odds[count] * np.exp(min(max(score, -60.0), 60.0))
            total, chosen, passed = tilted.sum(), 0, 0.0
            for count in range(COUNTS):
                if tilted[count] and passed <= uniforms[deal, rank] * total:
                    chosen = count
                passed += tilted[count]
            tilts[deal] += np.log(tilted[chosen] / total / odds[chosen])
            hands[deal] += chosen << 4 * rank
            wanted -= chosen
            for unit in range(len(units)):
                units[unit] += drawn[rank * COUNTS + chosen, unit]
    return hands, tilts
