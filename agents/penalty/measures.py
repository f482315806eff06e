"""How good a shoot-out policy is: exactly, against a best response, and in matches."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog
from scipy.stats import binomtest

from penalty_env import Match
from penalty_env.parallel import MAX_ROUNDS
from penalty_env.rules import SIDES, draw_direction, is_decided, other

from .policy import PenaltyPolicy


def equilibrium(payoffs: NDArray[np.float64]) -> tuple[NDArray[np.float64], float]:
    """The row player's best mix in a zero-sum game, and its value."""
    rows, columns = payoffs.shape
    solution = linprog(
        [0] * rows + [-1],
        A_ub=np.column_stack([-payoffs.T, np.ones(columns)]),
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        bounds=[(0, 1)] * rows + [(None, None)],
    )
    return solution.x[:rows], -solution.fun


def situations() -> NDArray[np.float32]:
    """`[n, 2, 5]`: the striker's and the keeper's observation before every kick that a match can reach."""
    found, scores = [], {(0, 0)}  # the first side's goals, then the second's
    for taken in range(2 * MAX_ROUNDS):
        kicking, round_number = taken % 2, taken // 2 + 1
        scores = {score for score in scores if not is_decided(score, ((taken + 1) // 2, taken // 2))}
        for score in sorted(scores):
            own, theirs = score[kicking], score[1 - kicking]
            found.append(
                [[1, 1 - kicking, own, theirs, round_number], [0, kicking, theirs, own, round_number]]
            )
        scores |= {(first + 1 - kicking, second + kicking) for first, second in scores}
    return np.array(found, np.float32)


def exploitability(policy: PenaltyPolicy) -> float:
    """The goals per kick that a best response gains over the equilibrium, in the policy's worst situation."""
    goals = policy.odds.goal_chances()
    value = equilibrium(goals)[1]
    shots, dives = policy.probabilities(situations()).astype(float).swapaxes(0, 1)
    return float(max(value - (shots @ goals).min(), (dives @ goals.T).max() - value))


def evaluate_penalty_policy(policy: PenaltyPolicy, matches: int, seed: int) -> dict[str, Any]:
    """The policy plays red against the computer player, kicking first in every other match."""
    wins = 0
    for number in range(matches):
        match = Match(seed << 32 | number, first=SIDES[number % 2], odds=policy.odds)
        while not match.winner and match.round <= MAX_ROUNDS:
            ours = draw_direction(policy.strategy(match, "red"), match.choices)
            choices = {"red": ours, "blue": match.habitual("blue")}
            match.kick(choices[match.kicking], choices[other(match.kicking)])
        wins += match.winner == "red"
    low, high = binomtest(wins, matches).proportion_ci(method="wilson")
    goals = policy.odds.goal_chances()
    shots, value = equilibrium(goals)
    return {
        "matches": matches,
        "win_rate": wins / matches,
        "win_rate_ci": float(high - low) / 2,
        "exploitability": exploitability(policy),
        "equilibrium": {
            "goals_per_kick": value,
            "shots": shots.tolist(),
            "dives": equilibrium(-goals.T)[0].tolist(),
        },
    }
