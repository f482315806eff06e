"""Random play with observations, in moves a second on one core, against RLCard and OpenSpiel."""

import random
import subprocess
import sys
import time

import numpy as np
import pyspiel
import rlcard

import ddz_env
from measuring import per_second

aec, batched = ddz_env.env("rlcard", bidding=False), ddz_env.BatchedEnv(4096, "rlcard", bidding=False)
theirs, spiel, rng = rlcard.make("doudizhu"), pyspiel.load_game("dou_dizhu"), np.random.default_rng(0)


def aec_game() -> int:
    aec.reset()
    moves = 0
    for _ in aec.agent_iter():
        observation, _, over, _, _ = aec.last()
        aec.step(None if over else random.choice(observation["action_mask"].view(bool).nonzero()[0]))
        moves += not over
    return moves


def batched_steps() -> int:
    batch = batched.reset()
    for _ in range(300):
        batch = batched.step(batch.random_actions(rng))
    return 300 * batched.num_games


def rlcard_game() -> int:
    state, _ = theirs.reset()
    while not theirs.is_over():
        state, _ = theirs.step(random.choice(list(state["legal_actions"])))
    return len(theirs.action_recorder)


def open_spiel_game() -> int:
    state, moves = spiel.new_initial_state(), 0
    while not state.is_terminal():
        if not state.is_chance_node():
            state.observation_tensor()
            moves += 1
        state.apply_action(random.choice(state.legal_actions()))
    return moves


FIRST_GAME = """
import ddz_env
game = ddz_env.Game.deal(0)
while not game.is_over:
    game.play(game.legal_moves()[-1])
"""

if __name__ == "__main__":
    for name, ours, peer_name, peer in (
        ("AEC", aec_game, "RLCard", rlcard_game),
        ("batched", batched_steps, "OpenSpiel", open_spiel_game),
    ):
        rates = np.median([[per_second(ours, 1.5), per_second(peer, 1.5)] for _ in range(3)], 0)
        print(
            f"{name}: {rates[0]:,.0f} moves/s; {peer_name}: {rates[1]:,.0f}; ratio {rates[0] / rates[1]:.1f}"
        )
    for _ in range(2):  # the first may compile
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", FIRST_GAME], check=True)
    print(f"start Python, import and play one game: {time.perf_counter() - start:.2f} s")
