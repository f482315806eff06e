"""The feature layouts that stored policies name. Never change a block: add one, under a new name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ddz_env import Rules
from ddz_env.game.move_table import MoveTable
from ddz_env.rules.options import has_new_words

from . import actor, auction, clues, critic, encoding, handicap, numeric, options, order, wild
from .assumptions import Assumptions, assumptions_under
from .block import Block, Games, Row, Sizes, Start, Turns
from .dropped import DROPPED, keep_spans, spans_of
from .positions import Positions
from .third_seat import publics_of_three, states_of_three


class OpenHands(NamedTuple):
    """The critic's features of `n` games."""

    features: NDArray[np.int8]  # [n, critic_size]
    places: NDArray[np.int64]  # [n, 3] the index of each seat's hand among the hands in `features`


@dataclass(frozen=True)
class FeatureSet:
    name: str
    blocks: tuple[Block, ...]
    is_lean: bool = False
    """Whether it is based on `ddz-3`, which lacks the `DROPPED` columns.

    Its hand plans and risk estimates also depend on the rule set. The other layouts use fixed
    `Assumptions`.
    """

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle by name, since blocks are compared by identity and hold compiled code."""
        return _feature_set, (self.name,)

    @cached_property
    def kept(self) -> dict[str, NDArray[np.int64]]:
        """For each field of `Sizes`, which of the blocks' columns the layout has."""
        return {
            field: np.setdiff1d(np.arange(size), DROPPED[field] if self.is_lean else [])
            for field, size in _total_sizes(self.blocks)._asdict().items()
        }

    @cached_property
    def sizes(self) -> Sizes:
        return Sizes(*map(len, self.kept.values()))

    @cached_property
    def starts(self) -> dict[Block, Start]:
        """Where each block lies before any column is dropped."""
        has = RISKS in self.blocks, NUMERIC in self.blocks, WILDS in self.blocks
        return {block: Start(*_total_sizes(self.blocks[:at]), *has) for at, block in enumerate(self.blocks)}

    def encode(self, positions: Positions) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """Features of the positions, `[n, sizes.state]`, and of their legal moves, `[m, sizes.move]`."""
        under, (state_size, move_size, _) = _under(self, positions.table.rules), self._full_sizes
        states = np.zeros((len(positions), state_size), np.int8)
        moves = np.zeros((len(positions.legal), move_size), np.int8)
        tables, publics, hands, legal, offsets, cards = positions.arrays()
        of_three = publics_of_three(publics) if positions.table.rules.players == 2 else publics
        turns = Turns(tables, of_three, hands, legal, offsets, cards, publics, under.assumed)
        for block, start in under.starts.items():
            if block.put_for_actor:
                block.put_for_actor(states, moves, start, turns)
            elif block is OPTIONS:
                states[:, start.state : start.state + block.sizes.state] = under.options
        if self.is_lean:
            return keep_spans(states, self.spans["state"]), keep_spans(moves, self.spans["move"])
        return states, moves

    def encode_states(self, positions: Positions) -> NDArray[np.int8]:
        no_moves = positions.legal[:0], np.zeros_like(positions.offsets)
        return self.encode(Positions(positions.table, positions.publics, positions.hands, *no_moves))[0]

    def encode_open_hands(self, table: MoveTable, states: np.ndarray) -> OpenHands:
        """The critic's features of the games in `states`, an array of `kernel.STATE` records."""
        features = np.zeros((len(states), self.sizes.critic), np.int8)
        of_three = states_of_three(states) if table.rules.players == 2 else states
        under = _under(self, table.rules)
        games = Games(table.records, of_three, states, under.assumed)
        for block, start in under.starts.items():
            if block.put_for_critic:
                block.put_for_critic(features, start, games)
            elif block is OPTIONS:
                features[:, start.critic : start.critic + block.sizes.critic] = under.options
        return OpenHands(features, critic.places_of_seats(states))

    def blocks_under(self, rule_sets: Sequence[Rules]) -> list[Block]:
        """The blocks to fill under these rule sets.

        `WILDS` is left out unless a rule set has wild cards, and `HANDICAP` unless one has two players. The
        columns of a block that is left out stay zero.
        """
        unused = {WILDS, HANDICAP}.difference(needed_blocks(rule_sets, bidding=False))
        return [block for block in self.blocks if block not in unused]

    def with_blocks(self, *blocks: Block) -> "FeatureSet":
        """The smallest layout that has this one's columns, unchanged, and these blocks too."""
        wanted = {*self.blocks, *blocks}
        same_kind = (each for each in FEATURE_SETS.values() if each.is_lean == self.is_lean)
        return min((each for each in same_kind if wanted <= {*each.blocks}), key=lambda each: each.sizes)

    def columns_of(self, other: "FeatureSet", field: str) -> NDArray[np.int64]:
        """The index in this layout of each of `other`'s columns. `field` is "state", "move" or "critic".

        This layout must contain `other`, as the result of `other.with_blocks(...)` does.
        """
        spans = [(getattr(self.starts[block], field), getattr(block.sizes, field)) for block in other.blocks]
        columns = np.concatenate([start + np.arange(size) for start, size in spans])
        return np.searchsorted(self.kept[field], columns[other.kept[field]])

    @cached_property
    def spans(self) -> dict[str, NDArray[np.int64]]:
        return {field: spans_of(columns) for field, columns in self.kept.items()}

    @cached_property
    def _full_sizes(self) -> Sizes:
        return _total_sizes(self.blocks)


