import json
from contextlib import suppress

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from ddz_app.web import table_limits
from ddz_env import read_records
from ddz_env.rules.deck import CARD_NAMES, cards_of
from serving import UNTIMED, as_landlord, cards_in, eventually, running_server, sweep
from support import ROOT

FAULTY = ROOT / "tests" / "helpers" / "faulty_agents.py"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    robots = [
        "pretrained",
        *(
            f"{FAULTY}:{name}"
            for name in ("AlwaysRaises", "AlwaysStalls", "AlwaysIllegal", "AlwaysShort", "NeverBids")
        ),
    ]
    with running_server(
        tmp_path_factory.mktemp("records"), robot=robots, turn_seconds=0.3, think_seconds=1
    ) as running:
        yield running


def test_a_whole_game_shows_no_hidden_card_and_is_saved(server, client, monkeypatch):
    monkeypatch.setattr(table_limits, "MESSAGES_PER_SECOND", 10_000)
    me = client()
    table_id = me.ask("create", "seated", profile={"name": "<b>甲</b>"}, settings=UNTIMED)["table"]
    me.send("ready")
    me.send("act", ply=me.my_turn()["ply"], bid=1)
    while (game := me.my_turn())["turn"] is not None:
        me.send("act", ply=game["ply"], cards=me.ask("hint", "hints")["moves"][0]["cards"])

    truth, public = server.lobby.tables[table_id].current.suited, set()
    states = [message for message in me.heard if message["type"] == "state" and message["game"]]
    for message in me.heard[2:-1]:
        if message["type"] == "state":
            game = message["game"]
            public = cards_in([turn.__dict__ for turn in truth.turns[: game["ply"] - 1]])
            public |= set() if game["phase"] == "bidding" else set(truth.bottom)
            assert game["unseen"] == cards_of(
                set(range(54))
                - set(game["hand"])
                - cards_in([t.__dict__ for t in truth.turns[: game["ply"] - 1]])
            )
            assert game["result"] is None
        assert cards_in(message) <= public | set(truth.turns[0].hands[0])
    # A new field could carry a secret that the check above does not know how to read.
    assert set(states[0]) == {
        *("type", "you", "host", "settings", "next_rules", "players", "game"),
        *("table_in_play", "scores_restart", "warned"),
    }
    assert set(states[0]["game"]) == {
        *("phase", "deal", "ply", "turn", "seconds_left", "dealt_in", "hand", "unseen", "bottom"),
        *("landlord", "bid", "multiplier", "cards_left", "shown", "latest", "bids", "can_pass"),
        *("can_play", "result", "players", "rules", "practice", "doubles", "stakes", "words", "wild"),
        *("turn_seconds", "handicap", "cards_to_go", "timed_out", "save_failed"),
    }
    assert me.heard[0]["token"] not in json.dumps(me.heard[1:])

    assert [player["total"] for player in me.state["players"]] == list(truth.game.scores)
    saved = eventually(
        lambda: [
            game
            for path in server.records.glob("*.jsonl")
            for game in read_records(path)
            if game.players[0] == "<b>甲</b>"
        ]
    )
    assert saved[0].history == truth.game.history
    steps = me.ask("review", "review")["steps"]
    assert len(steps) == len(truth.turns)
    assert [len(hand) for hand in steps[0]["hands"]] == [17, 17, 17]


def test_bad_messages_get_an_error_and_change_nothing(server, client):
    me, game = as_landlord(client)
    table, ply = server.lobby.tables[me.seat["table"]], game["ply"]
    foreign = min(set(range(54)) - set(game["hand"]))
    different = list({CARD_NAMES[card]: card for card in game["hand"]}.values())[:2]
    for message, code in (
        ("{", "bad_message"),
        (b"\x00", "bad_message"),
        ("[" * 2000, "bad_message"),
        ({"type": "hint", "padding": "x" * 5000}, "bad_message"),
        ({"type": "act", "ply": ply, "cards": ["3"]}, "bad_message"),
        ({"type": "act", "ply": ply, "cards": [foreign]}, "not_held"),
        ({"type": "act", "ply": ply, "cards": game["hand"][:1] * 2}, "not_held"),
        ({"type": "act", "ply": ply, "cards": [-1]}, "not_held"),
        ({"type": "act", "ply": ply, "cards": different}, "not_a_move"),
        ({"type": "act", "ply": ply}, "must_lead"),
        ({"type": "act", "ply": ply, "bid": 2}, "wrong_phase"),
        ({"type": "act", "ply": ply - 1, "bid": 3}, "stale"),
        ({"type": "ready"}, "wrong_phase"),
        ({"type": "review"}, "wrong_phase"),
        ({"type": "create"}, "already_seated"),
        ({"type": "configure", "settings": {"brains": ["os:getcwd", None]}}, "not_offered"),
        ({"type": "configure", "settings": {"rules": "tests/data/rules-v1.toml"}}, "not_offered"),
    ):
        me.socket.send(json.dumps(message) if isinstance(message, dict) else message)
        assert me.receive()["code"] == code, message
    assert (table.current.ply, sorted(table.current.suited.hands[0])) == (ply, game["hand"])
    assert client().ask("hint", "error")["code"] == "not_seated"


def test_floods_and_huge_frames_are_cut_off(client):
    flooder, shouter = client(), client()
    with suppress(ConnectionClosed):
        for _ in range(4 * table_limits.MESSAGE_BURST):
            flooder.send("hint")
    assert flooder.until("goodbye")["code"] == "too_fast"
    with pytest.raises(ConnectionClosed):
        shouter.socket.send("x" * 2 * table_limits.MAX_FRAME_BYTES)
        shouter.receive()  # an error about its size would mean that it was read


