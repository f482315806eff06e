"""`ddz guesser`."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from ddz_agents.files.runs import RunFolder
from ddz_agents.files.tensor_file import read_header
from ddz_agents.policy.storage import PolicyHeader
from ddz_agents.search.guesser import GuesserHeader
from ddz_agents.specs.loading import SHIPPED_GUESSER, load_policy, policy_file
from ddz_agents.specs.text import is_built_in
from ddz_agents.system.stopping import stop_on_signals
from ddz_env import InputError
from ddz_env.errors import positive_number, whole_number
from ddz_env.files import prepare_output, write_together

from ..failure import fail
from ..reports.dashboard import STARTING, progress_bar
from ..reports.terminal import say
from .flags import MAX_SEED, Flag, TrustCode, default, parse

MAX_MINUTES = 10_000


@dataclass
class TrainGuesser:
    """Train a belief network, which guesses the hidden hands, on a policy's self-play games, on one core.

    The agent search:RUN uses the belief network in the run folder RUN, or else the shipped one.
    The games have wild cards, or two players, if the policy was trained with them. Ctrl-C saves and stops.
    """

    policy: tyro.conf.Positional[str]
    """A run folder, a policy file or pretrained."""
    out: Annotated[Path | None, default("the run's own folder")] = None
    """The folder for guesser.safetensors."""
    minutes: float = 10
    """Training time, not counting the start-up."""
    seed: int = 0
    """Fixes the initial weights and the games."""
    overwrite: Flag = False
    """Replace the belief network in that folder."""
    trust_code: TrustCode = False


def main(args: Sequence[str]) -> None:
    options = parse(TrainGuesser, args, "guesser")
    minutes = positive_number("minutes", options.minutes, MAX_MINUTES)
    seed = whole_number("seed", options.seed, 0, MAX_SEED)
    policy = load_policy(options.policy, options.trust_code)
    if options.out is None and (is_built_in(options.policy) or not Path(options.policy).is_dir()):
        raise InputError(f"{options.policy} is not a run folder: name an output folder with --out")
    path = RunFolder(options.out or Path(options.policy)).guesser
    prepare_output(path, options.overwrite, [policy_file(options.policy)])
    from ddz_agents.learning.guessing import rule_sets_for, train_guesser  # only training needs torch

    rule_sets = rule_sets_for(read_header(policy_file(options.policy), PolicyHeader))
    tempfile.TemporaryFile(dir=path.parent).close()  # fail now if the folder cannot be written
    say(STARTING)
    with stop_on_signals() as stop, progress_bar("Training") as on_progress:

        def report(done: float) -> None:
            if not stop.writing:
                stop.begin_writing()
                say("Training. Ctrl-C saves and stops.")
            on_progress(done)

        content, nats = train_guesser(policy, rule_sets, minutes, seed, report, stop.is_requested)
        gain = f"The new network's log-likelihood of the true deal is {nats:.2f} nats above a uniform guess's"
        if not nats > 0:
            fail(f"not saved, since it guesses no better than chance ({nats:.2f} nats): train for longer", 1)
        if stop.requested and nats < (earlier := _nats_of(path)):
            fail(f"interrupted, and {path} is kept. {gain}; the kept one gains {earlier:.2f}", 130)
        write_together({path: content}, replace=options.overwrite)
    say(
        f"Saved {path}. {gain}; the shipped one gains {_nats_of(SHIPPED_GUESSER):.2f} "
        "in the shipped robot's games."
    )
    if stop.requested:
        raise SystemExit(130)


def _nats_of(path: Path) -> float:
    try:
        return read_header(path, GuesserHeader).nats
    except (InputError, OSError):
        return 0
