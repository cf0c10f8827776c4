"""The ARFF reader: dense, sparse and relational."""

import math
import operator
import re
import unicodedata
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.readers import arff_syntax as syntax
from mlcbench.datasets.readers.arff_syntax import Malformed
from mlcbench.datasets.sheet import Column, Sheet
from mlcbench.datasets.sizes import line_starts, rows_among
from mlcbench.datasets.text import listed, number, quoted, text_lines
from mlcbench.errors import InputError

_MEKA_LABELS = re.compile(r"(?<![^\s:'\"])-[Cc]\s+(-?\d{1,9})(?![\d.])")
_MEKA_SPLIT = re.compile(r"\s-split-number\s+(\d{1,9})(?![\d.])")
# WEKA appends its filters to the relation name. After these, a -C before them is out of date.
_REARRANGED = re.compile(r"weka\.filters\.\S*\.(Reorder|Remove)\b")
# A split by position means nothing once a filter has changed the rows, or if MEKA is to shuffle them.
_SHUFFLED = re.compile(r"weka\.filters\.\w+\.instance\.(?!NonSparseToSparse|SparseToNonSparse)|\s-R['\"\s]")


def read_arff(path: Path, encoding: str = "utf-8-sig") -> Sheet:
    """Read an ARFF file. The values are sparse if any of its rows is.

    As in WEKA, a nominal value that a sparse row leaves out is the first one declared.
    """
    starts = line_starts(path)
    n_rows = rows_among(starts, "%@")
    check_limit("rows", n_rows, path)
    check_limit("columns", starts[ord("@")] - 2, path)
    lines = _Lines(text_lines(path, encoding))
    try:
        columns, relation = _header(lines, path)
        check_limit("stored values", (n_rows - starts[ord("{")]) * len(columns), path)
        values, numbers = _data(lines, columns, path)
    except Malformed as error:
        raise InputError(f"{path}, line {lines.number}: {error}. The line is {quoted(lines.text)}") from None
    table = Sheet(columns, values, numbers, [(path, len(numbers))])
    meka = relation.split("-weka.filters.")[0]  # a filter can have a -C of its own
    if (found := _MEKA_LABELS.search(meka)) and not _REARRANGED.search(relation):
        table.declared_labels = int(found.group(1))
    if (found := _MEKA_SPLIT.search(meka)) and _SHUFFLED.search(relation):
        table.notes.append("its -split-number is not used, as its relation name says that rows are moved.")
    elif found:
        table.train_rows = int(found.group(1))
    return table


class _Lines(Iterator[str]):
    """The lines that are neither blank nor comments. Remembers the last one, for messages."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._numbered = enumerate(map(str.strip, lines), 1)
        self.number, self.text = 1, ""

    def __next__(self) -> str:
        for line, text in self._numbered:
            if text and text[0] != "%":
                self.number, self.text = line, text
                return text
        raise StopIteration


def _header(lines: _Lines, path: Path) -> tuple[list[Column], str]:
    """The attributes, and the line with the relation's name."""
    columns: list[Column] = []
    relation = ""
    for line in lines:
        match syntax.keyword(line):
            case "@relation":
                relation = line.split(" %")[0]
            case "@data":
                if not columns or len(syntax.tokens(syntax.without_comment(line))) > 1:
                    raise Malformed("@data must follow the attributes, on a line of its own")
                return columns, relation
            case _:
                columns.append(syntax.attribute(line, lines))
                check_limit("columns", len(columns), path)
    raise Malformed("the file ends before @data; check that it is a complete ARFF file")


def _data(lines: _Lines, columns: list[Column], path: Path) -> tuple[Any, np.ndarray]:
    decoder = _RowDecoder(columns)
    data, indices, ends, numbers = array("d"), array("i"), array("i", [0]), array("i")
    everything = array("i", range(len(columns)))
    is_sparse = False
    for line in lines:
        if line[0] == "{":
            if not is_sparse:  # until now the positions went without saying
                indices, is_sparse = everything * len(numbers), True
            positions, row = decoder.sparse(line)
            indices.extend(positions)
        else:
            row = decoder.dense(line)
            if is_sparse:
                indices.extend(everything)
        data.extend(row)
        ends.append(len(data))
        numbers.append(lines.number)
        check_limit("stored values", len(data), path)
    shape = len(numbers), len(columns)
    if not is_sparse:
        return np.asarray(data).reshape(shape), np.asarray(numbers)
    matrix = sparse.csr_array((np.asarray(data), np.asarray(indices), np.asarray(ends)), shape=shape)
    return matrix.tocsc(), np.asarray(numbers)


