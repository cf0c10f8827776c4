"""Radar plots and critical-difference diagrams of average ranks.

Both are drawn on one bare canvas measured in inches: their size follows from their labels, and a
canvas costs a fraction of the time of polar axes or of a subplot per criterion.
"""

from collections.abc import Collection, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from mlcbench.analysis.comparison import Comparison
from mlcbench.analysis.names import Criterion
from mlcbench.analysis.plots.style import COLOURS, GRID, MUTED, series_style, wrapped
from mlcbench.analysis.statistics import ALPHA

MAX_OVERLAID = 4  # more outlines than this on one radar cannot be told apart
CHARACTER = 0.075  # the width of a letter, in inches
LINE = 0.15


def _canvas(width: float, height: float) -> tuple[Figure, Axes]:
    """Axes whose units are inches, counted from the top left corner."""
    figure = Figure(figsize=(width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    return figure, axes


def radar(comparison: Comparison) -> Figure:
    """Average ranks with a spoke per criterion and the best rank at the centre."""
    methods = comparison.methods
    radius = max(1.15, 0.075 * len(comparison.criteria))
    width, height = 2 * radius + 1.9, 2 * radius + 1.2
    if len(methods) <= MAX_OVERLAID:
        names = [wrapped(comparison.titles[method], 44, 1) for method in methods]
        in_a_row = sum(len(name) * CHARACTER + 0.65 for name in names) < width
        figure, axes = _canvas(width, height + 0.1 + 0.2 * (1 if in_a_row else len(names)))
        outlines = _web(axes, comparison, (width / 2, height - radius - 0.42), radius, comparison.title)
        lines = [axes.plot(*outline.T, **series_style(i))[0] for i, outline in enumerate(outlines)]
        columns = len(names) if in_a_row else 1
        axes.legend(lines, [f" {name}" for name in names], loc="lower center", ncols=columns, columnspacing=1)
        return figure
    figure, axes = _canvas(3 * width, -(-len(methods) // 3) * height)
    for i, method in enumerate(methods):
        centre = ((i % 3 + 0.5) * width, (i // 3 + 1) * height - radius - 0.42)
        outlines = _web(axes, comparison, centre, radius, comparison.titles[method])
        axes.add_collection(LineCollection(list(outlines), colors="#AEB6BE", linewidths=0.5))
        axes.fill(*outlines[i].T, color=COLOURS[1], alpha=0.12)
        axes.plot(*outlines[i].T, **series_style(1))
    return figure


def _web(
    axes: Axes, comparison: Comparison, centre: tuple[float, float], radius: float, title: str
) -> np.ndarray:
    """Draw the rings, spokes and labels. Returns each method's closed outline."""
    n_methods = len(comparison.methods)
    angles = np.linspace(0, 2 * np.pi, len(comparison.criteria) + 1)
    spokes = np.column_stack([np.sin(angles), -np.cos(angles)])

    def distance(rank: np.ndarray | float) -> np.ndarray | float:
        return radius * (0.12 + 0.88 * (rank - 1) / (n_methods - 1))  # rank 1 keeps a small ring

    rings = np.linspace(1, n_methods, 5 if n_methods in (3, 5) else 3)
    grid = [centre + distance(ring) * spokes for ring in rings]
    grid += [centre + np.outer([distance(1), radius], spoke) for spoke in spokes[:-1]]
    axes.add_collection(LineCollection(grid, colors=GRID, linewidths=0.7))
    between = (spokes[0] + spokes[1]) / 2
    for ring in rings[:: len(rings) // 2]:
        x, y = centre + distance(ring) * between
        axes.text(x, y, f"{ring:g}", size=7, color=MUTED, ha="center", va="center", zorder=3)
    for criterion, (dx, dy) in zip(comparison.criteria, spokes, strict=False):
        x, y = centre[0] + (radius + 0.1) * dx, centre[1] + (radius + 0.23) * dy
        side = "center" if abs(dx) < 0.05 else "left" if dx > 0 else "right"
        axes.text(x, y, wrapped(criterion.title, 10), size=8, ha=side, va="center")
    axes.text(centre[0], centre[1] - radius - 0.58, wrapped(title, 38), size=10.5, ha="center", va="center")
    ranks = comparison.ranks.to_numpy().T
    return centre + np.asarray(distance(np.column_stack([ranks, ranks[:, 0]])))[..., None] * spokes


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


def critical_differences(comparison: Comparison) -> Figure:
    """A diagram per criterion: a line of average ranks, with bars over methods that do not differ."""
    n_methods = len(comparison.methods)
    names = {method: wrapped(title, 30) for method, title in comparison.titles.items()}
    margin = 0.6 + CHARACTER * max(len(line) for name in names.values() for line in name.split("\n"))
    row = LINE * (2 if "\n" in "".join(names.values()) else 1) + 0.03
    runs = {
        criterion: _runs(comparison, criterion)
        for criterion in comparison.criteria
        if comparison.can_test(criterion)
    }
    bars = 0.15 + 0.07 * max(len(found) for _, found in runs.values())
    length = min(3.0, 0.8 + 0.18 * n_methods)
    width, height = max(3.3, 2 * margin + length + 0.15), 0.85 + bars + row * -(-n_methods // 2)
    columns = min(len(runs), max(2 if len(runs) > 5 else 1, int(13 // width)))
    figure, axes = _canvas(columns * width, -(-len(runs) // columns) * height)
    thin, thick, members = [], [], []
    for i, (criterion, (order, found)) in enumerate(runs.items()):
        left, top = (i % columns + 0.5) * width - length / 2, i // columns * height + 0.72
        middle = left + length / 2
        p = comparison.friedman.loc[criterion.name, "p_holm"]
        axes.text(middle, top - 0.48, wrapped(criterion.title, 36, 1), size=10.5, ha="center")
        verdict = (
            f"Friedman p {'< 0.001' if p < 0.001 else f'= {p:.3f}'}{'' if p < ALPHA else ', not significant'}"
        )
        axes.text(middle, top - 0.32, verdict, size=7.5, color=MUTED, ha="center")
        thin.append([(left, top), (left + length, top)])
        for rank in range(1, n_methods + 1, -(-n_methods // 12)):
            x = left + length * (rank - 1) / (n_methods - 1)
            thin.append([(x, top - 0.05), (x, top)])
            axes.text(x, top - 0.09, str(rank), size=7.5, ha="center")
        ranks = comparison.ranks.loc[criterion.name, order].to_numpy()
        xs = left + length * (ranks - 1) / (n_methods - 1)
        for position, (method, rank, x) in enumerate(zip(order, ranks, xs, strict=True)):
            better_half = position < n_methods / 2
            y = top + bars + row * (position if better_half else n_methods - 1 - position)
            end, gap = (left - 0.08, -0.04) if better_half else (left + length + 0.08, 0.04)
            thin.append([(x, top), (x, y), (end, y)])
            side = "right" if better_half else "left"
            axes.text(end + gap, y, f"{rank:.2f}", size=7.5, color=MUTED, ha=side, va="center")
            axes.text(end + 10.5 * gap, y, names[method], ha=side, va="center")
        for level, (first, last) in enumerate(found):
            y = top + 0.09 + 0.07 * level
            thick.append([(xs[first] - 0.03, y), (xs[last] + 0.03, y)])
            members += [(x, y) for x in xs[first : last + 1]]
    axes.add_collection(LineCollection(thin, colors=COLOURS[0], linewidths=0.7))
    axes.add_collection(LineCollection(thick, colors=COLOURS[1], linewidths=3.5))
    axes.plot(*np.reshape(members, (-1, 2)).T, ".", color="white", markersize=2, zorder=3)
    return figure


def _runs(comparison: Comparison, criterion: Criterion) -> tuple[list[str], list[tuple[int, int]]]:
    order = list(comparison.ranks.loc[criterion.name].sort_values(kind="stable").index)
    pairs = comparison.pairs
    found = pairs[pairs["significant"] & (pairs["criterion"] == criterion.name)]
    return order, cliques(order, {frozenset(pair) for pair in zip(found["a"], found["b"], strict=True)})
