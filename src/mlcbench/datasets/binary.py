"""The ways of writing yes and no, and one label's values."""

import numpy as np

from mlcbench.datasets.missing import is_missing
from mlcbench.datasets.options import Options
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.text import is_number, number, quoted
from mlcbench.errors import InputError

MISSING = -1  # in a label matrix, until dataset.missing_labels is applied
_WORDS = {"true": 1, "yes": 1, "t": 1, "y": 1, "false": 0, "no": 0, "f": 0, "n": 0}
_NUMBERS = {1.0: 1, 0.0: 0, -1.0: 0}
_NOT_BINARY = 2


def truth(text: str) -> int | None:
    """1 or 0 for a way of writing yes or no, else None."""
    try:
        return _NUMBERS.get(number(text))
    except ValueError:
        return _WORDS.get(text.strip().lower())


def meaning(text: str, binarize: float | None) -> int | None:
    """`truth`; but with `binarize`, whether a number reaches it."""
    return int(number(text) >= binarize) if binarize is not None and is_number(text) else truth(text)


def check_missing(table: Sheet, j: int, absent: np.ndarray, options: Options) -> None:
    if options.missing_labels == "error" and absent.any():
        raise InputError(
            f"{table.where(int(absent.argmax()), j)}: the label is missing, in {absent.sum():,} of "
            f"{len(absent):,} rows. Set dataset.missing_labels=drop to leave such rows out, or "
            "dataset.missing_labels=zero if it means 'no'. If the column is not a label, correct "
            "dataset.labels."
        )


def read_binary(table: Sheet, j: int, levels: list[str], codes: np.ndarray, options: Options) -> np.ndarray:
    """0, 1 or MISSING for each row of column `j`, whose values are `levels[codes]`."""
    meanings = [
        MISSING if is_missing(level, options.missing) else meaning(level, options.binarize)
        for level in levels
    ]
    values = np.array([*(_NOT_BINARY if value is None else value for value in meanings), MISSING])[codes]
    check_missing(table, j, values == MISSING, options)
    if (values == _NOT_BINARY).any():
        row = int(values.argmax())
        raise InputError(
            f"{table.where(row, j)}: {quoted(levels[codes[row]])} is not a binary label (0/1, -1/1, "
            "true/false or yes/no). Correct the value or dataset.labels, or set dataset.binarize=true "
            "to count every number above 0 as 1, or dataset.binarize=0.5 for those from 0.5 up."
        )
    if options.binarize is None:
        zeros = {level[0] == "-": code for code in np.unique(codes[values == 0]) if (level := levels[code])}
        if len(zeros) > 1:  # beside 0 and 1, -1 usually means "unknown"
            raise InputError(
                f"{table.where(int(np.argmax(codes == zeros[True])), j)}: the label has both -1 and 0. "
                "Use one of them, set dataset.binarize=true if both mean 'not relevant', or set "
                "dataset.missing=-1 and dataset.missing_labels if -1 means 'unknown'."
            )
    return values
