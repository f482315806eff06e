"""Wild cards, in a real browser."""

from playwright.sync_api import expect

from browsing import PICKED, cards, open_file, pick, play_out, press, table_of
from ddz_env import Game, write_records
from ddz_env.rules.deck import cards_of
from serving import eventually, start_tables_from


def test_from_the_draw_to_the_results(visit, server, monkeypatch):
    hands = ["335555777789TJKKB", "33444466668899TTJ", "89TJJQQQQKKAAAA22"]
    game = Game.from_hands(hands, rules="wild", wild="7", first_bidder=1)
    start_tables_from(monkeypatch, game, ["pass", "pass"])
    page = visit()
    press(page, "Play now")
    expect(page.locator("#wild .card")).to_have_text("?")
    expect(page.locator("#hand .wild, #counter .wild")).to_have_count(0)
    press(page, "Call")
    expect(page.locator("#wild .card")).to_have_text("7")
    expect(page.locator("#counter .wild")).to_have_text("70")
    assert cards_of(cards(page)[:4]) == cards_of(cards(page, "#hand .wild")) == "7777"
    press(page, "No double")

    expect(page.get_by_role("button", name="Clear")).to_be_visible()
    pick(page, "789TJ")
    page.keyboard.press("Enter")
    expect(page.locator("#readings .list button > span")).to_have_text(
        ["1Straight from 7", "2Straight from 8"]
    )
    page.keyboard.press("Escape")
    expect(page.locator("#readings")).to_be_hidden()
    expect(page.locator(PICKED)).to_have_count(5)
    page.keyboard.press("Enter")
    expect(page.locator("#readings")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    played = table_of(page, server).current.game
    assert str(eventually(lambda: played.history)[0][1]) == "89TJQ*"

    play_out(page)
    expect(page.locator("#ending .factors span")).to_have_count(played.bombs)


def test_a_record_shows_what_wilds_stood_for_and_can_be_played_on(visit, tmp_path):
    hands = ["33344455577778899TTJ", "3456689TJQKKAA22B", "6689TJJQQQKKAA22R"]
    game = Game.from_hands(hands, rules="wild", wild="7")
    game.play("89TJQ*")
    write_records(path := tmp_path / "game.jsonl", [game])
    page = visit()
    open_file(page, path)
    first = page.locator("#review .verdict .card").first
    expect(first).to_have_text("Q7")
    assert first.get_attribute("aria-label").endswith("wild, as queen")
    expect(page.locator("#review .line .wild")).to_have_count(4)
    press(page, "Play on from here")
    expect(page.locator("#rules-in-force")).to_have_text("Wild cards")
    pick(page, "789TJ")
    press(page, "Play")
    expect(page.locator("#readings")).to_be_visible()
    page.keyboard.press("2")
    expect(page.locator("#hand .card")).to_have_count(15)


def test_the_hint_is_marked_and_the_choice_ends_with_the_turn(visit, client, server, monkeypatch):
    hands = ["33344455566677789TJ2", "345678899TTJJQQKB", "89TJQQKKKAAAA222R"]
    game = Game.from_hands(hands, rules="wild", wild="2")
    start_tables_from(monkeypatch, game, ["333444555666777", "pass", "pass"])
    page = visit(locale="zh-CN")
    press(page, "开始游戏")
    press(page, "提示")
    expect(page.locator(PICKED)).to_have_count(5)
    hinted = page.inner_text("#toast")[-len("7起的顺子") :]
    press(page, "出牌")
    expect(page.locator("#readings button:focus > span")).to_contain_text(f"{hinted}提示")
    table_of(page, server).current.turn_opens -= server.lobby.house.turn_seconds  # The time is up.
    client().ask("join", "seated", table=table_of(page, server).id)  # The table looks at its clock again.
    expect(page.locator("#toast")).to_have_text("时间到，已替你操作：8")
    expect(page.locator("#readings")).to_be_hidden()
