"""Classifiers that fit the whole label matrix themselves: a base, or someone's transformation around one."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ClassVar

import numpy as np

from mlcbench.errors import InputError, check_choice
from mlcbench.learners.adapter import fit_keywords
from mlcbench.learners.table import Table
from mlcbench.multilabel.base import NEEDS, Base
from mlcbench.multilabel.forest import fit_forest, is_large_forest
from mlcbench.multilabel.stages import Fitted
from mlcbench.multilabel.transformation import Transformation
from mlcbench.numerics import Array
from mlcbench.third_party import (
    SCORING_METHODS,
    Handling,
    answer_of,
    as_input,
    fitted_copy,
    global_seed,
    read_decisions,
    read_scores,
    seeded,
)

_TRIAL_ROWS = 50  # scored to see whether a model that was fitted on a constant label works


@dataclass(frozen=True)
class _FittedNative(Fitted):
    estimator: Any
    labels: Array  # those that it was fitted on
    constants: Array  # each label's one class in the training rows; NaN where it has both
    handling: Handling
    names: list[str]  # of `labels`, if known

    def _read(self, read: Callable[..., Array], table: Table, rows: Array) -> Array:
        values = np.tile(self.constants, (len(rows), 1))
        if len(rows) and len(self.labels):
            shape, read = (len(rows), len(self.labels)), partial(read, names=self.names)
            values[:, self.labels] = answer_of(self.estimator, table.take(rows), self.handling, read, shape)
        return values

    def problem_scores(self, table: Table, rows: Array) -> Array:
        return self._read(partial(read_scores, constants=self.constants[self.labels]), table, rows).T

    def decisions(self, table: Table, rows: Array) -> Array:
        return self._read(read_decisions, table, rows) == 1


@dataclass(frozen=True)
class Native(Transformation):
    """No transformation: the base is fitted on the label matrix, with the rows in their own order."""

    needs: ClassVar[str] = "multilabel"
    shuffles: ClassVar[bool] = False
    passes_input_on: ClassVar[bool] = True
    passes_observed: ClassVar[bool] = True

    def estimator(self, base: Base | None, seed: int) -> Any:
        assert base is not None
        return base.estimator

    def check(self, base: Base | None, decides: bool) -> None:
        estimator = self.estimator(base, 0)
        name = type(estimator).__name__
        if not hasattr(estimator, "fit") or not any(hasattr(estimator, way) for way in SCORING_METHODS):
            raise InputError(f"{name} needs fit(X, Y), and one of {', '.join(SCORING_METHODS)}")
        if decides and not hasattr(estimator, "predict"):
            raise InputError(
                f"{name} has no predict, which threshold=own calls; add it, or use threshold=scut"
            )

    def fit(self, base: Base | None, table: Table, rows: Array, Y: Array, seed: int) -> Fitted:
        estimator, varies = self.estimator(base, seed), Y.min(axis=0) < Y.max(axis=0)
        handling = Handling(seed) if base is None else base.handling

        def on(labels: Array) -> Fitted:
            targets = Y.take(labels, axis=1)
            if not len(labels):
                model = None
            elif is_large_forest(estimator, targets):
                model = fit_forest(
                    estimator, as_input(estimator, table.take(rows), handling.features), targets
                )
            else:
                keywords = fit_keywords(estimator, table.observing(labels), rows, targets)
                model = fitted_copy(estimator, table.take(rows), targets, handling, **keywords)
            names = [table.label_names[label] for label in labels] if table.label_names else []
            return _FittedNative(model, labels, np.where(varies, np.nan, Y[0]), handling, names)

        # Of a lone constant label, the chance of its one class could not be told from a score.
        if varies.all() or Y.shape[1] == 1:
            return on(np.flatnonzero(varies))
        # A rare label is often absent from a fold. Many classifiers then fail, in the fit or only when they
        # score, and each with an error of its own.
        try:
            fitted = on(np.arange(Y.shape[1]))
            fitted.problem_scores(table, rows[:_TRIAL_ROWS])
            return fitted
        except MemoryError:
            raise
        except Exception:
            pass  # a fault with another cause comes again below
        fitted = on(np.flatnonzero(varies))
        fitted.problem_scores(table, rows[:_TRIAL_ROWS])
        warnings.warn(
            f"{type(estimator).__name__} cannot fit a label that is constant in the training rows, so such "
            "labels are left out of its fit and predicted as that constant.",
            stacklevel=1,
        )
        return fitted


@dataclass(frozen=True)
class Wrapper(Native):
    """Someone's transformation. `make(base estimator)`, or `make()`, gives a classifier with `fit(X, Y)`."""

    make: Callable[..., Any] = field(kw_only=True)
    needs: str = "binary"  # type: ignore[misc]
    passes_observed: ClassVar[bool] = False  # to the wrapper, but not to a base within it

    def __post_init__(self) -> None:
        check_choice("needs", self.needs, NEEDS)

    def check(self, base: Base | None, decides: bool) -> None:
        if base is not None and base.undersample is not None:
            raise InputError("undersample cannot reach the fits that your own transformation makes")
        super().check(base, decides)

    def estimator(self, base: Base | None, seed: int) -> Any:
        try:
            with global_seed(seed):
                estimator = self.make() if base is None else self.make(base.as_estimator())
        except TypeError as error:
            advice = (
                "; its first argument must take the base. For a class with none, use transformation=native"
            )
            raise InputError(f"cannot create the transformation: {error}{advice if base else ''}") from None
        return seeded(estimator, seed)
