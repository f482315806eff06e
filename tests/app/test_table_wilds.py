"""Wild cards, over the table's protocol."""

import httpx
import pytest

from ddz_env import Game
from ddz_env.game.recording import to_record
from ddz_env.rules.deck import take_cards
from serving import UNTIMED, eventually, play_out, practise, start_tables_from

DEALT = ["335555777789TJKKB", "33444466668899TTJ", "89TJJQQQQKKAAAA22"]  # the bottom is 22R
AUCTION = ["call", "pass", "pass"]
NO_DOUBLES = ["pass"] * 3


def dealt(moves, first_bidder=0, wild="7"):
    game = Game.from_hands(DEALT, rules="wild", wild=wild, first_bidder=first_bidder)
    for move in moves:
        game.play(move)
    return game


def practising(client, game):
    """At seat 0 of this game, which is that seat's turn."""
    (me := client()).ask("create", "seated")
    practise(me, game)
    return me


def act(me, ranks, **fields):
    game = me.state["game"]
    me.send("act", ply=game["ply"], cards=take_cards(ranks, list(game["hand"])), **fields)


def own_move(me):
    return me.game_when(lambda game: game["latest"] and game["latest"]["seat"] == 0)["latest"]


def test_nothing_tells_the_wild_rank_before_the_landlord_is_settled(client, monkeypatch):
    heard = []
    for wild in "7K":
        with monkeypatch.context() as patch:
            start_tables_from(patch, dealt(["pass", "pass"], 1, wild))
            me = client()
            me.ask("create", "seated", settings=UNTIMED | {"rules": "wild"})
            me.send("ready")
            before, hints = me.my_turn(), me.ask("hint", "hints")
        heard.append((before | {"hand": None}, hints))
        me.send("act", ply=before["ply"], word="call")
        assert me.game_when(lambda game: game["landlord"] is not None)["wild"] == wild
    assert heard[0] == heard[1] and heard[0][0]["wild"] is None


def test_the_player_chooses_a_reading_and_may_spend_any_wild(client):
    me = practising(client, dealt(AUCTION + NO_DOUBLES))
    act(me, "789TJ")
    offered = me.until("readings")["moves"]
    assert [(move["rank"], move["stood_for"]) for move in offered] == [("7", "789TJ"), ("8", "Q89TJ")]
    act(me, "789TJ", reading={"kind": "straight", "rank": "9"})
    assert me.until("error")["code"] == "not_a_move"
    act(me, "789TJ", reading={"kind": "straight", "rank": "8"})
    assert own_move(me)["stood_for"] == "Q89TJ"

    me = practising(client, dealt(AUCTION + NO_DOUBLES))
    act(me, "5557")  # though the hand has a fourth 5
    assert own_move(me)["kind"] == "soft bomb"
    play_out(me)
    step = me.ask("review", "review")["steps"][6]
    assert (step["wild"], step["turn"]["stood_for"]) == ("7", "5555")


def test_only_readings_that_may_be_played_are_a_choice(client):
    me = practising(client, dealt(AUCTION + NO_DOUBLES + ["33", "pass", "AA"]))
    act(me, "27")
    assert own_move(me)["stood_for"] == "22"
    me = practising(client, dealt(AUCTION + NO_DOUBLES + ["3", "J", "pass", "pass", "66633", "pass"]))
    act(me, "557KK")
    assert own_move(me)["stood_for"] == "55KKK"


def test_a_wild_kicker_keeps_its_rank_where_it_can(client):
    me = practising(client, dealt(AUCTION + NO_DOUBLES))
    act(me, "55577", reading={"kind": "triple with pair", "rank": "5"})
    assert own_move(me)["stood_for"] == "55577"


@pytest.mark.parametrize(
    ("moves", "ranks", "code"),
    [
        ([], "7B", "no_reading"),
        ([], "35", "not_a_move"),
        (["33", "88", "pass"], "77", "wilds_alone"),
        (["33", "88", "pass"], "57", "too_low"),
        (["33", "88", "pass"], "7KK", "wrong_kind"),
        (["33", "4444", "pass"], "77KK", "lower_bomb"),
    ],
)
def test_a_refusal_names_its_cause(client, moves, ranks, code):
    me = practising(client, dealt(AUCTION + NO_DOUBLES + moves))
    act(me, ranks)
    assert me.until("error")["code"] == code


def test_the_clock_keeps_a_wild(client, server, monkeypatch):
    monkeypatch.setattr(server.lobby.house, "turn_seconds", 0.05)
    start_tables_from(monkeypatch, dealt(AUCTION + NO_DOUBLES, wild="3"))
    (me := client()).send("create")
    me.send("ready")
    assert own_move(me)["stood_for"] == "5"


def test_each_bomb_has_its_factor_and_the_game_is_kept(client, server, monkeypatch):
    bombs = ["333*3*", "4444", "pass", "5555", "pass", "pass", "KKK*K*", "pass", "pass", "BR"]
    start_tables_from(monkeypatch, dealt(AUCTION + NO_DOUBLES + bombs + ["pass", "pass"]))
    me, key = client(), "7" * 32
    me.ask("create", "seated", settings=UNTIMED | {"rules": "wild"}, key=key)
    me.send("ready")
    me.my_turn()
    ending = play_out(me)
    factors = [(each["kind"], each["factor"]) for each in ending["result"]["bombs"]]
    assert factors[:5] == [("soft bomb", 2), ("bomb", 4), ("bomb", 4), ("soft bomb", 2), ("rocket", 4)]
    assert ending["multiplier"] == 256 * 4 ** (len(factors) - 5) and not ending["result"]["spring"]

    with httpx.Client(base_url=server.url, headers={"Player-Key": key}, trust_env=False) as http:
        (listed,) = eventually(lambda: http.get("/games").json()["games"])
        steps = http.get(f"/games/{listed['id']}").json()["steps"]
    assert listed["rules"] == "wild" and [step["wild"] for step in steps[:4]] == [None, None, None, "7"]
    assert steps[6]["turn"]["stood_for"] == "3333"


def test_the_better_move_of_a_review_has_its_reading(server):
    game = Game.from_position(["789TJ", "89TJQ"], rules="wild", wild="7")
    game.play("8")
    asked = {"record": to_record(game), "turn": 0}
    cost = httpx.post(f"{server.url}/review/cost", json=asked, trust_env=False, timeout=300).json()
    assert cost["played"]["mistake"] and cost["best_move"]["ranks"] == "789TJ"
    assert cost["best_move"]["stood_for"] == {"7": "789TJ", "8": "Q89TJ"}[cost["best_move"]["rank"]]
