import numpy as np
import pytest

from ddz_agents import load
from ddz_agents.policy.agent import Policy
from ddz_agents.specs.loading import with_search
from ddz_env import Game


def fond_of_passing(win_probability):
    def network(positions):
        logit = np.log(win_probability / (1 - win_probability))
        return np.float32(5 * (positions.legal == 0)), np.full(len(positions), logit, np.float32)

    return network


def cornered(hand, to_beat="TKKK", **options):
    """The landlord is to act, and a pass gives the lead to a farmer with one card."""
    return Game.from_position([hand, "3", "3556799"], to_beat=to_beat, to_beat_seat=1, **options).view()


def test_an_ordinary_move_is_preferred_to_a_pass_that_loses():
    view = cornered("45678AAA")
    assert str(Policy(fond_of_passing(0.1), (), False).act(view)) == "pass"
    careful = Policy(fond_of_passing(0.1), (), False, avoids_losses=True)
    assert careful.act(view).rank == "A" and careful.win_chance(view) == pytest.approx(0.1)
    assert {str(move): probability for move, probability in careful.rank(view)}["pass"] == 0


@pytest.mark.parametrize(
    ("options", "after_the_bomb", "move", "shown"),
    [
        ({}, 0.24, "pass", 0),
        ({}, 0.26, "4444", 0.26),
        ({"rules": "wild", "wild": "2"}, 0.37, "pass", 0),  # this bomb multiplies the stake by four
        ({"rules": "wild", "wild": "2"}, 0.38, "4444", 0.38),
    ],
)
def test_a_bomb_is_played_if_it_scores_more_than_giving_up(options, after_the_bomb, move, shown):
    policy = Policy(fond_of_passing(after_the_bomb), (), True, avoids_losses=True)
    view = cornered("444456778TJJJQQR", **options)
    assert str(policy.act(view)) == move and policy.win_chance(view) == pytest.approx(shown)


def test_the_shipped_robot_shows_no_hope_in_a_pass_that_loses():
    robot, view = load("hard"), cornered("444456778TJJJQQR")
    assert str(robot.act(view)) == "4444" or robot.win_chance(view) == 0


def test_a_search_plays_a_bomb_that_the_solver_proves_to_win_though_the_policy_gives_up():
    policy = Policy(fond_of_passing(0.1), (), False, avoids_losses=True)
    view = Game.from_position(["444456", "3"], to_beat="K").view()
    assert str(policy.act(view)) == "pass"
    ranked = with_search(policy, "the policy").rank(view)
    assert [(str(move), probability) for move, probability in ranked] == [("4444", 1), ("pass", 0)]
