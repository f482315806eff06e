"""The errors that bad input raises. Commands print them as one line."""

import operator
from contextlib import ContextDecorator
from numbers import Real
from typing import Any


class InputError(ValueError):
    """Something that a user supplied cannot be used; the message names the cause."""

    def __init__(self, message: str = "", field: str = "") -> None:
        super().__init__(message)
        self.field = field
        """The field of a `Position` that is at fault, if any."""


class IllegalMoveError(InputError):
    """A move breaks the rule that the message names. The game is unchanged."""

    rule = "not_a_move"
    """A key for the same reason, such as `too_low`, for a program to translate."""


class Blaming(ContextDecorator):
    """Sets the `field` of an `InputError` that has none yet.

    It is a class because `contextmanager` would slow down each request.
    """

    def __init__(self, field: str) -> None:
        self._field = field

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError):
            error.field = error.field or self._field


def whole_number(name: str, value: Any, low: int, high: int, error: type[InputError] = InputError) -> int:
    """Return `value` as an int from `low` to `high`. Floats and booleans are refused."""
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or isinstance(value, bool) or not low <= number <= high:
        raise error(f"{name} must be a whole number from {low} to {high}, not {value!r}")
    return number


def positive_number(name: str, value: Any, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= high:
        raise InputError(f"{name} must be a number above 0 and up to {high:g}, not {value!r}")
    return float(value)
