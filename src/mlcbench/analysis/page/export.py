"""Text for LaTeX, tables as CSV, and safe file names. Users' text stays text in each."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import pandas as pd

from mlcbench.files import escape_formula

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
    "✓": r"{\usefont{U}{msa}{m}{n}\symbol{88}}",  # amssymb's \checkmark, with no need for the package
    "“": "``",
    "”": "''",
    "’": "'",
    "✗": r"$\times$",
    "α": r"$\alpha$",
    "β": r"$\beta$",
    "γ": r"$\gamma$",
    "ε": r"$\varepsilon$",
}
# The letters that pdflatex sets with no font package.
_ACCENTED = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĆćČčĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŮůŰűŹźŻżŽž"


@lru_cache(maxsize=4096)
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


def to_csv(data: pd.DataFrame) -> bytes:
    """CSV for spreadsheets: UTF-8 with a BOM, and an apostrophe before text that would run as a formula."""
    safe = data.rename(columns=escape_formula)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].map({text: escape_formula(text) for text in safe[name].unique()})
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
