"""A user's own `callback(report)`, which is called after each batch."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any

from ddz_env import Game, InputError

from ..custom.user_code import name_of
from ..learning.learner import Learner
from ..policy.agent import Policy
from .checkpoint_header import Counters
from .ranks import on_first_rank, to_first_rank


@dataclass
class BatchReport:
    choices: int
    """The number of steps that the run has taken so far."""
    seconds: float
    figures: dict[str, float]
    """The batch's metrics, by their names in TensorBoard, averaged over the worker processes."""
    games: list[Game]
    """The games that ended in the batch, from all worker processes."""
    _make_agent: Callable[[], Policy] | None = field(default=None, repr=False)
    logged: dict[str, float] = field(default_factory=dict, init=False)
    is_stopping: bool = field(default=False, init=False)

    @cached_property
    def agent(self) -> Policy:
        """The policy that the run would save now. Later training does not change it."""
        if self._make_agent is None:
            raise InputError(
                "the policy has changed since this report: read report.agent inside the callback"
            )
        return self._make_agent()

    def log(self, name: str, value: float) -> None:
        """Add a point to a chart of your own in TensorBoard."""
        if not isinstance(name, str) or (not isinstance(value, Real) and getattr(value, "shape", None) != ()):
            raise InputError(f"log takes a name and one number, not {name!r:.60} and {value!r:.60}")
        self.logged[name] = float(value)

    def stop(self) -> None:
        """Save and end the run. It can be resumed."""
        self.is_stopping = True


def call_back(
    callback: Callable[..., Any], learner: Learner, counters: Counters, metrics: dict[str, float]
) -> tuple[dict[str, float], bool]:
    """Every worker must call this. Return what the callback logged, and whether it stops the run."""
    finished = to_first_rank([each for rollouts in learner.rollouts for each in rollouts.finished or ()])

    def current_policy() -> Policy:
        return learner.model.agent(learner.averaged_weights())

    def call() -> tuple[dict[str, float], bool]:
        games = [game for part in finished for each in part for game in each]
        report = BatchReport(counters.choices, counters.seconds, dict(metrics), games, current_policy)
        callback(report)
        report._make_agent = None
        return report.logged, report.is_stopping

    return on_first_rank(call)


def check_callback(callback: Callable[..., Any]) -> None:
    """Check only the signature, since a call with warm-up games would spoil any counts that it keeps."""
    try:
        inspect.signature(callback).bind(None)
    except TypeError:
        raise InputError(f"the callback {name_of(callback)} must take one argument, the report") from None
    except ValueError:  # a built-in, such as list.append, may have no signature
        pass
