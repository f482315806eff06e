"""C against Python on what a host may report: `allowed`, a position without its history, and typed text."""

import random
import subprocess
import sys
from itertools import islice, product

import pytest
from auction_hosts import AUCTION_HOSTS, play_whole_game

from ddz_env import InputError, Position, move_table
from ddz_env.game.foreign import read_move
from ddz_env.rules.cards import format_cards, parse_cards
from hosts import NarrowHost, WideHost, hosted_positions
from reported import RANKS, RUN_TOGETHER, TYPED_PIECES, at_any_auction, at_any_table, view_of
from runtime import FULLEST, HERE, MAX_MOVES, compiled
from support import DATA, HANDS, needs, rows

pytestmark = needs("cc")
LEADER, FARMER = HANDS[:2]


@pytest.mark.parametrize("host", [WideHost, NarrowHost])
def test_c_equals_python_in_games_with_house_rules(runtime, host):
    assert runtime.count_ties(hosted_positions(host(), 300), runtime.c_answers) <= 1


@pytest.mark.parametrize("rules", ["", "happy", "competitive", "botzone", "wild", "two-player"])
def test_c_equals_python_in_any_auction(runtime_of, rules):
    faults = runtime_of(FULLEST).faults_of_spoiled(at_any_auction(rules, 250))
    assert ("rules" in faults) == bool(rules)


@pytest.mark.parametrize("rules", ["classic", "wild"])
def test_c_offers_a_check_what_python_does_and_finds_the_same_entries(runtime, rules):
    pairs = []
    for given in at_any_table(rules, 60):
        view = view_of(given)
        assert runtime.listed("ddz_legal_moves", **given) == [
            (str(move), view.allowed_index(move)) for move in view.legal_moves()
        ]
        if "moves" in given:
            given |= {"allowed": lambda text: len(text) % 3 == 1}
            offered = [move for move, _ in runtime.listed("ddz_candidates", **given)]
            assert offered == list(map(str, Position(**given).candidates()))
            pairs.append((view_of(given), given))
    assert runtime.count_ties(pairs, runtime.c_answers) <= 1


@pytest.mark.parametrize("host", AUCTION_HOSTS)
def test_c_plays_whole_games_with_a_check_as_python_does(runtime, host):
    def robot(given):
        assert runtime.count_ties([(Position(**given).view(), given)], runtime.c_answers) <= 1
        return runtime.act(**given)[1]

    assert any(play_whole_game(host(), [robot] * 3, robot, seed=1)[0])


def test_a_check_is_offered_both_cards_of_an_unsorted_hand(runtime):
    told = {"hand": "RJ", "role": "landlord", "played": "333444555666777888//", "left": "2,17,17"}
    assert [move for move, _ in runtime.listed("ddz_candidates", **told)] == ["pass", "J", "R", "JR"]
    assert runtime.act(**told, allowed="JR".__eq__) == (0, "JR")


@pytest.mark.parametrize("temperature", [0, -1, 100.5, float("nan"), float("inf")])
def test_a_temperature_out_of_range_is_refused(runtime, temperature):
    status, message = runtime.sample(temperature, 0, hand=FARMER)
    assert status == 1 and message.startswith("temperature")


def in_python(what, text):
    table = move_table("happy")
    if what == "cards":
        return format_cards(parse_cards(text))
    move = read_move(table, text)
    if str(move) != "pass" and (what == "word") == bool(move.cards):
        raise InputError("of the other kind")
    return str(move)


def test_typed_text_is_read_as_in_python(runtime):
    rng, read = random.Random(0), 0
    texts = [*TYPED_PIECES, *map("".join, product(TYPED_PIECES, repeat=2))]
    suited = ["S3", "4h", "10d", "C0", "D2", "SJ", "CJ", "BJ", "RJ", "B", "X", "D", "2D", "5", "小王"]
    for pieces in (TYPED_PIECES, suited, ["3", "33", "4", "44", "5", "55", "10", "0", "D", "X"]):
        texts += [
            rng.choice(["", " ", " ", "-"]).join(rng.choices(pieces, k=rng.randint(2, 4)))
            for _ in range(3000)
        ]
    for text, what in product(texts, ("cards", "move", "word")):
        if what == "word" and (not text.strip() or text.strip().isdecimal()):
            continue  # there a number is a bid, and nothing is no pass
        status, answer = runtime.read(what, text)
        try:
            assert (status, answer) == (0, in_python(what, text)), (what, text)
            read += 1
        except InputError as error:
            assert status or RUN_TOGETHER in str(error), (what, text, error)
    assert read > 5000


