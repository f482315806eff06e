"""What a run is asked to do, and what it reports. Nothing here imports torch."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any

from ddz_env import InputError

from .. import user_code
from ..arena.play import Entrant
from ..protocol import check_rules, with_bids
from ..runs import Run, RunFolder
from ..specs import load, policy_file
from ..user_code import IN_MEMORY, Parts, name_of, reference_to
from .config import SNAPSHOTS, TrainConfig, load_config, with_features_sorted


@dataclass(frozen=True)
class Job:
    config: TrainConfig
    out: Path
    resume: bool = False
    overwrite: bool = False
    trust_code: bool = False
    objects: Mapping[str, Any] = field(default_factory=dict)
    """Parts and opponents that the caller holds, by the names that the config has for them."""

    def parts(self) -> Parts:
        references = (getattr(self.config, key) for key in Parts._fields)
        return Parts(*(self._find(each, user_code.find) if each else None for each in references))

    def opponents(self) -> list[Entrant]:
        """Those from outside the run."""
        find = partial(load, trust_code=self.trust_code)
        entrants = [
            Entrant(spec.removeprefix(IN_MEMORY), with_bids(self._find(spec, find)))
            for spec in self.config.opponents
            if spec != SNAPSHOTS
        ]
        for entrant in entrants:
            for rules in self.config.rules:
                check_rules(entrant.agent, rules)
        return entrants

    def in_memory(self) -> list[str]:
        """The names of the objects that no other process could import."""
        return [name.removeprefix(IN_MEMORY) for name in self.objects if name.startswith(IN_MEMORY)]

    def _find(self, name: str, find: Callable[[str], Any]) -> Any:
        if name.startswith(IN_MEMORY) and name not in self.objects:
            raise InputError(
                f"the run was given the object {name.removeprefix(IN_MEMORY)!r}, which is in no file: "
                "pass it to ddz_agents.train again"
            )
        return self.objects[name] if name in self.objects else find(name)


@dataclass(frozen=True)
class Request:
    """A job as the user named it. Only the machine of rank 0 need have the files."""

    config: str | os.PathLike[str] = "quick"
    overrides: Mapping[str, Any] = field(default_factory=dict)
    out: Path | None = None
    resume: bool = False
    overwrite: bool = False
    trust_code: bool = False

    def job(self) -> Job:
        """Read the config, and refuse now what would be refused after the start-up."""
        if source := user_code.being_imported.get():
            raise InputError(
                f'{source} trains as it is imported: put that under `if __name__ == "__main__":`'
            )
        out = self.out or Path("runs", time.strftime("%Y%m%d-%H%M%S"))
        if out.is_file():
            raise InputError(f"{out} is a file; --out names a folder")
        if self.resume and self.overwrite:
            raise InputError("choose --resume or --overwrite, not both")
        overrides, objects = self.named_objects()
        config = self._saved_config(out, overrides) if self.resume else load_config(self.config, overrides)
        if config.init and not self.resume:
            policy_file(config.init)
        RunFolder(out).check(resume=self.resume, overwrite=self.overwrite)
        return Job(config, out, self.resume, self.overwrite, self.trust_code, objects)

    def named_objects(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The overrides with a name in place of each object, and the objects by those names."""
        overrides = {
            key: value for key, value in with_features_sorted(self.overrides).items() if value is not None
        }
        objects: dict[str, Any] = {}

        def named(thing: Any, name: str) -> str:
            while objects.setdefault(name, thing) is not thing:  # two lambdas, or two agents of one class
                name += "'"
            return name

        parent = overrides.get("init")
        for key in Parts._fields:
            if isinstance(parent, Run) and key != "reward" and getattr(parent.parts, key):
                overrides.setdefault(key, getattr(parent.parts, key))
            if callable(part := overrides.get(key)):
                overrides[key] = named(part, reference_to(part))
        if "opponents" in overrides:
            given, overrides["opponents"] = overrides["opponents"], []
            for each in given if isinstance(given, list | tuple) else [given]:
                if isinstance(each, Run) and any(each.parts):
                    each = load(each)
                is_agent = hasattr(each, "act") or hasattr(each, "new_seat")
                spec = os.fspath(each) if isinstance(each, os.PathLike) else each
                overrides["opponents"].append(named(each, IN_MEMORY + name_of(each)) if is_agent else spec)
        return overrides, objects

    def _saved_config(self, out: Path, overrides: Mapping[str, Any]) -> TrainConfig:
        saved = RunFolder(out).config
        if not saved.is_file():
            raise InputError(
                "--resume needs --out to name a run folder" + (f", and {out} is none" if self.out else "")
            )
        # --config and --init have done their work, so the first command can be repeated with --resume added.
        return load_config(saved, {key: value for key, value in overrides.items() if key != "init"})


@dataclass(frozen=True)
class Progress:
    done: float
    """From 0 to 1."""
    seconds: float
    seconds_left: float
    choices: int
    choices_per_second: float
    phase_shares: dict[str, float] = field(default_factory=dict)
    win_rate: tuple[float, float] | None = None
    """WP against the heuristic and its 95% half-width, when just measured."""
    note: str = ""

    def time_left(self) -> str:
        return f"{timedelta(seconds=round(self.seconds_left))} left"

    def lines(self) -> list[str]:
        """What is worth a line in a log: a check of strength, or a note."""
        lines = [self.note] if self.note else []
        if self.win_rate:
            lines.insert(
                0,
                f"{self.done:4.0%}  {self.time_left()}  {self.choices / 1e6:6.1f}M choices"
                f"  {self.choices_per_second / 1e3:3.0f}k/s"
                f"  WP vs heuristic {self.win_rate[0]:.3f} ± {self.win_rate[1]:.3f}",
            )
        return lines


class TrainingError(RuntimeError):
    """A run had to stop. Its folder keeps the last good policy and checkpoint."""
