import re
import runpy
import sys

import pytest

from ddz_agents import load
from ddz_env import Game, write_records
from support import ROOT


@pytest.fixture
def run_example(tmp_path, monkeypatch, capsys):
    """Run a script as Python would, in an empty folder, and return its output."""

    def run(name, *args):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *map(str, args)])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("name", "library"), [("maskable_ppo.py", "sb3_contrib"), ("tianshou_dqn.py", "tianshou")]
)
def test_another_library_trains_and_its_network_is_evaluated(run_example, name, library):
    pytest.importorskip(library)
    output = run_example(name, "0", "5")  # it always trains one round
    assert re.search(r"After [1-9][\d,]+ steps: WP \S+ ± \S+ against the heuristic in 5 deals", output)


def test_torchrl_collects_whole_games(run_example):
    pytest.importorskip("torchrl")
    games = re.findall(r"scores \[(.*)\]", run_example("torchrl_rollouts.py"))
    assert len(games) == 3
    for scores in ([float(score) for score in game.split(",")] for game in games):
        assert sum(scores) == 0 and all(scores)


def beats_random(output):
    rate, half_width = map(float, re.search(r"WP (\S+) ± (\S+) against random", output).groups())
    return rate - half_width > 0.5


def test_deep_monte_carlo_learns(run_example):
    assert beats_random(run_example("deep_monte_carlo.py", "250"))


def test_the_history_transformer_learns(run_example):
    assert beats_random(run_example("history_transformer.py", "16000"))


def test_imitation_predicts_better_than_guessing(tmp_path, run_example):
    games, teacher = [Game.deal(seed) for seed in range(100)], load("heuristic")
    for game in games:
        while not game.is_over:
            game.play(teacher.act(game.view()))
    write_records(tmp_path / "games.jsonl", games)
    accuracy, guessing = map(
        int, re.findall(r"(\d+)%", run_example("imitation.py", tmp_path / "games.jsonl"))
    )
    assert accuracy > guessing + 15
