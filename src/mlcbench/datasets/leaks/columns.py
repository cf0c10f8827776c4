"""A file's feature columns, in the form in which the checks read them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.datasets.dataset import Dataset
from mlcbench.datasets.sheet import Sheet, dense_column


@dataclass(frozen=True)
class Columns:
    """The features without the words of a text, and with each category as one code, not as indicators.

    Attributes
    ----------
    values : ndarray or csc_array of shape (n_rows, n_columns)
    names : list of str
        The file's column that each comes from. All numbers of an embedding have the same one.
    is_category : ndarray of bool, shape (n_columns,)
    """

    values: Any
    names: list[str]
    is_category: np.ndarray

    @classmethod
    def of(cls, data: Dataset, table: Sheet, origins: list[int]) -> "Columns":
        """`origins` holds the position in `table` of each feature that is not a word."""
        names = [table.columns[j].name for j in origins]
        is_category = np.array([name in data.categories for name in names], bool)
        starts_column = ~is_category | (np.diff(origins, prepend=-1) != 0)
        starts, column = np.flatnonzero(starts_column), np.cumsum(starts_column) - 1
        values = data.X
        if len(starts) < data.X.shape[1]:
            features = np.arange(len(origins))
            codes = features - starts[column] + 1.0  # 1 for a number, which so stays as it is
            shape = data.X.shape[1], len(starts)
            values = values @ sparse.csr_array((codes, (features, column)), shape=shape)
        if sparse.issparse(values):
            values = sparse.csc_array(values)
        return cls(values, [names[k] for k in starts], is_category[starts])

    def dense(self, k: int) -> np.ndarray:
        """A column's value in each row."""
        return np.ascontiguousarray(dense_column(self.values, k))

    def stored(self, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows in which a column is not 0, and its values there."""
        if sparse.issparse(self.values):
            span = slice(*self.values.indptr[k : k + 2])
            return self.values.indices[span], self.values.data[span]
        values = self.dense(k)
        return np.flatnonzero(values), values[values != 0]

    def filled(self) -> np.ndarray:
        """The columns that are not 0 in nearly all rows, which an ID or a row number never is."""
        if not sparse.issparse(self.values):
            return np.arange(len(self.names))
        return np.flatnonzero(4 * np.diff(self.values.indptr) >= self.values.shape[0])


def codes_of(*keys: np.ndarray) -> np.ndarray:
    """A code from 0 for each row, the same for rows that agree in all keys."""
    codes = np.unique(keys[0], return_inverse=True)[1]
    for key in keys[1:]:
        codes = np.unique(codes * len(key) + codes_of(key), return_inverse=True)[1]
    return codes


def only(codes: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Codes in which the chosen rows stay together as they are, and each other row is alone."""
    return codes_of(np.where(chosen, codes, -1 - np.arange(len(codes))))


def first_rows(codes: np.ndarray) -> np.ndarray:
    """The first row with each code, in the order of the codes."""
    return np.unique(codes, return_index=True)[1]


def labelset_codes(Y: np.ndarray) -> np.ndarray:
    packed = np.ascontiguousarray(np.packbits(Y, axis=1))
    return codes_of(packed.view(f"V{packed.shape[1]}").ravel())


def determines(causes: np.ndarray, effects: np.ndarray) -> bool:
    """Whether rows with the same code in `causes` always have the same value in `effects`."""
    last = np.empty(causes.max() + 1, effects.dtype)
    last[causes] = effects
    return np.array_equal(last[causes], effects)
