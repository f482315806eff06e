"""The action ids of a rule set."""

import threading
from functools import lru_cache
from weakref import WeakValueDictionary

import numpy as np

from .. import kernel
from ..errors import IllegalMoveError, InputError, whole_number
from ..kernel import CALL, MAX_BID, PASS
from ..rules.cards import DECK, NUM_RANKS, RANKS, THREES_AND_FOURS, format_cards, parse_cards, without
from ..rules.moves import Kind, Move, moves_of, shapes
from ..rules.notation import PASS_WORDS, normalise, typed_bid, typed_word
from ..rules.options import Rules, RulesSpec, has_new_words, load_rules

KEPT_TABLES = 8  # how many unused tables are cached; the options allow thousands, of up to 15 MB each
_WORDS = (Kind.CALL, Kind.GRAB, Kind.DOUBLE, Kind.SUPER_DOUBLE, Kind.REDOUBLE)  # from the id CALL on
_DOUBLINGS = {"none": kernel.NO_DOUBLING, "together": kernel.TOGETHER, "farmers_first": kernel.FARMERS_FIRST}


class MoveTable:
    """Every action of one rule set: `table[id]` is a `Move` and `table.id(move)` is its id."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.seats = rules, rules.players
        self.deck = DECK - THREES_AND_FOURS if rules.players == 2 else DECK
        self._shapes = shapes(rules)
        # Numba takes an array of one record far faster than the record, which matters in small calls.
        self.records = np.zeros(1, kernel.TABLE)
        self.record: np.void = self.records[0]
        self._first_card = CALL + len(_WORDS) if has_new_words(rules) else CALL
        cards = [0] * self._first_card
        for index, shape in enumerate(self._shapes):
            first = []
            for rank in range(NUM_RANKS):
                first.append(len(cards))
                if rank in shape.ranks:
                    cards += moves_of(shape, rank, rules)
                self.record["rank"][first[-1] : len(cards)] = rank
            self.record["shape"][first[0] : len(cards)] = index
            ranks = sum(1 << 4 * rank for rank in shape.ranks)
            row = (ranks, [*first, len(cards)], shape.width, shape.length, shape.kicker_width, shape.size)
            self.record["shapes"][index] = row
            if shape.kind is Kind.BOMB:
                self.record["first_bomb"] = first[0]
        self.record["cards"][: len(cards)] = cards
        self.record["num_actions"], self.record["num_shapes"] = len(cards), len(self._shapes)
        self.record["first_card"], self.record["redeal"] = self._first_card, rules.all_pass == "redeal"
        self.record["call_and_grab"] = rules.auction == "call_and_grab"
        self.record["doubling"], self.record["seats"] = _DOUBLINGS[rules.doubling], self.seats
        self.record["handicap"] = 1 if rules.players == 2 else 0
        for option in ("spring", "super_double", "bottom_after_doubling", "no_shuffle", "wild_cards"):
            self.record[option] = getattr(rules, option)

        self._id_of_cards = {packed: action for action, packed in enumerate(cards) if packed}
        if len(self._id_of_cards) != len(cards) - self._first_card:
            raise InputError("these rule options let one set of cards count as two different moves")
        # Moves are made on first use: most of the table is never played.
        self._moves: list[Move | None] = [None] * len(cards)
        self._id_of_text: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self._moves)

    def __getitem__(self, action: int) -> Move:
        if action < 0:
            raise IndexError(f"action ids start at 0, not {action}")
        return self._moves[action] or self._make(int(action))

    def __reduce__(self) -> tuple[object, ...]:
        return move_table, (self.rules,)

    def id(self, move: Move | str) -> int:
        """The action id of a `Move` or of typed text, which must be a move of this rule set.

        With wild cards, the id is that of the move which the cards stand for, so text must have its stars.
        """
        text = str(move) if isinstance(move, Move) else move
        if self.rules.wild_cards and isinstance(text, str) and "*" in text:
            if (action := self.id(text.replace("*", ""))) < self._first_card:
                raise IllegalMoveError(f"a star, as in {text!r:.60}, belongs only after a card")
            return action
        if isinstance(text, str) and text in self._id_of_text:
            return self._id_of_text[text]
        try:
            action = self._parse(text)
        except InputError as error:
            raise IllegalMoveError(str(error)) from None
        self._id_of_text[str(self[action])] = action
        return action

    def from_deck(self, cards: int) -> int:
        """Return the cards, or raise `InputError` if the deck of these rules lacks one of them."""
        if self.rules.players == 2 and (absent := without(cards, self.deck)):
            raise InputError(f"the deck for two players has no 3s or 4s, so no {format_cards(absent)}")
        return cards

    def _make(self, action: int) -> Move:
        if action <= MAX_BID:
            move = Move(Kind.BID if action else Kind.PASS, bid=action)
        elif action < self._first_card:
            move = Move(_WORDS[action - CALL])
        else:
            kind = self._shapes[self.record["shape"][action]].kind
            cards = format_cards(int(self.record["cards"][action]))
            move = Move(kind, cards, RANKS[self.record["rank"][action]])
        self._moves[action] = move
        self._id_of_text[str(move)] = action
        return move

    def _parse(self, text: str) -> int:
        words = normalise(text)
        if words in PASS_WORDS:
            return PASS
        if (bid := typed_bid(words)) is not None:
            return whole_number("a bid", bid, 1, MAX_BID)
        if word := typed_word(words):
            if self._first_card == CALL:
                raise InputError(f"{word} is not a move under the {self.rules.name} rules")
            return CALL + _WORDS.index(Kind(word))
        if words == "0":
            raise InputError("'0' may be a pass or a ten: write pass or T")
        cards = parse_cards(text)
        if cards not in self._id_of_cards:
            shown = format_cards(cards) or repr(text)
            raise InputError(f"{shown} is not a move under the {self.rules.name} rules")
        return self._id_of_cards[cards]


_tables: WeakValueDictionary[Rules, MoveTable] = WeakValueDictionary()
_building = threading.Lock()


@lru_cache(maxsize=KEPT_TABLES)
def _table_for(rules: Rules) -> MoveTable:
    """A rule set has one table for as long as anything uses it."""
    with _building:
        return _tables.get(rules) or _tables.setdefault(rules, MoveTable(rules))


def move_table(rules: RulesSpec = "classic") -> MoveTable:
    return _table_for(load_rules(rules))
