"""Rollouts, and the advantages and returns that are learned from them.

`π` is the policy and `μ` the behaviour policy, which mixes in random bids. `V` is the critic's value. It has
the shape `[2, 3]`: the REWARD and the WIN of each seat. All three seats' decisions form one sequence.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from ddz_env import Batch, BatchedEnv
from ddz_env.envs.batched import finished_records
from ddz_env.kernel import NOBODY

from ..features.open_games import OpenGames
from ..features.positions import Positions
from .critics import CriticBatch
from .model import ActorCritic, PolicyBatch
from .networks import REWARD
from .opponents import Opponents
from .ragged import draw_moves
from .recipe import Recipe
from .rewards import Rewards
from .shortlist import shortlisted
from .timing import Stopwatch

Floats = NDArray[np.float32]
# The critic evaluates every move with at least this probability. Such a move, or one that is played, is
# called *tried*. A lower limit would not repay its extra time.
LIKELY = 0.07
# In the doubling, `random_bids` is multiplied by this. With more randomness, a double would say nothing about
# the hand.
RANDOM_DOUBLING = 0.25


@dataclass(frozen=True)
class Transitions:
    """One decision in each of `n` games, with `m` legal moves in all, of which `k` were tried.

    The first `n` tried moves are those that were played. A move is given by its index among the `m`.
    """

    seats: NDArray[np.int8]  # [n]
    values: Floats  # [n, 2, 3], V(s)
    discounts: Floats  # [n, 2, 3], γ after the move played: 0 if it ended the game
    probs: Floats  # [m], π
    behaviour_probs: Floats  # [m], μ
    tried: NDArray[np.int64]  # [k]
    tried_games: NDArray[np.int64]  # [k]
    tried_weights: Floats  # [k], w
    td_errors: Floats  # [k, 2, 3], δ = r + γ V(s') - V(s)


class Step(NamedTuple):
    choices: PolicyBatch
    critic_batch: CriticBatch
    learner_games: NDArray[np.int64]  # the games in which the learner acted, in a role that it trains
    transitions: Transitions


class Targets(NamedTuple):
    advantages: Floats  # [m], for the seat that chose; already weighted by π
    returns: Floats  # [n, 2, 3], the critic's targets


def moves_to_try(behaviour_probs: Floats, played: NDArray[np.int64]) -> tuple[NDArray[np.int64], Floats]:
    """The moves played, then the other likely ones, with weights `w` whose expectation is `μ`.

    A likely move is always tried, at `w = μ`, which removes its sampling noise from the gradient. An
    unlikely move has `w = 1` on the rare occasions that it is drawn.
    """
    likely = behaviour_probs >= LIKELY
    weights = np.where(likely, behaviour_probs, np.float32(1))
    likely[played] = False
    tried = np.concatenate([played, np.flatnonzero(likely)])
    return tried, weights[tried]


def estimate_advantages(steps: Sequence[Transitions], gae_lambda: float) -> list[Targets]:
    """Generalised advantage estimation, with the first step's expectation taken over the tried moves.

        trace_t = λ γ_t (G_{t+1} - V_{t+1}), and 0 for the last step
        G_t     = V_t + Σ_a w(a) δ_t(a) + trace_t
        A_t(a)  = π(a) / μ(a) · (w(a) δ_t(a) + trace_t if a was played)

    So `A_t(a)` estimates `π(a)` times the advantage of `a`, and is 0 for a move that was not tried.
    """
    targets: list[Targets] = []
    later_error = np.zeros_like(steps[-1].values)  # G_{t+1} - V_{t+1}
    for step in reversed(steps):
        games = np.arange(len(step.seats))
        trace = gae_lambda * step.discounts * later_error
        weighted = step.tried_weights[:, None, None] * step.td_errors
        returns = torch.tensor(step.values)
        returns.index_add_(0, torch.from_numpy(step.tried_games), torch.from_numpy(weighted))

        advantages = np.zeros_like(step.probs)
        advantages[step.tried] = weighted[np.arange(len(weighted)), REWARD, step.seats[step.tried_games]]
        advantages[step.tried[games]] += trace[games, REWARD, step.seats]
        advantages[step.tried] *= step.probs[step.tried] / step.behaviour_probs[step.tried]
        targets.append(Targets(advantages, returns.numpy() + trace))
        later_error = targets[-1].returns - step.values
    return targets[::-1]


class Rollouts:
    """Plays a group of games under one rule set. The games carry on from each rollout to the next."""

    def __init__(
        self,
        envs: BatchedEnv,
        model: ActorCritic,
        rewards: Rewards,
        opponents: Opponents,
        recipe: Recipe,
        timed: Stopwatch,
    ) -> None:
        self.envs, self.opponents = envs, opponents
        self.batch: Batch
        self.finished: list[OpenGames] | None = None
        """If the caller sets this to a list, the games that end are appended to it."""
        self._model, self._rewards, self._recipe, self._timed = model, rewards, recipe, timed
        self._trained_seats = np.array(recipe.trained_seats)

    @torch.no_grad()
    def collect(self, horizon: int, rng: np.random.Generator) -> list[Step]:
        every_game, steps = np.arange(self.envs.num_games), []
        critic_batch, values = self._critic_values(self.envs, every_game)
        for _ in range(horizon):
            with self._timed("features"):
                positions = Positions.of(self.envs, self.batch)
                if self._recipe.shortlist and self._model.is_built_in and not self.opponents.entrants:
                    positions = shortlisted(positions, rng)
                choices = self._model.choices(positions)
            seats = self.batch.seat
            played, probs, behaviour_probs, learner_games = self._choose(choices, rng)
            with self._timed("games"):
                tried, weights = moves_to_try(behaviour_probs, played)
                tried_games = positions.owners()[tried]
            others = slice(len(played), None)
            other_q_values = self._look_ahead(tried_games[others], positions.legal[tried[others]])

            with self._timed("games"):
                self.batch, rewards, discounts = self._rewards.step(
                    self.envs, positions.legal[played], played=True
                )
                self.opponents.leave_finished(self.batch)
                if self.finished is not None:
                    self.finished.append(OpenGames(self.envs.table, finished_records(self.envs)[1].copy()))
            next_critic_batch, next_values = self._critic_values(self.envs, every_game)
            q_values = np.concatenate([rewards + discounts * next_values, other_q_values])
            td_errors = q_values - values[tried_games]
            transitions = Transitions(
                seats, values, discounts, probs, behaviour_probs, tried, tried_games, weights, td_errors
            )
            steps.append(Step(choices, critic_batch, learner_games, transitions))
            critic_batch, values = next_critic_batch, next_values
        return steps

    def _choose(
        self, choices: PolicyBatch, rng: np.random.Generator
    ) -> tuple[NDArray[np.int64], Floats, Floats, NDArray[np.int64]]:
        """The indices of the moves to play, `π`, `μ`, and the games in which the learner chose."""
        positions = choices.positions
        with self._timed("inference"):
            logits = self._model.logits(choices)[0].cpu().contiguous().numpy()
        with self._timed("games"):
            in_auction, in_doubling = positions.phases()
            at_random = self._recipe.random_bids * (in_auction + RANDOM_DOUBLING * in_doubling)
            uniforms = rng.random(len(positions))
            played, probs, behaviour_probs = draw_moves(logits, positions.offsets, at_random, uniforms)
        is_trained = self._trained_seats[self.batch.seat]
        if not self.opponents.entrants:
            return played, probs, behaviour_probs, np.flatnonzero(is_trained)
        with self._timed("opponents"):
            actions, owners = self.opponents.actions(positions, self.batch.seat), positions.owners()
            is_played, is_theirs = positions.legal == actions[owners], actions[owners] != NOBODY
            played[actions != NOBODY] = np.flatnonzero(is_played)
            behaviour_probs[is_theirs] = is_played[is_theirs]
        return played, probs, behaviour_probs, np.flatnonzero(is_trained & (actions == NOBODY))

    def _look_ahead(self, games: NDArray[np.int64], actions: NDArray[np.int32]) -> Floats:
        """`r + γ V(s')` for moves that are not played, in copies of their games."""
        if not len(games):
            return np.empty((0, 2, 3), np.float32)
        with self._timed("games"):
            copies = self.envs.branch(games)
            _, rewards, discounts = self._rewards.step(copies, actions, played=False)
        return rewards + discounts * self._critic_values(copies, games)[1]

    def _critic_values(self, envs: BatchedEnv, games: NDArray[np.int64]) -> tuple[CriticBatch, Floats]:
        with self._timed("features"):
            players = self.opponents.players[games] if self.opponents.entrants else None
            critic_batch = self._model.critic_batch(envs, players)
        with self._timed("inference"):
            return critic_batch, self._model.values(critic_batch).cpu().numpy()
