"""The CSV and TSV reader, for clean files and for those that spreadsheets save."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from mlcbench.datasets.limits import LIMITS, check_limit
from mlcbench.datasets.options import Options
from mlcbench.datasets.readers.grid import PREVIEW, Grid, Row, read_grid
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.sizes import line_starts, rows_among
from mlcbench.datasets.text import quoted, text_lines
from mlcbench.errors import InputError

_CANDIDATES = ",;\t|"
_LONE = "\x1e"  # the delimiter of a file with one column, in which a comma is text
_IN_QUOTES = re.compile(r'"((?:[^"]|"")*+)"')


def read_delimited(path: Path, options: Options, keep_empty_rows: bool = False, lone: bool = False) -> Sheet:
    """Read a CSV or TSV file.

    A row of empty cells, which spreadsheets add, is passed over unless it is to be kept. With `lone`, a first
    row of one cell is the file's only column, and not a title.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LIMITS["unpacked bytes"]))  # a cell may be a document
    starts = line_starts(path, quotes=True)
    file, delimiter = _File(path, options.encoding, options.header_line or 1), options.delimiter
    if excel_hint := re.match(r"sep=([,;\t|])[\r\n]", next(text_lines(path, options.encoding), "")):
        file.first_line, delimiter = max(file.first_line, 2), delimiter or excel_hint.group(1)
    if lone and all(len(cells) == 1 for _, cells in file.first_rows(delimiter or _CANDIDATES)):
        delimiter = _LONE
    delimiter = delimiter or _delimiter(file)
    least_rows = rows_among(starts, delimiter) - file.first_line + (options.header_line == 0)
    check_limit("rows", least_rows, path)
    for _, cells in file.first_rows(delimiter):
        check_limit("cells", least_rows * len(cells), path)
    rows = file.rows(delimiter, keep_empty=keep_empty_rows)
    return read_grid(Grid(path, rows, file.show, delimiter), options)


@dataclass
class _File:
    path: Path
    encoding: str
    first_line: int

    def lines(self) -> Iterator[str]:
        return islice(text_lines(self.path, self.encoding), self.first_line - 1, None)

    def show(self, line: int) -> str:
        return quoted(next(islice(text_lines(self.path, self.encoding), line - 1, None), "").strip())

    def rows(self, delimiter: str, preview: int | None = None, keep_empty: bool = False) -> Iterator[Row]:
        """The rows that are not empty, with no space around their cells."""
        is_plain = delimiter == "\t" and _has_even_tabs(islice(self.lines(), preview))
        reader = csv.reader(
            self.lines(),
            delimiter=delimiter,
            skipinitialspace=delimiter != "\t",
            quoting=csv.QUOTE_NONE if is_plain else csv.QUOTE_MINIMAL,
            strict=True,
        )
        line = self.first_line
        try:
            for row in reader:
                check_limit("columns", len(row), self.path)
                cells = list(map(str.strip, map(_unquoted, row) if is_plain else row))
                if any(cells) or (keep_empty and (len(cells) > 1 or delimiter == _LONE)):
                    yield line, cells
                line = self.first_line + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"{self.path}, line {line}: {error}. Check its quotes and dataset.delimiter. "
                f"The line is {self.show(line)}"
            ) from error

    def first_rows(self, delimiters: str) -> Iterator[Row]:
        """The first row, as each of the delimiters splits it."""
        for delimiter in delimiters:
            try:
                yield from islice(self.rows(delimiter, PREVIEW), 1)
            except InputError:
                continue


def _has_even_tabs(lines: Iterable[str]) -> bool:
    """If so, no cell holds a tab or a line end, and a quote that opens a cell may be part of its text."""
    counts = (line.count("\t") for line in lines if line.strip())
    first = next(counts, 0)
    return first > 0 and all(count == first for count in counts)


def _unquoted(cell: str) -> str:
    match = cell.startswith('"') and _IN_QUOTES.fullmatch(cell)
    return match.group(1).replace('""', '"') if match else cell


def _delimiter(file: _File) -> str:
    """The one candidate that splits most of the first rows, the header among them, into several cells."""
    scores, errors = {}, []
    for candidate in _CANDIDATES:
        widths = []
        try:
            for _, cells in islice(file.rows(candidate, PREVIEW), PREVIEW):
                widths.append(len(cells))
        except InputError as error:
            errors.append(error)
        if max(widths, default=0) > 1:
            scores[candidate] = sum(width > 1 for width in widths), len(set(widths) - {1}) == 1
    best = [candidate for candidate, score in scores.items() if score == max(scores.values())]
    if len(best) == 1:
        return best[0]
    if not any(map(str.strip, file.lines())):
        return ","
    if errors and not best:
        raise errors[0]
    raise InputError(
        f"{file.path}, line {file.first_line}: the delimiter is not clear from {file.show(file.first_line)}. "
        "Set dataset.delimiter to comma, semicolon, tab, pipe or space."
    )
