"""What a GPU needs of the trainer, as far as a machine without one can show it."""

import re
import runpy
import sys
import threading
from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from ddz_agents.custom.user_code import Parts
from ddz_agents.learning.critics import CriticBatch
from ddz_agents.learning.learner import Learner
from ddz_agents.learning.model import ActorCritic
from ddz_agents.learning.optimiser import Optimiser
from ddz_agents.learning.preconditioners import Soap
from ddz_agents.learning.rollout import Rollouts
from ddz_agents.learning.schedule import Schedule
from ddz_agents.learning.seeding import seeded
from ddz_agents.training import hardware
from ddz_agents.training.budget import games_in_all, games_on_a_rank
from ddz_agents.training.config import load_config
from ddz_env import InputError
from support import ROOT
from tiny_runs import tensors, tiny_run


def test_the_updates_read_nothing_back_from_the_device():
    """PyTorch's meta device has no data, so it refuses any read, and any tensor that stayed on the host."""
    config = load_config("smoke", {"games": 32, "horizon": 2})
    host, device = (
        Learner(
            config, ActorCritic(config, Parts(), torch.device(name), torch.float32), Parts(), [], False, 0, 1
        )
        for name in ("cpu", "meta")
    )

    def sent(step):
        choices = replace(
            step.choices, states=step.choices.states.to("meta"), moves=step.choices.moves.to("meta")
        )
        return step._replace(
            choices=choices, critic_batch=CriticBatch(*(each.to("meta") for each in step.critic_batch[:2]))
        )

    minibatches = [[(sent(step), targets) for step, targets in parts] for parts in host.play()]
    rows = set()
    device.model.policy.move.register_forward_pre_hook(lambda _, inputs: rows.add(len(inputs[0])))
    losses = device.learn(minibatches, Schedule(1e-3, 0.1))
    assert device.optimiser.updates == 2 and all(each.is_meta for each in losses["losses/policy_loss"])
    assert rows == {1024}  # padded, since MPS keeps a graph for every shape


def test_threads_share_the_games_and_repeat_and_resume_exactly(tmp_path, monkeypatch):
    parts, collect = set(), Rollouts.collect

    def watched(self, horizon, rng):
        parts.add((self.envs.num_games, threading.current_thread() is threading.main_thread()))
        return collect(self, horizon, rng)

    def trained(name, **options):
        fixed = {"rules": ["classic", "happy"], "games": 101, "final_rate_share": 1, "final_entropy": 0.2}
        return tensors(tiny_run(tmp_path / name, threads=4, horizon=2, **fixed | options))

    monkeypatch.setattr(Rollouts, "collect", watched)
    whole = trained("whole", steps=800)
    assert {games for games, on_main_thread in parts if not on_main_thread} == {25, 26}
    trained("parts", steps=600)
    np.testing.assert_equal(trained("parts", steps=800, resume=True), whole)


def test_a_gpu_gets_all_the_cores_unless_a_users_code_would_run_on_them(monkeypatch):
    monkeypatch.setattr(hardware, "usable_cores", lambda: 16)
    cases = [
        ("cuda", {}),
        ("cpu", {}),
        ("cuda", {"reward": "idea:reward"}),
        ("cuda", {"threads": 3}),
        ("mps", {}),
    ]
    counts = [hardware.count_threads(load_config("gpu", keys), torch.device(kind)) for kind, keys in cases]
    assert counts == [16, 1, 1, 3, 1]
    with pytest.raises(InputError, match="one thread"):
        hardware.device_type(load_config("quick", {"device": "mps", "threads": 2}))


def test_the_default_games_on_a_large_machine_are_a_valid_option():
    games = games_on_a_rank(games_in_all(load_config("gpu"), 128), 1, 128)
    assert load_config("gpu", {"games": games}).games == games


@pytest.fixture
def gpus(monkeypatch):
    """A list to fill with compute capabilities, which PyPI's CUDA 13 build then seems to find."""
    found = []
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(
        torch.cuda, "get_arch_list", "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120 compute_120".split
    )
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(found))
    monkeypatch.setattr(torch.cuda, "get_device_capability", found.__getitem__)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda gpu: "GTX 1080")
    return found


def test_only_gpus_that_pytorch_has_kernels_for_get_ranks(gpus):
    gpus += [(6, 1), (7, 0), (7, 5), (8, 9), (11, 0), (13, 0)]
    config = load_config("quick")
    assert [hardware.choose_device(config, rank).index for rank in range(hardware.count_ranks(config))] == [
        2,
        3,
        5,
    ]


def test_a_run_on_a_card_without_kernels_takes_the_cpu_and_says_why(gpus, tmp_path, capsys):
    gpus.append((6, 1))
    tiny_run(tmp_path, quiet=False)
    assert re.search(r"no kernels for the GTX 1080 .*CUDA 12\.6.*\nTraining on cpu", capsys.readouterr().out)
    with pytest.raises(InputError, match=r"no kernels for the GTX 1080 .*CUDA 12\.6"):
        hardware.device_type(load_config("gpu"))


@pytest.mark.parametrize("repeatable", [True, False])
def test_a_repeatable_run_on_cuda_uses_deterministic_kernels_while_it_lasts(monkeypatch, repeatable):
    monkeypatch.setattr(torch.cuda, "device", nullcontext)
    monkeypatch.setattr(torch.random, "fork_rng", lambda *_, **__: nullcontext())
    with hardware.torch_for_training(torch.device("cuda", 0), repeatable):
        assert torch.are_deterministic_algorithms_enabled() == repeatable
    assert not torch.are_deterministic_algorithms_enabled()


def test_each_matrix_on_a_gpu_is_preconditioned_by_one_rank(monkeypatch):
    for name, value in {
        "is_initialized": True,
        "get_rank": 0,
        "get_world_size": 2,
        "all_reduce": None,
    }.items():
        monkeypatch.setattr(torch.distributed, name, Mock(return_value=value))
    monkeypatch.setattr(Soap, "direction", direction := Mock(return_value=0))
    layers = [torch.nn.Linear(16, 16, device="meta") for _ in range(4)]
    Optimiser(layers, "soap", 0, torch.float32).step([1e-3] * 4)
    assert direction.call_count == 2


def test_the_gpu_benchmark_runs_on_any_machine(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["gpu.py", "smoke", "0.01"])
    runpy.run_path(str(ROOT / "benchmarks" / "gpu.py"), run_name="__main__")
    output = capsys.readouterr().out
    assert "critic's gradient: off by" in output and "steps a second" in output


def test_a_run_seeds_no_gpu_but_its_own_and_gives_that_its_random_state_back(tmp_path, monkeypatch):
    states = {"mps": "the caller's", "cuda": "the caller's"}
    monkeypatch.setattr(torch.cuda, "manual_seed_all", lambda seed: states.update(cuda=seed))
    monkeypatch.setattr(torch.mps, "manual_seed", lambda seed: states.update(mps=seed))
    monkeypatch.setattr(torch.mps, "get_rng_state", lambda device: states["mps"])
    monkeypatch.setattr(torch.mps, "set_rng_state", lambda state, device: states.update(mps=state))
    tiny_run(tmp_path, device="cpu")
    with hardware.torch_for_training(torch.device("mps")), seeded(7, torch.device("mps")):
        assert states == {"mps": 7, "cuda": "the caller's"}
    assert set(states.values()) == {"the caller's"}
