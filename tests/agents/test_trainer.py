"""The trainer within one process. `tests/app/test_train.py` runs it as a user does."""

import errno
import os
import shutil

import numpy as np
import pytest
import safetensors.numpy
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from ddz_agents import evaluate, load
from ddz_agents.custom.user_code import Parts
from ddz_agents.features.encoder import Encoder
from ddz_agents.features.sets import FEATURE_SETS
from ddz_agents.files.runs import RunFolder
from ddz_agents.learning.calibration import self_play_turns
from ddz_agents.learning.networks import REWARD, WIN
from ddz_agents.learning.optimiser import Optimiser, share_out
from ddz_agents.learning.ragged import draw_moves, priority_sample
from ddz_agents.learning.rewards import Rewards
from ddz_agents.learning.seeding import CPU
from ddz_agents.policy.storage import read_policy
from ddz_agents.specs.loading import policy_file
from ddz_agents.specs.provenance import rollbacks_of
from ddz_agents.training.checkpoint import read_checkpoint
from ddz_agents.training.config import load_config, preset_names
from ddz_agents.training.fine_tuning import read_start
from ddz_agents.training.hardware import choose_dtype
from ddz_agents.training.job import Job
from ddz_agents.training.progress import TrainingError
from ddz_agents.training.request import Request
from ddz_agents.training.trainer import Trainer
from ddz_env import BatchedEnv, Game, Rules
from ddz_env.envs.batched import save_games
from support import DATA
from tiny_runs import TINY

PRETRAINED = policy_file("pretrained-1")


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)


def run(out, *, stop_after=None, before_batch=lambda trainer, batch: None, resume=False, **overrides):
    reports, batches = [], []
    job = Request(
        "quick" if resume else "smoke", overrides if resume else TINY | overrides, out, resume
    ).job()
    trainer = Trainer(job, CPU, reports.append)
    train_batch = trainer.learner.train_batch

    def counted(schedule):
        before_batch(trainer, len(batches))
        batches.append(schedule)
        return train_batch(schedule)

    trainer.learner.train_batch = counted
    trainer.run(lambda: len(batches) == stop_after, lambda: None)
    return [report.note for report in reports if report.note]


def weights(out):
    stored = read_policy(policy_file(str(out))).weights
    return torch.cat([torch.tensor(stored[name]).flatten() for name in sorted(stored)])


def test_self_play_learns_to_play_and_to_bid(tmp_path):
    run(
        tmp_path,
        steps=260_000,
        width=64,
        critic_width=64,
        games=512,
        bidding_share=0.5,
        save_seconds=1000,
        optimiser="soap",
    )
    assert evaluate(tmp_path, deals=300, bidding=False)["wp"] > 0.55
    own_bids = evaluate(tmp_path, f"heuristic-bids:{tmp_path}", deals=1000)
    assert own_bids["adp"] > own_bids["adp_ci"]


def test_the_shipped_robots_bids_beat_the_heuristics():
    own_bids = evaluate("pretrained", "heuristic-bids:pretrained", deals=400)
    assert own_bids["adp"] > own_bids["adp_ci"]


def test_each_objective_teaches_what_a_win_with_two_bombs_is_worth(tmp_path):
    rules, worths = {"no_shuffle": True}, {}
    envs, rng, endings = BatchedEnv(500, rules, bidding=False), np.random.default_rng(0), []
    batch = envs.reset(seed=0)
    for _ in range(80):
        batch = envs.step(batch.random_actions(rng))
        endings += [
            game for game in map(envs.finished_game, np.flatnonzero(batch.terminated)) if game.bombs == 2
        ]
    last_choices = [list(game.decisions())[-4][0].sample(0) for game in endings]
    last_view, last_move = list(endings[0].decisions())[-1]
    for objective, worth in {"wins": 1, "blend": 2, "score": 4}.items():
        config = load_config(
            "smoke",
            {
                "objective": objective,
                "rules": rules,
                "bidding_share": 0,
                "steps": 60_000,
                "guard": False,
                "check_deals": 10,
                "calibration_games": 0,
            },
        )
        ending = BatchedEnv.from_games([last_view.sample(0)])
        _, rewards, _ = Rewards(config, last_view.rules, Parts()).step(
            ending, np.array([ending.table.id(last_move)]), played=True
        )
        assert abs(rewards[0, REWARD]).tolist() == [worth] * 3
        trainer = Trainer(Job(config, tmp_path / objective), CPU, lambda progress: None)
        trainer.run(lambda: False, lambda: None)
        model = trainer.learner.model
        envs = BatchedEnv.from_games(last_choices)
        values = model.values(model.critic_batch(envs)).detach()
        worths[objective] = float(values[:, REWARD, 0] @ values[:, WIN, 0] / values[:, WIN, 0].square().sum())
    # So short a run overrates two bombs, since it cannot yet tell them from the usual five.
    assert worths["wins"] == pytest.approx(1, rel=0.3) and 1.4 < worths["blend"] < 3 < worths["score"]


