"""The unit of work: all the missing methods that share one fold's base fits. The workers run these."""

import json
import os
import traceback
import warnings
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from mlcbench.conditions import under
from mlcbench.config.specs import MethodSpec
from mlcbench.datasets import Dataset
from mlcbench.decisions.thresholds import THRESHOLDS
from mlcbench.errors import InputError
from mlcbench.on_disk import ABSENT, hash_of
from mlcbench.results.schema import Row
from mlcbench.results.scores import StoredScores, read_scores
from mlcbench.runner import imports, usage, user_criteria
from mlcbench.runner.alarm import alarm
from mlcbench.runner.cached_fits import warning_texts
from mlcbench.runner.dependencies import libraries
from mlcbench.runner.evaluate import FoldResult, NeedsFit, evaluate
from mlcbench.runner.fit import fit_fold
from mlcbench.runner.fit_cache import DiskCache
from mlcbench.runner.outer_fold import OuterFold
from mlcbench.scores import Scores
from mlcbench.third_party import one_thread
from mlcbench.versions import VERSIONS


@dataclass(frozen=True, eq=False)
class Task:
    """Everything that a worker needs, the data included. `rows` and `methods` correspond."""

    data: Dataset
    fold: OuterFold
    methods: list[MethodSpec]
    rows: list[Row]
    tables: list[str]
    save_scores: bool
    code: dict[str, str]
    versions: dict[str, int]
    cache_scope: str
    cache_bytes: int
    cost: int
    criteria: dict[str, str] = field(default_factory=dict)  # the user's own, by name
    pieces: tuple[str, ...] = ()  # what it fits, within the cache's scope
    folders: dict[str, str] = field(default_factory=dict)  # where a remote worker has the user's modules
    working_directory: str = field(default_factory=os.getcwd)  # the command's

    @property
    def label(self) -> str:
        row = self.rows[0]
        method = row["label"] or f"{row['transformation']}/{row['base']}"
        return f"{row['dataset']}, {method}, seed {row['seed']}, fold {row['fold']}{under(row['condition'])}"

    def only(self, positions: Sequence[int]) -> "Task":
        """The task of some of its methods."""
        methods, rows = [self.methods[at] for at in positions], [self.rows[at] for at in positions]
        return replace(self, methods=methods, rows=rows)

    @property
    def scope(self) -> usage.Scope:
        configs = [method.to_config() for method in self.methods]
        shared = json.dumps(self.methods[0].for_base_fits.to_config(), default=str)
        return usage.Scope(configs, shared, self.working_directory, self.folders)

    def used_by(self, method: MethodSpec) -> dict[str, str]:
        """The hashes of the modules, packages and files that one of its methods has used so far."""
        scope = self.scope
        return usage.used_by(
            method.to_config(), scope.method, [*scope.configs, *user_criteria.as_targets(self.criteria)]
        )


@dataclass
class Outcome:
    """A task's results, errors and modules used, by position in its `methods`; and its scores, by key."""

    results: dict[int, FoldResult] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)
    used: dict[int, dict[str, str]] = field(default_factory=dict)
    used_by_criteria: dict[str, dict[str, str]] = field(default_factory=dict)
    scores: dict[str, StoredScores] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)  # those that are not stored with the results
    is_from_cache: bool = False


Outcomes = Generator[tuple[Task, Outcome], None, None]


def failed(task: Task, message: str) -> Outcome:
    """The outcome of a task none of whose methods finished."""
    return Outcome(errors=dict.fromkeys(range(len(task.methods)), message))


