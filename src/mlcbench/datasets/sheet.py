"""What every reader returns: typed columns, before labels are told from features."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy import sparse

from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.missing import missing_numbers
from mlcbench.datasets.names import locate
from mlcbench.datasets.text import is_number, listed, number, quoted
from mlcbench.errors import InputError

LIST_SEPARATOR = "\x1f"  # ends each item of a cell that was a list in its file


@dataclass(slots=True)
class Column:
    """A numeric column holds its values; the other kinds hold positions in `levels`.

    The levels of a nominal column are declared by the file, those of a text column are whatever
    occurs, those of a vector column are arrays of numbers, and those of a bag column are
    (instances, features) arrays.
    """

    name: str
    kind: Literal["numeric", "nominal", "text", "vector", "bag"] = "numeric"
    levels: list[Any] = field(default_factory=list)
    parts: Sequence[str] = ()  # a bag's features, or the entries of a class hierarchy
    is_index: bool = False  # it names the rows, and is no feature
    is_string: bool = False  # the file declares it to be text, even if it holds digits
    is_categorical: bool = False  # the file declares its values to be categories, even if they are numbers
    is_spelled: bool = False  # its levels are numbers that name categories, as the file writes them


@dataclass
class Sheet:
    columns: list[Column]
    values: Any  # float64 ndarray or csc_array; NaN is a missing value
    lines: np.ndarray  # where each row stands in its file
    sources: list[tuple[Path, int]]  # the files, each with its number of rows
    declared_labels: int | None = None  # the file's own count of label columns; negative: from the end
    declared_text: tuple[str, ...] = ()  # the columns that are free text in every file of its format
    unit: str = "line"
    train_rows: int | None = None  # the size of the training part, if the file states one
    padding: int = 0  # how many of the last rows are empty
    notes: list[str] = field(default_factory=list)  # what the user should know of how the file was read

    @classmethod
    def of_rows(cls, path: Path, columns: list[Column], values: Any) -> "Sheet":
        """For a format that has no lines."""
        table = cls(columns, values, np.arange(values.shape[0]) + 1, [(path, values.shape[0])], unit="row")
        table.refuse_infinity()
        return table

    @classmethod
    def of_columns(cls, path: Path, parsed: Sequence[tuple[Column, np.ndarray]]) -> "Sheet":
        """The same, from each column with its values."""
        values = np.array([values for _, values in parsed]).T if parsed else np.empty((0, 0))
        return cls.of_rows(path, [column for column, _ in parsed], values)

    def __post_init__(self) -> None:
        if not len(self.lines):
            raise InputError(f"{self.path} has no data rows. Check that it is the right file, and complete.")
        check_limit("rows", len(self.lines), self.path)
        check_limit("columns", len(self.columns), self.path)
        if repeated := [name for name, count in Counter(self.names).items() if count > 1]:
            raise InputError(f"{self.path}: several columns are called {listed(repeated)}. Rename them.")

    @property
    def path(self) -> Path:
        return self.sources[0][0]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, j: int) -> np.ndarray:
        return dense_column(self.values, j)

    def codes(self, j: int) -> np.ndarray:
        """Each row's position among the levels of a column that is not numeric, -1 where missing."""
        return np.nan_to_num(self.column(j), nan=-1).astype(int)

    def as_levels(self, j: int) -> tuple[list[str], np.ndarray]:
        """Any column but a bag as levels and each row's position among them, -1 where missing."""
        column, values = self.columns[j], self.column(j)
        if column.kind == "vector":
            column, codes = text_column(column.name, [cell_text(v.tolist()) for v in column.levels])
            return column.levels, np.r_[codes, -1].astype(int)[self.codes(j)]
        if column.kind != "numeric":
            return column.levels, self.codes(j)
        known, codes = ~np.isnan(values), np.full(len(values), -1)
        distinct, codes[known] = np.unique(values[known], return_inverse=True)
        return [repr(value + 0.0).removesuffix(".0") for value in distinct.tolist()], codes

    def take(self, rows: np.ndarray) -> "Sheet":
        """Some of the rows; those of a test file must stay last."""
        if np.array_equal(rows, np.arange(len(self.lines))):
            return self
        paths, counts = zip(*self.sources, strict=True)
        kept = np.bincount(np.repeat(range(len(paths)), counts)[rows], minlength=len(paths)).tolist()
        sources = list(zip(paths, kept, strict=True))
        return replace(self, values=self.values[rows], lines=self.lines[rows], sources=sources)

    def refuse_infinity(self) -> None:
        if np.isinf(self.values.data if sparse.issparse(self.values) else self.values).any():
            j = next(j for j in range(len(self.columns)) if np.isinf(self.column(j)).any())
            row = int(np.isinf(self.column(j)).argmax())
            raise InputError(f"{self.where(row, j)}: the value is infinite. Make it finite or missing.")

    def blank_out(self, missing: Sequence[str]) -> None:
        """Make the numbers that stand for a missing value, such as -999, NaN in the numeric columns."""
        if not (marks := missing_numbers(tuple(missing))):
            return
        cells, numeric = self.values, np.array([column.kind == "numeric" for column in self.columns])
        if sparse.issparse(cells):
            if 0 in marks:
                raise InputError(f"{self.path} is sparse, so 0 cannot be in dataset.missing. Remove it.")
            cells, numeric = cells.data, np.repeat(numeric, np.diff(cells.indptr))
        cells[np.isin(cells, marks) & numeric] = np.nan

    def where(self, row: int, j: int) -> str:
        """File, line and column of a cell, to start a message."""
        ends = np.cumsum([count for _, count in self.sources])
        path = self.sources[np.searchsorted(ends, row, side="right")][0]
        return f"{path}, {self.unit} {self.lines[row]}, column {quoted(self.columns[j].name)}"


