"""Any scikit-learn classifier as a learner."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone
from sklearn.utils import get_tags

from mlcbench.errors import InputError
from mlcbench.learners.protocol import Learner
from mlcbench.learners.table import Table
from mlcbench.numerics import Array, Matrix


def _takes_sparse(estimator: Any) -> bool:
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.sparse


def _input(estimator: Any, table: Table, rows: Array) -> Matrix:
    X = table.X[rows]
    if not sparse.issparse(X):
        return X
    if not _takes_sparse(estimator):
        return X.toarray()
    return sparse.csr_array((X.data, X.indices.astype(np.int32), X.indptr.astype(np.int32)), X.shape)


@dataclass(frozen=True)
class FittedEstimator:
    estimator: Any

    def support(self, table: Table, rows: Array) -> Array:
        estimator = self.estimator
        if len(rows) == 0:
            return np.empty(0)
        X = _input(estimator, table, rows)
        if hasattr(estimator, "predict_proba"):
            positive = list(getattr(estimator, "classes_", [0, 1])).index(1)
            support = np.asarray(estimator.predict_proba(X), float)[:, positive]
        elif hasattr(estimator, "decision_function"):
            support = expit(np.asarray(estimator.decision_function(X), float)).ravel()
        else:
            support = np.asarray(estimator.predict(X), float).ravel()
        if support.shape != rows.shape or not np.all((support >= -1e-9) & (support <= 1 + 1e-9)):
            raise InputError(
                f"{type(estimator).__name__} must give each row one probability from 0 to 1, but gave "
                f"{len(support)} values from {support.min()} to {support.max()} for {len(rows)} rows"
            )
        return np.clip(support, 0, 1)


@dataclass(frozen=True)
class EstimatorLearner(Learner):
    estimator: Any

    def fit(self, table: Table, rows: Array, y: Array) -> FittedEstimator:
        estimator = clone(self.estimator)
        try:
            estimator.fit(_input(estimator, table, rows), y.astype(np.int64))
        except ValueError as error:
            # scikit-learn checks an estimator's settings only here, and its class for that is private.
            if type(error).__name__ == "InvalidParameterError":
                raise InputError(str(error)) from None
            raise
        return FittedEstimator(estimator)
