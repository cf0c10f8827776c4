"""ML-kNN (Zhang & Zhou, 2007): a label's posterior, given how many of a row's neighbours have it."""

import numpy as np
from scipy import sparse
from sklearn.metrics import pairwise_distances_chunked
from sklearn.utils.extmath import row_norms

from mlcbench.errors import check_number
from mlcbench.numerics import Matrix

TIE = 1e-13
BLOCK_MEGABYTES = 16  # of distances held at a time


def check_mlknn(k: int, smoothing: float) -> None:
    """Refuse settings that ML-kNN cannot use."""
    check_number("ML-kNN's k", k, 1, whole=True)
    check_number("ML-kNN's smoothing", smoothing, 0, open_low=True)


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
    check_mlknn(k, smoothing)
    Y = np.asarray(Y_train, dtype=np.int32)
    n_train, n_labels = Y.shape
    k = min(k, n_train - 1)
    if k == 0 or X_query.shape[0] == 0:
        return np.tile(Y[0].astype(float), (X_query.shape[0], 1))

    labels = np.arange(n_labels)
    rows = np.zeros((2, k + 1, n_labels))  # by the row's own value, its neighbours with the label, and label
    np.add.at(rows, (Y, _neighbour_counts(X_train, Y, None, k), labels), 1)
    sizes = rows.sum(axis=1, keepdims=True)
    prior = (smoothing + sizes) / (2 * smoothing + n_train)
    joint = prior * (smoothing + rows) / ((k + 1) * smoothing + sizes)
    posterior = joint[1] / joint.sum(axis=0)
    # Smoothing alone would give such a label a score, on a few rows even one near 0.5.
    constant = (sizes == 0).any(axis=(0, 1))
    posterior[:, constant] = Y[0, constant]
    return posterior[_neighbour_counts(X_train, Y, X_query, k), labels]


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
