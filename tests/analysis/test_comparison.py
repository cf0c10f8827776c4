import numpy as np
import pandas as pd
import pytest

from mlcbench.analysis.axes import default_axes, label_axes
from mlcbench.analysis.comparison import compare, compare_groups
from mlcbench.analysis.criteria import LOSSES, Criterion
from mlcbench.analysis.pairs import Procedure
from mlcbench.errors import InputError

ONE = LOSSES[:1]


def scm_wins(rows):
    return -0.05 * (rows["correction"] == "scm")


def test_pairs_are_seen_from_the_second_method(metrics):
    [comparison] = compare_groups(label_axes(metrics(scm_wins)), criteria=ONE)
    pairs = comparison.pairs.set_index(["a", "b"])
    assert comparison.ranks.iloc[0].tolist() == [2.5, 2.5, 1]
    assert pairs.loc[("none", "scm"), ["wins", "ties", "losses", "decision"]].tolist() == [8, 0, 0, 1]
    assert pairs.loc[("none", "scm"), "median"] == pytest.approx(-0.05)
    assert pairs["p_adjusted"].tolist() == [1, 3 * 2 / 2**8, 3 * 2 / 2**8]
    assert pairs["significant"].tolist() == [False, True, True]


def test_higher_is_better_turns_the_decision_but_not_the_difference(metrics):
    criteria = [Criterion("hamming_loss", "score", higher_is_better=True)]
    pair = compare(label_axes(metrics(scm_wins)), ["correction"], criteria).pairs.iloc[1]
    assert (pair["losses"], pair["decision"], pair["median"]) == (8, -1, pytest.approx(-0.05))


def test_a_pairwise_result_does_not_count_without_friedman(metrics):
    def mostly_wins(rows):  # by much on seven datasets, and loses by little on three
        return np.where(rows["dataset"] < "d7", 1, -0.1) * scm_wins(rows)

    results = label_axes(metrics(mostly_wins, datasets=10))
    pairs = compare(results, ["correction"], ONE, procedure=Procedure(alpha=0.1)).pairs
    assert pairs["decision"].tolist() == [0, 1, 1]
    assert not pairs["significant"].any()


def test_results_under_two_rules_for_zero_are_not_ranked_together(metrics, upgraded):
    with pytest.raises(InputError, match="different zero_division"):
        compare(label_axes(upgraded(metrics(variant=[{}, {"zero_division": "skip"}]))))


def test_all_tied_results_give_p_one(metrics):
    comparison = compare(label_axes(metrics()).sample(frac=1, random_state=0), ["correction"])
    assert (comparison.friedman["p_holm"] == 1).all()
    assert (comparison.pairs["p_adjusted"] == 1).all()


def test_too_few_datasets_give_means_and_no_test(metrics):
    comparison = compare(label_axes(metrics(scm_wins, datasets=5)), ["correction"], ONE)
    assert comparison.pairs["p_adjusted"].isna().all()
    assert not comparison.pairs["significant"].any()
    assert comparison.means.loc["d0"].tolist() == pytest.approx([0.31, 0.31, 0.26])


def test_only_folds_that_every_method_finished_count(metrics):
    results = label_axes(metrics(base=["j48", "svm"]))
    behind = results.query("base == 'svm' and correction == 'scm'")
    results = results.drop(behind.query("dataset == 'd0' or (dataset == 'd1' and fold == 1)").index)
    results = results.drop(results.query("base == 'svm' and dataset == 'd2' and fold == 1").index)
    j48, svm = compare_groups(results, criteria=ONE)
    assert (j48.n_datasets, len(j48.left_out), svm.n_datasets) == (8, 0, 7)
    assert svm.means.loc["d1"].tolist() == pytest.approx([0.31] * 3)
    assert svm.left_out.to_numpy().tolist() == [
        ["d0", 0, "of 2 folds, SCM has 0"],
        ["d1", 1, "of 2 folds, SCM has 1"],
        ["d2", 1, "these results have only 1 of 2 folds"],
    ]


