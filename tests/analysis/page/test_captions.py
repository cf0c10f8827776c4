"""A table or figure may travel alone, so its caption says what limits its numbers."""

import numpy as np
import pytest
from reports import loss

from mlcbench.analysis.analyse import analyse
from mlcbench.analysis.axes import label_axes
from mlcbench.analysis.criteria import LOSSES
from mlcbench.analysis.failures import FAILURE
from mlcbench.analysis.page import appendix, comparisons, opening
from mlcbench.analysis.page.document import Section
from mlcbench.analysis.page.protocol import protocol
from mlcbench.analysis.page.story import story_section
from mlcbench.analysis.pairs import Procedure
from mlcbench.analysis.plots import ranks
from mlcbench.analysis.traits import dataset_traits
from mlcbench.analysis.verdict import limits, standings

HAMMING, ZERO_ONE = BOTH = LOSSES[:2]


def captions(study):
    """By the first word of a table's or figure's name."""
    sections = [
        opening.leaderboard_section(study, ""),
        comparisons.overview(study),
        comparisons.details(study),
    ]
    return {exhibit.name.split()[0]: exhibit.caption for exhibit in Section("", sections).exhibits[::-1]}


def test_tests_that_could_find_nothing_say_so_and_join_no_methods(metrics, monkeypatch):
    study = analyse(label_axes(metrics(loss, datasets=6)), BOTH)
    found, [board] = captions(study), study.boards
    for name in ("leaderboard", "cd", "tests", "effects", "overview"):
        assert "With 6 datasets and 3 methods, no difference can be significant" in found[name]
    assert "A bar joins" not in found["cd"] and not standings(board)
    monkeypatch.setattr(ranks, "_elbows", lambda diagram, *sizes: diagram)
    assert not ranks.critical_differences(board.comparison, HAMMING, "", None).runs


def test_a_story_claims_no_result_of_such_tests(metrics):
    rows = label_axes(metrics(loss, datasets=6))
    study = analyse(rows, BOTH, own=[rows["method"][0]], along=["method"])
    text = story_section(study, dataset_traits(rows, [])).parts[0].parts[0].text
    assert "no difference can be significant" in text and "than no method" not in text


def test_a_criterion_counts_only_the_datasets_that_have_it(metrics):
    rows = metrics(loss)
    rows.loc[rows["dataset"].isin(["d0", "d1"]), HAMMING.name] = np.nan
    study = analyse(label_axes(rows), BOTH)
    found = captions(study)
    for name in ("tests", "effects", "friedman", "overview"):
        assert "For Hamming loss, only 6 datasets count." in found[name]
        assert "With 6 datasets and 3 methods, no difference in Hamming loss can be" in found[name]
    assert "no pairwise test can be significant" in limits(study.boards[0], study.titles)[0]
    [board] = analyse(label_axes(rows), BOTH, procedure=Procedure("nemenyi", 0.002)).boards
    assert [board.comparison.friedman_cannot_reject(criterion) for criterion in BOTH] == [True, False]


def test_a_tie_of_all_methods_is_no_win(metrics):
    study = analyse(label_axes(metrics()), BOTH)
    assert not study.boards[0].table["wins"].any()
    assert "unless all methods tie" in captions(study)["leaderboard"]


def test_the_times_name_the_failures_that_they_lack(metrics):
    rows = metrics(loss).assign(**{FAILURE: None})
    failed = (rows["correction"] == "scm") & (rows["dataset"] == "d3")
    rows.loc[failed, [HAMMING.name, "fit_seconds"]], rows.loc[failed, FAILURE] = np.nan, "TimeoutError"
    [table] = appendix.times_section(analyse(label_axes(rows), [HAMMING])).exhibits
    assert "BR / J48 / SCM failed in 2 of 2 folds on d3. Failed folds" in table.caption


def test_nothing_is_vouched_for_in_an_imported_method(metrics, upgraded):
    rows = upgraded(metrics(loss))
    rows["origin"] = np.where(rows["correction"] == "scm", "imported", "run")
    study = analyse(label_axes(rows), BOTH)
    found = captions(study)
    for caption in (found["leaderboard"], found["cost"], appendix.times_section(study).exhibits[0].caption):
        assert "The times of BR / J48 / SCM came with the imported scores" in caption
    text = protocol(study, [], 0)
    assert "In the methods that mlcbench fitted" in text and "No test label" not in text


@pytest.mark.parametrize(
    ("dealt", "words"),
    [
        (
            {"d0": "split", "d1": "holdout"},
            "On d0 we used the given train/test split, with seed 0. On d1 we used one stratified split that "
            "tests on a third of the rows, with seed 0.",
        ),
        ({}, "We used one train/test split, with seed 0."),
    ],
)
def test_the_protocol_says_where_each_single_split_is_from(metrics, upgraded, dealt, words):
    rows = upgraded(metrics(datasets=2, folds=1))
    datasets = {
        name: {"data_hash": name, "dataset": {}, "strategy": strategy, "folds_hash_by_seed": {"0": name}}
        for name, strategy in dealt.items()
    }
    run = {"run_id": "run", "packages": {}, "methods": {}, "datasets": datasets}
    assert words in protocol(analyse(label_axes(rows.assign(folds_hash=rows["dataset"])), BOTH), [run], 0)
