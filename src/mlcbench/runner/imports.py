"""The user's modules that a process really ran, hashed from the very bytes that it compiled.

`fingerprints.py` reads import statements, so it cannot see a module that is named in a string, nor that a
process still holds a module from before an edit.
"""

import ast
import hashlib
import importlib
import importlib.util
import os
import re
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from mlcbench.hashing import digest
from mlcbench.paths import is_installed
from mlcbench.results.keys import stamp
from mlcbench.runner.fingerprints import code_fingerprints, locate, source_hash, sources
from mlcbench.versions import VERSIONS

_NOT_OWN = (sysconfig.get_path("stdlib") + os.sep, os.path.dirname(os.path.dirname(__file__)) + os.sep)
_ANY = "*"


@dataclass
class _Unit:
    """A top-level module or package. One that `sys.path` does not lead to is labelled by its path."""

    place: Path
    hashes: dict[Path, str]
    loads: set[str] = field(default_factory=set)  # for good, as its code may keep what it once loaded


_units: dict[str, _Unit] = {}
_labels: dict[str, str] = {}  # of each file that ran
_asked: set[str] = set()  # in this task, by a config or a library


@contextmanager
def watching(folders: Mapping[str, str] | None = None) -> Iterator[None]:
    """Record imports. `folders` says where some modules are to be taken from."""
    _asked.clear()
    finder = _Finder(folders or {})
    by_name, by_file = importlib.import_module, importlib.util.spec_from_file_location

    def import_module(name: str, package: str | None = None) -> ModuleType:
        module = by_name(name, package)
        # No finder hears of a module that is already loaded.
        _note(_labels.get(getattr(module, "__dict__", {}).get("__file__", ""), name.partition(".")[0]))
        return module

    def spec_from_file_location(*args: Any, **kwargs: Any) -> ModuleSpec | None:
        return _watched(by_file(*args, **kwargs), _by_path)

    sys.meta_path.insert(0, finder)
    importlib.import_module, importlib.util.spec_from_file_location = import_module, spec_from_file_location
    try:
        yield
    finally:
        importlib.import_module, importlib.util.spec_from_file_location = by_name, by_file
        sys.meta_path.remove(finder)


def forget_edited() -> None:
    """Before another run in one process: if any module is not what it was, import them all anew."""
    if any(_moved(label) or held(label) != on_disk(label) for label in _units):
        for name, module in list(sys.modules.items()):
            if isinstance(getattr(module, "__dict__", {}).get("__loader__"), _Loader):
                del sys.modules[name]
        _units.clear()
        _labels.clear()


@contextmanager
def importing_anew(packages: Iterable[str]) -> Iterator[None]:
    """Set aside the caller's own imports of these, which may predate an edit that the keys already hold."""
    loaded = list(sys.modules.items())
    unwatched = {
        name.partition(".")[0]
        for name, module in loaded
        if not isinstance(getattr(module, "__dict__", {}).get("__loader__"), _Loader)
    }.intersection(packages)

    def unload() -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in [*sys.modules] if name.partition(".")[0] in unwatched}

    callers = unload()
    try:
        yield
    finally:
        unload()
        sys.modules.update(callers)


def _moved(label: str) -> bool:
    spec = _Finder({}).find_spec(label) if label.isidentifier() else None
    return label.isidentifier() and (spec is None or _place_of(spec) != _units[label].place)


def on_disk(label: str) -> str | None:
    """The hash of a module as a new process would find it; None if it would not."""
    if label == "mlcbench":
        return digest(stamp(VERSIONS))
    place = locate(label) if label.isidentifier() else Path(label)
    return source_hash(place) if place and (place.is_file() or place.is_dir()) else None


def held(label: str) -> str | None:
    """The hash of a module as this process ran it, or would; for an installed one, its version."""
    if label in _units:
        return digest([value for _, value in sorted(_units[label].hashes.items())])
    if label.isidentifier() and (place := locate(label)) and is_installed(place) and label != "mlcbench":
        return code_fingerprints({"_target_": label})[label]
    return on_disk(label)


