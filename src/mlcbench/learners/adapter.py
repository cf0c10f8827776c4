"""Any scikit-learn classifier as a learner."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcbench.learners.protocol import Learner
from mlcbench.learners.table import Table
from mlcbench.numerics import Array
from mlcbench.third_party import as_input, fitted_copy, read_scores, read_shares


@dataclass(frozen=True)
class FittedEstimator:
    estimator: Any

    def predict_score(self, table: Table, rows: Array) -> Array:
        if len(rows) == 0:
            return np.empty(0)
        return read_scores(self.estimator, as_input(self.estimator, table.take(rows)), rows.shape)


@dataclass(frozen=True)
class FittedClasses:
    estimator: Any
    n_classes: int

    def shares(self, table: Table, rows: Array) -> Array:
        return read_shares(
            self.estimator, as_input(self.estimator, table.take(rows)), (len(rows), self.n_classes)
        )


@dataclass(frozen=True)
class EstimatorLearner(Learner):
    estimator: Any

    def fit(self, table: Table, rows: Array, y: Array) -> FittedEstimator:
        return FittedEstimator(fitted_copy(self.estimator, table.take(rows), y))

    def fit_many(self, table: Table, rows: Array, y: Array, n_classes: int) -> FittedClasses:
        with warnings.catch_warnings():
            # scikit-learn takes so many labelsets for a regression target.
            warnings.filterwarnings("ignore", "The number of unique classes")
            return FittedClasses(fitted_copy(self.estimator, table.take(rows), y), n_classes)
