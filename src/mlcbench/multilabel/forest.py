"""scikit-learn's forests on many labels, grown a few trees at a time and kept without their zeros.

Its trees hold two numbers per label in every node: 250 MB a tree on 983 labels and 13,000 rows.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.utils import Tags, get_tags

from mlcbench.numerics import Array, Matrix
from mlcbench.third_party import as_input, fitted_copy, fresh_copy

BYTES_AT_ONCE = 2**29
BYTES_PER_CELL = 32  # of a row and a label, in one tree: at most two nodes a row


@dataclass(frozen=True)
class LeanForest:
    """It answers as the whole forest would, to the last bit."""

    forest: Any  # its trees only find leaves
    shares: list[tuple[Matrix, Matrix]]  # (nodes, labels) of class 0 and class 1, where the second is not 0
    always: Array  # whether every training row has the label, which is then its class 0

    def _shares(self, X: Any) -> Array:
        leaves = self.forest.apply(X)
        sums = np.zeros((2, len(leaves), len(self.always)))
        for (absent, present), found in zip(self.shares, leaves.T, strict=True):
            present = present[found].toarray()
            sums[0] += np.where(present > 0, absent[found].toarray(), 1.0)
            sums[1] += present
        return np.where(self.always, sums[::-1], sums) / len(self.shares)

    def predict_proba(self, X: Any) -> Array:
        return self._shares(X)[1]

    def predict(self, X: Any) -> Array:
        return self._shares(X).argmax(axis=0)

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.forest)


def _take_shares(grown: Any) -> tuple[Matrix, Matrix]:
    """Take the leaves' shares out of a fitted tree."""
    values, is_leaf = grown.tree_.value, grown.tree_.children_left < 0
    at = np.nonzero((values[:, :, 1] > 0) & is_leaf[:, None])
    absent, present = (sparse.csr_array((shares, at), values.shape[:2]) for shares in values[at].T)
    make, (n_features, *_), state = grown.tree_.__reduce__()  # as pickle would copy it, with one output
    grown.tree_ = make(n_features, np.ones(1, np.intp), 1)
    grown.tree_.__setstate__(state | {"values": np.zeros((len(values), 1, 1))})
    return absent, present


def is_large_forest(estimator: Any, Y: Array) -> bool:
    """Whether `fit_forest` gives this estimator's own numbers, and saves memory that matters."""
    return (
        type(estimator) in (RandomForestClassifier, ExtraTreesClassifier)
        and isinstance(estimator.random_state, int)
        and isinstance(estimator.n_estimators, int)
        and estimator.n_estimators * Y.size * BYTES_PER_CELL > 2 * BYTES_AT_ONCE
        and not estimator.oob_score
        and estimator.class_weight is None
        and Y.shape[1] > 1
        and bool((Y.min(axis=0) < Y.max(axis=0)).any())
    )


def fit_forest(estimator: Any, X: Any, Y: Array) -> LeanForest:
    """A warm start seeds each further tree as one fit would."""
    total, step = estimator.n_estimators, max(BYTES_AT_ONCE // (Y.size * BYTES_PER_CELL), 1)
    forest = fitted_copy(fresh_copy(estimator).set_params(n_estimators=min(step, total)), X, Y)
    shares = [_take_shares(grown) for grown in forest.estimators_]
    while len(shares) < total:
        forest.set_params(n_estimators=min(len(shares) + step, total), warm_start=True)
        shares += map(_take_shares, forest.fit(as_input(forest, X), Y).estimators_[len(shares) :])
    return LeanForest(forest, shares, Y.min(axis=0) == 1)
