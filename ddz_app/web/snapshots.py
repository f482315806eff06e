"""What a seat is told. While a game is on, every card here comes from its own hand or is public."""

import time
from typing import Any

from ddz_env import Game, Move, View
from ddz_env.deck import take_cards
from ddz_env.game import rewind
from ddz_env.records import to_record

from .suited import SuitedGame, Turn
from .table import Person, Table

MAX_HINTS = 5


def state_for(table: Table, person: Person) -> dict[str, Any]:
    seat = table.seat_of(person)
    view = table.current.game.view(seat) if table.current else None
    return {
        "type": "state",
        "you": seat,
        "host": table.host,
        "settings": table.settings.model_dump(),
        "players": [_player(table, each) for each in range(3)],
        "game": _game(table, table.current, view, person.dealt_in) if table.current and view else None,
    }


def _player(table: Table, seat: int) -> dict[str, Any]:
    person = table.people[seat]
    return {
        "name": person.profile.name if person else "",
        "avatar": person.profile.avatar if person else ("male", "female", "male")[seat],
        "brain": None if person else table.brain_at(seat),
        "auto": bool(person and person.auto),
        "away": bool(person and not person.connection),
        "ready": bool(person and person.ready),
        "total": table.totals[seat],
    }


def _game(table: Table, current: SuitedGame, view: View, dealt_in: bool) -> dict[str, Any]:
    bidding, over = view.is_bidding, view.is_over
    shown = current.turns if bidding else current.turns[sum(bid is not None for bid in view.bids) :]
    latest = {turn.seat: _turn(turn) for turn in shown[-3:]}
    legal = view.legal_moves() if dealt_in else []
    return {
        "phase": "bidding" if bidding else "over" if over else "playing",
        "deal": table.deals,
        "ply": table.ply,
        "turn": None if over else view.turn,
        "seconds_left": table.deadline and table.deadline - time.monotonic(),
        "dealt_in": dealt_in,
        "hand": sorted(current.hands[view.seat]) if dealt_in else [],
        "unseen": view.unseen if dealt_in else "",
        "bottom": [] if bidding else sorted(current.bottom),
        "landlord": view.landlord,
        "bid": view.bid,
        "multiplier": view.multiplier,
        "cards_left": view.cards_left,
        "shown": [latest.get(seat) for seat in range(3)],
        "latest": table.latest and _turn(table.latest),
        "bids": [move.bid for move in legal if move.bid],
        "can_pass": bool(legal) and not legal[0].cards,
        "can_play": any(move.cards for move in legal),
        "result": _result(current, view) if over else None,
    }


def _turn(turn: Turn) -> dict[str, Any]:
    return {"seat": turn.seat, **_move(turn.move, turn.cards)}


def _move(move: Move, cards: list[int]) -> dict[str, Any]:
    return {"kind": move.kind, "rank": move.rank, "bid": move.bid, "cards": sorted(cards)}


def _result(current: SuitedGame, view: View) -> dict[str, Any]:
    spring = view.multiplier > 1 << view.bombs
    return {"scores": view.scores, "hands": list(map(sorted, current.hands)), "spring": spring}


def hints(advisor: Any, view: View, hand: list[int], ply: int) -> dict[str, Any]:
    best = advisor.rank(view)[:MAX_HINTS]
    moves = [_move(move, take_cards(move.cards, list(hand))) | {"preference": share} for move, share in best]
    return {"type": "hints", "ply": ply, "moves": moves}


def review(advisor: Any, finished: SuitedGame) -> dict[str, Any]:
    """A finished game step by step, with the advisor's move wherever it would have played otherwise."""
    game: Game = rewind(finished.game)[0]
    hands, steps = [list(hand) for hand in finished.dealt], []
    for turn in finished.turns:
        ranked, was_bidding = dict(advisor.rank(game.view())), game.is_bidding
        best = next(iter(ranked))
        better = _move(best, take_cards(best.cards, list(hands[turn.seat]))) | {"preference": ranked[best]}
        steps.append(
            {
                "hands": list(map(sorted, hands)),
                "bidding": was_bidding,
                "turn": _turn(turn) | {"preference": ranked[turn.move]},
                "better": None if best == turn.move else better,
            }
        )
        game.play(turn.move)
        hands[turn.seat] = [card for card in hands[turn.seat] if card not in turn.cards]
        if was_bidding and not game.is_bidding:
            hands[game.turn] += finished.bottom
    return {"type": "review", "landlord": game.landlord, "steps": steps, "record": to_record(game)}
