"""`ddz train`."""

import dataclasses
import os
import time
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import tyro
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

from ddz_agents.learning.config import TrainConfig, load_config
from ddz_agents.learning.folder import RunFolder
from ddz_agents.learning.job import Job, Progress
from ddz_agents.learning.launch import train
from ddz_agents.specs import policy_file
from ddz_env import InputError

from ..cli import fail
from ..terminal import Flag, console


@dataclasses.dataclass
class Run:
    """Train a robot by self-play. The run folder is then an agent spec. Ctrl-C saves and stops."""

    config: str | None = None
    """A preset (quick, strong, polish, gpu, smoke) or a TOML file; quick by default. Flags override it."""
    out: Path | None = None
    """The run folder; runs/DATE-TIME if not given."""
    resume: Flag = False
    """Carry on the run in --out from its last checkpoint, with its own config."""
    overwrite: Flag = False
    """Replace the run in --out."""
    init: str | None = None
    """Fine-tune this policy: pretrained, a run folder or a policy file. Its sizes replace the config's."""


def _with_config_flags() -> type:
    """`Run`, and an optional flag for every field of the config."""
    fields: list[Any] = []
    for name, field in TrainConfig.model_fields.items():
        kind: Any = str if name == "rules" else field.annotation
        fields.append(
            (name, Annotated[kind | None, tyro.conf.arg(help=field.description, help_behavior_hint="")], None)
        )
    return dataclasses.make_dataclass("Train", fields, bases=(Run,), namespace={"__doc__": Run.__doc__})


def main(args: Sequence[str]) -> None:
    flags: Any = tyro.cli(_with_config_flags(), args=args, prog="ddz train", config=(tyro.conf.DisallowNone,))
    job = _job(
        flags,
        {name: value for name in TrainConfig.model_fields if (value := getattr(flags, name)) is not None},
    )
    speaks = os.environ.get("RANK", "0") == "0"  # torchrun starts this command once for each rank
    if speaks:
        print("Starting. The first run after an install compiles for about a minute.", flush=True)
    try:
        with _Dashboard() as dashboard:
            finished = train(job, dashboard.show)
    except RuntimeError as error:
        fail(str(error), 1)
    if speaks:
        print(f"{'Trained' if finished else 'Stopped'}. The policy is saved: its agent spec is {job.out}")
    if not finished:
        raise SystemExit(130)


def _job(run: Run, overrides: dict[str, Any]) -> Job:
    out = run.out or Path("runs", time.strftime("%Y%m%d-%H%M%S"))
    if out.is_file():
        raise InputError(f"{out} is a file; --out names a folder")
    if not run.resume:
        init = policy_file(run.init) if run.init else None
        return Job(load_config(run.config or "quick", overrides), out, overwrite=run.overwrite, init=init)
    if run.overwrite:
        raise InputError("choose --resume or --overwrite, not both")
    saved = RunFolder(out).config
    if not saved.is_file():
        raise InputError(
            "--resume needs --out to name a run folder" + (f", and {out} is none" if run.out else "")
        )
    # --config and --init have done their work, so the first command can be repeated with --resume added.
    return Job(load_config(saved, overrides), out, resume=True)


class _Dashboard(Bar):
    """A live bar on a terminal, and everywhere a line for each check of strength."""

    def __init__(self) -> None:
        screen = console()
        columns = BarColumn(20), TextColumn("{task.description}", markup=False)
        super().__init__(
            *columns, console=screen, transient=True, refresh_per_second=2, disable=not screen.is_terminal
        )
        self._task = self.add_task("starting", total=1)

    def show(self, progress: Progress) -> None:
        left = f"{timedelta(seconds=round(progress.seconds_left))} left"
        phases = sorted(progress.phase_shares.items(), key=lambda phase: -phase[1])[:3]
        shares = " ".join(f"{phase} {share:.0%}" for phase, share in phases)
        self.update(self._task, completed=progress.done, description=f"{left}  {shares}")
        if progress.win_rate:
            rate, half_width = progress.win_rate
            self.console.print(
                f"{progress.done:4.0%}  {left}  {progress.choices / 1e6:6.1f}M choices"
                f"  {progress.choices_per_second / 1e3:3.0f}k/s"
                f"  WP vs heuristic {rate:.3f} ± {half_width:.3f}"
            )
        if progress.note:
            self.console.print(progress.note)
