"""Tables of tests and effect sizes for the pairs of one comparison.

In all of them a row is about one method, b, against another, a. ✓ says that the row's method is the better.
"""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from mlcbench.analysis import statistics
from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.bayesian import N_SAMPLES, Chances, bayesian_signed_rank
from mlcbench.analysis.compared import Comparison
from mlcbench.analysis.criteria import Criterion, direction_sentence
from mlcbench.analysis.digits import decimals, number, p_value
from mlcbench.analysis.page.document import Entry, Part, ReportTable, Row, block, label, styles
from mlcbench.analysis.page.tables import fewer_datasets, place
from mlcbench.analysis.words import counted

MAX_COLUMNS = 9  # what fits a journal's line
LIKELY = 0.95
MAX_PAIRED = 12  # of more methods, the page shows only one method's pairs


def marks_caption(other: str, *comparisons: Comparison) -> str:
    """What `marked` cells mean, where the rows are set against the `other` method."""
    alpha = comparisons[0].procedure.alpha
    text = f"✓ (✗): the row's method is significantly better (worse) than {other} at α = {alpha:g}."
    return text + _dagger(*comparisons)


def _dagger(*comparisons: Comparison) -> str:
    if not any(comparison.gated for comparison in comparisons):
        return ""
    test = comparisons[0].procedure.title
    return f" †: the {test} test is significant but the Friedman test is not, so the result does not count."


def p_title(comparison: Comparison) -> str:
    """The head of a column of pairwise p-values. A single pair has nothing to be adjusted over."""
    return "Adjusted p" if comparison.gated else "p"


def adjusted_over(comparison: Comparison) -> str:
    """The pairs that were tested."""
    names = [comparison.titles[method] for method in comparison.controls]
    if len(names) > 3:
        return f"the pairs that have one of the {len(names)} new methods"
    return f"the pairs that have {' or '.join(names)}" if names else "all pairs"


def _adjustment(comparison: Comparison) -> str:
    """What the p-values allow for."""
    if not comparison.gated:
        return "They are not adjusted over the criteria."
    if comparison.procedure.test == "wilcoxon":
        return (
            f"Holm's method adjusts them over {adjusted_over(comparison)}, and Friedman's over the criteria."
        )
    return f"They allow for {adjusted_over(comparison)}; Holm's method adjusts Friedman's over the criteria."


def _p_cell(pair: Any) -> Entry:
    if pair.significant:
        return Entry(p_value(pair.p_adjusted), "strong")
    return marked(p_value(pair.p_adjusted), pair)


def marked(text: str, pair: Any, **more: Any) -> Entry:
    """A cell that says whether b is significantly better or worse than a."""
    if not pair.significant:
        return Entry(f"† {text}" if pair.decision else text, **more)
    mark, style = ("✓", "better") if pair.decision > 0 else ("✗", "worse")
    return Entry(f"{mark} {text}", f"strong {style}", **more)


def change_digits(comparison: Comparison, criterion: Criterion) -> int:
    """The decimals of a difference between methods, which are those of their means."""
    losses = comparison.losses(criterion)
    return decimals(losses.mean(axis=0) if len(losses) else ())


def change_cell(pair: Any, digits: int) -> Entry:
    hint = f"win / tie / loss: {pair.wins} / {pair.ties} / {pair.losses}"
    return marked(number(pair.median, digits, signed=True), pair, hint=hint)


def _friedman_cell(comparison: Comparison, criterion: Criterion, span: int = 1) -> Entry:
    p = comparison.friedman.loc[criterion.name, "p_holm"]
    text = f"{p:.3e}" if p < 0.001 and span > 1 else p_value(p)
    return Entry(text, styles(edge=span > 1, strong=p < comparison.procedure.alpha), span)


def keyed(comparison: Comparison, data: pd.DataFrame) -> pd.DataFrame:
    """A frame for a CSV file, with users' criteria under their own names."""
    n_datasets = data["criterion"].map({c.name: len(comparison.scores(c)) for c in comparison.criteria})
    keys = {criterion.name: criterion.key for criterion in comparison.criteria}
    return data.assign(criterion=data["criterion"].map(keys), n_datasets=n_datasets)


