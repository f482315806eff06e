"""My games, uploaded records, reviews and puzzles, over HTTP."""

import json
import shutil
import sqlite3
from contextlib import closing

import httpx
import pytest

from ddz_agents import solve
from ddz_app.web import puzzle_book, table_limits
from ddz_app.web.store import FILE_NAME, Store
from ddz_env import Game, InputError, read_records
from ddz_env.game.recording import to_record
from ddz_env.rules.deck import cards_of
from serving import as_landlord, eventually, play_out
from support import ROOT

DATA = ROOT / "tests" / "data"
MINE, THEIRS = "a" * 32, "b" * 32


@pytest.fixture
def http(server):
    with httpx.Client(
        base_url=server.url, trust_env=False, timeout=120, headers={"Player-Key": MINE}
    ) as opened:
        yield opened


def test_a_game_is_its_players_alone_and_outlasts_the_server(server, client, http):
    me, game = as_landlord(client, key=MINE)
    me.send("act", ply=game["ply"], cards=game["hand"][:1])
    score = play_out(me)["result"]["scores"][0]
    listed = eventually(lambda: (page := http.get("/games").json())["games"] and page)
    assert listed["record"] == [{"is_landlord": 1, "games": 1, "wins": int(score > 0), "score": score}]
    path = f"/games/{listed['games'][0]['id']}"
    own_steps = [step for step in http.get(path).json()["steps"] if step["turn"]["seat"] == 0]
    assert [step["unchosen"] for step in own_steps] == [False, False] + [True] * (len(own_steps) - 2)
    assert http.get(path, headers={"Player-Key": THEIRS}).status_code == 404
    assert http.get("/games", headers={"Player-Key": THEIRS}).json() == {"games": [], "record": []}
    assert Store(server.records).list_games(MINE, before=1000) == listed
    assert all(MINE.encode() not in file.read_bytes() for file in server.records.iterdir())


def test_a_stored_list_opens_and_a_newer_one_is_refused(tmp_path):
    store = Store(folder := shutil.copytree(DATA / "store-v1", tmp_path / "records"))
    own = store.own_game(MINE, store.list_games(MINE, before=1000)["games"][0]["id"])
    assert own.game.is_over and (own.seat, own.game.unchosen, own.game.people) == (1, {4, 7}, (1,))
    with closing(sqlite3.connect(folder / FILE_NAME)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="version 2"):
        store.check()
    (folder / FILE_NAME).write_text("not a database" * 100)
    with pytest.raises(InputError, match=FILE_NAME):
        store.check()


@pytest.mark.parametrize("name", ["records-v1.jsonl", "records-v2.jsonl", "records-v3.jsonl"])
def test_every_stored_record_gets_a_review(http, name):
    as_notepad_saves_it = b"\xef\xbb\xbf" + (DATA / name).read_bytes().replace(b"\n", b"\r\n\r\n")
    listed = http.post("/records", content=as_notepad_saves_it).json()
    for summary, game in zip(listed, read_records(DATA / name), strict=True):
        review = http.post("/review", json={"record": summary["record"]}).json()
        assert len(review["steps"]) == len(list(game.decisions()))


def test_bad_uploads_name_their_cause(http):
    assert http.post("/records", content=b" " * (table_limits.MAX_UPLOAD_BYTES + 1)).status_code == 413
    good = to_record(Game.from_position(["3", "4", "5"])) + "\n"
    for content, code, line, cause in (
        (b"", "empty_file", 0, "no game"),
        (b"{}", "not_a_record", 1, "line 1"),
        (b"[" * 70_000, "not_a_record", 1, "longer than"),
        (good.encode("utf-16"), "not_text", 1, "UTF-8"),
        (good + '{"version": 99}', "unknown_version", 2, "version 99"),
        (good + "\n" + good.replace('"moves":[]', '"moves":["K"]'), "impossible_game", 3, "move 1"),
    ):
        detail = http.post("/records", content=content).json()["detail"]
        assert (detail["code"], detail["line"]) == (code, line) and cause in detail["cause"]


def test_a_step_has_the_cards_to_beat_even_if_no_turn_played_them(http):
    game = Game.from_position(["3366", "455", "78"], to_beat="5", to_beat_seat=2)
    for move in ("6", "pass", "pass", "3"):
        game.play(move)
    steps = http.post("/review", json={"record": to_record(game)}).json()["steps"]
    opening, *answers, lead = (step["to_beat"] for step in steps)
    assert (opening["seat"], cards_of(opening["cards"])) == (2, "5")
    assert opening["cards"][0] not in steps[0]["hands"][1]
    assert [(each["seat"], each["cards"]) for each in answers] == [(0, steps[0]["turn"]["cards"])] * 2
    assert lead is None


def test_a_cost_depends_on_no_hidden_card(http):
    own, first, second = "33445566778899TTJJQQ", "3456789TJQKKAA22B", "3456789TJQKKAA22R"
    costs = []
    for others in ((first, second), (second, first)):
        game = Game.from_hands([own, *others])
        game.play("3")
        costs.append(http.post("/review/cost", json={"record": to_record(game), "turn": 0}).json())
    assert costs[0] == costs[1] and costs[0]["played"]["mistake"]
    assert http.post("/review/cost", json={"record": to_record(game), "turn": 5}).status_code == 422


def test_each_puzzle_has_one_winning_move_which_the_page_is_not_sent(http):
    lines = (ROOT / "ddz_app" / "web" / "puzzles.jsonl").read_text("utf-8").splitlines()
    for row in map(json.loads, lines):
        assert [move.cards for move in solve(row["hands"]).winning_moves] == row["winning_moves"]
        assert len(row["winning_moves"]) == 1
    assert all(set(puzzle) == {"hands", "grade"} for puzzle in http.get("/puzzles/list").json())


def test_the_defence_beats_every_other_first_move():
    game, winning = (
        Game.from_position(puzzle_book.puzzles()[0]["hands"]),
        puzzle_book.play_puzzle(0, [])["hint"],
    )
    for move in game.legal_moves():
        assert puzzle_book.play_puzzle(0, [move.cards])["winnable"] == (move.cards == winning)
