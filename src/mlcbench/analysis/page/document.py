"""The parts that a report is made of. All text in them is plain: each output format escapes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

NO_VALUE = "–"


@dataclass(frozen=True)
class Entry:
    """A table cell. `style` holds CSS classes, of which LaTeX follows `text` (left) and `strong` (bold)."""

    text: str = ""
    style: str = ""
    span: int = 1
    hint: str = ""


@dataclass(eq=False)
class ReportTable:
    """A table as readers see it, and `data`, its unrounded numbers for the CSV file.

    `name` suggests the file's name. A rule is drawn above a row whose first cell has the style `first`.
    """

    kind: ClassVar[str] = "table"
    name: str
    caption: str
    header: Sequence[Sequence[Entry]]
    rows: Sequence[Sequence[Entry]]
    data: pd.DataFrame


@dataclass(eq=False)
class Plot:
    """A figure. `draw` is called once, when the report is written."""

    kind: ClassVar[str] = "plot"
    name: str
    caption: str
    draw: Callable[[], Figure]


@dataclass(frozen=True)
class Text:
    """A paragraph that may open with a bold lead. In the style `finding`, each line is a point."""

    kind: ClassVar[str] = "text"
    text: str
    lead: str = ""
    style: str = ""


@dataclass
class Section:
    """Titled content. `layout` is `stack`, `gallery` (side by side) or `tabs` (one child at a time)."""

    kind: ClassVar[str] = "section"
    title: str
    parts: Sequence["Part"] = field(default_factory=list)
    layout: str = "stack"

    @cached_property
    def exhibits(self) -> list[ReportTable | Plot]:
        """Every table and plot in the section, at any depth."""
        found: list[ReportTable | Plot] = []
        for part in self.parts:
            if isinstance(part, Section):
                found += part.exhibits
            elif not isinstance(part, Text):
                found.append(part)
        return found


Part = ReportTable | Plot | Text | Section


def tabs(title: str, panels: Sequence[Section]) -> Section:
    """The panels that have content, as tabs; a single one needs no tab."""
    filled = [panel for panel in panels if panel.parts]
    return Section(title, filled, "tabs") if len(filled) > 1 else Section(title, filled and filled[0].parts)


def label(text: object, *, first: bool = False) -> Entry:
    """A left-aligned cell; with `first`, the start of a block of rows."""
    return Entry(str(text), "text" + (" first" if first else "") + (" long" if len(str(text)) > 36 else ""))


def decimals(values: ArrayLike) -> int:
    """How many decimals show about three digits of the largest value."""
    largest = float(np.abs(np.asarray(values, dtype=float)).max(initial=0))
    if largest >= 10:
        return 2
    return min(12, 2 - int(np.floor(np.log10(largest)))) if 0 < largest < 0.01 else 3


def number(value: float, digits: int = 3, *, signed: bool = False) -> str:
    """A number with a true minus sign. An exact zero has no sign, so a tie shows as one."""
    if pd.isna(value):
        return NO_VALUE
    return f"{value:{'+' if signed and value else ''}.{digits}f}".replace("-", "−")


def p_value(p: float) -> str:
    """Three decimals, as in the paper."""
    return "<0.001" if p < 0.001 else number(p)


def sentence_case(text: str) -> str:
    """The text with a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]


def plain_table(name: str, caption: str, data: pd.DataFrame, digits: Sequence[int | None]) -> ReportTable:
    """A frame as it stands. `digits` has the decimals of each column, or None for text."""
    header = [
        label(title) if n is None else Entry(title) for title, n in zip(data.columns, digits, strict=True)
    ]
    rows = [
        [label(value) if n is None else Entry(number(value, n)) for value, n in zip(row, digits, strict=True)]
        for row in data.itertuples(index=False)
    ]
    return ReportTable(name, caption, [header], rows, data)
