"""Botzone's protocol from the bot's side: any agent as a Botzone program."""

import json
from typing import Annotated, Any, BinaryIO, TextIO

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from ddz_env import InputError, View, load_rules
from ddz_env.files import describe
from ddz_env.rules.deck import CARD_NAMES, cards_of, take_cards

from ..protocol import Agent, check_rules, checked_move
from .botzone import KEEP_RUNNING, MAX_LINE_BYTES

Ids = Annotated[list[Annotated[int, Field(ge=0, lt=len(CARD_NAMES))]], Field(max_length=20)]
Bid = Annotated[int, Field(ge=0, le=3)]
Seat = Annotated[int, Field(ge=0, le=2)]


class _Request(BaseModel):
    own: Ids | None = None
    bid: Annotated[list[Bid], Field(max_length=2)] | None = None
    publiccard: Ids | None = None
    landlord: Seat | None = None
    pos: Seat | None = None
    finalbid: Bid = 1
    history: tuple[Ids, Ids] | None = None


class _Game(BaseModel):
    requests: list[_Request] = Field(min_length=1)
    responses: list[Bid | Ids] = []


def serve(agent: Agent, lines: BinaryIO, out: TextIO, keep_running: bool) -> None:
    """Answer one turn, or with `keep_running` every turn until the input ends."""
    check_rules(agent, load_rules("botzone"))
    game = None
    while line := lines.readline(MAX_LINE_BYTES).removeprefix(b"\xef\xbb\xbf"):
        if not line.strip():
            continue
        try:
            message = TypeAdapter(dict[str, Any]).validate_json(line)
            if game is None or "requests" in message:
                game = _Game.model_validate(message)
            else:
                game.requests.append(_Request.model_validate(message))
        except ValidationError as error:
            raise InputError(f"not a Botzone request: {describe(error)}") from None
        game.responses.append(_respond(agent, game))
        print(json.dumps({"response": game.responses[-1]}), file=out, flush=True)
        if not keep_running:
            return
        print(KEEP_RUNNING, file=out, flush=True)
    if game is None:
        raise InputError("expected a line of JSON on standard input")


def _respond(agent: Agent, game: _Game) -> int | list[int]:
    if len(game.responses) != len(game.requests) - 1:
        raise InputError("there must be one response for each request but the last")
    first = game.requests[0]
    hand: list[int] = []
    if first.bid is not None and len(game.requests) == 1:
        view = View.for_bidding(cards_of(first.own or []), bids=first.bid, rules="botzone")
    else:
        view, hand = _card_play(game)
    wanted = checked_move(view, agent.act(view))
    return wanted.bid if view.is_bidding else take_cards(wanted.cards, hand)


def _card_play(game: _Game) -> tuple[View, list[int]]:
    requests, responses = list(game.requests), list(game.responses)
    bids: list[Any] = [None] * 3
    if (earlier := requests[0].bid) is not None:
        bids[: len(earlier) + 1] = [*earlier, responses.pop(0)]
        requests.pop(0)
    opening = requests[0]
    if opening.own is None or opening.publiccard is None or opening.landlord is None or opening.pos is None:
        raise InputError("the first request to play needs own, publiccard, landlord and pos")
    all_may_have_passed = opening.finalbid <= 1 and opening.landlord == 0
    if bids[opening.landlord] is None and not all_may_have_passed:
        bids[opening.landlord] = opening.finalbid

    hand = opening.own + opening.publiccard * (opening.pos == opening.landlord)
    turns: list[list[int]] = []
    for request, response in zip(requests, [*responses, []], strict=True):
        if request.history is None or not isinstance(response, list):
            raise InputError("each request to play needs a history, and its response is a list of cards")
        turns += [*request.history, response]
        hand = [card for card in hand if card not in response]
    # The first history is padded to two moves, and the last response is still to be made.
    moves = [cards_of(ids) for ids in turns[2 - (opening.pos - opening.landlord) % 3 : -1]]
    view = View.from_history(
        cards_of(hand),
        moves,
        landlord=opening.landlord,
        bottom=cards_of(opening.publiccard),
        bids=bids,
        bid=max(opening.finalbid, 1),
        rules="botzone",
    )
    return view, hand
