import re
import shutil
import signal
import tracemalloc
from itertools import cycle, islice

import numpy as np
import pytest

import ddz_agents
from ddz_agents.features.encoder import Encoder
from ddz_agents.features.sets import FEATURE_SETS
from ddz_agents.learning import recorded_choices
from ddz_agents.learning.calibration import self_play_turns
from ddz_agents.learning.imitation import Imitator
from ddz_agents.learning.recorded_choices import taught_and_held_back
from ddz_agents.policy.storage import read_policy
from ddz_agents.training import imitating
from ddz_app.cli import main
from ddz_env import Game, InputError, Rules, read_records, write_records
from support import DATA, files_in, finished_game
from tiny_runs import tiny_run

SMALL = "--epochs", 1, "--width", 16, "--move-width", 16


def heuristic_game(seed):
    game, teacher = Game.deal(seed), ddz_agents.load("heuristic")
    while not game.is_over:
        game.play(teacher.act(game.view()))
    return game


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "games.jsonl"
    write_records(path, map(heuristic_game, range(1000, 1300)))
    return path


@pytest.fixture(autouse=True)
def short_calibration(monkeypatch):
    monkeypatch.setattr(imitating, "CALIBRATION_GAMES", 20)


@pytest.fixture
def few(records, tmp_path):
    write_records(tmp_path / "few.jsonl", islice(read_records(records), 30))
    return tmp_path / "few.jsonl"


@pytest.fixture(scope="module")
def run(records):
    out = records.parent / "run"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(imitating, "CALIBRATION_GAMES", 2000)
        main(["imitate", str(records), "--out", str(out), "--epochs", "3", "--width", "64"])
    return out


def header_of(run):
    return read_policy(run / "policy.safetensors").header


def test_it_makes_the_teachers_moves_and_bids_in_new_games(run):
    turns = [turn for seed in range(60) for turn in heuristic_game(seed).decisions()]
    for is_bidding, least in ((True, 0.6), (False, 0.8)):
        choices = [turn for turn in turns if turn[0].is_bidding == is_bidding and turn[0].legal_moves()[1:]]
        moves = ddz_agents.load(run).act_batch([view for view, _ in choices])
        assert np.mean([move == made for move, (_, made) in zip(moves, choices, strict=True)]) > least
    assert header_of(run).skills == ("bid",)


def test_it_can_start_from_a_stored_policy(run, few, tmp_path, printed, refused):
    printed("imitate", few, "--init", run, "--epochs", 1, "--out", tmp_path / "tuned")
    printed("imitate", few, "--width", 64, "--epochs", 1, "--out", tmp_path / "fresh")
    turns = [
        turn for seed in range(20) for turn in heuristic_game(seed).decisions() if turn[0].legal_moves()[1:]
    ]
    views, made = zip(*turns, strict=True)
    tuned, fresh = (
        np.mean(np.equal(ddz_agents.load(tmp_path / name).act_batch(views), made))
        for name in ("tuned", "fresh")
    )
    assert tuned > 0.8 > 0.7 > fresh
    header = header_of(tmp_path / "tuned")
    assert (header.width, header.parent.name) == (64, "run")
    assert "is an input" in refused("imitate", few, "--init", run, "--out", run, "--overwrite")


def test_its_chance_of_winning_is_fair(run):
    turns = self_play_turns(ddz_agents.load(run), Encoder(FEATURE_SETS["ddz-2"]), Rules(), 2000, seed=9)
    for rows in (turns.chances < 0.35, turns.chances > 0.65):
        assert rows.mean() > 0.1 and turns.chances[rows].mean() == pytest.approx(
            turns.won[rows].mean(), abs=0.07
        )


def test_the_run_exports_and_starts_a_training_but_does_not_resume(run, tmp_path, printed, refused):
    assert "ddz.weights" in printed("export", run, "--to", "c", "--out", tmp_path / "c")
    before = files_in(run)
    assert f"use --init {run / 'policy.safetensors'}" in refused("train", "--resume", "--out", run)
    assert files_in(run) == before
    tuned = tiny_run(tmp_path / "tuned", init=run)
    assert header_of(tuned).width == 64 and header_of(tuned).parent


