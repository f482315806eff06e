"""Commands on an empty cache. Compiling all of it takes too long for a test, so these compile little."""

import ast
import os
import subprocess
import sys
import threading
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path

from ddz_agents.specs.loading import warm_ups_for
from ddz_agents.specs.warm_ups import CRITIC, SOLVER
from ddz_app.rehearsals import stages
from ddz_app.web import warming_up
from ddz_env import kernel, load_rules
from ddz_env.jit.notices import COMPILING
from serving import UNTIMED, Client, running_server
from support import DDZ

COMMAND = """
import ast
import os
from functools import partial
from ddz_agents.system import compiling
from ddz_env.rules import cards

NAMES = "above", "lowest", "highest"

def work(name):
    getattr(cards, name)(1)
    open(f"{os.getpid()}.pid", "w").close()

if __name__ == "__main__":
    compiling.processes_that_fit = lambda size: 2
    functions = {name: getattr(cards, name) for name in NAMES}
    with compiling.as_a_command():
        compiling.compile_ahead(compiling.WarmUp(partial(work, name), functions[name]) for name in NAMES)
        for function in functions.values():
            function(1)
    print(sum(len(function.func.stats.cache_misses) for function in functions.values()))
"""


def run_with_cache(folder, *command):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")


def test_a_command_compiles_in_several_processes_and_says_so_only_then(tmp_path):
    (tmp_path / "command.py").write_text(COMMAND)
    for errors in (f"{COMPILING}\n", ""):
        done = run_with_cache(tmp_path, sys.executable, "command.py")
        assert (done.stdout, done.stderr) == ("0\n", errors)
        assert len(list(tmp_path.glob("*.pid"))) == 2


def test_compile_fails_in_one_line_if_it_could_keep_nothing(tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder should be")
    done = run_with_cache(tmp_path, *DDZ, "compile")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1 and f"cannot write compiled code in {tmp_path / 'cache'}" in line


def test_an_agent_needs_only_what_it_uses():
    def needs(spec, rules="classic"):
        return {each.function for each in warm_ups_for(spec, [load_rules(rules)])}

    assert needs("heuristic") == needs("no/such/run") < needs("hard") == needs("sample:hard")
    assert needs("heuristic") < needs("heuristic", "wild")
    assert needs("master") == needs("search:9:hard") == needs("hard") | {SOLVER.function, CRITIC.function}


def test_the_table_opens_while_it_compiles_and_deals_afterwards(tmp_path, monkeypatch):
    is_compiled = threading.Event()
    monkeypatch.setattr(warming_up, "still_to_compile", list)
    monkeypatch.setattr(warming_up, "compile_ahead", lambda *args: is_compiled.wait(30))
    with running_server(tmp_path, waits_until_warm=False) as server, closing(Client(server)) as me:
        me.ask("create", "seated", settings=UNTIMED)
        assert me.ask("ready", "notice")["code"] == "compiling"
        assert not any(table.in_play for table in server.lobby.tables.values())
        is_compiled.set()
        me.game_when(lambda game: not game["result"])


def test_compile_reaches_every_compiled_function_that_python_calls():
    for warm_up in chain(*stages()):
        warm_up.run()
    missed = set()
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in ("ddz_env", "ddz_agents", "ddz_app") and module.__file__:
            called = names_called_by_python(ast.parse(Path(module.__file__).read_bytes()))
            functions = {name: vars(module).get(name) or vars(kernel).get(name) for name in called}
            missed |= {name for name, each in functions.items() if is_jit(each) and not each.func.signatures}
    assert missed == set()


def is_jit(function):
    return isinstance(function, partial) and hasattr(function.func, "signatures")


def names_called_by_python(node):
    """Those of the module's own functions, its imports and the kernel's."""
    match node:
        case ast.FunctionDef(decorator_list=[ast.Name(name)]) if name.startswith("jit"):
            return
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("kernel"), name)):
            yield name
    for child in ast.iter_child_nodes(node):
        yield from names_called_by_python(child)
