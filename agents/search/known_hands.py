"""Views from which the hidden hands follow, so that the solver can answer in place of rollouts."""

import math
from collections.abc import Iterable
from itertools import islice

from ddz_env import Game, Move, View
from ddz_env.game.views import HostedView, may_play
from ddz_env.rules.cards import at_least, count_cards

from ..features.positions import Positions
from ..policy.agent import Policy
from .guesser import hidden_cards, record_of_three
from .solver import Solver
from .spendings import unlisted_moves

MOST_POSITIONS = 1_000_000  # a limit on positions, not on time, so that a view always gets the same answer
MEGABYTES = 32


def hands_are_known(view: View) -> bool:
    """Whether the unseen cards can be dealt in one way only, and the solver knows each legal move."""
    if view.is_bidding:
        return False
    if isinstance(view, HostedView):
        ours = view.sample(0).view()
        if not all(may_play(ours, move) for move in set(view.legal_moves()) - set(ours.legal_moves())):
            return False
    position = Positions.of([view])
    _, pool, share = hidden_cards(record_of_three(position), position.hands[0])
    return share in (0, count_cards(pool)) or count_cards(at_least(pool, 1)) == 1


class KnownHands:
    """Solves a view for which `hands_are_known`. A query raises `OutOfBudget` once the budget is used."""

    def __init__(self, view: View, deadline: float = math.inf) -> None:
        self._game, self._is_hosted = view.sample(0), isinstance(view, HostedView)
        self._solver = Solver(self._game, MEGABYTES)
        self._solver.most_positions, self._solver.deadline = MOST_POSITIONS, deadline

    def wins_with(self, move: Move) -> bool:
        return self._solver.wins_with(self._game, move)

    def winning_moves(self, moves: Iterable[Move], most: int) -> list[Move]:
        """The first `most` winning moves among these."""
        return list(islice(filter(self.wins_with, moves), most))

    def unlisted_win(self) -> Move | None:
        """A winning move that is not listed as legal, because it uses a wild in place of a card in the hand.

        At a host's table there is none, since the host has listed every move that it allows.
        """
        if self._is_hosted:
            return None
        return next(filter(self.wins_with, unlisted_moves(self._game, self._game.legal_moves())), None)

    def score_after(self, move: Move, policy: Policy) -> int:
        """The seat's score after this move, if all follow the policy but the winners avoid losing moves."""
        game, seat = self._game.copy(), self._game.turn
        landlord_wins = self.wins_with(move) == (seat == game.landlord)
        game.play(move)
        while not game.is_over:
            game.play(self._next_move(game, policy, landlord_wins))
        return game.scores[seat]

    def _next_move(self, game: Game, policy: Policy, landlord_wins: bool) -> Move:
        is_lost = landlord_wins != (game.turn == game.landlord)
        ranked = policy.rank(game.view())
        kept = (move for move, _ in ranked if is_lost or self._solver.wins_with(game, move))
        return next(kept, None) or self._solver.best_move(game)
