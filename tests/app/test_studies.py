import csv
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from ddz_agents import evaluate, exploit, league, train
from ddz_agents.arena.deals import Deals, benchmark_seed
from ddz_agents.arena.gain import best_gain
from ddz_agents.arena.result_files import _CURVE_PLOTS, _draw_groups, _group_rows
from ddz_agents.arena.roster import Roster
from ddz_agents.arena.schedule import make_schedule
from ddz_agents.arena.study import Group, difference_with_interval, mean_with_interval, summarise
from ddz_agents.arena.tasks import Contender
from ddz_agents.files.runs import RunFolder
from ddz_agents.files.tensor_file import tensor_file
from ddz_agents.policy.storage import read_policy
from ddz_agents.specs.loading import policy_file
from ddz_agents.training.config import load_config
from ddz_env import InputError, Rules, load_rules
from support import DATA

pytestmark = pytest.mark.usefixtures("no_workers")
QUICK = {"optimiser": "muon", "calibration_games": 0, "check_deals": 10, "quiet": True}
FLAGS = "--no-bidding", "--deals", 30


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for name, rate in (("base", 6e-3), ("slow", 1e-4)):
        for seed in range(2):
            options = {"seed": seed, "learning_rate": rate, "steps": 6144, "ranks": 1}
            train("smoke", out=folder / f"{name}-{seed}", **QUICK, **options)
    (folder / "base-0.log").write_text("no run")
    return folder


