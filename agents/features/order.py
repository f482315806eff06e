"""The order and the manner in which the other two seats played their cards."""

from ddz_env.game.layout import Field, Layout, put_counts
from ddz_env.jit import jit_batch
from ddz_env.kernel import PASS, SEATS
from ddz_env.rules.cards import NUM_RANKS, ONES, at_least

from .block import Block, Row, Sizes, Start, Turns

LATEST_PLAYS = 3
PLAY = Layout(
    rank=Field(NUM_RANKS, "the body's lowest rank"),
    kind=Field(5, "a single, a pair, a triple, a chain or a four, a bomb"),
    led=Field(1, "the move was a lead"),
)
_PLAY, _PLAY_SIZE = PLAY.at, PLAY.size
ORDER = Layout(
    latest=Field(LATEST_PLAYS * PLAY.size, "the seat's latest moves other than passes, latest first"),
    led=Field(NUM_RANKS, "ranks that it led as a single or a pair"),
    kickers=Field(NUM_RANKS, "ranks that it gave away as kickers"),
    spare=Field(3, "padding, for faster matrix products"),
)
_ORDER, _SIZE = ORDER.at, ORDER.size


@jit_batch
def put_for_actor(states: Row, moves: Row, start: Start, turns: Turns) -> None:
    """Write how the other two seats played: the next seat's columns, then the previous seat's."""
    table, publics = turns.tables[0], turns.publics
    for index in range(len(publics)):
        row, history, length = states[index], publics[index]["history"], publics[index]["history_length"]
        for place in (1, 2):
            first, plays, kickers = start.state + (place - 1) * _SIZE, 0, 0
            for step in range(length - SEATS + place, -1, -SEATS):
                action = history[step]
                if action == PASS:
                    continue
                shape, rank = table["shapes"][table["shape"][action]], table["rank"][action]
                led = step == 0 or (step >= 2 and history[step - 1] == PASS and history[step - 2] == PASS)
                kind = (
                    4 if action >= table["first_bomb"] else 3 if shape["length"] > 1 else shape["width"] - 1
                )
                if plays < LATEST_PLAYS:
                    at = first + _ORDER.latest + plays * _PLAY_SIZE
                    row[at + _PLAY.rank + rank] = row[at + _PLAY.kind + kind] = 1
                    row[at + _PLAY.led] = led
                if led and kind < 2:
                    row[first + _ORDER.led + rank] = 1
                body = (ONES >> 4 * (NUM_RANKS - shape["length"])) << 4 * rank
                kickers |= at_least(table["cards"][action], 1) ^ body
                plays += 1
            put_counts(row, first + _ORDER.kickers, kickers)


BLOCK = Block("order", Sizes(state=2 * ORDER.size), {"PLAY": PLAY, "ORDER": ORDER}, put_for_actor)
