"""Adapters in both directions between this project's agents and DouZero's, which have `act(infoset)`."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import numpy as np

from ddz_env import Game, IllegalMoveError, InputError, Move, Rules, View, move_table
from ddz_env.game.views import require_turn
from ddz_env.rules.cards import RANKS

from ..protocol import Agent
from .peers import from_landlord, import_peer, require_moves, seeded_by, unplayed_bottom, whole_bottom

POSITIONS = ("landlord", "landlord_down", "landlord_up")
DEAL_KEYS = (*POSITIONS, "three_landlord_cards")
_CODES = dict(zip(RANKS, [*range(3, 15), 17, 20, 30], strict=True))
_NAMES = {code: name for name, code in _CODES.items()}


def codes_from_cards(cards: str) -> list[int]:
    return [_CODES[name] for name in cards]


def cards_from_codes(codes: Iterable[Any]) -> str:
    try:
        return "".join(_NAMES[code] for code in sorted(codes))
    except (KeyError, TypeError):
        raise InputError(f"DouZero's cards are a list of 3 to 14, 17, 20 and 30, not {codes!r:.80}") from None


def douzero_deal(game: Game) -> dict[str, list[int]]:
    """A fresh game without bidding, as an entry of `eval_data.pkl`."""
    return dict(zip(DEAL_KEYS, map(codes_from_cards, (*game.hands, game.bottom)), strict=True))


def whole_history(view: View, who: str) -> list[Move]:
    """All the moves of the card play, in order. If the view lacks some, raise an error that names `who`."""
    moves = [move for _, move in view.history]
    starts_with_landlord = len(moves) % 3 == (view.seat - (view.landlord or 0)) % 3
    if not starts_with_landlord or sum(len(move.cards) for move in moves) != sum(map(len, view.played)):
        raise InputError(f"{who} needs every move so far, in order")
    return moves


def infoset(view: View) -> SimpleNamespace:
    """The fields of DouZero's `InfoSet`. `all_handcards`, which would show every hand, is None."""
    turns = [codes_from_cards(move.cards) for move in whole_history(view, "a DouZero-style agent")]
    latest: dict[str, list[int]] = {position: [] for position in POSITIONS}
    latest.update((POSITIONS[at % 3], cards) for at, cards in enumerate(turns))
    return SimpleNamespace(
        player_position=POSITIONS[len(turns) % 3],
        player_hand_cards=codes_from_cards(view.hand),
        num_cards_left_dict=dict(zip(POSITIONS, from_landlord(view, view.cards_left), strict=True)),
        three_landlord_cards=codes_from_cards(unplayed_bottom(view)),
        card_play_action_seq=turns,
        other_hand_cards=codes_from_cards(view.unseen),
        legal_actions=[codes_from_cards(move.cards) for move in view.legal_moves()],
        last_move=codes_from_cards(view.to_beat.cards) if view.to_beat else [],
        last_two_moves=([*reversed(turns[-2:]), [], []])[:2],
        last_move_dict=latest,
        played_cards={
            name: [card for cards in turns[at::3] for card in cards] for at, name in enumerate(POSITIONS)
        },
        all_handcards=None,
        last_pid=POSITIONS[max((at for at, cards in enumerate(turns) if cards), default=0) % 3],
        bomb_num=view.bombs,
    )


class FromDouZero:
    can_bid = False

    def __init__(self, make: Callable[[str], Any]) -> None:
        self._players = {position: make(position) for position in POSITIONS}

    def check_rules(self, rules: Rules) -> None:
        require_moves("a DouZero-style agent", rules, "rlcard")

    def act(self, view: View) -> Move:
        self.check_rules(view.rules)
        require_turn(view)
        state, table = infoset(view), move_table(view.rules)
        with seeded_by(view):
            codes = self._players[state.player_position].act(state)
        return table[table.id(cards_from_codes(codes))]


class DouZeroNetwork:
    """DouZero's own model and encoder. Its loader is not used, since it accepts weights that do not fit."""

    def __init__(self, position: str) -> None:
        self._observe = import_peer("douzero.env.env").get_obs
        self._model = import_peer("douzero.dmc.models").model_dict[position]().requires_grad_(False)

    def weight_shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: tuple(tensor.shape) for name, tensor in self._model.state_dict().items()}

    def load(self, weights: Mapping[str, np.ndarray]) -> None:
        import torch

        self._model.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})

    def act(self, state: SimpleNamespace) -> list[int]:
        import torch

        if len(state.legal_actions) == 1:
            return state.legal_actions[0]
        seen = self._observe(state)
        history, features = (torch.from_numpy(seen[key]).float() for key in ("z_batch", "x_batch"))
        return state.legal_actions[int(self._model(history, features, return_value=True)["values"].argmax())]


class AsDouZeroAgent:
    """Wraps an agent for DouZero's `GameEnv`. It never reads `all_handcards`.

    DouZero's engine allows a few kickers that the `rlcard` rules do not, such as both jokers, and misreads
    a few planes. The agent answers such a move with a pass. For the rest of that game, its view is built from
    the cards that each seat has played, without their order.
    """

    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def act(self, infoset: Any) -> list[int]:
        table = move_table("rlcard")
        try:
            table.id(cards_from_codes(infoset.last_move))
        except IllegalMoveError:
            return []
        codes = codes_from_cards(table[table.id(self._agent.act(_view_of(infoset)))].cards)
        return codes if codes in infoset.legal_actions else []


def _view_of(infoset: Any) -> View:
    hand = cards_from_codes(infoset.player_hand_cards)
    played = [cards_from_codes(infoset.played_cards[position]) for position in POSITIONS]
    bottom = whole_bottom(cards_from_codes(infoset.three_landlord_cards), played[0])
    with suppress(InputError):
        moves = [cards_from_codes(codes) for codes in infoset.card_play_action_seq]
        return View.from_history(hand, moves, bottom=bottom, rules="rlcard")
    return View.from_position(
        hand,
        seat=POSITIONS.index(infoset.player_position),
        played=played,
        cards_left=[infoset.num_cards_left_dict[position] for position in POSITIONS],
        to_beat=cards_from_codes(infoset.last_move),
        to_beat_seat=POSITIONS.index(infoset.last_pid),
        bombs=infoset.bomb_num,
        bottom=bottom,
        rules="rlcard",
    )
