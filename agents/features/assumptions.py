"""The rules, as far as the hand plans and the risk estimates depend on them."""

from typing import NamedTuple

import numpy as np

from ddz_env import Rules
from ddz_env.jit import jit
from ddz_env.kernel import SEATS

SINGLE_KICKERS, PAIR_KICKERS = 1, 2
ANY_KICKERS = SINGLE_KICKERS | PAIR_KICKERS
_KICKERS = {"both": ANY_KICKERS, "singles": SINGLE_KICKERS, "pairs": PAIR_KICKERS, "none": 0}
NO_SHUFFLE_CLUMPING = 0.5  # fitted to the deals of `kernel/dealing.py`


class Assumptions(NamedTuple):
    """What the estimates assume. The layouts before `ddz-3` use these defaults under every rule set."""

    kickers: int = ANY_KICKERS  # a bit for each kind of kicker that a triple may carry
    clumping: float = 0.0  # the probability that a rank's unseen cards stayed together in the deal
    players: int = SEATS


def assumptions_under(rules: Rules) -> Assumptions:
    return Assumptions(_KICKERS[rules.triple_kickers], NO_SHUFFLE_CLUMPING * rules.no_shuffle, rules.players)


@jit
def is_opponent(public: np.void, place: int, players: int) -> bool:
    """Whether the next seat (`place` 1) or the previous one (2) is an opponent. In the auction, both are."""
    turn = public["turn"]
    return (turn + place) % SEATS < players and public["landlord"] != (turn + SEATS - place) % SEATS
