import json
import shutil

import numpy as np
import pytest
from scipy import stats

from ddz_agents import evaluate, train
from ddz_agents.arena.study import difference_with_interval, mean_with_interval
from support import DATA

FLAGS = "--no-bidding", "--deals", 30, "--workers", 1


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for name, rate in (("base", 6e-3), ("slow", 1e-4)):
        for seed in range(2):
            options = {"seed": seed, "learning_rate": rate, "steps": 6144, "ranks": 1}
            train("smoke", out=folder / f"{name}-{seed}", quiet=True, **options)
    (folder / "base-0.log").write_text("no run")
    return folder


def test_the_intervals_are_students_and_welchs():
    first, second = [0.71, 0.74, 0.72], [0.65, 0.70, 0.61, 0.69]
    for (centre, half_width), expected in (
        (mean_with_interval(first), stats.ttest_1samp(first, 0)),
        (difference_with_interval(first, second), stats.ttest_ind(first, second, equal_var=False)),
    ):
        assert (centre - half_width, centre + half_width) == pytest.approx(expected.confidence_interval())
    assert mean_with_interval([0.5]) == (0.5, None)


def test_groups_get_intervals_over_their_runs_and_one_plot(runs, tmp_path, printed, monkeypatch):
    monkeypatch.chdir(runs)
    text = printed("evaluate", "base=base-*", "slow=slow-0,slow-1", "random", *FLAGS, "--out", tmp_path)
    assert "slow less base" in text and "luck of training" not in text
    result = json.loads((tmp_path / "results.json").read_text())
    assert [match["agent"] for match in result["matches"]] == [
        "base-0",
        "base-1",
        "slow-0",
        "slow-1",
        "random",
    ]
    base, slow = result["groups"]
    rates = [evaluate(f"base-{seed}", deals=30, bidding=False)["wp"] for seed in range(2)]
    assert (base["wp"], base["wp_ci"]) == pytest.approx(
        (np.mean(rates), 12.7062 * np.ptp(rates) / 2), rel=1e-4
    )
    assert result["differences"][0]["wp"] == pytest.approx(slow["wp"] - base["wp"])
    assert len(base["curve"]) > 2 and (tmp_path / "strength.png").read_bytes().startswith(b"\x89PNG")


def test_several_agents_against_one_baseline_and_a_warning_about_seeds(runs, printed):
    agents = runs / "base-0", runs / "base-1", runs / "slow-0"
    result = json.loads(printed("evaluate", *agents, "--against", "random", *FLAGS, "--json"))
    assert [match["against"] for match in result["matches"]] == ["random"] * 3 and "ratings" not in result
    assert result["seeds_of_one_config"] == [[str(agents[0]), str(agents[1])]]
    assert "luck of training" in printed("evaluate", *agents[:2], *FLAGS)


def test_a_file_wins_over_the_syntax_of_groups(tmp_path, printed, refused, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(DATA / "run-v1", "lr=3")
    assert json.loads(printed("evaluate", "lr=3", *FLAGS, "--json"))["agent"] == "lr=3"
    assert "no run folder or policy file matches" in refused("evaluate", "base=runs/*")
    assert "twice" in refused("evaluate", "base=lr*,lr*")


def test_exploit_reports_the_gain_over_where_the_response_began(tmp_path, printed, refused):
    target = shutil.copytree(DATA / "run-v1", tmp_path / "target")
    (tmp_path / "short.toml").write_text(
        "steps = 60_000\ngames = 256\ncritic_width = 32\nopponent_share = 1\nfine_tuning_share = 1\n"
        "bidding_share = 0\ncheck_deals = 10"
    )
    flags = "--config", tmp_path / "short.toml", "--ranks", 1, "--deals", 300, "--out", tmp_path / "response"
    result = json.loads(printed("exploit", target, *flags, "--json"))
    assert result["start"]["wp"] == 0.5 and result["gain"]["wp"] == pytest.approx(result["wp"] - 0.5)
    assert result["gain"]["wp"] > result["gain"]["wp_ci"]
    for side in ("landlord", "farmers"):
        assert result["gain"][side]["wp"] == pytest.approx(result[side]["wp"] - result["start"][side]["wp"])
    assert "must stay as it is" in refused("exploit", target, "--out", target, "--overwrite")
