"""Tables of tests and effect sizes for one comparison, and the overview of many."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlcbench.analysis import statistics
from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.comparison import Comparison
from mlcbench.analysis.criteria import Criterion, directions
from mlcbench.analysis.digits import decimals, number, p_value
from mlcbench.analysis.page.document import Entry, ReportTable, Row, block, label, styles
from mlcbench.analysis.page.tables import place
from mlcbench.analysis.words import counted

MAX_COLUMNS = 9  # what fits a journal's line
MAX_PAIRED = 12  # of more methods, the page shows only one method's pairs


def _marks(*comparisons: Comparison) -> str:
    procedure = comparisons[0].procedure
    bold = f"Bold: significant at α = {procedure.alpha:g}."
    if not any(comparison.gated for comparison in comparisons):
        return bold
    return (
        f"{bold} †: the {procedure.title} test is significant but the Friedman test is not, so the result "
        "does not count."
    )


def p_title(comparison: Comparison) -> str:
    """The head of a column of pairwise p-values. A single pair has nothing to be adjusted over."""
    return "Adjusted p" if comparison.gated else "p"


def _adjustment(comparison: Comparison) -> str:
    """What the p-values allow for."""
    if not comparison.gated:
        return "They are not adjusted over the criteria."
    procedure = comparison.procedure
    pairs = "the comparisons with the baseline" if procedure.against_baseline else "all pairs"
    if procedure.test == "wilcoxon":
        return f"Holm's method adjusts them over {pairs}, and Friedman's over the criteria."
    return f"They allow for {pairs}; Holm's method adjusts Friedman's over the criteria."


def _p_cell(pair: Any) -> Entry:
    if pair.significant:
        return Entry(p_value(pair.p_adjusted), "strong")
    return marked(p_value(pair.p_adjusted), pair)


def marked(text: str, pair: Any, side: int = 1, **more: Any) -> Entry:
    """A cell that says whether b is significantly better or worse than a; with `side` -1, a than b."""
    if not pair.significant:
        return Entry(f"† {text}" if pair.decision else text, **more)
    mark, style = ("✓", "better") if side * pair.decision > 0 else ("✗", "worse")
    return Entry(f"{mark} {text}", f"strong {style}", **more)


def _change_cell(pair: Any, digits: int) -> Entry:
    hint = f"win / tie / loss: {pair.wins} / {pair.ties} / {pair.losses}"
    return marked(number(pair.median, digits, signed=True), pair, hint=hint)


def _friedman_cell(comparison: Comparison, criterion: Criterion, span: int = 1) -> Entry:
    p = comparison.friedman.loc[criterion.name, "p_holm"]
    text = f"{p:.3e}" if p < 0.001 and span > 1 else p_value(p)
    return Entry(text, styles(edge=span > 1, strong=p < comparison.procedure.alpha), span)


def _keyed(comparison: Comparison, data: pd.DataFrame) -> pd.DataFrame:
    """A frame for a CSV file, with users' criteria under their own names."""
    n_datasets = data["criterion"].map({c.name: len(comparison.scores(c)) for c in comparison.criteria})
    keys = {criterion.name: criterion.key for criterion in comparison.criteria}
    return data.assign(criterion=data["criterion"].map(keys), n_datasets=n_datasets)


def _spelled_out(comparison: Comparison, pairs: pd.DataFrame, **group: str) -> pd.DataFrame:
    """The pairs, with columns whose names say whose wins they are, and which method is better."""
    names = {"losses": "a_wins", "wins": "b_wins", "median": "median_b_minus_a"}
    better = pairs["b"].where(pairs["decision"] > 0, pairs["a"]).where(pairs["significant"], "")
    data = _keyed(comparison, pairs.drop(columns="p_holm").rename(columns=names))
    return data.assign(**group, significantly_better=better)


def _focus(analysis: Analysis, comparison: Comparison) -> str | None:
    """Whose pairs alone are shown, with --baseline or many methods: the baseline's, user's or best's."""
    if not comparison.procedure.against_baseline and len(comparison.methods) <= MAX_PAIRED:
        return None
    order = comparison.standing(analysis.headline).index
    own = (method for method in order if comparison.stored[method] in analysis.own)
    return analysis.baseline_of(comparison) or next(own, order[0])


def _narrowed(table: ReportTable, comparison: Comparison, focus: str | None) -> ReportTable:
    if focus is not None and not comparison.procedure.against_baseline:
        table.shown = table.data[(table.data["a"] == focus) | (table.data["b"] == focus)]
        table.caption += " The other pairs are only in the CSV file in the folder tables/."
    return table


