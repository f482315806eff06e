"""Agents for Dou Dizhu, and what trains and measures them. Importing this does not import torch."""

from .advice import analyse, analyse_game
from .arena.league import evaluate, league, lineup
from .arena.player import AgentError
from .arena.self_play import selfplay
from .arrangement import arrange
from .bridges.douzero import AsDouZeroAgent
from .bridges.rlcard import AsRLCardAgent
from .features.encoded import encode, encode_open_hands
from .function_agent import as_agent
from .protocol import Agent, AgentUnavailableError
from .search.solver import solve
from .specs.loading import load
from .training.api import train
from .training.exploiting import exploit
from .training.imitating import imitate
from .training.own_robot import log_softmax, policy_network, save_policy

__all__ = [
    "Agent",
    "AgentError",
    "AgentUnavailableError",
    "AsDouZeroAgent",
    "AsRLCardAgent",
    "analyse",
    "analyse_game",
    "arrange",
    "as_agent",
    "encode",
    "encode_open_hands",
    "evaluate",
    "exploit",
    "imitate",
    "league",
    "lineup",
    "load",
    "log_softmax",
    "policy_network",
    "save_policy",
    "selfplay",
    "solve",
    "train",
]
