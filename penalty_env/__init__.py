"""A penalty shoot-out: the rules, commentary and a PettingZoo environment. It never imports torch."""

import pettingzoo

from .commentary import Commentary
from .duel import Duel
from .parallel import PenaltyEnv
from .rules import Match, Odds, PenaltyError

parallel_env = PenaltyEnv

__all__ = ["Commentary", "Duel", "Match", "Odds", "PenaltyError", "parallel_env"]

pettingzoo.register("parallel", "ddz/penalty-v0", "penalty_env:parallel_env")
