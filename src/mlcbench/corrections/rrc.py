"""The randomised reference classifier (Woloszynski & Kurzynski), eq. 19 of the study."""

from functools import cache

import numpy as np
from scipy.special import betainc, betaln

from mlcbench.compiling import compiled
from mlcbench.numerics import Array

CELLS = 1024


@cache
def _table() -> Array:
    """r(v) / v² on [0, 1/2]. Dividing keeps small values of r accurate; corrections take their ratios."""
    v = np.linspace(0, 0.5, CELLS + 1)[1:, None]
    a, b = 2 * v, 2 - 2 * v
    # Tanh-sinh quadrature, which does not mind the powers at the two ends.
    t, step = np.linspace(-3, 3, 49, retstep=True)
    u, rest = 1 / (1 + np.exp(-np.pi * np.sinh(t))), 1 / (1 + np.exp(np.pi * np.sinh(t)))
    density_du = np.exp(a * np.log(u) + b * np.log(rest) - betaln(a, b)) * np.pi * np.cosh(t) * step
    below = np.where(u < 0.5, betainc(b, a, u), 1 - betainc(a, b, rest))
    ratio = (density_du * below).sum(axis=1) / v[:, 0] ** 2
    return np.concatenate([[2 * np.pi**2 / 3 - 6], ratio, ratio[-1:]])  # the first is the limit at 0


@compiled()
def _interpolate(table: Array, supports: Array) -> Array:
    chances = np.empty((2, len(supports)))
    for k, support in enumerate(supports):
        v = min(support, 1 - support)
        if v < 0.5:
            cell = int(v * 2 * CELLS)
            v *= v * (table[cell] + (v * 2 * CELLS - cell) * (table[cell + 1] - table[cell]))
        chances[0, k], chances[1, k] = (1 - v, v) if support < 0.5 else (v, 1 - v)
    return chances


def rrc(supports: Array) -> Array:
    """The chances that the RRC picks class 0 and class 1, stacked on a new first axis.

    For the support v of class 1, the second is the chance that a Beta(2v, 2 - 2v) draw exceeds an independent
    Beta(2 - 2v, 2v) draw. NaN stays NaN.

    Parameters
    ----------
    supports : array-like
        A base classifier's probabilities of class 1, of any shape.

    Returns
    -------
    ndarray of shape (2, *supports.shape)

    Examples
    --------
    >>> rrc(np.array([0.0, 0.5, 1.0]))[1].tolist()
    [0.0, 0.5, 1.0]
    """
    supports = np.asarray(supports, float)
    if (supports < 0).any() or (supports > 1).any():
        raise ValueError("supports must lie between 0 and 1")
    return _interpolate(_table(), supports.ravel()).reshape(2, *supports.shape)
