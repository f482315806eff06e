import asyncio
import json
import re
import shutil
import subprocess
import sys

import httpx
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

from ddz_agents import analyse, load
from ddz_agents.policy.agent import Policy
from ddz_agents.policy.sampled import Sampled
from ddz_agents.search.guesser import read_guesser
from ddz_agents.search.searcher import Search
from ddz_agents.specs.loading import SHIPPED
from ddz_app.commands.serve import Serve, make_app
from ddz_app.serving import request_limits
from ddz_app.serving.slow_queue import MAX_CALLS
from ddz_env import Game, Position, View
from hosts import WideHost, hosted_positions
from runtime import positions
from serving import running_service
from support import DATA, PRESETS, ROOT, needs

HAND = "344566789TJQKA22B"
FARMER = {"hand": HAND, "role": "farmer_down", "moves": ["33"]}


@pytest.fixture(scope="module")
def client():
    agents = ["hard", str(DATA / "run-v1"), "sample:easy"]
    with running_service(
        agent=agents, allow_origin=["http://localhost:3000"], allow_host=["DDZ.example"]
    ) as service:
        yield service.http


def ask(client, **request):
    response = client.post("/v1/move", json=request)
    assert response.status_code == 200, response.text
    return response.json()


def at_once(app, requests):
    async def send():
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url="http://localhost"
        ) as client:
            return await asyncio.gather(*(client.post("/v1/move", json=each) for each in requests))

    return asyncio.run(send())


@pytest.mark.parametrize("rules", [*PRESETS, "two-player"])
def test_it_answers_as_the_robot_does_in_every_phase(client, rules):
    robot = load("hard")
    for view, given in positions(rules, 120, seed=1):
        reply = ask(client, **given | {"handicap": view.handicap})
        assert reply["move"] == reply["moves"][0]["move"] == str(robot.act(view))
        assert reply["win_chance"] == pytest.approx(robot.win_chance(view), abs=1e-4)


def test_every_form_of_a_position_gives_what_advise_gives(client, printed):
    advice = json.loads(printed("advise", "--hand", HAND, "--role", "farmer_down", "--moves", "33", "--json"))
    assert advice["rules"] == "classic"
    listed = [3, "4", "4", 5, 6, 6, 7, 8, 9, 10, "j", "Q", "K", "A", 2, 2, "小王"]
    for form in (
        FARMER,
        FARMER | {"hand": listed, "moves": [["3", "3"]], "role": "地主下家", "rules": {"base": "classic"}},
        FARMER | {"moves": "3 3", "level": " Hard", "rules": "CLASSIC"},
        FARMER | {"moves": None, "played": ["3", "3"], "left": [18, 17, 17], "to_beat": "33"},
        FARMER | {"moves": None, "played": ["33", "", []], "left": [18, 17, 17], "to_beat": [3, 3]},
    ):
        assert ask(client, **form) == advice | {"move": advice["moves"][0]["move"]}


@pytest.mark.parametrize(
    "told", [{"moves": ["55"]}, {"role": "farmer_down", "played": "55", "left": [18, 17], "to_beat": "55"}]
)
def test_every_route_takes_the_handicap_of_two_players(client, told):
    given = {"hand": "5667789TJQKKAA22B", "rules": "two-player", "handicap": 4} | told
    view = Position(**given).view()
    legal = client.post("/v1/legal-moves", json=given).json()["moves"]
    assert [each["move"] for each in legal] == list(map(str, view.legal_moves()))
    assert ask(client, **given)["win_chance"] == load("hard").win_chance(view)
    assert ask(client, **given, agent="master")["win_chance"] == load("master").win_chance(view)
    assert (
        ask(client, **given, search=True, deals=8)["moves"][0]["score"] == analyse(view, deals=8).best.score
    )
    for route in ("/v1/move", "/v1/legal-moves"):
        assert "handicap: two players" in client.post(route, json=given | {"handicap": None}).json()["detail"]


def test_the_examples_of_its_description_are_answered(client):
    examples = client.get("/openapi.json").json()["components"]["schemas"]["MoveRequest"]["examples"]
    assert all(ask(client, **example)["move"] for example in examples)


