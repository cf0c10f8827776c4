"""Labels in a file of their own, matched with the rows of the features' file."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mlcbench.datasets.binary import truth
from mlcbench.datasets.groups import identity
from mlcbench.datasets.names import matching
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.text import listed, quoted
from mlcbench.errors import InputError

_MANY_IDS = 20


def pair(features: Sheet, labels: Sheet, drop: Sequence[str]) -> tuple[Sheet, Sheet]:
    """Both tables with the same rows in the same order.

    The columns that both have, such as an ID, match the rows and are no labels. With none, the order does.
    """
    n_rows = max(len(table.lines) - table.padding for table in (features, labels))
    if min(len(features.lines), len(labels.lines)) < n_rows:
        counts = [len(table.lines) - table.padding for table in (features, labels)]
        raise InputError(
            f"{features.path} has {counts[0]:,} rows and {labels.path} has {counts[1]:,}. Give one row of "
            "labels for each row of features, and a header to both CSV files or to neither "
            "(dataset.header_line=0)."
        )
    features, labels = (table.take(np.arange(n_rows)) for table in (features, labels))
    in_features = set(features.names)
    if not (shared := [name for name in labels.names if name in in_features]):
        _check_order(features, labels, drop)
        return features, labels
    for name in shared:
        j = labels.names.index(name)
        if n_rows > 2 and all(truth(level) is not None for level in labels.as_levels(j)[0] if level):
            raise InputError(
                f"{features.path} and {labels.path} both have the yes/no column {quoted(name)}. Keep a label "
                "in the second file only, and a feature in the first."
            )
    ours, theirs = (_keys(table, list(map(table.names.index, shared))) for table in (features, labels))
    if ours != theirs:
        position = {key: row for row, key in enumerate(theirs)}
        for row, key in enumerate(ours):
            if key not in position or len(position) < n_rows:
                problem = "is not in" if key not in position else "cannot be matched, as values repeat in"
                raise InputError(
                    f"{features.where(row, features.names.index(shared[0]))}: the row's {listed(shared)} "
                    f"{problem} {labels.path}. Give both files the same rows."
                )
        if len(set(ours)) < n_rows:
            raise InputError(
                f"{features.path} repeats values of {listed(shared)}, and {labels.path} does not."
            )
        labels = labels.take(np.array([position[key] for key in ours]))
    for name in shared:
        labels.columns[labels.names.index(name)].is_index = True
    return features, labels


def _check_order(features: Sheet, labels: Sheet, drop: Sequence[str]) -> None:
    """Refuse to match by order where an ID, under another name in each file, shows the order to differ."""
    first_row = features.take(np.arange(1))
    for other, theirs in _ids(labels, drop).items():
        counts = Counter(theirs)
        for j, column in enumerate(features.columns):
            # One value rules out most columns, at far less cost than all of them.
            if column.kind in ("bag", "vector") or _keys(first_row, [j])[0] not in counts:
                continue
            if (ours := _keys(features, [j])) != theirs and Counter(ours) == counts:
                raise InputError(
                    f"{quoted(column.name)} of {features.path} has the values of {quoted(other)} of "
                    f"{labels.path}, in another order. Give the columns one name, so that they match the "
                    "rows, or remove one."
                )


def _ids(labels: Sheet, drop: Sequence[str]) -> dict[str, list[tuple[object, ...]]]:
    """The values of each unused column that has too many for another to hold the same ones by chance."""
    dropped = set(matching(labels.names, drop))
    keys = (
        (column.name, _keys(labels, [j]))
        for j, column in enumerate(labels.columns)
        if (j in dropped or column.is_index) and column.kind not in ("bag", "vector")
    )
    return {name: values for name, values in keys if len(set(values)) >= min(len(values), _MANY_IDS)}


def _keys(table: Sheet, chosen: list[int]) -> list[tuple[object, ...]]:
    parts = []
    for j in chosen:
        levels, codes = table.as_levels(j)
        keys = [*map(identity, levels), ""]
        parts.append([keys[code] for code in codes])
    return list(zip(*parts, strict=True))
