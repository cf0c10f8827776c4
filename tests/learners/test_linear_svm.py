import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.datasets import make_classification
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
    clipped = LinearSVM(0.3).fit(X, y)
    assert_allclose(clipped.predict_proba(X)[:, 1], np.interp(margin, [-1, 1], [0, 1]))
    assert np.array_equal(clipped.predict(X), margin > 0)
    logistic = LinearSVM(0.3, score_map="logistic").fit(X, y)
    assert_allclose(logistic.predict_proba(X)[:, 1], 1 / (1 + np.exp(-margin)))


def test_sparse_arrays_with_wide_indices_score_like_dense_ones():
    wide = sparse.csr_array(X)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    assert_allclose(LinearSVM().fit(wide, y).predict_proba(wide), LinearSVM().fit(X, y).predict_proba(X))


@pytest.mark.parametrize(("name", "value"), [("score_map", "platt"), ("C", 0), ("max_iter", 0.5)])
def test_bad_settings_are_refused_by_name(name, value):
    with pytest.raises(InputError, match=name):
        LinearSVM(**{name: value}).fit(X, y)
