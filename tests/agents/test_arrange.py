import pytest

from ddz_agents import arrange
from ddz_env import InputError


@pytest.mark.parametrize(
    ("hand", "options", "moves"),
    [
        ("34456778TTTBR", {}, "BR 345678 4TTT 7"),
        ("3 3 4 4 5 5 9 9 9 9 10 小王", {}, "9999 334455 B T"),
        ("333444699K", {}, "3334446K 99"),
        ("333444699", {}, "44499 3336"),
        ("AAA2225", {}, "5AAA 222"),
        ("3336KK", {"rules": "triple_kickers=pairs"}, "333KK 6"),
        ("3336KK", {"rules": "triple_kickers=none"}, "333 KK 6"),
        ("3467KQ", {"rules": "wild", "wild": "K"}, "345*67 Q"),
        ("3467KQ", {"rules": "wild"}, "K Q 7 6 4 3"),
        ("", {}, ""),
    ],
)
def test_arrange(hand, options, moves):
    assert list(map(str, arrange(hand, **options))) == moves.split()


@pytest.mark.parametrize(
    ("hand", "options", "cause"),
    [
        ("333444555666777888999", {}, "20 cards at most"),
        ("345", {"wild": "7"}, "no wild cards"),
        ("345", {"rules": "two-player"}, "no 3s or 4s"),
    ],
)
def test_a_hand_that_the_rules_cannot_have_is_refused(hand, options, cause):
    with pytest.raises(InputError, match=cause):
        arrange(hand, **options)
