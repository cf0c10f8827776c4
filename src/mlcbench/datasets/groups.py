"""Rows that belong together, such as one patient's: the column that says so, or that seems to."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

import numpy as np

from mlcbench.datasets.dataset import in_order_of_appearance
from mlcbench.datasets.names import select, spelling
from mlcbench.datasets.options import Options
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.text import is_number, listed, quoted
from mlcbench.errors import InputError

ID_NAME = re.compile(r"(?i:(.*[\W_])?id|index|row)|.*[a-z]I[Dd]")
_SUBJECT = re.compile(
    r"(patient|subject|participant|person|user|author|speaker|customer|session)[\W_]?(id|no|nr|number|name)?",
    re.IGNORECASE,
)
_CODE = re.compile(r"[^\W\d]+[-_ ]?\d+|[0-9a-fA-F-]{16,}")  # P017, or a hash


def group_column(table: Sheet, options: Options) -> list[int]:
    """The position of the column that `dataset.groups` names, or none."""
    if options.groups is None:
        return []
    chosen = select(table.names, [options.groups], "dataset.groups", table.path)
    if len(chosen) > 1 or table.columns[chosen[0]].kind in ("bag", "vector"):
        names = listed([table.names[j] for j in chosen])
        raise InputError(f"{table.path}: dataset.groups must be one column of names or numbers, not {names}.")
    return chosen


def identity(level: str) -> object:
    """The same for all ways of writing one ID."""
    return Decimal(level) if is_number(level) else spelling(level)


def read_groups(table: Sheet, j: int, options: Options) -> np.ndarray:
    """A code for each row, from 0 in the order in which the groups appear."""
    levels, codes = table.as_levels(j)
    absent = np.array([*(level.lower() in options.missing for level in levels), True])[codes]
    if absent.any():
        raise InputError(
            f"{table.where(int(absent.argmax()), j)}: the group is missing. Fill it in; a row that belongs "
            "with no other needs a value of its own."
        )
    # Two spellings of one ID would put a patient on both sides of a fold. Joining two patients is harmless.
    known: dict[object, int] = {}
    groups = np.array([known.setdefault(identity(level), len(known)) for level in levels])[codes]
    if len(np.unique(groups)) < 2:
        raise InputError(f"{table.where(0, j)}: all rows are in one group. Correct dataset.groups.")
    return in_order_of_appearance(groups)


def repeated_ids(table: Sheet, unmeasured: Iterable[int], Y: np.ndarray) -> Iterator[str]:
    """A warning for each column that looks like a repeated ID.

    `unmeasured` are the dropped and the nominal columns. Any other is suspect only by its name.
    """
    named = {j for j, name in enumerate(table.names) if ID_NAME.fullmatch(name) or _SUBJECT.fullmatch(name)}
    for j in sorted(named.union(unmeasured)):
        column = table.columns[j]
        if column.kind in ("bag", "vector") or (column.kind == "nominal" and len(column.levels) < 5):
            continue
        if column.kind == "numeric" and (table.column(j) % 1 > 0).any():
            continue
        levels, codes = table.as_levels(j)
        rows = np.flatnonzero(np.array([*map(bool, levels), False])[codes])
        used = np.unique(codes[rows])
        if not 5 <= len(used) <= 0.9 * len(rows):
            continue
        is_coded = all(_CODE.fullmatch(levels[code]) for code in used)
        if j in named or (len(used) > 20 and (is_coded or _fixes_labels(codes[rows], Y[rows]))):
            yield (
                f"{quoted(column.name)} looks like a repeated ID: {len(used):,} values in {len(rows):,} "
                "rows. If rows with one value belong together, name the column in dataset.groups, or "
                "folds will split them and the scores will be too good."
            )


def _fixes_labels(codes: np.ndarray, Y: np.ndarray) -> bool:
    """Whether rows with one value differ in less than half as many labels as any two rows do."""
    order = np.argsort(codes, kind="stable")
    pairs = np.flatnonzero(np.diff(codes[order]) == 0)
    shares = Y.mean(axis=0)
    return bool(np.mean(Y[order[pairs]] != Y[order[pairs + 1]]) < np.mean(shares * (1 - shares)))
