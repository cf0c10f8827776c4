"""Tables as CSV, and safe file names. Users' text stays text in each."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable

import pandas as pd

from mlcbench.files import escape_formula


def to_csv(data: pd.DataFrame) -> bytes:
    """CSV for spreadsheets: UTF-8 with a BOM, and an apostrophe before text that would run as a formula."""
    text = io.StringIO()
    writer = csv.writer(text)  # `DataFrame.to_csv` takes longer than the rest of a small table
    writer.writerow(map(escape_formula, data.columns))
    cells = data.to_numpy(object, copy=True)
    cells[data.isna().to_numpy()] = None
    writer.writerows(map(escape_formula, row) for row in cells.tolist())
    return text.getvalue().encode("utf-8-sig")


def file_keys(names: Iterable[str]) -> list[str]:
    """A distinct, short, lower-case ASCII key for each name.

    Examples
    --------
    >>> file_keys(["means ../Café", "means cafe"])
    ['means-cafe', 'means-cafe-2']
    """
    keys: dict[str, None] = {}
    for name in names:
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        key = stem = "-".join(re.findall("[a-z0-9]+", letters))[:100]
        copy = 1
        while key in keys:
            copy += 1
            key = f"{stem}-{copy}"
        keys[key] = None
    return list(keys)
