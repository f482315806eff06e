"""Helpers that several test files share."""

import json
import re
import shutil
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import psutil
import pytest
from hypothesis import strategies

import ddz_env
from ddz_env import Game, Rules
from ddz_env.jit.notices import COMPILING
from ddz_env.rules.cards import format_cards

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
PRESETS = ("classic", "rlcard", "botzone", "happy", "competitive")
DDZ = [sys.executable, "-m", "ddz_app"]
HANDS = ["3334455667789TJQKA2R", "344566789TJQKA22B", "578899TTJJQQKKAA2"]


def without_compiling(errors):
    """What a command wrote to standard error, as it would be with a full cache."""
    return errors.replace(f"{COMPILING}\n", "")


def needs(*tools):
    """Skip a test without these programs or Python packages. `.ci/run` installs them all."""
    missing = [tool for tool in tools if not shutil.which(tool) and not find_spec(tool)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def ddz(*args, **options):
    return subprocess.run(
        [*DDZ, *map(str, args)], capture_output=True, encoding="utf-8", timeout=300, **options
    )


def has_ended(pid):
    """Allow a moment for a signal to land. An orphan may stay a zombie where nothing collects it."""
    for _ in range(100):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def files_in(folder):
    """The content of every file by its relative path, a trainer's empty lock aside."""
    paths = [path for path in folder.rglob("*") if path.is_file() and path.name != ".lock"]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def shared_rows(name):
    """A data set that is too large, or not free, to keep in the repository."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is not beside the checkout")
    return rows(path)


def random_walk(game, seed=0):
    """Yield the game before each random move, to its end."""
    rng = np.random.default_rng(seed)
    while not game.is_over:
        yield game
        moves = game.legal_moves()
        game.play(moves[rng.integers(len(moves))])


def no_preference(positions):
    """A network for a `Policy`."""
    return np.zeros(len(positions.legal), np.float32), np.zeros(len(positions), np.float32)


def finished_game(seed, rules="classic", bidding=True):
    game = Game.deal(seed, rules, bidding)
    for _ in random_walk(game, seed):
        pass
    return game


def hidden_bottom(game):
    """The bottom cards, until the landlord takes them."""
    return "" if game.bottom else format_cards(int(game._state["bottom"]))


def given_to(seat, game):
    """All that the PettingZoo environment shows a seat."""
    env = ddz_env.env(game.rules)
    env.reset(options={"game": game})
    observation = env.observe(f"player_{seat}")
    assert env.observation_space(f"player_{seat}").contains(observation)
    return game.view(seat), [each.tobytes() for each in observation.values()], env.infos, env.rewards


def listed_moves(text):
    """The moves that the description of a view offers."""
    lines = re.split(r"legal moves:\n|你可以选择：\n", text)[1].splitlines()
    return [move for line in lines for move in re.split(", |，", re.split(": |：", line[2:])[-1])]


MIXED_RULES = strategies.builds(
    Rules,
    auction=strategies.sampled_from(["points", "call_and_grab"]),
    doubling=strategies.sampled_from(["none", "together", "farmers_first"]),
    all_pass=strategies.sampled_from(["redeal", "first_bidder"]),
    **dict.fromkeys(["super_double", "bottom_after_doubling", "no_shuffle", "spring"], strategies.booleans()),
)


@strategies.composite
def games_in_progress(draw):
    seed = draw(strategies.integers(0, 2**32))
    game = Game.deal(seed, draw(strategies.sampled_from(PRESETS) | MIXED_RULES), draw(strategies.booleans()))
    stop = draw(strategies.integers(0, 6) | strategies.integers(0, 60))
    for made, _ in enumerate(random_walk(game, seed)):
        if made == stop:
            return game
    game.undo()
    return game
