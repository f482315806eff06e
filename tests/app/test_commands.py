import json
import re
import shutil
from importlib.metadata import version

import pytest

from ddz_agents import load
from ddz_app.cli import COMMANDS, main
from ddz_app.commands.advise import Advise
from ddz_env import Game, read_records
from support import DATA, HANDS


def test_unknown_command(refused):
    assert "unknown command 'fly'" in refused("fly")


def test_version(printed):
    assert printed("--version") == f"ddz {version('ddz')}\n"


@pytest.mark.parametrize("command", sorted({*COMMANDS, "penalty train", "penalty evaluate"} - {"penalty"}))
def test_help_describes_every_flag_and_gives_its_default(command, capsys):
    with pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    text = capsys.readouterr().out
    entries = [" ".join(re.sub("[│╰╯╭╮─]", " ", each).split()) for each in re.split(r"\n. --", text)[1:]]
    assert bool(entries) == (command != "compile") and "None" not in text  # only that has no flags
    for entry in entries:
        assert re.search(r"\. \((default: \S.*|required)\)$", entry), entry


def test_replay_takes_a_folder(tmp_path, printed):
    for name in ("a.jsonl", "b.jsonl", "notes.txt"):
        shutil.copy(DATA / "records-v1.jsonl", tmp_path / name)
    assert printed("replay", tmp_path).count("Game ") == 8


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


@pytest.mark.parametrize(
    ("log", "moves"),
    [
        ("3,5,T,Q,K,,2", "3 5 T Q K pass 2"),
        ("3，5，10，q，k，不要，2", "3 5 T Q K pass 2"),
        ("33 44 pass", "33 44 pass"),
        ("3 3, 4 4,", "33 44 pass"),
        ("3 3\r\n\r\n4 4\r\n", "33 44"),
        ("3,4,5,6,7", "34567"),
        ("3 3", "33"),
        ("33,", "33"),
        ("3,4,5,6,7", "3 4 5 6 7"),
        ("33,44,55", "334455"),
        ("3 4 5 6 7", "3 4 5 6 7"),
        ("3 4 5 6 7", "34567"),
    ],
)
def test_a_log_may_be_one_argument(log, moves):
    game = Game.from_hands(HANDS)
    for move in moves.split():
        game.play(move)
    hand, role = game.view().hand, ["地主", "地主下家", "地主上家"][game.turn]
    assert Advise(hand, (log,), role=role).view() == game.view()
    if not log.endswith(","):
        assert Advise(hand, (log,)).view() == game.view()


def test_a_log_may_be_pasted_without_quotes():
    hand = "455667789TJQKA2R34"
    assert Advise(hand, ("33,", "44,", "pass")).view() == Advise(hand, ("33", "44", "pass")).view()


def test_where_two_readings_of_a_log_fit_or_none_does_the_error_shows_them(refused):
    error = refused("advise", "--hand", "3456789TJQQKKA22B", "--moves", "33,")
    assert error.endswith("give one of these: --moves 33; or --moves 33 pass")
    error = refused("advise", "--hand", "789", "--moves", "33,44,55")
    assert "With --moves 334455, --hand: " in error and "With --moves 33 44 55, --hand: " in error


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
        (["--played", "33", "--left", 18, 17, 17, "--to-beat", "33", "--bombs", 14], "impossible"),
        (
            [
                "--played",
                "333357",
                "--left",
                14,
                17,
                17,
                "--to-beat",
                "333357",
                "--bombs",
                1,
                "--hand",
                "44566789TJJQKA22B",
            ],
            "impossible",
        ),
        (["--to-beat", "33"], "--played: without the moves"),
        (["--moves", "3", "--agent", "random"], "cannot rank"),
    ],
)
def test_an_impossible_position_is_explained(refused, flags, cause):
    assert cause in refused("advise", "--hand", HANDS[1], "--role", "farmer_down", *flags)


@pytest.mark.parametrize(
    ("log", "allowed"),
    [
        (["77778"], ["pass", "4466"]),
        (["7 7 7 7 8"], ["pass,4 4 6 6"]),
        (["77778,pass,pass,33"], ["pass 4466"]),
    ],
)
def test_advise_takes_the_moves_that_a_host_allows(printed, refused, log, allowed):
    flags = "advise", "--hand", "344566899TJQKA22B", "--role", "farmer_down", "--moves", *log
    advice = json.loads(printed(*flags, "--allowed", *allowed, "--json"))
    assert {each["move"] for each in advice["moves"]} == {"pass", "4466"}
    assert "write 4466, or 44,66" in refused(*flags, "--allowed", "44 66")
    assert "--allowed" in refused(*flags)
