"""The `rgb_array` rendering. The rules have no suits, so the cards show none."""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from ..game.game import Game
from ..rules.cards import BOTTOM_SIZE
from .captions import headline, latest_turns

WIDTH, HEIGHT, OVERSAMPLE = 960, 540, 2
CARD_WIDTH, CARD_HEIGHT, CARD_STEP = 56, 80, 25
FELT, PANEL, ACTIVE = "#0f4d36", "#14603f", "#1c7a50"
GOLD, CHALK, INK, RED = "#f2c85b", "#e8f1ea", "#20242b", "#c5302c"


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * OVERSAMPLE)


class _Canvas:
    def __init__(self) -> None:
        self.image = Image.new("RGB", (WIDTH * OVERSAMPLE, HEIGHT * OVERSAMPLE), FELT)
        self._pen = ImageDraw.Draw(self.image)

    def box(
        self, x: float, y: float, width: float, height: float, fill: str, outline: str | None = None
    ) -> None:
        corners = [each * OVERSAMPLE for each in (x, y, x + width, y + height)]
        self._pen.rounded_rectangle(corners, 7 * OVERSAMPLE, fill, outline, OVERSAMPLE)

    def text(self, x: float, y: float, words: str, size: int, colour: str, anchor: str = "lm") -> None:
        self._pen.text((x * OVERSAMPLE, y * OVERSAMPLE), words, colour, _font(size), anchor)

    def cards(self, x: float, y: float, cards: str, wild: str | None, step: float = CARD_STEP) -> None:
        """Draw a fan of cards, highest first. `?` is face down; a wild is gold, with the rank it plays."""
        cards_and_stars = re.findall(r"(.)(\*?)", cards)
        for at, (card, star) in enumerate(reversed(cards_and_stars)):
            left = x + at * step
            rank, colour = card.replace("T", "10"), RED if card in "A2R" else INK
            face = "#8c2a2a" if card == "?" else GOLD if star or card == wild else "#fdfbf4"
            self.box(left, y, CARD_WIDTH, CARD_HEIGHT, face, "#9aa39c")
            if card not in "?BR" and (step > CARD_WIDTH or at == len(cards_and_stars) - 1):
                self.text(left + 31, y + 52, rank, 32, colour, "mm")
            if card == "?":
                self.box(left + 6, y + 6, CARD_WIDTH - 12, CARD_HEIGHT - 12, "#a83a35", GOLD)
            elif card in "BR":
                for line, letter in enumerate("JOKER"):
                    self.text(left + 12, y + 12 + 14 * line, letter, 14, colour, "mm")
            else:
                self.text(left + 13, y + 16, rank, 19, colour, "mm")


def draw(game: Game) -> NDArray[np.uint8]:
    """The game as an RGB image, `[HEIGHT, WIDTH, 3]`."""
    canvas = _Canvas()
    canvas.text(28, 42, "Dou Dizhu", 30, GOLD)
    canvas.text(28, 76, headline(game).capitalize(), 18, CHALK)
    canvas.text(WIDTH - 224, 56, "Bottom", 16, CHALK, "rm")
    canvas.cards(WIDTH - 208, 16, game.bottom or "?" * BOTTOM_SIZE, game.wild, CARD_WIDTH + 6)
    for seat, (hand, latest) in enumerate(zip(game.hands, latest_turns(game), strict=True)):
        top = 112 + 140 * seat
        active = seat == (game.winner if game.is_over else game.turn)
        canvas.box(16, top, WIDTH - 32, 130, ACTIVE if active else PANEL, GOLD if active else None)
        score = f"{game.scores[seat]:+}" if game.is_over else None
        title = "   ".join(filter(None, [f"player_{seat}", game.role_of(seat), f"{len(hand)} left", score]))
        canvas.text(32, top + 20, title, 17, GOLD if seat == game.landlord else CHALK)
        canvas.cards(32, top + 38, hand, game.wild)
        if latest and latest.cards:
            width = CARD_WIDTH + CARD_STEP * (len(latest.cards) - 1)
            canvas.cards(WIDTH - 32 - width, top + 38, str(latest), game.wild)
        elif latest:
            canvas.text(WIDTH - 40, top + 78, str(latest), 26, CHALK, "rm")
    return np.array(canvas.image.reduce(OVERSAMPLE))
