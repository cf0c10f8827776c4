"""The one path from scores to labels, for the runner, the estimators and `mlcbench predict`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mlcbench.decisions.matched import GOALS, matched_cuts
from mlcbench.decisions.thresholds import Cut, Matched, Own, Threshold
from mlcbench.errors import InputError, check_choice
from mlcbench.metrics import TABLE, ZERO_DIVISIONS, criteria
from mlcbench.numerics import Array
from mlcbench.rules.mining import label_positions
from mlcbench.scores import LabelScores, Option, Scores


@dataclass(frozen=True)
class DecisionRule:
    """All of a method that comes after its scores."""

    threshold: Threshold
    rules: Any = None  # association rules: an object with `mine`
    source: Sequence[int] | None = None  # the labels that rules start from; None is all
    target: Sequence[int] | None = None  # the labels that they correct, and that are scored
    zero_division: str | int = "skip"

    def __post_init__(self) -> None:
        if isinstance(self.threshold, Matched):
            check_choice("threshold.criterion", self.threshold.criterion, GOALS)
        check_choice("zero_division", self.zero_division, ZERO_DIVISIONS)

    def check_labels(self, n_labels: int) -> None:
        """Refuse a `source` or `target` that names a label which is not there."""
        label_positions("source", self.source, n_labels)
        label_positions("target", self.target, n_labels)

    @property
    def reads_own_decisions(self) -> bool:
        return isinstance(self.threshold, Own | Matched)

    def scored(self, values: Array) -> Array:
        """The columns of the labels that count."""
        return values if self.target is None else values[:, list(self.target)]

    def mine(self, Y: Array) -> Any:
        """The association rules of the training labels; None without any."""
        return None if self.rules is None else self.rules.mine(Y, source=self.source, target=self.target)

    def learn(self, Y: Array, scores: Scores, option: Option) -> "Decider":
        """Learn from the training rows' labels, and their out-of-fold scores under the chosen option."""
        fault = scores.own_fault if self.reads_own_decisions and option.beta is None else None
        if fault and (fault.is_crash or isinstance(self.threshold, Own)):
            raise InputError(fault.message)
        out_of_fold, truth = LabelScores(Y), Y
        if self.threshold.learns:
            out_of_fold, truth = scores.out_of_fold[option], Y[scores.scored]
        cut, matched = self.threshold.learn(out_of_fold.scores, truth), {}
        if isinstance(self.threshold, Matched):
            answer, folds = self.scored_part(out_of_fold), scores.inner_fold[scores.scored]
            matched = matched_cuts(answer, self.scored(truth), folds, self.zero_division)
        return Decider(self, cut, self.mine(Y), matched)

    def scored_part(self, answer: LabelScores) -> LabelScores:
        own = None if answer.decisions is None else self.scored(answer.decisions)
        return LabelScores(self.scored(answer.scores), own)


@dataclass(frozen=True)
class Decider:
    """A decision rule, learnt."""

    rule: DecisionRule
    cut: Cut
    rule_set: Any = None
    matched: dict[str, Cut] = field(default_factory=dict)  # by goal; each replaces `cut` on the scored labels

    def _goal(self, criterion: str | None) -> str | None:
        """Which of the matched cuts serves this criterion, or else the one set of labels."""
        if not isinstance(self.rule.threshold, Matched) or not self.matched:
            return None
        return GOALS[criterion if criterion in GOALS else self.rule.threshold.criterion]

    def label_thresholds(self, n_labels: int) -> Array:
        """One for each label, as they are for a row whose scores are all 0 and that has no own decision."""
        return self.thresholds(LabelScores(np.zeros((1, n_labels))))[0].copy()

    @property
    def main_cut(self) -> Cut:
        """That of the one set of labels."""
        goal = self._goal(None)
        return self.cut if goal is None else self.matched[goal]

    def thresholds(self, answer: LabelScores, criterion: str | None = None) -> Array:
        """One for each row and label."""
        thresholds = self.cut.thresholds(*answer)
        if goal := self._goal(criterion):
            thresholds = thresholds.copy()
            columns = slice(None) if self.rule.target is None else list(self.rule.target)
            thresholds[:, columns] = self.matched[goal].thresholds(*self.rule.scored_part(answer))
        return thresholds

    def predict(self, answer: LabelScores, criterion: str | None = None) -> Array:
        """The decisions for all labels, after the association rules."""
        return self.predict_at(answer.scores, self.thresholds(answer, criterion))

    def predict_at(self, scores: Array, thresholds: Array | float) -> Array:
        return scores >= thresholds if self.rule_set is None else self.rule_set.apply(scores, thresholds)

    def losses(self, Y: Array, answer: LabelScores, names: Iterable[str] = TABLE) -> dict[str, float]:
        """These criteria on the scored labels, each from the decisions that were chosen for it."""
        by_goal: dict[str | None, list[str]] = {}
        for name in names:
            by_goal.setdefault(self._goal(name), []).append(name)
        truth, scores = self.rule.scored(Y), self.rule.scored(answer.scores)
        losses: dict[str, float] = {}
        for goal, alike in by_goal.items():
            predicted = self.rule.scored(self.predict(answer, goal))
            losses |= criteria(truth, predicted, scores, names=alike, zero_division=self.rule.zero_division)
        return losses
