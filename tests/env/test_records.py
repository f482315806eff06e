import json
import pickle
import tracemalloc

import pytest

from ddz_env import Game, InputError, load_rules, read_records, write_records
from ddz_env.game.recording import from_record, to_record
from support import DATA, finished_game, rows

RELEASED = DATA / "records-v1.jsonl"


def test_players_names_come_back_exactly(tmp_path):
    games = [finished_game(0), Game.deal(0)]
    games[0].players = ("甲", 'a "b"\n', "c")
    write_records(tmp_path / "games.jsonl", iter(games))
    assert [game.players for game in read_records(tmp_path / "games.jsonl")] == [games[0].players, ()]


def test_a_game_keeps_who_was_a_person_and_which_turns_they_did_not_choose():
    game = finished_game(0)
    assert from_record(to_record(game)).people is None
    last = len(list(game.decisions())) - 1
    for people in ((), (0, 2)):
        game.people, game.unchosen = people, {1, last}
        for kept in (from_record(to_record(game)), game.copy(), pickle.loads(pickle.dumps(game))):
            assert (kept.people, kept.unchosen) == (people, {1, last})
    kept.undo()
    assert (kept.unchosen, game.unchosen) == ({1}, {1, last})


@pytest.mark.parametrize("path", [RELEASED, DATA / "records-v2.jsonl", DATA / "records-v3.jsonl"])
def test_stored_records_open_whole_and_are_written_in_the_newest_version(path):
    for game, stored in zip(read_records(path), rows(path), strict=True):
        written = json.loads(to_record(game))
        assert load_rules(written.pop("rules")) == load_rules(stored.pop("rules"))
        assert written == stored | {"version": 3}


def test_a_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "games.jsonl"
    path.write_bytes(b"\xef\xbb\xbf" + RELEASED.read_bytes().replace(b"\n", b" \r\n\r\n"))
    assert list(map(to_record, read_records(path))) == list(map(to_record, read_records(RELEASED)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 4}, "version 4 is unknown"),
        ({"people": [3]}, "an entry of people"),
        ({"unchosen": [500]}, "an entry of unchosen"),
        ({"version": "1"}, "plain number"),
        ({"rules": "pyproject.toml"}, "unknown base"),
        ({"scores": [2, -1, -100]}, "the moves give"),
        ({"moves": ["pass"]}, "move 1: the leader may not pass"),
        ({"bids": [0, 0, 0]}, "all pass"),
        ({"bids": [3, 0]}, "bid 2: the bidding is over"),
        ({"deal": 3}, "deal"),
        ({"note": "x" * 70_000}, "longer than"),
    ],
)
def test_a_bad_line_is_named(tmp_path, change, cause):
    good = to_record(finished_game(0))
    (tmp_path / "games.jsonl").write_text(f"{good}\n\n{json.dumps(json.loads(good) | change)}\n")
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        list(read_records(tmp_path / "games.jsonl"))


def test_nothing_is_lost_to_an_overwrite_or_a_failure(tmp_path):
    path = tmp_path / "games.jsonl"
    path.write_text("precious")
    with pytest.raises(InputError, match="exists"):
        write_records(path, [])
    with pytest.raises(ZeroDivisionError):
        write_records(path, (finished_game(1 // n) for n in (1, 0)), overwrite=True)
    assert path.read_text() == "precious" and list(tmp_path.iterdir()) == [path]


def test_records_are_streamed(tmp_path):
    game, peaks = finished_game(0), []
    for count in (601, 20, 600):  # the first fills Python's free lists, which a collection may have emptied
        tracemalloc.start()
        write_records(tmp_path / f"{count}", (game for _ in range(count)))
        assert sum(1 for _ in read_records(tmp_path / f"{count}")) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 150_000  # the file alone is 400 KB
