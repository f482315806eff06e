"""One rank's run: the budget, the guard against divergence, the checks of strength and the files."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.distributed as dist
from torch.utils.tensorboard import SummaryWriter

from ddz_env import InputError
from ddz_env.files import write_together

from ..arena.deals import CHECK_SEED, Deals
from ..arena.play import Entrant, play_deals
from ..arena.tally import Tally
from ..heuristic import Heuristic
from ..policy.network import is_calibrated
from ..policy.storage import PolicyHeader, read_policy
from ..protocol import Agent
from ..runs import RunFolder, shareable_name
from ..tensor_file import tensor_file
from .calibration import calibrated
from .checkpoint import Counters, checkpoint_file, copy_state, read_checkpoint, restore, set_state
from .config import TrainConfig, load_config
from .critic_file import critic_file, objective_of
from .fine_tuning import Start, inherit, read_start
from .hardware import choose_device, choose_dtype
from .job import Job, Progress, TrainingError
from .learner import Learner, Schedule
from .model import ActorCritic, arrays_of
from .ranks import from_every_rank, on_first_rank, rank_and_count

CRITIC_WARM_UP = 0.1  # the share of a fine-tuning run that first trains a critic, if it has none to fit
MAX_RECOVERIES = 3
COLLAPSED_ENTROPY = 0.005
COLLAPSED_WIN_RATE = 0.3
SNAPSHOT_SPACING = 1.5


class Trainer:
    """Every rank makes one and calls `run`. Rank 0 alone writes files and reports."""

    def __init__(self, job: Job, local_rank: int, report: Callable[[Progress], None]) -> None:
        self.job, self.folder = job, RunFolder(job.out)
        self.rank, self.ranks = rank_and_count()
        self._report = report if self.rank == 0 else lambda progress: None
        self._resumed = on_first_rank(lambda: job.resume and self.folder.checkpoint.exists())
        self.config, self._parts, self._parent = job.config.with_needed_features(), job.parts(), None
        start = None
        if job.config.init and not self._resumed:
            start = on_first_rank(lambda: read_start(job.config))
            self._parent = start.parent
            self.config, self._parts = inherit(start, self.config, self._parts, job.trust_code)
        if self.config.calibration_games and self._parts.network:
            raise InputError("calibration_games refits a layer of our network, so it cannot go with your own")
        self._device = choose_device(self.config, local_rank)
        self._opponents = job.opponents()
        self.learner = self._new_learner(self.config, start)
        self.counters = Counters(fine_tuning=start is not None, has_critic=self._critic_fits(start))
        self._saved = self._current()  # what the policy file holds
        self._choices_per_second = 0.0

    def _new_learner(self, config: TrainConfig, start: Start | None = None) -> Learner:
        model = ActorCritic(config, self._parts, self._device, choose_dtype(config, self._device))
        if start:
            model.start_from(start)
        return Learner(config, model, self._parts, self._opponents, self.rank)

    def _critic_fits(self, start: Start | None) -> bool:
        """A critic of self-play is still a good start for another aim, but has to learn that first."""
        if start is None or start.critic is None or self._opponents or self._parts.reward:
            return False
        return start.critic.header.objective == objective_of(self.config)

    def _current(self) -> dict[str, np.ndarray]:
        return arrays_of(self.learner.average.state_dict())

    def run(
        self, stop_requested: Callable[[], bool], before_writing: Callable[[], None] = lambda: None
    ) -> None:
        self._warm_up()
        before_writing()
        with ExitStack() as stack:
            stack.callback(self.learner.close)
            self._open(stack)
            self._good = copy_state(self.learner)
            next_check, stopping = 0.0, False
            clock = time.perf_counter()
            while self._done() < 1 and not stopping:
                with np.errstate(all="ignore"):  # the guard below deals with it
                    metrics = self.learner.train_batch(self._schedule())
                began, clock = clock, time.perf_counter()
                stopping = self._account(metrics, clock - began, stop_requested())
                if symptom := self._symptom(metrics):
                    self._recover(symptom)
                elif self.counters.seconds >= next_check or stopping or self._done() >= 1:
                    self._check_and_save()
                    seconds = self.counters.seconds
                    next_check = seconds + min(self.config.save_seconds, 2 + seconds / 4)
                else:
                    self._tell()

    def _claim_folder(self, stack: ExitStack) -> None:
        stack.enter_context(self.folder.lock())
        self.folder.check(resume=self.job.resume, overwrite=self.job.overwrite)

    def _resume(self) -> None:
        folder = self.folder
        header, tensors = on_first_rank(lambda: read_checkpoint(folder.checkpoint))
        saved = on_first_rank(lambda: read_policy(folder.policy) if folder.policy.exists() else None)
        last_config = on_first_rank(lambda: load_config(folder.config))
        header.rules = header.rules or (saved.header.rules if saved else last_config.stored()["rules"])
        restore(self.learner, header, tensors)
        self.counters, self._parent = header.counters, header.parent
        self._saved = saved.weights if saved else self._current()
        if self._done() >= 1:
            raise InputError(f"{folder.path} has used its budget: raise --minutes or --steps to go on")
        if self.rank == 0 and self.config != last_config:
            folder.update_config(self.config.to_toml().encode())

    def _open(self, stack: ExitStack) -> None:
        on_first_rank(lambda: self._claim_folder(stack))
        if self._resumed:
            self._resume()
        else:
            files = self.config.to_toml().encode(), self._policy_file(), self._checkpoint_file()
            on_first_rank(lambda: self.folder.begin(*files))
        if self.rank == 0:
            # Points logged after the checkpoint belong to work that was lost.
            self._log = stack.enter_context(
                SummaryWriter(str(self.folder.logs), purge_step=self.counters.choices + 1)
            )
        dtype = str(self.learner.model.dtype).removeprefix("torch.")
        self._tell(note=f"Training on {self._device.type} in {dtype}, ranks: {self.ranks}.")

    def _warm_up(self) -> None:
        """Compile outside the time budget, and try a user's parts before any file is written."""
        tiny = self._new_learner(
            self.config.model_copy(update={"games": 16 * len(self.config.rules), "horizon": 1})
        )
        with closing(tiny):
            tiny.train_batch(Schedule(self.config.learning_rate, self.config.entropy))
        self._against(Heuristic(), self.ranks)

    def _done(self) -> float:
        config, counters = self.config, self.counters
        return min(
            1, counters.choices / config.steps if config.steps else counters.seconds / 60 / config.minutes
        )

    def _schedule(self) -> Schedule:
        config, done = self.config, self._done()
        rate = config.learning_rate * (1 - (1 - config.final_rate_share) * done) / 2**self.counters.recoveries
        share, eased_in = 1.0, 1.0
        if self.counters.fine_tuning:
            share = config.fine_tuning_share
            if not self.counters.has_critic:
                eased_in = min(max(done / CRITIC_WARM_UP - 1, 0), 1)
        entropy = config.final_entropy + (config.entropy - config.final_entropy) * (1 - done) * share
        return Schedule(rate, entropy, share * eased_in)

    def _account(self, metrics: dict[str, float], seconds: float, stop: bool) -> bool:
        """Average the ranks' figures, so that all take the same decisions. Return whether to stop."""
        shared = torch.tensor([seconds, stop, *metrics.values()], dtype=torch.float64)
        if self.ranks > 1:
            dist.all_reduce(shared)
        seconds, stop_votes, *means = (shared / self.ranks).tolist()
        metrics.update(zip(metrics, means, strict=True))
        choices = self.config.games * self.config.horizon * self.ranks
        self.counters.seconds += seconds
        self.counters.choices += choices
        recent = self._choices_per_second or choices / seconds
        self._choices_per_second = recent + (choices / seconds - recent) / 8
        self._scalars({**metrics, "charts/SPS": choices / seconds})
        return stop_votes > 0

    def _symptom(self, metrics: dict[str, float]) -> str:
        if (
            not all(map(math.isfinite, metrics.values()))
            or not self.learner.optimiser.weights.isfinite().all()
        ):
            return "a loss or a weight is not finite"
        return "the entropy collapsed" if metrics.get("losses/entropy", 1) < COLLAPSED_ENTROPY else ""

    def _recover(self, symptom: str) -> None:
        self.counters.recoveries += 1
        if self.counters.recoveries > MAX_RECOVERIES or self._done() >= 1:
            raise TrainingError(
                f"training diverged: {symptom}. {self.folder.path} keeps the last good policy; "
                "try a lower --learning-rate or a higher --entropy"
            )
        set_state(self.learner, self._good)
        self._tell(note=f"Diverged: {symptom}. Back to the last good weights, at half the learning rate.")

    def _check_and_save(self) -> None:
        """The policy file is judged against its own predecessor. The heuristic's score is only shown."""
        weaker = False
        # With another aim than to win at self-play, losing to one's predecessor is no fault.
        if not self._opponents and self._parts.reward is None:
            versus_saved = self._against(self.learner.model.agent(self._saved), self.config.check_deals)
            if versus_saved["wp"] + versus_saved["wp_ci"] < COLLAPSED_WIN_RATE:
                self._recover(f"it won only {versus_saved['wp']:.0%} against the saved policy")
                return
            # Twice the interval, or one of a run's many checks would cry wolf.
            weaker = all(
                versus_saved[key] + 2 * versus_saved[f"{key}_ci"] < even
                for key, even in (("wp", 0.5), ("adp", 0))
            )
        if not weaker:
            self._saved = self._current()
            if self._done() >= 1 and self.config.calibration_games:
                self._saved = on_first_rank(self._calibrated)
            self._save_policy()
        self._write({self.folder.checkpoint: self._checkpoint_file()})
        self._good = copy_state(self.learner)

        result = self._against(Heuristic(), self.config.check_deals)
        self._scalars({"charts/wp_vs_heuristic": result["wp"], "charts/adp_vs_heuristic": result["adp"]})
        note = "The saved policy plays better than the current one, so it stays." if weaker else ""
        self._tell((result["wp"], result["wp_ci"]), note)

    def _calibrated(self) -> dict[str, np.ndarray]:
        model, config = self.learner.model, self.config
        policy = model.agent(self._saved)
        return calibrated(self._saved, policy, model.encoder, config.rules, config.calibration_games)

    def _against(self, opponent: Agent, count: int) -> dict[str, Any]:
        """The averaged policy's card play on deals kept for this purpose, shared out among the ranks."""
        entrants = Entrant("policy", self.learner.model.agent(self._current())), Entrant("opponent", opponent)
        deals = Deals(count, self.config.rules[0], bidding=False, seed=CHECK_SEED)
        mine = play_deals(entrants, deals, range(self.rank, count, self.ranks))[0]
        return sum(from_every_rank(mine), Tally()).summary()

    def _save_policy(self) -> None:
        counters, paths = self.counters, [self.folder.policy]
        if counters.seconds >= counters.next_snapshot or self._done() >= 1:
            counters.next_snapshot = SNAPSHOT_SPACING * counters.seconds
            paths.append(self.folder.snapshot(counters.choices))
        policy, critic = self._policy_file(), arrays_of(self.learner.model.critic.state_dict())
        self._write(
            dict.fromkeys(paths, policy) | {self.folder.critic: critic_file(self.config, critic, policy)}
        )

    def _policy_file(self) -> bytes:
        config = self.config
        header = PolicyHeader(
            features=config.features,
            rules=config.stored()["rules"],
            skills=tuple(sorted(self.learner.model.skills)),
            sure_wins=config.sure_wins,
            calibrated=not config.network and is_calibrated(self._saved),
            width=config.width,
            depth=config.depth,
            move_width=config.move_width,
            seconds=self.counters.seconds,
            choices=self.counters.choices,
            parent=self._parent,
            network=config.network or None,
            extra_features=config.extra_features or None,
            opponents=[shareable_name(entrant.name) for entrant in self._opponents] or None,
        )
        return tensor_file(header, self._saved)

    def _checkpoint_file(self) -> bytes:
        return checkpoint_file(self.learner, self.counters, self._parent)

    def _write(self, files: dict[Path, bytes]) -> None:
        if self.rank == 0:
            write_together(files)

    def _scalars(self, values: dict[str, float]) -> None:
        for name, value in values.items() if self.rank == 0 else ():
            self._log.add_scalar(name, value, self.counters.choices)

    def _tell(self, win_rate: tuple[float, float] | None = None, note: str = "") -> None:
        config, counters, speed = self.config, self.counters, self._choices_per_second
        left = (
            (config.steps - counters.choices) / (speed or math.inf)
            if config.steps
            else 60 * config.minutes - counters.seconds
        )
        shares = self.learner.timed.shares()
        self._report(
            Progress(
                self._done(), counters.seconds, max(left, 0), counters.choices, speed, shares, win_rate, note
            )
        )
