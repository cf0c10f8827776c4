"""What every transformation offers, and the responses of one that scores the labels itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.corrections import Validation
from mlcbench.learners.table import Table
from mlcbench.multilabel.base import Base
from mlcbench.multilabel.responses import Fitted, Resampling, Responses, Stage, deal_labelsets
from mlcbench.numerics import Array
from mlcbench.timing import Stopwatch


def without_noise(scores: Array) -> Array:
    """Drop the last 13 bits, so that sums which should tie do so, in whatever order they were taken."""
    high = 8193 * scores
    return high - (high - scores)


@dataclass(frozen=True)
class Transformation:
    """From a label matrix to a model of per-label scores. Its fields are its settings.

    A subclass supplies `fit`. To a correction, each label is then one binary problem.
    """

    needs: ClassVar[str] = "binary"  # of its base: a key of `base.NEEDS`
    shuffles: ClassVar[bool] = True  # fit on shuffled rows, so that a sorted file breaks no tie
    passes_input_on: ClassVar[bool] = False  # only its base looks at the features
    after_fits: ClassVar[tuple[str, ...]] = ()  # the settings that no fit depends on
    decides_from_supports: ClassVar[bool] = False  # by `decide`, and so after a correction too

    def fit(self, base: Base | None, table: Table, rows: Array, Y: Array, seed: int) -> Fitted:
        """Fit on those rows of the table. Y, of int8, holds their labels."""
        raise NotImplementedError

    def check(self, base: Base | None, decides: bool) -> None:
        """Refuse what is sure to fail. `decides` says whether the model's own decisions will be asked for."""

    def n_problems(self, n_labels: int) -> int:
        """The number of binary problems. A number of labels that it cannot take is refused."""
        return n_labels

    def count_models(self, n_labels: int) -> int:
        """How many models of the base one `fit` makes, for estimates of cost."""
        return self.n_problems(n_labels)

    def n_classes(self, Y: Array) -> int:
        """The most classes that one of those models can have."""
        return 2

    def binary_fits(self, table: Table, Y: Array, seed: int) -> Iterator[tuple[Table, Array, Array]]:
        """The table, rows and classes of the binary fits on a training part, whose size is to be checked."""
        return iter(())

    def share_of_rows(self, density: float) -> float:
        """About how much of the data one problem has, for estimates of cost."""
        return 1.0

    def groups(self, n_labels: int) -> Array:
        """(problems, class): the same number where the rows are largely the same."""
        return np.zeros((n_labels, 2), np.int32)

    def combine(self, supports: Array, n_labels: int) -> Array:
        """From (problems, queries) supports of class 1 to (labels, queries) scores."""
        return supports

    def decide(self, supports: Array, scores: Array) -> Array:
        """(labels, queries) decisions, from the supports and the scores that `combine` made of them."""
        raise NotImplementedError

    def pieces(self) -> tuple["Transformation", ...]:
        """The transformations whose problems, one after another, are its own. It can reuse their fits."""
        return (self,)

    @property
    def label(self) -> str:
        """Its name as a piece, under which its fits are cached."""
        return f"{type(self).__module__}.{type(self).__name__}"

    def responses(
        self, base: Base | None, train: Table, Y: Array, test: Table | None, resampling: Resampling
    ) -> Responses:
        """Every stage's responses. Each stage and each of its validation folds fits the whole method."""
        watch, (order, fold_of) = Stopwatch(), resampling.split(train, Y)

        def fit(rows: Array) -> Fitted:
            rows = rows if self.shuffles else np.sort(rows)
            return self.fit(base, train, rows, Y[rows], resampling.seed)

        def validate(rows: Array, shuffled: Array) -> Validation:
            labels, n_labels = Y[shuffled], Y.shape[1]
            supports = labels.T.astype(float)  # a lone row or group keeps its own labels
            folds = deal_labelsets(labels, resampling.validation_folds, train.groups_of(shuffled))
            for fold in np.unique(folds) if folds.any() else ():
                held_out = folds == fold
                supports[:, held_out] = fit(shuffled[~held_out]).supports(train, shuffled[held_out])
            problem = np.repeat(np.arange(n_labels, dtype=np.int32), len(rows))
            position, y = (
                np.tile(np.searchsorted(rows, shuffled).astype(np.int32), n_labels),
                labels.T.ravel(),
            )
            return Validation(problem, position, y, supports.ravel(), self.groups(n_labels)[problem, y])

        stages, kept = [], None
        for kind, rows, queries in resampling.stages(fold_of, test):
            shuffled, table = order[np.isin(order, rows)], test if kind == "final" else train
            fitted, supports, decisions = fit(shuffled), np.empty((Y.shape[1], 0)), None
            watch.lap(kind)
            if table is None:
                kept = fitted
            else:
                supports = fitted.supports(table, queries)
                watch.lap(f"{kind} scores")
                decisions = fitted.decisions(table, queries) if resampling.decide else None
                watch.lap(f"{kind} decisions")
            del fitted  # a forest can be large
            validation = validate(rows, shuffled) if resampling.validate else None
            watch.lap(f"{kind} validation")
            stages.append(Stage(rows, queries, supports, validation, decisions))
        return Responses(stages, kept, watch.seconds)
