"""Nearest neighbours as WEKA's IBk, with feature ranges from the training rows alone."""

from dataclasses import dataclass, replace

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.errors import check_number, checked_grid
from mlcbench.learners.protocol import Learner, first_best, grid_scores
from mlcbench.learners.table import Table
from mlcbench.numerics import Array, blocks

BLOCK_CELLS = 2**17
TIE = 1e-12  # squared distances this close, for their size, differ only by rounding


@dataclass(frozen=True)
class Neighbours:
    k: Array
    low: Array
    factor: Array
    points: Array  # distinct, and scaled to their ranges
    norms: Array
    counts: Array  # (points, 2): the rows of each class at each point

    def supports(self, table: Table, rows: Array) -> Array:
        """(k, rows): one search serves every k."""
        queries, inverse = table.distinct(rows)
        queries = (queries - self.low) * self.factor
        supports = np.empty((len(queries), len(self.k)))
        for block in blocks(len(queries), max(BLOCK_CELLS // len(self.points), 32)):
            _vote(queries[block] @ self.points.T, self.norms, self.counts, self.k, supports[block])
        return supports[inverse].T

    def support(self, table: Table, rows: Array) -> Array:
        return self.supports(table, rows)[0]


@dataclass(frozen=True)
class KNN(Learner):
    k: tuple[int, ...] = (1, 3, 5, 7, 9, 11)
    folds: int = 3

    def __post_init__(self) -> None:
        object.__setattr__(self, "k", checked_grid("k", self.k, 1, whole=True))
        check_number("folds", self.folds, 2, whole=True)

    def tuned(self, table: Table, rows: Array, y: Array) -> "KNN":
        def decide(train: Array, train_y: Array, held_out: Array) -> Array:
            return self.fit(table, train, train_y).supports(table, held_out) > 0.5

        if len(self.k) == 1:
            return self
        return replace(self, k=(self.k[first_best(grid_scores(rows, y, self.folds, len(self.k), decide))],))

    def fit(self, table: Table, rows: Array, y: Array) -> Neighbours:
        points, inverse = table.distinct(rows)
        low, factor, norms, counts = _summarise(points, inverse, y)
        return Neighbours(np.array(self.k, np.int64), low, factor, points, norms, counts)


@compiled()
def _summarise(points: Array, inverse: Array, y: Array) -> tuple[Array, Array, Array, Array]:
    """Scale the points to their ranges, in place, and count each one's classes."""
    n, d = points.shape
    low, factor = points[0].copy(), points[0].copy()
    for i in range(n):
        for f in range(d):
            low[f], factor[f] = min(low[f], points[i, f]), max(factor[f], points[i, f])
    for f in range(d):
        factor[f] = 1 / (factor[f] - low[f]) if factor[f] > low[f] else 0.0
    norms, counts = np.zeros(n), np.zeros((n, 2), np.int64)
    for i in range(n):
        for f in range(d):
            points[i, f] = (points[i, f] - low[f]) * factor[f]
            norms[i] += points[i, f] ** 2
    for k in range(len(y)):
        counts[inverse[k], y[k]] += 1
    return low, factor, norms, counts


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
