"""`transformation=auto`: three kernels and a forest, mixed by their held-out scores.

The portfolio and every constant here were chosen on every second standard dataset; docs/auto.md has how.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from mlcbench.decisions.ensemble import Mix, fit_mix
from mlcbench.learners.kernels import KernelModel, KernelSpec, fit_kernel, manhattan, squared_euclidean
from mlcbench.learners.label_trees import LabelTrees, grow_trees
from mlcbench.learners.ridge import groups_to_hold_out
from mlcbench.learners.spaces import Counts, Directions, Ranks, Standard
from mlcbench.learners.table import Table
from mlcbench.multilabel.base import Base
from mlcbench.multilabel.held_out import stages_of_one_fit
from mlcbench.multilabel.second_stage import SecondStage, fit_second_stage
from mlcbench.multilabel.stages import Fitted, Resampling, StageFits
from mlcbench.multilabel.transformation import Transformation
from mlcbench.numerics import Array, Matrix, is_mostly_zero

DENSE_KERNELS = {
    "wide kernel": KernelSpec(Standard.of, squared_euclidean, 0.5),
    "narrow kernel on ranks": KernelSpec(Ranks.of, squared_euclidean, 2),
    "Manhattan kernel on ranks": KernelSpec(Ranks.of, manhattan, 1),
}
SPARSE_KERNELS = {
    "wide kernel with idf": KernelSpec(Directions.with_idf, squared_euclidean, 0.25),
    "narrow kernel with idf": KernelSpec(Directions.with_idf, squared_euclidean, 2),
    "kernel without idf": KernelSpec(Directions.of, squared_euclidean, 1),
}
ALPHAS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
MAX_EXACT_ROWS = 5000  # where the exact kernels take about as long as those on landmarks
N_LANDMARKS = 3000


@dataclass(frozen=True)
class _Portfolio:
    members: dict[str, KernelModel | LabelTrees]
    mix: Mix
    second_stage: SecondStage

    def probabilities(self, X: Matrix) -> Array:
        weighted = zip(self.members.values(), self.mix.coefficients, strict=True)
        unused = np.zeros((X.shape[0], len(self.mix.offsets)))
        scores = [member.scores(X) if coefficient else unused for member, coefficient in weighted]
        return _in_single_precision(self.second_stage(self.mix.probabilities(scores)))


def _in_single_precision(probabilities: Array) -> Array:
    """Later digits mean nothing. Without them, the scores that come with mlcbench take half the space."""
    return probabilities.astype(np.float32).astype(float)


def _fit_portfolio(X: Matrix, Y: Array, groups: Array, seed: int) -> tuple[_Portfolio, Array]:
    """On shuffled rows, and labels that all vary. Returns the rows' held-out probabilities too."""
    is_sparse, n_landmarks = is_mostly_zero(X), None if len(Y) <= MAX_EXACT_ROWS else N_LANDMARKS
    X = sparse.csr_array(X) if is_sparse else X
    members: dict[str, KernelModel | LabelTrees] = {}
    held_out = {}
    for name, kernel in (SPARSE_KERNELS if is_sparse else DENSE_KERNELS).items():
        members[name], held_out[name] = fit_kernel(kernel, X, Y, groups, ALPHAS, n_landmarks)
    space = Counts.of(X) if is_sparse else Standard.of(X)
    members["extra trees"], held_out["extra trees"] = grow_trees(space, X, Y, groups, seed)
    mix = fit_mix(list(held_out.values()), Y)
    second_stage, probabilities = fit_second_stage(mix.probabilities(list(held_out.values())), Y, groups)
    return _Portfolio(members, mix, second_stage), _in_single_precision(probabilities)


@dataclass(frozen=True)
class _FittedAuto(Fitted):
    portfolio: _Portfolio | None  # of the labels that vary in the training rows
    varies: Array
    held_out: Array  # (rows, labels), in which a constant label has its constant

    def problem_scores(self, table: Table, rows: Array) -> Array:
        scores = np.tile(self.held_out[0], (len(rows), 1))
        if self.portfolio is not None and len(rows):
            scores[:, self.varies] = self.portfolio.probabilities(table.take(rows))
        return scores.T

    def held_out_scores(self, table: Table, rows: Array) -> Array:
        return self.held_out.T

    def member_weights(self) -> dict[str, float]:
        if self.portfolio is None:
            return {}
        return dict(zip(self.portfolio.members, self.portfolio.mix.weights.round(4).tolist(), strict=True))


@dataclass(frozen=True)
class Auto(Transformation):
    """It has no settings, and scales the features itself."""

    needs: ClassVar[str] = "none"

    def fit(self, base: Base | None, table: Table, rows: Array, Y: Array, seed: int) -> Fitted:
        varies, held_out, portfolio = Y.min(axis=0) < Y.max(axis=0), Y.astype(float), None
        if varies.any():
            groups = groups_to_hold_out(table.groups_of(rows), len(rows))
            portfolio, held_out[:, varies] = _fit_portfolio(table.take(rows), Y[:, varies], groups, seed)
        return _FittedAuto(portfolio, varies, held_out)

    def fit_stages(
        self, base: Base | None, train: Table, Y: Array, test: Table | None, resampling: Resampling
    ) -> StageFits:
        if train.timeline is not None:  # its held-out scores come from later rows too
            return super().fit_stages(base, train, Y, test, resampling)
        return stages_of_one_fit(self, train, Y, test, resampling)
