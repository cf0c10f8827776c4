"""A feature matrix, with the derived forms that its many fits share."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils import _safe_indexing  # documented, despite its name

from mlcbench.compiling import compiled
from mlcbench.foreign import count_rows
from mlcbench.learners.bins import Bins, bin_features
from mlcbench.numerics import Array, Matrix, as_matrix, bits_of, dense


class Rows(NamedTuple):
    """A matrix as the compiled loops read it: flat and row-major if dense, else in CSR form."""

    is_dense: bool
    n_features: int
    values: Array
    features: Array
    start: Array


class Table:
    """Rows that learners address by index. Each derived form is built once, when first needed."""

    def __init__(self, X: Matrix) -> None:
        self.X = as_matrix(X)
        self.n_rows, self.n_features = self.X.shape

    def take(self, rows: Array) -> Matrix:
        """A copy of some rows, for someone else's estimator."""
        return self.X[rows]

    @cached_property
    def by_column(self) -> Matrix:
        return self.X.tocsc() if sparse.issparse(self.X) else np.ascontiguousarray(self.X.T)

    @cached_property
    def by_row(self) -> Rows:
        X = self.X
        if sparse.issparse(X):
            return Rows(
                False, self.n_features, X.data, X.indices.astype(np.uint32), X.indptr.astype(np.int64)
            )
        return Rows(True, self.n_features, X.ravel(), np.empty(0, np.uint32), np.empty(0, np.int64))

    @cached_property
    def bins(self) -> Bins:
        return bin_features(self.by_column)

    def columns(self, features: Array) -> Array:
        """The given features as a dense (features, rows) array."""
        columns = self.by_column
        if not sparse.issparse(columns):
            return columns[features]
        return _expand(columns.data, columns.indices, columns.indptr, features, self.n_rows)

    def select(self, features: Array) -> "Table":
        """A dense table of the given features."""
        columns = self.columns(features)
        table = Table(columns.T)
        table.by_column = columns
        return table

    @cached_property
    def _patterns(self) -> tuple[Array, Array]:
        X = dense(self.X)
        return X, _first_equal_row(X)

    def distinct(self, rows: Array) -> tuple[Array, Array]:
        """The distinct points among `rows`, dense, and which of them each row is.

        After feature selection on text, most rows repeat.
        """
        X, first = self._patterns
        kept, inverse = _renumber(first, rows)
        return X.take(kept, axis=0), inverse


class RawTable(Table):
    """Rows that only someone else's estimator can read, such as a DataFrame or a list of texts."""

    def __init__(self, X: Any) -> None:
        self.X = X
        self.n_rows = count_rows(X)

    def take(self, rows: Array) -> Any:
        return _safe_indexing(self.X, rows)


@compiled()
def _expand(values: Array, rows: Array, start: Array, features: Array, n_rows: int) -> Array:
    columns = np.zeros((len(features), n_rows))
    for k, feature in enumerate(features):
        for entry in range(start[feature], start[feature + 1]):
            columns[k, rows[entry]] = values[entry]
    return columns


@compiled()
def _first_equal_row(X: Array) -> Array:
    n, d = X.shape
    n_slots = 4
    while n_slots < 2 * n:
        n_slots *= 2
    slots = np.full(n_slots, -1)
    first = np.empty(n, np.int64)
    for row in range(n):
        code = 0
        for f in range(d):
            word = bits_of(X[row, f] + 0.0)
            code += (word ^ (word >> 32)) * (2 * f * f + 2 * f + 1)
        slot = ((code ^ (code >> 32)) * 0x5851F42D4C957F2D >> 32) & (n_slots - 1)
        while slots[slot] >= 0:
            differences = 0
            for f in range(d):
                differences += X[row, f] != X[slots[slot], f]
            if differences == 0:
                break
            slot = (slot + 1) & (n_slots - 1)
        if slots[slot] < 0:
            slots[slot] = row
        first[row] = slots[slot]
    return first


@compiled()
def _renumber(first: Array, rows: Array) -> tuple[Array, Array]:
    number = np.full(len(first), -1, np.int32)
    kept, inverse = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    count = 0
    for k, row in enumerate(rows):
        if number[first[row]] < 0:
            number[first[row]], kept[count] = count, row
            count += 1
        inverse[k] = number[first[row]]
    return kept[:count], inverse
