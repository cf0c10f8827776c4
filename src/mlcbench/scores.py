"""What a fit produces and an output folder stores. Decisions and criteria are computed from these alone."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from mlcbench.time_folds import NEVER_TESTED


class LabelScores(NamedTuple):
    """A method's answer for some rows. Both arrays have shape (rows, labels)."""

    scores: np.ndarray
    decisions: np.ndarray | None = None  # the method's own; None where they are the scores from 0.5 up

    def of_rows(self, kept: np.ndarray) -> "LabelScores":
        """Those of the rows in a mask."""
        if kept.all():
            return self
        return LabelScores(self.scores[kept], None if self.decisions is None else self.decisions[kept])


class OwnFault(NamedTuple):
    """Why a model's own decisions are missing."""

    message: str
    is_crash: bool  # its `predict` raised, which may not happen again. Otherwise it has no decisions to give


class Option(NamedTuple):
    """One of the forms of a method among which the inner folds choose."""

    candidate: int | None  # its position in the search; None without tuning
    beta: float | None  # None without a correction


class Selected(NamedTuple):
    """The option that a decision rule prefers, and the seconds that it took to find out."""

    option: Option
    seconds: float
    undefined: tuple[int, ...] = ()  # the candidates whose criterion was NaN


class ScoredTestRows(NamedTuple):
    """An option's answer for the test rows, and what it would have cost alone."""

    answer: LabelScores
    train_seconds: float  # preparing and fitting on the whole training part
    score_seconds: float  # preparing, scoring and correcting the test rows
    own_seconds: float  # the model's own decisions for them
    weights: dict[str, float] | None = None  # of the model's members, if it is a mix


@dataclass
class Scores:
    """One outer fold's scores, which serve all methods that differ only in threshold, rules or criteria.

    Attributes
    ----------
    inner_fold : ndarray of shape (n_train,)
        The inner fold in which each training row was scored. A file keeps it only beside `out_of_fold`.
        In time, the earliest rows have `NEVER_TESTED`.
    out_of_fold : dict
        By option, the scores of the `scored` rows from those folds. Empty if no method needed them.
    test : dict
        By option, the test rows' scores.
    has_options : bool
        Whether the inner folds have a β or a candidate to choose.
    has_every_option : bool
        Whether `out_of_fold` holds all options that did not fail, so that another rule can choose anew.
    selected : dict
        What the rules so far have chosen, each under a hash of all that its choice depends on.
    candidates : list of str
        The settings of each candidate of the search, as JSON.
    skipped : dict
        By position, why a candidate failed.
    warnings : list of str
        Those that the fits gave.
    own_fault : OwnFault or None
    inner_seconds, inner_own_seconds : float
        What the out-of-fold scores of all options took, and the own decisions beside them.
    fit_seconds, correct_seconds : float
        As in `metrics/`, apart from the decisions.
    """

    inner_fold: np.ndarray
    out_of_fold: dict[Option, LabelScores] = field(default_factory=dict)
    test: dict[Option, ScoredTestRows] = field(default_factory=dict)
    has_options: bool = False
    has_every_option: bool = False
    selected: dict[str, Selected] = field(default_factory=dict)
    candidates: list[str] = field(default_factory=list)
    skipped: dict[int, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    own_fault: OwnFault | None = None
    inner_seconds: float = 0.0
    inner_own_seconds: float = 0.0
    fit_seconds: float = 0.0
    correct_seconds: float = 0.0

    @property
    def scored(self) -> np.ndarray:
        """A mask of the training rows that have out-of-fold scores."""
        return self.inner_fold != NEVER_TESTED

    def chosen(self, option: Option) -> str | None:
        """As JSON: the settings of a search's candidate, or the weights of a mix."""
        if option.candidate is not None:
            return self.candidates[option.candidate]
        weights = next((test.weights for test in self.test.values()), None)  # the same under every β
        return None if weights is None else json.dumps(weights, ensure_ascii=False)

    def skipped_by(self, selected: Selected | None) -> dict[str, str]:
        """The candidates that a selection could not judge, as JSON, each with the reason."""
        reasons = {number: f"failed with {cause}" for number, cause in self.skipped.items()}
        if selected is not None:
            reasons |= dict.fromkeys(selected.undefined, "scored NaN")
        return {self.candidates[number]: reasons[number] for number in sorted(reasons)}

    def joined(self, earlier: "Scores") -> "Scores":
        """These scores, with the options that only an earlier fit of the same method kept."""
        return replace(
            self,
            inner_fold=self.inner_fold if self.out_of_fold else earlier.inner_fold,
            out_of_fold=earlier.out_of_fold | self.out_of_fold,
            test=earlier.test | self.test,
            has_every_option=earlier.has_every_option or self.has_every_option,
            selected=earlier.selected | self.selected,
            inner_seconds=self.inner_seconds or earlier.inner_seconds,
        )


def settings_text(settings: dict[str, Any]) -> str:
    """A candidate's settings, as messages show them."""
    return ", ".join(f"{name}={value}" for name, value in settings.items())


def skip_warning(candidate: str, reason: str) -> str:
    """For an entry of `Scores.skipped_by`.

    >>> skip_warning('{"base.C": 0.1}', "scored NaN")
    'tuning skips base.C=0.1, which scored NaN'
    """
    return f"tuning skips {settings_text(json.loads(candidate))}, which {reason}"