def run_task(
    task: Task, say: Callable[[str], None], timeout: float | None = None, descriptor: int | None = None
) -> Outcome:
    """Fit and evaluate a task on one thread. What goes wrong is returned, not raised.

    After `timeout` seconds of work its stack is written to the file `descriptor`, whose reader ends it.
    """
    cache = DiskCache(task.cache_scope, task.cache_bytes, lambda: task.used_by(task.methods[0].for_base_fits))
    outcome, everyone = Outcome(), list(range(len(task.methods)))
    with (
        one_thread(),
        warnings.catch_warnings(record=True) as caught,
        cache.exclusive(task.pieces, say, timeout),
        usage.watching(task.scope),
        alarm(timeout, descriptor),
    ):
        attempts = [everyone]
        while attempts:
            positions = attempts.pop(0)
            try:
                _check_code(task)
                methods = [task.methods[at] for at in positions]
                fitted = fit_fold(task.data, task.fold, methods, cache, task.save_scores)
                _check_code(task)  # again, as a module may have been edited just before it was imported
            except (Exception, SystemExit) as error:
                outcome.errors |= dict.fromkeys(positions, _describe(error))
                if positions is everyone:
                    attempts = _worth_another_try(task, cache)
                continue
            for position, scores in zip(positions, fitted, strict=True):
                outcome.errors.pop(position, None)
                _evaluate(task, position, scores, cache.inherited, outcome)
                if task.save_scores and not (scores.own_fault and scores.own_fault.is_crash):
                    used = cache.inherited | task.used_by(task.methods[position].for_scores)
                    outcome.scores[task.rows[position]["scores_key"]] = task.fold.stored(scores, used)
    outcome.warnings = warning_texts(caught, cache.problems)
    outcome.is_from_cache = cache.holds_fits and not cache.has_new_fits
    return outcome


def evaluate_stored(task: Task, root: Path) -> Outcome:
    """The outcome of those methods that the output folder's scores serve, with no fit."""
    outcome, found = Outcome(), {}
    with one_thread(), warnings.catch_warnings(record=True) as caught, usage.watching(task.scope):
        for position, row in enumerate(task.rows):
            if row["scores_key"] not in found:
                found[row["scores_key"]] = read_scores(root, row["scores_key"])
            stored = found[row["scores_key"]]
            if stored and all((hash_of(name) or ABSENT) == value for name, value in stored.used.items()):
                _evaluate(task, position, stored.scores, stored.used, outcome)
    outcome.warnings = warning_texts(caught)
    return outcome


def _evaluate(task: Task, position: int, scores: Scores, used: dict[str, str], outcome: Outcome) -> None:
    method = task.methods[position]
    try:
        result = evaluate(method, scores, task.data, task.fold, task.tables, task.criteria, task.save_scores)
    except NeedsFit:
        return
    except (Exception, SystemExit) as error:
        outcome.errors[position] = _describe(error)
        return
    outcome.results[position], outcome.used[position] = result, used | task.used_by(method)
    outcome.used_by_criteria = user_criteria.used_by(task.criteria)
    if result.fault:
        outcome.errors[position] = result.fault


def _describe(error: BaseException) -> str:
    """The last line is shown alone as the cause, so the error's notes go on that line too."""
    notes = [f"({note})" for note in vars(error).pop("__notes__", ())]
    text = str(error) if isinstance(error, InputError) else "".join(traceback.format_exception(error))
    return " ".join([text.rstrip(), *notes])


def _worth_another_try(task: Task, cache: DiskCache) -> list[list[int]]:
    """After a failure, the groups of methods that may do better without the others."""
    positions = list(range(len(task.methods)))
    if cache.holds_fits or cache.has_new_fits or not cache.was_asked:  # not a fault of the first base fits
        return [[position] for position in positions] if len(positions) > 1 else []
    # It may lie in the smaller fits of the inner folds, or in the still smaller ones of a correction.
    by_need = defaultdict(list)
    for position, method in enumerate(task.methods):
        needs_inner_folds = method.is_tuned or THRESHOLDS[method.threshold.name].learns
        by_need[method.is_corrected, needs_inner_folds].append(position)
    return [by_need[need] for need in sorted(by_need)[:-1]]


def _check_code(task: Task) -> None:
    other = [name for name, value in task.code.items() if imports.held(name) != value]
    if not task.versions.items() <= VERSIONS.items():
        other.append("mlcbench")
    for method, row in zip(task.methods, task.rows, strict=True):
        differing = libraries(method.to_config()).items() - json.loads(row["parts"]).items()
        other += [name.partition("/")[2] for name, _ in differing]
    if other:
        raise InputError(
            f"This worker's copy of {', '.join(sorted(set(other)))} is not what the run started with. "
            "If you have edited it since, run the command again; otherwise give every worker the same code."
        )
