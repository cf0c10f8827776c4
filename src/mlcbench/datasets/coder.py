"""Code the rows of a new file as a dataset's own were coded."""

import re
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.datasets.binary import truth
from mlcbench.datasets.dataset import Dataset, canonical
from mlcbench.datasets.features import indicators
from mlcbench.datasets.formats import ARRAY_FORMATS, for_another_file, format_of, read_table
from mlcbench.datasets.missing import is_missing
from mlcbench.datasets.names import locate, spelling
from mlcbench.datasets.options import Options, parse_options
from mlcbench.datasets.readers.grid import may_be_thousands
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.terms import count_terms, texts_of
from mlcbench.datasets.text import is_number, listed, number, quoted
from mlcbench.datasets.text_features import vocabulary_of
from mlcbench.datasets.vectors import read_vectors, vector_names
from mlcbench.errors import InputError


def read_new_rows(path: Path, data: Dataset, config: dict[str, Any]) -> Dataset:
    """The file's rows with `data`'s features. Columns match by name, and others are not read.

    `config` is the dataset's: its encoding, delimiter and marks for missing values hold for this file too.
    """
    if not path.exists():
        raise InputError(f"There is no file {path.absolute()}.")
    options, n_columns = (
        options_for(data, for_another_file(path, parse_options(config))),
        len(columns_of(data)) + len(data.text),
    )
    table = read_table([path], options, by_position=True, lone=n_columns == 1)
    if len(table.columns) == 1:  # empty lines at the end
        table = table.take(np.arange(len(table.lines) - table.padding))
    for note in table.notes:
        warnings.warn(f"{path}: {note}", stacklevel=1)
    rows, width = code_rows(table, data, options), len(table.columns) - abs(table.declared_labels or 0)
    if format_of(path, options) in ARRAY_FORMATS and width > n_columns:
        warnings.warn(f"{path} has {width} columns, and {data.name} uses {n_columns} of them.", stacklevel=1)
    return rows


def options_for(data: Dataset, options: Options) -> Options:
    """Those that read further rows with the kinds of column that `data` has."""
    # A code such as 01 stays text, even if the new rows happen to hold only digits.
    coded = [column for column, levels in data.categories.items() if not all(map(is_number, levels))]
    return replace(options, text=(*data.text, *coded), nominal=tuple(data.categories), arrays=(), labels=None)


def _features_by_column(data: Dataset) -> dict[str, list[str]]:
    """The features that each column of categories or of vectors becomes."""
    becomes = {c: indicators(c, levels, np.zeros(0, int))[1] for c, levels in data.categories.items()}
    return becomes | {column: vector_names(column, size) for column, size in data.vectors.items()}


def _sources(data: Dataset) -> list[tuple[str, int]]:
    """For each feature that is no word: its column, and its place among the features of that column."""
    origins = {
        n: (column, k) for column, names in _features_by_column(data).items() for k, n in enumerate(names)
    }
    n_coded = data.term_counts.start if isinstance(data.term_counts, range) else len(data.feature_names)
    return [origins.get(name, (name, 0)) for name in data.feature_names[:n_coded]]


def columns_of(data: Dataset) -> list[str]:
    """The columns that its features come from, apart from those of free text."""
    return list(dict.fromkeys(column for column, _ in _sources(data)))