def test_the_manuals_reply_is_the_real_one(client):
    page = (ROOT / "docs" / "service.md").read_text("utf-8")
    request, shown = re.search(r"-d '(.*?)'.*?```json\n(.*?)```", page, re.S).groups()
    reply = client.post("/v1/move", json=json.loads(request)).text
    assert json.loads(reply, parse_float=lambda text: pytest.approx(float(text), abs=0.001)) == json.loads(
        shown
    )


def test_its_description_has_one_type_for_each_field_and_every_default_is_accepted(client):
    schemas = client.get("/openapi.json").json()["components"]["schemas"]
    assert not re.search("anyOf|oneOf", json.dumps(schemas))
    fields = schemas["MoveRequest"]["properties"]
    defaults = {name: field["default"] for name, field in fields.items() if "default" in field}
    assert "level" in fields and {"seed", "deals"} <= defaults.keys()
    assert ask(client, **defaults | FARMER) == ask(client, **FARMER)


@pytest.mark.parametrize("more", [{}, {"agent": "heuristic"}, {"search": True, "deals": 2}])
def test_a_reply_names_its_rules_and_the_index_of_each_move(client, printed, more):
    told = {"hand": "34555689TTJQKAA2B", "moves": "KK", "rules": "wild", "wild": "2", "allowed": "5552,pass"}
    reply, indices = ask(client, **told, **more), {"5555*": 0, "pass": 1}
    advice = json.loads(printed("advise", *(f"--{key}={value}" for key, value in told.items()), "--json"))
    assert reply["rules"] == "wild"
    assert all(each["index"] == indices[each["move"]] for each in [reply, *reply["moves"], *advice["moves"]])
    assert ask(client, hand=HAND, allowed="pass,call")["rules"] == "classic,auction=call_and_grab"


@pytest.mark.parametrize("rules", [None, "classic,spring=false"])
def test_it_lists_the_candidates_for_any_log(client, rules):
    told = {"hand": "344566899TJQKA22B", "moves": "77778", "rules": rules}
    reply = client.post("/v1/candidates", json=told).json()
    assert [each["move"] for each in reply["moves"]] == list(map(str, Position(**told).candidates()))
    assert "no effect" in client.post("/v1/candidates", json=told | {"allowed": "pass"}).json()["detail"]


def test_after_a_sure_win_the_moves_come_in_the_policys_order(client):
    lead = "33344566789TJQKA22BR"
    ranked = load("hard").rank(View.from_history(lead))[:20]
    assert ranked[0][1] == 1
    assert [each["move"] for each in ask(client, hand=lead, top=20)["moves"]] == [str(m) for m, _ in ranked]


def test_each_agent_on_offer_answers(client):
    offered, view = client.get("/v1/options").json(), View.from_history(HAND, ["33"])
    assert offered["agents"][:2] == ["hard", "run-v1"] and offered["rules"] == [
        *PRESETS,
        "wild",
        "two-player",
    ]
    for name in offered["agents"]:
        agent = load(DATA / name if name == "run-v1" else name)
        assert ask(client, **FARMER, agent=name, top=1)["move"] == str(agent.act(view))
    assert ask(client, **FARMER, search=True, deals=8)["moves"][0]["score_ci"] > 0
    bids = ask(client, hand=HAND, stake=2, allowed=["pass", "grab"], search=True, deals=8)["moves"]
    assert {(bid["move"], bid["index"]) for bid in bids if bid["score_ci"] > 0} == {("pass", 0), ("grab", 1)}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"hand": "345"}, "must hold 17"),
        ({"hand": [17, 20]}, "no card"),
        ({"hand": 5}, "hand cannot be 5"),
        ({"hand": "\ud800"}, "not a card"),
        ({"role": "landlord"}, "farmer_down's turn"),
        ({"moves": ["35"]}, "not a move"),
        ({"agent": str(DATA / "run-v1")}, "unknown agent"),
        ({"agent": "os:getcwd"}, "unknown agent"),
        ({"rules": str(DATA / "rules-v1.toml")}, "unknown rules"),
        ({"rules": f"{DATA / 'rules-v1.toml'},spring=true"}, "unknown base"),
        ({"rules": {"wild": True}}, "unknown key 'wild'"),
        ({"trust_code": True}, "unknown key 'trust_code'"),
        ({"handicap": 1}, "classic rules have no handicap"),
        ({"moves": None, "played": "33", "left": [18, 17]}, "left for landlord, farmer_down, farmer_up"),
        ({"top": 0}, "top"),
        ({"search": True, "deals": 10**6}, "deals"),
        ({"deals": 10}, 'deals has no effect without "search": true'),
        ({"deals": 10, "search": False, "agent": "master"}, "no effect"),
        ({"search": True, "top": 21}, "top may be 20 at most"),
        ({"agent": "easy", "level": "hard"}, "give only one"),
        ({"agent": "master", "hand": "345"}, "must hold 17"),
        ({"search": True, "agent": "heuristic"}, "cannot search"),
    ],
)
def test_a_bad_request_gets_its_cause(client, change, cause):
    response = client.post(
        "/v1/move", content=json.dumps(FARMER | change), headers={"Content-Type": "application/json"}
    )
    assert response.status_code == 422 and cause in response.json()["detail"]


