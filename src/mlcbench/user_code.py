"""Telling the user's code from the libraries that it calls, and what such code refers to."""

import ast
import dis
import re
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

from mlcbench.paths import is_installed

# These are large, and keep nothing of a fit in their modules. So we look neither into their state nor into
# their files, and a version stands for each.
LIBRARIES = frozenset(
    {
        *("numpy", "scipy", "pandas", "pyarrow", "numba", "sklearn", "lightgbm", "xgboost", "catboost"),
        *("torch", "tensorflow", "keras", "jax", "jaxlib", "transformers", "lightning", "pytorch_lightning"),
        *("joblib", "threadpoolctl", "cloudpickle", "hydra", "omegaconf", "matplotlib", "IPython"),
    }
)
ANY_MODULE = "*"  # what code that calls `__import__` may import
STDLIB = sysconfig.get_path("stdlib")
CACHED_FUNCTION = type(lru_cache(len))


def package_of(module: object) -> str:
    """The top-level package of a module's name. Code that has none counts as a script's."""
    return module.partition(".")[0] if isinstance(module, str) else "__main__"


def is_well_known(package: str) -> bool:
    """Whether a top-level package is Python's, ours or one of the `LIBRARIES`."""
    return package in sys.stdlib_module_names or package in LIBRARIES or package == "mlcbench"


def is_packaged(place: Path) -> bool:
    """Whether a top-level module or package was installed, into site-packages or by `pip --target`."""
    return is_installed(place) or place.name in _put_there_by_pip(place.parent)


@cache
def _put_there_by_pip(folder: Path) -> set[str]:
    return set(providers(folder, records_in(folder)))


def records_in(folder: Path) -> tuple[str, ...]:
    """The names under which an installer describes the packages in a folder."""
    return tuple(sorted(path.name for path in folder.glob("*-*.*-info")))


@lru_cache(10)
def providers(folder: Path, records: tuple[str, ...]) -> dict[str, str]:
    """The record behind each name in the folder. This reads them all, which is slow."""
    lists = {record: folder / record / "RECORD" for record in records}
    texts = {record: path.read_text("utf-8") for record, path in lists.items() if path.is_file()}
    return {name: record for record, text in texts.items() for name in re.findall(r"^[^/,\n]+", text, re.M)}


class Names(NamedTuple):
    """What a function's code, with that of the functions inside it, takes from outside."""

    globals: frozenset[str]
    packages: frozenset[str]  # the top-level ones that it imports as it runs


@lru_cache(10_000)
def names_in(code: CodeType, package: str) -> Names:
    """`package` is that of the function's module, from which relative imports start."""
    names, packages = set(), set()
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for position, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
            names.add(step.argval)
        elif step.opname == "IMPORT_NAME":
            is_relative = steps[position - 2].argval > 0  # its number of dots
            packages.add(package_of(package if is_relative else step.argval))
        elif isinstance(step.argval, CodeType):
            inner = names_in(step.argval, package)
            names |= inner.globals
            packages |= inner.packages
    return Names(frozenset(names), frozenset(packages))


class ModuleCopy:
    """Stands for a user's module in a worker. Unlike a real one, it can adopt its functions' globals."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.__dict__ = namespace

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "__getattr__" not in self.__dict__:
            raise AttributeError(f"module {self.__dict__.get('__name__')!r} has no attribute {name!r}")
        return self.__dict__["__getattr__"](name)


def stated_imports(source: bytes) -> Iterator[str]:
    """The top-level modules that a module's statements import."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Name) and node.id == "__import__":
            yield ANY_MODULE
        elif isinstance(node, ast.Import):
            yield from (package_of(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield package_of(node.module)
