"""Quality against cost, and against a swept setting."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from mlcbench.analysis.criteria import Criterion
from mlcbench.analysis.plots.style import GRID, legend_below, series_style, titled_figure

MAX_SERIES = 10


def costs(table: pd.DataFrame) -> pd.Series:
    """Seconds to fit and predict, for the methods of a leaderboard that have a time and a mean."""
    total = table["fit_seconds"] + table["predict_seconds"].fillna(0)
    return total[(total > 0) & np.isfinite(table["mean"])]


def unbeaten(seconds: pd.Series, losses: pd.Series) -> list[str]:
    """The methods that no other beats in both time and loss, fastest first.

    Examples
    --------
    >>> unbeaten(pd.Series({"a": 1, "b": 2, "c": 3}), pd.Series({"a": 0.3, "b": 0.4, "c": 0.1}))
    ['a', 'c']
    """
    ordered = pd.DataFrame({"seconds": seconds, "loss": losses}).dropna().sort_values(["seconds", "loss"])
    return list(ordered.index[ordered["loss"] < ordered["loss"].cummin().shift(fill_value=np.inf)])


def quality_against_cost(
    table: pd.DataFrame, criterion: Criterion, place: str, own: Collection[str]
) -> Figure:
    """A point per method of a leaderboard. Of many, the best, the user's own and the unbeaten are named."""
    seconds = costs(table)
    table = table.loc[seconds.index]
    front = unbeaten(seconds, criterion.sign * table["mean"])
    wanted = [table.index[0], *(method for method in table.index if method in own), *front[::-1]]
    named = table.index if len(table) <= MAX_SERIES else list(dict.fromkeys(wanted))[:MAX_SERIES]
    figure = titled_figure(f"{place}: {criterion.title} against time", 3.0)
    axes = figure.subplots()
    axes.step(seconds[front], table["mean"][front], where="post", color=GRID, zorder=0)
    shown, rest = table[table.index.isin(named)], table[~table.index.isin(named)]
    handles = [
        axes.plot(seconds[method], mean, **series_style(i + 1, linestyle="", markersize=5.5, zorder=3))[0]
        for i, (method, mean) in enumerate(shown["mean"].items())
    ]
    if len(rest):
        handles += axes.plot(seconds[rest.index], rest["mean"], ".", color="#9AA4AE")
    _log_axis(axes, seconds.max() / seconds.min())
    better = "higher" if criterion.higher_is_better else "lower"
    axes.set(xlabel="seconds per fold, to fit and predict", ylabel=f"mean ({better} is better)")
    legend_below(figure, handles, [*shown["name"], "the others"] if len(rest) else list(shown["name"]))
    return figure


def _log_axis(axes: Axes, ratio: float) -> None:
    """A logarithmic x axis where the values span enough to need one."""
    if ratio >= 10:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if ratio < 1000 else (1,)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())


def sensitivity(means: pd.DataFrame, setting: str, criterion: Criterion) -> Figure:
    """A line per method of `sweeps.swept_settings`."""
    figure = titled_figure(f"{criterion.title} against {setting}", 3.0)
    axes = figure.subplots()
    lines = dict(iter(means.groupby("method", sort=False)))
    handles = [
        axes.plot(rows["value"], rows[criterion.name], **series_style(i + 1))[0]
        for i, rows in enumerate(lines.values())
    ]
    if means["value"].min() > 0:
        _log_axis(axes, means["value"].max() / means["value"].min() / 2)
    better = "higher" if criterion.higher_is_better else "lower"
    axes.set(xlabel=setting, ylabel=f"mean ({better} is better)")
    legend_below(figure, handles, list(map(str, lines)))
    return figure
