"""On small screens, nothing that must be read or tapped is covered or off screen."""

from contextlib import closing
from functools import partial

import pytest
from playwright.sync_api import expect

from browsing import (
    CRAMPED,
    CUT_OFF,
    TABLE,
    assert_in_plain_sight,
    at_each_size,
    pick,
    play_out,
    press,
    skip_to_the_ending,
    table_of,
)
from ddz_app.web.puzzle_book import puzzles
from ddz_env import Game
from serving import Client, start_tables_from

SIZES = [(320, 568), (844, 390), (390, 664), (375, 553), (360, 640)]


@pytest.fixture
def phone(visit):
    return partial(visit, viewport={"width": 320, "height": 568}, has_touch=True)


def assert_in_sight_on_every_phone(page, selector, scene, sizes=SIZES):
    for _ in at_each_size(page, sizes):
        assert_in_plain_sight(page, selector, scene)
        assert not page.evaluate(CUT_OFF), page.viewport_size


def test_the_table_and_its_dialogs(phone, monkeypatch):
    page = phone()
    check = partial(assert_in_sight_on_every_phone, page, sizes=[*SIZES, (568, 320)])
    expect(page.locator("#solo")).to_be_visible()
    check("#welcome-form :is(button, a, .field input)", "welcome")
    game = Game.from_hands(["9TTTJJJQQQKKKAA22", "345678999TJQKAA22", "33344455566677788"], first_bidder=2)
    start_tables_from(monkeypatch, game, ["bid 3", "333444555666777888"])
    press(page, "Play now")
    expect(page.locator("#shown-left .card")).to_have_count(18)
    expect(page.locator("#shown-own")).to_have_text("Nothing in your hand beats that.")
    check(TABLE, "table")
    press(page, "Settings")
    check("#settings .buttons button", "settings")
    press(page, "Close")

    page.locator("#hand .card").first.tap(position={"x": 8, "y": 30})
    press(page, "Pass")
    expect(page.locator('#hand [aria-pressed="true"]')).to_have_count(0)
    skip_to_the_ending(page)
    check("#ending :is(h2, button, .result > b)", "ending")
    press(page, "Review")
    expect(page.locator("#review")).to_be_visible()
    check("#review :is(.buttons button, select)", "review")


def test_ones_own_longest_move_and_the_buttons_after_a_game(phone, monkeypatch):
    game = Game.from_hands(["33445566778899TTJJQQ", "3456789TJQKKAA22B", "3456789TJQKKAA22R"])
    start_tables_from(monkeypatch, game)
    page = phone()
    press(page, "Play now")
    expect(page.locator("#hand .card")).to_have_count(20)
    assert_in_sight_on_every_phone(page, TABLE, "lead")
    play_out(page)
    press(page, "Close")
    expect(page.locator("#shown-own .card")).to_have_count(20)
    assert_in_sight_on_every_phone(page, TABLE, "over")


def test_doubling_among_friends_with_the_longest_names(phone, server, client, monkeypatch):
    start_tables_from(monkeypatch, Game.deal(1, "happy", first_bidder=2), ["call", "pass", "pass"])
    page, friends = phone(), [client(), client()]
    page.fill("[name=nickname]", "W" * 16)
    press(page, "With friends")
    press(page, "Close")
    table = table_of(page, server)
    for friend, name in zip(friends, ("斗" * 16, "M" * 16), strict=True):
        friend.ask("join", "seated", table=table.id, profile={"name": name})
        friend.send("ready")
    press(page, "Start")
    parts = "#table :is(.name, .badge, .status, .pile, .tool, .scores, .on-show, .auto, .bubble), #actions *"

    def check(scene):
        for language in ("en", "zh"):
            for _ in at_each_size(page, SIZES):
                assert_in_plain_sight(page, TABLE, f"{scene}-{language}")
                assert page.evaluate(CRAMPED, f"{parts}, #rules-in-force") == [], page.viewport_size
            page.locator("#table .language").dispatch_event("click")

    expect(page.locator("#actions")).to_contain_text("Super ×4")
    check("doubling")
    press(page, "Super ×4")
    for friend in friends:
        doubling = friend.game_when(lambda game, friend=friend: game["turn"] == friend.state["you"])
        friend.send("act", ply=doubling["ply"], word="super double")
    expect(page.locator(".badge")).to_have_text(["Landlord ×4", "Farmer ×4", "Farmer ×4"])
    check("doubled")


def test_the_wild_rank_and_a_long_choice_of_readings(phone, monkeypatch):
    hands = ["33344455577778899TTJ", "3456689TJQKKAA22B", "6689TJJQQQKKAA22R"]
    start_tables_from(monkeypatch, Game.from_hands(hands, "357", "wild", wild="7"))
    page = phone()
    press(page, "Play now")
    expect(page.locator("#hand .wild")).to_have_count(4)
    assert_in_sight_on_every_phone(page, f"{TABLE}, #wild small", "wild")
    pick(page, "777789")
    press(page, "Play")
    expect(page.locator("#readings .list button")).to_have_count(11)
    parts = "#readings :is(h2, .clock, .buttons button, .list button:first-child)"
    assert_in_sight_on_every_phone(page, parts, "readings")
    page.locator("#readings .list button").last.tap()
    expect(page.locator("#hand .card")).to_have_count(14)


@pytest.mark.parametrize(
    ("locale", "settings", "close", "play", "cause"),
    [("en-GB", "Settings", "Close", "Play now", "no room"), ("zh-CN", "设置", "关闭", "开始游戏", "坐不下")],
)
def test_a_server_with_no_room_for_master_says_so(
    visit, server, monkeypatch, locale, settings, close, play, cause
):
    monkeypatch.setattr(server.lobby.house, "searching_tables", 1)
    monkeypatch.setattr(server.lobby, "tables", {})
    with closing(Client(server)) as other:
        other.ask("create", "seated", settings={"brains": ["master", None]})
        page = visit(locale=locale, viewport={"width": 320, "height": 568})
        press(page, settings)
        page.select_option("[name=left]", "master")
        press(page, close)
        press(page, play)
        expect(page.locator("#toast")).to_contain_text(cause)
        assert_in_plain_sight(page, "#solo", f"no-room-{locale}")
        press(page, settings)
        page.select_option("[name=left]", "hard")
        press(page, close)
        press(page, play)
        expect(page.locator("#hand .card")).to_have_count(17)


def test_the_shootout_and_a_puzzle(phone, server):
    page = phone(f"{server.url}/penalty")
    page.check("[name=see_habits]")
    assert_in_sight_on_every_phone(page, "#kick-off", "shootout-settings")
    press(page, "Kick off")
    expect(page.locator("#choices")).to_contain_text("they go here")
    assert_in_sight_on_every_phone(
        page, "#match :is(button, h2, #prompt, .team b, li:first-child)", "shootout"
    )

    largest = max(puzzles(), key=lambda puzzle: (len(puzzle["hands"]), len(puzzle["hands"][0])))
    page.goto(f"{server.url}/puzzles#{puzzles().index(largest) + 1}")
    expect(page.locator("#hand .card").first).to_be_visible(timeout=90_000)
    assert_in_sight_on_every_phone(page, "#puzzle :is(button, a, .card, #prompt)", "puzzle")
