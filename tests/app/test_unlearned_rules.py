"""A user's robot under rules that it never learned gets one line that says so."""

import pytest

from ddz_agents.specs.provenance import unlearned_rules
from ddz_app.commands import advise, evaluate, play, serve
from ddz_app.serving.listener import Listener
from ddz_env import load_rules
from support import DATA

RUN = str(DATA / "run-v1")
NOTICE = f"{RUN} was trained under classic, so it may play worse under: "


@pytest.mark.parametrize(
    ("spec", "rules", "bidding", "is_told"),
    [
        (RUN, "classic", True, False),
        (RUN, "no_shuffle=true", False, True),
        (f"search:{RUN}", "two-player", True, True),
        (RUN, "auction=call_and_grab", True, True),
        (RUN, "auction=call_and_grab", False, False),
        ("easy", "wild", True, False),
    ],
)
def test_only_a_users_robot_under_other_rules_is_told(spec, rules, bidding, is_told):
    assert bool(unlearned_rules(spec, [load_rules(rules)], bidding)) == is_told


def test_each_command_says_it_once(capsys, no_workers, tmp_path):
    def lines():
        return [line.removeprefix(NOTICE) for line in capsys.readouterr().err.splitlines() if NOTICE in line]

    evaluate.main([RUN, "--against", "heuristic", "--deals", "2", "--rules", "happy", "--json"])
    assert lines() == ["happy"]
    advise.main(["--hand", "33345667889TJQKA22BR", "--agent", RUN, "--rules", "no_shuffle=true"])
    assert lines() == ["classic,no_shuffle=true"]
    serve.make_app(serve.Serve(agent=[RUN]))
    assert lines() == ["rlcard; botzone; happy; competitive; wild; two-player"]
    with Listener("127.0.0.1", 0) as listener:
        play.make_app(play.Play(robot=[RUN], records=tmp_path), listener)
    (line,) = lines()
    assert "happy,no_shuffle=true" in line
