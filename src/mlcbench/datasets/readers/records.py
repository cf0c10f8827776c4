"""JSON: one object on each line, or one array of objects."""

import json
import math
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.names import matching
from mlcbench.datasets.options import Options
from mlcbench.datasets.readers.grid import numbers, read_as_text
from mlcbench.datasets.sheet import Column, Sheet, cell_text, spelled_column, text_column, vector_column
from mlcbench.datasets.sizes import line_starts, rows_among
from mlcbench.datasets.text import quoted, read_text, text_lines
from mlcbench.errors import InputError


def read_records(path: Path, options: Options) -> Sheet:
    """A key is a column, a nested object's keys are the columns `cats.moss`, and an absent key is missing."""
    starts = line_starts(path)
    is_array = next(filter(None, map(str.strip, text_lines(path, options.encoding))), "").startswith("[")
    least_rows = 0 if is_array else rows_among(starts)
    check_limit("rows", least_rows, path)
    unit = "record" if is_array else "line"
    cells: dict[str, list[Any]] = {}
    lines: list[int] = []
    for line, record in _records(path, options.encoding, is_array):
        if not isinstance(record, dict):
            raise InputError(
                f"{path}, {unit} {line}: {quoted(json.dumps(record))} is not an object. Write each row as "
                '{"name": value, ...}.'
            )
        for name, value in _flattened(record):
            column = cells.setdefault(name, [])
            if len(column) > len(lines):
                raise InputError(f"{path}, {unit} {line}: two keys are called {quoted(name)}. Rename one.")
            column += [*[None] * (len(lines) - len(column)), value]
        lines.append(line)
        check_limit("cells", max(len(lines), least_rows) * len(cells), path)
    # An object that is null in one row has left a column under its own name.
    parents = {name[:end] for name in cells for end, mark in enumerate(name) if mark == "."}
    names = [name for name in cells if name not in parents or any(c is not None for c in cells[name])]
    as_text, nominal = read_as_text(names, options), set(matching(names, options.nominal))
    parsed = [
        _column(
            name, cells[name] + [None] * (len(lines) - len(cells[name])), j in as_text, j in nominal, options
        )
        for j, name in enumerate(names)
    ]
    values = np.array([values for _, values in parsed]).T.reshape(len(lines), len(parsed))
    table = Sheet([column for column, _ in parsed], values, np.array(lines), [(path, len(lines))], unit=unit)
    table.refuse_infinity()
    return table


def _records(path: Path, encoding: str, is_array: bool) -> Iterator[tuple[int, Any]]:
    line, text = 0, ""
    try:
        if is_array:
            yield from enumerate(json.loads(text := read_text(path, encoding)), 1)
            return
        for line, text in enumerate(text_lines(path, encoding), 1):
            if text.strip():
                yield line, json.loads(text)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        start = max(getattr(error, "pos", 0) - 30, 0)
        raise InputError(
            f"{path}, line {line or getattr(error, 'lineno', 1)}: {getattr(error, 'msg', error)}, in "
            f"{quoted(text[start:].strip())}. Write one JSON object on each line, or one array of objects."
        ) from None


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, None if isinstance(value, float) and math.isnan(value) else value


def _column(
    name: str, cells: list[Any], as_text: bool, is_nominal: bool, options: Options
) -> tuple[Column, np.ndarray]:
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {list} and _are_numbers(items := set(map(type, chain.from_iterable(filter(None, cells))))):
        dtype = items.pop() if len(items) == 1 else float
        try:
            return vector_column(name, [None if cell is None else np.array(cell, dtype) for cell in cells])
        except OverflowError:
            as_text = True
    if not as_text and list not in kinds:
        # Exports from spreadsheets have numbers in quotes, and "" for a missing one.
        values = numbers(_texts(cells), options.decimal or ".", options.missing)
        if values is not None and is_nominal and str in kinds:
            return spelled_column(name, _texts(cells), values)
        if values is not None:
            return Column(name), values
    return text_column(name, list(map(cell_text, cells)))


def _texts(cells: list[Any]) -> list[str]:
    return [str(int(c) if isinstance(c, bool) else "" if c is None else c).strip() for c in cells]


def _are_numbers(kinds: set[type]) -> bool:
    return bool(kinds - {type(None)}) and kinds <= {int, float, bool, type(None)}
