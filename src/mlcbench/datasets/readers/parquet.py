"""The Parquet reader, for a file or a folder of parts."""

import base64
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.names import matching
from mlcbench.datasets.options import Options
from mlcbench.datasets.readers.grid import numbers
from mlcbench.datasets.sheet import (
    Column,
    Sheet,
    cell_text,
    loses_digits,
    spelled_column,
    text_column,
    vector_column,
)
from mlcbench.datasets.text import files_of, is_number, listed, seekable
from mlcbench.errors import InputError

_NUMERIC = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal)
_LISTS = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)


def read_parquet(path: Path, options: Options) -> Sheet:
    """Numbers and booleans are numeric, a struct's fields are columns, and the rest is a list or text."""
    files = files_of(path)
    try:
        footers = list(map(_footer, files))
        _check_sizes(footers, path)
        parts = list(map(_read, files))
        for file, part in zip(files, parts, strict=True):
            if odd := sorted(set(part.column_names) ^ set(parts[0].column_names)):
                raise InputError(f"{files[0]} and {file} need the same columns; only one has {listed(odd)}.")
        frame = parts[0] if len(parts) == 1 else pa.concat_tables(parts, promote_options="permissive")
        index = (frame.schema.pandas_metadata or {}).get("index_columns", [])
        parsed = read_columns(frame, index, _categorical(footers[0]), options)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as Parquet: {error}. Check dataset.format.") from error
    names = [column.name for column, _ in parsed]
    parsed += _partitions(path, files, [part.num_rows for part in parts], names, options)
    table = Sheet.of_columns(path, parsed)
    if len({name for file in files for name in ("train", "test") if file.name.startswith(name)}) > 1:
        table.notes.append("the folder's training and test files are pooled; dataset.test_path parts them.")
    return table


def read_columns(
    frame: pa.Table, index: Collection[str], categorical: Collection[str], options: Options
) -> list[tuple[Column, np.ndarray]]:
    """Each column with its values. Those in `index` name the rows."""
    while any(pa.types.is_struct(field.type) for field in frame.schema):
        frame = frame.flatten()
    ids = matching(frame.column_names, filter(None, [options.groups]))  # long IDs do not fit a float
    texts = set(matching(frame.column_names, options.text))
    parsed = [
        _column(name, cells, j in ids or (j in texts and _is_long(cells)))
        for j, (name, cells) in enumerate(zip(frame.column_names, frame.columns, strict=True))
        if not name.startswith("__index_level_")  # pandas' row index, where it has no name
    ]
    for column, _ in parsed:
        column.is_index, column.is_categorical = column.name in index, column.name in categorical
        if column.is_categorical and column.kind == "text":
            column.is_spelled = all(map(is_number, column.levels))
    return parsed


def _categorical(footer: pq.FileMetaData) -> set[str]:
    """The columns that were saved as categories. If those are numbers, only the writer's notes say so."""
    schema = footer.schema.to_arrow_schema()
    if written := (footer.metadata or {}).get(b"ARROW:schema"):
        schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(written)))
    of_pandas = (schema.pandas_metadata or {}).get("columns", [])
    names = {str(column["name"]) for column in of_pandas if column["pandas_type"] == "categorical"}
    return names | {field.name for field in schema if pa.types.is_dictionary(field.type)}


def _read(path: Path) -> pa.Table:
    with seekable(path) as file:
        return pq.ParquetFile(file).read()


def _footer(path: Path) -> pq.FileMetaData:
    with seekable(path) as file:
        return pq.read_metadata(file)


def _check_sizes(footers: list[pq.FileMetaData], path: Path) -> None:
    n_rows = n_values = n_bytes = 0
    for footer in footers:
        n_rows += footer.num_rows
        check_limit("rows", n_rows, path)
        for group in map(footer.row_group, range(footer.num_row_groups)):
            n_values += sum(group.column(j).num_values for j in range(group.num_columns))
            n_bytes += group.total_byte_size
            check_limit("stored values", n_values, path)
            check_limit("unpacked bytes", n_bytes, path)


def _is_numeric(kind: pa.DataType) -> bool:
    return any(is_kind(kind) for is_kind in _NUMERIC)


def _is_long(cells: pa.ChunkedArray) -> bool:
    return pa.types.is_integer(cells.type) and loses_digits(cells.to_numpy())


def _column(name: str, cells: pa.ChunkedArray, is_id: bool) -> tuple[Column, np.ndarray]:
    if _is_numeric(cells.type) and not is_id:
        return Column(name), cells.cast(pa.float64(), safe=False).to_numpy()
    if any(is_kind(cells.type) for is_kind in _LISTS) and _is_numeric(cells.type.value_type):
        vectors = [v if v is None or v.dtype != object else v.astype(float) for v in cells.to_numpy()]
        if any(vector is not None and len(vector) for vector in vectors):
            return vector_column(name, vectors)
    if pa.types.is_map(cells.type):
        return text_column(
            name, [None if pairs is None else repr(dict(pairs)) for pairs in cells.to_pylist()]
        )
    return text_column(name, list(map(cell_text, cells.to_pylist())))


def _partitions(
    path: Path, files: list[Path], counts: list[int], names: list[str], options: Options
) -> Iterator[tuple[Column, np.ndarray]]:
    """The columns that a partitioned folder keeps in its subfolders' names, such as year=2020."""
    folders = [file.relative_to(path).parts[:-1] for file in files]
    keys = [dict(unquote(part).partition("=")[::2] for part in parts if "=" in part) for parts in folders]
    for name in dict.fromkeys(name for key in keys for name in key if name not in names):
        if isinstance(options.labels, int) and not matching([name], (*options.drop, options.groups or "")):
            raise InputError(
                f"{path} is partitioned by {name!r}, which has lost its place among the columns. Give "
                "dataset.labels as names, not as a count."
            )
        cells = [key.get(name, "").replace("__HIVE_DEFAULT_PARTITION__", "") for key in keys]
        values = numbers(cells, ".", options.missing)
        column, values = text_column(name, cells) if values is None else (Column(name), values)
        if column.kind == "numeric" and matching([name], options.nominal):
            column, values = spelled_column(name, cells, values)
        yield column, np.repeat(values, counts)
