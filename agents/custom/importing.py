"""Imports a user's code, so that each file gets the modules that lie beside it.

Python keeps one module of each name. But two agents, or two versions of one, may each have a `helper.py`.
So each version of a folder's code has a `Scope`, whose modules are in `sys.modules` while that code imports.
"""

import builtins
import importlib.util
import re
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path, PurePosixPath
from types import CodeType, ModuleType
from typing import Any

_OUR_PACKAGES = ("ddz_env", "ddz_agents", "ddz_app", "penalty_env")
_INSTALL_FOLDERS = {"site-packages", "dist-packages"}
_UNNAMED = "ddz_custom_"  # the prefix for a module whose file name is taken, or is not a valid name
_STARTED = time.time()
_LOCK = threading.RLock()
_scopes: dict[tuple[Path, str], "Scope"] = {}
_added_to_path: set[str] = set()


def is_reserved(name: str) -> bool:
    """Whether a user's file is forbidden to replace this top-level module."""
    return name in _OUR_PACKAGES or name in sys.stdlib_module_names


def is_installed(path: Path) -> bool:
    return not _INSTALL_FOLDERS.isdisjoint(path.parts)


def scope_of(folder: Path, files: Mapping[str, bytes], digest: str) -> "Scope":
    """The scope of this version of the code. Edited code gets a new scope, so a notebook sees its edits."""
    return _scopes.setdefault((folder.resolve(), digest), Scope(folder.resolve(), files))


def modules_named(name: str) -> list[ModuleType]:
    """The modules of this name: the one in `sys.modules`, and the one in each scope."""
    found = [sys.modules.get(name), *(scope.modules.get(name) for scope in list(_scopes.values()))]
    return [module for module in found if module is not None]