def test_bodies_that_are_no_request(client):
    def post(content):
        return client.post("/v1/move", content=content, headers={"Content-Type": "application/json"})

    assert post(b"\xef\xbb\xbf" + json.dumps(FARMER).encode() + b"\r\n").json() == ask(client, **FARMER)
    assert "not JSON" in post(b"{").json()["detail"] and "JSON object" in post(b"[]").json()["detail"]
    assert post(b"\xff").status_code == post(b"[" * 50_000).status_code == 400
    assert post(iter([b" " * 1000] * 132)).status_code == 413


def test_only_the_named_origin_may_read_a_reply(client):
    for origin, allowed in (("http://localhost:3000", True), ("http://localhost:4000", False)):
        response = client.post("/v1/move", json=FARMER, headers={"Origin": origin})
        assert ("access-control-allow-origin" in response.headers) == allowed


@pytest.mark.parametrize(
    ("host", "status"),
    [("evil.example", 403), ("192.0.2.1", 403), ("[", 403), ("ddz.example:443", 200), ("localhost", 200)],
)
def test_only_a_known_host_is_answered(client, host, status):
    headers = {"Host": host, "Origin": "http://localhost:3000"}
    response = client.post("/v1/move", json=FARMER, headers=headers)
    assert response.status_code == client.get("/docs", headers=headers).status_code == status
    assert ("--allow-host" in response.text) == (status == 403)


def test_a_page_may_ask_first_and_the_docs_may_load_their_scripts(client):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type"}
    response = client.options("/v1/move", headers={"Origin": "http://localhost:3000", **asking})
    assert response.status_code == 200
    assert "content-security-policy" not in client.get("/docs").headers


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--trust-code", "--agent", "easy"], "no effect"),
        (["--allow-host", "ddz.example:8001"], "a name alone"),
        (["--allow-host", "*"], "a name alone"),
        (["--allow-origin", "localhost:3000"], "takes a site"),
        (["--allow-origin", "http://localhost:3000/"], "takes a site"),
    ],
)
def test_a_flag_that_would_have_no_effect_is_refused(refused, monkeypatch, flags, cause):
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    assert cause in refused("serve", "--port", 0, *flags)


def test_a_run_searches_with_its_own_guesser_and_takes_no_name_of_ours(tmp_path, monkeypatch):
    run = shutil.copytree(SHIPPED["easy"], tmp_path / "hard")
    shipped = SHIPPED["pretrained"] / "guesser.safetensors"
    with safe_open(shipped, "np") as stored:
        halved = {name: stored.get_tensor(name) / 2 for name in stored.keys()}  # noqa: SIM118
        save_file(halved, run / shipped.name, stored.metadata())
    position = {"hand": "344566789TJQKA22B", "role": "farmer_down", "moves": ["K"]}
    view, policy, ours = View.from_history(HAND, ["K"]), load(run), load("hard")
    own, other = (
        analyse(view, Search(policy, read_guesser(path)), deals=16, top=5).moves[0].win_chance
        for path in (run / shipped.name, shipped)
    )
    monkeypatch.chdir(tmp_path)
    with running_service(agent=["./hard"]) as service:
        assert service.http.get("/v1/options").json()["agents"][:2] == ["hard (1)", "hard"]
        assert ask(service.http, **position, search=True, deals=16)["win_chance"] == pytest.approx(own)
        assert own != pytest.approx(other)
        for name, agent in (("hard (1)", policy), ("hard", ours)):
            for rules in ("classic", {"base": "classic"}):  # the second goes to a worker
                chance = ask(service.http, **position, agent=name, rules=rules)["win_chance"]
                assert chance == pytest.approx(agent.win_chance(view), abs=1e-5)