def dense_column(values: Any, j: int) -> np.ndarray:
    """Of an ndarray or a csc_array."""
    if not sparse.issparse(values):
        return values[:, j]
    span = slice(*values.indptr[j : j + 2])
    column = np.zeros(values.shape[0])
    column[values.indices[span]] = values.data[span]
    return column


def text_column(name: str, cells: Sequence[str | None]) -> tuple[Column, np.ndarray]:
    levels = sorted({cell for cell in cells if cell is not None})
    position: dict[str | None, int] = {level: code for code, level in enumerate(levels)}
    return Column(name, "text", levels), np.array([position.get(cell, np.nan) for cell in cells], float)


def spelled_column(name: str, cells: Sequence[str], values: np.ndarray) -> tuple[Column, np.ndarray]:
    """Categories that look like the numbers `values`. The sections 1.1 and 1.10 are two, 7 and 7.0 one."""
    spellings = {cell: _plain(cell) for cell in set(cells)}
    known = ~np.isnan(values)
    column, codes = text_column(
        name, [spellings[c] if k else None for c, k in zip(cells, known, strict=True)]
    )
    return replace(column, is_spelled=True), codes


def _plain(cell: str) -> str:
    """A number with ordinary digits and signs, and without a final .0."""
    text = unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-").removeprefix("+")
    return re.sub(r"(?<=\d)\.0*$", "", text)


def vector_column(name: str, cells: Sequence[np.ndarray | None]) -> tuple[Column, np.ndarray]:
    known = np.array([cell is not None for cell in cells])
    levels = [cell for cell in cells if cell is not None]
    return Column(name, "vector", levels), np.where(known, known.cumsum() - 1, np.nan)


def loses_digits(values: np.ndarray) -> bool:
    """Whether any is so large that a float cannot tell it from the next whole number."""
    return bool((np.abs(values.astype(float)) >= 2**53).any())


def cell_text(cell: object) -> str | None:
    """A typed cell as the level of a text column."""
    if isinstance(cell, list):
        return "".join(f"{item}{LIST_SEPARATOR}" for item in cell if item is not None and item == item)
    return None if cell is None else str(cell).strip()


