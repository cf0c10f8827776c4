"""Imputation, scaling and term weighting, with every statistic taken from the training rows."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from mlcbench.errors import InputError
from mlcbench.numerics import Array, Matrix, as_matrix, column_range, dense, shift_and_scale

SCALINGS = ("standard", "minmax", "none")
SPARSE_BELOW = 0.2  # the share of non-zeros under which data is kept sparse
N_TERMS = 5000


def tf_idf(train: Matrix, test: Matrix) -> tuple[Matrix, Matrix]:
    """Weights for the most frequent training terms, from raw counts."""
    totals = np.asarray(train.sum(axis=0)).ravel()
    terms = np.sort(np.argsort(-totals, kind="stable")[: min(N_TERMS, np.count_nonzero(totals))])
    weights = TfidfTransformer().fit(train[:, terms])
    return weights.transform(train[:, terms]), weights.transform(test[:, terms])


def _impute(X: Matrix, values: Array) -> Matrix:
    if not sparse.issparse(X):
        return np.where(np.isnan(X), values, X)
    X = X.copy()
    X.data = np.where(np.isnan(X.data), values[X.indices], X.data)
    return X


def _known_means(X: Matrix) -> Array:
    """Of the values that are not missing; 0 for a column with none."""
    zeros = np.zeros(X.shape[1])
    n_known = X.shape[0] - (_impute(X * 0, zeros + 1)).sum(axis=0)
    return _impute(X, zeros).sum(axis=0) / np.maximum(n_known, 1)


def _deviations(X: Matrix, means: Array) -> Array:
    if not sparse.issparse(X):
        return X.std(axis=0)
    n, d = X.shape
    squares = np.bincount(X.indices, (X.data - means[X.indices]) ** 2, d)
    return np.sqrt((squares + (n - np.bincount(X.indices, minlength=d)) * means**2) / n)


def squeezed_columns(X: Matrix) -> Array:
    """The dense columns whose outliers leave the other values all but equal once scaled."""
    if sparse.issparse(X):
        return np.empty(0, np.int64)
    low, first, third, high = np.quantile(X, [0, 0.25, 0.75, 1], axis=0)
    return np.flatnonzero((first < third) & (third - first < 1e-5 * (high - low)))


def prepare(train: Matrix, test: Matrix, scaling: str) -> tuple[Matrix, Matrix]:
    """Fill missing values with the training mean, and scale. A scaled column that was constant becomes 0.

    The content decides between dense and sparse, not the file's format, so both give the same numbers. In
    sparse data, only columns with no zeros are shifted.
    """
    is_sparse = (train != 0).sum() < SPARSE_BELOW * train.shape[0] * train.shape[1]
    parts = [as_matrix(sparse.csr_array(X) if is_sparse else dense(X)) for X in (train, test)]
    means = _known_means(parts[0])
    train, test = (as_matrix(_impute(X, means)) for X in parts)
    if scaling == "none":
        return train, test
    shift, factor = column_range(train)
    # Imputing can leave a constant column varying in its last bit, which scaling would blow up.
    factor[np.abs(shift) * factor > 1e13] = 0
    if scaling == "standard":
        if ((factor > 1e150) | ((factor > 0) & (factor < 1e-150))).any():  # its square would not fit a float
            raise InputError("a feature's range is beyond 1e±150, which cannot be standardised; rescale it")
        shift, factor = means, np.divide(1.0, _deviations(train, means), out=factor, where=factor > 0)
    if is_sparse:
        shift = shift * (np.bincount(train.indices, minlength=train.shape[1]) == train.shape[0])
    return shift_and_scale(train, shift, factor), shift_and_scale(test, shift, factor)
