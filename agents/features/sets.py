"""The feature layouts that stored policies name. Never change a block: add one, under a new name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ddz_env import BatchedEnv, Rules
from ddz_env.envs.batched import state_records
from ddz_env.rules.options import has_new_words

from . import actor, auction, clues, critic, encoding, handicap, order, wild
from .block import Block, Games, Sizes, Start, Turns
from .positions import Positions
from .third_seat import publics_of_three, states_of_three


class OpenHands(NamedTuple):
    """What the critic is told about `n` games."""

    features: NDArray[np.int8]  # [n, critic_size]
    places: NDArray[np.int64]  # [n, 3], where each seat stands among the hands


@dataclass(frozen=True)
class FeatureSet:
    name: str
    blocks: tuple[Block, ...]

    def __reduce__(self) -> tuple[object, ...]:
        """A copy is the same layout: blocks are compared by identity, and they hold compiled code."""
        return _feature_set, (self.name,)

    @cached_property
    def sizes(self) -> Sizes:
        return _total_sizes(self.blocks)

    @cached_property
    def starts(self) -> dict[Block, Start]:
        has = RISKS in self.blocks, WILDS in self.blocks
        return {block: Start(*_total_sizes(self.blocks[:at]), *has) for at, block in enumerate(self.blocks)}

    def encode(self, positions: Positions) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """Features of the positions, `[n, sizes.state]`, and of their legal moves, `[m, sizes.move]`."""
        states = np.zeros((len(positions), self.sizes.state), np.int8)
        moves = np.zeros((len(positions.legal), self.sizes.move), np.int8)
        tables, publics, hands, legal, offsets, cards = positions.arrays()
        of_three = publics_of_three(publics) if positions.table.rules.players == 2 else publics
        turns = Turns(tables, of_three, hands, legal, offsets, cards, publics)
        for block, start in self.starts.items():
            if block.put_for_actor:
                block.put_for_actor(states, moves, start, turns)
        return states, moves

    def encode_states(self, positions: Positions) -> NDArray[np.int8]:
        no_moves = positions.legal[:0], np.zeros_like(positions.offsets)
        return self.encode(Positions(positions.table, positions.publics, positions.hands, *no_moves))[0]

    def encode_open_hands(self, envs: BatchedEnv) -> OpenHands:
        features, states = np.zeros((envs.num_games, self.sizes.critic), np.int8), state_records(envs)
        of_three = states_of_three(states) if envs.table.rules.players == 2 else states
        games = Games(envs.table.records, of_three, states)
        for block, start in self.starts.items():
            if block.put_for_critic:
                block.put_for_critic(features, start, games)
        return OpenHands(features, critic.places_of_seats(states))

    def with_blocks(self, *blocks: Block) -> "FeatureSet":
        """The smallest layout that has these blocks too."""
        wanted = {*self.blocks, *blocks}
        return min(
            (each for each in FEATURE_SETS.values() if wanted <= {*each.blocks}), key=lambda each: each.sizes
        )

    def columns_of(self, other: "FeatureSet", field: str) -> NDArray[np.int64]:
        """Where a smaller layout's columns of one field of `Sizes` lie in this one."""
        spans = [(getattr(self.starts[block], field), getattr(block.sizes, field)) for block in other.blocks]
        return np.concatenate([start + np.arange(size) for start, size in spans])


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
# The functions of the basics fill this block too, since both need each hand's splits.
RISKS = Block(
    "risks",
    Sizes(actor.RISK_STATE.size, actor.RISK_MOVE.size, critic.RISK_CRITIC.size),
    {"CLUES": clues.CLUES, "RISK_STATE": actor.RISK_STATE, "RISK_MOVE": actor.RISK_MOVE},
)
AUCTION, WILDS, HANDICAP = auction.BLOCK, wild.BLOCK, handicap.BLOCK
# A new block goes at the end of this list.
OPTIONAL_BLOCKS = (AUCTION, order.BLOCK, WILDS, HANDICAP)
BLOCKS = (BASICS, RISKS, *OPTIONAL_BLOCKS)
_BASES = {"ddz-1": (BASICS,), "ddz-2": (BASICS, RISKS)}
_SUFFIXES = ", ".join(f"+{block.name}" for block in OPTIONAL_BLOCKS)
LAYOUT_CHOICES = f"{' or '.join(_BASES)}, then any of {_SUFFIXES}, in that order"
FEATURE_SETS = {
    (name := "+".join([base, *(block.name for block in added)])): FeatureSet(name, (*blocks, *added))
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
