"""Code the rows of a new file as a dataset's own were coded."""

import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.datasets.dataset import Dataset, Matrix, canonical
from mlcbench.datasets.features import indicators
from mlcbench.datasets.formats import USER_FORMATS, format_of, read_table
from mlcbench.datasets.labels import spelling, truth
from mlcbench.datasets.options import Options, parse_options
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.text import is_number, listed, number, quoted
from mlcbench.errors import InputError


def read_new_rows(path: Path, data: Dataset, config: dict[str, Any]) -> Matrix:
    """The file's rows as `data`'s features. Columns match by name, and others are not read.

    `config` is the dataset's: its encoding, delimiter and marks for missing values hold for this file too.
    """
    if not path.is_file():
        raise InputError(f"There is no file {path.absolute()}.")
    options = parse_options(config)
    with suppress(InputError):  # the file's own suffix comes before the dataset's format
        options = replace(options, format=format_of(path, Options()))
    if options.format not in USER_FORMATS:
        options = replace(options, format=None)
    table = read_table([path], options, keep_empty_rows=True)
    table.blank_out([number(mark) for mark in options.missing if is_number(mark)])

    # Each feature's column, and its place among the features that the column becomes.
    origins = {
        name: (column, k)
        for column, levels in data.categories.items()
        for k, name in enumerate(indicators(column, levels, np.zeros(0, int))[1])
    }
    sources = [origins.get(name, (name, 0)) for name in data.feature_names]
    columns, position = dict.fromkeys(column for column, _ in sources), _positions(table)
    # LIBSVM leaves out the features that are zero.
    if (absent := [c for c in columns if c not in position]) and format_of(path, options) != "libsvm":
        raise InputError(f"{path} lacks {len(absent)} column(s) of {data.name}: {listed(absent)}. Add them.")
    blocks = {
        column: sparse.csc_array(
            _coded(table, position[column], data.categories.get(column), options)
            if column in position
            else (len(table.lines), max(len(data.categories.get(column, ())), 1))
        )
        for column in columns
    }
    starts = dict(zip(blocks, np.cumsum([0, *(block.shape[1] for block in blocks.values())]), strict=False))
    X = canonical(sparse.hstack(list(blocks.values()), format="csc")[:, [starts[c] + k for c, k in sources]])
    return X if sparse.issparse(data.X) else X.toarray()


def _positions(table: Sheet) -> dict[str, int]:
    return {name: j for j, name in enumerate(table.names) if table.columns[j].kind != "bag"}


def _coded(table: Sheet, j: int, known: list[str] | None, options: Options) -> Any:
    if known is None and table.columns[j].kind == "numeric":
        return table.column(j)[:, None]
    levels, codes = table.as_levels(j)
    used = [code for code in np.unique(codes[codes >= 0]) if levels[code].lower() not in options.missing]
    if known is None:
        values = np.full(len(levels) + 1, np.nan)
        for code in used:
            value = number(levels[code]) if is_number(levels[code]) else truth(levels[code])
            if value is None:
                raise InputError(
                    f"{table.where(int(np.argmax(codes == code)), j)}: {quoted(levels[code])} is not a "
                    "number, as this column's training values are. Correct it, or list it in dataset.missing."
                )
            values[code] = value
        return values[codes, None]
    recoded = np.full(len(levels) + 1, -1)
    recoded[used] = _among(known, [levels[code] for code in used])
    if unseen := [levels[code] for code in used if recoded[code] == len(known)]:
        meaning = "none of the known categories" if len(known) > 2 else "a missing value"
        column = f"{table.path}, column {quoted(table.columns[j].name)}"
        warnings.warn(
            f"{column}: the training rows have no {listed(unseen)}; read as {meaning}.", stacklevel=1
        )
    return indicators(table.columns[j].name, known, recoded[codes])[0]


def _among(known: list[str], levels: list[str]) -> list[int]:
    """Each level's position, or `len(known)`. Two files may write one value differently, as 1 and 1.0."""
    is_yes_no = len(known) == 2 and set(map(truth, known)) == {0, 1}

    def meaning(level: str) -> object:
        return truth(level) if is_yes_no else number(level) if is_number(level) else spelling(level)

    exact = {level: code for code, level in enumerate(known)}
    alike = {meaning(level): code for code, level in enumerate(known)}
    return [exact.get(level, alike.get(meaning(level), len(known))) for level in levels]
