"""A policy network as an agent."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ddz_env import BatchedEnv, Move, View
from ddz_env.game.views import move_of
from ddz_env.jit import jit
from ddz_env.kernel import NOBODY

from ..features.positions import Positions
from ..heuristic import Heuristic
from .certain_losses import without_certain_losses
from .network import Forward
from .skills import auction_skills, doubling_skills
from .sure_wins import moves_that_go_out, sure_moves

MAX_BATCH = 2048  # positions in one pass, which bounds the memory


@dataclass(frozen=True, slots=True)
class Judgement:
    """`n` positions with `m` legal moves in all. Position `i` owns `offsets[i]:offsets[i + 1]` of them."""

    legal: NDArray[np.int32]
    """`[m]` action ids, as in `Batch.legal`. A host's house moves have ids past the end of the table."""
    offsets: NDArray[np.int64]
    """`[n + 1]`"""
    logits: NDArray[np.float32]
    """`[m]` the network's own output."""
    probabilities: NDArray[np.float64]
    """`[m]` the softmax of each position's logits, with two exceptions.

    A move that is ruled out gets 0. A move that starts a sure win, or that the heuristic chooses in the
    policy's place, gets 1.
    """
    win_chances: NDArray[np.float64]
    """`[n]` the win probability of the side to act, if all play as this policy does."""

    def best_actions(self) -> NDArray[np.int32]:
        """`[n]` the action id that the policy plays in each position."""
        return self.legal[_highest(self.probabilities, self.offsets)]

    def best_first(self) -> NDArray[np.int64]:
        """`[m]` indices into `legal`, with each position's moves sorted by falling probability.

        Moves of equal probability, such as all those beside a sure win, are sorted by their logits.
        """
        owners = np.repeat(np.arange(len(self.win_chances)), np.diff(self.offsets))
        return np.lexsort((-self.logits, -self.probabilities, owners))


class Policy:
    """An agent that plays its likeliest move under any rule set, but never misses a chance to go out.

    The heuristic plays any auction or doubling that is not among the policy's `skills`. With `sure_wins`, the
    policy plays any sequence of moves that cannot be beaten. It chooses the one with the highest stake, even
    if it could go out sooner. With `avoids_losses`, it rules out the moves that lose for certain, as
    `certain_losses.py` describes.
    """

    def __init__(
        self,
        network: Forward,
        skills: Collection[str],
        sure_wins: bool,
        path: Path | None = None,
        avoids_losses: bool = False,
    ) -> None:
        self._network, self._skills, self._sure_wins = network, frozenset(skills), sure_wins
        self._avoids_losses = avoids_losses
        self.path = path
        """The file that the policy was loaded from, if any."""

    def act(self, view: View) -> Move:
        return self.act_batch([view])[0]

    def act_batch(self, views: Sequence[View]) -> list[Move]:
        """Decide views of one rule set in one forward pass."""
        if not views:
            return []
        return list(map(move_of, views, best_actions(self, Positions.of(views)).tolist()))

    def judge(self, source: BatchedEnv | Sequence[View]) -> Judgement:
        """Give each legal move a probability, in every game of a batch or in views of one rule set."""
        return judge(self, Positions.of(source))

    def rank(self, view: View) -> list[tuple[Move, float]]:
        """The legal moves, best first, with probabilities that sum to 1."""
        judgement, moves = self.judge([view]), view.legal_moves()
        preferences = judgement.probabilities.tolist()
        return [(moves[at], preferences[at]) for at in judgement.best_first().tolist()]

    def win_chance(self, view: View) -> float:
        """The win probability of the side to act, if every seat plays as this policy does."""
        return float(self.judge([view]).win_chances[0])

    def _winning_moves(self, positions: Positions) -> NDArray[np.int32]:
        """`[n]` the action id of a move that is sure to win, or NOBODY."""
        if not self._sure_wins:
            return moves_that_go_out(positions)
        actions = sure_moves(*positions.arrays())
        if positions.hosted is None:
            return actions
        # At a host's table the others may answer with house moves, so only going out is sure.
        return np.where(positions.hosted.positions, moves_that_go_out(positions), actions)

    def _judge(self, positions: Positions, winning: NDArray[np.int32]) -> Judgement:
        parts = [positions]
        if len(positions) > MAX_BATCH:
            groups = np.split(np.arange(len(positions)), range(MAX_BATCH, len(positions), MAX_BATCH))
            parts = [positions.subset(group) for group in groups]
        nothing = np.empty(0, np.float32)
        outputs = [self._network(part) for part in parts if len(part)] or [(nothing, nothing)]
        logits, win_logits = (np.concatenate(each) for each in zip(*outputs, strict=True))
        legal, offsets = positions.actions, positions.offsets
        preferred = logits, win_logits
        if self._avoids_losses:
            preferred = without_certain_losses(positions, logits, win_logits, self._network)
        probabilities, chances = _weigh(legal, offsets, winning, *preferred)
        for index, action in self._borrowed_moves(positions).items():
            own = slice(offsets[index], offsets[index + 1])
            # If the host does not allow the heuristic's bid, take the highest allowed bid below it. If there
            # is none, take the lowest allowed bid.
            place = max(int(np.searchsorted(legal[own], action, "right")) - 1, 0)
            probabilities[own] = legal[own] == legal[own][place]
        return Judgement(legal, offsets, logits, probabilities, chances)

    def _borrowed_moves(self, positions: Positions) -> dict[int, int]:
        rules = positions.table.rules
        lacks_auction, lacks_doubling = (
            not needed(rules) <= self._skills for needed in (auction_skills, doubling_skills)
        )
        if not lacks_auction and not lacks_doubling:
            return {}
        in_auction, in_doubling = positions.phases()
        indices = np.flatnonzero((in_auction & lacks_auction) | (in_doubling & lacks_doubling))
        moves = map(Heuristic().act, positions.subset(indices).views())
        return dict(zip(indices.tolist(), map(positions.table.id, moves), strict=True))


def judge(policy: Policy, positions: Positions) -> Judgement:
    return policy._judge(positions, policy._winning_moves(positions))


def best_actions(policy: Policy, positions: Positions) -> NDArray[np.int32]:
    """As `judge` would choose, without asking the network about a forced or a winning move."""
    actions, forced = policy._winning_moves(positions), np.diff(positions.offsets) == 1
    actions[forced] = positions.actions[positions.offsets[:-1][forced]]
    undecided = np.flatnonzero(actions == NOBODY)
    if len(undecided):
        asked = positions if len(undecided) == len(positions) else positions.subset(undecided)
        actions[undecided] = policy._judge(asked, actions[undecided]).best_actions()
    return actions


@jit
def _weigh(
    legal: NDArray[np.int32],
    offsets: NDArray[np.int64],
    winning: NDArray[np.int32],
    logits: NDArray[np.float32],
    win_logits: NDArray[np.float32],
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    probabilities, chances = np.empty(len(legal)), np.ones(len(winning))
    for index in range(len(winning)):
        moves = range(offsets[index], offsets[index + 1])
        if winning[index] != NOBODY:
            for at in moves:
                probabilities[at] = legal[at] == winning[index]
            continue
        peak, total = -np.inf, 0.0
        for at in moves:
            peak = max(peak, np.float64(logits[at]))
        for at in moves:
            probabilities[at] = np.exp(logits[at] - peak)
            total += probabilities[at]
        for at in moves:
            probabilities[at] /= total
        chances[index] = 1 / (1 + np.exp(-np.float64(win_logits[index])))
    return probabilities, chances


@jit
def _highest(values: NDArray[np.float64], offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """The index into `values` of each position's highest value."""
    best = offsets[:-1].copy()
    for index in range(len(best)):
        for at in range(offsets[index] + 1, offsets[index + 1]):
            if values[at] > values[best[index]]:
                best[index] = at
    return best
