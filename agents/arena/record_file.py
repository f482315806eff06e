"""A file of game records that is written as the games are played, so that an early stop loses none."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from ddz_env.files import MayReplace, claim_name, naming_errors, put_in_place


@contextmanager
def record_file(
    path: Path, replace: MayReplace, if_stopped: Literal["rename", "keep", "delete"]
) -> Iterator[Callable[[Iterable[bytes]], None]]:
    """Yield a function that adds lines to `NAME.unfinished.jsonl`, which becomes `path` at the end.

    If the block raises, `if_stopped` says what becomes of the unfinished file. With "rename" it becomes
    `path`, unless that file exists. If any games are kept, a note on the error says where, and how many.
    """
    with naming_errors(path):
        draft = claim_name(path.with_stem(f"{path.stem}.unfinished"))

    def add(lines: Iterable[bytes]) -> None:
        with naming_errors(path), draft.open("ab") as file:
            file.write(b"".join(lines))

    try:
        yield add
        with naming_errors(path), draft.open("ab") as file:
            os.fsync(file.fileno())
    except BaseException as error:
        if if_stopped == "delete" or not (games := _cut_to_whole_lines(draft)):
            draft.unlink()
            raise
        if path.exists():
            error.add_note(f"{path} stays as it was")
        elif if_stopped == "rename":
            with suppress(OSError):  # a full disk may have no room for another name
                draft = draft.replace(claim_name(path))
        error.add_note(f"{draft} has the first {games:,} {'game' if games == 1 else 'games'}")
        raise
    put_in_place({path: draft}, replace)


def _cut_to_whole_lines(path: Path) -> int:
    """Drop a last line that a full disk or an interrupt cut short, and return the number of lines."""
    lines = size = 0
    with path.open("r+b") as file:
        for line in file:
            if line.endswith(b"\n"):
                lines, size = lines + 1, size + len(line)
        file.truncate(size)
    return lines
