"""A multi-label dataset in memory, its subsets and its statistics."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.errors import check_number

Matrix = np.ndarray | sparse.csr_array


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Features and labels, before any scaling or imputation. Each parameter is an attribute too.

    Parameters
    ----------
    name : str
        What results and reports call the dataset.
    X : ndarray or csr_array of shape (n_rows, n_features)
        float64. Nominal features are already coded; NaN is a missing value.
    Y : ndarray of shape (n_rows, n_labels)
        int8, 0 or 1. Widen it for scikit-learn's own ``MLPClassifier``, which mixes up over 128 such labels.
    feature_names : list of str
        One for each column of `X`.
    label_names : list of str
        One for each column of `Y`.
    label_groups : dict of str to list of int
        The columns of `Y` that make up each ontology.
    test_rows : ndarray or None
        The rows of the dataset's own test part. All the others are its training part.
    term_counts : bool or range
        The columns of `X` that hold raw counts of terms; True for all. Each fold chooses terms and fits
        tf-idf on its training rows.
    match : {"exact", "labels_exact", "sampled", "approximate", ""}
        How closely this is the dataset of Trajdos & Majak (2018), Table 2.
    categories : dict of str to list of str
        The levels of each nominal column of the file, by which further rows are coded alike.
    groups : ndarray of shape (n_rows,) or None
        A code for each row. Rows with the same code, such as one patient's or the copies of one row, belong
        in the same fold.
    source_rows : ndarray of shape (n_rows,) or None
        Each row's position, from 0, among the data rows of the file; a test file continues the count.
        None if no row was left out.
    notes : list of str
        What the user should know of how the file was read. Each load gives them as warnings.
    text : list of str
        The file's columns of free text, whose words are the `term_counts`.
    vectors : dict of str to int
        The file's columns that hold a list of numbers in each row, with its length.
    grouped_by : list of str
        What the rows of a group share: the names of columns, and "features" if copies are kept together.
    loaded_hash : str
        The `content_hash` that `load_dataset` gave it. Other content has not been checked for leaks.
    texts : list of str
        Each row's text, with those columns joined; empty if there are none.
    text_seconds : float
        The mean time that encoding a text took, where `X` holds an embedding.
    times : ndarray of shape (n_rows,) or None
        Numbers that put the rows in the order of time.
    lines : ndarray of shape (n_rows,) or None
        Where each row stands in the user's file, from 1.
    line_unit : {"line", "row"}
        What `lines` counts.

    Attributes
    ----------
    nominal : ndarray of shape (n_features,)
        Whether each feature is nominal with two values, for an estimator's parameter of that name.
    content_hash : str
        A hash of the values, groups, times and split.
    """

    name: str
    X: Any
    Y: np.ndarray
    feature_names: list[str]
    label_names: list[str]
    label_groups: dict[str, list[int]] = field(default_factory=dict)
    test_rows: np.ndarray | None = None
    term_counts: bool | range = False
    match: str = ""
    categories: dict[str, list[str]] = field(default_factory=dict)
    groups: np.ndarray | None = None
    source_rows: np.ndarray | None = None
    notes: list[str] = field(default_factory=list)
    text: list[str] = field(default_factory=list)
    vectors: dict[str, int] = field(default_factory=dict)
    grouped_by: list[str] = field(default_factory=list)
    loaded_hash: str = ""
    texts: list[str] = field(default_factory=list)
    text_seconds: float = 0.0
    times: np.ndarray | None = None
    lines: np.ndarray | None = None
    line_unit: str = "row"

    def __repr__(self) -> str:
        n_rows, n_features = self.X.shape
        return f"Dataset({self.name!r}, {n_rows} rows, {n_features} features, {self.Y.shape[1]} labels)"

    @cached_property
    def nominal(self) -> np.ndarray:
        """For each feature, whether it is nominal with two values. Those with more are coded as numbers."""
        names = set()
        for column, levels in self.categories.items():
            if len(levels) == 2:
                names |= {column, f"{column}={levels[1]}"}
        return np.array([name in names for name in self.feature_names], bool)

    @cached_property
    def content_hash(self) -> str:
        """SHA-256 of all that a result depends on: the values, groups, times and split, but no names."""
        test_rows = None if self.test_rows is None else np.asarray(self.test_rows).tolist()
        layout = [self.X.shape, self.Y.shape, sparse.issparse(self.X), self.term_counts, test_rows]
        digest = hashlib.sha256(
            json.dumps([layout, self.label_groups], sort_keys=True, default=span).encode()
        )
        if sparse.issparse(self.X):
            X = canonical(self.X)
            arrays = [X.indptr.astype("<i8"), X.indices.astype("<i8"), _comparable(X.data)]
        else:
            arrays = [_comparable(self.X)]
        arrays.append(self.Y.astype(np.int8))
        if self.groups is not None:
            arrays.append(in_order_of_appearance(self.groups).astype("<i8"))
        if self.times is not None:
            arrays.append(
                -1 - np.unique(self.times, return_inverse=True)[1].astype("<i8")
            )  # unlike any groups
        for array in arrays:
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


