"""Turns a user's options into a job. Most mistakes are refused here, before PyTorch is imported."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ddz_env import InputError
from ddz_env.files import refuse_to_replace

from ..custom import user_code
from ..custom.kept_code import current_code, without_folders
from ..custom.user_code import untrusted
from ..files.runs import Run, RunFolder, new_run_path
from ..files.tensor_file import read_header
from ..learning.recipe import listed
from ..policy.storage import KEYWORDS
from ..specs.provenance import default_rules
from ..specs.text import files_read, runs_code
from .checkpoint_header import CheckpointHeader
from .config import (
    TrainConfig,
    config_file,
    load_config,
    load_run_config,
    preset_names,
)
from .fine_tuning import inherit, read_start
from .idle_options import SHAPES, Idle, idle_at_the_start, idle_on_resuming, idle_options
from .job import Job, named_objects


@dataclass(frozen=True)
class Request:
    """A run as the user asked for it. Only worker 0 calls `job`, so other machines need none of the files."""

    config: str | os.PathLike[str] = "quick"
    overrides: Mapping[str, Any] = field(default_factory=dict)
    out: str | os.PathLike[str] | None = None
    resume: bool = False
    overwrite: bool = False
    trust_code: bool = False
    by_flags: bool = False
    """Whether error messages spell the overrides as command-line flags, rather than as keywords."""
    base: str = "quick"
    """The preset that the config's keys are added to."""

    def job(self) -> Job:
        run, written = self._folder(), load_config(self.base, load_config(self.config).stated())
        overrides, objects = named_objects(self.overrides)
        job = (self._resumed_run if self.resume else self._new_run)(run, written, overrides)
        job.config.refuse_conflicts()
        opponents = [path for spec in job.config.outsiders() for path in files_read(spec)]
        refuse_to_replace(run.trainers_files(self.overwrite), opponents, "--out")
        return replace(job, objects=objects, trust_code=self.trust_code)

    def _new_run(self, run: RunFolder, written: TrainConfig, overrides: Mapping[str, Any]) -> Job:
        asked = written.overridden(overrides)
        if asked.init and "rules" not in asked.stated():
            asked = asked.overridden({"rules": default_rules([asked.init])})
        code = {key: current_code(reference) for key, reference in asked.references_in_files().items()}
        job = Job(asked.with_needed_features(), run.path, overwrite=self.overwrite, code=code)
        job = self._with_parent(job, overrides)
        idle = self._refuse_idle(job.config, overrides, idle_at_the_start(asked, job.config, job.start))
        if unused := [key for key in SHAPES if key in idle and key in written.stated()]:
            source = "your own network" if job.start is None else job.start.parent.name
            job.notes.append(f"The config's {', '.join(unused)} are not used, since {source} sets the sizes.")
        inputs = [config_file(self.config), *(files_read(asked.init) if asked.init else ())]
        refuse_to_replace(run.trainers_files(self.overwrite), inputs, "--out")
        return job

    def _resumed_run(self, run: RunFolder, written: TrainConfig, overrides: Mapping[str, Any]) -> Job:
        stored = load_run_config(run)
        job = Job(stored.overridden(overrides).with_needed_features(), run.path, resume=True)
        if self.by_flags or self.config not in preset_names():  # a call to `train` always names a preset
            self._refuse_another_config(written.overridden(overrides), written.stated(), job.config)
        named = {*overrides, *written.stated()}
        if run.checkpoint.exists():
            header = read_header(run.checkpoint, CheckpointHeader)
            job = replace(self._with_runs_code(job, named, header.code or {}), games=header.counters.games)
        else:  # nothing has been trained yet
            job = self._with_parent(self._with_runs_code(job, named, {}), overrides)
        self._refuse_idle(job.config, overrides, idle_on_resuming(stored, job.config))
        return job

    def _with_runs_code(self, job: Job, named: set[str], digests: Mapping[str, str]) -> Job:
        """Add the custom code to a resumed job.

        A component that the user has `named` again is read from its current file. The others are those that
        the run was trained with, and loading them requires trust.
        """
        trusted = self.trust_code or isinstance(self.out, Run)
        for key in () if trusted else {"opponents", "partner"} - named:
            for spec in filter(runs_code, filter(None, listed(getattr(job.config, key)))):
                raise untrusted(job.out, spec)
        for key, reference in job.config.references_in_files().items():
            if key in named:
                job.code[key] = current_code(reference)
            elif trusted:
                job.code[key] = RunFolder(job.out).trained_code(reference, digests.get(key), beside=job.out)
            else:
                raise untrusted(job.out, reference)
            if digests.get(key) not in (None, job.code[key].digest):
                name = without_folders(reference)
                job.notes.append(f"{name} has changed. The run goes on with the new code.")
        return job

    def _with_parent(self, job: Job, overrides: Mapping[str, Any]) -> Job:
        """The job with the weights, the sizes and the custom code of the policy that `init` names."""
        if not job.config.init:
            return job
        start = read_start(job.config, overrides)
        config = inherit(start, job.config)
        trusted = self.trust_code or isinstance(overrides.get("init"), Run)
        keys = [key for key in KEYWORDS if getattr(start.policy.header, key) and not getattr(config, key)]
        code = {key: start.policy.code(key, trusted) for key in keys}
        config = config.model_copy(update={key: each.reference for key, each in code.items()})
        return replace(job, config=config, start=start, code=job.code | code)

    def _refuse_idle(self, config: TrainConfig, overrides: Mapping[str, Any], more: Idle) -> dict[str, str]:
        """Refuse a flag or a keyword that would have no effect. Return all such options, with the causes."""
        idle = dict([*idle_options(config), *more])
        for key in [key for key in overrides if key in idle]:
            raise self.without_effect(key, idle[key])
        return idle

    def without_effect(self, key: str, cause: str) -> InputError:
        return InputError(
            f"{'--' + key.replace('_', '-') if self.by_flags else key} would have no effect: {cause}"
        )

    def _folder(self) -> RunFolder:
        if source := user_code.being_imported.get():
            raise InputError(
                f'{source} trains when imported: put the call under `if __name__ == "__main__":`'
            )
        run = RunFolder(Path(self.out or new_run_path()))
        if run.path.is_file():
            raise InputError(f"{run.path} is a file; --out names a folder")
        if self.resume and self.overwrite:
            raise InputError("choose --resume or --overwrite, not both")
        if self.resume and not run.config.is_file():
            raise InputError(
                "--resume needs --out to name a run folder"
                + (f", and {run.path} is not one" if self.out else "")
            )
        run.check(resume=self.resume, overwrite=self.overwrite)
        return run

    def _refuse_another_config(self, asked: TrainConfig, keys: Iterable[str], own: TrainConfig) -> None:
        """Refuse a config that disagrees with the run's own.

        One that agrees is allowed, so that the first command can be repeated with --resume added.
        """
        wanted, inherited = asked.with_needed_features(), own.init or own.network
        for key in keys:
            if getattr(wanted, key) != getattr(own, key) and not (inherited and key in SHAPES):
                raise InputError(
                    f"a run resumes with its own options, but {self.config} has {key} = "
                    f"{wanted.stored()[key]!r}, not {own.stored()[key]!r}: leave out the config, and give "
                    "what should change as an option"
                )
