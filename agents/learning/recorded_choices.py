"""The decisions of recorded games, kept on disk so that any number can be shuffled in constant memory."""

import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from ddz_env import Game, InputError, Rules, View, kernel, move_table
from ddz_env.game.game import chosen_turns, rewind
from ddz_env.game.move_table import MoveTable
from ddz_env.game.views import listed_action

from ..features.positions import Positions
from ..policy.skills import auction_skills, doubling_skills
from .recipe import MAX_RULE_SETS

BLOCK_TURNS, POOL_BLOCKS = 2048, 64  # a pool is a random set of blocks, which is shuffled in memory
CHOICE = np.dtype(
    [
        ("public", np.uint8, kernel.PUBLIC.itemsize),
        ("hand", np.int64),
        ("place", np.int32),  # the index of the move made, among the legal ones
        ("result", np.int8),  # for the acting seat: 1, -1, or 0 if the game was not finished
    ]
)


class RecordedBatch(NamedTuple):
    """A batch of positions of one rule set, with the moves that were made in them."""

    positions: Positions
    rows: np.ndarray  # [n] the index of each move made, in the list of all legal moves
    results: np.ndarray  # [n]


class Accuracy(NamedTuple):
    choices: int
    predicted: float  # the share in which the network's best move is the one made
    guessed: float  # the same for a random legal move


class _Block(NamedTuple):
    table: MoveTable
    start: int
    size: int


class RecordedChoices:
    """Turns with more than one legal move, in compressed blocks of a scratch file."""

    def __init__(self, file: IO[bytes]) -> None:
        self.games = self.count = 0
        self.skills: set[str] = set()
        """The kinds of auction and doubling that the decisions include."""
        self._file = file
        self._blocks: list[_Block] = []
        self._waiting: dict[MoveTable, list[tuple[View, int, int]]] = defaultdict(list)

    @property
    def rule_sets(self) -> list[Rules]:
        return [table.rules for table in dict.fromkeys(block.table for block in self._blocks)]

    def add(self, game: Game, seats: Iterable[int]) -> None:
        table, results = move_table(game.rules), {seat: np.sign(game.scores[seat]) for seat in seats}
        waiting = self._waiting[table]
        waiting += [
            (view, listed_action(view, move), results[view.seat])
            for view, move in chosen_turns(game)
            if view.seat in results
        ]
        self.games += 1
        if len(waiting) >= BLOCK_TURNS:
            self._write_block(table)

    def flush(self) -> None:
        for table in list(self._waiting):
            self._write_block(table)

    def batches(self, size: int, rng: np.random.Generator) -> Iterator[list[RecordedBatch]]:
        """Yield every decision once, in a new random order. A batch has one entry for each rule set."""
        pools = -(-len(self._blocks) // POOL_BLOCKS)
        for numbers in np.array_split(rng.permutation(len(self._blocks)), pools) if pools else ():
            blocks = [self._blocks[number] for number in numbers]
            pool = {
                table: np.concatenate([self._read(block) for block in blocks if block.table is table])
                for table in dict.fromkeys(block.table for block in blocks)
            }
            count = -(-sum(map(len, pool.values())) // size)
            orders = [np.array_split(rng.permutation(len(choices)), count) for choices in pool.values()]
            for picks in zip(*orders, strict=True):
                parts = zip(pool, picks, strict=True)
                if batch := [
                    _recorded_batch(table, pool[table][picked]) for table, picked in parts if len(picked)
                ]:
                    yield batch

    def _write_block(self, table: MoveTable) -> None:
        if not (turns := self._waiting.pop(table)):
            return
        views, actions, results = zip(*turns, strict=True)
        positions, choices = Positions.of(views), np.zeros(len(turns), CHOICE)
        is_made = positions.legal == np.array(actions)[positions.owners()]
        choices["public"] = positions.publics.view(np.uint8).reshape(len(turns), -1)
        choices["place"] = np.flatnonzero(is_made) - positions.offsets[:-1]
        choices["hand"], choices["result"] = positions.hands, results
        is_choice = np.diff(positions.offsets) > 1
        for in_phase, skills in zip(positions.phases(), (auction_skills, doubling_skills), strict=True):
            self.skills |= skills(table.rules) if (in_phase & is_choice).any() else set()
        if is_choice.any():
            packed = zlib.compress(choices[is_choice].tobytes(), 1)
            self._blocks.append(_Block(table, self._file.tell(), self._file.write(packed)))
            self.count += int(is_choice.sum())

    def _read(self, block: _Block) -> np.ndarray:
        self._file.seek(block.start)
        return np.frombuffer(zlib.decompress(self._file.read(block.size)), CHOICE)


def _recorded_batch(table: MoveTable, choices: np.ndarray) -> RecordedBatch:
    publics = choices["public"].copy().view(kernel.PUBLIC)[:, 0].copy()
    positions = Positions.of_records(table, publics, choices["hand"].copy())
    return RecordedBatch(positions, positions.offsets[:-1] + choices["place"], choices["result"].copy())


@contextmanager
def taught_and_held_back(
    games: Iterable[Game], player: str | None, share: float, out: Path
) -> Iterator[tuple[RecordedChoices, RecordedChoices]]:
    """Split the games into a training set and a validation set, which gets this `share` of the deals.

    All games on one deal go into the same set. The scratch files lie on the disk of `out`, since the system's
    temporary folder may be in memory.
    """
    folder = next(each for each in (out.absolute(), *out.absolute().parents) if each.exists())
    if not folder.is_dir():
        raise InputError(f"{folder} is a file; --out names a folder")
    with tempfile.TemporaryFile(dir=folder) as first, tempfile.TemporaryFile(dir=folder) as second:
        taught, held = RecordedChoices(first), RecordedChoices(second)
        for game, seats in _games_of(player, games):
            deal = " ".join(sorted(rewind(game)[0].hands))
            (held if zlib.crc32(deal.encode()) < share * 2**32 else taught).add(game, seats)
        taught.flush()
        held.flush()
        if not taught.count and held.count:
            raise InputError("every game was held back: give more games, or --held-back 0")
        if not taught.count:
            raise InputError("the records hold no decision to learn from")
        yield taught, held


def _games_of(player: str | None, games: Iterable[Game]) -> Iterator[tuple[Game, Iterable[int]]]:
    """Yield each game with the seats to learn from: that player's, or all if `player` is None."""
    rule_sets: set[Rules] = set()
    names: Counter[str] = Counter()
    for game in games:
        seats = [seat for seat, name in enumerate(game.players) if _folded(name) == _folded(player or "")]
        if player is not None and not seats:
            names.update(name for name in game.players if len(names) < 100)
            continue
        rule_sets.add(game.rules)
        if len(rule_sets) > MAX_RULE_SETS:
            raise InputError(f"one policy can learn {MAX_RULE_SETS} rule sets, and the records have more")
        yield game, range(game.rules.players) if player is None else seats
    if player is not None and not rule_sets:
        known = ", ".join(f"{name!r:.40}" for name, _ in names.most_common(10))
        raise InputError(f"no game has the player {player!r}: the records name {known or 'nobody'}")


def _folded(name: str) -> str:
    return name.strip().casefold()
