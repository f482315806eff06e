"""Reads a `Position` from flags, and names the flag at fault in its errors."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from ddz_env import InputError, Position
from ddz_env.game.position_reader import TRY_ALLOWED
from ddz_env.rules.options import RulesSpec

Result = TypeVar("Result")


def as_lines(arguments: Sequence[str]) -> str:
    """The arguments of a flag as the text of a log, with one to a line. An empty argument is a pass."""
    return "\n".join(argument.strip() or "pass" for argument in arguments)


def read_fitting(
    position: Position, rules: RulesSpec, roles: Sequence[str | None], read: Callable[[Position], Result]
) -> Result:
    """Call `read` with each way to split the log into moves, and with each role, and return its result.

    It is an error if no combination gives a possible game, or if several give different results.
    """
    fitting: dict[str, Result] = {}
    faults: dict[str, InputError] = {}
    with naming_flags():
        readings = position.readings(rules)
    for reading in sorted(readings, key=lambda each: len(each.moves or ())):
        moves = ["--moves", *map(str, reading.moves)] if isinstance(reading.moves, list) else []
        for role in roles:
            flags = " ".join([*moves, *["--role", str(role)] * (len(roles) > 1)])
            try:
                if (result := read(replace(reading, role=role))) not in fitting.values():
                    fitting[flags] = result
            except InputError as error:
                faults[flags] = error
    if len(fitting) == 1:
        return fitting.popitem()[1]
    if fitting:
        raise InputError(f"the flags are ambiguous, so give one of these: {'; or '.join(fitting)}")
    # A way to split the log that gives legal moves is more likely to be the one that was meant.
    faults = {flags: error for flags, error in faults.items() if error.field != "moves"} or faults
    causes = {_as_flag(error, error.field): flags for flags, error in faults.items()}
    several = "the flags fit no game. " + " ".join(f"With {way}, {cause}." for cause, way in causes.items())
    raise InputError(several if len(causes) > 1 else causes.popitem()[0])


@contextmanager
def naming_flags(field: str = "") -> Iterator[None]:
    """Begin an error's message with the flag of the error's field, or else with the flag of `field`."""
    try:
        yield
    except InputError as error:
        raise InputError(_as_flag(error, error.field or field)) from None


def _as_flag(error: InputError, field: str) -> str:
    cause = str(error).removeprefix(f"{field}: ").replace(TRY_ALLOWED, f"{TRY_ALLOWED}ddz advise --")
    return f"--{field.replace('_', '-')}: {cause}"
