import os
import signal
import subprocess
import time

import pytest

from ddz_agents import AgentError, load, selfplay
from ddz_agents.arena.deals import Deals
from ddz_env import InputError, Rules, read_records
from ddz_env.game.game import rewind
from support import DDZ, files_in, without_compiling

pytestmark = pytest.mark.usefixtures("no_workers", "small_chunks")
SHY = """
class Shy:
    def __init__(self, cards="BR22"):
        self.cards = cards

    def act(self, view):
        is_keen = not view.is_bidding or self.cards[2:] + self.cards[:2] in view.hand
        return view.legal_moves()[-1 if is_keen else 0]

def never():
    return Shy("none")
"""


def deals_in(path):
    return [rewind(game)[0].hands for game in read_records(path)]


def test_the_games_are_the_agents_own_on_different_deals_whatever_the_workers(tmp_path, printed):
    one, two = tmp_path / "new" / "one.jsonl", tmp_path / "two.jsonl"
    options = "--games", 60, "--rules", "happy", "--seed", 3
    assert "Saved 60 games" in printed("selfplay", "heuristic", "--out", one, *options)
    printed("selfplay", "heuristic", "--out", two, "--workers", 2, *options)
    assert one.read_bytes() == two.read_bytes() and len(set(deals_in(one))) == 60
    game, agent = next(read_records(one)), load("heuristic")
    assert game.is_over and game.auction and (game.rules.name, game.players) == ("happy", ("heuristic",) * 3)
    assert all(agent.act(view) == move for view, move in game.decisions())


def test_no_deal_is_one_of_an_evaluation_and_only_overwrite_replaces_a_file(tmp_path, printed, refused):
    out = tmp_path / "games.jsonl"
    out.write_text("mine")
    command = "selfplay", "random", "--games", 20, "--no-bidding", "--out", out
    assert "add --overwrite" in refused(*command)
    assert "unknown agent" in refused("selfplay", "nobody", "--out", out, "--overwrite")
    assert out.read_text() == "mine"
    printed(*command, "--overwrite")
    measured = {Deals(20, Rules(), bidding=False).game(number).hands for number in range(20)}
    assert len(measured | set(deals_in(out))) == 40
    assert [path.name for path in tmp_path.iterdir()] == [out.name]


def test_deals_that_nobody_bids_on_are_replaced_or_named_as_the_cause(tmp_path, printed, refused):
    (tmp_path / "shy.py").write_text(SHY)
    out = tmp_path / "games.jsonl"
    assert "passes on every deal" in refused(
        "selfplay", f"{tmp_path}/shy.py:never", "--games", 3, "--out", out
    )
    printed("selfplay", f"{tmp_path}/shy.py:Shy", "--games", 30, "--out", out)
    assert [game.is_over for game in read_records(out)] == [True] * 30


@pytest.mark.parametrize("error", [KeyboardInterrupt(), AgentError("it", "deal 1", "hung")])
def test_an_early_end_keeps_the_games_so_far_but_replaces_nothing(tmp_path, error):
    def stop(share):
        raise error

    out, options = tmp_path / "games.jsonl", {"games": 30, "bidding": False, "on_progress": stop}
    with pytest.raises(type(error), match=r"games\.jsonl has the first 25 games"):
        selfplay("random", out=out, **options)
    games = out.read_bytes()
    out.write_text("mine")
    with pytest.raises(type(error), match=r"stays as it was\n.*unfinished\.jsonl has the first 25 games"):
        selfplay("random", out=out, overwrite=True, **options)
    assert files_in(tmp_path) == {"games.jsonl": b"mine", "games.unfinished.jsonl": games}
    assert games.count(b"\n") == 25


def test_of_two_commands_with_one_file_neither_loses_its_games(tmp_path):
    out = tmp_path / "games.jsonl"
    with pytest.raises(InputError, match=r"the new file is .*games-1\.jsonl"):
        selfplay("random", out=out, games=3, on_progress=lambda share: selfplay("random", out=out, games=2))
    assert {name: text.count(b"\n") for name, text in files_in(tmp_path).items()} == {
        "games.jsonl": 2,
        "games-1.jsonl": 3,
    }


@pytest.mark.skipif(os.name == "nt", reason="limits the size of files as POSIX does")
def test_a_full_disk_keeps_every_whole_game_and_reports_their_number(tmp_path):
    import resource

    out, limits = tmp_path / "games.jsonl", resource.getrlimit(resource.RLIMIT_FSIZE)
    try:
        with pytest.raises(OSError, match="File too large") as raised:
            selfplay(
                "random",
                out=out,
                games=60,
                bidding=False,
                on_progress=lambda share: resource.setrlimit(
                    resource.RLIMIT_FSIZE, (next(tmp_path.iterdir()).stat().st_size + 3000, limits[1])
                ),
            )
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    games = len(deals_in(out))
    assert 25 < games < 50 and raised.value.__notes__ == [f"{out} has the first {games} games"]


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize(
    ("name", "kept_in"), [("SIGHUP", "games.jsonl"), ("SIGKILL", "games.unfinished.jsonl")]
)
def test_a_hangup_or_a_kill_leaves_the_games_in_plain_sight(tmp_path, name, kept_in):
    command = [*DDZ, "selfplay", "heuristic", "--games", "1000000", "--workers", "1", "--out", "games.jsonl"]
    draft = tmp_path / "games.unfinished.jsonl"
    # The tests may run under nohup, whose choice a command respects.
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not (draft.exists() and draft.read_bytes().count(b"\n") >= 250):
            time.sleep(0.02)
        process.send_signal(getattr(signal, name))
        said = without_compiling(process.stderr.read())
    games = len(list(read_records(tmp_path / kept_in, on_bad_line=print)))
    assert games >= 250 and list(files_in(tmp_path)) == [kept_in]
    assert name == "SIGKILL" or said == f"error: interrupted; games.jsonl has the first {games:,} games\n"


def test_bad_flags_are_refused(tmp_path, refused):
    assert "is a folder" in refused("selfplay", "random", "--out", tmp_path)
    assert "games must be" in refused("selfplay", "random", "--games", 0, "--out", tmp_path / "games")
    (rules := tmp_path / "rules.toml").write_text("spring = true")
    assert "is an input" in refused("selfplay", "random", "--rules", rules, "--out", rules, "--overwrite")
