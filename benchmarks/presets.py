"""The CPU time of every interface and command under every preset, as a multiple of its time under classic.

`python benchmarks/presets.py [WORD...]` runs only the rows whose names hold one of the words. Commands run in
this process, so that the start-up, which is the same under all rules, does not hide a gap.
"""

import gc
import io
import random
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from functools import cache, partial
from pathlib import Path

import gymnasium
import numpy as np
import torch
from fastapi.testclient import TestClient

import ddz_agents
import ddz_env
from ddz_agents.learning.guessing import train_guesser
from ddz_app import cli
from ddz_app.commands import serve
from ddz_app.web.review import review
from ddz_app.web.suited import SuitedGame
from ddz_env import Game, Position, load_rules
from ddz_env.rules.options import PRESETS

FOLDER = tempfile.TemporaryDirectory()
HARD, MASTER, HEURISTIC = map(ddz_agents.load, ("hard", "master", "heuristic"))
TABLES = list(map(ddz_env.move_table, PRESETS))  # so that each is built only once
ROWS = {}
MOST_ROUNDS, SECONDS_A_ROW = 3, 3


def row(name, unit):
    """The function takes the rules and a seed, and returns how many units of work it did."""
    return lambda work: ROWS.setdefault((name, unit), work)


def path(name):
    return Path(FOLDER.name, name)


def command(*args):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        cli.main(list(map(str, args)))


@cache
def records(rules):
    """Each preset has its own deals, since the heuristic is faster with a hand that it has seen."""
    seed, out = list(PRESETS).index(rules), path(f"{rules}.jsonl")
    return ddz_agents.selfplay(HARD, games=150, rules=rules, bidding=False, seed=seed, out=out)


@cache
def games(rules):
    return list(ddz_env.read_records(records(rules)))


@cache
def views(rules, seed):
    """Those of twenty of `hard`'s games. Each seed has its own, so that no text of a move is seen before."""
    return [view for game in games(rules)[20 * seed : 20 * seed + 20] for view, _ in game.decisions()]


def told(view):
    """The position as another program would tell it."""
    moves = [str(move) for _, move in view.history]
    return {"hand": view.hand, "moves": moves, "wild": view.wild, "handicap": view.handicap}


@row("`Game`, random play", "move")
def random_games(rules, seed):
    rng, moves = random.Random(seed), 0
    for game in (Game.deal(100 * seed + number, rules, bidding=False) for number in range(100)):
        while not game.is_over:
            game.play(rng.choice(game.legal_moves()))
            moves += 1
    return moves


@row("`legal_moves()`", "call")
def legal_moves(rules, seed):
    return len([len(view.legal_moves()) for view in views(rules, seed)])


@row("`describe()`", "call")
def describe(rules, seed):
    return len([view.describe() for view in views(rules, seed)])


@row("`Position`", "call")
def positions(rules, seed):
    return len([Position(**told(view), rules=rules).view() for view in views(rules, seed)])


def pettingzoo_games(rules, seed, **options):
    env, rng, steps = ddz_env.env(rules, bidding=False, **options), random.Random(seed), 0
    for number in range(50):
        env.reset(seed=100 * seed + number)
        for _ in env.agent_iter():
            observation, _, is_over, _, _ = env.last()
            env.step(None if is_over else rng.choice(observation["action_mask"].view(bool).nonzero()[0]))
            steps += 1
    return steps


def gymnasium_steps(rules, seed, **options):
    env, rng = gymnasium.make("ddz/DouDizhu-v0", rules=rules, bidding=False, **options), random.Random(seed)
    env.reset(seed=seed)
    for _ in range(1000):
        if env.step(rng.choice(env.unwrapped.action_masks().nonzero()[0]))[2]:
            env.reset()
    return 1000


def vector_steps(rules, seed, **options):
    envs = gymnasium.make_vec("ddz/DouDizhu-v0", 64, rules=rules, bidding=False, **options)
    envs.reset(seed=seed)
    for _ in range(60):
        envs.step(envs.action_masks().argmax(1))
    return 60 * 64


for name, work in ("PettingZoo", pettingzoo_games), ("Gymnasium", gymnasium_steps), ("vector", vector_steps):
    row(name, "step")(work)
    row(f"{name}, compact", "step")(partial(work, actions="compact"))


def batched_steps(rules, seed, look=lambda envs: None):
    envs, rng = ddz_env.BatchedEnv(512, rules, bidding=False), np.random.default_rng(seed)
    batch = envs.reset(seed)
    for _ in range(150):
        look(envs)
        batch = envs.step(batch.random_actions(rng))
    return 150 * 512


row("`BatchedEnv`", "step")(batched_steps)
row("`BatchedEnv` with `encode`", "step")(partial(batched_steps, look=ddz_agents.encode))


def decisions(agent, every, rules, seed):
    return len([agent.act(view) for view in views(rules, seed)[::every]])


