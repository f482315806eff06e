"""One worker's loop: train on a batch, log its metrics, check the policy's strength, and save."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

import numpy as np
import torch

from ..arena.deals import CHECK_SEED, Deals
from ..arena.matches import play_deals
from ..arena.player import Entrant
from ..arena.tally import Tally
from ..heuristic import Heuristic
from ..learning.calibration import calibrated, games_for
from ..learning.learner import Learner
from ..learning.model import ActorCritic
from ..learning.schedule import Schedule
from ..protocol import Agent
from .budget import Budget, games_in_all, games_on_a_rank
from .callback import call_back, check_callback
from .checkpoint_header import Counters
from .config import SNAPSHOTS
from .fine_tuning import critic_fits
from .growth import start_from
from .guard import MAX_ROLLBACKS, Guard, has_collapsed, is_weaker
from .hardware import choose_dtype, count_threads, missing_kernels
from .job import Job
from .progress import Progress, TrainingError
from .ranks import from_every_rank, mean_over_ranks, rank_and_count, to_first_rank
from .run_files import RunFiles


class Trainer:
    """Every worker process makes one and calls `run`. Only worker 0 writes files and reports."""

    def __init__(self, job: Job, device: torch.device, report: Callable[[Progress], None]) -> None:
        self.job, self.config, self._device, self._report = job, job.config, device, report
        self.rank, self.ranks = rank_and_count()
        self._parts, self._opponents = job.parts(), job.opponents()
        threads = min(from_every_rank(count_threads(job.config, device)))
        in_all = job.games or games_in_all(job.config, self.ranks * threads)
        games = job.config.games or games_on_a_rank(in_all, self.ranks, threads)
        self.learner = self._new_learner(threads, games=games)
        has_critic = critic_fits(job.start, job.config)
        counters = Counters(games=in_all, fine_tuning=job.start is not None, has_critic=has_critic)
        self._budget = Budget(job.config, counters, cores=self.ranks * threads)
        self._files = RunFiles(job, self.learner, self._budget)

    def run(self, stop_requested: Callable[[], bool], before_writing: Callable[[], None]) -> None:
        self._warm_up()
        before_writing()
        with closing(self.learner), ExitStack() as stack:
            self._files.open(stack)
            self._announce()
            self._guard = Guard(self.learner, self.config.guard)
            self._clock, stopping = time.perf_counter(), False
            while self._budget.done() < 1 and not stopping:
                with np.errstate(all="ignore"):  # the guard deals with numbers that are not finite
                    metrics = self.learner.train_batch(self._budget.schedule())
                stopping = self._count(metrics, stop_requested())
                if symptom := self._guard.symptom(metrics):
                    self._roll_back(symptom)
                elif self._budget.take_check() or stopping:
                    self._check_and_save()
                else:
                    self._save_if_overdue()
            self._calibrate()

    def _new_learner(self, threads: int, rehearsal: bool = False, **sizes: int) -> Learner:
        config, parts = self.config.model_copy(update=sizes), self._parts
        model = ActorCritic(config, parts, self._device, choose_dtype(config, self._device))
        if self.job.start and not rehearsal:
            start_from(self.job.start, model, parts, config.rules[0])
        past_selves = SNAPSHOTS in config.opponents
        return Learner(config, model, parts, self._opponents, past_selves, self.rank, threads, rehearsal)

    def _warm_up(self) -> None:
        """Compile outside the time budget, and try any custom components before a file is written."""
        if self._parts.callback is not None:
            check_callback(self._parts.callback)
        horizon = 1 if all(self.config.trained_seats) else 4  # long enough for every role to have a turn
        games = min(16 * len(self.learner.rule_sets), self.learner.recipe.games)
        with closing(self._new_learner(1, rehearsal=True, games=games, horizon=horizon)) as tiny:
            tiny.train_batch(Schedule(self.config.learning_rate, self.config.entropy))
        self._against(Heuristic(), self.ranks)

    def _announce(self) -> None:
        self._log_rollbacks()
        for note in self.job.notes:
            self._tell(note=note)
        if self.config.device == "auto" and (cause := missing_kernels()):
            self._tell(note=f"The GPU is not used, since {cause}.")
        dtype = str(self.learner.model.dtype).removeprefix("torch.")
        self._tell(note=f"Training on {self._device.type} in {dtype}, ranks: {self.ranks}.")

    def _count(self, metrics: dict[str, float], stop: bool) -> bool:
        """Average the metrics over the workers, so that all take the same decisions.

        Return whether to stop.
        """
        began, self._clock = self._clock, time.perf_counter()
        metrics |= mean_over_ranks(metrics | {"seconds": self._clock - began, "stop": stop})
        seconds, stop = metrics.pop("seconds"), metrics.pop("stop") > 0
        choices = self.learner.recipe.games * self.config.horizon * self.ranks
        self._budget.spend(seconds, choices)
        metrics["charts/SPS"] = choices / seconds
        self._files.log(metrics)
        if (callback := self._parts.callback) is not None:
            logged, is_stopping = call_back(callback, self.learner, self._budget.counters, metrics)
            self._files.log(logged)
            stop |= is_stopping
        return stop

    def _roll_back(self, symptom: str) -> None:
        failure = f"training diverged: {symptom}. {self.job.out} keeps"
        if not self.config.guard:
            raise TrainingError(f"{failure} its last saved policy")
        self._budget.counters.recoveries += 1
        self._log_rollbacks()
        if self._budget.counters.recoveries > MAX_ROLLBACKS or self._budget.done() >= 1:
            raise TrainingError(
                f"{failure} the last good policy; try a lower --learning-rate or a higher --entropy"
            )
        self._guard.roll_back()
        self._tell(note=f"Diverged: {symptom}. Back to the last good weights, at half the learning rate.")

    def _check_and_save(self) -> None:
        """Save a checkpoint, and the policy unless it plays clearly worse than the saved one.

        The score against the heuristic is reported, but decides nothing.
        """
        config, weaker = self.config, False
        # If the run optimises something other than self-play wins, losing to the saved policy is no fault.
        own_aim = self._opponents or {"reward", "shaping", "loss"} & config.references().keys()
        if config.guard and not own_aim and all(config.trained_seats):
            versus_saved = self._against(self.learner.model.agent(self._files.weights), config.check_deals)
            if has_collapsed(versus_saved):
                self._roll_back(f"it won only {versus_saved['wp']:.0%} against the saved policy")
                return
            weaker = is_weaker(versus_saved)
        if not weaker:
            self._files.save_latest_policy()
        self._files.save_checkpoint()
        self._guard.remember()
        result = self._against(Heuristic(), config.check_deals)
        self._files.log({"charts/wp_vs_heuristic": result["wp"], "charts/adp_vs_heuristic": result["adp"]})
        self._log_rollbacks()
        note = "The saved policy plays better than the current one, so it stays." if weaker else ""
        self._tell((result["wp"], result["wp_ci"]), note)

    def _save_if_overdue(self) -> None:
        """Save a checkpoint if one is overdue, so that a crash loses little even when steps are slow."""
        if self._budget.counters.seconds >= self._files.checkpoint_seconds + self.config.save_seconds:
            self._files.save_checkpoint()
        self._tell()

    def _calibrate(self) -> None:
        """Refit the win probability, with the games split among the workers.

        This comes after the last save, so that a second Ctrl-C loses nothing.
        """
        games = self.config.calibration_games
        if games == "auto":
            games = 0 if self.config.network else games_for(self._budget.counters.choices)
        if games:
            policy = calibrated(self._files.policy(), games, self._parts, rank_and_count(), to_first_rank)
            self._files.save_policy(policy)

    def _against(self, opponent: Agent, count: int) -> dict[str, Any]:
        """Evaluate the averaged policy's card play on fixed deals, which are split among the workers."""
        policy = self.learner.model.agent(self.learner.averaged_weights())
        entrants = Entrant("policy", policy), Entrant("opponent", opponent)
        deals = Deals(count, self.config.rules[0], bidding=False, seed=CHECK_SEED)
        mine = play_deals(entrants, deals, range(self.rank, count, self.ranks))[0]
        return sum(from_every_rank(mine), Tally()).summary()

    def _log_rollbacks(self) -> None:
        self._files.log({"charts/rollbacks": self._budget.counters.recoveries})

    def _tell(self, win_rate: tuple[float, float] | None = None, note: str = "") -> None:
        if self.rank == 0:
            self._report(Progress(*self._budget.progress(), self.learner.timed.shares(), win_rate, note))
