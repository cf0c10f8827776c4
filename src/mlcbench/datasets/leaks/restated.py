"""Columns that say what the labels say. One exception among the rows clears a column."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse, special

from mlcbench.datasets.dataset import Dataset
from mlcbench.datasets.leaks.columns import Columns, codes_of, determines, first_rows
from mlcbench.datasets.row_hashes import random_weights, row_blocks
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.terms import words

_FALSE_ALARMS = 1e-4  # the chance that any unrelated column of a file passes one of the tests
_LEAST_ROWS = 10  # on each side; in fewer, a good feature may happen to make no mistake
_WIDE = 500  # columns; with more, 0/1 columns are words or motifs, of which one may well match a label


def restating_columns(data: Dataset, table: Sheet, columns: Columns, labelsets: np.ndarray) -> set[str]:
    """The names of the columns that follow from the labels, mark one label's rows, or name the labels."""
    witnesses = np.arange(len(data.Y))  # the rows that are evidence, as the others repeat them
    if data.groups is not None:
        witnesses = first_rows(codes_of(data.groups, labelsets))
    limit = np.log(_FALSE_ALARMS / (len(columns.names) + len(data.text)))
    positives = data.Y[witnesses].sum(axis=0)
    # There are this many ways to place a label's positive rows, of which a given column marks two.
    log_ways = -special.betaln(positives + 1, len(witnesses) - positives + 1) - np.log(len(witnesses) + 1)
    is_telling = np.log(2 * len(positives)) - log_ways < limit
    is_telling &= np.minimum(positives, len(witnesses) - positives) >= _LEAST_ROWS

    found: set[str] = set()
    marks = {name: label for name, label in _marks(data.Y, columns) if 0 < positives[label] < len(witnesses)}
    marked = [label for label in set(marks.values()) if is_telling[label]]
    if marked and (len(columns.names) <= _WIDE or 10 * positives[marked].sum() >= positives.sum()):
        found.update(marks)

    has_lone_rows = 50 * np.sum(np.bincount(labelsets[witnesses]) == 1) > len(witnesses)

    def follows_from_labels(values: np.ndarray) -> bool:
        is_known = ~np.isnan(values)
        rows = witnesses[is_known[witnesses]]
        # A good yes/no feature can hide its mistakes in rows whose labels no other row has.
        if has_lone_rows and len(np.unique(values[is_known])) == 2:
            causes = data.Y.any(axis=1).astype(int)
        else:
            causes = labelsets
        return (
            len(rows) > 1
            and determines(causes[is_known], values[is_known])
            and _log_chance(codes_of(values[rows]), causes[rows]) < limit
        )

    found.update(name for name, values in _candidates(columns, labelsets) if follows_from_labels(values))
    # A category may determine a label, as a true feature can, also where the file has it as indicators.
    for k, name in enumerate(columns.names):
        category = _category_around(columns, k) if name in found and name not in data.vectors else None
        if category is not None and not determines(labelsets, category):
            found.remove(name)
    for j, column in enumerate(table.columns):
        if column.name in data.text:  # it may name a topic, as texts do, but not spell out all labels
            codes = table.as_levels(j)[1]
            if determines(codes + 1, labelsets) and follows_from_labels(codes):
                found.add(column.name)
        is_worded = column.name in data.text or len(data.categories.get(column.name, ())) > 2
        if is_worded and is_telling.any() and _names_the_labels(data, *table.as_levels(j)):
            found.add(column.name)
    return found


def _marks(Y: np.ndarray, columns: Columns) -> Iterator[tuple[str, int]]:
    """Each column and label where the column is filled and not 0 in just the label's rows, or the others."""
    weights = random_weights(len(Y))  # their sum identifies a set of rows
    labels = np.sum([weights[rows] @ Y[rows].astype(np.uint64) for rows in row_blocks(Y)], axis=0)
    label_of = {key: label for keys in (weights.sum() - labels, labels) for label, key in enumerate(keys)}
    values = columns.values
    if sparse.issparse(values):
        is_marked = (np.abs(values.data) > 0).astype(np.uint64), values.indices, values.indptr
        keys = sparse.csc_array(is_marked, shape=values.shape).T @ weights
    else:
        keys = np.sum([weights[rows] @ (np.abs(values[rows]) > 0) for rows in row_blocks(values)], axis=0)
    for name, key in zip(columns.names, keys, strict=True):
        if key in label_of:
            yield name, label_of[key]


def _candidates(columns: Columns, labelsets: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """The columns that are equal in a sample of the pairs of rows with equal labels, and their values."""
    order = np.argsort(labelsets, kind="stable")
    pairs = np.flatnonzero(np.diff(labelsets[order]) == 0)
    pairs = pairs[:: len(pairs) // 200 + 1]
    differences = columns.values[order[pairs]] / 2 - columns.values[order[pairs + 1]] / 2
    is_equal = (abs(differences) > 0).sum(axis=0) == 0
    is_common = 20 * (columns.values != 0).sum(axis=0) >= len(labelsets)
    for k in np.flatnonzero(is_equal & is_common).tolist():
        values = columns.dense(k)
        if len(columns.names) <= _WIDE or not np.isin(values, [0, 1]).all():
            yield columns.names[k], values


def _category_around(columns: Columns, k: int) -> np.ndarray | None:
    """Each row's category, if column `k` is among three or more adjacent ones that have one 1 in each row."""
    category, members = np.full(columns.values.shape[0], -1), 0
    for side in (range(k, -1, -1), range(k + 1, len(columns.names))):
        for other in side:
            rows, values = columns.stored(other)
            if not len(rows) or (values != 1).any() or (category[rows] >= 0).any():
                break
            category[rows], members = other, members + 1
    return category if members > 2 and category.min() >= 0 else None


def _log_chance(codes: np.ndarray, labelsets: np.ndarray) -> float:
    """The log probability that each row has the value of the first with its labels, were they unrelated."""
    counts = np.bincount(codes)
    if len(codes) - counts.max() < max(_LEAST_ROWS, len(codes) / 20):  # nearly constant, so it tells little
        return 0.0
    log_shares = np.log(counts[codes] / len(codes))
    return float(log_shares.sum() - log_shares[first_rows(labelsets)].sum())


def _names_the_labels(data: Dataset, texts: list[str], codes: np.ndarray) -> bool:
    """Whether each row's text holds the names of all its labels, in any order, and of no other."""
    label_words = [set(words(label)) for label in data.label_names]
    for code, labels in zip(codes, data.Y, strict=True):
        present = set(words(texts[code])) if code >= 0 else set()
        if [bool(wanted) and wanted <= present for wanted in label_words] != labels.tolist():
            return False
    return True
