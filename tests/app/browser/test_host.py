"""The host, the settings and the guests, in a real browser."""

import re

from playwright.sync_api import expect

from browsing import play_out, press, skip_pauses_until, skip_to_the_ending, start, table_of
from ddz_app.web import seating


def test_new_rules_are_put_to_the_guests_and_do_not_follow_them_home(host, join, server):
    friend, table = join("Friend"), table_of(host, server)
    press(friend, "Start")
    expect(host.locator("#seat-right .status")).to_have_text("Ready")
    press(host, "Settings")
    host.select_option("[name=left]", "easy")
    expect(friend.locator("#toast")).to_contain_text("changed the settings")
    press(friend, "Start")
    expect(host.locator("#seat-right .status")).to_have_text("Ready")
    host.select_option("[name=rules]", "botzone")
    expect(friend.locator("#toast")).to_contain_text("changed the rules to Botzone")
    press(host, "Close")
    press(host, "Start")
    expect(friend.locator("#seat-left .status")).to_have_text("Host · Ready")
    assert table.current is None
    press(friend, "Botzone")
    expect(friend.locator("#rules li").filter(has_text="the stake")).to_have_text(
        ["Each bomb, and the rocket, doubles the stake.", re.compile("A spring doubles")]
    )
    press(friend, "Close")

    # The robot keeps its level under a new host, who takes home only what they chose.
    press(host, "Settings")
    press(host, "Leave table")
    press(friend, "Settings")
    friend.select_option("[name=left]", "medium")
    expect(friend.locator(".seat:not(.own) .status")).to_have_text(["Medium", "Easy"])
    press(friend, "Leave table")
    press(friend, "Play now")
    expect(friend.locator("#hand .card")).to_have_count(17)
    game = table_of(friend, server).current.game
    assert (game.rules.name, game.players[1:]) == ("classic", ("hard", "medium"))


def test_a_host_who_is_away_hands_the_settings_on_until_they_return(host, join, monkeypatch):
    monkeypatch.setattr(seating, "SEAT_HELD_SECONDS", 0.3)
    friend, link = join("Friend"), host.url
    start(host, friend)
    press(friend, "Settings")
    expect(friend.locator("#who-sets")).to_have_text("Host is the host, and sets these.")
    expect(friend.locator("[name=rules]")).to_be_disabled()
    host.goto("about:blank")
    expect(friend.locator("#seat-own .status")).to_have_text("Host")
    friend.select_option("[name=rules]", "happy")
    host.goto(link)
    expect(friend.locator("#seat-left .status")).to_have_text("Host")


def test_the_others_may_go_on_without_a_host_who_sits_idle(host, join, server, monkeypatch):
    friend, table = join("Friend"), table_of(host, server)
    press(host, "Settings")
    host.uncheck("[name=countdown]")
    expect(friend.locator("#toast")).to_contain_text("changed the settings")
    press(host, "Close")
    start(host, friend)
    expect(host.locator("#hand .card")).to_have_count(20)
    monkeypatch.setattr(seating, "IDLE_SECONDS", 0.3)
    press(friend, "Auto-play")
    expect(friend.locator("#seat-left .status")).to_have_text("Host · idle")
    expect(host.locator("#warning")).to_contain_text("waiting for your move")
    press(friend, "Go on without Host")
    skip_to_the_ending(friend)
    assert table.finished
    friend.locator("#ending .gold").click()
    press(friend, "Go on without Host")
    expect(friend.locator("#question")).to_contain_text("scores will start again")
    press(friend, "Start")
    expect(friend.locator("#hand .card")).to_have_count(17)
    expect(host.locator("#unseated")).to_contain_text("the others went on without you")
    press(host, "Return to the table")
    expect(host.locator("#seat-own .status")).to_have_text("You are next")


def test_someone_who_comes_in_mid_game_is_not_shown_with_the_robots_cards(host, join):
    start(host)
    late = join("Late")
    expect(host.locator("#seat-right .status")).to_have_text("Next: Late")
    expect(host.locator("#seat-right .name")).to_have_text("Mei")
    expect(late.locator("#seat-own .name")).to_have_text("Mei")
    expect(late.locator("#actions")).to_contain_text("A robot has this hand")
    play_out(host)
    expect(host.locator("#seat-right")).to_have_text("Late")


def test_a_host_who_came_in_mid_game_is_marked(client, visit, server, monkeypatch):
    monkeypatch.setattr(server.lobby.house, "pace", 100)  # The deal's pause outlasts the test.
    table = (first := client()).ask("create", "seated")["table"]
    first.send("ready")
    page = visit(f"{server.url}/#{table}")
    press(page, "Take a seat")
    expect(page.locator("#seat-own .status")).to_have_text("You are next")
    first.send("leave")
    expect(page.locator("#seat-own .status")).to_have_text("You are next · Host")


def test_a_guest_gets_a_fresh_minute_and_the_news_that_a_dead_line_swallowed(
    host, join, client, server, relay, monkeypatch
):
    friend, table = join("Friend", through=relay), table_of(host, server)
    press(friend, "Start")
    (slow := client()).ask("join", "seated", table=table.id, profile={"name": "Slow"})
    press(host, "Start")
    expect(friend.locator("#seat-left .status")).to_have_text("Host · Ready")
    for person in table.seating.seated:  # A minute passes.
        person.asked_at -= seating.IDLE_SECONDS
        person.ready_at = person.ready_at and person.ready_at - seating.IDLE_SECONDS
    slow.send("rename", profile={"name": "Slower"})
    expect(host.locator("#actions")).to_have_text("Go on without Slower")

    relay.swallows = True
    press(host, "Settings")
    host.select_option("[name=rules]", "happy")
    expect(host.locator("#actions")).to_have_text("Waiting for the others…")
    assert not table.idle
    expect(friend.locator("#actions")).to_have_text("Go on without Slower")
    relay.drop()
    relay.swallows = False
    skip_pauses_until(friend, friend.get_by_text("changed the rules to Call and grab").is_visible)

    monkeypatch.setattr(seating, "WARNING_SECONDS", seating.IDLE_SECONDS)
    slow.send("ready")
    expect(friend.locator("#warning")).to_contain_text("Get ready now")
    assert not table.idle
    press(friend, "I am ready")
    expect(friend.locator("#hand .card")).to_have_count(17)