def span(columns: range) -> list[int]:
    """A range as JSON holds it."""
    return [columns.start, columns.stop]


def _comparable(values: np.ndarray) -> np.ndarray:
    """Equal numbers as equal bytes: one zero and one NaN."""
    return np.where(np.isnan(values), np.nan, values + 0.0).astype("<f8", copy=False)


def in_order_of_appearance(codes: np.ndarray) -> np.ndarray:
    """The same partition of the rows, numbered from 0 whatever its parts were called."""
    _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def canonical(X: Any) -> sparse.csr_array:
    """A float64 CSR copy with no stored zeros, and the sorted 32-bit indices that scikit-learn wants."""
    X = sparse.csr_array(X, dtype=np.float64, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    return sparse.csr_array((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), shape=X.shape)


def take_rows(dataset: Dataset, rows: np.ndarray) -> Dataset:
    test_rows = None if dataset.test_rows is None else np.flatnonzero(np.isin(rows, dataset.test_rows))
    X = canonical(dataset.X[rows]) if sparse.issparse(dataset.X) else dataset.X[rows]
    groups = None if dataset.groups is None else dataset.groups[rows]
    if dataset.source_rows is not None:
        source_rows = dataset.source_rows[rows]
    else:
        source_rows = None if np.array_equal(rows, np.arange(len(dataset.Y))) else np.array(rows)
    times = None if dataset.times is None else dataset.times[rows]
    texts = [dataset.texts[row] for row in rows] if len(dataset.texts) == len(dataset.Y) else []
    return replace(
        dataset,
        X=X,
        Y=dataset.Y[rows],
        test_rows=test_rows,
        groups=groups,
        source_rows=source_rows,
        times=times,
        texts=texts,
        lines=None if dataset.lines is None else dataset.lines[rows],
    )


def subsample(dataset: Dataset, n: int, seed: int) -> Dataset:
    """Draw `n` rows without replacement, and keep them in their order.

    A dataset with at most `n` rows is returned as it is. One with its own test part keeps that
    part's share of the rows.
    """
    check_number("the number of rows to keep", n, 2, whole=True)
    n_rows = len(dataset.Y)
    if n >= n_rows:
        return dataset
    # NumPy freezes RandomState's stream, but not Generator's: the sample must outlive upgrades.
    order = np.random.RandomState(seed % 2**32).permutation(n_rows)
    if dataset.test_rows is None:
        return take_rows(dataset, np.sort(order[:n]))
    in_test = np.isin(order, dataset.test_rows)
    n_test = min(max(round(n * in_test.mean()), 1), n - 1)
    return take_rows(dataset, np.sort(np.r_[order[in_test][:n_test], order[~in_test][: n - n_test]]))


def summarise(dataset: Dataset) -> dict[str, Any]:
    """The usual statistics of a multi-label dataset.

    Returns
    -------
    dict
        `n_rows`, `n_features`, `n_labels`; `cardinality` (labels per row) and `density`;
        `labelsets` (distinct rows of `Y`); `mean_ir` (the largest label's count over each label's,
        averaged over the labels that occur); `duplicate_rows` (rows whose features repeat an earlier
        row's); `constant_labels`, `unlabelled_rows` and `missing_values` (counts).
    """
    X, Y = dataset.X, dataset.Y
    counts = Y.sum(axis=0)
    if sparse.issparse(X):
        X = canonical(X)
        values = _comparable(X.data)
        spans = map(slice, X.indptr[:-1], X.indptr[1:])
        distinct = {X.indices[span].tobytes() + values[span].tobytes() for span in spans}
    else:
        values = _comparable(X)
        distinct = {row.tobytes() for row in values}
    return {
        "n_rows": len(Y),
        "n_features": int(X.shape[1]),
        "n_labels": Y.shape[1],
        "cardinality": float(counts.sum() / len(Y)),
        "density": float(Y.mean()),
        "labelsets": len({row.tobytes() for row in np.packbits(Y, axis=1)}),
        "mean_ir": float(np.mean(counts.max() / counts[counts > 0])) if counts.any() else float("nan"),
        "duplicate_rows": len(Y) - len(distinct),
        "constant_labels": int(np.sum((counts == 0) | (counts == len(Y)))),
        "unlabelled_rows": int(np.sum(~Y.any(axis=1))),
        "missing_values": int(np.isnan(values).sum()),
    }
