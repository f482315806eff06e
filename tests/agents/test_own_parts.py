"""`ddz_agents.train` with a researcher's own network, features, reward and opponents."""

import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

import own_parts
from ddz_agents import evaluate, load, train
from ddz_agents.features.positions import Positions
from ddz_agents.learning.guessing import rule_sets_for
from ddz_agents.learning.rewards import Rewards
from ddz_agents.policy.own_network import Inputs
from ddz_agents.policy.storage import read_policy
from ddz_agents.training.config import load_config
from ddz_agents.training.progress import TrainingError
from ddz_env import Game, InputError
from faulty_agents import AlwaysIllegal, NeverBids
from support import DATA, ROOT
from tiny_runs import TINY, tensors, tiny_run

PARTS = ROOT / "tests" / "helpers" / "own_parts.py"
VIEW = Game.deal(0, bidding=False).view()


@pytest.fixture
def two_threads():
    """PyTorch's, for one test only: a spare thread would slow every later test on a busy machine."""
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_one_rank_runs_here_and_leaves_torch_as_it_was(tmp_path, capsys, two_threads):
    state, pids = torch.get_rng_state(), set()
    run = tiny_run(tmp_path, quiet=False, reward=lambda game: pids.add(os.getpid()) or game.scores)
    assert pids == {os.getpid()} and os.fspath(run) == str(tmp_path) and load(run).act(VIEW)
    assert "WP vs heuristic" in capsys.readouterr().out
    assert torch.get_num_threads() == 2 and torch.equal(state, torch.get_rng_state())
    with pytest.raises(KeyError, match="oops") as raised:
        tiny_run(tmp_path / "crash", network=own_parts.Crashes)
    assert raised.traceback[-1].path == PARTS


@pytest.fixture(scope="module")
def own_run(tmp_path_factory):
    """From a config beside the code that it names."""
    folder = tmp_path_factory.mktemp("own")
    shutil.copy(PARTS, folder / "idea.py")
    (folder / "idea.toml").write_text('network = "idea.py:Small"\nfeatures = "idea.py:sizes"\n')
    return train(folder / "idea.toml", out=folder / "run", ranks=1, quiet=True, **TINY).path


def test_a_policy_runs_the_code_that_it_names_only_when_trusted(own_run, tmp_path):
    script = """
import contextlib, os, sys
from ddz_app.cli import main
with contextlib.suppress(SystemExit):
    main(sys.argv[1:])
assert not os.path.exists(os.environ["IMPORT_MARK"])
main([*sys.argv[1:], "--trust-code"])
"""
    done = subprocess.run(
        [sys.executable, "-c", script, "evaluate", own_run, "--deals", "2", "--workers", "1"],
        env=os.environ | {"IMPORT_MARK": str(tmp_path / "mark")},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0 and "--trust-code" in done.stderr and (tmp_path / "mark").exists(), (
        done.stderr
    )


def test_every_way_to_load_a_policy_asks_for_trust(own_run, tmp_path, refused, printed):
    advise = "advise", "--hand", VIEW.hand, "--role", "landlord", "--agent", own_run
    for command in (advise, ["bot", own_run], ["play", "--port", 0, "--robot", f"heuristic-bids:{own_run}"]):
        assert "--trust-code" in refused(*command)
    assert "chance of winning" in printed(*advise, "--trust-code")
    for options in ({"init": own_run}, {"opponents": [own_run]}):
        with pytest.raises(InputError, match="trust_code=True"):
            tiny_run(tmp_path / "run", **options)
    given = load(own_run, network=own_parts.Small, features=own_parts.sizes)
    assert given.rank(VIEW) == load(own_run, trust_code=True).rank(VIEW)
    child = tiny_run(tmp_path / "run", init=own_run, trust_code=True)
    assert read_policy(child / "policy.safetensors").header.network.endswith("idea.py:Small")


def test_code_may_travel_beside_its_policy(tmp_path, printed):
    shutil.copy(PARTS, tmp_path / "travels.py")
    run = tiny_run(tmp_path / "run", features=f"{tmp_path / 'travels.py'}:sizes")
    (tmp_path / "travels.py").rename(run / "travels.py")
    shutil.rmtree(run / "code")
    assert printed("evaluate", run, "--deals", 2, "--workers", 1, "--trust-code")


def test_objects_that_are_in_no_file_train_play_and_resume_exactly(tmp_path):
    class Local(own_parts.Small):
        pass

    parts = {"network": Local, "features": lambda positions: own_parts.sizes(positions)[0]}
    whole = tiny_run(tmp_path / "whole", ranks=0, steps=768, opponents=["snapshots", NeverBids()], **parts)
    assert evaluate(whole, deals=2)["games"] == 12
    with pytest.raises(InputError, match="pass it again as network="):
        load(str(whole), trust_code=True)
    with pytest.raises(InputError, match=r"pass it to ddz_agents\.train again"):
        tiny_run(whole, resume=True, steps=10_000)
    with pytest.raises(InputError, match="several ranks need to import Local"):
        tiny_run(tmp_path / "many", ranks=2, **parts)

    class Interrupts(NeverBids):
        def act(self, view):
            if (tmp_path / "parts" / "policy.safetensors").exists() and not stopped:
                stopped.append(signal.raise_signal(signal.SIGINT))
            return super().act(view)

    stopped, options = [], {"steps": 768, "opponents": ["snapshots", Interrupts()], **parts}
    with pytest.raises(KeyboardInterrupt):
        tiny_run(tmp_path / "parts", **options)
    np.testing.assert_equal(tensors(tiny_run(tmp_path / "parts", resume=True, **options)), tensors(whole))


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ({"network": own_parts.OneLogitEach}, r"network OneLogitEach must .* of shape \[\d+\].*; not \[16\]"),
        ({"network": lambda states, moves: 3}, "must be a torch.nn.Module"),
        ({"features": own_parts.flat}, r"features flat must return numbers of shape \[5, k\].* shape \[5\]"),
        ({"reward": own_parts.one_number}, r"reward one_number must .* shape \[3\], not 1.0"),
        ({"network": f"{PARTS}:Missing"}, "no attribute 'Missing'"),
        ({"network": "transformer"}, "not of the form file.py:name"),
        ({"opponents": ["nobody"]}, "unknown agent 'nobody'"),
        ({"opponents": [AlwaysIllegal()]}, "opponent AlwaysIllegal: .* illegal"),
        ({"network": own_parts.Small, "init": "pretrained"}, "has the built-in network"),
    ],
)
def test_a_faulty_part_is_named_before_any_file_is_written(tmp_path, part, cause):
    with pytest.raises((InputError, TrainingError), match=cause):
        tiny_run(tmp_path / "run", **part)
    assert not (tmp_path / "run").exists()


