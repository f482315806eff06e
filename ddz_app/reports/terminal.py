"""Printing to the terminal, or to a pipe."""

import os
import sys
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from ..failure import reader_has_left


class _Screen(Console):
    def print(self, *objects: Any, **options: Any) -> None:
        try:
            super().print(*objects, **options)
        except OSError as error:  # rich recognises a broken pipe only by its POSIX error
            if not reader_has_left(error):
                raise
            self.on_broken_pipe()

    def on_broken_pipe(self) -> None:
        """Discard further output when the pipe's reader has closed it, as `head` does. The work goes on."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if self.stderr else sys.stdout).fileno())


def console(stderr: bool = False) -> Console:
    """A console with markup off, so that a user's text is printed as it is."""
    made = _Screen(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not made.is_terminal:
        made.width = 200
    return made


def say(line: str) -> None:
    """Print a line without wrapping it. A closed pipe is no error."""
    console().print(line, soft_wrap=True)


def table(*headings: str, title: str | None = None) -> Table:
    """A table with one column of labels, and then columns of figures."""
    made = Table(title=title, title_justify="left", box=box.SIMPLE_HEAD, min_width=len(title or ""))
    for at, heading in enumerate(headings):
        made.add_column(heading, justify="right" if at else "left", overflow="fold")
    return made


def printable(text: str) -> str:
    """Replace control characters in text from a file, so that the terminal does not act on them."""
    return "".join(character if character.isprintable() else "?" for character in text)
