"""LIBLINEAR's problem, solved exactly from the Gram matrix, for rows with more features than rows.

There scikit-learn turns to coordinate descent on the dual. Dense features that are not centred make all rows
point one way, and it then needs hundreds of passes over them.
"""

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from mlcbench.numerics import Array, Matrix, dense

SLACK = 1e-9  # by which a margin may miss 1, to rounding
PATIENCE = 3


def solve_wide(X: Matrix, signs: Array, C: float, max_iter: int) -> tuple[Array, int] | None:
    """The (problems, features + 1) weights, the intercept last, and the most steps that a problem took.

    `signs` is (problems, rows), of -1 and 1. The loss is the squared hinge, and the penalty includes the
    intercept. None if rounding or `max_iter` stands in the way.
    """
    gram = dense(X @ X.T) + 1
    gram[np.diag_indices_from(gram)] += 1 / (2 * C)
    shares, n_iter = np.zeros(signs.shape), 0
    for problem, y in enumerate(signs):
        if (found := _pivot(gram, y, max_iter)) is None:
            return None
        shares[problem], n_iter = found[0], max(n_iter, found[1])
    return np.column_stack([shares @ X, shares.sum(axis=1)]), n_iter


def _pivot(gram: Array, y: Array, max_iter: int) -> tuple[Array, int] | None:
    """Each row's α y, by block principal pivoting (Júdice & Pires, 1994) on the set of support vectors."""
    supports, fewest, patience = np.ones(len(y), bool), len(y) + 1, PATIENCE
    for n_iter in range(1, max_iter + 1):
        shares = np.zeros(len(y))
        try:
            factor = cho_factor(gram[supports][:, supports].T, overwrite_a=True, check_finite=False)
        except LinAlgError:
            return None
        shares[supports] = cho_solve(factor, y[supports], check_finite=False)
        excess = y * (gram @ shares) - 1
        if not np.abs(excess[supports]).max(initial=0) < 1e-6:
            return None
        (wrong,) = np.where(supports, y * shares < 0, excess < -SLACK).nonzero()
        if len(wrong) == 0:
            return shares, n_iter
        fewest, patience = (len(wrong), PATIENCE) if len(wrong) < fewest else (fewest, patience - 1)
        supports[wrong if patience >= 0 else wrong[-1]] ^= True  # one at a time cannot cycle
    return None