def test_the_intervals_are_students_and_welchs():
    first, second = [0.71, 0.74, 0.72], [0.65, 0.70, 0.61, 0.69]
    for (centre, half_width), expected in (
        (mean_with_interval(first), stats.ttest_1samp(first, 0)),
        (difference_with_interval(first, second), stats.ttest_ind(first, second, equal_var=False)),
    ):
        assert (centre - half_width, centre + half_width) == pytest.approx(expected.confidence_interval())
    assert mean_with_interval([0.5]) == mean_with_interval([0.5, 0.5]) == (0.5, None)
    assert difference_with_interval([0.5, 0.5], [0.25, 0.25]) == (0.25, None)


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
    alone = [evaluate(f"base-{seed}", deals=30, bidding=False) for seed in range(2)]
    for measure, widest in (("wp", max(base["wp"], 1 - base["wp"])), ("adp", np.inf)):
        values = [each[measure] for each in alone]
        expected = np.mean(values), min(12.7062 * np.ptp(values) / 2, widest)
        assert (base[measure], base[f"{measure}_ci"]) == pytest.approx(expected, rel=1e-4)
    assert result["differences"][0]["wp"] == pytest.approx(slow["wp"] - base["wp"])
    assert len(base["curve"]) > 2 and (tmp_path / "strength.png").read_bytes().startswith(b"\x89PNG")
    last = read_policy(RunFolder(runs / "base-0").list_snapshots()[-1]).header.choices
    assert base["curve_by_choices"][-1]["choices"] == pytest.approx(last, rel=0.2)
    assert (tmp_path / "strength-by-choices.png").read_bytes().startswith(b"\x89PNG")
    axes, axis = Figure().subplots(), _CURVE_PLOTS["strength-by-choices.png"]
    _draw_groups(axes, _group_rows(result, axis), axis, "heuristic")
    marked = [round(x * 1e6) for line in axes.lines if line.get_marker() != "None" for x in line.get_xdata()]
    assert sorted(marked) == sorted(int(path.stem) for path in runs.glob("*/snapshots/*"))
    with (tmp_path / "strength-by-choices.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [int(row["choices"]) for row in rows if row["kind"] == "snapshot"] == marked
    means = [float(row["wp"]) for row in rows if (row["group"], row["kind"]) == ("base", "mean")]
    assert means == [point["wp"] for point in base["curve_by_choices"]]


def test_equal_runs_count_once(runs, tmp_path, printed):
    copy = shutil.copytree(runs / "base-0", tmp_path / "copy")
    again = train("smoke", out=tmp_path / "again", **QUICK, steps=6144, ranks=1)
    groups = f"same={runs / 'base-0'},{copy},{again}", f"base={runs / 'base-*'}", f"slow={runs / 'slow-*'}"
    result = json.loads(printed("evaluate", *groups, *FLAGS, "--json"))
    same, base, _ = result["groups"]
    assert (len(same["runs"]), same["wp_ci"]) == (1, None) and base["wp_ci"] > 0
    assert [each["wp_ci"] is None for each in result["differences"]] == [True, True, False]
    assert [len(names) for names in result["equal_runs"]] == [4]
    text = printed("evaluate", *groups[:2], *FLAGS)
    assert "± 0.000" not in text and "differs" not in text


def test_groups_that_share_a_run_get_no_interval_for_their_difference(runs, printed, monkeypatch):
    monkeypatch.chdir(runs)
    result = json.loads(printed("evaluate", "a=base-0,base-1", "b=base-1,slow-0", *FLAGS, "--json"))
    assert all(group["wp_ci"] for group in result["groups"]) and result["differences"][0]["wp_ci"] is None
    assert result["differences"][0]["no_interval"] == "the groups share a run"


@pytest.mark.parametrize(
    ("options", "difference"),
    [
        (
            {"steps": 100_000, "callback": lambda report: report.stop()},
            "stopped at 2% of its budget, and .*base-0 finished",
        ),
        ({"steps": 6144, "rules": "happy"}, "was trained under happy, and .*base-0 under classic"),
    ],
)
def test_a_run_that_is_not_one_more_seed_is_refused(runs, tmp_path, options, difference):
    odd = train("smoke", out=tmp_path / "odd", **QUICK, ranks=1, **options)
    with pytest.raises(InputError, match=f"odd does not belong in the group base: it {difference}"):
        league([f"base={odd},{runs / 'base-*'}"])


def test_policies_belong_together_if_they_agree_in_choices_or_in_time(tmp_path):
    _, header, weights = read_policy(policy_file("easy"))
    for name, choices, seconds in (
        ("a", 9000, 60),
        ("same-time", 5000, 61),
        ("same-steps", 9000, 20),
        ("less", 200, 2),
    ):
        age = {"choices": choices, "seconds": seconds}
        (tmp_path / f"{name}.safetensors").write_bytes(tensor_file(header.model_copy(update=age), weights))
    assert league([f"all={tmp_path / 'a.*'},{tmp_path / 'same*'}"], deals=1)["groups"]
    with pytest.raises(InputError, match=r"was trained for 200 steps in 2 s, and .* for 9,000 steps in 60 s"):
        league([f"all={tmp_path / '*'}"])


def test_a_missing_interval_has_its_true_cause_and_none_is_wider_than_a_share():
    rates = {"tied": [0.5, 0.5], "wide": [0.5, 1], "low": [0.1, 0.6], "lone": [0.4]}
    groups = [
        Group(name, [Contender(f"{name}{at}", f"{name}{at}") for at in range(len(rates[name]))])
        for name in rates
    ]
    matches = {
        run.name: {"wp": wp, "adp": wp}
        for group in groups
        for run, wp in zip(group.runs, rates[group.name], strict=True)
    }
    result = summarise(groups, matches)
    assert [group["wp_ci"] for group in result["groups"]] == [None, 0.75, 0.65, None]
    differences = {(each["group"], each["less"]): each for each in result["differences"]}
    assert "the runs of tied tie in WP" in differences["wide", "tied"]["no_interval"]
    assert "lone has one run" in differences["lone", "wide"]["no_interval"]
    assert (differences["low", "wide"]["wp_ci"], differences["low", "wide"]["no_interval"]) == (1.4, None)


def test_deals_that_all_end_alike_still_get_an_interval():
    result = evaluate("heuristic", "heuristic", deals=100, bidding=False)
    assert result["wp"] == 0.5 and result["wp_ci"] == pytest.approx(3 / 100, rel=0.05)


def test_several_agents_against_one_baseline_and_a_warning_about_seeds(runs, printed):
    agents = runs / "base-0", runs / "base-1", runs / "slow-0"
    result = json.loads(printed("evaluate", *agents, "--against", "random", *FLAGS, "--json"))
    assert [match["against"] for match in result["matches"]] == ["random"] * 3 and "ratings" not in result
    assert result["seeds_of_one_config"] == [[str(agents[0]), str(agents[1])]]
    assert "luck of training" in printed("evaluate", *agents[:2], *FLAGS)


def test_snapshots_that_round_alike_get_different_names(tmp_path):
    run, header = RunFolder(tmp_path), read_policy(policy_file("easy")).header
    run.snapshots.mkdir()
    for choices in (1_234_000_000, 1_234_400_000):
        run.snapshot(choices).write_bytes(tensor_file(header.model_copy(update={"choices": choices}), {}))
    schedule = make_schedule([str(tmp_path)], None, snapshots=True, curves=False, trust_code=False)
    assert [each.name for each in schedule.everyone()] == ["1234M", "1,234,400,000", "heuristic"]


def test_a_file_wins_over_the_syntax_of_groups(tmp_path, printed, refused, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(DATA / "run-v1", "lr=3")
    assert json.loads(printed("evaluate", "lr=3", *FLAGS, "--json"))["agent"] == "lr=3"
    assert "no run folder or policy file matches" in refused("evaluate", "base=runs/*")
    assert "twice" in refused("evaluate", "base=lr*,lr*")


def test_exploit_reports_the_gain_over_where_the_response_began(tmp_path, printed):
    target = shutil.copytree(DATA / "run-v1", tmp_path / "target")
    (tmp_path / "short.toml").write_text(
        "steps = 60_000\ngames = 256\ncritic_width = 32\nfine_tuning_share = 1\n"
        "learning_rate = 6e-3\ncheck_deals = 10"
    )
    flags = "--config", tmp_path / "short.toml", "--ranks", 1, "--deals", 300, "--out", tmp_path / "response"
    result = json.loads(printed("exploit", target, *flags, "--json"))
    assert result["start"]["wp"] == 0.5 and result["gain"]["wp"] == pytest.approx(result["wp"] - 0.5)
    assert result["gain"]["wp"] > result["gain"]["wp_ci"]
    for side in ("landlord", "farmers"):
        assert result["gain"][side]["wp"] == pytest.approx(result[side]["wp"] - result["start"][side]["wp"])
    assert Path(result["response"]).parent == tmp_path / "response" / "snapshots"


def test_exploit_goes_by_its_config(tmp_path, printed):
    (tmp_path / "own.toml").write_text('steps = 1\ngames = 64\nrules = "botzone"\nseed = 7\nranks = 1')
    flags = "--config", tmp_path / "own.toml", "--deals", 10, "--out", tmp_path / "response"
    result = json.loads(printed("exploit", DATA / "run-v1", *flags, "--json"))
    trained = load_config(tmp_path / "response" / "config.toml")
    assert (result["rules"], result["seed"]) == ("botzone", benchmark_seed(7))
    assert (trained.stored()["rules"], trained.seed) == ("botzone", 7)
    assert (trained.opponent_share, trained.bidding_share, trained.objective) == (1, 0, "wins")


def test_exploit_and_fine_tuning_default_to_the_rules_of_the_run(tmp_path, printed):
    options = {
        "steps": 1,
        "games": 16,
        "ranks": 1,
        "check_deals": 10,
        "calibration_games": 0,
        "optimiser": "muon",
    }
    target = train("smoke", out=tmp_path / "target", rules="two-player", quiet=True, **options)
    assert exploit(target, deals=2, out=tmp_path / "first", **options)["rules"] == "two-player"
    text = printed("exploit", target, "--steps", 1, "--ranks", 1, "--deals", 2, "--out", tmp_path / "second")
    assert "under two-player rules" in text
    train(init=target, out=tmp_path / "tuned", quiet=True, **options)
    for name in ("second", "tuned"):
        config = load_config(tmp_path / name / "config.toml")
        assert (config.rules, config.steps) == ((load_rules("two-player"),), 1)


@pytest.mark.parametrize(("later", "best"), [(["random"], "medium"), (["hard", "random"], "hard")])
def test_the_response_is_the_best_of_the_start_and_the_snapshots(later, best):
    start, opponent, *others = (Contender(name, name, False) for name in ("medium", "heuristic", *later))
    with Roster().runner(None) as runner:
        result = best_gain(start, others, opponent, Deals(100, Rules(), False, 0), runner)
    assert result["response"] == best
    assert result["gain"]["wp"] == pytest.approx(result["wp"] - result["start"]["wp"])
    assert (result["gain"]["wp"] > 0) == (best == "hard")
