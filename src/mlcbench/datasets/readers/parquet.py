"""The Parquet reader."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mlcbench.datasets.labels import LIST_SEPARATOR
from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.sheet import Column, Sheet, text_column
from mlcbench.datasets.text import quoted, read_bytes
from mlcbench.errors import InputError


def read_parquet(path: Path, groups: str | None = None) -> Sheet:
    """Read a Parquet file. Numbers and booleans are numeric, a list holds tags, and the rest is text."""
    content = read_bytes(path)
    try:
        file = pq.ParquetFile(pa.BufferReader(pa.py_buffer(content)))
        sizes = file.metadata
        check_limit("rows", sizes.num_rows, path)
        check_limit("stored values", sizes.num_rows * sizes.num_columns, path)
        parts = map(sizes.row_group, range(sizes.num_row_groups))
        check_limit("unpacked bytes", sum(group.total_byte_size for group in parts), path)
        frame = file.read()
        parsed = [
            _column(name, cells, path, name == groups)
            for name, cells in zip(frame.column_names, frame.columns, strict=True)
            if not name.startswith("__index_level_")  # pandas' row index
        ]
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}. Check dataset.format.") from error
    n_rows = frame.num_rows if parsed else 0
    values = np.array([values for _, values in parsed]).T
    return Sheet(
        [column for column, _ in parsed], values, np.arange(n_rows) + 1, [(path, n_rows)], unit="row"
    )


def _column(name: str, cells: pa.ChunkedArray, path: Path, is_id: bool) -> tuple[Column, np.ndarray]:
    numeric = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal)
    if is_id or not any(is_kind(cells.type) for is_kind in numeric):  # long IDs do not fit a float
        return text_column(name, list(map(_text, cells.to_pylist())))
    values = cells.cast(pa.float64(), safe=False).to_numpy()
    if np.isinf(values).any():
        raise InputError(
            f"{path}, row {np.isinf(values).argmax() + 1}, column {quoted(name)}: the value is infinite. "
            "Make it finite or null."
        )
    return Column(name), values


def _text(cell: object) -> str | None:
    if isinstance(cell, list):
        return "".join(f"{tag}{LIST_SEPARATOR}" for tag in cell if tag is not None)
    return None if cell is None else str(cell).strip()
