"""`ddz analyse`."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import tyro

from ddz_agents.advice import analyse_game, as_search, has_a_choice
from ddz_agents.arena.plots import plot_paths
from ddz_agents.search.analysis import DEALS, Decision
from ddz_agents.search.searcher import MAX_DEALS
from ddz_agents.specs.provenance import default_rules
from ddz_env import InputError, Move, Position, Rules, View, load_rules
from ddz_env.errors import whole_number
from ddz_env.files import prepare_output, write_together
from ddz_env.game.game import chosen_turns
from ddz_env.game.knowledge import ROLES, Knowledge
from ddz_env.game.logs import typed_role
from ddz_env.rules.options import rules_text, stored_rules

from ..reports import analysis_tables as report
from ..reports.dashboard import progress_bar
from ..reports.terminal import console, printable
from .flags import TRAINED_RULES, Flag, TrustCode, default, parse
from .position_flags import as_lines, naming_flags, read_fitting
from .replay import numbered_games

WORST = 3
Turns = list[tuple[View, Move]]


class _Subject(NamedTuple):
    """A game to analyse."""

    number: int
    title: str
    rules: Rules
    turns: Turns
    note: str  # It says which turns are left out, if any are.


@dataclass
class Analyse:
    """List how much win probability and how many points each decision lost.

    A decision is judged only on what its player could know.
    Give a record file, or else your own --hand and the --moves.
    """

    records: Annotated[tyro.conf.Positional[Path | None], default("none, with --hand")] = None
    """A record file, a folder of them such as the web table's, or a text file with one game on each line."""
    game: Annotated[int | None, default("all")] = None
    """Analyse only the game with this number, counting from 1."""
    role: Annotated[str | None, default("every role in a record, or the role that fits --hand")] = None
    """Whose decisions to analyse: landlord, farmer_down or farmer_up."""
    hand: Annotated[str | None, default("as in the record")] = None
    """Your cards before the first move or after the last. A landlord's hand includes the bottom."""
    moves: Annotated[tuple[str, ...], default("as in the record")] = ()
    """Every move, starting with the landlord's first and including passes, such as 33 55 pass.
    You may also give them as one comma-separated log, in which an empty field is a pass: "33,55,,2".
    A log may also name the seats and leave the passes out: "0,33;1,55;0,2"."""
    bottom: Annotated[str, default("not known")] = ""
    """The three bottom cards, with --hand."""
    bids: Annotated[tuple[str, ...], default("not known")] = ()
    """The bids and doublings in speaking order, with --hand. Add --bottom to analyse your bids too."""
    stake: Annotated[int | None, default("as in --bids")] = None
    """The stake that the auction reached, in place of --bids."""
    rules: Annotated[str | None, default(TRAINED_RULES)] = None
    """With --hand or a text file of games: a preset with any options, or a rules file."""
    wild: Annotated[str | None, default("none")] = None
    """The wild rank, with --hand and rules that have one. Quote a move that has a star: "5555*"."""
    handicap: Annotated[int | None, default("as in --bids")] = None
    """With --hand and two players, how many cards the farmer need not play."""
    agent: str = "pretrained"
    """The policy that plays out each guessed deal."""
    trust_code: TrustCode = False
    deals: int = DEALS
    """How many deals to guess for each decision. Four times as many halve the error bars."""
    worst: Annotated[int | None, default(WORST)] = None
    """How many of the worst mistakes to describe below the tables."""
    plot: Annotated[Path | None, default("none")] = None
    """Plot one game's win probabilities in this PNG file. A PDF and the data as CSV go beside it."""
    overwrite: Flag = False
    """Replace the files of --plot if they exist."""
    json: Flag = False
    """Print one JSON object in place of the tables."""


def main(args: Sequence[str]) -> None:
    options = parse(Analyse, args, "analyse")
    _refuse_idle_flags(options)
    deals = whole_number("deals", options.deals, 1, MAX_DEALS)
    worst = WORST if options.worst is None else whole_number("worst", options.worst, 0, 1000)
    games = _typed_game(options) if options.records is None else _recorded_games(options.records, options)
    first_games = list(islice(games, 2 if options.plot else 1))  # A bad file fails before the compiling.
    search = as_search(options.agent, options.trust_code)
    if options.plot:
        inputs = [Path(each) for each in (options.records, options.rules, search.policy.path) if each]
        _check_plot(options.plot, options.overwrite, len(first_games), inputs)
    with _json_games() if options.json else nullcontext() as print_json:
        for subject in chain(first_games, games):
            turns = [turn for turn in subject.turns if has_a_choice(turn[0])]
            decisions: list[Decision] = []
            with progress_bar(f"Game {subject.number}") as on_progress:
                for decision in analyse_game(turns, search, deals=deals):
                    decisions.append(decision)
                    on_progress(len(decisions) / len(turns))
            bids = [each for each in decisions if each.view.is_bidding]
            card_play = decisions[len(bids) :]
            if print_json:
                print_json(_as_json(subject, bids, card_play))
            else:
                _print_tables(subject, bids, card_play, worst)
            if options.plot:
                write_together(report.plot(card_play).files(options.plot), replace=options.overwrite)


