"""The penalised logistic loss, minimised by L-BFGS (Liu & Nocedal, 1989) with scikit-learn's constants."""

import math
from typing import NamedTuple

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.learners.bins import unsigned
from mlcbench.learners.table import Rows
from mlcbench.numerics import Array, decay

MEMORY = 10
MAX_TRIALS = 50  # of one line search
DECREASE, CURVATURE = 1e-3, 0.9  # Wolfe's conditions
EPSILON = 2.0**-52
BLOCK = 64  # rows that stay in the cache between their margins and their share of the gradient
SUMS = {"reassoc", "contract"}


class Problem(NamedTuple):
    data: Rows
    rows: Array
    signs: Array  # -1.0 or 1.0
    penalty: float  # 1 / (C rows)
    units: Array  # each feature's one value besides 0, if `data` then holds no values; else empty


@compiled()
def pose(data: Rows, rows: Array, signs: Array, penalty: float) -> Problem:
    """A word is present or not. Its scale then moves to its weight, and the passes read only positions."""
    units = np.zeros(0 if data.is_dense else data.n_features)
    for row in rows[: 0 if data.is_dense else len(rows)]:
        for entry in range(data.start[row], data.start[row + 1]):
            feature, value = data.features[entry], data.values[entry]
            if units[feature] != value and units[feature] != 0:
                return Problem(data, rows, signs, penalty, units[:0])
            units[feature] = value
    values = data.values if data.is_dense else data.values[:0]
    return Problem(
        Rows(data.is_dense, data.n_features, values, data.features, data.start), rows, signs, penalty, units
    )


@compiled(fastmath=SUMS)
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for k in range(len(a)):
        total += a[k] * b[k]
    return total


@compiled(fastmath=SUMS)
def _add(target: Array, factor: float, source: Array) -> None:
    for k in range(len(source)):
        target[k] += factor * source[k]


@compiled(inline="always")
def _four(rows: Array, k: int, d: int) -> tuple[int, int, int, int]:
    """Where four dense rows start, which then share each load of a weight. The last row fills the gaps."""
    last = len(rows) - 1
    return rows[k] * d, rows[min(k + 1, last)] * d, rows[min(k + 2, last)] * d, rows[min(k + 3, last)] * d


@compiled(fastmath=SUMS)
def margins(data: Rows, rows: Array, weights: Array) -> Array:
    values, features, d = data.values, data.features, data.n_features
    found = np.empty(len(rows) + 3)
    if data.is_dense:
        for k in range(0, len(rows), 4):
            at_0, at_1, at_2, at_3 = _four(rows, k, d)
            sum_0 = sum_1 = sum_2 = sum_3 = weights[d]
            for f in range(d):
                weight = weights[unsigned(f)]
                sum_0 += weight * values[unsigned(at_0 + f)]
                sum_1 += weight * values[unsigned(at_1 + f)]
                sum_2 += weight * values[unsigned(at_2 + f)]
                sum_3 += weight * values[unsigned(at_3 + f)]
            found[k], found[k + 1], found[k + 2], found[k + 3] = sum_0, sum_1, sum_2, sum_3
    else:
        for k, row in enumerate(rows):
            total = weights[d]
            for entry in range(data.start[row], data.start[row + 1]):
                weight = weights[features[unsigned(entry)]]
                total += weight * values[unsigned(entry)] if len(values) else weight
            found[k] = total
    return found[: len(rows)]


@compiled(fastmath=SUMS)
def _add_rows(gradient: Array, factors: Array, data: Rows, rows: Array) -> None:
    """`factors` has one for each row, and zeros up to `BLOCK`."""
    values, features, d = data.values, data.features, data.n_features
    for factor in factors:
        gradient[d] += factor
    if data.is_dense:
        for k in range(0, len(rows), 4):
            at_0, at_1, at_2, at_3 = _four(rows, k, d)
            by_0, by_1, by_2, by_3 = factors[k], factors[k + 1], factors[k + 2], factors[k + 3]
            for f in range(d):
                gradient[unsigned(f)] += (
                    by_0 * values[unsigned(at_0 + f)]
                    + by_1 * values[unsigned(at_1 + f)]
                    + by_2 * values[unsigned(at_2 + f)]
                    + by_3 * values[unsigned(at_3 + f)]
                )
    else:
        for k, row in enumerate(rows):
            factor = factors[k]
            for entry in range(data.start[row], data.start[row + 1]):
                gradient[features[unsigned(entry)]] += (
                    factor * values[unsigned(entry)] if len(values) else factor
                )


@compiled(fastmath={"contract"}, error_model="numpy")
def _loss(problem: Problem, weights: Array, gradient: Array) -> float:
    """The mean loss with its penalty. Writes the gradient."""
    n, total = len(problem.rows), 0.0
    gradient[:] = 0.0
    units, scaled = problem.units, weights.copy()
    for f in range(len(units)):
        scaled[f] *= units[f]
    tails, slopes = np.empty(BLOCK), np.empty(BLOCK)
    for begin in range(0, n, BLOCK):
        rows, signs = problem.rows[begin : begin + BLOCK], problem.signs[begin : begin + BLOCK]
        scores = margins(problem.data, rows, scaled)
        for k in range(len(rows)):
            tails[k] = tail = decay(abs(scores[k]))
            slopes[k] = -signs[k] * (tail if signs[k] * scores[k] > 0 else 1.0) / ((1 + tail) * n)
        slopes[len(rows) :] = 0.0
        product = 1.0  # one logarithm serves the block
        for k in range(len(rows)):
            product *= 1 + tails[k]
            total += max(-signs[k] * scores[k], 0.0)
        total += math.log(product)
        _add_rows(gradient, slopes, problem.data, rows)
    for f in range(len(units)):
        gradient[f] *= units[f]
    _add(gradient, problem.penalty, weights[:-1])
    return total / n + problem.penalty / 2 * _dot(weights[:-1], weights[:-1])


