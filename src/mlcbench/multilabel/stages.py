"""What a transformation's fits give: scores that serve every correction, β and threshold.

A *stage* fits on some rows and scores others, and for a correction also scores its own rows out of fold:
the validation scores. There is a stage for each inner fold, and a final one on all the training rows.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mlcbench.corrections import Validation
from mlcbench.errors import InputError, check_number
from mlcbench.grouped_folds import split_groups
from mlcbench.learners.protocol import split_strata
from mlcbench.learners.table import Table
from mlcbench.numerics import Array
from mlcbench.scores import OwnFault
from mlcbench.time_folds import NEVER_TESTED


def labelset_codes(Y: Array) -> Array:
    """One value per row, which sorts as the rows would, and many times faster."""
    packed = np.ascontiguousarray(np.packbits(Y, axis=1))
    return packed.view(f"V{packed.shape[1]}" if packed.shape[1] > 1 else np.uint8).ravel()


def split_labelsets(Y: Array, n_folds: int, groups: Array | None) -> Array:
    """Each row's fold, stratified by labelset, in the order of the rows. Groups are stratified by label."""
    if groups is not None:
        return split_groups(groups, Y, n_folds)
    labelsets, strata = np.unique(labelset_codes(Y), return_inverse=True)
    return split_strata(strata, len(labelsets), n_folds)


def splits_of(table: Table, rows: Array, folds: Array) -> Iterator[tuple[Array, Array]]:
    """For each fold of these rows, masks of those to fit on and of those to score. A lone fold gives none."""
    timeline = None if table.timeline is None else table.timeline.take(rows)
    for fold in range(folds.max(initial=NEVER_TESTED) + 1):
        held_out = folds == fold
        if held_out.any() and not held_out.all():
            yield ~held_out if timeline is None else timeline.before(held_out), held_out


@dataclass(frozen=True)
class Resampling:
    """The folds inside a training part, and which scores a method needs."""

    seed: int
    inner_folds: int = 3
    validation_folds: int = 2
    inner: bool = True  # to choose β or thresholds
    validate: bool = True  # to correct
    decide: bool = False  # to take the model's own decisions
    final: bool = True  # false for a candidate of a search, which only the inner folds judge

    def __post_init__(self) -> None:
        check_number("inner_folds", self.inner_folds, 2, whole=True)
        check_number("validation_folds", self.validation_folds, 2, whole=True)

    def split(self, train: Table, Y: np.ndarray) -> tuple[Array, Array]:
        """A shuffle of the rows, in whose order all folds are assigned, and each row's inner fold.

        In time, the earliest rows are in no fold, and get no out-of-fold score.
        """
        order = np.random.default_rng(self.seed).permutation(len(Y))
        if train.timeline is not None:
            fold_of = train.timeline.split(self.inner_folds)
            if self.inner and (fold_of == NEVER_TESTED).all():
                raise InputError(
                    "The inner folds need training rows of two times or more, in different groups. Lower "
                    "cv.folds, or use a threshold that learns nothing, such as threshold=fixed."
                )
            return order, fold_of
        fold_of = np.empty(len(Y), np.int64)
        fold_of[order] = split_labelsets(Y[order], self.inner_folds, train.groups_of(order))
        if (self.inner or self.validate) and len(Y) > 1 and (fold_of == fold_of[0]).all():
            raise InputError(
                "All training rows are in one group, so none can be scored out of fold. Give more groups, or "
                "use no correction, no tuning and a threshold that learns nothing, such as threshold=fixed."
            )
        return order, fold_of

    def stages(self, train: Table, fold_of: Array, test: Table | None) -> Iterator["Split"]:
        """The final one is first, so that its time covers what all share, such as sorting the features."""
        if self.final:
            yield Split("final", np.arange(len(fold_of)), np.arange(0 if test is None else test.n_rows))
        if self.inner:
            for fitted, held_out in splits_of(train, np.arange(len(fold_of)), fold_of):
                yield Split("inner", np.flatnonzero(fitted), np.flatnonzero(held_out))


class Split(NamedTuple):
    kind: str  # "inner", or "final", which scores the test part if there is one
    train: Array
    queries: Array


class Stage(NamedTuple):
    train: Array  # rows of the training part
    queries: Array  # rows of the training part; in the final stage, of the test part
    problem_scores: Array  # (problems, queries)
    validation: Validation | None  # its rows are positions in `train`
    decisions: Array | None = None  # (queries, labels), from a model that has a decision of its own


class Fitted:
    """A transformation, fitted once."""

    def problem_scores(self, table: Table, rows: Array) -> Array:
        """(problems, rows): the probability of class 1 in each binary problem, or each label's score."""
        raise NotImplementedError

    def decisions(self, table: Table, rows: Array) -> Array | None:
        """(rows, labels): the model's own decisions. None where they are its scores from 0.5 up."""
        return None

    def held_out_scores(self, table: Table, rows: Array) -> Array:
        """(problems, rows) for the rows that it was fitted on, if it can score each as if it were new."""
        raise NotImplementedError

    def member_weights(self) -> dict[str, float] | None:
        """None unless the model is a mix."""
        return None


class StageFits(NamedTuple):
    stages: list[Stage]  # the final one, then the inner ones
    fitted: Fitted | None  # the final stage's model, unless it has scored a test part already
    seconds: Mapping[Any, float]  # by the kind of stage and of work
    own_fault: OwnFault | None = None
    weights: dict[str, float] | None = None  # of the members of the final model, if it is a mix

    def final_seconds(self, validated: bool) -> float:
        """What the final fit costs a method, which needs the validation fits only for a correction."""
        accounts = ["selection", "final", "final validation"] if validated else ["selection", "final"]
        return sum(self.seconds.get(account, 0.0) for account in accounts)

    def inner_seconds(self, validated: bool) -> float:
        """Likewise for the inner folds. Feature selection counts here if no final fit shares it."""
        accounts = ["inner", "inner scores"]
        if validated:
            accounts.append("inner validation")
        if "final" not in self.seconds:
            accounts.append("selection")
        return sum(self.seconds.get(account, 0.0) for account in accounts)
