"""`ddz play`."""

import threading
import webbrowser
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI

from ddz_agents.penalty.policy import PRETRAINED, load_penalty_policy
from ddz_agents.specs.provenance import default_rules
from ddz_env import InputError
from ddz_env.rules.options import rules_text
from penalty_env import Odds

from ..reports.notices import tell_unlearned_rules
from ..reports.terminal import say
from ..serving.host_guard import Guard
from ..serving.http_server import HttpServer
from ..serving.listener import Listener
from ..serving.offers import labels
from ..web import table_limits
from ..web.house import open_house
from ..web.routes import HEADERS, create_app, player_limit
from ..web.shootout import Opponent
from .flags import TRAINED_RULES, Flag, Repeatable, TrustCode, default, parse

PENALTY_OPPONENTS = ("computer", "pretrained")


@dataclass
class Play:
    """Play Dou Dizhu, or the penalty shoot-out, in a browser."""

    robot: Annotated[Repeatable, default("hard")] = field(default_factory=list)
    """An agent spec to offer as a robot; repeat the flag for more. The first is a new table's default."""
    rules: Annotated[Repeatable, default(TRAINED_RULES)] = field(default_factory=list)
    """A preset with any options, or a rules file, to offer; repeat it for more. The first is the default."""
    penalty_policy: Annotated[Repeatable, default("the shipped one")] = field(default_factory=list)
    """A folder from `ddz penalty train` to offer as an opponent; repeat it for more."""
    host: str = "127.0.0.1"
    """The address to listen on. 0.0.0.0 lets friends on your network join; :: does so over IPv6 too."""
    port: int = 8000
    """The port to listen on. 0 picks a free one."""
    allow_host: Annotated[Repeatable, default("none")] = field(default_factory=list)
    """A host name that players may use to reach the server, such as a proxy's; repeat it for more."""
    no_browser: Flag = False
    """Do not open the page."""
    records: Path = Path("records")
    """The folder where each game is saved."""
    turn_seconds: float = 20
    """How many seconds a person has for each turn, when the countdown is on."""
    think_seconds: float = 5
    """If a robot takes longer than this, the heuristic makes its move. Robots that search get more time."""
    pace: float = 1
    """Scales the pauses that make the game easy to follow, such as before a robot's move. 0 removes them."""
    trust_code: TrustCode = False


def main(args: Sequence[str]) -> None:
    options = parse(Play, args, "play")
    with Listener(options.host, options.port) as listener:
        app, url = make_app(options, listener), listener.url
        server, searching = make_server(app, options, listener), app.state.lobby.house.searching_tables
        say(f"The table is at {url} and the shoot-out at {url}penalty. Ctrl-C stops the server.")
        say(f"There is room for {player_limit()} players, and for {searching} tables with master.")
        if not options.no_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server.run_until_stopped()


def make_server(app: FastAPI, options: Play, listener: Listener) -> HttpServer:
    guarded = Guard(app, listener, options.allow_host, same_origin=True)
    return HttpServer(
        guarded,
        listener,
        headers=HEADERS,
        ws_max_size=table_limits.MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
    )


def make_app(options: Play, listener: Listener) -> FastAPI:
    if not (
        0 < options.turn_seconds <= 3600 and 0 < options.think_seconds <= 3600 and 0 <= options.pace <= 10
    ):
        raise InputError(
            "--turn-seconds and --think-seconds must be above 0 and at most 3600, and --pace from 0 to 10"
        )
    timing = {name: getattr(options, name) for name in ("turn_seconds", "think_seconds", "pace")}
    rules = options.rules or [rules_text(default_rules(options.robot))]
    house = open_house(options.robot, rules, options.records, options.trust_code, **timing)
    tell_unlearned_rules(options.robot, house.rules.values())
    specs = labels([*PENALTY_OPPONENTS, *options.penalty_policy], PENALTY_OPPONENTS)
    opponents = {label: _penalty_opponent(spec) for label, spec in specs.items()}
    return create_app(house, opponents, listener.network_host())


def _penalty_opponent(spec: str) -> Opponent:
    if spec == "computer":
        return Opponent(None, Odds())
    policy = load_penalty_policy(PRETRAINED if spec == "pretrained" else Path(spec))
    return Opponent(policy.strategy, policy.odds)
