"""Euclidean neighbours, for dense rows or for sparse ones, which stay sparse."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from mlcbench.compiling import compiled
from mlcbench.learners.bins import unsigned
from mlcbench.numerics import Array, Matrix, blocks, dense

BLOCK_CELLS = 2**17
TIE = 1e-13  # equal distances differ by rounding, and that by the order of the columns


def squared_norms(X: Matrix) -> Array:
    """KNN makes thousands of small dense fits, in which scikit-learn's checks would show."""
    return row_norms(X, squared=True) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X)


def products(queries: Matrix, points: Matrix) -> Iterator[tuple[slice, Array]]:
    """Each block of queries, with its (queries, points) dot products."""
    parts = blocks(queries.shape[0], max(BLOCK_CELLS // points.shape[0], 32))
    if not sparse.issparse(points):
        return ((block, dense(queries[block]) @ points.T) for block in parts)
    rows, columns = _arrays(sparse.csr_array(queries)), _arrays(points.tocsc())
    return ((block, _multiply(rows, block.start, block.stop, columns, points.shape[0])) for block in parts)


def _arrays(X: Matrix) -> tuple[Array, Array, Array]:
    return X.data, X.indices.astype(np.uint32), X.indptr.astype(np.int64)


@compiled()
def _multiply(rows: tuple[Array, ...], begin: int, end: int, columns: tuple[Array, ...], n: int) -> Array:
    (values, features, start), (column_values, points, column_start) = rows, columns
    found = np.zeros((end - begin, n))
    for query in range(begin, end):
        sums = found[query - begin]
        for entry in range(start[query], start[query + 1]):
            value, feature = values[entry], features[entry]
            for other in range(column_start[feature], column_start[feature + 1]):
                sums[points[unsigned(other)]] += value * column_values[unsigned(other)]
    return found


def nearest(points: Matrix, queries: Matrix | None, k: int) -> Array:
    """(queries, k): each query's nearest points, in order. A tie goes to the earlier point.

    With no queries, each point's nearest among the others. There must be k of them.
    """
    among_others, queries = queries is None, points if queries is None else queries
    norms, own_norms = squared_norms(points), squared_norms(queries)
    found = np.zeros((len(own_norms), k), np.int32)
    for block, values in products(queries, points):
        _rank(values, norms, own_norms[block], block.start if among_others else -len(values), found[block])
    return found


@compiled()
def _rank(products: Array, norms: Array, own_norms: Array, first: int, found: Array) -> None:
    """Fill in each query's nearest points. The first query leaves out the point `first`, and so on."""
    k, scale = found.shape[1], norms.max()
    distances = np.empty(k)
    for query in range(len(products)):
        points, kept, bound = found[query], 0, np.inf
        for point in range(len(norms)):
            distance = norms[point] - 2 * products[query, point]  # but for the query's own norm
            if distance >= bound or point == first + query:
                continue
            place, beaten = kept, distance + TIE * (distance + own_norms[query] + scale)
            while place > 0 and distances[unsigned(place - 1)] > beaten:
                if place < k:
                    distances[unsigned(place)] = distances[unsigned(place - 1)]
                    points[unsigned(place)] = points[unsigned(place - 1)]
                place -= 1
            if place < k:
                distances[place], points[place] = distance, point
                kept = min(kept + 1, k)
                bound = distances[k - 1] if kept == k else bound
