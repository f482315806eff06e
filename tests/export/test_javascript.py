"""The exports for browsers, Node and WeChat."""

import json
import re
from pathlib import Path

import pytest

from ddz_agents.policy.sampled import Sampled
from ddz_app.cli import main
from ddz_env import Position, View
from exporting import EXAMPLES, HAND, exported, output_of
from support import DATA, needs

# The same in Python and in JavaScript.
POSITIONS = [
    {"hand": HAND, "moves": ["33345"], "allowed": [[], "4,4", ["2", "2"], "66，B"]},
    {"hand": HAND, "bids": [1], "allowed": [0, 3]},
    {"hand": HAND, "stake": 2, "allowed": ["pass", "grab"]},
    {"hand": HAND, "moves": ["33 55"], "allowed": [[4, 4, 6, 6]]},
    {"hand": HAND, "moves": ["3 big joker"], "allowed": ["pass", "small joker"]},
    {"hand": "34456678 9 0JQKA22 小王", "moves": ["33", "不出", "不要", "5"], "role": "farmer_down"},
    {
        "hand": list(HAND),
        "role": "farmer_up",
        "played": ["33", "55", []],
        "left": [18, 15, 17],
        "to_beat": "55",
    },
    {
        "hand": HAND[1:] + "R",
        "role": "farmer_up",
        "played": list("3333"),
        "left": [16, 17, 17],
        "to_beat": list("3333"),
    }
    | {"to_beat_by": "landlord", "bombs": 1},
    {"hand": HAND + "33R", "rules": {"base": "happy", "triple_kickers": "none"}},
    {"hand": HAND, "moves": [["3", "3*"]], "rules": "wild", "wild": 7},
    {"hand": "5566789TJQKA22B", "rules": {"base": "two-player", "players": 2}, "handicap": 3}
    | {"role": "farmer_down", "played": [["7", "7", "A"], "88"], "left": [17, 15], "to_beat": "A"},
]


@pytest.fixture(scope="module")
def js(builds, tmp_path_factory):
    folder = tmp_path_factory.mktemp("js")
    main(["export", "medium", "--to", "js", "--out", str(folder)])
    return folder


@needs("node", "ziglang")
def test_the_module_takes_lists_and_names_a_fault(js):
    script = f"""
        import {{ loadRobot, DdzError }} from "./ddz.mjs";
        const robot = await loadRobot(), hand = [..."{HAND}"], rules = {{ base: "happy", spring: false }};
        const faults = [{{ hand: "3" }}, {{ hand, rules: "tame" }}, {{ hand, move: [] }}];
        faults.push({{ hand: "3".repeat(9999) }});
        const codes = faults.map((each) => {{
            try {{ robot.act(each) }} catch (error) {{ return error instanceof DdzError && error.code }}
        }});
        codes.push(await loadRobot(new Uint8Array(99)).catch((error) => error.code));
        const move = robot.act({{ hand, moves: [["3", "3"], [], "pass", "5"], rules }});
        console.log(JSON.stringify([move, codes]));
    """
    move, codes = json.loads(output_of("node", "--input-type=module", "-e", script, cwd=js))
    view = View.from_history(HAND, ["33", "", "", "5"], rules={"base": "happy", "spring": False})
    assert move == str(exported("medium").act(view))
    assert codes == ["bad_position", "bad_rules", "bad_position", "bad_position", "bad_weights"]


@needs("node", "ziglang")
def test_the_module_opens_stored_weights_of_every_version(js):
    paths = [str(DATA / f"weights-v{version}.weights") for version in (1, 2, 3)]
    script = f"""
        import {{ readFileSync }} from "node:fs";
        import {{ loadRobot }} from "./ddz.mjs";
        const robots = await Promise.all({json.dumps(paths)}.map((path) => loadRobot(readFileSync(path))));
        console.log(JSON.stringify(robots.map((robot) => robot.rank({{ hand: "{HAND}", moves: "33" }}))));
    """
    first, *later = json.loads(output_of("node", "--input-type=module", "-e", script, cwd=js))
    assert first["move"] == "44"
    view = View.from_history(HAND, ["33"])
    for reply, run in zip(later, ("run-v1", "run-v1-auction"), strict=True):
        policy = exported(str(DATA / run))
        assert reply["move"] == str(policy.act(view))
        assert reply["winChance"] == pytest.approx(policy.win_chance(view), abs=1e-4)


def in_module(js, expression):
    script = f"""
        import {{ loadRobot }} from "./ddz.mjs";
        const robot = await loadRobot(), hand = "{HAND}", positions = {json.dumps(POSITIONS)};
        const fault = (...given) => {{
            try {{ robot.act(...given) }} catch (error) {{ return `${{error.code}} ${{error.message}}` }}
        }};
        console.log(JSON.stringify({expression}));
    """
    return json.loads(output_of("node", "--input-type=module", "-e", script, cwd=js))


