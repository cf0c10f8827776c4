"""The one table of criteria. All are losses: lower is better."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from mlcbench.errors import InputError, check_choice
from mlcbench.ranking import Ranking

AVERAGES = {"example": 1, "macro": 0, "micro": None}  # the axis that each one counts along
ZERO_DIVISIONS = ("skip", "mulan", 0, 1)
_ROUNDING = 1e-6  # by which a probability may leave [0, 1]


def _dense(values: Any) -> np.ndarray:
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values)


def as_indicators(values: Any, what: str) -> np.ndarray:
    """0/1 or −1/1, dense or sparse, as a boolean array. Anything else is refused."""
    array = _dense(values)
    if array.dtype == bool:
        return array
    ones, zeros, minus = array == 1, array == 0, array == -1
    if not ((ones | zeros).all() or (ones | minus).all()):
        strange = array[~(ones | zeros | minus)].tolist()
        found = repr(strange[0]) if strange else "both 0 and -1"
        raise InputError(f"{what} must be 0/1 or -1/1, but they hold {found}")
    return ones


def confusion_counts(Y: Any, predicted: Any, axis: int | None) -> tuple[np.ndarray, ...]:
    """True positives, false positives and false negatives, summed along `axis`."""
    Y, predicted = as_indicators(Y, "the labels"), as_indicators(predicted, "the predictions")
    if Y.shape != predicted.shape:
        raise InputError(f"the labels have shape {Y.shape} but the predictions {predicted.shape}")
    tp = np.asarray((Y & predicted).sum(axis))
    return tp, predicted.sum(axis) - tp, Y.sum(axis) - tp


class _Evaluation:
    """One batch of predictions, with what several criteria share."""

    def __init__(self, Y: Any, predicted: Any, scores: Any = None, zero_division: Any = "skip") -> None:
        check_choice("zero_division", zero_division, ZERO_DIVISIONS)
        self.Y, self.predicted = as_indicators(Y, "the labels"), as_indicators(predicted, "the predictions")
        self.scores = None if scores is None else _dense(scores)
        self.zero_division = zero_division
        self._counts: dict[str, tuple[np.ndarray, ...]] = {}
        if self.Y.ndim != 2 or not self.Y.size:
            raise InputError(f"the labels have shape {self.Y.shape}, not (rows, labels) with some of each")
        for what, values in (("predictions", self.predicted), ("scores", self.scores)):
            if values is not None and values.shape != self.Y.shape:
                raise InputError(f"the labels have shape {self.Y.shape} but the {what} {values.shape}")
        if self.scores is not None and (self.scores.dtype.kind not in "biuf" or np.isnan(self.scores).any()):
            raise InputError("the scores must be numbers, and none may be NaN")

    def ratio(self, average: str, tp_weight: int, fp_weight: int, fn_weight: int) -> float:
        """The mean of hits / (hits + errors), in which precision, recall, F1 and Jaccard's index differ."""
        if average not in self._counts:
            self._counts[average] = confusion_counts(self.Y, self.predicted, AVERAGES[average])
        tp, fp, fn = self._counts[average]
        if average == "macro" and self.zero_division == "skip":
            has_positive = tp + fn > 0
            if not has_positive.any():
                return np.nan
            tp, fp, fn = tp[has_positive], fp[has_positive], fn[has_positive]
        total = tp_weight * tp + fp_weight * fp + fn_weight * fn
        # To Mulan, 0/0 is 1 where there was nothing to find and nothing was claimed, and 0 elsewhere.
        undefined = tp + fp + fn == 0 if self.zero_division in ("skip", "mulan") else self.zero_division
        return float(np.mean(np.where(total == 0, undefined, tp_weight * tp / np.maximum(total, 1))))

    def brier(self) -> np.ndarray:
        if self.scores is None:
            raise InputError("the Brier loss needs scores")
        if self.scores.min() < -_ROUNDING or self.scores.max() > 1 + _ROUNDING:
            return np.array(np.nan)
        return (np.ascontiguousarray(self.scores, float) - self.Y).ravel() ** 2

    def _ranking(self, arrange: Callable[[np.ndarray], np.ndarray]) -> Ranking:
        if self.scores is None:
            raise InputError("the ranking criteria need scores")
        return Ranking(arrange(self.Y), arrange(self.scores))

    @cached_property
    def rows(self) -> Ranking:
        """Each row's labels, by score."""
        return self._ranking(lambda values: values)

    @cached_property
    def labels(self) -> Ranking:
        """Each label's rows, by score; for the labels that have both classes."""
        mixed = self.Y.any(axis=0) & ~self.Y.all(axis=0)
        return self._ranking(lambda values: values.T[mixed])

    @cached_property
    def cells(self) -> Ranking:
        """All cells in one list; or no list, if they are of one class."""
        mixed = self.Y.any() and not self.Y.all()
        return self._ranking(lambda values: values.reshape(1, -1)[: int(mixed)])


