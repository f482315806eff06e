"""What the bridges to other projects share."""

import importlib
import random
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
from numpy.random import mtrand

from ddz_env import InputError, Rules, View
from ddz_env.rules.cards import BOTTOM_SIZE, format_cards, parse_cards, without
from ddz_env.rules.options import MOVE_OPTIONS, PRESETS

from ..chance import position_seed
from ..system.processes import SAFE_PATH, environment

Item = TypeVar("Item")
_GLOBAL_GENERATORS = threading.Lock()


def import_peer(module: str) -> Any:
    try:
        # Importing rlcard.agents runs `pip freeze`, which must not import from the working folder.
        with environment({SAFE_PATH: "1"}):
            return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"this agent needs the peers extra ({error}): pip install '.[peers]' in the checkout"
        ) from None
    except subprocess.CalledProcessError:  # rlcard.agents runs `pip freeze` as it is imported
        raise InputError(f"{module} needs pip in this environment: python -m ensurepip") from None


def require_rules(who: str, rules: Rules, name: str) -> None:
    if rules.wild_cards:
        raise InputError(f"{who} knows no wild cards: choose another agent, or --rules {name}")
    if rules.players != PRESETS[name].players:
        raise InputError(f"{who} knows no game for two players: choose another agent, or --rules {name}")
    if rules.name != name:
        raise InputError(f"{who} knows only the {name} rules, not {rules.name}: add --rules {name}")


def require_moves(who: str, rules: Rules, name: str) -> None:
    """Refuse rules whose card moves differ from the preset's. Any auction and any scoring will do."""
    options = (*MOVE_OPTIONS, "wild_cards", "players")
    if any(getattr(rules, option) != getattr(PRESETS[name], option) for option in options):
        require_rules(who, rules, name)


def from_landlord(view: View, by_seat: Sequence[Item]) -> list[Item]:
    return [by_seat[((view.landlord or 0) + place) % 3] for place in range(3)]


def unplayed_bottom(view: View) -> str:
    return format_cards(without(parse_cards(view.bottom), parse_cards(view.played[view.landlord or 0])))


def whole_bottom(bottom_left: str, landlord_played: str) -> str:
    """Rebuild the three bottom cards from the unplayed ones, which are all that RLCard and DouZero show."""
    spent = sorted(landlord_played, key=lambda card: card not in bottom_left)
    # RLCard hides both fives of a bottom 55K once one five is played. So if the landlord has played fewer
    # cards than are missing, the played cards are repeated.
    return bottom_left + "".join(spent * BOTTOM_SIZE)[: BOTTOM_SIZE - len(bottom_left)]


@contextmanager
def seeded_by(view: View) -> Iterator[None]:
    """Seed the global random generators from the position, since other projects' agents draw from them."""
    with _GLOBAL_GENERATORS:
        numpy_before, python_before = mtrand.get_bit_generator(), random.getstate()
        seed = position_seed(view)
        mtrand.set_bit_generator(np.random.SFC64(seed))
        random.seed(seed)
        try:
            yield
        finally:
            mtrand.set_bit_generator(numpy_before)
            random.setstate(python_before)
