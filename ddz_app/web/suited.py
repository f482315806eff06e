"""A game whose cards have suits. The suits are drawn independently of the deal, so they reveal nothing."""

from dataclasses import dataclass
from random import Random, SystemRandom

from ddz_env import Game, Kind, Move, View
from ddz_env.game.game import rewind
from ddz_env.rules.deck import CARD_NAMES, cards_of, take_cards

from .connection import Refused


@dataclass(frozen=True)
class Turn:
    seat: int
    move: Move
    cards: list[int]
    phase: str
    hands: list[list[int]]  # The hands before this turn.
    declined: str | None


def declined_by(move: Move, before: Game | View) -> str | None:
    """The call, grab or double that this move declines, or None if the move is no such pass."""
    if not before.is_bidding or move.kind is not Kind.PASS:
        return None
    offered = before.legal_moves()[1]
    return None if offered.bid else offered.kind


class SuitedGame:
    def __init__(self, game: Game, shuffled: bool = True) -> None:
        """`game` must be at its first turn. Unless `shuffled`, the same game always gets the same suits."""
        self.game, self._rng = game, SystemRandom() if shuffled else Random(0)
        self._deal()

    @classmethod
    def replayed(cls, game: Game, turns: int | None = None) -> "SuitedGame":
        """Replay a game up to its latest turn, or only its first `turns` turns."""
        start, moves = rewind(game)
        suited = cls(start)
        for move in moves[:turns]:
            suited.play(move)
        start.unchosen = {turn for turn in game.unchosen if turn < len(suited.turns)}
        return suited

    def _deal(self) -> None:
        game, deck = self.game, self._rng.sample(range(len(CARD_NAMES)), len(CARD_NAMES))
        self.hands = [take_cards(hand, deck) for hand in game.hands]
        self.bottom = take_cards(game.bottom, list(self.hands[0]))  # Empty until the bottom is shown.
        self._undealt = deck  # With two players, this includes the nine cards that are set aside.
        self.turns: list[Turn] = []

    def move_of(self, cards: list[int]) -> str:
        """The ranks of cards that the seat to act picked."""
        if len(set(cards) & set(self.hands[self.game.turn])) != len(cards):
            raise Refused("not_held", "those are not all different cards of your hand")
        return cards_of(cards)

    def play(self, move: Move, cards: list[int] | None = None) -> Turn:
        """Make the move with the chosen cards, or with any that fit."""
        game = self.game
        seat, phase, redeals, bottom = game.turn, game.phase, game.redeals, game.bottom
        declined = declined_by(move, game)
        game.play(move)
        cards = take_cards(move.cards, list(self.hands[seat])) if cards is None else cards
        turn = Turn(seat, move, cards, phase, self.hands, declined)
        self.hands = [[card for card in hand if card not in cards] for hand in self.hands]
        self.turns.append(turn)
        if game.redeals > redeals:
            game.unchosen.clear()
            self._deal()
        elif game.bottom != bottom and game.landlord is not None:
            self.bottom = take_cards(game.bottom, self._undealt)
            self.hands[game.landlord][:0] = self.bottom  # In front, so a robot plays the shown cards first.
        return turn