def spelled_out(comparison: Comparison, pairs: pd.DataFrame, **group: str) -> pd.DataFrame:
    """The pairs, with columns whose names say whose wins they are, and which method is better."""
    names = {"losses": "a_wins", "wins": "b_wins", "median": "median_b_minus_a"}
    better = pairs["b"].where(pairs["decision"] > 0, pairs["a"]).where(pairs["significant"], "")
    data = keyed(comparison, pairs.rename(columns=names))
    return data.assign(**group, significantly_better=better)


def _focus(analysis: Analysis, comparison: Comparison) -> str | None:
    """The method that all rows are set against; None if every pair is shown."""
    if not comparison.controls and len(comparison.methods) <= MAX_PAIRED:
        return None
    candidates = comparison.controls or comparison.own or comparison.methods
    return analysis.baseline_of(comparison) or comparison.best_of(candidates, analysis.headline)


def _shown_pairs(comparison: Comparison, criterion: Criterion, focus: str | None) -> list[Any]:
    if focus is None:
        return comparison.pair_rows(criterion)
    ranks = comparison.ranks.loc[criterion.name].to_dict()
    return sorted(comparison.against(focus, criterion).itertuples(), key=lambda pair: ranks[pair.b])


def _narrowed(table: ReportTable, focus: str | None) -> ReportTable:
    shown = table.data[(table.data["a"] == focus) | (table.data["b"] == focus)]
    if focus is not None and len(shown) < len(table.data):
        table.shown, table.note = shown, "The other pairs are only in the CSV file in the folder tables/."
    return table


def tests_table(analysis: Analysis, view: str, comparison: Comparison) -> ReportTable:
    """Adjusted p-values: of all pairs with the ranks, laid out as in the paper, or against one method."""
    criteria, focus = analysis.ordered(comparison.criteria), _focus(analysis, comparison)
    test = f"{'adjusted ' if comparison.gated else ''}{comparison.procedure.title}"
    if focus is None:
        header, rows = _all_pairs(comparison, criteria)
        content = f"Rank 1 is best. Below the ranks are the {test} p-values of the numbered methods."
        content += f" Method {len(comparison.methods)} is {comparison.titles[comparison.methods[-1]]}."
        marks = f"Bold: significant at α = {comparison.procedure.alpha:g}.{_dagger(comparison)}"
    else:
        header, rows = _against_one(comparison, criteria, focus)
        content = f"The {test} p-values of each method against {comparison.titles[focus]}."
        marks = marks_caption(comparison.titles[focus], comparison)
    caption = (
        f"{place(view, comparison)}: tests over {counted(comparison.n_datasets, 'dataset')}. {content} "
        f"{_adjustment(comparison)} {marks}"
    )
    caption = " ".join([caption, *fewer_datasets(comparison, criteria)])
    pairs, ranks = comparison.pairs, comparison.ranks.stack()
    ranked = {
        f"rank_{side}": ranks.reindex(pd.MultiIndex.from_frame(pairs[["criterion", side]])).to_numpy()
        for side in "ab"
    }
    data = pairs[["criterion", "friedman_p_holm", "a", "b", "p", "p_adjusted", "significant"]]
    data = keyed(comparison, data.assign(**ranked))
    return _narrowed(ReportTable(f"tests {view} {comparison.title}", caption, [header], rows, data), focus)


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
                band[2].append(Entry(number(ranks[j]), styles(edge=j == 0, strong=best)))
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
    others = [method for method in comparison.standing(criteria[0]).index if method != focus]
    pairs = [{pair.b: pair for pair in _shown_pairs(comparison, c, focus)} for c in criteria]
    rows: list[Row] = []
    if comparison.gated:
        rows.append([label("Adj. Friedman p"), *(_friedman_cell(comparison, c) for c in criteria)])
    for i, method in enumerate(others):
        cells = (marked(p_value(found[method].p_adjusted), found[method]) for found in pairs)
        rows.append([label(comparison.titles[method], first=not i), *cells])
    return [label("Method"), *(Entry(criterion.title) for criterion in criteria)], rows


