"""What every rule method mines: rules that can be applied to scores and read as a table."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mlcbench.errors import InputError
from mlcbench.rules.mining import Rules


@dataclass(frozen=True, eq=False)
class RuleSet(ABC):
    """The rules that a method kept, best first. Get one from the `mine` of IRAR, LCS or LRwAR.

    Parameters
    ----------
    rules : Rules
        Each rule's antecedents and consequent, with their row counts. `to_frame` shows them.
    """

    rules: Rules

    def __len__(self) -> int:
        return len(self.rules)

    def apply(self, scores: ArrayLike, thresholds: ArrayLike) -> np.ndarray:
        """Decide the labels. With no rules this is ``scores >= thresholds``.

        Parameters
        ----------
        scores : array-like of shape (n_rows, n_labels)
            Label scores in [0, 1]. They are not changed.
        thresholds : float, or array-like of shape (n_labels,) or (n_rows, n_labels)
            A label whose threshold is infinite is never predicted, whatever a rule says.

        Returns
        -------
        ndarray of bool, shape (n_rows, n_labels)
        """
        scores = np.asarray(scores, dtype=float)
        n_labels = self.rules.n_labels
        if scores.ndim != 2 or scores.shape[1] != n_labels:
            raise InputError(f"The rules need one score for each of {n_labels} labels, not {scores.shape}.")
        # The margin is for the rounding of sums of probabilities.
        if not np.all((scores >= -1e-6) & (scores <= 1 + 1e-6)):
            raise InputError(
                "The rules need scores from 0 to 1, with no NaN. Map margins to that range first."
            )
        if np.shape(thresholds) != scores.shape:
            thresholds = check_thresholds(thresholds, n_labels)
        thresholds = np.asarray(thresholds, dtype=float)
        return self._decide(scores, thresholds) & (thresholds < np.inf)

    @abstractmethod
    def _decide(self, scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray: ...

    def score_curve(self) -> pd.DataFrame | None:
        """The sorted pair scores and their cut, for a method that has one."""
        return None

    def to_frame(self, label_names: Sequence | None = None) -> pd.DataFrame:
        """One row per rule: antecedents (a tuple), consequent, support, confidence and kulczynski.

        Labels are given by column number unless `label_names` names them.
        """
        rules = self.rules
        names = list(range(rules.n_labels) if label_names is None else label_names)
        if len(names) != rules.n_labels:
            raise InputError(
                f"Give one name for each of the {rules.n_labels} labels, not {len(names)} names."
            )
        bodies = [(names[a],) if a == b else (names[a], names[b]) for a, b in rules.antecedents.tolist()]
        return pd.DataFrame(
            {
                "antecedents": pd.Series(bodies, dtype=object),
                "consequent": pd.Index(names)[rules.consequents],
                "support": rules.support,
                "confidence": rules.confidence,
                "kulczynski": rules.kulczynski,
            }
        )


def check_thresholds(thresholds: ArrayLike, n_labels: int) -> np.ndarray:
    """One threshold per label, from that or from a single number."""
    values = np.asarray(thresholds)
    if values.dtype.kind not in "iuf" or values.shape not in {(), (n_labels,)} or np.isnan(values).any():
        raise InputError(
            f"The threshold must be a number, or {n_labels} numbers (one per label), not {values}."
        )
    return np.full(n_labels, values, dtype=float)


def antecedent_maximum(rules: Rules, values: np.ndarray) -> np.ndarray:
    """For each row and label B, the largest value of an A with a rule A → B; -inf where B has no rule."""
    by_label = np.ascontiguousarray(values.T)
    maximum = np.full_like(by_label, -np.inf)
    order = np.argsort(rules.consequents)
    consequents, starts = np.unique(rules.consequents[order], return_index=True)
    groups = np.split(rules.antecedents[order, 0], starts)[1:]
    for consequent, antecedents in zip(consequents, groups, strict=True):
        maximum[consequent] = by_label[antecedents].max(axis=0)
    return maximum.T
