import numpy as np
import pandas as pd
import pytest

from mlcbench.analysis.axes import label_axes
from mlcbench.analysis.comparison import compare_groups
from mlcbench.analysis.paper.published import (
    against_reference,
    load_reference,
    paper_agreement,
    paper_comparisons,
    paper_datasets,
    paper_tables,
    reference_distance,
)
from mlcbench.analysis.paper.views import LIKE_FOR_LIKE


def authors_results(shared, column):
    means = pd.read_csv(shared / "published/means.csv")
    wide = means.pivot(
        index=["dataset", "transformation", "base", "correction"], columns="metric", values=column
    )
    return label_axes(wide.reset_index().assign(threshold="scut", rules="none", seed=0, fold=0))


def test_the_authors_ranks_give_the_papers_ranks_and_friedman_p(shared):
    printed = pd.read_csv(shared / "published/tables.csv", index_col=["transformation", "base", "metric"])
    n_rows = 0
    for comparison in compare_groups(authors_results(shared, "rank")):
        expected = printed.sort_index().loc[tuple(comparison.group.values())].loc[comparison.ranks.index]
        np.testing.assert_allclose(comparison.ranks, expected.filter(like="rank_"), rtol=0, atol=0.001)
        np.testing.assert_allclose(comparison.friedman["p_holm"], expected["friedman_p_holm"], rtol=0.001)
        n_rows += len(expected)
    assert n_rows == 44


def test_the_authors_values_give_the_papers_decisions(shared):
    agreement = paper_agreement(paper_comparisons(authors_results(shared, "value"), LIKE_FOR_LIKE))
    assert len(agreement) == 132
    assert agreement["agrees"].mean() >= 0.95


def test_the_packaged_tables_are_the_printed_ones(shared):
    printed = pd.read_csv(shared / "published/tables.csv", index_col=["table", "metric"])
    for pair in paper_tables().itertuples():
        row = printed.loc[(pair.table, pair.criterion)]
        columns = ["transformation", "base", "friedman_p_holm", f"rank_{pair.a}", f"rank_{pair.b}"]
        assert [pair.transformation, pair.base, pair.friedman_p_holm, pair.rank_a, pair.rank_b] == list(
            row[columns]
        )
        assert pair.p_holm == row[f"p_{pair.a}_{pair.b}"]


def test_the_paper_has_264_decisions_and_each_significant_one_has_a_side():
    tables = paper_tables()
    assert len(tables) == 264
    assert ((tables["decision"] != 0) == (tables["p_holm"] < 0.05)).all()


def test_a_significant_result_in_the_other_direction_does_not_agree(metrics):
    # The paper has corrected LPW better on Hamming loss and worse on FNR. Here it is better on both.
    grid = {"transformation": ["lpw"], "datasets": [*paper_datasets()[:8], "mine"]}
    rows = metrics(lambda rows: 0.1 * (rows["correction"] == "none"), **grid)
    extra = metrics(correction=["scm"], variant=[{"correction.method.epsilon": 1}], **grid)
    results = label_axes(pd.concat([rows, extra], ignore_index=True))
    agreement = paper_agreement(paper_comparisons(results, LIKE_FOR_LIKE))
    assert set(agreement["n_datasets"]) == {8}
    agrees = agreement.groupby("criterion")["agrees"].agg(list)
    assert agrees["hamming_loss"] == [True, True, True]
    assert agrees["micro_fnr"] == [False, False, True]


def test_distance_to_a_reference(metrics, tmp_path):
    lines = [f"d{i},br,j48,scm,hamming_loss,{value}" for i, value in enumerate([0.30, 0.35, 0.93])]
    header = "dataset,transformation,base,correction,metric,value"
    (tmp_path / "means.csv").write_text("\n".join([header, *lines, "other,br,j48,scm,hamming_loss,0"]))
    matched = against_reference(label_axes(metrics()), load_reference(tmp_path / "means.csv"))
    assert matched["difference"].tolist() == pytest.approx([0.01, -0.03, -0.6])
    assert reference_distance(matched).loc[("br", "scm", "scut"), "hamming_loss"] == pytest.approx(0.03)


def test_a_reference_may_hold_any_built_in_criterion(metrics):
    keys = {"dataset": "d0", "transformation": "br", "base": "j48", "correction": "scm"}
    reference = pd.DataFrame(keys | {"metric": ["ranking_loss", "coverage"], "value": 0.25})
    matched = against_reference(
        label_axes(metrics().assign(ranking_loss=0.5, coverage=float("nan"))), reference
    )
    assert matched[["criterion", "difference"]].to_numpy().tolist() == [["ranking_loss", 0.25]]
