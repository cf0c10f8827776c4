"""Tables of means: by dataset, and by criterion."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlcbench.analysis import statistics
from mlcbench.analysis.compared import Comparison
from mlcbench.analysis.criteria import Criterion, direction_sentence
from mlcbench.analysis.digits import NO_VALUE, decimals, mean_and_sd, number
from mlcbench.analysis.fold_tests import TEST_TITLE, fold_outcomes
from mlcbench.analysis.page.document import Entry, ReportTable, label, styles
from mlcbench.analysis.words import counted, listing

_MARKS = {1: "● ", -1: "○ "}


def place(view: str, comparison: Comparison) -> str:
    """Which comparison a caption is about, such as `LPW / J48, as published`."""
    return ", ".join(filter(None, [comparison.title, view]))


def fewer_datasets(comparison: Comparison, criteria: Sequence[Criterion]) -> list[str]:
    """Sentences on the criteria that some of the comparison's datasets lack."""
    sentences = []
    for n, titles in comparison.titles_by_datasets(criteria).items():
        if n < comparison.n_datasets:
            count = {0: "no dataset counts", 1: "only 1 dataset counts"}.get(n, f"only {n} datasets count")
            sentences.append(f"For {listing(titles)}, {count}.")
    return sentences


def _subject(comparison: Comparison, headline: Criterion) -> str | None:
    """The method that the marks are about: the user's best, or else the baseline."""
    return comparison.best_of(comparison.own or comparison.controls, headline)


def _outcomes(comparison: Comparison, subject: str | None, criterion: Criterion) -> pd.DataFrame:
    """`fold_outcomes`, which without a subject are all NaN."""
    if subject is None:
        return pd.DataFrame(np.nan, comparison.means.index, comparison.methods)
    return fold_outcomes(comparison, subject, criterion)


def _marks_caption(comparison: Comparison, subject: str) -> str:
    failures = " A failure counts as significantly worse." if comparison.failures["last"].any() else ""
    return (
        f" ● (○): {comparison.titles[subject]} is significantly better (worse) than that method, by the "
        f"{TEST_TITLE} of Nadeau & Bengio (2003) at α = {comparison.procedure.alpha:g}, two-sided and not "
        f"adjusted.{failures}"
    )


def _mean_cells(means: np.ndarray, sds: np.ndarray, outcomes: np.ndarray, sign: int) -> list[list[Entry]]:
    """For arrays with a column per method. Each row has its own decimals, and its best in bold."""
    rows = []
    for row in zip(*(a.tolist() for a in (means, sds, outcomes, statistics.best(sign * means))), strict=True):
        digits = decimals(row[0], row[1])
        cells = [
            Entry(_MARKS.get(outcome, "") + mean_and_sd(mean, sd, digits), styles(strong=is_best), order=mean)
            for mean, sd, outcome, is_best in zip(*row, strict=True)
        ]
        rows.append(cells)
    return rows


def _spread(comparison: Comparison) -> str:
    return "Mean ± standard deviation over folds and seeds. " if comparison.n_folds.max() > 1 else ""


