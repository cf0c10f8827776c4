"""A column with a list of numbers in each row, such as an embedding."""

from collections.abc import Sequence

import numpy as np

from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.missing import is_missing, missing_numbers
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.text import quoted
from mlcbench.errors import InputError


def read_vectors(table: Sheet, j: int, missing: Sequence[str]) -> np.ndarray | None:
    """The (n_rows, size) values, NaN in a row with none; or None if column `j` holds something else."""
    column, codes = table.columns[j], table.codes(j)
    if column.kind == "vector":
        vectors = column.levels
    elif column.kind == "text" and _is_printed([c for c in column.levels if not is_missing(c, missing)]):
        vectors = [_parsed(table, j, code, missing) for code in range(len(column.levels))]
    else:
        return None
    lengths = np.array([*map(len, vectors), 0])[codes]
    size = int(np.bincount(lengths[lengths > 0], minlength=1).argmax())
    if (odd := (lengths > 0) & (lengths != size)).any():
        row = int(odd.argmax())
        raise InputError(
            f"{table.where(row, j)}: a list of {lengths[row]} numbers, where most rows have {size}. Give all "
            "rows one length, or name the column in dataset.labels or dataset.drop."
        )
    check_limit("stored values", len(codes) * size, table.path)
    values = np.full((len(codes), size), np.nan)
    for row in np.flatnonzero(lengths).tolist():
        values[row] = vectors[codes[row]]
    values[np.isin(values, missing_numbers(tuple(missing)))] = np.nan
    if (infinite := np.isinf(values).any(axis=1)).any():
        raise InputError(f"{table.where(int(infinite.argmax()), j)}: a value is infinite. Make it finite.")
    return values


def vector_names(name: str, size: int) -> list[str]:
    return [f"{name}_{k + 1}" for k in range(size)]


def _numbers(cell: str) -> np.ndarray:
    return np.array(cell[1:-1].replace(",", " ").replace("null", "nan").replace("None", "nan").split(), float)


def _is_printed(cells: list[str]) -> bool:
    """Whether all cells are in square brackets, and one of the first is a list of numbers."""
    if all(cell[0] + cell[-1] == "[]" for cell in cells):
        for cell in cells[:5]:
            try:
                if len(_numbers(cell.replace("...", ""))) > 1:
                    return True
            except ValueError:
                continue
    return False


def _parsed(table: Sheet, j: int, code: int, missing: Sequence[str]) -> np.ndarray:
    cell = table.columns[j].levels[code]
    try:
        return np.empty(0) if is_missing(cell, missing) else _numbers(cell)
    except ValueError:
        problem = "was cut short when it was printed" if "..." in cell else "is not a list of numbers"
        raise InputError(
            f"{table.where(int(np.argmax(table.codes(j) == code)), j)}: {quoted(cell)} {problem}. Save "
            "whole lists of numbers, or add the column to dataset.drop."
        ) from None