def test_the_accuracy_is_that_of_the_saved_policy_on_the_games_held_back(few, tmp_path, printed):
    output = printed("imitate", few, "--out", tmp_path / "run", "--held-back", 0.5, *SMALL)
    with taught_and_held_back(read_records(few), None, 0.5, tmp_path) as (_, held):
        ((made,),) = held.batches(10_000, np.random.default_rng(0))
    views, judged = made.positions.views(), ddz_agents.load(tmp_path / "run").judge(made.positions.views())
    places = np.array([each.argmax() for each in np.split(judged.logits, judged.offsets[1:-1])])
    right = (places + judged.offsets[:-1] == made.rows)[[not view.is_bidding for view in views]]
    assert f"on {held.games} games held back" in output
    assert re.search(rf"card play +{right.mean():.1%} of {len(right)} decisions", output)
    lines, options = [], {"held_back": 0.5, "epochs": 1, "width": 16, "move_width": 16}
    run = ddz_agents.imitate(few, out=tmp_path / "run", overwrite=True, report=lines.append, **options)
    assert lines == output.splitlines()[1:] and ddz_agents.load(run)
    assert run.accuracy["card play"][:2] == (len(right), pytest.approx(right.mean()))


def test_every_choice_comes_once_and_no_deal_is_on_both_sides(monkeypatch, tmp_path):
    monkeypatch.setattr(recorded_choices, "BLOCK_TURNS", 100)
    monkeypatch.setattr(recorded_choices, "POOL_BLOCKS", 3)
    games = [finished_game(seed, rules, False) for seed in range(20) for rules in ("classic", "botzone")]
    with taught_and_held_back(games, None, 0.3, tmp_path) as sides:
        found = [
            [
                (view, made.positions.table[made.positions.legal[row]], result)
                for batch in side.batches(64, np.random.default_rng(0))
                for made in batch
                for view, row, result in zip(made.positions.views(), made.rows, made.results, strict=True)
            ]
            for side in sides
        ]
    wanted = [
        (view, move, np.sign(game.scores[view.seat]))
        for game in games
        for view, move in game.decisions()
        if len(view.legal_moves()) > 1
    ]
    assert len(found[0]) + len(found[1]) == len(wanted) and {*found[0], *found[1]} == set(wanted)
    taught, held = ({view.hand for view, _, _ in side if not view.history} for side in found)
    assert taught and held and not taught & held


def test_memory_does_not_grow_with_the_games(monkeypatch, tmp_path):
    monkeypatch.setattr(recorded_choices, "BLOCK_TURNS", 200)
    monkeypatch.setattr(recorded_choices, "POOL_BLOCKS", 2)
    games = [finished_game(seed) for seed in range(5)]

    def peak(count):
        tracemalloc.start()
        with taught_and_held_back(islice(cycle(games), count), None, 0, tmp_path) as (choices, _):
            assert sum(1 for _ in choices.batches(64, np.random.default_rng(0))) > count / 4
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return most

    peak(5)
    assert peak(160) < 1.5 * peak(20)


def test_it_learns_only_the_words_that_the_records_have(tmp_path, printed):
    write_records(tmp_path / "a.jsonl", [finished_game(seed, bidding=False) for seed in range(5)])
    assert "the heuristic bids for it" in printed("imitate", tmp_path, "--out", tmp_path / "cards", *SMALL)
    write_records(tmp_path / "b.jsonl", [finished_game(seed, "happy") for seed in range(5)])
    printed("imitate", tmp_path, "--out", tmp_path / "words", *SMALL)
    cards, words = header_of(tmp_path / "cards"), header_of(tmp_path / "words")
    assert (cards.skills, cards.features) == ((), "ddz-2")
    assert words.skills == ("call and grab", "double together", "super double")
    assert (words.features, words.rules) == ("ddz-2+auction", ["classic", "happy"])


def test_old_records_positions_and_unfinished_games_are_learned_from(tmp_path, printed):
    endgame, unfinished = Game.from_position(["345", "67"]), finished_game(1)
    endgame.play("3")
    unfinished.undo()
    write_records(tmp_path / "odd.jsonl", [endgame, unfinished])
    shutil.copy(DATA / "records-v1.jsonl", tmp_path)
    output = printed("imitate", tmp_path, "--out", tmp_path / "run", "--held-back", 0, *SMALL)
    assert f"of {len(list(read_records(tmp_path)))} games" in output and "accuracy is not known" in output


