"""Tables for LaTeX, cut into pieces that fit a journal's page at 8 pt. Lengths are in points."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count, pairwise, repeat

import numpy as np

from mlcbench.analysis.escaping import latex_text
from mlcbench.analysis.page.document import Entry, ReportTable, Row, is_block

LINE_WIDTH = 345  # that of the article class, which is about the narrowest one-column page
COLUMN_WIDTH = 240  # a wider table spans both columns of a two-column page
SHRINK = 0.9  # a table this much too wide is scaled rather than cut, to no less than 7 pt
PAGE_LINES = 52  # for the rows and the caption
GAP = 7  # between columns
MIN_WRAPPED = 100

# Computer Modern at 8 pt. Any other character is about as wide as a digit.
_WIDTHS = (
    dict.fromkeys("ABCDEFGHKLNOPQRSTUVXYZw", 6.1)
    | dict.fromkeys("mMW%#&±−+=<>×✓✗≠", 7.0)
    | dict.fromkeys("Ifrst()- ", 3.2)
    | dict.fromkeys("ijl.,:;[]'", 2.4)
)
_BREAKS = re.compile(r"(?<=[/,=])(?=[^\s\d])|(?<=\w[._])(?=[^\W\d])")


def _has(cell: Entry, style: str) -> bool:
    return style in cell.style and style in cell.style.split()


@lru_cache(maxsize=4096)
def _width(text: str, bold: bool = False) -> float:
    return sum(_WIDTHS.get(character, 4.25) for character in text) * (1.16 if bold else 1)


def _wrap(text: str, width: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and _width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def to_latex(table: ReportTable, key: str) -> str:
    """A booktabs table labelled `tab:KEY`. Columns and rows that do not fit continue below."""
    widths, is_text = _columns(table)
    cuts = _cuts(table, widths)
    floats: list[list[str]] = []
    room, widest = 0, 0.0
    most = max(20, PAGE_LINES - 1 - len(table.caption) // 52)
    for start, end in pairwise(cuts):
        kept = [0, *range(start, end)]
        header, body = ([_slice(row, start, end) for row in rows] for rows in (table.header, table.rows))
        widest = max(widest, float(np.sum(widths[kept] + GAP)))
        # The page moves these numbered rows when it exports a table that the reader has sorted.
        numbers = map(" % row {}".format, count()) if table.sortable else repeat("")
        for page, height in _pages(body, widths[kept], most):
            if height + 5 > room:
                floats.append([])
                room = most + 5
            room -= height + 5
            floats[-1].append(_tabular(header, page, widths[kept], is_text[kept], numbers))
    name = "table*" if widest > COLUMN_WIDTH else "table"
    caption = rf"\caption{{{latex_text(table.caption)}}}\label{{tab:{key}}}\smallskip"
    lines = []
    for tabulars in floats:
        lines += [rf"\begin{{{name}}}[htbp]", rf"\centering\footnotesize\setlength\tabcolsep{{{GAP / 2}pt}}"]
        lines += [caption, "\\par\\medskip\n".join(tabulars), rf"\end{{{name}}}"]
        caption = rf"Table~\ref{{tab:{key}}}, continued\par\smallskip"
    return "\n".join(lines) + "\n"


def _placed(row: Row) -> Iterator[tuple[int, Entry]]:
    """Each cell with its first column."""
    column = 0
    for cell in row:
        yield column, cell
        column += cell.span


def _columns(table: ReportTable) -> tuple[np.ndarray, np.ndarray]:
    """Each column's width, and whether it holds text. Titles and long text wrap."""
    widths, least, is_text = np.zeros(table.width), np.zeros(table.width), np.zeros(table.width, bool)
    for row in (row for row in table.rows if not is_block(row)):
        for column, cell in _placed(row):
            if cell.span == 1:
                widths[column] = max(widths[column], _width(cell.text, _has(cell, "strong")))
                is_text[column] |= _has(cell, "text")
    for column, cell in _placed(table.header[-1]):
        # A long title gets about three lines.
        least[column] = max([_width(cell.text) / 3, *map(_width, cell.text.split())]) / cell.span
    widths = np.maximum(widths, least)
    if (long := is_text & (widths > MIN_WRAPPED)).any():
        spare = (LINE_WIDTH - widths[~long].sum() - GAP * len(widths)) / long.sum()
        widths[long] = np.minimum(widths[long], spare if spare > MIN_WRAPPED else 1.3 * MIN_WRAPPED)
    return widths, is_text


