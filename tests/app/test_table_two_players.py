"""The table for two, over its protocol."""

import subprocess
import sys
from contextlib import closing

import httpx
import pytest

from ddz_app.web.suited import SuitedGame
from ddz_env import Game
from ddz_env.game.recording import from_record, to_record
from ddz_env.rules.deck import cards_of
from serving import (
    UNTIMED,
    Client,
    cards_in,
    eventually,
    play_out,
    practise,
    running_server,
    start_tables_from,
)

TWO, THREE = UNTIMED | {"rules": "two-player"}, UNTIMED | {"rules": "classic"}
DECK = set(range(8, 54))
# In a process of its own, where no other test has compiled anything.
COMPILED_LATE = """
import gc, pathlib, sys
from numba.core.registry import CPUDispatcher
from ddz_app.web.house import open_house
from ddz_app.web.warming_up import load_rules_and_robots
from ddz_env import Game

house = open_house([], [], pathlib.Path(sys.argv[1]), False, 5)
load_rules_and_robots(house, house.rules["two-player"])
before = {each: len(each.signatures) for each in gc.get_objects() if type(each) is CPUDispatcher}
game = Game.deal(1, "two-player")
while not game.is_over:
    game.play(house.advisor.agent.rank(game.view())[0][0])
print(bool(before), [each.__name__ for each, count in before.items() if len(each.signatures) > count])
"""


def seat_people(client, settings, count):
    people = [client() for _ in range(count)]
    table = people[0].ask("create", "seated", settings=settings)["table"]
    for person in people[1:]:
        person.ask("join", "seated", table=table)
    return table, people


def with_seats(person, count):
    return person.until("state", lambda state: len(state["players"]) == count)


def start(*people):
    for person in people:
        person.send("ready")
    return [person.game_when(lambda game: not game["result"]) for person in people]


def test_each_grab_raises_the_handicap_and_the_nine_cards_are_never_sent(server, client, monkeypatch):
    start_tables_from(monkeypatch, Game.deal(3, "two-player", first_bidder=0))
    table, people = seat_people(client, TWO, 2)
    for person in people:
        person.send("ready")
    for at, word in enumerate(["call", "grab", "grab", "grab", "grab"]):
        game = people[at % 2].my_turn()
        assert (game["words"], game["handicap"], game["bottom"]) == ([word], max(at, 1), [])
        people[at % 2].send("act", ply=game["ply"], word=word)
    game = people[0].my_turn()
    assert (game["bid"], game["handicap"], game["cards_to_go"]) == (16, 5, [20, 12])
    assert len(game["bottom"]) == 3 and game["rules"]["ranks"] == "56789TJQKA2BR"
    assert game["unseen"] == cards_of(DECK - set(game["hand"]))
    assert people[0].ask("hint", "hints")["moves"]

    ending = play_out(*people)
    truth = server.lobby.tables[table].current.suited
    dealt, played = truth.turns[0].hands, {card for turn in truth.turns for card in turn.cards}
    set_aside = DECK - {*dealt[0], *dealt[1], *truth.bottom}
    assert len(set_aside) == 9 and 0 in ending["cards_to_go"]
    for seat, person in enumerate(people):
        assert cards_in(person.heard) <= {*dealt[seat], *truth.bottom, *played}
        review = person.ask("review", "review")
        hands = [ending["result"]["hands"], *(step["hands"] for step in review["steps"])]
        assert not set_aside & cards_in(review).union(*(hand for pair in hands for hand in pair))


def test_a_deal_that_both_pass_gets_new_suits():
    suited = SuitedGame(game := Game.deal(0, "two-player", first_bidder=0))
    for word in ("pass", "pass", "call", "pass"):
        suited.play(next(move for move in game.legal_moves() if str(move) == word))
    assert tuple(map(cards_of, suited.hands)) == game.hands and cards_of(suited.bottom) == game.bottom
    assert len({*suited.hands[0], *suited.hands[1]} & DECK) == 37


def test_a_game_is_kept_reviewed_and_opened_from_its_file(server, client):
    me, key = client(), "2" * 32
    me.ask("create", "seated", settings=TWO | {"brains": ["easy", "medium"]}, key=key)
    start(me)
    assert [player["brain"] for player in me.state["players"]] == [None, "easy"]
    assert me.state["settings"]["brains"] == ["easy", "medium"]
    scores = play_out(me)["result"]["scores"]
    with httpx.Client(base_url=server.url, headers={"Player-Key": key}, trust_env=False, timeout=120) as http:
        (listed,) = eventually(lambda: http.get("/games").json()["games"])
        assert (listed["rules"], listed["score"]) == ("two-player", scores[0])
        review = http.get(f"/games/{listed['id']}").json()
        assert review["robots"] == [1] and list(from_record(review["record"]).scores) == scores
        assert http.post("/records", content=review["record"]).json()[0]["seats"] == 2
        turn = max(at for at, step in enumerate(review["steps"]) if step["has_choice"])
        cost = http.post("/review/cost", json={"record": review["record"], "turn": turn}).json()
        assert 0 <= cost["played"]["win_chance"] <= 1 and cost["played"]["score_cost"] >= 0


