"""The CSV and TSV reader, for clean files and for those that spreadsheets save."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice
from pathlib import Path

import numpy as np

from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.options import Options
from mlcbench.datasets.sheet import Column, Sheet, text_column
from mlcbench.datasets.text import number, quoted, read_text, split_lines
from mlcbench.errors import InputError

_CANDIDATES = ",;\t|"
_PREVIEW = 30  # rows that are looked at to find the delimiter and the header
_FRACTION = {mark: re.compile(rf"[+-]?\d*[{mark}]\d+([eE][+-]?\d+)?") for mark in ".,"}
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")

Row = tuple[int, list[str]]  # the line's number and its cells


def read_delimited(path: Path, options: Options, keep_empty_rows: bool = False) -> Sheet:
    """Read a CSV or TSV file. A column is numeric if each cell is a number or marked as missing.

    A row of empty cells, which spreadsheets add, is passed over unless it is to be kept.
    """
    text = read_text(path, options.encoding)
    first_line, delimiter = options.header_line or 1, options.delimiter
    if excel_hint := re.match(r"sep=([,;\t|])[\r\n]", text):
        first_line, delimiter = max(first_line, 2), delimiter or excel_hint.group(1)
    delimiter = delimiter or _delimiter(text, first_line, path)
    names, rows = _header_and_rows(text, delimiter, first_line, path, options, keep_empty_rows)
    lines = np.array([line for line, _ in rows], int)
    cells = {}
    for j, name in enumerate(names):
        column = [row[j] for _, row in rows]
        if name or any(column):  # spreadsheets add empty columns
            cells[j] = column
    # A lone label column holds tags, even where they look like numbers. Long IDs do not fit a float.
    tags = options.labels if isinstance(options.labels, tuple) and len(options.labels) == 1 else ()
    typed = {j: column for j, column in cells.items() if names[j] not in (*tags, options.groups)}
    used = {j: column for j, column in typed.items() if names[j] not in options.drop}
    decimal = options.decimal or _decimal(used, delimiter, lines, path)
    columns, values = [], np.empty((len(rows), len(cells)))
    for position, (j, column_cells) in enumerate(cells.items()):
        name = names[j] or f"unnamed_{j + 1}"
        numbers = _numbers(column_cells, decimal, options.missing) if j in typed else None
        parsed = text_column(name, column_cells) if numbers is None else (Column(name), numbers)
        columns.append(parsed[0])
        values[:, position] = parsed[1]
    return Sheet(columns, values, lines, [(path, len(rows))])


def _rows(text: str, delimiter: str, first_line: int, path: Path, keep_empty: bool = False) -> Iterator[Row]:
    """The rows that are not empty, with no space around their cells."""
    lines = islice(split_lines(text), first_line - 1, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)
    line = first_line
    try:
        for row in reader:
            if any(cells := list(map(str.strip, row))) or (keep_empty and len(cells) > 1):
                yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: {error}. Check its quotes and dataset.delimiter. "
            f"The line is {_line(text, line)}"
        ) from error


def _line(text: str, line: int) -> str:
    return quoted(next(islice(split_lines(text), line - 1, None), "").strip())


def _delimiter(text: str, first_line: int, path: Path) -> str:
    """The one candidate that splits most of the first rows, the header among them, into several cells."""
    scores, errors = {}, []
    for candidate in _CANDIDATES:
        widths = []
        try:
            for _, cells in islice(_rows(text, candidate, first_line, path), _PREVIEW):
                widths.append(len(cells))
        except InputError as error:
            errors.append(error)
        if max(widths, default=0) > 1:
            scores[candidate] = sum(width > 1 for width in widths), len(set(widths) - {1}) == 1
    best = [candidate for candidate, score in scores.items() if score == max(scores.values())]
    if len(best) == 1:
        return best[0]
    if not text.strip():
        return ","
    if errors and not best:
        raise errors[0]
    raise InputError(
        f"{path}, line {first_line}: the delimiter is not clear from {_line(text, first_line)}. "
        "Set dataset.delimiter to comma, semicolon, tab, pipe or space."
    )


def _header_and_rows(
    text: str, delimiter: str, first_line: int, path: Path, options: Options, keep_empty: bool
) -> tuple[list[str], list[Row]]:
    check_limit("CSV cells", text.count(delimiter), path)
    rows = list(dropwhile(lambda row: not any(row[1]), _rows(text, delimiter, first_line, path, keep_empty)))
    if not rows:
        return [], []
    if options.header_line is None:
        _check_header(rows[:_PREVIEW], text, path, options)
    if options.header_line == 0:
        names = [f"column_{j + 1}" for j in range(len(rows[0][1]))]
    else:
        names = rows.pop(0)[1]
    check_limit("columns", len(names), path)
    named = max(j + 1 for j, name in enumerate(names) if name)
    for line, cells in rows:
        if len(cells) < named or any(cells[len(names) :]):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells, but the header has {len(names)}. Complete or "
                "remove the row, quote cells that hold the delimiter, or set dataset.delimiter or "
                f"dataset.header_line. The line is {_line(text, line)}"
            )
        cells += [""] * (len(names) - len(cells))
    return names, rows


def _check_header(rows: list[Row], text: str, path: Path, options: Options) -> None:
    """Refuse a first row that looks like a title, or like data."""
    line, cells = rows[0]
    filled = [sum(map(bool, row)) for _, row in rows]
    if 2 * filled[0] <= max(filled):
        header = next(row[0] for row, count in zip(rows, filled, strict=True) if 2 * count > max(filled))
        raise InputError(
            f"{path}, line {line}: {_line(text, line)} looks like a title, not like the names of the "
            f"columns. If those are on line {header}, set dataset.header_line={header}."
        )
    # Labels that are found by name prove that there is a header; a count does not.
    if isinstance(options.labels, int) and any(re.fullmatch(r"[+-]?[\d.,]+", cell) for cell in cells):
        raise InputError(
            f"{path}, line {line}: {_line(text, line)} has numbers among the names of the columns. Set "
            f"dataset.header_line=0 if the file has no header, or dataset.header_line={line} if this is it."
        )


def _decimal(columns: dict[int, list[str]], delimiter: str, lines: np.ndarray, path: Path) -> str:
    """The decimal mark, where the file proves it: 1,25 does, and 1,250 does not."""
    if delimiter == ",":
        return "."
    proven = set()
    doubtful: dict[str, tuple[int, str]] = {}
    for cells in columns.values():
        for row, cell in enumerate(cells):
            mark = "," if "," in cell else "."
            if mark not in proven and _FRACTION[mark].fullmatch(cell):
                if _THOUSANDS.fullmatch(cell):
                    doubtful.setdefault(mark, (lines[row], cell))
                else:
                    proven.add(mark)
    # Semicolons come from the locales in which a point groups thousands.
    doubt = doubtful.get(",") or (doubtful.get(".") if delimiter == ";" else None)
    if doubt and not proven:
        raise InputError(
            f"{path}, line {doubt[0]}: {quoted(doubt[1])} may have a decimal mark or a thousands separator. "
            "Set dataset.decimal=comma or dataset.decimal=point, and save numbers without grouping."
        )
    return "," if proven == {","} else "."


def _numbers(cells: Sequence[str], decimal: str, missing: Sequence[str]) -> np.ndarray | None:
    # Swapping the marks makes 1.234 fail where the decimal mark is a comma.
    marks = str.maketrans(",.−", ".,-") if decimal == "," else str.maketrans("−", "-")
    try:
        return np.array([np.nan if c.lower() in missing else number(c.translate(marks)) for c in cells])
    except ValueError:
        return None
