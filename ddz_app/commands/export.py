"""`ddz export`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tyro

from ddz_agents.export.bundles import BUNDLES, licence
from ddz_agents.export.weights import Bits, weights_file
from ddz_agents.policy.storage import read_policy
from ddz_agents.specs.loading import SHIPPED, policy_file
from ddz_agents.specs.text import is_built_in
from ddz_env import InputError
from ddz_env.files import prepare_output, write_together

from ..reports.terminal import say
from .flags import Flag, parse


@dataclass
class Export:
    """Write a policy with the code that runs it, for a game that has no Python."""

    policy: tyro.conf.Positional[str]
    """easy, medium, hard, pretrained, a run folder or a policy file."""
    to: Literal["c", "js", "wechat", "botzone"]
    """The target. c writes ddz.c, ddz.h and ddz.weights; js writes an ES module; wechat writes a script
    with ddz.wasm and ddz.bin; botzone writes bot.cpp."""
    out: Path
    """The folder for the exported files."""
    bits: Bits = 8
    """Bits for each weight. 32 keeps the weights exactly as trained, in a file four times as large as 8."""
    overwrite: Flag = False
    """Replace existing files that have the same names. An existing LICENSE is never replaced."""


def main(args: Sequence[str]) -> None:
    options = parse(Export, args, "export")
    source = _policy_file(options.policy)
    files = BUNDLES[options.to](weights_file(read_policy(source), options.bits)) | _licence_for(options.out)
    contents = {options.out / name: content for name, content in files.items()}

    def may_replace(path: Path) -> bool:
        return options.overwrite or path.read_bytes() == contents[path]

    for path in contents:
        prepare_output(path, may_replace, [source])
    write_together(contents, may_replace)
    for path, content in contents.items():
        say(f"{path}  {len(content) / 1000:,.0f} KB")


def _licence_for(folder: Path) -> dict[str, bytes]:
    """The licence file to write. If the folder has a different LICENSE, this one is named LICENSE.ddz."""
    ours, there = licence(), folder / "LICENSE"
    if not there.exists():
        return {there.name: ours}
    is_ours = there.is_file() and there.read_bytes().split() == ours.split()
    return {} if is_ours else {"LICENSE.ddz": ours}


def _policy_file(spec: str) -> Path:
    name = spec.strip().lower()
    if (is_built_in(spec) and name not in SHIPPED) or name.startswith(("search:", "sample:")):
        raise InputError(
            f"{spec} cannot be exported: an export can hold only a policy, such as hard, without search. "
            "ddz serve can run any agent"
        )
    return policy_file(spec)
