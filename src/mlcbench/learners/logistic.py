"""Logistic regression with an L2 penalty, as scikit-learn defines it, solved to its optimum."""

import warnings
from dataclasses import dataclass
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags

from mlcbench.docstrings import FEATURE_ATTRIBUTES, with_shared_docs
from mlcbench.errors import check_number
from mlcbench.learners.multinomial import minimise_softmax
from mlcbench.learners.newton import make_problem, minimise
from mlcbench.learners.protocol import Learner
from mlcbench.learners.row_products import margins, weighted_gram
from mlcbench.learners.table import Table
from mlcbench.learners.table_classifier import TableClassifier, training_data
from mlcbench.margins import logistic_probabilities
from mlcbench.numerics import Array

MAX_GRAM_FEATURES = 300  # beyond this, the matrix costs more than the passes that it saves
N_GRAMS_KEPT = 16  # for a table; the least recently used goes first
_GRAMS: WeakKeyDictionary[Table, dict[bytes, Array]] = WeakKeyDictionary()


def _gram(table: Table, rows: Array) -> Array:
    """The Gram matrix of dense and narrow rows, which all labels and values of C share; else an empty one."""
    if not table.by_row.is_dense or table.n_features > min(MAX_GRAM_FEATURES, len(rows)):
        return np.empty((0, 0))
    recent, key = _GRAMS.setdefault(table, {}), rows.tobytes()
    recent[key] = recent.pop(key) if key in recent else weighted_gram(table.by_row, rows, np.ones(len(rows)))
    if len(recent) > N_GRAMS_KEPT:
        del recent[next(iter(recent))]
    return recent[key]


@dataclass(frozen=True)
class Hyperplane:
    weights: Array  # the last is the intercept
    n_iter: int

    def predict_score(self, table: Table, rows: Array) -> Array:
        return logistic_probabilities(margins(table.by_row, rows, self.weights))


@dataclass(frozen=True)
class Hyperplanes:
    weights: Array  # (classes, features + 1)
    n_iter: int

    def shares(self, table: Table, rows: Array) -> Array:
        return softmax(table.take(rows) @ self.weights[:, :-1].T + self.weights[:, -1], axis=1)


def _warn_unless(converged: bool) -> None:
    if not converged:
        warnings.warn(
            "logistic regression did not converge; scale the features, lower C or raise max_iter",
            ConvergenceWarning,
            stacklevel=1,
        )


@dataclass(frozen=True)
class Logistic(Learner):
    C: float = 1.0
    max_iter: int = 1000
    tol: float = 1e-6

    def __post_init__(self) -> None:
        check_number("C", self.C, 0, open_low=True)
        check_number("max_iter", self.max_iter, 1, whole=True)
        check_number("tol", self.tol, 0)

    @property
    def longest_gradient(self) -> float:
        """Of the summed loss. The penalty then keeps the weights within `tol` of the optimum."""
        return self.tol / max(self.C, 1.0)

    def fit(self, table: Table, rows: Array, y: Array) -> Hyperplane:
        order = np.argsort(rows, kind="stable")  # memory is read faster in order
        problem = make_problem(table.by_row, rows[order], 2.0 * y[order] - 1, float(self.C))
        gram = _gram(table, problem.rows)
        weights, n_iter, converged = minimise(problem, gram, int(self.max_iter), self.longest_gradient)
        _warn_unless(converged)
        return Hyperplane(weights, n_iter)

    def fit_many(self, table: Table, rows: Array, y: Array, n_classes: int) -> Hyperplanes:
        weights, n_iter, converged = minimise_softmax(
            table.take(rows), y, float(self.C), int(self.max_iter), self.longest_gradient
        )
        _warn_unless(converged)
        return Hyperplanes(weights, n_iter)


@with_shared_docs(FEATURE_ATTRIBUTES)
class LogisticClassifier(TableClassifier):
    """The optimum of scikit-learn's ``LogisticRegression`` with its default penalty.

    That class stops well short of it by default.

    Parameters
    ----------
    C : float, default=1.0
        The inverse strength of the L2 penalty, which spares the intercept.
    max_iter : int, default=1000
        The most steps of Newton's method, which usually takes under 30.
    tol : float, default=1e-6
        About how far the weights may be from the optimum.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the columns of `predict_proba`.
    coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
        The weights. With two classes, they are those of the second.
    intercept_ : ndarray of shape (1,) or (n_classes,)
        The constant terms.
    n_iter_ : ndarray of shape (1,)
        The steps that were taken.
    """

    def __init__(self, C: float = 1.0, *, max_iter: int = 1000, tol: float = 1e-6) -> None:
        self.C = C
        self.max_iter = max_iter
        self.tol = tol

    def _learner(self) -> Logistic:
        return Logistic(self.C, self.max_iter, self.tol)

    def fit(self, X: Any, y: Any) -> Self:
        """Fit on X of shape (n_samples, n_features), dense or sparse, and y with at least two classes."""
        learner = self._learner()
        table, y, self.classes_ = training_data(self, X, y, None)
        rows, n_classes = np.arange(len(y)), len(self.classes_)
        model = learner.fit(table, rows, y) if n_classes == 2 else learner.fit_many(table, rows, y, n_classes)
        weights = np.atleast_2d(model.weights)
        self.coef_, self.intercept_, self.n_iter_ = weights[:, :-1], weights[:, -1], np.array([model.n_iter])
        return self

    def _shares(self, table: Table) -> Array:
        scores = table.X @ self.coef_.T + self.intercept_
        if len(self.classes_) == 2:
            return logistic_probabilities(np.hstack([-scores, scores]))
        return softmax(scores, axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = True
        return tags
