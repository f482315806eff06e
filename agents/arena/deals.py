"""The deals of a match: numbered from a seed, or read from DouZero's or AlphaDou's `eval_data.pkl`."""

import pickle
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn

from ddz_env import Game, InputError, Rules
from ddz_env.errors import whole_number
from ddz_env.rules.cards import HAND_SIZE
from ddz_env.rules.options import rules_text

from ..bridges.douzero import DEAL_KEYS, cards_from_codes

MAX_DEALS = 1 << 30
CHUNK = 250  # deals played at once, whatever the number of workers
CHECK_SEED = (1 << 32) - 1  # the seed of the trainer's own checks; an evaluation may not use it
MAX_DEAL_FILE_BYTES = 256 << 20
BIDDING_KEYS = ("first", "second", "third", "three_landlord_cards")

# The hands, starting with the landlord's or the first bidder's; then the bottom cards.
DealtCards = tuple[list[str], str]


@dataclass(frozen=True)
class Deals:
    count: int
    rules: Rules
    bidding: bool
    seed: int = 0
    fixed: Mapping[int, DealtCards] | None = None
    first: int = 0  # the first deal's number

    def __post_init__(self) -> None:
        whole_number("deals", self.count, 1, MAX_DEALS)
        for hands, _ in (self.fixed or {}).values():
            if len(hands) != self.rules.players:
                raise InputError(
                    f"a deal file has {len(hands)} hands to a deal, and the {rules_text(self.rules)} rules "
                    f"have {self.rules.players} players: leave out --deal-file"
                )
            if self.bidding and len(hands[0]) != HAND_SIZE:
                raise InputError("the deal file's deals already have a landlord: add --no-bidding")
            if not self.bidding and len(hands[0]) == HAND_SIZE:
                raise InputError("the deal file holds deals for bidding: leave out --no-bidding")

    def chunks(self) -> Iterator[range]:
        numbers = range(self.first, self.first + self.count)
        return (numbers[at : at + CHUNK] for at in range(0, self.count, CHUNK))

    def game(self, number: int) -> Game:
        if self.fixed is not None:
            seed, wild = self._seed_of(number), None
            if self.rules.wild_cards and not self.bidding:  # a deal file has no wild rank, so draw one
                wild = Game.deal(seed, self.rules, bidding=False).wild
            return Game.from_hands(*self.fixed[number], self.rules, seed=seed, wild=wild)
        return Game.deal(self._seed_of(number), self.rules, self.bidding)

    def describe(self, number: int) -> str:
        """Text with which a user can play this deal again."""
        if self.fixed is not None:
            return f"deal {number} of the file ({' '.join(self.fixed[number][0])})"
        seed = self._seed_of(number)
        return f"deal {number}, Game.deal({seed}, {rules_text(self.rules)!r}, bidding={self.bidding})"

    def only(self, numbers: range) -> "Deals":
        """The same deals, but with only the fixed hands of these numbers, to send to a worker."""
        if self.fixed is None:
            return self
        return replace(self, fixed={number: self.fixed[number] for number in numbers})

    def _seed_of(self, number: int) -> int:
        return self.seed << 32 | number


def benchmark_seed(seed: int) -> int:
    return whole_number("seed", seed, 0, CHECK_SEED - 1)


class _PlainData(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(
            f"it asks for {module}.{name}, and only lists, dicts and numbers are allowed"
        )


def read_deal_file(path: Path) -> dict[int, DealtCards]:
    if path.stat().st_size > MAX_DEAL_FILE_BYTES:
        raise InputError(f"{path}: a deal file may hold 256 MB at most")
    with path.open("rb") as file:
        try:
            rows = _PlainData(file).load()
        except Exception as error:  # a damaged pickle can raise nearly anything
            raise InputError(f"{path}: not a plain pickle of deals: {error}") from None
    if not isinstance(rows, list) or not rows:
        raise InputError(f"{path}: expected a list of one or more deals")
    return {number: _hands(row, f"{path}, deal {number}") for number, row in enumerate(rows)}


def _hands(row: Any, source: str) -> DealtCards:
    keys = BIDDING_KEYS if isinstance(row, dict) and BIDDING_KEYS[0] in row else DEAL_KEYS
    if not isinstance(row, dict) or not all(isinstance(row.get(key), list) for key in keys):
        raise InputError(
            f"{source}: expected lists of cards under {', '.join(DEAL_KEYS)}, or {', '.join(BIDDING_KEYS)}"
        )
    try:
        *hands, bottom = (cards_from_codes(row[key]) for key in keys)
        if Game.from_hands(hands, bottom).is_bidding != (keys is BIDDING_KEYS):
            raise InputError("a landlord holds 20 cards, and a first bidder 17")
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return hands, bottom
