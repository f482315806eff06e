"""Random games seldom leave a bomb as the only way out, so C meets that case here."""

from collections import Counter

import pytest

from reported import view_of
from runtime import Runtime, random_policy
from support import needs

HAND = "444456778TJJJQQR"
PLAYED = "".join((Counter("3456789TJQKA2" * 4 + "BR") - Counter(HAND + "33556799")).elements())


@needs("cc")
@pytest.mark.parametrize(("win_bias", "move"), [(-30, "pass"), (30, "4444")])
@pytest.mark.parametrize("more", [{}, {"allowed": "pass,4444"}, {"rules": "wild", "wild": "2"}])
def test_c_weighs_the_bomb_as_python_does(builds, win_bias, move, more):
    stored = random_policy("ddz-3+wild")
    stored.weights["win.bias"][:] = win_bias
    runtime = Runtime(stored, builds)
    given = {"hand": HAND, "role": "landlord", "played": PLAYED, "left": "16,1,7"}
    given |= {"to_beat": "TKKK", "to_beat_by": "farmer_down"} | more
    assert runtime.act(**given) == (0, move)
    assert runtime.count_ties([(view_of(given), given)], runtime.c_answers) == 0
