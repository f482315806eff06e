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

BAR_WIDTH, NAMED_MISTAKES = 20, 3
_COLOURS = {"landlord": GREEN, "farmer_down": "#2166ac", "farmer_up": "#b8860b"}


def with_variant(wild: str | None, handicap: int | None, joint: str = " with ") -> str:
    """What the rules leave to each game, to end a title."""
    return f"{joint}{wild} wild" if wild else f"{joint}a handicap of {handicap}" if handicap else ""


def value_as_json(value: MoveValue) -> dict[str, Any]:
    figures = {field.name: getattr(value, field.name) for field in fields(value)}
    return figures | {"move": str(value.move), "kind": value.move.kind, "mistake": value.is_mistake}


def decision_as_json(decision: Decision) -> dict[str, Any]:
    view = decision.view
    return {
        "turn": turn_number(decision),
        "seat": view.seat,
        "role": view.role,
        "hand": view.hand,
        "to_beat": view.to_beat and str(view.to_beat),
        **value_as_json(decision.played),
        "best": value_as_json(decision.best),
    }


def turn_number(decision: Decision) -> int:
    """Counting from the first move of cards, passes included."""
    return len(decision.view.history) + 1


def worst_mistakes(decisions: Sequence[Decision]) -> list[Decision]:
    return sorted((each for each in decisions if each.played.is_mistake), key=lambda each: -each.played.cost)


def chance(value: MoveValue) -> str:
    return _percent(value.win_chance, value.win_chance_ci)


def cost(value: MoveValue) -> str:
    """A mark tells a mistake from a difference that may be noise."""
    if not value.cost and not value.cost_ci:
        return ""
    return _percent(value.cost, value.cost_ci) + (" !" if value.is_mistake else "  ")


def _percent(share: float, interval: float) -> str:
    """What the solver has proved has no interval."""
    return f"{round(100 * share)}" + (f" ± {interval:.0%}" if interval else "%")


def moves_table(values: Sequence[MoveValue], title: str) -> Table:
    made = table("move", "kind", "preference", "chance of winning", "expected score", "cost", title=title)
    for value in values:
        score = f"{value.score:+.2f}" + (f" ± {value.score_ci:.2f}" if value.score_ci else "")
        made.add_row(
            str(value.move), value.move.kind, f"{value.preference:.1%}", chance(value), score, cost(value)
        )
    return made


def decisions_table(decisions: Sequence[Decision], title: str) -> Table:
    made = table("turn", "role", "to beat", "played", "best", "cost", "chance after it", title=title)
    made.add_column("", no_wrap=True)
    for each in decisions:
        view, played = each.view, each.played
        made.add_row(
            str(turn_number(each)),
            view.role,
            str(view.to_beat or ""),
            str(played.move),
            "" if each.best.move == played.move else str(each.best.move),
            cost(played),
            chance(played),
            "#" * round(BAR_WIDTH * played.win_chance),
        )
    return made


def describe_mistake(decision: Decision) -> str:
    view, played, best = decision.view, decision.played, decision.best
    return (
        f"Turn {turn_number(decision)}, {view.role} holding {view.hand}: {played.move} wins "
        f"{played.win_chance:.0%}, and {best.move} would win {best.win_chance:.0%}."
    )


def plot(decisions: Sequence[Decision]) -> Plot:
    """A line for each seat, of its own side's chance as it could judge it."""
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
        is_narrow = max(map(len, axes.get_legend_handles_labels()[1])) <= 36  # so that a paper has room
        axes.figure.legend(frameon=False, ncols=2 if is_narrow else 1, loc="outside upper center")
