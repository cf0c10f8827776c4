"""Base responses on disk, shared by all runs of one user on one machine."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np

from mlcbench.files import locked, read_arrays, write_arrays
from mlcbench.hashing import digest
from mlcbench.paths import cache_dir


def responses_dir() -> Path:
    """The cache's folder."""
    return cache_dir() / "responses"


class DiskCache:
    """One fold's arrays. Trouble with the disk costs time, never a result.

    Parameters
    ----------
    scope : str
        A hash of everything that the base fits depend on.
    max_bytes : int
        The bound on the whole cache; the files unused for longest go first.
    """

    def __init__(self, scope: str, max_bytes: int) -> None:
        self.folder = responses_dir()
        self.scope = scope
        self.max_bytes = max_bytes
        self.holds_fits = False
        self.problems: set[str] = set()

    def load(self, part: str) -> dict[str, np.ndarray] | None:
        path = self._path(part)
        if (arrays := read_arrays(path)) is None:
            return None
        with suppress(OSError):
            os.utime(path)
        self.holds_fits = True
        return arrays

    def save(self, part: str, arrays: dict[str, np.ndarray]) -> None:
        if sum(array.nbytes for array in arrays.values()) > self.max_bytes:
            return
        try:
            write_arrays(self._path(part), arrays)
            self.holds_fits = True
            trim(self.max_bytes)
        except OSError as error:
            self.problems.add(f"Cannot write to the cache in {self.folder}: {error.strerror}")

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Wait for any other process that is fitting the same models, so as to use its fits."""
        path = self.folder / f"{self.scope}.lock"
        with ExitStack() as stack:
            if self.max_bytes:
                with suppress(OSError):
                    stack.enter_context(locked(path))
                    stack.callback(path.unlink, missing_ok=True)
            yield

    def _path(self, part: str) -> Path:
        return self.folder / f"{digest(self.scope, part)}.npz"


def cached_files() -> list[tuple[float, int, str]]:
    """Each file's last use, size and path, the latest first."""
    files = []
    if responses_dir().is_dir():
        for entry in os.scandir(responses_dir()):
            with suppress(FileNotFoundError):  # another worker is trimming too
                if not entry.name.endswith(".lock"):
                    files.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
    return sorted(files, reverse=True)


def trim(max_bytes: int) -> None:
    """Keep the most recently used files that fit in `max_bytes`."""
    total = 0
    for _, size, path in cached_files():
        total += size
        if total > max_bytes:
            Path(path).unlink(missing_ok=True)
