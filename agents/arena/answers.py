"""The agents' moves in an evaluation, saved as they come, so that the evaluation can be resumed.

A saved move is called an *answer*. The folder holds the evaluation's settings, and a file for each chunk of
deals of each match. One worker plays a chunk, so no two processes write one file. Resuming plays every game
again from its deal, with the saved answers.
"""

import codecs
import hashlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError

from ddz_env import InputError
from ddz_env.files import describe, file_digest, unknown_version, validate, write_together
from ddz_env.rules.options import load_stored_rules, rules_text, stored_rules

from .deals import Deals
from .result_files import earlier_files

VERSION = 2
FOLDER, SETTING = "answers", "evaluation.json"
# A built-in agent's moves are written once they add up to this much thinking. A write for each would be slow.
UNSAVED_SECONDS = 0.02
SYNC_SECONDS = 0.5  # answers that took this long are flushed to the disk at once
_CHUNK_FILE = re.compile(r"match-(?P<match>[0-9]+)-deal-[0-9]+\.jsonl")


class Answer(NamedTuple):
    game: int  # the game's index in the chunk
    turn: int  # from 0, bids and forced moves included
    move: str | None
    failure: str | None = None  # why there is no move


class _Line(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    seconds: list[float]  # by agent
    answers: list[Answer]


class Identity(BaseModel):
    """What distinguishes an agent from another of the same name."""

    model_config = ConfigDict(extra="forbid")

    digest: str | None = None
    """A hash of the agent's weights, or of the files of its code."""
    identity: str | None = None
    """The agent's own `identity` attribute."""


class Setting(BaseModel):
    """All that the answers depend on, and the files that the evaluation has written."""

    model_config = ConfigDict(extra="forbid")

    version: int = VERSION
    matches: list[list[str]]
    agents: dict[str, Identity] = {}
    rules: str | dict[str, Any]
    bidding: bool
    seed: int
    deals: int
    deal_file: str | None
    on_failure: str
    written: list[str] = []
    """The digests of the results and records written so far. Resuming replaces only files that match one."""

    @classmethod
    def of(cls, deals: Deals, **rest: Any) -> "Setting":
        hands = deals.fixed and hashlib.sha256(json.dumps(list(deals.fixed.values())).encode()).hexdigest()
        return cls(
            rules=stored_rules(deals.rules),
            bidding=deals.bidding,
            seed=deals.seed,
            deals=deals.count,
            deal_file=hands or None,
            **rest,
        )

    def conflict_with(self, new: "Setting") -> str | None:
        """Why the evaluation cannot resume under the `new` setting, or None if it can.

        The text completes a sentence that begins "the evaluation".
        """
        if self.matches != new.matches:
            return f"has other agents: {_in_words(self.matches)}"
        if (rules := load_stored_rules(self.rules)) != load_stored_rules(new.rules):
            return f"has other rules: {rules_text(rules)}"
        if self.bidding != new.bidding:
            return f"has bidding {'on' if self.bidding else 'off'}"
        if self.seed != new.seed:
            return f"has --seed {self.seed}, not {new.seed}"
        if self.deal_file != new.deal_file:
            return "has the deals of another --deal-file" if self.deal_file else "has no --deal-file"
        if self.deals > new.deals:
            return f"has --deals {self.deals}, which may grow but not shrink"
        if self.on_failure not in ("stop", new.on_failure):
            return f"has --on-failure {self.on_failure}, not {new.on_failure}"
        return None

    def changed_agent(self, new: "Setting") -> str | None:
        """Which agent has changed since the answers were saved, or None if none has.

        The text completes a sentence that begins "the evaluation".
        """
        for name, before in self.agents.items():
            now = new.agents.get(name, Identity())
            if before.identity != now.identity:
                return (
                    f"began when {name} had the identity {before.identity!r}, and now it has {now.identity!r}"
                )
            if before.digest != now.digest:
                return f"began when {name} had other weights or code"
        return None


def _in_words(matches: Sequence[Sequence[str]]) -> str:
    text = "; ".join(
        f"{first} against {' and '.join(others)}" for first, *others in filter(None, matches[:3])
    )
    return text + (f"; and {len(matches) - 3} more" if len(matches) > 3 else "")


class AnswerFolder:
    def __init__(self, out: Path) -> None:
        self.out, self.path = out, out / FOLDER

    def setting(self) -> Setting:
        path = self.path / SETTING
        try:
            values = dict(json.loads(path.read_bytes()))
        except FileNotFoundError:
            raise InputError(f"{self.out} holds no evaluation to resume: leave out --resume") from None
        except (ValueError, TypeError, RecursionError):
            raise InputError(f"{path} is damaged: it holds no JSON object") from None
        if values.get("version") == 1:
            values = self._migrated(values)
        if values.get("version") != VERSION:
            raise InputError(f"{path}: {unknown_version(values.get('version'))}")
        return validate(Setting, values, path)

    def _migrated(self, values: dict[str, Any]) -> dict[str, Any]:
        """Convert version 1, which has hashes of the policies' weights but none of the files written."""
        weights, _ = values.pop("weights", None), values.pop("records", None)
        agents = {name: {"digest": weights[name]} for name in weights} if isinstance(weights, dict) else None
        written = list(map(file_digest, earlier_files(self.out)))
        return values | {"version": VERSION, "agents": agents, "written": written}

    def write_setting(self, setting: Setting) -> None:
        write_together({self.path / SETTING: setting.model_dump_json(indent=2).encode() + b"\n"})

    def chunk_file(self, match: int, first_deal: int) -> Path:
        return self.path / f"match-{match}-deal-{first_deal}.jsonl"

    def chunk_files(self) -> dict[Path, int]:
        """Map each chunk's file to the number of its match."""
        named = {path: _CHUNK_FILE.fullmatch(path.name) for path in self.path.glob("*.jsonl")}
        return {path: int(name["match"]) for path, name in named.items() if name}


@dataclass(frozen=True)
class ChunkFile:
    path: Path
    costly: tuple[bool, ...]
    """For each agent, whether its answers are written at once, however quickly they came."""


class AnswerLog:
    """One chunk's file of answers. It reads those saved earlier, and appends new ones."""

    def __init__(self, file: ChunkFile) -> None:
        self.path, self._costly = file.path, file.costly
        self.saved: dict[tuple[int, int], Answer] = {}
        self.saved_seconds = [0.0] * len(file.costly)
        self._answers: list[tuple[Any, ...]] = []
        self._seconds = [0.0] * len(file.costly)
        self._descriptor: int | None = None
        self._whole_bytes = self._read() if self.path.exists() else 0

    def _read(self) -> int:
        """Read the saved answers, and return the size of the complete lines in bytes.

        The last line may be incomplete, if the process was killed while writing it.
        """
        content = self.path.read_bytes()
        content = content[: content.rfind(b"\n") + 1]
        for number, text in enumerate(content.removeprefix(codecs.BOM_UTF8).splitlines(), 1):
            if not text.strip():
                continue
            try:
                line = _Line.model_validate_json(text)
            except ValidationError as error:
                raise InputError(
                    f"{self.path}, line {number} is damaged ({describe(error)}): "
                    "delete it and the lines after it, and those moves are asked for again"
                ) from None
            self.saved |= {(answer.game, answer.turn): answer for answer in line.answers}
            for side, seconds in enumerate(line.seconds[: len(self._costly)]):
                self.saved_seconds[side] += seconds
        return len(content)

    def add(self, side: int, seconds: float, answers: Sequence[tuple[Any, ...]]) -> None:
        """Add one agent's answers. Each is a tuple with the fields of an `Answer`."""
        self._answers += answers
        self._seconds[side] += seconds
        if self._costly[side] or self._seconds[side] > UNSAVED_SECONDS:
            self._write()

    def _write(self) -> None:
        """Write all agents' pending answers as one line, so that no move is saved without those before it."""
        if not self._answers:
            return
        line = {"seconds": [round(each, 6) for each in self._seconds], "answers": self._answers}
        unwritten = json.dumps(line, separators=(",", ":")).encode() + b"\n"
        was_slow = sum(self._seconds) > SYNC_SECONDS
        self._answers, self._seconds = [], [0.0] * len(self._costly)
        try:
            if self._descriptor is None:
                flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
                self._descriptor = os.open(self.path, flags, 0o666)
                os.ftruncate(self._descriptor, self._whole_bytes)
            while unwritten:
                unwritten = unwritten[os.write(self._descriptor, unwritten) :]
            if was_slow:
                os.fsync(self._descriptor)
        except OSError as error:
            raise InputError(f"cannot save answers in {self.path}: {error.strerror}") from None

    def close(self) -> None:
        try:
            self._write()
        finally:
            if self._descriptor is not None:
                os.close(self._descriptor)
