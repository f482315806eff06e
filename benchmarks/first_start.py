"""Seconds from an empty cache to each command's first line, and to the first move of `hard` at the table.

`python benchmarks/first_start.py [play] [OTHER_PYTHON]`. With `play` it times only the table, and with
another install's Python it times that install too.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from websockets.sync.client import connect

from ddz_env import Game, write_records

HAND = "3456789TJQKA222BR"
COMMANDS = [
    "play --no-browser --port 0",
    "serve --port 0",
    f"advise --hand {HAND} --role bidder",
    f"analyse --hand {HAND} --role farmer_down --moves 3,4",
    "evaluate hard --deals 10",
    "selfplay hard --games 10 --out played.jsonl",
    "train --config smoke",
    "exploit easy --steps 1000",
    "guesser hard --out guesser",
    "imitate games.jsonl --out copy",
    "replay games.jsonl",
    "solve 55688JJQ 4499B",
    "compile",
]


@contextmanager
def started(python: str, command: str) -> Iterator[tuple[subprocess.Popen, float]]:
    """With an empty cache, as after an install."""
    with tempfile.TemporaryDirectory() as folder:
        write_records(f"{folder}/games.jsonl", [Game.deal(0)])
        began = time.perf_counter()
        with subprocess.Popen(
            [python, "-m", "ddz_app", *command.split()],
            cwd=folder,
            env=os.environ | {"NUMBA_CACHE_DIR": f"{folder}/cache", "PYTHONUNBUFFERED": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        ) as process:
            try:
                yield process, began
            finally:
                process.kill()


def first_line(python: str, command: str) -> str:
    with started(python, command) as (process, began):
        line = process.stdout.readline()
        return f"{time.perf_counter() - began:.1f} s: {line.strip()[:40]}"


def first_move(python: str) -> tuple[float, float]:
    """When a player is seated, and when a robot has made a move. The player's own turns are automatic."""
    with started(python, "play --no-browser --port 0 --pace 0") as (process, began):
        address = next(found[1] for line in process.stdout if (found := re.search(r"http://(\S+)/ ", line)))
        with connect(f"ws://{address}/ws", proxy=None) as socket:
            for message in ({"type": "create"}, {"type": "auto", "on": True}, {"type": "ready"}):
                socket.send(json.dumps(message))
            for message in map(json.loads, socket):
                if message["type"] == "ping":
                    socket.send('{"type": "pong"}')
                elif message["type"] == "seated":
                    seated = time.perf_counter() - began
                elif (message.get("game") or {}).get("ply", 0) > 2:
                    return seated, time.perf_counter() - began
    raise SystemExit("the table closed")


if __name__ == "__main__":
    for python in [sys.executable, *(each for each in sys.argv[1:] if each != "play")]:
        print("{}: seated after {:.1f} s, first move after {:.1f} s".format(python, *first_move(python)))
    for command in COMMANDS if "play" not in sys.argv else ():
        print(f"{command.split()[0]:<10}{first_line(sys.executable, command)}", flush=True)
