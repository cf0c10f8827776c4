"""The tables of one comparison, and the overview of many."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlcbench.analysis import statistics
from mlcbench.analysis.comparison import Comparison
from mlcbench.analysis.names import Criterion, counted, directions
from mlcbench.analysis.page.document import Entry, ReportTable, decimals, label, number, p_value
from mlcbench.analysis.statistics import ALPHA
from mlcbench.analysis.study import Study

MAX_COLUMNS = 12  # the width of the paper's tables
MARKS = (
    "Bold: significant at α = 0.05. †: the Wilcoxon test is significant but the Friedman test is not, "
    "so the result does not count."
)


def place(view: str, comparison: Comparison) -> str:
    """Which comparison a caption is about, such as `LPW / J48, as published`."""
    return ", ".join(filter(None, [comparison.title, view]))


def _p_cell(pair: Any) -> Entry:
    if pair.significant:
        return Entry(p_value(pair.p_holm), "strong")
    return Entry(f"† {p_value(pair.p_holm)}" if pair.decision else p_value(pair.p_holm))


def _best(losses: np.ndarray) -> np.ndarray:
    """Which entries of each row are its lowest; none where all of them tie."""
    ranks = statistics.ranks(losses)
    return (ranks == ranks.min(axis=1, keepdims=True)) & (np.ptp(ranks, axis=1, keepdims=True) > 0)


def _titled(comparison: Comparison, data: pd.DataFrame) -> pd.DataFrame:
    """A frame for a CSV file, with users' criteria under their own names."""
    n_datasets = data["criterion"].map((comparison.counts > 0).sum())
    return data.assign(criterion=data["criterion"].str.removeprefix("score:"), n_datasets=n_datasets)


