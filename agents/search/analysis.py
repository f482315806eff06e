"""What each move of a position is worth, and what a decision cost, judged on what its seat could know.

A move's value is the result if every seat then samples its moves from the policy. If the view reveals all
the hands and the solver finishes, the winner is that of perfect play. The points then come from the policy's
play, with the winners avoiding every losing move.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ddz_env import InputError, Move, View
from ddz_env.errors import whole_number
from ddz_env.game.views import require_turn
from ddz_env.rules.moves import BOMBS

from ..policy.agent import Policy
from ..protocol import checked_move
from .belief import Belief, chance_for
from .estimates import Z_95, Trials, rounds
from .known_hands import KnownHands, hands_are_known
from .rollouts import roll_out, values_in_wins
from .searcher import MAX_DEALS, Search, candidates, prior_weight
from .solver import OutOfBudget
from .spendings import effect

DEALS, TOP = 240, 5
MAX_ROLLOUTS = 1_000_000
# A mistake loses at least this much win probability, or at least this share of the seat's stake in points.
LEAST_CHANCE_LOST, LEAST_STAKE_LOST = 0.04, 0.25
# A game is decided if the win probability is this close to 0 or 1, with an interval no wider than this.
DECIDED, DECIDED_CI = 0.02, 0.2
CONFIRMING_DEALS = 2  # A seeming mistake is measured again in this many times the usual number of deals.
_LEAST_PRIOR = 0.01  # It lets a move that the policy overlooks still come first.


@dataclass(frozen=True)
class MoveValue:
    """The estimates for one move or bid. The costs compare it with the best move, in the same deals.

    Each `_ci` is half the width of a 95% interval. It is 0 for a figure that comes from the solver.
    """

    move: Move
    preference: float
    """The policy's probability for this move. It is 0 for using a wild in place of a card in the hand."""
    win_chance: float
    """The win probability of the seat's side. A redeal counts as half a win."""
    win_chance_ci: float
    score: float
    """The seat's expected points. A redeal counts as 0."""
    score_ci: float
    cost: float
    """The win probability lost against the best move.

    It may be negative, since points also rank the moves.
    """
    cost_ci: float
    score_cost: float
    """The expected points that this move loses."""
    score_cost_ci: float
    loses_chances: bool
    """Whether `cost` is large enough, and certain enough, to be a mistake. It is always False for a bid."""
    loses_points: bool
    """Whether `score_cost` is large enough, and certain enough, to be a mistake. A bid can be one."""

    @property
    def is_mistake(self) -> bool:
        return self.loses_chances or self.loses_points


@dataclass(frozen=True)
class Analysis:
    moves: tuple[MoveValue, ...]
    """The analysed moves, best first."""

    @property
    def best(self) -> MoveValue:
        return self.moves[0]

    def value_of(self, move: Move) -> MoveValue:
        return next(each for each in self.moves if each.move == move)


@dataclass(frozen=True)
class Decision:
    """A turn with more than one legal move: a bid, a doubling or a choice of cards."""

    view: View
    played: MoveValue
    best: MoveValue

    @property
    def decided(self) -> Literal["won", "lost"] | None:
        """The seat's result, if it is all but certain after both the played move and the best one."""
        values = self.played, self.best
        if self.view.is_bidding or any(each.win_chance_ci > DECIDED_CI for each in values):
            return None
        chances = [each.win_chance for each in values]
        return "won" if min(chances) >= 1 - DECIDED else "lost" if max(chances) <= DECIDED else None


def analyse_view(
    search: Search, view: View, deals: int, top: int, also: Sequence[Move | str] = ()
) -> Analysis:
    """Value the policy's `top` moves and those in `also`.

    In the auction and the doubling, value every legal move, and return the best `top` and those in `also`.
    """
    require_turn(view)
    top, deals = whole_number("top", top, 1, 10_000), whole_number("deals", deals, 1, MAX_DEALS)
    others = [checked_move(view, move) for move in also]
    preferences = _preferences(search.policy, view, others)
    if solved := _solved(search.policy, view, preferences, top, others):
        return solved
    analyst = _Analyst(search, view, preferences)
    if view.is_bidding:
        values = analyst.compare([*preferences], deals).moves
        return Analysis(tuple(each for at, each in enumerate(values) if at < top or each.move in others))
    return analyst.compare(list(dict.fromkeys([*preferences][:top] + others)), deals)


