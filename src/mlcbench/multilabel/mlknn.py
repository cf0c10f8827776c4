"""ML-kNN (Zhang & Zhou, 2007): a label's posterior, given how many of a row's neighbours have it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse
from sklearn.metrics import pairwise_distances_chunked
from sklearn.utils.extmath import row_norms

from mlcbench.errors import check_number
from mlcbench.learners.table import Table
from mlcbench.multilabel.base import Base
from mlcbench.multilabel.responses import Fitted
from mlcbench.multilabel.transformation import Transformation
from mlcbench.numerics import Array, Matrix

TIE = 1e-13
BLOCK_MEGABYTES = 16  # of distances held at a time


@dataclass(frozen=True)
class _Posteriors(Fitted):
    X: Matrix
    Y: Array
    by_count: Array  # (k + 1, labels): the posterior, given how many neighbours have the label

    def supports(self, table: Table, rows: Array) -> Array:
        k, labels = len(self.by_count) - 1, np.arange(self.Y.shape[1])
        if k == 0 or len(rows) == 0:
            return np.tile(self.by_count[0], (len(rows), 1)).T
        return self.by_count[_neighbour_counts(self.X, self.Y, table.take(rows), k), labels].T


@dataclass(frozen=True)
class MLKNN(Transformation):
    """`mlknn_scores` explains the settings."""

    k: int = 10
    smoothing: float = 1.0
    needs: ClassVar[str] = "none"

    def __post_init__(self) -> None:
        check_number("ML-kNN's k", self.k, 1, whole=True)
        check_number("ML-kNN's smoothing", self.smoothing, 0, open_low=True)

    def fit(self, base: Base | None, table: Table, rows: Array, Y: Array, seed: int) -> Fitted:
        X, Y, smoothing = table.take(rows), Y.astype(np.int32), self.smoothing
        n_train, n_labels = Y.shape
        k = min(self.k, n_train - 1)
        if k == 0:
            return _Posteriors(X, Y, Y.astype(float))
        # By the row's own value, its neighbours with the label, and the label.
        counts = np.zeros((2, k + 1, n_labels))
        np.add.at(counts, (Y, _neighbour_counts(X, Y, None, k), np.arange(n_labels)), 1)
        sizes = counts.sum(axis=1, keepdims=True)
        prior = (smoothing + sizes) / (2 * smoothing + n_train)
        joint = prior * (smoothing + counts) / ((k + 1) * smoothing + sizes)
        posterior = joint[1] / joint.sum(axis=0)
        # Smoothing alone would give such a label a score, on a few rows even one near 0.5.
        constant = (sizes == 0).any(axis=(0, 1))
        posterior[:, constant] = Y[0, constant]
        return _Posteriors(X, Y, posterior)


def mlknn_scores(
    X_train: Matrix, Y_train: np.ndarray, X_query: Matrix, k: int = 10, smoothing: float = 1.0
) -> np.ndarray:
    """Score the query rows.

    Parameters
    ----------
    X_train, X_query : ndarray or CSR matrix of shape (n_train, n_features) and (n_query, n_features)
        Scaled features with no missing values. Distances are Euclidean, and ties go to the earlier row.
    Y_train : ndarray of shape (n_train, n_labels)
        Labels, 0 or 1.
    k : int
        Neighbours. A training row is not its own neighbour, so at most n_train - 1 are used.
    smoothing : float
        The count added to each cell of the prior and of the likelihoods; 1 is Laplace's rule.

    Returns
    -------
    ndarray of shape (n_query, n_labels)
        Posteriors; 0 or 1 for a label that is constant in the training rows.
    """
    train, queries = Table(X_train), Table(X_query)
    model = MLKNN(k, smoothing).fit(None, train, np.arange(train.n_rows), np.asarray(Y_train), seed=0)
    return model.supports(queries, np.arange(queries.n_rows)).T


def _neighbour_counts(X_train: Matrix, Y: np.ndarray, X_query: Matrix | None, k: int) -> np.ndarray:
    """How many of each query's k neighbours have each label; with no queries, of each training row's."""

    scale = row_norms(X_train, squared=True).max()

    # NearestNeighbors leaves the order of ties open, and binary features tie all the time.
    def count(distances: np.ndarray, start: int) -> np.ndarray:
        if X_query is None:
            np.fill_diagonal(distances[:, start:], np.inf)
        radius = np.partition(distances, k - 1, axis=1)[:, [k - 1]]
        noise = TIE * (radius + scale)  # equal distances differ by rounding, and that by the order of columns
        inside, on_edge = distances < radius - noise, np.abs(distances - radius) <= noise
        vacant = k - inside.sum(axis=1, keepdims=True)
        return sparse.csr_array(inside | (on_edge & (on_edge.cumsum(axis=1) <= vacant))) @ Y

    queries = X_train if X_query is None else X_query
    blocks = pairwise_distances_chunked(
        queries, X_train, reduce_func=count, working_memory=BLOCK_MEGABYTES, squared=True
    )
    return np.vstack(list(blocks))
