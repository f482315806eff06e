"""Logs as people keep them."""

import re

import pytest

from ddz_env import Game, InputError, Position, read_records
from ddz_env.game.game import rewind
from support import HANDS, finished_game

HAND = "344566789TJQKA22B"


@pytest.mark.parametrize(
    ("log", "moves"),
    [
        ("0,34567;0,456789;0,33;2,KK", "34567 pass pass 456789 pass pass 33 pass KK"),
        ("0,33;", "33 pass pass"),
        ("0，3，3；1，P；2，8 8；", "33 pass 88 pass"),
        ("landlord: 33\r\n\r\nFarmer Up : 88\r\n", "33 pass 88"),
        ("地主：33\n地主下家：44\n地主上家：不要", "33 44 pass"),
        ("landlord: 3; landlord_up: 5; 1: 2", "3 pass 5 pass 2"),
        ("3,P,5,K", "3 pass 5 K"),
        ("2,B", "2 B"),
        ("33;44;pass", "33 44 pass"),
        ("33 44 pass", "33 44 pass"),
        ("3 3\n\n4 4\n", "33 44"),
        ("3,4,5,6,7", "3 4 5 6 7"),
        ("3,4,5,6,7", "34567"),
        ("3 4 5 6 7", "3 4 5 6 7"),
        ("3 4 5 6 7", "34567"),
    ],
)
def test_a_log_gives_the_view_of_its_moves(log, moves):
    game = Game.from_hands(HANDS)
    for move in moves.split():
        game.play(move)
    view = game.view()
    assert Position(view.hand, moves=log, role=view.role).view() == view


def test_where_two_readings_fit_every_comma_ends_a_move():
    position = Position(HANDS[0], moves="33,44,55", role="landlord")
    assert [each.moves for each in position.readings()] == [["33", "44", "55"], ["334455"]]
    assert [str(move) for _, move in position.decisions()] == ["33"]


def test_a_players_turns_come_from_a_log_with_seats():
    turns = Position(HANDS[1], moves="0,33;2,55;0,77;1,22", role="farmer_down").decisions()
    assert [str(move) for _, move in turns] == ["pass", "22"]


@pytest.mark.parametrize("hand", [str([3, 4, 4, 5, 6, 6, 7, 8, 9, 10, *"JQKA", 2, 2, "B"]), str(list(HAND))])
def test_a_hand_may_be_a_printed_list(hand):
    assert Position(hand).view().hand == HAND


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"moves": "0,33;2,55"}, "role: a log that names the seats cannot show the last passes"),
        ({"moves": "1,33;2,55", "role": "landlord"}, "moves: it begins with '1,33', but the landlord"),
        ({"moves": "2,33;0,55", "role": "landlord"}, "moves: it begins with '2,33', but the landlord"),
        ({"moves": "0,33;3,55", "role": "landlord"}, "moves: '3,55' does not begin with who played"),
        ({"moves": "landlord: 33\nAnn: 55", "role": "landlord"}, "moves: 'Ann: 55' does not begin with who"),
        ({"moves": "[3,3],[5,5]"}, "moves: move 1: '\\['"),
    ],
)
def test_what_is_refused(fields, error):
    with pytest.raises(InputError, match=f"^{error}"):
        Position(HAND, **fields).view()


def as_text(game, names="012", mark=","):
    hands = list(rewind(game)[0].hands)
    for card in game.bottom:
        hands[0] = hands[0].replace(card, "", 1)
    log = [f"{names[seat]}{mark}{move}" for seat, move in game.history if move.cards]
    return ";".join([*hands, game.bottom, *log])


def test_a_text_file_gives_its_games(tmp_path):
    games, path = [finished_game(seed, bidding=False) for seed in range(3)], tmp_path / "games.txt"
    plain = ";".join([*as_text(games[2]).split(";")[:4], ",".join(str(move) for _, move in games[2].history)])
    lines = [
        as_text(games[0]),
        "",
        ";;;;",
        as_text(games[1], ["地主", "地主下家", "地主上家"], "：") + " ;",
        plain,
    ]
    lines[0] = ";".join(f'"{cell}"' for cell in lines[0].split(";"))
    path.write_text("\r\n".join(lines), "utf-8-sig")
    assert [game.view() for game in read_records(path)] == [game.view() for game in games]
    assert {game.rules.name for game in read_records(path, rules="happy")} == {"happy"}


@pytest.mark.parametrize(
    ("change", "error"),
    [
        (lambda line: line[1:], "the landlord's hand has 16 cards, not 17"),
        (lambda line: line[:40], "it is no JSON record, and has too few semicolons"),
        (lambda line: line + ";1,3", r"move \d+, counting passes, by .*: the game is over"),
    ],
)
def test_a_bad_line_of_text_is_named(tmp_path, change, error):
    (path := tmp_path / "games.txt").write_text(change(as_text(finished_game(0, bidding=False))))
    with pytest.raises(InputError, match=f"^{re.escape(str(path))}, line 1: {error}"):
        list(read_records(path))


def test_the_commands_read_text(tmp_path, printed, refused):
    line = "33445566789TJQKAR;344566789TJQKA22B;578899TTJJQQKKAA2;372;0,33;2,88;2,5"
    (path := tmp_path / "games.txt").write_text(line)
    assert "seat 2 farmer_up    88" in printed("replay", path)
    assert "under rlcard rules" in printed("analyse", path, "--rules", "rlcard", "--deals", 1)
    assert "need JSON records" in refused("replay", path, "--rules", "wild")
    flags = "--hand", HAND, "--moves", "landlord: 33", "farmer_up: 55", "landlord: 77"
    assert "to beat 77" in " ".join(printed("advise", *flags, "--role", "farmer_down").split())
    assert "--role: " in refused("advise", *flags)
