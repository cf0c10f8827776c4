"""What the classifiers that learn in rounds share: held-out training rows say how many rounds to take."""

from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from mlcbench.errors import check_number
from mlcbench.grouped_folds import split_groups
from mlcbench.learners.all_outputs import AllOutputsClassifier
from mlcbench.margins import logistic_probabilities
from mlcbench.numerics import Array, Matrix

STOPPING_FOLDS = 5  # one of them is held out
DEFAULT_ROUNDS = 100  # where no row can be held out


def held_out_rows(groups: Array, Y: Array) -> Array:
    """A mask of about a fifth of the rows, in whole groups and stratified by the columns of Y.

    The other rows keep both values of every column, so the mask may be empty.
    """
    folds = split_groups(groups, Y, STOPPING_FOLDS)
    held_out = folds == folds.max()  # the rarest labels are placed in the first folds
    values = np.hstack([Y == 0, Y == 1])
    is_needed = values[:, ~values[~held_out].any(axis=0)].any(axis=1)
    return held_out & ~np.isin(groups, groups[is_needed])


class EarlyStopped(AllOutputsClassifier):
    """A subclass supplies `_best_rounds`, `_train` and `_margins`.

    Those get the targets as classes from 0, or as a matrix of two or more labels, none of them constant.
    """

    max_rounds: int
    patience: int | None
    min_gain: ClassVar[float] = 1e-4  # a smaller fall of the held-out log loss does not reset the patience

    def _best_rounds(self, X: Matrix, y: Array, held_X: Matrix, held_y: Array) -> int:
        raise NotImplementedError

    def _train(self, X: Matrix, y: Array, n_rounds: int) -> Any:
        raise NotImplementedError

    def _margins(self, X: Matrix) -> Array:
        """(rows, outputs), with one output for two classes."""
        raise NotImplementedError

    def check_settings(self) -> None:
        """Refuse a setting that no fit could take."""
        check_number("max_rounds", self.max_rounds, 1, whole=True)
        if self.patience is not None:
            check_number("patience", self.patience, 1, whole=True)

    def _fit_outputs(self, X: Matrix, Y: Array, groups: Array | None) -> None:
        targets = Y.argmax(axis=1) if self._has_many_classes else Y[:, 0] if Y.shape[1] == 1 else Y
        self._n_rounds = self._count_rounds(X, Y, targets, groups)
        self.model_ = self._train(X, targets, self._n_rounds)

    @property
    def n_rounds_(self) -> int:
        """The rounds that `model_` was trained for."""
        return 0 if self.model_ is None else self._n_rounds

    def _count_rounds(self, X: Matrix, Y: Array, targets: Array, groups: Array | None) -> int:
        if self.patience is None:
            return self.max_rounds
        held_out = held_out_rows(np.arange(len(Y)) if groups is None else groups, Y)
        if not held_out.any():
            return min(DEFAULT_ROUNDS, self.max_rounds)
        return self._best_rounds(X[~held_out], targets[~held_out], X[held_out], targets[held_out])

    def _probabilities(self, X: Matrix) -> Array:
        margins = self._margins(X)
        return softmax(margins, axis=1) if self._has_many_classes else logistic_probabilities(margins)
