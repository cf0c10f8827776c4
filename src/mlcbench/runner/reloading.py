"""Have one process import the user's code anew, so that a run sees the edits made since the last."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import ModuleType

from mlcbench.on_disk import hash_of
from mlcbench.runner import imports, packages, reads


def forget_edited() -> None:
    """Before another run in one process: if any module or file is not what it was, import them all anew."""
    reads.forget_writes()
    files = set(filter(reads.is_edited, reads.hashes))
    installed = [
        label
        for label, value in packages.hashes.items()
        if value != hash_of(label) or not files.isdisjoint(reads.by_owner.get(label, ()))
    ]
    if (
        files
        or installed
        or any(imports.has_moved(label) or imports.held(label) != hash_of(label) for label in imports.units)
    ):
        for name, module in list(sys.modules.items()):
            if imports.is_watched(module):
                del sys.modules[name]
        if installed:  # a package that stayed would keep the objects of one that went
            for label in _with_importers(installed):
                packages.unload(label)
        reads.forget(but=packages.hashes)
        for owner in imports.loads.keys() - packages.hashes.keys():
            del imports.loads[owner]
        imports.units.clear()
        imports.file_labels.clear()


def _with_importers(labels: list[str]) -> list[str]:
    imported = {label: imports.imported_by(label) for label in list(packages.hashes)}
    for label in labels:
        labels += [other for other in imported if label in imported[other] and other not in labels]
    return labels


@contextmanager
def importing_anew(packages: Iterable[str]) -> Iterator[None]:
    """Set aside the caller's own imports of these, which may predate an edit that the keys already hold."""
    loaded = list(sys.modules.items())
    unwatched = {
        name.partition(".")[0] for name, module in loaded if not imports.is_watched(module)
    }.intersection(packages)

    def unload() -> dict[str, ModuleType]:
        return {name: sys.modules.pop(name) for name in [*sys.modules] if name.partition(".")[0] in unwatched}

    callers = unload()
    try:
        yield
    finally:
        unload()
        sys.modules.update(callers)
