"""`ddz advise`."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import tyro

from ddz_agents import load
from ddz_agents.protocol import check_rules
from ddz_env import InputError, View
from ddz_env.errors import whole_number
from ddz_env.view import ROLES

from ..terminal import Flag, console, table


@dataclass
class Advise:
    """List the best moves in a position. Give --moves, or else --played with --left and --to-beat."""

    hand: str
    """The cards that you hold now, such as "3 3 10 j 2 大王"."""
    role: str
    """landlord, farmer_down (who plays after the landlord), farmer_up, or bidder."""
    moves: list[str] | None = None
    """Every move so far, from the landlord's first, passes included: 33 55 pass."""
    played: list[str] | None = None
    """The cards played, the move to beat included: one heap, or three in the order of --left."""
    left: tuple[int, int, int] | None = None
    """Cards left for landlord, farmer_down and farmer_up."""
    to_beat: str | None = None
    """The move to beat; leave it out for a lead."""
    to_beat_by: str | None = None
    """The role that played it; the player before you if not given."""
    bombs: int = 0
    """Bombs and rockets played, with --played."""
    bottom: str = ""
    """The three bottom cards, if you know them."""
    bids: tuple[int, ...] = ()
    """For a bidder, the earlier bids in order; otherwise all three, from the landlord on. 0 is a pass."""
    rules: str = "classic"
    """classic, rlcard, botzone or a rules file."""
    agent: str = "pretrained"
    """A policy: pretrained, a run folder or a policy file."""
    top: int = 5
    """How many moves to list."""
    json: Flag = False


def main(args: Sequence[str]) -> None:
    options = tyro.cli(Advise, args=args, prog="ddz advise", config=(tyro.conf.DisallowNone,))
    view, top = _view(options), whole_number("top", options.top, 1, 10_000)
    agent: Any = load(options.agent)
    check_rules(agent, view.rules)
    if not hasattr(agent, "rank") or not hasattr(agent, "win_chance"):
        raise InputError(f"{options.agent} cannot rank moves; name a policy, such as pretrained")
    ranked, chance = agent.rank(view)[:top], agent.win_chance(view)
    if options.json:
        moves = [{"move": str(move), "kind": move.kind, "preference": share} for move, share in ranked]
        print(json.dumps({"moves": moves, "win_chance": chance}))
        return
    made = table("move", "kind", "preference", title=f"Holding {view.hand}, " + _task(view))
    for move, share in ranked:
        made.add_row(str(move), move.kind, f"{share:.1%}")
    console().print(made, f"Your side's chance of winning: {chance:.0%}")


def _task(view: View) -> str:
    return "to bid" if view.is_bidding else f"to beat {view.to_beat}" if view.to_beat else "to lead"


def _role(typed: str, choices: Sequence[str]) -> str:
    role = re.sub(r"[\s-]+", "_", typed.strip().lower())
    if role not in choices:
        raise InputError(f"unknown role {typed!r}: choose {', '.join(choices)}")
    return role


def _view(options: Advise) -> View:
    role = _role(options.role, (*ROLES, "bidder"))
    summary = [options.played, options.left, options.to_beat, options.to_beat_by, options.bombs or None]
    summarised = any(each is not None for each in summary)
    if role == "bidder":
        if summarised or options.moves or options.bottom:
            raise InputError("a bidder knows only its hand and the earlier --bids")
        return View.for_bidding(options.hand, bids=options.bids, rules=options.rules)

    known: dict[str, Any] = {
        "bottom": options.bottom,
        "bids": options.bids or (None,) * 3,
        "rules": options.rules,
    }
    if not summarised:
        moves = options.moves or []
        if ROLES[len(moves) % 3] != role:
            raise InputError(
                f"after {len(moves)} moves, passes included, it is {ROLES[len(moves) % 3]}'s turn"
            )
        return View.from_history(options.hand, moves, **known)
    if options.moves is not None or options.played is None or options.left is None:
        raise InputError("give either --moves, or --played and --left")
    owner = None if options.to_beat_by is None else ROLES.index(_role(options.to_beat_by, ROLES))
    return View.from_position(
        options.hand,
        seat=ROLES.index(role),
        played=options.played[0] if len(options.played) == 1 else options.played,
        cards_left=options.left,
        to_beat=options.to_beat,
        to_beat_seat=owner,
        bombs=options.bombs,
        **known,
    )
