"""A policy network as an agent."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ddz_env import Move, View, move_table
from ddz_env.kernel import NOBODY
from ddz_env.view import stack_views

from .features import encode, list_choices
from .network import PolicyNetwork, best_moves


class Policy:
    """Plays its best move under any rule set, and goes out whenever one move empties its hand."""

    def __init__(self, network: PolicyNetwork) -> None:
        self._network = network

    def act(self, view: View) -> Move:
        return self.act_batch([view])[0]

    def act_batch(self, views: Sequence[View]) -> list[Move]:
        """Decide views of one rule set in one forward pass."""
        if not views:
            return []
        table, publics, hands = stack_views(views)
        actions, legal, offsets = list_choices(table, publics, hands, True)
        open_choice = actions == NOBODY
        if open_choice.any():
            logits, _ = self._forward(table, publics[open_choice], hands[open_choice], legal, offsets)
            actions[open_choice] = legal[best_moves(logits.numpy(), offsets)]
        moves = move_table(views[0].rules)
        return [moves[action] for action in actions.tolist()]

    def rank(self, view: View) -> list[tuple[Move, float]]:
        """The legal moves, best first, with preferences that sum to 1."""
        legal, preferences, _ = self._judge(view)
        moves = move_table(view.rules)
        return [(moves[legal[at]], float(preferences[at])) for at in np.argsort(-preferences, kind="stable")]

    def win_chance(self, view: View) -> float:
        """The chance that the side of the seat to act wins, if all three play as this policy does."""
        return self._judge(view)[2]

    def _judge(self, view: View) -> tuple[np.ndarray, np.ndarray, float]:
        table, publics, hands = stack_views([view])
        _, legal, offsets = list_choices(table, publics, hands, False)
        goes_out = table["cards"][legal] == hands[0]
        if goes_out.any():
            return legal, goes_out.astype(float), 1.0
        logits, win = self._forward(table, publics, hands, legal, offsets)
        return legal, logits.double().softmax(0).numpy(), float(win.sigmoid())

    @torch.inference_mode()
    def _forward(
        self, table: np.void, publics: np.ndarray, hands: np.ndarray, legal: np.ndarray, offsets: np.ndarray
    ) -> tuple[Tensor, Tensor]:
        features = encode(table, publics, hands, legal, offsets, self._network.features)
        states, moves = (torch.from_numpy(each).float() for each in features)
        return self._network(states, moves, offsets)