def tests_table(analysis: Analysis, view: str, comparison: Comparison) -> ReportTable:
    """Adjusted p-values: of all pairs with the ranks, laid out as in the paper, or of one method's."""
    criteria, focus = analysis.ordered(comparison.criteria), _focus(analysis, comparison)
    test = f"{'adjusted ' if comparison.gated else ''}{comparison.procedure.title}"
    if focus is None:
        header, rows = _all_pairs(comparison, criteria)
        content = f"Rank 1 is best. Below the ranks are the {test} p-values of the numbered methods."
        last = f"{len(comparison.methods)} is {comparison.titles[comparison.methods[-1]]}"
        content += f" Method {last}."
    else:
        header, rows = _against_one(comparison, criteria, focus)
        content = f"The {test} p-values of each method against {comparison.titles[focus]}: ✓ better, ✗ worse."
    caption = (
        f"{place(view, comparison)}: tests over {counted(comparison.n_datasets, 'dataset')}. {content} "
        f"{_adjustment(comparison)} {_marks(comparison)}"
    )
    pairs, ranks = comparison.pairs, comparison.ranks.stack()
    ranked = {
        f"rank_{side}": ranks.reindex(pd.MultiIndex.from_frame(pairs[["criterion", side]])).to_numpy()
        for side in "ab"
    }
    data = pairs[["criterion", "friedman_p_holm", "a", "b", "p", "p_adjusted", "significant"]]
    data = _keyed(comparison, data.assign(**ranked))
    return _narrowed(
        ReportTable(f"tests {view} {comparison.title}", caption, [header], rows, data), comparison, focus
    )


