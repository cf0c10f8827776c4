"""The radar plots of the paper's Figures 1 and 2."""

from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.compared import Comparison
from mlcbench.analysis.criteria import LOSSES, stored_name
from mlcbench.analysis.page import tables
from mlcbench.analysis.page.document import Part, Plot, Section, Text, tabs, view_tabs, with_caveats
from mlcbench.analysis.plots.style import GRID, MUTED, canvas, mark_own, series_styles, wrapped

MAX_METHODS = 4  # more outlines cannot be told apart
_RADIUS = 1.15  # inches


def radar_section(analysis: Analysis) -> Section:
    """A gallery for each transformation, with a plot for each group on the paper's criteria."""
    content: dict[str, list[Part]] = {}
    papers = {loss.name for loss in LOSSES}
    for view in analysis.views:
        galleries: dict[str, list[Part]] = {}
        for c in analysis.filled(view):
            criteria = [
                found for found in c.criteria if stored_name(found) in papers and len(c.losses(found))
            ]
            if c.testable and len(c.methods) <= MAX_METHODS and len(criteria) > 2:
                place = tables.place(view, c)
                draw = partial(radar, replace(c, criteria=criteria), place)
                plot = Plot(f"radar {view} {c.title}", f"{place}: {c.n_datasets} datasets.", draw)
                shared = analysis.titles.levels(dict(list(c.group.items())[:1]))
                galleries.setdefault(shared, []).extend(with_caveats([plot], c.data_caveats))
        panels = [Section(title, [Section("", plots, "gallery")]) for title, plots in galleries.items()]
        intro = Text("The best rank, 1, is at the centre: a smaller outline is better.")
        content[view] = [intro, tabs("ranks", panels)] if panels else []
    return view_tabs("Average ranks", content)


def radar(comparison: Comparison, title: str) -> Figure:
    """Average ranks with a spoke per criterion and the best rank at the centre."""
    width, height = 2 * _RADIUS + 1.9, 2 * _RADIUS + 1.45
    titles, own = list(comparison.titles.values()), [comparison.titles[method] for method in comparison.own]
    names = [" " + wrapped(name, 44, 1) for name in titles]
    columns = len(names) if sum(map(len, names)) < 24 else 1
    figure, axes = canvas(width, height + 0.1 + 0.2 * len(names) / columns)
    outlines = _web(axes, comparison, (width / 2, height - _RADIUS - 0.47))
    axes.text(width / 2, 0.22, wrapped(f"{title}: average ranks", 46), size=9.5, ha="center", va="center")
    styles = series_styles(titles, own)
    lines = [axes.plot(*outline.T, **style)[0] for outline, style in zip(outlines, styles, strict=True)]
    mark_own(axes.legend(lines, names, loc="lower center", ncols=columns, columnspacing=1), titles, own)
    return figure


def _web(axes: Axes, comparison: Comparison, centre: tuple[float, float]) -> np.ndarray:
    """Draw the rings, spokes and labels. Returns each method's closed outline."""
    n_methods = len(comparison.methods)
    angles = np.linspace(0, 2 * np.pi, len(comparison.criteria) + 1)
    spokes = np.column_stack([np.sin(angles), -np.cos(angles)])

    def distance(rank: np.ndarray | float) -> np.ndarray | float:
        return _RADIUS * (0.12 + 0.88 * (rank - 1) / (n_methods - 1))  # rank 1 keeps a small ring

    rings = np.linspace(1, n_methods, 5 if n_methods == 3 else 3)
    grid = [centre + distance(ring) * spokes for ring in rings]
    grid += [centre + np.outer([distance(1), _RADIUS], spoke) for spoke in spokes[:-1]]
    axes.add_collection(LineCollection(grid, colors=GRID, linewidths=0.7))
    between = (spokes[0] + spokes[1]) / 2
    for ring in rings[:: len(rings) // 2]:
        x, y = centre + distance(ring) * between
        axes.text(x, y, f"{ring:g}", size=7, color=MUTED, ha="center", va="center", zorder=3)
    for criterion, (dx, dy) in zip(comparison.criteria, spokes, strict=False):
        # Labels near the top and the bottom stand further out, or they would run into their neighbours.
        x, y = centre[0] + (_RADIUS + 0.08) * dx, centre[1] + (_RADIUS + 0.08) * dy + 0.15 * dy**9
        side = "center" if abs(dx) < 0.05 else "left" if dx > 0 else "right"
        axes.text(x, y, wrapped(criterion.title, 10, 3), size=8, ha=side, va="center")
    ranks = comparison.ranks.to_numpy().T
    return centre + np.asarray(distance(np.column_stack([ranks, ranks[:, 0]])))[..., None] * spokes
