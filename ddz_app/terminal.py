"""What the commands share for reading flags and printing."""

from typing import Annotated

import tyro
from rich import box
from rich.console import Console
from rich.table import Table

Flag = Annotated[bool, tyro.conf.FlagCreatePairsOff]


def console(stderr: bool = False) -> Console:
    """Markup is off, so that a user's text stays text."""
    made = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not made.is_terminal:
        made.width = 200
    return made


def table(*headings: str, title: str | None = None) -> Table:
    """A label column, then figures."""
    made = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, min_width=len(title or ""))
    for at, heading in enumerate(headings):
        made.add_column(heading, justify="right" if at else "left", overflow="fold")
    return made


def printable(text: str) -> str:
    """Text from a file, without the characters that a terminal would obey."""
    return "".join(character if character.isprintable() else "?" for character in text)
