"""Nearest neighbours as WEKA's IBk, with feature ranges from the training rows alone."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mlcbench.compiling import compiled
from mlcbench.errors import check_number, checked_grid
from mlcbench.learners.nearest import products, squared_norms
from mlcbench.learners.protocol import Learner, grid_scores
from mlcbench.learners.table import Table
from mlcbench.numerics import Array, Matrix, column_range, first_best, shift_and_scale

TIE = 1e-12  # squared distances this close, for their size, differ only by rounding


@dataclass(frozen=True)
class Neighbours:
    k: Array
    low: Array
    factor: Array
    points: Matrix  # scaled to their ranges; dense ones are distinct
    norms: Array
    counts: Array  # (points, 2): the rows of each class at each point

    def scores_by_k(self, table: Table, rows: Array) -> Array:
        """(k, rows): one search serves every k."""
        queries, inverse = _points(table, rows)
        queries = shift_and_scale(queries, self.low, self.factor)
        scores = np.empty((queries.shape[0], len(self.k)))
        for block, values in products(queries, self.points):
            _vote(values, self.norms, self.counts, self.k, scores[block])
        return scores[inverse].T

    def predict_score(self, table: Table, rows: Array) -> Array:
        return self.scores_by_k(table, rows)[0]


@dataclass(frozen=True)
class KNN(Learner):
    k: tuple[int, ...] = (1, 3, 5, 7, 9, 11)
    folds: int = 3

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", checked_grid("k", self.k, 1, whole=True))
        check_number("folds", self.folds, 2, whole=True)

    def tuned(self, table: Table, rows: Array, y: Array) -> "KNN":
        def decide(train: Array, train_y: Array, held_out: Array) -> Array:
            return self.fit(table, train, train_y).scores_by_k(table, held_out) > 0.5

        if len(self.k) == 1:
            return self
        return replace(
            self, k=(self.k[first_best(grid_scores(table, rows, y, self.folds, len(self.k), decide))],)
        )

    def fit(self, table: Table, rows: Array, y: Array) -> Neighbours:
        points, inverse = _points(table, rows)
        if sparse.issparse(points):
            low, factor = column_range(points)
            low *= np.bincount(points.indices, minlength=len(low)) == len(rows)  # a shift changes no distance
            points = shift_and_scale(points, low, factor)
        else:
            low, factor = _scale(points)
        counts = np.bincount(2 * inverse + y, minlength=2 * points.shape[0]).reshape(-1, 2)
        return Neighbours(np.array(self.k, np.int64), low, factor, points, squared_norms(points), counts)


def _points(table: Table, rows: Array) -> tuple[Matrix, Array]:
    """A copy of the rows, and which point each is. Sparse rows stay sparse; equal dense ones are merged."""
    return (table.take(rows), np.arange(len(rows))) if sparse.issparse(table.X) else table.distinct(rows)


@compiled()
def _scale(points: Array) -> tuple[Array, Array]:
    """Scale the points to their ranges, in place. In most fits, numpy's calls would take longer."""
    n, d = points.shape
    low, factor = points[0].copy(), points[0].copy()
    for i in range(n):
        for f in range(d):
            low[f], factor[f] = min(low[f], points[i, f]), max(factor[f], points[i, f])
    for f in range(d):
        factor[f] = 1 / (factor[f] - low[f]) if factor[f] > low[f] else 0.0
    for i in range(n):
        for f in range(d):
            points[i, f] = (points[i, f] - low[f]) * factor[f]
    return low, factor


@compiled()
def _vote(products: Array, norms: Array, counts: Array, ks: Array, supports: Array) -> None:
    """Fill in each query's supports. The k nearest rows vote, and every row tied with the k-th."""
    n_points, most = len(norms), min(ks[-1], len(norms))
    n_rows, scale = counts.sum(), 1 + norms.max()
    distances, points = np.empty(n_points), np.empty(n_points, np.int64)
    for query in range(len(products)):
        kept, bound = 0, np.inf
        for point in range(n_points):
            distance = norms[point] - 2 * products[query, point]  # but for the query's own norm
            if distance > bound:
                continue
            place = kept
            while place > 0 and distances[place - 1] > distance:
                distances[place], points[place] = distances[place - 1], points[place - 1]
                place -= 1
            distances[place], points[place] = distance, point
            kept += 1
            if kept >= most:
                bound = distances[most - 1] + TIE * (scale + abs(distances[most - 1]))
                while distances[kept - 1] > bound:
                    kept -= 1
        taken = voters = votes = 0
        for column, k in enumerate(ks):
            while taken < kept and (voters < k or distances[taken] <= bound):
                if voters < k:
                    bound = distances[taken] + TIE * (scale + abs(distances[taken]))
                voters += counts[points[taken], 0] + counts[points[taken], 1]
                votes += counts[points[taken], 1]
                taken += 1
            supports[query, column] = (
                0.5 if 2 * votes == voters else (votes + 1 / n_rows) / (voters + 2 / n_rows)
            )
