"""Fingers, keys and the clock, in a real browser."""

import time
from itertools import count

from playwright.sync_api import expect

from browsing import PHONE, PICKED, become_landlord, open_file, play_out, press, table_of, take_a_moment
from ddz_env import Game, write_records
from serving import eventually, start_tables_from

HANDS = ["33445566778899TTJJQQ", "3456789TJQKKAA22B", "3456789TJQKKAA22R"]


def test_a_tap_on_play_straight_after_a_flick_plays(visit, server, monkeypatch):
    start_tables_from(monkeypatch, Game.from_hands(HANDS))
    page = visit(**PHONE, is_mobile=True)
    press(page, "Play now")
    expect(page.locator("#hand .card")).to_have_count(20)
    first, last = (page.locator("#hand .card").nth(at).bounding_box() for at in (10, 19))
    play, screen = page.locator("#actions .gold").bounding_box(), page.context.new_cdp_session(page)
    take_a_moment(page)
    times = count(time.time(), 0.008)  # the finger's speed must not depend on the machine's

    def touch(kind, *points):
        screen.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": list(points), "timestamp": next(times)}
        )

    for step in range(5):
        x = first["x"] + 8 + (last["x"] - first["x"]) * step / 4
        touch("touchMove" if step else "touchStart", {"x": x, "y": first["y"] + 40})
    touch("touchEnd")
    touch("touchStart", {"x": play["x"] + 20, "y": play["y"] + 20})
    touch("touchEnd")
    assert eventually(lambda: table_of(page, server).current.game.history)[0][1].cards == "3344556677"


def test_a_double_tap_works_a_switch_once(visit, server, monkeypatch):
    page = visit()
    table = become_landlord(page, server)
    monkeypatch.setattr(server.lobby.house, "pace", 100)  # auto-play makes one move, and no more
    for switch, pressed in (("#auto", "true"), ("#toggle-counter", "false")):
        take_a_moment(page)
        sent_by_second_tap = page.evaluate(
            """async (switcher) => {
                const element = document.querySelector(switcher), before = element.ariaPressed;
                const [first, second] = [1, 2].map((detail) => new MouseEvent("click", { detail }));
                element.dispatchEvent(first);
                while (element.ariaPressed === before) await new Promise((done) => setTimeout(done, 10));
                const sent = [], { send } = WebSocket.prototype;
                WebSocket.prototype.send = (message) => sent.push(message);
                element.dispatchEvent(second);
                WebSocket.prototype.send = send;
                return sent;
            }""",
            switch,
        )
        assert sent_by_second_tap == []
        expect(page.locator(switch)).to_have_attribute("aria-pressed", pressed)
    assert table.current.on_auto_play


def test_the_clock_starts_at_its_full_time_and_no_higher(visit, server, monkeypatch):
    monkeypatch.setattr(server.lobby.house, "turn_seconds", 20)
    monkeypatch.setattr(server.lobby.house, "pace", 100)  # the deal's pause outlasts the test
    page = visit()
    press(page, "Play now")
    expect(page.locator("#actions .clock")).to_have_text("20")


def test_practice_says_that_it_is_not_saved_and_keys_work_after_dialogs(visit, server, tmp_path):
    game = Game.from_hands(HANDS)
    game.play("3")
    write_records(path := tmp_path / "game.jsonl", [game])
    page = visit()
    open_file(page, path)
    press(page, "Play on from here")
    expect(page.locator("#scores")).to_contain_text("not saved")

    page.keyboard.press("ArrowLeft")
    ring = page.locator("#hand .card:focus-visible").evaluate("""(card) => {
        const { outlineWidth, outlineOffset } = getComputedStyle(card);
        return [parseFloat(outlineWidth), parseFloat(outlineOffset)];
    }""")
    assert ring[0] >= 3 and sum(ring) <= 0  # within the card, where no neighbour hides its left side
    page.keyboard.press("Space")
    expect(page.locator(PICKED)).to_have_count(1)
    page.focus("#table .open-settings")
    page.keyboard.press("Enter")
    with page.expect_file_chooser() as chooser:
        press(page, "My games")
        press(page, "Open a record file")
    chooser.value.set_files(path)
    for dialog in ("#review", "#games"):
        expect(page.locator(dialog)).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.locator(f"{dialog}:is([open], :focus-within)")).to_have_count(0)
    expect(page.locator("button:focus")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.locator("#hand .card")).to_have_count(19)
    play_out(page)
    expect(page.locator("#ending")).to_contain_text("This game is not saved")
