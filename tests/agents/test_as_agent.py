import pickle

import numpy as np
import pytest

from ddz_agents import as_agent, evaluate, load
from ddz_env import Game, IllegalMoveError, InputError, Position, SingleAgentVectorEnv

LEAD = Game.deal(0, bidding=False).view()


def last_legal(observation, mask):
    return np.flatnonzero(mask)[-1]


def test_it_is_evaluated_and_plays_as_an_opponent():
    full, compact = (pickle.loads(pickle.dumps(as_agent(last_legal, each))) for each in ("full", "compact"))
    assert evaluate(compact, against=full, deals=20)["wp"] == 0.5  # both play the move with the highest id
    envs = SingleAgentVectorEnv(2, bidding=False, seat=1, opponents=compact)
    envs.reset(seed=0)
    view, move = next(envs.game(0).decisions())
    assert move == view.legal_moves()[-1]


def test_the_heuristic_can_bid_for_it():
    agent, heuristic = as_agent(last_legal, can_bid=False), load("heuristic")
    views = [Game.deal(seed).view() for seed in range(10)]
    assert (
        list(map(agent.act, views))
        == list(map(heuristic.act, views))
        != [view.legal_moves()[-1] for view in views]
    )
    assert agent.act(LEAD) == LEAD.legal_moves()[-1]


def test_it_keeps_to_the_moves_that_a_host_allows():
    agent, hand = as_agent(last_legal, "compact"), "33345667889TJQKA22BR"
    assert str(agent.act(Position(hand, allowed=["3", "3334", "3335", "33345"]).view())) == "3335"
    assert str(agent.act(Position(hand, allowed=["33345"]).view())) == "33345"


@pytest.mark.parametrize("answer", [0, 328, 329, -1, 4.0, None, "pass"])
def test_an_action_outside_the_mask_is_refused(answer):
    with pytest.raises(IllegalMoveError, match="chosen action"):
        as_agent(lambda observation, mask: answer, "compact").act(LEAD)


def test_it_refuses_rules_with_other_actions():
    agent = as_agent(last_legal, "compact", rules="classic")
    assert agent.act(Game.deal(0, "classic,spring=true").view()).bid == 3
    for rules in ("rlcard", "classic,wild_cards=true", "classic,doubling=together"):
        with pytest.raises(InputError, match="--rules classic"):
            agent.act(Game.deal(0, rules).view())


def test_misuse_is_explained():
    for misuse in (
        lambda: as_agent("model.zip"),
        lambda: as_agent(last_legal, "small"),
        lambda: as_agent(last_legal).act(Game.deal(0, bidding=False).view(1)),
    ):
        with pytest.raises(InputError):
            misuse()
