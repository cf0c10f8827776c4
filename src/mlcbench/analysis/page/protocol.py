"""How the results were made and tested, in the words of a paper's methods section."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.axes import conditions, level_sets
from mlcbench.analysis.fit_warnings import fit_warnings, warning_sentences
from mlcbench.analysis.gaps import lacks_values
from mlcbench.analysis.origins import is_fitted_here, origin_sentences
from mlcbench.analysis.page.method_settings import method_sentences, settings_text
from mlcbench.analysis.traits import Record, recorded_datasets
from mlcbench.analysis.words import counted, listing
from mlcbench.conditions import Condition

_CV = "{n_folds}-fold cross-validation"
_GIVEN = "the given train/test split"
_HOLDOUT = "one stratified split that tests on a third of the rows"
_IN_TIME = (
    _CV + " on periods of time, each tested after training on earlier rows alone, in the inner folds too"
)
_STRATEGIES = {
    "split": _GIVEN,
    "holdout": _HOLDOUT,
    "time": _IN_TIME,
    "shuffle": _CV + " on shuffled folds",
    "iterative": _CV + " on the iteratively stratified folds of scikit-multilearn",
    "stratified": _CV + " on iteratively stratified folds (Sechidis et al., 2011)",
}
# Groups of rows are dealt by our own rule, whichever strategy stratifies.
_GROUPED_STRATEGIES = {
    "split": _GIVEN,
    "holdout": _HOLDOUT + ", and keeps rows with the same {column} together",
    "time": _IN_TIME + ", less the rows with the same {column} as a tested row",
    "shuffle": _CV + " on folds that keep rows with the same {column} together",
    "iterative": _CV + " on stratified folds that keep rows with the same {column} together",
    "stratified": _CV + " on stratified folds that keep rows with the same {column} together",
}
_MULAN = "0/0 was taken as 1 where nothing was true or predicted, and otherwise as 0"
_ZERO_RULES = {
    "mulan": _MULAN,
    "skip": f"macro means left out the labels with no positive test row, and any other {_MULAN}",
}
# A dataset's keys that only say what it is or how its file is written. The folds' sentence has `groups`.
_NOT_OPTIONS = {
    *("name", "match", "files", "credit", "licence", "homepage", "path", "test_path", "test_labels"),
    *("format", "encoding", "delimiter", "decimal", "header_line", "tag_separator", "labels_in", "groups"),
    "given",
}


def tests_paragraph(analysis: Analysis) -> str:
    """The ranks and tests."""
    comparisons = [*analysis.groups, *(board.comparison for board in analysis.boards)]
    procedure = next((c.procedure for c in comparisons if c.controls), analysis.procedure)
    gated = [comparison for comparison in comparisons if comparison.gated]
    test = f"the {procedure.title} test of their average ranks"
    if procedure.test == "wilcoxon":
        test = "a two-sided Wilcoxon signed-rank test, in which the ranks of tied datasets are split evenly"
    sentences = ["Methods are ranked on each dataset, and ties share a rank (Demšar, 2006)."]
    if gated:
        n = max(int(c.friedman["p"].count()) for c in gated) or len(analysis.criteria)
        over = f"the {counted(n, 'criterion', 'criteria')}"
        if any(len(comparison.families) > 1 for comparison in gated):
            over = "the 11 criteria of Trajdos & Majak (2018), and separately over the others"
        controls = dict.fromkeys(analysis.titles[c.stored[m]] for c in gated for m in c.controls)
        who, pairs = "All pairs of methods", "the pairs"
        if controls:
            who, pairs = (
                f"The pairs of {listing(controls, 8)} with each other method",
                "those comparisons only",
            )
        adjusted = f"{'Holm-adjusted' if procedure.test == 'wilcoxon' else 'adjusted'} over {pairs}"
        if controls and not all(c.controls for c in gated):
            adjusted += "; any other comparison tests all its pairs"
        sentences.append(
            f"A tie-corrected Friedman test is run for each criterion, and Holm-adjusted over {over}. {who} "
            f"are compared by {test}; its p-values are {adjusted}. A difference is significant when both "
            f"adjusted p-values are below {procedure.alpha:g}."
        )
    if any(len(comparison.methods) == 2 for comparison in comparisons):
        start = "A comparison of just two methods has that pairwise test alone"
        if not gated:
            start = f"The two methods of a comparison are compared by {test}"
        sentences.append(f"{start}, at α = {procedure.alpha:g} and with no adjustment over the criteria.")
    return " ".join(sentences)


def strategies(runs: Iterable[Record]) -> dict[str, str]:
    """How the folds with each hash were dealt."""
    return {
        digest: found["strategy"]
        + (f", grouped by {by}" if (by := found.get("grouped_by") or found["dataset"].get("groups")) else "")
        for run in runs
        for found in run["datasets"].values()
        for digest in found["folds_hash_by_seed"].values()
    }


def protocol(analysis: Analysis, runs: Sequence[Record], n_pending: int) -> str:
    """A paragraph on the data, folds, methods, failures and tests. It says only what was recorded."""
    results = analysis.results
    versions = listing(sorted({run["packages"]["mlcbench"] for run in runs if "mlcbench" in run["packages"]}))
    sentences = [
        f"We evaluated {counted(len(set(analysis.titles.methods.values())), 'method')} on "
        f"{counted(results['source'].nunique(), 'dataset')} with mlcbench{versions and ' '}{versions}.",
        *_data(results, runs),
        *_splits(results, strategies(runs)),
        *_conditions(results),
        "Methods were compared on the same folds, and a method's value on a dataset is its mean over them.",
        *analysis.caveats,
        *_missing_folds(analysis, n_pending),
        *_safeguards(results),
        *origin_sentences(results, analysis.titles.methods),
        *method_sentences(analysis, runs),
        *warning_sentences(fit_warnings(results, analysis.titles.methods)),
    ]
    rules = [_ZERO_RULES.get(rule, f"0/0 was taken as {rule}") for rule in results["zero_division"].unique()]
    sentences.append(
        f"In precision, recall, F1 and Jaccard's index, {'; in other comparisons, '.join(rules)}."
    )
    if any(
        c.testable and len(c.methods) > 1
        for c in (*analysis.groups, *(b.comparison for b in analysis.boards))
    ):
        sentences.append(tests_paragraph(analysis))
    return " ".join(sentences)


def _safeguards(results: pd.DataFrame) -> list[str]:
    """What mlcbench can vouch for, which is only what it fitted."""
    fitted = is_fitted_here(results)
    if not fitted.any():
        return []
    uses = "scaling, feature selection, tuning or thresholds"
    if fitted.all():
        return [
            f"Missing values were replaced by the training rows' mean. No test label was used for {uses}."
        ]
    return [
        "In the methods that mlcbench fitted, missing values were replaced by the training rows' mean, and "
        f"no test label was used for {uses}."
    ]


def _conditions(results: pd.DataFrame) -> list[str]:
    if not conditions(results):
        return []
    found = [Condition.parse(levels["condition"]) for levels in level_sets(results, ["condition"])]
    sentences = [
        f"Methods were compared within each of these conditions: {'; '.join(c.title for c in found)}.",
        "The changes were drawn at random, the same for all methods, and the test rows were never changed.",
    ]
    if any(condition.missing for condition in found):
        sentences.append("A missing label was read as irrelevant, also for tuning and thresholds.")
    return sentences


def _folds_in_words(way: str, n_folds: int) -> str:
    """`way` is one of `strategies`, or empty where it was not recorded."""
    strategy, _, column = way.partition(", grouped by ")
    unknown = _CV if n_folds > 1 else "one train/test split"
    words = (_GROUPED_STRATEGIES if column else _STRATEGIES).get(strategy, unknown)
    return words.format(n_folds=n_folds, column=column)


def _splits(results: pd.DataFrame, dealt: Mapping[str, str]) -> list[str]:
    kinds: dict[str, list[str]] = {}
    for (dataset, n_folds), rows in results.groupby(["dataset", "n_folds"]):
        ways = [dealt[digest] for digest in rows["folds_hash"].unique() if digest in dealt] or [""]
        split = " or ".join(dict.fromkeys(_folds_in_words(way, n_folds) for way in ways))
        seeds = sorted(rows["seed"].unique())
        named = listing(map(str, seeds), 10)
        repeats = f"{len(seeds)} times with the seeds {named}" if len(seeds) > 1 else f"with seed {named}"
        kinds.setdefault(f"{split}, {repeats}", []).append(dataset)
    if len(kinds) == 1:
        return [f"We used {kind}." for kind in kinds]
    return [f"On {listing(names, 8)} we used {kind}." for kind, names in kinds.items()]


def _data(results: pd.DataFrame, runs: Sequence[Record]) -> list[str]:
    """How the datasets were made from their files, sampled and scored."""
    recorded = recorded_datasets(results, runs)
    kinds: dict[str, list[str]] = {}
    for row in results.drop_duplicates("dataset").sort_values("dataset").to_dict("records"):
        steps = []
        if options := _options(recorded[row["dataset"]].get("dataset", {})):
            steps.append(f"read the data with {settings_text(options)}")
        if row["match"] == "capped":
            steps.append(f"used only a random sample of {row['n_rows']:,.0f} rows")
        if group := json.loads(row["variant"]).get("target_group"):
            steps.append(f"scored only the labels of the group {group}")
        if steps:
            kinds.setdefault(listing(steps), []).append(row["dataset"])
    return [f"For {listing(names)} we {steps}." for steps, names in kinds.items()]


def _options(dataset: Record) -> dict[str, Any]:
    """The options that are in effect."""
    options = {key: value for key, value in dataset.items() if value and key not in _NOT_OPTIONS}
    if options.get("missing_labels") == "error":
        del options["missing_labels"]
    if options.get("bags") != "medoids":
        options.pop("n_medoids", None)
    return options


def _missing_folds(analysis: Analysis, n_pending: int) -> list[str]:
    """Where the ranking of all methods has fewer folds than were planned, or fewer methods."""
    sentences = []
    if n_pending:
        sentences.append(f"The run is unfinished, with {counted(n_pending, 'fold result')} still pending.")
    for board in analysis.boards:
        gaps = board.comparison.left_out
        short = gaps[~lacks_values(gaps["reason"])]
        if used := [f"{counted(n, 'fold')} on {dataset} ({why})" for dataset, n, why in short.to_numpy()]:
            sentences.append(
                f"The ranking counts only the folds that no method lacks, which leaves {listing(used, 8)}."
            )
        if names := [analysis.titles[method] for method in board.unranked["method"].unique()]:
            sentences.append(
                f"The ranking leaves out {listing(names, 8)}, for lack of results on too many datasets."
            )
    return sentences
