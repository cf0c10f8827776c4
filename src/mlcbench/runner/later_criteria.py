"""Criteria that stored rows lack: computed from their saved predictions, with no refit."""

import json
from collections.abc import Callable, Collection, Iterator

import numpy as np

from mlcbench.metrics import criteria
from mlcbench.results.schema import CRITERIA, CRITERION_PART, PAPER_CRITERIA, Row
from mlcbench.results.store import Store
from mlcbench.runner import own_criteria

_ARRAYS = ("truth", "predicted", "score")


def lacking(row: Row, hashes: dict[str, str]) -> list[str]:
    """The user's criteria that a stored row has no value of, or none from their present code."""
    parts = json.loads(row["parts"]) if hashes else {}
    return [name for name, value in hashes.items() if parts.get(CRITERION_PART + name) != value]


def _is_from_format_1(row: Row) -> bool:
    return row["example_jaccard_loss"] is None  # which is never undefined


def _newer_criteria(row: Row) -> list[str]:
    """The built-in criteria that came after the format in which a row was computed."""
    if row["brier_loss"] is not None:  # which is never undefined either
        return []
    return [name for name in CRITERIA if row[name] is None and name not in PAPER_CRITERIA]


def complete(store: Store, keys: Collection[str], paths: dict[str, str], say: Callable[[str], None]) -> None:
    """Add what predictions can give to any stored row, and clear the values of a criterion's earlier code.

    `keys` are those that the command asks for, which it will compute again if they still lack a user's one.
    """
    hashes = own_criteria.marks(paths)
    rows = {row["key"]: row for row in store.metrics if _newer_criteria(row) or lacking(row, hashes)}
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
            *arrays, names=_newer_criteria(row), zero_division=int(rule) if rule.isdigit() else rule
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
    if count := sum(_is_from_format_1(rows[key]) for key in rows.keys() - filled if key in keys):
        say(
            f"{count:,} results of format 1 have only the paper's 11 criteria. To compute the others, add "
            "save_predictions=true, which fits them again."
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
