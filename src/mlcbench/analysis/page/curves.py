"""The sections with a curve for each method: across a `training` key, and across a swept setting."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.criteria import Criterion
from mlcbench.analysis.curves import Curves, condition_curves
from mlcbench.analysis.digits import decimals, number
from mlcbench.analysis.page.document import (
    Entry,
    Part,
    Plot,
    ReportTable,
    Row,
    Section,
    block,
    label,
    sentence_case,
    tabs,
    with_caveats,
)
from mlcbench.analysis.plots.curves import curve_plot
from mlcbench.analysis.plots.style import MAX_SERIES
from mlcbench.analysis.sweeps import setting_curves
from mlcbench.analysis.traits import Record

_TEST_RESULTS = "These are test results, so a value picked from them is judged too kindly."


def conditions_section(analysis: Analysis) -> Section:
    found = condition_curves(analysis.results, analysis.criteria, analysis.headline, analysis.titles)
    panels = [
        Section(curves.name, with_caveats([_panel(analysis, curves, curves.name)], analysis.caveats))
        for curves in found
    ]
    return tabs("curves", panels, "Conditions")


def sensitivity_section(analysis: Analysis, runs: Sequence[Record]) -> Section:
    configs = {name: config for run in runs for name, config in run["methods"].items()}
    panels = []
    for curves in setting_curves(analysis.results, analysis.criteria, configs, analysis.titles):
        panel = _panel(analysis, curves, f"sensitivity {curves.name}")
        panels.append(
            Section(curves.name, with_caveats([panel], [_TEST_RESULTS, *curves.comparison.data_caveats]))
        )
    return tabs("setting", panels, "Sensitivity")


def _panel(analysis: Analysis, curves: Curves, stem: str) -> Section:
    keys = set(curves.points["criterion"])
    shown = [Section(c.title, _plots(analysis, curves, stem, c)) for c in analysis.drawn() if c.key in keys]
    table = _table(curves, stem, [c for c in analysis.ordered(analysis.criteria) if c.key in keys])
    return tabs("curve-of", [*shown, Section("Table of all criteria", [table])])


def _plots(analysis: Analysis, curves: Curves, stem: str, criterion: Criterion) -> list[Part]:
    points = curves.points[curves.points["criterion"] == criterion.key]
    if points["mean"].isna().all():
        return []
    scope = ", ".join(filter(None, [curves.comparison.scope(criterion), curves.place]))
    caption = f"Mean {criterion.title} {scope}, against {curves.meaning}."
    if points["low"].notna().any():
        if curves.comparison.single:
            caption += " A band is ± one standard deviation over the folds."
        else:
            within = " in that condition" if curves.is_share and points["method"].nunique() > 1 else ""
            caption += (
                f" A band is a 95% interval over the datasets, after each dataset's own level{within} is "
                "taken out."
            )
    title = sentence_case(f"mean {criterion.title} {scope}")
    draw = partial(curve_plot, curves, criterion, title, analysis.own_titles)
    batches = points.groupby(pd.factorize(points["method"])[0] // MAX_SERIES)
    return [Plot(f"{stem} {criterion.title}", caption, partial(draw, some)) for _, some in batches]


def _table(curves: Curves, stem: str, criteria: list[Criterion]) -> ReportTable:
    values = sorted(curves.points["value"].unique())
    rows: list[Row] = []
    for criterion in criteria:
        points = curves.points[curves.points["criterion"] == criterion.key]
        rows.append(block(f"{criterion.title} ({criterion.direction}), {curves.comparison.scope(criterion)}"))
        digits = decimals(points["mean"])
        for _, line in points.groupby("method", sort=False):
            means = dict(zip(line["value"], line["mean"], strict=True))
            rows.append(
                [label(line["title"].iloc[0]), *(Entry(number(means.get(v), digits)) for v in values)]
            )
    header = [label("Method"), *(Entry(curves.written(value)) for value in values)]
    caption = f"Means by {curves.meaning}{curves.place and ', with '}{curves.place}."
    return ReportTable(stem, caption, [header], rows, curves.points)
