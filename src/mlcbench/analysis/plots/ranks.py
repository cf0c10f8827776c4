"""Critical-difference diagrams: average ranks, and which methods the tests tell apart."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from mlcbench.analysis.compared import Comparison
from mlcbench.analysis.criteria import Criterion
from mlcbench.analysis.digits import p_clause
from mlcbench.analysis.plots.style import COLOURS, GRID, MUTED, OWN_TEXT, WIDTH, canvas, wrapped

MAX_ELBOWS = 8  # the lines of more methods merge
MAX_ROWS_HEIGHT = 7.0  # inches, which leaves room on a page for the title and a caption
INK = COLOURS[0]


class _Diagram(NamedTuple):
    """What is drawn, with the methods from the best on."""

    ranks: pd.Series
    names: list[str]
    fonts: list[dict[str, Any]]
    runs: list[tuple[int, int]]
    title: str
    notes: list[str]


def cliques(order: Sequence[str], different: Collection[frozenset[str]]) -> list[tuple[int, int]]:
    """The first and last position of each longest run of methods in which no two differ.

    Examples
    --------
    >>> cliques("abcd", [frozenset("ac"), frozenset("ad"), frozenset("bd"), frozenset("cd")])
    [(0, 1), (1, 2)]
    """
    runs: list[tuple[int, int]] = []
    for start in range(len(order)):
        end = start
        while end + 1 < len(order) and not any(
            frozenset((member, order[end + 1])) in different for member in order[start : end + 1]
        ):
            end += 1
        if end > start and (not runs or end > runs[-1][1]):
            runs.append((start, end))
    return runs


def critical_differences(
    comparison: Comparison, criterion: Criterion, place: str, control: str | None
) -> Figure:
    """Bars join the methods that do not differ. With a `control`, stars mark those that differ from it."""
    ranks = comparison.ranks.loc[criterion.name].sort_values(kind="stable")
    order, runs, starred = list(ranks.index), [], set()
    if control:  # its rivals were not tested against each other, so no bar may join them
        starred = set(comparison.against(control, criterion).query("significant").index)
    elif not comparison.cannot_reject(criterion):  # or one bar would join all, whatever their ranks
        pairs = comparison.pairs_on(criterion).query("significant")
        runs = cliques(order, set(map(frozenset, zip(pairs["a"], pairs["b"], strict=True))))
    names = [wrapped(comparison.titles[m], 46, 1) + ("*" if m in starred else "") for m in order]
    fonts = [OWN_TEXT if m in comparison.own else {"weight": "bold"} if m == control else {} for m in order]
    title = f"{place or comparison.title}: {criterion.title}"
    diagram = _Diagram(ranks, names, fonts, runs, title, _notes(comparison, criterion, control))
    margin = 0.55 + _widest(diagram, 8.5)
    length = 0.9 + 0.18 * len(order)
    if len(order) <= MAX_ELBOWS and 2 * margin + length <= WIDTH:
        return _elbows(diagram, margin, length)
    return _rows(diagram)


def _widest(diagram: _Diagram, size: float) -> float:
    """The width of the longest name, in inches."""
    widths = []
    for name, font in zip(diagram.names, diagram.fonts, strict=True):
        properties = FontProperties(size=size, weight=font.get("weight"))
        widths.append(text_to_path.get_text_width_height_descent(name, properties, ismath=False)[0])
    return max(widths) / 72


def _headed(diagram: _Diagram, width: float, height: float) -> tuple[Figure, Axes, float]:
    """A canvas with the title and notes, and `height` below the axis of ranks, whose place is returned."""
    title = wrapped(diagram.title, int(12.5 * width), 3)
    below_title = 0.1 + 0.17 * (title.count("\n") + 1)
    top = below_title + 0.13 * len(diagram.notes) + 0.28
    figure, axes = canvas(width, top + height)
    axes.text(width / 2, 0.07, title, size=9.5, ha="center", va="top")
    axes.text(width / 2, below_title, "\n".join(diagram.notes), size=8, color=MUTED, ha="center", va="top")
    return figure, axes, top


def _rank_axis(axes: Axes, ranks: pd.Series, left: float, length: float, top: float) -> np.ndarray:
    """Draw it, and return each method's place on it. Of many methods, it covers only the ranks that occur."""
    low, high = (1, len(ranks)) if len(ranks) <= 12 else (int(ranks.min()), int(ranks.max()) + 1)
    lines = [[(left, top), (left + length, top)]]
    for tick in range(low, high + 1, -(-(high - low) // int(4 * length))):
        x = left + length * (tick - low) / (high - low)
        lines.append([(x, top - 0.05), (x, top)])
        axes.text(x, top - 0.09, str(tick), size=8, ha="center")
    axes.add_collection(LineCollection(lines, colors=INK, linewidths=0.7))
    return left + length * (ranks.to_numpy() - low) / (high - low)


def _elbows(diagram: _Diagram, margin: float, length: float) -> Figure:
    """The usual form (Demšar, 2006): a line from each rank to a name on the left or on the right."""
    n_methods, row, bars = len(diagram.names), 0.18, 0.17 + 0.07 * len(diagram.runs)
    on_left, width = -(-n_methods // 2), max(3.4, 2 * margin + length)
    figure, axes, top = _headed(diagram, width, bars + row * on_left)
    left = (width - length) / 2
    xs, lines = _rank_axis(axes, diagram.ranks, left, length, top), []
    for i, (rank, x) in enumerate(zip(diagram.ranks, xs, strict=True)):
        y = top + bars + row * (i if i < on_left else n_methods - 1 - i)
        end, gap, side = (
            (left - 0.08, -0.04, "right") if i < on_left else (left + length + 0.08, 0.04, "left")
        )
        lines.append([(x, top), (x, y), (end, y)])
        axes.text(end + gap, y, f"{rank:.2f}", size=8, color=MUTED, ha=side, va="center")
        axes.text(end + 9 * gap, y, diagram.names[i], ha=side, va="center", **diagram.fonts[i])
    levels = top + 0.09 + 0.07 * np.arange(len(diagram.runs))
    joined = [[(xs[i] - 0.03, y), (xs[j] + 0.03, y)] for (i, j), y in zip(diagram.runs, levels, strict=True)]
    axes.add_collection(LineCollection(lines, colors=INK, linewidths=0.7))
    axes.add_collection(LineCollection(joined, colors=INK, linewidths=3))
    return figure


def _rows(diagram: _Diagram) -> Figure:
    """A row for each method, with a dot at its rank. The bars stand upright beside the names."""
    n_methods = len(diagram.names)
    row = min(0.165, MAX_ROWS_HEIGHT / n_methods)
    size = min(8.0, 66 * row)  # in points
    names_end = 0.08 + _widest(diagram, size)
    step = min(0.07, 1.2 / max(len(diagram.runs), 1))
    left = names_end + 0.55 + step * len(diagram.runs)
    width = max(WIDTH, left + 1.6)
    figure, axes, top = _headed(diagram, width, row * (n_methods + 1))
    xs = _rank_axis(axes, diagram.ranks, left, width - left - 0.15, top)
    ys = top + row * np.arange(1, n_methods + 1)
    for name, font, rank, y in zip(diagram.names, diagram.fonts, diagram.ranks, ys, strict=True):
        axes.text(names_end, y, name, size=size, ha="right", va="center", **font)
        axes.text(names_end + 0.42, y, f"{rank:.2f}", size=size, color=MUTED, ha="right", va="center")
    leaders = [[(names_end + 0.46, y), (x, y)] for x, y in zip(xs, ys, strict=True)]
    axes.add_collection(LineCollection(leaders, colors=GRID, linewidths=0.6))
    places = names_end + 0.53 + step * np.arange(len(diagram.runs))
    bars = [
        [(x, ys[i] - row / 4), (x, ys[j] + row / 4)] for (i, j), x in zip(diagram.runs, places, strict=True)
    ]
    axes.add_collection(LineCollection(bars, colors=INK, linewidths=min(2.5, 36 * step)))
    axes.scatter(xs, ys, 2 * size, [font.get("color", INK) for font in diagram.fonts], zorder=3)
    return figure


def _notes(comparison: Comparison, criterion: Criterion, control: str | None) -> list[str]:
    procedure, n_datasets = comparison.procedure, len(comparison.losses(criterion))
    p = comparison.friedman.loc[criterion.name, "p_holm"]
    pairwise = f"{procedure.title} test at α = {procedure.alpha:g}"
    if procedure.test == "nemenyi":
        pairwise += f", CD = {procedure.critical_difference(n_datasets, len(comparison.methods)):.2f}"
    elif comparison.gated:
        pairwise += ", Holm-adjusted"
    notes = [f"Average ranks over {n_datasets} datasets"]
    if comparison.gated:
        notes.append(
            f"Friedman test, adjusted {p_clause(p)}{'' if p < procedure.alpha else ', not significant'}"
        )
    notes.append(pairwise)
    if comparison.cannot_reject(criterion):
        notes.append("Too few datasets for any pair to differ significantly")
    elif control:
        notes.append(f"* differs from {wrapped(comparison.titles[control], 36, 1)}")
    return notes
