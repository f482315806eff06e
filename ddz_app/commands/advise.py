"""`ddz advise`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from ddz_agents import analyse, load
from ddz_agents.advice import named_search
from ddz_agents.protocol import check_rules
from ddz_agents.search.analysis import DEALS
from ddz_agents.specs.provenance import default_rules
from ddz_env import InputError, Position, View
from ddz_env.errors import whole_number
from ddz_env.rules.options import rules_text, stored_rules

from ..reports.analysis_tables import moves_table, value_as_json, with_variant
from ..reports.notices import tell_unlearned_rules
from ..reports.terminal import console, table
from .flags import TRAINED_RULES, Flag, TrustCode, default, parse
from .position_flags import as_lines, read_fitting


@dataclass
class Advise:
    """List the best moves in a position.

    Describe the game so far with --moves. If you do not know the order of the moves, give --played,
    together with --role, --left and --to-beat.
    """

    hand: str
    """The cards that you hold now, such as "3 3 10 j 2 大王"."""
    moves: Annotated[tuple[str, ...], default("none yet")] = ()
    """Every move so far, starting with the landlord's first and including passes, such as 33 55 pass.
    You may also give them as one comma-separated log, in which an empty field is a pass: "33,55,,2".
    With --role, the log may name the seats and leave the passes out: "0,33;1,55;0,2"."""
    bids: Annotated[tuple[str, ...], default("none")] = ()
    """The bids and doublings so far, in speaking order: 0 to 3, pass, call, grab, double and so on.
    Write ? for one that you do not know."""
    stake: Annotated[int | None, default("as in --bids")] = None
    """The stake, in place of --bids: the highest bid, or 1 for a call, doubled by each grab."""
    bottom: Annotated[str, default("not known")] = ""
    """The three bottom cards."""
    role: Annotated[str | None, default("whoever is to act")] = None
    """Your role: landlord (地主), farmer_down (地主下家, after the landlord), farmer_up (地主上家) or bidder.
    Use bidder for any decision before the first card is played. With two players, the farmer is farmer_down.
    """
    played: Annotated[list[str] | None, default("as in --moves")] = None
    """The cards played so far, including the move to beat. Give them all together, or as one group for each
    player, in the same order as --left."""
    left: Annotated[tuple[int, ...] | None, default("as in --moves")] = None
    """How many cards each player still holds: landlord, farmer_down and, with three players, farmer_up."""
    to_beat: Annotated[str | None, default("you lead")] = None
    """The move to beat, with --played."""
    to_beat_by: Annotated[str | None, default("the player before you")] = None
    """The role that played the move to beat."""
    bombs: int = 0
    """With --played, how many bombs and rockets have been played."""
    rules: Annotated[str | None, default(TRAINED_RULES)] = None
    """A preset with any options, such as happy,spring=false, or a rules file."""
    wild: Annotated[str | None, default("none")] = None
    """The wild rank, under rules that have one. Quote a move that has a star: "5555*"."""
    handicap: Annotated[int | None, default("as in --bids")] = None
    """With two players, how many cards the farmer need not play: 1, plus 1 for each grab."""
    allowed: Annotated[tuple[str, ...] | None, default("as the rules say")] = None
    """The moves that your game would accept now, such as pass 44 77778, or pass grab. --moves and --bids
    are then not checked against the rules."""
    agent: str = "pretrained"
    """A policy: pretrained, a level, a run folder or a policy file."""
    trust_code: TrustCode = False
    top: int = 5
    """How many moves to list."""
    search: Flag = False
    """Play out each move or bid in guessed deals, to estimate its win probability and expected points."""
    deals: Annotated[int | None, default(DEALS)] = None
    """How many deals to guess, with --search. Four times as many halve the error bars."""
    json: Flag = False
    """Print one JSON object in place of the table."""

    def view(self) -> View:
        names = (
            "bottom",
            "played",
            "left",
            "to_beat",
            "to_beat_by",
            "bombs",
            "rules",
            "wild",
            "handicap",
            "stake",
        )
        fields = {name: getattr(self, name) for name in names}
        if self.played and len(self.played) == 1:  # One argument may hold several groups, as in 33/55/.
            fields["played"] = self.played[0]
        allowed = None if self.allowed is None else as_lines(self.allowed)
        position = Position(
            self.hand, moves=as_lines(self.moves), bids="\n".join(self.bids), allowed=allowed, **fields
        )
        rules = self.rules or default_rules([self.agent])
        return read_fitting(position, rules, [self.role], lambda reading: reading.view(rules))


def main(args: Sequence[str]) -> None:
    options = parse(Advise, args, "advise")
    if options.deals is not None and not options.search:
        raise InputError("--deals has no effect without --search")
    view, top = options.view(), whole_number("top", options.top, 1, 10_000)
    agent: Any = load(options.agent, trust_code=options.trust_code)
    check_rules(agent, view.rules)
    if not hasattr(agent, "rank") or not hasattr(agent, "win_chance"):
        raise InputError(f"{options.agent} cannot rank moves; name a policy, such as pretrained")
    tell_unlearned_rules([options.agent], [view.rules], view.is_bidding)
    title = f"Holding {view.hand}{with_variant(view.wild, view.handicap)}, {_task(view)}"
    if options.search:
        deals = DEALS if options.deals is None else options.deals
        values = analyse(view, named_search(agent, options.agent), deals=deals, top=top).moves
        moves, chance = list(map(value_as_json, values)), values[0].win_chance
        made, listed = moves_table(values, title, view.is_bidding), [value.move for value in values]
    else:
        ranked, chance = agent.rank(view)[:top], agent.win_chance(view)
        moves = [{"move": str(move), "kind": move.kind, "preference": share} for move, share in ranked]
        made = table("move", "kind", "preference", title=title)
        for move, share in ranked:
            made.add_row(str(move), move.kind, f"{share:.1%}")
        listed = [move for move, _ in ranked]
    if options.json:
        if options.allowed is not None:
            moves = [
                each | {"index": view.allowed_index(move)} for each, move in zip(moves, listed, strict=True)
            ]
        print(json.dumps({"moves": moves, "win_chance": chance, "rules": stored_rules(view.rules)}))
    else:
        console().print(
            made, f"Your side's chance of winning: {chance:.0%}, under {rules_text(view.rules)} rules"
        )


def _task(view: View) -> str:
    if view.is_bidding:
        return "to bid" if view.phase == "bidding" else f"to double as {view.role}"
    return f"to beat {view.to_beat}" if view.to_beat else "to lead"
