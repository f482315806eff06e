import gc
import hashlib
import os
from contextlib import nullcontext

import pytest
from hypothesis import settings

# The test workers fill the cores, and a thread pool that has to wait for a core spins.
# NumPy reads this once, so nothing that needs NumPy is imported above.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Two workers start on the two halves of the list, and would both compile the robots' features at once.

    So the second half starts with tests that need other code, and finds the features in the cache after them.
    """
    first = [item for item in items if item.path.parent.name in ("penalty", "env")]
    others = [item for item in items if item.path.parent.name not in ("penalty", "env")]
    first.sort(key=lambda item: item.path.parent.name != "penalty")
    half = len(items) // 2
    items[:] = [*others[:half], *first, *others[half:]]


def pytest_collection_finish():
    """The libraries are imported by now, and each full collection of garbage would walk through them all."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def compiling_in_silence():
    """A command that runs in this process then prints the same, whatever the cache holds."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ddz_agents.system.compiling.as_a_command", nullcontext)
        yield


@pytest.fixture(scope="session")
def builds(tmp_path_factory):
    """A folder for what a run compiles once for all its workers. Exports take their WebAssembly from it."""
    from ddz_agents.export import bundles
    from runtime import built_once

    own, compile_anew = tmp_path_factory.getbasetemp(), bundles.webassembly
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "builds"
    folder.mkdir(exist_ok=True)

    def webassembly(*args):
        name = hashlib.sha256(repr(args).encode()).hexdigest()
        return built_once(folder / f"{name}.wasm", lambda: compile_anew(*args)).read_bytes()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bundles, "webassembly", webassembly)
        yield folder


@pytest.fixture
def no_workers(monkeypatch):
    """Commands play in this process unless they are given --workers, which spares starting one."""
    monkeypatch.setattr("ddz_app.commands.flags.processes_that_fit", lambda size: None)


@pytest.fixture
def small_chunks(monkeypatch):
    """Deals are handed out 25 at a time, so that a few dozen keep several workers busy."""
    for module in ("deals", "evaluation", "self_play"):
        monkeypatch.setattr(f"ddz_agents.arena.{module}.CHUNK", 25)


@pytest.fixture
def refused(capsys):
    """Run a command that must fail with one line, and return the line."""
    from ddz_app.cli import main

    def run(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(arg) for arg in args])
        lines = capsys.readouterr().err.splitlines()
        assert stopped.value.code not in (0, None)
        assert len(lines) == 1 and lines[0].startswith("error: "), lines
        return lines[0]

    return run


@pytest.fixture
def printed(capsys):
    """Run a command that must succeed, and return its output."""
    from ddz_app.cli import main

    def run(*args):
        capsys.readouterr()
        main([str(arg) for arg in args])
        return capsys.readouterr().out

    return run


@pytest.fixture(scope="module")
def browser():
    from browsing import running_browser

    with running_browser() as running:
        yield running
