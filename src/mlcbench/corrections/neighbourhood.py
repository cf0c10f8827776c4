"""Squared distances on range-scaled features, from which the weights exp(-β d²) of eq. 24 follow."""

import numpy as np
from scipy import sparse

from mlcbench.numerics import Array, Matrix, column_range, dense, shift_and_scale

NEIGHBOURHOODS = ("paper", "adaptive")
ADAPTIVE_NEIGHBOURS = 6
MEDIAN_SAMPLE = 500


class Neighbourhood:
    """Distances to the rows of X, or to those `among` them. All the rows set the units.

    The paper's are Euclidean. The adaptive ones are in units of half their median over the training rows,
    less the distance to the query's sixth neighbour: so some rows always have full weight, in any dimension.
    """

    def __init__(self, X: Matrix, kind: str = "paper", among: Array | None = None) -> None:
        low, self.factor = column_range(X)
        # A shift changes no distance; it only keeps the norms small. Sparse columns need none.
        self.shift = np.maximum(low, 0) + np.minimum(dense(X.max(axis=0)).ravel(), 0)
        self.rows = shift_and_scale(X, self.shift, self.factor)
        self.norms = (self.rows * self.rows).sum(axis=1)
        self.unit = None
        if kind == "adaptive":
            sample = np.arange(0, X.shape[0], -(-X.shape[0] // MEDIAN_SAMPLE))
            within = self._euclidean(X[sample], sample)
            within = within[within > 1e-9]
            self.unit = float(np.median(within)) / 2 if len(within) else 1.0
        if among is not None:
            self.rows, self.norms = self.rows[among], self.norms[among]

    def _euclidean(self, queries: Matrix, subset: Array | None = None) -> Array:
        rows, norms = (self.rows, self.norms) if subset is None else (self.rows[subset], self.norms[subset])
        scaled = (dense(queries) - self.shift) * self.factor
        distances = rows @ (np.ascontiguousarray(-2 * scaled.T) if sparse.issparse(rows) else -2 * scaled.T)
        distances += norms[:, None]
        distances += np.einsum("ij,ij->i", scaled, scaled)
        return np.maximum(distances, 0, out=distances)

    def squared_distances(self, queries: Matrix) -> Array:
        """Of shape (rows, queries)."""
        distances = self._euclidean(queries)
        if self.unit is None:
            return distances
        k = min(ADAPTIVE_NEIGHBOURS, len(distances)) - 1
        distances -= np.partition(np.ascontiguousarray(distances.T), k, axis=1)[:, k]
        distances /= self.unit
        return np.maximum(distances, 0, out=distances)
