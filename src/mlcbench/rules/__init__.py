"""Corrections of finished label scores by association rules between labels.

A method's ``mine(Y_train)`` gives a `RuleSet`, whose ``apply(scores, thresholds)`` gives the predictions.
"""

from mlcbench.rules.irar import IRAR
from mlcbench.rules.lcs import LCS
from mlcbench.rules.lrwar import LRwAR
from mlcbench.rules.rule_set import RuleSet

__all__ = ["IRAR", "LCS", "LRwAR", "RuleSet"]
