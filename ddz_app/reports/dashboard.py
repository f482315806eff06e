"""Progress on the terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, TextColumn
from rich.progress import Progress as Bar

from ddz_agents.training.progress import Progress

from .terminal import console

STARTING = "Starting."


class Dashboard(Bar):
    """Shows a run's progress: a line for each evaluation, and on a terminal also a live bar."""

    def __init__(self, stderr: bool = False) -> None:
        screen = console(stderr)
        columns = BarColumn(20), TextColumn("{task.description}", markup=False)
        super().__init__(
            *columns, console=screen, transient=True, refresh_per_second=2, disable=not screen.is_terminal
        )
        self._task = self.add_task("starting", total=1)

    def show(self, progress: Progress) -> None:
        phases = sorted(progress.phase_shares.items(), key=lambda phase: -phase[1])[:3]
        shares = " ".join(f"{phase} {share:.0%}" for phase, share in phases)
        self.update(self._task, completed=progress.done, description=f"{progress.time_left()}  {shares}")
        for line in progress.lines():
            self.console.print(line)

    def show_playing(self, done: float) -> None:
        self.update(self._task, completed=done, description="playing the deals")


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Show a progress bar, and yield a function that sets the share of the work that is done."""
    screen = console(stderr=True)
    with Bar(console=screen, transient=True, disable=not screen.is_terminal) as bar:
        task = bar.add_task(label, total=1)
        yield lambda done: bar.update(task, completed=done)
