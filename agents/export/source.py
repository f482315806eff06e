"""Builds `ddz.c`: the constants that Python defines, followed by the files of `runtime/`."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from ddz_env.game.layout import Layout
from ddz_env.rules.options import PRESETS, Rules

from ..features.dropped import DROPPED, spans_of
from ..features.sets import BLOCKS, FEATURE_SETS, OPTIONAL_BLOCKS, RISKS, WILDS
from ..policy.storage import MAX_DEPTH, MAX_WIDTH
from .weights import FLAGS, HEADER_UNIT, LANES, SKILLS, VERSION, ZERO_BYTE

RUNTIME = Path(__file__).with_name("runtime")
# Each file needs only those before it. The optional blocks of features follow `FEATURES`.
BASICS = ("basics", "text", "messages")
GAME = ("cards", "rules", "moves", "wilds", "records", "two_players", "bidding", "turns")
NOTATION = ("chinese", "notation", "card_names", "move_table", "plays")
READER = ("views", "words", "host_auction", "foreign", "allowed", "reader", "summary", "position")
FEATURES = (
    "assumptions",
    "plan",
    "risk",
    "encoding",
    "clues",
    "third_seat",
    "block",
    "actor",
    "numeric",
    "options",
)
POLICY = (
    "features/sets",
    "sure_wins",
    "heuristic",
    "network",
    "certain_losses",
    "weights",
    "sampled",
    "agent",
)
INCLUDE_HEADER = '#include "ddz.h"\n'
_OPENING = f"""\
/* Written by `ddz export`; see ddz.h. A section that mirrors a Python module names it. MIT licence. */
{INCLUDE_HEADER}
#include <float.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__GNUC__) || defined(_MSC_VER)
#define RESTRICT __restrict
#else
#define RESTRICT
#endif
"""


def c_header() -> str:
    return (RUNTIME / "ddz.h").read_text("utf-8")


def c_source() -> str:
    layouts = [each for block in BLOCKS for each in block.c_layouts.items()]
    constants = [*_rules(), *_network(), *(line for each in layouts for line in _columns(*each))]
    features = [f"features/{name}" for name in (*FEATURES, *(block.name for block in OPTIONAL_BLOCKS))]
    game_and_blocks = _files(*BASICS, *GAME, *NOTATION, *READER, *features)
    return "\n".join([_OPENING, *constants, *game_and_blocks, *_feature_sets(), *_files(*POLICY)])


def _files(*names: str) -> list[str]:
    return [(RUNTIME / f"{name}.c").read_text("utf-8") for name in names]


def _values_of(option: str) -> list[str]:
    """The values that a rule option can take. In C, an option is stored as an index into this list."""
    if option == "players":
        return ["2", "3"]
    return list(get_args(Rules.model_fields[option].annotation)) or ["false", "true"]


def _rules() -> Iterator[str]:
    yield "/* ---- The rule options and the presets ---- */\n\ntypedef struct {"
    yield from (f"    int {option};" for option in Rules.model_fields)
    yield "} Rules;\n\nstatic const struct {\n    const char *name;\n    size_t offset;"
    yield "    const char *values[5];\n} OPTIONS[] = {"
    for option in Rules.model_fields:
        values = ", ".join(f'"{value}"' for value in _values_of(option))
        yield f'    {{"{option}", offsetof(Rules, {option}), {{{values}, NULL}}}},'
    yield "};\n\nstatic const struct {\n    const char *name;\n    Rules rules;\n} PRESETS[] = {"
    for name, rules in PRESETS.items():
        values = ", ".join(str(_values_of(option).index(str(value).lower())) for option, value in rules)
        yield f'    {{"{name}", {{{values}}}}},'
    yield "};\n"


def _network() -> Iterator[str]:
    yield "/* ---- The limits of a policy, and the first column of each feature ---- */\n"
    yield f"enum {{ MAX_WIDTH = {MAX_WIDTH}, MAX_DEPTH = {MAX_DEPTH}, LANES = {LANES} }};"
    yield f"enum {{ WEIGHTS_VERSION = {VERSION}, HEADER_UNIT = {HEADER_UNIT}, ZERO_BYTE = {ZERO_BYTE} }};"
    yield f"enum {{ MAX_BLOCKS = {len(BLOCKS)}, KNOWN_FLAGS = {sum(FLAGS.values())} }};"
    for prefix, bits in (("SKILL", SKILLS), ("FLAG", FLAGS)):
        names = (f"    {prefix}_{name.upper().replace(' ', '_')} = {bit}" for name, bit in bits.items())
        yield "enum {\n" + ",\n".join(names) + "\n};\n"


def _feature_sets() -> Iterator[str]:
    yield "/* ---- The blocks of features, and the layouts that they make ---- */\n"
    for block in BLOCKS:
        state, move, _ = block.sizes
        put_state = f"put_{block.name}_state" if state else "NULL"
        put_move = f"put_{block.name}_move" if move else "NULL"
        yield f"static const Block {block.name}_block = {{{state}, {move}, {put_state}, {put_move}}};"
    for kind in ("state", "move"):
        spans = ", ".join(f"{{{start}, {length}}}" for start, length in spans_of(DROPPED[kind]))
        yield f"static const int DROPPED_{kind.upper()}[][2] = {{{spans}}};"
    yield "\nstatic const FeatureSet FEATURE_SETS[] = {"
    for name, layout in FEATURE_SETS.items():
        state, move, _ = layout.sizes
        has = ", ".join(str(block in layout.blocks).lower() for block in (RISKS, WILDS))
        blocks = ", ".join(f"&{block.name}_block" for block in layout.blocks)
        yield f'    {{"{name}", {state}, {move}, {has}, {str(layout.is_lean).lower()}, {{{blocks}}}}},'
    yield "};\n"


def _columns(prefix: str, layout: Layout) -> Iterator[str]:
    yield "enum {"
    for name, field in layout.fields.items():
        yield f"    {prefix}_{name.upper()} = {layout[name].start}, /* {field.meaning} */"
    yield f"    {prefix}_COLUMNS = {layout.size}\n}};\n"
