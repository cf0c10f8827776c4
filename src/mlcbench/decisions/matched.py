"""For each criterion, the decisions that suit it, chosen on the out-of-fold scores.

The best decisions differ by loss (Dembczyński et al., 2012). Each family of criteria has a few candidate
rules. A rule with more parameters always fits the scores better, so the candidates are compared by
cross-validation over the inner folds, and the winner is then learnt from all rows.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from mlcbench.decisions.thresholds import Cut, SCut, cut_after
from mlcbench.metrics import criteria
from mlcbench.numerics import Array, first_best
from mlcbench.scores import LabelScores

# The criterion whose decisions each one is measured on.
GOALS = {
    "hamming_loss": "hamming_loss",
    "zero_one_loss": "zero_one_loss",
    **{
        f"{average}_{name}": f"{average}_f1_loss"
        for average in ("example", "macro", "micro")
        for name in ("fdr", "fnr", "f1_loss")
    },
    "example_jaccard_loss": "example_f1_loss",
}
TOP_SHARES = (1.0, 0.85, 0.7, 0.55)


class _Rows:
    """Some training rows, from which each candidate rule is learnt."""

    def __init__(self, scores: Array, Y: Array) -> None:
        self.scores, self.Y = scores, Y
        # Within a row, a falling threshold claims the labels in this order.
        order = np.argsort(-scores, axis=1)
        self.ranked, self.is_true = np.take_along_axis(scores, order, 1), np.take_along_axis(Y, order, 1) == 1
        self.falling = np.argsort(-self.ranked, axis=None)  # all cells

    @cached_property
    def micro_scut(self) -> Cut:
        return SCut("micro").learn(self.scores, self.Y)

    def macro_scut(self) -> Cut:
        return SCut("macro").learn(self.scores, self.Y)

    def micro_threshold(self) -> Cut:
        hits = np.cumsum(self.is_true.ravel()[self.falling])
        return self._best(2 * hits / (np.arange(1, len(hits) + 1) + hits[-1]))

    def row_threshold(self, goal: str, top_share: float | None) -> Cut:
        """The best one threshold for a criterion that is a mean over rows."""
        gains = self._gains[goal]
        if top_share is not None:  # these cells are claimed under any threshold
            gains = np.where(self.ranked >= Cut(np.inf, top_share).thresholds(self.ranked), 0, gains)
        return self._best(np.cumsum(gains.ravel()[self.falling]), top_share)

    @cached_property
    def _gains(self) -> dict[str, Array]:
        """By criterion, what claiming each cell adds to its row's merit, once the higher ones are claimed."""
        hits, n_claimed = np.cumsum(self.is_true, axis=1), np.arange(1, self.Y.shape[1] + 1)
        n_true = hits[:, -1:]
        if_none_claimed = (n_true == 0).astype(float)
        is_exact = (hits == n_true) & (n_claimed == n_true)
        return {
            "hamming_loss": np.where(self.is_true, 1.0, -1.0),
            "zero_one_loss": np.diff(is_exact, axis=1, prepend=if_none_claimed),
            "example_f1_loss": np.diff(2 * hits / (n_claimed + n_true), axis=1, prepend=if_none_claimed),
        }

    def _best(self, merits: Array, top_share: float | None = None) -> Cut:
        """`merits` are those of claiming the first 1, 2, ... of all cells, where claiming none has 0."""
        scores = self.ranked.ravel()[self.falling]
        between_scores = np.append(scores[:-1] > scores[1:], True)
        n_claimed = first_best(np.append(0, np.where(between_scores, merits, -np.inf)))
        return Cut(cut_after(scores, n_claimed) if n_claimed else np.inf, top_share)


CutLearner = Callable[[_Rows], Cut]


def _row_thresholds(goal: str, *top_shares: float) -> list[CutLearner]:
    def candidate(share: float | None) -> CutLearner:
        return lambda rows: rows.row_threshold(goal, share)

    return [candidate(share) for share in (None, *top_shares)]


def _candidates(goal: str) -> list[CutLearner]:
    """The simplest first, as that wins a tie. The very first is the method's own decisions."""
    given: list[CutLearner] = [lambda rows: Cut(0.5, follows_own=True), lambda rows: Cut(0.5)]
    learnt: dict[str, list[CutLearner]] = {
        "hamming_loss": _row_thresholds(goal),
        "zero_one_loss": _row_thresholds(goal, 1.0),
        "example_f1_loss": _row_thresholds(goal, *TOP_SHARES),
        "macro_f1_loss": [_Rows.micro_threshold, _Rows.macro_scut],
        "micro_f1_loss": [_Rows.micro_threshold],
    }
    return [*given, *learnt[goal], lambda rows: rows.micro_scut]


def matched_cuts(
    out_of_fold: LabelScores, Y: Array, inner_fold: Array, zero_division: str | int
) -> dict[str, Cut]:
    """The cut for each value of `GOALS`."""
    candidates = {goal: _candidates(goal) for goal in dict.fromkeys(GOALS.values())}
    scores, own = out_of_fold
    if own is None:  # an imported method may still have some for the test rows, which nothing here can judge
        candidates = {goal: rules[1:] for goal, rules in candidates.items()}
    losses = {goal: np.zeros(len(rules)) for goal, rules in candidates.items()}
    for fold in np.unique(inner_fold):
        held_out = inner_fold == fold
        if held_out.all():  # a single row has no inner folds
            break
        rows, truth = _Rows(scores[~held_out], Y[~held_out]), Y[held_out] == 1
        answer = LabelScores(scores[held_out], None if own is None else own[held_out])
        for goal, rules in candidates.items():
            for position, rule in enumerate(rules):
                predicted = answer.scores >= rule(rows).thresholds(*answer)
                loss = criteria(truth, predicted, names=[goal], zero_division=zero_division)[goal]
                losses[goal][position] += len(truth) * np.nan_to_num(loss)
    rows = _Rows(scores, Y)
    return {goal: rules[first_best(-losses[goal])](rows) for goal, rules in candidates.items()}
