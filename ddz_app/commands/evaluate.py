"""`ddz evaluate`."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tyro
from rich.progress import Progress

from ddz_agents.arena.deals import Deals, benchmark_seed, read_deal_file
from ddz_agents.arena.league import ANCHOR, League
from ddz_agents.arena.workers import Contender
from ddz_agents.learning.folder import RunFolder
from ddz_agents.processes import usable_cores
from ddz_env import InputError, load_rules
from ddz_env.errors import whole_number
from ddz_env.files import atomic_write
from ddz_env.rules import stored_rules

from .. import report_files, report_tables
from ..cli import fail
from ..terminal import Flag, console

DEFAULT_DEALS = 1000
RESULT_VERSION = 1


@dataclass
class Evaluate:
    """Measure one agent against another, or several in a league, on duplicate deals.

    An agent is heuristic, random, pretrained, rlcard-rule, a run folder, a policy file, module:factory,
    file.py:factory, rlcard:FACTORY, douzero:FACTORY, a folder of DouZero checkpoints or botzone:COMMAND.
    """

    agents: tyro.conf.Positional[list[str]]
    """One agent plays --against; several play a league, which the heuristic joins as its anchor."""
    against: str | None = None
    """The opponent of a single agent; the heuristic if not given."""
    deals: int | None = None
    """Each is played twice, or six times with bidding; 1000, or the whole deal file, if not given."""
    bidding: bool = True
    """--no-bidding is the papers' setting."""
    rules: str = "classic"
    """classic, rlcard, botzone or a rules file."""
    seed: int = 0
    deal_file: Path | None = None
    """DouZero's eval_data.pkl, in place of seeded deals."""
    snapshots: Flag = False
    """Rate the snapshots of the run folder that is named first."""
    why: Flag = False
    """Also print each agent's results by role and by bid, its bombs and its time per decision."""
    json: Flag = False
    """Print one JSON object in place of tables."""
    out: Path | None = None
    """A folder for the results as JSON, CSV and plots."""
    records: Path | None = None
    """A file for the record of every game."""
    overwrite: Flag = False
    """Replace earlier results or records."""
    workers: int | None = None
    """Processes; one for each core if not given. The result does not depend on it."""
    timeout: float = 60
    """Seconds that an agent may take to answer."""


def main(args: Sequence[str]) -> None:
    options = tyro.cli(Evaluate, args=args, prog="ddz evaluate", config=(tyro.conf.DisallowNone,))
    workers = whole_number("workers", usable_cores() if options.workers is None else options.workers, 1, 1024)
    if not options.timeout > 0:
        raise InputError(f"timeout must be above 0, not {options.timeout}")
    deals = _deals(options)
    snapshots = _snapshots(options.agents[0]) if options.snapshots and options.agents else {}
    league = _league(options, deals, list(snapshots))
    _prepare_outputs(options)

    with ExitStack() as stack:
        records = stack.enter_context(atomic_write(options.records)) if options.records else None
        screen = console(stderr=True)
        bar = stack.enter_context(Progress(console=screen, transient=True, disable=not screen.is_terminal))
        task = bar.add_task("Playing", total=1)
        league.play(workers, options.timeout, lambda done: bar.update(task, completed=done), records)

    result: dict[str, Any] = {
        "version": RESULT_VERSION,
        "rules": stored_rules(deals.rules),
        "bidding": deals.bidding,
        "seed": deals.seed,
        "deals": deals.count,
        **league.results(),
    }
    if snapshots:
        result["snapshots"] = [
            {"agent": each.name, "seconds": seconds} for each, seconds in snapshots.items()
        ]
    if not league.rated and result["matches"]:
        result |= result["matches"][0]
    if result["matches"]:
        if options.json:
            print(json.dumps(result))
        else:
            report_tables.show(result, options.why)
        if options.out:
            report_files.write(result, options.out)
    if league.failures:
        fail("; ".join(map(str, league.failures.values())), 1)


def _deals(options: Evaluate) -> Deals:
    fixed = read_deal_file(options.deal_file) if options.deal_file else None
    count = (len(fixed) if fixed else DEFAULT_DEALS) if options.deals is None else options.deals
    if fixed and count > len(fixed):
        raise InputError(f"{options.deal_file} holds {len(fixed)} deals, not {count}")
    return Deals(count, load_rules(options.rules), options.bidding, benchmark_seed(options.seed), fixed)


def _snapshots(run: str) -> dict[Contender, float]:
    """Each snapshot of a run, with its seconds of training."""
    from ddz_agents.policy.storage import load_policy

    found = {}
    for path in RunFolder(Path(run)).list_snapshots():
        header = load_policy(path)[1]
        found[Contender(f"{header.choices / 1e6:.4g}M", str(path))] = header.seconds
    if not found:
        raise InputError(f"{run} is not a run folder with snapshots")
    return found


def _league(options: Evaluate, deals: Deals, snapshots: list[Contender]) -> League:
    if not options.agents:
        raise InputError("name at least one agent, such as pretrained")
    rated = len(options.agents) > 1 or options.snapshots
    if rated and options.against:
        raise InputError("--against goes with a single agent; in a league, list the opponent with the others")
    specs = [
        spec.strip()
        for spec in options.agents[options.snapshots :] + ([] if rated else [options.against or ANCHOR])
    ]
    specs = [ANCHOR if spec.lower() == ANCHOR else spec for spec in specs]
    if rated and ANCHOR not in specs:
        specs.append(ANCHOR)
    repeats = [specs[:at].count(spec) for at, spec in enumerate(specs)]
    named = [
        Contender(f"{spec} ({seen + 1})" if seen else spec, spec)
        for spec, seen in zip(specs, repeats, strict=True)
    ]
    return League(snapshots + named, deals, rated)


def _prepare_outputs(options: Evaluate) -> None:
    """Refuse now what would be refused after the games."""
    paths = [options.out / name for name in report_files.NAMES] if options.out else []
    for path in paths + ([options.records] if options.records else []):
        if path.is_dir() or (path.exists() and not options.overwrite):
            raise InputError(
                f"{path} exists: choose another name" + ("" if path.is_dir() else " or add --overwrite")
            )
        path.parent.mkdir(parents=True, exist_ok=True)
