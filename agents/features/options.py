"""The rule options as features, so that one network can play under all of them.

`wild_cards` and `players` have no column here, since the blocks `+wild` and `+handicap` show them.
"""

from functools import lru_cache

import numpy as np

from ddz_env import Rules
from ddz_env.game.layout import Field, Layout

from .block import Block, Row, Sizes

# Each column is 1 where its option has one of these values, so all are 0 under `classic`.
COLUMNS: dict[str, tuple[str, tuple[object, ...]]] = {
    "no_shuffle": ("no_shuffle", (True,)),
    "no_triple_with_single": ("triple_kickers", ("pairs", "none")),
    "no_triple_with_pair": ("triple_kickers", ("singles", "none")),
    "no_four_with_singles": ("four_kickers", ("pairs", "none")),
    "no_four_with_pairs": ("four_kickers", ("singles", "none")),
    "no_rocket_with_two": ("rocket_with_two", (False,)),
    "both_jokers_as_kickers": ("both_jokers_as_kickers", (True,)),
    "no_repeated_kickers": ("repeated_kickers", (False,)),
    "fours_as_kickers": ("fours_as_kickers", (True,)),
    "shuttles": ("shuttles", (True,)),
    "spring": ("spring", (True,)),
    "first_bidder": ("all_pass", ("first_bidder",)),
    "call_and_grab": ("auction", ("call_and_grab",)),
    "doubling_together": ("doubling", ("together",)),
    "farmers_double_first": ("doubling", ("farmers_first",)),
    "super_double": ("super_double", (True,)),
    "bottom_after_doubling": ("bottom_after_doubling", (True,)),
}
OPTIONS = Layout(
    **{
        name: Field(1, f"{option} is {' or '.join(map(str, values)).lower()}")
        for name, (option, values) in COLUMNS.items()
    }
)


@lru_cache(maxsize=64)
def columns_under(rules: Rules) -> Row:
    return np.array([getattr(rules, option) in values for option, values in COLUMNS.values()], np.int8)


BLOCK = Block("options", Sizes(state=OPTIONS.size, critic=OPTIONS.size), {"OPTION": OPTIONS})
