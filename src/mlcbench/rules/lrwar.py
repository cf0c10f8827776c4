"""LRwAR: infer some labels from others. A reconstruction of Charte et al. (2012)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mlcbench.errors import check_choice, check_number
from mlcbench.rules.mining import Rules, mine_rules
from mlcbench.rules.rule_set import RuleSet


@dataclass(frozen=True)
class LRwAR:
    """Drop the consequents of the most convincing rules, and predict each when all its antecedents are.

    A rule has one or two antecedents.

    Parameters
    ----------
    min_support : float, default=0.025
        The least share of the training rows that have both sides of a rule.
    min_confidence : float, default=0.6
        The least share of the rows with a rule's antecedents that have its consequent.
    only_fill : bool, default=False
        Keep the classifier's own positives for the dropped labels too.
    """

    min_support: float = 0.025
    min_confidence: float = 0.6
    only_fill: bool = False

    def __post_init__(self) -> None:
        check_number("LRwAR's min_support", self.min_support, 0, 1)
        check_number("LRwAR's min_confidence", self.min_confidence, 0, 1)
        check_choice("LRwAR's only_fill", self.only_fill, (True, False))

    def mine(
        self, Y: ArrayLike, source: ArrayLike | None = None, target: ArrayLike | None = None
    ) -> "LRwARRules":
        """Mine training labels for rules from the `source` columns to the `target` columns (default: all)."""
        rules = mine_rules(
            Y,
            source,
            target,
            min_support=self.min_support,
            min_confidence=self.min_confidence,
            two_antecedents=True,
        )
        return LRwARRules(accept(ranked(rules, rules.conviction)), self.only_fill)


@dataclass(frozen=True, eq=False)
class LRwARRules(RuleSet):
    """LRwAR's accepted rules, one per dropped label."""

    only_fill: bool

    def _decide(self, scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        predicted = scores >= thresholds
        dropped = self.rules.consequents
        inferred = predicted[:, self.rules.antecedents].all(axis=2)
        predicted[:, dropped] = inferred | predicted[:, dropped] if self.only_fill else inferred
        return predicted


def ranked(rules: Rules, merit: np.ndarray) -> Rules:
    """Sort by falling merit, then support. Ties go to the shorter rule, then to the earlier labels."""
    first, second = rules.antecedents.T
    return rules[np.lexsort((rules.consequents, second, first, first != second, -rules.n_both, -merit))]


def accept(rules: Rules) -> Rules:
    """Take rules in order, so that no label is dropped twice and no dropped label is an antecedent."""
    dropped: set[int] = set()
    needed: set[int] = set()
    accepted = np.zeros(len(rules), dtype=bool)
    for i, (body, head) in enumerate(
        zip(rules.antecedents.tolist(), rules.consequents.tolist(), strict=True)
    ):
        if head not in dropped and head not in needed and dropped.isdisjoint(body):
            accepted[i] = True
            dropped.add(head)
            needed.update(body)
    return rules[accepted]