def code_rows(table: Sheet, data: Dataset, options: Options) -> Dataset:
    """The table's rows with the features of `data`, and no label."""
    if twice := [name for name, count in Counter(data.feature_names).items() if count > 1]:
        raise InputError(f"{data.name} has two features called {quoted(twice[0])}. Rename that column.")
    becomes, sources, columns = _features_by_column(data), _sources(data), columns_of(data)
    table.blank_out(options.missing)
    position = _positions(table, options, [*columns, *data.text], data.name)
    blocks = [
        sparse.csc_array(
            (len(table.lines), len(becomes.get(column, [column])))
            if column not in position
            else _vectors(table, position[column], data.vectors[column], options)
            if column in data.vectors
            else _coded(table, position[column], data.categories.get(column), options)
        )
        for column in columns
    ]
    starts = dict(zip(columns, np.cumsum([0, *(block.shape[1] for block in blocks)]), strict=False))
    parts = [sparse.hstack(blocks, format="csc")[:, [starts[c] + k for c, k in sources]]] if blocks else []
    texts = texts_of(table, [position[column] for column in data.text], options.missing)
    if data.text:
        parts.append(count_terms(texts, vocabulary=vocabulary_of(data))[0])
    X = canonical(sparse.hstack(parts))
    X, Y = X if sparse.issparse(data.X) else X.toarray(), np.zeros((X.shape[0], 0), np.int8)
    of_other_rows: dict[str, Any] = dict.fromkeys(("groups", "times", "test_rows", "source_rows", "lines"))
    return replace(data, X=X, Y=Y, texts=texts, **of_other_rows)


def _positions(table: Sheet, options: Options, columns: list[str], dataset: str) -> dict[str, int]:
    position = {c: j for c, j in locate(table.names, columns).items() if table.columns[j].kind != "bag"}
    absent = [column for column in columns if column not in position]
    if format_of(table.path, options) == "libsvm":  # it leaves out the features that are zero
        absent = [column for column in absent if not re.fullmatch(r"f\d+", column)]
    if absent:
        raise InputError(
            f"{table.path} lacks {len(absent)} column(s) of {dataset}: {listed(absent)}. Add them."
        )
    return position


def _vectors(table: Sheet, j: int, size: int, options: Options) -> np.ndarray:
    values = read_vectors(table, j, options.missing)
    if values is None or values.shape[1] != size:
        raise InputError(f"{table.where(0, j)}: give lists of {size} numbers, as the training rows have.")
    return values


def _coded(table: Sheet, j: int, known: list[str] | None, options: Options) -> Any:
    if known is None and table.columns[j].kind == "numeric":
        return table.column(j)[:, None]
    levels, codes = table.as_levels(j)
    absent = {level for level in levels if is_missing(level, options.missing)}.difference(known or [])
    used = [code for code in np.unique(codes[codes >= 0]) if levels[code] not in absent]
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
        # In these formats a column of numbers is text only if the decimal mark is a comma.
        if format_of(table.path, options) in ("csv", "tsv") and (doubtful := may_be_thousands(levels)):
            raise InputError(
                f"{table.where(int(np.argmax(codes == levels.index(doubtful[0]))), j)}: "
                f"{quoted(doubtful[0])} may have a thousands separator, as the decimal mark is a comma. "
                "Save numbers without grouping."
            )
        return values[codes, None]
    recoded = np.full(len(levels) + 1, -1)
    recoded[used] = _among(known, [levels[code] for code in used], table.columns[j].kind == "numeric")
    if unseen := [levels[code] for code in used if recoded[code] == len(known)]:
        meaning = "none of the known categories" if len(known) > 2 else "a missing value"
        column = f"{table.path}, column {quoted(table.columns[j].name)}"
        warnings.warn(
            f"{column}: the training rows have no {listed(unseen)}; read as {meaning}.", stacklevel=1
        )
    return indicators(table.columns[j].name, known, recoded[codes])[0]


def _among(known: list[str], levels: list[str], are_numbers: bool) -> list[int]:
    """Each level's position, or `len(known)`. Two files may write one value differently, as 1 and 1.0.

    1.1 is not 1.10, unless the new file holds typed numbers, which have no spelling.
    """
    is_yes_no = len(known) == 2 and set(map(truth, known)) == {0, 1}

    def meaning(level: str) -> object:
        if is_yes_no:
            return truth(level)
        if is_number(level) and (are_numbers or number(level).is_integer()):
            return number(level)
        return spelling(level)

    exact = {level: code for code, level in enumerate(known)}
    alike = {meaning(level): code for code, level in enumerate(known)}
    return [exact.get(level, alike.get(meaning(level), len(known))) for level in levels]