def _all_pairs(comparison: Comparison, criteria: Sequence[Criterion]) -> tuple[Row, list[Row]]:
    methods, k = comparison.methods, len(comparison.methods)
    pairs = {(pair.criterion, pair.a, pair.b): pair for pair in comparison.pairs.itertuples()}
    per_band = min(len(criteria), max(1, MAX_COLUMNS // k))
    names = [label(f"{i} {title}") for i, title in enumerate(comparison.titles.values(), 1)]
    rows: list[Row] = []
    for start in range(0, len(criteria), per_band):
        band = [[label("Criterion", first=True)], [label("Adj. Friedman p")], [label("Average rank")]]
        band += [[name] for name in names]
        for criterion in criteria[start : start + per_band]:
            ranks = comparison.ranks.loc[criterion.name].to_numpy()
            band[0].append(Entry(criterion.title, "heading edge", k))
            band[1].append(_friedman_cell(comparison, criterion, k))
            for j, best in enumerate(statistics.best(ranks[None])[0]):
                band[2].append(Entry(number(ranks[j]), styles(edge=j == 0, best=best)))
            for i, a in enumerate(methods):
                tested = [_p_cell(pairs[criterion.name, a, b]) for b in methods[i + 1 :]]
                band[3 + i] += [Entry(style="edge"), *[Entry()] * i, *tested]
        if not comparison.gated:
            del band[1]
        spare = k * (per_band + 1 - len(band[0]))
        rows += [row + [Entry()] * spare for row in band[:-1]]
    numbers = [Entry(str(j + 1), styles(edge=j == 0)) for _ in range(per_band) for j in range(k)]
    return [label("Method"), *numbers], rows


def _against_one(comparison: Comparison, criteria: Sequence[Criterion], focus: str) -> tuple[Row, list[Row]]:
    others = [method for method in comparison.methods if method != focus]
    columns = [
        [
            marked(p_value(p.p_adjusted), p, -1)
            for p in comparison.seen_from(focus, c).loc[others].itertuples()
        ]
        for c in criteria
    ]
    rows: list[Row] = []
    if comparison.gated:
        rows.append([label("Adj. Friedman p"), *(_friedman_cell(comparison, c) for c in criteria)])
    for i, (method, *cells) in enumerate(zip(others, *columns, strict=True)):
        rows.append([label(comparison.titles[method], first=not i), *cells])
    return [label("Method"), *(Entry(criterion.title) for criterion in criteria)], rows


def effects_table(analysis: Analysis, view: str, comparison: Comparison) -> ReportTable:
    """Wins, ties and losses and the median difference, for every criterion and pair."""
    header = [label("Pair"), Entry("Win / tie / loss"), Entry("Median difference")]
    if comparison.testable:
        header += [Entry("95% interval"), Entry(f"{p_title(comparison)} ({comparison.procedure.title})")]
    focus, titles = _focus(analysis, comparison), comparison.titles
    rows = []
    for criterion in analysis.ordered(comparison.criteria):
        digits = decimals(comparison.losses(criterion)) + 1
        pairs = comparison.pairs_on(criterion)
        if focus is not None:
            is_baseline = focus == analysis.baseline_of(comparison)
            pairs = pairs[pairs["a"] == focus] if is_baseline else comparison.seen_from(focus, criterion)
        rows.append(block(criterion.title))
        for pair in pairs.itertuples():
            low, high = (number(end, digits, signed=True) for end in (pair.low, pair.high))
            row = [label(f"{titles[pair.b]} against {titles[pair.a]}")]
            row += [Entry(f"{pair.wins} / {pair.ties} / {pair.losses}"), _change_cell(pair, digits)]
            if comparison.testable:
                row += [Entry(f"{low} to {high}"), _p_cell(pair)]
            rows.append(row)
    caption = (
        f"{place(view, comparison)}: the size of each difference over "
        f"{counted(comparison.n_datasets, 'dataset')}. A win is a dataset on which the first-named method "
        f"did better, and a difference is its value minus the other's. {directions(comparison.criteria)}"
    )
    if comparison.testable:
        caption += " Intervals are bootstrapped over datasets and not adjusted. ✓ better, ✗ worse. "
        caption += _marks(comparison)
    data = _spelled_out(comparison, comparison.pairs)
    table = ReportTable(f"effects {view} {comparison.title}", caption, [header], rows, data)
    return _narrowed(table, comparison, focus)


def changes_overview(analysis: Analysis, view: str, comparisons: Sequence[Comparison]) -> ReportTable:
    """Each method's median change from its baseline, which comes first in every comparison given."""
    rows, frames = [], []
    for comparison in comparisons:
        baseline, *others = comparison.methods
        pairs = comparison.pairs[comparison.pairs["a"] == baseline]
        frames.append(_spelled_out(comparison, pairs, **comparison.group))
        columns = []
        for criterion in analysis.ordered(analysis.criteria):
            digits = decimals(comparison.losses(criterion))
            found = pairs[pairs["criterion"] == criterion.name]
            columns.append([_change_cell(pair, digits) for pair in found.itertuples()])
        rows += _group_rows(comparison, others, columns)
    baselines = {comparison.titles[comparison.methods[0]] for comparison in comparisons}
    versus = f"the baseline ({baselines.pop()})" if len(baselines) == 1 else "each group's baseline"
    caption = (
        f"Median change from {versus} over datasets{view and ', '}{view}. {directions(analysis.criteria)}"
    )
    if tested := [comparison for comparison in comparisons if comparison.testable]:
        caption += f" ✓ better, ✗ worse. {_marks(*tested)}"
    return _overview(analysis, f"changes {view}", caption, rows, frames)


def ranks_overview(analysis: Analysis, view: str, comparisons: Sequence[Comparison]) -> ReportTable:
    """Each method's average rank on each criterion."""
    rows, frames = [], []
    for comparison in comparisons:
        ranks = comparison.ranks.rename_axis(index="criterion", columns="method")
        frames.append(_keyed(comparison, ranks.stack().reset_index(name="rank")).assign(**comparison.group))
        values: np.ndarray = ranks.loc[[c.name for c in analysis.ordered(analysis.criteria)]].to_numpy()
        columns = [
            [Entry(number(rank, 2), styles(strong=best, best=best)) for rank, best in zip(*row, strict=True)]
            for row in zip(values, statistics.best(values), strict=True)
        ]
        rows += _group_rows(comparison, comparison.methods, columns)
    caption = (
        f"Average ranks over datasets{view and ', '}{view}. Rank 1 is best, and the best in each group is "
        "bold, whether or not its lead is significant."
    )
    return _overview(analysis, f"ranks {view}", caption, rows, frames)


def _group_rows(comparison: Comparison, methods: Sequence[str], columns: list[list[Entry]]) -> list[Row]:
    rows = [[label(comparison.titles[m]), *cells] for m, *cells in zip(methods, *columns, strict=True)]
    return [block(f"{comparison.title}, {counted(comparison.n_datasets, 'dataset')}"), *rows]


def _overview(
    analysis: Analysis, name: str, caption: str, rows: list[Row], frames: list[pd.DataFrame]
) -> ReportTable:
    header = [label("Method"), *(Entry(criterion.title) for criterion in analysis.ordered(analysis.criteria))]
    return ReportTable(f"overview {name}", caption, [header], rows, pd.concat(frames))
