"""A weighted sample of the validation rows, with which a correction's time is linear in the rows."""

from typing import NamedTuple

import numpy as np

from mlcbench.numerics import Array

SLOW_PAIRS = 4e9  # of a query and a validation row; they take about three minutes
SUGGESTED_ROWS = 5000


class Sample(NamedTuple):
    rows: Array  # ascending
    entries: Array  # the validation entries of those rows
    weights: Array  # how many rows each of those entries stands for


def sample_rows(row: Array, stratum: Array, max_rows: int, seed: int) -> Sample:
    """At most `max_rows` of the rows, given each validation entry's row and stratum.

    A row lies in one stratum of each of its problems. Its chance grows as sqrt(Σ 1 / size²) over them, which
    gives the strata's totals the least relative variance, so the rows of rare strata are all kept. An entry
    weighs 1 / chance (Horvitz & Thompson, 1952), scaled so that each stratum keeps its size.
    """
    sizes = np.bincount(stratum)
    chances = _capped(np.sqrt(np.bincount(row, (1 / np.maximum(sizes, 1) ** 2)[stratum])), max_rows)
    rng = np.random.default_rng(seed)
    kept, open_rows = chances == 1, rng.permutation(np.flatnonzero((chances > 0) & (chances < 1)))
    if len(open_rows):  # systematic sampling, which gives each row its chance and the sample a fixed size
        marks = rng.random() + np.arange(max_rows - kept.sum())
        kept[open_rows[np.searchsorted(chances[open_rows].cumsum()[:-1], marks, side="right")]] = True
    entries = np.flatnonzero(kept[row])
    weights, strata = 1 / chances[row[entries]], stratum[entries]
    return Sample(
        np.flatnonzero(kept), entries, weights * sizes[strata] / np.bincount(strata, weights)[strata]
    )


def _capped(claims: Array, total: int) -> Array:
    """Chances that sum to `total`, in proportion to the claims but for those that would exceed 1."""
    if np.count_nonzero(claims) <= total:
        return (claims > 0).astype(float)
    ranked = np.sort(claims)[::-1]
    # The scale if the first 0, 1, 2, ... rows are certain; the first under which the next row is not.
    scales = (total - np.arange(total)) / ranked[::-1].cumsum()[::-1][:total]
    fits = scales * ranked[:total] <= 1
    return np.minimum(claims * scales[fits.argmax()], 1)


def advice(n_train: int, n_test: int, n_folds: int, n_labels: int = 1) -> str | None:
    """What to tell someone who is about to correct that many outer folds exactly, if it will be slow."""
    pairs = n_folds * n_train * (2 * n_train / 3 + n_test)  # three inner folds, then the test rows
    pairs *= 1 + n_labels / 20  # the product with that many labels' RRC chances costs as much as the weights
    if pairs < SLOW_PAIRS or n_train < 2 * SUGGESTED_ROWS:
        return None
    return (
        f"a correction weighs each row against all {n_train:,} training rows, which will be slow. "
        f"correction.max_rows={SUGGESTED_ROWS} weighs it against a sample, at some cost in accuracy."
    )
