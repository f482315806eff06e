"""From the fields of a `Position` to a view, where the host is the referee."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from .. import kernel
from ..errors import Blaming, InputError
from ..rules.cards import HAND_SIZE, LANDLORD_SIZE, count_cards, parse_cards
from ..rules.moves import Kind, Move
from . import foreign, host_auction, logs, reader
from .candidates import accepted, candidates
from .game import View
from .knowledge import ROLES
from .move_table import move_table
from .plays import move_of_play, wild_of
from .position_reader import PositionReader, as_list, as_text, as_word
from .stand_ins import stand_in
from .views import HostedView


class HostedReader(PositionReader):
    """Takes the phase and the legal moves from `allowed`. The bids and the moves are trusted, not checked."""

    def candidates(self) -> list[Move]:
        return candidates(self.table, self.held, self.wild, self._may_play(), may_say=not self.has_cards)

    def _may_play(self) -> bool:
        """Whether the player may play cards. Before the first card, only a landlord with 20 cards may."""
        if self.has_cards:
            return True
        if (size := count_cards(self.held)) not in (HAND_SIZE, LANDLORD_SIZE):
            raise InputError(f"before the first card, a player must hold 17 or 20 cards, not {size}", "hand")
        return size == LANDLORD_SIZE and self.role != "bidder"

    @cached_property
    @Blaming("allowed")
    def _entries(self) -> Sequence[Any]:
        allowed = self.given.allowed
        if callable(allowed):
            return accepted(allowed, self.candidates())
        entries = logs.listed_moves(allowed) if isinstance(allowed, str) else as_list(allowed, "allowed")
        if not entries:
            raise InputError("it is empty: list a move, or the pass")
        if len(entries) > foreign.MAX_ENTRIES:
            raise InputError(f"it may have {foreign.MAX_ENTRIES:,} entries, not {len(entries):,}")
        if isinstance(allowed, str) and not entries[-1].strip():
            raise InputError("the last entry is empty: write pass, or remove the stray comma")
        return entries

    @Blaming("allowed")
    def _allowed_words(self) -> list[int]:
        """The ids of the allowed bids, or none if `allowed` has cards. A landlord's 2 or 3 is a card."""
        entries = self._entries
        if self.has_cards or (self._may_play() and not any(map(host_auction.named_word, entries))):
            return []
        return [host_auction.word_id(0 if entry in ("", [], ()) else as_word(entry)) for entry in entries]

    def _view_after(self, moves: list[str]) -> View:
        words = self._allowed_words()
        public = self._hosted_opening(words)
        log = self._record_on_trust(public, moves)
        table = self.table
        record, seat, held = reader.with_hand(table, public, self.hand)
        if words:
            stands_as = partial(host_auction.stand_in_word, table, public, allowed=set(words))
            allowed = {table[word]: words.index(word) for word in sorted(set(words), key=stands_as)}
        else:
            texts = [as_text(entry, "allowed") for entry in self._entries]
            allowed = foreign.allowed_cards(table, held, wild_of(public), texts)
        indices = () if callable(self.given.allowed) else tuple(allowed.values())
        return HostedView(table, record, seat, held, tuple(allowed), log, indices)

    def _hosted_opening(self, allowed: list[int]) -> np.void:
        """The record before the first card. `self.table` is changed to fit the host's auction."""
        given, role = self.given, self.role
        phase = host_auction.phase_of(allowed) if allowed else kernel.PLAYING
        with Blaming("bids"):
            said = [None if word is None else host_auction.word_id(word) for word in self._words()]
        rules = host_auction.fitting_rules(self.table.rules, given.rules is not None, allowed, said)
        self.table = self.table if rules is self.table.rules else move_table(rules)
        if phase is None:  # only a pass is allowed
            has_landlord = role in ROLES or given.bottom or self.wild or count_cards(self.held) > HAND_SIZE
            phase = kernel.DOUBLING if has_landlord and rules.players != 2 else kernel.BIDDING
        place = ROLES.index(role) if role in ROLES else 0 if kernel.REDOUBLE in allowed else None
        return self._opening_on_trust(said, phase, place)

    def _record_on_trust(self, public: np.void, moves: list[str]) -> list[Move]:
        """Record the card play, and return the real move behind each entry of the history."""
        table, wild = self.table, wild_of(public)
        if not self.is_summary:
            log = foreign.record_on_trust(table, public, moves)
            self._check_turn(public)
            return log
        with Blaming("to_beat"):
            trick = foreign.read_move(table, as_text(self.given.to_beat, "to_beat"), wild)
            table.from_deck(parse_cards(trick.cards))
            recorded = move_of_play(table, stand_in(table, trick, wild), wild)
        self._summarise(public, str(recorded), parse_cards(trick.cards) if trick.kind is Kind.FOREIGN else 0)
        return [trick, table[kernel.PASS]][: public["history_length"]]
