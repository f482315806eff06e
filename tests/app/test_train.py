import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
import torch

from ddz_agents import load
from ddz_agents.learning.checkpoint import read_checkpoint
from support import DDZ, ROOT, ddz, has_ended

TORCHRUN_SCRIPT = """
import sys, torch
from pathlib import Path
from ddz_agents.learning.trainer import Trainer
from ddz_app.cli import run

train = Trainer.run
def train_and_dump(self, stop):
    train(self, stop)
    assert torch.tensor(1e-37) / 100 == 0, "denormal numbers would slow the optimiser"
    torch.save(self.learner.optimiser.weights, Path(sys.argv[1], f"weights-{self.rank}.pt"))
Trainer.run = train_and_dump
run("train", ["--config", "smoke", "--out", sys.argv[1] + "/run"])
"""


def tensors(run):
    return read_checkpoint(run / "checkpoint.safetensors")[1]


def test_torchrun_ranks_end_with_equal_weights_and_the_same_as_our_own_ranks(tmp_path, smoke_run):
    (tmp_path / "script.py").write_text(TORCHRUN_SCRIPT)
    command = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    done = subprocess.run(
        [*command, "--nproc-per-node", "2", tmp_path / "script.py", tmp_path], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert torch.equal(*(torch.load(tmp_path / f"weights-{rank}.pt") for rank in (0, 1)))
    ours, theirs = tensors(smoke_run), tensors(tmp_path / "run")
    assert all(torch.equal(ours[name], theirs[name]) for name in ours)
    assert not torch.equal(ours["games.0"], ours["games.1"])


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
def test_a_run_survives_ctrl_c_and_kill_9(tmp_path):
    out, choices = tmp_path / "run", [0]
    for number, flags in (
        (signal.SIGINT, ["--config", "smoke", "--minutes", "5"]),
        (signal.SIGKILL, ["--resume"]),
    ):
        command = [*DDZ, "train", *flags, "--ranks", "2", "--save-seconds", "0", "--out", out]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            checks = (line for line in process.stdout if "WP vs heuristic" in line)
            assert "left" in next(checks) and next(checks)
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(number)
            _, errors = process.communicate(timeout=60)
        assert process.returncode == (130 if number == signal.SIGINT else -9) and "Traceback" not in errors
        assert all(has_ended(child.pid) for child in children)
        choices.append(read_checkpoint(out / "checkpoint.safetensors")[0].counters.choices)
        assert load(out) and choices[-1] > choices[-2]


def test_a_run_is_not_overwritten_unasked(tmp_path, smoke_run, refused):
    out = shutil.copytree(smoke_run, tmp_path / "run")
    (out / "notes.txt").write_text("mine")
    policy = (out / "policy.safetensors").read_bytes()
    assert "holds a run" in refused("train", "--config", "smoke", "--ranks", 1, "--out", out)
    assert (out / "policy.safetensors").read_bytes() == policy
    assert ddz("train", "--config", "smoke", "--ranks", 1, "--out", out, "--overwrite").returncode == 0
    assert (out / "policy.safetensors").read_bytes() != policy and (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("version = 1", ["--config", "fast"], "unknown config 'fast'"),
        ("widht = 3", [], "unknown key 'widht'"),
        ("width = 0", [], "width: Input should be greater than or equal to 8, not 0"),
        ("minutes = nan", [], "minutes"),
        ("", [], "no settings"),
        ("version = 7", [], "version 7"),
        ("rules = 'poker'", [], "unknown rules 'poker'"),
        ("[rules]\nsprung = true", [], "unknown key 'sprung'"),
        ("minutes = ", [], "not valid TOML"),
        ("version = 1", ["--minutes", "0"], "minutes"),
        ("version = 1", ["--init", "heuristic"], "not a policy"),
        ("version = 1", ["--resume"], "run folder"),
    ],
)
def test_bad_options_get_one_line_and_leave_no_folder(tmp_path, refused, text, flags, cause):
    (tmp_path / "config.toml").write_text(text)
    assert cause in refused("train", "--config", tmp_path / "config.toml", "--out", tmp_path / "run", *flags)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("script", ["train.py", "evaluate.py", "play.py"])
def test_the_scripts_have_help(script):
    done = subprocess.run([sys.executable, ROOT / script, "--help"], capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "usage" in done.stdout
