"""Rules that turn label scores into decisions: a label is predicted when its score reaches its threshold."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.errors import check_choice, check_number
from mlcbench.metrics import AVERAGES
from mlcbench.numerics import Array


@dataclass(frozen=True)
class Cut:
    """The thresholds that a rule has arrived at."""

    by_label: Array | float
    top_share: float | None = None  # also predict the labels with this share of their row's top score
    follows_own: bool = False  # take the model's own decisions, where it has some

    def thresholds(self, scores: Array, decisions: Array | None = None) -> Array:
        """One for each row and label. Association rules start from them."""
        if self.follows_own and decisions is not None:  # the nearest to 0.5 that give those decisions
            return np.where(decisions, np.minimum(scores, 0.5), np.maximum(np.nextafter(scores, 2), 0.5))
        thresholds = np.broadcast_to(self.by_label, scores.shape)
        if self.top_share is None:
            return thresholds
        top = scores.max(axis=1, keepdims=True)
        return np.minimum(thresholds, np.where(top > 0, self.top_share * top, np.inf))


@dataclass(frozen=True)
class Threshold:
    objective: str = "micro"  # the F1 that β is chosen for, and the thresholds if they are learnt
    learns: ClassVar[bool] = False  # from the labels of the inner folds

    def __post_init__(self) -> None:
        check_choice("objective", self.objective, AVERAGES)

    def learn(self, scores: Array, Y: Array) -> Cut:
        """From the training rows' out-of-fold scores, which only a rule that `learns` looks at."""
        raise NotImplementedError


@dataclass(frozen=True)
class Fixed(Threshold):
    value: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        check_number("value", self.value, 0, 1)

    def learn(self, scores: Array, Y: Array) -> Cut:
        return Cut(float(self.value))


@dataclass(frozen=True)
class LCA(Threshold):
    """Label cardinality adjustment: one threshold, which gives the inner folds their number of labels."""

    learns: ClassVar[bool] = True

    def learn(self, scores: Array, Y: Array) -> Cut:
        values, counts = np.unique(scores, return_counts=True)
        n_predicted = np.append(0, counts[::-1].cumsum())  # with none of the values, the highest, and so on
        n_values = int(np.abs(n_predicted - int(Y.sum())).argmin())
        return Cut(cut_after(values[::-1].copy(), n_values) if n_values else np.inf)


@dataclass(frozen=True)
class SCut(Threshold):
    """A threshold per label (Yang, 2001), by coordinate ascent on the objective from 0.5."""

    learns: ClassVar[bool] = True

    def learn(self, scores: Array, Y: Array) -> Cut:
        order = np.argsort(-scores.T, axis=1)
        ranked, truth = (np.take_along_axis(values.T, order, axis=1) for values in (scores, Y))
        ranked, truth, order = map(np.ascontiguousarray, (ranked, truth.astype(np.int64), order))
        return Cut(_ascend(ranked, truth, order, self.objective == "macro", self.objective == "example"))


@dataclass(frozen=True)
class Own(Threshold):
    """The model's own decision. One that has none, or whose scores were corrected, decides at 0.5."""

    def learn(self, scores: Array, Y: Array) -> Cut:
        return Cut(0.5, follows_own=True)


@dataclass(frozen=True)
class Matched(SCut):
    """Each criterion gets the decisions that suit it; see `matched.py`. β and tuning go by S-Cut."""

    criterion: str = "micro_f1_loss"  # whose decisions serve where one set of labels is needed


THRESHOLDS: dict[str, type[Threshold]] = {
    "scut": SCut,
    "fixed": Fixed,
    "lca": LCA,
    "own": Own,
    "matched": Matched,
}


@compiled()
def _f1(hits: int, claimed_and_true: int) -> float:
    return 2 * hits / claimed_and_true if claimed_and_true else 1.0


@compiled()
def _ascend(ranked: Array, truth: Array, order: Array, macro: bool, example: bool) -> Array:
    """Each label's rows come in falling order of score, so a threshold is a number of leading rows."""
    n_labels, n = ranked.shape
    # F1 is counted in one pool (micro), a pool per label (macro) or a pool per row (example).
    hits, totals = np.zeros(max(n, n_labels), np.int64), np.zeros(max(n, n_labels), np.int64)
    thresholds, claimed = np.full(n_labels, np.inf), np.zeros(n_labels, np.int64)
    for label in range(n_labels):
        if truth[label].any():  # else it is never predicted
            thresholds[label] = 0.5
        for k in range(n):
            pool, claim = order[label, k] if example else label * macro, ranked[label, k] >= thresholds[label]
            claimed[label] += claim
            hits[pool] += claim * truth[label, k]
            totals[pool] += claim + truth[label, k]
    learnable, values = thresholds == 0.5, np.zeros(n + 1)
    improved = True
    while improved:
        improved = False
        for label in range(n_labels):
            if not learnable[label]:
                continue
            for k in range(claimed[label]):
                pool = order[label, k] if example else label * macro
                hits[pool] -= truth[label, k]
                totals[pool] -= 1
            if example:
                for k in range(n):
                    row = order[label, k]
                    gain = _f1(hits[row] + truth[label, k], totals[row] + 1) - _f1(hits[row], totals[row])
                    values[k + 1] = values[k] + gain / n
            else:
                found, total = hits[label * macro], totals[label * macro]
                values[0] = _f1(found, total)
                for k in range(n):
                    found += truth[label, k]
                    values[k + 1] = _f1(found, total + k + 1)
            best = claimed[label]
            for k in range(n + 1):
                between_scores = k == 0 or k == n or ranked[label, k - 1] > ranked[label, k]
                if values[k] > values[best] + 1e-12 and between_scores:
                    best = k
            if best != claimed[label]:
                claimed[label], thresholds[label], improved = best, cut_after(ranked[label], best), True
            for k in range(best):
                pool = order[label, k] if example else label * macro
                hits[pool] += truth[label, k]
                totals[pool] += 1
    return thresholds


@compiled()
def cut_after(ranked: Array, k: int) -> float:
    """Midway between the last score claimed and the first left out, with 1 and 0 beyond the ends."""
    above, below = ranked[k - 1] if k else 1.0, ranked[k] if k < len(ranked) else 0.0
    if k == 0 and below >= 1:
        return np.inf
    return (above + below) / 2 if (above + below) / 2 > below else above