def test_a_connection_that_answers_no_ping_is_dropped(server, client, monkeypatch):
    monkeypatch.setattr(table_limits, "PING_SECONDS", 0.05)
    monkeypatch.setattr(table_limits, "LOST_SECONDS", 1)
    monkeypatch.setattr(table_limits, "MESSAGES_PER_SECOND", 1000)
    answering, heard = client(), set()
    with connect(f"ws://{server.address}/ws", proxy=None) as silent, pytest.raises(ConnectionClosed):
        for _ in range(200):
            heard.add(json.loads(silent.recv(10))["type"])
    assert heard == {"ping"}
    answering.send("create")
    assert answering.receive()["type"] == "seated"


def test_the_clock_passes_or_leads_the_lowest_card(client):
    me, game = as_landlord(client)
    me.send("configure", settings={"countdown": True})
    led = me.game_when(lambda game: game["cards_left"][0] < 20)["latest"]
    assert cards_of(led["cards"]) == cards_of(game["hand"][:1])
    waiter = client()
    waiter.send("create")
    waiter.send("ready")
    assert waiter.game_when(lambda game: game["latest"])["latest"] == {
        "seat": 0,
        "kind": "pass",
        "rank": "",
        "bid": 0,
        "cards": [],
        "stood_for": "",
    }


def test_all_pass_deals_again(client):
    me = client()
    me.send("create", settings=UNTIMED | {"brains": ["faulty_agents.py:NeverBids"] * 2})
    me.send("ready")
    first = me.my_turn()
    me.send("act", ply=first["ply"])
    second = me.my_turn()
    assert (second["deal"], second["phase"]) == (2, "bidding") and second["hand"] != first["hand"]


def test_friends_share_a_table_and_seats_are_held_by_tokens(client):
    host, friend = client(), client()
    table = host.ask("create", "seated", settings=UNTIMED)["table"]
    token = friend.ask("join", "seated", table=table)["token"]
    assert len(token) >= 32
    assert friend.ask("configure", "error", settings={})["code"] == "host_only"
    host.send("ready")
    assert host.until("state", lambda state: state["players"][0]["ready"])["game"] is None
    friend.send("ready")
    dealt = friend.game_when(lambda game: True)
    assert friend.ask("act", "error", ply=dealt["ply"], bid=3)["code"] == "not_your_turn"

    late = client()
    assert late.ask("join", "state", table=table, token="猜")["game"]["hand"] == []
    assert not cards_in(late.heard) and late.state["game"]["unseen"] == ""
    assert client().ask("join", "error", table=table)["code"] == "table_full"
    assert client().ask("join", "error", table="nowhere")["code"] == "no_table"

    again = client()
    assert again.ask("join", "state", table=table, token=token)["game"]["hand"] == dealt["hand"]
    assert friend.until("goodbye")["code"] == "replaced"
    again.close()
    host.send("act", ply=dealt["ply"], bid=3)
    host.send("auto", on=True)
    assert host.game_when(lambda game: game["result"]) and host.state["players"][1]["away"]


@pytest.mark.parametrize(
    ("brain", "logged"),
    [
        ("AlwaysRaises", "KeyError"),
        ("AlwaysStalls", "no answer"),
        ("AlwaysIllegal", "illegal"),
        ("AlwaysShort", "shorter"),
    ],
)
def test_the_heuristic_stands_in_for_a_failing_brain(client, caplog, brain, logged):
    me, game = as_landlord(client, brains=[f"faulty_agents.py:{brain}", "heuristic"])
    me.send("act", ply=game["ply"], cards=game["hand"][:1])
    assert me.my_turn()["ply"] == game["ply"] + 3
    assert brain in caplog.text and logged in caplog.text
    assert {"type": "notice", "code": "stood_in"} in me.heard


def test_tables_are_limited_and_idle_ones_are_freed_with_their_game_saved(server, client, monkeypatch):
    me, _ = as_landlord(client, key := "c" * 32)
    monkeypatch.setattr(table_limits, "MAX_TABLES", 1)
    assert client().ask("create", "error")["code"] == "server_full"
    sweep(server, after_seconds=0)
    table = server.lobby.tables[me.seat["table"]]
    me.close()
    eventually(lambda: not table.present)
    sweep(server, after_seconds=60)
    assert table.id in server.lobby.tables
    assert table.in_play
    sweep(server, after_seconds=0)
    assert table.id not in server.lobby.tables
    assert eventually(lambda: server.lobby.house.store.list_games(key, before=1000)["games"])


def test_other_sites_are_turned_away(server, client):
    with httpx.Client(base_url=server.url, trust_env=False) as http:
        assert "default-src 'self'" in http.get("/").headers["content-security-policy"]
        assert http.get("/", headers={"Host": "evil.example"}).status_code == 403
        assert str(ROOT) not in http.get("/options").text
    for origin in ("http://evil.example", "null", "http://127.0.0.1:1"):
        with pytest.raises(InvalidStatus, match="403"):
            client(origin=origin)
    assert client(origin=server.url).ask("create", "seated")


def test_bad_flags_get_one_line(server, refused):
    assert "cannot listen" in refused("play", "--port", server.address.split(":")[1])
    assert "unknown agent" in refused("play", "--port", 0, "--robot", "nobody")
    assert "no effect" in refused("play", "--port", 0, "--trust-code")
    assert "a name alone" in refused("play", "--port", 0, "--allow-host", "https://ddz.example")
