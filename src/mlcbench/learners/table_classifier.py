"""From scikit-learn's inputs to a `Table`, for the estimators around our learners."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mlcbench.errors import InputError
from mlcbench.learners.table import Table, nominal_mask
from mlcbench.numerics import Array


def training_data(estimator: BaseEstimator, X: Any, y: Any, nominal: Any) -> tuple[Table, Array, Array]:
    """The validated rows, their classes as numbers from 0, and the original names of those classes."""
    X, y = validate_data(estimator, X, y, accept_sparse="csr", dtype=np.float64)
    check_classification_targets(y)
    classes, y = np.unique(y, return_inverse=True)
    if len(classes) > 2 and not get_tags(estimator).classifier_tags.multi_class:
        raise InputError(f"Only binary classification is supported. The target has {len(classes)} classes.")
    return Table(X, nominal_mask(X, nominal)), y if len(classes) > 2 else y.astype(np.int8), classes


def query_table(estimator: BaseEstimator, X: Any) -> Table:
    check_is_fitted(estimator)
    return Table(validate_data(estimator, X, accept_sparse="csr", dtype=np.float64, reset=False))


class TableClassifier(ClassifierMixin, BaseEstimator):
    """What our classifiers share. A subclass supplies `fit` and `_shares`; by default for two classes."""

    classes_: Array

    def _shares(self, table: Table) -> Array:
        raise NotImplementedError

    def predict_proba(self, X: Any) -> Array:
        """The probabilities of `classes_`, of shape (n_samples, n_classes)."""
        return self._shares(query_table(self, X))

    def predict(self, X: Any) -> Array:
        """The class with the largest probability; the first class on a tie."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_class = False
        return tags
