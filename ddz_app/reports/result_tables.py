"""The result of a match or a league, on the terminal."""

from typing import Any

from rich.table import Table

from ddz_agents.arena.result_files import describe_setting
from ddz_env.rules.options import load_stored_rules, rules_text

from .terminal import console, printable, table

Result = dict[str, Any]


def show(result: Result, why: bool) -> None:
    screen = console()
    screen.print(describe_setting(result))
    if "ratings" in result:
        screen.print(_cross_table(result), _ratings(result))
        for first, second in result["within_noise"]:
            screen.print(f"{first} and {second} differ by no more than noise.")
    elif "lineup" in result:
        screen.print(_lineup(result))
    elif "groups" in result:
        screen.print(_each_against_baseline(result))
        if result["groups"]:
            screen.print(_groups(result))
    else:
        screen.print(_match(result))
        if result["wp_ci"] is None or abs(result["wp"] - 0.5) <= result["wp_ci"]:
            screen.print("The difference in WP is within noise.")
    for runs in result.get("seeds_of_one_config", []):
        screen.print(
            f"{' and '.join(runs)} are seeds of one config: a gap between them is the luck of training. To "
            "compare configs, make each a group of runs, as in 'base=runs/base-*'."
        )
    for runs in result.get("equal_runs", []):
        screen.print(
            f"{' and '.join(runs)} have the same weights. They count once in a group, and groups that share "
            "them cannot be compared."
        )
    for name, count in result.get("rollbacks", {}).items():
        screen.print(
            f"{name} diverged in training and was rolled back {'once' if count == 1 else f'{count} times'}, "
            f"so it ended at 1/{2**count} of its learning rate."
        )
    if abandoned := sum(match["abandoned"] for match in result["matches"]):
        screen.print(f"{abandoned} games count as draws because nobody would bid.")
    if result["on_failure"] != "stop":
        screen.print(_failed_moves(result))
        for name, habits in result["agents"].items():
            if habits["first_failure"]:
                screen.print(f"First failure of {name}: it {printable(habits['first_failure'])}.")
    if why:
        screen.print(_habits(result), *([_bids(result)] if result["bidding"] else []))


def show_gain(result: Result) -> None:
    deals = f"{result['deals']:,} fresh deals under {rules_text(load_stored_rules(result['rules']))} rules"
    title = f"WP against {result['against']} on {deals}, with 95% intervals"
    columns = {result["started_from"]: result["start"], "best response": result, "gain": result["gain"]}
    summary = f"The response's agent spec is {result['response']}"
    if result["response"] == result["started_from"]:
        columns = {result["started_from"]: result["start"]}
        summary = f"No snapshot of {result['run']} did better than its start, so the gain is 0."
    made = table("", *columns, title=title)
    for label, *sides in zip(_side_labels(result), *map(_by_side, columns.values()), strict=True):
        made.add_row(
            label, *(_with_interval(side, "wp", is_difference=at == 2) for at, side in enumerate(sides))
        )
    console().print(
        made, summary, "A gain is a lower bound: more training, or search, may gain more.", sep="\n"
    )


def _side_labels(result: Result) -> list[str]:
    farmers = load_stored_rules(result["rules"]).players - 1
    return ["overall", "as landlord", "as farmer" + "s" * (farmers > 1)]


def _by_side(result: Result) -> list[Result]:
    return [result, result["landlord"], result["farmers"]]


def _figure(value: float | None, style: str = ".3f") -> str:
    return "-" if value is None else format(value, style)


def _with_interval(row: Result, measure: str, is_difference: bool = False) -> str:
    """Format a figure with its interval. An interval that would leave WP's range is shown by its ends."""
    half_width = row[f"{measure}_ci"]
    if half_width is None:
        return _figure(row[measure])
    low, high, lowest = row[measure] - half_width, row[measure] + half_width, -1 if is_difference else 0
    if measure == "wp" and (low < lowest or high > 1):
        return f"{_figure(row[measure])} ({_figure(max(low, lowest))} to {_figure(min(high, 1))})"
    return f"{_figure(row[measure])} ± {half_width:{'.3f' if half_width >= 0.0005 else '.1g'}}"


