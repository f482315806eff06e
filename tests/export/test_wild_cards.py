"""What is special to wild cards in the C runtime."""

import ctypes
import json
import random
import re
from itertools import product

import pytest

from ddz_agents.export.bundles import TARGETS
from ddz_app.service.limits import MAX_BODY_BYTES
from ddz_env import InputError, move_table
from ddz_env.game.foreign import read_move
from ddz_env.kernel import MAX_LEGAL
from ddz_env.rules.cards import parse_cards
from reported import RANKS, RUN_TOGETHER, view_of, with_views, without_history
from runtime import FULLEST, MAX_MOVES, MOVE_SIZE, Choice, positions
from support import needs

pytestmark = needs("cc")
WIDEST = "wild,rocket_with_two=true,both_jokers_as_kickers=true,shuttles=true,fours_as_kickers=true"
NARROW = "wild_cards=true,repeated_kickers=false,triple_kickers=singles,no_shuffle=true"
FARMER = "344566889TJQKA22B"
# No hand has more leads, whichever rank is wild.
RECORDS = [("wild", "3456778899TTJQKA2222", 3194), (WIDEST, "345677789TJQKA2222BR", 4306)]


@pytest.fixture
def runtime(runtime_of):
    return runtime_of(FULLEST)


def test_c_equals_python_with_stars_to_beat_and_bombs_of_each_class(runtime):
    pairs = positions(NARROW, 500) + with_views(without_history(NARROW, 400))
    assert sum("*" in given.get("moves", "") for _, given in pairs) > 20
    assert sum("*" in given.get("to_beat", "") for _, given in pairs) > 20
    assert {"soft bomb", "bomb"} <= {view.to_beat.kind for view, _ in pairs if view.to_beat}
    assert runtime.count_ties(pairs, runtime.c_answers) <= 1


@needs("node", "ziglang")
def test_the_longest_list_fits_in_webassembly(runtime):
    rules, hand, _ = RECORDS[-1]
    assert (
        runtime.count_ties(with_views([{"hand": hand, "rules": rules, "wild": "2"}]), runtime.js_answers) <= 1
    )


def test_sure_runs_equal_pythons(runtime):
    """The landlord leads in an ending, with many of the wilds and the high cards."""
    rng, reports = random.Random(0), []
    for _ in range(600):
        wild, left = rng.choice(RANKS[:13]), [rng.randint(4, 12), rng.randint(1, 5), rng.randint(1, 4)]
        deck = [*RANKS[:13] * 4, "B", "R"]
        luck = {name: rng.random() + (name in wild + "2BR") / 2 for name in RANKS}
        deck.sort(key=lambda name: -luck[name] - rng.random())
        hand, rest = deck[: left[0]], rng.sample(deck[left[0] :], 54 - left[0])
        told = {"hand": hand, "played": rest[left[1] + left[2] :]}
        told = {field: "".join(sorted(cards, key=RANKS.index)) for field, cards in told.items()}
        reports.append(
            told | {"left": ",".join(map(str, left)), "role": "landlord", "rules": "wild", "wild": wild}
        )
    pairs = with_views(reports)
    assert runtime.count_ties(pairs, runtime.c_answers) <= 1
    assert 100 < (runtime.policy.judge([view for view, _ in pairs]).win_chances == 1).sum() < 550


def test_typed_moves_are_read_as_in_python(runtime):
    rng, table, starred = random.Random(0), move_table("wild"), 0
    pieces = [*"5555677789BR*****", "10", "0", "＊", " ", "-", "♠", "小王", "S5", "BJ", "J", "pass"]
    texts = [*map("".join, product("57B*", repeat=5))]
    texts += ["".join(rng.choices(pieces, k=rng.randint(1, 8))) for _ in range(6000)]
    for text in texts:
        status, answer = runtime.read("wild_move", text)
        try:
            assert (status, answer) == (0, str(read_move(table, text, parse_cards("7")))), text
            starred += "*" in answer
        except InputError as error:
            assert status or RUN_TOGETHER in str(error), (text, error)
    assert starred > 100


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"wild": ""}, "wild: these rules have wild cards"),
        ({"wild": "R"}, "wild: a joker cannot be wild"),
        ({"wild": "78"}, "one rank"),
        ({"rules": "happy"}, "wild: these rules have no wild cards"),
        ({"moves": ""}, "only once the auction is over"),
        ({"moves": "3*3", "rules": "happy", "wild": ""}, "a star belongs only"),
        ({"moves": "*3"}, "follows no card"),
        ({"moves": "333R*"}, "cannot stand for a joker"),
        ({"moves": "3*3*"}, "keeps their own rank"),
        ({"moves": "3334*"}, "only a bomb"),
        ({"moves": "3*4*5*6*78"}, "more than the 4 wilds"),
        ({"moves": "7TJQK"}, "several readings: write one, such as 9*TJQK, TJQKA*"),
        ({"moves": "3333,5555*"}, "does not beat"),
    ],
)
def test_bad_input_gets_its_cause(runtime, given, cause):
    status, message = runtime.act(**{"hand": FARMER, "moves": "33", "rules": "wild", "wild": "7"} | given)
    assert status == 4 and cause in message


@pytest.mark.parametrize(("rules", "hand", "leads"), RECORDS)
def test_the_longest_lists_fit(runtime, rules, hand, leads):
    given = {"hand": hand, "rules": rules, "wild": "2"}
    legal = [str(move) for move in view_of(given).legal_moves()]
    assert len(legal) == leads <= MAX_LEGAL == MAX_MOVES
    assert runtime.count_ties(with_views([given]), runtime.c_answers) <= 1
    assert next(runtime.c_answers([given | {"allowed": ",".join(legal[::-1])}]))[0] == legal
    assert len(json.dumps(given | {"allowed": legal})) < MAX_BODY_BYTES


def test_the_longest_text_fits(runtime):
    status, move = runtime.act(hand="2222334455667899TTJQ", rules="wild", wild="2")
    assert status == 0 and move == "3344556677*88*99TTJJ*QQ*" and len(move) == 24 < MOVE_SIZE


def test_javascript_has_the_sizes_of_the_header():
    script = (TARGETS / "robot.js").read_text("utf-8")
    sizes = re.search(r"MAX_MOVES = (\d+), MOVE_SIZE = (\d+), CHOICE_SIZE = (\d+)", script).groups()
    assert [*map(int, sizes)] == [MAX_MOVES, MOVE_SIZE, ctypes.sizeof(Choice)]
