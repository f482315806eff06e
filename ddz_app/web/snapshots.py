"""The state that each person is sent. Until a game ends, it holds only their own cards and public ones."""

import math
import time
from functools import lru_cache
from typing import Any

from ddz_agents import arrange
from ddz_env import Kind, Move, Rules, View, move_table
from ddz_env.game.knowledge import Knowledge
from ddz_env.rules.cards import format_cards
from ddz_env.rules.deck import take_cards
from ddz_env.rules.moves import BOMBS

from .live_game import LiveGame
from .readings import stood_for
from .seating import Person
from .suited import SuitedGame, Turn
from .table import Table

MAX_HINTS = 5
ROBOT_AVATARS = ("male", "female", "male")
_SECRET = {"kind": "secret", "rank": "", "bid": 0, "cards": [], "stood_for": ""}


def state_for(table: Table, person: Person) -> dict[str, Any]:
    """During practice, the seats and the game are those of the practice game, and the rest is the table's."""
    seat, next_rules, live = table.seat_of(person), str(table.settings.rules), table.game_of(person)
    state = {
        "type": "state",
        "settings": table.settings_for(seat).model_dump(),
        "next_rules": {"name": next_rules, **_described(table.house.rules[next_rules])},
        "scores_restart": table.why_scores_restart
        if table.current and person in table.current.players
        else None,
        "warned": table.is_warned(person),
        "table_in_play": table.in_play,
    }
    if practice := table.practices.get(person):
        seat, host = practice.players.index(person), None
        players = [
            _player(each, at, practice.robots[at].brain.name, practice)
            for at, each in enumerate(practice.players)
        ]
    else:
        host, players = table.seating.host, _players_at(table, live)
    game = live and _game(table, live, seat, dealt_in=person in live.players) | {"practice": live is practice}
    return state | {"you": seat, "host": host, "players": players, "game": game}


def _identity(person: Person | None, seat: int, brain: str) -> dict[str, Any]:
    if person is None:
        return {"name": "", "avatar": ROBOT_AVATARS[seat], "brain": brain}
    return {"name": person.profile.name, "avatar": person.profile.avatar, "brain": None}


def _player(person: Person | None, seat: int, brain: str, live: LiveGame | None) -> dict[str, Any]:
    came_late = live and person and person not in live.players
    return _identity(person, seat, brain) | {
        "number": person and person.number,
        "auto": bool(live and not live.game.is_over and person in live.on_auto_play),
        "away": bool(person and not person.connection),
        "ready": bool(person and person.ready),
        "stand_in": _identity(None, seat, live.robots[seat].brain.name) if live and came_late else None,
        "idle": False,
        "practising": False,
        "total": 0,
    }


def _players_at(table: Table, live: LiveGame | None) -> list[dict[str, Any]]:
    """Someone who is shown no game sees no scores either, since those belong to that game's players."""
    idle = table.idle
    return [
        _player(person, seat, table.brain_at(seat), live)
        | {"idle": person in idle, "practising": person in table.practices, "total": total if live else 0}
        for seat, (person, total) in enumerate(zip(table.seating.seats, table.totals, strict=True))
    ]


def _game(table: Table, live: LiveGame, own_seat: int, dealt_in: bool) -> dict[str, Any]:
    current, view = live.suited, live.game.view(own_seat)
    over, legal = view.is_over, view.legal_moves() if dealt_in else []
    own, seats = view.seat if dealt_in else None, view.rules.players
    recent = [turn for turn in current.turns[-seats:] if over or turn.phase == view.phase]
    latest = {turn.seat: shown_turn(turn, view, own) for turn in recent}
    return {
        "phase": view.phase,
        "deal": live.deal,
        "ply": live.ply,
        "turn": None if over else view.turn,
        "seconds_left": live.deadline - time.monotonic() if live.deadline and not over else None,
        "turn_seconds": table.house.turn_seconds,
        "dealt_in": dealt_in,
        "players": [
            _identity(each, seat, live.robots[seat].brain.name) for seat, each in enumerate(live.players)
        ],
        "rules": {"name": live.rules_name, **_described(view.rules)},
        "save_failed": live.save_failed,
        "hand": sorted(current.hands[view.seat]) if dealt_in else [],
        "unseen": view.unseen if dealt_in else "",
        "bottom": sorted(current.bottom),
        "wild": view.wild,
        "landlord": view.landlord,
        "bid": view.bid,
        "doubles": view.doubles,
        "stakes": view.stakes,
        "multiplier": view.multiplier,
        "cards_left": view.cards_left,
        "cards_to_go": view.cards_to_go,
        "handicap": view.handicap,
        "shown": [latest.get(seat) for seat in range(seats)],
        "latest": live.latest and shown_turn(live.latest, view, own),
        "timed_out": live.timed_out and live.latest is not None and live.latest.seat == own,
        "bids": [move.bid for move in legal if move.bid],
        "words": [move.kind for move in legal[1:] if not move.bid and not move.cards],
        "can_pass": bool(legal) and not legal[0].cards,
        "can_play": any(move.cards for move in legal),
        "result": _result(current, view) if over else None,
    }


@lru_cache(maxsize=64)
def _described(rules: Rules) -> dict[str, Any]:
    ranks = dict.fromkeys(format_cards(move_table(rules).deck))
    return {"options": rules.model_dump(), "ranks": "".join(ranks)}


def shown_turn(turn: Turn, known: Knowledge, own_seat: int | None = None) -> dict[str, Any]:
    """Other seats are not told whether a player doubled until the rules reveal it."""
    if turn.phase == "doubling" and turn.seat != own_seat and known.doubles[turn.seat] is None:
        return {"seat": turn.seat, **_SECRET}
    declined = {"declined": turn.declined} if turn.declined else {}
    return {"seat": turn.seat, **shown_move(turn.move, turn.cards), **declined}


def shown_move(move: Move, cards: list[int]) -> dict[str, Any]:
    return {
        "kind": move.kind,
        "rank": move.rank,
        "bid": move.bid,
        "cards": sorted(cards),
        "stood_for": stood_for(move),
    }


def _result(current: SuitedGame, view: View) -> dict[str, Any]:
    kinds = [turn.move.kind for turn in current.turns if turn.move.kind in BOMBS]
    factors = [4 if view.wild and kind is not Kind.SOFT_BOMB else 2 for kind in kinds]
    return {
        "scores": view.scores,
        "hands": list(map(sorted, current.hands)),
        "bombs": [{"kind": kind, "factor": factor} for kind, factor in zip(kinds, factors, strict=True)],
        "spring": view.multiplier > math.prod(factors),
    }


def readings(moves: list[Move], cards: list[int], ply: int) -> dict[str, Any]:
    return {"type": "readings", "ply": ply, "moves": [shown_move(move, cards) for move in moves]}


def hints(advisor: Any, view: View, hand: list[int], ply: int) -> dict[str, Any]:
    best = advisor.rank(view)[:MAX_HINTS]
    moves = [
        shown_move(move, take_cards(move.cards, list(hand))) | {"preference": share} for move, share in best
    ]
    return {"type": "hints", "ply": ply, "moves": moves}


def arrangement(view: View, hand: list[int]) -> dict[str, Any]:
    """The hand, split into moves by `arrange`. Their cards are taken out of `hand`."""
    planned = arrange(view.hand, view.rules, wild=view.wild)
    moves = [shown_move(move, take_cards(move.cards, hand)) for move in planned]
    return {"type": "arrangement", "wild": view.wild, "moves": moves}