def means_table(view: str, comparison: Comparison, criterion: Criterion, headline: Criterion) -> ReportTable:
    """One criterion, with a row per dataset and a column per method. The user's methods come first."""
    subject, methods = _subject(comparison, headline), comparison.methods
    if subject is not None:
        methods = list(dict.fromkeys([subject, *comparison.own, *comparison.standing(headline).index]))
    means, sds = (table[criterion.name][methods].to_numpy() for table in (comparison.means, comparison.sds))
    outcomes, counts = _outcomes(comparison, subject, criterion)[methods], comparison.counts[criterion.name]
    header = [label("Dataset"), *(Entry(comparison.titles[method]) for method in methods)]
    cells = _mean_cells(means, sds, outcomes.to_numpy(), criterion.sign)
    rows = [[label(dataset), *row] for dataset, row in zip(counts.index, cells, strict=True)]
    caption = f"{place(view, comparison)}: {criterion.title} ({criterion.direction}). {_spread(comparison)}"
    if len(methods) > 1:
        ranks = comparison.ranks.loc[criterion.name, methods]
        rows.append([label("Average rank", first=True), *(Entry(number(rank, 2)) for rank in ranks)])
        caption += "The best of each row, before rounding, is bold."
    data = {
        "dataset": counts.index.repeat(len(methods)),
        "method": methods * len(counts),
        "criterion": criterion.key,
        "value": means.ravel(),
        "sd": sds.ravel(),
        "n_folds": counts.to_numpy().repeat(len(methods)),
        "title": [comparison.titles[method] for method in methods] * len(counts),
    }
    if subject is not None and outcomes.notna().any(axis=None):
        tallies = np.array([(outcomes == side).sum() for side in (1, 0, -1)]).T.tolist()
        texts = [" / ".join(map(str, tally)) if any(tally) else NO_VALUE for tally in tallies]
        rows.append([label("Win / tie / loss"), Entry(), *map(Entry, texts[1:])])
        caption += f"{_marks_caption(comparison, subject)} The last row counts those outcomes."
        data |= {"tested_against": subject, "outcome_for_it": outcomes.to_numpy().ravel()}
    if counts.nunique() > 1:
        header.append(Entry("Folds"))
        for i, row in enumerate(rows):
            row.append(Entry(str(counts.iloc[i]) if i < len(counts) else ""))
    elif counts.iloc[0] > 1:
        caption += f" Each mean is over {counts.iloc[0]} folds."
    name = f"means {view} {comparison.title} {criterion.title}"
    return ReportTable(name, caption, [header], rows, pd.DataFrame(data))


def criteria_table(
    name: str, view: str, comparison: Comparison, criteria: Sequence[Criterion]
) -> ReportTable:
    """Means over datasets, or of one over its folds: a row per method, in the first criterion's order."""
    shown = [c for c in criteria if c in comparison.criteria and len(comparison.losses(c))]
    headline = (shown or criteria)[0]
    methods = list(comparison.standing(headline).index)
    subject = _subject(comparison, headline) if comparison.single else None
    data = pd.DataFrame({"method": methods, "title": map(comparison.titles.get, methods)}, methods)
    means, sds, columns, is_tested = {}, {}, [], False
    for criterion in shown:
        mean = comparison.scores(criterion).mean()[methods]
        sd = comparison.sds[criterion.name].iloc[0][methods] if comparison.single else mean * np.nan
        outcomes = _outcomes(comparison, subject, criterion).iloc[0][methods]
        columns += _mean_cells(np.array([mean]), np.array([sd]), np.array([outcomes]), criterion.sign)
        means[f"mean_{criterion.key}" if criterion.key in data else criterion.key] = mean
        sds[f"{criterion.key} sd"] = sd
        is_tested |= outcomes.notna().any()
    rows = [[label(title), *cells] for title, *cells in zip(data["title"], *columns, strict=True)]
    over = f": means over {counted(comparison.n_datasets, 'dataset')}. "
    if comparison.single:
        on = "" if "dataset" in comparison.group else f", on {comparison.means.index[0]}"
        over = f"{on}. {_spread(comparison)}"
    caption = (
        f"{place(view, comparison)}{over}The best of each column, before rounding, is bold, whether or not "
        f"its lead is significant. {direction_sentence(shown)}"
    )
    if subject is not None and is_tested:
        caption += _marks_caption(comparison, subject)
    caption = " ".join([caption, *fewer_datasets(comparison, shown)])
    if absent := [criterion.title for criterion in criteria if criterion not in shown]:
        caption += f" Not shown, as some method has no value: {listing(absent)}."
    data = data.join(pd.DataFrame(means | sds if comparison.single else means, methods))
    header = [label("Method"), *(Entry(c.title, styles(high=c.higher_is_better)) for c in shown)]
    return ReportTable(name, caption, [header], rows, data, sortable=True)
