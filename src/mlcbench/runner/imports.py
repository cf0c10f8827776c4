"""The user's modules that a process really ran, and what each of them imported.

`fingerprints.py` reads import statements, so it cannot see a module that is named in a string, nor that a
process still holds a module from before an edit. Here a module is hashed from the very bytes that were
compiled. That takes a finder: no audit event tells of a module that is already loaded.
"""

import hashlib
import importlib
import importlib.util
import os
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from mlcbench.hashing import digest
from mlcbench.on_disk import CHANGED, FILE, PACKAGE, hash_of, locate, sources
from mlcbench.paths import is_installed
from mlcbench.runner import packages, reads
from mlcbench.runner.fingerprints import code_fingerprints
from mlcbench.user_code import ANY_MODULE, is_packaged, is_well_known, package_of, stated_imports

_NOT_OWN = (sysconfig.get_path("stdlib") + os.sep, os.path.dirname(os.path.dirname(__file__)) + os.sep)


@dataclass
class _Unit:
    """A top-level module or package. One that `sys.path` does not lead to is labelled by its path."""

    place: Path
    hashes: dict[Path, str]


units: dict[str, _Unit] = {}
file_labels: dict[str, str] = {}  # of each file that ran
asked: set[str] = set()  # in this task, by a config or a library
# What each unit, package or method has imported. For good, as its code may keep what it once loaded.
loads: dict[str, set[str]] = defaultdict(set)


@contextmanager
def recording(folders: Mapping[str, str], method: str) -> Iterator[None]:
    """Record imports. The arguments are the `modules` and the `method` of a `usage.Scope`."""
    asked.clear()
    finder = _Finder(folders, method)
    by_name, by_file = importlib.import_module, importlib.util.spec_from_file_location

    def import_module(name: str, package: str | None = None) -> ModuleType:
        module = by_name(name, package)
        # No finder hears of a module that is already loaded.
        _note(file_labels.get(getattr(module, "__dict__", {}).get("__file__", ""), name.partition(".")[0]))
        _note_package(package_of(name), method)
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


def is_watched(module: object) -> bool:
    """Whether a module was loaded, and so hashed, by us."""
    return isinstance(getattr(module, "__dict__", {}).get("__loader__"), _Loader)


def has_moved(label: str) -> bool:
    spec = _Finder({}).find_spec(label) if label.isidentifier() else None
    return label.isidentifier() and (spec is None or _place_of(spec) != units[label].place)


def held(label: str) -> str | None:
    """The hash of a module, a package or a file as this process used it, or would.

    The name of an installed module gives what a key has for it.
    """
    if label.startswith(FILE) or (label.startswith(PACKAGE) and "/" in label):
        return reads.held(label)
    if label.startswith(PACKAGE):
        return packages.held(label)
    if label in units:
        return digest([value for _, value in sorted(units[label].hashes.items())])
    if label.isidentifier() and (place := locate(label)) and is_installed(place) and label != "mlcbench":
        return code_fingerprints({"_target_": label})[label]
    return hash_of(label)


def imported_by(owner: str) -> set[str]:
    """The labels of the units and the packages."""
    names = loads[owner] | packages.imported_by(owner) if owner.startswith(PACKAGE) else loads[owner]
    own = {label for label, unit in units.items() if names & {ANY_MODULE, label, unit.place.stem}}
    return own | packages.loaded(names)


def module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _note(label: str) -> None:
    """Credit a load to the nearest of the user's modules on the stack."""
    if label in units:
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code.co_filename not in file_labels:
            frame = frame.f_back
        (loads[file_labels[frame.f_code.co_filename]] if frame else asked).add(label)


def _importer() -> FrameType | None:
    """The frame of the code that has asked for a module."""
    frame: FrameType | None = sys._getframe()
    while frame and (module_of(frame) == __name__ or package_of(module_of(frame)) in sys.stdlib_module_names):
        frame = frame.f_back
    return frame


def _note_package(name: str, method: str) -> None:
    """Credit an installed package to the code that imports it, unless that is a library's or ours."""
    frame = _importer()
    if frame is None or is_well_known(importer := package_of(module_of(frame))) or name == importer:
        return
    owner = file_labels.get(frame.f_code.co_filename) or packages.label_of(importer) or method
    if (owner in units or owner in packages.hashes or owner == method) and (label := packages.label_of(name)):
        packages.held(label)  # now, as it may be installed again before the fit ends
        loads[owner].add(name)


class _Finder:
    """Finds what the other finders would, and has the user's modules among it loaded by `_Loader`."""

    def __init__(self, folders: Mapping[str, str], method: str = "") -> None:
        self.folders, self.method, self.path = folders, method, set(sys.path)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in self.folders:
            return _watched(PathFinder.find_spec(name, [self.folders[name]]), self._unit_of)
        for finder in sys.meta_path:
            find = None if isinstance(finder, _Finder) else getattr(finder, "find_spec", None)
            if find and (spec := find(name, path, target)):
                if isinstance(spec.loader, ExtensionFileLoader) and not is_installed(Path(spec.origin)):
                    reads.note(spec.origin, _importer())
                if path is None:
                    _note_package(name, self.method)
                return _watched(spec, self._unit_of)
        return None

    def _unit_of(self, spec: ModuleSpec) -> tuple[str, Path]:
        name = spec.name.partition(".")[0]
        top = spec if name == spec.name else getattr(sys.modules.get(name), "__spec__", None)
        if top is None:
            return _by_path(spec)
        place = _place_of(top)
        added = {os.path.abspath(folder) for folder in sys.path} - set(map(os.path.abspath, self.path))
        if os.path.abspath(place.parent) in added or _path_label(place) in units:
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
        if not is_packaged(place):
            spec.loader = _Loader(spec.name, spec.origin, label, place)
    return spec


class _Loader(SourceFileLoader):
    """Always compiles the source: Python's own cache misses an edit that keeps the size and the second."""

    def __init__(self, name: str, path: str, label: str, place: Path) -> None:
        super().__init__(name, path)
        self.label, self.place = label, place

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path)
        unit = units.get(self.label)
        if unit is None or unit.place != self.place:
            hashes = {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in sources(self.place)}
            unit = units[self.label] = _Unit(self.place, hashes)
        path, value = Path(self.path), hashlib.sha256(source).hexdigest()
        # A module that a fit imports is loaded anew for each fit, so one fold could run two forms of it.
        has_changed = self.path in file_labels and unit.hashes.get(path, value) != value
        unit.hashes[path] = CHANGED if has_changed else value
        _note(self.label)
        file_labels[self.path] = self.label
        code, imported = _compiled(source, self.path)
        loads[self.label] |= imported
        return code


@lru_cache(1000)
def _compiled(source: bytes, path: str) -> tuple[CodeType, set[str]]:
    """With what its statements import, as those too bypass the finders once a module is loaded."""
    return compile(source, path, "exec", dont_inherit=True), set(stated_imports(source))
