import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from mlcbench.metrics import CRITERIA, criteria


def test_a_worked_case():
    # Row 1 predicts nothing, row 2 has and predicts nothing, and the last label is absent from both.
    Y = np.array([[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0], [0, 1, 0, 0]])
    predicted = np.array([[1, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0], [1, 1, 1, 0]])
    expected = {
        "hamming_loss": 4 / 16,
        "zero_one_loss": 3 / 4,
        "example_fdr": 1 - (1 + 0 + 1 + 1 / 3) / 4,
        "example_fnr": 1 - (1 / 2 + 0 + 1 + 1) / 4,
        "example_f1_loss": 1 - (2 / 3 + 0 + 1 + 1 / 2) / 4,
        "macro_fdr": 1 - (1 / 2 + 1 + 0 + 1) / 4,
        "macro_fnr": 1 - (1 / 2 + 1 / 2 + 0 + 1) / 4,
        "macro_f1_loss": 1 - (1 / 2 + 2 / 3 + 0 + 1) / 4,
        "micro_fdr": 1 / 2,
        "micro_fnr": 1 / 2,
        "micro_f1_loss": 1 / 2,
    }
    assert tuple(expected) == CRITERIA
    assert criteria(Y, predicted) == pytest.approx(expected)


def test_nothing_to_find_and_nothing_claimed_is_perfect():
    assert set(criteria(np.zeros((3, 2)), np.zeros((3, 2))).values()) == {0}


@pytest.mark.parametrize("truth", [0, 1])
def test_any_other_zero_over_zero_is_the_worst(truth):
    assert set(criteria(np.full((3, 2), truth), np.full((3, 2), 1 - truth)).values()) == {1}


@pytest.mark.parametrize(("ours", "theirs"), [("example", "samples"), ("macro", "macro"), ("micro", "micro")])
def test_scikit_learn_agrees_where_nothing_is_empty(ours, theirs):
    Y, predicted = np.random.default_rng(0).random((2, 40, 20)) < 0.5
    losses = [criteria(Y, predicted)[f"{ours}_{name}"] for name in ("fdr", "fnr", "f1_loss")]
    assert losses == pytest.approx(
        1 - np.array(precision_recall_fscore_support(Y, predicted, average=theirs)[:3])
    )
