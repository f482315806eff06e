"""`ddz train`."""

import dataclasses
import os
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import tyro
from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

from ddz_agents.learning.config import TrainConfig, load_config
from ddz_agents.learning.job import Progress, Request
from ddz_agents.learning.launch import launch

from ..failure import fail
from ..terminal import Flag, console, default, parse, say


@dataclasses.dataclass
class Run:
    """Train a robot by self-play. The run folder is then an agent spec. Ctrl-C saves and stops."""

    config: str = "quick"
    """A preset (quick, strong, polish, gpu, smoke) or a TOML file. Flags override it; their defaults
    below are quick's."""
    out: Annotated[Path | None, default("runs/DATE-TIME")] = None
    """The run folder."""
    resume: Flag = False
    """Carry on the run in --out from its last checkpoint, with its own config."""
    overwrite: Flag = False
    """Replace the run in --out."""


def _with_config_flags() -> type:
    """`Run`, and an optional flag for every field of the config."""
    fields: list[Any] = []
    defaults = load_config("quick").stored()
    for name, field in TrainConfig.model_fields.items():
        kind: Any = str if name == "rules" else field.annotation
        shown = default("none" if defaults[name] == "" else defaults[name])
        fields.append((name, Annotated[kind | None, tyro.conf.arg(help=field.description), shown], None))
    return dataclasses.make_dataclass("Train", fields, bases=(Run,), namespace={"__doc__": Run.__doc__})


def main(args: Sequence[str]) -> None:
    flags: Any = parse(_with_config_flags(), args, "train")
    overrides = {key: value for key in TrainConfig.model_fields if (value := getattr(flags, key)) is not None}
    request = Request(flags.config or "quick", overrides, flags.out, flags.resume, flags.overwrite)
    # torchrun starts this command once for each rank.
    tell = say if os.environ.get("RANK", "0") == "0" else lambda line: None
    try:
        with _Dashboard() as dashboard:
            job, finished = launch(
                request,
                dashboard.show,
                lambda: tell("Starting. The first run after an install compiles for about a minute."),
            )
    except RuntimeError as error:
        fail(str(error), 1)
    tell(f"{'Trained' if finished else 'Stopped'}. The policy is saved: its agent spec is {job.out}")
    if not finished:
        raise SystemExit(130)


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
