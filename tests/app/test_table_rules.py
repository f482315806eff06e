"""Call and grab, doubling and no shuffle, over the table's protocol."""

import json

import pytest

from serving import UNTIMED, cards_in, play_out


def three_friends(client, rules):
    host, friend, third = client(), client(), client()
    table = host.ask("create", "seated", settings=UNTIMED | {"rules": rules})["table"]
    for each in (friend, third):
        each.ask("join", "seated", table=table)
    for each in (host, friend, third):
        each.send("ready")
    return host, friend, third


def say(player, **move):
    player.send("act", ply=player.my_turn()["ply"], **move)


@pytest.mark.parametrize(("rules", "opening"), [("happy", {"word": "call"}), ("competitive", {"bid": 3})])
def test_a_doubling_is_secret_until_the_rules_show_it(client, rules, opening):
    """Whatever the first to double chose, the next hears the same."""
    heard = []
    for choice in ({"word": "double"}, {}):
        players = three_friends(client, rules)
        say(players[0], **opening)
        if rules == "happy":
            say(players[1])
            say(players[2])
        doubling = players[0].game_when(lambda game: game["phase"] == "doubling")
        first, second = players[doubling["turn"]], players[doubling["turn"] + 1]
        first.send("act", ply=doubling["ply"], **choice)
        seen = second.game_when(lambda game, before=doubling: game["ply"] == before["ply"] + 1)
        assert seen["latest"]["kind"] == "secret"
        heard.append(
            json.dumps({key: seen[key] for key in seen.keys() - {"hand", "unseen", "bottom"}}, sort_keys=True)
        )
    assert heard[0] == heard[1]


@pytest.mark.parametrize("rules", ["happy", "competitive", "no_shuffle"])
def test_each_farmer_settles_at_a_stake_of_their_own(server, client, rules):
    me = client()
    table = me.ask("create", "seated", settings={"rules": rules, "brains": ["easy", "medium"]})["table"]
    me.send("ready")
    me.game_when(lambda game: True)
    ending = play_out(me)
    truth = server.lobby.tables[table].current.suited
    assert ending["rules"]["name"] == rules and truth.game.rules.no_shuffle == (rules == "no_shuffle")
    assert ending["stakes"] == [abs(score) for score in truth.game.scores]
    public = set(truth.turns[0].hands[0])
    public |= set(truth.bottom) | {card for turn in truth.turns for card in turn.cards}
    last_deal = [each for each in me.heard if each.get("game") and each["game"]["deal"] == ending["deal"]]
    assert cards_in(last_deal[:-1]) <= public
