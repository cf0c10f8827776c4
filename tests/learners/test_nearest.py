import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from mlcbench import MLkNN, TunedKNN


def words(n_rows, n_features, density):
    rng = np.random.default_rng(0)
    X = sparse.random_array((n_rows, n_features), density=density, format="csr", rng=rng)
    return X, rng.integers(0, 2, (n_rows, 2))


@pytest.mark.parametrize("fitted", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("queried", [np.asarray, sparse.csr_array])
def test_sparse_rows_have_the_neighbours_of_dense_ones(fitted, queried):
    X, Y = words(150, 12, 0.2)
    X = np.rint(3 * X.toarray()) / 3  # with ties and equal rows
    X[:, 0], X[:, 1], X[:100, 2] = X[:, 0] + 1e9, -X[:, 1], 0  # no zeros; negative; constant in training
    for estimator, y, columns in ((TunedKNN(), Y[:, 0], slice(None)), (MLkNN(), Y, slice(1, None))):
        train, test = X[:100, columns], X[100:, columns]
        expected = estimator.fit(train, y[:100]).predict_proba(test)
        assert (estimator.fit(fitted(train), y[:100]).predict_proba(queried(test)) == expected).all()


@pytest.mark.parametrize(("estimator", "labels"), [(TunedKNN(), 0), (MLkNN(), slice(None))])
def test_wide_sparse_rows_are_never_made_dense(estimator, labels):
    X, Y = words(400, 50_000, 0.0005)
    estimator.fit(X[:40], Y[:40, labels]).predict(X[:2])  # loads the compiled code
    tracemalloc.start()
    estimator.fit(X, Y[:, labels]).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 400 * 50_000 * 8 / 20
