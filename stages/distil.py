"""Merge 1.0's three robots and their critics into one pair of networks with the layout `ddz-3`.

    python stages/distil.py UPDATES FOLDER

The student starts as `pretrained`, with each dropped column replaced by its regression on the kept ones. It
then learns each teacher's outputs in that teacher's own games.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ddz_agents.custom.user_code import Parts
from ddz_agents.features.positions import Positions
from ddz_agents.features.sets import FEATURE_SETS
from ddz_agents.files.runs import RunFolder
from ddz_agents.learning.model import ActorCritic, arrays_of
from ddz_agents.learning.optimiser import Optimiser
from ddz_agents.learning.ragged import draw_moves, log_softmax
from ddz_agents.learning.shortlist import shortlisted
from ddz_agents.policy.storage import new_policy
from ddz_agents.training.config import TrainConfig, load_config
from ddz_agents.training.critic_file import critic_file
from ddz_agents.training.fine_tuning import inherit, read_start
from ddz_agents.training.growth import start_from
from ddz_env import BatchedEnv

BLOCKS = "+auction+order+wild+handicap"
GAMES = {"classic": 1280, "happy": 384, "competitive": 256, "wild": 768, "two-player": 768}
RATE, TEMPERATURE = 6e-4, 1.5
CPU = torch.device("cpu")


def shipped(rules: str, features: str) -> tuple[TrainConfig, ActorCritic]:
    config = load_config("quick", {"init": "pretrained", "rules": rules, "features": features})
    start = read_start(config, ())
    config = inherit(start, config)
    model = ActorCritic(config, Parts(), CPU, torch.float32)
    start_from(start, model, Parts(), config.rules[0])
    return config, model


def self_play(rules: str, games: int, teacher: ActorCritic, rng: np.random.Generator) -> Iterator[tuple]:
    """Each step's games and positions, with the teacher's logits of the moves and of the win."""
    envs = BatchedEnv(games, rules, 0.35, max_redeals=0, skip_obvious=True, observations=False)
    envs.reset(int(rng.integers(1 << 63)))
    while True:
        positions = shortlisted(Positions.of(envs), rng)
        with torch.no_grad():
            logits, win_logits, _ = teacher.logits(teacher.choices(positions))
        yield envs, positions, logits / TEMPERATURE, win_logits
        at_random = 0.01 + 0.3 * np.logical_or(*positions.phases())
        played = draw_moves(logits.numpy(), positions.offsets, at_random, rng.random(len(positions)))[0]
        envs.step(positions.legal[played])


def folded(weight: Tensor, rows: Tensor, kept: np.ndarray) -> tuple[Tensor, Tensor]:
    """The weights and the bias that give about the same sums from the kept columns alone."""
    inputs = torch.nn.functional.pad(rows[:, kept].double(), (0, 1), value=1)
    lost = rows.double() @ weight.double().T - inputs[:, :-1] @ weight[:, kept].double().T
    fit = torch.linalg.solve(inputs.T @ inputs + 30 * torch.eye(inputs.shape[1]), inputs.T @ lost).float()
    return weight[:, kept] + fit[:-1].T, fit[-1]


def new_student(games: list[Iterator[tuple]]) -> tuple[TrainConfig, ActorCritic]:
    config, whole = shipped("classic", f"ddz-2+3{BLOCKS}")
    config = config.model_copy(update={"features": f"ddz-3{BLOCKS}"})
    samples = [whole.choices(next(each)[1]) for _ in range(40) for each in games]
    weights, kept = whole.policy.state_dict(), FEATURE_SETS[config.features].kept
    for layer, bias, rows, columns in (
        ("trunk.input.weight", "trunk.input.bias", [each.states for each in samples], kept["state"]),
        ("move.weight", "shift.bias", [each.moves[::4] for each in samples], kept["move"]),
    ):
        weights[layer], offset = folded(weights[layer], torch.cat(rows), columns)
        weights[bias] = weights[bias] + offset
    student = ActorCritic(config, Parts(), CPU, torch.float32)
    student.policy.load_state_dict(weights)
    student.critic.load_state_dict(whole.critic.state_dict())
    return config, student


def main(updates: int, run: RunFolder) -> None:
    torch.set_num_threads(1)
    rng = np.random.default_rng(0)
    teachers = {rules: shipped(rules, "ddz-2")[1] for rules in GAMES}
    games = {rules: self_play(rules, GAMES[rules], teacher, rng) for rules, teacher in teachers.items()}
    config, student = new_student([games["classic"], games["happy"]])
    optimiser = Optimiser([student.policy, student.critic], "soap", 0.0, torch.float32)
    for update in range(updates):
        divergences = {}
        for rules, teacher in teachers.items():
            envs, positions, wanted, wanted_wins = next(games[rules])
            owners, count = torch.from_numpy(positions.owners()), len(positions)
            logits, wins, _ = student.logits(student.choices(positions))
            target, own = (log_softmax(each, owners, count) for each in (wanted, logits / TEMPERATURE))
            divergence = (target.exp() * (target - own)).sum()
            win_loss = torch.nn.functional.binary_cross_entropy_with_logits(wins, wanted_wins.sigmoid())
            some = envs.branch(rng.permutation(count)[: count // 4])
            with torch.no_grad():
                values = teacher.values(teacher.critic_batch(some))
            value_loss = (student.values(student.critic_batch(some)) - values).square().mean()
            (divergence + count * (0.5 * win_loss + value_loss)).backward()
            divergences[rules] = round(divergence.item() / count, 3), round(value_loss.item(), 3)
        optimiser.step(2 * [RATE * min((update + 1) / 30, 1, 2 * (1 - update / updates))])
        if update % 50 == 0 or update == updates - 1:
            print(update, divergences, flush=True)
    skills = sorted(set().union(*(teacher.skills for teacher in teachers.values())))
    fields = config.policy_fields() | {"rules": list(GAMES), "skills": skills}
    content = new_policy(run.policy, arrays_of(student.policy.state_dict()), fields).content()
    run.path.mkdir(parents=True)
    run.policy.write_bytes(content)
    run.critic.write_bytes(critic_file(config, arrays_of(student.critic.state_dict()), content))


if __name__ == "__main__":
    main(int(sys.argv[1]), RunFolder(Path(sys.argv[2])))
