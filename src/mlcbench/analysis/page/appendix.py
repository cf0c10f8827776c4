"""The sections on what was run: β, times, datasets, and how the statistics work."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.axes import AXES, is_labelled, level_sets, rows_at
from mlcbench.analysis.citations import criterion_terms, method_terms
from mlcbench.analysis.criteria import directions
from mlcbench.analysis.page.document import (
    Plot,
    Section,
    Text,
    plain_table,
    tabs,
)
from mlcbench.analysis.page.protocol import tests_paragraph
from mlcbench.analysis.plots.corrections import beta_shares
from mlcbench.analysis.statistics import MIN_DATASETS, RESAMPLES

_DATASET_COLUMNS = {
    "n_rows": ("Rows", 0),
    "n_features": ("Features", 0),
    "n_labels": ("Labels", 0),
    "cardinality": ("Cardinality", 2),
    "labelsets": ("Labelsets", 0),
    "mean_ir": ("Mean IR", 2),
}


def _by_method(analysis: Analysis, axes: Sequence[str] = AXES) -> dict[str, pd.DataFrame]:
    """The rows of each combination of the axes, then those of each method that the user named."""
    results, titles = analysis.results, analysis.titles
    labelled, plain = results[is_labelled(results)], results[~is_labelled(results)]
    named = [axis for axis in axes if axis in AXES[:2] or plain[axis].nunique() > 1]
    groups = {titles.levels(levels): rows_at(plain, levels) for levels in level_sets(plain, named)}
    return groups | {titles[method]: rows for method, rows in labelled.groupby("method")}


def beta_section(analysis: Analysis) -> Section:
    """How often each β was chosen."""
    if "beta" not in analysis.results or analysis.results["beta"].isna().all():
        return Section("Chosen β")
    methods = {title: rows["beta"].dropna() for title, rows in _by_method(analysis).items()}
    chosen = {title: betas for title, betas in methods.items() if len(betas)}
    shares = pd.DataFrame(
        {title: 100 * betas.value_counts(normalize=True) for title, betas in chosen.items()}
    )
    shares = shares.sort_index().fillna(0).T
    caption = (
        "The β that the inner folds chose, in per cent of all datasets' folds. A larger β means a smaller "
        "neighbourhood. Ties go to the smallest β, so that one also collects the folds where β made no "
        "difference."
    )
    data = shares.rename(columns="{:g}".format).rename_axis(index="Method").reset_index()
    data.insert(1, "Median β", [betas.median() for betas in chosen.values()])
    table = plain_table("beta", caption, data, [None, 2, *[0] * shares.shape[1]])
    plot = Plot("beta", caption, partial(beta_shares, shares))
    return tabs("beta", [Section("Plot", [plot]), Section("Table", [table])], "Chosen β")


def times_section(analysis: Analysis) -> Section:
    """The time of the shared base fits by dataset, and of the rest by method."""
    if not {"fit_seconds", "correct_seconds"} <= set(analysis.results):
        return Section("Run times")
    # The methods of a fold share its fits, so they count once. A method that reused them may record less.
    fits = {
        title: rows.groupby(["dataset", "seed", "fold"])["fit_seconds"].max().groupby("dataset").mean()
        for title, rows in _by_method(analysis, ["transformation", "base", "settings"]).items()
    }
    caption = (
        "Mean seconds per fold to fit the base classifiers, which all corrections, thresholds and rules "
        "share."
    )
    data = pd.DataFrame(fits).sort_index().rename_axis("Dataset").reset_index()
    fitting = plain_table("times fits", caption, data, [None, *[2] * len(fits)])
    records = [
        (title, len(rows), *rows["correct_seconds"].agg(["median", "max", "sum"]))
        for title, rows in _by_method(analysis).items()
    ]
    data = pd.DataFrame(records, columns=["Method", "Folds", "Median", "Longest", "Total"])
    caption = (
        "Seconds per fold after the base fits: each method's share of corrections, thresholds and rules."
    )
    rest = plain_table("times methods", caption, data, [None, 0, 3, 3, 1])
    return tabs("times", [Section("Base classifiers", [fitting]), Section("The rest", [rest])], "Run times")


def datasets_section(analysis: Analysis) -> Section:
    """The size and shape of each dataset."""
    if not {*_DATASET_COLUMNS, "match"} <= set(analysis.results):
        return Section("Datasets")
    data = (
        analysis.results[["dataset", *_DATASET_COLUMNS, "match"]]
        .drop_duplicates("dataset")
        .sort_values("dataset")
    )
    titles = ["Dataset", *(title for title, _ in _DATASET_COLUMNS.values()), "Match"]
    caption = (
        "The datasets as they were run. Cardinality is the mean number of labels in a row, and mean IR the "
        "mean imbalance ratio: the most frequent label's count over each label's. Match says how near the "
        "data is to that of Trajdos & Majak (2018); capped means that max_rows cut it."
    )
    digits = [None, *(n for _, n in _DATASET_COLUMNS.values()), None]
    table = plain_table(
        "datasets", caption, data.fillna({"match": ""}).set_axis(titles, axis="columns"), digits
    )
    return Section("Datasets", [table])


def method_section(analysis: Analysis) -> Section:
    """How the statistics are made, in the words of a paper's methods section."""
    paragraphs = {
        "Scores.": "Each method's score on a dataset is its mean over folds and seeds. Datasets of one "
        "source, such as samples of one file, count as one, by their mean. " + directions(analysis.criteria),
        "Tests.": (
            f"{tests_paragraph(analysis)} Nothing is adjusted across groups or views. Tests need "
            f"{MIN_DATASETS} datasets. No significant difference does not mean equal."
        ),
        "Sizes.": (
            f"A median difference has a 95% percentile interval from {RESAMPLES:,} seeded resamples of the "
            "datasets."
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
