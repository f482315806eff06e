"""The table in a real browser."""

import re

from playwright.sync_api import expect

from browsing import (
    CORNER,
    PHONE,
    PICKED,
    become_landlord,
    cards,
    play_out,
    press,
    skip_to_the_ending,
    table_of,
    take_a_moment,
)
from ddz_env.rules.deck import cards_of, take_cards
from serving import eventually


def test_a_whole_game_by_clicking_then_its_review(visit, server):
    page = visit()
    table = become_landlord(page, server)
    game, advisor = table.current.game, server.lobby.house.advisor.agent
    assert cards(page) == sorted(cards(page), reverse=True) and page.locator("#bottom .back").count() == 0
    while not game.is_over:
        ply = table.current.ply
        expect(page.locator("#actions")).to_have_attribute("data-key", re.compile(f"true,{ply},"))
        move = advisor.act(game.view())
        for card in take_cards(move.cards, cards(page)):
            page.click(f'#hand [data-card="{card}"]', position=CORNER)
        press(page, "Play" if move.cards else "Pass")
        eventually(lambda ply=ply: game.is_over or table.current.ply == ply + 3)

    skip_to_the_ending(page)
    expect(page.locator("#ending h2")).to_have_text("You win" if game.scores[0] > 0 else "You lose")
    assert sorted(cards_of(cards(page, "#ending .card"))) == sorted("".join(game.hands))
    press(page, "Review")
    expect(page.locator("#review .line .card")).to_have_count(51)
    press(page, "Next")
    expect(page.locator("#review .line .card")).to_have_count(54)
    page.keyboard.press("Escape")
    page.locator("#ending .gold").click()
    expect(page.locator("#bottom .back")).to_have_count(3)
    expect(page.locator("#scores")).to_contain_text(f"{game.scores[0]:+}")


def test_a_drag_picks_cards_and_a_refusal_keeps_them(visit, server):
    page = visit()
    table = become_landlord(page, server)
    hand, faces = cards(page), page.locator("#hand .card")
    faces.nth(1).hover(position=CORNER)
    page.mouse.down()
    faces.nth(19).hover(position=CORNER)
    page.mouse.up()
    assert cards(page, PICKED) == hand[1:]
    press(page, "Play")
    expect(page.locator("#toast")).to_contain_text("do not form a move")
    assert cards(page, PICKED) == hand[1:]

    # The clock leads the lowest card, the others take their turns, and the selection is still there.
    ply, server.lobby.house.turn_seconds = table.current.ply, 1
    try:
        press(page, "Settings")
        page.uncheck("[name=countdown]")
        expect(page.locator(".clock")).to_have_count(0)
        page.check("[name=countdown]")
        expect(page.locator("#actions .clock")).to_have_text(re.compile("[01]"))
    finally:
        server.lobby.house.turn_seconds = 120
    eventually(lambda: table.current.ply == ply + 3)
    expect(faces).to_have_count(19)
    assert table.current.game.history[0][1].cards == cards_of(hand[-1:])
    assert cards(page, PICKED) == [card for card in hand[1:] if card in cards(page)]


def test_keys_hints_and_auto_play(visit, server):
    page = visit()
    table = become_landlord(page, server)
    ranked = server.lobby.house.advisor.agent.rank(table.current.game.view())
    for move, _ in ranked[:2]:
        page.keyboard.press("h")
        eventually(lambda move=move: cards_of(cards(page, PICKED)) == move.cards)
    server.lobby.house.pace = 1
    try:
        for key in ("Escape", "ArrowLeft", "Space", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#hand .card")).to_have_count(19)
        press(page, "Auto-play")
        press(page, "Take back control")
        expect(page.locator("#auto")).to_have_attribute("aria-pressed", "false")
    finally:
        server.lobby.house.pace = 0


def test_two_people_and_a_reload(visit, server):
    host = visit()
    host.fill("[name=nickname]", "<img src=x>")
    press(host, "With friends")
    expect(host.locator("#link")).to_have_value(re.compile("#."))
    friend = visit(host.input_value("#link"), locale="zh-CN", **PHONE)
    press(friend, "入座")
    expect(friend.locator("#seat-left .name")).to_have_text("<img src=x>")
    press(host, "Close")
    press(host, "Start")
    press(friend, "开始")
    expect(friend.locator("#hand .card")).to_have_count(17)
    hand = cards(friend)
    assert not set(hand) & set(cards(host))

    friend.reload()
    expect(friend.locator("#hand .card")).to_have_count(17)
    assert cards(friend) == hand
    friend.locator("#hand .card").first.tap(position=CORNER)
    assert cards(friend, PICKED) == hand[:1]
    press(host, "Bid 2")
    expect(friend.locator("#actions button")).to_have_text(["不叫", "提示", "3分"])
    press(friend, "3分")
    expect(host.locator("#seat-right .badge")).to_have_text("Landlord")


def test_the_second_tap_of_a_double_tap_presses_no_new_button(visit, server):
    page = visit()
    table = become_landlord(page, server)
    play_out(page)
    press(page, "Close")
    take_a_moment(page)
    page.evaluate("""() => {
        const tap = (button) => button.dispatchEvent(new MouseEvent("click", { detail: 1, bubbles: true }));
        tap(document.querySelector("#actions button"));  // Results, which opens the ending
        tap(document.querySelector("#ending .gold"));  // Play again
    }""")
    press(page, "Review")
    expect(page.locator("#review")).to_be_visible()
    assert table.current.deal == 1


def test_enter_plays_the_hint_after_a_button_was_used(visit, server):
    page = visit()
    table = become_landlord(page, server)
    game = table.current.game
    best = server.lobby.house.advisor.agent.rank(game.view())[0][0]
    press(page, "Card counter")
    page.keyboard.press("h")
    expect(page.locator(PICKED)).to_have_count(len(best.cards))
    page.keyboard.press("Enter")
    assert eventually(lambda: game.history)[0][1] == best
    expect(page.locator("#counter")).to_be_hidden()


def test_a_late_tap_shows_no_code(visit, server):
    page = visit()
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda text: frames.append(text)))
    become_landlord(page, server)
    play_out(page)
    page.evaluate("for (const _ of [1, 2]) document.querySelector('#ending .gold').click()")
    eventually(lambda: page.wait_for_timeout(20) or any("wrong_phase" in frame for frame in frames))
    assert page.locator("#toast").count() == 0


def test_call_grab_and_double_by_touch_with_settings_that_last(visit, server):
    page = visit(**PHONE)
    press(page, "Settings")
    page.select_option("[name=rules]", label="Call and grab")
    page.select_option("[name=left]", label="Easy")
    expect(page.locator("#settings")).to_contain_text("A beginner")
    page.reload()
    press(page, "Play now")
    press(page, "Hint")
    expect(page.locator("#toast")).to_contain_text("The hint:")
    press(page, "Call")
    game = table_of(page, server).current.game
    assert game.rules.name == "happy" and game.players[1:] == ("hard", "easy")
    expect(page.locator("#actions")).to_contain_text(re.compile("No grab|No double"))
    if game.phase == "bidding":
        press(page, "Grab")
    press(page, "Super ×4")
    expect(page.locator("#seat-own .badge")).to_have_text("Landlord ×4")
    expect(page.locator("#seat-left .status")).to_contain_text(f"±{game.stakes[2]}")
    page.locator("#hand .card").first.tap(position=CORNER)
    press(page, "Clear")
    expect(page.locator(PICKED)).to_have_count(0)
    press(page, "Call and grab")
    expect(page.locator("#rules")).to_contain_text("Each grab doubles the stake")
