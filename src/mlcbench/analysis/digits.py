"""How numbers are written for readers."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

NO_VALUE = "–"


def decimals(values: ArrayLike) -> int:
    """How many decimals show about three digits of the largest value."""
    sizes = np.abs(np.asarray(values, dtype=float))
    largest = float(sizes[np.isfinite(sizes)].max(initial=0))
    if largest >= 10:
        return 2
    return min(12, 2 - int(np.floor(np.log10(largest)))) if 0 < largest < 0.01 else 3


def number(value: float, digits: int = 3, *, signed: bool = False) -> str:
    """A number with a true minus sign. An exact zero has no sign, so a tie shows as one."""
    if pd.isna(value):
        return NO_VALUE
    if np.isinf(value):
        return "failed"
    return f"{value + 0.0:{'+' if signed and value else ''}.{digits}f}".replace("-", "−")


def mean_and_sd(mean: float, sd: float | None, digits: int, sign: str = " ± ") -> str:
    """A mean, with its standard deviation if it has one."""
    return number(mean, digits) + ("" if sd is None or np.isnan(sd) else sign + number(sd, digits))


def p_value(p: float) -> str:
    """Three decimals, as in the paper."""
    return "<0.001" if p < 0.001 else number(p)


def p_clause(p: float) -> str:
    """`p = 0.012` or `p < 0.001`."""
    return "p < 0.001" if p < 0.001 else f"p = {number(p)}"


def seconds(value: float) -> str:
    """A time to about three digits, and no finer than a millisecond.

    Examples
    --------
    >>> [seconds(value) for value in (0.0002, 0.0123, 1.234, 123.4)]
    ['<0.001', '0.012', '1.23', '123']
    """
    if value < 0.001:
        return "<0.001"
    return number(value, 3 - sum(value >= limit for limit in (1, 10, 100)))
