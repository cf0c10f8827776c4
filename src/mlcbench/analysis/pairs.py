"""Tests and effect sizes for the pairs of a comparison, on one criterion."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcbench.analysis import statistics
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
    against_baseline : bool
        Test only the baseline against each other method, and adjust over those pairs alone. Nemenyi's test
        is for all pairs, so the Bonferroni-Dunn test then takes its place.
    drop_ties : bool
        Leave tied datasets out of Wilcoxon's test, where it would split their ranks.
    """

    test: str = "wilcoxon"
    alpha: float = statistics.ALPHA
    against_baseline: bool = False
    drop_ties: bool = False

    def __post_init__(self) -> None:
        check_choice("the test", self.test, TESTS)
        if not 0 < self.alpha < 1:
            raise InputError(f"alpha is {self.alpha}; it must lie between 0 and 1, as 0.05 does.")

    @property
    def title(self) -> str:
        if self.test == "wilcoxon":
            return "Wilcoxon"
        return "Bonferroni–Dunn" if self.against_baseline else "Nemenyi"

    def pair_positions(self, n_methods: int) -> tuple[np.ndarray, np.ndarray]:
        """The positions of the first and of the second method of each pair. A baseline is at 0."""
        first, second = np.triu_indices(n_methods, 1)
        end = n_methods - 1 if self.against_baseline else None
        return first[:end], second[:end]

    def critical_difference(self, n_datasets: int, n_methods: int) -> float:
        return statistics.critical_difference(
            n_datasets, n_methods, self.alpha, baseline=self.against_baseline
        )

    def can_reject(self, n_datasets: int, n_methods: int) -> bool:
        """Whether a method that is first on every dataset would differ from one that is last."""
        if self.test == "nemenyi":
            return self.critical_difference(n_datasets, n_methods) < n_methods - 1
        return len(self.pair_positions(n_methods)[0]) * 2.0 ** (1 - n_datasets) < self.alpha


DEFAULT_PROCEDURE = Procedure()


def pair_table(scores: pd.DataFrame, sign: int, procedure: Procedure, *, tested: bool) -> pd.DataFrame:
    """The columns of `Comparison.pairs` that one criterion's scores, as (datasets, methods), decide."""
    first, second = procedure.pair_positions(scores.shape[1])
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
    p_holm = adjusted = p
    if not tested:
        sizes[1:] = np.nan
    elif procedure.test == "wilcoxon":
        p_holm = adjusted = statistics.holm(p)
    else:
        losses = sign * values.T
        ranks = statistics.ranks(losses).mean(axis=0)
        favours = np.sign(ranks[first] - ranks[second]).astype(int)
        if procedure.against_baseline:
            adjusted = statistics.bonferroni_dunn(losses)
        else:
            adjusted = statistics.nemenyi(losses)[first, second]
    return pd.DataFrame(
        {"a": scores.columns[first], "b": scores.columns[second]}
        | dict(zip(("wins", "ties", "losses", "median", "low", "high"), (*counts, *sizes), strict=True))
        | {
            "p": p,
            "p_holm": p_holm,
            "decision": favours * (adjusted < procedure.alpha),
            "p_adjusted": adjusted,
        }
    )
