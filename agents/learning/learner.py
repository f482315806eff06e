"""The whole loop, which `Learner.train_batch` goes round once:

1. Play. Thousands of games each make `horizon` decisions, and a critic that sees every hand values each
   likely move (`rollout.py`, with the networks of `model.py` and the rewards of `rewards.py`).
2. Turn the critic's errors into advantages and returns (`estimate_advantages`, in `rollout.py`).
3. Learn. For each step of the rollout, take the gradients of PPO's losses (`ppo.py`), and update both
   networks (`optimiser.py`) at the rate that `schedule.py` gives.
4. Fold the policy into a running average, which is what gets saved.

`recipe.py` has the settings, and `mixture.py` the rule sets that a run may draw.
`networks.py`, `critics.py` and `own_loss.py` adapt a user's components.
`shortlist.py`, `sparse_gradients.py`, `scoring.py`, `ragged.py` and `summing.py` only make these steps fast.
"""

import copy
import math
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch
from torch import Tensor

from ddz_env import BatchedEnv, Rules

from ..arena.player import Entrant
from ..custom.user_code import Parts
from .model import ActorCritic, arrays_of
from .opponents import Opponents
from .optimiser import Optimiser
from .ppo import PPO, advantage_scale
from .recipe import Recipe
from .rewards import Rewards
from .rollout import Rollouts, Step, Targets, estimate_advantages
from .schedule import Schedule
from .seeding import seeded
from .timing import Stopwatch

WARM_UP_UPDATES = 24
AVERAGED_SHARE = 0.03
# A past self is an earlier copy of the policy. One is replaced whenever the number of batches has grown by
# the factor PAST_SPACING.
PAST_SELVES, PAST_SPACING = 4, 1.3

Minibatch = Sequence[tuple[Step, Targets]]  # one step of each group of games


