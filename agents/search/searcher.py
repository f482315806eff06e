"""A policy that tries its best few moves in guessed deals before it plays one."""

import math
import time
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ddz_env import Move, View
from ddz_env.errors import positive_number, whole_number

from ..policy.agent import Policy
from ..policy.critic import Critic
from .belief import Belief, chance_for
from .estimates import Trials, rounds
from .guesser import Guesser
from .known_hands import KnownHands, hands_are_known
from .rollouts import look_ahead
from .solver import OutOfBudget

DEALS, MAX_DEALS, MAX_SECONDS = 144, 100_000, 3600
# Self-play makes a policy overconfident, so a move that it almost never plays can still be the best.
MOST_CANDIDATES, LEAST_PREFERENCE = 6, 1e-4
# The weight of the policy's log probability, in wins, is `PRIOR_WEIGHT + PRIOR_DEALS / effective_deals`.
PRIOR_WEIGHT, PRIOR_DEALS = 0.004, 0.1
HOPELESS = 1.0  # a candidate this many standard errors behind is dropped
# The standard error allows for one more deal, in which the gap between two moves is this far from its mean.
SURPRISE = 0.25


class Verdict(NamedTuple):
    ranked: list[tuple[Move, float]]
    win_chance: float


class Search:
    """Improves a policy's card play by rollouts, from its view alone. The policy still bids and doubles.

    When the view reveals all the hands, it chooses among the moves that the solver proves to win.

    Args:
        deals: the most deals that one decision rolls out. Without `seconds`, the move is deterministic.
        seconds: a soft time limit, which the solver shares. After the first round of deals, another starts
            only if a round as long as the last would end in time.
        critic: the policy's critic, which cuts the rollouts short under the rules that it has learned.
    """

    def __init__(
        self,
        policy: Policy,
        guesser: Guesser,
        deals: int = DEALS,
        seconds: float | None = None,
        critic: Critic | None = None,
    ) -> None:
        self.policy, self.guesser, self.critic = policy, guesser, critic
        self.deals = whole_number("a search's deals", deals, 1, MAX_DEALS)
        self.seconds = (
            math.inf if seconds is None else positive_number("a search's seconds", seconds, MAX_SECONDS)
        )

    def act(self, view: View) -> Move:
        return self.think(view).ranked[0][0]

    def rank(self, view: View) -> list[tuple[Move, float]]:
        """The legal moves, best first, with probabilities that sum to 1.

        Under wild cards, a move that is not listed as legal comes first if the solver proves that it wins and
        that no listed move does. Such a move uses a wild in place of a card in the hand.
        """
        return self.think(view).ranked

    def win_chance(self, view: View) -> float:
        return self.think(view).win_chance

    def think(self, view: View) -> Verdict:
        """What `rank` and `win_chance` give, from one search."""
        deadline = time.monotonic() + self.seconds
        judgement, moves = self.policy.judge([view]), view.legal_moves()
        priors, chance = judgement.probabilities, float(judgement.win_chances[0])
        order, proved = judgement.best_first(), None
        if chance < 1 and hands_are_known(view):
            proved, winning = _solve(view, [moves[at] for at in order], deadline)
            if winning and winning[0] not in moves:
                return Verdict([(winning[0], 1.0), *((moves[at], 0.0) for at in order)], 1.0)
            if winning:  # The policy may give every winning move probability 0, as when it holds back a bomb.
                priors = np.where([move in winning for move in moves], priors + np.finfo(float).eps, 0)
                priors /= priors.sum()
        preferences, tried = priors, candidates(priors)
        if len(tried) > 1 and not view.is_bidding:
            prior_of = {moves[at]: float(priors[at]) for at in tried}
            trials = self._race(view, Trials.of(list(prior_of)), prior_of, deadline)
            merits = _merits(trials, prior_of) / prior_weight(trials)
            preferences = np.zeros(len(moves))
            preferences[list(map(moves.index, trials.moves))] = np.exp(merits - merits.max())
            preferences /= preferences.sum()
            chance = float(trials.mean(trials.wins).value[merits.argmax()])
        order = order[np.lexsort((-priors[order], -preferences[order]))]
        ranked = [(moves[at], float(preferences[at])) for at in order]
        return Verdict(ranked, chance if proved is None else float(proved))

    def _race(self, view: View, trials: Trials, prior_of: dict[Move, float], deadline: float) -> Trials:
        """Roll out round after round, until the budget is spent or one candidate is left."""
        belief, rng = Belief(view, self.policy, self.guesser), chance_for(view)
        critic = self.critic if self.critic and self.critic.knows(view.rules) else None
        for count in rounds(self.deals):
            began, deals = time.monotonic(), belief.deals(count, rng)
            outcomes = look_ahead(self.policy, critic, view, deals.states, trials.moves)
            trials = trials.with_round(count, deals, outcomes)
            merits = _merits(trials, prior_of)
            errors = trials.mean(trials.payoffs - trials.payoffs[merits.argmax()], SURPRISE).error
            trials = trials.only(merits + HOPELESS * errors > merits.max())
            if len(trials.moves) == 1 or 2 * time.monotonic() - began > deadline:
                break
        return trials


def _solve(view: View, moves: list[Move], deadline: float) -> tuple[bool | None, list[Move]]:
    """Return whether any move wins (None if the budget ran out first), and the moves that are proved to win.

    If no listed move wins, this also tries those that use a wild in place of a card in the hand.
    """
    known, winning = KnownHands(view, deadline), []
    with suppress(OutOfBudget):
        for move in moves:
            if known.wins_with(move):
                winning.append(move)
        if not winning and (unlisted := known.unlisted_win()):
            winning.append(unlisted)
        return bool(winning), winning
    return True if winning else None, winning


def candidates(preferences: NDArray[np.float64]) -> NDArray[np.int64]:
    """The indices of the moves that are worth trying, likeliest first."""
    best = np.argsort(-preferences, kind="stable")[:MOST_CANDIDATES]
    return best[preferences[best] >= min(LEAST_PREFERENCE, preferences.max())]


def prior_weight(trials: Trials) -> float:
    return PRIOR_WEIGHT + PRIOR_DEALS / trials.effective_deals


def _merits(trials: Trials, prior_of: dict[Move, float]) -> NDArray[np.float64]:
    """Each move's mean value plus a log-prior term, which keeps noise from overruling the policy."""
    priors = [prior_of[move] for move in trials.moves]
    return trials.mean(trials.payoffs).value + prior_weight(trials) * np.log(priors)
