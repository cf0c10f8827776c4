"""Transformations into independent binary problems, each of which is fitted once per stage and fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.corrections import Validation
from mlcbench.learners.protocol import Learner, Model, fit_or_constant, has_both_classes, split_classes
from mlcbench.learners.table import Table
from mlcbench.multilabel.base import Base, on_features
from mlcbench.multilabel.stages import Fitted, Resampling, Stage, StageFits, splits_of
from mlcbench.multilabel.transformation import Transformation, naming_problem
from mlcbench.numerics import Array
from mlcbench.third_party import takes_observed
from mlcbench.time_folds import NEVER_TESTED
from mlcbench.timing import Stopwatch


@dataclass(frozen=True)
class BinaryModels(Fitted):
    models: list[Model]

    def problem_scores(self, table: Table, rows: Array) -> Array:
        return np.array([model.predict_score(table, rows) for model in self.models])


@dataclass(frozen=True)
class Decomposition(Transformation):
    """A subclass supplies `problems`, not `fit`. Each has its features selected and its base tuned once."""

    passes_input_on: ClassVar[bool] = True

    def problems(self, Y: Array) -> Iterator[tuple[Array, Array]]:
        """Each problem's rows and their classes."""
        raise NotImplementedError

    def problem_names(self, labels: list[str]) -> Iterator[str]:
        """For messages, in the order of `problems`."""
        return (f"the label {label}" for label in labels)

    def binary_fits(self, table: Table, Y: Array, seed: int) -> Iterator[tuple[Table, Array, Array]]:
        return ((table, rows, y) for rows, y in self.problems(Y))

    def fit_stages(
        self, base: Base | None, train: Table, Y: Array, test: Table | None, resampling: Resampling
    ) -> StageFits:
        """Problem by problem, so that a test part is scored with one model in memory at a time."""
        assert base is not None
        watch, (order, fold_of) = Stopwatch(), resampling.split(train, Y)
        n_problems = self.n_problems(Y.shape[1])
        splits = list(resampling.stages(train, fold_of, test))
        problem_scores = [np.empty((n_problems, len(split.queries))) for split in splits]
        validation_scores = [_Entries() for _ in splits]
        positions = [np.full(len(Y), -1, np.int32) for _ in splits]
        for position, (_, rows, _) in zip(positions, splits, strict=True):
            position[rows] = np.arange(len(rows))

        # In time, what was selected on all training rows would bring later rows into the inner fits.
        retunes = base.retune or train.timeline is not None
        observes = self.passes_observed and takes_observed(base.estimator)
        models, names = [], self.problem_names([train.label_name(j) for j in range(Y.shape[1])])
        for problem, (members, classes) in enumerate(self.problems(Y[order])):
            members, own = order[members], train.observing(problem) if observes else train
            with naming_problem(next(names), classes):
                features, view, learner = (
                    (None, own, base) if retunes else base.select_and_tune(own, members, classes)
                )
                watch.lap("selection")
                for stage, (position, (kind, _, queries)) in enumerate(zip(positions, splits, strict=True)):
                    present = position[members] >= 0
                    rows, y = members[present], classes[present]
                    model = fit_or_constant(learner, view, rows, y)
                    watch.lap(kind)
                    if kind == "inner":
                        problem_scores[stage][problem] = model.predict_score(view, queries)
                    elif test is None:
                        models.append(on_features(features, model))
                    else:
                        problem_scores[stage][problem] = on_features(features, model).predict_score(
                            test, queries
                        )
                    watch.lap(f"{kind} scores")
                    if resampling.validate:
                        rows, y, scores = _out_of_fold(learner, view, rows, y, resampling.validation_folds)
                        validation_scores[stage].add(position[rows], y, scores)
                        watch.lap(f"{kind} validation")

        groups, stages = self.groups(Y.shape[1]), []
        for (kind, rows, queries), scores, found in zip(
            splits, problem_scores, validation_scores, strict=True
        ):
            stages.append(
                Stage(rows, queries, scores, found.validation(groups) if resampling.validate else None)
            )
            watch.lap(f"{kind} validation")
        return StageFits(stages, BinaryModels(models) if test is None else None, watch.seconds)


def join_stages(pieces: Sequence[Sequence[Stage]], groups: Array) -> list[Stage]:
    """A transformation's stages from those of its pieces. `groups` are its own.

    A piece from the cache may hold more than was asked for, so only what all have is kept.
    """
    if len(pieces) == 1:
        return list(pieces[0])
    joined = []
    for stages in zip(*pieces, strict=False):
        problem_scores, validation = [stage.problem_scores for stage in stages], None
        if len(parts := [stage.validation for stage in stages if stage.validation]) == len(stages):
            firsts = np.cumsum([0, *map(len, problem_scores[:-1])], dtype=np.int32)
            problem = np.concatenate([part.problem + k for part, k in zip(parts, firsts, strict=True)])
            row, y, scores = map(np.concatenate, zip(*((p.row, p.y, p.support) for p in parts), strict=True))
            validation = Validation(problem, row, y, scores, groups[problem, y])
        joined.append(
            stages[0]._replace(problem_scores=np.concatenate(problem_scores), validation=validation)
        )
    return joined


def _out_of_fold(learner: Learner, table: Table, rows: Array, y: Array, n_folds: int) -> tuple[Array, ...]:
    """Those of the rows that a fold scores, with their classes and their scores.

    The classes stand in for the scores if there is only one, which any fit would predict, or if this
    problem's rows are all in one group, which no fold can hold out.
    """
    scores = y.astype(float)
    if not has_both_classes(y):
        return rows, y, scores
    if table.timeline is None:
        folds = split_classes(y, n_folds, table.groups_of(rows))
    else:
        folds = table.timeline.take(rows).split(n_folds)
    for fitted, held_out in splits_of(table, rows, folds):
        model = fit_or_constant(learner, table, rows[fitted], y[fitted])
        scores[held_out] = model.predict_score(table, rows[held_out])
    scored = slice(None) if table.timeline is None else folds != NEVER_TESTED
    return rows[scored], y[scored], scores[scored]


class _Entries:
    """Validation scores, problem by problem. They can take gigabytes, so they grow in place."""

    TYPES = np.int32, np.int8, np.float64

    def __init__(self) -> None:
        self.sizes: list[int] = []
        self.columns = [bytearray() for _ in self.TYPES]

    def add(self, row: Array, y: Array, scores: Array) -> None:
        self.sizes.append(len(y))
        for column, values, kind in zip(self.columns, (row, y, scores), self.TYPES, strict=True):
            column += np.asarray(values, kind).tobytes()

    def validation(self, groups: Array) -> Validation:
        problem = np.repeat(np.arange(len(self.sizes), dtype=np.int32), self.sizes)
        row, y, scores = (np.frombuffer(*pair) for pair in zip(self.columns, self.TYPES, strict=True))
        return Validation(problem, row, y, scores, groups[problem, y])
