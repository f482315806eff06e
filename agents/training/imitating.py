"""`ddz_agents.imitate`: from game records to a run folder."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ddz_env import InputError, Rules, read_records
from ddz_env.errors import whole_number
from ddz_env.files import file_digest, refuse_to_replace
from ddz_env.rules.options import RulesSpec

from ..features.sets import FEATURE_SETS
from ..files.runs import IMITATED_KEYS, IMITATED_MARK, Run, RunFolder
from ..learning.calibration import calibrated
from ..learning.recorded_choices import Accuracy, RecordedChoices, taught_and_held_back
from ..policy.storage import Parent, StoredPolicy, new_policy
from ..specs.text import as_spec, shareable_name
from ..specs.warm_ups import for_playing
from ..system.compiling import compile_ahead
from ..system.stopping import stop_on_signals
from .config import DEFAULT, TrainConfig
from .own_robot import CALIBRATION_GAMES, network_shape, new_network, read_parent

WANTED_CHOICES, MOST_EPOCHS = 1_000_000, 10  # by default, a small file gets several epochs
MAX_EPOCHS, MOST_HELD_BACK = 10_000, 0.9
BATCHES_IN_A_CHECK, SAVE_SECONDS = 40, 60


@dataclass(frozen=True)
class ImitatedRun(Run):
    accuracy: dict[str, Accuracy] = field(default_factory=dict, compare=False)


def imitate(
    records: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str],
    player: str | None = None,
    rules: RulesSpec | None = None,
    epochs: int | None = None,
    held_back: float = 0.1,
    init: str | os.PathLike[str] | None = None,
    features: str | None = None,
    width: int | None = None,
    depth: int | None = None,
    move_width: int | None = None,
    seed: int = 0,
    overwrite: bool = False,
    on_bad_line: Callable[[InputError], None] | None = None,
    on_progress: Callable[[float], None] = lambda done: None,
    report: Callable[[str], None] = print,
) -> ImitatedRun:
    """Train the built-in network to make the moves of recorded games, with the options of `ddz imitate`.

    The run that comes back is a path and an agent spec, and has the `accuracy` in each phase of the game.
    Ctrl-C saves the run and then raises `KeyboardInterrupt`.

    Args:
        init: the stored policy to start from. `policy_network` explains `init`, `features` and the sizes.
        on_bad_line: gets the error of each line that is no valid record, which is then skipped.
        on_progress: gets the share of the training that is done.
        report: gets each line that the command prints.
    """
    if find_spec("torch") is None:  # it is imported only after the records are read
        raise ModuleNotFoundError("imitation needs PyTorch", name="torch")
    epochs = None if epochs is None else whole_number("epochs", epochs, 1, MAX_EPOCHS)
    if not isinstance(held_back, int | float) or not 0 <= held_back <= MOST_HELD_BACK:
        raise InputError(f"--held-back is a share from 0 to {MOST_HELD_BACK}, not {held_back!r}")
    if not Path(records).exists():
        raise InputError(f"{records} does not exist: name a record file, or a folder of them")
    parent = None if init is None else read_parent(init)
    shape = network_shape(parent, features, width, depth, move_width)
    config = DEFAULT.overridden(shape | {"seed": seed, "sure_wins": False, "avoids_losses": False})
    run = RunFolder(Path(out))
    refuse_to_replace(run.trainers_files(), [Path(records), *([parent.path] if parent else [])], "--out")
    run.check(resume=False, overwrite=overwrite, can_resume=False)
    compile_ahead(for_playing([Rules()], FEATURE_SETS[config.features]))
    games = read_records(records, on_bad_line=on_bad_line, rules=rules)
    with taught_and_held_back(games, player, held_back, run.path) as (taught, held), run.lock():
        from .hardware import torch_for_training

        run.check(resume=False, overwrite=overwrite, can_resume=False)
        learned = {"rules": taught.rule_sets, "bidding_share": float(bool(taught.skills))}
        config = config.overridden(learned).with_needed_features()
        fields = config.policy_fields() | {"skills": sorted(taught.skills)}
        if parent and init:
            fields["skills"] = sorted({*taught.skills, *parent.header.skills})
            fields["parent"] = Parent(name=shareable_name(as_spec(init)), sha256=file_digest(parent.path))
        epochs = epochs or min(max(round(WANTED_CHOICES / taught.count), 1), MOST_EPOCHS)
        with torch_for_training():
            return _learn(run, config, parent, fields, taught, held, epochs, overwrite, on_progress, report)


def _learn(
    run: RunFolder,
    config: TrainConfig,
    parent: StoredPolicy | None,
    fields: dict[str, Any],
    taught: RecordedChoices,
    held: RecordedChoices,
    epochs: int,
    overwrite: bool,
    on_progress: Callable[[float], None],
    report: Callable[[str], None],
) -> ImitatedRun:
    """Train and save. `fields` holds the entries of the policy's header that training does not change."""
    from ..learning.imitation import Imitator
    from ..learning.seeding import seeded

    with seeded(config.seed):
        imitator = Imitator(new_network(fields, parent), config.seed)
    began, saved_at = time.perf_counter(), 0.0

    def save(is_snapshot: bool) -> StoredPolicy:
        nonlocal saved_at
        progress = {"choices": imitator.choices, "seconds": time.perf_counter() - began}
        policy = new_policy(run.policy, imitator.weights(), fields | progress)
        if not saved_at:
            settings = IMITATED_MARK + config.to_toml(IMITATED_KEYS).encode()
            run.begin(settings, {run.policy: policy.content()}, [], replace=overwrite)
        run.save_policy(policy.content(), imitator.choices if is_snapshot else None)
        saved_at = policy.header.seconds
        return policy

    with stop_on_signals() as stop:
        stop.begin_writing()
        report(f"Learning {taught.count:,} decisions of {_games(taught.games)}. Ctrl-C saves and stops.")
        for epoch in range(1, epochs + 1):
            for done in imitator.learn_epoch(taught, epochs):
                on_progress(done)
                if stop.requested:
                    break
                if time.perf_counter() - began > saved_at + SAVE_SECONDS:
                    save(is_snapshot=False)
            if epoch == epochs or stop.requested:
                break
            if epoch.bit_count() == 1:
                save(is_snapshot=True)
            so_far = imitator.accuracy(held, BATCHES_IN_A_CHECK)
            shares = ", ".join(f"{phase} {each.predicted:.1%}" for phase, each in so_far.items())
            report(f"Epoch {epoch} of {epochs}" + (f": {shares}" if shares else ""))
        policy = save(is_snapshot=True)  # before the calibration, so that a second Ctrl-C loses nothing
        run.save_policy(calibrated(policy, CALIBRATION_GAMES).content(), imitator.choices)
    bids = "" if fields["skills"] else " The records have no bids, so the heuristic bids for it."
    report(f"Saved {run.path}.{bids}")
    accuracy = imitator.accuracy(held)
    unknown = "No game was held back, so its accuracy is not known."
    report(f"Accuracy on {_games(held.games)} held back:" if accuracy else unknown)
    for phase, (choices, predicted, guessed) in accuracy.items():
        report(f"  {phase:<9} {predicted:6.1%} of {choices:,} decisions, against {guessed:.1%} by guessing")
    if stop.requested:
        raise KeyboardInterrupt
    return ImitatedRun(run.path, accuracy=accuracy)


def _games(count: int) -> str:
    return f"{count:,} game" + "s" * (count != 1)
