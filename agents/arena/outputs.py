"""The files of an evaluation: its saved answers, results and records, and which files it may replace."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from ddz_env import InputError
from ddz_env.files import describe_os_error, file_digest, prepare_output, refuse_to_replace, write_together

from ..files.runs import locked
from .answers import AnswerFolder
from .player import AgentError
from .record_file import record_file
from .result_files import NAMES, earlier_files, result_files
from .tournament import Tournament

RESUME_ADVICE = "add --resume to carry on from here"


class UnsavedResultError(InputError):
    """The games were played, but an output file could not be written. `result` holds the results."""

    def __init__(self, message: str, result: dict[str, Any]) -> None:
        super().__init__(message)
        self.result = result


class Outputs:
    def __init__(
        self,
        out: str | os.PathLike[str] | None,
        records: str | os.PathLike[str] | None,
        resume: bool,
        overwrite: bool,
    ) -> None:
        self.answers = AnswerFolder(Path(out)) if out else None
        self.resumed = self.answers.setting() if self.answers and resume else None
        self._results = [Path(out, name) for name in NAMES] if out else []
        self._records, self._overwrite = Path(records) if records else None, overwrite
        self._written = list(self.resumed.written) if self.resumed else []
        self._recording = ExitStack()

    def claimed(self, tournament: Tournament, inputs: Sequence[Path]) -> AbstractContextManager[object]:
        """Check before the games that the outputs can be written, and lock the folder."""
        if self.resumed and (conflict := self.resumed.conflict_with(tournament.setting())):
            raise self._cannot_resume(conflict)
        refuse_to_replace(self._results, inputs, "--out")
        if self._records:
            wanted = _folded(self._records)
            is_in_the_way = any(_folded(each).is_relative_to(wanted) for each in self._results)
            if self.answers and (is_in_the_way or wanted.is_relative_to(_folded(self.answers.path))):
                raise InputError(f"--out uses the path {self._records}: choose another name for --records")
            prepare_output(self._records, self._may_replace, inputs, "name for --records")
        if self.answers is None:
            return nullcontext()
        out = self.answers.out
        if self.answers.chunk_files() and not (self.resumed or self._overwrite):
            raise InputError(f"{out} holds an evaluation: add --resume, or --overwrite to start again")
        for path in self._results:
            if self.resumed and path.is_file() and not self._may_replace(path):
                raise InputError(f"{path} exists, and is not as this evaluation wrote it: move it")
            prepare_output(path, self._may_replace)
        return locked(self.answers.path, f"{out} is in use by another evaluation")

    def begin(self, tournament: Tournament, same_agent: bool) -> None:
        """Check a resumed evaluation's agents, or clear the old answers. Call it after loading the agents."""
        if self.resumed and not same_agent and (change := self.resumed.changed_agent(tournament.setting())):
            raise self._cannot_resume(f"{change}. If it is still the same agent, add --same-agent")
        for path in self.answers.chunk_files() if self.answers and not self.resumed else ():
            path.unlink()
        self._write_setting(tournament)

    @contextmanager
    def recording(self) -> Iterator[Callable[[Iterable[bytes]], None]]:
        """Yield a function that appends game records. `save` gives their file its final name."""
        try:
            with self._recording as stack:
                if self._records is None:
                    yield lambda lines: None
                else:  # resuming writes all the records again, so a partial file need not be kept
                    file = record_file(self._records, self._may_replace, "delete" if self.answers else "keep")
                    yield stack.enter_context(file)
        except (AgentError, KeyboardInterrupt) as error:
            if self.answers:
                error.add_note(RESUME_ADVICE)
            raise

    def save(self, tournament: Tournament, result: dict[str, Any]) -> None:
        try:
            self._recording.close()
            if self.answers:
                self._written += [file_digest(self._records)] if self._records else []
                self._save_results(self.answers.out, tournament, result)
                if not tournament.failures:
                    tournament.drop_free_answers(self.answers)
        except (InputError, OSError) as error:
            cause = describe_os_error(error) if isinstance(error, OSError) else str(error)
            raise UnsavedResultError(cause, result) from None

    def _save_results(self, folder: Path, tournament: Tournament, result: dict[str, Any]) -> None:
        files = result_files(result, folder)
        outdated = [path for path in earlier_files(folder) if path not in files and self._may_replace(path)]
        self._written += [hashlib.sha256(content).hexdigest() for content in files.values()]
        self._write_setting(tournament)
        write_together(files, self._may_replace)
        for path in outdated:
            path.unlink()

    def _write_setting(self, tournament: Tournament) -> None:
        if self.answers:
            self.answers.write_setting(tournament.setting().model_copy(update={"written": self._written}))

    def _may_replace(self, path: Path) -> bool:
        return self._overwrite or file_digest(path) in self._written

    def _cannot_resume(self, cause: str) -> InputError:
        assert self.answers is not None
        return InputError(f"cannot resume: the evaluation in {self.answers.out} {cause}")


def _folded(path: Path) -> Path:
    """The path in one letter case, since most file systems of macOS and Windows ignore case."""
    return Path(str(path.resolve()).casefold())
