"""Turn cells into the rows that they ask for, and the missing rows into tasks."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from mlcbench.datasets import Dataset, DatasetUnavailable, summarise
from mlcbench.errors import InputError
from mlcbench.hashing import digest, fold_seed
from mlcbench.multilabel.preparation import SPARSE_BELOW
from mlcbench.multilabel.transformation import Transformation
from mlcbench.results.schema import FORMAT_VERSION, OPTIONS, Row, identity
from mlcbench.runner import evaluate
from mlcbench.runner.cells import Cell
from mlcbench.runner.choices import METHOD_AXES
from mlcbench.runner.folds import NEVER_TESTED, assign_folds
from mlcbench.runner.implied import hashed
from mlcbench.runner.keys import code_fingerprints, imports_mlcbench, source_hash
from mlcbench.runner.methods import build_transformation, check_method, load_data
from mlcbench.runner.tasks import Task
from mlcbench.versions import VERSIONS, stamp, versions_of

_SUMMARY = ("n_rows", "n_features", "n_labels", "cardinality", "labelsets", "mean_ir")


@dataclass
class Source:
    """A loaded dataset and the cells that use it. `origin` says where it came from, whatever it now holds."""

    data: Dataset
    cells: list[Cell]
    strategy: str
    summary: Row
    origin: str
    name: str
    data_hash: str
    _folds: dict[int, np.ndarray] = field(default_factory=dict)

    @cached_property
    def n_values(self) -> int:
        return int((self.data.X != 0).sum())

    def folds(self, seed: int) -> np.ndarray:
        """The test fold of each row."""
        if seed not in self._folds:
            n_folds = self.cells[0].config["cv"]["folds"]
            self._folds[seed] = assign_folds(self.data, self.strategy, n_folds, seed)
        return self._folds[seed]

    def folds_hash(self, seed: int) -> str:
        return digest(self.folds(seed).tolist())


@dataclass
class Wanted:
    """A row of `metrics/` before its numbers are known, and what they are computed from."""

    row: Row
    source: Source
    cell: Cell
    code: dict[str, dict[str, str]]
    versions: dict[str, int]
    tables: set[str]


def load_sources(cells: Sequence[Cell], say: Callable[[str], None]) -> tuple[list[Source], dict[str, str]]:
    """Load and split each dataset, and check each method. Also returns the skipped datasets, with reasons."""
    for cell in {cell.name: cell for cell in cells}.values():  # before any download
        check_method(cell.method)
    groups = defaultdict(list)
    for cell in cells:
        groups[digest(cell.data_settings, cell.choices["dataset"])].append(cell)
    sources, skipped = [], {}
    for group in groups.values():
        try:
            sources.append(_load(group, say))
        except DatasetUnavailable as error:
            if not all(cell.optional for cell in group):
                raise
            skipped[group[0].choices["dataset"]] = str(error)
            say(f"Skipped {group[0].choices['dataset']}: {error}")
    if not sources:
        raise InputError("None of the datasets could be loaded. Set MLCBENCH_DATA to a folder that has them.")
    return sources, skipped


def _load(cells: list[Cell], say: Callable[[str], None]) -> Source:
    config = cells[0].config
    notes: list[str] = []
    data = load_data(config, notes.append)
    name = data.name + cells[0].data_suffix
    for note in notes:
        say(f"{name}: {note}")
    path, strategy = config["dataset"].get("path"), config["cv"]["strategy"]
    has_test_file = path is not None and data.test_rows is not None
    if strategy == "auto":
        strategy = "split" if has_test_file else "iterative"
    if strategy == "split" and data.test_rows is not None:
        say(f"{name}: one fold, which tests on the dataset's own {len(data.test_rows):,} test rows.")
    elif has_test_file:
        say(f"{name}: cv.strategy={strategy} pools the training and the test file.")
    for cell in {cell.name: cell for cell in cells}.values():
        check_method(cell.method, data)
    summary = summarise(data)
    summary = {key: summary[key] for key in _SUMMARY} | {"match": data.match}
    own_choice = {cells[0].choices["dataset"]} - {"file", data.name}
    origin = digest(name, path and os.path.abspath(os.path.expanduser(str(path))), *own_choice)
    # Saved predictions carry the labels' names, which can change in a user's file.
    data_hash = digest(data.content_hash, data.label_names) if path else data.content_hash
    source = Source(data, cells, strategy, summary, origin, name, data_hash)
    for cell in cells:  # folds that cannot be made are refused before anything is written
        source.folds(cell.config["seed"])
    return source


def wanted_rows(sources: Sequence[Source]) -> list[Wanted]:
    """One entry per dataset, method, seed and fold."""
    fingerprints = cache(lambda text: code_fingerprints(json.loads(text)))
    calls_us = cache(imports_mlcbench)
    wanted: dict[str, Wanted] = {}
    for source in sources:
        hashes = {seed: source.folds_hash(seed) for seed in {cell.config["seed"] for cell in source.cells}}
        for cell in source.cells:
            seed, method = cell.config["seed"], cell.method
            codes = {axis: fingerprints(json.dumps(method[axis])) for axis in METHOD_AXES}
            versions = versions_of(method, any(calls_us(tuple(found)) for found in codes.values()))
            sizes = np.bincount(source.folds(seed)[source.folds(seed) != NEVER_TESTED]).tolist()
            shared = source.summary | {
                "dataset": source.name,
                **{axis: cell.choices[axis] for axis in METHOD_AXES},
                "variant": json.dumps(cell.variant, ensure_ascii=False),
                "method": cell.name,
                "seed": seed,
                "n_folds": len(sizes),
                "data_hash": source.data_hash,
                "folds_hash": hashes[seed],
                "parts": _parts(cell, codes, versions),
                "format_version": FORMAT_VERSION,
            }
            stem = digest(
                [shared[name] for name in ("dataset", "method", "seed", "data_hash", "folds_hash")],
                method | {axis: hashed(axis, method[axis]) for axis in METHOD_AXES},
                codes,
                stamp(versions),
            )
            for fold, size in enumerate(sizes):
                key = digest(stem, fold)
                row = shared | {
                    "fold": fold,
                    "n_train": len(source.data.Y) - size,
                    "n_test": size,
                    "key": key,
                }
                entry = wanted.setdefault(key, Wanted(row, source, cell, codes, versions, set()))
                entry.tables.update(option for option in OPTIONS if cell.config[f"save_{option}"])
    for (dataset, method_name, *_), count in Counter(identity(w.row) for w in wanted.values()).items():
        if count > 1:
            raise InputError(
                f"Two configs are both {method_name} on {dataset}. Give each its own dataset.name."
            )
    return list(wanted.values())


def current_folds(sources: Sequence[Source], stored: Iterable[Row]) -> dict[tuple[str, int], str]:
    """By dataset and seed, the hash that the folds have now; also for seeds that only `stored` has."""
    by_name = {source.name: source for source in sources}
    hashes = {}
    for name, seed in {(row["dataset"], row["seed"]) for row in stored if row["dataset"] in by_name}:
        try:
            hashes[name, seed] = by_name[name].folds_hash(seed)
        except InputError:  # no such folds can be made, so the stored ones are others
            hashes[name, seed] = ""
    return hashes


def _parts(cell: Cell, codes: dict[str, dict[str, str]], versions: dict[str, int]) -> str:
    """A hash of each file and piece of code behind a method.

    When one changes, this finds the stored rows of other methods that used its old form.
    """
    parts = {f"version/{part}": str(version) for part, version in versions.items()}
    parts |= {f"{axis}/{cell.choices[axis]}": cell.files[axis] for axis in METHOD_AXES}
    parts |= {f"code/{name}": value for found in codes.values() for name, value in found.items()}
    return json.dumps(parts)


def make_tasks(missing: Sequence[Wanted]) -> list[Task]:
    """Group rows that share their base fits. The cheapest dataset is first, and in it the cheapest base."""
    groups = defaultdict(list)
    for entry in missing:
        row, method = entry.row, entry.cell.method
        shared = [method[key] for key in ("transformation", "base", "inner_folds", "validation_folds")]
        groups[row["dataset"], row["seed"], row["fold"], repr(shared)].append(entry)
    # A cached fit is only ever a shortcut, so any edit of mlcbench itself may as well void it.
    package = source_hash(Path(evaluate.__file__).parents[1])
    tasks = [_task(group, package) for group in groups.values()]
    totals: Counter[str] = Counter()
    for task in tasks:
        totals[task.rows[0]["dataset"]] += task.cost
    return sorted(
        tasks, key=lambda task: (totals[task.rows[0]["dataset"]], task.rows[0]["dataset"], task.cost)
    )


def _task(group: list[Wanted], package: str) -> Task:
    first = group[0]
    row, method, data = first.row, first.cell.method, first.source.data
    seed = fold_seed(row["seed"], row["fold"])
    transformation, _ = build_transformation(method["transformation"])
    scope = [
        [row["data_hash"], row["folds_hash"], row["fold"], seed],
        {
            key: value
            for key, value in method["transformation"].items()
            if key not in transformation.after_fits
        },
        [method["base"], method["inner_folds"], method["validation_folds"]],
        [first.code["transformation"], first.code["base"]],
        [VERSIONS, package],
    ]
    return Task(
        data=data,
        is_test=first.source.folds(row["seed"]) == row["fold"],
        methods=[entry.cell.method for entry in group],
        rows=[entry.row for entry in group],
        seed=seed,
        tables=sorted(set().union(*(entry.tables for entry in group))),
        code={
            name: value for entry in group for found in entry.code.values() for name, value in found.items()
        },
        versions={part: version for entry in group for part, version in entry.versions.items()},
        cache_scope=digest(scope),
        cache_bytes=int(first.cell.config["cache"]["size_gb"] * 1e9),
        cost=estimate_cost(row, transformation, method["base"]["name"], first.source.n_values),
    )


def estimate_cost(row: Row, transformation: Transformation, base: str, n_values: int) -> int:
    """A task's rough cost in nanoseconds, good enough for the order of work and the time left."""
    n, n_labels = row["n_rows"], row["n_labels"]
    problems = transformation.n_problems(n_labels)
    rows = n * transformation.share_of_rows(row["cardinality"] / n_labels)
    per_value, per_pair = {"svm": (40, 80), "knn": (40, 6), "nb": (100, 0)}.get(base, (350, 0))
    if n_values < SPARSE_BELOW * n * row["n_features"]:
        per_pair //= 20  # after feature selection, most rows of text repeat
    fits = problems * (1e6 + 500 * n + rows * (per_value * n_values / n + per_pair * rows))
    return int(1e8 + fits + 30 * n * n)
