import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from mlcbench.errors import InputError
from mlcbench.learners import nearest
from mlcbench.learners.table import Table
from mlcbench.multilabel import mlknn
from mlcbench.multilabel.mlknn import MLKNN, mlknn_scores


def by_the_paper(X, Y, queries, k, s):
    """Zhang & Zhou's algorithm, one row and one label at a time."""

    def counts(x, own=None):
        order = sorted((i for i in range(len(X)) if i != own), key=lambda i: ((X[i] - x) ** 2).sum())
        return Y[order[:k]].sum(axis=0)

    seen = np.array([counts(x, i) for i, x in enumerate(X)])
    scores = np.empty((len(queries), Y.shape[1]))
    for row, x in enumerate(queries):
        for label, count in enumerate(counts(x)):
            joint = []
            for value in (0, 1):
                alike = seen[Y[:, label] == value, label]
                prior = (s + len(alike)) / (2 * s + len(X))
                joint.append(prior * (s + (alike == count).sum()) / (s * (k + 1) + len(alike)))
            scores[row, label] = joint[1] / sum(joint)
    return scores


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(("k", "smoothing"), [(1, 1.0), (5, 0.5), (35, 1.0)])
def test_scores_follow_the_paper_across_blocks(monkeypatch, container, tied, k, smoothing):
    monkeypatch.setattr(nearest, "BLOCK_CELLS", 1)  # 32 rows
    rng = np.random.default_rng(0)
    X, Y = rng.random((55, 3)), (rng.random((40, 4)) < 0.4).astype(np.int8)
    X = X.round() if tied else X  # eight distinct rows, so a row also ties with itself
    scores = mlknn_scores(container(X[:40]), Y, container(X[40:]), k, smoothing)
    assert_allclose(scores, by_the_paper(X[:40], Y, X[40:], k, smoothing))


def test_fewer_rows_than_k():
    X, Y = np.array([[0.0], [1], [3]]), np.array([[1, 0], [1, 1], [0, 0]])
    assert_allclose(mlknn_scores(X, Y, X + 0.1, k=10), by_the_paper(X, Y, X + 0.1, 2, 1))
    assert mlknn_scores(X[:1], Y[:1], X).tolist() == [[1, 0]] * 3
    assert mlknn_scores(X, Y, X[:0]).shape == (0, 2)


def test_a_constant_label_is_scored_as_that_constant():
    X, Y = np.arange(4.0)[:, None], np.array([[0, 1, 0], [0, 1, 0], [0, 1, 1], [0, 1, 1]])
    assert mlknn_scores(X, Y, X, k=2)[:, :2].tolist() == [[0, 1]] * 4


def test_memory_stays_under_the_full_distance_matrix():
    X = np.random.default_rng(0).random((2000, 2))
    mlknn_scores(X[:9], X[:9] > 0.5, X[:9])  # loads the compiled code
    tracemalloc.start()
    mlknn_scores(X, X > 0.5, X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000**2 * 8 / 4


@pytest.mark.parametrize(("name", "value"), [("k", 0), ("k", 2.5), ("smoothing", 0), ("smoothing", "1")])
def test_bad_settings_are_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"ML-kNN's {name}"):
        mlknn_scores(np.eye(3), np.eye(3), np.eye(3), **{name: value})


def test_ties_do_not_depend_on_rounding():
    rng = np.random.default_rng(0)
    X, Y = rng.integers(0, 4, (300, 5)) / 3, rng.integers(0, 2, (200, 3))
    expected = mlknn_scores(np.rint(3 * X[:200]), Y, np.rint(3 * X[200:]))  # exact arithmetic
    np.testing.assert_array_equal(mlknn_scores(X[:200, ::-1], Y, X[200:, ::-1]), expected)


def test_one_search_serves_every_k_and_no_other_rows(monkeypatch):
    rng = np.random.default_rng(0)
    X, Y = rng.integers(0, 3, (90, 4)) / 3, rng.integers(0, 2, (90, 3))
    splits = [(np.arange(60), np.arange(60, 90)), (np.arange(59, -1, -1), np.arange(60, 90))]
    cases = [(rows, queries, k) for rows, queries in splits for k in (3, 20, 7)]
    alone = [mlknn_scores(X[rows], Y[rows], X[queries], k) for rows, queries, k in cases]
    table, searches = Table(X), []
    monkeypatch.setattr(mlknn, "nearest", lambda *args: searches.append(args) or nearest.nearest(*args))
    for (rows, queries, k), expected in zip(cases, alone, strict=True):
        assert (
            expected == MLKNN(k).fit(None, table, rows, Y[rows], 0).problem_scores(table, queries).T
        ).all()
    assert len(searches) == 2 * len(splits)
