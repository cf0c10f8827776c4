"""Keep in one fold the rows that are copies, or that a dropped column ties together."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from mlcbench.datasets.dataset import Dataset, in_order_of_appearance, take_rows
from mlcbench.datasets.leaks.columns import codes_of, first_rows
from mlcbench.datasets.row_hashes import row_hashes

GOOD_PART = 0.25  # of the test or of the training rows
FEW = 0.01  # of the test rows. So few copies move a figure less than a change of the split would


def joined(*partitions: np.ndarray) -> np.ndarray:
    """Codes that are equal for rows that share one in any of the partitions, also by way of other rows."""
    from scipy.sparse.csgraph import connected_components  # few files need it

    rows = np.arange(len(partitions[0]))
    firsts = np.concatenate([first_rows(codes)[codes_of(codes)] for codes in partitions])
    links = sparse.coo_array(
        (np.ones(len(firsts)), (np.tile(rows, len(partitions)), firsts)), (len(rows),) * 2
    )
    return in_order_of_appearance(connected_components(links, directed=False)[1])


def across_split(data: Dataset, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each training row and each test row, whether a row of the other part has its code."""
    is_test = _is_test(data)
    train, test = codes[~is_test], codes[is_test]
    return np.isin(train, test), np.isin(test, train)


def without_training_rows(data: Dataset, left_out: np.ndarray) -> Dataset:
    """`left_out` has an entry for each training row."""
    is_kept = _is_test(data)
    is_kept[~is_kept] = ~left_out
    data = take_rows(data, np.flatnonzero(is_kept))
    assert data.groups is not None
    return replace(data, groups=in_order_of_appearance(data.groups))


def n_taken_from_training(data: Dataset, labelsets: np.ndarray) -> int:
    """How many test rows equal a training row in features and labels; 0 if that is usual in this data.

    This finds a copied test file even where the features are so few that any one row may repeat by chance.
    Were the test rows new, they would have a twin among the training rows as often as training rows do.
    """
    codes = codes_of(row_hashes(data.X)[:, 0], labelsets)
    has_twin = across_split(data, codes)[1]
    train = codes[~_is_test(data)]
    usual = (np.sum(np.bincount(train)[train] > 1) + 1) / (len(train) + 2)
    error = np.sqrt(usual * (1 - usual) * (1 / len(has_twin) + 2 / len(train)))
    return int(has_twin.sum()) if has_twin.mean() - usual > max((1 - usual) / 2, 5 * error) else 0


def _is_test(data: Dataset) -> np.ndarray:
    is_test = np.zeros(len(data.Y), bool)
    is_test[data.test_rows] = True
    return is_test
