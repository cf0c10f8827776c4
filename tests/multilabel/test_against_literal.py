import literal
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from mlcbench import BinaryRelevance, LabelPairwise, TunedKNN
from mlcbench.corrections import BMC
from mlcbench.decisions.thresholds import SCut


class Centroids(ClassifierMixin, BaseEstimator):
    """Quick, and with a coarse option whose supports are often exactly 0, 0.5 or 1."""

    def __init__(self, coarse=False):
        self.coarse = coarse

    def fit(self, X, y):
        self.means_ = [X[y == m].mean(axis=0) for m in (0, 1)]
        return self

    def predict_proba(self, X):
        support = expit(np.subtract(*(((X - mean) ** 2).sum(axis=1) for mean in self.means_)))
        support = np.round(support * 4) / 4 if self.coarse else support
        return np.column_stack([1 - support, support])


@st.composite
def problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**20)))
    n, d, n_labels = draw(st.integers(6, 20)), draw(st.integers(1, 4)), draw(st.integers(2, 4))
    X = rng.normal(size=(n + 4, d)) * (rng.random((n + 4, d)) < draw(st.sampled_from([0.6, 1])))
    X[-1] *= draw(st.sampled_from([1, 30]))  # a query with no neighbours
    rates = [draw(st.sampled_from([0.5, 0.3, 0.1, 0, 1])) for _ in range(n_labels)]
    return X[:n], (rng.random((n, n_labels)) < rates).astype(int), X[n:]


@pytest.mark.parametrize("correction", ["none", "bmc", "printed", "scm"])
@pytest.mark.parametrize("transformation", ["br", "lpw"])
@settings(max_examples=20)
@given(problems(), st.booleans(), st.sampled_from(["scut", "fixed"]), st.booleans())
def test_the_shared_computation_equals_the_equations(
    transformation, correction, data, coarse, threshold, as_sparse
):
    X, Y, queries = data
    base, betas, form = Centroids(coarse), (2.0, 6.5, 11.0), sparse.csr_array if as_sparse else np.asarray
    scores, thresholds, beta = literal.fit_and_score(
        transformation, base, correction, betas, threshold, *data, seed=3
    )

    kind = BinaryRelevance if transformation == "br" else LabelPairwise
    given_as = BMC("printed") if correction == "printed" else correction
    model = kind(base, correction=given_as, threshold=threshold, beta=betas, random_state=3).fit(form(X), Y)
    assert model.beta_ == (None if correction == "none" else beta)
    np.testing.assert_allclose(model.thresholds_, thresholds, atol=1e-8)
    np.testing.assert_allclose(model.predict_proba(form(queries)), scores, atol=1e-8)


@pytest.mark.parametrize("objective", ["micro", "macro", "example"])
@given(st.integers(0, 2**20), st.integers(1, 15), st.integers(1, 4), st.sampled_from([2, 5, 1000]))
def test_scut_equals_trying_every_cut(objective, seed, n, n_labels, levels):
    rng = np.random.default_rng(seed)
    scores = rng.integers(0, levels + 1, (n, n_labels)) / levels
    Y = (rng.random((n, n_labels)) < scores * rng.random(n_labels)).astype(np.int8)
    np.testing.assert_array_equal(
        SCut(objective).learn(scores, Y).by_label, literal.scut(scores, Y, objective)
    )


def test_blocks_of_queries_join_up():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(340, 3)), (rng.random((40, 3)) < 0.4).astype(int)
    model = LabelPairwise(TunedKNN(), correction="scm", votes="soft").fit(X[:40], Y)
    one_by_one = np.vstack([model.predict_proba(row[None]) for row in X[40:]])
    np.testing.assert_allclose(model.predict_proba(X[40:]), one_by_one, atol=1e-11)
