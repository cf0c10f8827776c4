"""Criteria that stored rows lack: computed from their saved predictions, with no refit."""

import json
from collections.abc import Callable, Collection, Iterator
from functools import cache

import numpy as np

from mlcbench.metrics import criteria
from mlcbench.on_disk import ABSENT, hash_of
from mlcbench.results.edits import measured_parts
from mlcbench.results.legacy import newer_criteria
from mlcbench.results.schema import CRITERION_PART, Row
from mlcbench.results.store import Store
from mlcbench.runner import user_criteria

_ARRAYS = ("truth", "predicted", "score")


def lacking_in(hashes: dict[str, str]) -> Callable[[Row], list[str]]:
    """Gives the user's criteria that a row has no value of, or none from their present code and files."""
    now = cache(hash_of)

    @cache
    def lacking(text: str) -> list[str]:
        parts, used = json.loads(text), measured_parts(text)
        return [
            name
            for name, mark in hashes.items()
            if parts.get(CRITERION_PART + name) != mark
            or any((now(label) or ABSENT) != value for label, value in used.get(name, {}).items())
        ]

    return lambda row: lacking(row["parts"])


def complete(
    store: Store,
    keys: Collection[str],
    paths: dict[str, str],
    hashes: dict[str, str],
    say: Callable[[str], None],
) -> None:
    """Add what predictions can give to any stored row, and clear the values of a criterion's earlier code.

    `keys` are the rows that the command asks for. It computes again those that still lack a user's criterion.
    """
    lacking = lacking_in(hashes)
    rows = {row["key"]: row for row in store.metrics if newer_criteria(row) or lacking(row)}
    changed = {}
    for key, row in rows.items():
        parts = json.loads(row["parts"])
        if stale := [name for name in lacking(row) if CRITERION_PART + name in parts]:
            changed[key] = user_criteria.cleared(row, stale)
    cleared, filled = set(changed), set()
    for key, arrays in _predictions(store, rows):
        row = changed.get(key, rows[key])
        values, _ = user_criteria.measure({name: paths[name] for name in lacking(row)}, *arrays)
        rule = row["zero_division"]
        values |= criteria(
            *arrays, names=newer_criteria(row), zero_division=int(rule) if rule.isdigit() else rule
        )
        if values:
            changed[key] = user_criteria.marked(row, values, hashes, user_criteria.used_by(paths))
            filled.add(key)
    store.amend(changed.values())
    if filled:
        say(f"{len(filled):,} stored results gain criteria from their saved predictions.")
    if count := len(cleared.difference(filled, keys)):
        say(
            f"A criterion's code or files changed, so {count:,} results that this command does not name lose "
            "its value. Run their command again to compute it."
        )
    incomplete = [
        row for key, row in rows.items() if key in keys and key not in filled and newer_criteria(row)
    ]
    if incomplete:
        say(
            f"{len(incomplete):,} results of an earlier release lack the criteria that came later. To "
            "compute those, add save_predictions=true, which fits them again."
        )


def _predictions(store: Store, rows: dict[str, Row]) -> Iterator[tuple[str, list[np.ndarray]]]:
    """The truth, predictions and scores of each of these rows that has them saved."""
    folder = store.extras["predictions"]
    for name, entries in folder.files.items():
        if any(entry["key"] in rows for entry in entries):
            table = folder.read(name).select(["key", *_ARRAYS]).to_pandas(ignore_metadata=True)
            for key, own in table.groupby("key", sort=False):  # in one pass: a merged file has thousands
                if key in rows:
                    yield key, [own[column].to_numpy().reshape(rows[key]["n_test"], -1) for column in _ARRAYS]
