import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit, ndtr
from sklearn.linear_model import LinearRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC, OneClassSVM

from mlcbench import BinaryRelevance, C45Classifier, CFSSelector, KernelNaiveBayes, TunedKNN, TunedSVM
from mlcbench.errors import InputError
from mlcbench.learners.protocol import split_strata
from mlcbench.learners.smo import solve_path
from mlcbench.learners.svm import SVM
from mlcbench.learners.table import Table


@st.composite
def problems(draw, max_rows=120):
    """Continuous, skewed and few-valued features, with zeros and negative values; then ten queries."""
    rng = np.random.default_rng(draw(st.integers(0, 2**20)))
    n, d = draw(st.integers(8, max_rows)), draw(st.integers(1, 6))
    X = rng.normal(size=(n + 10, d)) ** draw(st.sampled_from([1, 3]))
    X = np.round(X, draw(st.sampled_from([0, 1, 6]))) * (
        rng.random(X.shape) < draw(st.sampled_from([0.3, 1]))
    )
    y = (X[:n].sum(axis=1) + rng.normal(size=n) > 0.5).astype(np.int8)
    y[:2] = 0, 1
    return X[:n], y, X[n:] * draw(st.sampled_from([1, 2]))


@given(problems())
def test_sparse_and_dense_input_give_the_same_model(data):
    X, y, queries = data
    for estimator in (C45Classifier(), KernelNaiveBayes(), TunedKNN()):
        expected = estimator.fit(X, y).predict_proba(queries)
        actual = estimator.fit(sparse.csr_array(X), y).predict_proba(sparse.csr_array(queries))
        np.testing.assert_array_equal(actual, expected)
    assert list(CFSSelector().fit(sparse.csr_array(X), y).selected_) == list(
        CFSSelector().fit(X, y).selected_
    )


@given(problems(max_rows=600))
def test_naive_bayes_equals_the_full_sum_of_kernels(data):
    X, y, queries = data
    log_odds = np.log((y.sum() + 1) / (len(y) - y.sum() + 1))
    for column, x in zip(X.T, queries.T, strict=True):
        gaps = np.diff(np.unique(column))
        p = max(gaps.cumsum()[-1] / len(gaps), 1e-6) if len(gaps) else 0.01
        for m, sign in ((1, 1), (0, -1)):
            centres = np.rint(column[y == m] / p) * p
            s, gap = max(np.ptp(centres) / np.sqrt(len(centres)), p / 6), np.abs(centres - x[:, None])
            mass = (ndtr((p / 2 - gap) / s) - ndtr((-p / 2 - gap) / s)).mean(axis=1)
            log_odds = log_odds + sign * np.log(np.maximum(mass, 1e-75))
    ours = KernelNaiveBayes().fit(X, y).predict_proba(queries)[:, 1]
    np.testing.assert_allclose(ours, expit(log_odds), rtol=1e-6, atol=1e-300)


@given(problems(), st.sampled_from([1, 3, 11]))
def test_knn_counts_every_row_tied_with_the_kth(data, k):
    X, y, queries = data
    ranges = np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), np.inf)
    expected = []
    for query in queries:
        distances = (((X - query) / ranges) ** 2).sum(axis=1)
        near = distances <= np.sort(distances)[min(k, len(y)) - 1] + 1e-12
        expected.append((y[near].sum() + 1 / len(y)) / (near.sum() + 2 / len(y)))
    np.testing.assert_allclose(TunedKNN(k=k).fit(X, y).predict_proba(queries)[:, 1], expected)


@given(problems(), st.sampled_from([0.001, 1, 10]), st.sampled_from([0.001, 1, 5]))
def test_svm_has_the_decision_values_of_libsvm(data, cost, gamma):
    X, y, queries = data
    ours = TunedSVM(C=cost, gamma=gamma).fit(X, y).model_.decision(Table(queries), np.arange(len(queries)))
    theirs = SVC(C=cost, gamma=gamma, tol=1e-8).fit(X, y).decision_function(queries)
    np.testing.assert_allclose(ours, theirs, atol=0.01)  # both solvers stop at a gradient of 0.001 by default


@given(problems(), st.sampled_from([0.001, 1, 5]))
def test_every_point_of_a_warm_started_path_is_optimal(data, gamma):
    X, y, _ = data
    kernel = np.exp(-gamma * ((X[:, None] - X) ** 2).sum(axis=2)).astype(np.float32)
    weights, costs = (2.0 * y - 1) * (1 + np.arange(len(y)) % 3), np.array(SVM.C, float)
    for cost, a, intercept in zip(costs, *solve_path(kernel, weights, costs), strict=True):
        share, margin = a / (cost * weights), np.sign(weights) * (kernel @ a + intercept)
        assert abs(a.sum()) < 1e-6
        assert share.min() >= 0 and share.max() <= 1
        assert (margin[share < 1] > 1 - 1.001e-3).all() and (margin[share > 0] < 1 + 1.001e-3).all()


@pytest.mark.parametrize("minority", [0, 1])
def test_tuning_scores_are_those_of_grid_search(minority):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(150, 3))
    y = ((X[:, 0] * X[:, 1] + rng.normal(size=150) / 3 > 0.4) == minority).astype(np.int8)
    options = {
        "scoring": make_scorer(f1_score, pos_label=minority),
        "cv": PredefinedSplit(split_strata(y, 2, 3)),
    }
    grid = {"C": [0.001, 1, 2, 10], "gamma": [0.001, 1, 5]}
    search = GridSearchCV(SVC(), grid, **options).fit(X, y)
    ours = SVM(**grid).scores(Table(X), np.arange(150), y)
    np.testing.assert_allclose(ours.ravel(), search.cv_results_["mean_test_score"])
    chosen = TunedSVM(**grid).fit(X, y).learner_
    assert {"C": chosen.C[0], "gamma": chosen.gamma[0]} == search.best_params_
    search = GridSearchCV(TunedKNN(), {"k": [1, 3, 5, 7, 9, 11]}, **options).fit(X, y)
    assert TunedKNN().fit(X, y).learner_.k == (search.best_params_["k"],)


@pytest.mark.parametrize(
    ("estimator", "cause"),
    [
        (C45Classifier(confidence=0.9), "confidence is 0.9"),
        (C45Classifier(min_leaf=0), "min_leaf is 0"),
        (TunedKNN(k=[]), "k is empty"),
        (TunedSVM(gamma="scale"), "gamma is 'scale'"),
        (BinaryRelevance(LinearRegression()), "not a scikit-learn classifier"),
        (BinaryRelevance(OneClassSVM()), "not a scikit-learn classifier"),
        (BinaryRelevance(SVC(C=-1)), "'C' parameter"),
        (BinaryRelevance(TunedKNN(), threshold=0.9), "would do nothing"),
        (BinaryRelevance(TunedKNN(), correction="smc"), "valid values: none, bmc, scm"),
    ],
)
def test_a_bad_setting_is_named(estimator, cause):
    with pytest.raises(InputError, match=cause):
        estimator.fit([[0], [1]], [0, 1])
