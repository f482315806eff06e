"""How the learning rate and the entropy bonus fall over a run."""

from typing import NamedTuple

from .recipe import Recipe

# If a fine-tuning run inherits no critic that fits, it trains only the critic for this first share of its
# budget. The policy's learning rate then rises from 0 over an equal share.
CRITIC_WARM_UP = 0.1


class Schedule(NamedTuple):
    rate: float
    entropy_bonus: float
    policy_share: float = 1  # the policy's share of the rate; the critic always has the full rate


def schedule_at(done: float, recipe: Recipe, rollbacks: int, fine_tuning: bool, has_critic: bool) -> Schedule:
    """The schedule when the share `done` of the run is over. Each rollback has halved the learning rate."""
    rate = recipe.learning_rate * (1 - (1 - recipe.final_rate_share) * done) / 2**rollbacks
    share, eased_in = 1.0, 1.0
    if fine_tuning:
        share = recipe.fine_tuning_share
        if not has_critic:
            eased_in = min(max(done / CRITIC_WARM_UP - 1, 0), 1)
    entropy = recipe.final_entropy + (recipe.entropy - recipe.final_entropy) * (1 - done) * share
    return Schedule(rate, entropy, share * eased_in)
