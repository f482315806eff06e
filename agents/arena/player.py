"""An agent in a match: asking it for moves, and dealing with every way in which it can fail."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, TypeVar

from ddz_env import Game, IllegalMoveError, InputError, View
from ddz_env.game.views import as_move

from ..heuristic import Heuristic
from ..policy.agent import Policy
from ..policy.sampled import Sampled
from ..protocol import Agent, AgentUnavailableError, batch_size_of, card_player, leave_seat, take_seat
from .answers import Answer, AnswerLog
from .deals import Deals
from .tally import Seating, Tally

MAX_CAUSE = 500  # characters
NOBODY = -1

OnFailure: TypeAlias = Literal["stop", "heuristic", "forfeit"]
# Called with the index of the entrant that is thinking, or NOBODY, and the deal's number.
Heartbeat = Callable[[int, int], None]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Entrant:
    name: str
    agent: Agent


class AgentError(RuntimeError):
    """An agent raised, moved illegally, hung, died or was unavailable."""

    def __init__(self, agent: str, deal: str, cause: str) -> None:
        super().__init__(agent, deal, cause)
        self.agent, self.deal, self.cause = agent, deal, cause

    def __str__(self) -> str:
        return f"{self.agent} {self.cause} in {self.deal}"


@dataclass(slots=True)
class Table:
    """One game of a match."""

    place: int
    deal: int
    game: Game
    seating: Seating
    turn: int = 0
    forfeiter: int | None = None
    seated: dict[int, Agent] = field(default_factory=dict)  # what `new_seat` gave, by seat


Turn = tuple[Table, View]


@dataclass
class Player:
    """Plays one entrant's moves. A failure is scored as `on_failure` says, or else raises `AgentError`."""

    entrant: Entrant
    side: int
    deals: Deals
    on_failure: OnFailure
    tally: Tally
    log: AnswerLog | None
    heartbeat: Heartbeat
    raise_if_interrupted: Callable[[], None]

    def __post_init__(self) -> None:
        self._agent: Any = self.entrant.agent
        self.has_seats = hasattr(self._agent, "new_seat")
        self._batch_size = batch_size_of(self._agent, self.entrant.name)
        self._seconds = 0.0  # thinking time that is not yet in the tally
        self._answers: list[tuple[Any, ...]] = []  # not yet logged

    def move(self, turns: Sequence[Turn]) -> None:
        for batch in self._batches(turns):
            try:
                self._move_batch(batch, self._act if len(batch) == 1 else self._act_batch)
            finally:  # keep the valid answers, even if a failure in this batch stops the match
                self.tally.add_time(self.side, len(batch), self._seconds)
                if self.log:
                    self.log.add(self.side, self._seconds, self._answers)
                self._seconds, self._answers = 0.0, []

    def replay(self, table: Table, answer: Answer) -> None:
        """Play an answer that was saved before the evaluation was resumed."""
        assert self.log is not None
        self.tally.add_time(self.side, 1, 0)
        if answer.move is None:
            self._score_failure(table, answer.failure or "failed")
            return
        try:
            table.game.play(answer.move)
        except IllegalMoveError as error:
            raise InputError(
                f"{self.log.path} is damaged: {answer.move!r:.80} does not fit deal {table.deal} ({error})"
            ) from None

    def leave(self, table: Table, seat: int) -> None:
        try:
            if seat in table.seated:
                self._call(table, leave_seat, self._agent, table.seated.pop(seat))
        except AgentError:
            if self.on_failure == "stop":
                raise

    def _batches(self, turns: Sequence[Turn]) -> Iterator[Sequence[Turn]]:
        """Split the turns into batches. Two views of one deal in a batch would reveal hidden cards."""
        judges_views_alone = self._batch_size == 1 or type(card_player(self._agent)) in (Policy, Sampled)
        for group in [turns] if judges_views_alone else _one_turn_per_deal(turns):
            size = self._batch_size or len(group) or 1
            yield from (group[at : at + size] for at in range(0, len(group), size))

    def _move_batch(self, turns: Sequence[Turn], ask: Callable[[Sequence[Turn]], list[Any]]) -> None:
        first = turns[0][0]
        try:
            replies = self._call(first, ask, turns)
            if len(replies) != len(turns):
                views = f"{len(turns)} view" + "s" * (len(turns) > 1)
                raise self._error(first, f"gave {len(replies)} moves for {views}")
        except AgentError as error:
            if len(turns) == 1 or _is_outage(error):
                self._fail(first, error)
                return
            for turn in turns:  # the whole batch failed, so ask for each view alone to find the faulty ones
                self._move_batch([turn], ask)
            if self.on_failure == "stop":
                raise
            return
        errors = []
        for (table, view), reply in zip(turns, replies, strict=True):
            try:
                self._play(table, view, reply)
            except AgentError as error:
                errors.append((table, error))
        for table, each in sorted(errors, key=lambda failed: _is_outage(failed[1])):
            self._fail(table, each)

    def _act(self, turns: Sequence[Turn]) -> list[Any]:
        ((table, view),) = turns
        # Call `new_seat` only now, since a resumed game may need no new answer.
        if self.has_seats and view.seat not in table.seated:
            table.seated[view.seat] = take_seat(self._agent)
        return [(table.seated[view.seat] if self.has_seats else self._agent).act(view)]

    def _act_batch(self, turns: Sequence[Turn]) -> list[Any]:
        return list(self._agent.act_batch([view for _, view in turns]))

    def _play(self, table: Table, view: View, reply: Any) -> None:
        if isinstance(reply, BaseException):  # `act_batch` may return an exception in place of a move
            raise self._raised(table, reply) from reply
        try:
            table.game.play(reply)
        except IllegalMoveError as error:
            raise self._error(table, f"made the illegal move {reply!r:.80} ({error})") from None
        if self.log:
            self._answers.append((table.place, table.turn, str(as_move(view, reply))))

    def _fail(self, table: Table, error: AgentError) -> None:
        if self.on_failure == "stop" or _is_outage(error):
            raise error
        self._answers.append((table.place, table.turn, None, error.cause))
        self._score_failure(table, error.cause)

    def _score_failure(self, table: Table, cause: str) -> None:
        order = table.deal, table.place, table.turn
        self.tally.add_failure(self.side, order, f"{cause} in {self.deals.describe(table.deal)}")
        if self.on_failure == "forfeit":
            table.forfeiter = self.side
        else:
            table.game.play(Heuristic().act(table.game.view()))

    def _call(self, table: Table, function: Callable[..., Result], *args: Any) -> Result:
        """Run the agent's own code, which may raise anything."""
        self.heartbeat(self.side, table.deal)
        began = time.perf_counter()
        try:
            return function(*args)
        except (Exception, SystemExit) as error:
            raise self._raised(table, error) from error
        finally:
            self._seconds += time.perf_counter() - began
            self.heartbeat(NOBODY, table.deal)
            # An agent may catch Ctrl-C, but that must not be scored as its failure.
            self.raise_if_interrupted()

    def _raised(self, table: Table, error: BaseException) -> AgentError:
        if isinstance(error, AgentUnavailableError):
            return self._error(table, f"was unavailable ({error})")
        return self._error(table, f"raised {type(error).__name__}: {error}")

    def _error(self, table: Table, cause: str) -> AgentError:
        line = " ".join(cause.split())[:MAX_CAUSE].encode(errors="replace").decode()  # no lone surrogates
        return AgentError(self.entrant.name, self.deals.describe(table.deal), line)


def _is_outage(error: AgentError) -> bool:
    return isinstance(error.__cause__, AgentUnavailableError)


def _one_turn_per_deal(turns: Sequence[Turn]) -> list[list[Turn]]:
    """Split the turns into groups, of which none has two turns of one deal."""
    groups: dict[int, list[Turn]] = defaultdict(list)
    seen: Counter[int] = Counter()
    for table, view in turns:
        groups[seen[table.deal]].append((table, view))
        seen[table.deal] += 1
    return list(groups.values())
