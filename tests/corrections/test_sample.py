import numpy as np
import pytest

from mlcbench.corrections import Validation
from mlcbench.corrections.local import local_views
from mlcbench.corrections.sample import advice, sample_rows

N_ROWS = 1500
RNG = np.random.default_rng(0)
X = RNG.random((N_ROWS, 3))
Y = np.array([X[:, 0] > 0.5, X[:, 1] > 0.8, np.arange(N_ROWS) % 150 == 0], np.int8)
SUPPORTS = np.clip(0.2 + 0.6 * Y + RNG.normal(0, 0.25, Y.shape), 0, 1)
PROBLEM, ROW = np.repeat(np.arange(3), N_ROWS), np.tile(np.arange(N_ROWS), 3)
VALIDATION = Validation(PROBLEM, ROW, Y.ravel(), SUPPORTS.ravel(), 0 * PROBLEM)
STRATUM = 2 * PROBLEM + Y.ravel()


def view(beta=4.0, kind="paper", **sampling):
    ((_, _, local),) = local_views(X, VALIDATION, X[:20], SUPPORTS[:, :20], [beta], kind, **sampling)
    return local


@pytest.mark.parametrize("max_rows", [1, 7, 100, 1499])
def test_a_sample_has_the_size_asked_for(max_rows):
    assert len(sample_rows(ROW, STRATUM, max_rows, seed=3).rows) == max_rows


def test_rare_positives_are_all_kept_and_each_class_keeps_its_size():
    rows, entries, weights = sample_rows(ROW, STRATUM, 200, seed=0)
    assert set(np.flatnonzero(Y[2])) <= set(rows)
    np.testing.assert_allclose(weights[STRATUM[entries] == 5], 1)
    np.testing.assert_allclose(np.bincount(STRATUM[entries], weights), np.bincount(STRATUM))


def test_rows_in_no_problem_take_no_place():
    rows, _, weights = sample_rows(np.array([2, 5, 9]), np.array([0, 0, 1]), 3, seed=0)
    assert rows.tolist() == [2, 5, 9] and weights.tolist() == [1, 1, 1]


def test_the_seed_decides_the_sample():
    first, again, other = (view(max_rows=200, seed=seed).confusion for seed in (1, 1, 2))
    assert (first == again).all() and not np.allclose(first, other)


@pytest.mark.parametrize("kind", ["paper", "adaptive"])
def test_a_limit_that_all_rows_fit_in_changes_nothing(kind):
    assert (view(kind=kind, max_rows=N_ROWS).confusion == view(kind=kind).confusion).all()


def test_samples_estimate_the_exact_matrices_and_keep_the_priors():
    exact, sampled = view(), [view(max_rows=300, seed=seed) for seed in range(100)]
    np.testing.assert_allclose(np.mean([local.confusion for local in sampled], 0), exact.confusion, rtol=0.05)
    assert (sampled[0].prior == exact.prior).all()


def test_the_limit_is_suggested_only_where_it_saves_minutes():
    assert "correction.max_rows=5000" in advice(90_000, 10_000, 1)
    assert advice(12_000, 1_000, 1) is None and advice(2_000, 200, 10_000) is None
