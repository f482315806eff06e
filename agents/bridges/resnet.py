"""DouZero-ResNet as an agent: it plays the legal move to which its role's network gives the highest value.

The input and the constants are those of github.com/Vincentzyx/DouZero_For_HLDDZ_FullAuto at commit de84698.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from ddz_env import Move, Rules, View
from ddz_env.game.knowledge import ROLES
from ddz_env.game.views import require_turn
from ddz_env.rules.cards import HAND_SIZE, LANDLORD_SIZE, RANKS, SMALL_JOKER

from .douzero import POSITIONS, whole_history
from .peers import from_landlord, require_moves, unplayed_bottom
from .resnet_network import COLUMNS, ROWS, Network, Weights

PUBLISHED_SHA256 = {
    "landlord": "b025086cbe0df8b14c4eade9bae5e135b48d9da8568e049c173da08f8c047050",
    "landlord_down": "9de5bbff31849d26508da8972d430782cbff942db258bb20ca8286af82571c40",
    "landlord_up": "2d577f0915d5f9988675e1318789d9f6321c990a84f0aca4a74176bcc79cf87b",
}
# These inputs stand for an auction and a doubling. The original program also keeps them fixed.
_LANDLORD_CONSTANTS = (1, 0.5, 1, 1, 1, 1, 1, 5, -4, 1, 1, 1, 1, 0.8, 1.3)
_FARMER_CONSTANTS = (1, 0.2, 1, 1, 3.5, 1, 1, 5, 4, 1.035, 1, 0.15, 1, 2.5, 1.3)
CONSTANTS = dict(zip(POSITIONS, (_LANDLORD_CONSTANTS, _FARMER_CONSTANTS, _FARMER_CONSTANTS), strict=True))
_TURNS = 32


class ResNet:
    can_bid = False
    batch_size = 1024  # bounds the memory, and keeps a call far below a match's timeout

    def __init__(self, weights: Mapping[str, Weights]) -> None:
        """`weights` has a state dict for each of DouZero's `POSITIONS`."""
        self._networks = {
            role: Network(weights[position], CONSTANTS[position])
            for role, position in zip(ROLES, POSITIONS, strict=True)
        }

    def check_rules(self, rules: Rules) -> None:
        require_moves("DouZero-ResNet", rules, "rlcard")

    def act(self, view: View) -> Move:
        return self.act_batch([view])[0]

    def act_batch(self, views: Sequence[View]) -> list[Move]:
        for view in views:
            self.check_rules(view.rules)
            require_turn(view)
        legal = [view.legal_moves() for view in views]
        chosen = [moves[0] for moves in legal]
        unforced = [at for at, moves in enumerate(legal) if len(moves) > 1]
        for at, values in zip(unforced, self.values([views[at] for at in unforced]), strict=True):
            chosen[at] = legal[at][values.argmax()]
        return chosen

    def values(self, views: Sequence[View]) -> list[np.ndarray]:
        """For each view, the values of its legal moves, in the order of `view.legal_moves()`."""
        found: dict[int, np.ndarray] = {}
        for role, network in self._networks.items():
            if inputs := {at: encode(view) for at, view in enumerate(views) if view.role == role}:
                values = network(np.concatenate(list(inputs.values())))
                ends = np.cumsum([len(each) for each in inputs.values()])
                found.update(zip(inputs, np.split(values, ends[:-1]), strict=True))
        return [found[at] for at in range(len(views))]


def encode(view: View) -> np.ndarray:
    """The network's input for each legal move, `[moves, ROWS, COLUMNS]`. Only row 0 depends on the move."""
    turns, moves = whole_history(view, "DouZero-ResNet")[-_TURNS:], view.legal_moves()
    landlord, down, up = from_landlord(view, view.played)
    landlord_left, down_left, up_left = from_landlord(view, view.cards_left)
    rows = np.zeros((ROWS, COLUMNS), np.int8)
    rows[1, [landlord_left - 1, LANDLORD_SIZE + up_left - 1, LANDLORD_SIZE + HAND_SIZE + down_left - 1]] = 1
    rows[2:8] = [_row(cards) for cards in (view.hand, view.unseen, unplayed_bottom(view), landlord, up, down)]
    rows[8:] = [np.full(COLUMNS, -1)] * (_TURNS - len(turns)) + [_row(move.cards) for move in reversed(turns)]
    inputs = np.repeat(rows[None], len(moves), axis=0)
    inputs[:, 0] = [_row(move.cards) for move in moves]
    return inputs


@lru_cache(4096)
def _row(cards: str) -> np.ndarray:
    """Four entries for each rank from 3 to 2, with a 1 for each copy, and then one entry for each joker."""
    row = [cards.count(name) > copy for name in RANKS[:SMALL_JOKER] for copy in range(4)]
    return np.array(row + [name in cards for name in RANKS[SMALL_JOKER:]], np.int8)
