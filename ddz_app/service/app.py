"""The routes. A request chooses among the server's agents and rule sets, and can never name a file."""

import logging
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from pydantic_core import to_json

from ddz_agents.policy.agent import Policy
from ddz_agents.search.analysis import DEALS
from ddz_agents.search.searcher import Search
from ddz_agents.specs.loading import warm_ups_for
from ddz_agents.system.compiling import compile_ahead
from ddz_env import Game, InputError, Kind, Move, Rules, move_table
from ddz_env.game.stand_ins import stand_in
from ddz_env.rules.options import typed_options

from ..serving.offers import AgentOffer, warm_up_all
from ..serving.request_limits import RequestLimits
from ..serving.shared_passes import SharedPasses
from ..serving.slow_queue import QueueFull, SlowQueue, WorkFailed, searching_workers
from .answers import candidates_reply, legal_reply, ranked_reply, rankings, slow_reply, view_of
from .limits import MAX_BODY_BYTES, MAX_SEARCHED_TOP
from .messages import LegalMoves, MoveReply, MoveRequest, Options, PositionRequest, Refusal

log = logging.getLogger("ddz.service")
REFUSALS: dict[int | str, dict[str, Any]] = {
    400: {"model": Refusal, "description": "The body cannot be read."},
    403: {"model": Refusal, "description": "The Host is not allowed."},
    413: {"model": Refusal, "description": "The body is too large."},
    422: {"model": Refusal, "description": "The request is malformed, or the position is impossible."},
    429: {"model": Refusal, "description": "Too many requests; try again in a second."},
    500: {"model": Refusal, "description": "The agent failed."},
    503: {"model": Refusal, "description": "The server is full, or stopping."},
}


def create_service(
    agents: Mapping[str, AgentOffer], rule_sets: Mapping[str, Rules], rate: int, origins: Sequence[str] = ()
) -> FastAPI:
    """The first agent and the first rule set are the defaults."""
    offers = list(agents.values())
    slow_queue = SlowQueue(searching_workers(), partial(_warm_up_worker, offers, rule_sets))
    passes = {
        name: SharedPasses(partial(rankings, agent))
        for name, offer in agents.items()
        if isinstance(agent := offer.agent, Policy)
    }

    # Rebuilding a move table would stall every client, so all are kept. A request whose auction differs
    # from its rule set's adds a table, but only a few such variants exist.
    keep_table = cache(move_table)
    for offered in rule_sets.values():
        keep_table(offered)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        slow_queue.start()  # The first search then need not wait for a worker to load.
        yield

    app = FastAPI(
        title="ddz move service",
        version=version("ddz"),
        redoc_url=None,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,  # Generated clients name their methods by it.
    )
    app.state.slow_queue = slow_queue
    app.add_middleware(RequestLimits, rate=rate, size=MAX_BODY_BYTES)
    if origins:
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"])
    specs, rules = [agents[name].spec for name in passes], list(rule_sets.values())
    compile_ahead(warm_up for spec in specs for warm_up in warm_ups_for(spec, rules))
    _warm_up(offers, rule_sets)

    @app.exception_handler(InputError)
    async def refuse(request: Request, error: InputError) -> Response:
        return JSONResponse({"detail": _encodable(str(error))}, 422)

    @app.exception_handler(RequestValidationError)
    async def refuse_malformed(request: Request, error: RequestValidationError) -> Response:
        return JSONResponse({"detail": _encodable(_cause(error.errors()[0], request.url.path))}, 422)

    @app.exception_handler(QueueFull)
    async def refuse_for_now(request: Request, error: QueueFull) -> Response:
        return JSONResponse({"detail": str(error)}, 429, {"Retry-After": "1"})

    @app.exception_handler(WorkFailed)
    async def report_failure(request: Request, error: WorkFailed) -> Response:
        log.warning("an agent failed (%s)", error)  # The cause may name a path, so the reply omits it.
        return JSONResponse({"detail": "the agent failed; the server's log has the cause"}, 500)

    @app.post("/v1/move", response_model=MoveReply, responses=REFUSALS)
    async def move(asked: MoveRequest) -> Response:
        """The move for the player to act, the best moves in order, and that side's win probability."""
        name = _chosen("agent", asked.level if asked.agent is None else asked.agent, agents)
        _check_options(asked, name, agents[name])
        rules = _rules(asked.rules, rule_sets)
        agent = agents[name].agent
        if isinstance(agent, Policy) and not asked.search and isinstance(rules, Rules):
            keep_table((view := view_of(asked, rules)).rules)
            reply = ranked_reply(await passes[name].answer(view), view, asked, agent)
        else:  # A request with its own rule options needs a worker too: it may build a new move table.
            reply = await slow_queue.run(slow_reply, asked, agents[name], rules)
        return Response(to_json(reply), media_type="application/json")

    @app.post("/v1/legal-moves", responses=REFUSALS)
    async def legal_moves(asked: PositionRequest) -> LegalMoves:
        """Every legal move of the player to act. Use it to check a move that a person picked."""
        rules = _rules(asked.rules, rule_sets)
        if isinstance(rules, Rules):
            return legal_reply(asked, rules)
        return await slow_queue.run(legal_reply, asked, rules)

    @app.post("/v1/candidates", responses=REFUSALS)
    async def candidates(asked: PositionRequest) -> LegalMoves:
        """Every move that some game might allow. Put those that your game accepts in the key `allowed`."""
        if asked.allowed is not None:
            raise InputError("allowed has no effect on the candidates")
        rules = _rules(asked.rules, rule_sets)
        if isinstance(rules, Rules):
            # This needs a thread, since the first call builds a large table and wilds can give long lists.
            return await run_in_threadpool(candidates_reply, asked, rules)
        return await slow_queue.run(candidates_reply, asked, rules)

    @app.get("/v1/options")
    async def options() -> Options:
        """The agents and the rule sets that a request may name."""
        return {"agents": list(agents), "rules": list(rule_sets)}

    @app.get("/health", status_code=204)
    async def health() -> Response:
        """An empty answer, once the service is ready."""
        return Response(status_code=204)

    return app


