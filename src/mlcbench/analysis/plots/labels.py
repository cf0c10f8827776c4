"""Calibration, and the pictures of Benites & Sapozhnikova (2015) from `save_diagnostics=true`."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from mlcbench.analysis.mistakes import label_f1
from mlcbench.analysis.plots.style import COLOURS, GRID, MUTED, legend_below, series_styles, titled_figure

MAX_LABELS = 30
MAX_POINTS = 1000
MIN_SCORES = 10  # behind a point of calibration


def reliability(curves: Mapping[str, pd.DataFrame], place: str, own: Collection[str]) -> Figure:
    """A line for each method's `mistakes.calibration`."""
    figure = titled_figure(f"Calibration on {place}", 3.6, 3.9)
    axes, handles = figure.subplots(), []
    axes.plot([0, 1], [0, 1], color=GRID, zorder=0)
    for bins, style in zip(curves.values(), series_styles(list(curves), own, first=1), strict=True):
        shown = bins[bins["count"] >= MIN_SCORES]
        handles += axes.plot(shown["score"], shown["true"], clip_on=False, **style)
    axes.set(xlabel="mean score", ylabel="share of true labels", xlim=(0, 1), ylim=(0, 1))
    legend_below(figure, handles, list(curves), own)
    return figure


def label_results(counts: pd.DataFrame) -> pd.DataFrame:
    """True positives and F1 per method and label over all folds, with `position` 1 for the largest label."""
    sizes = counts.groupby("label")["n_train_positive"].mean().sort_values(ascending=False, kind="stable")
    totals = counts.groupby(["method", "label"], as_index=False)[["tp", "fp", "fn"]].sum()
    f1 = label_f1(totals["tp"], totals["tp"] + totals["fn"], totals["tp"] + totals["fp"])
    positions = pd.Series(np.arange(1, len(sizes) + 1), index=sizes.index)
    return totals.assign(f1=f1, position=totals["label"].map(positions))


def per_label(
    counts: pd.DataFrame, titles: Mapping[str, str], place: str = "", own: Collection[str] = ()
) -> Figure:
    """True positives and F1 per label, largest first. Many labels are averaged in runs of similar size."""
    labels = label_results(counts)
    step = -(-labels["position"].max() // MAX_LABELS)
    runs = labels.groupby(["method", ((labels["position"] - 1) // step).rename("run")])
    means = runs[["position", "tp", "f1"]].mean()
    figure, styles = titled_figure(place, 4.4), series_styles(list(titles.values()), own)
    xlabel = "label, from largest to smallest" + (f" (means of {step})" if step > 1 else "")
    for axes, column, title in zip(
        figure.subplots(2, sharex=True), ("tp", "f1"), ("true positives", "F1"), strict=True
    ):
        handles = [
            axes.plot(means.loc[method, "position"], means.loc[method, column], **styles[i])[0]
            for i, method in enumerate(titles)
        ]
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(xlabel=xlabel, ylabel=title)
        axes.label_outer()
        if column == "tp" and step > 1:  # the largest labels would flatten all the others
            axes.set_yscale("symlog", linthresh=1)
            axes.yaxis.set_major_formatter("{x:g}")
    legend_below(figure, handles, list(titles.values()), own)
    return figure


def threshold_curves(
    curves: pd.DataFrame, titles: Mapping[str, str], place: str = "", own: Collection[str] = ()
) -> Figure:
    """Micro and macro F1 on the test rows against one global threshold (`value`), as means over folds."""
    means = curves.groupby(["method", "value"])[["micro_f1", "macro_f1"]].mean()
    figure, styles = titled_figure(place, 4.4), series_styles(list(titles.values()), own)
    for axes, average in zip(figure.subplots(2, sharex=True, sharey=True), ("micro", "macro"), strict=True):
        handles: list[Line2D] = []
        for i, method in enumerate(titles):
            curve = means.loc[method, f"{average}_f1"]
            every = max(1, len(curve) // 10)
            handles += axes.plot(curve, markevery=(i % every, every), **styles[i])
        axes.set(xlabel="threshold", ylabel=f"{average} F1")
        axes.label_outer()
    legend_below(figure, handles, list(titles.values()), own)
    return figure


def rule_scores(scores: pd.DataFrame, place: str = "") -> Figure:
    """One fold's label pairs in falling order of their Kulczynski score, with IRAR's adaptive cut."""
    ordered = scores.sort_values("rank")
    cut = ordered["cut"].iloc[0]
    many = len(ordered) > MAX_POINTS
    shown = ordered.iloc[np.unique(np.geomspace(1, len(ordered), MAX_POINTS).round().astype(int)) - 1]
    shown = shown if many else ordered
    figure = titled_figure(place, 3.0)
    axes = figure.subplots()
    handles = [
        *axes.plot(shown["rank"], shown["score"], ".", markersize=3, color=MUTED),
        *axes.plot(shown["rank"], shown["smoothed"], color=COLOURS[1], linewidth=1.3),
        axes.axhline(cut, color=COLOURS[2], linestyle="--", linewidth=1.3),
    ]
    if many:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set(xlabel=f"{len(ordered):,} label pairs, best first", ylabel="Kulczynski score", ylim=(0, 1.04))
    kept = f"cut at {cut:.3f}, below {(ordered['score'] > cut).sum():,} pairs"
    legend_below(figure, handles, ["score", "smoothed", kept])
    return figure
