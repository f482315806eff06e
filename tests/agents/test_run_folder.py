"""Nothing of a user's goes until its replacement is on disk, and only what the trainer made."""

import errno
import hashlib
import os
import shutil
from pathlib import Path

import pytest

from ddz_agents import train
from ddz_agents.learning.seeding import CPU
from ddz_agents.policy.storage import read_policy
from ddz_agents.training.checkpoint import read_checkpoint
from ddz_agents.training.config import load_config
from ddz_agents.training.request import Request
from ddz_agents.training.trainer import Trainer
from ddz_env import InputError
from ddz_env.files import write_together
from support import DATA, files_in
from tiny_runs import tiny_run


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return tiny_run(tmp_path_factory.mktemp("trained"), steps=512).path


@pytest.fixture
def run(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "run")


def test_resuming_without_a_checkpoint_is_refused(run):
    (run / "checkpoint.safetensors").unlink()
    before = files_in(run)
    with pytest.raises(InputError, match="--init"):
        tiny_run(run, resume=True, steps=10**6)
    assert files_in(run) == before


@pytest.mark.parametrize("failing_write", range(3))
def test_overwriting_on_a_full_disk_leaves_the_old_run_whole(run, monkeypatch, failing_write):
    before, writes = files_in(run), iter(range(3))

    def fsync(descriptor):
        if next(writes) == failing_write:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(OSError, match="No space"):
        tiny_run(run, overwrite=True)
    assert files_in(run) == before


def test_overwriting_takes_only_the_runs_own_files(run):
    old = set(files_in(run))
    mine = {"snapshots/photo.txt", "snapshots/1-best.safetensors", "tensorboard/notes", ".draft.1.partial"}
    for name in mine:
        (run / name).write_text("mine")
    tiny_run(run, overwrite=True, games=16, steps=128)
    assert all((run / name).read_text() == "mine" for name in mine)
    assert old & set(files_in(run)) == {
        "config.toml",
        "policy.safetensors",
        "critic.safetensors",
        "checkpoint.safetensors",
    }


@pytest.mark.parametrize("name", ["config.toml", "policy.safetensors"])
def test_a_users_own_file_of_a_runs_name_is_not_overwritten(tmp_path, name):
    (tmp_path / name).write_text("version = 1\nminutes = 3\n")
    with pytest.raises(InputError, match="not as ddz train wrote it"):
        tiny_run(tmp_path, overwrite=True)
    assert files_in(tmp_path) == {name: b"version = 1\nminutes = 3\n"}


@pytest.mark.parametrize(
    ("old", "new", "how"),
    [
        ("version", "# my notes\nversion", "resume"),
        ("clip = 0.2", "clip = 0.3", "resume"),
        ("clip = 0.2", "clip = 0.3", "overwrite"),
    ],
)
def test_an_edited_config_is_backed_up_once_before_it_is_replaced(run, old, new, how):
    edited = (run / "config.toml").read_bytes().replace(old.encode(), new.encode())
    (run / "config.toml").write_bytes(edited)
    tiny_run(run, steps=768, guard=False, **{how: True})
    assert load_config(run / "config.toml").steps == 768
    tiny_run(run, resume=True, steps=1024)
    assert {path.name: path.read_bytes() for path in run.glob("config-*")} == {"config-1.toml": edited}


@pytest.mark.parametrize("released", [False, True])
def test_resuming_under_other_rules_deals_afresh(tmp_path, released):
    out, rules = tmp_path / "run", "rlcard"
    if released:
        shutil.copytree(DATA / "run-v1", out)
    else:
        tiny_run(out, rules="botzone")
    trainer = Trainer(
        Request("quick", {"steps": 10**6, "rules": rules}, out, True).job(), CPU, lambda progress: None
    )
    train_batch, played = trainer.learner.train_batch, []

    def look(schedule):
        played.extend(trainer.learner.rollouts[0].envs.game(index).history for index in range(16))
        return train_batch(schedule)

    trainer.learner.train_batch = look
    trainer.run(lambda: True, lambda: None)
    assert played == [()] * 16 and read_checkpoint(out / "checkpoint.safetensors")[0].rules == rules


def test_the_config_and_the_policy_name_the_parent(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    digest = hashlib.sha256((run / "policy.safetensors").read_bytes()).hexdigest()
    tiny_run(Path("child"), init="run")
    monkeypatch.chdir(run)
    train(tmp_path / "child" / "config.toml", out=tmp_path / "again", quiet=True)
    run.rename(tmp_path / "moved")
    tiny_run(tmp_path / "child", resume=True, init=run, steps=512)
    for name in ("child", "again"):
        parent = read_policy(tmp_path / name / "policy.safetensors").header.parent
        assert (parent.name, parent.sha256) == ("run", digest)


def test_a_policy_does_not_show_the_folders_of_its_parent_or_opponents(run, tmp_path):
    (tmp_path / "mine.py").write_text("from ddz_agents.heuristic import Heuristic\n")
    opponents = [str(run), f"{tmp_path / 'mine.py'}:Heuristic", "random", f"sample:0.5:{run}"]
    tiny_run(tmp_path / "child", init=run / "policy.safetensors", opponents=opponents)
    header = read_policy(tmp_path / "child" / "policy.safetensors").header
    assert header.parent.name == "run"
    assert header.opponents == ["run", "mine.py:Heuristic", "random", "sample:0.5:run"]
    assert tmp_path.name not in header.model_dump_json()


def test_a_file_that_a_reader_holds_on_windows_is_replaced_once_it_is_free(tmp_path, monkeypatch):
    replace, refusals = Path.replace, [PermissionError(errno.EACCES, "in use")] * 2

    def busy(self, target):
        if refusals:
            raise refusals.pop()
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", busy)
    write_together({tmp_path / "file": b"new"})
    assert files_in(tmp_path) == {"file": b"new"}


@pytest.mark.parametrize("prefix", ["", "sample:", "heuristic-bids:search:20:"])
def test_no_output_replaces_an_input(run, refused, prefix):
    before, spec, policy = files_in(run), f"{prefix}{run}", run / "policy.safetensors"
    for command in (
        ["exploit", spec, "--out", run],
        ["exploit", f"{prefix}{policy}", "--out", run],
        ["train", "--opponents", spec, "--out", run],
        ["train", "--init", run, "--out", run],
        ["train", "--config", run / "config.toml", "--out", run],
        ["evaluate", spec, "--records", policy],
        ["evaluate", "random", "--against", spec, "--records", run / "checkpoint.safetensors"],
    ):
        assert "must stay as it is" in refused(*command, "--overwrite")
    assert files_in(run) == before
