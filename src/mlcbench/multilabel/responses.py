"""The base classifiers' responses: twelve fits per binary problem, for every correction, β and threshold.

A *stage* fits on some rows and scores others, and also scores its own rows out of fold: the validation
responses. There is a stage for each inner fold, and a final one on the whole training part.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlcbench.corrections import Validation
from mlcbench.errors import check_choice, check_number
from mlcbench.learners.cfs import select_features
from mlcbench.learners.protocol import Learner, Model, deal_folds, fit_or_constant, has_both_classes
from mlcbench.learners.table import Table
from mlcbench.multilabel.decompositions import Decomposition
from mlcbench.numerics import Array, Matrix


@dataclass(frozen=True)
class Selected:
    """A model that sees only some features."""

    features: Array
    model: Model

    def support(self, table: Table, rows: Array) -> Array:
        return self.model.support(table.select(self.features), rows)


@dataclass(frozen=True)
class Base(Learner):
    """A learner with its feature selection. Fitting it selects, tunes and fits on the same rows."""

    learner: Learner
    select_features: bool = False
    retune: bool = False  # select and tune inside each of the twelve fits, not once for them all

    def __post_init__(self) -> None:
        check_choice("select_features", self.select_features, (True, False))
        check_choice("retune", self.retune, (True, False))

    def settle(self, table: Table, rows: Array, y: Array) -> tuple[Array | None, Table, Learner]:
        """The selected features, the table of them, and the learner tuned on it."""
        if not has_both_classes(y):
            return None, table, self.learner
        features = select_features(table, rows, y) if self.select_features else None
        view = table if features is None else table.select(features)
        return features, view, self.learner.tuned(view, rows, y)

    def fit(self, table: Table, rows: Array, y: Array) -> Model:
        features, view, learner = self.settle(table, rows, y)
        return _seeing(features, learner.fit(view, rows, y))


def _seeing(features: Array | None, model: Model) -> Model:
    return model if features is None else Selected(features, model)


@dataclass(frozen=True)
class Resampling:
    """The folds inside a training part, and which of them a method needs."""

    seed: int
    inner_folds: int = 3
    validation_folds: int = 2
    inner: bool = True  # to choose β or thresholds
    validate: bool = True  # to correct

    def __post_init__(self) -> None:
        check_number("inner_folds", self.inner_folds, 2, whole=True)
        check_number("validation_folds", self.validation_folds, 2, whole=True)

    def split(self, Y: np.ndarray) -> tuple[Array, Array]:
        """A shuffle of the rows, in whose order all folds are dealt, and each row's inner fold."""
        order = np.random.default_rng(self.seed).permutation(len(Y))
        labelsets, strata = np.unique(np.packbits(Y[order], axis=1), axis=0, return_inverse=True)
        fold_of = np.empty(len(Y), np.int64)
        fold_of[order] = deal_folds(strata.ravel(), len(labelsets), self.inner_folds)
        return order, fold_of

    def stages(self, fold_of: Array) -> Iterator[tuple[Array, Array]]:
        """The rows that each inner stage fits on, and those it scores."""
        for fold in range(self.inner_folds if self.inner else 0):
            held_out = fold_of == fold
            if 0 < held_out.sum() < len(fold_of):
                yield np.flatnonzero(~held_out), np.flatnonzero(held_out)


class Stage(NamedTuple):
    train: Array  # rows of the training part
    queries: Array  # rows of the training part; in the final stage, of the test part
    supports: Array  # (problems, queries)
    validation: Validation | None  # its rows are positions in `train`


def _out_of_fold(learner: Learner, table: Table, rows: Array, y: Array, n_folds: int) -> Array:
    if not has_both_classes(y):
        return y.astype(float)
    supports, folds = np.empty(len(y)), deal_folds(y, 2, n_folds)
    for fold in range(min(n_folds, len(y))):
        held_out = folds == fold
        fitted = ~held_out
        model = fit_or_constant(learner, table, rows[fitted], y[fitted])
        supports[held_out] = model.support(table, rows[held_out])
    return supports


def base_responses(
    train: Table,
    Y: Array,
    test: Table | None,
    decomposition: Decomposition,
    base: Base,
    resampling: Resampling,
) -> tuple[list[Stage], list[Model]]:
    """The inner stages, then the final one. Without a test part, the final models are kept for later."""
    order, fold_of = resampling.split(Y)
    n_problems = decomposition.n_problems(Y.shape[1])
    splits = [*resampling.stages(fold_of), (np.arange(len(Y)), np.arange(0 if test is None else test.n_rows))]
    supports = [np.empty((n_problems, len(queries))) for _, queries in splits]
    responses: list[list[tuple[Array, Array, Array]]] = [[] for _ in splits]
    positions = [np.full(len(Y), -1, np.int32) for _ in splits]
    for position, (rows, _) in zip(positions, splits, strict=True):
        position[rows] = np.arange(len(rows))

    models = []
    for problem, (members, classes) in enumerate(decomposition.problems(Y[order])):
        members = order[members]
        features, view, learner = (None, train, base) if base.retune else base.settle(train, members, classes)
        for stage, (position, (_, queries)) in enumerate(zip(positions, splits, strict=True)):
            present = position[members] >= 0
            rows, y = members[present], classes[present]
            model = fit_or_constant(learner, view, rows, y)
            if stage < len(splits) - 1:
                supports[stage][problem] = model.support(view, queries)
            elif test is None:
                models.append(_seeing(features, model))
            else:
                supports[stage][problem] = _seeing(features, model).support(test, queries)
            if resampling.validate:
                out_of_fold = _out_of_fold(learner, view, rows, y, resampling.validation_folds)
                responses[stage].append((position[rows], y, out_of_fold))

    groups = decomposition.groups(Y.shape[1])
    validations = [_gather(found, groups) if resampling.validate else None for found in responses]
    return [Stage(*split, supports[k], validations[k]) for k, split in enumerate(splits)], models


def _gather(responses: list[tuple[Array, Array, Array]], groups: Array) -> Validation:
    problem = np.repeat(np.arange(len(responses), dtype=np.int32), [len(y) for _, y, _ in responses])
    row, y, support = (np.concatenate(part) for part in zip(*responses, strict=True))
    responses.clear()
    return Validation(problem, row, y, support, groups[problem, y])


def direct_responses(
    X: Matrix,
    Y: Array,
    X_test: Matrix,
    score: Callable[[Matrix, Array, Matrix], Array],
    resampling: Resampling,
) -> list[Stage]:
    """The same stages for a method that scores the labels itself, as `score(X, Y, queries)`."""
    order, fold_of = resampling.split(Y)

    def stage(rows: Array, queries: Array, X_queries: Matrix) -> Stage:
        shuffled = order[np.isin(order, rows)]
        return Stage(rows, queries, score(X[shuffled], Y[shuffled], X_queries).T, None)

    inner = [stage(rows, queries, X[queries]) for rows, queries in resampling.stages(fold_of)]
    return [*inner, stage(np.arange(len(Y)), np.arange(X_test.shape[0]), X_test)]
