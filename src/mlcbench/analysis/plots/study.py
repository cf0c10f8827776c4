"""Figures about a whole study: where the gain comes from, the distance to a reference, and β."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mlcbench.analysis.comparison import level_sets, rows_at
from mlcbench.analysis.names import Criterion, levels_title
from mlcbench.analysis.plots.style import COLOURS, GRID, MUTED, legend_below, series_style, wrapped


def gain_bars(gains: pd.DataFrame, criteria: Sequence[Criterion]) -> Figure:
    """Stacked bars of `views.split_gain`, with a bar per value of its added column `title`."""
    titles = list(gains["title"].unique())
    labels = [wrapped(title, 30) for title in titles]
    row = 0.34 if "\n" in "".join(labels) else 0.25
    figure = Figure(
        figsize=(1.8 + 2.0 * max(2, len(criteria)), 0.9 + row * len(titles)), layout="constrained"
    )
    panels = figure.subplots(1, len(criteria), sharey=True, squeeze=False)[0]
    y = np.arange(len(titles))
    for axes, criterion in zip(panels, criteria, strict=True):
        part = gains[gains["criterion"] == criterion.name].set_index("title").loc[titles]
        # Parts of opposite sign start from zero, so that neither hides the other.
        start = part["thresholds"].where(part["thresholds"] * part["corrected"] > 0, 0)
        axes.use_sticky_edges = False
        handles = [
            axes.barh(y, part["thresholds"], 0.66, color=COLOURS[5]),
            axes.barh(y, part["corrected"], 0.66, left=start, color=COLOURS[1]),
            axes.plot(part["total"], y, "D", markersize=4, color="white", markeredgecolor="black")[0],
        ]
        axes.axvline(0, color=MUTED, linewidth=0.8)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.set(title=criterion.title, xlabel="fall in loss", ylim=(len(titles) - 0.4, -0.6))
    panels[0].set_yticks(y, labels)
    legend_below(figure, handles, ["from the thresholds", "from the correction", "total"])
    return figure


def reference_scatter(matched: pd.DataFrame, criteria: Sequence[Criterion]) -> Figure:
    """Ours against theirs, with a point per dataset and method of `published.against_reference`."""
    columns = min(4, len(criteria))
    rows = -(-len(criteria) // columns)
    figure = Figure(figsize=(max(4.0, 2.5 * columns), 2.45 * rows + 0.3), layout="constrained")
    panels = figure.subplots(rows, columns, squeeze=False).ravel()
    series = level_sets(matched, ["transformation", "correction"])
    for axes, criterion in zip(panels, criteria, strict=False):
        values = matched[matched["criterion"] == criterion.name]
        top = max(0.01, 1.05 * values[["ours", "theirs"]].to_numpy().max())
        axes.plot([0, top], [0, top], color=GRID, zorder=0)
        handles = [
            axes.plot(
                *rows_at(values, levels)[["theirs", "ours"]].to_numpy().T,
                **series_style(i) | {"linestyle": "", "markersize": 3, "fillstyle": "none", "mew": 0.7},
            )[0]
            for i, levels in enumerate(series)
        ]
        ticks = [tick for tick in MaxNLocator(3).tick_values(0, top) if tick <= top]
        axes.set(title=criterion.title, xticks=ticks, yticks=ticks, xlim=(0, top), ylim=(0, top))
        axes.set(xlabel="reference", ylabel="ours")
    for axes in panels[len(criteria) :]:
        axes.remove()
    legend_below(figure, handles, [levels_title(levels) for levels in series])
    return figure


def beta_shares(shares: pd.DataFrame) -> Figure:
    """A heat map of how often each method (a row) chose each β (a column), in per cent."""
    n_rows, n_columns = shares.shape
    labels = [wrapped(title, 50, 1) for title in shares.index]
    width = 1.4 + 0.072 * max(map(len, labels)) + 0.42 * max(4, n_columns)
    figure = Figure(figsize=(width, max(1.6, 0.7 + 0.19 * n_rows)), layout="constrained")
    axes = figure.subplots()
    mesh = axes.pcolormesh(shares.to_numpy(), cmap="Blues", vmin=0, edgecolors="white", linewidth=0.5)
    axes.set_xticks(np.arange(n_columns) + 0.5, [f"{beta:.3g}" for beta in shares.columns])
    axes.set_yticks(np.arange(n_rows) + 0.5, labels)
    axes.set(xlabel="β", ylim=(n_rows, 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(mesh, label="% of folds", aspect=max(8, n_rows))
    return figure
