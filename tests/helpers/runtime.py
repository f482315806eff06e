"""The exported runtime, driven from Python and set against it. `benchmarks/exports.py` uses this too."""

import ctypes
import hashlib
import json
import random
import re
import subprocess
import tempfile
from functools import cache
from itertools import count, islice
from pathlib import Path

import numpy as np
from filelock import FileLock

from ddz_agents import load
from ddz_agents.custom.user_code import Parts
from ddz_agents.export import bundles
from ddz_agents.export.source import c_header, c_source
from ddz_agents.export.weights import rounded, weights_file
from ddz_agents.features.encoder import Encoder
from ddz_agents.features.positions import Positions
from ddz_agents.features.sets import FEATURE_SETS
from ddz_agents.policy.network import weight_shapes
from ddz_agents.policy.storage import StoredPolicy, read_policy
from ddz_agents.specs.loading import policy_file
from ddz_env import Game, InputError
from reported import RUN_TOGETHER, any_spending, view_of

HERE = Path(__file__).parents[1] / "export"
FIELDS = tuple(re.findall(r"^    const char \*(\w+);", c_header(), re.MULTILINE))  # of a ddz_position
MOVE_SIZE, MAX_MOVES = (
    int(re.search(rf"#define DDZ_{name} (\d+)", c_header())[1]) for name in ("MOVE_SIZE", "MAX_MOVES")
)
ROUNDING = 1e-3
FULLEST = [*FEATURE_SETS][-1]  # the layout that has every block


CHECK = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p)


class Choice(ctypes.Structure):
    _fields_ = (("move", ctypes.c_char * MOVE_SIZE), ("preference", ctypes.c_double), ("index", ctypes.c_int))


class CPosition(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_char_p) for name in FIELDS),
        ("can_play", CHECK),
        ("context", ctypes.c_void_p),
    )


def positions(rules, number, seed=0):
    """(view, the same as the runtime takes it), from games of random moves among a policy's."""
    return list(islice(_positions(rules, seed), number))


@cache
def _medium():
    return load("medium")


def _positions(rules, first_seed):
    robot, rng = _medium(), np.random.default_rng(first_seed)
    spender = random.Random(first_seed)
    for seed in count(first_seed):
        game, words, at_random = Game.deal(seed, rules, bidding=seed % 4 > 0), [], rng.choice([0.05, 0.3, 1])
        text = ",".join(f"{option}={value}" for option, value in game.rules)
        while not game.is_over:
            view, legal = game.view(), game.legal_moves()
            secret = (
                len(words) - len(view.auction) if view.phase == "doubling" and not any(view.doubles) else 0
            )
            said = words[: len(words) - secret] + ["?"] * secret
            moves = ",".join(str(move) for _, move in view.history)
            given = {"hand": view.hand, "moves": moves, "bids": ",".join(said), "bottom": view.bottom}
            given |= {"wild": view.wild} if view.wild else {}
            given |= {"handicap": str(view.handicap)} if view.handicap and not words else {}
            yield view, given | {"rules": rules if isinstance(rules, str) else text}
            move = legal[rng.integers(len(legal))] if rng.random() < at_random else robot.act(view)
            words += [str(move)] * view.is_bidding
            game.play(any_spending(spender, view.hand, move, view.rules, view.wild, view.to_beat))
            words = words if game.redeals == view.redeals else []


def as_exported(stored, bits=8):
    return (rounded(stored) if bits == 8 else stored).agent(Parts())


