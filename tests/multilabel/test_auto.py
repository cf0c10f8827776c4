"""`transformation=auto`. What it shares with the other baselines is in test_strong_baselines.py."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import expit
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import roc_auc_score

import mlcbench as mb
from mlcbench.cli import main
from mlcbench.learners import label_trees
from mlcbench.learners.table import Table
from mlcbench.multilabel import auto


def problem(n_rows):
    """Rows, their labels, and each label's true chance."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n_rows, 5))
    chances = expit(np.column_stack([3 * X[:, 0], 3 * X[:, 1] * X[:, 2], 2 * X[:, 3] - 3]))
    return X, (rng.random(chances.shape) < chances).astype(np.int8), chances


@pytest.fixture(params=["exact", "landmarks"])
def either_solver(request, monkeypatch):
    if request.param == "landmarks":
        monkeypatch.setattr(auto, "MAX_EXACT_ROWS", 100)
        monkeypatch.setattr(auto, "N_LANDMARKS", 100)


def test_its_probabilities_are_near_the_true_chances_and_have_no_ties(either_solver):
    X, Y, chances = problem(2000)
    model = mb.AutoClassifier().fit(X[:800], Y[:800])
    found = model.predict_proba(X[800:])
    assert np.square(found - chances[800:]).mean() < 0.15 * chances.var(axis=0).mean()
    for low in (0, 0.2, 0.4, 0.6, 0.8):
        cells = (low <= found) & (found < low + 0.2)
        assert found[cells].mean() == pytest.approx(chances[800:][cells].mean(), abs=0.07)
    # In single precision two of 3,600 values may meet by chance. A clip or a step would tie many.
    assert np.unique(found, return_counts=True)[1].max() <= 2
    assert np.diff(np.sort(found, axis=1), axis=1).all()
    assert sum(model.weights_.values()) == pytest.approx(1, abs=1e-3)
    assert_array_equal(mb.AutoClassifier().fit(X[:800], Y[:800]).predict_proba(X[800:]), found)


@pytest.mark.parametrize("group_size", [1, 5])
@pytest.mark.parametrize("density", [1, 0.1])
def test_on_noise_it_stays_at_chance_and_near_the_shares(either_solver, group_size, density):
    rng, groups = (
        np.random.default_rng(0),
        np.random.default_rng(1).permutation(np.arange(150 * group_size) % 150),
    )
    X = rng.normal(size=(600, 40)) * (rng.random((600, 40)) < density)
    Y = (rng.random((600, 6)) < [0.1, 0.2, 0.3, 0.4, 0.5, 0.7]).astype(np.int8)
    table, rows = Table(X[groups] * rng.normal(1, 0.01, (len(groups), 40))), np.arange(len(groups))
    table.groups = groups if group_size > 1 else None
    fitted = auto.Auto().fit(None, table, rows, Y[groups], seed=0)
    new = fitted.problem_scores(Table(X[150:]), np.arange(450)).T
    assert roc_auc_score(Y[groups], fitted.held_out) < 0.57  # three standard errors above chance
    assert roc_auc_score(Y[150:], new) == pytest.approx(0.5, abs=0.04)
    assert np.abs(new - Y[groups].mean(axis=0)).mean() < 0.05


def test_a_rare_label_learns_from_a_common_one_that_it_goes_with():
    rng = np.random.default_rng(0)
    chances = rng.random((3000, 1)).round()
    Y = np.hstack([chances, chances * (rng.random((3000, 1)) < 0.3)]).astype(np.int8)
    blind = np.hstack([0.05 + 0.9 * chances, np.full((3000, 1), 0.15)])
    stage, _ = auto.fit_second_stage(blind, Y, np.arange(3000))
    assert_allclose(stage(np.array([[0.05, 0.15], [0.95, 0.15]])), [[0, 0], [1, 0.3]], atol=0.04)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_its_trees_are_as_good_as_scikit_learns(form):
    X, Y, chances = problem(1500)
    X = np.where(np.abs(X) > 0.5, X, 0)
    theirs = ExtraTreesRegressor(100, min_samples_split=6, bootstrap=True, oob_score=True, random_state=0)
    theirs.fit(X[:500], Y[:500])
    trees, out_of_bag = label_trees.grow_trees(form, X[:500], Y[:500], np.arange(500), seed=0)
    for ours, other, truth in (
        (trees.scores(X[500:]), theirs.predict(X[500:]), chances[500:]),
        (out_of_bag, theirs.oob_prediction_, chances[:500]),
    ):
        assert np.square(ours - truth).mean() == pytest.approx(np.square(other - truth).mean(), rel=0.25)


def test_chosen_holds_its_weights_from_a_fit_the_cache_and_stored_scores(tmp_path):
    run = [
        "run",
        "-m",
        "dataset=flare",
        "max_rows=120",
        "cv.folds=2",
        "transformation=auto",
        "backend=inline",
    ]
    assert main([*run, "correction=none,scm", "threshold=matched", f"output={tmp_path}/a"]) == 0
    assert main([*run, "threshold=lca,own", f"output={tmp_path}/a"]) == 0
    assert main([*run, f"output={tmp_path}/b"]) == 0
    rows = pd.concat(pd.read_parquet(tmp_path / name / "metrics") for name in "ab")
    assert len(rows) == 10 and (rows.groupby("fold")["chosen"].nunique() == 1).all()
    assert list(json.loads(rows["chosen"].iloc[0])) == [*auto.DENSE_KERNELS, "extra trees"]
    assert (
        "Wide kernel" not in (page := mb.Study(tmp_path / "a").report().read_text())
        and "wide kernel" not in page
    )


def test_neither_a_copy_of_it_nor_dice_add_to_it(tmp_path):
    class Dice:
        def fit(self, X, Y):
            self.n_labels = Y.shape[1]

        def predict_proba(self, X):
            return np.random.random((len(X), self.n_labels))

    data, settings = problem(450)[:2], ("cv.folds=3", "threshold=matched", "backend=inline")
    mb.benchmark({"auto": "transformation=auto"}, *settings, data=data, output=tmp_path / "auto")
    methods = {"Copy": "transformation=auto", "Reseeded": mb.AutoClassifier(random_state=5), "Dice": Dice()}
    study = mb.benchmark(methods, *settings, data=data, output=tmp_path / "mine")
    for name in methods:
        gain = study.ensemble(tmp_path / "auto", methods=[name], headline="brier_loss", data=data).mean
        assert gain.low <= 0 and abs(gain.estimate) < 0.003
