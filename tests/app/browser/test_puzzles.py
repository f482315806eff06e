"""The endgame puzzles in a real browser."""

import json
import re

from playwright.sync_api import expect

from browsing import PICKED, cards, press, skip_pauses_until
from ddz_app.web.puzzle_book import play_puzzle, puzzles
from ddz_env.rules.deck import cards_of


def wait_for_turn(page):
    skip_pauses_until(page, lambda: re.search("Your move|Solved", page.text_content("#prompt")))


def follow_hint(page):
    wait_for_turn(page)
    page.keyboard.press("h")
    page.keyboard.press("Enter" if cards(page, PICKED) else "p")
    wait_for_turn(page)


def solve(page):
    while page.inner_text("#prompt") != "Solved!":
        follow_hint(page)


def test_a_puzzle_with_undo_and_hints(visit, server):
    page = visit(f"{server.url}/puzzles")
    press(page, "1")
    expect(page.locator("#hand .card")).to_have_count(len(puzzles()[0]["hands"][0]), timeout=90_000)
    press(page, "Hint")
    winning = cards_of(cards(page, PICKED))
    page.reload()
    expect(page.locator("#prompt")).to_contain_text("Your move")
    wrong = next(card for card in cards(page) if cards_of([card]) != winning)
    for key in ["ArrowRight"] * (cards(page).index(wrong) + 1) + ["Space"]:
        page.keyboard.press(key)
    assert cards(page, PICKED) == [wrong]
    press(page, "Play")
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    if page.inner_text("#prompt") != "The defence went out first.":
        press(page, "Hint")
        expect(page.locator("#toast")).to_contain_text("No move wins from here")
    press(page, "Undo")
    expect(page.locator("#prompt")).to_contain_text("Your move")


def test_two_tabs_keep_each_others_progress(visit, server):
    first = visit(f"{server.url}/puzzles#1")
    (second := first.context.new_page()).goto(f"{server.url}/puzzles#2")
    wait_for_turn(second)
    solve(first)
    first.get_by_role("link", name="All puzzles").click()
    solve(second)
    expect(first.locator(".numbers .gold")).to_have_text(["1 ✓", "2 ✓"])
    first.reload()
    expect(first.locator(".numbers .gold")).to_have_text(["1 ✓", "2 ✓"])


def test_attempts_outlast_another_puzzle_a_reload_and_a_failed_request(visit, server):
    page = visit(f"{server.url}/puzzles")
    stored = {"puzzle": " ".join(puzzles()[0]["hands"]), "moves": [play_puzzle(0, [])["hint"]]}
    page.evaluate("text => localStorage['ddz.attempt'] = text", json.dumps(stored))  # the older form
    page.goto(f"{server.url}/puzzles#2")
    follow_hint(page)
    second, first = cards(page), play_puzzle(0, stored["moves"])["hands"][0][::-1]
    assert len(second) < len(puzzles()[1]["hands"][0])
    page.goto(f"{server.url}/puzzles#1")
    expect(page.locator("#title")).to_contain_text("1")
    wait_for_turn(page)
    assert cards(page) == first

    page.route("**/puzzles/1", lambda route: route.abort(), times=1)
    page.goto(f"{server.url}/puzzles#2")
    expect(page.locator("#toast")).to_contain_text("Trying again")
    wait_for_turn(page)
    assert cards(page) == second
    page.reload()
    wait_for_turn(page)
    assert cards(page) == second
    page.get_by_role("link", name="All puzzles").click()
    expect(page.locator(".numbers .begun")).to_have_text(["1 •", "2 •"])
