"""IRAR: add labels by rare association rules (Benites & Sapozhnikova, 2015)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mlcbench.errors import InputError, check_number
from mlcbench.rules.mining import Rules, mine_rules
from mlcbench.rules.rule_set import RuleSet, antecedent_maximum

# A mean of equal floats can land just below them. "Above" means by more than that rounding.
ROUNDING = 1e-12


@dataclass(frozen=True)
class IRAR:
    """Keep the label pairs whose Kulczynski score is above an adaptive cut, and add labels by them.

    A rule A → B sets B where A is predicted and B's score is more than `ratio` times A's.

    Parameters
    ----------
    max_dispersion : float, default=0.2
        The paper's m. If the smoothed scores' variance over their mean exceeds it, the cut is on the slope.
    mean_share : float, default=0.75
        The paper's t. Otherwise the cut is the mean of the scores above this share of the mean.
    window : int, default=5
        The odd width of the moving mean.
    ratio : float, default=0.5
        The share of the antecedent's score that the consequent's must exceed.

    References
    ----------
    Benites & Sapozhnikova (2015), "Improving Multi-Label Classification by Means of Cross-Ontology
    Association Rules", LWA 2015, CEUR-WS Vol-1458.

    Examples
    --------
    >>> rule_set = IRAR().mine([[1, 1, 0], [1, 1, 0], [1, 1, 1], [0, 0, 1]])
    >>> rule_set.apply([[0.7, 0.4, 0.4]], 0.5)
    array([[ True,  True, False]])
    """

    max_dispersion: float = 0.2
    mean_share: float = 0.75
    window: int = 5
    ratio: float = 0.5

    def __post_init__(self) -> None:
        check_number("IRAR's max_dispersion", self.max_dispersion, 0)
        check_number("IRAR's mean_share", self.mean_share, 0, 1)
        check_number("IRAR's ratio", self.ratio, 0, 1)
        check_number("IRAR's window", self.window, 1, whole=True)
        if self.window % 2 == 0:
            raise InputError(f"IRAR's window is {self.window}; it must be odd, so that the mean is centred")

    def mine(
        self, Y: ArrayLike, source: ArrayLike | None = None, target: ArrayLike | None = None
    ) -> "IRARRules":
        """Mine training labels for rules from the `source` columns to the `target` columns (default: all)."""
        rules = mine_rules(Y, source, target)
        curve = pair_scores(rules)
        smoothed = moving_mean(curve, self.window)
        cut = adaptive_cut(curve, smoothed, self.max_dispersion, self.mean_share)
        kept = rules[rules.kulczynski > cut + ROUNDING]
        order = np.lexsort((kept.consequents, kept.antecedents[:, 0], -kept.kulczynski))
        return IRARRules(kept[order], self.ratio, curve, smoothed, cut)


@dataclass(frozen=True, eq=False)
class IRARRules(RuleSet):
    """IRAR's rules, with the sorted pair scores (`curve`), their moving mean and the cut."""

    ratio: float
    curve: np.ndarray
    smoothed: np.ndarray
    cut: float

    def _decide(self, scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        plain = scores >= thresholds
        # The predicted antecedent with the lowest score is the easiest to satisfy. Reading them from the
        # plain decision keeps an added label from setting off a further rule.
        lowest = -antecedent_maximum(self.rules, np.where(plain, -scores, -np.inf))
        return plain | (np.isfinite(lowest) & (scores > self.ratio * np.minimum(lowest, 1)))

    def score_curve(self) -> pd.DataFrame:
        """One row per label pair, best first: rank (from 1), score, smoothed and cut."""
        ranks = np.arange(1, len(self.curve) + 1)
        return pd.DataFrame({"rank": ranks, "score": self.curve, "smoothed": self.smoothed, "cut": self.cut})


def pair_scores(rules: Rules) -> np.ndarray:
    """The curve C: Kulczynski scores in falling order, with A → B and B → A as one entry."""
    a, b = rules.antecedents[:, 0], rules.consequents
    _, first = np.unique(np.minimum(a, b) * rules.n_labels + np.maximum(a, b), return_index=True)
    return np.sort(rules.kulczynski[first])[::-1]


def moving_mean(curve: np.ndarray, window: int) -> np.ndarray:
    """The curve S: a centred mean, which narrows on both sides near the ends so as to stay centred."""
    positions = np.arange(len(curve))
    reach = np.minimum(window // 2, np.minimum(positions, positions[::-1]))
    total = curve.astype(float)
    for step in range(1, reach.max(initial=0) + 1):
        total[step:-step] += curve[: -2 * step] + curve[2 * step :]
    return total / (2 * reach + 1)


def dispersion(smoothed: np.ndarray) -> float:
    """The ratio of eq. 1: the population variance over the mean."""
    return float(smoothed.var() / smoothed.mean())


def adaptive_cut(curve: np.ndarray, smoothed: np.ndarray, max_dispersion: float, mean_share: float) -> float:
    """The score that a rule must exceed; NaN for an empty curve."""
    if len(curve) == 0:
        return np.nan
    if dispersion(smoothed) > max_dispersion:
        drops = -np.diff(smoothed)
        steep = np.flatnonzero(drops > drops.mean() + ROUNDING)
        if len(steep):  # a straight line has no steep part, and is cut like a flat curve
            return float(curve[steep[(len(steep) - 1) // 2]])
    high = smoothed > mean_share * smoothed.mean() + ROUNDING
    return float(curve[high].mean() if high.any() else curve[0])
