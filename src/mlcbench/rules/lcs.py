"""LCS: raise scores along confident pair rules. A reconstruction of Chen, Hong, Duan & Hu (2013)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mlcbench.errors import check_number
from mlcbench.rules.mining import mine_rules
from mlcbench.rules.rule_set import RuleSet, antecedent_maximum


@dataclass(frozen=True)
class LCS:
    """Move a consequent's score up towards its best antecedent's, then apply its own threshold.

    Parameters
    ----------
    min_support : float, default=0.025
        The least share of the training rows that have both sides of a rule.
    min_confidence : float, default=0.6
        The least share of the rows with a rule's antecedents that have its consequent.
    weight : float, default=0.3
        The antecedent's share of the new score. The default was fitted to the published Yeast figures.
    """

    min_support: float = 0.025
    min_confidence: float = 0.6
    weight: float = 0.3

    def __post_init__(self) -> None:
        for name in ("min_support", "min_confidence", "weight"):
            check_number(f"LCS's {name}", getattr(self, name), 0, 1)

    def mine(
        self, Y: ArrayLike, source: ArrayLike | None = None, target: ArrayLike | None = None
    ) -> "LCSRules":
        """Mine training labels for rules from the `source` columns to the `target` columns (default: all)."""
        rules = mine_rules(
            Y, source, target, min_support=self.min_support, min_confidence=self.min_confidence
        )
        order = np.lexsort((rules.consequents, rules.antecedents[:, 0], -rules.confidence))
        return LCSRules(rules[order], self.weight)


@dataclass(frozen=True, eq=False)
class LCSRules(RuleSet):
    """LCS's rules, in falling order of confidence."""

    weight: float

    def _decide(self, scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        best = np.maximum(scores, antecedent_maximum(self.rules, scores))
        # Written as a step from the old score, so that a label which no rule raises keeps it to the last bit.
        return scores + self.weight * (best - scores) >= thresholds
