"""Criteria that stored rows lack: computed from their saved predictions, with no refit."""

import json
from collections.abc import Callable, Collection, Iterator

import numpy as np

from mlcbench.metrics import criteria
from mlcbench.results.legacy import newer_criteria
from mlcbench.results.schema import CRITERION_PART, Row
from mlcbench.results.store import Store
from mlcbench.runner import own_criteria

_ARRAYS = ("truth", "predicted", "score")


def lacking(row: Row, hashes: dict[str, str]) -> list[str]:
    """The user's criteria that a stored row has no value of, or none from their present code."""
    parts = json.loads(row["parts"]) if hashes else {}
    return [name for name, value in hashes.items() if parts.get(CRITERION_PART + name) != value]


def complete(store: Store, keys: Collection[str], paths: dict[str, str], say: Callable[[str], None]) -> None:
    """Add what predictions can give to any stored row, and clear the values of a criterion's earlier code.

    `keys` are the rows that the command asks for. It computes again those that still lack a user's criterion.
    """
    hashes = own_criteria.marks(paths)
    rows = {row["key"]: row for row in store.metrics if newer_criteria(row) or lacking(row, hashes)}
    changed = {}
    for key, row in rows.items():
        parts = json.loads(row["parts"])
        if stale := [name for name in lacking(row, hashes) if CRITERION_PART + name in parts]:
            kept = {part: parts[part] for part in parts if part.removeprefix(CRITERION_PART) not in stale}
            changed[key] = row | dict.fromkeys(stale) | {"parts": json.dumps(kept)}
    cleared, filled = set(changed), set()
    for key, arrays in _predictions(store, rows):
        row = changed.get(key, rows[key])
        values, _ = own_criteria.measure({name: paths[name] for name in lacking(row, hashes)}, *arrays)
        rule = row["zero_division"]
        values |= criteria(
            *arrays, names=newer_criteria(row), zero_division=int(rule) if rule.isdigit() else rule
        )
        if values:
            changed[key] = own_criteria.marked(row, values, hashes)
            filled.add(key)
    store.amend(changed.values())
    if filled:
        say(f"{len(filled):,} stored results gain criteria from their saved predictions.")
    if count := len(cleared.difference(filled, keys)):
        say(
            f"The code of a criterion changed, so {count:,} results that this command does not name lose its "
            "value. Run their command again to compute it."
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
