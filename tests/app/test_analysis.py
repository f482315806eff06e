import csv
import json
import shutil

import pytest
from PIL import Image

from ddz_env import Game, write_records
from support import DATA, finished_game

POSITION = ("--hand", "344566789TJQKA22B", "--role", "farmer_down", "--moves", "33")
STRONG = "QQQKKKKAAAA2222BR"
RECORDS = DATA / "records-v1.jsonl"


def test_solve(printed):
    assert "The landlord wins" in printed("solve", "55688JJQ", "4499B")
    result = json.loads(printed("solve", "3455KK", "345522", "--json"))
    assert (result["wins"], result["winning_moves"]) == (True, ["4", "5"])
    lost = json.loads(printed("solve", "34", "5", "6", "--landlord", 2, "--to-beat", "K", "--json"))
    assert lost["wins"] is False and lost["line"][0] == {"seat": 0, "move": "pass"}


def test_solve_names_its_rules(printed):
    puzzle = ("solve", "QJJ0988744", "RBAA97633")
    assert printed(*puzzle).startswith("The landlord wins under rlcard rules.")
    assert printed(*puzzle, "--rules", "classic").startswith("The farmer wins under classic rules.")
    result = json.loads(printed(*puzzle, "--json"))
    assert (result["rules"], result["winning_moves"]) == ("rlcard", ["44"])
    make = ("solve", "--make", "--grade", "easy", "--count", 1)
    assert "rlcard" in printed(*make) and json.loads(printed(*make, "--json"))["rules"] == "rlcard"


def test_a_solved_ending_is_shown_without_intervals(printed, tmp_path):
    game = Game.from_position(["446889TT2", "33556JKAA"])
    game.play("44")
    write_records(tmp_path / "ending.jsonl", [game])
    text = printed("analyse", tmp_path / "ending.jsonl")
    assert "100% !" in text and "±" not in text and "44 wins 0%, and 6 would win 100%" in text


def test_solve_says_unknown(printed):
    hands = Game.deal(3, bidding=False).hands
    assert printed("solve", *hands, "--seconds", 1e-6).startswith("Unknown")
    assert json.loads(printed("solve", *hands, "--seconds", 1e-6, "--json"))["wins"] is None


def test_a_made_puzzle_solves_to_its_answer(printed):
    puzzle = json.loads(printed("solve", "--make", "--grade", "easy", "--count", 1, "--json"))
    assert (
        json.loads(printed("solve", *puzzle["hands"], "--json"))["winning_moves"] == puzzle["winning_moves"]
    )


def test_advice_with_search(printed):
    result = json.loads(printed("advise", *POSITION, "--search", "--deals", 24, "--top", 3, "--json"))
    assert len(result["moves"]) == 3 and result["win_chance"] == result["moves"][0]["win_chance"]
    assert all(move["win_chance_ci"] > 0 and move["score_ci"] > 0 for move in result["moves"])
    assert "expected points" in printed("advise", *POSITION, "--search", "--deals", 8)


def test_advice_with_search_in_a_hosts_auction(printed):
    flags = ("advise", "--hand", STRONG, "--stake", 2, "--allowed", "pass", "grab", "--search", "--deals", 24)
    grab, passing = json.loads(printed(*flags, "--json"))["moves"]
    assert (grab["move"], grab["index"]) == ("grab", 1) and grab["score"] > 4 and grab["score_ci"] > 0
    assert passing["loses_points"] and passing["mistake"] and not passing["loses_chances"]
    assert "points lost" in (text := printed(*flags)) and "chance lost" not in text


def test_bids_are_analysed_from_a_record_and_from_ones_own_hand(printed, tmp_path):
    game = Game.from_hands([STRONG, "333444556678899TT", "3455667778899TTJJ"])
    for move in ("pass", "bid 1", "pass", "333444", "pass", "AAAA"):
        game.play(move)
    write_records(path := tmp_path / "game.jsonl", [game])
    flags = ("--role", "farmer_up", "--deals", 12)
    assert f"In the auction, seat 0 holding {STRONG}: pass is worth" in printed("analyse", path, *flags)
    game.unchosen = {0}
    write_records(tmp_path / "timed-out.jsonl", [game])
    text = printed("analyse", tmp_path / "timed-out.jsonl", *flags)
    assert "In the auction" not in text and "auto-play took them: 1" in text

    typed = ("analyse", "--hand", STRONG, "--bids", 0, 1, 0, "--moves", "333444", "pass", "AAAA", *flags)
    (own,) = json.loads(printed(*typed, "--bottom", game.bottom, "--json"))["games"]
    (recorded,) = json.loads(printed("analyse", path, *flags, "--json"))["games"]
    assert own["bids"] == recorded["bids"] and [bid["move"] for bid in own["bids"]] == ["pass"]
    assert "give --bottom" in printed(*typed)


def test_a_wasted_bomb_costs_points_in_a_game_that_is_lost(printed, tmp_path):
    game = Game.from_position(["345555", "2"], to_beat="A", rules="four_kickers=none")
    game.play("5555")
    write_records(path := tmp_path / "game.jsonl", [game])
    text = printed("analyse", path)
    assert "already lost, but 5555 is worth -2.00 points, and pass would be worth -1.00" in text
    (decision,) = json.loads(printed("analyse", path, "--json"))["games"][0]["decisions"]
    assert (decision["decided"], decision["cost"], decision["score_cost"]) == ("lost", 0, 1)


