"""The games in C++, C# and Java that are built on the C export."""

import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from exporting import EXAMPLES, output_of
from support import ROOT, needs

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the example's build lines are for Linux")
# The linker flags that the manual gives for Android.
PAGE_FLAGS = re.findall(r"-Wl,[^ )]+", (ROOT / "docs" / "exports.md").read_text("utf-8"))


@needs("c++")
def test_the_cpp_game(printed, tmp_path):
    printed("export", "hard", "--to", "c", "--out", tmp_path)
    source = EXAMPLES / "cpp_game" / "game.cpp"
    output_of("c++", "-Wall", "-Werror", "-I.", source, "-xc++", "ddz.c", "-o", "game", cwd=tmp_path)
    for seed in "123":
        lines = output_of(tmp_path / "game", tmp_path / "ddz.weights", seed).splitlines()
        assert len(lines) > 10 and lines[-1] in ("The landlord wins.", "The farmers win.")


@needs("cc")
def test_the_c_export_comes_with_an_example(printed, tmp_path):
    printed("export", "easy", "--to", "c", "--out", tmp_path)
    output_of(
        "cc", "-std=c99", "-Wall", "-Werror", "-I.", "ddz_example/game.c", "ddz.c", "-o", "game", cwd=tmp_path
    )
    output = output_of(tmp_path / "game", cwd=tmp_path)
    assert output.splitlines()[-1] in ("The landlord wins.", "The farmers win.")
    assert all(move == "pass" or len(set(move)) == 1 for move in re.findall(r"plays (\w+)", output))


def check_house_games(*command, cwd):
    """The C# and Java games allow cards of one rank only, and more of them beat fewer."""
    beaten_by_more = 0
    for seed in "123":
        output = output_of(*command, "ddz.weights", seed, cwd=cwd)
        assert output.splitlines()[-1] in ("The landlord wins.", "The farmers win.")
        moves = re.findall(r"plays (\w+)", output)
        assert len(moves) > 10 and all(move == "pass" or len(set(move)) == 1 for move in moves)
        beaten_by_more += sum(len(first) < len(then) < 4 for first, then in pairwise(moves))
    assert beaten_by_more  # which only `allowed` makes possible
    damaged = subprocess.run([*command, "ddz.h"], cwd=cwd, capture_output=True, encoding="utf-8")
    assert damaged.returncode and "not a weights file" in damaged.stderr


@on_linux
@needs("cc", "mcs", "mono")
def test_the_csharp_game(printed, tmp_path):
    printed("export", "hard", "--to", "c", "--out", tmp_path)
    output_of("cc", "-shared", "-fPIC", "ddz.c", "-o", "libddz.so", cwd=tmp_path)
    output_of("mcs", "-warnaserror", "-out:game.exe", *(EXAMPLES / "csharp_game").glob("*.cs"), cwd=tmp_path)
    check_house_games("mono", "game.exe", cwd=tmp_path)


@on_linux
@needs("cc", "readelf", "javac", "java")
def test_the_java_game(printed, tmp_path):
    printed("export", "hard", "--to", "c", "--out", tmp_path)
    settings = output_of("java", "-XshowSettings:properties", "-version", stderr=subprocess.STDOUT)
    headers, folder = Path(re.search(r"java.home = (.*)", settings)[1], "include"), EXAMPLES / "java_game"
    flags = ["-Wall", "-Werror", "-shared", "-fPIC", "-I.", f"-I{headers}", f"-I{headers / 'linux'}"]
    flags += PAGE_FLAGS
    output_of("cc", *flags, folder / "ddz_jni.c", "ddz.c", "-o", "libddz.so", cwd=tmp_path)
    segments = re.findall(
        r"LOAD .* (\w+)$", output_of("readelf", "-lW", tmp_path / "libddz.so"), re.MULTILINE
    )
    assert {int(alignment, 16) for alignment in segments} == {16384}
    output_of("javac", "-d", ".", *folder.rglob("*.java"), cwd=tmp_path)
    check_house_games("java", "-Xcheck:jni", "-cp", ".", "-Djava.library.path=.", "Game", cwd=tmp_path)
