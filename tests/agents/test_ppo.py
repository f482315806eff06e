"""The mathematics of the update, on cases worked by hand."""

import numpy as np
import pytest
import torch

from ddz_agents.learning.networks import REWARD
from ddz_agents.learning.ppo import clipped_surrogate
from ddz_agents.learning.rollout import Transitions, estimate_advantages, moves_to_try

SIDES = np.array([1, -1, -1], np.float32)  # the landlord's value, as each seat has it


def choice(seat, value, discount, probs, behaviour_probs, played, q_values):
    """One game's choice. `q_values` are the landlord's `r + γ V(s')` for every move."""
    probs, behaviour_probs = np.float32(probs), np.float32(behaviour_probs)
    tried, weights = moves_to_try(behaviour_probs, np.array([played]))
    values = np.broadcast_to(value * SIDES, (1, 2, 3))
    td_errors = np.float32(q_values)[tried, None, None] * SIDES - values
    discounts, games = np.full((1, 2, 3), discount, np.float32), np.zeros(len(tried), np.int64)
    return Transitions(
        np.int8([seat]), values, discounts, probs, behaviour_probs, tried, games, weights, td_errors
    )


def test_advantages_and_returns_of_a_short_game():
    # The landlord, at V = 0.2, plays its second move; the third is too unlikely to be tried.
    first = choice(0, 0.2, 1, [0.6, 0.35, 0.05], [0.6, 0.35, 0.05], 1, [0.5, -0.2, 9])
    # A farmer, at V = -0.2, draws a move of 4% that loses the game; its other move was worth -0.4.
    second = choice(1, -0.2, 0, [0.96, 0.04], [0.96, 0.04], 1, [-0.4, 1])
    # The next game's errors must not flow back into this one.
    third = choice(0, 0, 1, [0.5, 0.5], [0.5, 0.5], 0, [7, 7])
    landlords, farmers, _ = estimate_advantages([first, second, third], gae_lambda=0.5)

    # G = -0.2 + 0.96 (-0.4 + 0.2) + 1 (1 + 0.2) = 0.808, and the farmer's advantages have the other sign.
    assert farmers.returns[0, REWARD] == pytest.approx([0.808, -0.808, -0.808])
    assert farmers.advantages == pytest.approx([0.192, -1.2])
    # trace = 0.5 (0.808 + 0.2) = 0.504; G = 0.2 + 0.6 · 0.3 + 0.35 · -0.4 + 0.504 = 0.744.
    assert landlords.returns[0, REWARD, 0] == pytest.approx(0.744)
    assert landlords.advantages == pytest.approx([0.18, -0.14 + 0.504, 0])


def test_over_all_draws_an_advantage_is_the_true_one_weighted_by_the_policy():
    probs, behaviour_probs, q_values = [0.9, 0.08, 0.02], [0.7, 0.25, 0.05], np.array([0.3, -0.5, 0.8])
    drawn = [
        estimate_advantages([choice(0, 0.1, 1, probs, behaviour_probs, played, q_values)], 0.7)[0].advantages
        for played in range(3)
    ]
    assert behaviour_probs @ np.array(drawn) == pytest.approx(probs * (q_values - 0.1), rel=1e-5)


def test_the_surrogate_stops_pushing_a_move_that_has_gone_far_enough():
    probs = torch.tensor([0.55, 0.7, 0.3, 0.3, 0.7], requires_grad=True)
    advantages = torch.tensor([2.0, 2, 2, -2, -2])
    objective = clipped_surrogate(probs, torch.full((5,), 0.5), advantages, clip=0.2)
    assert objective.tolist() == pytest.approx([2.2, 2.4, 1.2, -1.6, -2.8])
    assert torch.autograd.grad(objective.sum(), probs)[0].tolist() == pytest.approx([4, 0, 4, 0, -4])
