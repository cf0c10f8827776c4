"""Features or labels that are given from Python, read as they would be from a NumPy or Parquet file."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from mlcbench.datasets.options import Options
from mlcbench.datasets.readers.arrays import matrix_sheet
from mlcbench.datasets.readers.grid import numbers
from mlcbench.datasets.readers.parquet import read_columns
from mlcbench.datasets.sheet import Sheet, cell_text
from mlcbench.errors import InputError

_STEMS = {"X": "column", "Y": "label"}  # of the names of columns that have none


def read_given(given: Any, role: str, options: Options) -> Sheet:
    """The table of X or Y, as `role` says."""
    is_list = isinstance(given, list | tuple)
    if hasattr(given, "to_pandas"):  # as Polars and Arrow have
        given = given.to_pandas()
    elif is_list and role == "Y":  # each row's tags, or its 0s and 1s
        given = pd.Series(list(given), name=_STEMS[role])
    elif is_list or isinstance(given, np.ma.MaskedArray):
        given = pd.DataFrame(given)
    is_pandas = isinstance(given, pd.DataFrame | pd.Series)
    if not is_pandas and not sparse.issparse(given):
        if not hasattr(given, "__array__"):
            raise InputError(
                f"{role} is a {type(given).__name__}. Give an array, a sparse matrix or a DataFrame."
            )
        given = np.asarray(given)
    if given.ndim not in (1, 2) or 0 in given.shape:
        raise InputError(f"{role} has the shape {given.shape}. Give it one row for each sample.")
    if is_pandas or given.dtype.kind not in "biuf":
        return _read_frame(pd.DataFrame(given), role, options)
    matrix = given.reshape(-1, 1) if given.ndim == 1 else given
    return matrix_sheet(Path(role), {_STEMS[role]: matrix})


def _read_frame(frame: pd.DataFrame, role: str, options: Options) -> Sheet:
    names = [str(name) for name in frame.columns]
    if list(frame.columns) == list(range(len(names))):
        names = [f"{_STEMS[role]}_{j + 1}" for j in range(len(names))]
    columns = [column for _, column in frame.items()]
    categorical = [
        name for name, column in zip(names, columns, strict=True) if column.dtype.name == "category"
    ]
    # A named index is no feature, but dataset.groups may name it and the leak checks read it.
    index = [name for name in frame.index.names if role == "X" and name is not None and name not in frame]
    columns += [frame.index.get_level_values(name).to_series() for name in index]
    index = list(map(str, index))
    table = pa.table([to_arrow(column, options) for column in columns], names=names + index)
    return Sheet.of_columns(Path(role), read_columns(table, index, categorical, options))


def to_arrow(column: pd.Series, options: Options) -> pa.Array:
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if column.dtype.name in ("category", "object"):
        column = column.astype(object).map(_without_set)
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # cells of several types, such as numbers and "?"
        texts = [
            "" if absent else cell_text(cell) or ""
            for cell, absent in zip(column, column.isna(), strict=True)
        ]
        values = numbers(texts, ".", options.missing)
        return pa.array([text or None for text in texts] if values is None else values)


def _without_set(cell: Any) -> Any:
    return sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell
