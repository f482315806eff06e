"""One file of positions, good and bad, through every route. Each gives a ranking, or an error as text."""

import json
import re
import subprocess
from functools import cache

import pytest

from ddz_agents import load
from ddz_agents.policy.storage import read_policy
from ddz_agents.specs.loading import policy_file
from ddz_app.cli import main
from ddz_env import InputError, Position
from runtime import Runtime, as_exported
from serving import running_service
from support import DATA, needs, rows

ROWS, ROBOT = rows(DATA / "positions.jsonl"), "hard"
JS = """
import { readFileSync } from "node:fs";
import { loadRobot } from "./ddz.mjs";
const robot = await loadRobot();
const answer = (position) => {
    try { return robot.rank(position) } catch (error) { return error.message }
};
console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(answer)));
"""


@cache
def default_robot():
    return load(ROBOT)


def check(row, answer, spelled=str, robot=None):
    """`answer` is an error, or the best moves and the chance of winning."""
    if "fault" in row:
        assert re.match(rf"(unknown )?{spelled(row['fault'])}\b", str(answer)), (row, answer)
        assert ("--" in answer) == (spelled is not str), (row, answer)
        return
    assert not isinstance(answer, str), (row, answer)
    view, robot = Position(**row["position"]).view(), robot or default_robot()
    assert answer[0] == [str(move) for move, _ in robot.rank(view)[:5]], row
    assert answer[1] == pytest.approx(robot.win_chance(view), abs=1e-4), row


def moves_of(reply):
    return [each["move"] for each in reply["moves"]]


@pytest.mark.parametrize("row", ROWS)
def test_python(row):
    if "fault" in row:
        with pytest.raises(InputError, match=f"^{row['fault']}: ") as raised:
            Position(**row["position"]).view()
        check(row, str(raised.value))
    else:
        view = Position(**row["position"]).view()
        to_beat, stake = view.to_beat and str(view.to_beat), view.stakes[view.seat]
        assert {"phase": view.phase, "role": view.role, "to_beat": to_beat, "stake": stake} == row["means"]


def as_text(value, separator=" "):
    if isinstance(value, dict):
        options = (f"{name}={each}" for name, each in value.items() if name != "base")
        return ",".join([value["base"], *options])
    return (
        separator.join(map(as_text, value))
        if isinstance(value, list)
        else str("?" if value is None else value)
    )


def as_flag(field):
    return "--" + field.replace("_", "-")


def test_advise(printed, refused):
    for row in (row for row in ROWS if "advise" not in row):
        args = ["advise", "--agent", ROBOT, "--json"]
        for field, value in row["position"].items():
            several = isinstance(value, list) and field not in ("hand", "bottom")
            args += [as_flag(field), *map(as_text, value if several else [value])]
        if "fault" in row:
            check(row, refused(*args).removeprefix("error: "), as_flag)
        else:
            reply = json.loads(printed(*args))
            check(row, (moves_of(reply), reply["win_chance"]))


def test_the_service():
    with running_service(agent=[ROBOT]) as service:
        for row in ROWS:
            reply = service.http.post("/v1/move", json=row["position"]).json()
            check(row, reply.get("detail") or (moves_of(reply), reply["win_chance"]))


def as_c_text(field, value, seats):
    """C has text alone, in which an entry of a list cannot hold a comma, nor one of a log a space."""
    if not isinstance(value, list) or field in ("hand", "bottom", "to_beat"):
        return as_text(value)
    if field == "played":
        return as_text(value, "/" if len(value) == seats else " ") if value else ""
    entries = [re.sub("[, ]", "\ufeff" if field == "moves" else " ", as_text(entry)) for entry in value]
    # An empty field would be an absent one.
    return ",".join(entry or ("" if field == "bids" else "pass") for entry in entries) or " "


@needs("cc")
def test_c(builds):
    runtime = Runtime(ROBOT, builds)
    for row in ROWS:
        seats = len(row["position"].get("left", ()))
        given = {field: as_c_text(field, value, seats) for field, value in row["position"].items()}
        status, answer = runtime.act(**given)
        if not status:
            ((*_, ranked, chance),) = runtime.c_answers([given])
            answer = [move for move, _ in ranked], chance
        check(row, answer, robot=runtime.policy)


@needs("node", "ziglang")
def test_javascript(builds, tmp_path):
    main(["export", ROBOT, "--to", "js", "--out", str(tmp_path)])
    robot = as_exported(read_policy(policy_file(ROBOT)))
    command, given = ["node", "--input-type=module", "-e", JS], json.dumps([row["position"] for row in ROWS])
    replies = json.loads(subprocess.check_output(command, cwd=tmp_path, input=given, encoding="utf-8"))
    for row, reply in zip(ROWS, replies, strict=True):
        check(row, reply if isinstance(reply, str) else (moves_of(reply), reply["winChance"]), robot=robot)


@pytest.mark.parametrize(
    "told",
    [
        {"moves": "33", "bids": "1,2,0", "bottom": "33R"},
        {"moves": "33", "bids": "1,2,0"},
        {"moves": "33", "bids": "?,2,?", "bottom": "33R"},
        {"moves": "33", "bids": "pass,call,pass,?,?,double", "bottom": "33R", "rules": "happy"},
        {"role": "farmer_down", "played": "3345", "left": [17, 16, 17], "to_beat": "5", "bids": "1,2,0"},
    ],
)
def test_a_search_takes_a_position_however_much_of_it_is_told(told):
    hand = "344566789TJQKA22B" if "moves" in told else "44566789TJQKA22B"
    view = Position(hand, **told).view()
    assert (view.landlord, view.seat) == (1, 2)
    assert (view.first_bidder == 0) == (told["bids"] == "1,2,0" and "bottom" in told)
    assert load("search:8:hard").act(view) in view.legal_moves()