def _pair_names(comparison: Comparison, pair: Any, focus: str | None) -> list[Entry]:
    return [label(comparison.titles[method]) for method in ([pair.b] if focus else [pair.b, pair.a])]


def _pair_header(comparison: Comparison, focus: str | None) -> tuple[list[Entry], str]:
    """The heads of the `_pair_names`, and what a caption calls a."""
    if focus is None:
        return [label("Method"), label("Against")], "the one that it is set against"
    return [label("Method")], comparison.titles[focus]


def effects_table(analysis: Analysis, view: str, comparison: Comparison) -> ReportTable:
    """Wins, ties and losses and the median difference, for every criterion and pair."""
    focus, rows = _focus(analysis, comparison), []
    header, other = _pair_header(comparison, focus)
    header += [Entry("Win / tie / loss"), Entry("Median difference")]
    if comparison.testable:
        header += [Entry("95% interval"), Entry(f"{p_title(comparison)} ({comparison.procedure.title})")]
    for criterion in analysis.ordered(comparison.criteria):
        digits = change_digits(comparison, criterion) + 1
        rows.append(block(criterion.title))
        for pair in _shown_pairs(comparison, criterion, focus):
            low, high = (number(end, digits, signed=True) for end in (pair.low, pair.high))
            row = _pair_names(comparison, pair, focus)
            row += [Entry(f"{pair.wins} / {pair.ties} / {pair.losses}")]
            row += [marked(number(pair.median, digits, signed=True), pair)]
            if comparison.testable:
                row += [Entry(f"{low} to {high}"), _p_cell(pair)]
            rows.append(row)
    caption = (
        f"{place(view, comparison)}: the size of each difference over "
        f"{counted(comparison.n_datasets, 'dataset')}. A win is a dataset on which the row's method did "
        f"better than {other}, and a difference is its value minus the other's. "
        f"{direction_sentence(comparison.criteria)}"
    )
    if comparison.testable:
        caption += (
            f" Intervals are bootstrapped over datasets and not adjusted. {marks_caption(other, comparison)}"
        )
    caption = " ".join([caption, *fewer_datasets(comparison, comparison.criteria)])
    data = spelled_out(comparison, comparison.pairs)
    return _narrowed(ReportTable(f"effects {view} {comparison.title}", caption, [header], rows, data), focus)


def bayesian_table(analysis: Analysis, view: str, comparison: Comparison) -> list[Part]:
    """For the headline alone, as a region of practical equivalence is on one criterion's scale."""
    criterion, focus, rope = analysis.headline, _focus(analysis, comparison), comparison.procedure.rope
    if not comparison.can_test(criterion):
        return []
    losses = criterion.sign * comparison.scores(criterion)
    rows, records = [], []
    for pair in _shown_pairs(comparison, criterion, focus):
        chances = bayesian_signed_rank(losses[pair.a], losses[pair.b], rope)
        cells = [Entry(number(p, 2), styles(strong=p >= LIKELY), order=p) for p in chances]
        rows.append([*_pair_names(comparison, pair, focus), *cells])
        records.append((criterion.key, pair.a, pair.b, rope, *chances))
    header, other = _pair_header(comparison, focus)
    header += [Entry(f"P({outcome})", "high") for outcome in Chances._fields]
    caption = (
        f"{place(view, comparison)}: the Bayesian signed-rank test (Benavoli et al., 2017) on "
        f"{criterion.title} over {counted(len(losses), 'dataset')}. The probability that the row's method is "
        f"better than {other} by more than {rope:g}, within {rope:g} of it, or worse by more, from "
        f"{N_SAMPLES:,} samples. Bold: at least {LIKELY:g}."
    )
    data = pd.DataFrame(records, columns=["criterion", "a", "b", "rope", "b_better", "equivalent", "b_worse"])
    note = "--rope sets the region of practical equivalence, and --headline the criterion."
    name = f"bayesian {view} {comparison.title}"
    return [ReportTable(name, caption, [header], rows, data, sortable=True, note=note)]
