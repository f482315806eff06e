"""Playing on from a review, in a real browser."""

from playwright.sync_api import expect

from browsing import (
    CRAMPED,
    TABLE,
    assert_in_plain_sight,
    at_each_size,
    cards,
    play_out,
    press,
    skip_to_the_ending,
    table_of,
)
from ddz_env import Game
from serving import play_out as play_out_for
from serving import practise, start_tables_from


def test_practice_leads_back_to_the_table_its_scores_and_its_game(visit, client, server, monkeypatch):
    page, friend = visit(viewport={"width": 320, "height": 568}), client()
    press(page, "With friends")
    press(page, "Close")
    table = table_of(page, server)
    friend.ask("join", "seated", table=table.id, profile={"name": "Friend"})
    with monkeypatch.context() as patch:
        start_tables_from(patch, Game.deal(0, "wild", bidding=False))
        friend.send("ready")
        press(page, "Start")
        friend.game_when(lambda game: True)
        press(page, "Auto-play")
        play_out_for(friend)
    skip_to_the_ending(page)
    scores = page.locator("#scores b").all_inner_texts()
    for label in ("Review", "Next", "Play on from here"):
        press(page, label)
    friend.until("state", lambda state: state["players"][0]["practising"])
    page.reload()
    expect(page.locator("#scores")).to_contain_text("not saved")
    for _ in at_each_size(page, [(320, 568), (390, 664), (568, 320)]):
        assert_in_plain_sight(page, TABLE, "practice")
        assert page.evaluate(CRAMPED, "#rules-in-force, #come-back, .on-show, .tool") == []
    play_out(page)
    press(page, "Review")
    expect(page.locator("#review .verdict")).to_contain_text("The clock or auto-play made this move.")
    press(page, "Close")
    press(page, "Play again")
    expect(page.locator("#scores b")).to_have_text(scores)
    expect(page.locator("#seat-right .name")).to_have_text("Friend")

    # The friend practises, and then leaves in the middle of the next game, which waits during more practice.
    practise(friend, Game.deal(0, first_bidder=0))
    expect(page.locator("#seat-right .status")).to_contain_text("practising")
    friend.send("ready")
    expect(page.locator("#actions")).to_contain_text("Bid 3")
    friend.send("leave")
    expect(page.locator("#toast")).to_contain_text("has left")
    hand = cards(page)
    for label in ("Settings", "My games"):
        press(page, label)
    page.locator("#games .list button").click()
    press(page, "Play on from here")
    expect(page.locator("#question")).to_contain_text("It waits for you")
    press(page, "Play on from here")
    expect(page.locator("#scores")).to_contain_text("not saved")
    press(page, "Back to table")
    expect(page.locator("#actions .clock")).to_be_visible()
    assert cards(page) == hand and table.current.ply == 1
