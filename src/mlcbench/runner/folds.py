"""The outer folds, as the number of the fold in which each row is tested."""

import numpy as np
from sklearn.model_selection import KFold
from skmultilearn.model_selection import IterativeStratification

from mlcbench.datasets import Dataset
from mlcbench.errors import InputError
from mlcbench.hashing import derive_seed

NEVER_TESTED = -1


def assign_folds(data: Dataset, strategy: str, n_folds: int, seed: int) -> np.ndarray:
    """The test fold of each row.

    Parameters
    ----------
    data : Dataset
    strategy : {"iterative", "shuffle", "split"}
        With "split", the dataset's own test rows are fold 0 and the others are `NEVER_TESTED`.
    n_folds, seed : int

    Returns
    -------
    ndarray of shape (n_rows,)
    """
    n_rows = len(data.Y)
    folds = np.full(n_rows, NEVER_TESTED, dtype=np.int32)
    if strategy == "split":
        if data.test_rows is None or not 0 < len(data.test_rows) < n_rows:
            raise InputError(f"{data.name} has no train/test split of its own. Use cv.strategy=iterative.")
        folds[data.test_rows] = 0
        return folds
    if n_folds > n_rows:
        raise InputError(f"{data.name} has {n_rows} rows, too few for {n_folds} folds. Lower cv.folds.")
    seed = derive_seed(seed, "folds")
    if strategy == "shuffle":
        tests = [test for _, test in KFold(n_folds, shuffle=True, random_state=seed).split(data.Y)]
    else:
        tests = _stratify(data.Y, n_folds, seed)
    for fold, test in enumerate(tests):
        if len(test) == 0:
            raise InputError(
                f"Stratifying {data.name} leaves a fold empty. Lower cv.folds, or use cv.strategy=shuffle."
            )
        folds[test] = fold
    return folds


def _stratify(Y: np.ndarray, n_folds: int, seed: int) -> list[np.ndarray]:
    # scikit-multilearn takes no seed: it deals the rows in their order, and breaks ties with
    # numpy's global generator.
    order = np.random.default_rng(seed).permutation(len(Y))
    state = np.random.get_state()
    np.random.seed(seed)
    try:
        return [order[test] for _, test in IterativeStratification(n_folds).split(Y[order], Y[order])]
    finally:
        np.random.set_state(state)
