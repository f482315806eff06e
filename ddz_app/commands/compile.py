"""`ddz compile`."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from ddz_agents.system.compiling import announce, run_on_all_cores
from ddz_agents.system.processes import ChildEnded
from ddz_env import kernel
from ddz_env.jit import cache_folder, can_be_cached

from ..failure import fail
from ..rehearsals import stages
from ..reports.terminal import say
from .flags import parse


@dataclass
class Compile:
    """Compile all that the commands and the library need, on all cores, as in a container's build step.

    The compiled code is specific to this kind of processor. It is kept in NUMBA_CACHE_DIR if that is set, and
    otherwise in the installed package or in your cache folder. You may then make that folder read-only.
    """


def main(args: Sequence[str]) -> None:
    parse(Compile, args, "compile")
    if not can_be_cached(kernel.deal):
        raise SystemExit(1)  # the cache has already printed its folder and the cause
    try:
        for warm_ups in stages():
            announce(warm_ups)
            run_on_all_cores(warm_ups)
    except ChildEnded as cause:
        fail(f"a compiling process {cause}", 1)
    if (folder := cache_folder(kernel.deal)) is None:
        fail("nothing was compiled: unset NUMBA_DISABLE_JIT", 1)
    place = os.environ.get("NUMBA_CACHE_DIR") or f"folders such as {folder}"
    say(f"Everything is compiled, and kept in {place}.")
