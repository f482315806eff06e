"""Our robot inside the peers' own environments: the win rate there should agree with our arena's.

Botzone's judge is not public, so `ddz bot` is played through ours, as a separate process.
"""

import math
import shlex

import rlcard
import torch
from douzero.env.game import GameEnv
from rlcard.models.doudizhu_rule_models import DouDizhuRuleAgentV1

from ddz_agents import AsDouZeroAgent, AsRLCardAgent, evaluate, load
from ddz_agents.bridges.douzero import POSITIONS, douzero_deal
from ddz_env import Game
from measuring import DDZ

DEALS, BOT_DEALS = 1000, 8


def in_rlcard(ours: object) -> float:
    env, rule, wins = rlcard.make("doudizhu", config={"seed": 0}), DouDizhuRuleAgentV1(), 0
    for seat, agents in ((0, [ours, rule, rule]), (1, [rule, ours, ours])):
        env.set_agents(agents)
        wins += sum(env.run()[1][seat] for _ in range(DEALS))
    return wins / (2 * DEALS)


def in_douzero(ours: object, theirs: object) -> float:
    wins = 0
    for side, players in (("landlord", [ours, theirs, theirs]), ("farmer", [theirs, ours, ours])):
        env = GameEnv(dict(zip(POSITIONS, players, strict=True)))
        for game in (Game.deal(seed, bidding=False) for seed in range(DEALS)):
            env.card_play_init(douzero_deal(game))
            while not env.game_over:
                env.step()
            env.reset()
        wins += env.num_wins[side]
    return wins / (2 * DEALS)


def compare(where: str, there: float, against: str) -> None:
    here = evaluate(policy, against, deals=DEALS, rules="rlcard", bidding=False)
    half_width = 1.96 * math.sqrt(there * (1 - there) / (2 * DEALS))
    print(
        f"against {against}: {there:.3f} ± {half_width:.3f} in {where}, "
        f"{here['wp']:.3f} ± {here['wp_ci']:.3f} here"
    )


if __name__ == "__main__":
    torch.set_num_threads(1)
    policy = load("pretrained")
    compare("RLCard", in_rlcard(AsRLCardAgent(policy)), "rlcard-rule")
    compare("DouZero", in_douzero(AsDouZeroAgent(policy), AsDouZeroAgent(load("heuristic"))), "heuristic")
    program = "botzone:" + shlex.join([*DDZ, "bot", "pretrained", "--keep-running"])
    there, here = (
        evaluate(each, deals=BOT_DEALS, rules="botzone", bidding=False) for each in (program, policy)
    )
    print(f"against heuristic: {there['wp']:.3f} as a Botzone program, {here['wp']:.3f} directly")
    print("every measure equal:", there == here)