def _print_tables(subject: _Subject, bids: list[Decision], card_play: list[Decision], worst: int) -> None:
    tables = [report.bids_table(bids)] if bids else []
    tables += [report.card_play_table(card_play)] if card_play else []
    mistakes = report.worst_mistakes(bids + card_play)
    summary = f"Mistakes (!): {len(mistakes)} in {len(bids + card_play)} decisions"
    summary += f", under {rules_text(subject.rules)} rules. {subject.note}"
    lines = map(report.describe_mistake, mistakes[:worst])
    console().print(subject.title, *tables, summary.rstrip(), *lines, "", sep="\n")


@contextmanager
def _json_games() -> Iterator[Callable[[dict[str, Any]], None]]:
    """Print each game as it is done. After an error the object is still closed, with `complete` false."""
    separators, is_complete = chain([""], repeat(", ")), False
    print('{"games": [', end="")
    try:
        yield lambda game: print(next(separators) + json.dumps(game), end="", flush=True)
        is_complete = True
    finally:
        print(f'], "complete": {json.dumps(is_complete)}}}', flush=True)


def _refuse_idle_flags(options: Analyse) -> None:
    if options.game is not None and options.records is None:
        raise InputError("--game has no effect without a record file")
    if options.overwrite and options.plot is None:
        raise InputError("--overwrite has no effect without --plot")
    if options.worst is not None and options.json:
        raise InputError("--worst has no effect with --json, which lists every mistake")


def _as_json(subject: _Subject, bids: list[Decision], card_play: list[Decision]) -> dict[str, Any]:
    return {
        "game": subject.number,
        "rules": stored_rules(subject.rules),
        "bids": list(map(report.decision_as_json, bids)),
        "decisions": list(map(report.decision_as_json, card_play)),
        "worst_turns": list(map(report.turn_number, report.worst_mistakes(card_play))),
    }


def _check_plot(path: Path, overwrite: bool, games: int, inputs: list[Path]) -> None:
    if games > 1:
        raise InputError("a plot shows one game: choose it with --game")
    if path.suffix.lower() != ".png" or not path.parent.is_dir():
        raise InputError(f"--plot takes a .png file in a folder that exists, not {path}")
    for each in plot_paths(path):
        prepare_output(each, overwrite, inputs, "name for --plot")


def _typed_game(options: Analyse) -> Iterator[_Subject]:
    if options.hand is None or not options.moves:
        raise InputError("give a record file, or your own --hand and the --moves")
    with naming_flags("rules"):
        rules = load_rules(options.rules or default_rules([options.agent]))
    position = Position(
        options.hand,
        moves=as_lines(options.moves),
        bids="\n".join(options.bids),
        bottom=options.bottom,
        rules=rules,
        wild=options.wild,
        handicap=options.handicap,
        stake=options.stake,
    )
    roles = ROLES[: rules.players] if options.role is None else [options.role]
    turns = read_fitting(position, rules, roles, Position.decisions)
    first, note = turns[0][0], ""
    if first.first_bidder is not None:
        # Every deal that fits the first view has the same auction, and gives this seat the same cards.
        earlier = first.sample(0).decisions()
        turns = [turn for turn in earlier if turn[0].is_bidding and turn[0].seat == first.seat] + turns
    elif options.bids:
        note = "To analyse your bids too, give --bottom and every bid and doubling."
    yield _Subject(1, _title("Your game", first), first.rules, turns, note)


def _title(name: str, game: Knowledge) -> str:
    return name + report.with_variant(game.wild, game.handicap, ", ")


def _recorded_games(path: Path, options: Analyse) -> Iterator[_Subject]:
    typed = options.hand, options.moves, options.bottom, options.bids, options.wild
    if any(typed) or options.handicap is not None or options.stake is not None:
        raise InputError("a record has its own cards, bids and moves: give either a record or --hand")
    roles = ROLES if options.role is None else [typed_role(options.role)]
    games = (
        (number, game)
        for number, game in numbered_games(path, options.game, options.rules)
        if roles[0] in ROLES[: game.rules.players]
    )
    if (first := next(games, None)) is None:
        raise InputError(f"--role: a game of two players has no {roles[0]}; its farmer is farmer_down")
    for number, game in chain([first], games):
        names = [
            f"{game.role_of(seat)} {printable(name)[:30]} (seat {seat})"
            for seat, name in enumerate(game.players)
        ]
        title = "; ".join([_title(f"Game {number}", game), *names * (game.landlord is not None)])
        # A game that stopped in the auction has no roles, so it has no turns for --role.
        seats = [
            seat for seat in range(game.rules.players) if not options.role or game.role_of(seat) in roles
        ]
        turns = [turn for turn in chosen_turns(game) if turn[0].seat in seats]
        unchosen = sum(view.seat in seats for view, _ in game.decisions()) - len(turns)
        note = f"Turns left out because the clock or auto-play took them: {unchosen}." if unchosen else ""
        yield _Subject(number, title, game.rules, turns, note)
