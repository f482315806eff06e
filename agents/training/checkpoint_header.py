"""A checkpoint's header, which can be read without torch."""

from typing import Any

from pydantic import BaseModel

from ..custom.kept_code import Digest
from ..features.sets import FEATURE_SETS
from ..files.tensor_file import Header
from ..policy.skills import RELEASED_SKILLS
from ..policy.storage import Parent, StoredRules


class Counters(BaseModel):
    """How far a run has come."""

    seconds: float = 0
    choices: int = 0
    recoveries: int = 0
    next_snapshot: float = 0
    games: int = 0  # played in parallel by all workers together, unless the config sets the number
    fine_tuning: bool = False
    has_critic: bool = False  # whether the parent's critic fits this run, and so needs no warm-up


class CheckpointHeader(Header):
    KIND = "checkpoint"
    FEATURES = tuple(FEATURE_SETS)

    counters: Counters
    game_layout: str
    generators: list[dict[str, Any]]
    rules: StoredRules | list[StoredRules] | None = None
    """The rules of the games in progress. If None, they are read from the policy's header."""
    parent: Parent | None = None
    skills: tuple[str, ...] = RELEASED_SKILLS
    code: dict[str, Digest] | None = None
    """The digests of the custom components' source files, if the run kept copies."""