def random_policy(features, width=16, depth=1):
    easy, rng = read_policy(policy_file("easy")), np.random.default_rng(0)
    sizes = {"width": width, "depth": depth, "move_width": 16}
    shapes = weight_shapes(Encoder(FEATURE_SETS[features]), **sizes)
    weights = {name: rng.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
    changes = sizes | {"features": features, "calibrated": False, "sure_wins": True, "avoids_losses": True}
    return easy._replace(header=easy.header.model_copy(update=changes), weights=weights)


def built_once(path, build):
    """The file at `path`. If it is missing, one of the processes that ask gets its bytes from `build()`."""
    with FileLock(f"{path}.lock"):
        if not path.exists():
            path.write_bytes(build())
    return path


def c_files(folder):
    """Put `ddz.c` and `ddz.h` in the folder, unless they are there."""
    built_once(folder / "ddz.h", lambda: c_header().encode())
    return built_once(folder / "ddz.c", lambda: c_source().encode())


def compiled(folder, name, *command):
    """The output of a compiler's command, which runs once beside the runtime's source."""

    def build():
        subprocess.run([*command, "-I.", "-o", f"{name}.new"], cwd=c_files(folder).parent, check=True)
        return (folder / f"{name}.new").read_bytes()

    path = built_once(folder / name, build)
    path.chmod(0o755)
    return path


class Runtime:
    """One policy in the C runtime. `policy` is Python on the same weights.

    Runtimes that are given the same folder share what is compiled there.
    """

    def __init__(self, spec, folder, bits=8):
        stored = spec if isinstance(spec, StoredPolicy) else read_policy(policy_file(str(spec)))
        self.folder, self._module = Path(folder), None
        library = compiled(self.folder, "probe.so", "cc", "-O2", "-shared", "-fPIC", HERE / "probe.c")
        self.c, self._error = ctypes.CDLL(str(library)), ctypes.create_string_buffer(160)
        self._choices, self._rows = (Choice * MAX_MOVES)(), ctypes.create_string_buffer(1 << 21)
        self.policy, self.weights = as_exported(stored, bits), weights_file(stored, bits)
        self.layout = FEATURE_SETS[stored.header.features]
        self.layout_number = list(FEATURE_SETS).index(self.layout.name)
        assert self.open(self.weights) == (0, "")

    def open(self, weights):
        self._kept, self._robot = ctypes.create_string_buffer(weights), (ctypes.c_void_p * 8)()
        status = self.c.ddz_open(self._robot, self._kept, ctypes.c_size_t(len(weights)), self._error)
        return status, self._error.value.decode()

    def act(self, **given):
        """The status, and the move or the error."""
        return self._outcome(self.c.ddz_act(self._robot, _struct(given), self._choices, self._error))

    def sample(self, temperature, seed, **given):
        chance = ctypes.c_double(temperature), ctypes.c_uint32(seed)
        return self._outcome(
            self.c.ddz_sample(self._robot, _struct(given), *chance, self._choices, self._error)
        )

    def listed(self, function, **given):
        """The moves of `ddz_legal_moves` or `ddz_candidates`, each with its index."""
        room = ctypes.c_int(MAX_MOVES)
        failed = getattr(self.c, function)(_struct(given), self._choices, ctypes.byref(room), self._error)
        assert not failed, (given, self._error.value)
        return [(choice.move.decode(), choice.index) for choice in self._choices[: room.value]]

    def read(self, what, text):
        """As `act`, for the text of "cards", a "move", a "wild_move" or a "word" alone."""
        return self._outcome(getattr(self.c, f"probe_{what}")(text.encode(), self._choices, self._error))

    def _outcome(self, status):
        return status, (self._error.value if status else self._choices[0].move).decode()

    def c_answers(self, inputs):
        for given in inputs:
            position, chance = _struct(given), ctypes.c_double()
            legal = [move for move, _ in self.listed("ddz_legal_moves", **given)]
            size, room = self.c.probe_features(position, self.layout_number, self._rows), ctypes.c_int(5)
            self.c.ddz_rank(
                self._robot, position, self._choices, ctypes.byref(room), ctypes.byref(chance), None
            )
            ranked = [(choice.move.decode(), choice.preference) for choice in self._choices[: room.value]]
            digest = hashlib.sha256(ctypes.string_at(self._rows, size)).hexdigest()
            yield legal, digest, self.act(**given)[1], ranked, chance.value

    def js_answers(self, inputs):
        if not self._module:
            self._module = Path(tempfile.mkdtemp(dir=self.folder), "ddz.mjs")
            self._module.write_bytes(bundles.for_js(self.weights)["ddz.mjs"])
        probe = built_once(self.folder / "probe.wasm", _probe_in_webassembly)
        command = ["node", HERE / "probe.mjs", self._module, probe, str(self.layout_number)]
        lines = "\n".join(map(json.dumps, inputs))
        return map(json.loads, subprocess.check_output(command, input=lines, encoding="utf-8").splitlines())

    def count_ties(self, pairs, answers_of):
        """Assert that it equals Python. Return how often a tie within rounding gave another move."""
        views, inputs = zip(*pairs, strict=True)
        batch, judgement, ties = Positions.of(views), self.policy.judge(views), 0
        states, moves = self.layout.encode(batch)
        for index, (legal, digest, move, ranked, chance) in enumerate(answers_of(inputs)):
            own = slice(*batch.offsets[index : index + 2])
            assert legal == list(map(str, views[index].legal_moves())), inputs[index]
            assert digest == hashlib.sha256(states[index].tobytes() + moves[own].tobytes()).hexdigest(), (
                inputs[index]
            )
            preferences = dict(zip(legal, judgement.probabilities[own], strict=True))
            assert move == ranked[0][0] and preferences[move] > max(preferences.values()) - ROUNDING, inputs[
                index
            ]
            assert all(abs(preferences[each] - share) < ROUNDING for each, share in ranked), inputs[index]
            assert len(dict(ranked)) == min(5, len(legal))
            logits = dict(zip(legal, judgement.logits[own], strict=True))
            del logits[move]
            listed = [logits[each] for each, _ in ranked[1:]]
            in_order = sorted(logits, key=lambda each: (preferences[each] == 0, -logits[each]))
            assert np.allclose(listed, [logits[each] for each in in_order[:4]], atol=ROUNDING), inputs[index]
            assert abs(chance - judgement.win_chances[index]) < ROUNDING, inputs[index]
            ties += move != max(preferences, key=preferences.get)
        assert index + 1 == len(pairs)
        return ties

    def faults_of_spoiled(self, reports):
        """Assert that each is refused for the same field as in Python, or read alike. Return those fields."""
        faults, still_good = set(), []
        for given in reports:
            try:
                still_good.append((view_of(given), given))
            except InputError as error:
                if RUN_TOGETHER not in str(error):
                    status, message = self.act(**given)
                    assert status == 4 and message.startswith(f"{error.field}: "), (given, error, message)
                    faults.add(error.field)
        by_rules = {view.rules: [] for view, _ in still_good}  # a host's words may change them
        for pair in still_good:
            by_rules[pair[0].rules].append(pair)
        assert sum(self.count_ties(pairs, self.c_answers) for pairs in by_rules.values()) <= 1
        return faults


def _probe_in_webassembly():
    """It only shows features, so the compiler may drop the functions of `ddz.h`."""
    runtime = c_source().replace('#include "ddz.h"', "#define DDZ_API static\n" + c_header())
    source = (HERE / "probe.c").read_text("utf-8").replace('#include "ddz.c"', runtime)
    return bundles.webassembly(source, ["probe_features"])


def _struct(given):
    """A function in `allowed` becomes `can_play`."""
    position = CPosition()
    for name, value in given.items():
        assert name in FIELDS
        if callable(value):
            position.can_play = CHECK(lambda move, _, check=value: bool(check(move.decode())))
        elif value is not None:
            setattr(position, name, value if isinstance(value, bytes) else str(value).encode())
    return ctypes.pointer(position)
