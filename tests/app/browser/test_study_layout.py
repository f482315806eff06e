"""Away from the table, on the narrowest phones, no text is small and nothing overflows."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browsing import at_each_size
from ddz_app.web.puzzle_book import puzzles
from ddz_env import Game, write_records

FAULTS = """(root) => [root, ...root.querySelectorAll("*")].flatMap((element) => {
    const box = element.getBoundingClientRect();
    if (!box.width || !element.checkVisibility() || element.closest("svg")) return [];
    const name = `${element.tagName}.${element.className} ${element.textContent.slice(0, 30)}`;
    const hasText = [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    const size = parseFloat(getComputedStyle(element).fontSize);
    if (hasText && size < 12) return [`${name} has ${size} pixels`];
    if (box.left < -1 || box.right > innerWidth + 1) return [`${name} is off screen`];
    const mayOverhang = element.closest(".card, select");
    return !mayOverhang && element.scrollWidth > element.clientWidth + 1 ? [`${name} overflows`] : [];
})"""
LONG_NAME = "W" * 16


@pytest.fixture(params=["en-GB", "zh-CN"])
def page(request, visit):
    return visit(viewport={"width": 320, "height": 568}, locale=request.param, has_touch=True)


def assert_fits(page, selector, scene):
    expect(page.locator(selector)).to_be_visible()
    for _ in at_each_size(page, [(320, 568), (360, 640)]):
        if folder := os.environ.get("DDZ_SCREENSHOTS"):
            language = page.get_attribute("html", "lang")
            page.screenshot(path=Path(folder, f"{scene}-{language}-{page.viewport_size['width']}.png"))
        assert page.locator(selector).evaluate(FAULTS) == [], page.viewport_size


def test_my_games_and_the_review(page, server, tmp_path):
    game = Game.from_hands(["33445566778899TTJJQQ", "3456789TJQKKAA22B", "3456789TJQKKAA22R"])
    game.players = (LONG_NAME, LONG_NAME, "heuristic")
    for move in ("3456789TJQ", "pass", "56789TJQKA", "pass", "pass"):
        game.play(move)
    write_records(path := tmp_path / f"{LONG_NAME * 3}.jsonl", [game, game])
    (bad := tmp_path / "bad.jsonl").write_text(f'{{"version": 2, "{LONG_NAME * 3}": 1}}')
    (won := Game.from_position(["3", "4", "5"])).play("3")
    expect(page.locator("#solo")).to_be_visible()
    key = page.evaluate("JSON.parse(localStorage['ddz.key'])")
    server.lobby.house.store.save(won, "no_shuffle", {0: key})

    def choose(file):
        with page.expect_file_chooser() as chooser:
            page.locator("#games .buttons button").first.press("Enter")
        chooser.value.set_files(file)

    page.locator("#welcome .open-games").tap()
    choose(bad)
    page.locator("#games summary").tap(timeout=90_000)
    assert_fits(page, "#games", "my-games")
    choose(path)
    expect(page.locator("#games .list button")).to_have_count(2)
    assert_fits(page, "#games", "file")
    page.locator("#games .list button").first.press("Enter")
    expect(page.locator("#review .mistakes button")).to_be_visible(timeout=90_000)
    assert_fits(page, "#review", "review-lead")
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    page.locator("#review .line").last.scroll_into_view_if_needed()
    assert_fits(page, "#review", "review-answer")


def test_the_puzzles_and_the_shootout(page, server):
    page.goto(f"{server.url}/puzzles")
    assert_fits(page, "#menu", "puzzles")
    largest = max(puzzles(), key=lambda puzzle: (len(puzzle["hands"]), len("".join(puzzle["hands"]))))
    page.goto(f"{server.url}/puzzles#{puzzles().index(largest) + 1}")
    expect(page.locator("#hand .card").first).to_be_visible(timeout=90_000)
    assert_fits(page, "#puzzle", "puzzle")

    page.goto(f"{server.url}/penalty")
    page.check("[name=see_habits]")
    assert_fits(page, "#setup", "shootout-settings")
    page.tap("#kick-off")
    assert_fits(page, "#match", "shootout")