@needs("node", "ziglang")
def test_the_module_takes_every_field_and_draws_as_python_does(js):
    policy, views, seeds = (
        exported("medium"),
        [Position(**each).view() for each in POSITIONS],
        [0, 7, 2**32 - 1],
    )
    legal = [[str(move) for move in view.legal_moves()] for view in views]
    assert in_module(js, "positions.map(robot.legalMoves)") == legal
    best = [str(policy.act(view)) for view in views]
    assert in_module(js, "positions.map(robot.act)") == best
    drawn = in_module(
        js, f"{seeds}.map((seed) => positions.map((each) => robot.act(each, {{ temperature: 9, seed }})))"
    )
    assert drawn == [[str(Sampled(policy, 9, seed).act(view)) for view in views] for seed in seeds]
    assert best not in drawn


@needs("node", "ziglang")
def test_the_module_takes_a_check_and_tells_the_index_in_a_list(js):
    lead = {"hand": HAND + "33R"}
    asked, answers, index = in_module(
        js,
        f"""[[{json.dumps(lead)}, {{ hand }}].map(robot.candidates),
            [robot.legalMoves({{ hand: hand + "33R", allowed: (move) => move.length === 6 }}),
             robot.rank({{ hand, allowed: (move) => move === "call" && robot.act({{ hand }}) }}).moves],
            robot.rank({{ hand, moves: "33", allowed: ["4 4", "44"] }}).index]""",
    )
    assert asked == [list(map(str, Position(**each).candidates())) for each in (lead, {"hand": HAND})]
    sixes = Position(**lead, allowed=lambda move: len(move) == 6).view().legal_moves()
    assert answers == [list(map(str, sixes)), [{"move": "call", "preference": 1}]] and index == 0


@needs("node", "ziglang")
def test_the_module_comes_with_an_example(js):
    assert output_of("node", "ddz_example/game.mjs", cwd=js).endswith(
        ("The landlord wins.\n", "The farmers win.\n")
    )


@needs("node", "ziglang")
def test_the_module_refuses_what_c_could_not_tell_from_something_else(js):
    faults = {
        "{ hand, allowed: [] }": "bad_position allowed: ",
        "{ hand, moves: '3', allowed: ' '.repeat(2e6) + '4' }": "bad_position allowed",
        "{ hand, allowed: () => false }": "allowed: your check accepts none",
        "{ hand, allowed: async () => true }": "cannot be async",
        "{ hand: '三个🃏' }": "三个🃏",
        "{ hand: hand + '\\0' }": "bad_position hand",
        "{ hand }, { seed: 1 }": "bad_argument seed: ",
        "{ hand }, { temperature: 1, seed: -1 }": "bad_argument seed: ",
        "{ hand }, { temperature: 1, seed: 0.5 }": "bad_argument seed: ",
        "{ hand }, { temperature: 0 }": "temperature",
        "{ hand }, { temperature: '1' }": "bad_argument temperature",
        "{ hand }, { temp: 1 }": "bad_argument unknown key",
    }
    messages = in_module(js, "[" + ",".join(f"fault({given})" for given in faults) + "]")
    for message, cause in zip(messages, faults.values(), strict=True):
        assert cause in message


@needs("node", "ziglang")
def test_a_mini_game_runs_in_a_mock_of_wechat(builds, printed, tmp_path):
    printed("export", "hard", "--to", "wechat", "--out", tmp_path / "robot")
    assert sum(path.stat().st_size for path in (tmp_path / "robot").iterdir()) < 1_000_000
    assert not re.search(
        r"\?\?|\?\.|catch \{|\{ \.\.\.|\bimport\b", (tmp_path / "robot" / "ddz.js").read_text("utf-8")
    )
    game = f"""
        const {{ loadRobot }} = require("./robot/ddz.js"), asked = [];
        const instantiate = () =>
            WXWebAssembly.instantiate("robot/ddz.wasm").then((it) => ({{ instance: it }}));
        const read = async (path) => {{
            asked.push(path);
            return new Uint8Array(wx.getFileSystemManager().readFileSync("robot/ddz.bin"));
        }};
        const robots = [loadRobot("robot"), loadRobot("./robot/"), loadRobot("", {{ instantiate, read }})];
        Promise.all(robots).then((robots) => {{
            const moves = robots.map((robot) => {json.dumps(POSITIONS)}.map(robot.act));
            console.log(JSON.stringify([moves, asked]));
        }});
    """
    (tmp_path / "game.js").write_text(game, "utf-8")
    moves, asked = json.loads(output_of("node", Path(__file__).with_name("wechat_host.mjs"), tmp_path))
    policy = exported("hard")
    assert moves == [[str(policy.act(Position(**each).view())) for each in POSITIONS]] * 3
    assert asked == ["ddz.bin"]
    (tmp_path / "game.js").write_text('require("./robot/ddz_example/game.js");')
    played = output_of("node", Path(__file__).with_name("wechat_host.mjs"), tmp_path)
    assert played.endswith(("The landlord wins.\n", "The farmers win.\n"))


@needs("node", "ziglang")
def test_the_page_plays_a_game_from_a_file(js, browser):
    (js / "game.html").write_text(
        output_of("node", EXAMPLES / "web_page" / "build.mjs", js / "ddz.mjs"), "utf-8"
    )
    page = browser.new_page()
    page.goto((js / "game.html").as_uri())
    page.get_by_text("Your chance is").wait_for()
    for _ in range(60):
        if page.is_enabled("#play"):
            page.click("#hint")
            page.click("#play")
    assert "went out" in page.inner_text("#status")
