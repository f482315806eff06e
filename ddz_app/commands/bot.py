"""`ddz bot`."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass

import tyro

from ddz_agents import load
from ddz_agents.bridges.botzone_bot import serve

from .flags import Flag, TrustCode, parse


@dataclass
class Bot:
    """Answer Botzone's FightTheLandlord2 requests on standard input."""

    agent: tyro.conf.Positional[str] = "pretrained"
    """Any agent spec."""
    keep_running: Flag = False
    """Ask Botzone to keep this process running for the whole game, so that the agent loads only once."""
    trust_code: TrustCode = False


def main(args: Sequence[str]) -> None:
    options = parse(Bot, args, "bot")
    answers = sys.stdout
    with redirect_stdout(sys.stderr):  # what an agent prints must not reach the judge
        agent = load(options.agent, trust_code=options.trust_code)
        serve(agent, sys.stdin.buffer, answers, options.keep_running)
