"""Dou Dizhu: the rules, and environments for reinforcement learning. It never imports torch."""

import sys

import gymnasium
import pettingzoo

from .envs.actions import ActionTable, compact_actions
from .envs.aec import DouDizhuEnv
from .envs.batched import Batch, BatchedEnv
from .envs.single import SingleAgentEnv
from .envs.vector import SingleAgentVectorEnv
from .errors import IllegalMoveError, InputError
from .game.game import Game, View
from .game.hand_moves import action_mask, legal_moves
from .game.move_table import move_table
from .game.observation import OBSERVATION, observation_layout
from .game.position import Position
from .game.recording import read_records, write_records
from .rules.moves import Kind, Move
from .rules.options import Rules, load_rules

env = raw_env = DouDizhuEnv

# Older pickles name their classes by the old module names, which must still resolve.
_MOVED = {"view": "game.game", "table": "game.move_table", "moves": "rules.moves"}
_MOVED |= {name: f"envs.{name}" for name in ("aec", "batched", "single", "vector")}
sys.modules.update({f"ddz_env.{old}": sys.modules[f"ddz_env.{new}"] for old, new in _MOVED.items()})

__all__ = [
    "OBSERVATION",
    "ActionTable",
    "Batch",
    "BatchedEnv",
    "Game",
    "IllegalMoveError",
    "InputError",
    "Kind",
    "Move",
    "Position",
    "Rules",
    "SingleAgentEnv",
    "SingleAgentVectorEnv",
    "View",
    "action_mask",
    "compact_actions",
    "env",
    "legal_moves",
    "load_rules",
    "move_table",
    "observation_layout",
    "raw_env",
    "read_records",
    "write_records",
]

pettingzoo.register("aec", "ddz/dou_dizhu-v0", "ddz_env:env")
gymnasium.register(
    "ddz/DouDizhu-v0", "ddz_env:SingleAgentEnv", vector_entry_point="ddz_env:SingleAgentVectorEnv"
)
