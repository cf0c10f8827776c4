"""Kernel ridge regression on a label matrix: exact, or on the kernel values of some rows (Nyström)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from mlcbench.compiling import compiled
from mlcbench.learners.ridge import ridge_on_features, ridge_on_kernel
from mlcbench.learners.spaces import Space
from mlcbench.numerics import BLOCK_CELLS, NEGLIGIBLE, Array, Matrix, blocks

_TILE = 256  # of the points whose Manhattan distances are summed side by side
_JITTER = 1e-4  # on the diagonal of the landmarks' kernel, which equal rows would make singular


def squared_euclidean(queries: Matrix, points: Matrix) -> Array:
    return euclidean_distances(queries, points, squared=True)


def manhattan(queries: Array, points: Array) -> Array:
    """As scipy's `cdist`, which takes several times as long."""
    distances, is_square = np.empty((len(queries), len(points))), queries is points
    for tile in blocks(len(points), _TILE):
        first = tile.start if is_square else 0
        distances[first:, tile] = _manhattan(np.ascontiguousarray(queries[first:]), points[tile].T.copy())
        if is_square:
            distances[tile, tile.stop :] = distances[tile.stop :, tile].T
    return distances


@compiled()
def _manhattan(queries: Array, columns: Array) -> Array:
    distances, n_features = np.zeros((len(queries), columns.shape[1])), len(columns)
    for i in range(len(queries)):
        query, sums = queries[i], distances[i]
        for f in range(0, n_features - 3, 4):  # four at a time, as storing the sums is the slow part
            a, b, c, d = query[f], query[f + 1], query[f + 2], query[f + 3]
            of_a, of_b, of_c, of_d = columns[f], columns[f + 1], columns[f + 2], columns[f + 3]
            for j in range(len(sums)):
                sums[j] += (abs(a - of_a[j]) + abs(b - of_b[j])) + (abs(c - of_c[j]) + abs(d - of_d[j]))
        for f in range(n_features - n_features % 4, n_features):
            for j in range(len(sums)):
                sums[j] += abs(query[f] - columns[f, j])
    return distances


class KernelSpec(NamedTuple):
    """exp(-gamma D / mean D), where the mean is over the pairs of training rows."""

    space: Callable[[Matrix], Space]
    distance: Callable[[Matrix, Matrix], Array]
    gamma: float


def _decay(distances: Array, rate: float) -> Array:
    """exp(-rate distances), in place. The floor keeps out denormal numbers, which are slow."""
    distances *= -rate
    return np.exp(np.maximum(distances, -NEGLIGIBLE, out=distances), out=distances)


@dataclass(frozen=True)
class KernelModel:
    space: Space
    distance: Callable[[Matrix, Matrix], Array]
    rate: float
    points: Matrix  # training rows, in that space
    coefficients: Array  # (points, labels)
    intercepts: Array

    def scores(self, X: Matrix) -> Array:
        """(rows, labels): estimates of the probabilities, which may leave [0, 1]."""
        X, scores = self.space(X), np.tile(self.intercepts, (X.shape[0], 1))
        for rows in blocks(len(scores), 4 * BLOCK_CELLS // len(self.coefficients)):
            scores[rows] += _decay(self.distance(X[rows], self.points), self.rate) @ self.coefficients
        return scores


def fit_kernel(
    kernel: KernelSpec,
    X: Matrix,
    Y: Array,
    groups: Array,
    alphas: Sequence[float],
    n_landmarks: int | None = None,
) -> tuple[KernelModel, Array]:
    """The model, and the training rows' held-out scores. The penalty is an alpha times the kernel's variance.

    With `n_landmarks`, only that many of the first rows get coefficients, so the rows must be shuffled.
    """
    space = kernel.space(X)
    X = space(X)
    points = X[:n_landmarks]
    K = kernel.distance(points, points)
    rate = kernel.gamma / mean if (mean := K.mean()) > 1e-12 else 0.0
    K = _decay(K, rate)
    variance = 1 - K.mean() if rate else 1.0  # of the rows around their centre, in the kernel's feature space
    penalties = sorted({alpha * variance for alpha in alphas})
    if n_landmarks is None:
        ridge = ridge_on_kernel(K, Y, groups, penalties)
    else:
        np.fill_diagonal(K, K.diagonal() + _JITTER)
        ridge = ridge_on_features(
            lambda rows: _decay(kernel.distance(X[rows], points), rate), K, Y, groups, penalties
        )
    fitted = ridge.coefficients, ridge.intercepts
    return KernelModel(space, kernel.distance, rate, points.copy(), *fitted), ridge.held_out
