"""Robots that search: always in full, and only as many as the server can carry."""

import shutil

import pytest

from ddz_agents.advice import has_a_choice_of_cards
from ddz_agents.specs.loading import SHIPPED, load_built_in
from ddz_app.web import house, table_limits
from ddz_env import Game
from serving import UNTIMED, eventually, play_out, practise, running_server, sweep

MASTERS = UNTIMED | {"brains": ["master", "master"]}
TABLES = 4
OPENING = 15  # moves made before a table takes the game over, since the first searches are the longest


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """No search ends within its `think_seconds`, and the working folder holds a run named `master`."""
    folder = tmp_path_factory.mktemp("work")
    shutil.copytree(SHIPPED["easy"], folder / "master")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(house, "searching_workers", lambda: 2)
        patch.setattr(table_limits, "SEARCHING_TABLES_A_WORKER", TABLES // 2)
        with running_server(folder / "records", think_seconds=0.001) as running:
            yield running


@pytest.fixture(autouse=True)
def empty_lobby(server):
    eventually(lambda: sweep(server, 0) or not server.lobby.tables)


def test_every_master_of_a_full_server_plays_as_master_does(server, client):
    players, master, hard = [client() for _ in range(TABLES)], load_built_in("master"), load_built_in("hard")
    for seed, player in enumerate(players):
        game = Game.deal(TABLES + seed, bidding=False)
        for _ in range(OPENING):
            game.play(hard.act(game.view()))
        player.ask("create", "seated", settings=MASTERS)
        practise(player, game, seat=game.landlord)
    play_out(*players)
    searched = [
        (view, move)
        for table in server.lobby.tables.values()
        for practice in table.practices.values()
        for view, move in list(practice.game.decisions())[OPENING:]
        if view.role != "landlord" and has_a_choice_of_cards(view)
    ]
    assert [move for _, move in searched] == [master.act(view) for view, _ in searched]
    assert any(move != hard.act(view) for view, move in searched)


def test_one_master_too_many_is_refused_before_its_game(server, client, monkeypatch):
    players = [client() for _ in range(TABLES)]
    tables = [player.ask("create", "seated", settings=MASTERS)["table"] for player in players]
    late = client()
    assert late.ask("create", "error", settings=MASTERS)["code"] == "no_room_to_search"
    late.ask("create", "state", settings=UNTIMED)
    assert late.ask("configure", "error", settings=MASTERS)["code"] == "no_room_to_search"

    # A table that has a place keeps it through other changes, and through the game that it has begun.
    players[0].send("configure", settings=MASTERS | {"rules": "happy"})
    players[0].send("ready")
    players[0].my_turn()
    players[0].ask("configure", "state", settings=UNTIMED)
    assert late.ask("configure", "error", settings=MASTERS)["code"] == "no_room_to_search"

    players[1].close()
    eventually(lambda: not server.lobby.tables[tables[1]].present)
    assert late.ask("configure", "error", settings=MASTERS)["code"] == "no_room_to_search"
    monkeypatch.setattr(table_limits, "WANTED_TABLE_SECONDS", 0)
    assert late.ask("configure", "state", settings=MASTERS)["settings"]["brains"] == MASTERS["brains"]
    assert set(tables) - set(server.lobby.tables) == {tables[1]}
