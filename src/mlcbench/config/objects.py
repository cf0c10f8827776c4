"""An estimator that is given as an object, such as one whose class stands in a notebook's cell.

Code that a worker could not import, or would import in another state, travels with the object. Its
fingerprint is taken from memory too, so a result is keyed by the very code that ran.
"""

import hashlib
import inspect
import pickle
import sys
import types
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from mlcbench.config.specs import Node
from mlcbench.errors import InputError
from mlcbench.paths import is_installed
from mlcbench.third_party import fresh_copy

# What Python adds to a class, and what changes when a cell is only run again or moved.
_HOUSEKEEPING = {
    *("__dict__", "__weakref__", "__doc__", "__annotations__", "__slotnames__", "__firstlineno__"),
    *("_abc_impl", "__dataclass_fields__", "__dataclass_params__"),
}


class EstimatorObject:
    """An unfitted copy of the user's estimator. Pickling it takes the user's code along."""

    def __init__(self, estimator: Any) -> None:
        if isinstance(estimator, type):
            raise InputError(f"Give an instance, such as {estimator.__name__}(), and not the class itself.")
        self.value = fresh_copy(estimator)

    @cached_property
    def _survey(self) -> "_Survey":
        return _Survey(self.value)

    @property
    def class_name(self) -> str:
        return f"{type(self.value).__module__}.{type(self.value).__qualname__}"

    def to_config(self) -> Node:
        """What stands for the object in a method's spec, and so in its key."""
        packages = [{"_target_": name} for name in sorted(self._survey.packages)]
        return {"object": self.class_name, "fingerprint": self._survey.fingerprint, "packages": packages}

    @property
    def arguments(self) -> Node | None:
        """Those of its constructor; None unless it keeps each under its own name."""
        names = inspect.signature(type(self.value)).parameters
        if not all(hasattr(self.value, name) for name in names):
            return None
        return {name: getattr(self.value, name) for name in names}

    @property
    def remake(self) -> Callable[..., Any] | None:
        """Builds it with other arguments, for a search over a class that has no `set_params`."""
        if hasattr(self.value, "set_params") or self.arguments is None:
            return None
        constructor: Callable[..., Any] = type(self.value)
        return partial(constructor, **self.arguments)

    @cached_property
    def pickled(self) -> bytes:
        modules = [sys.modules[name] for name in self._survey.modules if name in sys.modules]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return cloudpickle.dumps(self.value)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"{self.class_name} cannot be sent to a worker: {error}. Create such objects inside fit, or "
                "pass backend=inline."
            ) from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, (self.pickled,)


class _Received(EstimatorObject):
    """Is unpickled within its task, so that a fault there fails the task and not the worker."""

    def __init__(self, pickled: bytes) -> None:
        self.pickled = pickled

    @cached_property
    def value(self) -> Any:
        return pickle.loads(self.pickled)


def _received(pickled: bytes) -> EstimatorObject:
    return _Received(pickled)


def _is_library(module_name: str) -> bool:
    top = module_name.partition(".")[0]
    if top == "__main__":
        return False
    file = getattr(sys.modules.get(module_name) or sys.modules.get(top), "__file__", None)
    return top == "mlcbench" or top in sys.stdlib_module_names or bool(file and is_installed(Path(file)))


def _is_in_a_package(module_name: str) -> bool:
    """Whether a worker would find it in a package, which may hold too much to send."""
    top = module_name.partition(".")[0]
    specs = (finder.find_spec(top, None) for finder in sys.meta_path if hasattr(finder, "find_spec"))
    spec = None if top == "__main__" else next(filter(None, specs), None)
    return spec is not None and spec.submodule_search_locations is not None


class _Survey:
    """All that an object refers to: its state, its classes' code, and the globals that the code names.

    Attributes
    ----------
    fingerprint : str
        The same in every process, and wherever in a notebook the code stands.
    packages : set of str
        Those that a worker will import. Their versions or sources belong in the key too.
    modules : set of str
        The user's modules whose code is to travel with the object.
    """

    def __init__(self, value: Any) -> None:
        self.packages: set[str] = set()
        self.modules: set[str] = set()
        self._seen: dict[int, tuple[Any, str]] = {}  # holding each value keeps its id from being reused
        self.fingerprint = self._hash(value)[:16]

    def _hash(self, value: Any) -> str:
        if type(value) in (type(None), type(...), bool, int, float, complex, str, bytes):
            return hashlib.sha256(repr(value).encode()).hexdigest()
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "a reference back to itself"
            hashes = [self._hash(part) for part in self._parts(value)]
            if type(value) in (set, frozenset):
                hashes.sort()
            self._seen[id(value)] = value, self._hash(f"{type(value).__name__} {hashes}")
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Iterator[Any]:
        if type(value) in (list, tuple, set, frozenset):
            yield from value
        elif type(value) in (dict, types.MappingProxyType):
            yield from value.items()
        elif type(value) is np.ndarray and value.dtype != object:
            yield from (str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest())
        elif isinstance(value, types.CodeType):
            yield from (value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_argcount)
            yield value.co_exceptiontable
        elif isinstance(value, types.ModuleType | types.FunctionType | type):
            yield from self._definition(value)
        elif isinstance(value, property):
            yield from (value.fget, value.fset)
        elif isinstance(value, cached_property):
            yield value.func
        elif callable(
            wrapped := inspect.getattr_static(value, "__wrapped__", None)
        ):  # as under functools.cache
            yield wrapped
        elif isinstance(value, staticmethod | classmethod):
            yield value.__func__
        else:
            yield from _state(value)

    def _definition(self, value: Any) -> Iterator[Any]:
        is_module = isinstance(value, types.ModuleType)
        # A decorator of a library gives its wrapper the module name of the user's function, and the reverse.
        home = value.__name__ if is_module else value.__module__ or "builtins"
        yield home, getattr(value, "__qualname__", "")
        travels = not _is_library(home) and not _is_in_a_package(home)
        if travels:
            self.modules.add(home)
        elif home.partition(".")[0] not in sys.stdlib_module_names:
            self.packages.add(home.partition(".")[0])
        is_closure = getattr(value, "__closure__", None) and "<locals>" in value.__qualname__
        if (_is_library(home) and not is_closure) or (is_module and not travels):
            return
        if is_module:
            yield {name: member for name, member in vars(value).items() if not name.startswith("__")}
        elif isinstance(value, type):
            yield value.__bases__
            yield {name: member for name, member in vars(value).items() if name not in _HOUSEKEEPING}
        else:
            yield from (value.__code__, value.__defaults__, value.__kwdefaults__)
            yield [cell.cell_contents for cell in value.__closure__ or ()]
            if travels and not _is_library(value.__globals__.get("__name__", "__main__")):
                names = sorted(set(_names(value.__code__)) & value.__globals__.keys())
                yield {name: value.__globals__[name] for name in names}


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)


def _state(value: Any) -> Iterator[Any]:
    """An instance as pickle would take it apart. Of one that it cannot, such as a lock, only the class."""
    yield type(value)
    try:
        reduced = value.__reduce_ex__(4)
    except (TypeError, pickle.PicklingError):
        return
    for part in [reduced] if isinstance(reduced, str) else reduced:
        yield list(part) if isinstance(part, Iterator) else part
