"""The PPO update: the gradients of the policy's and the critic's losses on one step of a rollout."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from .model import ActorCritic
from .networks import REWARD, WIN
from .own_loss import LossBatch, LossOutputs
from .ragged import log_softmax, priority_sample
from .recipe import Recipe
from .rollout import Step, Targets

WIN_LOSS_WEIGHT = 0.5
PRIORITY_FLOOR = 0.4  # as a share of the mean error; it keeps any sample's weight from being huge


def clipped_surrogate(probs: Tensor, old_probs: Tensor, advantages: Tensor, clip: float) -> Tensor:
    """PPO's objective for each move, to be summed over a position's moves and maximised.

    `min(ρ A, clip(ρ, 1 - ε, 1 + ε) A)`, where `ρ = π(a) / π_old(a)` and `A` is weighted by `π_old(a)`.
    """
    ratio = probs / old_probs
    return torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)


def advantage_scale(steps: Sequence[Step]) -> float:
    """The standard deviation of the played moves' TD errors.

    The advantages are divided by it, so that one entropy bonus suits rewards of any size.
    """
    played = [step.transitions.td_errors[: len(step.transitions.seats), REWARD] for step in steps]
    return float(np.std(np.concatenate(played))) + 1e-8


class PPO:
    """Computes the gradients. Most decisions teach little, so only the share `keep` gets a backward pass."""

    def __init__(self, model: ActorCritic, recipe: Recipe) -> None:
        self._model, self._clip, self._keep = model, recipe.clip, recipe.keep
        self._keeps_built_in_loss = recipe.loss_mode == "add" or model.loss is None

    def critic_gradients(self, step: Step, targets: Targets, rng: np.random.Generator) -> dict[str, Tensor]:
        """Accumulate the gradients of the loss `mean (V(s) - G)²`."""
        kept, weights = self._sample(np.abs(targets.returns - step.transitions.values)[:, REWARD, 0], rng)
        values = self._model.values(step.critic_batch.subset(kept))
        loss = weights @ (values - self._model.tensor(targets.returns[kept])).square().mean((1, 2))
        loss.backward()
        return {"losses/value_loss": loss.detach()}

    def policy_gradients(
        self, step: Step, targets: Targets, scale: float, entropy_bonus: float, rng: np.random.Generator
    ) -> dict[str, Tensor]:
        """Accumulate the gradients of the policy's loss.

        The loss is `-surrogate - entropy_bonus · H(π) + WIN_LOSS_WEIGHT · cross-entropy of the win`.
        """
        if not len(step.learner_games):
            return {}
        model, transitions = self._model, step.transitions
        sizes = _logit_gradient_sizes(targets.advantages, transitions.probs, step.choices.positions.offsets)
        picked, weights = self._sample(sizes[step.learner_games], rng)
        kept = step.learner_games[picked]
        choices, rows = step.choices.subset(kept)
        owners = model.tensor(choices.positions.owners())
        advantages = model.tensor(targets.advantages[rows] / scale)
        old_probs, move_weights = model.tensor(transitions.probs[rows]), weights[owners]

        logits, win_logits, hidden = model.logits(choices)
        log_probs = log_softmax(logits, owners, len(kept))
        probs = log_probs.exp()
        policy_loss = -move_weights @ clipped_surrogate(probs, old_probs, advantages, self._clip)
        entropy = -move_weights @ (probs * log_probs)
        won = model.tensor(targets.returns[kept, WIN, transitions.seats[kept]]).clamp(-1, 1) / 2 + 0.5
        win_loss = weights @ binary_cross_entropy_with_logits(win_logits, won, reduction="none")

        loss = policy_loss - entropy_bonus * entropy + WIN_LOSS_WEIGHT * win_loss
        figures = {
            "losses/policy_loss": policy_loss.detach(),
            "losses/win_loss": win_loss.detach(),
            "losses/entropy": entropy.detach(),
            "losses/approx_kl": move_weights @ (old_probs * (old_probs.log() - log_probs.detach())),
        }
        if model.loss is not None:
            assert step.critic_batch.games is not None
            batch = LossBatch(
                choices.states.float(),
                choices.moves.float(),
                choices.positions,
                step.critic_batch.games[kept],
                played=model.tensor(np.searchsorted(rows, transitions.tried[kept])),
                old_probs=old_probs,
                advantages=advantages,
                returns=model.tensor(targets.returns[kept, REWARD, transitions.seats[kept]]),
                weights=weights,
            )
            own = model.loss(batch, LossOutputs(logits, log_probs, win_logits, hidden.float()))
            loss, figures["losses/own_loss"] = loss + own if self._keeps_built_in_loss else own, own.detach()
        loss.backward()
        return figures

    def _sample(self, errors: np.ndarray, rng: np.random.Generator) -> tuple[NDArray[np.int64], Tensor]:
        """Sample indices, favouring large errors, with weights that make a weighted sum estimate the mean."""
        count = max(round(self._keep * len(errors)), 1)
        kept, weights = priority_sample(errors + PRIORITY_FLOOR * errors.mean() + 1e-9, count, rng)
        return kept, self._model.tensor(weights / len(errors))


def _logit_gradient_sizes(advantages: np.ndarray, probs: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """`Σ_a |A(a) - π(a) Σ_b A(b)|` for each position: the surrogate's gradient at `ρ = 1`."""
    starts, counts = offsets[:-1], np.diff(offsets)
    gradients = advantages - probs * np.add.reduceat(advantages, starts).repeat(counts)
    return np.add.reduceat(np.abs(gradients), starts)