def test_the_shared_rows_of_typed_text(runtime):
    for row in rows(DATA / "typed-input.jsonl"):
        text, means = row["text"], row["means"]
        if means is None:
            assert all(runtime.read(what, text)[0] for what in ("cards", "move")), row
            continue
        kinds = {"pas": ("word", "move"), "bid": ("word",)}.get(means[:3], ("cards", "move"))
        kinds = ("cards",) if text == "2D" else kinds  # as a move it may be one card with its suit
        assert [runtime.read(what, text) for what in kinds] == [(0, means)] * len(kinds), row


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ({"moves": "３３，不要、过；5 5"}, {"moves": "33,pass,pass,55"}),
        ({"bids": "不叫，叫 两分"}, {"bids": "0,2"}),
        ({"moves": "33", "role": " Farmer - Down "}, {"moves": "33"}),
        ({"moves": "3", "allowed": "小王；不出、0 J"}, {"moves": "3", "allowed": "B,pass,TJ"}),
        ({"moves": "33", "hand": "344566789TQKA22BJ"}, {"moves": "33"}),
    ],
)
def test_a_typed_position_equals_the_plain_one(runtime, text, plain):
    typed, expected = runtime.c_answers([{"hand": FARMER} | each for each in (text, plain)])
    assert typed == expected


def test_a_joker_before_a_jack_is_two_cards_in_an_unsorted_hand(runtime):
    told = {"role": "landlord", "played": "333444555666777888//", "left": "2,17,17"}
    assert next(runtime.c_answers([told | {"hand": "RJ"}]))[0] == ["J", "R"]
    assert runtime.act(hand="RJ", **told | {"played": "3334445556667778889//", "left": "1,17,17"}) == (0, "R")
    assert runtime.act(hand="RJBJ3456789TQKA22")[0] == 0
    assert "put spaces" in runtime.act(hand=LEADER[:17], moves="RJBJ", allowed="pass")[1]


def test_the_limits_of_allowed(runtime):
    hand = "33445566778899TTJJQQ"
    counts = islice(product(range(3), repeat=10), 1, MAX_MOVES + 2)
    different = ["".join(name * count for name, count in zip(RANKS, each, strict=False)) for each in counts]
    given = {"hand": hand, "allowed": ",".join((different[:MAX_MOVES] * 5)[:20_000])}
    assert runtime.count_ties([(view_of(given), given)], runtime.c_answers) <= 1
    for allowed, cause in [
        (",".join(different), f"{MAX_MOVES:,}"),
        ("3," * 20_000 + "3", "20,000"),
        (",".join(["3" + " " * 900] * 1200), "DDZ_MAX_ALLOWED_TEXT"),
        ("3" + " " * 1000, "1,000 characters"),
        ("3,", "stray comma"),
    ]:
        status, message = runtime.act(hand=hand, allowed=allowed)
        assert status == 4 and message.startswith("allowed: ") and cause in message


def test_a_move_to_beat_is_no_larger_than_a_hand(runtime):
    told = {"role": "farmer_down", "played": "33", "left": "18,17,17", "allowed": "pass"}
    assert runtime.act(hand=FARMER, to_beat=RANKS[:13] * 4, **told)[1].startswith("to_beat: ")


@pytest.mark.parametrize("moves", ["35", "55,33", "pass", "7 7 7 7 8" + " " * 60])
def test_an_unknown_move_points_to_allowed(runtime, moves):
    assert runtime.act(hand=FARMER, moves=moves)[1].endswith(" allowed")


def test_an_error_is_utf8_whatever_the_text(runtime):
    assert runtime.act(hand="小王不出")[1].startswith('hand: "小王不出": ')
    for padding in range(4):
        assert '😀": ' in runtime.act(hand="3" * padding + "😀" * 30)[1]
    for text in ("小王".encode("gbk"), b"3\xe5\xb0", b"\xed\xa0\x80", b"\xc0\xb3", b"\xf4\x90\x80\x80"):
        assert "must be UTF-8" in runtime.act(hand=text)[1]


def test_the_source_is_ascii_so_that_no_code_page_changes_it(runtime):
    assert all((runtime.folder / name).read_bytes().isascii() for name in ("ddz.c", "ddz.h"))


@pytest.mark.skipif(sys.platform != "linux", reason="it paints a thread's stack")
def test_a_call_keeps_within_the_stack_that_the_header_states(builds, runtime_of, tmp_path):
    program = compiled(builds, "stack", "cc", HERE / "stack.c", "ddz.c", "-pthread")
    (tmp_path / "fullest").write_bytes(runtime_of(FULLEST).weights)
    for fields in (
        (LEADER, "", "", "", ""),
        ("3456789TJQKA2222BR34", "", "", "", ""),
        (LEADER, "♠3 大王,3345,pass", "", "", ""),
        ("3456778899TTJQKA2222", "♠3 4 5 6 7*,pass", "wild", "2", ""),
        ("3456789TJQKA2222BR34", "", "wild", "2", ""),  # the rocket is safe, so a sure run is sought
        ("556789TJQKAAA2222BR6", "", "two-player", "", "3"),
    ):
        used = subprocess.check_output([program, tmp_path / "fullest", *fields])
        assert 32 * 1024 < int(used) < 256 * 1024
