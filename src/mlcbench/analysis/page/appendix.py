"""The sections on what was run: tuning, β, times, datasets, and how the statistics work."""

import pandas as pd

from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.citations import criterion_terms, method_terms
from mlcbench.analysis.criteria import direction_sentence
from mlcbench.analysis.digits import seconds
from mlcbench.analysis.failures import failure_counts, failure_sentences
from mlcbench.analysis.leaderboard import mean_seconds
from mlcbench.analysis.origins import imported_times
from mlcbench.analysis.page.document import Entry, ReportTable, Row, Section, Text, block, label, plain_table
from mlcbench.analysis.page.protocol import tests_paragraph
from mlcbench.analysis.statistics import MIN_DATASETS, RESAMPLES
from mlcbench.analysis.sweeps import tuning_choices

_DATASET_COLUMNS = {
    "n_rows": ("Rows", 0),
    "n_features": ("Features", 0),
    "n_labels": ("Labels", 0),
    "cardinality": ("Cardinality", 2),
    "labelsets": ("Labelsets", 0),
    "mean_ir": ("Mean IR", 2),
    "zeros": ("Zeros, %", 1),
    "domain": ("Domain", None),
    "match": ("Match", None),
}


def _method_titles(analysis: Analysis) -> pd.Series:
    """Each result's, as categories in reading order."""
    titles = analysis.titles.methods
    return (
        analysis.results["method"]
        .map(titles)
        .astype(pd.CategoricalDtype(list(dict.fromkeys(titles.values()))))
    )


def tuning_section(analysis: Analysis) -> Section:
    """How often tuning chose each value."""
    choices = tuning_choices(analysis.results)
    if choices.empty:
        return Section("What tuning chose")
    rows: list[Row] = []
    for (method, setting), chosen in choices.groupby(["method", "setting"]):
        rows.append(block(f"{analysis.titles[method]}: {setting}"))
        said: dict[str, list[str]] = {}
        for row in chosen.sort_values(["dataset", "folds"], ascending=[True, False]).itertuples():
            said.setdefault(row.dataset, []).append(f"{row.value} ({row.folds})")
        rows += [[label(dataset), label(", ".join(values))] for dataset, values in said.items()]
    caption = (
        "The values that tuning chose on the training rows, each with the number of folds that chose it."
    )
    header = [label("Dataset"), label("Value (folds)")]
    return Section("What tuning chose", [ReportTable("tuning", caption, [header], rows, choices)])


def beta_section(analysis: Analysis) -> Section:
    """How often each β was chosen."""
    if "beta" not in analysis.results or analysis.results["beta"].isna().all():
        return Section("Chosen β")
    betas = analysis.results["beta"].dropna().groupby(_method_titles(analysis), observed=True)
    shares = 100 * betas.value_counts(normalize=True).unstack(fill_value=0).sort_index(axis="columns")
    caption = (
        "The β that the inner folds chose, in per cent of all datasets' folds. A larger β means a smaller "
        "neighbourhood. Ties go to the smallest β, so that one also collects the folds where β made no "
        "difference."
    )
    data = shares.rename(columns="{:g}".format).rename_axis(index="Method", columns=None)
    data.insert(0, "Median β", betas.median())
    return Section(
        "Chosen β", [plain_table("beta", caption, data.reset_index(), [None, 2, *[0] * shares.shape[1]])]
    )


def times_section(analysis: Analysis) -> Section:
    """How each method's time varies over the datasets. The leaderboard has its mean."""
    titles = _method_titles(analysis)
    times = mean_seconds(analysis.results.assign(method=titles.astype(str)))
    total = (times["fit_seconds"] + times["predict_seconds"].fillna(0)).dropna().unstack()
    if total.shape[1] < 2:
        return Section("Run times")
    total = total.reindex(titles.cat.categories).dropna(how="all").rename_axis("Method")
    shown = total.agg(["min", "median", "max"], axis="columns").assign(slowest=total.idxmax(axis="columns"))
    rows = [
        [label(method), *(Entry(seconds(value), order=value) for value in values), label(slowest)]
        for method, *values, slowest in shown.itertuples()
    ]
    header = [label("Method"), *map(Entry, ["Fastest", "Median", "Slowest"]), label("Slowest on")]
    caption = "Mean seconds per fold to fit and predict, on the fastest, the median and the slowest dataset."
    if failed := failure_sentences(failure_counts(analysis.results), analysis.titles.methods, ranked=False):
        failed.append("Failed folds, which include time-outs, have no time and are left out.")
    caption = " ".join([caption, *failed, *imported_times(analysis.results, analysis.titles.methods)])
    data, note = total.reset_index(allow_duplicates=True), "The CSV file in tables/ has every dataset."
    table = ReportTable("times", caption, [header], rows, data, sortable=True, note=note)
    table.shown = shown.reset_index()
    return Section("Run times", [table])


def datasets_section(analysis: Analysis, traits: pd.DataFrame) -> Section:
    """The size and shape of each dataset."""
    if not analysis.is_papers_study:
        traits = traits.drop(columns="match")
    known = [name for name in _DATASET_COLUMNS if name in traits and traits[name].notna().any()]
    if not known:
        return Section("Datasets")
    caption = (
        "The datasets as they were run. Cardinality is the mean number of labels in a row, and mean IR the "
        "mean imbalance ratio: the most frequent label's count over each label's."
    )
    if "zeros" in known:
        caption += " Zeros are among the values of the features."
    if "match" in known:
        caption += (
            " Match says how near the data is to that of Trajdos & Majak (2018); capped marks a sample."
        )
    titles, digits = zip(*map(_DATASET_COLUMNS.__getitem__, known), strict=True)
    data = traits[known].set_axis(titles, axis="columns")
    data = data.rename_axis("Dataset").reset_index()
    return Section("Datasets", [plain_table("datasets", caption, data, [None, *digits], sortable=True)])


def method_section(analysis: Analysis) -> Section:
    """How the statistics are made, in the words of a paper's methods section."""
    paragraphs = {
        "Scores.": "Each method's score on a dataset is its mean over folds and seeds. Datasets of one "
        "source, such as samples of one file, count as one, by their mean. "
        + direction_sentence(analysis.criteria),
        "Tests.": (
            f"{tests_paragraph(analysis)} Nothing is adjusted across groups or views. Tests need "
            f"{MIN_DATASETS} datasets. No significant difference does not mean equal."
        ),
        "Sizes.": (
            f"A median difference has a 95% percentile interval from {RESAMPLES:,} seeded resamples of the "
            "datasets."
        ),
        "Colours.": (
            "Blue and ✓ say that the row's method is significantly better than the one that it is set "
            "against, and orange and ✗ that it is worse."
            + (" Purple marks your methods." if analysis.own else "")
        ),
        "Files.": (
            "The links in the captions work wherever this page is. Beside it, tables/ has every table as CSV "
            "and LaTeX, and tables/all.tex compiles them all. figures/ has every figure as PDF and SVG."
        ),
    }
    texts = [Text(text, lead) for lead, text in paragraphs.items()]
    records = [
        (term.title, f"{term.full}: {term.meaning}", "; ".join(found.short for found in term.sources))
        for term in method_terms(analysis.results, analysis.titles)
    ]
    records += [(word, meaning, "") for word, meaning in criterion_terms(analysis.criteria).items()]
    if not records:
        return Section("How to read this", texts)
    caption = (
        "A method is named by its parts: transformation / base classifier / correction / threshold / rules."
    )
    glossary = pd.DataFrame(records, columns=["Name", "Meaning", "Source"])
    return Section("How to read this", [*texts, plain_table("glossary", caption, glossary, [None] * 3)])
