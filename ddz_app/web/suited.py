"""A game with suits on its cards. They are drawn apart from the deal, so they give nothing away."""

from dataclasses import dataclass
from random import SystemRandom

from ddz_env import Game, Move
from ddz_env.deck import CARD_NAMES, cards_of, take_cards

from .connection import Refused


@dataclass(frozen=True)
class Turn:
    seat: int
    move: Move
    cards: list[int]


class SuitedGame:
    def __init__(self, game: Game) -> None:
        self.game = game
        self._deal()

    def _deal(self) -> None:
        deck = SystemRandom().sample(range(len(CARD_NAMES)), len(CARD_NAMES))
        self.hands = [take_cards(hand, deck) for hand in self.game.hands]
        self.dealt, self.bottom = [list(hand) for hand in self.hands], deck
        self.turns: list[Turn] = []

    def move_of(self, cards: list[int]) -> str:
        """The ranks of cards that the seat to act picked."""
        if len(set(cards) & set(self.hands[self.game.turn])) != len(cards):
            raise Refused("not_held", "those are not all different cards of your hand")
        return cards_of(cards)

    def play(self, move: Move, cards: list[int] | None = None) -> Turn:
        """Make the move with the chosen cards, or with any that fit."""
        game = self.game
        seat, was_bidding, redeals = game.turn, game.is_bidding, game.redeals
        game.play(move)
        turn = Turn(seat, move, take_cards(move.cards, list(self.hands[seat])) if cards is None else cards)
        self.hands[seat] = [card for card in self.hands[seat] if card not in turn.cards]
        self.turns.append(turn)
        if game.redeals > redeals:
            self._deal()
        elif was_bidding and not game.is_bidding:
            self.hands[game.turn][:0] = self.bottom  # in front, so a robot plays the known cards first
        return turn
