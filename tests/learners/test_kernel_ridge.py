"""Kernel ridge regression against scikit-learn's, and its held-out scores against literal loops."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.preprocessing import KernelCenterer, StandardScaler

import mlcbench as mb
from mlcbench.errors import InputError
from mlcbench.learners import ridge
from mlcbench.learners.kernel_ridge import softly_clipped
from mlcbench.learners.kernels import KernelSpec, fit_kernel, manhattan, squared_euclidean
from mlcbench.learners.spaces import Standard

rng = np.random.default_rng(0)
DENSE = rng.normal(size=(70, 7)) * np.arange(1, 8) + 100
WORDS = 1.0 * (rng.random((70, 30)) < 0.15)
Y = np.column_stack([DENSE[:, 0] > 100, DENSE[:, 1] + DENSE[:, 2] > 201, WORDS[:, :3].any(axis=1)])[:50] * 1
GROUPS = {"rows": np.arange(50), "groups": rng.permutation(np.r_[[0] * 12, np.arange(38) // 3 + 1])}


def kernel_of(X, metric, gamma):
    """Between all rows and the first 50, which train."""
    if X is WORDS:
        X = TfidfTransformer().fit(X[:50]).transform(X).toarray()
    else:
        X = StandardScaler().fit(X[:50]).transform(X)
    distances = cdist(X, X[:50], metric)
    return np.exp(-gamma * distances / distances[:50].mean())


def scikit_learns(K, train, queries, penalty):
    """Centring the kernel and the labels gives it a free intercept."""
    centre, shares = KernelCenterer().fit(K[np.ix_(train, train)]), Y[train].mean(axis=0)
    model = KernelRidge(penalty, kernel="precomputed").fit(
        centre.transform(K[np.ix_(train, train)]), Y[train] - shares
    )
    return shares + model.predict(centre.transform(K[np.ix_(queries, train)]))


def literal_held_out(K, groups, alpha):
    scores, penalty = np.empty(Y.shape), alpha * (1 - K[:50].mean())
    for group in np.unique(groups):
        own, others = np.flatnonzero(groups == group), np.flatnonzero(groups != group)
        scores[own] = scikit_learns(K, others, own, penalty)
    return scores


@pytest.mark.parametrize("groups", GROUPS.values(), ids=GROUPS)
@pytest.mark.parametrize("X", [DENSE, WORDS], ids=["dense", "sparse"])
def test_it_is_scikit_learns_with_the_kernel_and_penalty_that_a_literal_loop_prefers(X, groups):
    kernels = [kernel_of(X, "sqeuclidean", gamma) for gamma in (0.5, 2)]
    kernels += [kernel_of(X, "cityblock", gamma) for gamma in (1, 4) if X is DENSE]
    tried = [(K, a, literal_held_out(K, groups, a)) for K in kernels for a in (0.03, 0.1, 0.3, 1, 3, 10, 30)]
    K, alpha, held_out = min(tried, key=lambda found: np.square(found[2] - Y).sum())
    expected = scikit_learns(K, np.arange(50), np.arange(50, 70), alpha * (1 - K[:50].mean()))
    for form in (np.asarray, sparse.csr_array):
        model = mb.KernelRidgeClassifier().fit(form(X[:50]), Y, groups=groups)
        assert_allclose(model.held_out_, held_out, atol=1e-9)
        assert_allclose(model.predict_proba(form(X[50:])), softly_clipped(expected), atol=1e-9)


@pytest.mark.parametrize("groups", GROUPS.values(), ids=GROUPS)
def test_ridge_on_blocks_of_features_is_scikit_learns(monkeypatch, groups):
    monkeypatch.setattr(ridge, "BLOCK_ROWS", 8)
    X = DENSE[:50]
    found = ridge.ridge_on_features(lambda rows: X[rows], np.eye(7), Y, groups, [2.0])
    assert_allclose(X @ found.coefficients + found.intercepts, Ridge(2).fit(X, Y).predict(X), atol=1e-9)
    for group in np.unique(groups):
        own = groups == group
        assert_allclose(found.held_out[own], Ridge(2).fit(X[~own], Y[~own]).predict(X[own]), atol=1e-9)


def test_with_every_row_as_a_landmark_the_approximation_is_nearly_exact():
    X = np.vstack([DENSE[:45], DENSE[:5]])  # equal rows make the landmarks' kernel singular
    arguments = KernelSpec(Standard.of, squared_euclidean, 2), X, Y, np.arange(50), [1.0]
    (exact, exact_held_out), (approximate, held_out) = fit_kernel(*arguments), fit_kernel(*arguments, 50)
    assert_allclose(approximate.scores(DENSE[50:]), exact.scores(DENSE[50:]), atol=1e-3)
    assert_allclose(held_out, exact_held_out, atol=1e-3)


@pytest.mark.parametrize("n_features", [1, 4, 11])
def test_manhattan_distances_are_scipys(n_features):
    points = np.random.default_rng(0).normal(size=(600, n_features))
    for queries in (points, points[:9] + 1):
        assert_allclose(manhattan(queries, points), cdist(queries, points, "cityblock"), atol=1e-12)


def test_scores_outside_0_and_1_keep_their_order():
    clipped = softly_clipped(np.linspace(-5, 5, 10_001))
    assert (np.diff(clipped) > 0).all() and 0 < clipped[0] < clipped[-1] < 1


@pytest.mark.parametrize("X", [DENSE, WORDS], ids=["dense", "sparse"])
def test_a_features_unit_changes_nothing(X):
    units = 10.0 ** np.linspace(-100, 100, X.shape[1])
    plain, scaled = (mb.KernelRidgeClassifier().fit(Z[:50], Y).predict_proba(Z[50:]) for Z in (X, X * units))
    assert_allclose(scaled, plain, atol=1e-9)


def test_features_that_never_vary_give_the_labels_shares():
    model = mb.KernelRidgeClassifier().fit(np.ones((50, 3)), Y)
    assert_allclose(model.predict_proba([[1, 2, 3]]), softly_clipped(Y.mean(axis=0))[None])


def test_many_classes_get_probabilities():
    y = np.array(list("abc"))[np.digitize(DENSE[:, 0], [99.5, 100.5])]
    model = mb.KernelRidgeClassifier().fit(DENSE[:, :1], y)
    assert_allclose(model.predict_proba(DENSE[:, :1]).sum(axis=1), 1)
    assert_array_equal(model.predict([[98], [100], [102]]), ["a", "b", "c"])


@pytest.mark.parametrize("setting", ["alphas=[]", "alphas=1", "alphas=[0]", "euclidean_gammas=[wide]"])
def test_a_bad_setting_is_refused_before_any_fit(setting):
    with pytest.raises(InputError, match=setting.partition("=")[0]):
        mb.make_estimator("transformation=native", "base=kernel_ridge", f"base.estimator.{setting}")


def test_too_many_rows_are_refused_while_planning(tmp_path):
    data = np.arange(50_000.0)[:, None] % 977, np.arange(100_000).reshape(-1, 2) % 3 == 0
    with pytest.raises(InputError, match=r"needs 10\.6 GB .* 25,000 rows.* use transformation=auto"):
        mb.benchmark(
            {"K": "transformation=native base=kernel_ridge"},
            "cv.folds=2",
            "dataset.keep=*",
            data=data,
            output=tmp_path,
        )