class Scope:
    """The modules imported from one version of a user's code.

    `files` maps each path, relative to `folder`, to its contents. The main file comes first.
    """

    def __init__(self, folder: Path, files: Mapping[str, bytes]) -> None:
        self.folder, self.files = folder, files
        self.modules: dict[str, ModuleType] = {}
        names = [PurePosixPath(name).parts[0].removesuffix(".py") for name in files]
        # An adapter called `rlcard.py` must still be able to import the real `rlcard`.
        taken = {name for name in names[:1] if is_reserved(name) or is_installed(_origin_of(name) or Path())}
        self._names = {name for name in names if name.isidentifier()} - taken
        self._is_active = False

    def import_file(self, file_name: str) -> ModuleType:
        """Import one of the scope's files. Call this while the scope is active."""
        path, name = self.folder / file_name, file_name.removesuffix(".py")
        if _file_of(sys.modules.get("__main__")) == path and self._is_unchanged():
            return sys.modules["__main__"]  # a running script must not run again
        if name not in self._names:
            name = _UNNAMED + re.sub(r"\W", "_", name)
        if name not in sys.modules:
            found = importlib.util.spec_from_loader(name, loader := _Loader(name, path, self))
            assert found is not None
            sys.modules[name] = importlib.util.module_from_spec(found)
            try:
                loader.exec_module(sys.modules[name])
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]

    @contextmanager
    def active(self) -> Iterator[None]:
        """Inside the block, imports find this code's modules and no other scope's."""
        with _LOCK, ExitStack() as stack:
            if not self._is_active:
                stack.enter_context(self._own_modules())
                stack.enter_context(self._own_folder())
            yield

    def find_spec(self, name: str, path: Any = None, target: object = None) -> ModuleSpec | None:
        """Python's import hook. As with `python file.py`, a neighbouring file wins over a library."""
        if _top(name) not in self._names:
            return None
        found = PathFinder.find_spec(name, path or [str(self.folder)])
        if found and found.origin and found.origin.endswith(".py"):
            found.loader = _Loader(name, Path(found.origin), self)
        return found

    def import_from_inside(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        """The `__import__` of the user's code. It lets an import inside a function find this scope too."""
        is_neighbour = level or _top(name) in self._names
        is_at_hand = self._is_active or (name in self.modules and sys.modules.get(name) is self.modules[name])
        with self.active() if is_neighbour and not is_at_hand else nullcontext():
            return __import__(name, globals, locals, fromlist, level)

    @contextmanager
    def _own_folder(self) -> Iterator[None]:
        """Let imports find the folder. It stays at the end of `sys.path`, for pickles and `importlib`."""
        others = [each for each in sys.path if each in _added_to_path and each != str(self.folder)]
        sys.path[:] = [each for each in sys.path if each not in others]
        if str(self.folder) not in sys.path:
            _added_to_path.add(str(self.folder))
            sys.path.append(str(self.folder))
        sys.meta_path.insert(0, self)
        self._is_active = True
        try:
            yield
        finally:
            self._is_active = False
            sys.meta_path.remove(self)
            sys.path += others

    @contextmanager
    def _own_modules(self) -> Iterator[None]:
        """Swap this scope's modules into `sys.modules` for the block.

        Afterwards the earlier modules are put back. One of this scope's modules stays in `sys.modules` only
        if it hides no module that the main program has imported or could import.
        """
        of_scopes = {id(module) for scope in list(_scopes.values()) for module in scope.modules.values()}
        hidden = {
            name: sys.modules.pop(name)
            for name, module in list(sys.modules.items())
            if id(module) in of_scopes or (_top(name) in self._names and not self._may_share(module))
        }
        known = set(sys.modules)
        sys.modules.update(self.modules)
        try:
            yield
        finally:
            new_names = filter(self._owns, set(sys.modules) - known)
            self.modules = {name: sys.modules.pop(name) for name in new_names}
            programs_own = {_top(name) for name, module in hidden.items() if id(module) not in of_scopes}
            free = {name for name, each in self.modules.items() if _origin_of(name) in (None, _file_of(each))}
            shown = (free | known) - programs_own
            sys.modules.update(hidden)
            sys.modules.update({name: each for name, each in self.modules.items() if _top(name) in shown})

    def _owns(self, name: str) -> bool:
        if _top(name) in self._names or name.startswith(_UNNAMED):
            return True
        file = None if is_reserved(_top(name)) else _file_of(sys.modules[name])
        return bool(
            file and file.suffix == ".py" and file.is_relative_to(self.folder) and not is_installed(file)
        )

    def _may_share(self, module: ModuleType) -> bool:
        """Whether this scope reuses a module that the main program has imported, and may have configured.

        It does if the module comes from one of the scope's files, and none of those files has changed.
        """
        file = _file_of(module)
        return file in {self.folder / name for name in self.files} and self._is_unchanged()

    def _is_unchanged(self) -> bool:
        """Whether no file has changed since the program started, so that its imports are current."""
        paths = [self.folder / name for name in self.files]
        return all(path.is_file() and path.stat().st_mtime <= _STARTED for path in paths)


class _Loader(SourceFileLoader):
    """Runs exactly the source that the scope's digest covers. Cached bytecode could be stale."""

    def __init__(self, name: str, path: Path, scope: Scope) -> None:
        super().__init__(name, str(path))
        self._scope = scope

    def get_code(self, fullname: str) -> CodeType:
        texts = {str(self._scope.folder / name): text for name, text in self._scope.files.items()}
        return self.source_to_code(texts.get(self.path) or self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._scope.import_from_inside}
        super().exec_module(module)


def _top(name: str) -> str:
    return name.partition(".")[0]


def _file_of(module: object) -> Path | None:
    file = getattr(module, "__dict__", {}).get("__file__")  # `module.__file__` may load a lazy module
    return Path(file).resolve() if isinstance(file, str) else None


def _origin_of(name: str) -> Path | None:
    """The file that the program's own import of this name would run."""
    found = PathFinder.find_spec(_top(name))
    return Path(found.origin).resolve() if found and found.origin else None
