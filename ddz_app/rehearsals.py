"""A little of everything that the project does, so that `ddz compile` leaves nothing to compile."""

import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

import ddz_agents
import ddz_env
from ddz_agents.features.open_games import OpenGames
from ddz_agents.features.positions import Positions
from ddz_agents.features.sets import BLOCKS, FEATURE_SETS
from ddz_agents.specs.loading import load_policy
from ddz_agents.specs.warm_ups import FOR_SEARCH, for_playing
from ddz_agents.system.compiling import WarmUp, distinct
from ddz_agents.training.compiling import for_training
from ddz_env import BatchedEnv, Game, IllegalMoveError, Position, load_rules
from ddz_env.envs.batched import state_records

RULE_SETS = [load_rules(name) for name in ("classic", "happy", "wild", "two-player")]
EVERY_BLOCK = next(iter(FEATURE_SETS.values())).with_blocks(*BLOCKS)


def stages() -> list[list[WarmUp]]:
    """The first stage compiles the large functions, which all the work of the second needs."""
    large, rest = (
        for_playing(RULE_SETS, EVERY_BLOCK, avoids_losses=True),
        [_environments, _compact_actions, _agents, _positions],
    )
    if find_spec("torch"):
        large = for_training() + large
        rest.insert(0, _training)
    return [distinct([*FOR_SEARCH, *large]), list(map(WarmUp, rest))]


def _environments() -> None:
    for rules in RULE_SETS:
        env = ddz_env.env(rules)
        env.reset(seed=0)
        for _ in env.agent_iter():
            observation, _, is_over, _, _ = env.last()
            env.state()
            env.step(None if is_over else observation["action_mask"].nonzero()[0][-1])
        single = ddz_env.SingleAgentEnv(rules=rules)
        single.reset(seed=0)
        single.step(int(single.action_masks().argmax()))
        vector = ddz_env.SingleAgentVectorEnv(2, rules=rules)
        vector.reset(seed=0)
        vector.step(vector.action_masks().argmax(1))
        envs = BatchedEnv(2, rules)
        envs.step(envs.reset(0).random_actions(np.random.default_rng(0)))
        envs.action_mask(), envs.history(), envs.state()
        OpenGames(envs.table, state_records(envs)).moves_to_go_out()
        ddz_agents.encode_open_hands(envs, EVERY_BLOCK.name)
        positions = ddz_agents.encode(envs, EVERY_BLOCK.name).positions
        positions.observations(), positions.history(1)


def _compact_actions() -> None:
    game, env = Game.from_position(["35559K", "44", "66"]), ddz_env.env(actions="compact")
    body, kicker = ddz_env.compact_actions().path("5559")
    env.reset(options={"game": game})
    for action in (body + 1, body, body, kicker):  # the first and the third are refused
        with suppress(IllegalMoveError):
            env.step(action)
    ddz_agents.as_agent(lambda observation, mask: mask.argmax(), "compact").act(game.view())


def _positions() -> None:
    for rules in RULE_SETS:
        game = Game.deal(1, rules)
        hand = game.hands[0]
        Position(hand, bids=[0], role="bidder", rules=rules).view()
        Position(hand, stake=1, allowed=["pass"], rules=rules).view()
        while game.is_bidding or not game.to_beat:
            game.view().sample(0)
            with suppress(IllegalMoveError):
                game.copy().play("bid 1")
            game.play(game.legal_moves()[-1])
        view, lead = game.view(), str(game.to_beat)
        view.describe(), view.observation(), list(game.decisions())
        for illegal in (lead, view.hand[0]):
            with suppress(IllegalMoveError):
                game.copy().play(illegal)
        ddz_env.legal_moves(view.hand, lead, rules, wild=view.wild)
        known = {"wild": view.wild, "handicap": view.handicap, "rules": rules}
        left = [view.cards_left[(view.seat - 1 + place) % rules.players] for place in range(rules.players)]
        heap = {"played": view.played[view.seat - 1], "left": left, "to_beat": lead, "role": "farmer_down"}
        for told in ({"moves": [lead]}, {"moves": [lead], "allowed": ["pass", view.hand]}, heap):
            position = Position(view.hand, **known, **told).view()  # type: ignore[arg-type]
            ddz_agents.load("hard").act(position), ddz_agents.load("heuristic").act(position)


def _agents() -> None:
    for rules in RULE_SETS:
        ddz_agents.evaluate("sample:hard", "heuristic", deals=1, rules=rules)
        ddz_agents.evaluate("search:2:hard", "easy", deals=1, rules=rules, bidding=False)
        ddz_agents.analyse(Game.deal(0, rules, bidding=False).view(), deals=2)
    ddz_agents.analyse(Game.deal(0, "no_shuffle=true").view(), deals=2)
    ddz_agents.arrange("34456778TTTBR")
    ddz_agents.solve(["3455677", "89TJQ"], rules="wild", wild="7")
    ddz_agents.solve(Game.deal(0, bidding=False), seconds=0.1)  # its table has to grow


def _training() -> None:
    from ddz_agents.learning.guessing import train_guesser

    tiny: dict[str, Any] = {
        "steps": 1,
        "games": 64,
        "check_deals": 10,
        "calibration_games": 4,
        "ranks": 1,
        "quiet": True,
    }
    variations: list[dict[str, Any]] = [
        {"rules": RULE_SETS, "precision": "float32", "opponents": ["heuristic"]},
        {"precision": "bfloat16"},
        {"precision": "float32", "features": _float_features},
    ]
    with tempfile.TemporaryDirectory() as folder:
        for number, options in enumerate(variations):
            ddz_agents.train("smoke", out=Path(folder, str(number)), device="cpu", **tiny | options)
    train_guesser(load_policy("hard"), RULE_SETS, 1, 0, lambda done: None, lambda: True)


def _float_features(positions: Positions) -> tuple[np.ndarray, np.ndarray]:
    """A user's own features turn the network's inputs from bytes into floats."""
    return np.zeros((len(positions), 1)), np.zeros((len(positions.legal), 1))
