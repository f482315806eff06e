"""How a command ends when it cannot do its job."""

import errno
import sys
from typing import NoReturn


def reader_has_left(error: OSError) -> bool:
    """Whether the pipe's reader has closed it, as `head` does. Windows reports that as EINVAL."""
    is_windows_form = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or is_windows_form


def with_notes(message: str, error: BaseException) -> str:
    """Append the error's notes, which say what became of the work, such as where its games are saved."""
    return "; ".join([message, *getattr(error, "__notes__", [])])


def fail(message: str, status: int = 2) -> NoReturn:
    print(f"error: {' '.join(message.splitlines())}", file=sys.stderr)
    raise SystemExit(status)
