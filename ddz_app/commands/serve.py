"""`ddz serve`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import FastAPI

from ddz_agents.specs.provenance import default_rules
from ddz_agents.specs.text import LEVELS
from ddz_env import InputError
from ddz_env.errors import whole_number
from ddz_env.rules.options import PRESETS, rules_text

from ..reports.notices import tell_unlearned_rules
from ..reports.terminal import say
from ..service import limits
from ..service.app import create_service
from ..serving.host_guard import Guard
from ..serving.http_server import HttpServer
from ..serving.listener import Listener
from ..serving.offers import offered_agents, offered_rules
from .flags import TRAINED_RULES, Flag, Repeatable, TrustCode, default, parse


@dataclass
class Serve:
    """Answer POST /v1/move with a robot's move. The levels and the presets are always on offer."""

    agent: Annotated[Repeatable, default("hard")] = field(default_factory=list)
    """An agent spec to offer; repeat it for more. The first is the default. Requests name a run or a file
    by the last part of its path."""
    rules: Annotated[Repeatable, default(TRAINED_RULES)] = field(default_factory=list)
    """A preset or a rules file to offer; repeat it for more. The first is the default."""
    host: str = "127.0.0.1"
    """The address to listen on. 0.0.0.0 admits other machines, and :: adds IPv6. There is no password."""
    port: int = 8001
    """The port to listen on. 0 picks a free one."""
    allow_host: Annotated[Repeatable, default("none")] = field(default_factory=list)
    """A host name that clients may use to reach the server, such as a container's; repeat it for more."""
    allow_origin: Annotated[Repeatable, default("none")] = field(default_factory=list)
    """A web site whose pages may call the service, such as http://localhost:3000; repeat it for more."""
    rate: int = limits.REQUESTS_PER_SECOND
    """The most requests a second from one address."""
    access_log: Flag = False
    """Print a line for each request: its time, its client, its route and the status of the reply."""
    trust_code: TrustCode = False


def main(args: Sequence[str]) -> None:
    options = parse(Serve, args, "serve")
    with Listener(options.host, options.port) as listener:
        server = make_server(make_app(options), options, listener)
        say(f"Send positions to {listener.url}v1/move; {listener.url}docs explains. Ctrl-C stops the server.")
        server.run_until_stopped()


def make_server(app: FastAPI, options: Serve, listener: Listener) -> HttpServer:
    guarded = Guard(app, listener, options.allow_host, same_origin=False)
    return HttpServer(guarded, listener, options.access_log, timeout_keep_alive=limits.IDLE_SECONDS)


def make_app(options: Serve) -> FastAPI:
    rate = whole_number("rate", options.rate, 1, 10**9)
    for origin in options.allow_origin:
        if not re.fullmatch(r"\*|null|[a-z][a-z+.-]*://[^/*A-Z\s]+", origin):  # as a browser writes it
            raise InputError(f"--allow-origin takes a site such as http://localhost:3000, not {origin!r}")
    agents = offered_agents(options.agent, ("hard", *LEVELS, "pretrained", "heuristic"), options.trust_code)
    rule_sets = offered_rules(options.rules or [rules_text(default_rules(options.agent))], PRESETS)
    tell_unlearned_rules(options.agent, rule_sets.values())
    return create_service(agents, rule_sets, rate, options.allow_origin)
