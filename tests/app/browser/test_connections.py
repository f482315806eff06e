"""Friends who come and go, and networks that delay, drop and swallow, in a real browser."""

from playwright.sync_api import expect

from browsing import (
    become_landlord,
    cards,
    play_out,
    press,
    reconnect,
    skip_pauses_until,
    start,
    table_of,
)
from ddz_app.web import seating
from serving import eventually


def test_a_fourth_waits_and_gets_the_seat_of_one_who_closed_the_tab(host, join, monkeypatch):
    monkeypatch.setattr(seating, "SEAT_HELD_SECONDS", 0.3)
    second, third = join("Second"), join("Third")
    expect(third.locator("#table")).to_be_visible()
    fourth = join("Fourth")
    expect(fourth.locator("#queue")).to_contain_text("number 1 in line")
    assert fourth.url == host.url
    second.close()
    expect(fourth.locator("#seat-own .name")).to_have_text("Fourth")

    press(fourth, "Settings")
    expect(fourth.locator("[name=first_bidder] option").first).to_have_text("The host")
    press(host, "Settings")
    host.locator("#guests .row", has_text="Third").get_by_role("button").click()
    expect(third.locator("#unseated")).to_contain_text("The host has freed your seat.")


def test_a_double_tap_on_a_slow_link_takes_one_seat(visit, host, server, relay):
    page = visit(host.url.replace(server.url, relay.url))
    expect(page.locator("#solo")).to_be_visible()
    relay.delay, sockets = 0.2, []
    page.on("websocket", lambda socket: sockets.append(socket))
    page.dblclick("#solo")
    expect(page.locator("#table")).to_be_visible()
    assert len(sockets) == 1 and len(table_of(host, server).seating.seated) == 2


def test_silence_brings_a_notice_and_auto_play_and_then_the_seat_back(host, join, server, relay):
    friend = join("Friend", through=relay)
    start(host, friend)
    game = table_of(host, server).current.game
    expect(friend.locator("#hand .card")).to_have_count(17)
    relay.swallows = True
    host.keyboard.press("h")
    expect(host.locator('#hand [aria-pressed="true"]').first).to_be_visible()
    press(host, "Play")
    expect(friend.locator("#toast")).to_contain_text("Reconnecting")
    expect(host.locator("#seat-right .status")).to_have_text("away")
    eventually(lambda: len(game.history) == 3)  # the countdown is two minutes
    relay.swallows = False
    relay.drop()
    skip_pauses_until(friend, friend.locator("#toast").is_hidden)
    expect(friend.locator("#hand .card")).to_have_count(len(game.hands[1]))
    expect(host.locator("#seat-right .status")).to_have_text("")


def test_a_dropped_connection_comes_back_to_the_same_hand(visit, server, relay):
    page = visit(relay.url)
    become_landlord(page, server)
    hand = cards(page)
    relay.drop()
    reconnect(page)
    assert cards(page) == hand


def test_a_reload_between_games_returns_to_the_result(host, join, server):
    friend = join("Friend")
    start(host, friend)
    play_out(host, friend)
    host.locator("#ending .gold").click()
    expect(friend.locator("#seat-left .status")).to_have_text("Host · Ready")
    friend.reload()
    expect(friend.locator("#ending")).to_be_visible()
    assert table_of(host, server).current.deal == 1


def test_leaving_asks_first_and_the_result_names_those_who_played(host, join):
    friend = join("Friend")
    start(host, friend)
    press(friend, "Settings")
    press(friend, "Leave table")
    expect(friend.locator("#question")).to_contain_text("The game is not over")
    press(friend, "Leave table")
    expect(host.locator("#toast")).to_have_text("Friend has left the table.")
    expect(join("Late").locator("#actions")).to_contain_text("next game")
    play_out(host)
    expect(host.locator("#ending .result strong")).to_have_text(["Host", "Friend", "Long"])


def test_leaving_works_offline(visit, server, relay):
    page = visit(relay.url)
    become_landlord(page, server)
    relay.swallows = True
    for label in ("Settings", "Leave table", "Leave table"):
        press(page, label)
    expect(page.locator("#solo")).to_have_text("Play now")


def test_the_page_asks_for_its_options_until_it_has_them(visit, server):
    page = visit()
    page.route("**/options", lambda route: route.abort(), times=1)
    page.reload()
    expect(page.locator("#toast")).to_contain_text("Trying again")
    skip_pauses_until(page, page.locator("#solo").is_visible)