def test_rules_for_two_are_refused_until_one_of_three_has_left(client):
    _, (host, second, third) = seat_people(client, THREE, 3)
    assert host.ask("configure", "error", settings=TWO)["code"] == "too_many_people"
    assert host.state["settings"]["rules"] == "classic"
    second.send("leave")
    host.until("notice")
    host.send("configure", settings=TWO)
    assert with_seats(third, 2)["you"] == 1
    assert [len(game["hand"]) for game in start(host, third)] == [17, 17]


def test_a_third_visitor_waits_until_there_is_a_third_seat(client):
    table, (host, _) = seat_people(client, TWO, 2)
    third = client()
    assert third.ask("join", "waiting", table=table, wait=True)["place"] == 1
    host.send("configure", settings=THREE)
    assert with_seats(third, 3)["you"] == 2


def test_a_change_to_two_during_a_game_keeps_its_ending_and_seats_no_third(client):
    table, people = seat_people(client, THREE, 2)
    start(*people)
    people[0].send("configure", settings=TWO)
    people[1].until("notice")
    assert client().ask("join", "waiting", table=table, wait=True)["place"] == 1
    assert len(play_out(*people)["result"]["scores"]) == 3
    assert [game["cards_left"] for game in start(*people)] == [[17, 17]] * 2
    assert [player["total"] for player in people[0].state["players"]] == [0, 0]
    assert len(people[0].ask("review", "review")["scores"]) == 3


def test_a_change_to_three_during_a_game_waits_for_whoever_was_in_line(client):
    table, people = seat_people(client, TWO, 2)
    start(*people)
    third = client()
    third.ask("join", "waiting", table=table, wait=True)
    people[0].send("configure", settings=THREE)
    assert len(play_out(*people)["result"]["scores"]) == 2
    for person in people:
        person.send("ready")
    assert with_seats(third, 3)["game"] is None
    assert start(third)[0]["dealt_in"]


@pytest.mark.parametrize(("rules", "settings", "then"), [("two-player", THREE, 3), ("classic", TWO, 2)])
def test_a_practice_game_has_the_seats_of_its_own_rules(client, rules, settings, then):
    game, me = Game.deal(0, rules, bidding=False), client()
    seats = game.rules.players
    me.ask("create", "seated", settings=settings)
    state = practise(me, game, seat=seats - 1)
    assert (len(state["players"]), state["you"]) == (seats, seats - 1)
    play_out(me)
    assert len(start(me)[0]["players"]) == then


def test_a_game_for_two_has_no_third_seat_to_practise_in(client):
    (me := client()).send("create")
    record = to_record(Game.deal(0, "two-player"))
    assert "2 seats" in me.ask("practise", "error", record=record, turn=0, seat=2)["detail"]


def test_a_robot_without_a_seat_needs_no_room_to_search(server, client, monkeypatch):
    monkeypatch.setattr(server.lobby.house, "searching_tables", 1)
    monkeypatch.setattr(server.lobby.house.searches, "start", lambda: None)
    monkeypatch.setattr(server.lobby, "tables", {})
    me, brains = client(), {"brains": ["easy", "master"]}
    me.ask("create", "seated", settings=TWO | brains)
    client().ask("create", "seated", settings=THREE | brains)
    assert me.ask("configure", "error", settings=THREE | brains)["code"] == "no_room_to_search"


def test_a_rules_file_for_two(tmp_path):
    (path := tmp_path / "duel.toml").write_text('auction = "call_and_grab"\nplayers = 2\n')
    with running_server(tmp_path, rules=[str(path)]) as server, closing(Client(server)) as me:
        assert len(me.ask("create", "state")["players"]) == 2
        start(me)
        assert sum(play_out(me)["result"]["scores"]) == 0


def test_the_first_game_for_two_holds_up_no_table_to_compile(tmp_path):
    printed = subprocess.check_output([sys.executable, "-c", COMPILED_LATE, tmp_path], text=True)
    assert printed.strip() == "True []"
