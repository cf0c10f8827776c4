"""Count association rules between labels with sparse products."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from mlcbench.errors import InputError


@dataclass(frozen=True, eq=False)
class Rules:
    """Rules A → B with their row counts; every array has one entry per rule.

    Each measure is one division of whole numbers, so equal fractions give equal floats and ties are exact.

    Attributes
    ----------
    antecedents : ndarray of shape (n_rules, 2)
        Label columns. A rule with one antecedent names it twice.
    consequents : ndarray of shape (n_rules,)
        Label columns.
    n_antecedent, n_consequent, n_both : ndarray of shape (n_rules,)
        The rows that have the whole antecedent, the consequent, and both.
    n_rows, n_labels : int
        The shape of the label matrix.
    """

    antecedents: np.ndarray
    consequents: np.ndarray
    n_antecedent: np.ndarray
    n_consequent: np.ndarray
    n_both: np.ndarray
    n_rows: int
    n_labels: int

    def __len__(self) -> int:
        return len(self.consequents)

    def __getitem__(self, which: np.ndarray) -> Self:
        counts = self.n_antecedent[which], self.n_consequent[which], self.n_both[which]
        return type(self)(
            self.antecedents[which], self.consequents[which], *counts, self.n_rows, self.n_labels
        )

    @property
    def support(self) -> np.ndarray:
        """P(AB)."""
        return self.n_both / self.n_rows

    @property
    def confidence(self) -> np.ndarray:
        """P(B | A)."""
        return self.n_both / self.n_antecedent

    @property
    def kulczynski(self) -> np.ndarray:
        """The mean of P(B | A) and P(A | B)."""
        total = self.n_antecedent + self.n_consequent
        return self.n_both * total / (2 * self.n_antecedent * self.n_consequent)

    @property
    def conviction(self) -> np.ndarray:
        """P(not B) / P(not B | A); infinite for a rule with no exception."""
        expected = (self.n_rows - self.n_consequent) * self.n_antecedent
        seen = (self.n_antecedent - self.n_both) * self.n_rows
        return np.divide(expected, seen, out=np.full(len(self), np.inf), where=seen > 0)


def mine_rules(
    Y: ArrayLike,
    source: ArrayLike | None = None,
    target: ArrayLike | None = None,
    *,
    min_support: float = 0.0,
    min_confidence: float = 0.0,
    two_antecedents: bool = False,
) -> Rules:
    """Find every rule whose labels occur together in at least one row and that reaches both minima.

    Parameters
    ----------
    Y : array-like or sparse matrix of shape (n_rows, n_labels)
        Training labels, 0 or 1.
    source, target : array-like of int, optional
        The columns that may be antecedents, and consequents. The default is all.
    min_support, min_confidence : float
        Inclusive lower bounds.
    two_antecedents : bool
        Also find the rules {A1, A2} → B.
    """
    labels = label_matrix(Y)
    n_rows, n_labels = labels.shape
    sizes = labels.sum(axis=0)
    # No rule is more frequent than a part of it, so rare labels and pairs need not enter the products.
    frequent = np.flatnonzero(sizes / n_rows >= min_support)
    sources = np.intersect1d(label_positions("source", source, n_labels), frequent)
    targets = np.intersect1d(label_positions("target", target, n_labels), frequent)

    bodies = np.column_stack([sources, sources])
    holds = labels[:, sources]
    if two_antecedents:
        pairs = sparse.triu(holds.T @ holds, k=1, format="coo")
        pairs = sources[np.column_stack(pairs.coords)[pairs.data / n_rows >= min_support]]
        bodies = np.vstack([bodies, pairs])
        holds = sparse.hstack([holds, labels[:, pairs[:, 0]] * labels[:, pairs[:, 1]]], format="csc")

    joint = (holds.T @ labels[:, targets]).tocoo()
    heads = targets[joint.col]
    n_antecedent = holds.sum(axis=0)[joint.row]
    rules = Rules(bodies[joint.row], heads, n_antecedent, sizes[heads], joint.data, n_rows, n_labels)
    circular = (rules.antecedents == heads[:, None]).any(axis=1)
    return rules[~circular & (rules.support >= min_support) & (rules.confidence >= min_confidence)]


def label_matrix(Y: ArrayLike) -> sparse.csc_array:
    """Check a 0/1 label matrix, and return it sparse and in a type wide enough for counts."""
    matrix = sparse.csc_array(Y) if sparse.issparse(Y) else np.asarray(Y)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"Rules need a label matrix with rows and label columns, not shape {matrix.shape}.")
    values = matrix.data if sparse.issparse(matrix) else matrix
    if not np.all((values == 0) | (values == 1)):
        raise InputError("Rules need labels that are 0 or 1, one column per label. Recode the other values.")
    return sparse.csc_array(matrix == 1, dtype=np.int64)


def label_positions(name: str, columns: ArrayLike | None, n_labels: int) -> np.ndarray:
    """The checked `source` or `target` as an array. None stands for all labels."""
    if columns is None:
        return np.arange(n_labels)
    chosen = np.asarray(columns)
    is_indices = chosen.ndim == 1 and chosen.size > 0 and chosen.dtype.kind in "iu"
    if not is_indices or chosen.min() < 0 or chosen.max() >= n_labels:
        raise InputError(
            f"{name} must list one or more label columns from 0 to {n_labels - 1}, not {columns}."
        )
    return chosen.astype(np.intp)