class _UnderRules(NamedTuple):
    starts: dict[Block, Start]
    assumed: Assumptions
    options: Row


@lru_cache(maxsize=64)
def _under(layout: FeatureSet, rules: Rules) -> _UnderRules:
    starts = {block: layout.starts[block] for block in layout.blocks_under([rules])}
    return _UnderRules(
        starts, assumptions_under(rules) if layout.is_lean else Assumptions(), options.columns_under(rules)
    )


def _feature_set(name: str) -> FeatureSet:
    return FEATURE_SETS[name]


def _total_sizes(blocks: Sequence[Block]) -> Sizes:
    return Sizes(*map(sum, zip(*(block.sizes for block in blocks), strict=True)))


BASICS = Block(
    "basics",
    Sizes(actor.STATE.size, actor.MOVE.size, critic.CRITIC.size),
    {"ACTION": encoding.ACTION, "OUTLOOK": encoding.OUTLOOK, "STATE": actor.STATE, "MOVE": actor.MOVE},
    actor.put_for_actor,
    critic.put_for_critic,
)
# The functions of `BASICS` also fill `RISKS` and `NUMERIC`. All three need the ways to split each hand into
# chains (see `plan.py`), so those are listed only once.
RISKS = Block(
    "risks",
    Sizes(actor.RISK_STATE.size, actor.RISK_MOVE.size, critic.RISK_CRITIC.size),
    {"CLUES": clues.CLUES, "RISK_STATE": actor.RISK_STATE, "RISK_MOVE": actor.RISK_MOVE},
)
NUMERIC = Block(
    "numeric",
    Sizes(numeric.STATE.size, numeric.MOVE.size),
    {
        "PROSPECTS": numeric.PROSPECTS,
        "OTHER_SEAT": numeric.OTHER_SEAT,
        "CARDS_LEFT": numeric.CARDS_LEFT,
        "NUMERIC_STATE": numeric.STATE,
        "NUMERIC_MOVE": numeric.MOVE,
    },
)
OPTIONS, AUCTION, WILDS, HANDICAP = options.BLOCK, auction.BLOCK, wild.BLOCK, handicap.BLOCK
# A new block goes at the end of this list.
OPTIONAL_BLOCKS = (AUCTION, order.BLOCK, WILDS, HANDICAP)
BLOCKS = (BASICS, RISKS, NUMERIC, OPTIONS, *OPTIONAL_BLOCKS)
# `ddz-2+3` keeps every column of `ddz-2`, and appends the blocks that are new in `ddz-3`. So an older policy
# can be given the new inputs, and still use its weights.
_BASES = {"ddz-1": BLOCKS[:1], "ddz-2": BLOCKS[:2], "ddz-2+3": BLOCKS[:4], "ddz-3": BLOCKS[:4]}
_SUFFIXES = ", ".join(f"+{block.name}" for block in OPTIONAL_BLOCKS)
LAYOUT_CHOICES = f"one of {', '.join(_BASES)}, then any of {_SUFFIXES}, in that order"
FEATURE_SETS = {
    (name := "+".join([base, *(block.name for block in added)])): FeatureSet(
        name, (*blocks, *added), base == "ddz-3"
    )
    for base, blocks in _BASES.items()
    for count in range(len(OPTIONAL_BLOCKS) + 1)
    for added in combinations(OPTIONAL_BLOCKS, count)
}


def needed_blocks(rule_sets: Sequence[Rules], bidding: bool) -> list[Block]:
    """The blocks without which a network could not learn these rule sets, with or without their auctions."""
    needs = {
        AUCTION: bidding and any(map(has_new_words, rule_sets)),
        WILDS: any(rules.wild_cards for rules in rule_sets),
        HANDICAP: any(rules.players == 2 for rules in rule_sets),
    }
    return [block for block, is_needed in needs.items() if is_needed]
