"""What every transformation offers, and the fits of one that scores the labels itself."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.corrections import Validation
from mlcbench.errors import InputError
from mlcbench.learners.table import Table
from mlcbench.multilabel.base import Base
from mlcbench.multilabel.stages import Fitted, Resampling, Stage, StageFits, split_labelsets, splits_of
from mlcbench.numerics import Array
from mlcbench.scores import OwnFault
from mlcbench.time_folds import NEVER_TESTED
from mlcbench.timing import Stopwatch

# With fewer rows in a class, a ValueError is the classifier's refusal of the data, and needs no traceback.
_FEW_ROWS = 20


def without_noise(scores: Array) -> Array:
    """Drop the last 13 bits, so that sums which should tie do so, in whatever order they were taken."""
    high = 8193 * scores
    return high - (high - scores)


@contextmanager
def naming_problem(name: str, y: Array) -> Iterator[None]:
    """Say in which binary problem a fit failed. `y` holds its classes in the training rows."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        n_positive = np.count_nonzero(y)
        problem = f"{name}, which has {n_positive:,} positive rows among {len(y):,} training rows"
        if isinstance(error, ValueError) and min(n_positive, len(y) - n_positive) < _FEW_ROWS:
            cause = " ".join(str(error).split())
            raise InputError(f"The base cannot fit {problem} (inner fits have fewer): {cause}") from error
        error.add_note(f"The base failed on {problem}.")
        raise


@dataclass(frozen=True)
class Transformation:
    """From a label matrix to a model of per-label scores. Its fields are its settings.

    A subclass supplies `fit`. To a correction, each label is then one binary problem.
    """

    needs: ClassVar[str] = "binary"  # of its base: a key of `base.NEEDS`
    shuffles: ClassVar[bool] = True  # fit on shuffled rows, so that a sorted file breaks no tie
    passes_input_on: ClassVar[bool] = False  # only its base looks at the features
    passes_observed: ClassVar[bool] = False  # it can tell its base which labels are hidden
    after_fits: ClassVar[tuple[str, ...]] = ()  # the settings that no fit depends on
    decides_from_problems: ClassVar[bool] = False  # by `decide`, and so after a correction too

    def fit(self, base: Base | None, table: Table, rows: Array, Y: Array, seed: int) -> Fitted:
        """Fit on those rows of the table. Y, of int8, holds their labels."""
        raise NotImplementedError

    def check(self, base: Base | None, decides: bool) -> None:
        """Refuse what is sure to fail. `decides` says whether the model's own decisions will be asked for."""
        if base is not None and base.labels == "sparse":
            raise InputError(
                "labels=sparse is for a class that fits the label matrix, as under native or custom"
            )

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
        """(problems, class): a correction's `Validation.group`, which has nothing to do with groups of rows.

        Classes with the same number have largely the same rows, and form one block of a matrix product.
        """
        return np.zeros((n_labels, 2), np.int32)

    def combine(self, problem_scores: Array, n_labels: int) -> Array:
        """From (problems, queries) probabilities of class 1 to (labels, queries) scores."""
        return problem_scores

    def decide(self, problem_scores: Array, scores: Array) -> Array:
        """(labels, queries) decisions, from the problems' scores and what `combine` made of them."""
        raise NotImplementedError

    def pieces(self) -> tuple["Transformation", ...]:
        """The transformations whose problems, one after another, are its own. It can reuse their fits."""
        return (self,)

    @property
    def label(self) -> str:
        """Its name as a piece, under which its fits are cached."""
        return f"{type(self).__module__}.{type(self).__name__}"

    def validation(self, rows: Array, shuffled: Array, Y: Array, problem_scores: Array) -> Validation:
        """For a correction, from the labels and out-of-fold scores of a stage's rows in `shuffled` order."""
        n_labels, y = Y.shape[1], Y.T.ravel()
        problem = np.repeat(np.arange(n_labels, dtype=np.int32), len(shuffled))
        position = np.tile(np.searchsorted(rows, shuffled).astype(np.int32), n_labels)
        return Validation(problem, position, y, problem_scores.ravel(), self.groups(n_labels)[problem, y])

    def fit_stages(
        self, base: Base | None, train: Table, Y: Array, test: Table | None, resampling: Resampling
    ) -> StageFits:
        """Every stage's scores. Each stage and each validation fold fits the transformation anew."""
        watch, (order, fold_of) = Stopwatch(), resampling.split(train, Y)

        def fit(rows: Array) -> Fitted:
            rows = rows if self.shuffles else np.sort(rows)
            return self.fit(base, train, rows, Y[rows], resampling.seed)

        def validate(rows: Array, shuffled: Array) -> Validation:
            labels = Y[shuffled]
            # An inner stage may have one row or group. No fold can hold it out, so its labels stand in.
            problem_scores = labels.T.astype(float)
            if train.timeline is None:
                folds = split_labelsets(labels, resampling.validation_folds, train.groups_of(shuffled))
            else:
                folds = train.timeline.take(shuffled).split(resampling.validation_folds)
            for fitted, held_out in splits_of(train, shuffled, folds):
                problem_scores[:, held_out] = fit(shuffled[fitted]).problem_scores(train, shuffled[held_out])
            scored = folds != NEVER_TESTED
            return self.validation(rows, shuffled[scored], labels[scored], problem_scores[:, scored])

        stages, kept, own_fault, weights = [], None, None, None
        for kind, rows, queries in resampling.stages(train, fold_of, test):
            shuffled, table = order[np.isin(order, rows)], test if kind == "final" else train
            fitted, problem_scores, decisions = fit(shuffled), np.empty((Y.shape[1], 0)), None
            watch.lap(kind)
            if kind == "final":
                weights = fitted.member_weights()
            if table is None:
                kept = fitted
            else:
                problem_scores = fitted.problem_scores(table, queries)
                watch.lap(f"{kind} scores")
                if resampling.decide and not own_fault:
                    decisions, own_fault = _own_decisions(fitted, table, queries)
                watch.lap(f"{kind} decisions")
            del fitted  # a forest can be large
            validation = validate(rows, shuffled) if resampling.validate else None
            watch.lap(f"{kind} validation")
            stages.append(Stage(rows, queries, problem_scores, validation, decisions))
        if own_fault:
            stages = [stage._replace(decisions=None) for stage in stages]
        return StageFits(stages, kept, watch.seconds, own_fault, weights)


def _own_decisions(fitted: Fitted, table: Table, rows: Array) -> tuple[Array | None, OwnFault | None]:
    """The decisions, or why there are none. That fails only a method whose rule reads them."""
    try:
        return fitted.decisions(table, rows), None
    except MemoryError:
        raise
    except (InputError, NotImplementedError) as error:
        return None, OwnFault(str(error) or "predict is not implemented", is_crash=False)
    except Exception:
        return None, OwnFault(traceback.format_exc(), is_crash=True)
