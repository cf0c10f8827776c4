"""The sections on what was run: β, times, datasets, what was left out, and how the statistics work."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from mlcbench.analysis.comparison import level_sets, rows_at
from mlcbench.analysis.names import AXES, counted, directions, levels_title, listing
from mlcbench.analysis.page.document import Cell, Part, Plot, Section, Table, Text, label, number, tabs
from mlcbench.analysis.plots.study import beta_shares
from mlcbench.analysis.statistics import MIN_DATASETS, RESAMPLES
from mlcbench.analysis.study import Study

_DATASET_COLUMNS = {
    "n_rows": ("Rows", 0),
    "n_features": ("Features", 0),
    "n_labels": ("Labels", 0),
    "cardinality": ("Cardinality", 2),
    "labelsets": ("Labelsets", 0),
    "mean_ir": ("Mean IR", 2),
}


def _plain_table(name: str, caption: str, data: pd.DataFrame, digits: Sequence[int | None]) -> Table:
    """A frame as it stands. `digits` has the decimals of each column, or None for text."""
    header = [
        label(title) if n is None else Cell(title) for title, n in zip(data.columns, digits, strict=True)
    ]
    rows = [
        [label(value) if n is None else Cell(number(value, n)) for value, n in zip(row, digits, strict=True)]
        for row in data.itertuples(index=False)
    ]
    return Table(name, caption, [header], rows, data)


def _by_method(results: pd.DataFrame, axes: Sequence[str] = AXES) -> dict[str, pd.DataFrame]:
    named = [axis for axis in axes if axis in AXES[:2] or results[axis].nunique() > 1]
    return {levels_title(levels): rows_at(results, levels) for levels in level_sets(results, named)}


def beta_section(study: Study) -> Section:
    """How often each β was chosen."""
    if "beta" not in study.results or study.results["beta"].isna().all():
        return Section("Chosen β")
    methods = {title: rows["beta"].dropna() for title, rows in _by_method(study.results).items()}
    chosen = {title: betas for title, betas in methods.items() if len(betas)}
    shares = pd.DataFrame(
        {title: 100 * betas.value_counts(normalize=True) for title, betas in chosen.items()}
    )
    shares = shares.sort_index().fillna(0).T
    caption = (
        "The β that the inner folds chose, in per cent of all datasets' folds. A larger β means a smaller "
        "neighbourhood. Ties go to the smallest β, so that one also collects the folds where β made no difference."
    )
    data = shares.rename(columns="{:g}".format).rename_axis(index="Method").reset_index()
    data.insert(1, "Median β", [betas.median() for betas in chosen.values()])
    table = _plain_table("beta", caption, data, [None, 2, *[0] * shares.shape[1]])
    plot = Plot("beta", caption, partial(beta_shares, shares))
    return tabs("Chosen β", [Section("Plot", [plot]), Section("Table", [table])])


def times_section(study: Study) -> Section:
    """The time of the shared base fits by dataset, and of the rest by method."""
    if not {"fit_seconds", "correct_seconds"} <= set(study.results):
        return Section("Run times")
    # The methods of a fold share its fits, so they count once. A method that reused them may record less.
    fits = {
        title: rows.groupby(["dataset", "seed", "fold"])["fit_seconds"].max().groupby("dataset").mean()
        for title, rows in _by_method(study.results, ["transformation", "base", "settings"]).items()
    }
    caption = "Mean seconds per fold to fit the base classifiers, which all corrections, thresholds and rules share."
    data = pd.DataFrame(fits).sort_index().rename_axis("Dataset").reset_index()
    fitting = _plain_table("times fits", caption, data, [None, *[2] * len(fits)])
    records = [
        (title, len(rows), *rows["correct_seconds"].agg(["median", "max", "sum"]))
        for title, rows in _by_method(study.results).items()
    ]
    data = pd.DataFrame(records, columns=["Method", "Folds", "Median", "Longest", "Total"])
    caption = (
        "Seconds per fold after the base fits: each method's share of corrections, thresholds and rules."
    )
    rest = _plain_table("times methods", caption, data, [None, 0, 3, 3, 1])
    return tabs("Run times", [Section("Base classifiers", [fitting]), Section("The rest", [rest])])


def datasets_section(study: Study) -> Section:
    """The size and shape of each dataset."""
    if not {*_DATASET_COLUMNS, "match"} <= set(study.results):
        return Section("Datasets")
    data = study.results[["dataset", *_DATASET_COLUMNS, "match"]].drop_duplicates().sort_values("dataset")
    titles = ["Dataset", *(title for title, _ in _DATASET_COLUMNS.values()), "Match"]
    caption = (
        "The datasets as they were run. Cardinality is the mean number of labels in a row, and mean IR the mean "
        "ratio of the most frequent label's count to each label's. Match says how near the data is to the paper's; "
        "capped means that max_rows cut it."
    )
    digits = [None, *(n for _, n in _DATASET_COLUMNS.values()), None]
    table = _plain_table(
        "datasets", caption, data.fillna({"match": ""}).set_axis(titles, axis="columns"), digits
    )
    return Section("Datasets", [table])


def left_out_rows(study: Study) -> pd.DataFrame:
    """What each comparison does not use in full, with the comparisons that share a reason on one row."""
    datasets = set(study.results["dataset"])
    places: dict[tuple[str, int, str], dict[str, list[str]]] = {}
    for view, comparisons in study.views.items():
        for comparison in comparisons:
            gaps = list(comparison.left_out.itertuples(index=False, name=None))
            if "dataset" not in comparison.group:
                absent = datasets - set(comparison.means.index) - set(comparison.left_out["dataset"])
                gaps += [(dataset, 0, "no results") for dataset in absent]
            for gap in gaps:
                places.setdefault(gap, {}).setdefault(comparison.title, []).append(view)
    records = [
        (dataset, ", ".join(_in_views(study, *item) for item in groups.items()), used, reason)
        for (dataset, used, reason), groups in sorted(places.items())
    ]
    return pd.DataFrame(records, columns=["Dataset", "Comparisons", "Folds used", "Reason"])


def _in_views(study: Study, title: str, views: list[str]) -> str:
    shown_in = [
        view for view, comparisons in study.views.items() if any(c.title == title for c in comparisons)
    ]
    return title if views == shown_in else f"{title} ({listing(views)})"


def left_out_note(study: Study, left_out: pd.DataFrame, skipped: pd.DataFrame) -> list[Text]:
    """The short form of the section, for the top of the page."""
    sentences = []
    if not skipped.empty:
        sentences.append(f"Skipped, as they could not be loaded: {listing(skipped['dataset'], 6)}.")
    if not left_out.empty:
        names = listing(left_out["Dataset"].unique(), 6)
        sentences.append(f"Left out of some comparisons, in whole or in part: {names}. See “Left out”.")
    if "match" in study.results and (capped := study.results["match"] == "capped").any():
        n_capped = study.results.loc[capped, "dataset"].nunique()
        sentences.append(
            f"max_rows cut {counted(n_capped, 'dataset')}, so the results are not those of the full data."
        )
    return [Text(" ".join(sentences), style="note")] if sentences else []


def left_out_section(left_out: pd.DataFrame, skipped: pd.DataFrame) -> Section:
    """The datasets that were skipped, and the folds that not every method finished."""
    parts: list[Part] = []
    if not skipped.empty:
        data = skipped[["dataset", "reason"]].rename(columns=str.capitalize)
        parts.append(_plain_table("skipped", "Datasets that could not be loaded.", data, [None, None]))
    if not left_out.empty:
        caption = (
            "Methods are compared only on the datasets and folds that all of them finished. These fell short."
        )
        parts.append(_plain_table("left out", caption, left_out, [None, None, 0, None]))
    return Section("Left out", parts or [Text("Nothing: every method finished every dataset and fold.")])


def method_section(study: Study) -> Section:
    """How the statistics are made, in the words of a paper's methods section."""
    paragraphs = {
        "Scores.": "Each method's score on a dataset is its mean over folds and seeds. "
        + directions(study.criteria),
        "Tests.": (
            "Methods are ranked on each dataset, and ties share a rank. A tie-corrected Friedman test is run for each "
            f"criterion, and Holm-adjusted over the {counted(len(study.criteria), 'criterion', 'criteria')}. Each "
            "pair gets a two-sided Wilcoxon signed-rank test, without its tied datasets, Holm-adjusted over the "
            "pairs. A difference is significant when both p-values are below 0.05. Nothing is adjusted across "
            f"groups or views. Tests need {MIN_DATASETS} datasets. No significant difference does not mean equal."
        ),
        "Sizes.": (
            f"A median difference has a 95% percentile interval from {RESAMPLES:,} seeded resamples of the datasets."
        ),
        "Files.": (
            "Beside this page, tables/ has every table as CSV and LaTeX, and tables/all.tex compiles them all. "
            "figures/ has every figure as PDF and SVG."
        ),
    }
    return Section("How to read this", [Text(text, lead) for lead, text in paragraphs.items()])
