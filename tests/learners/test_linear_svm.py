import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlcbench.errors import InputError
from mlcbench.learners.linear_svm import LinearSVM

X, y = make_classification(80, 6, random_state=0)


@parametrize_with_checks([LinearSVM()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_scores_are_the_two_maps_of_liblinears_margin():
    margin = LinearSVC(C=0.3).fit(X, y).decision_function(X)
    assert margin.min() < -1 and margin.max() > 1
    clipped = LinearSVM(0.3, score_map="clip").fit(X, y)
    assert_allclose(clipped.predict_proba(X)[:, 1], np.interp(margin, [-1, 1], [0, 1]))
    assert np.array_equal(clipped.predict(X), margin > 0)
    logistic = LinearSVM(0.3).fit(X, y)
    assert_allclose(logistic.predict_proba(X)[:, 1], 1 / (1 + np.exp(-margin)))


def test_sparse_arrays_with_wide_indices_score_like_dense_ones():
    wide = sparse.csr_array(X)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    assert_allclose(LinearSVM().fit(wide, y).predict_proba(wide), LinearSVM().fit(X, y).predict_proba(X))


@pytest.mark.parametrize(("name", "value"), [("score_map", "platt"), ("C", 0), ("max_iter", 0.5)])
def test_bad_settings_are_refused_by_name(name, value):
    with pytest.raises(InputError, match=name):
        LinearSVM(**{name: value}).fit(X, y)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_wide_dense_rows_get_the_optimum_that_liblinear_converges_to(n_classes):
    rng = np.random.default_rng(0)
    wide, y = rng.random((60, 70)), np.array(list("abc"))[np.arange(60) % n_classes]
    wide[:3] = wide[3], wide[4], wide[5] * 1.001  # equal rows, of either class
    theirs = LinearSVC(C=3, dual=True, tol=1e-10, max_iter=10**6, random_state=0).fit(wide, y)
    ours = LinearSVM(3).fit(wide, y)
    assert_allclose(ours.svm_.decision_function(wide), theirs.decision_function(wide), atol=1e-7)
    assert ours.n_iter_ < 10 and (ours.predict(wide) == theirs.predict(wide)).all()


@pytest.mark.filterwarnings("ignore:Liblinear failed to converge")
def test_liblinear_takes_over_where_the_gram_matrix_has_lost_its_precision():
    wide, y = np.tile(1e9 * np.random.default_rng(0).random((3, 9)), (2, 1)), np.arange(6) % 2
    expected = LinearSVC(random_state=0).fit(wide, y).coef_
    assert (LinearSVM(random_state=0).fit(wide, y).svm_.coef_ == expected).all()


@pytest.mark.filterwarnings("error")
def test_sparse_rows_on_which_liblinear_runs_out_of_passes_get_the_optimum():
    rng = np.random.default_rng(0)
    wide, y = np.tile(rng.random((20, 90)) < 0.15, (2, 1)) * 10.0, rng.integers(2, size=40)
    with pytest.warns(ConvergenceWarning):
        LinearSVC(C=10, random_state=0).fit(wide, y)
    svm = LinearSVM(10, random_state=0).fit(sparse.csr_array(wide), y).svm_
    # At the optimum of |w|² / 2 + C Σ slack², the weights are 2C Σ slack y x.
    signs = 2 * y - 1
    pulls = 2 * 10 * np.maximum(1 - signs * svm.decision_function(wide), 0) * signs
    assert_allclose(np.r_[svm.coef_[0], svm.intercept_], np.r_[pulls @ wide, pulls.sum()], atol=1e-6)
