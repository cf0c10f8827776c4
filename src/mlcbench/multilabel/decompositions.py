"""Binary relevance and label pairwise: from labels to binary problems, and from their supports back."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.errors import InputError, check_choice
from mlcbench.multilabel.shared_fits import Decomposition
from mlcbench.numerics import Array

MAX_PAIRS = 50_000


@dataclass(frozen=True)
class BR(Decomposition):
    """One problem per label, on all rows (eqs. 8 and 9)."""

    def problems(self, Y: Array) -> Iterator[tuple[Array, Array]]:
        rows = np.arange(len(Y))
        return ((rows, y) for y in np.ascontiguousarray(Y.T))


@dataclass(frozen=True)
class LPW(Decomposition):
    """One problem per pair i < j, on the rows with exactly one of the two; class 1 is i (eqs. 10 to 13)."""

    votes: str = "crisp"
    after_fits: ClassVar = ("votes",)

    def __post_init__(self) -> None:
        check_choice("votes", self.votes, ("crisp", "soft"))

    def n_problems(self, n_labels: int) -> int:
        n_pairs = n_labels * (n_labels - 1) // 2
        if not 0 < n_pairs <= MAX_PAIRS:
            raise InputError(
                f"label pairwise takes 1 to {MAX_PAIRS:,} pairs of labels, and {n_labels:,} label(s) make "
                f"{n_pairs:,}; use binary relevance, or another number of labels"
            )
        return n_pairs

    def share_of_rows(self, density: float) -> float:
        share = min(density, 0.5)
        return 2 * share * (1 - share)

    def problems(self, Y: Array) -> Iterator[tuple[Array, Array]]:
        labels = np.ascontiguousarray(Y.T)
        for i, j in zip(*np.triu_indices(len(labels), 1), strict=True):
            (rows,) = (labels[i] != labels[j]).nonzero()
            yield rows, labels[i][rows]

    def groups(self, n_labels: int) -> Array:
        return np.column_stack(np.triu_indices(n_labels, 1)[::-1]).astype(np.int32)

    def combine(self, supports: Array, n_labels: int) -> Array:
        return _count_votes(np.ascontiguousarray(supports), n_labels, self.votes == "soft")


@compiled()
def _count_votes(supports: Array, n_labels: int, soft: bool) -> Array:
    """A support of exactly 0.5 gives half a vote to each side. NaN, from a pair with no rows, gives none."""
    votes, pair = np.zeros((n_labels, supports.shape[1])), 0
    for i in range(n_labels):
        for j in range(i + 1, n_labels):
            for query in range(supports.shape[1]):
                v = supports[pair, query]
                crisp = 1.0 if v > 0.5 else 0.0 if v < 0.5 else 0.5
                vote, cast = (v if soft else crisp), v == v
                votes[i, query] += vote if cast else 0.0
                votes[j, query] += 1 - vote if cast else 0.0
            pair += 1
    return votes / (n_labels - 1)
