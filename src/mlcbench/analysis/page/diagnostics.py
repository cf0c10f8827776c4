"""The section on single labels, thresholds and rules, for runs that saved their diagnostics."""

from functools import partial
from pathlib import Path

import pandas as pd

from mlcbench.analysis.comparison import level_sets, rows_at
from mlcbench.analysis.names import AXES, counted, levels_title
from mlcbench.analysis.page.document import Part, Plot, Section, Text, tabs
from mlcbench.analysis.plots import diagnostics
from mlcbench.analysis.results import read_table
from mlcbench.analysis.study import Study

MAX_GROUPS = 30  # each takes about a second to draw


def diagnostics_section(study: Study, folder: Path) -> Section:
    """Three pictures for each dataset and group of methods."""
    title = "Labels, thresholds and rules"
    ids = ["source", "method", "seed", "fold"]
    runs = study.results[[*ids, "dataset", *AXES]]
    saved = {}
    for name in ("label_counts", "threshold_curves", "rule_scores"):
        if not (table := read_table(folder, name)).empty:
            saved[name] = table.rename(columns={"dataset": "source"}).merge(runs, on=ids)
    if "label_counts" not in saved or saved["label_counts"].empty:
        return Section(title)
    counts = saved["label_counts"]
    along = (
        [axis for axis in AXES if runs[axis].nunique() > 1] if "method" in study.along else list(study.along)
    )
    others = [
        a for a in AXES if a not in along and (a in ("transformation", "base") or runs[a].nunique() > 1)
    ]
    groups = level_sets(counts, ["dataset", *others])
    by_dataset: dict[str, list[Section]] = {}
    for group in groups[:MAX_GROUPS]:
        plots = _plots({name: rows_at(table, group) for name, table in saved.items()}, group, along)
        within = levels_title({axis: group[axis] for axis in others})
        by_dataset.setdefault(group["dataset"], []).append(Section(within, plots))
    intro = "These pictures show F1 itself, not its loss: higher is better."
    if len(groups) > MAX_GROUPS:
        intro += f" They cover the first {MAX_GROUPS} of {len(groups)} groups; choose others with --where."
    panels = [Section(dataset, [tabs("", sections)]) for dataset, sections in by_dataset.items()]
    return Section(title, [Text(intro), tabs("", panels)])


def _plots(saved: dict[str, pd.DataFrame], group: dict[str, str], along: list[str]) -> list[Part]:
    counts, place = saved["label_counts"], levels_title(group)
    titles = {
        rows_at(counts, levels)["method"].iloc[0]: levels_title(levels) or place
        for levels in level_sets(counts, along)
    }
    shared = counts.groupby(["seed", "fold"])["method"].transform("nunique") == len(titles)
    folds = counts.loc[shared, ["seed", "fold"]].drop_duplicates()
    if folds.empty:
        return [Text("No fold has diagnostics for all of these methods.", style="aside")]
    over = f", over {counted(len(folds), 'fold')}" * (len(folds) > 1)
    caption = (
        f"{place}: true positives and F1 on the test rows{over}, with labels ordered by their training size."
    )
    plots: list[Part] = [
        Plot(f"labels {place}", caption, partial(diagnostics.per_label, counts[shared], titles))
    ]
    if "threshold_curves" in saved and not (curves := saved["threshold_curves"].merge(folds)).empty:
        drawn = {method: title for method, title in titles.items() if method in set(curves["method"])}
        caption = (
            f"{place}: F1 on the test rows{over}, had one threshold been used for every label. Methods that differ "
            "only in their threshold rule share a curve. Do not choose a threshold from it: it uses test labels."
        )
        plots.append(
            Plot(f"thresholds {place}", caption, partial(diagnostics.threshold_curves, curves, drawn))
        )
    if "rule_scores" in saved:
        scores = saved["rule_scores"].sort_values(["seed", "fold"], kind="stable")
        # Rules come from the training labels alone, so one method stands for all with the same rules.
        for run in scores.drop_duplicates("rules")[["rules", "method", "seed", "fold"]].to_dict("records"):
            rules = levels_title({"dataset": group["dataset"], "rules": run["rules"]})
            caption = f"{rules}: the scores of the label pairs, and the adaptive cut"
            caption += f" (seed {run['seed']}, fold {run['fold']})." if len(folds) > 1 else "."
            plots.append(
                Plot(f"rules {rules}", caption, partial(diagnostics.rule_scores, rows_at(scores, run)))
            )
    return plots
