"""Hashes of the code that a config names."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mlcbench.hashing import digest
from mlcbench.versions import targets

_SLOW_TO_IMPORT = {"sklearn": "scikit-learn", "lightgbm": "lightgbm"}  # with their distributions


def code_fingerprints(node: Any) -> dict[str, str]:
    """For each package named by a `_target_` in `node`: its version if installed, else its source's hash.

    The user's own modules that such a source imports count too. mlcbench is left out: `versions.py`
    says when its numbers change.
    """
    found: dict[str, str] = {}
    pending = [(target.partition(".")[0], True) for target in targets(node)]
    while pending:
        name, is_target = pending.pop(0)
        if name in found or name == "mlcbench" or name in sys.stdlib_module_names:
            continue
        place = locate(name)
        if place is None:
            continue
        if not is_installed(place):
            found[name] = source_hash(place)
            pending += [(imported, False) for imported in _imports(place)]
        elif is_target:
            found[name] = _version(name) or source_hash(place)
    return found


def _version(name: str) -> str:
    if name in _SLOW_TO_IMPORT and name not in sys.modules:
        return metadata.version(_SLOW_TO_IMPORT[name])
    return str(getattr(import_module(name), "__version__", "") or "")


def imports_mlcbench(names: Iterable[str]) -> bool:
    """Whether any of the user's own modules among these packages does."""
    own = [place for place in map(locate, names) if place is not None and not is_installed(place)]
    return any("mlcbench" in _imports(place) for place in own)


def locate(name: str) -> Path | None:
    """The file of a top-level module, or the folder of a package."""
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):
        return None
    if spec is None:
        return None
    place = next(iter(spec.submodule_search_locations or ()), spec.origin)
    return Path(place) if place else None


def is_installed(place: Path) -> bool:
    """Whether a package manager put the code there, so that its version stands for it."""
    return bool({"site-packages", "dist-packages"} & set(place.parts))


def sources(place: Path) -> list[Path]:
    """The Python files of a module or a package."""
    if not place.is_dir():
        return [place]
    files = sorted(place.rglob("*.py"))
    return [path for path in files if not any(part[0] == "." for part in path.relative_to(place).parts)]


def source_hash(place: Path) -> str:
    """A hash of a module's or a package's source, wherever it lies."""
    return digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in sources(place)])


def _imports(place: Path) -> Iterator[str]:
    for path in sources(place):
        try:
            tree = ast.parse(path.read_bytes())
        except (SyntaxError, ValueError):  # importing it gives the better message
            continue
        for statement in ast.walk(tree):
            if isinstance(statement, ast.Import):
                yield from (alias.name.split(".")[0] for alias in statement.names)
            elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
                yield statement.module.split(".")[0]
