"""Which method or criterion each recorded module, package and file belongs to."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from types import FrameType
from typing import Any

from mlcbench.on_disk import PACKAGE
from mlcbench.runner import imports, packages, reads
from mlcbench.runner.fingerprints import looked_up
from mlcbench.user_code import is_well_known, package_of
from mlcbench.versions import targets

_CRITERIA = "the criteria"  # the owner of what one reads that is in no module, as in a notebook


@dataclass(frozen=True)
class Scope:
    """What is being run.

    Parameters
    ----------
    configs : list of dict
        Of the methods.
    method : str
        Stands for the base fits that a task's methods share. Outside a task there are none.
    folder : str
        The working directory of the command, which a remote worker may not have.
    modules : dict
        The folder from which to take each of these modules.
    """

    configs: Sequence[Any] = ()
    method: str = ""
    folder: str = ""
    modules: Mapping[str, str] | None = None


@contextmanager
def watching(scope: Scope) -> Iterator[None]:
    """Record imports and reads."""
    named = _installed_behind(list(scope.configs))
    for label in named:
        packages.held(label)
    owners_of = partial(_owners_of_file, scope.method, set(_strings(scope.configs)), named)
    with (
        imports.recording(scope.modules or {}, scope.method),
        reads.recording(scope.folder or os.getcwd(), owners_of),
    ):
        yield


def used_by(config: Any, method: str, others: Any = ()) -> dict[str, str]:
    """The modules, packages and files behind a config in this task, which also served those in `others`."""
    named = _first_names(config)
    targeted = imports.units.keys() & map(package_of, targets(config))
    reached = sorted(targeted | (imports.asked - _first_names(others)) | (imports.asked & named))
    reached = _with_imports(reached + sorted(_installed_behind(config) | imports.imported_by(method)))
    files = reads.read_by([*reached, method, *map(_naming, _strings(config))])
    if any("mlcbench" in imports.loads[label] for label in reached if label in imports.units):
        reached.append("mlcbench")
    return {label: str(imports.held(label)) for label in reached} | files


def used_by_criterion(path: str) -> dict[str, str]:
    """The user's modules and the files behind the function with this dotted path."""
    reached = [
        label
        for label in _with_imports(list(imports.units.keys() & {package_of(path)}))
        if label in imports.units
    ]
    return {label: str(imports.held(label)) for label in reached} | reads.read_by([*reached, _CRITERIA])


def _with_imports(labels: list[str]) -> list[str]:
    for label in labels:
        labels += sorted(imports.imported_by(label) - set(labels))
    return labels


def _installed_behind(config: Any) -> set[str]:
    """The packages that a config names, less the well-known ones, whose versions a row has anyway."""
    names = {*map(package_of, targets(config)), *looked_up(config)}
    return {label for name in names if not is_well_known(name) and (label := packages.label_of(name))}


def _strings(node: Any) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, Iterable):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _strings(child)


def _first_names(node: Any) -> set[str]:
    return {package_of(text.replace(":", ".")) for text in _strings(node)}


def _naming(path: str) -> str:
    """The owner that stands for every config which names this path."""
    return f"configs with {os.path.normpath(path)}"


def _owners_of_file(
    method: str, strings: set[str], named: set[str], path: str, frame: FrameType | None
) -> list[str]:
    """Whose results depend on a file that is being read.

    What a fit keeps is undone, so each fit reads for itself. What an import or a constructor keeps may serve
    any method of that module.
    """
    nearest = None
    while frame and package_of(imports.module_of(frame)) != "mlcbench":
        name, unit = package_of(imports.module_of(frame)), imports.file_labels.get(frame.f_code.co_filename)
        if frame.f_back and imports.module_of(frame.f_back).startswith("importlib._bootstrap"):
            return [unit or PACKAGE + name] if unit or not is_well_known(name) else []
        nearest = nearest or unit or (PACKAGE + name if PACKAGE + name in named else None)
        frame = frame.f_back
    caller = imports.module_of(frame) if frame else None  # a thread has none
    if caller and caller.startswith("mlcbench.third_party") and method:
        return [method]
    if caller == "mlcbench.runner.user_criteria":
        return [nearest or _CRITERIA]
    if caller and not nearest and not caller.startswith("mlcbench.config"):
        return []  # a library reads it for us
    if _naming(path) in map(_naming, strings):
        return [_naming(path)]
    return list(filter(None, [nearest or method]))
