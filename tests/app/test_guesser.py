"""`ddz guesser` keeps what it has learned, and only that."""

import shutil
import signal

import numpy as np
import pytest

from ddz_agents import load
from ddz_agents.features.positions import Positions
from ddz_agents.files.tensor_file import read_header, tensor_file
from ddz_agents.learning import guessing
from ddz_agents.policy.storage import read_policy
from ddz_agents.search.guesser import GuesserHeader
from ddz_agents.specs.loading import ROBOTS, policy_file
from ddz_env import BatchedEnv, Game
from support import DATA, files_in


def guesses(spec):
    game = Game.deal(0, bidding=False)
    position = Positions.of(BatchedEnv.from_games([game]))
    return load(spec).guesser.guess(position, 5, np.random.default_rng(0)).tilts.tolist()


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(DATA / "run-v1", tmp_path / "run")


@pytest.fixture(autouse=True)
def small_guesser(monkeypatch):
    for name, smaller in {"GAMES": 256, "WIDTH": 32, "DRAW_WIDTH": 16, "TEST_GAMES": 32}.items():
        monkeypatch.setattr(guessing, name, smaller)


@pytest.fixture
def interrupted(printed, monkeypatch):
    """Run the command on a folder, with Ctrl-C after so many updates, and return its exit status."""

    def train(run, updates):
        before, step = files_in(run), guessing.Optimiser.step

        def counted_step(self, rates):
            step(self, rates)
            assert self.updates <= updates
            if self.updates == updates:
                assert files_in(run) == before  # so a kill would leave no file
                signal.raise_signal(signal.SIGINT)

        monkeypatch.setattr(guessing.Optimiser, "step", counted_step)
        with pytest.raises(SystemExit) as ended:
            printed("guesser", run, "--minutes", 60)
        return ended.value.code

    return train


def test_ctrl_c_saves_the_guesser_and_search_takes_it(tmp_path, interrupted):
    run = shutil.copytree(ROBOTS / "medium", tmp_path / "run")  # a weaker policy's moves tell too little
    assert interrupted(run, updates=100) == 130
    assert read_header(run / "guesser.safetensors", GuesserHeader).nats > 0
    assert guesses(f"search:{run}") == guesses(f"search:{run / 'policy.safetensors'}") != guesses("master")


@pytest.mark.parametrize(("variant", "block"), [("wild", "+wild"), ("two-player", "+handicap")])
def test_a_policy_of_a_variant_gets_a_guesser_of_it(tmp_path, interrupted, variant, block):
    run, (_, header, weights) = tmp_path, read_policy(policy_file("easy"))
    (run / "policy.safetensors").write_bytes(
        tensor_file(header.model_copy(update={"rules": variant}), weights)
    )
    assert interrupted(run, updates=100) == 130
    assert read_header(run / "guesser.safetensors", GuesserHeader).features.endswith(block)
    view = Game.deal(0, variant, bidding=False).view()
    assert load(f"search:8:{run}").act(view) in view.legal_moves()


def test_a_guesser_that_appears_meanwhile_is_not_replaced(run, refused, monkeypatch):
    def train_guesser(*_):
        (run / "guesser.safetensors").write_text("mine")
        return b"new", 1.0

    monkeypatch.setattr(guessing, "train_guesser", train_guesser)
    assert "appeared meanwhile" in refused("guesser", run)
    assert [(run / f"guesser{end}.safetensors").read_text() for end in ("", "-1")] == ["mine", "new"]


def test_a_guesser_that_is_no_better_than_chance_is_neither_saved_nor_used(run, refused):
    before = files_in(run)
    assert "no better than chance" in refused("guesser", run, "--minutes", 1e-6)
    assert files_in(run) == before
    shutil.copy(DATA / "guesser-v1.safetensors", run / "guesser.safetensors")
    assert read_header(run / "guesser.safetensors", GuesserHeader).nats < 0
    assert guesses(f"search:{run}") == guesses("master")