@pytest.mark.parametrize("column", ["data_hash", "folds_hash"])
def test_results_from_other_data_or_splits_are_not_paired(metrics, column):
    results = label_axes(metrics())
    results.loc[(results["dataset"] == "d0") & (results["correction"] == "bmc"), column] = "other"
    comparison = compare(results, ["correction"], ONE)
    assert "d0" not in comparison.means.index
    assert "different data" in comparison.left_out["reason"].item()


def test_seeds_are_averaged_and_do_not_count_as_datasets(metrics):
    results = label_axes(metrics(lambda rows: 0.1 * rows["seed"], seed=[0, 1]))
    comparison = compare(results, ["correction"], ONE)
    assert (comparison.n_datasets, comparison.n_folds["d0"]) == (8, 4)
    assert comparison.means.iloc[0, 0] == pytest.approx(0.36)
    assert comparison.sds.iloc[0, 0] == pytest.approx(np.std([0.3, 0.32, 0.4, 0.42], ddof=1))


def test_repeated_results_are_refused(metrics):
    with pytest.raises(InputError, match="two results for d0"):
        compare(label_axes(pd.concat([metrics(), metrics()], ignore_index=True)))


def test_a_variant_is_a_rival_on_its_own_axis_and_a_group_on_the_others(metrics):
    results = label_axes(metrics(variant=[{"base.estimator.C": 10}, {}, {"base.estimator.C": 2}]))
    bases = ["j48", "j48 [C=2]", "j48 [C=10]"]
    assert [comparison.group["base"] for comparison in compare_groups(results)] == bases
    assert [comparison.methods for comparison in compare_groups(results, ["base"])] == [bases] * 3


@pytest.mark.parametrize(
    ("grids", "expected"),
    [
        ([{"base": ["j48", "nb"], "threshold": ["scut", "fixed"]}], ["correction"]),
        ([{}, {"base": ["forest"], "correction": ["none"]}], ["correction"]),
        ([{"correction": ["none"], "base": ["j48", "nb"]}], ["base"]),
        ([{"correction": ["none"], "variant": [{}, {"cv.inner_folds": 5}]}], ["settings"]),
        (
            [
                {"correction": ["none"], "rules": ["none", "irar"]},
                {"correction": ["none"], "threshold": ["lca"]},
            ],
            ["rules", "threshold"],
        ),
        ([{"correction": ["none"]}, {"correction": ["scm"], "base": ["nb"]}], ["base", "correction"]),
        ([{"correction": ["scm"]}], ["method"]),
    ],
)
def test_the_default_axis_is_the_one_that_varies(metrics, grids, expected):
    results = label_axes(pd.concat([metrics(datasets=1, **grid) for grid in grids], ignore_index=True))
    assert default_axes(results) == expected


def test_a_missing_value_costs_only_its_own_criterion(metrics):
    whole = label_axes(metrics(lambda rows: 0.01 * (rows["correction"] == "scm")))
    holed = whole.copy()
    is_scm, is_first = holed["correction"] == "scm", holed["fold"] == 0
    holed.loc[is_scm & ((holed["dataset"] == "d0") | (holed["dataset"] == "d1") & is_first), "micro_fnr"] = (
        None
    )
    holed.loc[is_scm, "macro_fdr"] = None
    full, found = compare(whole, ["correction"]), compare(holed, ["correction"])
    assert found.means["hamming_loss"].equals(full.means["hamming_loss"])
    assert found.counts.loc[["d0", "d1", "d2"], "micro_fnr"].tolist() == [0, 1, 2]
    assert found.means.loc["d1", "micro_fnr"].tolist() == pytest.approx([0.33, 0.33, 0.34])
    played = found.pairs.assign(n=lambda pairs: pairs[["wins", "ties", "losses"]].sum(axis=1))
    assert played.groupby("criterion")["n"].max()[["macro_fdr", "micro_fnr", "micro_fdr"]].tolist() == [
        0,
        7,
        8,
    ]
    assert "micro FNR" in " ".join(found.left_out["reason"])
