"""The forms of the features in which kernels measure distances. Each is learnt from the training rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from mlcbench.numerics import Array, Matrix, column_range, dense

Space = Callable[[Matrix], Matrix]

MAX_QUANTILES = 5000
_FARTHEST = 1e6  # in a feature's own unit. A query may lie so far out that its square would overflow


def is_nearly_constant(low: Array, factors: Array) -> Array:
    """Which columns vary only in their last bits, given their `column_range`.

    An imputed mean can leave a constant column so, and scaling would blow that up.
    """
    return np.abs(low) * factors > 1e13


@dataclass(frozen=True)
class Standard:
    """Dense features with mean 0 and variance 1."""

    means: Array
    factors: Array

    @classmethod
    def of(cls, X: Matrix) -> "Standard":
        low, factors = column_range(X)
        factors[is_nearly_constant(low, factors)] = 0
        unit = (dense(X) - low) * factors
        spans = np.divide(1.0, factors, out=np.zeros(len(low)), where=factors > 0)
        deviations = np.where(factors > 0, unit.std(axis=0), 1)
        return cls(low + unit.mean(axis=0) * spans, factors / deviations)

    def __call__(self, X: Matrix) -> Array:
        return np.clip((dense(X) - self.means) * self.factors, -_FARTHEST, _FARTHEST)


@dataclass(frozen=True)
class Ranks:
    """Each value's place among the training values, from 0 to 1. No outlier or long tail survives that."""

    standard: Standard
    quantiles: Array  # (features, quantiles)

    @classmethod
    def of(cls, X: Matrix) -> "Ranks":
        standard, step = Standard.of(X), -(-X.shape[0] // MAX_QUANTILES)
        return cls(standard, np.sort(standard(X).T, axis=1)[:, ::step].copy())

    def __call__(self, X: Matrix) -> Array:
        columns = self.standard(X).T.copy()
        for values, quantiles in zip(columns, self.quantiles, strict=True):
            values[:] = quantiles.searchsorted(values, "left") + quantiles.searchsorted(values, "right")
        return np.ascontiguousarray(columns.T) / (2 * self.quantiles.shape[1])


@dataclass(frozen=True)
class Counts:
    """Sparse features, each in units of its mean non-zero size, and then damped by a square root.

    Presence and absence stay 1 and 0. A column of large numbers among them cannot drown the others.
    """

    units: Array

    @classmethod
    def of(cls, X: Matrix) -> "Counts":
        X = sparse.csr_array(X)
        n_present = np.bincount(X.indices, X.data != 0, X.shape[1])
        sizes = np.bincount(X.indices, np.abs(X.data) / np.maximum(n_present, 1)[X.indices], X.shape[1])
        return cls(np.where(sizes > 0, sizes, np.inf))

    def __call__(self, X: Matrix) -> Matrix:
        X = sparse.csr_array(X, copy=True)
        X.data = np.sign(X.data) * np.sqrt(np.minimum(np.abs(X.data) / self.units[X.indices], _FARTHEST))
        X.eliminate_zeros()
        return X


@dataclass(frozen=True)
class Directions:
    """`Counts` with a weight for each feature, in rows of length 1."""

    counts: Counts
    weights: Array

    @classmethod
    def of(cls, X: Matrix) -> "Directions":
        return cls(Counts.of(X), np.ones(X.shape[1]))

    @classmethod
    def with_idf(cls, X: Matrix) -> "Directions":
        """The weights are the smoothed inverse document frequencies of scikit-learn's TfidfTransformer."""
        return cls(Counts.of(X), 1 + np.log((1 + X.shape[0]) / (1 + (X != 0).sum(axis=0))))

    def __call__(self, X: Matrix) -> Matrix:
        X = self.counts(X)
        X.data *= self.weights[X.indices]
        return normalize(X, copy=False)