def _match(match: Result) -> Table:
    title = f"{match['agent']} against {match['against']}, with 95% intervals"
    made = table("", "WP", "ADP", "games", title=title)
    for label, row in zip(_side_labels(match), _by_side(match), strict=True):
        made.add_row(label, _with_interval(row, "wp"), _with_interval(row, "adp"), f"{row['games']:,}")
    return made


def _lineup(result: Result) -> Table:
    made = table("role", "agent", "WP", "ADP", title="The line-up, with 95% intervals")
    farmers = result | {"wp": 1 - result["wp"], "adp": 0 - result["adp"]}
    for role, name in result["lineup"].items():
        side = result if role == "landlord" else farmers
        made.add_row(role, name, _with_interval(side, "wp"), _with_interval(side, "adp"))
    return made


def _failed_moves(result: Result) -> Table:
    outcome = "each lost its game" if result["on_failure"] == "forfeit" else "which the heuristic made"
    made = table("agent", "failed moves", "moves asked for", "share", title=f"Failed moves, {outcome}")
    for name, habits in result["agents"].items():
        failed, asked = habits["failed_moves"], habits["decisions"]
        made.add_row(name, f"{failed:,}", f"{asked:,}", _figure(failed / asked if asked else None, ".1%"))
    return made


def _each_against_baseline(result: Result) -> Table:
    made = table("agent", "WP", "ADP", title=f"Against {result['against']}, with 95% intervals over deals")
    for match in result["matches"]:
        made.add_row(match["agent"], _with_interval(match, "wp"), _with_interval(match, "adp"))
    return made


def _groups(result: Result) -> Table:
    made = table("group", "WP", "ADP", "", title="Groups, with 95% intervals over their runs")
    for group in result["groups"]:
        runs = group["no_interval"] or f"{len(group['runs'])} runs"
        made.add_row(group["name"], _with_interval(group, "wp"), _with_interval(group, "adp"), runs)
    for row in result["differences"]:
        verdict = row["no_interval"] or ("WP differs" if abs(row["wp"]) > row["wp_ci"] else "within noise")
        figures = _with_interval(row, "wp", is_difference=True), _with_interval(row, "adp")
        made.add_row(f"{row['group']} less {row['less']}", *figures, verdict)
    return made


def _cross_table(result: Result) -> Table:
    names, cells = [row["agent"] for row in result["ratings"]], {}
    for match in result["matches"]:
        cells[match["agent"], match["against"]] = match["wp"]
        cells[match["against"], match["agent"]] = 1 - match["wp"]
    widest = max(match["wp_ci"] or 0.5 for match in result["matches"])
    title = f"WP of the row against the column, each within ± {widest:.3f}"
    made = table("", *(str(place + 1) for place in range(len(names))), title=title)
    for place, name in enumerate(names, 1):
        made.add_row(f"{place} {name}", *(_figure(cells.get((name, other))) for other in names))
    return made


def _ratings(result: Result) -> Table:
    made = table("agent", "rating", "95% interval", title="Bradley-Terry ratings, Elo scale")
    for row in result["ratings"]:
        made.add_row(row["agent"], f"{row['rating']:+.0f}", f"{row['low']:+.0f} to {row['high']:+.0f}")
    return made


def _habits(result: Result) -> Table:
    headings = (
        *next(iter(result["agents"].values()))["roles"],
        "bombs a game",
        "WP after bomb",
        "ms a decision",
    )
    made = table("agent", *headings, title="WP and mean score by role, bombs and speed")
    for name, habits in result["agents"].items():
        roles = [f"{_figure(row['wp'])} {_figure(row['score'], '+.2f')}" for row in habits["roles"].values()]
        rest = [_figure(habits[key]) for key in ("bombs_per_game", "wp_after_bomb", "ms_per_decision")]
        made.add_row(name, *roles, *rest)
    return made


def _bids(result: Result) -> Table:
    headings = "bid", "times", "became landlord", "WP", "mean score"
    made = table("agent", *headings, title="Bids, and how they paid")
    for name, habits in result["agents"].items():
        for bid, row in habits["bids"].items():
            counts = f"{row['games']:,}", f"{row['became_landlord']:.0%}"
            made.add_row(name, bid, *counts, _figure(row["wp"]), _figure(row["score"], "+.2f"))
    return made
