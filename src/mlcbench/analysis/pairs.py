"""Tests and effect sizes for the pairs of a comparison, on one criterion."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcbench.analysis import statistics
from mlcbench.analysis.bayesian import ROPE
from mlcbench.errors import InputError, check_choice

TESTS = ("wilcoxon", "nemenyi")
_PAIRS_AT_ONCE = 10_000  # bounds the memory


@dataclass(frozen=True)
class Procedure:
    """How pairs of methods are tested.

    Attributes
    ----------
    test : {"wilcoxon", "nemenyi"}
    alpha : float
        The level that adjusted p-values must be below.
    n_controls : int
        Test only so many first methods against all others, and adjust over those pairs alone; 0 for all
        pairs. Nemenyi's test is for all pairs, so the Bonferroni-Dunn test then takes its place.
    rope : float
        The largest difference that the Bayesian test takes as practically none.
    drop_ties : bool
        Leave tied datasets out of Wilcoxon's test, where it would split their ranks.
    """

    test: str = "wilcoxon"
    alpha: float = statistics.ALPHA
    n_controls: int = 0
    rope: float = ROPE
    drop_ties: bool = False

    def __post_init__(self) -> None:
        check_choice("the test", self.test, TESTS)
        if not 0 < self.alpha < 1:
            raise InputError(f"alpha is {self.alpha}; it must lie between 0 and 1, as 0.05 does.")
        if not 0 < self.rope < np.inf:
            raise InputError(f"rope is {self.rope}; give a difference above 0, such as 0.01.")

    @property
    def title(self) -> str:
        if self.test == "wilcoxon":
            return "Wilcoxon"
        return "Bonferroni–Dunn" if self.n_controls else "Nemenyi"

    def critical_difference(self, n_datasets: int, n_methods: int) -> float:
        return statistics.critical_difference(n_datasets, n_methods, self.alpha, baseline=self.n_controls)

    def can_reject(self, n_datasets: int, n_methods: int) -> bool:
        """Whether a method that is first on every dataset would differ from one that is last."""
        if self.test == "nemenyi":
            return self.critical_difference(n_datasets, n_methods) < n_methods - 1
        n_pairs = len(statistics.pair_positions(n_methods, self.n_controls)[0])
        return n_pairs * 2.0 ** (1 - n_datasets) < self.alpha


DEFAULT_PROCEDURE = Procedure()


def pair_table(scores: pd.DataFrame, sign: int, procedure: Procedure, *, tested: bool) -> pd.DataFrame:
    """The columns of `Comparison.pairs` that one criterion's scores, as (datasets, methods), decide."""
    first, second = statistics.pair_positions(scores.shape[1], procedure.n_controls)
    values = scores.to_numpy().T
    counts = np.zeros((3, len(first)), int)
    sizes = np.full((3, len(first)), np.nan)
    p, favours = np.full(len(first), np.nan), np.zeros(len(first), int)
    for start in range(0, len(first) if len(scores) else 0, _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        a, b = values[first[some]], values[second[some]]
        sides = np.sign(sign * statistics.differences(a, b))
        counts[:, some] = [(sides == side).sum(axis=1) for side in (-1, 0, 1)]
        sizes[:, some] = statistics.median_difference_rows(a, b)
        if tested and procedure.test == "wilcoxon":
            p[some], favours[some] = statistics.wilcoxon_rows(
                sign * b, sign * a, drop_ties=procedure.drop_ties
            )
    adjusted = p
    if not tested:
        sizes[1:] = np.nan
    elif procedure.test == "wilcoxon":
        adjusted = statistics.holm(p)
    else:
        losses = sign * values.T
        ranks = statistics.ranks(losses).mean(axis=0)
        favours = np.sign(ranks[first] - ranks[second]).astype(int)
        if procedure.n_controls:
            adjusted = statistics.bonferroni_dunn(losses, procedure.n_controls)
        else:
            adjusted = statistics.nemenyi(losses)[first, second]
    return pd.DataFrame(
        {"a": scores.columns[first], "b": scores.columns[second]}
        | dict(zip(("wins", "ties", "losses", "median", "low", "high"), (*counts, *sizes), strict=True))
        | {"p": p, "decision": np.where(adjusted < procedure.alpha, favours, 0), "p_adjusted": adjusted}
    )