def test_concurrent_requests_share_a_pass_and_a_bad_one_spoils_none(monkeypatch):
    app, sizes = make_app(Serve()), []
    monkeypatch.setattr(
        Policy, "judge", lambda self, views, real=Policy.judge: sizes.append(len(views)) or real(self, views)
    )
    views = [Game.deal(seed, bidding=False).view() for seed in range(20)]
    requests = [{"hand": view.hand, "role": "landlord", "bottom": view.bottom} for view in views]
    bad, *replies = at_once(app, [{"hand": "3", "role": "landlord"}, *requests])
    assert bad.status_code == 422 and sizes == [20]
    assert [reply.json()["move"] for reply in replies] == list(map(str, load("hard").act_batch(views)))


def test_the_rate_and_the_queue_have_limits(monkeypatch):
    monkeypatch.setattr(request_limits, "time", type("Clock", (), {"monotonic": lambda: 0}))
    requests = [FARMER | {"agent": "heuristic"}] * (MAX_CALLS + 2)
    replies = at_once(make_app(Serve(rate=MAX_CALLS + 1)), requests)
    assert [reply.status_code for reply in replies] == [200] * MAX_CALLS + [429, 429]
    assert "waiting" in replies[-2].text and "a second" in replies[-1].text


def test_schemathesis_finds_nothing(client, tmp_path):
    pytest.importorskip("schemathesis")
    # Most well-formed requests are impossible positions, and rightly refused.
    flags = ["--checks=all", "--exclude-checks=positive_data_acceptance", "--seed=1", "--max-examples=30"]
    command = [
        sys.executable,
        "-Xutf8",  # on Windows its report does not fit the code page
        "-m",
        "schemathesis.cli",
        "run",
        f"{client.base_url}openapi.json",
        *flags,
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout


@needs("node")
def test_the_node_client_plays_a_game(client):
    command = ["node", ROOT / "examples" / "service_client.mjs", str(client.base_url)]
    assert subprocess.check_output(command, encoding="utf-8").endswith(
        ("The landlord wins.\n", "The farmers win.\n")
    )


@pytest.mark.parametrize("agent", ["hard", "sample:easy"])
def test_the_answer_is_one_that_the_host_allows(client, agent):
    for view, given in hosted_positions(WideHost(), 40):
        name = client.get("/v1/options").json()["agents"][0 if agent == "hard" else 2]
        assert ask(client, **given, agent=name)["move"] == str(load(agent).act(view))
    searched = ask(client, hand=HAND, moves="3355", allowed=["pass", "4466"], search=True, deals=4)
    assert {(each["move"], each["kind"]) for each in searched["moves"]} == {
        ("pass", "pass"),
        ("4466", "foreign"),
    }


@pytest.mark.parametrize("rules", ["classic", "classic,spring=false"])
def test_it_lists_the_legal_moves(client, rules):
    reply = client.post("/v1/legal-moves", json=FARMER | {"rules": rules}).json()
    assert [each["move"] for each in reply["moves"]] == ["pass", "44", "66", "22"]
    refused = client.post("/v1/legal-moves", json=FARMER | {"top": 3})
    assert refused.status_code == 422 and refused.json()["detail"].endswith("allowed, wild, handicap")


@pytest.mark.parametrize("rules", ["classic", "classic,spring=false"])
def test_it_draws_with_a_temperature_as_python_does(client, rules):
    view = View.from_history(HAND, ["33"], rules=rules)
    drawn = [ask(client, **FARMER, rules=rules, temperature=9, seed=seed)["move"] for seed in range(20)]
    assert drawn == [str(Sampled(load("hard"), 9, seed).act(view)) for seed in range(20)]
    assert len(set(drawn)) > 2


@pytest.mark.parametrize(
    "extra",
    [
        {"seed": 1},
        {"temperature": 0},
        {"temperature": 1, "agent": "master"},
        {"temperature": 1, "search": True},
    ],
)
def test_a_temperature_or_a_seed_without_an_effect_is_refused(client, extra):
    refused = client.post("/v1/move", json=FARMER | extra)
    assert refused.status_code == 422 and "temperature" in refused.json()["detail"]
