"""Turn cells into the rows that they ask for, each with the key of all that it depends on."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from mlcbench.conditions import NO_CONDITION, under
from mlcbench.config.cells import Cell
from mlcbench.config.keys import spelt_method, stamp
from mlcbench.config.specs import METHOD_AXES
from mlcbench.errors import InputError
from mlcbench.hashing import digest
from mlcbench.results.schema import FORMAT_VERSION, Row, identity
from mlcbench.runner.dependencies import libraries
from mlcbench.runner.fingerprints import code_fingerprints, imports_mlcbench
from mlcbench.runner.outer_fold import OuterFold
from mlcbench.runner.sources import Source
from mlcbench.scores import Scores
from mlcbench.versions import nominal_mark, versions_of

_BEFORE_THE_SCORES = ("transformation", "base", "correction")


@dataclass
class PlannedRow:
    """A row of `metrics/` before its numbers are known, and what they are computed from."""

    row: Row
    source: Source
    cell: Cell
    code: dict[str, dict[str, str]]  # by axis, the fingerprints of the packages that it names
    versions: dict[str, int]
    tables: set[str]
    scores: Scores | None = None  # those that are supplied, and not fitted

    def supplied(self, scores: Scores, content: str, parts: dict[str, str]) -> "PlannedRow":
        """The row of these scores. `content` is a hash of them, and `parts` say what else it depends on."""
        keys = {name: digest(self.row[name], content) for name in ("key", "scores_key")}
        row = self.row | keys | {"parts": json.dumps(json.loads(self.row["parts"]) | parts)}
        return replace(self, row=row, scores=scores)


def plan_rows(sources: Sequence[Source]) -> list[PlannedRow]:
    """One entry per dataset, method, seed and fold."""
    _require_one_form(sources)
    fingerprints = cache(lambda text: code_fingerprints(json.loads(text)))
    calls_us = cache(imports_mlcbench)
    planned: dict[str, PlannedRow] = {}
    for source in sources:
        hashes = {seed: source.folds_hash(seed) for seed in {seed for c in source.cells for seed in c.seeds}}
        for cell in source.cells:
            method, config = cell.method, cell.method.to_config()
            code = {axis: fingerprints(json.dumps(config[axis])) for axis in METHOD_AXES}
            versions = versions_of(method, any(calls_us(tuple(found)) for found in code.values()))
            nominal = nominal_mark(versions, source.nominal_hash)
            behind_result: list[object] = [
                spelt_method(method),
                code,
                stamp(versions),
                *filter(None, [nominal]),
            ]

            scoring_code = [code[axis] for axis in _BEFORE_THE_SCORES]
            scoring = versions_of(method.for_scores, any(calls_us(tuple(found)) for found in scoring_code))
            behind_scores: list[object] = [
                spelt_method(method.for_scores),
                scoring_code,
                stamp(scoring),
                libraries(config),
            ]
            behind_scores.append(nominal_mark(scoring, source.nominal_hash))

            if text := source.text_parts(method.text_features):
                behind_result.append(list(text.values()))
                behind_scores.append(list(text.values()))

            of_method = (
                source.summary | _describe(cell) | {"parts": _parts(cell, code, versions, nominal, text)}
            )
            for seed in cell.seeds:
                n_folds = int(source.folds(seed).max()) + 1
                place = [seed, source.data_hash, hashes[seed]]
                if of_method["condition"] != NO_CONDITION:
                    place.append(of_method["condition"])
                key = digest([source.name, cell.name, *place], *behind_result)
                scores_key = digest(place, *behind_scores)
                for fold in range(n_folds):
                    outer = source.fold(seed, fold, cell.condition)
                    _require_rows(source, outer, method.inner_folds)
                    row: Row = of_method | {
                        "dataset": source.name,
                        "seed": seed,
                        "fold": fold,
                        "n_folds": n_folds,
                        "n_train": len(outer.train),
                        "n_test": len(outer.test),
                        "data_hash": source.data_hash,
                        "folds_hash": hashes[seed],
                        "key": digest(key, fold),
                        "scores_key": digest(scores_key, fold),
                    }
                    entry = planned.setdefault(
                        row["key"], PlannedRow(row, source, cell, code, versions, set())
                    )
                    entry.tables.update(cell.tables)
    for (dataset, method_name, *_), count in Counter(identity(p.row) for p in planned.values()).items():
        if count > 1:
            raise InputError(
                f"Two configs are both {method_name} on {dataset}. Give each its own dataset.name."
            )
    return list(planned.values())


def _require_one_form(sources: Sequence[Source]) -> None:
    """A folder holds one form of a dataset and its folds under each name."""
    forms: dict[str, object] = {}
    for source in sources:
        form = source.data_hash, source.nominal_hash, source.strategy, source.n_folds
        if forms.setdefault(source.name, form) != form:
            raise InputError(
                f"Two configs give {source.name} other data or folds. Give each its own dataset.name."
            )


def _require_rows(source: Source, fold: OuterFold, inner_folds: int) -> None:
    """Refuse a training part that a fraction, or the rule for groups in time, has cut too far."""
    if fold.condition.fraction == 1 and not fold.is_in_time:
        return
    groups, needed = source.data.groups, 2 * inner_folds
    size, unit = (
        (len(fold.train), "rows") if groups is None else (len(np.unique(groups[fold.train])), "groups")
    )
    if size < needed:
        remedy = "Raise training.fraction."
        if fold.condition.fraction == 1:
            remedy = "Lower cv.folds." if groups is None else "No group that a fold tests may train for it."
        raise InputError(
            f"A fold of {source.name} has {size} training {unit}{under(fold.condition.text)}, and "
            f"{inner_folds} inner folds need {needed}. {remedy}"
        )


def _describe(cell: Cell) -> Row:
    return {axis: cell.choices[axis] for axis in METHOD_AXES} | {
        "variant": json.dumps(cell.variant, ensure_ascii=False),
        "method": cell.name,
        "label": cell.label,
        "origin": cell.origin,
        "zero_division": str(cell.method.zero_division),
        "condition": cell.condition.text,
        "format_version": FORMAT_VERSION,
    }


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


def _parts(
    cell: Cell, code: dict[str, dict[str, str]], versions: dict[str, int], nominal: str, text: dict[str, str]
) -> str:
    """A hash of each file and piece of code behind a method.

    When one changes, this finds the stored rows of other methods that used its old form.
    """
    parts = {f"version/{part}": str(version) for part, version in versions.items()}
    parts |= cell.files | text
    parts |= {f"code/{name}": value for found in code.values() for name, value in found.items()}
    parts |= libraries(cell.method.to_config())
    if nominal:
        parts["nominal"] = nominal
    return json.dumps(parts)
