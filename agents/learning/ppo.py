"""Self-play PPO: play a batch, credit each choice through the critic, and learn from it once."""

import copy
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ddz_env import Batch, BatchedEnv
from ddz_env.kernel import NOBODY, SEATS

from ..policy.features import encode
from ..policy.network import PolicyNetwork
from ..policy.scoring import owners
from .config import TrainConfig
from .critic import REWARD, WIN, Critic, encode_open_hands
from .muon import Muon
from .ragged import Choices, draw_moves, log_softmax, priority_sample

WARM_UP_UPDATES = 24
WIN_LOSS_WEIGHT = 0.5
LIKELY = 0.07  # moves this probable are all shown to the critic
PRIORITY_FLOOR = 0.4  # of the mean error, so that no sample's weight is huge
AVERAGED_SHARE = 0.03
BIDDING_SCALE = 0.4  # brings the stakes of bidding to the size of card play's


class Schedule(NamedTuple):
    rate: float
    entropy_bonus: float
    policy_share: float = 1  # of the rate; the critic has all of it


class OpenHands(NamedTuple):
    features: NDArray[np.int8]  # [n, size]
    places: NDArray[np.int64]  # [n, 3]


class Position(NamedTuple):
    """`n` games after a move, as the critic sees them. Arrays are `[n, 2, 3]`, like its values."""

    hands: OpenHands
    value: NDArray[np.float32]
    reward: NDArray[np.float32]
    carry: NDArray[np.float32]  # what `value` counts for before the move: 0 if the game ended

    def worth(self) -> NDArray[np.float32]:
        return self.reward + self.carry * self.value


@dataclass
class Step:
    """One choice in each of `n` games, with `m` legal moves in all."""

    choices: Choices
    seat: NDArray[np.int8]  # [n]
    probs: NDArray[np.float32]  # [m], the policy's
    odds: NDArray[np.float32]  # [m], with the random bids mixed in
    chosen: NDArray[np.int64]  # [n], places among the m
    before: Position
    after: Position
    credit: NDArray[np.float32]  # [m], how far to raise each move's log probability
    target: NDArray[np.float32]  # [n, 2, 3], what the critic should have said before the move


