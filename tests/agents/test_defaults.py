"""What a run does with the options that it is not given, and with those that it has no use for."""

import itertools
import shutil
import time

import numpy as np
import pytest
import torch

from ddz_agents import train
from ddz_agents.learning import calibration
from ddz_agents.policy.storage import read_policy
from ddz_agents.training import budget
from ddz_agents.training.budget import games_in_all, games_on_a_rank
from ddz_agents.training.checkpoint import read_checkpoint
from ddz_agents.training.config import load_config
from ddz_agents.training.request import Request
from ddz_env import InputError, kernel
from support import DATA, ROOT
from tiny_runs import tiny_run

NETWORK = f"{ROOT / 'tests' / 'helpers' / 'own_parts.py'}:Small"


def recipe(config):
    return config.features, config.optimiser, config.sure_wins, config.calibration_games


def test_a_config_gets_the_best_recipe_for_what_it_leaves_out(tmp_path):
    (tmp_path / "own.toml").write_text("version = 1\nminutes = 30\n")
    for name in (tmp_path / "own.toml", "quick", "strong", "gpu", "exploit"):
        assert recipe(load_config(name)) == ("ddz-3", "soap", True, "auto")
    assert load_config("quick").stated() == {}


def test_a_run_that_is_older_than_an_option_resumes_as_it_was_trained(tmp_path):
    out = shutil.copytree(DATA / "run-v1", tmp_path / "run")
    assert "optimiser" not in (out / "config.toml").read_text()
    steps = read_policy(out / "policy.safetensors").header.choices + 1
    train(out=out, resume=True, steps=steps, ranks=1, quiet=True)
    assert recipe(load_config(out / "config.toml")) == ("ddz-1", "muon", False, 0)
    header = read_policy(out / "policy.safetensors").header
    assert header.choices >= steps and not header.sure_wins and not header.calibrated
    assert not header.avoids_losses


@pytest.mark.parametrize(
    ("options", "games"),
    [({}, 200), ({"calibration_games": 300}, 300), ({"calibration_games": 0}, 0), ({"network": NETWORK}, 0)],
)
def test_our_own_network_is_calibrated_unless_the_user_says_otherwise(tmp_path, monkeypatch, options, games):
    played, self_play_turns = [], calibration.self_play_turns

    def counted(policy, encoder, rules, games, seed):
        played.append(games)
        return self_play_turns(policy, encoder, rules, games, seed)

    monkeypatch.setattr(calibration, "self_play_turns", counted)
    run = tiny_run(tmp_path, **{"calibration_games": None} | options)
    assert sum(played) == games and read_policy(run / "policy.safetensors").header.calibrated == bool(games)


def test_a_budget_of_steps_gives_the_same_run_whatever_the_clock_says(tmp_path, monkeypatch):
    def outcome(name):
        run = tiny_run(tmp_path / name, steps=2048)
        snapshots = [path.name for path in sorted((run / "snapshots").iterdir())]
        weights = read_policy(run / "policy.safetensors").weights
        return snapshots, weights, read_checkpoint(run / "checkpoint.safetensors")[1]

    monkeypatch.setattr(budget, "CHOICES_A_SECOND", 400)  # so that a short run has checks along the way
    idle, clock = outcome("idle"), itertools.count(step=1.7)
    monkeypatch.setattr(time, "perf_counter", lambda: next(clock))
    np.testing.assert_equal(outcome("busy"), idle)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--network", NETWORK, "--width", 64], "--width would have no effect: your own network"),
        (["--network", NETWORK, "--depth", 1], "--depth would have no effect"),
        (["--init", "pretrained", "--width", 8], "--width would have no effect: pretrained keeps"),
        (["--init", "pretrained", "--features", "ddz-1"], "--features would have no effect"),
        (["--widen"], "--widen would have no effect: the run starts from no policy"),
        (["--steps", 100, "--minutes", 1], "--minutes would have no effect"),
        (["--objective", "wins", "--bomb-bonus", 1], "--bomb-bonus would have no effect"),
        (["--opponent-share", 0.2], "--opponent-share would have no effect"),
        (["--device", "cpu", "--ranks-per-gpu", 2], "--ranks-per-gpu would have no effect"),
    ],
)
def test_a_flag_that_would_have_no_effect_is_refused(tmp_path, refused, flags, cause):
    assert cause in refused("train", "--out", tmp_path / "run", *flags)
    assert not (tmp_path / "run").exists()


def test_so_is_a_keyword_and_what_a_resumed_run_cannot_change(tmp_path):
    stored = DATA / "run-v1"
    with pytest.raises(InputError, match=r"^move_width would have no effect"):
        train(out=tmp_path, network=NETWORK, move_width=16)
    with pytest.raises(InputError, match=r"^seed would have no effect"):
        Request(overrides={"seed": 5}, out=stored, resume=True).job()
    with pytest.raises(InputError, match="strong has steps = 250000000"):
        Request("strong", out=stored, resume=True, by_flags=True).job()


@pytest.mark.parametrize("option", [{"init": "pretrained-1"}, {"network": NETWORK}])
def test_the_sizes_in_a_config_give_way_and_the_run_says_so(tmp_path, capsys, option):
    tiny_run(tmp_path, quiet=False, **option)
    assert "The config's width, move_width are not used, since" in capsys.readouterr().out


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_the_gpu_preset_is_refused_without_a_gpu(tmp_path):
    with pytest.raises(InputError, match="needs a GPU"):
        train("gpu", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("ranks", [1, 2, 4, 16])
def test_equal_choices_get_as_many_updates_on_any_number_of_ranks(ranks):
    in_all = games_in_all(load_config("quick", {"steps": 4_000_000}), ranks)
    assert games_on_a_rank(in_all, ranks, 1) * ranks == 4000


def test_more_cores_for_the_same_time_get_more_updates_and_larger_ones():
    few, many = (games_in_all(load_config("quick"), cores) for cores in (2, 8))
    assert many / few == pytest.approx(2, rel=1e-3) and games_on_a_rank(few, 2, 1) == 4096


def test_a_resumed_run_keeps_its_batch_when_its_budget_grows(tmp_path):
    def games():
        return len(read_checkpoint(tmp_path / "checkpoint.safetensors")[1]["games.0"])

    tiny_run(tmp_path, games=0, steps=1600, horizon=20)
    before = games()
    train(out=tmp_path, resume=True, steps=3200, quiet=True)
    assert games() == before == 80 * kernel.STATE.itemsize
