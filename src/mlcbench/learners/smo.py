"""The dual of a soft-margin SVM by sequential minimal optimisation, along a path of C values.

The pair selection, the stopping rule and the intercept are libsvm's (Fan, Chen & Lin, 2005). With
a = y α, the problem is to maximise y·a - a K a / 2 under sum(a) = 0, each a between 0 and y C weight.
The kernel has a unit diagonal.
"""

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.numerics import Array, bits_of

TOLERANCE = 1e-3
BARRED = 1e300  # keeps a variable that sits at a bound out of a maximum
INDEX_MASK = 2**20 - 1  # a full kernel matrix runs out of memory long before this runs out of indices


@compiled(inline="always")
def _key(value: float, index: int) -> int:
    """An integer that sorts as `value` does and ends in `index`, so that an argmax vectorises as a max."""
    bits = bits_of(value)
    return ((bits if bits >= 0 else bits ^ 0x7FFFFFFFFFFFFFFF) & ~INDEX_MASK) | index


@compiled(fastmath={"contract"})
def _move(kernel: Array, a: Array, gradient: Array, i: int, target: float) -> None:
    step, a[i] = target - a[i], target
    for t in range(len(a)):
        gradient[t] -= step * kernel[i, t]


@compiled(fastmath={"contract"}, error_model="numpy")
def _optimise(kernel: Array, a: Array, gradient: Array, low: Array, high: Array) -> float:
    """Improve a feasible `a` and its gradient in place until optimal, and return the intercept."""
    n = len(a)
    no_rise, no_fall = np.empty(n), np.empty(n)
    for t in range(n):
        no_rise[t], no_fall[t] = BARRED * (a[t] >= high[t]), BARRED * (a[t] <= low[t])
    i = j = np.uint64(0)
    step = 0.0
    for _ in range(max(10_000_000, 100 * n)):
        best = -(2**63)
        for t in range(n):
            g = gradient[t] - step * (np.float64(kernel[i, t]) - np.float64(kernel[j, t]))
            gradient[t] = g
            best = max(best, _key(g - no_rise[t], t))
        i = np.uint64(best & INDEX_MASK)
        top, best, violations = gradient[i] - no_rise[i], 0, 0
        for t in range(n):
            gap = top - gradient[t] - no_fall[t]
            gap = gap if gap > 0 else 0.0
            violations += gap >= TOLERANCE
            gain = gap * gap / (1 + 1e-12 - kernel[i, t])
            best = max(best, (bits_of(gain) & ~INDEX_MASK) | t)
        if violations == 0:
            return _intercept(gradient, no_rise, no_fall)
        j = np.uint64(best & INDEX_MASK)
        room_i, room_j = high[i] - a[i], a[j] - low[j]
        step = min((top - gradient[j]) / (2 + 2e-12 - 2 * kernel[i, j]), room_i, room_j)
        a[i] = high[i] if step == room_i else a[i] + step
        a[j] = low[j] if step == room_j else a[j] - step
        for t in (i, j):  # type: ignore[assignment]
            no_rise[t], no_fall[t] = BARRED * (a[t] >= high[t]), BARRED * (a[t] <= low[t])
    raise ArithmeticError("the SVM did not converge; try a smaller C")


@compiled()
def _intercept(gradient: Array, no_rise: Array, no_fall: Array) -> float:
    n_free, total, at_least, at_most = 0, 0.0, -np.inf, np.inf
    for t, g in enumerate(gradient):
        if no_rise[t]:
            at_most = min(at_most, g)
        elif no_fall[t]:
            at_least = max(at_least, g)
        else:
            n_free, total = n_free + 1, total + g
    return total / n_free if n_free else (at_least + at_most) / 2


@compiled()
def _make_feasible(kernel: Array, a: Array, gradient: Array, low: Array, high: Array) -> None:
    """Clip `a` to its box, then shrink variables, the free ones first, until it sums to 0 again."""
    for t in range(len(a)):
        noise = 1e-9 * (high[t] - low[t])
        target = high[t] if a[t] > high[t] - noise else low[t] if a[t] < low[t] + noise else a[t]
        if abs(target - a[t]) > noise:
            _move(kernel, a, gradient, t, target)
        a[t] = target
    excess = a.sum()
    for only_free in (True, False):
        for t in range(len(a)):
            if abs(excess) < 1e-9 * (high[t] - low[t]):
                return
            if a[t] * excess > 0 and (low[t] < a[t] < high[t] or not only_free):
                cut = a[t] if abs(a[t]) < abs(excess) else excess
                _move(kernel, a, gradient, t, a[t] - cut)
                excess -= cut


@compiled()
def solve_path(kernel: Array, signed_weights: Array, costs: Array) -> tuple[Array, Array]:
    """The coefficients (costs, points) and the intercepts, for ascending `costs`.

    `signed_weights` is y times the number of rows that each point stands for. The solution is piecewise
    linear in C, so each one starts on the line through the two before it.
    """
    n = len(signed_weights)
    coefficients, intercepts = np.empty((len(costs), n)), np.empty(len(costs))
    a, gradient = np.zeros(n), np.sign(signed_weights)
    last_a, last_gradient, low, high = a.copy(), gradient.copy(), np.empty(n), np.empty(n)
    for k, cost in enumerate(costs):
        stride = (cost - costs[k - 1]) / (costs[k - 1] - (costs[k - 2] if k > 1 else 0.0)) if k else 0.0
        if k and _inside(a, low, high):  # no bound is active, so a larger C changes nothing
            stride = 0.0
        for t in range(n):
            low[t], high[t] = min(cost * signed_weights[t], 0.0), max(cost * signed_weights[t], 0.0)
            last_a[t], a[t] = a[t], a[t] + stride * (a[t] - last_a[t])
            last_gradient[t], gradient[t] = (
                gradient[t],
                gradient[t] + stride * (gradient[t] - last_gradient[t]),
            )
        _make_feasible(kernel, a, gradient, low, high)
        intercepts[k] = _optimise(kernel, a, gradient, low, high)
        for t in range(n):
            coefficients[k, t] = a[t]
    return coefficients, intercepts


@compiled()
def _inside(a: Array, low: Array, high: Array) -> bool:
    n_bounded = 0
    for t in range(len(a)):
        n_bounded += abs(a[t]) >= high[t] - low[t]
    return n_bounded == 0
