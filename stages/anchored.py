"""Self-play under the new rules, while 1.0's robots teach the rules that they know best.

    python stages/anchored.py CONFIG INIT FOLDER

Self-play alone loses more of the teachers' strength than a few hours can win back. So each update also
distils the teachers, on their own games. If FOLDER exists, the run resumes.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from distil import TEMPERATURE, self_play, shipped
from torch.nn.functional import binary_cross_entropy_with_logits

from ddz_agents import train
from ddz_agents.features.positions import ragged_rows
from ddz_agents.learning.learner import Learner
from ddz_agents.learning.ragged import log_softmax, priority_sample
from ddz_agents.training import trainer

GAMES = {"classic": 1280, "happy": 640, "competitive": 192, "rlcard": 384, "botzone": 128, "two-player": 1024}
WEIGHT = 3.5  # of a teacher's position, where one of self-play has 1
KEEP = 0.35  # the share of those positions that gets a backward pass, drawn by the student's error


class AnchoredLearner(Learner):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        rng = np.random.default_rng([self.recipe.seed, self.rank])
        self._teachers = {rules: shipped(rules, "ddz-2")[1] for rules in GAMES}
        self._games = {rules: self_play(rules, GAMES[rules], self._teachers[rules], rng) for rules in GAMES}
        step = self.optimiser.step
        self.optimiser.step = lambda rates: (self._distil(), step(rates))

    def _distil(self) -> None:
        student, unit = self.model, len(self.rule_sets) / self.recipe.games
        for rules, teacher in self._teachers.items():
            envs, positions, wanted, wanted_wins = next(self._games[rules])
            choices, count = student.choices(positions), len(positions)
            owners = torch.from_numpy(positions.owners())
            target = log_softmax(wanted, owners, count)
            with torch.no_grad():
                own = log_softmax(student.logits(choices)[0] / TEMPERATURE, owners, count)
            errors = np.add.reduceat((own.exp() - target.exp()).abs().numpy(), positions.offsets[:-1])
            kept, weights = priority_sample(errors + 0.3 * errors.mean(), round(KEEP * count), self.rng)
            some, weights = choices.subset(kept)[0], torch.from_numpy(weights)
            target, owners = target[ragged_rows(positions.offsets, kept)[0]], some.positions.owners()
            logits, wins, _ = student.logits(some)
            own = log_softmax(logits / TEMPERATURE, torch.from_numpy(owners), len(kept))
            divergence = weights[owners] @ (target.exp() * (target - own))
            won = wanted_wins[kept].sigmoid()
            win_loss = weights @ binary_cross_entropy_with_logits(wins, won, reduction="none")
            games = envs.branch(self.rng.permutation(count)[: count // 6])
            with torch.no_grad():
                values = teacher.values(teacher.critic_batch(games))
            value_loss = count * (student.values(student.critic_batch(games)) - values).square().mean()
            (unit * WEIGHT * (divergence + 0.5 * win_loss + value_loss)).backward()
            if self.rank == 0 and int(self.optimiser.updates) % 100 == 0:
                print(int(self.optimiser.updates), rules, round(divergence.item() / count, 3), flush=True)


trainer.Learner = AnchoredLearner  # at import, so that every worker process has it

if __name__ == "__main__":
    config, init, out = sys.argv[1:]
    train(config, out=out, **({"resume": True} if Path(out).exists() else {"init": init}))
