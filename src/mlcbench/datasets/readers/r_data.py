"""R's .rda, .RData and .rds files: a data frame, a matrix, or a dataset of the mldr package."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.options import Options
from mlcbench.datasets.readers.memory import to_arrow
from mlcbench.datasets.readers.parquet import read_columns
from mlcbench.datasets.readers.r_objects import Frame, Mldr, load_objects
from mlcbench.datasets.sheet import Column, Sheet
from mlcbench.datasets.text import listed, quoted
from mlcbench.errors import InputError


def read_r_data(path: Path, options: Options, is_pinned: bool = False) -> Sheet:
    """The file's one table, or the one that `dataset.arrays` names. A factor gives categories."""
    found = _chosen(load_objects(path, is_pinned), path, options)
    if isinstance(found, Mldr):
        return _of_mldr(found, path, options)
    frame = found if isinstance(found, Frame) else _of_matrix(found, path)
    return Sheet.of_columns(path, _parsed(frame, path, options))


def _chosen(objects: dict[str, Any], path: Path, options: Options) -> Any:
    tables = {
        name: value
        for name, value in objects.items()
        if isinstance(value, Mldr) or (isinstance(value, Frame) and value) or getattr(value, "ndim", 0) == 2
    }
    if not tables:
        raise InputError(f"{path} holds no data frame, matrix or mldr dataset. Save one with saveRDS.")
    names = options.arrays or tuple(tables)
    if len(names) > 1 or names[0] not in tables:
        raise InputError(
            f"{path} holds {listed([*tables])}. Name the one with both features and labels, as in "
            f"'dataset.arrays=[{next(iter(tables))}]', or save them side by side with cbind."
        )
    return tables[names[0]]


def _of_matrix(matrix: Any, path: Path) -> Frame:
    """rdata gives a matrix that has names as an xarray."""
    check_limit("columns", matrix.shape[1], path)
    names = getattr(matrix, "coords", {}).get(matrix.dims[1]) if hasattr(matrix, "dims") else None
    values = getattr(matrix, "values", matrix)
    names = [f"column_{j + 1}" for j in range(values.shape[1])] if names is None else names.values
    return Frame(zip(names, values.T, strict=True))


def _of_mldr(mldr: Mldr, path: Path, options: Options) -> Sheet:
    """Most are bags of words, so the table is sparse."""
    columns = mldr["dataset"]
    names = list(columns)
    labels = [names[int(index) - 1] for index in mldr["labels"]["index"]]
    others = {*labels, ".labelcount", ".SCUMBLE"}  # mldr appends two columns that it computes from the labels
    features = [name for name in names if name not in others]
    parsed = _parsed(Frame((name, columns[name]) for name in features + labels), path, options)
    for column, _ in parsed:  # mldr keeps a nominal attribute as strings
        column.is_categorical |= column.kind == "text"
    rows = [np.flatnonzero(values) for _, values in parsed]
    data = np.concatenate([values[nonzero] for (_, values), nonzero in zip(parsed, rows, strict=True)])
    shape, ends = (len(parsed[0][1]), len(parsed)), np.cumsum([0, *map(len, rows)])
    matrix = sparse.csc_array((data, np.concatenate(rows), ends), shape=shape)
    table = Sheet.of_rows(path, [column for column, _ in parsed], matrix)
    table.declared_labels = -len(labels)
    return table


def _parsed(frame: Frame, path: Path, options: Options) -> list[tuple[Column, np.ndarray]]:
    arrays = []
    for name, cells in frame.items():
        if isinstance(cells, dict) or getattr(cells, "ndim", 1) != 1:
            raise InputError(
                f"{path}: the column {quoted(str(name))} is a table itself. Flatten or remove it."
            )
        check_limit("rows", len(cells), path)
        arrays.append(_to_arrow(cells, options))
    names = list(map(str, frame))
    factors = {str(name) for name, cells in frame.items() if isinstance(cells, pd.Categorical)}
    return read_columns(pa.table(arrays, names=names), [], factors, options)


def _to_arrow(cells: Any, options: Options) -> pa.Array:
    if isinstance(cells, list):  # a vector in each row, such as its tags
        cells = [None if cell is None else np.asanyarray(cell).tolist() for cell in cells]
    elif cells.dtype.kind in "biuf":
        # R's NA is a NaN that NumPy would warn of.
        return (
            pa.array(cells) if np.ma.isMaskedArray(cells) else pa.array(np.asarray(cells), from_pandas=True)
        )
    return to_arrow(pd.Series(cells), options)
