"""The classifier chain (Read, Pfahringer, Holmes & Frank, 2011)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlcbench.learners.protocol import Model, fit_or_constant
from mlcbench.learners.table import Table
from mlcbench.multilabel.base import Base
from mlcbench.multilabel.responses import Fitted
from mlcbench.multilabel.transformation import Transformation
from mlcbench.numerics import Array, Matrix


def _with_labels(X: Matrix, labels: Array) -> Table:
    return Table(
        sparse.hstack([X, sparse.csr_array(labels)]) if sparse.issparse(X) else np.hstack([X, labels])
    )


@dataclass(frozen=True)
class _Links(Fitted):
    models: list[Model]

    def supports(self, table: Table, rows: Array) -> Array:
        X, scores = table.take(rows), np.empty((len(self.models), len(rows)))
        for label, model in enumerate(self.models):
            scores[label] = model.support(_with_labels(X, scores[:label].T >= 0.5), np.arange(len(rows)))
        return scores


@dataclass(frozen=True)
class Chain(Transformation):
    """Each label also sees those before it: true in training, and then as predicted."""

    def fit(self, base: Base | None, table: Table, rows: Array, Y: Array, seed: int) -> Fitted:
        assert base is not None
        X, everyone = table.take(rows), np.arange(len(rows))
        labels = enumerate(np.ascontiguousarray(Y.T))
        return _Links([fit_or_constant(base, _with_labels(X, Y[:, :j]), everyone, y) for j, y in labels])
