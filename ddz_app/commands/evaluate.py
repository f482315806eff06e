"""`ddz evaluate`."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import tyro

from ddz_agents import AgentError, league, lineup
from ddz_agents.arena.evaluation import DEFAULT_DEALS
from ddz_agents.arena.league import AgentWarning
from ddz_agents.arena.outputs import RESUME_ADVICE, UnsavedResultError
from ddz_agents.arena.player import OnFailure
from ddz_agents.arena.tournament import ANCHOR
from ddz_agents.arena.workers import TIMEOUT
from ddz_env import InputError, load_rules
from ddz_env.game.knowledge import ROLES

from ..failure import fail
from ..reports import result_tables
from ..reports.dashboard import progress_bar
from ..reports.notices import tell_unlearned_rules
from ..reports.terminal import say
from .flags import TRAINED_RULES, Flag, TrustCode, default, parse, workers_or_cores


@dataclass
class Evaluate:
    """Measure one agent against another, or several in a league, on duplicate deals.

    An agent is easy, medium, hard, master, pretrained, heuristic, random, rlcard-rule, a run folder, a policy
    file, module:factory, file.py:factory, rlcard:FACTORY, douzero:FACTORY, a folder of DouZero or
    DouZero-ResNet checkpoints, or botzone:COMMAND. docs/agents.md lists every agent spec.
    """

    agents: Annotated[
        tyro.conf.Positional[list[str]], tyro.conf.arg(help_behavior_hint="(required without --lineup)")
    ] = field(default_factory=list)
    """The agents to measure. Each one plays the opponent that --against names. If you give several agents
    and no --against, they play a league, in which the heuristic is rated 0.
    NAME=PATTERN, such as 'base=runs/base-*', makes a group of runs. The group's confidence interval
    measures the variation between its runs, which are usually the seeds of one config.
    """
    against: Annotated[str | None, default(ANCHOR)] = None
    """The opponent that every agent plays."""
    lineup: Annotated[
        tuple[str, ...] | None, tyro.conf.arg(metavar="LANDLORD DOWN UP"), default("duplicate deals")
    ] = None
    """Seat three agents at one table, without bidding, and measure the landlord."""
    deals: Annotated[
        int | None, default(f"{DEFAULT_DEALS}, or all of --deal-file, or as before with --resume")
    ] = None
    """How many deals to play. Each is played twice, with the sides swapped. With three players and an
    auction it is played six times, and with --lineup once."""
    bidding: bool = True
    """Start each game with an auction. The published papers use --no-bidding."""
    rules: Annotated[str | None, default(TRAINED_RULES)] = None
    """classic, rlcard, botzone, happy, competitive, wild, two-player or a rules file."""
    seed: int = 0
    """Fixes the deals."""
    deal_file: Annotated[Path | None, default("deals from the seed")] = None
    """Take the deals from an eval_data.pkl: DouZero's with --no-bidding, or AlphaDou's with bidding."""
    snapshots: Flag = False
    """Also rate the first run's snapshots. With --against or groups, measure the snapshots of every run."""
    why: Flag = False
    """Also print each agent's results by role and by bid, its bombs and its time per decision."""
    json: Flag = False
    """Print one JSON object in place of tables."""
    out: Annotated[Path | None, default("not saved")] = None
    """A folder for the results as JSON, CSV and plots, and for the agents' moves, which --resume needs."""
    records: Annotated[Path | None, default("not saved")] = None
    """A file for the record of every game."""
    resume: Flag = False
    """Continue the evaluation in --out. The moves saved there are reused, not asked of the agents again."""
    same_agent: Flag = False
    """Resume even if an agent's code, weights or identity attribute have changed, as after a bug fix."""
    overwrite: Flag = False
    """Replace earlier results, saved moves or records."""
    on_failure: OnFailure = "stop"
    """If an agent raises an error or moves illegally: stop, let the heuristic move, or forfeit the game."""
    workers: Annotated[int | None, default("one for each core")] = None
    """How many processes play. The result does not depend on their number."""
    timeout: float = TIMEOUT
    """Seconds that an agent may take to answer."""
    trust_code: TrustCode = False


def main(args: Sequence[str]) -> None:
    options = parse(Evaluate, args, "evaluate")
    if options.lineup is not None:
        _check_lineup(options, options.lineup, asks_for_bidding="--bidding" in args)
    try:
        result = _play(options)
    except UnsavedResultError as error:
        _show(error.result, options)
        fail(str(error), 1)
    _show(result, options)
    specs = [*options.agents, *(options.lineup or ()), *filter(None, [options.against])]
    tell_unlearned_rules(specs, [load_rules(result["rules"])], result["bidding"])
    if result["failures"]:
        advice = [RESUME_ADVICE] if options.out else []
        fail("; ".join([*(str(AgentError(**each)) for each in result["failures"]), *advice]), 1)


def _play(options: Evaluate) -> dict[str, Any]:
    keywords: dict[str, Any] = vars(options) | {"workers": workers_or_cores(options.workers)}
    for name in ("lineup", "why", "json"):
        del keywords[name]
    with progress_bar("Playing") as on_progress, warnings.catch_warnings():
        warnings.simplefilter("ignore", AgentWarning)  # `main` names the agents that stopped
        if options.lineup is None:
            return league(**keywords, on_progress=on_progress)
        for name in ("agents", "against", "bidding", "snapshots"):
            del keywords[name]
        return lineup(*options.lineup, **keywords, on_progress=on_progress)


def _show(result: dict[str, Any], options: Evaluate) -> None:
    if options.json:
        say(json.dumps(result))
    else:
        result_tables.show(result, options.why)


def _check_lineup(options: Evaluate, seated: Sequence[str], asks_for_bidding: bool) -> None:
    if len(seated) < len(ROLES):
        raise InputError(
            f"--lineup takes three agents, for {', '.join(ROLES)}, not {len(seated)}. With two players, give "
            "LANDLORD --against FARMER --no-bidding"
        )
    if others := [*options.agents, *seated[len(ROLES) :]]:
        raise InputError(f"--lineup takes three agents and no others: leave out {others[0]}")
    given = {"--against": options.against, "--snapshots": options.snapshots, "--bidding": asks_for_bidding}
    if flag := next(filter(given.get, given), None):
        raise InputError(f"{flag} would have no effect: a --lineup is three agents in fixed roles")
