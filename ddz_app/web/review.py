"""A game step by step, with all hands open, and what each decision cost."""

from collections.abc import Collection
from itertools import islice
from typing import Any

from ddz_agents.advice import analyse_game, has_a_choice
from ddz_env import InputError, View
from ddz_env.game.game import is_from_a_deal
from ddz_env.game.recording import from_record, to_record
from ddz_env.rules.deck import CARD_NAMES, take_cards

from ..reports.analysis_tables import value_as_json
from .readings import stood_for
from .record_files import names_in, robots_in
from .snapshots import shown_move, shown_turn
from .suited import SuitedGame, Turn, declined_by


def review(suited: SuitedGame, brains: Collection[str] = ()) -> dict[str, Any]:
    """Every turn of a game. `brains` are robots' names, for a record that does not mark the robots' seats."""
    game, steps = suited.game, []
    for at, (turn, (view, _)) in enumerate(zip(suited.turns, game.decisions(), strict=True)):
        steps.append(
            {
                "hands": list(map(sorted, turn.hands)),
                "bidding": view.is_bidding,
                "phase": turn.phase,
                "wild": view.wild,
                "handicap": view.handicap,
                "cards_to_go": view.cards_to_go,
                "to_beat": _to_beat(view, suited.turns[: at + 1]),
                "turn": shown_turn(turn, game, turn.seat),
                "has_choice": has_a_choice(view),
                "unchosen": at in game.unchosen,
            }
        )
    return {
        "type": "review",
        "landlord": game.landlord,
        "steps": steps,
        "record": to_record(game),
        "names": names_in(game),
        "robots": robots_in(game, brains),
        "scores": game.scores if game.is_over else None,
        "can_play_on": is_from_a_deal(game),
    }


def _to_beat(view: View, turns: list[Turn]) -> dict[str, Any] | None:
    """The move to beat at the last of these turns.

    If the record starts from a position, that move may have been played before the first recorded turn.
    """
    if view.to_beat is None:
        return None
    *earlier, turn = turns
    cards = next((each.cards for each in reversed(earlier) if each.cards), None)
    if cards is None:
        held = {card for hand in turn.hands for card in hand}
        cards = take_cards(view.to_beat.cards, sorted(range(len(CARD_NAMES)), key=held.__contains__))
    return {"seat": view.to_beat_seat, **shown_move(view.to_beat, cards)}


def review_record(record: str, brains: Collection[str]) -> dict[str, Any]:
    return review(SuitedGame.replayed(from_record(record)), brains)


def cost_of_turn(record: str, number: int) -> dict[str, Any]:
    """What a turn cost, judged on what its seat could know. This can take a second."""
    turn = islice(from_record(record).decisions(), number, number + 1)
    decision = next(analyse_game(turn), None)
    if decision is None:
        raise InputError(f"turn {number} does not exist, or its player had no choice")
    move = decision.best.move
    shown = {"kind": move.kind, "rank": move.rank, "bid": move.bid, "ranks": move.cards}
    return {
        "played": value_as_json(decision.played),
        "best": value_as_json(decision.best),
        "best_move": shown | {"stood_for": stood_for(move), "declined": declined_by(move, decision.view)},
        "decided": decision.decided,
    }
