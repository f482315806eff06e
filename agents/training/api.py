"""`ddz_agents.train`."""

import os
from typing import Any

from ..custom.user_code import Parts
from ..files.runs import Run
from .launch import launch
from .progress import print_progress
from .request import Request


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
    """Train a policy as `ddz train` does. The returned run serves as a path and as an agent spec.

    `ranks` is the number of worker processes. With `ranks=1` training runs in this process, so a debugger
    works and an error keeps its traceback. With more, a script needs `if __name__ == "__main__":`. Ctrl-C
    saves the run and then raises `KeyboardInterrupt`.

    Args:
        config: a preset or a TOML file. A resumed run keeps its config, and refuses a file that disagrees.
        out: the run folder; `runs/DATE-TIME-ID` by default.
        trust_code: run the custom code named by a resumed run, or by the files of `init` and `opponents`.
        quiet: print no progress.
        options: any key of the config. `network`, `features`, `reward`, `shaping`, `critic`, `loss` and
            `callback` may be Python objects, and `opponents` and `partner` may be agents.
    """
    report = (lambda progress: None) if quiet else print_progress
    request = Request(config, options, out, resume, overwrite, trust_code)
    parts: list[Parts] = []  # loaded at the start, since their files may be edited during the run
    job, finished = launch(request, report, lambda job: parts.append(job.parts()), in_process=True)
    if not finished:
        raise KeyboardInterrupt
    return Run(job.out, parts[0])
