"""`Game.from_position`."""

from functools import cache

import pytest

import ddz_env
from ddz_agents import load
from ddz_env import Game, InputError, read_records, write_records
from support import DATA, HANDS, random_walk, rows

POSITIONS = [
    {"hands": ["55688JJQ", "4499B"]},
    {"hands": ["3344K", "56789A"], "landlord": 1, "to_beat": "22"},
    {"hands": ["345", "66", "7BR"], "landlord": 2, "to_beat": "9999", "to_beat_seat": 1},
    {"hands": ["3333444455556666777", "788889999TTTTJJJJQQQ", "QKKKKAAAA2222BR"], "rules": "happy"},
    {"hands": HANDS, "landlord": 1},
]


def test_with_two_hands_the_empty_seat_has_no_turn_and_no_score():
    game = Game.from_position(["3355", "4K"], rules="botzone")
    for move, turn in (("3", 1), ("K", 0), ("pass", 1)):
        game.play(move)
        assert game.turn == turn
    assert game.to_beat is None and game.view().unseen == "355"
    game.play("4")
    assert game.scores == (-1, 1, 0) and [seat for seat, _ in game.history] == [0, 1, 0, 1]


def test_a_move_to_beat_goes_back_to_its_player():
    game = Game.from_position(["345", "66", "7A"], to_beat="K", to_beat_seat=1)
    assert list(map(str, game.legal_moves())) == ["pass"]
    game.play("pass")
    assert (game.turn, game.to_beat) == (1, None)


@pytest.mark.parametrize(
    "puzzle", [row for row in rows(DATA / "puzzles.jsonl") if len("".join(row["hands"])) <= 14]
)
def test_a_plain_minimax_finds_the_published_answers(puzzle):
    game = Game.from_position(puzzle["hands"], rules="rlcard")

    @cache
    def landlord_wins(position):
        if game.is_over:
            return game.winner == 0
        return (any if game.turn == 0 else all)(map(after, game.legal_moves()))

    def after(move):
        game.play(move)
        result = landlord_wins((game.hands, game.turn, game.to_beat, game.to_beat_seat))
        game.undo()
        return result

    assert sorted(str(move) for move in game.legal_moves() if after(move)) == sorted(puzzle["winning_moves"])


@pytest.mark.parametrize("position", POSITIONS)
def test_every_agent_plays_a_position_and_its_record_round_trips(position, tmp_path, printed):
    for number, agent in enumerate(map(load, ("heuristic", "random", "pretrained"))):
        game, seen = Game.from_position(**position), []
        while not game.is_over:
            seen.append((game.view(), agent.act(game.view())))
            assert seen[-1][0].sample(0).view() == game.view()
            game.play(seen[-1][1])
        assert sum(game.scores) == 0 and list(game.decisions()) == seen
        write_records(tmp_path / str(number), [game])
        assert next(read_records(tmp_path / str(number))).view() == game.view()
    assert "starts with" in printed("replay", tmp_path / "0")


@pytest.mark.parametrize("position", POSITIONS)
def test_the_environments_start_from_a_position(position):
    game = Game.from_position(**position)
    envs = ddz_env.BatchedEnv.from_games([game])
    for _ in random_walk(game):
        if game.view() != envs.view(0):
            envs.step([envs.table.id(game.history[-1][1])])
        assert envs.view(0) == game.view()
    assert tuple(envs.step([envs.table.id(game.history[-1][1])]).reward[0]) == game.scores


@pytest.mark.parametrize(
    ("position", "cause"),
    [
        ({"hands": ["3"]}, "two or three hands"),
        ({"hands": ["3", ""]}, "cards at seat 1"),
        ({"hands": ["333344445555666677778", "9"]}, "from 1 to 20"),
        ({"hands": ["333", "33"]}, "5 copies of 3"),
        ({"hands": ["333", "4"], "to_beat": "33"}, "5 copies of 3"),
        ({"hands": ["3", "4"], "landlord": 2}, "landlord must be"),
        ({"hands": ["3", "4"], "to_beat": "5", "to_beat_seat": 0}, "one's own"),
        ({"hands": ["3", "4"], "to_beat": "bid 1"}, "cannot beat"),
    ],
)
def test_impossible_positions_are_refused(position, cause):
    with pytest.raises(InputError, match=cause):
        Game.from_position(**position)
