"""The network and XGBoost: which rows stop them, and that the model is then their library's."""

import sys

import numpy as np
import pytest
import xgboost
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

import mlcbench as mb
from mlcbench.errors import InputError
from mlcbench.learners.early_stopping import held_out_rows

rng = np.random.default_rng(0)
ALL = rng.normal(size=(160, 5)) * (rng.random((160, 5)) < 0.7)
X, TEST = ALL[:120], ALL[120:]
Y = (X[:, :3] + X[:, 4:] + rng.normal(size=(120, 3)) > 0.5).astype(int)
MLP = mb.EarlyStoppedMLP(16, learning_rate=0.03, random_state=0)
XGBOOST = mb.EarlyStoppedXGBoost(random_state=0)
TARGETS = pytest.mark.parametrize("y", [Y, Y[:, 0], Y.sum(axis=1)], ids=["labels", "binary", "classes"])


@TARGETS
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_network_is_scikit_learns_on_all_rows(y):
    ours = clone(MLP).fit(X, y)
    theirs = MLPClassifier(16, alpha=0.1, learning_rate_init=0.03, max_iter=ours.n_rounds_, random_state=0)
    assert 1 < ours.n_rounds_ < 100
    assert_allclose(ours.predict_proba(TEST), theirs.fit(X, y).predict_proba(TEST), atol=1e-9)


@TARGETS
def test_the_trees_are_xgboosts_on_all_rows(y):
    ours = clone(XGBOOST).fit(X, y)
    settings = {"learning_rate": 0.1, "subsample": 0.8, "colsample_bytree": 0.5, "max_bin": 64, "n_jobs": 1}
    theirs = xgboost.XGBClassifier(n_estimators=ours.n_rounds_, random_state=0, **settings)
    assert 1 < ours.n_rounds_ < 200
    assert_allclose(ours.predict_proba(TEST), theirs.fit(X, y).predict_proba(TEST), atol=1e-6)


@pytest.mark.parametrize("model", [MLP, XGBOOST], ids=["mlp", "xgboost"])
def test_the_rounds_are_the_best_on_the_held_out_rows(model):
    held_out, n_rounds = held_out_rows(np.arange(120), Y), clone(model).fit(X, Y).n_rounds_

    def loss(n):
        fitted = clone(model).set_params(max_rounds=n, patience=None).fit(X[~held_out], Y[~held_out])
        return log_loss(Y[held_out].ravel(), fitted.predict_proba(X[held_out]).ravel())

    assert loss(n_rounds) < min(loss(n_rounds // 2), loss(4 * n_rounds))


def test_a_fifth_is_held_out_in_whole_groups_and_never_a_labels_only_rows():
    groups = np.arange(120) // 3
    held_out = held_out_rows(groups, Y)
    assert 18 <= held_out.sum() <= 30 and set(groups[held_out]).isdisjoint(groups[~held_out])
    assert not held_out_rows(np.arange(10), np.eye(10, dtype=int)).any()
    assert not held_out_rows(np.zeros(120, int), Y).any()


@pytest.mark.parametrize("transformation", ["native", "br", "lp", "ecc transformation.n_chains=2"])
def test_no_group_and_no_copy_of_a_row_is_on_both_sides(monkeypatch, transformation):
    overlaps, groups = [], np.arange(120) // 3

    def watch(self, X, y, held_X, held_y):
        overlaps.append([len(np.intersect1d(X[:, k], held_X[:, k])) for k in (0, 1)])
        return 1

    monkeypatch.setattr(mb.EarlyStoppedXGBoost, "_best_rounds", watch)
    model = mb.make_estimator("base=xgboost", "threshold=own", *f"transformation={transformation}".split())
    named = np.column_stack([groups, np.arange(120)])
    model.fit(named, Y, groups=groups)
    assert overlaps and not np.any(overlaps)
    model.fit(named, Y)
    assert_array_equal(np.any(overlaps, axis=0), [True, False])


def test_xgboost_reads_a_zero_alike_however_it_is_stored():
    stored = sparse.csr_array(TEST + 1e-300)
    stored.data[:] = TEST.ravel()
    for form in (np.asarray, sparse.csr_array):
        model = clone(XGBOOST).fit(form(X), Y)
        for queries in (sparse.csr_array(TEST), stored):
            assert_array_equal(model.predict_proba(queries), model.predict_proba(TEST))


def test_a_missing_xgboost_is_named_before_any_fit(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(InputError, match="pip install xgboost-cpu"):
        mb.make_estimator("base=xgboost")


@pytest.mark.parametrize(
    ("base", "setting"),
    [("mlp", "hidden_layer_sizes=[8,0]"), ("mlp", "patience=0"), ("xgboost", "subsample=2")],
)
def test_a_bad_setting_is_named_before_any_fit(base, setting):
    with pytest.raises(InputError, match=setting.partition("=")[0]):
        mb.make_estimator(f"base={base}", f"base.estimator.{setting}")


def test_the_network_keeps_more_than_128_labels_in_their_places():
    chances = np.linspace(0.05, 0.95, 150)
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(300, 2)), (rng.random((300, 150)) < chances).astype(np.int8)
    model = mb.EarlyStoppedMLP(8, learning_rate=0.05, max_rounds=40, random_state=0).fit(X, Y)
    assert model.n_rounds_ > 5
    assert_allclose(model.predict_proba(X).mean(axis=0), Y.mean(axis=0), atol=0.1)
