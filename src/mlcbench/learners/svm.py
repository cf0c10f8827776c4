"""An RBF support vector machine whose C and gamma are tuned on a grid."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from scipy.special import expit

from mlcbench.compiling import compiled
from mlcbench.errors import InputError, check_number, checked_grid
from mlcbench.learners.protocol import Learner, grid_scores
from mlcbench.learners.smo import solve_path
from mlcbench.learners.table import Table
from mlcbench.numerics import BLOCK_CELLS, Array, blocks, decay, first_best

MAX_POINTS = 30_000  # the kernel matrix then takes 3.6 GB


@dataclass(frozen=True)
class SupportVectors:
    gamma: float
    points: Array
    coefficients: Array
    intercept: float

    def decision(self, table: Table, rows: Array) -> Array:
        queries, inverse = table.distinct(rows)
        values = np.empty(len(queries))
        for block in blocks(len(queries), BLOCK_CELLS // max(len(self.points), 1)):
            distances = _squared_distances(queries[block], self.points)
            values[block] = _weighted_sums(distances, self.gamma, self.coefficients[None])[0]
        return values[inverse] + self.intercept

    def predict_score(self, table: Table, rows: Array) -> Array:
        return expit(self.decision(table, rows))


@dataclass(frozen=True)
class SVM(Learner):
    C: tuple[float, ...] = (0.001, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10)
    gamma: tuple[float, ...] = (0.001, 1, 2, 3, 4, 5)
    folds: int = 3
    safe_rows: ClassVar[float] = 20_000

    def __post_init__(self) -> None:
        for name in ("C", "gamma"):
            object.__setattr__(self, name, checked_grid(name, getattr(self, name), 0, open_low=True))
        check_number("folds", self.folds, 2, whole=True)

    def check_size(self, table: Table, rows: Array, y: Array) -> str:
        n = len(_merge_repeats(table, rows, y)[0])
        if n <= self.safe_rows:
            return ""
        return (
            f"the RBF SVM holds a kernel matrix of {n:,} distinct rows, {4e-9 * n * n:.1f} GB in each worker"
        )

    def scores(self, table: Table, rows: Array, y: Array) -> Array:
        """The cross-validated F1 of the minority class, as a (C, gamma) array."""
        costs, gammas = np.array(self.C, float), np.array(self.gamma, float)

        def decide(train: Array, train_y: Array, held_out: Array) -> Array:
            points, weights = _merge_repeats(table, train, train_y)
            queries, inverse = table.distinct(held_out)
            distances = _squared_distances(points, points), _squared_distances(queries, points)
            return _grid_decisions(*distances, weights, costs, gammas).reshape(-1, len(queries))[:, inverse]

        return grid_scores(table, rows, y, self.folds, costs.size * gammas.size, decide).reshape(
            len(costs), -1
        )

    def tuned(self, table: Table, rows: Array, y: Array) -> "SVM":
        if len(self.C) == len(self.gamma) == 1:
            return self
        if len(rows) > MAX_POINTS:  # the folds are smaller, and would take hours before the fit is refused
            self.check_size(table, rows, y)
        i, j = divmod(first_best(self.scores(table, rows, y).ravel()), len(self.gamma))
        return replace(self, C=(self.C[i],), gamma=(self.gamma[j],))

    def fit(self, table: Table, rows: Array, y: Array) -> SupportVectors:
        (cost,), (gamma,) = self.C, self.gamma
        points, weights = _merge_repeats(table, rows, y)
        kernel = _squared_distances(points, points)
        _fill_kernel(kernel, float(gamma), kernel)
        (coefficients,), (intercept,) = solve_path(kernel, weights, np.array([float(cost)]))
        used = coefficients != 0
        return SupportVectors(float(gamma), points[used], coefficients[used], intercept)


def _merge_repeats(table: Table, rows: Array, y: Array) -> tuple[Array, Array]:
    """Equal rows of one class are one point, with a weight that multiplies C and carries the class's sign."""
    points, inverse = table.distinct(rows)
    counts = np.bincount(2 * inverse + y)
    (present,) = counts.nonzero()
    if len(present) > MAX_POINTS:
        raise InputError(
            f"the RBF SVM holds a full kernel matrix and takes at most {MAX_POINTS:,} distinct rows, not "
            f"{len(present):,}; set max_rows, or use base=linear_svm"
        )
    return points.take(present >> 1, axis=0), counts[present] * (2.0 * (present & 1) - 1)


def _squared_distances(queries: Array, points: Array) -> Array:
    """Computed in double precision and kept in single, which is how libsvm keeps its kernel."""
    distances = np.empty((len(queries), len(points)), np.float32)
    if len(points):
        queries, points = queries - points[0], points - points[0]  # far from 0, the norms would cancel badly
        for block in blocks(len(queries), max(2**16 // len(points), 64)):
            _add_norms(queries[block] @ points.T, queries[block], points, distances[block])
    return distances


@compiled(fastmath=True)
def _add_norms(products: Array, queries: Array, points: Array, distances: Array) -> None:
    norms = np.zeros(len(points))
    for j in range(len(points)):
        for f in range(points.shape[1]):
            norms[j] += points[j, f] ** 2
    for i in range(len(queries)):
        norm = 0.0
        for f in range(points.shape[1]):
            norm += queries[i, f] ** 2
        for j in range(len(points)):
            distances[i, j] = max(norm + norms[j] - 2 * products[i, j], 0.0)


@compiled(fastmath={"contract"})
def _kernel_row(distances: Array, gamma: float, row: Array) -> None:
    for j in range(len(row)):
        row[j] = decay(gamma * distances[j])


@compiled()
def _fill_kernel(distances: Array, gamma: float, kernel: Array) -> None:
    row = np.empty(distances.shape[1])  # lets `kernel` be `distances` without losing the vectorised loop
    for i in range(len(distances)):
        _kernel_row(distances[i], gamma, row)
        for j in range(len(row)):
            kernel[i, j] = row[j]


@compiled(fastmath={"contract", "reassoc"})
def _weighted_sums(distances: Array, gamma: float, coefficients: Array) -> Array:
    sums, row = np.empty((len(coefficients), len(distances))), np.empty(distances.shape[1])
    for i in range(len(distances)):
        _kernel_row(distances[i], gamma, row)
        for k in range(len(coefficients)):
            total = 0.0
            for j in range(len(row)):
                total += coefficients[k, j] * row[j]
            sums[k, i] = total
    return sums


@compiled()
def _grid_decisions(within: Array, across: Array, weights: Array, costs: Array, gammas: Array) -> Array:
    """(C, gamma, queries): one distance matrix serves every gamma, and one path every C."""
    decisions = np.empty((len(costs), len(gammas), len(across)), np.bool_)
    kernel = np.empty_like(within)
    for g, gamma in enumerate(gammas):
        _fill_kernel(within, gamma, kernel)
        coefficients, intercepts = solve_path(kernel, weights, costs)
        sums = _weighted_sums(across, gamma, coefficients)
        for k in range(len(costs)):
            for i in range(len(across)):
                decisions[k, g, i] = sums[k, i] + intercepts[k] > 0
    return decisions
