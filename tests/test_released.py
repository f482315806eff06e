"""What the first release did under its three rule sets, to the byte."""

import hashlib

import pytest

import ddz_agents
import ddz_env
from ddz_env.game.recording import to_record

DIGESTS = {"classic": "065830b4daa1", "rlcard": "79776b93f04c", "botzone": "ca3eb8f6111d"}


def record_of(game):
    """A record's version is the one thing that has moved."""
    return to_record(game).replace('{"version":3,', '{"version":1,')


def digest_of(rules):
    """Action ids, deals, observations, `random`'s moves, pictures in text and record lines."""
    env, agent, seen = ddz_env.env(rules, render_mode="ansi"), ddz_agents.load("random"), hashlib.sha256()
    seen.update(" ".join(str(env.table[action]) for action in range(len(env.table))).encode())
    for seed in range(40):
        env.reset(options={"game": ddz_env.Game.deal(seed, rules, bidding=seed % 4 > 0)})
        while not env.game.is_over:
            seen.update(b"".join(each.tobytes() for each in (*env.last()[0].values(), env.state())))
            seen.update((env.render() + record_of(env.game)).encode())
            env.step(env.table.id(agent.act(env.game.view())))
        seen.update(record_of(env.game).encode())
    return seen.hexdigest()[:12]


@pytest.mark.parametrize("rules", DIGESTS)
def test_a_released_rule_set_is_as_it_was(rules):
    assert digest_of(rules) == DIGESTS[rules]
