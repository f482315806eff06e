import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from ddz_agents import evaluate, league
from ddz_env.rules.options import PRESETS
from faulty_agents import Billed
from support import DATA, DDZ, ROOT, files_in, has_ended

pytestmark = pytest.mark.usefixtures("no_workers")
FLAGS = "--no-bidding", "--deals", 4, "--out", "out"
COMMAND = "evaluate", "billed.py:Billed", *FLAGS


@pytest.fixture(autouse=True)
def whole(tmp_path, monkeypatch):
    """The result and the bill of an evaluation that nothing interrupts."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "tests" / "helpers" / "faulty_agents.py", "billed.py")
    result, asked = evaluate(Billed(), deals=4, bidding=False), bill()
    Path("bill").unlink()
    return result, asked


@pytest.fixture
def stopped():
    """What `COMMAND` left after 31 answers."""
    shutil.copytree(DATA / "answers-v1", "out/answers")
    return Path("out/answers/match-0-deal-0.jsonl")


def bill():
    return sorted(Path("bill").read_text().splitlines())


def measures(text, like):
    return {key: json.loads(text)[key] for key in like}


def test_a_stopped_evaluation_goes_on_and_can_grow(whole, printed, refused):
    Path("outage").write_text("30")
    assert "no service" in refused(*COMMAND, "--records", "games") and 30 <= len(bill()) < 33
    Path("outage").unlink()
    text = printed(*COMMAND, "--records", "games", "--resume", "--json")
    assert (measures(text, whole[0]), bill()) == whole
    assert json.loads(text)["agents"]["billed.py:Billed"]["decisions"] == len(whole[1])
    assert (
        json.loads(printed(*COMMAND, "--deals", 5, "--records", "games", "--resume", "--json"))["games"] == 10
    )
    assert len(bill()) == len(set(bill())) > len(whole[1])


def test_a_killed_evaluation_asks_for_no_move_twice(whole, printed, refused):
    command = "evaluate", "billed.py:BilledThenHangs", *map(str, FLAGS), "--workers", "1"
    Path("outage").write_text("30")
    with subprocess.Popen([*DDZ, *command]) as process:
        try:
            while process.poll() is None and not (Path("hanging").exists() and Path("hanging").read_text()):
                time.sleep(0.05)
            assert "in use by another evaluation" in refused(*command, "--resume")
        finally:
            process.kill()
    assert has_ended(int(Path("hanging").read_text()))
    Path("outage").unlink()
    assert (measures(printed(*command, "--resume", "--json"), whole[0]), bill()) == whole


def test_stored_answers_open_though_the_last_line_is_torn(whole, stopped, printed):
    with stopped.open("ab") as file:
        file.write(b'{"seconds":[0.1,0.0],"answers":[[0,')
    without_deals = "evaluate", "billed.py:Billed", "--no-bidding", "--out", "out"
    assert measures(printed(*without_deals, "--resume", "--json"), whole[0]) == whole[0]
    assert len(whole[1]) - len(bill()) == 31
    assert all(json.loads(line)["answers"] for line in stopped.read_text().splitlines())


def test_failures_are_saved_like_answers(stopped, printed, refused):
    Path("bill").touch()
    Path("outage").write_text("0")
    command = *COMMAND, "--resume", "--on-failure", "forfeit", "--json"
    first = json.loads(printed(*command))
    Path("outage").unlink()
    keys = "wp", "adp", "failed_moves", "first_failure"
    assert first["forfeited"] > 0 and measures(printed(*command), keys) == {key: first[key] for key in keys}
    assert not bill()
    assert "has --on-failure forfeit" in refused(*COMMAND, "--resume")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--resume", "--against", "random"], "other agents: billed.py:Billed against heuristic"),
        (["--resume", "--rules", "rlcard"], "other rules: classic"),
        (["--resume", "--seed", 1], "has --seed 0, not 1"),
        (["--resume", "--bidding"], "has bidding off"),
        (["--resume", "--deals", 3], "may grow but not shrink"),
        (["--resume", "--overwrite"], "choose one"),
        (["--resume", "--out", "elsewhere"], "holds no evaluation to resume"),
        (["--resume", "--records", "billed.py"], "is an input"),
        ([], "add --resume, or --overwrite"),
        (["--overwrite", "--against", "nobody"], "unknown agent"),
    ],
)
def test_what_is_refused_costs_no_answer(stopped, refused, flags, cause):
    before = files_in(Path("out"))
    assert cause in refused(*COMMAND, *flags)
    assert files_in(Path("out")) == before


def test_damaged_and_newer_files_are_named(stopped, refused):
    stopped.write_bytes(b"nonsense\n" + stopped.read_bytes())
    assert "match-0-deal-0.jsonl, line 1 is damaged" in refused(*COMMAND, "--resume")
    stopped.with_name("evaluation.json").write_text('{"version": 3}')
    assert "version 3 is unknown" in refused(*COMMAND, "--resume")


def test_a_policy_that_has_changed_is_refused(stopped, printed, refused):
    shutil.copytree(DATA / "run-v1", "run")
    printed("evaluate", "run", *FLAGS, "--overwrite")
    assert not list(Path("out/answers").glob("*.jsonl"))
    shutil.copy(DATA / "run-v1-critic" / "policy.safetensors", "run")
    assert "run had other weights" in refused("evaluate", "run", *FLAGS, "--resume")


def test_stored_answers_of_version_2_open(whole, printed):
    shutil.copytree(DATA / "answers-v2", "out/answers")
    assert measures(printed(*COMMAND, "--resume", "--same-agent", "--json"), whole[0]) == whole[0]
    assert len(whole[1]) - len(bill()) == 31


def test_results_of_version_1_are_replaced_by_resuming_but_its_records_are_not(stopped, printed, refused):
    setting = stopped.with_name("evaluation.json")
    first = json.loads(setting.read_text()) | {"records": str(Path("games").resolve())}
    printed(*COMMAND, "--resume")
    setting.write_text(json.dumps(first))
    Path("games").write_text("mine")
    assert "games exists" in refused(*COMMAND, "--resume", "--records", "games")
    assert json.loads(printed(*COMMAND, "--resume", "--deals", 5, "--json"))["games"] == 10


@pytest.mark.parametrize("edited", ["bot.py", "helper.py"])
def test_a_rewritten_agent_is_refused_unless_it_is_said_to_be_the_same(printed, refused, edited):
    Path("bot.py").write_text("from helper import Bot\n")
    Path("helper.py").write_text("from ddz_agents.heuristic import Heuristic as Bot\n")
    command = "evaluate", "bot.py:Bot", *FLAGS
    printed(*command)
    Path(edited).write_text(Path(edited).read_text() + "MENDED = True\n")
    before = files_in(Path("out"))
    assert "other weights or code. If it is still the same agent, add --same-agent" in refused(
        *command, "--resume"
    )
    assert files_in(Path("out")) == before
    printed(*command, "--resume", "--same-agent")
    printed(*command, "--resume")


def test_an_agent_states_its_identity_which_results_record_and_resuming_checks(printed, refused, monkeypatch):
    command = "evaluate", "billed.py:Remote", *FLAGS, "--json"
    monkeypatch.setenv("MODEL", "small")
    result = json.loads(printed(*command))
    assert result["identity"] == result["agents"]["billed.py:Remote"]["identity"] == "small"
    monkeypatch.setenv("MODEL", "large")
    assert "had the identity 'small', and now it has 'large'" in refused(*command, "--resume")


@pytest.mark.parametrize("on_failure", ["forfeit", "heuristic"])
def test_an_outage_is_never_scored_and_its_moves_are_asked_for_again(whole, printed, refused, on_failure):
    command = "evaluate", "billed.py:Remote", *FLAGS, "--on-failure", on_failure, "--json"
    Path("outage").write_text("30")
    line = refused(*command)
    assert "was unavailable (429)" in line and "add --resume" in line
    Path("outage").unlink()
    assert (measures(printed(*command, "--resume"), whole[0]), bill()) == whole


@pytest.mark.parametrize("name", ["games", "out/results.json"])
def test_resuming_replaces_no_file_that_the_user_made_meanwhile(refused, name):
    Path("outage").write_text("30")
    refused(*COMMAND, "--records", "games")
    Path("outage").unlink()
    Path(name).write_text("mine")
    assert "exists" in refused(*COMMAND, "--records", "games", "--resume")
    assert Path(name).read_text() == "mine"


@pytest.mark.parametrize("rules", [*PRESETS, "happy,no_shuffle=true", "rlcard,triple_kickers=none"])
def test_answers_in_text_resume_to_the_same_games_under_every_rule_set(rules):
    options = {"agents": ["billed.py:InText"], "rules": rules, "deals": 3, "out": "out", "records": "games"}
    league(**options)
    games, asked = Path("games").read_bytes(), bill()
    league(**options | {"rules": None}, resume=True)
    assert (Path("games").read_bytes(), bill()) == (games, asked)
    assert (b"*" in games) == (rules == "wild")
