"""The shoot-out in a real browser."""

from playwright.sync_api import expect

from browsing import PHONE, end_silence, press, reconnect, skip_pauses_until, take_a_moment
from serving import eventually


def await_lines(page, count):
    skip_pauses_until(page, lambda: page.locator("#commentary li").count() == count)


def test_a_whole_shootout(visit, server):
    page = visit(f"{server.url}/penalty", **PHONE)
    page.select_option("[name=opponent]", "pretrained")
    page.check("[name=see_habits]")
    press(page, "Kick off")
    expect(page.locator("#choices")).to_contain_text("they go here")
    kicks = 0
    while page.locator("#choices button").count() == 3:
        take_a_moment(page)
        page.locator("#choices button").nth(kicks % 3).tap()
        kicks += 1
        await_lines(page, 2 + 2 * kicks)
    red, blue = (page.locator(f"#{side} .scored").count() for side in ("red", "blue"))
    assert kicks >= 6 and red + blue + page.locator(".missed").count() == kicks
    expect(page.locator("#prompt")).to_have_text("You win" if red > blue else "You lose")
    expect(page.locator("#verdict")).to_have_text(page.inner_text("#prompt"))
    press(page, "中文")
    expect(page.locator("#commentary li").first).to_contain_text(f"{max(red, blue)}比{min(red, blue)}")


def test_the_match_outlasts_the_settings_and_both_outlast_a_reload(visit, server):
    page = visit(f"{server.url}/penalty")
    page.select_option("[name=side]", "blue")
    press(page, "Kick off")
    press(page, "Left")
    await_lines(page, 4)
    press(page, "Settings")
    press(page, "Back to the match")
    expect(page.locator("#commentary li")).to_have_count(4)
    parts = page.locator("#match :is(h2, .team, #prompt, li)")
    shown = parts.all_text_contents()
    page.reload()
    expect(parts).to_have_text(shown)
    page.goto(server.url)
    page.get_by_role("link", name="Penalty shoot-out").click()
    press(page, "Back to the match")
    expect(parts).to_have_text(shown)
    press(page, "Left")
    await_lines(page, 6)
    expect(page.locator("[name=side]")).to_have_value("blue")


def test_the_heading_waits_for_the_kick_to_be_seen(visit, server):
    page = visit(f"{server.url}/penalty")
    press(page, "Kick off")
    press(page, "Left")
    await_lines(page, 4)
    press(page, "Left")
    expect(page.locator("#commentary li")).to_have_count(5)
    assert page.evaluate("[commentary.children.length, round.textContent]") in (
        [5, "Round 1"],
        [6, "Round 2"],
    )
    await_lines(page, 6)
    expect(page.locator("#round")).to_have_text("Round 2")


def test_a_match_outlasts_a_drop_a_silence_and_a_second_tab(visit, relay):
    page = visit(f"{relay.url}/penalty", reduced_motion="no-preference")
    lines = page.locator("#commentary li")
    press(page, "Kick off")
    press(page, "Left")
    expect(page.locator("#pitch.kicked")).to_be_visible()
    relay.drop()
    reconnect(page)
    await_lines(page, 4)

    relay.swallows = True
    press(page, "Right")
    eventually(lambda: relay.swallowed)
    end_silence(page)
    relay.swallows = False
    await_lines(page, 6)

    (other := page.context.new_page()).goto(page.url)
    press(other, "Left")
    await_lines(other, 8)
    press(page, "Right")  # that kick is taken, so it catches up
    await_lines(page, 8)
    expect(lines).to_have_text(other.locator("#commentary li").all_inner_texts())
    expect(page.locator("#choices button").first).to_be_enabled()


def test_a_match_that_the_server_has_lost_is_explained(visit, server):
    page = visit(f"{server.url}/penalty#gone")
    expect(page.locator("#toast")).to_contain_text("no longer has that match")
    press(page, "Kick off")
    expect(page.locator("#commentary li")).to_have_count(2)
