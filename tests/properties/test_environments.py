import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import ddz_env
from ddz_agents import as_agent
from ddz_env import BatchedEnv, Game, InputError
from rule_sets import FEW_RANKS, deal_ending, shuffled

SETTINGS = [(True, "full"), (False, "full"), (True, "compact")]


@pytest.mark.filterwarnings("ignore::UserWarning")  # advice against the dict observations that masks need
@pytest.mark.parametrize(("bidding", "actions"), SETTINGS)
def test_pettingzoos_own_checks(rules, bidding, actions):
    env = ddz_env.env(rules, bidding, actions=actions)
    assert env.possible_agents == [f"player_{seat}" for seat in range(rules.players)]
    api_test(env, num_cycles=60)
    seed_test(lambda: ddz_env.env(rules, bidding, actions=actions), num_cycles=30)


@pytest.mark.parametrize(("bidding", "actions"), SETTINGS)
def test_gymnasiums_own_checks_and_its_vector_environment(rules, bidding, actions):
    options = {"id": "ddz/DouDizhu-v0", "rules": rules, "bidding": bidding, "actions": actions}
    check_env(gymnasium.make(**options).unwrapped, skip_render_check=True)
    envs = gymnasium.make_vec(num_envs=2, **options)
    envs.reset(seed=0)
    assert any(envs.step(envs.action_masks().argmax(1))[1].any() for _ in range(200))


def ends_of_all_paths(env, game, taken=()):
    """The game after each path of compact actions, with the path. It checks each observation on the way."""
    env.reset(options={"game": game})
    for action in taken:
        env.step(action)
    if env.game._memory != game._memory:
        return [(bytes(env.game._memory), list(taken))]
    seen = env.last()[0]
    assert env.agent_selection == f"player_{game.turn}"
    assert env.observation_space(env.agent_selection).contains(seen)
    choices = np.flatnonzero(seen["action_mask"]).tolist()
    ends = [end for action in choices for end in ends_of_all_paths(env, game, (*taken, action))]
    assert len(ends) > bool(taken)  # no path is a dead end, and a kicker is asked for only if it matters
    return ends


def test_exactly_one_compact_path_leads_to_each_legal_move(rules, turns, seed):
    env, table = ddz_env.env(rules, actions="compact"), ddz_env.compact_actions(rules)
    rng = np.random.default_rng(seed)
    crowded = [  # with few ranks in a hand, moves with many kickers are common
        deal_ending(rng, rules, shuffled(rng, ranks, rules), [size, 1])
        for ranks, size in (("56789", 15), (FEW_RANKS[2], 13))
    ]
    for game in [*turns[::10], *crowded]:
        ends = ends_of_all_paths(env, game)
        reached = dict(ends)
        assert len(reached) == len(ends) == len(game.legal_moves())
        for move in game.legal_moves():
            after = game.copy()
            after.play(move)
            path = reached[bytes(after._memory)]
            assert path == table.path(move)[: len(path)]


@pytest.mark.parametrize("actions", ["full", "compact"])
def test_as_agent_shows_its_function_what_the_environment_shows(rules, seed, actions):
    env, rng = ddz_env.env(rules, actions=actions), np.random.default_rng(seed)

    def choose(observation, mask):
        np.testing.assert_equal({"observation": observation, "action_mask": mask}, env.last()[0])
        env.step(action := rng.choice(np.flatnonzero(mask)))
        return action

    game, agent = Game.deal(seed, rules), as_agent(choose, actions, rules=rules)
    env.reset(options={"game": game})
    while not game.is_over:
        game.play(agent.act(game.view()))
        assert game.hands == env.game.hands


def test_each_game_of_a_batch_goes_as_it_would_alone(rules):
    envs, single, rng = BatchedEnv(4, rules, 0.5), ddz_env.env(rules), np.random.default_rng(0)
    batch, finished, highs = envs.reset(0), 0, ddz_env.observation_layout(rules).highs()
    while finished < 3:
        games, masks = [envs.game(at) for at in range(4)], envs.action_mask()
        after = envs.step(actions := batch.random_actions(rng))
        for at, game in enumerate(games):
            single.reset(options={"game": game})
            expected, legal = (
                single.last()[0],
                batch.legal[batch.offsets[at] : batch.offsets[at + 1]].tolist(),
            )
            assert np.array_equal(batch.observation[at], expected["observation"])
            assert batch.seat[at] == game.turn and (batch.observation[at] <= highs).all()
            assert np.array_equal(masks[at], expected["action_mask"])
            assert legal == np.flatnonzero(masks[at]).tolist() == list(map(envs.table.id, game.legal_moves()))
            game.play(game.legal_moves()[legal.index(actions[at])])
            assert (after.terminated[at], tuple(after.reward[at])) == (game.is_over, game.scores)
            assert envs.view(at).history == () if game.is_over else envs.view(at) == game.view()
        batch, finished = after, finished + after.terminated.sum()


def test_a_batch_from_games_stays_in_step_with_them(rules, walks):
    games, rng = [walk[number].copy() for number, walk in enumerate(walks)], np.random.default_rng(0)
    envs, openings = BatchedEnv.from_games(games, seed=0), [game.view() for game in games]
    batch, live, single = envs.reset(), set(range(len(games))), ddz_env.env(rules)
    while live:
        actions, history, state = batch.random_actions(rng), envs.history(), envs.state()
        for index in live:
            game, made = games[index], [envs.table.id(move) for _, move in games[index].history]
            assert envs.view(index) == game.view()
            assert np.array_equal(batch.observation[index], game.view().observation())
            assert history[index].tolist() == made + [-1] * (160 - len(made))
            single.reset(options={"game": game})
            assert np.array_equal(state[index], single.state())
            game.play(next(move for move in game.legal_moves() if envs.table.id(move) == actions[index]))
        batch = envs.step(actions)
        for index in [index for index in live if games[index].is_over]:
            assert envs.finished_game(index).history == games[index].history
            live.remove(index)
    envs.reset()
    assert [envs.view(index) for index in range(len(games))] == openings
    with pytest.raises(InputError, match="did not finish"):
        envs.finished_game(0)
