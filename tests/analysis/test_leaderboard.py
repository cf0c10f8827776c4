from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlcbench.analysis.analyse import analyse
from mlcbench.analysis.axes import label_axes
from mlcbench.analysis.console import show_run
from mlcbench.analysis.criteria import LOSSES
from mlcbench.analysis.pairs import Procedure
from mlcbench.analysis.results import select_rows
from mlcbench.analysis.titles import Titles
from mlcbench.analysis.verdict import limits, standings, verdict


def loss(rows):
    return rows["correction"].map({"none": 0, "bmc": 0.02, "scm": -0.05})


def board_of(rows, **options):
    [board] = analyse(label_axes(rows), LOSSES[-1:], **options).boards
    return board


def printed(rows):
    lines = []
    show_run(
        rows.to_dict("records"),
        Path("absent"),
        (),
        lines.append,
        lambda header, body, names: lines.extend([header, *body]),
    )
    return lines


def test_the_verdict_has_the_best_method_its_margin_and_the_test(metrics):
    assert verdict(board_of(metrics(loss))) == (
        "BR / J48 / SCM is the best of 3 methods on micro F1 loss (mean 0.295 over 8 datasets, average rank "
        "1.00), 0.050 ahead of the runner-up, BR / J48; the difference is significant at α = 0.05 (Wilcoxon "
        "test, adjusted p = 0.023)."
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"datasets": 3}, "3 datasets are too few for a test over datasets"),
        ({"datasets": 6}, "is not significant at α = 0.05 (Wilcoxon test, adjusted p = 0.094)"),
        ({"correction": ["scm"]}, "and no rival"),
        ({"base": ["j48", "nb"]}, "BR / J48 / SCM and BR / NB / SCM tie as the best of 6"),
        ({"correction": ["none"], "base": ["j48", "nb"]}, "No method leads"),
    ],
)
def test_the_verdict_claims_no_more_than_there_is(metrics, options, words):
    assert words in verdict(board_of(metrics(loss, **options)))


def test_a_leader_by_rank_with_a_worse_mean_is_called_that(metrics):
    rows = metrics(lambda rows: loss(rows) + (rows["correction"] == "scm") * (rows["dataset"] == "d0") * 0.48)
    assert "its mean is 0.010 behind that of the runner-up" in verdict(board_of(rows))


@pytest.mark.parametrize("along", [[], ["method"]])
def test_a_baseline_is_what_the_best_is_measured_against(metrics, along):
    board = board_of(metrics(loss), baseline="bmc", along=along)
    assert "0.070 ahead of the baseline, BR / J48 / BMC" in verdict(board)
    assert standings(board)[0].endswith("It is significantly worse than 2 of the other 2 methods.")


def test_a_method_with_no_rival_in_its_group_is_ranked_with_the_rest(metrics):
    alone = metrics(lambda rows: 0.01, transformation=["mlknn"], base=["none"], correction=["none"])
    table = board_of(pd.concat([metrics(loss), alone], ignore_index=True)).table.set_index("name")
    assert table.loc["ML-kNN", ["place", "rank", "wins"]].tolist() == [3, 3, 0]
    assert table["wins"].tolist() == [8, 0, 0, 0]


def test_a_method_that_lags_far_behind_does_not_cost_the_others_their_datasets(metrics):
    rows = metrics(loss).query("correction != 'scm' or dataset == 'd0'")
    board = board_of(rows)
    assert (board.n_datasets, len(board.table)) == (8, 2)
    assert limits(board, Titles(label_axes(rows)))[0].endswith("too many datasets: BR / J48 / SCM.")


@pytest.mark.parametrize("datasets", [6, 7])
def test_a_friedman_test_that_cannot_reject_is_said_to_be_that(metrics, datasets):
    rows = label_axes(metrics(loss, datasets=datasets))
    [board] = analyse(rows, procedure=Procedure("nemenyi", 0.02)).boards
    assert ("fewer criteria" in " ".join(limits(board, Titles(board.rows)))) == (datasets == 6)


def test_times_are_those_of_a_method_alone(metrics):
    rows = metrics(loss)
    assert set(board_of(rows).table["fit_seconds"]) == {2.5}  # format 1: the shared fits, and its own share
    table = board_of(rows.assign(alone_seconds=7.0, predict_seconds=1.0)).table
    assert table[["fit_seconds", "predict_seconds"]].drop_duplicates().to_numpy().tolist() == [[6, 1]]


@pytest.mark.parametrize("along", [[], ["method"], ["settings"], ["correction", "settings"]])
def test_rows_scored_by_another_rule_for_zero_are_never_rivals(metrics, upgraded, along):
    rows = label_axes(upgraded(metrics(loss, variant=[{}, {"zero_division": 0}])))
    study = analyse(rows, LOSSES[-1:], along=along)
    assert [board.comparison.title for board in study.boards] == ["zero_division=0", "zero_division=mulan"]
    for comparison in (*study.views[""], *(board.comparison for board in study.boards)):
        assert len({"zero_division" in method for method in comparison.stored.values()}) == 1


def test_a_rule_for_zero_that_all_methods_share_is_in_no_name(metrics, upgraded):
    variants = [{"zero_division": "skip"}, {"tuning": "grid", "zero_division": "skip"}, {}]
    rows = select_rows(
        label_axes(upgraded(metrics(correction=["none"], variant=variants))), {"zero_division": ["skip"]}
    )
    assert list(analyse(rows).titles.methods.values()) == ["BR / J48", "BR / J48, tuned"]


def test_the_console_has_a_short_ranking_and_calls_a_loss_a_loss(metrics):
    lines = printed(metrics(lambda rows: np.linspace(0, 0.1, len(rows)), base=list("abcdefghijklmnop")))
    assert len(lines) == 13 and "10 of 48 methods" in lines[0] and "is the best of 48" in lines[-1]
    assert [title for title in lines[1] if "F1" in title] == ["micro F1 loss", "macro F1 loss"]


def test_the_console_shows_a_lone_method_by_dataset(metrics):
    assert printed(metrics(correction=["scm"], datasets=2))[2][1:3] == ["d0", "0.310±0.014"]


def test_the_console_copes_with_methods_that_share_no_fold(metrics):
    rows = metrics(datasets=1, correction=["none", "scm"]).query("(correction == 'scm') == (fold == 1)")
    assert "no ranking yet" in printed(rows)[0]


@pytest.mark.parametrize("grid", [{"datasets": 1}, {"datasets": 6, "correction": ["scm"]}])
def test_one_fold_has_no_standard_deviation(metrics, grid):
    assert "Values of a single fold." in printed(metrics(loss, folds=1, **grid))[0]


def test_own_methods_stay_marked_beside_as_many_rivals_as_were_left_out(metrics):
    rows = metrics(loss)
    first, second, _ = rows["method"].unique()
    board = board_of(rows[rows["method"] != second], own=[first, second], along=["method"])
    assert board.comparison.own == [first]
