"""Numbers such as -999 that stand for a missing value. Once scaled, they squeeze the true values together."""

import re
from itertools import product

import numpy as np

from mlcbench.datasets.leaks.columns import Columns

_MOST_CODES = 3  # at each end of a column, as in 997, 998 and 999
_LEAST_ROWS = 10  # with other values
_SMALLEST_CODE = 9  # of the positive ones
# The digits of 99, 999.9, 9998, 888 and 7777, and the ends of the integer types.
_USUAL_CODE = re.compile(r"99+|99+[0-8]|888+|777+|3276[78]|65535|214748364[78]|4294967295")


def sentinel_columns(columns: Columns) -> dict[str, list[float]]:
    """The codes of each column that has any."""
    values, n_rows = columns.values, columns.values.shape[0]
    is_large = (values >= _SMALLEST_CODE).sum(axis=0) + (values <= -1).sum(axis=0) > 0
    found: dict[str, list[float]] = {}
    for k in np.flatnonzero(is_large & ~columns.is_category).tolist():
        stored = columns.stored(k)[1]
        levels, counts = np.unique(stored[~np.isnan(stored)], return_counts=True)
        if n_zeros := n_rows - len(stored):
            at = np.searchsorted(levels, 0)
            levels, counts = np.insert(levels, at, 0), np.insert(counts, at, n_zeros)
        if codes := _sentinels(levels, counts):
            found.setdefault(columns.names[k], []).extend(codes)
    return found


def _sentinels(levels: np.ndarray, counts: np.ndarray) -> list[float]:
    """The codes among a column's sorted distinct values, which occur `counts` times."""
    # Most columns have no gap as wide as the range of their middle values.
    middle = levels[_MOST_CODES:-_MOST_CODES] / 2
    if (
        len(middle) > 1
        and max(middle[0] - levels[0] / 2, levels[-1] / 2 - middle[-1]) < middle[-1] - middle[0]
    ):
        return []
    found: list[float] = []
    values, n_rows = levels.tolist(), int(counts.sum())
    for n_low, n_high in product(range(_MOST_CODES + 1), repeat=2):
        stop = len(values) - n_high
        if stop - n_low < 2 or n_low + n_high <= len(found):
            continue
        ends = [*range(n_low), *range(stop, len(values))]
        others = values[n_low], values[stop - 1], stop - n_low
        if n_rows - counts[ends].sum() >= _LEAST_ROWS and all(
            _is_code(values[k], int(counts[k]), n_rows, *others) for k in ends
        ):
            found = [values[k] for k in ends]
    return found


def _is_code(value: float, count: int, n_rows: int, low: float, high: float, n_others: int) -> bool:
    """The more a value looks like a code, the nearer it may be to the others, which span `low` to `high`."""
    distance = max(low - value, value - high) / (high - low)
    if -1 < value < _SMALLEST_CODE or distance < 1:
        return False
    is_frequent = count >= max(3, n_rows / 200)
    digits = re.sub(r"\D", "", f"{value:.0f}" if value % 1 == 0 else f"{value:.6g}")
    if abs(value) >= 77 and _USUAL_CODE.fullmatch(digits):
        if value < 0 <= low:
            return True
        if distance > (5 if is_frequent else 10) and (
            is_frequent or len(digits) > (2 if n_rows >= 30 else 3)
        ):
            return True
    # A heavy tail has single values far out, but no value there that repeats.
    return (is_frequent and n_others >= 5 and distance > 20) or (distance > 1e4 and abs(value) >= 1000)
