"""Builds each kind of export, as a dict from a file's name to its bytes."""

import base64
import importlib.util
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from ddz_env import InputError

from .source import INCLUDE_HEADER, c_header, c_source
from .weights import bits_of

TARGETS = Path(__file__).with_name("targets")
FUNCTIONS = ("ddz_open", "ddz_act", "ddz_sample", "ddz_rank", "ddz_legal_moves", "ddz_candidates")
LINE = 4000  # base64 characters in one string literal, since some compilers refuse a long one
BOTZONE_BYTES = 4_000_000  # Botzone's limit of "4 MB", taken as decimal to be safe
WITH_SIMD = "-msimd128"
FOR_ANY_ENGINE = "-mcpu=mvp"  # WebAssembly 1.0: a phone's engine may lack SIMD and other later features
Files = dict[str, bytes]


def for_c(weights: bytes) -> Files:
    files = {"ddz.h": c_header().encode(), "ddz.c": c_source().encode(), "ddz.weights": weights}
    return files | _example("example.c", "game.c")


def for_js(weights: bytes) -> Files:
    module = _script("ddz.mjs")
    for name, content in (("WASM", webassembly(_in_one_file(), FUNCTIONS)), ("WEIGHTS", weights)):
        module = module.replace(f'{name} = ""', f'{name} = "{base64.b64encode(content).decode()}"')
    return {"ddz.mjs": module.encode(), "ddz.d.mts": _script("ddz.d.mts").encode()} | _example(
        "example.mjs", "game.mjs"
    )


def for_wechat(weights: bytes) -> Files:
    """A WeChat package may hold only files with certain suffixes, which exclude .mjs and .weights."""
    return {
        "ddz.js": _script("wechat.js").encode(),
        "ddz.d.ts": _script("wechat.d.ts").encode(),
        "ddz.wasm": webassembly(_in_one_file(), FUNCTIONS, FOR_ANY_ENGINE),
        "ddz.bin": weights,
    } | _example("example_wechat.js", "game.js")


def for_botzone(weights: bytes) -> Files:
    letters = base64.b64encode(weights).decode()
    lines = [f'"{letters[at : at + LINE]}",' for at in range(0, len(letters), LINE)]
    parts = [(TARGETS / name).read_text("utf-8") for name in ("json.cpp", "botzone.cpp")]
    inlined = "\n".join(["const char *const WEIGHTS[] = {", *lines, "nullptr};\n"])
    program = "\n".join([_in_one_file(), *parts, inlined]).encode()
    if len(program) > BOTZONE_BYTES:
        bits = bits_of(weights)
        held = len(weights) * 8 // bits
        room = held * (BOTZONE_BYTES - len(program) + len(inlined)) // len(inlined)
        advice = "export hard" if bits == 8 else "export it with 8 bits"
        raise InputError(
            f"bot.cpp would be {len(program):,} bytes, and Botzone takes 4 MB. That is room for "
            f"about {room // 1000 * 1000:,} weights of {bits} bits, and this policy has about "
            f"{held // 1000 * 1000:,}: {advice}, or a policy trained with a smaller --width or --depth"
        )
    return {"bot.cpp": program} | _example("example_botzone.json", "request.json")


BUNDLES: dict[str, Callable[[bytes], Files]] = {
    "c": for_c,
    "js": for_js,
    "wechat": for_wechat,
    "botzone": for_botzone,
}


def licence() -> bytes:
    return (TARGETS / "LICENSE").read_bytes()


def _script(name: str) -> str:
    """Read a file of `targets/`, and replace each `// #include` line by the file that it names."""
    text = (TARGETS / name).read_text("utf-8")
    return re.sub(r"// #include (\S+)\n", lambda line: _script(line[1]), text)


def _example(source: str, name: str) -> Files:
    """An example gets its own folder, so that a build of all the export's files has no second `main`."""
    return {f"ddz_example/{name}": _script(source).encode()}


def _in_one_file() -> str:
    return c_source().replace(INCLUDE_HEADER, c_header())


def webassembly(source: str, functions: Sequence[str], features: str = WITH_SIMD) -> bytes:
    """Compile a module that imports nothing, and exports only these functions and its memory."""
    if importlib.util.find_spec("ziglang") is None:
        raise InputError("this export compiles with Zig: pip install ziglang, or this project's js extra")
    flags = ["-target", "wasm32-freestanding", "-O3", features, "-nostdlib", "-s", "-Wl,--no-entry"]
    flags += [f"-Wl,--export={name}" for name in functions]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ddz.c").write_text(source, "utf-8")
        command = [sys.executable, "-m", "ziglang", "cc", *flags, "ddz.c", "-o", "ddz.wasm"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise InputError(f"Zig could not compile the runtime: {' '.join(done.stderr.split())[:500]}")
        return Path(folder, "ddz.wasm").read_bytes()
