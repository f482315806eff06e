"""People who come and go, over the table's protocol."""

from ddz_app.web import table_limits
from ddz_env import Game
from serving import UNTIMED, as_landlord, play_out, practise


def seat_friends(client, *names):
    people = [client() for _ in names]
    table = people[0].ask("create", "seated", settings=UNTIMED, profile={"name": names[0]})["table"]
    for person, name in zip(people[1:], names[1:], strict=True):
        person.ask("join", "seated", table=table, profile={"name": name})
    return table, people


def test_the_longest_seated_becomes_the_host(client):
    table, (host, second) = seat_friends(client, "a", "b")
    host.send("leave")
    assert second.until("notice") == {"type": "notice", "code": "left", "seat": 0, "name": "a"}
    newcomer = client().ask("join", "state", table=table)
    assert (newcomer["you"], newcomer["host"]) == (0, 1)


def test_the_robots_of_a_practice_game_sit_where_they_were_chosen(client):
    for seat in range(3):
        (me := client()).ask("create", "seated", settings={"brains": ["easy", "medium"]})
        players = practise(me, Game.deal(0, first_bidder=seat), seat=seat)["players"]
        assert [players[(seat + offset) % 3]["brain"] for offset in (1, 2)] == ["easy", "medium"]


def test_a_practice_game_remembers_which_earlier_moves_nobody_chose(client):
    game = Game.from_hands(["33445566778899TTJJQQ", "3456789TJQKKAA22B", "3456789TJQKKAA22R"])
    for move in ("3", "pass", "pass") * 2 + ("4",):
        game.play(move)
    (me := client()).send("create")
    game.unchosen = {0, 6}
    turn = practise(me, game, turn=6)["game"]
    me.send("act", ply=turn["ply"], cards=turn["hand"])
    assert [at for at, step in enumerate(me.ask("review", "review")["steps"]) if step["unchosen"]] == [0]


def test_a_robot_plays_for_someone_who_practises_while_a_friend_waits(server, client):
    _, (host, friend) = seat_friends(client, "a", "b")
    for each in (host, friend):
        each.send("ready")
    host.my_turn()
    practice = practise(host, Game.deal(0, first_bidder=0))["game"]
    ending = play_out(friend)
    assert friend.state["players"][0]["practising"]
    assert host.until("state", lambda state: not state["table_in_play"])["game"] == practice
    host.send("come_back")
    assert host.game_when(lambda game: not game["practice"])["result"] == ending["result"]


def test_a_new_player_is_announced_to_restart_the_scores(client):
    me, _ = as_landlord(client)
    play_out(me)
    assert me.state["scores_restart"] is None
    newcomer = client().ask("join", "state", table=me.seat["table"])
    assert me.until("state")["scores_restart"] == "players"
    assert newcomer["scores_restart"] is None and not any(player["total"] for player in newcomer["players"])


def test_going_on_is_refused_until_someone_has_been_idle(client):
    _, (host, friend) = seat_friends(client, "a", "b")
    friend.send("ready")
    assert friend.ask("go_on", "error")["code"] == "wrong_phase"
    assert not host.until("state", lambda state: state["players"][1]["ready"])["players"][0]["idle"]


def test_totals_sum_to_zero_and_name_those_who_played(client):
    table, (host, friend) = seat_friends(client, "a", "b")
    for each in (host, friend):
        each.send("ready")
    host.send("act", ply=host.my_turn()["ply"], bid=3)
    friend.send("leave")
    host.until("notice")
    late = client()
    late.ask("join", "seated", table=table, profile={"name": "c"})
    ending = play_out(host)
    assert [player["name"] for player in ending["players"]] == ["a", "b", ""]
    assert [player["total"] for player in host.state["players"]] == ending["result"]["scores"]
    assert late.ask("review", "review")["seat"] is None


def test_only_the_host_frees_a_seat_and_the_queue_has_a_limit(client, monkeypatch):
    monkeypatch.setattr(table_limits, "MAX_WAITING", 1)
    table, (host, second, third) = seat_friends(client, "a", "b", "c")
    fourth = client()
    assert fourth.ask("join", "waiting", table=table, wait=True)["place"] == 1
    assert fourth.ask("ready", "error")["code"] == "not_seated"
    assert client().ask("join", "error", table=table, wait=True)["code"] == "table_full"
    own, _, theirs = (player["number"] for player in third.until("state")["players"])
    assert second.ask("free", "error", person=theirs)["code"] == "host_only"
    assert host.ask("free", "error", person=own)["code"] == "cannot_free"
    host.send("free", person=theirs)
    assert third.until("goodbye")["code"] == "freed"
    assert fourth.until("state")["you"] == 2
