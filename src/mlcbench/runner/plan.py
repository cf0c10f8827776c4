"""Turn cells into the rows that they ask for, each with the key of all that it depends on."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from mlcbench.config.cells import Cell
from mlcbench.config.choices import METHOD_AXES
from mlcbench.config.implied import hashed
from mlcbench.errors import InputError
from mlcbench.hashing import digest
from mlcbench.results.schema import FORMAT_VERSION, OPTIONS, Row, identity
from mlcbench.runner.folds import NEVER_TESTED
from mlcbench.runner.keys import code_fingerprints, imports_mlcbench
from mlcbench.runner.sources import Source
from mlcbench.runner.unkeyed import libraries
from mlcbench.versions import nominal_mark, stamp, versions_of


@dataclass
class Wanted:
    """A row of `metrics/` before its numbers are known, and what they are computed from."""

    row: Row
    source: Source
    cell: Cell
    code: dict[str, dict[str, str]]
    versions: dict[str, int]
    tables: set[str]


def wanted_rows(sources: Sequence[Source]) -> list[Wanted]:
    """One entry per dataset, method, seed and fold."""
    fingerprints = cache(lambda text: code_fingerprints(json.loads(text)))
    calls_us = cache(imports_mlcbench)
    wanted: dict[str, Wanted] = {}
    for source in sources:
        hashes = {seed: source.folds_hash(seed) for seed in {seed for c in source.cells for seed in c.seeds}}
        for cell, seed in [(c, seed) for c in source.cells for seed in c.seeds]:
            method = cell.method
            codes = {axis: fingerprints(json.dumps(method[axis])) for axis in METHOD_AXES}
            versions = versions_of(method, any(calls_us(tuple(found)) for found in codes.values()))
            nominal = nominal_mark(versions, source.nominal_hash)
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
                "parts": _parts(cell, codes, versions, nominal),
                "format_version": FORMAT_VERSION,
            }
            stem = digest(
                [shared[name] for name in ("dataset", "method", "seed", "data_hash", "folds_hash")],
                method | {axis: hashed(axis, method[axis]) for axis in METHOD_AXES},
                codes,
                stamp(versions),
                *filter(None, [nominal]),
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


def _parts(cell: Cell, codes: dict[str, dict[str, str]], versions: dict[str, int], nominal: str) -> str:
    """A hash of each file and piece of code behind a method.

    When one changes, this finds the stored rows of other methods that used its old form.
    """
    parts = {f"version/{part}": str(version) for part, version in versions.items()}
    parts |= cell.files
    parts |= {f"code/{name}": value for found in codes.values() for name, value in found.items()}
    parts |= libraries(cell.method)
    if cell.config["zero_division"] == "skip":  # `variant` tells 0 and 1 from mulan
        parts["zero_division"] = "skip"
    return json.dumps(parts | ({"nominal": nominal} if nominal else {}))
