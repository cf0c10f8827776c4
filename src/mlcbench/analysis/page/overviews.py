"""Tables over all criteria: the changes and ranks within many comparisons, and the Friedman tests of one."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from mlcbench.analysis import statistics
from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.compared import Comparison
from mlcbench.analysis.criteria import Criterion, direction_sentence
from mlcbench.analysis.digits import number, p_value
from mlcbench.analysis.page.document import Entry, Part, ReportTable, Row, block, label, styles
from mlcbench.analysis.page.pair_tables import change_cell, change_digits, keyed, marks_caption, spelled_out
from mlcbench.analysis.page.tables import fewer_datasets, place
from mlcbench.analysis.words import counted, listing


def changes_overview(analysis: Analysis, view: str, comparisons: Sequence[Comparison]) -> ReportTable:
    """Each method's median change from its baseline, which comes first in every comparison given."""
    rows, frames = [], []
    for comparison in comparisons:
        baseline, *others = comparison.methods
        pairs = comparison.pairs[comparison.pairs["a"] == baseline]
        frames.append(spelled_out(comparison, pairs, **comparison.group))
        columns = []
        for criterion in analysis.ordered(analysis.criteria):
            digits = change_digits(comparison, criterion)
            found = comparison.pair_rows(criterion)
            columns.append([change_cell(pair, digits) for pair in found if pair.a == baseline])
        rows += _group_rows(comparison, others, columns)
    baselines = {comparison.titles[comparison.methods[0]] for comparison in comparisons}
    versus = f"the baseline ({baselines.pop()})" if len(baselines) == 1 else "each group's baseline"
    caption = f"Median change from {versus} over datasets{view and ', '}{view}. "
    caption += direction_sentence(analysis.criteria)
    if tested := [comparison for comparison in comparisons if comparison.testable]:
        caption += f" {marks_caption('the baseline', *tested)}"
    caption += _by_group(
        {c: [*fewer_datasets(c, c.criteria), *c.test_caveats(c.criteria)] for c in comparisons}
    )
    return _overview(analysis, f"changes {view}", caption, rows, frames)


def ranks_overview(analysis: Analysis, view: str, comparisons: Sequence[Comparison]) -> ReportTable:
    """Each method's average rank on each criterion."""
    rows, frames = [], []
    for comparison in comparisons:
        ranks = comparison.ranks.rename_axis(index="criterion", columns="method")
        frames.append(keyed(comparison, ranks.stack().reset_index(name="rank")).assign(**comparison.group))
        values: np.ndarray = ranks.loc[[c.name for c in analysis.ordered(analysis.criteria)]].to_numpy()
        columns = [
            [Entry(number(rank, 2), styles(strong=best)) for rank, best in zip(*row, strict=True)]
            for row in zip(values, statistics.best(values), strict=True)
        ]
        rows += _group_rows(comparison, comparison.methods, columns)
    caption = (
        f"Average ranks over datasets{view and ', '}{view}. Rank 1 is best, and the best in each group is "
        "bold, whether or not its lead is significant."
    )
    caption += _by_group({c: fewer_datasets(c, c.criteria) for c in comparisons})
    return _overview(analysis, f"ranks {view}", caption, rows, frames)


def _by_group(sentences: Mapping[Comparison, Sequence[str]]) -> str:
    """The groups' sentences for a caption, each once. One that is not true of all names its groups."""
    groups: dict[str, list[str]] = {}
    for comparison, texts in sentences.items():
        for text in texts:
            groups.setdefault(text, []).append(comparison.title)
    return "".join(
        f" {text}" if len(titles) == len(sentences) else f" {listing(titles, 6)}: {text}"
        for text, titles in groups.items()
    )


def _group_rows(comparison: Comparison, methods: Sequence[str], columns: list[list[Entry]]) -> list[Row]:
    rows = [[label(comparison.titles[m]), *cells] for m, *cells in zip(methods, *columns, strict=True)]
    return [block(f"{comparison.title}, {counted(comparison.n_datasets, 'dataset')}"), *rows]


def _overview(
    analysis: Analysis, name: str, caption: str, rows: list[Row], frames: list[pd.DataFrame]
) -> ReportTable:
    header = [label("Method"), *(Entry(criterion.title) for criterion in analysis.ordered(analysis.criteria))]
    return ReportTable(f"overview {name}", caption, [header], rows, pd.concat(frames))


def friedman_table(view: str, comparison: Comparison, criteria: Sequence[Criterion]) -> list[Part]:
    """Both statistics beside their critical values; nothing for two methods."""
    tests = comparison.friedman.loc[[criterion.name for criterion in criteria]].dropna()
    if tests.empty:
        return []
    alpha, titles = comparison.procedure.alpha, {criterion.name: criterion.title for criterion in criteria}
    rows = [
        [
            label(titles[test.Index]),
            Entry(number(test.chi2, 2)),
            Entry(number(test.chi2_critical, 2)),
            Entry(p_value(test.p)),
            Entry(p_value(test.p_holm), styles(strong=test.p_holm < alpha)),
            Entry(number(test.f, 2) if np.isfinite(test.f) else "∞", "edge"),
            Entry(number(test.f_critical, 2)),
            Entry(p_value(test.f_p)),
        ]
        for test in tests.itertuples()
    ]
    header = [
        [Entry(), Entry("Friedman", span=4), Entry("Iman–Davenport", "edge", 3)],
        [label("Criterion"), *map(Entry, ["χ²", "Critical", "p", "Adjusted p"])],
    ]
    header[1] += [Entry("F", "edge"), Entry("Critical"), Entry("p")]
    caption = (
        f"{place(view, comparison)}: whether {len(comparison.methods)} methods differ in rank over "
        f"{counted(comparison.n_datasets, 'dataset')}. Both statistics are corrected for ties. The critical "
        f"values are for one criterion at α = {alpha:g}. Holm's method adjusts Friedman's p over the "
        "criteria, and a significant one is bold."
    )
    tested = [criterion for criterion in criteria if criterion.name in tests.index]
    caption = " ".join([caption, *fewer_datasets(comparison, tested)])
    data = keyed(comparison, tests.rename_axis("criterion").reset_index())
    return [ReportTable(f"friedman {view} {comparison.title}", caption, header, rows, data)]