def test_a_command_gives_one_line_for_a_part_that_raises(tmp_path, refused):
    line = refused(
        "train", "--config", "smoke", "--ranks", 1, "--network", f"{PARTS}:Crashes", "--out", tmp_path
    )
    assert "own_parts.py, line" in line and "KeyError: 'oops'" in line


def test_loading_a_script_that_trains_unguarded_does_not_train_again(tmp_path):
    (tmp_path / "script.py").write_text(f"import ddz_agents\nddz_agents.train(out={str(tmp_path / 'run')!r})")
    with pytest.raises(InputError, match="__main__"):
        load(f"{tmp_path / 'script.py'}:Network")
    assert not (tmp_path / "run").exists()


def test_the_reward_decides_what_is_learned(tmp_path):
    options = {"steps": 25_000, "games": 256, "optimiser": "soap", "bidding_share": 0}
    run = tiny_run(tmp_path, reward=own_parts.loves_to_lose, sure_wins=False, avoids_losses=False, **options)
    assert evaluate(run, "random", deals=200, bidding=False)["wp"] < 0.3


def test_added_features_start_from_the_same_play(tmp_path):
    run = tiny_run(tmp_path, init=DATA / "run-v1", features=own_parts.sizes, steps=1)
    assert dict(load(run).rank(VIEW)) == pytest.approx(dict(load(DATA / "run-v1").rank(VIEW)), rel=1e-3)


class Counting(NeverBids):
    def __init__(self):
        self.seats, self.open = [], 0

    def act(self, view):
        self.seats.append(view.seat)
        return super().act(view)


class Seated(Counting):
    def new_seat(self):
        self.open += 1
        return type("Seat", (), {"act": self.act, "close": self.close})

    def close(self):
        self.open -= 1


def test_opponents_take_both_sides_of_their_share_of_the_games(tmp_path):
    plain, seated = Counting(), Seated()
    run = tiny_run(
        tmp_path, opponents=[plain, "pretrained", seated], opponent_share=0.75, steps=2048, games=256
    )
    assert set(plain.seats) == set(seated.seats) == {0, 1, 2} and seated.open == 0
    assert len(plain.seats) / 2048 == pytest.approx(0.25 / 2, abs=0.05)
    assert read_policy(run / "policy.safetensors").header.opponents[1] == "pretrained"
    assert len(load_config(run / "config.toml").opponents) == 3


def test_snapshots_are_older_selves_of_different_ages(tmp_path):
    saved = tensors(tiny_run(tmp_path, opponents="snapshots", steps=2560))
    assert len({saved[f"past{number}.win.weight"].tobytes() for number in range(4)}) == 4


