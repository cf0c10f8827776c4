"""Tables of means: by dataset, and by criterion."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from mlcbench.analysis import statistics
from mlcbench.analysis.comparison import Comparison
from mlcbench.analysis.criteria import Criterion, directions
from mlcbench.analysis.digits import decimals, mean_and_sd, number
from mlcbench.analysis.page.document import Entry, ReportTable, label, styles
from mlcbench.analysis.words import counted, listing


def place(view: str, comparison: Comparison) -> str:
    """Which comparison a caption is about, such as `LPW / J48, as published`."""
    return ", ".join(filter(None, [comparison.title, view]))


def column_title(criterion: Criterion) -> Entry:
    """The head of a criterion's column, which sorts with its best end first."""
    return Entry(criterion.title, styles(high=criterion.higher_is_better))


def _mean_cells(
    means: np.ndarray, sds: np.ndarray, criterion: Criterion, *, sortable: bool = False
) -> list[list[Entry]]:
    """Mean ± sd with the best of each row marked, for arrays with a column per method."""
    digits = decimals(means)
    return [
        [
            Entry(
                mean_and_sd(mean, sd, digits),
                styles(strong=best, best=best),
                order=mean if sortable else None,
            )
            for mean, sd, best in zip(*row, strict=True)
        ]
        for row in zip(means, sds, statistics.best(criterion.sign * means), strict=True)
    ]


def _mean_data(comparison: Comparison, criteria: Sequence[Criterion]) -> pd.DataFrame:
    n, k = len(comparison.means), len(comparison.methods)
    frames = [
        pd.DataFrame(
            {
                "dataset": comparison.means.index.repeat(k),
                "method": comparison.methods * n,
                "criterion": criterion.key,
                "value": comparison.means[criterion.name].to_numpy().ravel(),
                "sd": comparison.sds[criterion.name].to_numpy().ravel(),
                "n_folds": comparison.counts[criterion.name].to_numpy().repeat(k),
                "title": list(comparison.titles.values()) * n,
            }
        )
        for criterion in criteria
    ]
    return pd.concat(frames)


def _spread(comparison: Comparison) -> str:
    return "Mean ± standard deviation over folds and seeds. " if comparison.n_folds.max() > 1 else ""


def means_table(view: str, comparison: Comparison, criterion: Criterion) -> ReportTable:
    """One criterion, with a row per dataset and a column per method."""
    header = [label("Dataset"), Entry("Folds"), *map(Entry, comparison.titles.values())]
    means, sds = (table[criterion.name].to_numpy() for table in (comparison.means, comparison.sds))
    rows = [
        [label(dataset), Entry(str(n_folds)), *cells]
        for (dataset, n_folds), cells in zip(
            comparison.counts[criterion.name].items(), _mean_cells(means, sds, criterion), strict=True
        )
    ]
    caption = f"{place(view, comparison)}: {criterion.title} ({criterion.direction}). {_spread(comparison)}"
    if len(comparison.methods) > 1:
        ranks = (Entry(number(rank, 2)) for rank in comparison.ranks.loc[criterion.name])
        rows.append([label("Average rank", first=True), Entry(), *ranks])
        caption += "The best of each row, before rounding, is bold."
    if comparison.n_folds.max() <= 1:
        for row in (header, *rows):
            del row[1]  # the number of folds
    name = f"means {view} {comparison.title} {criterion.title}"
    return ReportTable(name, caption, [header], rows, _mean_data(comparison, [criterion]))


def single_dataset_table(view: str, comparison: Comparison, criteria: Sequence[Criterion]) -> ReportTable:
    """A comparison on one dataset, with a row per method and a column per criterion."""
    header = [label("Method"), *map(column_title, criteria)]
    columns = [
        _mean_cells(comparison.means[c.name].to_numpy(), comparison.sds[c.name].to_numpy(), c, sortable=True)[
            0
        ]
        for c in criteria
    ]
    rows = [
        [label(title), *cells] for title, *cells in zip(comparison.titles.values(), *columns, strict=True)
    ]
    on = "" if "dataset" in comparison.group else f", on {comparison.means.index[0]}"
    caption = (
        f"{place(view, comparison)}{on}. {_spread(comparison)}The best of each column, before rounding, is "
        f"bold. {directions(criteria)}"
    )
    data = _mean_data(comparison, comparison.criteria)
    return ReportTable(f"means {view} {comparison.title}", caption, [header], rows, data, sortable=True)


def criteria_table(
    comparison: Comparison, criteria: Sequence[Criterion], own: Collection[str]
) -> ReportTable:
    """Means over datasets, with a row per method, the best on the first criterion first."""
    methods = list(comparison.standing(criteria[0]).index)
    shown = [criterion for criterion in criteria if criterion in comparison.criteria]
    means = pd.DataFrame({c.key: comparison.scores(c).mean() for c in shown}).loc[methods]
    single = comparison.single
    columns = []
    for criterion in shown:
        sds = comparison.sds[criterion.name][methods].to_numpy()[:1] * (1 if single else np.nan)
        columns += _mean_cells(means[criterion.key].to_numpy()[None], sds, criterion, sortable=True)
    rows = [
        [label(comparison.titles[method], strong=method in own), *cells]
        for method, *cells in zip(methods, *columns, strict=True)
    ]
    spread = _spread(comparison) if single else ""
    over = (
        f"on {comparison.means.index[0]}"
        if single
        else f"means over {counted(comparison.n_datasets, 'dataset')}"
    )
    caption = (
        f"{comparison.title}: {over}. {spread}The best of each column, before "
        f"rounding, is bold, whether or not its lead is significant. {directions(shown)}"
    )
    for criterion in shown:
        if (n := len(comparison.losses(criterion))) < comparison.n_datasets:
            caption += f" For {criterion.title}, only {counted(n, 'dataset')} count."
    if absent := [criterion.title for criterion in criteria if criterion not in shown]:
        caption += f" Not shown, as some method has no value: {listing(absent)}."
    names = pd.DataFrame({"method": methods, "title": map(comparison.titles.get, methods)}, methods)
    data = names.join(means.rename(columns={name: f"mean_{name}" for name in names}))
    name = f"criteria {comparison.title if comparison.group else ''}"
    header = [label("Method"), *map(column_title, shown)]
    return ReportTable(name, caption, [header], rows, data, sortable=True)
