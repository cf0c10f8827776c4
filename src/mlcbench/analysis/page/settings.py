"""The sections on swept settings, and on what tuning chose."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.criteria import directions, key_criteria, leading
from mlcbench.analysis.digits import decimals, number
from mlcbench.analysis.page.document import Entry, Part, Plot, ReportTable, Row, Section, block, label, tabs
from mlcbench.analysis.page.protocol import Run
from mlcbench.analysis.plots.tradeoffs import MAX_SERIES, sensitivity
from mlcbench.analysis.sweeps import swept_settings, tuning_choices
from mlcbench.analysis.words import counted


def sensitivity_section(analysis: Analysis, runs: Sequence[Run]) -> Section:
    """The means at each value of each swept setting."""
    configs = {name: config for run in runs for name, config in run["methods"].items()}
    panels = []
    for setting, means in swept_settings(analysis.results, analysis.criteria, configs, analysis.titles):
        over = f"means over {counted(means['n_datasets'].iloc[0], 'dataset')}"
        caption = (
            f"{setting}: {over}. These are test results, so a value picked from them is judged too kindly. "
            f"{means['caveats'].iloc[0]}"
        ).rstrip()
        batches = [rows for _, rows in means.groupby(pd.factorize(means["method"])[0] // MAX_SERIES)]
        shown = []
        for c in leading(analysis.headline, key_criteria(analysis.criteria)):
            name = f"sensitivity {setting} {c.title}"
            plots: list[Part] = [
                Plot(name, caption, partial(sensitivity, rows, setting, c)) for rows in batches
            ]
            shown.append(Section(c.title, plots if np.isfinite(means[c.name]).any() else []))
        shown.append(Section("Table of all criteria", [_sweep_table(analysis, setting, means, caption)]))
        panels.append(Section(setting, [tabs("sweep-of", shown)]))
    return tabs("setting", panels, "Sensitivity")


def _sweep_table(analysis: Analysis, setting: str, means: pd.DataFrame, caption: str) -> ReportTable:
    criteria = analysis.ordered(analysis.criteria)
    digits = {criterion.name: decimals(means[criterion.name]) for criterion in criteria}
    rows = []
    for method, points in means.groupby("method", sort=False):
        rows.append(block(str(method)))
        for point in points.to_dict("records"):
            rows.append(
                [label(f"{point['value']:g}"), *(Entry(number(point[c], n)) for c, n in digits.items())]
            )
    header = [label(setting.rpartition(".")[2]), *(Entry(criterion.title) for criterion in criteria)]
    data = means[["method", "value", "n_datasets", *digits]].rename(columns={c.name: c.key for c in criteria})
    return ReportTable(f"sensitivity {setting}", f"{caption} {directions(criteria)}", [header], rows, data)


def tuning_section(analysis: Analysis) -> Section:
    """How often tuning chose each value."""
    choices = tuning_choices(analysis.results)
    if choices.empty:
        return Section("What tuning chose")
    rows: list[Row] = []
    for (method, setting), chosen in choices.groupby(["method", "setting"]):
        rows.append(block(f"{analysis.titles[method]}: {setting}"))
        for dataset, values in chosen.groupby("dataset"):
            common = values.sort_values("folds", ascending=False, kind="stable")
            said = [f"{value} ({folds})" for value, folds in common[["value", "folds"]].to_numpy()]
            rows.append([label(dataset), label(", ".join(said))])
    caption = (
        "The values that tuning chose on the training rows, each with the number of folds that chose it."
    )
    header = [label("Dataset"), label("Value (folds)")]
    return Section("What tuning chose", [ReportTable("tuning", caption, [header], rows, choices)])
