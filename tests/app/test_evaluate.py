import csv
import json
import os
import pickle
import re
import shutil
import subprocess
from importlib.metadata import version

import pytest

from ddz_agents import evaluate, league, lineup, load
from ddz_agents.bridges.douzero import douzero_deal
from ddz_agents.training.config import load_config
from ddz_app.cli import main
from ddz_env import Game, InputError, Rules, load_rules, read_records
from support import DATA, DDZ, ROOT, ddz, files_in, has_ended
from tiny_runs import tiny_run

pytestmark = pytest.mark.usefixtures("no_workers")
FAULTY = ROOT / "tests" / "helpers" / "faulty_agents.py"
SEED_OF_A_SPLIT = 0  # the heuristic wins three of its first four games against random
LINEUP = "--lineup", "random", "random", "random"


def without_times(result):
    for habits in result["agents"].values():
        del habits["ms_per_decision"]
    return result


def test_json_equals_the_library_and_is_not_mixed_with_an_agents_chatter():
    done = ddz("evaluate", f"{FAULTY}:First", "--against", "random", "--deals", 20, "--seed", 5, "--json")
    result, expected = json.loads(done.stdout), evaluate(f"{FAULTY}:First", "random", deals=20, seed=5)
    assert {key: result[key] for key in expected} == expected and result["games"] == 120


