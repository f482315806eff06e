"""A run's budget in time or steps: how many parallel games suit it, and when to evaluate and save."""

import math
from dataclasses import dataclass

from ..learning.recipe import MAX_GAMES
from ..learning.schedule import Schedule, schedule_at
from .checkpoint_header import Counters
from .config import TrainConfig

SNAPSHOT_SPACING = 1.5
CHOICES_A_SECOND = 50_000  # about the steps per second of one core
GAMES_PER_ROOT = 2
FEWEST_ON_A_RANK, MOST_ON_A_CORE = 64, 4096  # games; the upper limit bounds the memory


def games_in_all(config: TrainConfig, cores: int) -> int:
    """How many games a run plays in parallel, if its config does not say.

    An update learns from one step of every game. With too many games the updates are too few, and with too
    few games the optimiser takes most of the time. The best number grows as the square root of the run's
    steps, however many worker processes there are.
    """
    choices = config.steps or 60 * config.minutes * cores * CHOICES_A_SECOND
    return round(GAMES_PER_ROOT * math.sqrt(choices))


def games_on_a_rank(in_all: int, ranks: int, threads: int) -> int:
    return min(max(in_all // ranks, FEWEST_ON_A_RANK), MOST_ON_A_CORE * threads, MAX_GAMES)


@dataclass
class Budget:
    config: TrainConfig
    counters: Counters
    cores: int
    speed: float = 0  # steps a second, as a running mean
    next_check: float = 0

    def spend(self, seconds: float, choices: int) -> None:
        self.counters.seconds += seconds
        self.counters.choices += choices
        self.speed += (choices / seconds - self.speed) / (8 if self.speed else 1)

    def done(self) -> float:
        if self.config.steps:
            return min(1, self.counters.choices / self.config.steps)
        return min(1, self.counters.seconds / 60 / self.config.minutes)

    def progress(self) -> tuple[float, float, int, float]:
        """The share that is done, the seconds left, the steps so far and the speed."""
        config = self.config
        seconds = config.steps / (self.speed or math.inf) if config.steps else 60 * config.minutes
        return self.done(), (1 - self.done()) * seconds, self.counters.choices, self.speed

    def schedule(self) -> Schedule:
        run = self.counters
        return schedule_at(self.done(), self.config, run.recoveries, run.fine_tuning, run.has_critic)

    def take_check(self) -> bool:
        """Whether an evaluation of the policy is due. If it is, the next one is scheduled."""
        if is_due := self._age() >= self.next_check or self.done() >= 1:
            self.next_check = self._age() + min(self.config.save_seconds, 2 + self._age() / 2)
        return is_due

    def take_snapshot(self) -> bool:
        """Whether a snapshot is due. If it is, the next one is scheduled."""
        if is_due := self._age() >= self.counters.next_snapshot or self.done() >= 1:
            self.counters.next_snapshot = SNAPSHOT_SPACING * self._age()
        return is_due

    def _age(self) -> float:
        """The run's age in seconds.

        With a budget in steps it is estimated from the steps, so that the timing of checks is repeatable.
        """
        counters = self.counters
        return counters.choices / self.cores / CHOICES_A_SECOND if self.config.steps else counters.seconds
