"""ML-kNN (Zhang & Zhou, 2007): a label's posterior, given how many of a row's neighbours have it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.errors import check_number
from mlcbench.learners.nearest import nearest
from mlcbench.learners.table import Table
from mlcbench.multilabel.base import Base
from mlcbench.multilabel.stages import Fitted
from mlcbench.multilabel.transformation import Transformation
from mlcbench.numerics import Array, Matrix

DEPTH = 32  # a search finds at least this many neighbours, so that tuning can reuse it for each k
_SEARCHES: WeakKeyDictionary[Table, dict[Hashable, Any]] = WeakKeyDictionary()  # kept as long as the table


def _once(table: Table, key: Hashable, search: Callable[[], Any]) -> Any:
    done = _SEARCHES.setdefault(table, {})
    if key not in done:
        done[key] = search()
    return done[key]


@dataclass(frozen=True)
class _Posteriors(Fitted):
    X: Matrix
    Y: Array
    depth: int
    identity: object  # the same for all models of these rows and this depth
    by_count: Array  # (k + 1, labels): the posterior, given how many neighbours have the label

    def problem_scores(self, table: Table, rows: Array) -> Array:
        k, labels = len(self.by_count) - 1, np.arange(self.Y.shape[1])
        if k == 0 or len(rows) == 0:
            return np.tile(self.by_count[0], (len(rows), 1)).T
        key = self.identity, rows.tobytes()
        neighbours = _once(table, key, lambda: nearest(self.X, table.take(rows), self.depth))
        return self.by_count[_count(neighbours, k, self.Y), labels].T


@dataclass(frozen=True)
class MLKNN(Transformation):
    """Distances are Euclidean, and a tie goes to the earlier row.

    Parameters
    ----------
    k : int, default=10
        Neighbours. A training row is not its own neighbour, so at most n_train - 1 are used.
    smoothing : float, default=1.0
        The count added to each cell of the prior and of the likelihoods; 1 is Laplace's rule.
    """

    k: int = 10
    smoothing: float = 1.0
    needs: ClassVar[str] = "none"

    def __post_init__(self) -> None:
        check_number("ML-kNN's k", self.k, 1, whole=True)
        check_number("ML-kNN's smoothing", self.smoothing, 0, open_low=True)

    def fit(self, base: Base | None, table: Table, rows: Array, Y: Array, seed: int) -> Fitted:
        X, Y, smoothing = table.take(rows), np.array(Y, np.int8, order="C"), self.smoothing
        n_train, n_labels = Y.shape
        k = min(self.k, n_train - 1)
        if k == 0:
            return _Posteriors(X, Y, 0, None, Y.astype(float))
        depth = min(max(k, DEPTH), n_train - 1)
        identity, neighbours = _once(
            table, (depth, rows.tobytes()), lambda: (object(), nearest(X, None, depth))
        )
        # Count the rows by whether they have the label, by how many of their neighbours do, and by label.
        cells = (_count(neighbours, k, Y) + Y * np.int32(k + 1)) * np.int64(n_labels) + np.arange(n_labels)
        counts = np.bincount(cells.ravel(), minlength=2 * (k + 1) * n_labels).reshape(2, k + 1, n_labels)
        sizes = counts.sum(axis=1, keepdims=True)
        prior = (smoothing + sizes) / (2 * smoothing + n_train)
        joint = prior * (smoothing + counts) / ((k + 1) * smoothing + sizes)
        posterior = joint[1] / joint.sum(axis=0)
        # A constant label keeps its value. Smoothing would move its score, with few rows almost to 0.5.
        constant = (sizes == 0).any(axis=(0, 1))
        posterior[:, constant] = Y[0, constant]
        return _Posteriors(X, Y, depth, identity, posterior)


def mlknn_scores(
    X_train: Matrix, Y_train: np.ndarray, X_query: Matrix, k: int = 10, smoothing: float = 1.0
) -> np.ndarray:
    """The (queries, labels) posteriors of `MLKNN`, on scaled features with no missing values."""
    train, queries = Table(X_train), Table(X_query)
    model = MLKNN(k, smoothing).fit(None, train, np.arange(train.n_rows), np.asarray(Y_train), seed=0)
    return model.problem_scores(queries, np.arange(queries.n_rows)).T


@compiled()
def _count(neighbours: Array, k: int, Y: Array) -> Array:
    """(queries, labels): how many of the first k neighbours have the label."""
    counts = np.zeros((len(neighbours), Y.shape[1]), np.int32)
    for query in range(len(neighbours)):
        for neighbour in neighbours[query, :k]:
            for label in range(Y.shape[1]):
                counts[query, label] += Y[neighbour, label]
    return counts
