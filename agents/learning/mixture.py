"""Rule sets drawn at random, so that one policy learns every combination of the options."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ddz_env import InputError, Rules, load_rules
from ddz_env.rules.options import PRESETS

REDRAW_BATCHES = 4  # one of a run's drawn rule sets is replaced after so many batches
SAMPLED_ROUNDS = 6
# The probability of each value that differs from `classic`. Options that change good play most are the
# likeliest.
ODDS: dict[str, dict[object, float]] = {
    "no_shuffle": {True: 0.4},
    "wild_cards": {True: 0.25},
    "players": {2: 0.18},
    "triple_kickers": {"singles": 0.1, "pairs": 0.12, "none": 0.2},
    "four_kickers": {"singles": 0.1, "pairs": 0.1, "none": 0.2},
    "rocket_with_two": {False: 0.6},
    "both_jokers_as_kickers": {True: 0.25},
    "repeated_kickers": {False: 0.25},
    "fours_as_kickers": {True: 0.15},
    "shuttles": {True: 0.25},
    "spring": {True: 0.6},
    "all_pass": {"first_bidder": 0.3},
    "auction": {"call_and_grab": 0.5},
    "doubling": {"together": 0.35, "farmers_first": 0.25},
    "super_double": {True: 0.5},
    "bottom_after_doubling": {True: 0.35},
}
_FOR_TWO_PLAYERS = {"auction": "call_and_grab", "wild_cards": False, "doubling": "none"}
_WITHOUT_DOUBLING = {"super_double": False, "bottom_after_doubling": False}
EVERY_KIND = tuple(PRESETS.values())
"""The presets. Together they cover every auction, doubling and variant that `draw_rules` can give."""


def draw_rules(seed: int | Sequence[int]) -> Rules:
    """Draw each option independently, then reset those that the other options make meaningless."""
    rng = np.random.default_rng(seed)
    while True:
        options: dict[str, object] = {}
        for option, odds in ODDS.items():
            place = np.searchsorted(np.cumsum(list(odds.values())), rng.random())
            options |= {option: list(odds)[place]} if place < len(odds) else {}
        options |= _FOR_TWO_PLAYERS if options.get("players") == 2 else {}
        options |= _WITHOUT_DOUBLING if options.get("doubling", "none") == "none" else {}
        with suppress(InputError):  # draw again if fours are kickers but no move takes kickers
            return load_rules(options)


def sample_of_mixture(rule_sets: Sequence[Rules], drawn: int) -> list[Rules]:
    """A fixed list of rule sets, with the named and the random ones in the same proportion as in the run."""
    rounds = SAMPLED_ROUNDS if drawn else 1
    return [*rule_sets] * rounds + [draw_rules(seed) for seed in range(drawn * rounds)]


def drawn_rule_sets(count: int, seed: int, batches: int = 0) -> list[Rules]:
    """The random rule sets that a run plays after this many batches. They are replaced one at a time."""
    redraws = batches // REDRAW_BATCHES
    return [draw_rules([seed, place, (redraws + place) // count]) for place in range(count)]
