"""What a transformation's fits give: responses that serve every correction, β and threshold.

A *stage* fits on some rows and scores others, and also scores its own rows out of fold: the validation
responses. There is a stage for each inner fold, and a final one on the whole training part.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlcbench.corrections import Validation
from mlcbench.errors import check_number
from mlcbench.learners.protocol import deal_folds
from mlcbench.learners.table import Table
from mlcbench.numerics import Array


def deal_labelsets(Y: Array, n_folds: int) -> Array:
    """Each row's fold, stratified by labelset, in the order of the rows."""
    labelsets, strata = np.unique(np.packbits(Y, axis=1), axis=0, return_inverse=True)
    return deal_folds(strata.ravel(), len(labelsets), n_folds)


@dataclass(frozen=True)
class Resampling:
    """The folds inside a training part, and which responses a method needs."""

    seed: int
    inner_folds: int = 3
    validation_folds: int = 2
    inner: bool = True  # to choose β or thresholds
    validate: bool = True  # to correct
    decide: bool = False  # to take the model's own decisions

    def __post_init__(self) -> None:
        check_number("inner_folds", self.inner_folds, 2, whole=True)
        check_number("validation_folds", self.validation_folds, 2, whole=True)

    def split(self, Y: np.ndarray) -> tuple[Array, Array]:
        """A shuffle of the rows, in whose order all folds are dealt, and each row's inner fold."""
        order = np.random.default_rng(self.seed).permutation(len(Y))
        fold_of = np.empty(len(Y), np.int64)
        fold_of[order] = deal_labelsets(Y[order], self.inner_folds)
        return order, fold_of

    def stages(self, fold_of: Array, test: Table | None) -> Iterator[tuple[Array, Array]]:
        """The rows that each stage fits on, and those it scores. The last scores the test part, if any."""
        for fold in range(self.inner_folds if self.inner else 0):
            held_out = fold_of == fold
            if 0 < held_out.sum() < len(fold_of):
                yield np.flatnonzero(~held_out), np.flatnonzero(held_out)
        yield np.arange(len(fold_of)), np.arange(0 if test is None else test.n_rows)


class Stage(NamedTuple):
    train: Array  # rows of the training part
    queries: Array  # rows of the training part; in the final stage, of the test part
    supports: Array  # (problems, queries)
    validation: Validation | None  # its rows are positions in `train`
    decisions: Array | None = None  # (queries, labels), from a model that has a decision of its own


class Fitted:
    """A transformation, fitted once."""

    def supports(self, table: Table, rows: Array) -> Array:
        """(problems, rows): the support of class 1 in each binary problem, or each label's score."""
        raise NotImplementedError

    def decisions(self, table: Table, rows: Array) -> Array | None:
        """(rows, labels): the model's own decisions. None where they are its scores from 0.5 up."""
        return None


class Responses(NamedTuple):
    stages: list[Stage]  # the inner ones, then the final one
    fitted: Fitted | None  # the final stage's model, unless it has scored a test part already
