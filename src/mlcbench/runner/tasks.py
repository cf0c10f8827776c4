"""The unit of work: all the missing methods that share one fold's base fits. This runs in the workers."""

import json
import traceback
import warnings
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field

import numpy as np
from threadpoolctl import threadpool_limits

from mlcbench.config.overrides import Node
from mlcbench.datasets import Dataset
from mlcbench.errors import InputError
from mlcbench.results.schema import Row
from mlcbench.runner import evaluate, imports
from mlcbench.runner.alarm import alarm
from mlcbench.runner.cache import DiskCache
from mlcbench.runner.own_criteria import as_targets
from mlcbench.runner.unkeyed import libraries
from mlcbench.versions import VERSIONS


@dataclass(frozen=True, eq=False)
class Task:
    """Everything that a worker needs, the data included. `rows` and `methods` correspond."""

    data: Dataset
    is_test: np.ndarray
    methods: list[Node]
    rows: list[Row]
    seed: int
    tables: list[str]
    code: dict[str, str]
    versions: dict[str, int]
    cache_scope: str
    cache_bytes: int
    cost: int
    criteria: dict[str, str] = field(default_factory=dict)  # the user's own, by name
    pieces: tuple[str, ...] = ()  # what it fits, within the cache's scope
    folders: dict[str, str] = field(default_factory=dict)  # where a remote worker has the user's modules

    @property
    def label(self) -> str:
        row = self.rows[0]
        return (
            f"{row['dataset']}, {row['transformation']}/{row['base']}, seed {row['seed']}, fold {row['fold']}"
        )


@dataclass
class Outcome:
    """A task's results, errors and modules used, by position in its `methods`, and its warnings."""

    results: dict[int, evaluate.FoldResult] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)
    used: dict[int, dict[str, str]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


Outcomes = Generator[tuple[Task, Outcome], None, None]


def failed(task: Task, message: str) -> Outcome:
    """The outcome of a task none of whose methods finished."""
    return Outcome(errors=dict.fromkeys(range(len(task.methods)), message))


def run_task(
    task: Task, say: Callable[[str], None], timeout: float | None = None, descriptor: int | None = None
) -> Outcome:
    """Evaluate a task on one thread. What goes wrong is returned, not raised.

    After `timeout` seconds of work its stack is written to the file `descriptor`, whose reader ends it.
    """
    configs = [*task.methods, *as_targets(task.criteria)]
    fitted = [task.methods[0][axis] for axis in ("transformation", "base")]
    cache = DiskCache(task.cache_scope, task.cache_bytes, lambda: imports.used_by(fitted, configs))
    with (
        threadpool_limits(1),
        warnings.catch_warnings(record=True) as caught,
        imports.watching(task.folders),
        cache.exclusive(task.pieces, say, timeout),
        alarm(timeout, descriptor),
    ):
        outcome = _attempt(task, range(len(task.methods)), cache)
        for some in [] if outcome.results else _may_be_spared(task, cache):
            again = _attempt(task, some, cache)
            outcome.results |= again.results
            outcome.errors = {
                at: text for at, text in outcome.errors.items() if at not in some
            } | again.errors
        for position in outcome.results:
            outcome.used[position] = cache.inherited | imports.used_by(task.methods[position], configs)
    texts = (f"{warning.category.__name__}: {warning.message}".splitlines()[0] for warning in caught)
    outcome.warnings = sorted({*texts, *cache.problems})
    return outcome


def _may_be_spared(task: Task, cache: DiskCache) -> list[list[int]]:
    """After a failure, the groups of methods that are worth a try without the others."""
    positions = list(range(len(task.methods)))
    if cache.holds_fits or not cache.was_asked:  # the fault came before or after the base fits
        groups = [[position] for position in positions]
    else:  # it may lie in the smaller fits that only the corrections need
        groups = [[at for at in positions if task.methods[at]["correction"]["name"] == "none"]]
    return [group for group in groups if 0 < len(group) < len(positions)]


def _attempt(task: Task, positions: Sequence[int], cache: DiskCache) -> Outcome:
    train, test = np.flatnonzero(~task.is_test), np.flatnonzero(task.is_test)
    methods = [task.methods[position] for position in positions]
    try:
        _check_code(task)
        results = evaluate.evaluate_fold(
            task.data,
            train,
            test,
            methods,
            task.seed,
            cache,
            task.tables,
            task.criteria,
        )
        _check_code(task)  # again, as a module may have been edited just before it was imported
    except InputError as error:
        return Outcome(errors=dict.fromkeys(positions, str(error)))
    except (Exception, SystemExit):
        return Outcome(errors=dict.fromkeys(positions, traceback.format_exc()))
    found = dict(zip(positions, results, strict=True))
    return Outcome(found, {position: result.fault for position, result in found.items() if result.fault})


def _check_code(task: Task) -> None:
    other = [name for name, value in task.code.items() if imports.held(name) != value]
    other += ["mlcbench"] * (not task.versions.items() <= VERSIONS.items())
    for method, row in zip(task.methods, task.rows, strict=True):
        differing = libraries(method).items() - json.loads(row["parts"]).items()
        other += [name.partition("/")[2] for name, _ in differing]
    if other:
        raise InputError(
            f"This worker's copy of {', '.join(sorted(set(other)))} is not what the run started with. "
            "If you have edited it since, run the command again; otherwise give every worker the same code."
        )
