"""The classifier chain (Read, Pfahringer, Holmes & Frank, 2011)."""

import numpy as np
from scipy import sparse

from mlcbench.learners.protocol import Learner, fit_or_constant
from mlcbench.learners.table import Table
from mlcbench.numerics import Array, Matrix


def _with_labels(X: Matrix, labels: Array) -> Table:
    return Table(
        sparse.hstack([X, sparse.csr_array(labels)]) if sparse.issparse(X) else np.hstack([X, labels])
    )


def chain_scores(X: Matrix, Y: Array, queries: Matrix, learner: Learner) -> Array:
    """(queries, labels). Each label also sees those before it: true in training, and then as predicted."""
    scores = np.empty((queries.shape[0], Y.shape[1]))
    for label, y in enumerate(np.ascontiguousarray(Y.T)):
        model = fit_or_constant(learner, _with_labels(X, Y[:, :label]), np.arange(len(y)), y)
        scores[:, label] = model.support(
            _with_labels(queries, scores[:, :label] >= 0.5), np.arange(len(scores))
        )
    return scores
