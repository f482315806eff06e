"""Self-play PPO: play a batch, credit each choice through the critic, and learn from it once."""

import copy
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from ddz_env import Batch, BatchedEnv
from ddz_env.kernel import NOBODY, SEATS

from ..policy.features import encode
from ..policy.network import PolicyNetwork, owners
from .config import TrainConfig
from .critic import REWARD, WIN, Critic, encode_open_hands
from .muon import Muon
from .ragged import Choices, draw_moves, log_softmax, priority_sample

FINAL_RATE = 0.03
WARM_UP_UPDATES = 24
WIN_LOSS_WEIGHT = 0.5


@dataclass
class Step:
    """One choice in each of `n` games."""

    choices: Choices
    open_hands: NDArray[np.int8]  # [n, CRITIC.size]
    places: NDArray[np.int64]  # [n, 3]
    seat: NDArray[np.int8]  # [n]
    chosen: NDArray[np.int64]  # [n], counted within each game's legal moves
    log_prob: NDArray[np.float32]  # [n]
    value: NDArray[np.float32]  # [n, 2, 3]
    reward: NDArray[np.float32]  # [n, 2, 3]
    carry: NDArray[np.float32]  # [n, 2, 3]: what the next position's value counts for


class Learner:
    """One rank's games, networks and optimiser. One policy plays all three seats."""

    def __init__(self, config: TrainConfig, rank: int, device: torch.device, dtype: torch.dtype) -> None:
        self.config, self.device, self.dtype = config, device, dtype
        torch.manual_seed(config.seed)  # the same initial weights on every rank
        self.policy = PolicyNetwork(config.width, config.depth, config.move_width)
        self.critic = Critic(config.critic_width, config.critic_depth)
        self.average = copy.deepcopy(self.policy).requires_grad_(False)  # what is saved and played
        self.optimiser = Muon(nn.ModuleList([self.policy, self.critic]).to(device), config.weight_decay, dtype)
        self.rng = np.random.default_rng([config.seed, rank])
        self.env = BatchedEnv(
            config.games, config.rules, config.bidding_share, max_redeals=0, skip_obvious=True, observations=False
        )
        self.batch = self.env.reset(int(self.rng.integers(1 << 63)))
        self.seconds: Counter[str] = Counter()

    def train_batch(self, progress: float, rate_scale: float = 1, critic_only: bool = False) -> dict[str, float]:
        """Play and learn from `games * horizon` choices. `progress` runs from 0 to 1 over the run."""
        config = self.config
        steps = [self._play_step() for _ in range(config.horizon)]
        returns = self._returns(steps)
        games = np.arange(config.games)
        advantages = np.stack(
            [(target - step.value)[games, REWARD, step.seat] for step, target in zip(steps, returns, strict=True)]
        )
        advantages /= advantages.std() + 1e-8

        rate = config.learning_rate * rate_scale * (1 - (1 - FINAL_RATE) * progress)
        entropy_bonus = config.entropy + (config.final_entropy - config.entropy) * progress
        totals: Counter[str] = Counter()
        for at in self.rng.permutation(config.horizon):
            with self._timed("gradients"):
                totals.update(self._backward(steps[at], returns[at], advantages[at], entropy_bonus, critic_only))
            with self._timed("optimiser"):
                self.optimiser.step(rate * min(1, (self.optimiser.updates + 1) / WARM_UP_UPDATES))
        self._update_average()
        return {name: float(total) / config.horizon for name, total in totals.items()} | {"charts/learning_rate": rate}

    @torch.no_grad()
    def _play_step(self) -> Step:
        before, states = self.batch, self.env._states
        with self._timed("features"):
            hands = states["hands"][np.arange(len(states)), before.seat]
            features = encode(self.env.table.record, states["public"], hands, before.legal, before.offsets)
            choices = Choices(*features, before.offsets)
            open_hands, places = encode_open_hands(self.env.table.record, states)
        with self._timed("inference"):
            logits, _, _ = self._policy(choices)
            value = self._values(open_hands, places).cpu().numpy()
        with self._timed("games"):
            chosen, log_prob = draw_moves(logits.cpu().numpy(), before.offsets, self.rng.random(len(states)))
            was_bidding = states["public"]["landlord"] == NOBODY
            self.batch = self.env.step(before.legal[before.offsets[:-1] + chosen])
            reward, carry = self._outcome(self.batch, was_bidding)
        return Step(choices, open_hands, places, before.seat, chosen, log_prob, value, reward, carry)

    def _outcome(self, batch: Batch, was_bidding: NDArray[np.bool_]) -> tuple[np.ndarray, np.ndarray]:
        """Rewards, and the weight of what follows.

        No choice of cards depends on the bid or on the landlord's double share, so card play is valued
        without them. They are multiplied in where its value flows back into the bidding.
        """
        config, public = self.config, self.env._states["public"]
        won, multiplier = np.sign(batch.reward), np.maximum(batch.multiplier, 1)[:, None]
        worth = {"wins": 1, "score": multiplier, "blend": 1 + config.bomb_bonus * np.log2(multiplier)}
        reward = np.stack([won * worth[config.objective], won], 1, dtype=np.float32)

        carry = np.ones_like(reward)
        if config.objective != "wins":
            crowned = np.flatnonzero(was_bidding & (public["landlord"] != NOBODY))
            shares = np.where(public["landlord"][crowned, None] == np.arange(SEATS), 1, 0.5)
            carry[crowned, REWARD] = shares * public["bid"][crowned, None] * config.x.get("bidscale", 0.5)
        carry[batch.terminated | batch.truncated] = 0
        return reward, carry

    @torch.no_grad()
    def _returns(self, steps: list[Step]) -> list[np.ndarray]:
        """Lambda returns for every seat, along each game's one sequence of choices."""
        with self._timed("inference"):
            ahead = self._values(*encode_open_hands(self.env.table.record, self.env._states)).cpu().numpy()
        returns = []
        for step in reversed(steps):
            returns.append(step.reward + step.carry * ahead)
            ahead = step.value + self.config.gae_lambda * (returns[-1] - step.value)
        return returns[::-1]

    def _backward(
        self, step: Step, returns: np.ndarray, advantages: np.ndarray, entropy_bonus: float, critic_only: bool
    ) -> dict[str, Tensor]:
        # Most choices change little. Those with a large advantage are kept more often, and weighted to match.
        priorities = np.abs(advantages) + self.config.x.get("floor", 0.1)
        kept, weights = priority_sample(priorities, round(self.config.keep * len(advantages)), self.rng)
        choices = step.choices.subset(kept)
        weight, advantage = self._tensor(weights / len(advantages)), self._tensor(advantages[kept])
        target = self._tensor(returns[kept])

        logits, win_logit, owner = self._policy(choices)
        log_probs = log_softmax(logits, owner, len(kept))
        log_ratio = log_probs[self._tensor(choices.offsets[:-1] + step.chosen[kept])] - self._tensor(step.log_prob[kept])
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - self.config.clip, 1 + self.config.clip)
        policy_loss = -weight @ torch.minimum(ratio * advantage, clipped * advantage)
        entropy = -weight[owner] @ (log_probs.exp() * log_probs)

        won = self._tensor(returns[kept, WIN, step.seat[kept]]).clamp(-1, 1) / 2 + 0.5
        win_loss = weight @ binary_cross_entropy_with_logits(win_logit, won, reduction="none")
        value_loss = weight @ (self._values(step.open_hands[kept], step.places[kept]) - target).square().mean((1, 2))

        actor_loss = policy_loss - entropy_bonus * entropy + self.config.x.get("win", WIN_LOSS_WEIGHT) * win_loss
        (value_loss if critic_only else value_loss + actor_loss).backward()
        return {
            "losses/policy_loss": policy_loss.detach(),
            "losses/value_loss": value_loss.detach(),
            "losses/win_loss": win_loss.detach(),
            "losses/entropy": entropy.detach(),
            "losses/approx_kl": (weight @ (ratio - 1 - log_ratio)).detach(),
        }

    @torch.no_grad()
    def _update_average(self) -> None:
        """Average over about the latest 3% of the run, which smooths out the noise of single updates."""
        share = min(1, self.config.horizon / (self.config.x.get("avg", 0.03) * self.optimiser.updates))
        for mean, current in zip(self.average.parameters(), self.policy.parameters(), strict=True):
            mean.lerp_(current.cpu(), share)

    def _policy(self, choices: Choices) -> tuple[Tensor, Tensor, Tensor]:
        """Move logits, win logits, and the position of each move."""
        owner = owners(choices.offsets).to(self.device)
        # Sizes are rounded up because the CPU backend builds and keeps a kernel for each one it meets.
        padding = -len(owner) % 1024
        moves = torch.empty((len(owner) + padding, choices.moves.shape[1]), dtype=self.dtype, device=self.device)
        moves[: len(owner)], moves[len(owner) :] = self._tensor(choices.moves), 0
        padded_owner = nn.functional.pad(owner, (0, padding), value=len(choices.states) - 1)
        with self._autocast():
            logits, win_logit = self.policy(self._tensor(choices.states).to(self.dtype), moves, padded_owner)
        return logits[: len(owner)], win_logit, owner

    def _values(self, open_hands: np.ndarray, places: np.ndarray) -> Tensor:
        with self._autocast():
            return self.critic(self._tensor(open_hands).to(self.dtype), self._tensor(places))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16)

    @contextmanager
    def _timed(self, phase: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[phase] += time.perf_counter() - start  # type: ignore[assignment]