def _cuts(table: ReportTable, widths: np.ndarray) -> list[int]:
    """The first column of each piece, and the end. The pieces are as few as fit, and about equally wide."""
    rows = (*table.header, *table.rows)
    spanned = {i for row in rows for at, cell in _placed(row) for i in range(at + 1, at + cell.span)}
    ends = np.cumsum(widths + GAP)

    def within(limit: float) -> list[int]:
        cuts = [1]
        while cuts[-1] < len(widths) or len(cuts) == 1:
            fitting = [i + 1 for i in range(cuts[-1], len(ends)) if ends[i] - ends[cuts[-1] - 1] <= limit]
            whole = [i for i in fitting if i not in spanned]
            cuts.append(max(whole or fitting or [min(cuts[-1] + 1, len(widths))]))
        return cuts

    room = LINE_WIDTH / SHRINK + GAP - ends[0]
    fewest = within(room)
    even = (within(room * share) for share in (0.6, 0.7, 0.8, 0.9))
    return next((cuts for cuts in even if len(cuts) == len(fewest)), fewest)


def _slice(row: Row, start: int, end: int) -> Row:
    """The row's name, and its part of some columns."""
    cells = [row[0]]
    for at, cell in _placed(row):
        if (span := min(at + cell.span, end) - max(at, start)) > 0:
            cells.append(cell if span == cell.span else replace(cell, span=span))
    return cells


def _pages(rows: Sequence[Row], widths: np.ndarray, most: int) -> Iterator[tuple[Sequence[Row], int]]:
    """Runs of rows that fit on a page, with their lines. A block that fits is not cut."""
    heights = [
        max(len(_wrap(c.text, widths[at])) if _is_long(c, widths[at]) else 1 for at, c in _placed(row))
        if not is_block(row)
        else 2
        for row in rows
    ]
    start = 0
    while start < len(rows):
        end = start + max(1, int(np.sum(np.cumsum(heights[start:]) <= most)))
        if end < len(rows):
            end = max((i for i in range(start + 1, end + 1) if _has(rows[i][0], "first")), default=end)
        page = list(rows[start:end])
        if not is_block(page[0]):  # a block that was cut is named again
            page[:0] = [row for row in rows[:start] if is_block(row)][-1:]
        yield page, sum(heights[start:end])
        start = end


def _is_long(cell: Entry, width: float) -> bool:
    return _has(cell, "text") and _width(cell.text, _has(cell, "strong")) > width


def _tabular(
    header: Sequence[Row],
    rows: Sequence[Row],
    widths: np.ndarray,
    is_text: np.ndarray,
    numbers: Iterator[str],
) -> str:
    sides = ["l" if text else "r" for text in is_text]
    lines = [r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"]
    lines += [rf"\begin{{tabular}}{{@{{}}{''.join(sides)}@{{}}}}", r"\toprule"]
    for row in header:
        lines.append(" & ".join(_title(cell, widths[at], sides[at]) for at, cell in _placed(row)) + r" \\")
    for i, row in enumerate(rows):
        if i == 0 or _has(row[0], "first"):
            lines.append(r"\midrule")
        if is_block(row):
            text = _cell(row[0], LINE_WIDTH - GAP)
            lines.append(rf"\multicolumn{{{len(sides)}}}{{@{{}}l}}{{\itshape {text}}} \\")
        else:
            lines.append(
                " & ".join(_cell(cell, widths[at]) for at, cell in _placed(row)) + r" \\" + next(numbers)
            )
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}"])


def _title(cell: Entry, width: float, side: str) -> str:
    if cell.span > 1 or len(lines := _wrap(cell.text, width)) < 2:
        return _cell(cell, np.inf)
    stacked = r" \\ ".join(_cell(replace(cell, text=line), np.inf) for line in lines)
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\end{{tabular}}"


def _cell(cell: Entry, width: float) -> str:
    long = _is_long(cell, width)
    text = r"\allowbreak{}".join(map(latex_text, _BREAKS.split(cell.text) if long else [cell.text]))
    if text and _has(cell, "strong"):
        text = rf"\textbf{{\boldmath {text}}}"
    if long:
        text = rf"\parbox[t]{{{width:.0f}pt}}{{\raggedright\hangindent=1em {text}\strut}}"
    return rf"\multicolumn{{{cell.span}}}{{c}}{{{text}}}" if cell.span > 1 else text


def latex_document(keys: Iterable[str]) -> str:
    """A document that inputs the given tables, one to a page."""
    preamble = [r"\documentclass[a4paper]{article}", r"\usepackage{booktabs,graphicx}", r"\begin{document}"]
    return "\n".join([*preamble, *(rf"\input{{{key}}}\clearpage" for key in keys), r"\end{document}", ""])
