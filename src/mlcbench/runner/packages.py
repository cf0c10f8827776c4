"""The installed packages that the user's code has run, and those that they import in turn."""

import re
import sys
from functools import cache
from pathlib import Path

from mlcbench.on_disk import PACKAGE, hash_of, locate, sources
from mlcbench.user_code import LIBRARIES, is_packaged, package_of

_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import\b|import[ \t]+([\w., \t]+))", re.M)

hashes: dict[str, str] = {}  # by label, of each package when this process first used it


def label_of(name: str) -> str | None:
    """None unless a top-level module is an installed one, other than Python's and ours."""
    if name == "mlcbench" or name in sys.stdlib_module_names or not name.isidentifier():
        return None
    place = locate(name)
    return PACKAGE + name if place and is_packaged(place) else None


def held(label: str) -> str:
    """The hash of a package as this process ran it, or would."""
    if label not in hashes:
        hashes[label] = str(hash_of(label))
    return hashes[label]


def loaded(names: set[str]) -> set[str]:
    """The labels of those among these modules that are installed, and that this process has run."""
    labels = (label_of(name) for name in names if name in sys.modules or PACKAGE + name in hashes)
    return set(filter(None, labels))


def imported_by(label: str) -> set[str]:
    """The top-level modules that a package's statements name. The search ends at the `LIBRARIES`."""
    name = label.removeprefix(PACKAGE)
    if name in LIBRARIES or (place := locate(name)) is None:
        return set()
    # A package may have files for tests or for other libraries, which nobody has loaded.
    files = [Path(file) for file in _files_of(name).values() if file.endswith(".py")] or sources(place)
    return set().union(*(_stated_imports(file, held(label)) for file in files))


def unload(label: str) -> None:
    """Have a package imported anew, unless it has compiled modules, which Python cannot unload."""
    name = label.removeprefix(PACKAGE)
    files = _files_of(name)
    if files and (name in LIBRARIES or any(file.endswith(".so") for file in files.values())):
        return
    for module in files:
        del sys.modules[module]
    hashes.pop(label, None)


def _files_of(package: str) -> dict[str, str]:
    """By name, the files of its loaded modules."""
    names = [name for name in list(sys.modules) if name.startswith(package) and package_of(name) == package]
    return {name: getattr(sys.modules.get(name), "__dict__", {}).get("__file__") or "" for name in names}


@cache
def _stated_imports(file: Path, package_hash: str) -> set[str]:
    """By a pattern, as parsing a large package would take seconds."""
    try:
        statements = _IMPORT.findall(file.read_bytes())
    except OSError:  # it has been removed since it was loaded
        return set()
    names = (name for single, several in statements for name in (single or several).split(b","))
    return {package_of(name.split()[0].decode()) for name in names if name.strip()}