def test_playing_imports_no_torch():
    script = """
import sys, tyro, ddz_agents, ddz_app.commands.bot, ddz_app.commands.evaluate
from ddz_app.cli import main
from ddz_app.commands.play import Play, make_app
from ddz_app.serving.listener import Listener
with Listener("127.0.0.1", 0) as listener:
    make_app(Play(), listener)
main(["advise", "--hand", "3456789TJQKA222BR", "--role", "bidder"])
main(["penalty", "evaluate", "--matches", "2"])
ddz_agents.evaluate("pretrained", deals=2)
sys.exit("torch" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_reward_can_tell_the_games_played_from_those_only_looked_ahead(tmp_path, monkeypatch):
    calls, ended, step = [], [], Rewards.step

    def counting_step(self, envs, actions, played):
        outcome = step(self, envs, actions, played)
        ended.append(int(outcome[0].terminated.sum()) * (played and envs.num_games == 32))
        return outcome

    def reward(game, played):
        calls.append(played)
        return game.scores

    monkeypatch.setattr(Rewards, "step", counting_step)
    tiny_run(tmp_path, reward=reward, steps=1280)
    assert 0 < sum(calls) == sum(ended) < len(calls)


@pytest.mark.parametrize("rules", ["happy", "wild", "two-player"])
def test_features_whose_columns_depend_on_the_rules_train_and_play_under_their_own(tmp_path, rules):
    run = tiny_run(tmp_path, rules=rules, features=own_parts.observations, calibration_games=10)
    view = Game.deal(0, rules, bidding=False).view()
    for spec in (run, f"search:2:{run}"):
        assert load(spec, trust_code=True).act(view) in view.legal_moves()
    assert rule_sets_for(read_policy(run / "policy.safetensors").header) == (view.rules,)
    with pytest.raises(InputError, match=f"same columns .* under the rules {rules}, and then .* classic"):
        load(run).act(VIEW)


def test_such_features_are_refused_for_a_mix_of_rules_and_for_fine_tuning_under_others(tmp_path):
    parent = tiny_run(tmp_path / "parent", features=own_parts.observations, steps=1)
    for options in ({"rules": ["classic", "happy"]}, {"rules": "happy", "init": parent}):
        with pytest.raises(
            InputError, match=r"same columns .* under the rules classic, and then \d+ under happy"
        ):
            tiny_run(tmp_path / "run", features=own_parts.observations, **options)
        assert not (tmp_path / "run").exists()


def test_a_network_that_fits_only_the_runs_rules_can_have_a_custom_loss(tmp_path):
    class OnlyHappy(own_parts.Small):
        def forward(self, inputs):
            assert inputs.positions.table.rules.name == "happy"
            return super().forward(inputs)

    run = tiny_run(
        tmp_path, rules="happy", network=OnlyHappy, loss=lambda _, outputs: outputs.logits.sum(), steps=1
    )
    assert load(run).act(Game.deal(0, "happy", bidding=False).view())


def test_the_history_counts_a_wild_card_at_the_rank_that_it_stood_for():
    game = Game.from_position(["35557", "46", "89"], rules="wild", wild="7")
    before, place = Positions.of([game.view()]), list(map(str, game.legal_moves())).index("5555*")
    game.play("5555*")
    turns, missing = Inputs(torch.zeros(1, 0), torch.zeros(1, 0), Positions.of([game.view()])).history(2)
    assert before.move_cards()[place].tolist() == [0, 0, 3, 0, 1] + [0] * 10
    assert turns[0, 0, :15].tolist() == [0, 0, 4] + [0] * 12 and missing.tolist() == [[False, True]]


def test_runs_in_threads_get_the_weights_of_a_lone_run_and_their_own_folders(
    tmp_path, monkeypatch, two_threads
):
    def run_and_load(_):
        run = tiny_run(None, network=own_parts.Small, steps=1024)
        for _ in range(20):  # each load builds a network, while the other thread trains
            load(run)
        return run

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(time, "strftime", lambda *_: "the-same-second")
    state = torch.get_rng_state()
    with ThreadPoolExecutor(2) as threads:
        runs = list(threads.map(run_and_load, range(2)))
    alone = tiny_run(tmp_path / "alone", network=own_parts.Small, steps=1024)
    np.testing.assert_equal(list(map(tensors, runs)), [tensors(alone)] * 2)
    assert len(list((tmp_path / "runs").iterdir())) == 2
    with ThreadPoolExecutor(1) as new_thread:
        assert new_thread.submit(torch.get_num_threads).result() == 2
    assert torch.equal(state, torch.get_rng_state())
