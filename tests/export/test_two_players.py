"""What is special to two players in the C runtime."""

import random
from collections import Counter

import pytest

from ddz_agents.specs.loading import policy_file
from ddz_env import InputError
from reported import RANKS, with_views
from runtime import positions
from support import needs

pytestmark = needs("cc")
DEALT, FARMER = RANKS[2:], "556678889TJQKA22B"
SUMMARY = {"moves": "", "role": "farmer_down", "played": "77", "left": "18,17", "to_beat": "77"}


@pytest.fixture
def runtime(runtime_of):
    return runtime_of(policy_file("hard"))


def test_c_equals_python_at_every_handicap_with_the_landlord_at_either_seat(runtime):
    pairs = positions("two-player", 1500)
    assert {view.landlord for view, _ in pairs} >= {0, 1}
    assert {view.handicap for view, _ in pairs if not view.is_bidding} == {1, 2, 3, 4, 5}
    assert runtime.count_ties(pairs[::3], runtime.c_answers) <= 1


def ending(rng):
    """Either role leads, with many of the high cards."""
    handicap, is_farmer = rng.randint(1, 5), rng.random() < 0.75
    left = (
        [rng.randint(1, 6), handicap + rng.randint(2, 9)] if is_farmer else [rng.randint(3, 9), handicap + 1]
    )
    luck = {name: rng.random() + (name in "2BR") / 2 for name in RANKS}
    deck = sorted([*DEALT[:-2] * 4, "B", "R"], key=lambda name: -luck[name] - rng.random() / 2)
    hand, rest = deck[: left[is_farmer]], deck[left[is_farmer] :]
    told = {"hand": hand, "played": rng.sample(rest, 20 + 17 - sum(left))}
    told = {field: "".join(sorted(cards, key=RANKS.index)) for field, cards in told.items()}
    role = "farmer_down" if is_farmer else "landlord"
    return told | {
        "left": "{},{}".format(*left),
        "role": role,
        "rules": "two-player",
        "handicap": str(handicap),
    }


def test_sure_runs_equal_pythons(runtime):
    rng = random.Random(0)
    pairs = with_views(ending(rng) for _ in range(500))
    assert runtime.count_ties(pairs, runtime.c_answers) <= 1
    views = [view for view, _ in pairs]
    are_sure = runtime.policy.judge(views).win_chances == 1
    kinds = Counter(zip((view.role for view in views), are_sure.tolist(), strict=True))
    assert len(kinds) == 4 and min(kinds.values()) > 20


@pytest.mark.parametrize(
    ("given", "field", "cause"),
    [
        ({"hand": "4" + FARMER[1:]}, "hand", "no 3s or 4s"),
        ({"moves": "33"}, "moves", "no 3s or 4s"),
        ({"moves": "377", "allowed": "pass"}, "moves", "no 3s or 4s"),
        ({"bottom": "499"}, "bottom", "no 3s or 4s"),
        (SUMMARY | {"to_beat": "33"}, "to_beat", "no 3s or 4s"),
        (SUMMARY | {"played": "377/", "left": "17,17"}, "played", "no 3s or 4s"),
        (SUMMARY | {"played": "77//"}, "played", "or two groups separated by /"),
        (SUMMARY | {"left": "18,17,17"}, "left", "for landlord, farmer_down"),
        (SUMMARY | {"left": "18,2"}, "left", "already won: it holds 2, at a handicap of 2"),
        (SUMMARY | {"to_beat_by": "farmer_up"}, "to_beat_by", "choose landlord, farmer_down"),
        ({"role": "farmer_up"}, "role", "choose landlord, farmer_down, bidder"),
        ({"handicap": ""}, "handicap", "unless bids tell it"),
        ({"handicap": "0"}, "handicap", "unless bids tell it"),
        ({"handicap": "6"}, "handicap", "from 1 to 5"),
        ({"handicap": "two", "bids": "call,pass"}, "handicap", "from 1 to 5"),
        ({"bids": "call,grab,grab,pass"}, "handicap", "the bids make it 3"),
        ({"rules": "happy"}, "handicap", "have no handicap"),
        ({"moves": "", "bids": "pass,pass"}, "bids", "deal again"),
        ({"moves": "77,pass,pass"}, "moves", "may not pass"),
        ({"rules": "players=2"}, "rules", "has no bids of points"),
        ({"rules": "wild,players=2"}, "rules", "has no wild cards"),
        ({"rules": "two-player,doubling=together"}, "rules", "has no doubling"),
    ],
)
def test_bad_input_gets_the_cause_that_python_gives(runtime, given, field, cause):
    given = {"hand": FARMER, "moves": "77", "rules": "two-player", "handicap": "2"} | given
    with pytest.raises(InputError) as raised:
        with_views([given])
    status, in_c = runtime.act(**given)
    assert status == (3 if field == "rules" else 4)
    for message in (in_c, str(raised.value)):
        assert message.startswith(f"{field}: ") and cause in message