class Learner:
    """One rank's games, networks and optimiser. One policy plays all three seats."""

    def __init__(self, config: TrainConfig, rank: int, device: torch.device, dtype: torch.dtype) -> None:
        self.config, self.device, self.dtype = config, device, dtype
        torch.manual_seed(config.seed)  # the same initial weights on every rank
        self.policy = PolicyNetwork(config.width, config.depth, config.move_width, config.features)
        self.critic = Critic(config.critic_width, config.critic_depth, config.features)
        self.average = copy.deepcopy(self.policy).requires_grad_(False)  # what is saved and played
        self.optimiser = Muon([self.policy.to(device), self.critic.to(device)], config.weight_decay, dtype)
        self.env = BatchedEnv(
            config.games,
            config.rules,
            config.bidding_share,
            max_redeals=0,
            skip_obvious=True,
            observations=False,
        )
        self.seconds: dict[str, float] = defaultdict(float)
        self.deal(rank, 0)

    def deal(self, rank: int, choices_so_far: int) -> None:
        self.rng = np.random.default_rng([self.config.seed, rank, choices_so_far])
        self.batch = self.env.reset(int(self.rng.integers(1 << 63)))

    def train_batch(self, schedule: Schedule) -> dict[str, float]:
        """Play and learn from `games * horizon` choices."""
        config = self.config
        steps = self._play_batch()
        # Credit is measured in units of a typical move's gain, so one entropy bonus suits any objective.
        spread = float(np.std([(s.after.worth() - s.before.value)[:, REWARD] for s in steps])) + 1e-8
        rate, entropy_bonus, policy_share = schedule
        totals: Counter[str] = Counter()
        for at in self.rng.permutation(config.horizon):
            with self._timed("gradients"):
                totals.update(self._train_critic(steps[at]))
                if policy_share:
                    totals.update(self._train_policy(steps[at], spread, entropy_bonus))
            with self._timed("optimiser"):
                warmed = rate * min(1, (int(self.optimiser.updates) + 1) / WARM_UP_UPDATES)
                self.optimiser.step([warmed * policy_share, warmed])
        self._update_average()
        return {name: float(total) / config.horizon for name, total in totals.items()} | {
            "charts/learning_rate": rate * policy_share
        }

    @torch.no_grad()
    def _play_batch(self) -> list[Step]:
        """Play, then pass what the critic missed back along each game's one sequence of choices."""
        position, steps = self._appraise(self.env, self.batch, np.False_), []
        for _ in range(self.config.horizon):
            steps.append(self._play_step(position))
            position = steps[-1].after
        games, surprise = np.arange(self.config.games), np.zeros_like(position.value)
        for step in reversed(steps):
            surprise = self.config.gae_lambda * step.after.carry * surprise
            step.credit[step.chosen] += surprise[games, REWARD, step.seat]
            step.credit *= step.probs / step.odds
            step.target += surprise
            surprise = step.target - step.before.value
        return steps

    def _play_step(self, before: Position) -> Step:
        batch, states = self.batch, self.env._states
        with self._timed("features"):
            hands = states["hands"][np.arange(len(states)), batch.seat]
            features = encode(
                self.env.table.record,
                states["public"],
                hands,
                batch.legal,
                batch.offsets,
                self.config.features,
            )
            choices = Choices(*features, batch.offsets)
        with self._timed("inference"):
            logits, _ = self._policy(choices)
        with self._timed("games"):
            at_random = self.config.random_bids * (states["public"]["landlord"] == NOBODY)
            uniforms = self.rng.random(len(states))
            chosen, probs, odds = draw_moves(logits.cpu().numpy(), batch.offsets, at_random, uniforms)
            # Every likely move is tried and weighted by its probability, which takes the luck of the draw
            # out of the gradient. An unlikely move counts in full on the rare occasions that it is drawn.
            shares = np.where(odds >= LIKELY, odds, np.float32(0))
            shares[chosen] = np.where(shares[chosen], shares[chosen], 1)
            untried = shares > 0
            untried[chosen] = False
            others = np.flatnonzero(untried)
            owner = owners(batch.offsets).numpy()
        worth = (
            [self._advance(self.env.branch(owner[others]), batch.legal[others])[1].worth()]
            if len(others)
            else []
        )
        self.batch, after = self._advance(self.env, batch.legal[chosen])

        with self._timed("games"):
            tried = np.concatenate([chosen, others])
            gains = shares[tried, None, None] * (
                np.concatenate([after.worth(), *worth]) - before.value[owner[tried]]
            )
            credit = np.zeros_like(probs)
            credit[tried] = gains[np.arange(len(tried)), REWARD, batch.seat[owner[tried]]]
            target = torch.tensor(before.value).index_add_(
                0, torch.from_numpy(owner[tried]), torch.from_numpy(gains)
            )
        return Step(choices, batch.seat, probs, odds, chosen, before, after, credit, target.numpy())

    def _advance(self, env: BatchedEnv, actions: np.ndarray) -> tuple[Batch, Position]:
        with self._timed("games"):
            was_bidding = env._states["public"]["landlord"] == NOBODY
            batch = env.step(actions)
        return batch, self._appraise(env, batch, was_bidding)

    def _appraise(self, env: BatchedEnv, batch: Batch, was_bidding: np.ndarray | np.bool_) -> Position:
        with self._timed("features"):
            hands = OpenHands(*encode_open_hands(env.table.record, env._states, self.config.features))
            reward, carry = outcome(self.config, batch, env._states["public"], was_bidding)
        with self._timed("inference"):
            return Position(hands, self._values(hands).cpu().numpy(), reward, carry)

    def _train_critic(self, step: Step) -> dict[str, Tensor]:
        miss = np.abs(step.target - step.before.value)[:, REWARD, 0]
        kept, weight = self._sample(miss)
        values = self._values(OpenHands(*(each[kept] for each in step.before.hands)))
        loss = weight @ (values - self._tensor(step.target[kept])).square().mean((1, 2))
        loss.backward()
        return {"losses/value_loss": loss.detach()}

    def _train_policy(self, step: Step, spread: float, entropy_bonus: float) -> dict[str, Tensor]:
        starts, counts = step.choices.offsets[:-1], np.diff(step.choices.offsets)
        logit_grads = step.credit - step.probs * np.add.reduceat(step.credit, starts).repeat(counts)
        kept, weight = self._sample(np.add.reduceat(np.abs(logit_grads), starts))
        choices, rows = step.choices.subset(kept)
        owner = owners(choices.offsets).to(self.device)
        credit, old_probs = self._tensor(step.credit[rows] / spread), self._tensor(step.probs[rows])

        logits, win_logit = self._policy(choices)
        probs = (log_probs := log_softmax(logits, owner, len(kept))).exp()
        ratio, move_weight = probs / old_probs, weight[owner]
        clipped = ratio.clamp(1 - self.config.clip, 1 + self.config.clip)
        policy_loss = -move_weight @ torch.minimum(ratio * credit, clipped * credit)
        entropy = -move_weight @ (probs * log_probs)
        won = self._tensor(step.target[kept, WIN, step.seat[kept]]).clamp(-1, 1) / 2 + 0.5
        win_loss = weight @ binary_cross_entropy_with_logits(win_logit, won, reduction="none")

        (policy_loss - entropy_bonus * entropy + WIN_LOSS_WEIGHT * win_loss).backward()
        return {
            "losses/policy_loss": policy_loss.detach(),
            "losses/win_loss": win_loss.detach(),
            "losses/entropy": entropy.detach(),
            "losses/approx_kl": move_weight @ (old_probs * (old_probs.log() - log_probs.detach())),
        }

    def _sample(self, errors: np.ndarray) -> tuple[np.ndarray, Tensor]:
        """Most choices teach little. Keep a share, mostly of large errors, weighted to give the same mean."""
        kept, weights = priority_sample(
            errors + PRIORITY_FLOOR * errors.mean() + 1e-9, round(self.config.keep * len(errors)), self.rng
        )
        return kept, self._tensor(weights / len(errors))

    @torch.no_grad()
    def _update_average(self) -> None:
        """Average over the latest part of the run, which smooths out the noise of single updates."""
        share = min(1, self.config.horizon / (AVERAGED_SHARE * int(self.optimiser.updates)))
        for mean, current in zip(self.average.parameters(), self.policy.parameters(), strict=True):
            mean.lerp_(current.cpu(), share)

    def _policy(self, choices: Choices) -> tuple[Tensor, Tensor]:
        with self._autocast():
            return self.policy(
                self._padded(choices.states, 1), self._padded(choices.moves, 1024), choices.offsets
            )

    def _values(self, hands: OpenHands) -> Tensor:
        with self._autocast():
            return self.critic(self._padded(hands.features, 128), self._tensor(hands.places))

    def _padded(self, features: np.ndarray, multiple: int) -> Tensor:
        """Rows are rounded up because the CPU backend builds and keeps a kernel for each size it meets."""
        rows, size = features.shape
        padded = torch.empty((rows + -rows % multiple, size), dtype=self.dtype, device=self.device)
        padded[:rows], padded[rows:] = self._tensor(features), 0
        return padded

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    @contextmanager
    def _timed(self, phase: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[phase] += time.perf_counter() - start


def outcome(
    config: TrainConfig, batch: Batch, public: np.ndarray, was_bidding: np.ndarray | np.bool_
) -> tuple[np.ndarray, np.ndarray]:
    """The rewards of a move, and the weight of what follows it.

    No choice of cards depends on the bid or on the landlord's double share, so card play is valued
    without them. They are multiplied in where its value flows back into the bidding.
    """
    reward = np.zeros((len(public), 2, SEATS), np.float32)
    ended = np.flatnonzero(batch.terminated)
    won, multiplier = np.sign(batch.reward[ended]), batch.multiplier[ended, None]
    worth = {"wins": 1, "score": multiplier, "blend": 1 + config.bomb_bonus * np.log2(multiplier)}
    reward[ended, REWARD], reward[ended, WIN] = won * worth[config.objective], won

    carry = np.ones_like(reward)
    if config.objective != "wins":
        crowned = np.flatnonzero(was_bidding & (public["landlord"] != NOBODY))
        shares = np.where(public["landlord"][crowned, None] == np.arange(SEATS), 2, 1)
        carry[crowned, REWARD] = shares * public["bid"][crowned, None] * BIDDING_SCALE
    carry[batch.terminated | batch.truncated] = 0
    return reward, carry