def stack(train: Sheet, test: Sheet) -> Sheet:
    """The rows of two files with the same columns, matched by name, and their levels by text."""
    position = locate(test.names, train.names)
    order = [position[name] for name in train.names if name in position]
    unmatched = set(train.names).difference(position) | set(test.names) - {
        *map(test.names.__getitem__, order)
    }
    if odd := sorted(unmatched):
        raise InputError(f"{train.path} and {test.path} need the same columns; only one has {listed(odd)}.")
    test = replace(test, columns=[test.columns[j] for j in order], values=test.values[:, order])
    if sparse.issparse(train.values) or sparse.issparse(test.values):
        values = sparse.vstack([sparse.csc_array(train.values), sparse.csc_array(test.values)], format="csc")
    else:
        values = np.vstack([train.values, test.values])
    columns, recoded = list(train.columns), {}
    for j, (first, second) in enumerate(zip(train.columns, test.columns, strict=True)):
        if {"bag", "vector"} & {first.kind, second.kind} or first != replace(second, name=first.name):
            columns[j], recoded[j] = _merged(train, test, j)
    if recoded:
        kept = [j for j in range(len(columns)) if j not in recoded]
        values = interleave(values, kept, {j: codes[:, None] for j, codes in recoded.items()})
    lines, sources = np.r_[train.lines, test.lines], train.sources + test.sources
    notes = train.notes + test.notes
    return replace(train, columns=columns, values=values, lines=lines, sources=sources, notes=notes)


def _merged(train: Sheet, test: Sheet, j: int) -> tuple[Column, np.ndarray]:
    first, second = train.columns[j], test.columns[j]
    if "bag" in (first.kind, second.kind) or first.kind == second.kind == "vector":
        if (first.kind, first.parts) != (second.kind, second.parts):
            raise InputError(f"{test.where(0, j)}: declare this attribute as {train.path} does.")
        codes = np.r_[train.column(j), test.column(j) + len(first.levels)]
        return replace(first, levels=first.levels + second.levels), codes
    (levels, codes), (test_levels, test_codes) = train.as_levels(j), test.as_levels(j)
    if first.kind == "numeric":
        levels = _spelled_as(levels, test_levels)
    elif second.kind == "numeric":
        test_levels = _spelled_as(test_levels, levels)
    elif first.is_spelled or second.is_spelled:
        test_levels = padded_as(test_levels, levels)
    position = {level: code for code, level in enumerate(dict.fromkeys([*levels, *test_levels]))}
    codes = np.r_[codes, np.array([*map(position.get, test_levels), -1])[test_codes]]
    is_nominal = first.kind == second.kind == "nominal"
    parts = list(dict.fromkeys([*first.parts, *second.parts]))
    column = replace(first, kind="nominal" if is_nominal else "text", levels=[*position], parts=parts)
    column.is_spelled = all(part.is_spelled or part.kind == "numeric" for part in (first, second))
    return column, np.where(codes < 0, np.nan, codes)


def _spelled_as(numbers: list[str], texts: list[str]) -> list[str]:
    """The code 01 is read as 1 in a file that has only digits, and stays 01 in one that also has A."""
    written = {number(text): text for text in texts if is_number(text)}
    exact = set(texts)
    return [level if level in exact else written.get(number(level), level) for level in numbers]


def padded_as(levels: list[str], known: list[str]) -> list[str]:
    """The levels, with 1 as 01 if only that is known. A spreadsheet strips the zeros that pad a code."""
    exact = set(levels)
    padded: dict[str, list[str]] = {}
    for level in filter(str.isdecimal, known):
        padded.setdefault(level.lstrip("0"), []).append(level)
    fits = [padded.get(level.lstrip("0"), []) if level.isdecimal() else [] for level in levels]
    return [
        found[0] if len(found) == 1 and found[0] not in exact else level
        for level, found in zip(levels, fits, strict=True)
    ]


def interleave(values: Any, kept: list[int], blocks: dict[int, Any]) -> Any:
    """The `kept` columns of `values`, with each block at the place of the column that is its key."""
    pieces = [values[:, kept], *blocks.values()]
    places = np.repeat([*kept, *blocks], [1] * len(kept) + [block.shape[1] for block in blocks.values()])
    order = np.argsort(places, kind="stable")
    if sparse.issparse(values):
        joined = sparse.hstack([sparse.csc_array(piece) for piece in pieces], format="csc")
    else:
        joined = np.hstack([piece.toarray() if sparse.issparse(piece) else piece for piece in pieces])
    return joined[:, order] if blocks else joined
