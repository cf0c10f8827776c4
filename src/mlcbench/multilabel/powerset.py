"""Label powerset (Boutell, Luo, Shen & Brown, 2004) and RAkEL (Tsoumakas, Katakis & Vlahavas, 2011)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcbench.errors import InputError, check_number
from mlcbench.learners.protocol import ClassModel, fit_classes
from mlcbench.learners.table import Table
from mlcbench.multilabel.base import Base
from mlcbench.multilabel.stages import Fitted, labelset_codes
from mlcbench.multilabel.transformation import Transformation, without_noise
from mlcbench.numerics import BLOCK_CELLS, Array, blocks


def _labelsets(Y: Array) -> tuple[Array, Array]:
    """The distinct rows of Y, the commonest first, and which of them each row is."""
    codes = labelset_codes(Y)
    _, first, inverse, counts = np.unique(codes, return_index=True, return_inverse=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return Y[first[order]], np.argsort(order)[inverse]


@dataclass(frozen=True)
class FittedPowerset(Fitted):
    model: ClassModel
    labelsets: Array  # (classes, labels)

    def _shares(self, table: Table, rows: Array) -> Iterator[tuple[slice, Array]]:
        for block in blocks(len(rows), 4 * BLOCK_CELLS // len(self.labelsets)):
            yield block, self.model.shares(table, rows[block])

    def problem_scores(self, table: Table, rows: Array) -> Array:
        marginals = np.empty((len(rows), self.labelsets.shape[1]))
        for block, shares in self._shares(table, rows):
            marginals[block] = shares @ self.labelsets
        return without_noise(marginals.T)

    def decisions(self, table: Table, rows: Array) -> Array:
        best = np.empty(len(rows), np.int64)
        for block, shares in self._shares(table, rows):
            best[block] = shares.argmax(axis=1)
        return self.labelsets[best] == 1


@dataclass(frozen=True)
class LP(Transformation):
    """One class per labelset. A score is the label's marginal probability.

    Its own decision is the likeliest labelset, and on a tie the one that is commoner in training.
    """

    needs: ClassVar[str] = "multiclass"
    passes_input_on: ClassVar[bool] = True

    def count_models(self, n_labels: int) -> int:
        return 1

    def n_classes(self, Y: Array) -> int:
        return len(_labelsets(Y)[0])

    def fit(self, base: Base | None, table: Table, rows: Array, Y: Array, seed: int) -> FittedPowerset:
        assert base is not None
        labelsets, y = _labelsets(Y)
        return FittedPowerset(fit_classes(base, table, rows, y, len(labelsets)), labelsets)


@dataclass(frozen=True)
class FittedSubsets(Fitted):
    subsets: Array  # (models, size): their labels
    models: list[FittedPowerset]

    def problem_scores(self, table: Table, rows: Array) -> Array:
        voters = np.bincount(self.subsets.ravel())
        votes = np.zeros((len(voters), len(rows)))
        for labels, model in zip(self.subsets, self.models, strict=True):
            votes[labels] += model.decisions(table, rows).T
        return votes / voters[:, None]


@dataclass(frozen=True)
class RandomLabelsets(Transformation):
    """RAkEL: LP on distinct random subsets of the labels. A score is the label's share of its votes."""

    size: int = 3
    n_models: int | None = None
    needs: ClassVar[str] = "multiclass"
    passes_input_on: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_number("size", self.size, 1, whole=True)
        if self.n_models is not None:
            check_number("n_models", self.n_models, 1, whole=True)

    def n_problems(self, n_labels: int) -> int:
        if self.count_models(n_labels) * self.size < n_labels:
            raise InputError(
                f"RAkEL's {self.n_models} subsets of {self.size} cannot cover {n_labels:,} labels; "
                f"n_models must be at least {math.ceil(n_labels / self.size):,}"
            )
        return n_labels

    def count_models(self, n_labels: int) -> int:
        return min(self.n_models or 2 * n_labels, math.comb(n_labels, min(self.size, n_labels)))

    def n_classes(self, Y: Array) -> int:
        return min(2 ** min(self.size, Y.shape[1]), LP().n_classes(Y))

    def subsets(self, n_labels: int, seed: int) -> Array:
        """(models, size). The first few are cut from one shuffle of the labels, so that each has a model."""
        generator, size = np.random.default_rng([seed, 1]), min(self.size, n_labels)
        covering = np.resize(generator.permutation(n_labels), (math.ceil(n_labels / size), size))
        found = dict.fromkeys(tuple(sorted(labels)) for labels in covering)
        while len(found) < self.count_models(n_labels):
            found[tuple(sorted(generator.choice(n_labels, size, replace=False)))] = None
        return np.array(list(found))

    def fit(self, base: Base | None, table: Table, rows: Array, Y: Array, seed: int) -> Fitted:
        subsets = self.subsets(Y.shape[1], seed)
        return FittedSubsets(subsets, [LP().fit(base, table, rows, Y[:, labels], seed) for labels in subsets])
