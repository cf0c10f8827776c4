"""Colours, text handling and file output that all figures share."""

import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.figure import Figure

# Okabe and Ito's palette without its yellow. Markers and dashes repeat what the colours say.
COLOURS = ("#333333", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = "os^DvPX<>*hp"
DASHES = ("--", "-", "-.", ":")
GRID = "#D5D9DE"
MUTED = "#5F6B76"

_RC = {
    "text.parse_math": False,  # a $ in a user's name is a dollar sign
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 8.5,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # many publishers refuse Type 3; each further font, even bold, costs 0.2 s
    "svg.fonttype": "none",
    "svg.hashsalt": "mlcbench",
}


def series_style(index: int) -> dict[str, Any]:
    """The colour, marker and dashes of the method at this position."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": MARKERS[index % len(MARKERS)],
        "linestyle": DASHES[index % len(DASHES)],
        "markersize": 4,
        "linewidth": 1.3,
    }


def wrapped(text: str, width: int, lines: int = 2) -> str:
    """A label that fits its place. One that is too long loses its middle, as variants differ at the end."""
    plain = "".join(character if character.isprintable() else " " for character in text)
    keep = len(plain)
    shown = plain
    while len(parts := textwrap.wrap(shown, width)) > lines:
        keep = min(keep, width * lines) - 1
        shown = plain[: keep // 2] + "…" + plain[len(plain) - keep // 2 :]
    return "\n".join(parts)


def legend_below(figure: Figure, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """A legend under a figure with constrained layout, which grows to make room for it."""
    # The leading space keeps a name that starts with an underscore in the legend.
    texts = [" " + wrapped(label, 44) for label in labels]
    longest = max(len(line) for text in texts for line in text.split("\n"))
    columns = max(1, min(len(texts), int(figure.get_figwidth() / (0.55 + 0.072 * longest))))
    rows = -(-len(texts) // columns)
    columns = -(-len(texts) // rows)  # fill the rows evenly
    figure.set_figheight(figure.get_figheight() + rows * (0.32 if "\n" in "".join(texts) else 0.2))
    figure.legend(handles, texts, loc="outside lower center", ncols=columns, columnspacing=1.2)


def house_style() -> AbstractContextManager:
    """The settings to draw in, whatever the user's matplotlibrc says."""
    return matplotlib.style.context(["default", _RC])


def render(draw: Callable[[], Figure]) -> dict[str, bytes]:
    """Draw a figure and return its SVG and PDF files, which are the same bytes on every run."""
    files = {}
    with house_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # the SVG falls back to the reader's fonts
        figure = draw()
        for extension, date in (("svg", "Date"), ("pdf", "CreationDate")):
            buffer = io.BytesIO()
            figure.savefig(buffer, format=extension, metadata={date: None})
            figure.set_layout_engine("none")  # the first file's layout serves the second
            files[extension] = buffer.getvalue()
    return files
