"""numba's `njit`, with a cache that is keyed by all the source behind a function.

numba itself renews a function only when its own file changes, though it compiles in what it calls.
"""

import hashlib
import os
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from mlcbench.files import is_intact, sealed
from mlcbench.paths import cache_dir

_PACKAGE = Path(__file__).resolve().parent


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function on its first call. Where no folder is writable, every process does so anew."""

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher: Any = numba.njit(**options)(function)
        key = _key(Path(function.__code__.co_filename).resolve())
        config: Any = numba.config
        chosen = config.CACHE_DIR
        for root in filter(None, [chosen, _PACKAGE / "__pycache__", cache_dir()]):
            folder = Path(root, "compiled", key)
            config.CACHE_DIR = str(folder)  # numba insists on a folder that it can write to
            try:
                folder.mkdir(parents=True, exist_ok=True)
                if os.access(folder, os.W_OK):
                    dispatcher._cache = _Cache(function, folder)
                    break
            except (OSError, RuntimeError):
                continue
            finally:
                config.CACHE_DIR = chosen
        return dispatcher

    return decorate


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        super().__init__(function)
        self._cache_file = _Entries(folder, f"{function.__qualname__}-{function.__code__.co_firstlineno}")


class _Entries:
    """One checked file for each signature and processor of a function.

    numba's own files are numbered in an index, so two processes that compile at once can swap their machine
    code; and a damaged one fails every later run.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, name

    def load(self, key: Any) -> Any:
        with suppress(OSError), self._path(key).open("rb") as file:
            if is_intact(file) and pickle.load(file) == key:
                return pickle.load(file)
        return None

    def save(self, key: Any, data: Any) -> None:
        with suppress(OSError), sealed(self._path(key)) as file:
            file.write(dumps(key) + dumps(data))

    def flush(self) -> None:
        for path in self.folder.glob(f"{self.name}.*"):
            path.unlink(missing_ok=True)

    def _path(self, key: Any) -> Path:
        text = repr((key, numba.__version__, sys.version_info[:2]))
        return self.folder / f"{self.name}.{hashlib.sha256(text.encode()).hexdigest()[:16]}.nbc"


@cache
def _source(path: Path) -> tuple[bytes, list[Path]]:
    """A module's text, and the files of our modules that it imports."""
    text = path.read_bytes()
    names = re.findall(rb"^from mlcbench\.([\w.]+) import", text, re.M)
    files = (_PACKAGE / f"{name.decode().replace('.', '/')}.py" for name in names)
    return text, [file for file in files if file.is_file()]


@cache
def _key(path: Path) -> str:
    """A hash of a module and of the modules with compiled code that it reaches. Constants count too."""
    reached = [path]
    for module in reached:
        reached += [
            file for file in _source(module)[1] if file not in reached and b"@compiled" in _source(file)[0]
        ]
    return hashlib.sha256(b"".join(_source(module)[0] for module in reached)).hexdigest()[:16]
