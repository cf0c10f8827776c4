"""The error that the command line shows as one message with no traceback, and checks that raise it."""

import math
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from typing import Any


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and the remedy."""


class RunFailed(RuntimeError):
    """Some of a run's work failed. The rest is stored, and the message says what went wrong."""


def check_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in list(choices):
        raise InputError(f"{name} is {value!r}; valid values: {', '.join(map(str, choices))}")


def check_number(
    name: str, value: Any, low: float, high: float = math.inf, *, whole: bool = False, open_low: bool = False
) -> None:
    valid = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (valid and math.isfinite(value) and low <= value <= high) or (open_low and value == low):
        bounds = f"above {low}" if open_low else f"of at least {low}"
        bounds += f" and at most {high}" if high < math.inf else ""
        kind = "whole number" if whole else "number"
        raise InputError(f"{name} is {value!r}; it must be a {kind} {bounds}")


def checked_grid(name: str, values: Any, low: float, **bounds: bool) -> tuple[Any, ...]:
    """One number or several, as an ascending tuple."""
    grid = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    if not grid:
        raise InputError(f"{name} is empty; give at least one value")
    for value in grid:
        check_number(name, value, low, **bounds)
    return tuple(sorted(set(grid)))
