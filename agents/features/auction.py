"""Features of the call-and-grab auction and of the doubling, for the policy and for the critic."""

import numpy as np

from ddz_env import kernel
from ddz_env.game.layout import Field, Layout
from ddz_env.jit import jit, jit_batch
from ddz_env.kernel import CALL, NOBODY, REDOUBLE, SEATS

from .block import Block, Games, Row, Sizes, Start, Turns
from .critic import first_seat

_WORDS, _FACTORS, _STAKES = 3, 3, (1, 2, 3, 4, 8)
AUCTION = Layout(
    call_and_grab=Field(1, "the rules have the call-and-grab auction"),
    doubling=Field(2, "the rules' doubling: together, or the farmers first"),
    super_double=Field(1, "the rules have a super double"),
    spring=Field(1, "the rules have springs"),
    words=Field(SEATS * _WORDS, "by seat: passed, called or grabbed"),
    last_word=Field(2, "after another seat's grab, the caller passed or grabbed back"),
    stake=Field(len(_STAKES), "the stake that the auction has reached: 1, 2, 3, 4 or 8"),
    is_doubling=Field(1, "the game is in the doubling"),
    bottom_hidden=Field(1, "the bottom is still hidden in the doubling"),
    factors=Field(
        SEATS * _FACTORS, "each seat's doubling factor: 1, 2 or 4; the policy sees only revealed ones"
    ),
)
WORD = Layout(
    word=Field(REDOUBLE - CALL + 1, "call, grab, double, super double or redouble"),
    spare=Field(3, "padding, for faster matrix products"),
)
_AUCTION = AUCTION.at


@jit
def _put_auction(row: Row, table: np.void, public: np.void, doubles: np.ndarray, first: int) -> None:
    row[_AUCTION.call_and_grab] = table["call_and_grab"]
    if table["doubling"]:
        row[_AUCTION.doubling + table["doubling"] - 1] = 1
        row[_AUCTION.super_double] = table["super_double"]
    row[_AUCTION.spring] = table["spring"]
    for place in range(SEATS):
        seat = (first + place) % SEATS
        if table["call_and_grab"] and public["bids"][seat] != NOBODY:
            row[_AUCTION.words + place * _WORDS + public["bids"][seat]] = 1
        if doubles[seat]:
            row[_AUCTION.factors + place * _FACTORS + doubles[seat] // 2] = 1
    if public["last_word"]:
        row[_AUCTION.last_word + public["last_word"] - 1] = 1
    for level in range(len(_STAKES)):
        row[_AUCTION.stake + level] = public["bid"] == _STAKES[level]
    if public["phase"] == kernel.DOUBLING:
        row[_AUCTION.is_doubling], row[_AUCTION.bottom_hidden] = 1, table["bottom_after_doubling"]


@jit_batch
def put_for_actor(states: Row, moves: Row, start: Start, turns: Turns) -> None:
    table, publics, legal, offsets = turns.tables[0], turns.publics, turns.legal, turns.offsets
    for index in range(len(publics)):
        public = publics[index]
        _put_auction(states[index, start.state :], table, public, public["doubles"], public["turn"])
        if kernel.is_before_play(public):
            for at in range(offsets[index], offsets[index + 1]):
                if legal[at] >= CALL:
                    moves[at, start.move + legal[at] - CALL] = 1


@jit_batch
def put_for_critic(features: Row, start: Start, games: Games) -> None:
    table, states = games.tables[0], games.states
    for index in range(len(states)):
        public = states[index]["public"]
        _put_auction(
            features[index, start.critic :], table, public, states[index]["doubles"], first_seat(public)
        )


BLOCK = Block(
    "auction",
    Sizes(AUCTION.size, WORD.size, AUCTION.size),
    {"AUCTION": AUCTION},
    put_for_actor,
    put_for_critic,
)
