"""A folder's scores serve every later threshold, rule and criterion."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mlcbench import load_dataset, make_estimator
from mlcbench.multilabel import fitting

NO_CACHE = "cache.size_gb=0"
SEARCH = "tuning=grid", "+base.search={var_smoothing:[1e-9,0.3,3]}"
NATIVE = "transformation=native", "base.estimator._target_=mine.Mine"
MINE = """
import os
import warnings

from sklearn.neighbors import KNeighborsRegressor


class Mine:
    def __init__(self, k=5, decides=True):
        self.k, self.decides = k, decides

    def fit(self, X, Y):
        with open("fits", "a") as log:
            print(0, file=log)
        warnings.warn("mind the gap")
        self.knn = KNeighborsRegressor(self.k).fit(X, Y)

    def predict_proba(self, X):
        return self.knn.predict(X)

    def predict(self, X):
        if os.path.exists("out of memory"):
            raise RuntimeError("out of memory")
        return self.knn.predict(X) > 0.3 if self.decides else self.knn.predict(X)
"""


@pytest.fixture(autouse=True)
def mine(project):
    Path("mine.py").write_text(MINE)
    Path("losses.py").write_text(
        "def gap(truth, predicted, scores):\n    return (scores - predicted).sum()\n"
    )


def assert_no_fit_and_equal_to_a_fresh_run(project, method, later):
    project.run(NO_CACHE, *method)
    n_fits, later = len(project.pids()), ("-m", NO_CACHE, "save_predictions=true", *method, *later)
    assert "came from stored scores" in project.run(*later).out
    assert len(project.pids()) == n_fits
    project.run(*later, "output=fresh", "save_scores=false")
    fresh = project.numbers("fresh")
    assert not Path("fresh/scores").exists() and len(project.pids()) > n_fits
    stored = project.numbers().loc[lambda rows: rows["key"].isin(fresh["key"])].reset_index(drop=True)
    assert_frame_equal(stored, fresh, check_exact=True)
    assert_frame_equal(project.table("predictions"), project.table("predictions", "fresh"), check_exact=True)


@pytest.mark.parametrize(
    "method",
    [
        (),
        ("correction=scm_adaptive",),
        ("transformation=clr", "correction=bmc"),
        ("transformation=lp",),
        NATIVE,
    ],
    ids=" ".join,
)
def test_a_new_threshold_rule_or_criterion_needs_no_fit(project, method):
    later = "threshold=fixed,own,lca,matched", "rules=none,irar", "+criteria.gap=losses.gap"
    assert_no_fit_and_equal_to_a_fresh_run(project, method, later)


def test_matched_takes_the_choices_of_scut_even_where_only_those_were_kept(project, monkeypatch):
    monkeypatch.setattr(fitting, "MAX_SCORES_KEPT", 0)
    assert_no_fit_and_equal_to_a_fresh_run(project, ("correction=scm", *SEARCH), ["threshold=matched"])
    assert len(pd.read_parquet("out/scores")) == 3 * 61
    table = project.table().set_index("threshold")[["beta", "chosen"]]
    assert table.loc["matched"].to_numpy().tolist() == table.loc["scut"].to_numpy().tolist()


@pytest.mark.parametrize("n_kept", [0, fitting.MAX_SCORES_KEPT])
def test_a_rule_that_prefers_other_options_still_equals_a_fresh_run(project, monkeypatch, n_kept):
    monkeypatch.setattr(fitting, "MAX_SCORES_KEPT", n_kept)
    method = NO_CACHE, "correction=scm", *SEARCH
    project.run(*method)
    project.run(*method, "threshold=fixed")
    project.run("-m", *method, "threshold=scut,fixed", "output=fresh")
    assert_frame_equal(project.numbers(), project.numbers("fresh"), check_exact=True)
    assert project.table().groupby("fold")["chosen"].nunique().max() > 1
    n_fits = len(project.pids())
    project.run(*method, "threshold=matched")  # the second run has kept what the first had stored
    assert len(project.pids()) == n_fits


def test_scores_with_no_inner_folds_are_completed_by_a_fit(project):
    project.run(NO_CACHE, "threshold=fixed")
    project.run(NO_CACHE)
    project.run("-m", NO_CACHE, "threshold=fixed,scut", "output=fresh")
    assert_frame_equal(project.numbers(), project.numbers("fresh"), check_exact=True)


@pytest.mark.parametrize("change", ["cv.inner_folds=2", "base.scaling=none", "+base.estimator.k=2", "edit"])
def test_whatever_changes_a_fit_gets_scores_of_its_own(project, change):
    project.run(NO_CACHE, *NATIVE)
    n_fits = len(project.pids())
    if change == "edit":
        Path("mine.py").write_text(MINE.replace("k=5", "k=2"))
    project.run(NO_CACHE, *NATIVE, "threshold=lca", *([] if change == "edit" else [change]))
    assert len(project.pids()) > n_fits


def test_a_damaged_file_costs_only_a_fit(project):
    project.run(NO_CACHE)
    for path in Path("out/scores").iterdir():
        content = bytearray(path.read_bytes())
        content[len(content) // 3] ^= 1
        path.write_bytes(content)
    assert "stored scores" not in project.run(NO_CACHE, "threshold=lca").out
    project.run("threshold=lca", "output=fresh")
    assert_frame_equal(project.numbers().iloc[:3], project.numbers("fresh"))


def test_the_table_holds_each_rows_scores_and_compact_takes_it_only_if_asked(project):
    project.run("save_predictions=true")
    scores = pd.read_parquet("out/scores").merge(project.table()[["scores_key", "fold"]])
    assert scores.groupby("fold")["row"].apply(sorted).tolist() == [list(range(61))] * 3
    tested = scores.query("inner_fold == -1").sort_values(["fold", "row"])
    assert (
        np.concatenate(tested["scores"].tolist()).tolist() == project.table("predictions")["score"].tolist()
    )
    assert (
        project.cli("compact", "out", "small").code
        == project.cli("compact", "--scores", "out", "all").code
        == 0
    )
    assert not Path("small/scores").exists()
    assert "3 results came from stored scores" in project.run(NO_CACHE, "threshold=lca", "output=all").out


def test_a_predict_that_gives_no_decisions_fails_only_the_rule_that_takes_them(project):
    ended = project.run("-m", *NATIVE, "+base.estimator.decides=false", "threshold=scut,matched,own", code=1)
    assert "Mine.predict must give 0 or 1" in ended.out
    assert project.table()["threshold"].value_counts().to_dict() == {"scut": 3, "matched": 3}


def test_a_predict_that_crashes_is_tried_again(project):
    line = "-m", *NATIVE, "threshold=scut,matched,own"
    Path("out of memory").touch()
    assert "RuntimeError: out of memory" in project.run(*line, code=1).out
    assert set(project.table()["threshold"]) == {"scut"}
    Path("out of memory").unlink()
    project.run(*line)
    project.run(*line, NO_CACHE, "output=fresh")
    assert_frame_equal(project.numbers(), project.numbers("fresh"))


def test_a_fault_of_the_inner_fits_spares_the_methods_that_need_none(project):
    project.run("-m", *NATIVE, NO_CACHE, "+base.estimator.k=35", "threshold=own,fixed,scut", code=1)
    assert project.table()["threshold"].value_counts().to_dict() == {"own": 3, "fixed": 3}


def test_warnings_and_skipped_candidates_outlive_the_cache_and_reach_later_rules(project):
    method = *NATIVE, "tuning=grid", "+base.search={k:[3,0]}"
    for later in (["output=first"], [], ["threshold=matched"]):
        said = project.run(*method, *later).out
        assert "mind the gap" in said and "tuning skips base.k=0" in said
    assert len(project.table()) == 6
    for row in project.table().itertuples():
        assert json.loads(row.warnings) == ["UserWarning: mind the gap"]
        assert list(json.loads(row.skipped_candidates)) == ['{"base.k": 0}']


@pytest.mark.parametrize("criterion", ["micro_f1_loss", "zero_one_loss"])
def test_the_estimator_decides_as_the_runner_does(project, criterion):
    method = *NATIVE, "threshold=matched", f"threshold.criterion={criterion}"
    project.run(*method, "save_predictions=true")
    saved, songs = project.table("predictions").query("fold == 0"), load_dataset("songs.csv", labels=-3)
    is_test = np.isin(range(61), saved["row"])
    with pytest.warns(UserWarning, match="mind the gap"):
        model = make_estimator("base=sklearn", *method).fit(songs.X[~is_test], songs.Y[~is_test])
    predicted = model.predict(songs.X[is_test])
    assert predicted.ravel().tolist() == saved["predicted"].tolist()
    if criterion == "zero_one_loss":
        assert project.table()[criterion][0] == (predicted != songs.Y[is_test]).any(axis=1).mean()


def test_undoing_a_change_brings_back_the_rows_that_the_command_does_not_name(project):
    project.run("-m", "threshold=scut,fixed", "seed=0,1", "save_predictions=true")
    before, predictions = project.table(), project.table("predictions")
    project.write_data("songs.csv", seed=1)
    project.run()
    project.write_data("songs.csv")
    assert "12 superseded results hold again" in project.run().out
    assert_frame_equal(project.table(), before)
    assert_frame_equal(project.table("predictions"), predictions)
    assert "12 done, 0 failed, 0 pending" in project.cli("status", "out").out


def test_a_row_of_code_that_has_changed_since_does_not_come_back(project):
    project.run("-m", *NATIVE, "threshold=scut,fixed")
    Path("mine.py").write_text(MINE.replace("k=5", "k=2"))
    project.run(*NATIVE)
    assert "hold again" not in project.run().out