class Learner:
    """Trains one policy, which plays every seat that no frozen opponent takes.

    Args:
        parts: the custom components. The learner uses the reward and the shaping, and keeps the finished
            games if there is a callback.
        opponents: the frozen agents from outside the run, with any partner last.
        plays_past_selves: whether earlier copies of the policy join the opponents.
        threads: how many threads share the games, to keep a GPU busy.
        rehearsal: whether this is only a trial, which checks the custom components before the run.
    """

    def __init__(
        self,
        recipe: Recipe,
        model: ActorCritic,
        parts: Parts,
        opponents: Sequence[Entrant],
        plays_past_selves: bool,
        rank: int,
        threads: int,
        rehearsal: bool = False,
    ) -> None:
        self.recipe, self.model, self.rank = recipe, model, rank
        self.average = copy.deepcopy(model.policy).requires_grad_(False)  # what is saved and played
        self.past_selves = [
            copy.deepcopy(self.average) for _ in range(PAST_SELVES if plays_past_selves else 0)
        ]
        networks = [model.policy, model.critic, *([] if model.loss is None else [model.loss])]
        self.optimiser = Optimiser(networks, recipe.optimiser, recipe.weight_decay, model.dtype)
        self.timed, self._keeps_finished = Stopwatch(), parts.callback is not None
        self._ppo, self._others = PPO(model, recipe), list(opponents)
        self._rewards = partial(Rewards, recipe, parts=parts, rehearsal=rehearsal)
        self.rule_sets = recipe.rules_after(batches=0)
        shares = np.array_split(np.arange(recipe.games), len(self.rule_sets))
        self._parts = [
            (place, len(part))
            for place, games in enumerate(shares)
            for part in np.array_split(games, min(math.ceil(threads / len(shares)), len(games)))
        ]
        """For each group of games, the index of its rule set and its number of games."""
        self.rollouts = [self._new_rollouts(self.rule_sets[place], games) for place, games in self._parts]
        self._threads = ThreadPoolExecutor(threads) if threads > 1 else None
        self.deal(0)

    def _new_rollouts(self, rules: Rules, games: int) -> Rollouts:
        recipe = self.recipe
        envs = BatchedEnv(
            games, rules, recipe.share_with_bidding, max_redeals=0, skip_obvious=True, observations=False
        )
        opponents = Opponents(self._opponents(), games, recipe)
        return Rollouts(envs, self.model, self._rewards(rules), opponents, recipe, self.timed)

    def deal(self, choices_so_far: int) -> None:
        self.rng = np.random.default_rng([self.recipe.seed, self.rank, choices_so_far])
        for rollouts in self.rollouts:
            rollouts.batch = rollouts.envs.reset(int(self.rng.integers(1 << 63)))

    def redraw_rules(self) -> None:
        """Replace the random rule sets that are due after this many updates, and deal new games for them."""
        self.rule_sets = self.recipe.rules_after(int(self.optimiser.updates) // self.recipe.updates_a_batch)
        for at, (place, games) in enumerate(self._parts):
            if self.rollouts[at].envs.table.rules != self.rule_sets[place]:
                self.rollouts[at].opponents.close()
                rollouts = self._new_rollouts(self.rule_sets[place], games)
                rollouts.finished = self.rollouts[at].finished  # a callback has yet to see these games
                self.rollouts[at] = rollouts
                rollouts.batch = rollouts.envs.reset(int(self.rng.integers(1 << 63)))

    def averaged_weights(self) -> dict[str, np.ndarray]:
        return arrays_of(self.average.state_dict())

    def close(self) -> None:
        for rollouts in self.rollouts:
            rollouts.opponents.close()
        if self._threads:
            self._threads.shutdown()

    def train_batch(self, schedule: Schedule) -> dict[str, float]:
        """Play and learn from `games * horizon` decisions."""
        # This seeds a custom network's dropout, so that a resumed run matches one that was never stopped.
        with seeded(hash((self.recipe.seed, self.rank, int(self.optimiser.updates))), self.model.device):
            losses = self.learn(self.play(), schedule)
        self.redraw_rules()
        means = torch.stack([torch.stack(each).mean() for each in losses.values()]).tolist()
        rate = schedule.rate * schedule.policy_share
        return dict(zip(losses, means, strict=True)) | {"charts/learning_rate": rate}

    def play(self) -> list[Minibatch]:
        recipe, opponents = self.recipe, self._opponents()

        def play_part(rollouts: Rollouts, seed: int) -> list[tuple[Step, Targets]]:
            rollouts.opponents.entrants, rollouts.finished = opponents, [] if self._keeps_finished else None
            steps = rollouts.collect(recipe.horizon, np.random.default_rng(seed))
            targets = estimate_advantages([step.transitions for step in steps], recipe.gae_lambda)
            return list(zip(steps, targets, strict=True))

        seeds = self.rng.integers(1 << 63, size=len(self.rollouts))
        parts = (self._threads.map if self._threads else map)(play_part, self.rollouts, seeds)
        return list(zip(*parts, strict=True))

    def learn(self, minibatches: Sequence[Minibatch], schedule: Schedule) -> dict[str, list[Tensor]]:
        """Make one update for each minibatch in each epoch. The losses stay on the device, for speed."""
        (rate, entropy_bonus, policy_share), ppo, rng = schedule, self._ppo, self.rng
        # Each group of games has its own advantage scale, or the rule sets with the most bombs would drown
        # out the others.
        scales = [advantage_scale([step for step, _ in part]) for part in zip(*minibatches, strict=True)]
        losses: dict[str, list[Tensor]] = defaultdict(list)
        self.optimiser.begin_batch()
        for at in np.concatenate([rng.permutation(len(minibatches)) for _ in range(self.recipe.epochs)]):
            with self.timed("gradients"):
                for (step, targets), scale in zip(minibatches[at], scales, strict=True):
                    figures = ppo.critic_gradients(step, targets, rng)
                    if policy_share:
                        figures |= ppo.policy_gradients(step, targets, scale, entropy_bonus, rng)
                    for name, figure in figures.items():
                        losses[name].append(figure)
            with self.timed("optimiser"):
                warmed = rate * min(1, (int(self.optimiser.updates) + 1) / WARM_UP_UPDATES)
                self.optimiser.step([warmed * policy_share, warmed, warmed])
        self._update_average()
        self._renew_a_past_self()
        return losses

    def _opponents(self) -> list[Entrant]:
        past = [self.model.agent(arrays_of(network.state_dict())) for network in self.past_selves]
        rivals = len(self._others) - bool(self.recipe.partner)
        return [
            *self._others[:rivals],
            *(Entrant("a past self", each) for each in past),
            *self._others[rivals:],
        ]

    @torch.no_grad()
    def _update_average(self) -> None:
        """Average over the latest part of the run, which smooths out the noise of single updates."""
        share = min(1, self.recipe.updates_a_batch / (AVERAGED_SHARE * int(self.optimiser.updates)))
        for mean, current in zip(self.average.parameters(), self.model.policy.parameters(), strict=True):
            mean.lerp_(current, share)
        for kept, current_buffer in zip(self.average.buffers(), self.model.policy.buffers(), strict=True):
            kept.copy_(current_buffer)

    def _renew_a_past_self(self) -> None:
        """Replace one past self when it is due. The timing counts updates, to keep a run reproducible."""
        batches = math.ceil(int(self.optimiser.updates) / self.recipe.updates_a_batch)
        before, now = (int(math.log(count, PAST_SPACING)) for count in (batches, batches + 1))
        if self.past_selves and now > before:
            self.past_selves[now % PAST_SELVES].load_state_dict(self.average.state_dict())
