"""Radar plots and critical-difference diagrams of average ranks.

Both are drawn on one bare canvas measured in inches: their size follows from their labels, and a
canvas costs a fraction of the time of ordinary axes.
"""

from collections.abc import Collection, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from mlcbench.analysis.comparison import Comparison
from mlcbench.analysis.criteria import Criterion
from mlcbench.analysis.digits import p_clause
from mlcbench.analysis.plots.style import COLOURS, GRID, MUTED, WIDTH, series_style, wrapped

MAX_OVERLAID = 4  # more outlines than this on one radar cannot be told apart
CHARACTER = 0.075  # the width of a letter, in inches
LINE = 0.15


def _canvas(width: float, height: float) -> tuple[Figure, Axes]:
    """Axes whose units are inches, counted from the top left corner."""
    figure = Figure(figsize=(width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0), xticks=[], yticks=[])
    axes.set_axis_off()
    return figure, axes


def radar(comparison: Comparison, title: str = "", method: str | None = None) -> Figure:
    """Average ranks with a spoke per criterion and the best rank at the centre; one `method` stands out."""
    radius = max(1.15, 0.079 * len(comparison.criteria))
    width, height = 2 * radius + 1.9, 2 * radius + 1.45
    names = [] if method else [wrapped(name, 44, 1) for name in comparison.titles.values()]
    in_a_row = sum(len(name) * CHARACTER + 0.65 for name in names) < width
    figure, axes = _canvas(width, height + 0.1 + 0.2 * (bool(names) if in_a_row else len(names)))
    outlines = _web(axes, comparison, (width / 2, height - radius - 0.47), radius)
    heading = wrapped(f"{title or comparison.title}: average ranks", 46)
    axes.text(width / 2, 0.22, heading, size=9.5, ha="center", va="center")
    if method:
        own = outlines[comparison.methods.index(method)]
        axes.add_collection(LineCollection(list(outlines), colors="#AEB6BE", linewidths=0.5))
        axes.fill(*own.T, color=COLOURS[1], alpha=0.12)
        axes.plot(*own.T, **series_style(1))
    else:
        lines = [axes.plot(*outline.T, **series_style(i))[0] for i, outline in enumerate(outlines)]
        columns = len(names) if in_a_row else 1
        axes.legend(lines, [f" {name}" for name in names], loc="lower center", ncols=columns, columnspacing=1)
    return figure


def _web(axes: Axes, comparison: Comparison, centre: tuple[float, float], radius: float) -> np.ndarray:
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
    lift = 0.28 if len(comparison.criteria) > 12 else 0.15
    steepness = 15 if len(comparison.criteria) > 19 else 9  # odd, to keep the sign
    between = (spokes[0] + spokes[1]) / 2
    for ring in rings[:: len(rings) // 2]:
        x, y = centre + distance(ring) * between
        axes.text(x, y, f"{ring:g}", size=7, color=MUTED, ha="center", va="center", zorder=3)
    for criterion, (dx, dy) in zip(comparison.criteria, spokes, strict=False):
        # Labels near the top and the bottom stand further out, or they would run into their neighbours.
        x, y = centre[0] + (radius + 0.08) * dx, centre[1] + (radius + 0.08) * dy + lift * dy**steepness
        side = "center" if abs(dx) < 0.05 else "left" if dx > 0 else "right"
        axes.text(x, y, wrapped(criterion.title, 10, 3), size=8, ha=side, va="center")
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


def critical_differences(comparison: Comparison, criterion: Criterion, place: str = "") -> Figure:
    """A line of average ranks. Bars join methods that do not differ, or stars mark a baseline's rivals.

    The names stand on both sides where the width allows it, and otherwise on the left.
    """
    ranks = comparison.ranks.loc[criterion.name].sort_values(kind="stable")
    order, n_methods = list(ranks.index), len(ranks)
    pairs = comparison.pairs_on(criterion).query("significant")
    names = {method: wrapped(title, 32) for method, title in comparison.titles.items()}
    baseline = comparison.methods[0] if comparison.procedure.against_baseline else None
    if baseline:  # its rivals were not tested against each other, so no bar may join them
        names |= {method: f"{names[method]}*" for method in pairs["b"]}
    runs = [] if baseline else cliques(order, set(map(frozenset, zip(pairs["a"], pairs["b"], strict=True))))
    margin = 0.6 + CHARACTER * max(len(line) for name in names.values() for line in name.split("\n"))
    row = LINE * (2 if "\n" in "".join(names.values()) else 1) + 0.03
    length = min(2.6, 0.9 + 0.18 * n_methods)
    on_left = -(-n_methods // 2) if 2 * margin + length <= WIDTH else n_methods
    length = length if on_left < n_methods else min(length, WIDTH - margin - 0.2)
    drawn = margin + length + (margin if on_left < n_methods else 0.2)
    width = max(3.4, drawn)
    title = wrapped(f"{place or comparison.title}: {criterion.title}", int(12.5 * width), 3)
    notes = _notes(comparison, criterion)
    left, below_title = (width - drawn) / 2 + margin, 0.1 + 0.17 * (title.count("\n") + 1)
    top, bars = below_title + 0.13 * len(notes) + 0.28, 0.17 + 0.07 * len(runs)
    figure, axes = _canvas(width, top + bars + row * on_left)
    axes.text(width / 2, 0.07, title, size=9.5, ha="center", va="top")
    axes.text(width / 2, below_title, "\n".join(notes), size=8, color=MUTED, ha="center", va="top")

    # Of many methods, the axis covers only the ranks that occur.
    low, high = (1, n_methods) if n_methods <= 12 else (int(ranks.min()), int(ranks.max()) + 1)

    def x_of(rank: float) -> float:
        return left + length * (rank - low) / (high - low)

    thin = [[(left, top), (left + length, top)]]
    for tick in range(low, high + 1, -(-(high - low) // int(4.5 * length))):
        thin.append([(x_of(tick), top - 0.05), (x_of(tick), top)])
        axes.text(x_of(tick), top - 0.09, str(tick), size=8, ha="center")
    xs = [x_of(rank) for rank in ranks]
    for position, (method, rank, x) in enumerate(zip(order, ranks, xs, strict=True)):
        y = top + bars + row * (position if position < on_left else n_methods - 1 - position)
        end, gap, side = (
            (left - 0.08, -0.04, "right") if position < on_left else (left + length + 0.08, 0.04, "left")
        )
        thin.append([(x, top), (x, y), (end, y)])
        axes.text(end + gap, y, f"{rank:.2f}", size=8, color=MUTED, ha=side, va="center")
        colour = COLOURS[1] if method == baseline else "black"
        axes.text(end + 10.5 * gap, y, names[method], color=colour, ha=side, va="center")
    levels = top + 0.09 + 0.07 * np.arange(len(runs))
    thick = [[(xs[i] - 0.03, y), (xs[j] + 0.03, y)] for (i, j), y in zip(runs, levels, strict=True)]
    members = [(x, y) for (i, j), y in zip(runs, levels, strict=True) for x in xs[i : j + 1]]
    axes.add_collection(LineCollection(thin, colors=COLOURS[0], linewidths=0.7))
    axes.add_collection(LineCollection(thick, colors=COLOURS[1], linewidths=3.5))
    axes.plot(*np.reshape(members, (-1, 2)).T, ".", color="white", markersize=2, zorder=3)
    return figure


def _notes(comparison: Comparison, criterion: Criterion) -> list[str]:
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
    if procedure.against_baseline:
        notes.append("* differs from the baseline, which is in blue")
    return notes
