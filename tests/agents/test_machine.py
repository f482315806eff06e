import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
import torch

from ddz_agents.bridges.botzone import split_command
from ddz_agents.system import machine
from ddz_agents.system.processes import CONTEXT, Child, ChildEnded, Pipe, with_news
from ddz_agents.system.stopping import stop_on_signals
from ddz_agents.training import hardware
from ddz_agents.training.config import load_config
from ddz_agents.training.hardware import count_ranks, device_type
from ddz_env import InputError

GB = 1 << 30


@pytest.mark.parametrize(
    ("membership", "files", "ranks"),
    [
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max", "memory.current": 1}, 64),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/jobs/mine", {"jobs/memory.max": 4 * GB, "jobs/memory.current": GB}, 3),
        (
            "0::/",
            {"memory.max": 4 * GB, "memory.current": 4 * GB, "memory.stat": f"inactive_file {2 * GB}"},
            2,
        ),
        ("0::/", {"memory.max": GB // 2, "memory.current": 0}, 1),
        (
            "2:cpu,cpuacct:/docker/abc",
            {"cpu,cpuacct/cpu.cfs_quota_us": 400000, "cpu,cpuacct/cpu.cfs_period_us": 100000},
            4,
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 64),
        ("4:memory:/", {"memory/memory.limit_in_bytes": 5 * GB, "memory/memory.usage_in_bytes": 0}, 5),
    ],
)
def test_the_default_ranks_fit_a_container_on_a_large_host(tmp_path, monkeypatch, membership, files, ranks):
    for name, content in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda self: range(64), raising=False)
    monkeypatch.setattr(psutil, "cpu_count", lambda logical: 64)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=500 * GB))
    assert count_ranks(load_config("quick", {"device": "cpu"})) == ranks


@pytest.mark.parametrize(("per_gpu", "fit", "ranks"), [(1, 64, 2), (4, 64, 8), (4, 7, 6), (4, 1, 2)])
def test_each_of_two_gpus_gets_as_many_ranks_as_there_are_cores_for(monkeypatch, per_gpu, fit, ranks):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(hardware, "processes_that_fit", lambda size: fit)
    assert count_ranks(load_config("gpu", {"ranks_per_gpu": per_gpu})) == ranks


def test_a_mac_trains_on_its_cores_unless_told_otherwise(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert device_type(load_config("quick")) == "cpu"
    assert count_ranks(load_config("quick", {"device": "mps"})) == 1
    with pytest.raises(InputError, match="needs --ranks 1"):
        count_ranks(load_config("quick", {"device": "mps", "ranks": 2}))


def test_commands_are_split_alike_on_windows_but_keep_their_backslashes():
    assert split_command(r"""'C:\My Bots\bot.exe' --name "a b" C:\x#1""", windows=True) == [
        r"C:\My Bots\bot.exe",
        "--name",
        "a b",
        r"C:\x#1",
    ]
    assert split_command(r"my\ bot 'a b'", windows=False) == ["my bot", "a b"]


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize(("name", "memory"), [("SIGKILL", True), ("SIGTERM", False)])
def test_memory_is_blamed_only_for_a_kill(name, memory):
    child = Child(Pipe.recv)
    os.kill(child.process.pid, getattr(signal, name))
    with pytest.raises(ChildEnded, match=name) as ended:
        child.receive()
    child.kill()
    assert ("memory" in str(ended.value)) == memory


def test_a_childs_last_words_come_before_its_end():
    child = Child(Pipe.send, "last words")
    child.process.join()
    child.send("too late")
    assert with_news([child]) == [child] and child.receive() == "last words"
    with pytest.raises(ChildEnded, match="exit status 0"):
        child.receive()
    child.kill()


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
def test_ctrl_c_while_a_child_starts_reaches_the_parent_alone(monkeypatch):
    child = Child(Pipe.send, "unharmed")
    os.kill(child.process.pid, signal.SIGINT)
    assert child.receive() == "unharmed"
    child.kill()
    started, start = [], CONTEXT.Process.start

    def start_interrupted(process):
        signal.raise_signal(signal.SIGINT)
        start(process)
        started.append(process)

    monkeypatch.setattr(CONTEXT.Process, "start", start_interrupted)
    with pytest.raises(KeyboardInterrupt), stop_on_signals():
        Child(Pipe.recv)
    assert not started[0].is_alive()


def test_a_script_without_a_main_guard_is_told_so(tmp_path):
    (tmp_path / "script.py").write_text(
        "from ddz_app.cli import run\nrun('train', '--config smoke --ranks 2 --out run'.split())"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert 'if __name__ == "__main__"' in done.stderr.splitlines()[-1] and "memory" not in done.stderr
