"""`ddz export`, and its program for Botzone."""

import json
import shutil
import subprocess

import pytest

from ddz_agents.bridges.botzone import BotzoneProgram
from ddz_agents.files.tensor_file import tensor_file
from ddz_env import Game, View
from exporting import exported, output_of
from runtime import random_policy
from support import DATA, ROOT, needs


def test_an_export_replaces_nothing_unasked(printed, refused, tmp_path):
    args = ("--to", "c", "--out", tmp_path)
    assert "ddz.weights" in printed("export", "easy", *args) and printed("export", "easy", *args)
    before = (tmp_path / "ddz.weights").read_bytes()
    assert "--overwrite" in refused("export", DATA / "run-v1", *args)
    assert (tmp_path / "ddz.weights").read_bytes() == before
    printed("export", DATA / "run-v1", *args, "--overwrite")
    assert (tmp_path / "ddz.weights").read_bytes() != before
    for spec in ("master", "heuristic", "search:easy"):
        assert "cannot be exported" in refused("export", spec, *args)


def test_weights_have_8_bits_unless_32_are_asked_for(printed, tmp_path):
    printed("export", "hard", "--to", "c", "--out", tmp_path / "small")
    printed("export", "hard", "--to", "c", "--out", tmp_path / "full", "--bits", 32)
    small, full = ((tmp_path / name / "ddz.weights").stat().st_size for name in ("small", "full"))
    assert small < 1_000_000 and full > 3.8 * small


@pytest.mark.parametrize("target", ["c", "botzone"])
def test_an_export_carries_the_licence_and_spares_the_users_own(printed, target, tmp_path):
    args, ours = ("export", "easy", "--to", target, "--out", tmp_path), (ROOT / "LICENSE").read_text()
    printed(*args)
    assert (tmp_path / "LICENSE").read_text() == ours
    (tmp_path / "LICENSE").write_text(ours, newline="\r\n")
    assert "LICENSE" not in printed(*args)
    (tmp_path / "LICENSE").write_text("Mine.")
    assert "LICENSE.ddz" in printed(*args, "--overwrite")
    assert [(tmp_path / name).read_text() for name in ("LICENSE", "LICENSE.ddz")] == ["Mine.", ours]


def test_an_export_never_replaces_its_policy(refused, tmp_path):
    policy = shutil.copy(DATA / "run-v1" / "policy.safetensors", tmp_path / "ddz.weights")
    before = policy.read_bytes()
    assert "an input" in refused("export", policy, "--to", "c", "--out", tmp_path, "--overwrite")
    assert policy.read_bytes() == before


def test_botzone_gets_only_a_file_that_it_takes(printed, refused, tmp_path):
    printed("export", "hard", "--to", "botzone", "--out", tmp_path / "hard")
    assert (tmp_path / "hard" / "bot.cpp").stat().st_size <= 4_000_000
    wide, stored = tmp_path / "wide.safetensors", random_policy("ddz-2", width=512, depth=3)
    wide.write_bytes(tensor_file(stored.header, stored.weights))
    error = refused("export", wide, "--to", "botzone", "--out", tmp_path / "entry", "--bits", 32)
    assert "4 MB" in error and "room for" in error and not (tmp_path / "entry").exists()
    assert "with 8 bits" in error
    printed("export", wide, "--to", "botzone", "--out", tmp_path / "entry")
    printed("export", wide, "--to", "c", "--out", tmp_path / "c", "--bits", 32)


@needs("c++")
def test_the_botzone_program_plays_as_its_policy_does(printed, tmp_path):
    printed("export", "medium", "--to", "botzone", "--out", tmp_path)
    output_of("c++", "-std=c++11", "-Wall", "-Wextra", "-Werror", "bot.cpp", "-o", "bot", cwd=tmp_path)
    program, policy = BotzoneProgram(str(tmp_path / "bot")), exported("medium")
    for seed in range(6):
        game = Game.deal(seed, "botzone")
        while not game.is_over:
            view = told = game.view()
            if not view.is_bidding:  # Botzone keeps back the bids that come after one's own
                first, moves = view.first_bidder, [move for _, move in view.history]
                heard = [
                    (seat - first) % 3 <= (view.seat - first) % 3 and view.bids[view.seat] is not None
                    for seat in range(3)
                ]
                bids = [bid if heard[seat] else None for seat, bid in enumerate(view.bids)]
                if view.bid > 1 or view.landlord != first:
                    bids[view.landlord] = view.bid
                told = View.from_history(
                    view.hand, moves, landlord=view.landlord, bottom=view.bottom, bids=bids, rules="botzone"
                )
            assert program.act(view) == policy.act(told)
            game.play(game.legal_moves()[0] if view.is_bidding and seed < 2 else policy.act(view))
    request = {
        "requests": [{"own": list(range(17)), "bid": []}],
        "responses": [],
        "data": 'a "]',
        "time_limit": None,
    }
    saved = b"\xef\xbb\xbf\r\n" + json.dumps(request, indent=8).encode()
    assert json.loads(subprocess.check_output(tmp_path / "bot", input=saved))["response"] in range(4)
    example = (tmp_path / "ddz_example" / "request.json").read_bytes()
    assert json.loads(subprocess.check_output(tmp_path / "bot", input=example))["response"] in range(4)
    as_text = saved.replace(b" 0,", b' "0",')
    for bad in (b"", b"{", b"[" * 999, b'{"requests": []}', saved.replace(b"16", b"99"), as_text):
        done = subprocess.run(tmp_path / "bot", input=bad, capture_output=True)
        assert done.returncode == 1 and done.stderr.startswith(b"error: ")
