"""The table for two, in a real browser."""

from playwright.sync_api import expect

from browsing import (
    CRAMPED,
    TABLE,
    assert_in_plain_sight,
    at_each_size,
    open_file,
    pick,
    press,
    skip_to_the_ending,
)
from ddz_env import Game, write_records
from serving import eventually, start_tables_from

HANDS, BOTTOM = ["55667788999TTJJQQ", "556677889TTJJQQKK"], "KAA"


def after(*moves):
    game = Game.from_hands(HANDS, BOTTOM, "two-player")
    for move in moves:
        game.play(move)
    return game


def choose_rules(page, rules):
    press(page, "Settings")
    page.select_option("[name=rules]", rules)


def test_two_friends_grab_and_the_farmer_wins_with_cards_in_hand(host, join, monkeypatch):
    start_tables_from(monkeypatch, after())
    choose_rules(host, "two-player")
    expect(host.locator("#settings label:has(select):visible > span")).to_have_text(
        ["Robot", "Rules", "First to bid"]
    )
    press(host, "Close")
    expect(host.locator("#invite-text")).to_contain_text("two seats")
    friend = join("Friend")
    expect(host.locator(".seat:visible .name")).to_have_text(["Friend", "Host"])
    for page in (host, friend):
        press(page, "Start")
    press(host, "Call")
    expect(host.locator("#counter div")).to_have_count(13)
    for handicap, page in enumerate((friend, host, friend, host), 2):
        press(page, "Grab")
        expect(page.locator("#handicap > *")).to_have_text(
            [f"Handicap {handicap}", f"Farmer: {17 - handicap} to go"]
        )
    for page, move in ((host, "5"), (friend, "K"), (host, ""), (friend, "556677")):
        expect(page.get_by_role("button", name="Clear")).to_be_visible()
        pick(page, move)
        press(page, "Play" if move else "Pass")
    expect(host.locator("#handicap")).to_contain_text("Farmer: 5 to go")
    press(host, "Pass")
    expect(friend.get_by_role("button", name="Clear")).to_be_visible()
    pick(friend, "89TJQ")
    press(friend, "Play")
    for page in (host, friend):
        skip_to_the_ending(page)
    expect(host.locator("#ending")).to_contain_text("The farmer wins · Handicap 5 · Bid 16")
    expect(friend.locator("#ending .yours .card")).to_have_count(5)
    press(friend, "Close")

    # Passing over rules for three costs nothing, and a deal under them says first what it will cost.
    press(host, "Close")
    scores = friend.locator("#scores b").all_inner_texts()
    choose_rules(host, "classic")
    expect(host.locator("#scores-restart")).to_contain_text("3 seats, so everybody's scores will start again")
    host.select_option("[name=rules]", "two-player")
    expect(host.locator("#scores-restart")).to_be_hidden()
    press(friend, "Results")
    expect(friend.locator("#scores b")).to_have_text(scores)
    host.select_option("[name=rules]", "classic")
    expect(friend.locator("#rules-in-force")).to_have_text("Classic")
    press(host, "Close")
    for page in (friend, host):
        expect(friend.locator("#scores b")).to_have_text(scores)
        press(page, "Play again")
        expect(page.locator("#question")).to_contain_text("scores will start again")
        press(page, "Start")
    expect(friend.locator("#scores b")).to_have_text(["0"] * 3)
    expect(friend.locator(".seat:visible")).to_have_count(3)
    expect(friend.locator("#handicap")).to_be_hidden()


def test_three_people_are_told_why_they_cannot_have_rules_for_two(host, join):
    for name in ("Second", "Third"):
        join(name)
    expect(host.locator("#seat-left .name")).to_have_text("Third")
    choose_rules(host, "two-player")
    expect(host.locator("#toast")).to_contain_text("three people sit here")
    expect(host.locator("[name=rules]")).to_have_value("classic")
    expect(host.locator("[name=left]")).to_be_visible()

    press(host, "Read about all the rule sets")
    host.locator("#rules summary", has_text="Two players").click()
    expect(host.get_by_text("The handicap is 1")).to_be_visible()
    press(host, "Close")
    host.select_option("[name=left]", "easy")
    expect(host.locator("#settings")).to_contain_text("A beginner")
    eventually(lambda: "easy" in host.evaluate("localStorage['ddz.choices'] ?? ''"))
    press(host, "Leave table")
    press(host, "Play now")
    expect(host.locator(".seat:visible:not(.own) .status")).to_have_text(["Easy", "Hard"])


def test_a_file_of_games_for_two_is_reviewed_and_played_on(visit, tmp_path):
    won = after("call", "grab", "grab", "grab", "grab", "5", "K", "pass", "556677", "pass", "89TJQ")
    write_records(path := tmp_path / "games.jsonl", [won, after("call", "grab", "pass", "55")])
    page = visit()
    open_file(page, path)
    games = page.locator("#games .list button")
    expect(games.first).to_contain_text("The farmer wins · Two players", timeout=90_000)
    games.last.click()
    expect(page.locator("#review .line")).to_have_count(2, timeout=90_000)
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page.locator("#review .line").first).to_contain_text("Handicap 2 · 15 to go")
    press(page, "Play on from here")
    expect(page.locator("#hand .card")).to_have_count(20)
    expect(page.locator("#handicap")).to_contain_text("Handicap 2")
    page.locator("#rules-in-force").click()
    expect(page.locator("#rules li").first).to_contain_text("no 3s or 4s")
    expect(page.locator("#rules")).to_contain_text("grab in turn")
    expect(page.locator("#rules")).not_to_contain_text("farmers")


def test_it_fits_a_small_phone_in_both_languages(visit, monkeypatch):
    start_tables_from(monkeypatch, after("pass", "call", "pass", "55667788"))
    page = visit(viewport={"width": 320, "height": 568}, has_touch=True)
    choose_rules(page, "two-player")
    press(page, "Close")
    press(page, "Play now")
    expect(page.locator("#shown-right .card")).to_have_count(8)
    parts = "#table :is(.name, .badge, .status, .pile, .scores, .counter, .handicap, .spread), #actions *"
    for language in ("en", "zh"):
        for _ in at_each_size(page, [(320, 568), (568, 320)]):
            assert_in_plain_sight(page, f"{TABLE}, #handicap > *", f"two-{language}")
            assert page.evaluate(CRAMPED, parts) == [], page.viewport_size
        page.locator("#table .language").dispatch_event("click")
