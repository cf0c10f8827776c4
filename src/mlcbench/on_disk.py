"""The hashes of the code and the files that a result depends on, as a new process would find them now.

Each has a label, which a row's `parts` keep after `used/`:

    NAME              a module or a package of the user's
    mlcbench          the versions of our parts, for such a module that imports us
    ./PATH            one that was loaded by its path
    package:NAME      an installed package
    package:NAME/PATH a data file in one
    file:PATH         any other file

A path starts from the folder in which the command ran, so that a project can be moved or copied.
"""

import hashlib
import stat
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path

from mlcbench.config.keys import stamp
from mlcbench.hashing import digest
from mlcbench.user_code import LIBRARIES, providers, records_in
from mlcbench.versions import VERSIONS

FILE, PACKAGE = "file:", "package:"
ABSENT = "absent"  # in place of the hash of a file that a fit looked for in vain
CHANGED = "changed"  # and of one that a process has used in two forms
_DISTRIBUTIONS = {"sklearn": "scikit_learn", "hydra": "hydra_core"}


def hash_of(label: str, folder: str = "") -> str | None:
    """None if it is not there. `folder` is the command's, if that is not the working directory."""
    if label == "mlcbench":
        return digest(stamp(VERSIONS))
    if label.startswith(FILE):
        return file_hash(Path(folder, label.removeprefix(FILE)))
    if label.startswith(PACKAGE):
        name, _, inner = label.removeprefix(PACKAGE).partition("/")
        if (place := locate(name)) is None:
            return None
        return file_hash(place / inner) if inner else _package_hash(name, place)
    place = locate(label, folder) if label.isidentifier() else Path(folder, label)
    return source_hash(place) if place and (place.is_file() or place.is_dir()) else None


def describe(label: str) -> str:
    """A label in words.

    >>> describe("file:params.json"), describe("package:torch"), describe("helper")
    ('params.json', 'the package torch', 'the module helper')
    """
    if label.startswith(PACKAGE) and "/" not in label:
        return f"the package {label.removeprefix(PACKAGE)}"
    return f"the module {label}" if label.isidentifier() else label.removeprefix(FILE).removeprefix(PACKAGE)


def locate(name: str, folder: str = "") -> Path | None:
    """The file of a top-level module, or the folder of a package. It is looked for in `folder` last."""
    try:
        return _place_of(find_spec(name)) or (locate_in(name, folder) if folder else None)
    except (ImportError, ValueError):
        return None


def locate_in(name: str, folder: str) -> Path | None:
    """Likewise, but in that folder alone."""
    return _place_of(PathFinder.find_spec(name, [folder]))


def _place_of(spec: ModuleSpec | None) -> Path | None:
    place = spec and next(iter(spec.submodule_search_locations or ()), spec.origin)
    return Path(place) if place else None


def sources(place: Path) -> list[Path]:
    """The Python files of a module or a package."""
    if not place.is_dir():
        return [place]
    files = sorted(place.rglob("*.py"))
    return [path for path in files if not any(part[0] == "." for part in path.relative_to(place).parts)]


def source_hash(place: Path) -> str:
    """A hash of a module's or a package's source, wherever it lies."""
    return digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in sources(place)])


def file_hash(path: Path) -> str | None:
    """None unless it is a regular file that can be read. It is read again only after a change."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return None
        # Unlike the time of modification, the ctime cannot be set back.
        return _content_hash(path, status.st_dev, status.st_ino, status.st_size, status.st_ctime_ns)
    except (OSError, ValueError):
        return None


@lru_cache(100_000)
def _content_hash(path: Path, *status: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _package_hash(name: str, place: Path) -> str:
    """The version of one of the `LIBRARIES`; of any other package, a hash of its code too."""
    record = _record_of(name, place)
    version = record.stem.split("-")[1] if record else ""
    if version and name in LIBRARIES:
        return version
    files = sources(place)
    # A release's compiled files differ by platform, and its version stands for them. A local build has none.
    if record is None or (record / "direct_url.json").exists():
        files += sorted(place.rglob("*.so"))
    return f"{version} {digest([file_hash(path) for path in files])}".strip()


def _record_of(name: str, place: Path) -> Path | None:
    """The folder in which the installer describes a package, such as `numpy-2.1.0.dist-info`."""
    records = records_in(place.parent)
    usual = f"{_DISTRIBUTIONS.get(name, name).lower()}-"
    found = next((record for record in records if record.lower().startswith(usual)), None)
    found = found or providers(place.parent, records).get(place.name)
    return place.parent / found if found else None
