import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.metrics import hamming_loss
from sklearn.tree import DecisionTreeClassifier

from mlcbench import make_estimator
from mlcbench.learners.table import Table
from mlcbench.metrics import TABLE
from mlcbench.multilabel.stages import Resampling

# A researcher's class, with none of scikit-learn's conventions.
MINE = """
import numpy as np
from sklearn.base import BaseEstimator


class Ridge:
    def __init__(self, alpha=1.0, least_rows=0):
        self.penalty, self.least_rows = alpha, least_rows

    def fit(self, X, Y):
        if self.penalty < 0 or len(X) < self.least_rows:
            raise ArithmeticError("sprung")
        self.mean = Y.mean(axis=0)
        self.weights = np.linalg.solve(X.T @ X + self.penalty * np.eye(X.shape[1]), X.T @ (Y - self.mean))

    def predict_proba(self, X):
        return np.clip(X @ self.weights + self.mean, 0, 1)

    def predict(self, X):
        return self.predict_proba(X) > 0.4


class Unclonable(Ridge, BaseEstimator):
    def __init__(self, alpha=1.0, layers=(1, 2)):
        super().__init__(alpha)
        self.alpha, self.layers = alpha, list(layers)


class WithKeywords(Ridge, BaseEstimator):
    def __init__(self, alpha=1.0, **options):
        super().__init__(alpha, **options)
        self.alpha = alpha
"""
NATIVE = ("transformation=native", "base.estimator._target_=mine.Ridge", "tuning=grid")
TREE = "base.estimator._target_=sklearn.tree.DecisionTreeClassifier"
BUILT_IN = "!base.estimator._target_"


@pytest.fixture(autouse=True)
def mine(project):
    Path("mine.py").write_text(MINE)
    yield
    sys.modules.pop("mine", None)


@pytest.mark.parametrize(
    ("line", "setting"),
    [
        ((*NATIVE[:2], "+base.search={alpha:[0.1,30,1000]}"), "+base.estimator.alpha"),
        ((BUILT_IN, "!base", "transformation=mlknn"), "transformation.k"),
        ((BUILT_IN, "base=logistic", "transformation=clr"), "base.estimator.C"),
    ],
)
def test_a_tuned_fold_is_the_untuned_one_with_the_winning_setting(project, line, setting):
    sweep = ("-m", *line, "correction=none,bmc", "threshold=scut,own")
    project.run(*sweep, "tuning=grid")
    tuned = project.table()
    tuned["value"] = [next(iter(json.loads(text).values())) for text in tuned["chosen"]]
    assert tuned["value"].nunique() > 1
    sweep = [text for text in sweep if "search" not in text]
    for value, rows in tuned.groupby("value"):
        project.run(*sweep, f"{setting}={value}", f"output=at{value}")
        ids = ["correction", "threshold", "fold"]
        plain = rows[ids].merge(project.table(output=f"at{value}"))
        assert_frame_equal(rows[[*TABLE, "beta"]].reset_index(drop=True), plain[[*TABLE, "beta"]])


def test_the_winner_is_that_of_a_plain_loop_over_the_inner_folds():
    data = pd.read_csv("songs.csv").to_numpy()
    X, Y, depths = data[:, :3], data[:, 3:].astype(np.int8), [1, 2, 3, 5, 9]
    line = ("base=sklearn", TREE, "base.scaling=none", "transformation=native", "threshold=own")
    line += ("tuning=grid", "tuning.criterion=hamming_loss", f"+base.search.max_depth={depths}")
    winners = set()
    for fold in range(4):
        model = make_estimator(*line, fold=fold).fit(X, Y)
        _, fold_of = Resampling(model.random_state).split(Table(X), Y)
        losses = []
        for depth in depths:
            predicted, tree = (
                Y.copy(),
                DecisionTreeClassifier(max_depth=depth, random_state=model.random_state),
            )
            for inner in range(3):
                out = fold_of == inner
                predicted[out] = tree.fit(X[~out], Y[~out]).predict(X[out])
            losses.append(hamming_loss(Y, predicted))
        assert model.chosen_ == {"base.max_depth": depths[np.argmin(losses)]}
        winners.add(np.argmin(losses))
    assert len(winners) > 1


def test_a_failing_candidate_is_skipped_and_all_failing_fail_the_fold(project):
    out = project.run(*NATIVE, "+base.search={alpha:[-1,2]}").out
    assert "skips base.alpha=-1, which failed with ArithmeticError: sprung" in out
    assert set(project.table()["chosen"]) == {'{"base.alpha": 2}'}
    out = project.run(*NATIVE, "+base.search={alpha:[-1,-2]}", code=1).out
    assert "all 2 candidates of the search failed" in out
    assert "mine.py" in out


@pytest.mark.parametrize("name", ["Unclonable", "WithKeywords"])
def test_a_setting_reaches_what_the_constructor_of_an_unclonable_class_derives_from_it(project, name):
    line = ("transformation=native", f"base.estimator._target_=mine.{name}")
    project.run(*line, "tuning=grid", "+base.search={alpha:[1000]}")
    project.run(*line, "+base.estimator.alpha=1000", "output=plain")
    assert_frame_equal(project.table()[[*TABLE]], project.table(output="plain")[[*TABLE]])


