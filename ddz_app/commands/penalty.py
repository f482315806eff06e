"""`ddz penalty train` and `ddz penalty evaluate`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import tyro

from ddz_agents.penalty.measures import evaluate_penalty_policy, exploitability
from ddz_agents.penalty.policy import FILE_NAME, PRETRAINED, load_penalty_policy, save_penalty_policy
from ddz_env.errors import whole_number
from ddz_env.files import prepare_output, read_settings, validate
from penalty_env import Odds

from ..reports.terminal import say
from .flags import MAX_SEED, Flag, default, parse

ODDS_VERSION = 1


@dataclass
class Train:
    """Learn a shoot-out policy by self-play."""

    out: Path
    """The folder for the policy."""
    odds: Annotated[Path | None, default("the usual odds")] = None
    """A TOML file that changes the odds of a kick."""
    seed: int = 0
    """Fixes the initial weights and the kicks."""
    overwrite: Flag = False
    """Replace the policy in --out."""

    def run(self) -> None:
        from ddz_agents.penalty.learning import train_penalty_policy  # only training needs torch

        odds = validate(Odds, read_settings(self.odds, ODDS_VERSION), self.odds) if self.odds else Odds()
        seed, path = whole_number("seed", self.seed, 0, MAX_SEED), self.out / FILE_NAME
        prepare_output(path, self.overwrite)
        say("Training, for under a minute.")
        policy = train_penalty_policy(odds, seed)
        save_penalty_policy(path, policy, self.overwrite)
        say(f"Saved {path}. A best response gains {exploitability(policy):.4f} goals a kick at most.")


@dataclass
class Evaluate:
    """Measure a shoot-out policy, under the odds that it was trained with."""

    policy: tyro.conf.Positional[str] = "pretrained"
    """A folder from `ddz penalty train`, or pretrained."""
    matches: int = 5000
    """How many matches to play against the computer."""
    seed: int = 0
    """Fixes the matches."""
    json: Flag = False
    """Print one JSON object in place of text."""

    def run(self) -> None:
        matches = whole_number("matches", self.matches, 1, 10**8)
        seed = whole_number("seed", self.seed, 0, MAX_SEED)
        policy = load_penalty_policy(PRETRAINED if self.policy == "pretrained" else Path(self.policy))
        result = evaluate_penalty_policy(policy, matches, seed)
        if self.json:
            print(json.dumps(result))
            return
        won = f"{result['win_rate']:.3f} ± {result['win_rate_ci']:.3f}"
        print(f"Against the computer: won {won} of {result['matches']:,} matches")
        print(f"Exploitability: {result['exploitability']:.4f} goals a kick, in its worst situation")
        for role in ("shots", "dives"):
            left, centre, right = result["equilibrium"][role]
            print(f"Equilibrium {role}: left {left:.3f}, centre {centre:.3f}, right {right:.3f}")


def main(args: Sequence[str]) -> None:
    commands: Any = Train | Evaluate
    parse(commands, args, "penalty").run()