for name, agent, every in ("heuristic", HEURISTIC, 1), ("hard", HARD, 1), ("master", MASTER, 11):
    row(f"`{name}`", "move")(partial(decisions, agent, every))


def evaluated_games(agent, rules, seed):
    return ddz_agents.evaluate(agent, "heuristic", deals=50, rules=rules, bidding=False, seed=seed) and 100


row("`ddz evaluate random`", "game")(partial(evaluated_games, "random"))
row("`ddz evaluate hard`", "game")(partial(evaluated_games, HARD))


@row("`ddz selfplay hard`", "game")
def selfplay(rules, seed):
    ddz_agents.selfplay(HARD, games=100, rules=rules, seed=seed, out=path("played.jsonl"), overwrite=True)
    return 100


def training(rules, seed, **options):
    short = {"steps": 8192, "games": 256, "check_deals": 10, "calibration_games": 0, "quiet": True}
    ddz_agents.train(out=path("run"), overwrite=True, rules=rules, seed=seed, ranks=1, **short, **options)
    return short["steps"]


row("`ddz train`", "step")(training)
row("`ddz train --opponents heuristic`", "step")(partial(training, opponents=["heuristic"]))


@row("`ddz exploit hard`", "run")
def exploit(rules, seed):
    command(
        "exploit",
        "hard",
        "--rules",
        rules,
        "--steps",
        1,
        "--deals",
        20,
        "--ranks",
        1,
        "--out",
        path("x"),
        "--overwrite",
    )
    return 1


@row("`ddz imitate`", "game")
def imitate(rules, seed):
    command("imitate", records(rules), "--epochs", 1, "--out", path("copy"), "--overwrite")
    return len(games(rules))


@row("`ddz guesser`", "run")
def guesser(rules, seed):
    updates = iter(range(4, -1, -1))
    train_guesser(HARD, [load_rules(rules)], 60, seed, lambda done: None, lambda: not next(updates))
    return 1


@row("`ddz advise --search`", "position")
def advise(rules, seed):
    return len([ddz_agents.analyse(view, MASTER) for view in views(rules, seed)[::61]])


@row("`ddz analyse`", "decision")
def analyse(rules, seed):
    return len(list(ddz_agents.analyse_game(games(rules)[seed], MASTER, deals=48)))


@row("`ddz solve`", "ending")
def solve(rules, seed):
    """The same hands under all rules, with the last cards of the deck as a two-player game has them."""
    rng, rule_set = random.Random(seed), load_rules(rules)
    variant = {"wild": "7" if rule_set.wild_cards else None, "handicap": 1 if rule_set.players == 2 else None}
    for _ in range(20):
        cards = rng.sample("56789TJQKA2" * 4, 20)
        ddz_agents.solve([" ".join(cards[:10]), " ".join(cards[10:])], rules=rules, **variant)
    return 20


@row("`ddz replay`", "game")
def replay(rules, seed):
    command("replay", records(rules))
    return len(games(rules))


@cache
def service():
    return TestClient(serve.make_app(serve.Serve(rate=10**6)))


@row("`ddz serve`", "request")
def requests(rules, seed):
    asked = [told(view) | {"rules": rules} for view in views(rules, seed)[::5]]
    return len([service().post("/v1/move", json=each).raise_for_status() for each in asked])


@row("`ddz play`, a review", "game")
def reviews(rules, seed):
    return len([review(HARD, SuitedGame.replayed(game)) for game in games(rules)[5 * seed : 5 * seed + 5]])


def seconds_a_unit(work, rules, seed):
    views(rules, seed)
    gc.freeze()  # as a command does, so that no collection walks through the libraries
    began = time.process_time()
    units = work(rules, seed)
    return (time.process_time() - began) / units


def main(words):
    torch.set_num_threads(1)
    for rules in PRESETS.values():
        ddz_agents.evaluate(HARD, deals=1, rules=rules)
    others = [name for name in PRESETS if name != "classic"]
    print(
        "| | `classic` |",
        " | ".join(f"`{name}`" for name in others),
        "|\n" + "|---" * (len(PRESETS) + 1) + "|",
    )
    for (name, unit), work in ROWS.items():
        if words and not any(word in name for word in words):
            continue
        work("wild", 0)  # this loads the compiled code
        # The presets take turns, since a shared machine's speed drifts. A quick row gets more turns.
        rounds, began = [], time.process_time()
        while len(rounds) < MOST_ROUNDS and time.process_time() - began < SECONDS_A_ROW:
            rounds.append([seconds_a_unit(work, rules, len(rounds) + 1) for rules in ("classic", *others)])
        times = np.mean(rounds, 0)
        scale, symbol = (1e6, "µs") if times[0] < 1e-3 else (1e3, "ms")
        ratios = " | ".join(f"{ratio:.1f}" for ratio in times[1:] / times[0])
        print(f"| {name} | {float(f'{times[0] * scale:.2g}'):,g} {symbol} / {unit} | {ratios} |", flush=True)


if __name__ == "__main__":
    with FOLDER:
        main(sys.argv[1:])
