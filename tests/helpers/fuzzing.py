"""The C readers under libFuzzer and the sanitizers. `benchmarks/exports.py` uses this too."""

import os
import subprocess
import tempfile
from pathlib import Path

from reported import TYPED_PIECES, at_any_auction, at_any_table, without_history
from runtime import FIELDS, HERE, compiled, positions
from support import DATA

SANITIZERS = "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"
RULES = (
    "happy",
    "competitive",
    "botzone",
    "fours_as_kickers=true,shuttles=true,rocket_with_two=true,no_shuffle=true",
    "wild",
    "wild,fours_as_kickers=true,shuttles=true",
    "two-player",
    "two-player,no_shuffle=true",
)


def has_libfuzzer(folder):
    """Apple's clang, for one, comes without it."""
    source = "int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return 0; }"
    command = ["clang", *SANITIZERS, "-xc", "-", "-o", "empty"]
    return subprocess.run(command, cwd=folder, input=source.encode(), capture_output=True).returncode == 0


def position_seeds(number):
    """So many positions of each form under each of `RULES`, with a line for each field."""
    samples = [{"hand": text, "allowed": text} for text in TYPED_PIECES]
    for seed, rules in enumerate(RULES):
        samples += [given for _, given in positions(rules, number, seed)]
        samples += without_history(rules, number, seed) + at_any_table(rules, number, seed)
        samples += at_any_auction(rules, number, seed)
    return ["\n".join(each.get(name, "") for name in FIELDS).encode() for each in samples]


def weights_seeds():
    """A stored file of each version."""
    return [path.read_bytes() for path in sorted(DATA.glob("weights-v*.weights"))]


def fuzz(folder, reader, seeds, *flags):
    """Run libFuzzer on the reader of "positions" or of "weights". Return its log."""
    program = compiled(Path(folder), "fuzz", "clang", "-O1", *SANITIZERS, HERE / "fuzz.c")
    corpus = Path(tempfile.mkdtemp(dir=folder))
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)
    environment = os.environ | {"DDZ_READER": reader}
    done = subprocess.run(
        [program, "-seed=1", *flags, corpus], cwd=corpus, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr[-3000:].decode(errors="replace")
    return done.stderr.decode(errors="replace")
