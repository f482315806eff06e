"""Whether a GPU gives the CPU's numbers, and how busy the trainer keeps it.

`python benchmarks/gpu.py [CONFIG [SECONDS]]` takes the `gpu` preset and a minute. It prefers CUDA to MPS.
Without either it runs the same steps on the CPU, where bfloat16 takes a GPU's dense path.
"""

import sys
import tempfile
import time
from contextlib import closing

import numpy as np
import torch
from torch.profiler import ProfilerActivity, profile

import ddz_agents
from ddz_agents.custom.user_code import Parts
from ddz_agents.features.positions import Positions
from ddz_agents.learning.learner import Learner
from ddz_agents.learning.model import ActorCritic
from ddz_agents.learning.schedule import Schedule
from ddz_agents.policy.storage import read_policy
from ddz_agents.training.budget import games_in_all, games_on_a_rank
from ddz_agents.training.config import TrainConfig, load_config
from ddz_agents.training.hardware import (
    choose_device,
    choose_dtype,
    count_threads,
    torch_for_training,
    usable_gpus,
)

CPU = torch.device("cpu")
_BEST = "cuda" if usable_gpus() else "mps" if torch.backends.mps.is_available() else "cpu"
DEVICE = choose_device(load_config("quick", {"device": _BEST}), local_rank=0)
TOLERANCES = {torch.float32: 1e-3, torch.bfloat16: 0.05}  # of the error's norm, over the reference's


def with_whole_batch(config: TrainConfig) -> TrainConfig:
    """With the games of its whole budget, though it trains for only a minute."""
    threads = count_threads(config, DEVICE)
    games = config.games or games_on_a_rank(games_in_all(config, threads), 1, threads)
    return config.model_copy(update={"games": games})


def new_learner(config: TrainConfig, device: torch.device, dtype: torch.dtype, threads: int) -> Learner:
    return Learner(config, ActorCritic(config, Parts(), device, dtype), Parts(), [], False, 0, threads)


def logits_and_gradients(learner: Learner, model: ActorCritic) -> dict[str, torch.Tensor]:
    """On the positions that the learner's games have reached, for a loss that weighs every output."""
    envs, rng = learner.rollouts[0].envs, np.random.default_rng(0)
    logits, wins, _ = model.logits(model.choices(Positions.of(envs)))
    values = model.values(model.critic_batch(envs))
    outputs = [each.flatten() for each in (logits, wins, values)]
    loss = sum(each @ model.tensor(rng.uniform(0.5, 1.5, len(each)).astype(np.float32)) for each in outputs)
    gradients = {
        f"the {name}'s gradient": torch.nn.utils.parameters_to_vector(
            torch.autograd.grad(loss, list(network.parameters()), retain_graph=True)
        )
        for name, network in (("policy", model.policy), ("critic", model.critic))
    }
    return {
        name: each.detach().cpu() for name, each in ({"logits": logits, "values": values} | gradients).items()
    }


def check_numbers(config: TrainConfig) -> None:
    small = config.model_copy(update={"games": 256})
    with closing(new_learner(small, CPU, torch.float32, 1)) as learner:
        learner.train_batch(Schedule(config.learning_rate, config.entropy))  # so that no layer is still 0
        expected = logits_and_gradients(learner, learner.model)
        for dtype in [torch.bfloat16] if DEVICE == CPU else TOLERANCES:
            model = ActorCritic(small, Parts(), DEVICE, dtype)
            model.policy.load_state_dict(learner.model.policy.state_dict())
            model.critic.load_state_dict(learner.model.critic.state_dict())
            for name, found in logits_and_gradients(learner, model).items():
                error = float((found - expected[name]).norm() / expected[name].norm())
                print(f"{DEVICE} in {dtype}, {name}: off by {error:.1e}")
                if not error < TOLERANCES[dtype]:
                    sys.exit(f"that is over {TOLERANCES[dtype]}")


def devices_share(config: TrainConfig) -> float:
    """Of one batch's time. Without CUDA's profiler, it is the time in the networks and the optimiser."""
    threads, schedule = count_threads(config, DEVICE), Schedule(config.learning_rate, config.entropy)
    with closing(new_learner(config, DEVICE, choose_dtype(config, DEVICE), threads)) as learner:
        learner.train_batch(schedule)
        if DEVICE.type != "cuda":
            return sum(learner.timed.shares()[task] for task in ("inference", "gradients", "optimiser"))
        began = time.perf_counter()
        learner.train_batch(schedule)
        seconds = time.perf_counter() - began
        with profile(activities=[ProfilerActivity.CUDA]) as profiled:  # another, since this slows the host
            learner.train_batch(schedule)
        return sum(event.self_device_time_total for event in profiled.key_averages()) / 1e6 / seconds


def choices_a_second(name: str, config: TrainConfig, seconds: float) -> float:
    with tempfile.TemporaryDirectory() as out:
        options = {"minutes": seconds / 60, "device": DEVICE.type, "ranks": 1, "games": config.games}
        run = ddz_agents.train(name, out=out, **options)
        header = read_policy(run / "policy.safetensors").header
    return header.choices / header.seconds


if __name__ == "__main__":
    name, seconds = sys.argv[1] if sys.argv[1:] else "gpu", float(sys.argv[2]) if sys.argv[2:] else 60
    config = with_whole_batch(load_config(name))
    with torch_for_training(DEVICE):
        check_numbers(config)
        share = devices_share(config)
    speed = choices_a_second(name, config, seconds)
    print(f"{DEVICE}: {speed:,.0f} steps a second; the device's share of the time is {share:.0%}")
