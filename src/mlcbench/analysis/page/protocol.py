"""How the results were made and tested, in the words of a paper's methods section."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from mlcbench.analysis.names import counted, listing
from mlcbench.analysis.pairs import Procedure
from mlcbench.analysis.study import Study

Run = Mapping[str, Any]

_STRATEGIES = {
    "shuffle": "shuffled folds",
    "iterative": "the iteratively stratified folds of scikit-multilearn",
    "stratified": "iteratively stratified folds (Sechidis et al., 2011)",
}


def adjustment(procedure: Procedure) -> str:
    """What the adjusted p-values allow for."""
    pairs = "the comparisons with the baseline" if procedure.against_baseline else "all pairs"
    if procedure.test == "wilcoxon":
        return f"Holm's method adjusts them over {pairs}, and Friedman's over the criteria."
    return f"They allow for {pairs}; Holm's method adjusts Friedman's over the criteria."


def tests_paragraph(study: Study) -> str:
    """The ranks and tests."""
    procedure = study.procedure
    comparisons = [*study.groups, *(board.comparison for board in study.boards)]
    n = max((int(c.friedman["p"].count()) for c in comparisons), default=0) or len(study.criteria)
    over = f"the {counted(n, 'criterion', 'criteria')}"
    if any(len(comparison.families) > 1 for comparison in comparisons):
        over = "the 11 criteria of Trajdos & Majak (2018), and separately over the others"
    who = "The baseline and each other method" if procedure.against_baseline else "All pairs of methods"
    pairs = "those comparisons only" if procedure.against_baseline else "the pairs"
    if procedure.test == "wilcoxon":
        test = (
            f"a two-sided Wilcoxon signed-rank test without their tied datasets, Holm-adjusted over {pairs}"
        )
    else:
        test = f"the {procedure.title} test of their average ranks, which is adjusted over {pairs}"
    if procedure.against_baseline and not all(c.procedure.against_baseline for c in comparisons):
        test += "; a comparison that does not hold the baseline exactly once tests all its pairs"
    return (
        "Methods are ranked on each dataset, and ties share a rank (Demšar, 2006). A tie-corrected Friedman "
        f"test is run for each criterion, and Holm-adjusted over {over}. {who} are compared by {test}. A "
        f"difference is significant when both adjusted p-values are below {procedure.alpha:g}."
    )


def strategies(runs: Iterable[Run]) -> dict[str, str]:
    """How the folds with each hash were dealt."""
    return {
        digest: found["strategy"] + (f", grouped by {by}" if (by := found["dataset"].get("groups")) else "")
        for run in runs
        for found in run["datasets"].values()
        for digest in found["folds_hash_by_seed"].values()
    }


def protocol(study: Study, runs: Sequence[Run]) -> str:
    """A paragraph on the data, folds, tuning and tests. It says only what was recorded."""
    results = study.results
    versions = listing(sorted({run["packages"]["mlcbench"] for run in runs if "mlcbench" in run["packages"]}))
    sentences = [
        f"We evaluated {counted(len(set(study.titles.values())), 'method')} on "
        f"{counted(results['dataset'].nunique(), 'dataset')} with mlcbench{versions and ' '}{versions}.",
        *_splits(results, strategies(runs)),
        "Methods were compared on the same folds, and a method's value on a dataset is its mean over them.",
        "No test label was used for scaling, feature selection, tuning or thresholds.",
        *_tuning(results, runs),
    ]
    if len(capped := results.loc[results["match"] == "capped", "dataset"].unique()):
        sentences.append(f"We used only a sample of the rows of {listing(sorted(capped), 8)}.")
    rules = [
        "1 where nothing was true or predicted, and otherwise as 0" if rule == "mulan" else rule
        for rule in results["zero_division"].unique()
    ]
    sentences.append(
        f"In precision, recall and F1, 0/0 was taken as {'; in other comparisons, as '.join(rules)}."
    )
    if any(c.testable and len(c.methods) > 1 for c in (*study.groups, *(b.comparison for b in study.boards))):
        sentences.append(tests_paragraph(study))
    return " ".join(sentences)


def _folds_in_words(way: str) -> str:
    strategy, _, column = way.partition(", grouped by ")
    if column:  # these are dealt by our own rule, whichever strategy stratifies
        return (
            f"{'stratified ' * (strategy != 'shuffle')}folds that keep rows with the same {column} together"
        )
    return _STRATEGIES.get(strategy, f"{strategy} folds")


def _splits(results: pd.DataFrame, dealt: Mapping[str, str]) -> list[str]:
    kinds: dict[str, list[str]] = {}
    for (dataset, n_folds), rows in results.groupby(["dataset", "n_folds"]):
        ways = dict.fromkeys(dealt[digest] for digest in rows["folds_hash"].unique() if digest in dealt)
        how = " or ".join(_folds_in_words(way) for way in ways)
        split = f"{n_folds}-fold cross-validation{how and f' on {how}'}"
        seeds = sorted(rows["seed"].unique())
        named = listing(map(str, seeds), 10)
        repeats = f"{len(seeds)} times with the seeds {named}" if len(seeds) > 1 else f"with seed {named}"
        kinds.setdefault(f"{split if n_folds > 1 else 'the given train/test split'}, {repeats}", []).append(
            dataset
        )
    if len(kinds) == 1:
        return [f"We used {kind}." for kind in kinds]
    return [f"On {listing(names, 8)} we used {kind}." for kind, names in kinds.items()]


def _tuning(results: pd.DataFrame, runs: Sequence[Run]) -> list[str]:
    configs = {name: config for run in runs for name, config in run["methods"].items()}
    kinds: dict[str, set[str]] = {}
    for method, variant in results[["method", "variant"]].drop_duplicates().to_numpy():
        if search := json.loads(variant).get("tuning"):
            config = configs.get(method, {})
            kind = f"{search} search"
            if tuning := config.get("tuning"):
                kind += (
                    f" of at most {tuning['budget']} candidates, by {tuning['criterion']} on "
                    f"{config['inner_folds']} inner folds"
                )
            kinds.setdefault(kind, set()).add(method)
    return [
        f"Settings of {counted(len(names), 'method')} were chosen by a {kind}."
        for kind, names in kinds.items()
    ]
