"""The compiler's cache, on two small functions."""

import errno
import importlib
import sys
from pathlib import Path

import numba
import pytest

from ddz_env.jit import cache, needs_compiling, notices

CALLER = """
from ddz_env.jit import jit
from .callee import answer

@jit
def ask(times):
    return times * answer()
"""


@pytest.fixture
def start(tmp_path, monkeypatch, capsys):
    """Import a package afresh, as a command would, and return its answer and the lines that it printed."""
    package = tmp_path / "jitted"
    package.mkdir()
    (package / "__init__.py").write_text("")
    (package / "caller.py").write_text(CALLER)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))

    def run(answer=1, times=1):
        source = f"from ddz_env.jit import jit\n@jit\ndef answer():\n    return {answer}\n"
        (package / "callee.py").write_text(source)
        for name in ("jitted", "jitted.caller", "jitted.callee"):
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        cache._sources_digest.cache_clear()
        monkeypatch.setattr(notices, "_is_due", [True, True])
        run.ask = importlib.import_module("jitted.caller").ask
        run.expected_to_compile = needs_compiling(run.ask)
        return run.ask(times), capsys.readouterr().err.splitlines()

    return run


def forbid(monkeypatch, method, folder):
    """Permissions would not stop root, as whom containers run tests."""
    allowed = getattr(Path, method)

    def refusing(path, *args):
        if path.is_relative_to(folder) and path.suffix != ".py":
            raise PermissionError(errno.EACCES, "Permission denied")
        return allowed(path, *args)

    monkeypatch.setattr(Path, method, refusing)


def test_cached_code_is_used_until_another_file_changes_and_never_afterwards(start, tmp_path):
    assert start(1) == (1, [notices.COMPILING]) and start.expected_to_compile
    assert start(1) == (1, []) and not start.expected_to_compile
    assert start(2) == (2, [notices.COMPILING]) and start.expected_to_compile
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


def test_each_type_of_argument_keeps_its_own_code(start):
    assert [start(3, 2)[0], start(3, 0.5)[0]] == [6, 1.5]
    assert [start(3, 0.5), start(3, 2)] == [(1.5, []), (6, [])]


def test_a_full_cache_is_used_though_it_cannot_be_written(start, tmp_path, monkeypatch):
    start()
    forbid(monkeypatch, "write_bytes", tmp_path)
    assert start() == (1, [])


def test_the_users_folder_is_used_where_the_install_cannot_be_written(start, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(cache.AppDirs, "user_cache_dir", str(tmp_path / "home"))
    forbid(monkeypatch, "write_bytes", tmp_path / "jitted")
    assert [start(), start()] == [(1, [notices.COMPILING]), (1, [])]
    assert len(list((tmp_path / "home").rglob("*.nbc"))) == 1


def test_a_cache_that_cannot_be_written_is_named_once(start, tmp_path, capsys):
    (tmp_path / "cache").write_text("a file, where the folder should be")
    answer, (_, line) = start()
    assert answer == 1 and line.startswith(f"warning: cannot write compiled code in {tmp_path / 'cache'}")
    assert start.ask(0.5) == 0.5 and capsys.readouterr().err == ""


@pytest.mark.parametrize("damage", [lambda content: b"", lambda content: content[:99] + content[100:]])
def test_a_damaged_file_is_named_and_replaced(start, tmp_path, damage):
    start()
    (path,) = tmp_path.rglob("*.nbc")
    path.write_bytes(damage(path.read_bytes()))
    warning = f"warning: cannot read the compiled code in {path.parent} (a file is damaged)"
    assert start() == (1, [f"{warning}, so it is compiled again", notices.COMPILING])
    assert start() == (1, [])


def test_a_cache_that_cannot_be_read_is_named(start, tmp_path, monkeypatch):
    start()
    forbid(monkeypatch, "read_bytes", tmp_path)
    answer, (line, _) = start()
    assert answer == 1 and str(tmp_path / "cache") in line and "Permission denied" in line
