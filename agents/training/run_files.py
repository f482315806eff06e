"""Writes a run's files as it trains. Every worker makes the same calls, but only worker 0 writes."""

from contextlib import ExitStack

import torch
from torch.utils.tensorboard import SummaryWriter

from ddz_env import InputError
from ddz_env.files import write_together

from ..custom.kept_code import without_folders
from ..custom.user_code import IN_MEMORY
from ..files.runs import RunFolder
from ..learning.learner import Learner
from ..learning.model import arrays_of
from ..policy.storage import KEYWORDS, StoredPolicy, new_policy, read_policy
from ..specs.text import shareable_name
from .budget import Budget
from .checkpoint import checkpoint_file, read_checkpoint, restore
from .config import load_run_config
from .critic_file import critic_file
from .job import Job
from .ranks import on_first_rank


class RunFiles:
    def __init__(self, job: Job, learner: Learner, budget: Budget) -> None:
        self._job, self._learner, self._budget, self._folder = job, learner, budget, RunFolder(job.out)
        self._parent, self._writes = job.start.parent if job.start else None, learner.rank == 0
        self.weights = learner.averaged_weights()
        """The weights in the policy file. They are not updated while the newer weights play worse."""
        self._seconds, self._choices = 0.0, 0  # how long those weights were trained
        self.checkpoint_seconds = 0.0

    def open(self, stack: ExitStack) -> None:
        """Lock the folder until the stack closes, and resume the run in it or write a new run's files."""
        job, folder = self._job, self._folder

        def claim() -> bool:
            stack.enter_context(folder.lock())
            folder.check(resume=job.resume, overwrite=job.overwrite)
            folder.keep_code(job.code.values())
            return job.resume and folder.checkpoint.exists()

        if on_first_rank(claim):
            self._resume()
        else:
            files = {folder.checkpoint: self._checkpoint(), folder.policy: self.policy().content()}
            config, replace = job.config.to_toml().encode(), job.overwrite or job.resume
            on_first_rank(lambda: folder.begin(config, files, job.code.values(), replace))
        if self._writes:  # points logged after the checkpoint belong to work that was lost
            log = SummaryWriter(str(folder.logs), purge_step=self._budget.counters.choices + 1)
            self._log = stack.enter_context(log)

    def _resume(self) -> None:
        config, folder = self._job.config, self._folder
        header, tensors = on_first_rank(lambda: read_checkpoint(folder.checkpoint))
        saved = on_first_rank(lambda: read_policy(folder.policy) if folder.policy.exists() else None)
        last_config = on_first_rank(lambda: load_run_config(folder))
        header.rules = header.rules or (saved.header.rules if saved else last_config.stored()["rules"])
        restore(self._learner, header, tensors)
        self._budget.counters, self._parent = header.counters, header.parent
        self.weights = saved.weights if saved else self._learner.averaged_weights()
        age = saved.header if saved else header.counters
        self._seconds, self._choices = age.seconds, age.choices
        self.checkpoint_seconds = header.counters.seconds
        if self._budget.done() >= 1:
            raise InputError(f"{folder.path} has used its budget: raise --minutes or --steps to go on")
        if self._writes and config != last_config:
            folder.update_config(config.to_toml().encode())

    def log(self, values: dict[str, float]) -> None:
        for name, value in values.items() if self._writes else ():
            self._log.add_scalar(name, value, self._budget.counters.choices)

    def save_checkpoint(self) -> None:
        content, self.checkpoint_seconds = self._checkpoint(), self._budget.counters.seconds
        if self._writes:
            write_together({self._folder.checkpoint: content})
        if self._learner.model.device.type == "mps":  # MPS caches a graph for each batch shape
            torch.mps.empty_cache()

    def _checkpoint(self) -> bytes:
        return checkpoint_file(self._job, self._learner, self._budget.counters, self._parent)

    def save_latest_policy(self) -> None:
        self.weights, counters = self._learner.averaged_weights(), self._budget.counters
        self._seconds, self._choices = counters.seconds, counters.choices
        self.save_policy(self.policy(), self._budget.take_snapshot())

    def save_policy(self, policy: StoredPolicy, is_snapshot: bool = False) -> None:
        """Save the policy, replacing any snapshot of this step. Save the default critic too."""
        if self._writes:
            config, content = self._job.config, policy.content()
            weights = arrays_of(self._learner.model.critic.state_dict())
            critic = None if config.critic else critic_file(config, weights, content)
            is_snapshot |= self._folder.snapshot(self._choices).exists()
            self._folder.save_policy(content, self._choices if is_snapshot else None, critic)

    def policy(self) -> StoredPolicy:
        config = self._job.config
        outsiders = [shareable_name(spec.removeprefix(IN_MEMORY)) for spec in config.outsiders()]
        partner = outsiders.pop() if config.partner else None
        fields = dict(
            config.policy_fields(),
            skills=sorted(self._learner.model.skills),
            seconds=self._seconds,
            choices=self._choices,
            rollbacks=self._budget.counters.recoveries,
            parent=self._parent,
            network=without_folders(config.network) or None,
            network_args=config.network_args or None,
            extra_features=without_folders(config.extra_features) or None,
            code=self._job.digests(*KEYWORDS),
            opponents=outsiders or None,
            roles=None if all(config.trained_seats) else list(config.roles),
            partner=partner,
        )
        return new_policy(self._folder.policy, self.weights, fields)
