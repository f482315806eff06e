"""House rules for kickers, on the page."""

from playwright.sync_api import expect

from browsing import cards, open_file, press
from ddz_env import Game, write_records
from ddz_env.rules.deck import CARD_NAMES
from serving import running_server


def test_the_rules_in_force_say_what_may_be_carried(visit, tmp_path):
    with running_server(tmp_path, rules=[typed := "triple_kickers=pairs,four_kickers=none"]) as server:
        page = visit(server.url)
        expect(page.locator("[name=rules] option").first).to_have_text(f"House rules ({typed})")
        press(page, "Play now")
        expect(page.locator("#rules-in-force")).to_have_text("House rules")
        page.locator("#rules-in-force").click()
        expect(page.locator("#rules")).to_contain_text("Triples and planes may carry pairs, but no singles.")
        expect(page.locator("#rules")).to_contain_text("A four carries nothing.")
        expect(page.locator("#rules")).not_to_contain_text("jokers")


def test_a_body_lies_before_kickers_that_have_more_copies(visit, tmp_path):
    game = Game.from_position(["333444KKKK", "5", "6"], rules="fours_as_kickers=true")
    game.play("333444KKKK")
    write_records(path := tmp_path / "game.jsonl", [game])
    page = visit()
    open_file(page, path)
    expect(page.locator("#review .verdict .card")).to_have_count(14, timeout=90_000)
    shown = "".join(CARD_NAMES[card] for card in cards(page, "#review .verdict .card"))
    assert shown == "444333KKKK" + "KKKK"  # The coach's better move is the bomb.
