"""Agents for Dou Dizhu, and what trains and measures them. Importing this does not import torch."""

from .arena.league import evaluate
from .arena.play import AgentError
from .bridges.douzero import AsDouZeroAgent
from .bridges.rlcard import AsRLCardAgent
from .learning.api import train
from .protocol import Agent
from .specs import load

__all__ = ["Agent", "AgentError", "AsDouZeroAgent", "AsRLCardAgent", "evaluate", "load", "train"]