def test_the_seed_and_the_objective_matter(tmp_path):
    choices = [{}, {"seed": 1}, {"objective": "wins"}, {"objective": "score"}, {"rules": "botzone"}]
    for at, overrides in enumerate(choices):
        run(tmp_path / str(at), steps=1024, **overrides)
    assert len({weights(tmp_path / str(at)).sum().item() for at in range(5)}) == 5


@pytest.mark.parametrize(
    "sample", ["run-v1", "run-v1-ddz-2", "run-v1-auction", "run-v1-critic", "run-v1-house", "run-v1-variants"]
)
def test_a_released_run_resumes(tmp_path, sample):
    out = shutil.copytree(DATA / sample, tmp_path / "run")
    before = read_checkpoint(out / "checkpoint.safetensors")[0].counters.choices
    job = Request(overrides={"steps": before + 1}, out=out, resume=True).job()
    config = job.config
    stored, resumed = (
        read_checkpoint(out / "checkpoint.safetensors")[1]["games.0"].reshape(config.games, -1),
        [],
    )
    trainer = Trainer(
        job,
        CPU,
        lambda _: resumed.append(
            np.concatenate([save_games(each.envs) for each in trainer.learner.rollouts])
        ),
    )
    trainer.run(lambda: False, lambda: None)
    assert np.array_equal(resumed[0].reshape(config.games, -1)[:, : stored.shape[1]], stored)
    assert read_policy(out / "policy.safetensors").header.choices == before + config.games * config.horizon


def test_fine_tuning_with_more_features_starts_from_the_same_play(tmp_path):
    start = DATA / "run-v1" / "policy.safetensors"
    run(tmp_path, init=start, features="ddz-2", steps=768, stop_after=1)
    assert read_policy(RunFolder(tmp_path).policy).header.features == "ddz-2"
    view = Game.deal(0, bidding=False).view()
    assert dict(load(tmp_path).rank(view)) == pytest.approx(dict(load(start).rank(view)), rel=1e-3)
    run(tmp_path, resume=True)


def test_a_run_recovers_from_a_non_finite_weight(tmp_path):
    notes = run(
        tmp_path,
        steps=1536,
        before_batch=lambda trainer, batch: batch == 3 and trainer.learner.optimiser.weights.fill_(np.nan),
    )
    assert sum("not finite" in note for note in notes) == 1
    log = EventAccumulator(str(RunFolder(tmp_path).logs)).Reload()
    assert log.Scalars("charts/rollbacks")[-1].value == 1
    assert rollbacks_of(str(tmp_path)) == 1
    assert (
        weights(tmp_path).isfinite().all() and read_policy(RunFolder(tmp_path).policy).header.choices >= 1536
    )


def test_a_run_that_keeps_collapsing_stops(tmp_path):
    with pytest.raises(TrainingError, match="entropy collapsed"):
        run(
            tmp_path,
            steps=2560,
            before_batch=lambda trainer, _: trainer.learner.model.policy.weight.bias.data.normal_(0, 1e5),
        )
    assert weights(tmp_path).abs().max() < 10


def test_a_worse_policy_never_replaces_a_good_one(tmp_path):
    def spoil(trainer, batch):
        for parameter in trainer.learner.model.policy.parameters():
            parameter.data.normal_(0, 0.02)

    with pytest.raises(TrainingError, match="against the saved policy"):
        run(
            tmp_path,
            before_batch=spoil,
            init=PRETRAINED,
            features="ddz-2",
            steps=2560,
            check_deals=60,
            save_seconds=0,
        )
    assert torch.equal(weights(tmp_path), weights(PRETRAINED))


def test_fine_tuning_under_house_rules_keeps_the_strength(tmp_path):
    rules = DATA / "rules-v1.toml"
    run(tmp_path, init=PRETRAINED, rules=rules, steps=20_000, games=256, optimiser="soap")
    header = read_policy(RunFolder(tmp_path).policy).header
    assert header.rules["spring"] and header.width == read_policy(PRETRAINED).header.width and header.choices
    assert load_config(tmp_path / "config.toml").rules[0].spring
    assert evaluate(str(tmp_path), deals=150, rules=rules, bidding=False)["wp"] > 0.72


def test_fine_tuning_leaves_the_policy_alone_until_it_has_a_critic(tmp_path):
    start, unchanged = torch.tensor(read_policy(PRETRAINED).weights["trunk.input.weight"]), []

    def look(trainer, batch):
        unchanged.append(torch.equal(trainer.learner.model.policy.trunk.input.weight, start))

    run(tmp_path, before_batch=look, init=PRETRAINED, features="ddz-2", steps=25 * 256, stop_after=6)
    assert unchanged == [True] * 4 + [False] * 2


def test_the_ranks_get_even_shares_of_the_matrices():
    assert share_out([1, 2, 1], 2) == [1, 0, 1]