def _chosen(what: str, name: str | None, offered: Mapping[str, object]) -> str:
    if name is None:
        return next(iter(offered))
    for each in (name, name.strip().lower()):
        if each in offered:
            return each
    raise InputError(f"unknown {what} {name!r:.60}: this server offers {', '.join(offered)}")


def _rules(asked: str | dict[str, Any] | None, offered: Mapping[str, Rules]) -> Rules | dict[str, Any]:
    """The rule set that the request names, or its rule options, which a worker will resolve."""
    if isinstance(asked, dict):
        return asked
    options = typed_options(asked) if asked and asked not in offered else None
    return options or offered[_chosen("rules", asked, offered)]


def _check_options(asked: MoveRequest, name: str, offer: AgentOffer) -> None:
    """Refuse keys that would have no effect. Defaults are accepted, since generated clients send them."""
    if asked.agent is not None and asked.level is not None:
        raise InputError("level is another name for agent: give only one")
    if asked.temperature is None and asked.seed:
        raise InputError("seed has no effect without temperature")
    if asked.temperature is not None and (asked.search or not isinstance(offer.agent, Policy)):
        raise InputError("temperature is for a plain policy, such as hard, without search")
    if not asked.search and asked.deals != DEALS:
        raise InputError('deals has no effect without "search": true')
    if asked.search and asked.top > MAX_SEARCHED_TOP:
        raise InputError(f"top may be {MAX_SEARCHED_TOP} at most with search")
    if asked.search and not isinstance(offer.agent, Policy | Search):
        raise InputError(f"{name} cannot search: name a level, such as hard")


def _cause(error: Mapping[str, Any], route: str) -> str:
    keys = (MoveRequest if route == "/v1/move" else PositionRequest).model_fields
    if error["type"] == "json_invalid":
        return f"the body is not JSON: {error['ctx']['error']}"
    if len(error["loc"]) == 1:
        return "the body must be a JSON object, sent with Content-Type: application/json"
    if error["type"] == "extra_forbidden":
        return f"unknown key {error['loc'][1]!r:.60}; the keys are {', '.join(keys)}"
    field = keys.get(error["loc"][1])
    if field and len(error["loc"]) > 2:  # The value fits none of the field's types.
        return f"{error['loc'][1]} cannot be {error['input']!r:.60}. {field.description}"
    return f"{error['loc'][1]}: {error['msg']}"


def _encodable(text: str) -> str:
    """JSON can hold half of a surrogate pair, which UTF-8 cannot encode."""
    return text.encode(errors="replace").decode()


def _warm_up_worker(offers: Sequence[AgentOffer], rule_sets: Mapping[str, Rules]) -> None:
    """Only the workers search, so the server can answer other requests while they compile the search."""
    _warm_up(offers, rule_sets)
    warm_up_all(offers)


def _warm_up(offers: Sequence[AgentOffer], rule_sets: Mapping[str, Rules]) -> None:
    """Load, build and compile now what would otherwise stall every client on its first use."""
    policies = [offer.agent for offer in offers if isinstance(offer.agent, Policy)]
    for rules in rule_sets.values():
        game = Game.deal(0, rules, bidding=False)
        game.play(game.legal_moves()[0])
        hand, moves = game.hands[1], [str(game.to_beat)]
        for bidder in ({"role": "bidder", "bids": [0]}, {"stake": 1, "allowed": "pass"}):
            view_of(MoveRequest.model_validate({"hand": hand, **bidder}), rules)
        in_play = {"hand": hand, "moves": moves, "wild": game.wild, "handicap": game.handicap}
        view_of(MoveRequest.model_validate(in_play | {"role": "farmer_down"}), rules).legal_moves()
        view_of(MoveRequest.model_validate(in_play | {"allowed": "pass"}), rules)
        stand_in(move_table(rules), Move(Kind.FOREIGN, "34"))
        for policy in policies:
            policy.judge([game.view()])
