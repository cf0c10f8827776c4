"""Sums of Gaussian kernels in time linear in the points: a fast Gauss transform (Greengard & Strain, 1991).

All lengths are in bandwidths. A centre c of weight w gives the point x the mass
w (Φ(c - x + h) - Φ(c - x - h)), where h is the half-width: a box, blurred by a unit Gaussian.

The line is cut into cells one bandwidth wide. The boxes in a cell are summarised by their moments, which give
a Taylor series of the sum in each cell near by. The series is good to about 1e-11 of the total mass; in the
tails, where that is not enough, the kernels are summed one by one.
"""

import math

import numpy as np
from scipy.special import eval_hermitenorm, factorial

from mlcbench.compiling import compiled
from mlcbench.numerics import Array

ORDER = 16
REACH = 9  # in cells; the Gaussian is under 1e-14 beyond
MARGIN = 5  # cells kept on each side of the boxes
FEW = 4  # so few centres are summed directly
TAIL = 1e-5  # below this share of the total mass, the series is not trusted


def _translation() -> Array:
    """[REACH + offset, k, j]: how a cell's k-th moment enters the j-th Taylor coefficient that far away."""
    offset, k, j = np.ogrid[-REACH : REACH + 1, :ORDER, :ORDER]
    gaussian = np.exp(-(offset**2) / 2) / math.sqrt(2 * math.pi)
    return (
        (-1.0) ** j
        * eval_hermitenorm(k + j, offset.astype(float))
        * gaussian
        / factorial(k + 1)
        / factorial(j)
    )


TRANSLATION = _translation()


@compiled(fastmath={"contract"})
def expand(centres: Array, weights: Array, half_width: float) -> Array:
    """The Taylor coefficients of every cell; none if there are only a few centres."""
    if len(centres) <= FEW:
        return np.zeros((0, ORDER))
    origin = centres[0] - half_width - MARGIN
    n_cells = math.floor(centres[-1] + half_width - origin) + 1 + MARGIN
    moments = np.zeros((n_cells, ORDER))
    for c in range(len(centres)):
        low, high = centres[c] - half_width - origin, centres[c] + half_width - origin
        for cell in range(math.floor(low), math.floor(high) + 1):
            a, b = max(low - cell, 0.0) - 0.5, min(high - cell, 1.0) - 0.5
            power_a, power_b = weights[c] * a, weights[c] * b
            for k in range(ORDER):
                moments[cell, k] += power_b - power_a
                power_a, power_b = power_a * a, power_b * b
    series = np.zeros((n_cells, ORDER))
    for source in range(n_cells):
        if moments[source, 0] > 0:
            for target in range(max(source - REACH, 0), min(source + REACH + 1, n_cells)):
                shift = np.uint64(REACH + target - source)
                for j in range(ORDER):
                    total = series[np.uint64(target), j]
                    for k in range(ORDER):
                        total += moments[source, k] * TRANSLATION[shift, k, j]
                    series[np.uint64(target), j] = total
    return series


@compiled(fastmath={"contract"})
def density(centres: Array, weights: Array, half_width: float, series: Array, points: Array) -> Array:
    origin = centres[0] - half_width - MARGIN
    masses = np.zeros(len(points))
    for k, point in enumerate(points):
        position, mass = point - origin, 0.0
        if 0 <= position < len(series):
            cell = np.uint64(position)
            t = position - cell - 0.5
            even = odd = 0.0
            for j in range(ORDER - 2, -1, -2):
                even, odd = even * (t * t) + series[cell, j], odd * (t * t) + series[cell, j + 1]
            mass = even + odd * t
        masses[k] = mass
    for k, point in enumerate(points):
        if masses[k] < TAIL * 2 * half_width:
            masses[k] = _direct_sum(centres, weights, half_width, point)
    return masses


@compiled()
def _direct_sum(centres: Array, weights: Array, half_width: float, point: float) -> float:
    """Walk outwards from the point, each way until all that is left could not change the sum."""
    above = np.searchsorted(centres, point)
    total = 0.0
    for c, step in ((above, 1), (above - 1, -1)):
        while 0 <= c < len(centres):
            gap = abs(centres[c] - point)
            mass = (
                math.erfc((gap - half_width) / math.sqrt(2)) - math.erfc((gap + half_width) / math.sqrt(2))
            ) / 2
            total += weights[c] * mass
            if mass <= 1e-12 * total + 1e-90:
                break
            c += step
    return total