def test_a_candidate_that_does_not_suit_the_labels_is_skipped(project):
    line = ("transformation=chain", "tuning=grid", "+transformation.search={order:[[0,0,1],[2,1,0]]}")
    assert "must hold each of 0 to 2 once" in project.run(*line).out
    assert set(project.table()["chosen"]) == {'{"transformation.order": [2, 1, 0]}'}


def test_a_search_whose_criterion_is_undefined_fails_the_fold(project):
    pd.read_csv("songs.csv").assign(a=1, b=0, c=0).to_csv("songs.csv", index=False)
    line = (*NATIVE, "+base.search={alpha:[1,2]}", "tuning.criterion=macro_auc_loss")
    assert "failed or scored NaN" in project.run(*line, code=1).out


def test_a_candidate_that_fails_under_a_correction_still_serves_without_one(project):
    line = (*NATIVE, "+base.search={least_rows:[20,0]}")  # only validation folds are smaller than 20
    project.run("-m", *line, "correction=none,scm")
    chosen = project.table().groupby("correction")["chosen"].agg(set).to_dict()
    assert chosen == {"none": {'{"base.least_rows": 20}'}, "scm": {'{"base.least_rows": 0}'}}


def test_the_budget_bounds_the_fits_and_the_cache_spares_them(project):
    line = ("tuning=grid", "tuning.budget=2", "+base.search={var_smoothing:[0.001,0.01,0.1,1]}")
    assert "the grid has 4 points, of which tuning.budget=2" in project.run(*line).out
    assert len(project.pids()) == 3 * 3 * (2 * 3 + 1)  # folds, labels, inner fits and the winner's
    project.run(*line, "output=again")
    assert len(project.pids()) == 63
    assert_frame_equal(project.numbers("again"), project.numbers())


def test_random_search_draws_from_a_distribution(project):
    space = "+base.search.alpha={_target_:scipy.stats.loguniform,a:1,b:100}"
    project.run(*NATIVE[:2], "tuning=random", "tuning.budget=3", space)
    values = {json.loads(text)["base.alpha"] for text in project.table()["chosen"]}
    assert len(values) == 3
    assert 1 < min(values) < max(values) < 100
    assert "takes tuning=random" in project.run(*NATIVE, space, code=2).err


def test_a_transformation_of_the_user_is_searched_too(project):
    line = ("transformation=custom", "transformation._target_=sklearn.multioutput.ClassifierChain")
    project.run(*line, "tuning=grid", "+transformation.search={order:[[0,1,2],[2,1,0]]}")
    assert {json.loads(text)["transformation.order"][1] for text in project.table()["chosen"]} == {1}


def test_names_say_what_was_searched_and_untuned_keys_ignore_the_spaces(project):
    project.run("-m", BUILT_IN, "base=j48,nb", "tuning=none,grid", "base.estimator.confidence=0.1")
    table = project.table()
    assert set(table["method"]) == {
        "br/j48/none/scut [confidence=0.1]",
        "br/j48/none/scut [confidence=0.1, tuning=grid]",
        "br/nb/none/scut",
    }
    assert {key for text in table["chosen"].dropna() for key in json.loads(text)} == {"base.min_leaf"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (["tuning=grid"], "nothing to search"),
        (["+base.search={var_smoothing:[1,2]}"], "no effect without tuning"),
        (["tuning=grid", "+base.search={smoothing:[1,2]}"], "its parameters are priors, var_smoothing"),
        (["tuning=grid", "+base.search={var_smoothing:1}"], "a list of values"),
        (["tuning=grid", "+base.search=[1,2]"], "settings with their values"),
        (["tuning=grid", "+base.search={priors:[null]}", "tuning.criterion=f1"], "micro_f1_loss"),
        (["tuning=grid", "+base.search={priors:[null]}", "tuning.budget=0"], "budget"),
        (["tuning=grid", "+transformation.search={k:[1,2]}"], "transformation.k=1"),
    ],
)
def test_a_bad_search_is_refused_before_any_fit(project, line, cause):
    assert cause in project.run(*line, code=2).err
    assert not project.pids()


EXPERIMENT = """\
# @package _global_
cv: {folds: 5, repeats: 3}
grids:
  - transformation: [native]
    base: [sklearn]
    tuning: [grid]
    overrides: [base.estimator._target_=mine.Ridge, "+base.search={alpha:[0.1,10,1000]}"]
  - transformation: [br]
    base: [logistic, j48]
    tuning: [random]
    overrides: [tuning.budget=3]
  - transformation: [mlknn]
    tuning: [grid]
"""


def test_an_experiment_run_in_two_halves_and_merged_equals_the_whole(project):
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/mine.yaml").write_text(EXPERIMENT)
    line = (
        "-cd",
        "conf",
        "experiment=mine",
        "!base",
        BUILT_IN,
        "!cv.folds",
        "!cv.strategy",
        "cache.size_gb=0",
    )
    project.run(*line)
    project.run(*line, "transformation=br", "output=a")
    project.run("-m", *line, "transformation=native,mlknn", "output=b")
    assert project.cli("merge", "a", "b", "-o", "both").code == 0
    whole = project.numbers()
    assert whole.groupby("method")["chosen"].count().tolist() == [15] * 4
    assert_frame_equal(project.numbers("both"), whole)
