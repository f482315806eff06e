import json

import pytest

from ddz_agents import load
from ddz_env import Game, read_records
from support import DATA, HANDS


def test_unknown_command(refused):
    assert "unknown command 'fly'" in refused("fly")


def test_replay_prints_every_move(printed):
    path = DATA / "records-v1.jsonl"
    game, text = next(read_records(path)), printed("replay", path, "--game", 1)
    assert (
        "(小明)" in text
        and f"is the landlord and takes {game.bottom}" in text
        and f"{game.scores[0]:+}" in text
    )
    assert text.count("holds ") == sum(bool(move.cards) for _, move in game.history)
    assert printed("replay", path).count("Game ") == 4


def test_replay_names_what_is_wrong(tmp_path, refused):
    assert "No such file" in refused("replay", tmp_path / "none")
    (tmp_path / "bad").write_text("\n{")
    assert "line 2: Invalid JSON" in refused("replay", tmp_path / "bad")
    assert "holds 4 games" in refused("replay", DATA / "records-v1.jsonl", "--game", 5)


def test_advice_is_the_policys_however_the_cards_are_typed(printed):
    game, policy = Game.from_hands(HANDS), load("pretrained")
    game.play("44")
    typed = "♠3 4,4 5 6 6 7 8 9 10 j q k a 2，2 小王"
    for position in (["--moves", "4 4"], ["--played", "44", "--left", 18, 17, 17, "--to-beat", "44"]):
        advice = json.loads(printed("advise", "--hand", typed, "--role", "Farmer-Down", *position, "--json"))
        assert [(row["move"], row["preference"]) for row in advice["moves"]] == [
            (str(m), p) for m, p in policy.rank(game.view())
        ]
        assert advice["win_chance"] == policy.win_chance(game.view())


def test_advice_on_a_bid(printed):
    text = printed("advise", "--hand", "3456789TJQKA222BR", "--role", "bidder", "--bids", 2, "--top", 1)
    assert "bid 3" in text and "chance of winning" in text


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--role", "king"], "unknown role"),
        (["--moves", "3", "4"], "it is farmer_up's turn"),
        (["--moves", "444"], "5 copies of 4"),
        (["--moves", "3", "--hand", "3Y"], "'Y'"),
        (["--played", "33", "--left", 19, 17, 17], "imply 1 cards played, not 2"),
        (["--played", "33", "--left", 18, 17, 17, "--to-beat", "55"], "must include the move to beat"),
        (["--played", "33", "--left", 18, 17, 17], "cannot have the lead"),
        (["--to-beat", "33"], "--played and --left"),
        (["--moves", "3", "--agent", "random"], "cannot rank"),
    ],
)
def test_an_impossible_position_is_explained(refused, flags, cause):
    assert cause in refused("advise", "--hand", HANDS[1], "--role", "farmer_down", *flags)
