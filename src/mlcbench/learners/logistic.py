"""Logistic regression with an L2 penalty, as scikit-learn defines and solves it, on the rows of a table."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils import Tags

from mlcbench.errors import check_number
from mlcbench.learners.adapter import EstimatorLearner
from mlcbench.learners.lbfgs import margins, minimise, pose
from mlcbench.learners.protocol import ClassModel, Learner
from mlcbench.learners.table import Table
from mlcbench.learners.table_classifier import TableClassifier, training_data
from mlcbench.numerics import Array


@dataclass(frozen=True)
class Hyperplane:
    weights: Array  # the last is the intercept
    n_iter: int

    def support(self, table: Table, rows: Array) -> Array:
        return expit(margins(table.by_row, rows, self.weights))


@dataclass(frozen=True)
class Logistic(Learner):
    C: float = 1.0
    max_iter: int = 1000
    tol: float = 1e-4

    def __post_init__(self) -> None:
        check_number("C", self.C, 0, open_low=True)
        check_number("max_iter", self.max_iter, 1, whole=True)
        check_number("tol", self.tol, 0)

    def fit(self, table: Table, rows: Array, y: Array) -> Hyperplane:
        order = np.argsort(rows, kind="stable")  # memory is read faster in order
        problem = pose(table.by_row, rows[order], 2.0 * y[order] - 1, 1 / (self.C * len(rows)))
        weights, n_iter, converged = minimise(problem, int(self.max_iter), float(self.tol))
        if not converged:
            warnings.warn(
                "logistic regression did not converge; scale the features, lower C or raise max_iter",
                ConvergenceWarning,
                stacklevel=1,
            )
        return Hyperplane(weights, n_iter)

    def fit_many(self, table: Table, rows: Array, y: Array, n_classes: int) -> ClassModel:
        estimator = LogisticClassifier(self.C, max_iter=self.max_iter, tol=self.tol)
        return EstimatorLearner(estimator).fit_many(table, rows, y, n_classes)


class LogisticClassifier(TableClassifier):
    """scikit-learn's ``LogisticRegression`` with its default penalty and solver, compiled for two classes.

    It takes the same steps and stops by the same rule. With more classes it calls scikit-learn.

    Parameters
    ----------
    C : float, default=1.0
        The inverse strength of the L2 penalty, which spares the intercept.
    max_iter : int, default=1000
    tol : float, default=1e-4
        The solver stops when no component of the mean loss's gradient exceeds it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
    intercept_ : ndarray of shape (1,) or (n_classes,)
    n_iter_ : ndarray of shape (1,)
    """

    def __init__(self, C: float = 1.0, *, max_iter: int = 1000, tol: float = 1e-4) -> None:
        self.C = C
        self.max_iter = max_iter
        self.tol = tol

    def _learner(self) -> Logistic:
        return Logistic(self.C, self.max_iter, self.tol)

    def fit(self, X: Any, y: Any) -> Self:
        """Fit on X of shape (n_samples, n_features), dense or sparse, and y with at least two classes."""
        learner = self._learner()
        table, y, self.classes_ = training_data(self, X, y, None)
        if len(self.classes_) == 2:
            model = learner.fit(table, np.arange(len(y)), y)
            self.coef_, self.intercept_ = model.weights[None, :-1], model.weights[-1:]
            self.n_iter_ = np.array([model.n_iter])
        else:
            theirs = LogisticRegression(C=self.C, max_iter=self.max_iter, tol=self.tol).fit(table.X, y)
            self.coef_, self.intercept_, self.n_iter_ = theirs.coef_, theirs.intercept_, theirs.n_iter_
        return self

    def _shares(self, table: Table) -> Array:
        scores = table.X @ self.coef_.T + self.intercept_
        return expit(np.hstack([-scores, scores])) if len(self.classes_) == 2 else softmax(scores, axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = True
        return tags