def test_a_league_does_not_depend_on_the_workers(tmp_path, printed, small_chunks):
    results = []
    for workers in (None, 2):
        flags = "--no-bidding", "--deals", 60, "--records", tmp_path / str(workers or 1)
        flags += ("--workers", workers) if workers else ()
        results.append(without_times(json.loads(printed("evaluate", "random", "random", *flags, "--json"))))
    assert results[0] == results[1] and (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    assert [row["high"] < -200 for row in results[0]["ratings"]] == [False, True, True]
    assert [sorted(pair) for pair in results[0]["within_noise"]] == [["random", "random (2)"]]
    assert sum(1 for _ in read_records(tmp_path / "1")) == 3 * 2 * 60


def test_a_league_in_python_equals_the_command(printed):
    text = printed("evaluate", "random", "easy", "--deals", 10, "--no-bidding", "--json")
    assert without_times(league(["random", "easy"], deals=10, bidding=False)) == without_times(
        json.loads(text)
    )


def test_a_lineup_equals_a_plain_loop(tmp_path, printed):
    specs, games = ("heuristic", "random", "easy"), [Game.deal(seed, bidding=False) for seed in range(30)]
    agents = list(map(load, specs))
    for game in games:
        while not game.is_over:
            game.play(agents[game.turn].act(game.view()))
    flags = "--deals", 30, "--json", "--records", tmp_path / "games"
    result = json.loads(printed("evaluate", "--lineup", *specs, *flags))
    assert result["wp"] == pytest.approx(sum(game.scores[0] > 0 for game in games) / 30)
    assert 0 < result["wp_ci"] < 0.2 and (result["games"], result["bidding"]) == (30, False)
    assert without_times(lineup(*specs, deals=30)) == without_times(result)
    recorded = [(game.players, game.history) for game in read_records(tmp_path / "games")]
    assert recorded == [(specs, game.history) for game in games]


def test_a_farmers_forfeits_are_the_landlords_wins_and_are_counted_everywhere(tmp_path, printed):
    faulty = f"{FAULTY}:AlwaysRaises"
    flags = "--deals", 6, "--out", tmp_path, "--records", tmp_path / "games"
    command = "evaluate", "--lineup", "random", "random", faulty, "--on-failure", "forfeit", *flags
    for text in (printed(*command), printed(*command, "--resume")):
        assert "Failed moves" in text and "100.0%" in text and "it raised KeyError: 'oops' in deal 0" in text
    result = json.loads((tmp_path / "results.json").read_text())
    assert (result["wp"], result["forfeited"], result["agents"][faulty]["failed_moves"]) == (1, 6, 6)
    with (tmp_path / "matches.csv").open(newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["farmer_down"], row["farmer_up_failed_moves"]) == ("random (2)", "6")
    assert [game.is_over for game in read_records(tmp_path / "games")] == [False] * 6


def test_tables_files_and_snapshots(tmp_path, printed, refused, monkeypatch):
    run = tiny_run(tmp_path / "run", steps=1024)
    monkeypatch.chdir(tmp_path)
    shutil.copy(run / "policy.safetensors", "=[b]$x$")
    command = "evaluate", run, "=[b]$x$", "--snapshots", "--deals", 10, "--why", "--out", "league"
    text = printed(*command)
    for expected in ("=[b]$x$", "Bradley-Terry", "no more than noise", "became landlord", "ms a decision"):
        assert expected in text
    with (tmp_path / "league" / "ratings.csv").open(newline="") as file:
        assert "'=[b]$x$" in [row["agent"] for row in csv.DictReader(file)]
    for plot in ("strength.png", "strength-by-choices.png"):
        assert (tmp_path / "league" / plot).read_bytes().startswith(b"\x89PNG")
    assert len(json.loads((tmp_path / "league" / "results.json").read_text())["snapshots"]) >= 2
    assert "--overwrite" in refused(*command)
    for name in ("ratings", "strength", "strength-by-choices"):
        pdf = (tmp_path / "league" / f"{name}.pdf").read_bytes()
        assert b"/MediaBox [ 0 0 234 " in pdf and b"/Type3" not in pdf  # 3.25 inches, and fonts that print
    users_own = tmp_path / "league" / "strength.pdf"
    users_own.write_bytes(b"%PDF, as a user made it from the PNG")
    printed("evaluate", "random", "--deals", 2, "--out", "league", "--overwrite")
    assert list((tmp_path / "league").glob("*.p*")) == [users_own]


def test_faulty_agents_are_named_and_the_rest_are_kept(capfd):
    causes = {
        "Raises": "raised KeyError: 'oops'",
        "RaisesInBatch": "raised KeyError: 'oops'",
        "Illegal": "made the illegal move 'pass' (the leader may not pass)",
        "Silent": "made the illegal move None",
    }
    agents = [f"{FAULTY}:{name}" for name in causes]
    with pytest.raises(SystemExit, match="1"):
        main(["evaluate", "random", *agents, "--no-bidding", "--deals", "8", "--workers", "1", "--json"])
    out, errors = capfd.readouterr()
    result = json.loads(out)
    assert "Traceback" not in errors
    assert [(match["agent"], match["against"]) for match in result["matches"]] == [("random", "heuristic")]
    for failure, (name, cause) in zip(result["failures"], causes.items(), strict=True):
        assert failure["agent"].endswith(name) and failure["cause"].startswith(cause)
        assert failure["deal"] == "deal 3, Game.deal(3, 'classic', bidding=False)"


@pytest.mark.parametrize(
    ("name", "cause"), [("Hangs", "gave no answer within 1 s"), ("Dies", "ended its process")]
)
def test_an_agent_that_hangs_or_dies_leaves_no_process(tmp_path, refused, monkeypatch, name, cause):
    monkeypatch.setenv("CHILD_PID_FILE", str(tmp_path / "pid"))
    line = refused(
        "evaluate", f"{FAULTY}:{name}", "--no-bidding", "--deals", 8, "--timeout", 1, "--workers", 1
    )
    assert f"{name} {cause} in deal 3" in line
    assert has_ended(int((tmp_path / "pid").read_text()))


def test_deals_from_a_douzero_file(tmp_path, printed, refused):
    games, path = [Game.deal(seed, bidding=False) for seed in range(12)], tmp_path / "eval_data.pkl"
    deals = [douzero_deal(game) for game in games]
    command = "evaluate", "random", "--deal-file", path, "--no-bidding"
    path.write_bytes(pickle.dumps(deals))
    assert (
        json.loads(printed(*command, "--json"))["adp"] == evaluate("random", deals=12, bidding=False)["adp"]
    )
    assert "holds 12 deals" in refused(*command, "--deals", 13)
    for content, cause in (
        (pickle.dumps([os.getcwd]), "only lists, dicts and numbers"),
        (pickle.dumps(deals)[:-9], "not a plain pickle"),
        (pickle.dumps([deals[0], deals[1] | {"landlord": [99]}]), "deal 1: DouZero's cards"),
    ):
        path.write_bytes(content)
        assert cause in refused(*command)


def test_deals_for_bidding_from_a_file(tmp_path, printed, refused):
    path = DATA / "bidding-deals.pkl"
    command = "evaluate", "random", "--deal-file", path
    assert json.loads(printed(*command, "--json", "--records", tmp_path / "games"))["games"] == 30
    first = next(game for game in read_records(tmp_path / "games") if game.bottom == "6JQ")
    assert first.first_bidder == 0
    assert "leave out --no-bidding" in refused(*command, "--no-bidding")
    assert "is an input" in refused(*command, "--records", path)


def test_a_failed_match_replaces_nothing(tmp_path, refused):
    (tmp_path / "games").write_text("mine")
    flags = "--records", tmp_path / "games", "--overwrite"
    assert "oops" in refused("evaluate", f"{FAULTY}:AlwaysRaises", *flags)
    assert files_in(tmp_path) == {"games": b"mine"}


def test_results_are_saved_though_nobody_reads_them_and_other_files_stay(tmp_path):
    (tmp_path / "ratings.csv").write_text("mine")
    command = [*DDZ, "evaluate", "random", "--deals", "5", "--workers", "1", "--out", tmp_path, "--overwrite"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0 and json.loads((tmp_path / "results.json").read_text())["games"] == 30
    assert (tmp_path / "ratings.csv").read_text() == "mine"


@pytest.mark.parametrize("records", ["out/results.json", "out/../out/Matches.csv", "out"])
def test_records_may_not_take_the_place_of_results(tmp_path, refused, records):
    line = refused("evaluate", "random", "--out", tmp_path / "out", "--records", tmp_path / records)
    assert "another name for --records" in line and not files_in(tmp_path)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["random", "--deals", 0], "deals must be"),
        (["random", "--seed", -1], "seed must be"),
        (["random", "--rules", "poker"], "unknown rules 'poker'"),
        (["nobody"], "unknown agent 'nobody'"),
        (["~no-such-user/run"], "unknown agent '~no-such-user/run'"),
        (["base=~no-such-user/*"], "no run folder or policy file matches"),
        (["no.such.module:make"], "No module named"),
        (["os:getcwd"], "has no act"),
        ([ROOT / "docs"], "not a run folder"),
        (["botzone:no-such-program"], "names no program"),
        (["random", "--against", "random", "--snapshots"], "needs a run folder with snapshots"),
        ([], "name at least one agent"),
        (["random", "--same-agent"], "no effect without --resume"),
        (["random", "--timeout", 0], "timeout must be above 0"),
        ([*LINEUP, "--rules", "two-player"], "is for three players"),
        (["random", "--resume"], "--resume needs --out"),
        (["hard", *LINEUP], "leave out hard"),
        ([*LINEUP, "--against", "hard"], "--against would have no effect"),
        ([*LINEUP, "--snapshots"], "--snapshots would have no effect"),
        ([*LINEUP, "--bidding"], "--bidding would have no effect"),
        ([*LINEUP, "--deal-file", DATA / "bidding-deals.pkl"], "a --lineup has none"),
    ],
)
def test_bad_input_gets_one_line(refused, args, cause):
    assert cause in refused("evaluate", *args)


