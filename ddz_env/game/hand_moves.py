"""The legal moves of a hand outside any game."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import kernel
from ..errors import InputError
from ..kernel import PASS
from ..rules.cards import GUARDS, NUM_RANKS, parse_cards, rank_counts
from ..rules.moves import Move
from ..rules.options import RulesSpec
from .move_table import MoveTable, move_table
from .plays import Play, natural_moves, read_trick, typed_wild


def legal_moves(
    hand: str, to_beat: Move | str | None = None, rules: RulesSpec = "classic", *, wild: str | None = None
) -> list[Move]:
    """The moves that a hand may lead, or its replies to `to_beat` and the pass. `wild` is the wild rank."""
    table = move_table(rules)
    cards, wild_card = table.from_deck(parse_cards(hand)), typed_wild(table, wild)
    ids = _legal_ids(table, cards, read_trick(table, to_beat, wild_card), wild_card)
    return natural_moves(table, ids, cards, wild_card)


def _legal_ids(table: MoveTable, hand: int, trick: Play, wild: int) -> NDArray[np.int32]:
    ids = np.empty(len(table), np.int32)
    if not wild:
        return ids[: kernel.list_card_moves(table.record, hand, trick.action, ids, 0)]
    trick_class = kernel.bomb_class(table.record, *trick, wild)
    return ids[: kernel.list_readings(table.record, hand, wild, trick.action, trick_class, ids, 0)]


def action_mask(
    hands: str | ArrayLike,
    to_beat: Move | str | ArrayLike | None = None,
    rules: RulesSpec = "classic",
    *,
    wild: str | None = None,
) -> NDArray[np.int8]:
    """The action masks of any number of hands, for the card play, in plain NumPy.

    Args:
        hands: one hand as text, or counts by rank, `[..., 15]`.
        to_beat: None for a lead, one move, or action ids that broadcast to `[...]` (0 is a lead).
        wild: the wild rank of all the hands. A bomb that is given by its id then counts as a natural one.

    Returns:
        `[..., actions]`, 1 where the move is legal.
    """
    table = move_table(rules)
    counts = np.asarray(rank_counts(parse_cards(hands)) if isinstance(hands, str) else hands)
    if counts.dtype.kind not in "iu" or counts.shape[-1:] != (NUM_RANKS,):
        raise InputError(f"hands must be text or whole counts of shape [..., {NUM_RANKS}]")
    if ((counts < 0) | (counts > rank_counts(table.deck))).any():
        raise InputError("a hand has a negative count, or more copies of a card than the deck")
    named = to_beat is None or isinstance(to_beat, Move | str)
    wild_card = typed_wild(table, wild)
    trick = read_trick(table, to_beat if named else None, wild_card)  # type: ignore[arg-type]
    tricks = np.asarray(trick.action if named else to_beat)
    first_card = table.record["first_card"]
    is_card_move = tricks.dtype.kind in "iu" and (tricks >= first_card) & (tricks < len(table))
    if tricks.dtype.kind not in "iu" or not np.all(is_card_move | (tricks == PASS)):
        raise InputError("to_beat must hold the action ids of card moves, or 0 for a lead")

    cards, shape, rank = (table.record[field][: len(table)] for field in ("cards", "shape", "rank"))
    packed = (counts.astype(np.int64) << 4 * np.arange(NUM_RANKS)).sum(-1, keepdims=True)
    tricks = np.broadcast_to(tricks, counts.shape[:-1])[..., None]
    if wild_card:
        masks = np.zeros((*counts.shape[:-1], len(table)), np.int8)
        for at in np.ndindex(counts.shape[:-1]):
            masks[at][
                _legal_ids(table, packed[at].item(), Play(tricks[at].item(), trick.stars), wild_card)
            ] = 1
        return masks
    mask = ((packed | GUARDS) - cards) & GUARDS == GUARDS
    if tricks.any():
        ids = np.arange(len(table))
        outranks = (shape == shape[tricks]) & (rank > rank[tricks])
        mask &= (tricks == PASS) | outranks | ((ids >= table.record["first_bomb"]) & (ids > tricks))
    mask[..., :first_card] = False
    mask[..., PASS] = tricks[..., 0] != PASS
    return mask.view(np.int8)
