"""`ddz train`."""

import dataclasses
import os
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import tyro

from ddz_agents.specs.text import as_spec
from ddz_agents.system.compiling import announce
from ddz_agents.training.compiling import for_training
from ddz_agents.training.config import DEFAULT, TrainConfig
from ddz_agents.training.job import Job
from ddz_agents.training.launch import launch
from ddz_agents.training.request import Request
from ddz_env import InputError
from ddz_env.jit import notices

from ..failure import fail
from ..reports.dashboard import STARTING, Dashboard
from ..reports.terminal import say
from .flags import Flag, TrustCode, default, parse

_TYPED_AS = {
    "rules": tuple[str, ...],
    "network_args": tuple[str, ...],
    "calibration_games": int | Literal["auto"],
}


@dataclasses.dataclass
class Run:
    """Train a robot by self-play. The run folder is then an agent spec. Ctrl-C saves and stops."""

    config: str = "quick"
    """A preset, such as quick, strong, gpu or smoke, or a TOML file. Flags override it. The defaults that
    are shown below are those of quick."""
    out: Annotated[Path | None, default("runs/DATE-TIME-ID")] = None
    """The run folder."""
    resume: Flag = False
    """Carry on the run in --out from its last checkpoint, with its own config."""
    overwrite: Flag = False
    """Replace the run in --out."""
    trust_code: TrustCode = False


def _with_config_flags() -> type:
    """`Run`, and an optional flag for every field of the config."""
    fields: list[Any] = []
    defaults = DEFAULT.stored()
    for name, field in TrainConfig.model_fields.items():
        kind: Any = _TYPED_AS.get(name, field.annotation)
        shown = default("none" if defaults[name] in ("", (), {}) else defaults[name])
        fields.append((name, Annotated[kind | None, tyro.conf.arg(help=field.description), shown], None))
    return dataclasses.make_dataclass("Train", fields, bases=(Run,), namespace={"__doc__": Run.__doc__})


def _keyword(typed: str) -> tuple[str, Any]:
    """Parse NAME=VALUE. The value is read as in a config file, or else as text."""
    name, equals, value = (part.strip() for part in typed.partition("="))
    if not equals:
        raise InputError(f"--network-args takes NAME=VALUE, such as width=64, not {typed!r}")
    try:
        return name, tomllib.loads(f"value = {value.lower() if value in ('True', 'False') else value}")[
            "value"
        ]
    except tomllib.TOMLDecodeError:
        return name, value


def main(args: Sequence[str]) -> None:
    flags: Any = parse(_with_config_flags(), args, "train")
    overrides = {key: value for key in TrainConfig.model_fields if (value := getattr(flags, key)) is not None}
    if "network_args" in overrides:
        overrides["network_args"] = dict(map(_keyword, overrides["network_args"]))
    request = Request(
        flags.config or "quick",
        overrides,
        flags.out,
        flags.resume,
        flags.overwrite,
        flags.trust_code,
        by_flags=True,
    )
    # torchrun starts this command once for each worker process.
    is_first = os.environ.get("RANK", "0") == "0"
    tell = say if is_first else lambda line: None
    if not is_first:
        notices.announce_compiling(False)

    def on_accepted(job: Job) -> None:
        announce(for_training())  # The workers could announce compiling only after importing PyTorch.
        tell(STARTING)

    try:
        with Dashboard() as dashboard:
            job, finished = launch(request, dashboard.show, on_accepted)
    except RuntimeError as error:
        fail(str(error), 1)
    tell(f"{'Trained' if finished else 'Stopped'}. The policy is saved: its agent spec is {as_spec(job.out)}")
    if not finished:
        raise SystemExit(130)