def analyse_decision(search: Search, view: View, move: Move, deals: int) -> Decision:
    """Compare the move that was played with the most promising others.

    The highest of several noisy estimates tends to be too high, so a seeming mistake is measured again in
    new deals.
    """
    deals = whole_number("deals", deals, 1, MAX_DEALS)
    preferences = _preferences(search.policy, view, [move])
    # Whether to bomb changes the points, so both choices are tried even if the policy is sure of one.
    bomb_or_not = {each.kind in BOMBS: each for each in reversed(preferences)}
    named = [*bomb_or_not.values(), move]
    if solved := _solved(search.policy, view, preferences, 1, named):
        return Decision(view, solved.value_of(move), solved.best)
    ranked, analyst = [*preferences], _Analyst(search, view, preferences)
    liked = (
        ranked if view.is_bidding else [ranked[at] for at in candidates(np.array([*preferences.values()]))]
    )
    analysis = analyst.compare(list(dict.fromkeys(liked + named)), -(-deals // 2))
    played = analysis.value_of(move)
    if any(_is_mistake(view, played.cost, played.score_cost)):
        analysis = analyst.compare([analysis.best.move, move], CONFIRMING_DEALS * deals)
        played = analysis.value_of(move)
    played = replace(played, cost=max(played.cost, 0.0), score_cost=max(played.score_cost, 0.0))
    return Decision(view, played, analysis.best)


def _stake(view: View) -> int:
    """The points that the seat now plays for. In the auction this is the standing bid, or at least 1."""
    return max(view.stakes[view.seat], view.bid, 1)


def _is_mistake(
    view: View, cost: float, score_cost: float, cost_ci: float = 0, score_cost_ci: float = 0
) -> tuple[bool, bool]:
    """Whether a move clearly loses win probability, and whether it clearly loses points."""
    return (
        not view.is_bidding and cost >= LEAST_CHANCE_LOST and cost > cost_ci,
        score_cost >= LEAST_STAKE_LOST * _stake(view) and score_cost > score_cost_ci,
    )


def _preferences(policy: Policy, view: View, named: Sequence[Move]) -> dict[Move, float]:
    """The policy's probability for each move, best first.

    Under wild cards a `named` move may be missing from the legal moves. It then takes the place of a listed
    move with the same effect, or else comes last.
    """
    listed = dict(policy.rank(view))
    twins = {effect(move): move for move in named if move not in listed}
    ranked = {move if move in named else twins.get(effect(move), move): each for move, each in listed.items()}
    return ranked | {move: 0.0 for move in named if move not in ranked}


def _solved(
    policy: Policy, view: View, preferences: dict[Move, float], top: int, also: list[Move]
) -> Analysis | None:
    """The solver's values, by score and then in the policy's order. None if it cannot give them."""
    if not hands_are_known(view):
        return None
    known, preferences = KnownHands(view), dict(preferences)
    with suppress(OutOfBudget):
        winning = known.winning_moves(preferences, top)
        if not winning and (unlisted := known.unlisted_win()):
            winning, preferences[unlisted] = [unlisted], 0.0
        listed = [*dict.fromkeys([*winning, *preferences])][:top] + also
        scores = {move: float(known.score_after(move, policy)) for move in preferences if move in listed}
        best, values = max(scores.values()), []
        for move, score in sorted(scores.items(), key=lambda item: -item[1]):
            cost = float(best > 0 > score)
            figures = float(score > 0), 0.0, score, 0.0, cost, 0.0, best - score, 0.0
            values.append(
                MoveValue(move, preferences[move], *figures, *_is_mistake(view, cost, best - score))
            )
        return Analysis(tuple(values))
    return None


class _Analyst:
    """Compares moves in one position by rollouts. Each comparison uses new deals."""

    def __init__(self, search: Search, view: View, preferences: dict[Move, float]) -> None:
        self._view, self._policy, self._preferences = view, search.policy, preferences
        self._belief = Belief(view, search.policy, search.guesser)
        self._rng = chance_for(view)

    def compare(self, moves: list[Move], deals: int) -> Analysis:
        if len(moves) * deals > MAX_ROLLOUTS:
            raise InputError(f"{len(moves)} moves in {deals} deals are more than {MAX_ROLLOUTS:,} rollouts")
        trials = Trials.of(moves)
        for count in rounds(deals):
            # The later moves are sampled, so that no single choice of the policy decides the result.
            guessed = self._belief.deals(count, self._rng).repeated(count)
            outcomes = roll_out(self._policy, self._belief.position, guessed.states, moves, self._rng)
            trials = trials.with_round(count, guessed, outcomes)
        order = np.argsort(-self._merits(trials), kind="stable")
        best, swing = order[0], 2 * _stake(self._view)
        wins, scores = trials.mean(trials.wins), trials.mean(trials.payoffs, swing)
        costs = trials.mean(trials.wins[best] - trials.wins)
        score_costs = trials.mean(trials.payoffs[best] - trials.payoffs, swing)
        costs.error[best] = score_costs.error[best] = 0

        def value(at: int) -> MoveValue:
            (chance, chance_ci), (score, score_ci), (cost, cost_ci), (score_cost, score_cost_ci) = (
                (float(each.value[at]), Z_95 * float(each.error[at]))
                for each in (wins, scores, costs, score_costs)
            )
            figures = min(chance, 1.0), chance_ci, score, score_ci, cost, cost_ci, score_cost, score_cost_ci
            faults = _is_mistake(self._view, cost, score_cost, cost_ci, score_cost_ci)
            return MoveValue(moves[at], self._preferences[moves[at]], *figures, *faults)

        return Analysis(tuple(map(value, order)))

    def _merits(self, trials: Trials) -> NDArray[np.float64]:
        """The scores that rank the moves, in units of a win. A log-prior term keeps noise from deciding."""
        if self._view.is_bidding:  # Bids differ in their stakes, so only points can compare them.
            values = trials.payoffs / max(2 * np.abs(trials.payoffs).mean(), 1)
        else:
            values = values_in_wins(trials.payoffs, self._view)
        priors = np.array([self._preferences[move] for move in trials.moves])
        return trials.mean(values).value + prior_weight(trials) * np.log(priors + _LEAST_PRIOR)
