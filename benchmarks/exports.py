"""The exports against Python. It needs cc, clang, node and the `js` extra.

python benchmarks/exports.py equality [POSITIONS]    C and WebAssembly, under each preset
python benchmarks/exports.py speed [OTHER_EXPORT]    a decision and the memory
python benchmarks/exports.py sizes                   the files of each export
python benchmarks/exports.py rounding [DEALS]        `hard` with 8-bit weights against the full ones
python benchmarks/exports.py fuzz [SECONDS]          each reader under libFuzzer and the sanitizers
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from ddz_agents import evaluate
from ddz_agents.custom.user_code import Parts
from ddz_agents.export.bundles import BUNDLES, for_c
from ddz_agents.export.weights import rounded, weights_file
from ddz_agents.policy.storage import read_policy
from ddz_agents.specs.loading import policy_file
from ddz_env.rules.options import PRESETS
from measuring import memory_mb
from strength import FRESH_SEED

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "helpers"))
from fuzzing import fuzz, position_seeds, weights_seeds
from runtime import Runtime, positions

LOT, TURNS = 10_000, 9
C_FILES = ("ddz.c", "ddz.h", "ddz.weights")
TIMER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include "ddz.h"
static const ddz_position positions[] = {POSITIONS};
int main(void) {
    FILE *file = fopen("ddz.weights", "rb");
    char *weights = malloc(WEIGHTS), move[DDZ_MOVE_SIZE], line[256];
    ddz_robot robot;
    if (ddz_open(&robot, weights, fread(weights, 1, WEIGHTS, file), NULL)) return 1;
    clock_t start = clock();
    for (size_t at = 0; at < sizeof positions / sizeof *positions; at++)
        if (ddz_act(&robot, positions + at, move, NULL)) return 1;
    printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    fflush(stdout);
    return !fgets(line, sizeof line, stdin); /* stay, while the memory is read */
}
"""


def equality(folder, count=100_000):
    for rules in PRESETS:
        runtime = Runtime(policy_file("hard"), folder)
        ties = np.zeros(2, int)
        for first in range(0, int(count), LOT):
            pairs = positions(rules, min(LOT, int(count) - first), seed=first)
            ties += [runtime.count_ties(pairs, each) for each in (runtime.c_answers, runtime.js_answers)]
        print(
            f"{rules}: {count} positions equal; ties that gave another move, in C and wasm: {ties}",
            flush=True,
        )


def speed(folder, other=None):
    """`other` is a folder that another install wrote with `ddz export hard --to c`."""
    stored = read_policy(policy_file("hard"))
    builds = {f"{bits} bits": for_c(weights_file(stored, bits)) for bits in (8, 32)}
    if other:
        builds["the other"] = {name: Path(other, name).read_bytes() for name in C_FILES}
    pairs = [pair for pair in positions("classic", 4000) if len(pair[0].legal_moves()) > 1]
    policy = stored.agent(Parts())
    for flags in ("-O2", "-O3", "-O3 -march=native"):
        timers = {
            name: build_timer(Path(folder, name), files, pairs, flags) for name, files in builds.items()
        }
        turns = []
        for _ in range(TURNS):
            start = time.process_time()
            for view, _ in pairs:
                policy.act(view)
            turns.append([(time.process_time() - start, 0), *map(run_timer, timers.values())])
        (in_python, _), *in_c = np.median(turns, 0) * (1e6 / len(pairs), 1)
        print(f"{flags}: Python {in_python:.0f} µs")
        for name, (micros, memory) in zip(timers, in_c, strict=True):
            print(f"  {name}: {micros:.1f} µs; ratio {in_python / micros:.1f}; {memory:.1f} MB", flush=True)


def build_timer(folder, files, pairs, flags):
    folder.mkdir(exist_ok=True)
    for name in C_FILES:
        (folder / name).write_bytes(files[name])
    rows = ",".join(
        "{" + ",".join(f'.{name} = "{text}"' for name, text in given.items() if text) + "}"
        for _, given in pairs
    )
    source = TIMER.replace("POSITIONS", rows).replace("WEIGHTS", str(len(files["ddz.weights"])))
    (folder / "timer.c").write_text(source, "utf-8")
    subprocess.run(["cc", *flags.split(), "timer.c", "ddz.c", "-o", "timer"], cwd=folder, check=True)
    return folder / "timer"


def run_timer(path):
    """Its seconds and its memory."""
    with subprocess.Popen(path, cwd=path.parent, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as timer:
        measured = float(timer.stdout.readline()), memory_mb(timer.pid)
        timer.communicate(b"\n")
    return measured


def sizes(_):
    stored = read_policy(policy_file("hard"))
    for target, bundle in BUNDLES.items():
        for bits in (8, 32):
            files = bundle(weights_file(stored, bits))
            print(f"{target}, {bits} bits:", ", ".join(f"{name} {len(files[name]):,}" for name in files))


def rounding(_, deals=20_000):
    stored = read_policy(policy_file("hard"))
    agents = rounded(stored).agent(Parts()), stored.agent(Parts())
    result = evaluate(*agents, deals=int(deals), bidding=False, seed=FRESH_SEED)
    print("8 bits against 32: WP {wp:.4f} ± {wp_ci:.4f}, ADP {adp:.3f} ± {adp_ci:.3f}".format(**result))


def fuzz_both(folder, seconds=120):
    for reader, seeds in {"positions": position_seeds(150), "weights": weights_seeds()}.items():
        print(reader, fuzz(folder, reader, seeds, f"-max_total_time={seconds}").splitlines()[-1], flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        jobs = {"equality": equality, "speed": speed, "sizes": sizes, "rounding": rounding, "fuzz": fuzz_both}
        jobs[sys.argv[1]](scratch, *sys.argv[2:])