def used_by(config: Any, others: Any = ()) -> dict[str, str]:
    """The user's modules behind a config in this task, which also served the configs in `others`."""
    named = set(_first_names(config))
    reached = sorted((_asked - set(_first_names(others))) | (_asked & named))
    for label in reached:
        loads = _units[label].loads
        found = {other for other, unit in _units.items() if loads & {_ANY, other, unit.place.stem}}
        reached += sorted(found - set(reached))
    if any("mlcbench" in _units[label].loads for label in reached):
        reached.append("mlcbench")
    return {label: str(held(label)) for label in reached}


def _first_names(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node.replace(":", ".").partition(".")[0]
    elif isinstance(node, Iterable):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _first_names(child)


def _note(label: str) -> None:
    """Credit a load to the nearest of the user's modules on the stack."""
    if label in _units:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename not in _labels:
            frame = frame.f_back
        (_units[_labels[frame.f_code.co_filename]].loads if frame else _asked).add(label)


class _Finder:
    """Finds what the other finders would, and has the user's modules among it loaded by `_Loader`."""

    def __init__(self, folders: Mapping[str, str]) -> None:
        self.folders, self.path = folders, set(sys.path)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in self.folders:
            return _watched(PathFinder.find_spec(name, [self.folders[name]]), self._unit_of)
        for finder in sys.meta_path:
            find = None if isinstance(finder, _Finder) else getattr(finder, "find_spec", None)
            if find and (spec := find(name, path, target)):
                return _watched(spec, self._unit_of)
        return None

    def _unit_of(self, spec: ModuleSpec) -> tuple[str, Path]:
        name = spec.name.partition(".")[0]
        top = spec if name == spec.name else getattr(sys.modules.get(name), "__spec__", None)
        if top is None:
            return _by_path(spec)
        place = _place_of(top)
        added = {os.path.abspath(folder) for folder in sys.path} - set(map(os.path.abspath, self.path))
        if os.path.abspath(place.parent) in added or _path_label(place) in _units:
            return _path_label(place), place
        return name, place


def _place_of(spec: ModuleSpec) -> Path:
    return Path(next(iter(spec.submodule_search_locations or ()), spec.origin or ""))


def _path_label(place: Path) -> str:
    return f"./{os.path.relpath(place)}"


def _by_path(spec: ModuleSpec) -> tuple[str, Path]:
    return _path_label(_place_of(spec)), _place_of(spec)


def _watched(spec: ModuleSpec | None, unit_of: Callable[[ModuleSpec], tuple[str, Path]]) -> ModuleSpec | None:
    if not (spec and spec.origin and type(spec.loader) in (SourceFileLoader, _Loader)):
        return spec
    if not spec.origin.startswith(_NOT_OWN) and not is_installed(Path(spec.origin)):
        label, place = unit_of(spec)
        if place.name not in _put_there_by_pip(place.parent):
            spec.loader = _Loader(spec.name, spec.origin, label, place)
    return spec


@cache
def _put_there_by_pip(folder: Path) -> set[str]:
    """After `pip install --target`, numpy itself lies outside site-packages."""
    records = (path.read_text("utf-8") for path in folder.glob("*.dist-info/RECORD"))
    return {name for text in records for name in re.findall(r"^[^/,\n]+", text, re.M)}


class _Loader(SourceFileLoader):
    """Always compiles the source: Python's own cache misses an edit that keeps the size and the second."""

    def __init__(self, name: str, path: str, label: str, place: Path) -> None:
        super().__init__(name, path)
        self.label, self.place = label, place

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        unit = _units.get(self.label)
        if unit is None or unit.place != self.place:
            hashes = {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in sources(self.place)}
            unit = _units[self.label] = _Unit(self.place, hashes)
        unit.hashes[Path(self.path)] = hashlib.sha256(source).hexdigest()
        _note(self.label)
        _labels[self.path] = self.label
        code = compile(source, self.path, "exec", dont_inherit=True)
        unit.loads.update(_stated_imports(source))
        return code


def _stated_imports(source: bytes) -> Iterator[str]:
    """What a module's statements import: these too bypass the finders once it is loaded."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Name) and node.id == "__import__":
            yield _ANY
        elif isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