def test_a_run_is_measured_under_its_own_rules_and_every_result_names_them(tmp_path, printed):
    run, house = DATA / "run-v1-house", load_config(DATA / "run-v1-house" / "config.toml").rules[0]
    text = printed("evaluate", run, "--against", "hard", "--deals", 2, "--out", tmp_path)
    (named,) = re.findall(r"(\S+) rules, bidding on", text)
    with (tmp_path / "matches.csv").open(newline="") as file:
        assert [row["rules"] for row in csv.DictReader(file)] == [named]
    assert load_rules(named) == house != Rules()
    for result in (
        evaluate(run, deals=1),
        evaluate("easy", load(run), deals=1),
        lineup(run, "easy", run, deals=1),
    ):
        assert load_rules(result["rules"]) == house and result["ddz_version"] == version("ddz")
    assert named in printed("selfplay", f"sample:{run}", "--games", 1, "--out", tmp_path / "games")
    assert next(read_records(tmp_path / "games")).rules == house
    assert evaluate(run, deals=1, rules="happy")["rules"] == "happy"
    assert (
        evaluate(run, DATA / "run-v1", deals=1)["rules"]
        == evaluate(DATA / "run-v1-auction", deals=1)["rules"]
        == "classic"
    )


def test_two_deals_give_no_interval_wider_than_a_share_can_be(printed):
    result = evaluate("heuristic", "random", deals=2, bidding=False, seed=SEED_OF_A_SPLIT)
    assert (result["wp"], result["wp_ci"]) == (0.75, 0.75)
    text = printed(
        "evaluate",
        "heuristic",
        "--against",
        "random",
        "--deals",
        2,
        "--no-bidding",
        "--seed",
        SEED_OF_A_SPLIT,
    )
    assert "0.750 (0.000 to 1.000)" in text


@pytest.mark.parametrize("name", ["games.jsonl", "out/results.json"])
def test_a_file_that_appears_meanwhile_is_not_replaced_and_the_new_one_is_kept(tmp_path, name):
    mine = tmp_path / name
    with pytest.raises(InputError, match="appeared meanwhile") as raised:
        league(
            ["random"],
            deals=2,
            out=tmp_path / "out",
            records=tmp_path / "games.jsonl",
            on_progress=lambda share: mine.write_text("mine"),
        )
    assert mine.read_text() == "mine" and raised.value.result["games"] == 12
    assert mine.with_stem(f"{mine.stem}-1").read_text().startswith("{")


def test_an_interrupted_evaluation_keeps_the_records_so_far(tmp_path, small_chunks):
    def interrupt(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match=r"games\.unfinished\.jsonl has the first 25 games"):
        lineup(*["random"] * 3, deals=26, records=tmp_path / "games.jsonl", on_progress=interrupt)
    assert {name: text.count(b"\n") for name, text in files_in(tmp_path).items()} == {
        "games.unfinished.jsonl": 25
    }
