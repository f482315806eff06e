"""`ddz_agents.train`."""

import os
from pathlib import Path
from typing import Any

from ..runs import Run
from .job import Progress, Request
from .launch import launch


def train(
    config: str | os.PathLike[str] = "quick",
    *,
    out: str | os.PathLike[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    trust_code: bool = False,
    quiet: bool = False,
    **options: Any,
) -> Run:
    """Train a policy as `ddz train` does. The run that comes back is a path, and an agent spec.

    With `ranks=1` it runs in this process, so a debugger works and an error keeps its traceback. More
    ranks are new processes, for which a script needs `if __name__ == "__main__":`. Ctrl-C saves the run
    and then raises `KeyboardInterrupt`.

    Args:
        config: a preset or a TOML file.
        out: the run folder; `runs/DATE-TIME` by default.
        trust_code: run the code that the policy files of `init` and `opponents` name.
        quiet: print no progress.
        options: any key of the config. `network`, `features` and `reward` may be objects, and
            `opponents` may hold agents.
    """

    def report(progress: Progress) -> None:
        for line in [] if quiet else progress.lines():
            print(line, flush=True)

    request = Request(config, options, None if out is None else Path(out), resume, overwrite, trust_code)
    job, finished = launch(request, report, in_process=True)
    if not finished:
        raise KeyboardInterrupt
    return Run(job.out, job.parts())
