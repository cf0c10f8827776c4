"""What the multi-label code asks of a classifier, and the parts of tuning that all share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.grouped_folds import split_groups
from mlcbench.learners.table import Table
from mlcbench.numerics import Array


class Model(Protocol):
    def predict_score(self, table: Table, rows: Array) -> Array:
        """The probability of class 1, in [0, 1], for each of the rows."""


class ClassModel(Protocol):
    def shares(self, table: Table, rows: Array) -> Array:
        """(rows, classes): the probability of each class. A row sums to 1."""


class Learner(ABC):
    """Fits models on `rows` (int64 indices into a table) whose classes `y` (int8) hold both 0 and 1.

    A row may come several times, as in a bootstrap sample, but there are no more than the table has.
    """

    safe_rows: ClassVar[float] = np.inf  # a larger fit goes through `check_size` when a run is planned

    def check_size(self, table: Table, rows: Array, y: Array) -> str:
        """Refuse a fit that is too large. Returns a warning, or ""."""
        return ""

    def tuned(self, table: Table, rows: Array, y: Array) -> "Learner":
        """This learner, with whatever it tunes fixed at the best values for these rows."""
        return self

    @abstractmethod
    def fit(self, table: Table, rows: Array, y: Array) -> Model: ...

    def fit_many(self, table: Table, rows: Array, y: Array, n_classes: int) -> ClassModel:
        """Fit on more than two classes, numbered from 0. Each is present."""
        raise NotImplementedError


@dataclass(frozen=True)
class Constant:
    value: float

    def predict_score(self, table: Table, rows: Array) -> Array:
        return np.full(len(rows), self.value)


def has_both_classes(y: Array) -> bool:
    return bool(0 < np.count_nonzero(y) < len(y))


def fit_or_constant(learner: Learner, table: Table, rows: Array, y: Array) -> Model:
    """A problem with one class predicts that class; one with no rows has no opinion, which is NaN."""
    if has_both_classes(y):
        return learner.fit(table, rows, y)
    return Constant(float(y[0]) if len(y) else np.nan)


@dataclass(frozen=True)
class FewClasses:
    """A binary model, with the interface of a multi-class one."""

    model: Model
    n_classes: int

    def shares(self, table: Table, rows: Array) -> Array:
        scores = self.model.predict_score(table, rows)
        return np.column_stack([1 - scores, scores])[:, : self.n_classes]


def fit_classes(learner: Learner, table: Table, rows: Array, y: Array, n_classes: int) -> ClassModel:
    """For any number of classes, numbered from 0 and all present."""
    if n_classes > 2:
        return learner.fit_many(table, rows, y, n_classes)
    return FewClasses(fit_or_constant(learner, table, rows, y.astype(np.int8)), n_classes)


@compiled()
def split_strata(strata: Array, n_strata: int, n_folds: int) -> Array:
    """Stratified folds, with no randomness: sorted by stratum, the rows go to the folds in rotation."""
    position = np.zeros(n_strata + 1, np.int64)
    for stratum in strata:
        position[stratum + 1] += 1
    for stratum in range(n_strata):
        position[stratum + 1] += position[stratum]
    folds = np.empty(len(strata), np.int64)
    for row, stratum in enumerate(strata):
        folds[row] = position[stratum] % n_folds
        position[stratum] += 1
    return folds


def split_classes(y: Array, n_folds: int, groups: Array | None) -> Array:
    """The stratified folds of a binary problem."""
    if groups is None:
        return split_strata(y, 2, n_folds)
    return split_groups(groups, np.column_stack([y, 1 - y]), n_folds)


def grid_scores(
    table: Table,
    rows: Array,
    y: Array,
    n_folds: int,
    n_points: int,
    decide: Callable[[Array, Array, Array], Array],
) -> Array:
    """The minority class's F1 at each grid point, as a mean over stratified folds.

    `decide(train_rows, train_y, held_out_rows)` gives the (points, held-out rows) decisions for class 1.
    """
    if np.bincount(rows).max() > 1:  # a bootstrap sample's copies would be tested on each other
        once = np.sort(np.unique(rows, return_index=True)[1])
        rows, y = rows[once], y[once]
    minority = 2 * np.count_nonzero(y) <= len(y)
    folds = split_classes(y, n_folds, table.groups_of(rows))
    scores = np.zeros(n_points)
    for fold in range(n_folds):
        held_out = folds == fold
        truth, train_y = y[held_out] == minority, y[~held_out]
        if truth.any() and has_both_classes(train_y):  # otherwise every point scores the same
            claimed = decide(rows[~held_out], train_y, rows[held_out]) == minority
            scores += 2 * (claimed & truth).sum(axis=1) / (claimed.sum(axis=1) + np.count_nonzero(truth))
    return scores / n_folds