class _RowDecoder:
    """Turns lines into numbers.

    A line of plain numbers and declared values is split and converted by built-ins alone. Whatever
    they cannot vouch for goes through the tokeniser, which also words the errors.
    """

    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        self.codes: dict[int, dict[str, int]] = {}
        self.quick: list[Callable[[str], float]] = []
        for j, column in enumerate(columns):
            # Only levels that need no quotes: a bare ? is missing even where '?' is declared.
            bare = {v: code for code, v in enumerate(column.levels) if re.fullmatch(r"[\w.+-]+", v)}
            self.quick.append(float if column.kind == "numeric" else bare.__getitem__)
            if column.kind == "text":
                column.levels.append("")  # what a sparse row leaves out
            elif column.kind == "bag":
                column.levels.append(np.empty((0, len(column.parts))))
            if column.kind in ("nominal", "text"):
                self.codes[j] = {level: code for code, level in enumerate(column.levels)}

    def dense(self, line: str) -> list[float]:
        cells = line.split(",")
        if len(cells) == len(self.columns) and "_" not in line:
            try:
                row = list(map(operator.call, self.quick, map(str.strip, cells) if " " in line else cells))
                if math.isfinite(sum(row)):
                    return row
            except (ValueError, KeyError):
                pass
        try:
            return self._tokenised(line)
        except Malformed as error:
            if "%" in line:
                with suppress(Malformed):
                    return self._tokenised(syntax.without_comment(line))
            raise error from None

    def _tokenised(self, line: str) -> list[float]:
        found = syntax.tokens(line)
        values = syntax.fields(found)
        if found[-1:] == [","] and len(values) > len(self.columns):
            values.pop()
        return [self._value(j, value) for j, value in enumerate(_counted(values, len(self.columns)))]

    def sparse(self, line: str) -> tuple[list[int], list[float]]:
        words = line[1:-1].replace(",", " , ").split()  # index, value, comma, index, value
        if line[-1] == "}" and "_" not in line and len(words) == 3 * line.count(",") + 2:
            try:
                positions = list(map(int, words[::3]))
                row = list(map(operator.call, map(self.quick.__getitem__, positions), words[1::3]))
                if min(positions) >= 0 and len(set(positions)) == len(row) and math.isfinite(sum(row)):
                    return positions, row
            except (ValueError, LookupError):
                pass
        found = syntax.braced_fields(syntax.tokens(line))
        if len(found) % 2 or not all(re.fullmatch(r"[0-9]{1,9}", key or "") for key in found[::2]):
            raise Malformed("write a sparse row as {index value, index value}")
        positions = [int(key or "") for key in found[::2]]
        if len(set(positions)) < len(positions) or max(positions, default=0) >= len(self.columns):
            raise Malformed(f"give each index once, from 0 to {len(self.columns) - 1}")
        return positions, list(map(self._value, positions, found[1::2]))

    def _value(self, j: int, text: str | None) -> float:
        column = self.columns[j]
        if text is None or column.kind == "numeric":
            return _number(text, column.name)
        if column.kind == "bag":
            column.levels.append(_bag(text, column.parts))
            return len(column.levels) - 1
        if text not in self.codes[j]:
            if column.kind == "nominal":
                for form in ("NFC", "NFD"):
                    if (code := self.codes[j].get(unicodedata.normalize(form, text))) is not None:
                        return code
                raise Malformed(
                    f"{quoted(text)} is not a declared value of {quoted(column.name)} "
                    f"({listed(column.levels)}); correct it or declare it"
                )
            self.codes[j][text] = len(column.levels)
            column.levels.append(text)
        return self.codes[j][text]


def _counted(values: list[str | None], expected: int) -> list[str | None]:
    if len(values) != expected:
        raise Malformed(
            f"{len(values)} values for {expected} attributes; separate values by commas, "
            "write decimals with a point, and quote text with spaces"
        )
    return values


def _number(text: str | None, name: str) -> float:
    try:
        return math.nan if text is None or text == "NaN" else number(text)
    except ValueError:
        raise Malformed(
            f"{quoted(str(text))} in {quoted(name)} is not a finite number; write ? for a missing value"
        ) from None


def _bag(text: str, names: Sequence[str]) -> np.ndarray:
    rows = [
        _counted(syntax.fields(syntax.tokens(row)), len(names)) for row in text.split("\n") if row.strip()
    ]
    return np.array([list(map(_number, row, names)) for row in rows]).reshape(-1, len(names))
