"""What every reader returns: typed columns, before labels are told from features."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy import sparse

from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.text import listed, quoted
from mlcbench.errors import InputError


@dataclass(slots=True)
class Column:
    """A numeric column holds its values; the other kinds hold positions in `levels`.

    The levels of a nominal column are declared by the file, those of a text column are whatever
    occurs, and those of a bag column are (instances, features) arrays.
    """

    name: str
    kind: Literal["numeric", "nominal", "text", "bag"] = "numeric"
    levels: list[Any] = field(default_factory=list)
    parts: Sequence[str] = ()  # a bag's features, or the entries of a class hierarchy


@dataclass
class Sheet:
    columns: list[Column]
    values: Any  # float64 ndarray or csc_array; NaN is a missing value
    lines: np.ndarray  # where each row stands in its file
    sources: list[tuple[Path, int]]  # the files, each with its number of rows
    declared_labels: int | None = None  # the file's own count of label columns; negative: from the end
    unit: str = "line"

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
        if not sparse.issparse(self.values):
            return self.values[:, j]
        span = slice(*self.values.indptr[j : j + 2])
        values = np.zeros(len(self.lines))
        values[self.values.indices[span]] = self.values.data[span]
        return values

    def as_levels(self, j: int) -> tuple[list[str], np.ndarray]:
        """Any column but a bag as levels and each row's position among them, -1 where missing."""
        values = self.column(j)
        known = ~np.isnan(values)
        codes = np.full(len(values), -1)
        if self.columns[j].kind != "numeric":
            codes[known] = values[known]
            return self.columns[j].levels, codes
        distinct, codes[known] = np.unique(values[known], return_inverse=True)
        return [repr(value + 0.0).removesuffix(".0") for value in distinct.tolist()], codes

    def blank_out(self, marks: list[float]) -> None:
        """Make the numbers that stand for a missing value, such as -999, NaN in the numeric columns."""
        if not marks:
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


def text_column(name: str, cells: Sequence[str | None]) -> tuple[Column, np.ndarray]:
    levels = sorted({cell for cell in cells if cell is not None})
    position: dict[str | None, int] = {level: code for code, level in enumerate(levels)}
    return Column(name, "text", levels), np.array([position.get(cell, np.nan) for cell in cells], float)


def select(names: Sequence[str], patterns: Iterable[str], option: str, where: object) -> list[int]:
    """Positions, in file order, of the names given in full or by a glob. Each pattern must match."""
    position = {name: j for j, name in enumerate(names)}
    chosen = set()
    for pattern in patterns:
        if pattern in position:
            chosen.add(position[pattern])
        elif matches := [j for j, name in enumerate(names) if fnmatchcase(name, pattern)]:
            chosen.update(matches)
        else:
            near = [name for name in names if name.casefold() == pattern.casefold()]
            hint = f"Did you mean {listed(near)}?" if near else f"The names are {listed(names, 12)}."
            raise InputError(f"{where}: {option} has {quoted(pattern)}, which matches no name. {hint}")
    return sorted(chosen)


def stack(train: Sheet, test: Sheet) -> Sheet:
    """The rows of two files with the same columns, matched by name, and their levels by text."""
    if odd := sorted(set(train.names) ^ set(test.names)):
        raise InputError(f"{train.path} and {test.path} need the same columns; only one has {listed(odd)}.")
    order = np.argsort(test.names)[np.argsort(np.argsort(train.names))]
    test = replace(test, columns=[test.columns[j] for j in order], values=test.values[:, order])
    if sparse.issparse(train.values) or sparse.issparse(test.values):
        values = sparse.vstack([sparse.csc_array(train.values), sparse.csc_array(test.values)], format="csc")
    else:
        values = np.vstack([train.values, test.values])
    columns, recoded = list(train.columns), {}
    for j, (first, second) in enumerate(zip(train.columns, test.columns, strict=True)):
        if "bag" in (first.kind, second.kind) or first != second:
            columns[j], recoded[j] = _merged(train, test, j)
    if recoded:
        kept = [j for j in range(len(columns)) if j not in recoded]
        values = interleave(values, kept, {j: codes[:, None] for j, codes in recoded.items()})
    lines = np.r_[train.lines, test.lines]
    return replace(train, columns=columns, values=values, lines=lines, sources=train.sources + test.sources)


def _merged(train: Sheet, test: Sheet, j: int) -> tuple[Column, np.ndarray]:
    first, second = train.columns[j], test.columns[j]
    if "bag" in (first.kind, second.kind):
        if (first.kind, first.parts) != (second.kind, second.parts):
            raise InputError(f"{test.where(0, j)}: declare this attribute as {train.path} does.")
        codes = np.r_[train.column(j), test.column(j) + len(first.levels)]
        return replace(first, levels=first.levels + second.levels), codes
    (levels, codes), (test_levels, test_codes) = train.as_levels(j), test.as_levels(j)
    position = {level: code for code, level in enumerate(dict.fromkeys([*levels, *test_levels]))}
    codes = np.r_[codes, np.array([*map(position.get, test_levels), -1])[test_codes]]
    column = Column(first.name, "nominal" if first.kind == second.kind == "nominal" else "text", [*position])
    return column, np.where(codes < 0, np.nan, codes)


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
