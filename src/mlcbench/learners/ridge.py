"""Ridge regression on all labels at once, with a free intercept and exact held-out scores.

A row's held-out score is that of the fit without the row's group, or without the row where there are no
groups. One Cholesky factor gives these for all rows and labels, in about a tenth of the time of an
eigendecomposition. So the penalty is found by trying a few, and not all.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dtrtri

from mlcbench.numerics import Array

BLOCK_ROWS = 1500  # of features that are held at once. The first such block judges the penalties


class Ridge(NamedTuple):
    coefficients: Array  # (features or training rows, labels)
    intercepts: Array
    held_out: Array  # (training rows, labels)


def downhill(penalties: Sequence[float], error: Callable[[float], float]) -> float:
    """From the middle one, step to a neighbouring penalty for as long as the error falls."""
    ordered, error = sorted(penalties), cache(error)
    best = len(ordered) // 2
    for step in (-1, 1):
        while 0 <= best + step < len(ordered):
            if not error(ordered[best + step]) < error(ordered[best]) * (1 - 1e-9):
                break
            best += step
    return ordered[best]


def groups_to_hold_out(groups: Array | None, n_rows: int) -> Array:
    """Each row alone, if there are no groups, or if nothing would be left without the only one."""
    return np.arange(n_rows) if groups is None or (groups == groups[0]).all() else groups


def _members(groups: Array) -> list[Array]:
    """The rows of each group, with the groups in the order of their first rows."""
    order = np.argsort(groups, kind="stable")
    return sorted(np.split(order, np.flatnonzero(np.diff(groups[order])) + 1), key=lambda rows: rows[0])


def ridge_on_kernel(K: Array, Y: Array, groups: Array, penalties: Sequence[float]) -> Ridge:
    """`groups` has at least two distinct values. The cost is cubic in the rows."""
    shared = [rows for rows in _members(groups) if len(rows) > 1]
    fits: dict[float, Ridge] = {}

    def error(penalty: float) -> float:
        fits[penalty] = _dual_fit(K, Y, shared, penalty)
        return np.square(fits[penalty].held_out - Y).sum()

    best = downhill(penalties, error)
    return fits.get(best) or _dual_fit(K, Y, shared, best)


def _dual_fit(K: Array, Y: Array, shared: list[Array], penalty: float) -> Ridge:
    """With A = (K + penalty I)⁻¹ and u = A 1, the coefficients are P Y, where P = A - u uᵀ / sum(u).

    A group's held-out residuals are its coefficients, solved against its own block of P.
    """
    matrix = K.copy().T  # symmetric, and now in the order that LAPACK can overwrite
    np.fill_diagonal(matrix, K.diagonal() + penalty)
    factor = cholesky(matrix, lower=True, overwrite_a=True, check_finite=False)
    root, _ = dtrtri(factor, lower=True, overwrite_c=True)  # A = rootᵀ root
    halfway = dtrmm(1.0, root, np.column_stack([np.ones(len(Y)), Y]), lower=True)
    solved = dtrmm(1.0, root, halfway, lower=True, trans_a=True)
    u, total = solved[:, 0], solved[:, 0].sum()
    intercepts = u @ Y / total
    coefficients = solved[:, 1:] - np.outer(u, intercepts)
    residuals = coefficients / (np.einsum("ki,ki->i", root, root) - u**2 / total)[:, None]
    for rows in shared:
        columns = root[:, rows]
        block = columns.T @ columns - np.outer(u[rows], u[rows]) / total
        residuals[rows] = np.linalg.solve(block, coefficients[rows])
    return Ridge(coefficients, intercepts, Y - residuals)


def ridge_on_features(
    features: Callable[[Array], Array], norm: Array, Y: Array, groups: Array, penalties: Sequence[float]
) -> Ridge:
    """The penalty on coefficients w is wᵀ `norm` w. `features(rows)` is called for a block of rows at a time.

    The rows are in random order, and `groups` has at least two distinct values. The cost is linear in them.
    """
    parts, gram, sums = _blocks_of_groups(groups), np.zeros_like(norm), np.zeros(len(norm))
    shares, products = Y.mean(axis=0), np.zeros((len(norm), Y.shape[1]))
    first = features(parts[0])
    shift = first.mean(axis=0)  # near the means, so that taking those out of the sums loses no digits
    for rows in parts:
        values = (first if rows is parts[0] else features(rows)) - shift
        gram += values.T @ values
        sums += values.sum(axis=0)
        products += values.T @ (Y[rows] - shares)
    means = shift + sums / len(Y)
    gram -= np.outer(sums, sums / len(Y))
    np.fill_diagonal(gram, gram.diagonal() + 1e-13 * gram.trace())  # more than rounding can have taken away

    def held_out(penalty: float, parts: list[Array]) -> tuple[Array, Array]:
        factor = cholesky((gram + penalty * norm).T, lower=True, overwrite_a=True, check_finite=False)
        coefficients, scores = cho_solve((factor, True), products, check_finite=False), np.zeros(Y.shape)
        for rows in parts:
            values = (first if rows is first_rows else features(rows)) - means
            residuals = Y[rows] - shares - values @ coefficients
            whitened = solve_triangular(factor, values.T, lower=True, overwrite_b=True, check_finite=False).T
            scores[rows] = Y[rows] - _without_own_group(whitened, residuals, groups[rows], len(Y))
        return coefficients, scores

    def error(penalty: float) -> float:
        return np.square(held_out(penalty, [first_rows])[1][first_rows] - Y[first_rows]).sum()

    first_rows = parts[0]
    best = downhill(penalties, error)
    coefficients, scores = held_out(best, parts)
    return Ridge(coefficients, shares - means @ coefficients, scores)


def _blocks_of_groups(groups: Array) -> list[Array]:
    """Whole groups, with about BLOCK_ROWS rows in a block."""
    order = np.concatenate(members := _members(groups))
    starts = np.cumsum([0, *map(len, members[:-1])])
    return np.split(order, starts[np.flatnonzero(np.diff(starts // BLOCK_ROWS)) + 1])


def _without_own_group(whitened: Array, residuals: Array, groups: Array, n_rows: int) -> Array:
    """From a fit's residuals to the held-out ones. The hat matrix is whitened whitenedᵀ + 1 / n_rows."""
    held_out = residuals / (1 - 1 / n_rows - np.einsum("ik,ik->i", whitened, whitened))[:, None]
    for rows in _members(groups):
        if len(rows) == 1:
            continue
        own = np.column_stack([whitened[rows], np.full(len(rows), n_rows**-0.5)])
        if len(rows) <= own.shape[1]:
            held_out[rows] = np.linalg.solve(np.eye(len(rows)) - own @ own.T, residuals[rows])
        else:  # the same by Woodbury's identity, with a smaller matrix
            inner = np.eye(own.shape[1]) - own.T @ own
            held_out[rows] = residuals[rows] + own @ np.linalg.solve(inner, own.T @ residuals[rows])
    return held_out
