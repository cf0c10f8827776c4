"""The .xlsx reader."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.options import Options
from mlcbench.datasets.readers.grid import Grid, Row, read_grid
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.text import check_archive, listed, quoted, seekable
from mlcbench.errors import InputError

_SAMPLE = 200  # rows
_DAMAGE = (OSError, ValueError, LookupError, TypeError, SyntaxError, EOFError, zipfile.BadZipFile, zlib.error)


def read_excel(path: Path, options: Options, keep_empty_rows: bool = False) -> Sheet:
    """Read one sheet as a CSV file is read. A formula gives the value that was saved with it."""
    try:
        import openpyxl
    except ImportError as error:
        raise InputError(
            f"{path} needs the Excel reader: pip install openpyxl, or save it as CSV."
        ) from error
    # openpyxl warns of the styles and charts that it does not read.
    with seekable(path) as file, warnings.catch_warnings(action="ignore"):
        try:
            check_archive(file, path)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheet, others = _sheet(book, path, options.sheet)
            rows = dict(_rows(sheet, path, options))
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(f"{path} cannot be read as .xlsx: {error}. Save it again, or as CSV.") from error
    width = max(map(len, rows.values()), default=0)
    check_limit("cells", (len(rows) - 1) * width, path)
    lines = range(1, max(rows, default=0) + 1) if keep_empty_rows else rows
    padded = ((line, (rows.get(line, []) + [""] * width)[:width]) for line in lines)
    table = read_grid(Grid(path, padded, lambda line: quoted(",".join(rows[line])), unit="row"), options)
    if others:
        table.notes.append(
            f"the sheet {quoted(sheet.title)} was read; dataset.sheet chooses {listed(others)}."
        )
    return table


def _sheet(book: Any, path: Path, name: str | None) -> tuple[Any, list[str]]:
    """The sheet to read and, if none was named, the others that could have been meant."""
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    for sheet in sheets.values():
        sheet.reset_dimensions()  # some writers get them wrong
    if name is not None:
        if name not in sheets:
            raise InputError(f"{path} has no sheet {quoted(name)}. Set dataset.sheet to {listed([*sheets])}.")
        return sheets[name], []
    # The fullest, as a cover or a sheet of notes often comes first.
    sizes = {title: _size(sheet) for title, sheet in sheets.items() if sheet.sheet_state == "visible"}
    chosen = max(sizes, key=sizes.__getitem__)
    return sheets[chosen], [title for title, size in sizes.items() if size and title != chosen]


def _size(sheet: Any) -> int:
    return sum(value is not None for row in islice(sheet.values, _SAMPLE) for value in row)


def _rows(sheet: Any, path: Path, options: Options) -> Iterator[Row]:
    n_cells, first = 0, options.header_line or 1
    for line, values in enumerate(sheet.iter_rows(min_row=first, values_only=True), first):
        cells = [_text(value, options.decimal or ".") for value in values]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            check_limit("cells", n_cells, path)
            n_cells += len(cells)
            yield line, cells


def _text(value: object, decimal: str) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", decimal)
    return "" if value is None else str(value).strip()
