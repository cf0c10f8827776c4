"""Any scikit-learn classifier as a learner."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlcbench.foreign import as_input, fitted_copy, read_scores
from mlcbench.learners.protocol import Learner
from mlcbench.learners.table import Table
from mlcbench.numerics import Array


@dataclass(frozen=True)
class FittedEstimator:
    estimator: Any

    def support(self, table: Table, rows: Array) -> Array:
        if len(rows) == 0:
            return np.empty(0)
        return read_scores(self.estimator, as_input(self.estimator, table.take(rows)), rows.shape)


@dataclass(frozen=True)
class EstimatorLearner(Learner):
    estimator: Any

    def fit(self, table: Table, rows: Array, y: Array) -> FittedEstimator:
        return FittedEstimator(fitted_copy(self.estimator, table.take(rows), y))
