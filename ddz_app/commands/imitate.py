"""`ddz imitate`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import tyro

from ddz_agents import imitate
from ddz_agents.features.encoded import DEFAULT_LAYOUT
from ddz_agents.training.config import DEFAULT
from ddz_env import InputError

from ..reports.dashboard import STARTING, progress_bar
from ..reports.terminal import console, printable, say
from .flags import Flag, default, parse

MOST_NAMED_LINES = 20


@dataclass
class Imitate:
    """Train the built-in network to imitate the moves and bids of recorded games, on one core.

    You can then name the run folder as an agent, or pass it to ddz train --init. Ctrl-C saves and stops.
    """

    records: tyro.conf.Positional[Path]
    """A record file of any size, a folder of them such as the web table's, or a text file of games."""
    out: Path
    """The run folder."""
    player: Annotated[str | None, default("everyone")] = None
    """Learn only from the seats that have this name in the records."""
    rules: Annotated[str | None, default("classic")] = None
    """For a text file of games: a preset with any options, or a rules file."""
    epochs: Annotated[int | None, default("10, or fewer for a large file")] = None
    """Passes over the games."""
    held_back: float = 0.1
    """The share of the deals that is held out from training, to measure the accuracy on."""
    init: Annotated[str | None, default("fresh weights")] = None
    """The policy to start from: a level such as medium, pretrained, a run folder or a policy file."""
    features: Annotated[str | None, default(f"as --init has, or else {DEFAULT_LAYOUT}")] = None
    """A feature layout, as for ddz train. Feature blocks that the rules need, such as +auction, are added."""
    width: Annotated[int | None, default(f"as --init has, or else {DEFAULT.width}")] = None
    """Units in each layer of the trunk."""
    depth: Annotated[int | None, default(f"as --init has, or else {DEFAULT.depth}")] = None
    """Residual layers in the trunk."""
    move_width: Annotated[int | None, default(f"as --init has, or else {DEFAULT.move_width}")] = None
    """Units in the layer that scores each move."""
    seed: int = 0
    """Fixes the initial weights and the order of the training examples."""
    skip_bad_lines: Flag = False
    """Report each line that is not a valid record and go on, instead of stopping."""
    overwrite: Flag = False
    """Replace the run in that folder."""


def main(args: Sequence[str]) -> None:
    options = asdict(parse(Imitate, args, "imitate"))
    may_skip, skipped = options.pop("skip_bad_lines"), 0

    def on_bad_line(error: InputError) -> None:
        nonlocal skipped
        if not may_skip:
            raise InputError(f"{error} (--skip-bad-lines goes on without such lines)")
        skipped += 1
        if skipped <= MOST_NAMED_LINES:
            console(stderr=True).print(printable(f"Skipped {error}"), soft_wrap=True)

    say(STARTING)
    with progress_bar("Training") as on_progress:
        imitate(**options, on_bad_line=on_bad_line, on_progress=on_progress, report=say)
    if skipped:
        say(f"Bad lines skipped: {skipped:,}.")
