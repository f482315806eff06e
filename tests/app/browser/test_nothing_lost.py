"""Leaving, a reload or a short loss of signal costs a player nothing, in a real browser."""

import threading

from playwright.sync_api import expect

from browsing import become_landlord, cards, play_out, press, skip_pauses_until, table_of
from ddz_app.web import seating
from ddz_env import Game, InputError, read_records
from serving import eventually, running_server, start_tables_from

OUT_IN_ONE = ["33445566778899TTJJQQ", "3456789TJQKKAA22B", "3456789TJQKKAA22R"]


def test_a_held_seat_is_offered_and_a_game_that_was_left_joins_the_open_list(visit, server, monkeypatch):
    page, may_save, save = visit(), threading.Event(), server.lobby.house.store.save
    monkeypatch.setattr(server.lobby.house.store, "save", lambda *args: may_save.wait(20) and save(*args))
    game = become_landlord(page, server).current.game
    hand = cards(page)
    page.goto(server.url)
    press(page, "Return to the table")
    expect(page.locator("#hand .card")).to_have_count(20)
    assert cards(page) == hand
    for label in ("Settings", "Leave table", "Leave table", "My games"):
        press(page, label)
    expect(page.locator("#games")).to_contain_text("will be listed here")
    may_save.set()
    skip_pauses_until(page, page.locator("#games .list button").count)
    expect(page.locator("#games .record")).to_contain_text(f"won {int(game.scores[0] > 0)} of 1")
    page.reload()
    expect(page.locator("#solo")).to_be_visible()
    expect(page.locator("#way-back")).to_be_hidden()


def test_a_server_that_stops_saves_its_unfinished_games(visit, server):
    with running_server(server.records) as stopping:
        page = visit(stopping.url)
        press(page, "Play now")
        expect(page.locator("#hand .card")).to_have_count(17)
        hands, key = table_of(page, stopping).current.game.hands, page.evaluate("localStorage['ddz.key']")
    page = visit()  # The server that still runs has the same folder of records.
    page.evaluate("key => localStorage['ddz.key'] = key", key)
    page.reload()
    press(page, "My games")
    expect(page.locator("#games .list button")).to_contain_text("Unfinished · Classic")
    expect(page.locator("#games .record")).to_be_empty()
    page.locator("#games .list button").click()
    expect(page.locator("#games [role=alert]")).to_contain_text("has a deal but no bids or moves")
    assert hands in [game.hands for game in read_records(server.records)]


def test_an_unsaved_game_and_a_newcomer_from_the_line(visit, client, server, monkeypatch):
    page, guests, has_ended = visit(), [client(), client()], threading.Event()

    def disk_is_full(*_):
        has_ended.wait(20)
        raise InputError("no space left")

    monkeypatch.setattr(server.lobby.house.store, "save", disk_is_full)
    start_tables_from(monkeypatch, Game.from_hands(OUT_IN_ONE))
    press(page, "With friends")
    press(page, "Close")
    table = table_of(page, server)
    for guest in guests:
        guest.ask("join", "seated", table=table.id)
        guest.send("ready")
    press(page, "Start")
    for guest in guests:
        guest.game_when(lambda game: True)
        guest.send("auto", on=True)
    play_out(page)
    has_ended.set()
    expect(page.locator("#ending .unsaved")).to_contain_text("could not be saved")

    waiter = visit(f"{server.url}/#{table.id}")
    press(waiter, "Take a seat")
    expect(waiter.locator("#welcome :is(a, button):visible")).to_have_text(["Stop waiting", "中文"])
    waiter.fill("[name=nickname]", "Waiter")
    eventually(lambda: table.seating.waiting[0].profile.name)

    for label in ("Play again", "Settings"):
        press(page, label)
    page.locator("#guests button").first.evaluate("button => [button.click(), button.click()]")
    expect(page.locator("#guests span")).to_have_text(["Waiter", "Player 3"])
    expect(page.locator("#toast")).to_contain_text("The players have changed, so everybody's scores")
    page.uncheck("[name=countdown]")  # Once this has arrived, so has the second tap.
    expect(waiter.locator("#toast")).to_contain_text("changed the settings")
    expect(waiter.locator("#actions button")).to_have_text(["Start"])
    expect(waiter.locator("#ending")).to_be_hidden()


def test_a_setting_changed_offline_takes_effect_on_reconnecting(visit, server, relay):
    page = visit(relay.url)
    table = become_landlord(page, server)
    press(page, "Settings")
    relay.swallows = True
    page.select_option("[name=rules]", "happy")  # before the page knows that it is offline
    relay.drop()
    expect(page.locator("#toast")).to_contain_text("Reconnecting")
    page.uncheck("[name=countdown]")
    relay.swallows = False
    relay.drop()
    skip_pauses_until(page, lambda: not page.locator(".clock").count())
    assert (table.settings.rules, table.settings.countdown) == ("happy", False)
    expect(page.locator("[name=rules]")).to_have_value("happy")


def test_a_reload_keeps_ready_and_a_place_in_line(host, join, client, server, monkeypatch):
    table, guests, behind = table_of(host, server), [client(), client()], client()
    for guest in guests:
        guest.ask("join", "seated", table=table.id)
    waiter = join("Waiter")
    expect(waiter.locator("#queue")).to_contain_text("number 1 in line")
    assert behind.ask("join", "waiting", table=table.id, wait=True)["place"] == 2
    press(host, "Start")
    expect(host.locator("#seat-own .status")).to_contain_text("Ready")
    for page in (host, waiter):
        page.reload()
    expect(waiter.locator("#queue")).to_contain_text("number 1 in line")
    expect(host.locator("#actions")).to_have_text("Waiting for the others…")
    for guest in guests:
        guest.send("ready")
    expect(host.locator("#hand .card")).to_have_count(17)

    monkeypatch.setattr(seating, "SEAT_HELD_SECONDS", 0.3)
    waiter.close()
    behind.until("waiting", lambda message: message["place"] == 1)


def test_whoever_lost_a_seat_or_a_table_is_told_what_to_do(host, join, server):
    friend = join("Friend")
    expect(friend.locator("#table")).to_be_visible()
    friend.goto("about:blank")
    expect(host.locator("#seat-right .status")).to_have_text("away")
    press(host, "Settings")
    press(host, "Free the seat")
    expect(host.locator("#toast")).to_contain_text("free again")
    friend.goto(host.url)
    expect(friend.locator("#question")).to_contain_text("freed while you were away. You have a new seat")

    del server.lobby.tables[table_of(host, server).id]  # as a restart does
    friend.reload()
    expect(friend.locator("#unseated")).to_contain_text("restarted. Start a new one here")
    press(friend, "中文")
    expect(friend.locator("#unseated")).to_contain_text("服务器重启过")
    press(friend, "开始游戏")
    expect(friend.locator("#hand .card")).to_have_count(17)
