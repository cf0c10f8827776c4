"""The section on single labels, thresholds and rules, for runs that saved their diagnostics."""

from functools import partial
from pathlib import Path

import pandas as pd

from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.axes import AXES, CHOICE_COLUMNS, is_labelled, level_sets, rows_at
from mlcbench.analysis.page.document import Part, Plot, Section, Text, tabs
from mlcbench.analysis.plots import labels
from mlcbench.analysis.results import read_table
from mlcbench.analysis.sources import STORED_DATASET
from mlcbench.analysis.titles import Titles
from mlcbench.conditions import NO_CONDITION

MAX_GROUPS = 30  # each takes about a second to draw
_RUN_ID = [STORED_DATASET, "method", "seed", "fold", "condition"]


def diagnostics_section(analysis: Analysis, folder: Path) -> Section:
    """The pictures of each dataset: two for each group of methods, and one for each set of IRAR rules."""
    title = "Labels, thresholds and rules"
    runs = analysis.results[[*_RUN_ID, "dataset", *AXES, *CHOICE_COLUMNS.values()]]
    counts, curves = (
        _saved(folder, name).merge(runs, on=_RUN_ID) for name in ("label_counts", "threshold_curves")
    )
    if counts.empty:
        return Section(title)
    scores = dict(iter(_saved(folder, "rule_scores").groupby(_RUN_ID)))
    varying = [axis for axis in AXES if runs[axis].nunique() > 1]
    along = varying if "method" in analysis.along else list(analysis.along)
    others = [axis for axis in AXES if axis not in along and axis in ("transformation", "base", *varying)]
    if "method" in analysis.along and is_labelled(analysis.results).any():
        along, others = ["method"], []
    groups = level_sets(counts, ["dataset", *others])
    by_dataset: dict[str, list[Section]] = {}
    for group in groups[:MAX_GROUPS]:
        place = analysis.titles.levels(group)
        plots = _label_plots(rows_at(counts, group), rows_at(curves, group), place, along, analysis)
        within = analysis.titles.levels({axis: group[axis] for axis in others})
        by_dataset.setdefault(group["dataset"], []).append(Section(within, plots))
    intro = "These pictures show F1 itself, not its loss: higher is better."
    if len(groups) > MAX_GROUPS:
        intro += f" They cover the first {MAX_GROUPS} of {len(groups)} groups; choose others with --where."
    panels = [
        Section(
            dataset,
            [
                tabs("labels-group", sections),
                *_rule_plots(rows_at(runs, {"dataset": dataset}), scores, analysis.titles),
            ],
        )
        for dataset, sections in by_dataset.items()
    ]
    return Section(title, [Text(intro), tabs("dataset", panels)])


def _saved(folder: Path, name: str) -> pd.DataFrame:
    table = read_table(folder, name).rename(columns={"dataset": STORED_DATASET, "threshold": "value"})
    if table.empty:
        return pd.DataFrame(columns=_RUN_ID)
    return table.assign(
        condition=table.reindex(columns=["condition"])["condition"].astype(object).fillna(NO_CONDITION)
    )


def _label_plots(
    counts: pd.DataFrame, curves: pd.DataFrame, place: str, along: list[str], analysis: Analysis
) -> list[Part]:
    methods = level_sets(counts, along)
    rivals = {rows_at(counts, levels)["method"].iloc[0]: levels for levels in methods}
    titles = dict(zip(rivals, analysis.titles.rivals(list(rivals.items())), strict=True))
    own = analysis.own_titles
    counts = counts[counts.groupby(["seed", "fold"])["method"].transform("nunique") == len(titles)]
    folds = counts[["seed", "fold"]].drop_duplicates()
    if folds.empty:
        return [Text("No fold has diagnostics for all of these methods.", style="aside")]
    over = f", over {len(folds)} folds" if len(folds) > 1 else ""
    caption = (
        f"{place}: true positives and F1 on the test rows{over}, with labels ordered by their training "
        "size. A label that is never true and never predicted has no F1."
    )
    plots: list[Part] = [
        Plot(f"labels {place}", caption, partial(labels.per_label, counts, titles, place, own))
    ]
    if not (curves := curves.merge(folds)).empty:
        drawn = {method: title for method, title in titles.items() if method in set(curves["method"])}
        caption = (
            f"{place}: F1 on the test rows{over}, had one threshold been used for every label. Do not "
            "choose a threshold from it: it uses test labels."
        )
        plots.append(
            Plot(f"thresholds {place}", caption, partial(labels.threshold_curves, curves, drawn, place, own))
        )
    return plots


def _rule_plots(runs: pd.DataFrame, scores: dict[tuple, pd.DataFrame], titles: Titles) -> list[Part]:
    scored = runs[pd.MultiIndex.from_frame(runs[_RUN_ID]).isin(list(scores))] if scores else runs[:0]
    several = len(scored.drop_duplicates(["seed", "fold"])) > 1
    plots: list[Part] = []
    # Rules come from the training labels alone, so one method stands for all with the same rules.
    for run in scored.sort_values(["rules", "seed", "fold"]).drop_duplicates("rules").to_dict("records"):
        place = titles.levels({axis: run[axis] for axis in ("dataset", "rules")})
        which = f" (seed {run['seed']}, fold {run['fold']})" if several else ""
        draw = partial(labels.rule_scores, scores[tuple(run[name] for name in _RUN_ID)], place)
        plots.append(
            Plot(f"rules {place}", f"{place}: the label pairs' scores and the adaptive cut{which}.", draw)
        )
    return plots
