"""How a command ends when it cannot do its job."""

import sys
from typing import NoReturn


def fail(message: str, status: int = 2) -> NoReturn:
    print(f"error: {' '.join(message.splitlines())}", file=sys.stderr)
    raise SystemExit(status)
