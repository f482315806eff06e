import os
import runpy
import shutil
import signal
import socket
import subprocess
import sys

import numpy as np
import psutil
import pytest
import torch

from ddz_agents import load
from ddz_agents.training.checkpoint import read_checkpoint
from support import DATA, DDZ, ROOT, files_in, has_ended, without_compiling
from tiny_runs import tensors, tiny_run

SMALL = ["--games", "32", "--check-deals", "10", "--calibration-games", "10", "--optimiser", "muon"]
TORCHRUN_SCRIPT = """
import sys, torch
from pathlib import Path
from ddz_agents.training.trainer import Trainer
from ddz_app.cli import run

train = Trainer.run
def train_and_dump(self, *args):
    train(self, *args)
    assert torch.tensor(1e-37) / 100 == 0, "denormal numbers would slow the optimiser"
    torch.save(self.learner.optimiser.weights, Path(sys.argv[1], f"weights-{self.rank}.pt"))
Trainer.run = train_and_dump
run("train", [*sys.argv[2:], "--out", sys.argv[1] + "/run"])
"""


@pytest.mark.skipif(os.name == "nt", reason="torchrun needs libuv, which PyTorch lacks on Windows")
def test_torchrun_ranks_end_with_equal_weights_and_the_same_as_our_own_ranks(tmp_path, printed):
    flags = ["--config", "smoke", "--steps", "4096", "--games", "64", "--calibration-games", "20"]
    printed("train", *flags, "--ranks", 2, "--out", tmp_path / "ours")
    (tmp_path / "script.py").write_text(TORCHRUN_SCRIPT)
    command = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    done = subprocess.run(
        [*command, "--nproc-per-node", "2", tmp_path / "script.py", tmp_path, *flags],
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    assert torch.equal(*(torch.load(tmp_path / f"weights-{rank}.pt") for rank in (0, 1)))
    ours, theirs = tensors(tmp_path / "ours"), tensors(tmp_path / "run")
    assert all(np.array_equal(ours[name], theirs[name]) for name in ours)
    assert all(ours[name].any() for name in ours if "covariance" in name)  # whichever rank kept it
    assert not np.array_equal(ours["games.0"], ours["games.1"])


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
def test_a_run_survives_ctrl_c_and_kill_9(tmp_path):
    out, choices = tmp_path / "run", [0]
    for number, flags in (
        (signal.SIGINT, ["--config", "smoke", "--minutes", "5", "--ranks", "2", *SMALL]),
        (signal.SIGKILL, ["--resume", "--ranks", "1"]),
    ):
        command = [*DDZ, "train", *flags, "--save-seconds", "0", "--out", out]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
        ) as process:
            checks = (line for line in process.stdout if "WP vs heuristic" in line)
            assert "left" in next(checks) and next(checks)
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(number)
            _, errors = process.communicate(timeout=60)
        assert process.returncode == (130 if number == signal.SIGINT else -9) and "Traceback" not in errors
        assert all(has_ended(child.pid) for child in children)
        choices.append(read_checkpoint(out / "checkpoint.safetensors")[0].counters.choices)
        assert load(out) and choices[-1] > choices[-2]


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_the_start_leaves_the_folder_untouched(tmp_path, number):
    out = shutil.copytree(DATA / "run-v1", tmp_path / "run")
    command = [*DDZ, "train", "--config", "smoke", "--out", out, "--overwrite"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
    ) as process:
        assert "Starting" in process.stdout.readline()
        process.send_signal(number)
        output, errors = process.communicate(timeout=60)
        assert (output, without_compiling(errors)) == ("", "error: interrupted\n")
    assert process.returncode == 130 and files_in(out) == files_in(DATA / "run-v1")


def test_a_run_is_overwritten_only_if_asked_and_goes_on_when_nobody_reads_its_output(tmp_path, refused):
    out = shutil.copytree(DATA / "run-v1", tmp_path / "run")
    (out / "notes.txt").write_text("mine")
    policy = (out / "policy.safetensors").read_bytes()
    command = ["train", "--config", "smoke", "--ranks", "1", "--steps", "1024", *SMALL, "--out", out]
    assert "holds a run" in refused(*command)
    assert (out / "policy.safetensors").read_bytes() == policy
    with subprocess.Popen([*DDZ, *command, "--overwrite"], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
    assert (
        process.returncode == 0
        and read_checkpoint(out / "checkpoint.safetensors")[0].counters.choices == 1024
    )
    assert (out / "policy.safetensors").read_bytes() != policy and (out / "notes.txt").read_text() == "mine"


def test_only_the_first_of_two_nodes_needs_the_files(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    shutil.copy(tiny_run(first / "run") / "config.toml", first / "own.toml")
    second.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        ports = [str(each.getsockname()[1]) for each in (one, other)]
    commands = "--resume --steps 1024 --out run", "--config own.toml --init run --out new"
    script = f"""
import os
from ddz_app.cli import run
for os.environ["MASTER_PORT"], flags in {list(zip(ports, commands, strict=True))}:
    run("train", flags.split())
"""
    group = {"MASTER_ADDR": "127.0.0.1", "LOCAL_RANK": "0", "LOCAL_WORLD_SIZE": "1", "WORLD_SIZE": "2"}
    nodes = [  # started by hand, as the manual shows for Windows
        subprocess.Popen(
            [sys.executable, "-c", script], cwd=folder, env=os.environ | group | {"RANK": str(rank)}
        )
        for rank, folder in enumerate((first, second))
    ]
    try:
        assert [node.wait(200) for node in nodes] == [0, 0]
    finally:
        for node in nodes:
            node.kill()
    resumed, new = (read_checkpoint(first / name / "checkpoint.safetensors") for name in ("run", "new"))
    assert "games.1" in resumed[1] and resumed[0].counters.choices >= 1024
    assert "games.1" in new[1] and new[0].parent
    assert not list(second.iterdir())


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("version = 1", ["--config", "fast"], "unknown config 'fast'"),
        ("widht = 3", [], "unknown key 'widht'; the keys are minutes, steps"),
        ("width = 0", [], "width: Input should be greater than or equal to 8, not 0"),
        ("minutes = nan", [], "minutes"),
        ("", [], "no settings"),
        ("version = 7", [], "version 7"),
        ("rules = 'poker'", [], "unknown rules 'poker'"),
        ("[rules]\nsprung = true", [], "unknown key 'sprung'"),
        ("minutes = ", [], "not valid TOML"),
        ("version = 1", ["--minutes", "0"], "minutes"),
        ("version = 1", ["--init", "heuristic"], "not a policy"),
        ("version = 1", ["--init", "~nobody-at-all/run"], "not a policy"),
        ("version = 1", ["--resume"], "run folder"),
    ],
)
def test_bad_options_get_one_line_and_leave_no_folder(tmp_path, refused, text, flags, cause):
    (tmp_path / "config.toml").write_text(text)
    assert cause in refused("train", "--config", tmp_path / "config.toml", "--out", tmp_path / "run", *flags)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("script", ["train.py", "evaluate.py", "play.py"])
def test_the_scripts_have_help(script, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [script, "--help"])
    with pytest.raises(SystemExit) as ended:
        runpy.run_path(str(ROOT / script), run_name="__main__")
    assert ended.value.code == 0 and "usage" in capsys.readouterr().out


def test_an_install_for_playing_says_how_to_get_torch(refused, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "make train" in refused("train", "--out", tmp_path / "run")