def test_one_player_can_be_imitated_without_the_clocks_moves(tmp_path, printed, refused):
    game = finished_game(0)
    game.players = "hard", "Mei", "hard"
    turns = [view for view, _ in game.decisions()]
    own = [number for number, view in enumerate(turns) if view.seat == 1 and len(view.legal_moves()) > 1]
    game.unchosen = {own[-1]}
    write_records(tmp_path / "games.jsonl", [game, finished_game(1)])
    command = "imitate", tmp_path / "games.jsonl", "--out", tmp_path / "run", "--held-back", 0, *SMALL
    assert "the records name 'hard', 'Mei'" in refused(*command, "--player", "Li")
    assert f"Learning {len(own) - 1} decisions of 1 game" in printed(*command, "--player", "mei")


def test_bad_lines_are_named_and_stop_it_unless_they_may_be_skipped(few, tmp_path, refused, capsys):
    lines = few.read_bytes().splitlines(keepends=True)
    few.write_bytes(b"".join([lines[0], b"x" * 200_000 + b"\n", *lines[1:], lines[0][:50]]))
    command = "imitate", few, "--out", tmp_path / "run", "--held-back", 0, *SMALL
    assert "line 2: longer than" in refused(*command)
    assert list(tmp_path.iterdir()) == [few]
    main([*map(str, command), "--skip-bad-lines"])
    output, errors = capsys.readouterr()
    assert re.findall(r"line (\d+):", errors) == ["2", "32"]
    assert "of 30 games." in output and "Bad lines skipped: 2." in output


def test_a_run_is_replaced_only_if_asked_and_then_whole(few, tmp_path, printed, refused):
    out = shutil.copytree(DATA / "run-v1-critic", tmp_path / "run")
    (out / "notes.txt").write_text("mine")
    assert refused("imitate", few, "--out", out).endswith("choose another --out, or add --overwrite")
    for _ in range(2):
        printed("imitate", few, "--out", out, "--overwrite", *SMALL)
    assert {name for name in files_in(out) if "/" not in name} == {
        "config.toml",
        "config-1.toml",  # the released run's, which has no checksum to show that it is unedited
        "policy.safetensors",
        "notes.txt",
    }


def test_a_policy_that_appears_while_it_learns_is_not_replaced(few, tmp_path):
    mine = tmp_path / "run" / "policy.safetensors"
    with pytest.raises(InputError, match="appeared meanwhile"):
        ddz_agents.imitate(
            few, out=mine.parent, epochs=1, width=16, on_progress=lambda _: mine.write_text("mine")
        )
    assert mine.read_text() == "mine" and ddz_agents.load(mine.with_stem("policy-1"))


def test_ctrl_c_saves_what_it_has_learned(few, tmp_path, monkeypatch):
    learn = Imitator.learn_epoch

    def interrupted(*args):
        for done in learn(*args):
            signal.raise_signal(signal.SIGINT)
            yield done

    monkeypatch.setattr(Imitator, "learn_epoch", interrupted)
    with pytest.raises(SystemExit, match="130"):
        main(["imitate", str(few), "--out", str(tmp_path / "run"), "--epochs", "1000"])
    assert 0 < header_of(tmp_path / "run").choices <= 64 and header_of(tmp_path / "run").calibrated


def test_what_cannot_be_learned_from_is_refused(few, tmp_path, refused):
    (tmp_path / "empty.jsonl").touch()
    out = "--out", tmp_path / "run"
    assert "no decision to learn from" in refused("imitate", tmp_path / "empty.jsonl", *out)
    assert "does not exist" in refused("imitate", tmp_path / "none.jsonl", *out)
    assert "--held-back is a share" in refused("imitate", few, *out, "--held-back", 10)
    assert "unknown features" in refused("imitate", few, *out, "--features", "mine.py:f")
    assert "is a file" in refused("imitate", few, "--out", few)
    assert not (tmp_path / "run").exists()