Point = tuple[float, float, float]  # on a line: the step, the loss and its slope


@compiled(error_model="numpy")
def _next_step(best: Point, trial: Point, limit: float, bracketed: bool) -> float:
    """The interpolation of Moré & Thuente (1994), for a convex function. No step may pass `limit`."""
    (a, loss_a, slope_a), (b, loss_b, slope_b) = best, trial
    theta = 3 * (loss_a - loss_b) / (b - a) + slope_a + slope_b
    gamma = math.copysign(math.sqrt(max(theta * theta - slope_a * slope_b, 0.0)), b - a)
    cubic = a + (gamma - slope_a + theta) / (2 * gamma - slope_a + slope_b) * (b - a)
    if loss_b > loss_a:
        quadratic = a + slope_a / ((loss_a - loss_b) / (b - a) + slope_a) / 2 * (b - a)
        return cubic if abs(cubic - a) < abs(quadratic - a) else (cubic + quadratic) / 2
    secant = b + slope_b / (slope_b - slope_a) * (a - b)
    if slope_a * slope_b < 0:
        return cubic if abs(cubic - b) > abs(secant - b) else secant
    if abs(slope_b) >= abs(slope_a):  # straight, to rounding
        return (b + limit) / 2 if bracketed else limit
    if gamma == 0 or not (cubic - b) * (b - a) > 0:
        cubic = limit
    if not bracketed:
        return min(max(cubic, secant), limit)
    step, reach = cubic if abs(cubic - b) < abs(secant - b) else secant, 0.66 * (limit - b)
    return step if abs(step - b) < abs(reach) else b + reach


@compiled(error_model="numpy")
def _search(
    problem: Problem, weights: Array, gradient: Array, direction: Array, loss: float, step: float
) -> float:
    """Move the weights along the line to where Wolfe's conditions hold. The new loss, or NaN for none."""
    origin, slope = weights.copy(), _dot(gradient, direction)
    best, far, bracketed = (0.0, loss, slope), 5 * step, False
    widths = (math.inf, math.inf)
    for _ in range(MAX_TRIALS):
        for k in range(len(weights)):
            weights[k] = origin[k] + step * direction[k]
        trial = (step, _loss(problem, weights, gradient), _dot(gradient, direction))
        decreased = trial[1] <= loss + DECREASE * step * slope
        if decreased and abs(trial[2]) <= -CURVATURE * slope:
            return trial[1]
        # A point that is lower, but not by enough, is judged by its height above the line of enough decrease.
        tilt = DECREASE * slope if trial[1] <= best[1] and not decreased else 0.0
        low = (best[0], best[1] - tilt * best[0], best[2] - tilt)
        new = (step, trial[1] - tilt * step, trial[2] - tilt)
        following = _next_step(low, new, far, bracketed)
        if new[1] > low[1]:
            far, bracketed = step, True
        elif new[2] * low[2] < 0:
            best, far, bracketed = trial, best[0], True
        elif bracketed:
            best = trial
        else:
            following = following if best[0] == 0 else max(following, step + 1.1 * (step - best[0]))
            best, far = trial, following + 4 * (following - step)
        if bracketed:
            if not abs(far - best[0]) < 0.66 * widths[0]:
                following = (far + best[0]) / 2
            widths = (widths[1], abs(far - best[0]))
        step = following
    for k in range(len(weights)):
        weights[k] = origin[k]
    return math.nan


@compiled(error_model="numpy")
def minimise(problem: Problem, max_iter: int, tol: float) -> tuple[Array, int, bool]:
    """The weights, with the intercept last; the number of steps; and whether they converged."""
    size = problem.data.n_features + 1
    weights, gradient, direction = np.zeros(size), np.empty(size), np.empty(size)
    moves, changes = np.empty((MEMORY, size)), np.empty((MEMORY, size))  # of the weights and the gradient
    curvatures, shares = np.empty(MEMORY), np.empty(MEMORY)
    loss, scale = _loss(problem, weights, gradient), 1.0
    for n_iter in range(max_iter):
        steep = False
        for k in range(size):
            direction[k] = -gradient[k]
            steep |= not abs(gradient[k]) <= tol
        if not steep:
            return weights, n_iter, True
        oldest = max(n_iter - MEMORY, 0)
        for past in range(n_iter - 1, oldest - 1, -1):
            slot = past % MEMORY
            shares[slot] = _dot(moves[slot], direction) / curvatures[slot]
            _add(direction, -shares[slot], changes[slot])
        for k in range(size):
            direction[k] *= scale
        for past in range(oldest, n_iter):
            slot = past % MEMORY
            _add(direction, shares[slot] - _dot(changes[slot], direction) / curvatures[slot], moves[slot])

        move, change, before = moves[n_iter % MEMORY], changes[n_iter % MEMORY], loss
        for k in range(size):
            move[k], change[k] = -weights[k], -gradient[k]
        step = 1.0 if n_iter else 1 / math.sqrt(_dot(direction, direction))
        loss = _search(problem, weights, gradient, direction, loss, step)
        if not before - loss > 64 * EPSILON * max(before, 1.0):
            return weights, n_iter + 1, not math.isnan(loss)
        _add(move, 1.0, weights)
        _add(change, 1.0, gradient)
        curvatures[n_iter % MEMORY] = _dot(move, change)
        scale = curvatures[n_iter % MEMORY] / _dot(change, change)
    return weights, max_iter, False
