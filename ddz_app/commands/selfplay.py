"""`ddz selfplay`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from ddz_agents import selfplay
from ddz_agents.arena.workers import TIMEOUT
from ddz_agents.specs.provenance import default_rules
from ddz_env import load_rules
from ddz_env.rules.options import rules_text

from ..reports.dashboard import progress_bar
from ..reports.terminal import say
from .flags import TRAINED_RULES, Flag, TrustCode, default, parse, workers_or_cores


@dataclass
class SelfPlay:
    """Record an agent's games against itself, each on a different deal. Ctrl-C keeps those written so far."""

    agent: tyro.conf.Positional[str]
    """Any agent that ddz evaluate takes. sample:SPEC makes a policy vary its moves."""
    out: Path
    """The file for the records, such as games.jsonl."""
    games: int = 1000
    """How many games to record."""
    bidding: bool = True
    """Start each game with an auction. With --no-bidding, seat 0 is the landlord."""
    rules: Annotated[str | None, default(TRAINED_RULES)] = None
    """classic, rlcard, botzone, happy, competitive, wild, two-player or a rules file."""
    seed: int = 0
    """Fixes the deals, which are never those of ddz evaluate."""
    overwrite: Flag = False
    """Replace the file in --out, once every game is played."""
    workers: Annotated[int | None, default("one for each core")] = None
    """How many processes play. The records do not depend on their number."""
    timeout: float = TIMEOUT
    """Seconds that the agent may take to answer."""
    trust_code: TrustCode = False


def main(args: Sequence[str]) -> None:
    options = parse(SelfPlay, args, "selfplay")
    options.workers = workers_or_cores(options.workers)
    with progress_bar("Playing") as on_progress:
        path = selfplay(**vars(options), on_progress=on_progress)
    games = f"{options.games:,} game" + "s" * (options.games > 1)
    rules = load_rules(options.rules or default_rules([options.agent]))
    say(f"Saved {games} in {path}, under {rules_text(rules)} rules.")
