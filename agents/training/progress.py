"""What a run reports."""

from dataclasses import dataclass, field
from datetime import timedelta


@dataclass(frozen=True)
class Progress:
    done: float
    """From 0 to 1."""
    seconds_left: float
    choices: int
    choices_per_second: float
    phase_shares: dict[str, float] = field(default_factory=dict)
    win_rate: tuple[float, float] | None = None
    """The win rate against the heuristic and its 95% half-width, if it has just been measured."""
    note: str = ""

    def time_left(self) -> str:
        return f"{timedelta(seconds=round(self.seconds_left))} left"

    def lines(self) -> list[str]:
        """What is worth a line in a log: a check of strength, or a note."""
        lines = [self.note] if self.note else []
        if self.win_rate:
            lines.insert(
                0,
                f"{self.done:4.0%}  {self.time_left()}  {self.choices / 1e6:6.1f}M steps"
                f"  {self.choices_per_second / 1e3:3.0f}k/s"
                f"  WP vs heuristic {self.win_rate[0]:.3f} ± {self.win_rate[1]:.3f}",
            )
        return lines


def print_progress(progress: Progress) -> None:
    for line in progress.lines():
        print(line, flush=True)


class TrainingError(RuntimeError):
    """A run had to stop. Its folder keeps the last good policy and checkpoint."""
