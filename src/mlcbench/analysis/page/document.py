"""The parts that a report is made of. All text in them is plain: each output format escapes it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import pandas as pd
from matplotlib.figure import Figure

from mlcbench.analysis.digits import number


@dataclass(frozen=True)
class Entry:
    """A table cell. `style` holds CSS classes, of which LaTeX follows `text` (left) and `strong` (bold).

    `order` is the number that the cell sorts by; without one, that is its text.
    """

    text: str = ""
    style: str = ""
    span: int = 1
    hint: str = ""
    order: float | None = None


Row = Sequence[Entry]


@dataclass(eq=False)
class ReportTable:
    """A table as readers see it, and `data`, its unrounded numbers for the CSV file.

    `name` suggests the file's name. The first cell names its row: it stays in sight when the table scrolls,
    and is repeated when the table is cut to fit a page. A rule is drawn above a row whose first cell has
    the style `first`. Where `data` has far more than the table shows, the page itself holds only `shown`.
    """

    kind: ClassVar[str] = "table"
    name: str
    caption: str
    header: Sequence[Row]
    rows: Sequence[Row]
    data: pd.DataFrame
    sortable: bool = False
    shown: pd.DataFrame | None = None

    @property
    def width(self) -> int:
        return sum(cell.span for cell in self.header[-1])


@dataclass(eq=False)
class Plot:
    """A figure. `draw` is called once, when the report is written."""

    kind: ClassVar[str] = "plot"
    name: str
    caption: str
    draw: Callable[[], Figure]


@dataclass(eq=False)
class Listing:
    """Text to copy. `content` is also a file, whose whole name is `name`; the page may show other `text`."""

    kind: ClassVar[str] = "listing"
    name: str
    caption: str
    format: str
    content: str
    text: str = ""


@dataclass(frozen=True)
class Text:
    """A paragraph that may open with a bold lead. In the style `finding`, each line is a point."""

    kind: ClassVar[str] = "text"
    text: str
    lead: str = ""
    style: str = ""


Exhibit = ReportTable | Plot | Listing


@dataclass
class Section:
    """Titled content. `layout` is `stack`, `gallery` (side by side) or `tabs` (one child at a time).

    `choice` is the name of the open tab in the page's URL. Tabs with the same one move together.
    """

    kind: ClassVar[str] = "section"
    title: str
    parts: Sequence["Part"] = field(default_factory=list)
    layout: str = "stack"
    choice: str = ""

    @cached_property
    def exhibits(self) -> list[Exhibit]:
        """Every table, plot and listing in the section, at any depth."""
        found: list[Exhibit] = []
        for part in self.parts:
            if isinstance(part, Section):
                found += part.exhibits
            elif not isinstance(part, Text):
                found.append(part)
        return found


Part = Exhibit | Text | Section


def tabs(choice: str, panels: Sequence[Section], title: str = "") -> Section:
    """The panels that have content, as tabs; a single one needs no tab."""
    filled = [panel for panel in panels if panel.parts]
    if len(filled) > 1:
        return Section(title, filled, "tabs", choice)
    return Section(title, filled and filled[0].parts)


def view_tabs(title: str, content: dict[str, list[Part]]) -> Section:
    """A tab for every view, so that no section shows another view than the one that the reader chose."""
    if not any(content.values()):
        return Section(title)
    nothing = [Text("This view has nothing to show here.", style="aside")]
    panels = [Section(sentence_case(view), parts or nothing) for view, parts in content.items()]
    return tabs("view", panels, title)


def with_caveats(parts: Sequence[Part], caveats: Sequence[str]) -> list[Part]:
    """The parts, with these sentences added to each caption, as a table or figure may travel alone."""
    for exhibit in Section("", parts).exhibits:
        exhibit.caption = " ".join([exhibit.caption.rstrip(), *dict.fromkeys(caveats)])
    return list(parts)


def label(text: object, *, first: bool = False, strong: bool = False) -> Entry:
    """A left-aligned cell; with `first`, the start of a block of rows."""
    return Entry(str(text), styles(text=True, first=first, strong=strong, long=len(str(text)) > 36))


def styles(**applies: object) -> str:
    """The style of a cell: those of the names whose value is true."""
    return " ".join(name for name, value in applies.items() if value)


def block(title: str) -> Row:
    """A row that heads the rows below it."""
    return [Entry(title, "text first block")]


def is_block(row: Row) -> bool:
    return "block" in row[0].style.split()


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
