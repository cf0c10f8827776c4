"""The targets that scikit-learn's users give a classifier, as a label matrix and back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets

from mlcbench.errors import InputError
from mlcbench.estimator_base import label_classes
from mlcbench.numerics import Array, dense


@dataclass(frozen=True)
class Targets:
    classes: Array  # the label numbers, or the classes of a one-dimensional target
    one_per_row: bool
    dtype: Any

    def probabilities(self, scores: Array) -> Array:
        if not self.one_per_row:
            return scores
        scores = scores[:, : len(self.classes)] + 1e-300  # a row of zeros gives equal probabilities
        return scores / scores.sum(axis=1, keepdims=True)

    def decode(self, scores: Array, predicted: Array) -> Array:
        if self.one_per_row:
            return self.classes[self.probabilities(scores).argmax(axis=1)]
        return predicted.astype(self.dtype)


def encode_targets(y: Any) -> tuple[Array, Targets]:
    y = dense(y)
    if y.ndim == 1:
        check_classification_targets(y)
        classes, index = np.unique(y, return_inverse=True)
        return np.eye(max(len(classes), 2), dtype=np.int8)[index], Targets(classes, True, y.dtype)
    binary = (y == 0) | (y == 1)
    if not binary.all():
        row, column = np.argwhere(~binary)[0]
        raise InputError(f"labels must be 0 or 1, but column {column} holds {y[row, column]} in row {row}")
    return (y == 1).astype(np.int8), Targets(label_classes(y.shape[1]), False, y.dtype)
