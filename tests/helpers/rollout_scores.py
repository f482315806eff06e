"""The mover's score after each of some moves, when a policy plays every seat from there."""

from ddz_agents.features.positions import Positions
from ddz_agents.search.rollouts import roll_out
from ddz_env import BatchedEnv
from ddz_env.envs.batched import state_records


def rollout_scores(policy, game, moves):
    deal = state_records(BatchedEnv.from_games([game]))
    return roll_out(policy, Positions.of([game.view()]), deal, moves).payoffs[:, 0].tolist()


def played_scores(policy, game, moves):
    scores = []
    for move in moves:
        after = game.copy()
        after.play(move)
        while not after.is_over and after.redeals == game.redeals:
            after.play(policy.act(after.view()))
        scores.append(after.scores[game.turn])
    return scores
