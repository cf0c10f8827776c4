"""A 64-bit hash of each row, the same whether the matrix is dense or sparse."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse


def row_blocks(X: Any) -> Iterator[slice]:
    """Runs of rows with about a million values each, so that a large matrix is never copied whole."""
    step = max(2**20 * X.shape[0] // max(X.size, 1), 1)
    return (slice(start, start + step) for start in range(0, X.shape[0], step))


def random_weights(count: int) -> np.ndarray:
    """Odd 64-bit numbers, always the same ones. Sums of different choices among them differ."""
    return np.random.RandomState(0).randint(0, 2**64, count, np.uint64) | np.uint64(1)


def row_hashes(X: Any, n_parts: int = 1) -> np.ndarray:
    """Of shape (n_rows, n_parts). Column j counts in part `j % n_parts`, and a part of zeros hashes to 0."""
    features = np.arange(X.shape[1])
    weights = np.zeros((len(features), n_parts), np.uint64)
    weights[features, features % n_parts] = random_weights(len(features))
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        return sparse.csr_array((_scrambled(X.data), X.indices, X.indptr), shape=X.shape) @ weights
    return np.vstack([_scrambled(X[rows]) @ weights for rows in row_blocks(X)])


def _scrambled(values: np.ndarray) -> np.ndarray:
    """Each number's bits through the last step of SplitMix64. There is one zero and one NaN."""
    bits = np.where(np.isnan(values), np.nan, values + 0.0).astype(np.float64, copy=False).view(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))
