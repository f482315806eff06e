"""An analysis as JSON, a table and a plot."""

from collections.abc import Sequence
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from rich.table import Table

from ddz_agents.arena.plots import GREEN, RED, Plot
from ddz_agents.search.analysis import Decision, MoveValue

from .terminal import table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BAR_WIDTH, NAMED_MISTAKES = 12, 3
_COLOURS = {"landlord": GREEN, "farmer_down": "#2166ac", "farmer_up": "#b8860b"}


def with_variant(wild: str | None, handicap: int | None, joint: str = " with ") -> str:
    """The end of a title: the game's wild rank or handicap, if it has one."""
    return f"{joint}{wild} wild" if wild else f"{joint}a handicap of {handicap}" if handicap else ""


def value_as_json(value: MoveValue) -> dict[str, Any]:
    figures = {field.name: getattr(value, field.name) for field in fields(value)}
    return figures | {"move": str(value.move), "kind": value.move.kind, "mistake": value.is_mistake}


def decision_as_json(decision: Decision) -> dict[str, Any]:
    view = decision.view
    in_play = {"turn": turn_number(decision), "to_beat": view.to_beat and str(view.to_beat)}
    return {
        **({"phase": view.phase} if view.is_bidding else in_play | {"decided": decision.decided}),
        "seat": view.seat,
        "role": view.role,
        "hand": view.hand,
        **value_as_json(decision.played),
        "best": value_as_json(decision.best),
    }


def turn_number(decision: Decision) -> int:
    """The number of a turn of the card play. The landlord's first move is 1, and passes count."""
    return len(decision.view.history) + 1


def worst_mistakes(decisions: Sequence[Decision]) -> list[Decision]:
    """The mistakes, starting with the one that lost the most points."""
    mistakes = (each for each in decisions if each.played.is_mistake)
    return sorted(mistakes, key=lambda each: (-each.played.score_cost, -each.played.cost))


def _chance(value: MoveValue) -> str:
    return _percent(value.win_chance, value.win_chance_ci)


def _points(value: MoveValue) -> str:
    return f"{value.score:+.2f}" + (f" ± {value.score_ci:.2f}" if value.score_ci else "")


def _chance_lost(value: MoveValue) -> str:
    """An exclamation mark flags a mistake. An unmarked difference may be noise."""
    if not value.cost and not value.cost_ci:
        return ""
    return _percent(value.cost, value.cost_ci) + (" !" if value.loses_chances else "  ")


def _points_lost(value: MoveValue) -> str:
    if not value.score_cost and not value.score_cost_ci:
        return ""
    interval = f" ± {value.score_cost_ci:.2f}" if value.score_cost_ci else ""
    return f"{value.score_cost:.2f}{interval}" + (" !" if value.loses_points else "  ")


def _percent(share: float, interval: float) -> str:
    """A figure from the solver has no interval."""
    return f"{round(100 * share)}" + (f" ± {interval:.0%}" if interval else "%")


def moves_table(values: Sequence[MoveValue], title: str, is_bidding: bool) -> Table:
    """Bids are compared by their points alone, so their table has no column for the chance lost."""
    columns = {"chance of winning": _chance, "expected points": _points}
    columns |= {} if is_bidding else {"chance lost": _chance_lost}
    columns["points lost"] = _points_lost
    made = table("move", "kind", "preference", *columns, title=title)
    for value in values:
        figures = (figure(value) for figure in columns.values())
        made.add_row(str(value.move), value.move.kind, f"{value.preference:.1%}", *figures)
    return made


def bids_table(decisions: Sequence[Decision]) -> Table:
    made = table("player", "holding", "said", "best", "points lost", "expected points")
    for each in decisions:
        played = each.played
        made.add_row(
            _player(each), each.view.hand, *_played_and_best(each), _points_lost(played), _points(played)
        )
    return made


def card_play_table(decisions: Sequence[Decision]) -> Table:
    made = table("turn", "role", "to beat", "played", "best", "chance lost", "points lost", "chance after it")
    made.add_column("", no_wrap=True)
    for each in decisions:
        view, played = each.view, each.played
        made.add_row(
            str(turn_number(each)),
            view.role,
            str(view.to_beat or ""),
            *_played_and_best(each),
            _chance_lost(played),
            _points_lost(played),
            _chance(played),
            f"already {each.decided}" if each.decided else "#" * round(BAR_WIDTH * played.win_chance),
        )
    return made


def _player(decision: Decision) -> str:
    """In the auction nobody has a role yet."""
    return decision.view.role or f"seat {decision.view.seat}"


def _played_and_best(decision: Decision) -> tuple[str, str]:
    played, best = decision.played.move, decision.best.move
    return str(played), "" if best == played else str(best)


def describe_mistake(decision: Decision) -> str:
    view, played, best = decision.view, decision.played, decision.best
    when = {"bidding": "In the auction", "doubling": "In the doubling"}.get(view.phase)
    sentences = [f"{when or f'Turn {turn_number(decision)}'}, {_player(decision)} holding {view.hand}:"]
    if played.loses_chances:
        sentences.append(
            f"{played.move} wins {played.win_chance:.0%}, and {best.move} would win {best.win_chance:.0%}."
        )
        sentences.append(f"The expected points are {played.score:+.2f} against {best.score:+.2f}.")
    else:
        sentences += [f"the game is already {decision.decided}, but"] if decision.decided else []
        sentences.append(
            f"{played.move} is worth {played.score:+.2f} points, "
            f"and {best.move} would be worth {best.score:+.2f}."
        )
    return " ".join(sentences)


def plot(decisions: Sequence[Decision]) -> Plot:
    """Plot a line for each seat: its side's win probability at each turn, given what the seat knew."""
    rows = [
        {
            "turn": turn_number(each),
            "role": each.view.role,
            "move": str(each.played.move),
            "win_chance": each.played.win_chance,
            "win_chance_ci": each.played.win_chance_ci,
            "best_move": str(each.best.move),
            "best_win_chance": each.best.win_chance,
            "mistake": each.played.is_mistake,
            "score_cost": each.played.score_cost,
        }
        for each in decisions
    ]
    return Plot(partial(_draw, decisions), rows, height=5)


def _draw(decisions: Sequence[Decision], axes: "Axes") -> None:
    for role, colour in _COLOURS.items():
        own = [each for each in decisions if each.view.role == role]
        if not own:
            continue
        turns = list(map(turn_number, own))
        chances = 100 * np.array([each.played.win_chance for each in own])
        margins = 100 * np.array([each.played.win_chance_ci for each in own])
        axes.plot(turns, chances, "o-", color=colour, label=role)
        axes.fill_between(turns, chances - margins, chances + margins, color=colour, alpha=0.12, linewidth=0)
    for place, each in enumerate(worst_mistakes(decisions)):
        turn, before, after = turn_number(each), 100 * each.best.win_chance, 100 * each.played.win_chance
        label = f"turn {turn}: {each.best.move}, not {each.played.move}" if place < NAMED_MISTAKES else None
        axes.plot([turn, turn], [before, after], color=RED, linewidth=2, marker="_", label=label)
    axes.set(xlabel="turn", ylabel="own side's chance of winning (%),\nwith 95% band", ylim=(-2, 102))
    axes.locator_params(axis="x", integer=True)
    if decisions:
        is_narrow = (
            max(map(len, axes.get_legend_handles_labels()[1])) <= 36
        )  # Two columns of short labels fit a printed page.
        axes.figure.legend(frameon=False, ncols=2 if is_narrow else 1, loc="outside upper center")
