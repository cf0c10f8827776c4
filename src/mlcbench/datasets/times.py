"""The column that orders the rows in time: numbers, or dates in the usual spellings."""

import re
import warnings

import numpy as np

from mlcbench.datasets.missing import is_missing
from mlcbench.datasets.options import Options
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.text import is_number, number, quoted
from mlcbench.errors import InputError

_YEAR_LAST = re.compile(r"(?<![\d:])(\d{1,2})([./ -]) ?(\d{1,2})\2 ?(\d{4})(?!\d)")
_YEAR = re.compile(r"(?<![\d:.+-])\d{4}(?!\d)|(?<=[a-z\d][.-])\d{4}(?![\d:])|^\d{8}T", re.IGNORECASE)
_SHORT_DATE = re.compile(r"(?<![\d:])\d{1,2}([./-])\d{1,2}\1\d{1,2}(?![\d:])")
# Such as 01.2024 and 31012024, which as numbers are in the wrong order and have lost their outer zeros.
_YEAR_LAST_NUMBER = re.compile(r"(1[0-2]|[1-9])\.((19|20)\d\d?|2)|[1-3]?\d[0-3]\d(19|20)\d\d")
_YEAR_DOT_MONTH = re.compile(r"(19|20)\d\d\.(1[0-2]|[1-9])")
_GIVE_FORMAT = "Give the spelling, as in 'dataset.time_format=\"%d/%m/%Y\"', or write dates as 2024-01-31."


def read_times(table: Sheet, j: int, options: Options) -> np.ndarray:
    """Each row's place among the distinct times, from 0."""
    levels, codes = table.as_levels(j)
    absent = np.array([*(is_missing(level, options.missing) for level in levels), True])[codes]
    if absent.any():
        raise InputError(f"{table.where(int(absent.argmax()), j)}: the time is missing. Fill it in.")
    used, first_rows, codes = np.unique(codes, return_index=True, return_inverse=True)
    texts = [levels[code] for code in used]
    try:
        moments = _moments(texts, options.time_format)
        if options.time_format and table.columns[j].kind == "numeric":
            _refuse_lost_zeros(texts, moments, options.time_format)
    except _Unreadable as fault:
        position, problem = fault.args
        where = table.where(int(first_rows[position]), j)
        raise InputError(f"{where}: {quoted(texts[position])} {problem}. {_GIVE_FORMAT}") from None
    return np.unique(moments, return_inverse=True)[1][codes]


class _Unreadable(Exception):
    """Its arguments are the position of a text, and what is wrong with it."""


def _refuse_any(is_wrong: list[bool], problem: str) -> None:
    if any(is_wrong):
        raise _Unreadable(is_wrong.index(True), problem)


def _moments(texts: list[str], spelling: str | None) -> np.ndarray:
    import pandas as pd  # slow to import

    if spelling is None:
        if all(map(_YEAR_LAST_NUMBER.fullmatch, texts)):
            raise _Unreadable(0, "can be read as a number, or as a date with the year last")
        if all(map(_YEAR_DOT_MONTH.fullmatch, texts)):
            # As numbers, 2019.11 comes before 2019.9, and the month after that has become 2019.1.
            is_late = [int(text.partition(".")[2]) >= 9 for text in texts]
            _refuse_any(is_late, "can be read as a number, or as a year and a month")
        if all(map(is_number, texts)):
            return np.array(list(map(number, texts)))
        lacking = [not _YEAR.search(text) or bool(_SHORT_DATE.search(text)) for text in texts]
        _refuse_any(lacking, "is no date with a year of four digits")
        texts = _with_year_first(texts)
    try:
        with warnings.catch_warnings(action="error"):  # such as that a time zone's name is passed over
            moments = pd.to_datetime(pd.Series(texts), format=spelling or "mixed", utc=True, errors="coerce")
    except (ValueError, Warning, re.error) as error:
        raise _Unreadable(0, f"cannot be read ({str(error).splitlines()[0].rstrip('.')})") from None
    _refuse_any(moments.isna().tolist(), "cannot be read as a date")
    return moments.dt.tz_localize(None).to_numpy()


def _refuse_lost_zeros(texts: list[str], moments: np.ndarray, spelling: str) -> None:
    """As a number, 01022024 is 1022024, which would be read as the 10th of February."""
    written = [moment.strftime(spelling) for moment in moments.astype("datetime64[us]").tolist()]
    differ = [not is_number(w) or number(w) != number(t) for w, t in zip(written, texts, strict=True)]
    _refuse_any(differ, "is stored as a number, and may have lost a 0. Store the column as text")


def _with_year_first(texts: list[str]) -> list[str]:
    """Rewrite dates such as 31/01/2024. One number above 12 shows where the whole column has its days."""
    found = [_YEAR_LAST.search(text) for text in texts]
    has_day_first = [bool(date and int(date[1]) > 12) for date in found]
    has_day_second = [bool(date and int(date[3]) > 12) for date in found]
    if any(has_day_first):
        _refuse_any(has_day_second, "has the month first, and other rows have the day first")
    elif not any(has_day_second):
        differ = [bool(date and int(date[1]) != int(date[3])) for date in found]
        _refuse_any(differ, "can be read with the day or with the month first")
    year_first = r"\4-\3-\1" if any(has_day_first) else r"\4-\1-\3"
    return [_YEAR_LAST.sub(year_first, text) for text in texts]
