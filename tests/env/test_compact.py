import copy

import numpy as np
import pytest

import ddz_env
from ddz_env import Game, IllegalMoveError, InputError, SingleAgentEnv, SingleAgentVectorEnv
from ddz_env.rules.cards import RANKS

ACTIONS = ddz_env.compact_actions()
NAMED = {ACTIONS.name(action): action for action in range(len(ACTIONS))}
PLANE = "555666 (plane with singles)"
GAME = Game.from_position(["33555666KR", "77789", "TT"])


def started(*names, game=GAME):
    env = ddz_env.env(actions="compact")
    env.reset(options={"game": game})
    for name in names:
        env.step(NAMED[name])
    return env


def begun_move(observation):
    body, kickers, left, width = (
        observation[ACTIONS.layout[name]].tolist()
        for name in ("body", "kickers", "kickers_left", "kicker_width")
    )
    return *("".join(map(str.__mul__, RANKS, counts)) for counts in (body, kickers)), *left, *width


def choices(mask):
    return [ACTIONS.name(action) for action in np.flatnonzero(mask)]


def test_the_ids_never_move():
    assert (len(ACTIONS), len(NAMED), ACTIONS.layout.size) == (329, 329, 217)
    names = (
        "pass",
        "bid 3",
        "3",
        "333 (triple with single)",
        "34567",
        "BR (rocket with pairs)",
        "BR",
        "kicker 3",
    )
    assert [NAMED[name] for name in names] == [0, 3, 4, 45, 71, 299, 313, 314]
    assert ACTIONS.path("3555666K") == [NAMED[PLANE], NAMED["kicker 3"], NAMED["kicker K"]]


def test_the_same_agent_picks_the_kickers_from_the_lowest_and_sees_what_it_has_picked():
    env = started(PLANE)
    seen = env.last()[0]
    assert env.agent_selection == "player_0" and begun_move(seen["observation"]) == ("555666", "", 2, 1)
    assert choices(seen["action_mask"]) == ["kicker 3", "kicker K"]
    env.step(NAMED["kicker 3"])
    seen = copy.deepcopy(env).last()[0]
    assert begun_move(seen["observation"]) == ("555666", "3", 1, 1)
    assert choices(seen["action_mask"]) == ["kicker 3", "kicker K", "kicker R"]
    np.testing.assert_equal(env.observe("player_1"), started().observe("player_1"))
    env.step(NAMED["kicker R"])
    assert str(env.game.to_beat) == "3555666R" and env.agent_selection == "player_1"
    assert begun_move(env.observe("player_0")["observation"]) == ("", "", 0, 0)


def test_a_move_is_played_as_soon_as_it_is_the_only_one_left():
    assert str(started(PLANE, "kicker K").game.to_beat) == "555666KR"
    env = started("777 (triple with single)", game=Game.from_position(["7778", "99"]))
    assert env.game.is_over


def test_pairs_as_kickers_show_both_their_cards():
    env = started("5555 (four with pairs)", "kicker 7", game=Game.from_position(["5555778899", "3"]))
    assert begun_move(env.last()[0]["observation"]) == ("5555", "77", 1, 2)


def test_a_reset_drops_a_begun_move():
    for env, wrap in (
        (SingleAgentEnv(actions="compact"), int),
        (SingleAgentVectorEnv(1, actions="compact"), np.atleast_1d),
    ):
        first = env.reset(options={"game": GAME})
        observation, reward, *_ = env.step(wrap(NAMED[PLANE]))
        assert begun_move(observation.ravel())[0] == "555666" and reward == 0
        np.testing.assert_equal(env.reset(options={"game": GAME}), first)


@pytest.mark.parametrize(
    ("before", "name", "rule", "message"),
    [
        ([], "kicker 3", "wrong_kicker", "comes after a body"),
        ([], "pass", "must_lead", "may not pass"),
        ([], "KKK (triple with single)", "not_held", "lacks KK$"),
        (["K"], "777 (triple with single)", "wrong_kind", "cannot answer a single"),
        ([PLANE], "kicker R", "wrong_kicker", "must be one of 3, K$"),
        ([PLANE], "pass", "wrong_kicker", "must be one of 3, K$"),
    ],
)
def test_a_refused_action_names_its_cause_and_changes_nothing(before, name, rule, message):
    env = started(*before)
    with pytest.raises(IllegalMoveError, match=message) as refused:
        env.step(NAMED[name])
    assert refused.value.rule == rule
    np.testing.assert_equal(env.last(), started(*before).last())


def test_misuse_is_explained():
    with pytest.raises(IllegalMoveError, match="from 0 to 328"):
        started().step(329)
    with pytest.raises(InputError, match="'full' or 'compact'"):
        ddz_env.env(actions="small")