def test_soap_undoes_correlated_inputs_better_than_muon():
    losses = {}
    for method in ("muon", "soap"):
        torch.manual_seed(0)
        inputs = torch.randn(512, 48).cumsum(1) / 7  # as a thermometer code's columns are
        targets, layer = inputs @ torch.randn(48, 16) / 7, torch.nn.Linear(48, 16)
        optimiser = Optimiser([layer], method, 0, torch.float32)
        for update in range(300):
            (loss := (layer(inputs) - targets).square().mean()).backward()
            optimiser.step([0.03 * (1 - update / 300)])
        losses[method] = loss.item()
    assert losses["soap"] < losses["muon"] / 2 < 0.01


def test_a_full_disk_leaves_the_last_checkpoint_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        run(
            tmp_path,
            steps=1536,
            before_batch=lambda _, batch: batch == 3 and monkeypatch.setattr(os, "fsync", full),
        )
    assert read_checkpoint(tmp_path / "checkpoint.safetensors")[0].counters.choices > 0
    assert load(tmp_path) and not list(tmp_path.glob(".*.partial"))


def test_every_preset_loads_and_survives_a_round_trip(tmp_path):
    assert preset_names() == [
        "easy",
        "exploit",
        "gpu",
        "medium",
        "mixture",
        "quick",
        "smoke",
        "strong",
        "two-player",
        "wild",
    ]
    for name in preset_names():
        text = load_config(name).to_toml()
        (tmp_path / "saved.toml").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", " \r\n\r\n").encode())
        assert load_config(tmp_path / "saved.toml") == load_config(name)


def test_moves_are_drawn_in_proportion():
    count, logits = 20_000, np.log(np.array([0.7, 0.1, 0.2], np.float32))
    offsets = np.arange(count + 1) * 3
    uniforms = np.random.default_rng(0).random(count)
    chosen, probs, odds = draw_moves(np.tile(logits, count), offsets, np.full(count, 0.3), uniforms)
    assert odds[:3] == pytest.approx([0.59, 0.17, 0.24])
    assert np.bincount(chosen - offsets[:-1]) / count == pytest.approx(odds[:3], abs=0.01)
    assert probs[:3] == pytest.approx([0.7, 0.1, 0.2])


def test_priority_sampling_is_unbiased():
    rng, priorities, totals = (
        np.random.default_rng(0),
        np.array([0.5, 1, 1, 2, 9, 20], np.float32),
        np.zeros(6),
    )
    for _ in range(10_000):
        kept, weight = priority_sample(priorities, 3, rng)
        totals[kept] += weight
    assert totals / 10_000 == pytest.approx(np.ones(6), abs=0.08)


def test_a_widened_policy_starts_from_the_same_play(tmp_path):
    start, view = DATA / "run-v1", Game.deal(0, bidding=False).view()
    run(tmp_path, init=start, widen=True, width=72, move_width=40, features="ddz-2+order", stop_after=1)
    header = read_policy(RunFolder(tmp_path).policy).header
    assert (header.width, header.move_width, header.features) == (72, 40, "ddz-2+order")
    assert dict(load(tmp_path).rank(view)) == pytest.approx(dict(load(start).rank(view)), rel=1e-3)


@pytest.mark.parametrize(("objective", "waits"), [("blend", False), ("wins", True)])
def test_a_stored_critic_spares_the_warm_up_if_it_has_the_same_objective(tmp_path, objective, waits):
    start, seen = DATA / "run-v1-critic", []

    def look(trainer, batch):
        model = trainer.learner.model
        seen.append([each.trunk.input.weight.detach().clone() for each in (model.policy, model.critic)])

    run(
        tmp_path,
        before_batch=look,
        init=start,
        objective=objective,
        features="ddz-1",
        steps=2560,
        stop_after=2,
    )
    stored = safetensors.numpy.load_file(start / "critic.safetensors")["trunk.input.weight"]
    assert np.array_equal(seen[0][1], stored) and torch.equal(seen[0][0], seen[1][0]) == waits


def test_a_critic_of_another_policy_is_left_alone(tmp_path):
    start = shutil.copytree(DATA / "run-v1-critic", tmp_path / "start")
    shutil.copy(DATA / "run-v1" / "policy.safetensors", start)
    assert read_start(load_config("smoke", {"init": start}), ()).critic is None


def test_calibration_changes_the_chances_and_no_move(tmp_path):
    run(tmp_path / "plain")
    run(tmp_path / "fitted", calibration_games=500)
    encoder = Encoder(FEATURE_SETS["ddz-2"])
    plain, fitted = (
        self_play_turns(load(tmp_path / name), encoder, Rules(), 400, 7) for name in ("plain", "fitted")
    )
    assert np.array_equal(plain.features, fitted.features)
    errors = [np.mean((turns.chances - turns.won) ** 2) for turns in (plain, fitted)]
    assert errors[1] < errors[0]


@pytest.mark.parametrize(("allowed", "dtype"), [("AVX512", torch.bfloat16), ("AVX2", torch.float32)])
def test_bfloat16_is_chosen_only_if_torch_may_use_it(monkeypatch, allowed, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: allowed)
    assert choose_dtype(load_config("strong"), torch.device("cpu")) == dtype
    assert choose_dtype(load_config("quick"), torch.device("cpu")) == torch.float32  # its sparse layers win
