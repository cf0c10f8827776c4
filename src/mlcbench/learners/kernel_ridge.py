"""Kernel ridge regression as a classifier, with the kernel and the penalty chosen by held-out error."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from scipy import sparse

from mlcbench.docstrings import FEATURE_ATTRIBUTES, with_shared_docs
from mlcbench.errors import InputError, check_number
from mlcbench.learners.all_outputs import AllOutputsClassifier
from mlcbench.learners.kernel_memory import KernelMemory
from mlcbench.learners.kernels import KernelSpec, fit_kernel, manhattan, squared_euclidean
from mlcbench.learners.ridge import groups_to_hold_out
from mlcbench.learners.spaces import Directions, Standard
from mlcbench.numerics import Array, Matrix, is_mostly_zero

_ROUNDED = 0.01  # the width of the corners of `softly_clipped`


def softly_clipped(scores: Array) -> Array:
    """Clip to [0, 1] with rounded corners, so that no two scores tie. 0.5 stays 0.5.

    >>> softly_clipped(np.array([-0.2, 0.0, 0.3, 0.5, 1.2])).round(4).tolist()
    [0.0001, 0.005, 0.3, 0.5, 0.9999]
    """
    return 0.5 + (scores - 0.5) / (np.hypot(scores, _ROUNDED) + np.hypot(scores - 1, _ROUNDED))


@with_shared_docs(FEATURE_ATTRIBUTES)
class KernelRidgeClassifier(AllOutputsClassifier):
    """Kernel ridge regression on all labels, or on all classes, with one kernel and one penalty.

    Dense features are standardised. If under a fifth of the values are not 0, they get idf weights, and rows
    get length 1. A kernel is exp(-gamma D / mean D) for a distance D. The kernel and the penalty are chosen
    by the exact squared error of leaving out each row, or each group. Scores are clipped softly to [0, 1].

    Parameters
    ----------
    euclidean_gammas : sequence of float, default=(0.5, 2)
        The kernels on the squared Euclidean distance.
    manhattan_gammas : sequence of float, default=(1, 4)
        Those on the Manhattan distance. They are tried on dense features only.
    alphas : sequence of float, default=(0.03, 0.1, 0.3, 1, 3, 10, 30)
        The penalties, as multiples of the kernel's variance. The search starts in the middle, and steps to a
        neighbour for as long as the error falls.

    Attributes
    ----------
    classes_ : ndarray
        The classes, or the positions of the labels.
    model_ : object or None
        Of the labels that vary; None if there are none. Its form is internal, and may change.
    held_out_ : ndarray of shape (n_samples, n_varying_outputs)
        The training rows' scores, each from the fit without its row or group, before they are clipped.
    """

    kernel_memory: ClassVar[KernelMemory] = KernelMemory("kernel ridge", 17, "transformation=auto")

    def __init__(
        self,
        *,
        euclidean_gammas: Sequence[float] = (0.5, 2),
        manhattan_gammas: Sequence[float] = (1, 4),
        alphas: Sequence[float] = (0.03, 0.1, 0.3, 1, 3, 10, 30),
    ) -> None:
        self.euclidean_gammas = euclidean_gammas
        self.manhattan_gammas = manhattan_gammas
        self.alphas = alphas

    def check_settings(self) -> None:
        """Refuse a setting that no fit could take."""
        for name, values in self.get_params().items():
            if np.ndim(values) != 1 or not (len(values) or name == "manhattan_gammas"):
                raise InputError(f"{name} must be a list of numbers, such as [1] or [0.5,2], not {values!r}")
            for value in values:
                check_number(f"each of {name}", value, 1e-6)

    def _fit_outputs(self, X: Matrix, Y: Array, groups: Array | None) -> None:
        self.kernel_memory.check(len(Y))
        is_sparse = is_mostly_zero(X)
        space = Directions.with_idf if is_sparse else Standard.of
        kernels = [KernelSpec(space, squared_euclidean, gamma) for gamma in self.euclidean_gammas]
        if not is_sparse:
            kernels += [KernelSpec(space, manhattan, gamma) for gamma in self.manhattan_gammas]
        X, groups = sparse.csr_array(X) if is_sparse else X, groups_to_hold_out(groups, len(Y))
        fits = (fit_kernel(kernel, X, Y, groups, self.alphas) for kernel in kernels)
        self.model_, self.held_out_ = min(fits, key=lambda fit: np.square(fit[1] - Y).sum())

    def _probabilities(self, X: Matrix) -> Array:
        scores = softly_clipped(self.model_.scores(X))
        return scores / scores.sum(axis=1, keepdims=True) if self._has_many_classes else scores
