"""Playing deals between two agents, or among a line-up of three, many games at once."""

from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np

from ddz_env import move_table
from ddz_env.game.observation import DEFAULT_MAX_REDEALS

from ..features.positions import Positions
from ..system.stopping import interruptible
from .answers import AnswerLog
from .deals import Deals
from .player import Entrant, Heartbeat, OnFailure, Player, Table, Turn
from .tally import Played, Seating, Tally


def seatings(deals: Deals, entrants: int = 2) -> list[Seating]:
    """The seatings in which each deal is played.

    Each of two agents plays alone against two copies of the other: as the landlord, or with bidding in each
    seat. Under two-player rules they swap seats. Three entrants are a line-up, with one fixed seating.
    """
    if entrants == 3:
        return [Seating(tuple(range(deals.rules.players)), 0)]
    if deals.rules.players == 2:
        return [Seating((0, 1), 0), Seating((1, 0), 0)]
    return [
        Seating(tuple(alone if other == seat else 1 - alone for other in range(3)), seat)
        for seat in range(3 if deals.bidding else 1)
        for alone in (0, 1)
    ]


def play_deals(
    entrants: Sequence[Entrant],
    deals: Deals,
    numbers: range,
    heartbeat: Heartbeat = lambda side, deal: None,
    on_failure: OnFailure = "stop",
    log: AnswerLog | None = None,
) -> tuple[Tally, list[Played]]:
    """Play every seating of these deals. The games come back deal by deal."""
    plan, tally = seatings(deals, len(entrants)), Tally()
    tables: list[Table] = []
    for number in numbers:
        dealt = deals.game(number)
        dealt.people = ()
        for seating in plan:
            dealt.players = tuple(entrants[side].name for side in seating.sides)
            tables.append(Table(len(tables), number, dealt.copy(), seating))
    with interruptible() as raise_if_interrupted:
        players = [
            Player(entrant, side, deals, on_failure, tally, log, heartbeat, raise_if_interrupted)
            for side, entrant in enumerate(entrants)
        ]
        # An agent with `new_seat` may start a process for each seat, so its games are played one at a time.
        for group in [[table] for table in tables] if any(each.has_seats for each in players) else [tables]:
            _play(players, group, deals, log)
    for side, seconds in enumerate(log.saved_seconds if log else []):
        tally.add_time(side, 0, seconds)
    played = [Played(table.game, table.seating, table.forfeiter) for table in tables]
    for at in range(0, len(played), len(plan)):
        tally.add_deal(played[at : at + len(plan)])
    return tally, played


def _play(players: Sequence[Player], tables: list[Table], deals: Deals, log: AnswerLog | None) -> None:
    """Play the games to their ends. Each round of the loop makes one move in every game."""
    with ExitStack() as stack:
        for table in tables:
            for seat, side in enumerate(table.seating.sides):
                if players[side].has_seats:
                    stack.callback(players[side].leave, table, seat)
        while tables:
            for player, turns in zip(players, _play_known_moves(players, tables, deals, log), strict=True):
                player.move(turns)
            for table in tables:
                table.turn += 1
            tables = [table for table in tables if not _is_finished(table, deals)]


def _is_finished(table: Table, deals: Deals) -> bool:
    if table.forfeiter is not None or table.game.is_over:
        return True
    return deals.bidding and table.game.redeals > DEFAULT_MAX_REDEALS


def _play_known_moves(
    players: Sequence[Player], tables: list[Table], deals: Deals, log: AnswerLog | None
) -> list[list[Turn]]:
    """Play the moves that are saved or forced, and return the other turns for each player."""
    views = [table.game.view() for table in tables]
    legal, moves, saved = Positions.of(views), move_table(deals.rules), log.saved if log else {}
    counts, first_actions = np.diff(legal.offsets).tolist(), legal.actions[legal.offsets[:-1]].tolist()
    waiting: list[list[Turn]] = [[] for _ in players]
    for table, view, count, action in zip(tables, views, counts, first_actions, strict=True):
        side = table.seating.sides[view.seat]
        if saved and (answer := saved.get((table.place, table.turn))):
            players[side].replay(table, answer)
        elif count == 1 and not players[side].has_seats:
            table.game.play(moves[action])
        else:
            waiting[side].append((table, view))
    return waiting
