"""Rows that belong together, such as one patient's: the column that says so."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.datasets.dataset import Dataset, in_order_of_appearance
from mlcbench.datasets.missing import is_missing
from mlcbench.datasets.names import select, spelling
from mlcbench.datasets.options import Options
from mlcbench.datasets.row_hashes import row_hashes
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.text import is_number, listed
from mlcbench.errors import InputError


def one_column(table: Sheet, name: str | None, option: str) -> list[int]:
    """The position of the column that an option such as `dataset.groups` names, or none."""
    if name is None:
        return []
    chosen = select(table.names, [name], f"dataset.{option}", table.path)
    if len(chosen) > 1 or table.columns[chosen[0]].kind in ("bag", "vector"):
        names = listed([table.names[j] for j in chosen])
        raise InputError(
            f"{table.path}: dataset.{option} must be one column of names or numbers, not {names}."
        )
    return chosen


def identity(level: str) -> object:
    """The same for all ways of writing one ID."""
    return Decimal(level) if is_number(level) else spelling(level)


def id_codes(table: Sheet, j: int, missing: Sequence[str]) -> np.ndarray:
    """A number for each row, the same for rows with one ID, and NaN where that is missing."""
    levels, codes = table.as_levels(j)
    # Two spellings of one ID would put a patient on both sides of a fold. Joining two patients is harmless.
    known: dict[object, int] = {}
    ids = [
        np.nan if is_missing(level, missing) else known.setdefault(identity(level), len(known))
        for level in levels
    ]
    return np.array([*ids, np.nan])[codes]


def read_groups(table: Sheet, j: int, options: Options) -> np.ndarray:
    """A code for each row, from 0 in the order in which the groups appear."""
    groups = id_codes(table, j, options.missing)
    if (absent := np.isnan(groups)).any():
        raise InputError(
            f"{table.where(int(absent.argmax()), j)}: the group is missing. Fill it in; a row that belongs "
            "with no other needs a value of its own."
        )
    if len(np.unique(groups)) < 2:
        raise InputError(f"{table.where(0, j)}: all rows are in one group. Correct dataset.groups.")
    return in_order_of_appearance(groups)


class GroupFinder:
    """Gives any rows of a dataset their groups, by their features. Any other row is a group of its own."""

    def __init__(self, data: Dataset) -> None:
        assert data.groups is not None
        pairs = np.unique(np.c_[row_hashes(data.X), data.groups.astype(np.uint64)], axis=0)
        _, first, counts = np.unique(pairs[:, 0], return_index=True, return_counts=True)
        self.hashes, self.groups = pairs[first[counts == 1]].T  # equal rows of two groups tell nothing

    def __call__(self, X: Any) -> np.ndarray:
        hashes = row_hashes(X if sparse.issparse(X) else np.asarray(X, float))[:, 0]
        groups, is_known = -1 - np.arange(len(hashes)), np.isin(hashes, self.hashes)
        groups[is_known] = self.groups[np.searchsorted(self.hashes, hashes[is_known])]
        return groups
