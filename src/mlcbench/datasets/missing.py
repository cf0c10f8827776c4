"""The marks of `dataset.missing`, which stand for a missing value."""

from collections.abc import Sequence
from functools import cache

from mlcbench.datasets.text import is_number, number


def is_missing(cell: str, marks: Sequence[str]) -> bool:
    """Whether a cell is one of the marks in any letter case, or the same number, as -1.0 is -1."""
    if cell.lower() in marks:
        return True
    numbers = missing_numbers(tuple(marks))
    return bool(numbers) and is_number(cell) and number(cell) in numbers


@cache
def missing_numbers(marks: tuple[str, ...]) -> tuple[float, ...]:
    return tuple(number(mark) for mark in marks if is_number(mark))
