"""Tables as LaTeX and CSV, and safe file names. Users' text stays text in each."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from mlcbench.analysis.page.document import Entry, ReportTable
from mlcbench.files import inert

PAGE_LINES = 44
LONG_COLUMN_CM, LONG_COLUMN_LETTERS = 7, 45  # a column of running text, and what a line of it holds

_LATEX = {
    **{character: "\\" + character for character in "#$%&_{}"},
    # After a row's \\, LaTeX would read [ and * as its arguments.
    **{character: "{" + character + "}" for character in "[]*"},
    **{character: f"${character}$" for character in "<>|"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "–": "--",
    "…": r"\ldots{}",
    "−": "$-$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "†": r"$\dagger$",
    "≠": r"$\neq$",
    "✓": r"$\surd$",
    "✗": r"$\times$",
    "α": r"$\alpha$",
    "β": r"$\beta$",
    "γ": r"$\gamma$",
    "ε": r"$\varepsilon$",
}
# The letters that pdflatex sets with no font package.
_ACCENTED = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĆćČčĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŮůŰűŹźŻżŽž"


def latex_text(text: str) -> str:
    r"""Escape text for pdflatex. A character that it cannot set is written as its code point.

    Examples
    --------
    >>> print(latex_text("50% of a_b, 猫"))
    50\% of a\_b, {[}U+732B{]}
    """
    plain = re.sub(r"\s+", " ", unicodedata.normalize("NFC", text))
    return "".join(_latex_character(c, before) for c, before in zip(plain, " " + plain, strict=False))


def _latex_character(character: str, before: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    if character == before == "-":
        return "{}-"  # not a dash
    if " " <= character <= "~" or character in _ACCENTED:
        return character
    return f"{{[}}U+{ord(character):04X}{{]}}"


def to_latex(table: ReportTable, key: str) -> str:
    """A booktabs table labelled `tab:KEY`. A wide one shrinks to the line; a long one is cut into pages."""
    styles = [[cell.style.split() for cell in row for _ in range(cell.span)] for row in table.rows]
    columns = "".join(_column_type(column) for column in zip(*styles, strict=True))
    caption = rf"\caption{{{latex_text(table.caption)}}}\label{{tab:{key}}}\smallskip"
    lines = []
    for page in _pages(table.rows):
        lines += [r"\begin{table}[htbp]", r"\centering\footnotesize", caption]
        lines += [r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"]
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", *map(_latex_row, table.header)]
        for i, row in enumerate(page):
            if i == 0 or "first" in row[0].style.split():
                lines.append(r"\midrule")
            lines.append(_latex_row(row))
        lines += [r"\bottomrule", r"\end{tabular}}", r"\end{table}"]
        caption = rf"Table~\ref{{tab:{key}}}, continued\par\smallskip"
    return "\n".join(lines) + "\n"


def _column_type(styles: Sequence[list[str]]) -> str:
    if any("long" in style for style in styles):
        return f"p{{{LONG_COLUMN_CM}cm}}"
    return "l" if any("text" in style for style in styles) else "r"


def _pages(rows: Sequence[Sequence[Entry]]) -> Iterator[Sequence[Sequence[Entry]]]:
    """Runs of rows that fit on a page, cut between blocks where a block is short enough."""
    while rows:
        heights = np.cumsum([1 + max(len(cell.text) for cell in row) // LONG_COLUMN_LETTERS for row in rows])
        end = max(1, int(np.sum(heights <= PAGE_LINES)))
        if end < len(rows):
            end = max((i for i in range(1, end + 1) if "first" in rows[i][0].style.split()), default=end)
        yield rows[:end]
        rows = rows[end:]


def _latex_row(cells: Sequence[Entry]) -> str:
    texts = []
    for cell in cells:
        text = latex_text(cell.text)
        if text and "strong" in cell.style.split():
            text = rf"\textbf{{\boldmath {text}}}"
        texts.append(rf"\multicolumn{{{cell.span}}}{{c}}{{{text}}}" if cell.span > 1 else text)
    return " & ".join(texts) + r" \\"


def latex_document(keys: Iterable[str]) -> str:
    """A document that inputs the given tables, one to a page."""
    preamble = [
        r"\documentclass{article}",
        r"\usepackage[a4paper,margin=15mm]{geometry}",
        r"\usepackage{booktabs,graphicx}",
        r"\begin{document}",
    ]
    return "\n".join([*preamble, *(rf"\input{{{key}}}\clearpage" for key in keys), r"\end{document}", ""])


def to_csv(data: pd.DataFrame) -> bytes:
    """CSV for spreadsheets: UTF-8 with a BOM, and an apostrophe before text that would run as a formula."""
    safe = data.rename(columns=inert)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].map(inert)
    return safe.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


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