@dataclass(frozen=True)
class Criterion:
    """A column of `metrics/`. With `complement`, it holds 1 minus the score that `title` names."""

    name: str
    title: str
    measure: Callable[[_Evaluation], Any]  # the titled quantity, or its value in each list of a ranking
    complement: bool = False
    reads_scores: bool = False

    def loss(self, evaluation: _Evaluation) -> float:
        values = np.asarray(self.measure(evaluation))
        value = float(values.mean()) if values.size else np.nan
        return 1 - value if self.complement else value


def _ratio(average: str, weights: tuple[int, int, int], evaluation: _Evaluation) -> float:
    return evaluation.ratio(average, *weights)


_F1 = (2, 1, 1)
_RATIOS = {"fdr": ("precision", (1, 1, 0)), "fnr": ("recall", (1, 0, 1)), "f1_loss": ("F1", _F1)}
_PAPER = [
    Criterion("hamming_loss", "Hamming loss", lambda e: e.predicted != e.Y),
    Criterion("zero_one_loss", "zero-one loss", lambda e: (e.predicted != e.Y).any(axis=1)),
    *(
        Criterion(f"{average}_{name}", f"{average} {title}", partial(_ratio, average, weights), True)
        for average in AVERAGES
        for name, (title, weights) in _RATIOS.items()
    ),
]
_ranked = partial(Criterion, reads_scores=True)
_FURTHER = [
    Criterion("example_jaccard_loss", "Jaccard index", partial(_ratio, "example", (1, 1, 1)), True),
    _ranked("ranking_loss", "ranking loss", lambda e: e.rows.misordered()),
    _ranked("coverage", "coverage", lambda e: e.rows.coverage()),
    _ranked("one_error", "one-error", lambda e: e.rows.one_error()),
    _ranked("average_precision_loss", "average precision", lambda e: e.rows.average_precision(), True),
    _ranked("micro_auc_loss", "micro AUC", lambda e: e.cells.auc(), True),
    _ranked("macro_auc_loss", "macro AUC", lambda e: e.labels.auc(), True),
    _ranked("macro_ap_loss", "macro AP", lambda e: e.labels.average_precision(), True),
    _ranked("p_at_3_loss", "P@3", lambda e: e.rows.precision_at(3), True),
    _ranked("p_at_5_loss", "P@5", lambda e: e.rows.precision_at(5), True),
    _ranked("ndcg_at_5_loss", "nDCG@5", lambda e: e.rows.ndcg_at(5), True),
    _ranked("brier_loss", "Brier loss", _Evaluation.brier),
]
TABLE = {criterion.name: criterion for criterion in (*_PAPER, *_FURTHER)}
CRITERIA = tuple(criterion.name for criterion in _PAPER)  # the eleven of Trajdos & Majak


def f1(Y: Any, predicted: Any, average: str, zero_division: str | int = "skip") -> float:
    """The example, macro or micro F1 of (n, L) predictions. `zero_division` is as for `criteria`."""
    check_choice("average", average, AVERAGES)
    return _Evaluation(Y, predicted, zero_division=zero_division).ratio(average, *_F1)


def criteria(
    Y: Any,
    predicted: Any,
    scores: Any = None,
    *,
    names: str | Iterable[str] | None = None,
    zero_division: str | int = "skip",
) -> dict[str, float]:
    """The losses of a method's predictions. One that these rows leave undefined is NaN.

    Parameters
    ----------
    Y, predicted : array or sparse matrix of shape (n_rows, n_labels)
        Of 0/1 or −1/1.
    scores : array of shape (n_rows, n_labels), optional
        Higher for a likelier label. The Brier loss needs probabilities: it is NaN if a score is outside
        [0, 1], as margins are.
    names : str or list of str, optional
        Keys of `TABLE`. By default all of them; or with no scores, the eleven of `CRITERIA`.
    zero_division : {"skip", "mulan", 0, 1}, default="skip"
        What 0/0 is in precision, recall, F1 and Jaccard's index. To "mulan" it is 1 where there is nothing to
        find and nothing is claimed, and 0 elsewhere. "skip" is the same, but its macro means leave out the
        labels with no positive row. The numbers are as in scikit-learn.

    Examples
    --------
    >>> criteria(np.array([[1, 0], [0, 0]]), np.array([[1, 1], [0, 0]]))["example_fdr"]
    0.25
    """
    evaluation = _Evaluation(Y, predicted, scores, zero_division)
    if names is None:
        names = CRITERIA if scores is None else TABLE
    losses = {}
    for name in [names] if isinstance(names, str) else names:
        check_choice("a criterion", name, TABLE)
        losses[name] = TABLE[name].loss(evaluation)
    return losses
