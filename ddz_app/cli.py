"""The `ddz` command. A subcommand is imported only when it runs."""

import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from .failure import fail, reader_has_left, with_notes

COMMANDS = {
    "train": "train a robot by self-play",
    "evaluate": "measure agents against each other",
    "selfplay": "record an agent's games against itself",
    "imitate": "train a robot on recorded games",
    "exploit": "train a best response to an agent",
    "guesser": "train the network with which a search guesses the hidden hands",
    "play": "play in a browser",
    "advise": "list the best moves in a position",
    "analyse": "find the mistakes in a game, and what each cost",
    "solve": "solve an endgame with open hands, or make puzzles",
    "replay": "print recorded games",
    "serve": "answer other programs' requests for moves over HTTP",
    "export": "write a robot as C, JavaScript or a Botzone program",
    "bot": "play as a Botzone bot, on standard input and output",
    "penalty": "train or evaluate a penalty shoot-out policy",
    "compile": "compile everything now, so that no later start waits for it",
}
THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
USAGE = "usage: ddz COMMAND [--help], or ddz --version\n\n" + "\n".join(
    f"  {name:<10}{text}" for name, text in COMMANDS.items()
)


def main(args: Sequence[str] | None = None) -> None:
    command, *rest = (sys.argv[1:] if args is None else args) or ["--help"]
    if command in ("-h", "--help"):
        print(USAGE)
    elif command in ("-V", "--version"):
        print(f"ddz {version('ddz')}")
    elif command in COMMANDS:
        run(command, rest)
    else:
        write_utf8()
        fail(f"unknown command {command!r}: choose {', '.join(COMMANDS)}")


def write_utf8() -> None:
    """Write UTF-8 to pipes and files, where Windows would use its code page. Terminals keep their own."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def run(command: str, args: Sequence[str] | None = None) -> None:
    """Run a subcommand. An error that a user can cause is printed as one line, without a traceback."""
    write_utf8()
    for name in THREAD_SETTINGS:  # The matrices are small, and idle threads would keep other cores busy.
        os.environ.setdefault(name, "1")
    try:
        gc.disable()  # imports make many objects and no garbage
        from ddz_agents import AgentError
        from ddz_agents.system.compiling import as_a_command
        from ddz_agents.system.stopping import interruptible
        from ddz_env import InputError
        from ddz_env.files import describe_os_error

        gc.freeze()  # Later collections, including the one at exit, then skip those objects.
        gc.enable()
        try:
            with interruptible(), as_a_command():
                module = importlib.import_module(f"ddz_app.commands.{command}")
                module.main(sys.argv[1:] if args is None else args)
            sys.stdout.flush()
        except InputError as error:
            fail(with_notes(str(error), error))
        except AgentError as error:
            fail(with_notes(str(error), error), 1)
        except ModuleNotFoundError as error:
            if error.name not in ("torch", "tensorboard"):
                raise
            fail(
                f"this needs {error.name}, which `make play` leaves out: run `make train` or `pip install .`"
            )
        except OSError as error:
            if not reader_has_left(error):
                fail(with_notes(describe_os_error(error), error), 1)
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt as error:
        fail(with_notes("interrupted", error), 130)
