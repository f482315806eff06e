"""Dou Dizhu: the rules, and environments for reinforcement learning."""

from .batched import Batch, BatchedEnv
from .errors import IllegalMoveError, InputError
from .game import Game
from .moves import Kind, Move
from .observation import OBSERVATION
from .rules import Rules, load_rules
from .table import action_mask, legal_moves, move_table
from .view import View
