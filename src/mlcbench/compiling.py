"""numba's `njit`, with a cache that is keyed by all the source behind a function.

numba itself renews a function only when its own file changes, though it compiles in what it calls.
"""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

from mlcbench.paths import cache_dir

_PACKAGE = Path(__file__).resolve().parent


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function on its first call. Where no folder is writable, every process does so anew."""

    def decorate(function: Callable[..., Any]) -> Any:
        key = _key(Path(function.__code__.co_filename).resolve())
        config: Any = numba.config
        chosen = config.CACHE_DIR
        for root in filter(None, [chosen, _PACKAGE / "__pycache__", cache_dir()]):
            folder = Path(root, "compiled", key)
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                config.CACHE_DIR = str(folder)  # read once, as the function is wrapped
                try:
                    return numba.njit(cache=True, **options)(function)
                finally:
                    config.CACHE_DIR = chosen
        return numba.njit(**options)(function)

    return decorate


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
