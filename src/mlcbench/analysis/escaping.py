"""Text for LaTeX and BibTeX, in which users' text stays text."""

import re
import unicodedata
from functools import lru_cache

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
    "●": r"$\bullet$",
    "○": r"$\circ$",
    "∞": r"$\infty$",
    "²": "$^2$",
    "ρ": r"$\rho$",
    "χ": r"$\chi$",
    "γ": r"$\gamma$",
    "ε": r"$\varepsilon$",
}
# The letters that pdflatex sets with no font package.
_ACCENTED = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĆćČčĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŮůŰűŹźŻżŽž"
_SPECIAL = re.compile(f"[{re.escape(''.join(_LATEX))}]|(?<=-)-|[^ -~{_ACCENTED}]")


@lru_cache(maxsize=4096)
def latex_text(text: str) -> str:
    r"""Escape text for pdflatex. A character that it cannot set is written as its code point.

    Examples
    --------
    >>> print(latex_text("50% of a_b, 猫"))
    50\% of a\_b, {[}U+732B{]}
    """
    plain = re.sub(r"\s+", " ", unicodedata.normalize("NFC", text))
    return _SPECIAL.sub(lambda found: _latex_character(found[0]), plain)


def _latex_character(character: str) -> str:
    if character == "-":
        return "{}-"  # after another one, which would make a dash
    return _LATEX.get(character) or f"{{[}}U+{ord(character):04X}{{]}}"