def tests_table(view: str, comparison: Comparison) -> ReportTable:
    """Friedman p-values, average ranks and pairwise Wilcoxon p-values, laid out as in the paper."""
    methods, k = comparison.methods, len(comparison.methods)
    pairs = {(pair.criterion, pair.a, pair.b): pair for pair in comparison.pairs.itertuples()}
    per_block = min(len(comparison.criteria), max(1, MAX_COLUMNS // k))
    names = [label(f"{i} {title}") for i, title in enumerate(comparison.titles.values(), 1)]
    rows = []
    for start in range(0, len(comparison.criteria), per_block):
        block = [[label("Criterion", first=True)], [label("Friedman p")], [label("Average rank")]]
        block += [[name] for name in names]
        for criterion in comparison.criteria[start : start + per_block]:
            p = comparison.friedman.loc[criterion.name, "p_holm"]
            ranks = comparison.ranks.loc[criterion.name].to_numpy()
            block[0].append(Entry(criterion.title, "heading edge", k))
            block[1].append(
                Entry(f"{p:.3e}" if p < 0.001 else number(p), "edge" + (" strong" if p < ALPHA else ""), k)
            )
            for j, best in enumerate(_best(ranks[None])[0]):
                block[2].append(
                    Entry(number(ranks[j]), ("edge " if j == 0 else "") + ("best" if best else ""))
                )
            for i, a in enumerate(methods):
                tested = [_p_cell(pairs[criterion.name, a, b]) for b in methods[i + 1 :]]
                block[3 + i] += [Entry(style="edge"), *[Entry()] * i, *tested]
        spare = k * (per_block + 1 - len(block[0]))
        rows += [row + [Entry()] * spare for row in block[:-1]]
    header = [
        [
            label("Method"),
            *(Entry(str(j + 1), ("edge" if j == 0 else "")) for _ in range(per_block) for j in range(k)),
        ]
    ]
    key = ", ".join(f"{i} = {title}" for i, title in enumerate(comparison.titles.values(), 1))
    caption = (
        f"{place(view, comparison)}: tests over {counted(comparison.n_datasets, 'dataset')}. Methods: "
        f"{key}. Rank 1 is best. Below the ranks are the pairwise Wilcoxon p-values. Holm's method adjusts "
        f"those over the pairs, and Friedman's over the criteria. {MARKS} {directions(comparison.criteria)}"
    )
    rank = comparison.ranks.stack().to_dict()
    data = comparison.pairs[["criterion", "friedman_p_holm", "a", "b", "p", "p_holm", "significant"]]
    ranked = {
        f"rank_{side}": [rank[key] for key in zip(data["criterion"], data[side], strict=True)]
        for side in "ab"
    }
    return ReportTable(
        f"tests {view} {comparison.title}", caption, header, rows, _titled(comparison, data.assign(**ranked))
    )


def effects_table(view: str, comparison: Comparison) -> ReportTable:
    """Wins, ties and losses and the median difference, for every criterion and pair."""
    header = [label("Criterion"), label("Method"), label("Against"), Entry("Win / tie / loss")]
    header += [
        Entry("Median difference"),
        *[Entry("95% interval"), Entry("Wilcoxon p")] * comparison.testable,
    ]
    rows = []
    for criterion in comparison.criteria:
        digits = decimals(comparison.losses(criterion)) + 1
        pairs = comparison.pairs[comparison.pairs["criterion"] == criterion.name]
        for i, pair in enumerate(pairs.itertuples()):
            low, high = (number(end, digits, signed=True) for end in (pair.low, pair.high))
            row = [label("" if i else criterion.title, first=not i)]
            row += [label(comparison.titles[pair.b]), label(comparison.titles[pair.a])]
            row += [Entry(f"{pair.wins} / {pair.ties} / {pair.losses}"), _change_cell(pair, digits)]
            rows.append(row + [Entry(f"{low} to {high}"), _p_cell(pair)] * comparison.testable)
    caption = (
        f"{place(view, comparison)}: the size of each difference over "
        f"{counted(comparison.n_datasets, 'dataset')}. A win is a dataset on which the method did better "
        "than the one it is set against, and a difference is its score minus the other's. "
        f"{directions(comparison.criteria)}"
    )
    if comparison.testable:
        caption += f" Intervals are bootstrapped over datasets and not adjusted. ✓ better, ✗ worse. {MARKS}"
    return ReportTable(
        f"effects {view} {comparison.title}", caption, [header], rows, _titled(comparison, comparison.pairs)
    )


def _change_cell(pair: Any, digits: int) -> Entry:
    change = number(pair.median, digits, signed=True)
    hint = f"win / tie / loss: {pair.wins} / {pair.ties} / {pair.losses}"
    if not pair.significant:
        return Entry(f"† {change}" if pair.decision else change, hint=hint)
    mark, style = ("✓", "better") if pair.decision > 0 else ("✗", "worse")
    return Entry(f"{mark} {change}", f"strong {style}", hint=hint)


def _mean_cells(comparison: Comparison, criterion: Criterion) -> list[list[Entry]]:
    """Mean ± sd as (n_datasets, n_methods), with each dataset's best marked."""
    means, sds = (table[criterion.name].to_numpy() for table in (comparison.means, comparison.sds))
    digits = decimals(means)
    return [
        [
            Entry(
                number(mean, digits) + (f" ± {number(sd, digits)}" if np.isfinite(sd) else ""),
                ("strong best" if best else ""),
            )
            for mean, sd, best in zip(*row, strict=True)
        ]
        for row in zip(means, sds, _best(criterion.sign * means), strict=True)
    ]


def _mean_data(comparison: Comparison, criteria: Sequence[Criterion]) -> pd.DataFrame:
    k = len(comparison.methods)
    frames = [
        pd.DataFrame(
            {
                "dataset": comparison.means.index.repeat(k),
                "method": comparison.methods * comparison.n_datasets,
                "criterion": criterion.name.removeprefix("score:"),
                "value": comparison.means[criterion.name].to_numpy().ravel(),
                "sd": comparison.sds[criterion.name].to_numpy().ravel(),
                "n_folds": comparison.counts[criterion.name].to_numpy().repeat(k),
            }
        )
        for criterion in criteria
    ]
    return pd.concat(frames)


def _spread(comparison: Comparison) -> str:
    return "Mean ± standard deviation over folds and seeds. " if comparison.n_folds.max() > 1 else ""


def means_table(view: str, comparison: Comparison, criterion: Criterion) -> ReportTable:
    """One criterion, with a row per dataset and a column per method."""
    folded = bool(comparison.n_folds.max() > 1)
    header = [label("Dataset"), *[Entry("Folds")] * folded, *map(Entry, comparison.titles.values())]
    rows = [
        [label(dataset), *[Entry(str(n_folds))] * folded, *cells]
        for (dataset, n_folds), cells in zip(
            comparison.counts[criterion.name].items(), _mean_cells(comparison, criterion), strict=True
        )
    ]
    ranks = (Entry(number(rank, 2)) for rank in comparison.ranks.loc[criterion.name])
    rows.append([label("Average rank", first=True), *[Entry()] * folded, *ranks])
    caption = (
        f"{place(view, comparison)}: {criterion.title} ({criterion.direction}). {_spread(comparison)}"
        "The best of each row, before rounding, is bold."
    )
    name = f"means {view} {comparison.title} {criterion.title}"
    return ReportTable(name, caption, [header], rows, _mean_data(comparison, [criterion]))


def single_dataset_table(view: str, comparison: Comparison) -> ReportTable:
    """A comparison on one dataset, with a row per method and a column per criterion."""
    header = [label("Method"), *(Entry(criterion.title) for criterion in comparison.criteria)]
    columns = [_mean_cells(comparison, criterion)[0] for criterion in comparison.criteria]
    rows = [
        [label(title), *cells] for title, *cells in zip(comparison.titles.values(), *columns, strict=True)
    ]
    on = "" if "dataset" in comparison.group else f", on {comparison.means.index[0]}"
    caption = (
        f"{place(view, comparison)}{on}. {_spread(comparison)}The best of each column, before rounding, is "
        f"bold. {directions(comparison.criteria)}"
    )
    data = _mean_data(comparison, comparison.criteria)
    return ReportTable(f"means {view} {comparison.title}", caption, [header], rows, data)


def changes_overview(study: Study, view: str, comparisons: Sequence[Comparison]) -> ReportTable:
    """Each method's median change from its baseline, which comes first in every comparison given."""
    rows, frames = [], []
    for comparison in comparisons:
        baseline, *others = comparison.methods
        pairs = comparison.pairs[comparison.pairs["a"] == baseline]
        frames.append(_titled(comparison, pairs).assign(**comparison.group))
        for i, method in enumerate(others):
            against = zip(study.criteria, pairs[pairs["b"] == method].itertuples(), strict=True)
            cells = [
                _change_cell(pair, decimals(comparison.losses(criterion))) for criterion, pair in against
            ]
            rows.append(_overview_start(comparison, method, i) + cells)
    baselines = {comparison.titles[comparison.methods[0]] for comparison in comparisons}
    versus = f"the baseline ({baselines.pop()})" if len(baselines) == 1 else "each group's baseline"
    caption = (
        f"Median change from {versus} over n datasets{view and ', '}{view}. {directions(study.criteria)}"
    )
    if any(comparison.testable for comparison in comparisons):
        caption += f" ✓ better, ✗ worse. {MARKS}"
    return _overview(study, f"changes {view}", caption, rows, frames)


def ranks_overview(study: Study, view: str, comparisons: Sequence[Comparison]) -> ReportTable:
    """Each method's average rank on each criterion."""
    rows, frames = [], []
    for comparison in comparisons:
        ranks = comparison.ranks.rename_axis(index="criterion", columns="method")
        frames.append(_titled(comparison, ranks.stack().reset_index(name="rank")).assign(**comparison.group))
        best = _best(ranks.to_numpy())
        for i, method in enumerate(comparison.methods):
            cells = [
                Entry(number(rank, 2), ("strong best" if is_best else ""))
                for rank, is_best in zip(ranks[method], best[:, i], strict=True)
            ]
            rows.append(_overview_start(comparison, method, i) + cells)
    caption = (
        f"Average ranks over n datasets{view and ', '}{view}. Rank 1 is best, and the best in each group is "
        f"bold, whether or not its lead is significant. {directions(study.criteria)}"
    )
    return _overview(study, f"ranks {view}", caption, rows, frames)


def _overview_start(comparison: Comparison, method: str, position: int) -> list[Entry]:
    group, n = ("", "") if position else (comparison.title, str(comparison.n_datasets))
    start = [label(group, first=not position), Entry(n), label(comparison.titles[method])]
    return start if comparison.group else [start[2], Entry(str(comparison.n_datasets))]


def _overview(
    study: Study, name: str, caption: str, rows: list[list[Entry]], frames: list[pd.DataFrame]
) -> ReportTable:
    grouped = len(rows[0]) == len(study.criteria) + 3
    start = [label("Group"), Entry("n"), label("Method")] if grouped else [label("Method"), Entry("n")]
    header = [*start, *(Entry(criterion.title) for criterion in study.criteria)]
    return ReportTable(f"overview {name}", caption, [header], rows, pd.concat(frames))
