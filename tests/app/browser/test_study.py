"""My games and the review, in a real browser."""

from playwright.sync_api import expect

from browsing import become_landlord, cards, open_file, play_out, press, skip_pauses_until, table_of
from ddz_app.web import table_limits
from ddz_env import Game, write_records
from ddz_env.rules.deck import cards_of
from serving import eventually
from support import ROOT


def test_a_finished_game_is_listed_for_its_player_alone(visit, server):
    page = visit()
    game = become_landlord(page, server).current.game
    play_out(page)
    key = page.evaluate("JSON.parse(localStorage['ddz.key'])")
    eventually(lambda: server.lobby.house.store.list_games(key, before=10_000)["games"])
    page.goto(server.url)
    press(page, "My games")
    expect(page.locator("#games .record")).to_contain_text(f"won {int(game.scores[0] > 0)} of 1")
    page.locator("#games .list button").click()
    press(page, "Next")
    expect(page.locator("#review .verdict")).to_contain_text("The clock or auto-play made this move.")

    stranger = visit()
    press(stranger, "My games")
    expect(stranger.locator("#games")).to_contain_text("will be listed here")


def test_a_blunder_is_ranked_and_can_be_played_again(visit, server, tmp_path):
    game = Game.from_hands(["33445566778899TTJJQQ", "3456789TJQKKAA22B", "3456789TJQKKAA22R"])
    game.players = ("<img src=x>", "b", "c")
    for move in ("3", "K", "A"):
        game.play(move)
    write_records(path := tmp_path / "game.jsonl", [game])
    page = visit()
    open_file(page, path)
    expect(page.locator("#review .line strong").first).to_have_text("<img src=x>")
    page.locator("#review .mistakes button").first.click()
    expect(page.locator("#review .verdict")).to_contain_text("Better: it wins")
    expect(page.locator("#review .graph i.mistake")).to_have_count(1)
    press(page, "Play on from here")
    expect(page.locator("#scores")).to_contain_text("Practice")
    assert sorted(cards_of(cards(page))) == sorted("33445566778899TTJJQQ")
    (practice,) = table_of(page, server).practices.values()
    assert practice.game.hands[1] == "3456789TJQKKAA22B"


def open_game(page, game, folder):
    write_records(path := folder / "game.jsonl", [game], overwrite=True)
    open_file(page, path)
    expect(page.locator("#review")).to_be_visible(timeout=90_000)


def test_a_failed_analysis_is_tried_again_and_its_mistakes_are_numbered(visit, tmp_path):
    game = Game.from_position(["45KK", "9", "3"])
    for move in ("4", "pass", "pass", "5", "pass"):
        game.play(move)
    game.players = ("hard", "Ann", "hard")
    page, failures = visit(), [lambda route: route.fulfill(status=503), lambda route: route.abort()]
    page.route("**/review/cost", lambda route: failures.pop()(route) if failures else route.continue_())
    open_game(page, game, tmp_path)
    expect(page.locator("#review option")).to_have_text(["Bao (Hard)", "Ann", "Long (Hard)"])
    expect(page.locator("#review option:checked")).to_have_text("Ann")
    expect(page.locator("#review .status")).to_contain_text("Trying again")
    expect(page.locator("#review .to-beat")).to_contain_text("nothing to beat")
    skip_pauses_until(page, lambda: page.locator("#review .mistakes button").count() == 2)
    for number, beaten in ((2, "4"), (5, "5")):
        page.get_by_role("button", name=f"Move {number}: Pass").click()
        expect(page.locator("#review .verdict")).to_contain_text(f"{number}/5 · Ann")
        expect(page.locator("#review .to-beat")).to_contain_text("To beat, from Bao")
        assert cards_of(cards(page, "#review .to-beat .card")) == beaten


def test_the_arrow_keys_step_after_any_click_and_then_return_to_the_table(visit, server, tmp_path):
    game = Game.from_position(["3456789", "K", "A"])
    for move in ("3", "pass", "pass", "4", "pass", "pass", "5"):
        game.play(move)
    page = visit()
    become_landlord(page, server)
    press(page, "Settings")
    open_game(page, game, tmp_path)
    caption = page.locator("#review .verdict p").first
    for shown, before in (
        (2, lambda: None),
        (4, lambda: press(page, "Next")),
        (5, lambda: page.locator("#review .line").first.click()),
        (6, lambda: page.focus("#review select")),
    ):
        before()
        page.keyboard.press("ArrowRight")
        expect(caption).to_contain_text(f"{shown}/7")
    expect(page.locator("#review select")).to_have_value("0")
    press(page, "Close")
    press(page, "Close")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#hand .card").first).to_be_focused()
    page.keyboard.press("Space")
    page.keyboard.press("Enter")
    expect(page.locator("#hand .card")).to_have_count(19)


def test_older_games_are_added_where_the_list_stands(visit, server, monkeypatch):
    monkeypatch.setattr(table_limits, "GAMES_A_PAGE", 20)
    page, game = visit(), Game.from_position(["3", "4", "5"])
    game.play("3")
    expect(page.locator("#solo")).to_be_visible()
    key = page.evaluate("JSON.parse(localStorage['ddz.key'])")
    for _ in range(45):
        server.lobby.house.store.save(game, "classic", {0: key})
    press(page, "My games")
    rows, older = page.locator("#games .list button"), page.get_by_role("button", name="Older games")
    older.click()
    expect(rows).to_have_count(40)
    expect(rows.nth(19)).to_be_in_viewport()
    expect(rows.nth(20)).to_be_in_viewport()
    older.evaluate("button => [button.click(), button.click()]")
    expect(older).to_be_hidden()
    page.wait_for_load_state("networkidle")
    expect(rows).to_have_count(45)


def test_released_records_open_and_other_files_are_explained(visit, tmp_path):
    page = visit()
    page.clock.install()
    open_file(page, ROOT / "tests" / "data" / "records-v1.jsonl")
    page.locator("#games .list button").first.click()
    expect(page.locator("#review .graph")).to_be_visible()
    page.reload()
    press(page, "My games")
    path = tmp_path / "other.jsonl"

    def choose(label, content):
        path.write_bytes(content)
        with page.expect_file_chooser() as chooser:
            press(page, label)
        chooser.value.set_files(path)

    for content, reason in ((b" " * (3 << 20), "2 MB at most"), (b"a,b\n", "Line 1 is not a game record")):
        choose("Open a record file", content)
        expect(page.locator("#games [role=alert]")).to_contain_text(reason)
    page.clock.run_for(60_000)
    expect(page.get_by_text(reason)).to_be_in_viewport()
    for label in ("Close", "中文", "我的对局"):
        press(page, label)
    choose("打开牌谱文件", b"\na,b\n")
    expect(page.locator("#games [role=alert] p")).to_contain_text("第 2 行不是牌谱")