def test_a_record_and_ones_own_hand_give_the_same_analysis(printed, tmp_path):
    game, flags = finished_game(5, bidding=False), ("--role", "farmer_up", "--deals", 8, "--json")
    write_records(tmp_path / "game.jsonl", [game])
    (recorded,) = json.loads(printed("analyse", tmp_path / "game.jsonl", *flags))["games"]
    log = ",".join(str(move) for _, move in game.history)
    for hand in (Game.deal(5, bidding=False).hands[2], game.hands[2]):
        (typed,) = json.loads(
            printed("analyse", "--hand", hand, "--moves", log, "--bottom", game.bottom, *flags)
        )["games"]
        assert typed == recorded
    choices = [view for view, _ in game.decisions() if view.seat == 2 and len(view.legal_moves()) > 1]
    assert [each["hand"] for each in recorded["decisions"]] == [view.hand for view in choices]


def test_analyse_takes_the_reading_that_fits_the_hand_and_the_role(printed, refused):
    def played(*flags):
        (game,) = json.loads(printed("analyse", *flags, "--deals", 1, "--json"))["games"]
        return [decision["move"] for decision in game["decisions"]]

    farmer = ("--hand", "4477789TJQKKAA22B", "--role", "farmer_down")
    assert played(*farmer, "--moves", "33,44,55") == ["44"]
    assert played(*farmer, "--bids", 0, 2, 0, "--moves", "33,44,55") == ["44"]
    landlord = ("--hand", "3334455667789TJQKA2R")
    assert played(*landlord, "--moves", "334455") == ["334455"]
    error = refused("analyse", *landlord, "--role", "landlord", "--moves", "33,44,55")
    assert error.endswith("--moves 334455; or --moves 33 44 55")


def test_the_plot_replaces_nothing_unasked(printed, refused, tmp_path):
    plot = tmp_path / "chances.png"
    args = ("analyse", RECORDS, "--role", "landlord", "--deals", 4, "--plot", plot)
    assert "--game" in refused(*args)
    assert "Mistakes" in printed(*args, "--game", 1)
    assert Image.open(plot).width > 500
    assert plot.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    (game,) = json.loads(printed(*args, "--game", 1, "--json", "--overwrite"))["games"]
    with plot.with_suffix(".csv").open(newline="") as file:
        drawn = [(int(row["turn"]), float(row["win_chance"])) for row in csv.DictReader(file)]
    assert drawn == [(each["turn"], each["win_chance"]) for each in game["decisions"]] != []
    for name in ("chances.png", "chances.pdf", "chances.csv"):
        assert f"{name} exists" in refused(*args, "--game", 1)
        (tmp_path / name).unlink()


def test_the_plot_replaces_no_input(refused, tmp_path):
    records = shutil.copy(RECORDS, tmp_path / "records.png")
    policy = shutil.copy(DATA / "run-v1" / "policy.safetensors", tmp_path / "policy.png")
    rules = shutil.copy(DATA / "rules-v1.toml", tmp_path / "rules.png")
    for plot, args in (
        (records, [records, "--game", 1]),
        (policy, [RECORDS, "--game", 1, "--agent", f"search:{policy}"]),
        (rules, [*POSITION, "44", "--rules", rules]),
    ):
        before = plot.read_bytes()
        assert "an input" in refused("analyse", *args, "--deals", 1, "--plot", plot, "--overwrite")
        assert plot.read_bytes() == before


@pytest.mark.parametrize(
    ("args", "flag"),
    [
        (["advise", *POSITION], ["--deals", 240]),
        (["advise", *POSITION, "--search"], ["--agent", "search:500:easy"]),
        (
            ["advise", *POSITION[:2], "--role", "landlord", "--played", "", "--left", 20, 17, 17],
            ["--to-beat-by", "farmer_up"],
        ),
        (["analyse", *POSITION], ["--game", 1]),
        (["analyse", *POSITION], ["--overwrite"]),
        (["analyse", *POSITION, "--json"], ["--worst", 3]),
        *(
            (["solve", "34", "5"], flag)
            for flag in (["--grade", "easy"], ["--count", 3], ["--players", 2], ["--seed", 0])
        ),
        *(
            (["solve", "--make", "--grade", "easy"], flag)
            for flag in (["--seconds", 10], ["--megabytes", 256], ["--landlord", 0], ["--to-beat-by", 1])
        ),
    ],
)
def test_a_flag_that_would_have_no_effect_is_refused(refused, args, flag):
    error = refused(*args, *flag)
    assert "no effect" in error and (flag[0] in error or flag[1] in error)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["solve", "345"], "two or three hands"),
        (["solve", "345", "6Z"], "not a card"),
        (["solve", "34", "5", "--make"], "its own hands"),
        (["analyse"], "give a record file"),
        (["analyse", RECORDS, "--game", 9], "holds 4 games"),
        (["analyse", "--hand", "345", "--role", "landlord", "--moves", "33"], "began with 20"),
        (["advise", *POSITION, "--search", "--deals", 0], "deals"),
    ],
)
def test_refusals(refused, args, cause):
    assert cause in refused(*args)
