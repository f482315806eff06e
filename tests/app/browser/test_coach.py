"""The coach in a real browser: points in the review, who was a person, and Arrange."""

import json

from playwright.sync_api import expect

from browsing import TABLE, assert_in_plain_sight, at_each_size, cards, open_file, pick, play_out, press
from ddz_env import Game, write_records
from ddz_env.rules.deck import cards_of

TALL_PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}
STRONG = "QQQKKKKAAAA2222BR"


def open_review(page, game, moves, folder):
    for move in moves:
        game.play(move)
    write_records(path := folder / "game.jsonl", [game], overwrite=True)
    page.reload()
    open_file(page, path)
    expect(page.locator("#review")).to_be_visible(timeout=90_000)


def test_the_review_counts_points_from_the_first_bid_and_fits_a_phone(visit, tmp_path):
    page = visit(**TALL_PHONE)
    verdict, mistakes = page.locator("#review .verdict"), page.locator("#review .mistakes button")
    game = Game.from_hands([STRONG, "333444556678899TT", "3455667778899TTJJ"], rules="happy")
    game.players, game.people, game.unchosen = ("master", "runs/first", "hard"), [0], {9}
    moves = ["call", "grab", "pass", "pass", "pass", "pass", "pass", "333444", "pass", "pass"]
    open_review(page, game, moves, tmp_path)
    expect(page.locator("#review option")).to_have_text(["master", "Mei (runs/first)", "Long (Hard)"])
    expect(page.locator("#review .status")).to_contain_text("Mistakes by points lost", timeout=90_000)
    expect(verdict).to_contain_text("A sound choice. It is worth +")
    expect(mistakes).to_have_count(2)
    for label, advice in (("Move 4: No grab", "Grab"), ("Move 6: No double", "Super ×4")):
        page.get_by_role("button", name=label).tap()
        expect(page.locator('#review [aria-current="true"]')).to_contain_text(label)
        expect(verdict.locator(".differs")).to_contain_text("points, not")
        expect(verdict.locator(".differs .bubble")).to_contain_text(advice)
    parts = "#review :is(button, .line .card, .verdict p)"
    assert_in_plain_sight(page, parts, "review-bid")
    assert page.locator("#review").bounding_box()["height"] > 820
    for _ in range(4):
        press(page, "Next")
    expect(verdict).to_contain_text("The clock or auto-play made this move.")
    assert_in_plain_sight(page, parts, "review-cards")

    game = Game.from_position(["345555", "2"], to_beat="A", rules="four_kickers=none")
    open_review(page, game, ["5555", "pass", "3"], tmp_path)
    expect(verdict).to_contain_text("The game is already lost. Better: −1.0 points, not −2.0", timeout=90_000)
    expect(mistakes).to_have_text(["Move 1: Bomb (−1.0 points)"])
    press(page, "Next")
    press(page, "Next")
    expect(verdict).to_contain_text("The game is already lost. This move gives away no points.")
    expect(verdict.locator(".plus")).to_have_count(0)

    game = Game.deal(0, "two-player", first_bidder=0)
    open_review(page, game, ["call", "grab", "pass"], tmp_path)
    press(page, "Next")
    press(page, "Next")
    expect(page.locator("#review .to-beat")).to_have_text("Handicap 2")


def shown_groups(page):
    opens = page.locator("#hand .card").evaluate_all("all => all.map(card => card.matches('.opens-group'))")
    ranks = (" " * is_first + cards_of([card]) for card, is_first in zip(cards(page), opens, strict=True))
    return "".join(ranks).split()


def test_arrange_groups_the_hand_and_a_saved_game_tells_who_chose_each_move(visit, tmp_path):
    page = visit(**TALL_PHONE)
    game = Game.from_hands(["34456778TTTQQKKAA2BR", "33344555666778889", "999TJJJJQQKKAA222"])
    open_review(page, game, ["4"], tmp_path)
    press(page, "Play on from here")
    expect(page.locator("#hand .card")).to_have_count(20)
    pick(page, "R")
    press(page, "Arrange")
    expect(page.locator("#hand .opens-group")).to_have_count(6)
    assert shown_groups(page) == ["RB", "AAKKQQ", "876543", "TTT4", "2", "7"]
    for _ in at_each_size(page, [(390, 844), (320, 568), (568, 320), (1280, 800)]):
        assert_in_plain_sight(page, f"{TABLE}, #hand .card", "arranged")

    pick(page, "R345678")  # The joker has stayed picked, so this puts it back.
    press(page, "Play")
    expect(page.locator("#hand .opens-group")).to_have_count(5)
    press(page, "Arrange")
    assert shown_groups(page) == ["RB2AAKKQQTTT74"]

    play_out(page)
    press(page, "Review")
    with page.expect_download() as download:
        press(page, "Save")
    record = json.loads(download.value.path().read_text("utf-8"))
    assert (record["people"], record["unchosen"]) == ([0], list(range(3, len(record["moves"]), 3)))
