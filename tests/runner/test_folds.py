import numpy as np
import pytest

from mlcbench.datasets import Dataset
from mlcbench.errors import InputError
from mlcbench.runner.folds import assign_folds


def dataset(n_rows=100):
    Y = np.zeros((n_rows, 2), np.int8)
    Y[:5, 0] = Y[3:43, 1] = 1
    return Dataset("d", np.zeros((n_rows, 1)), Y, ["x"], ["rare", "common"])


@pytest.mark.parametrize("strategy", ["iterative", "shuffle"])
def test_folds_depend_on_the_seed_alone(strategy):
    np.random.seed(1)
    first = assign_folds(dataset(), strategy, 5, seed=0)
    assert np.random.random() == np.random.RandomState(1).random()  # the global generator is as it was
    np.testing.assert_array_equal(assign_folds(dataset(), strategy, 5, seed=0), first)
    assert (assign_folds(dataset(), strategy, 5, seed=1) != first).any()
    assert list(np.bincount(first)) == [20] * 5


def test_stratification_spreads_a_rare_label():
    assert sorted(assign_folds(dataset(), "iterative", 5, seed=0)[:5]) == [0, 1, 2, 3, 4]


def test_more_folds_than_rows():
    with pytest.raises(InputError, match="too few for 10 folds"):
        assign_folds(dataset(8), "iterative", 10, seed=0)
