"""scikit-learn's multi-layer perceptron, stopped by the log loss of held-out groups.

Its own early stopping splits groups, and goes by the share of rows with every label right.
"""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import logsumexp
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.utils import check_random_state

from mlcbench.docstrings import FEATURE_ATTRIBUTES, with_shared_docs
from mlcbench.errors import check_number
from mlcbench.learners.early_stopping import EarlyStopped
from mlcbench.numerics import Array, Matrix
from mlcbench.third_party import interruptible


@with_shared_docs(FEATURE_ATTRIBUTES)
class EarlyStoppedMLP(EarlyStopped):
    """One network for all labels, or for all classes: rectified linear units, log loss and Adam.

    A fifth of the rows is held out to find the best number of epochs. Then scikit-learn's ``MLPClassifier``
    is fitted on all rows for that many. A label that is constant in training scores that constant.

    Parameters
    ----------
    hidden_layer_sizes : int or sequence of int, default=256
        The units of each hidden layer.
    alpha : float, default=0.1
        The strength of the L2 penalty.
    learning_rate : float, default=0.003
        Adam's step size.
    batch_size : int, default=200
        The most rows in one step.
    max_rounds : int, default=500
        The most epochs.
    patience : int or None, default=10
        How many epochs may pass with no gain on the held-out rows. None takes `max_rounds` epochs.
    random_state : int, RandomState or None, default=None
        Seeds the first weights and the order of the rows.

    Attributes
    ----------
    classes_ : ndarray
        The classes, or the positions of the labels.
    n_rounds_ : int
        The epochs that `model_` was trained for.
    model_ : MLPClassifier or None
        Of the labels that vary; None if there are none.
    """

    def __init__(
        self,
        hidden_layer_sizes: int | Sequence[int] = 256,
        *,
        alpha: float = 0.1,
        learning_rate: float = 0.003,
        batch_size: int = 200,
        max_rounds: int = 500,
        patience: int | None = 10,
        random_state: Any = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.alpha = alpha
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.max_rounds = max_rounds
        self.patience = patience
        self.random_state = random_state

    def check_settings(self) -> None:
        """Refuse a setting that no fit could take."""
        super().check_settings()
        for size in np.ravel(self.hidden_layer_sizes).tolist():
            check_number("hidden_layer_sizes", size, 1, whole=True)
        check_number("alpha", self.alpha, 0)
        check_number("learning_rate", self.learning_rate, 0, open_low=True)
        check_number("batch_size", self.batch_size, 1, whole=True)

    def _network(self, n_rows: int) -> MLPClassifier:
        return MLPClassifier(
            self.hidden_layer_sizes,
            alpha=self.alpha,
            learning_rate_init=self.learning_rate,
            batch_size=min(self.batch_size, n_rows),
            # Given a number, each call of `partial_fit` would shuffle the rows in the same way.
            random_state=check_random_state(self.random_state),
        )

    def _best_rounds(self, X: Matrix, y: Array, held_X: Matrix, held_y: Array) -> int:
        assert self.patience is not None
        network, classes = self._network(len(y)), np.unique(y) if y.ndim == 1 else np.arange(y.shape[1])
        best_epoch, least_loss = 1, np.inf
        for epoch in range(1, self.max_rounds + 1):
            with interruptible():
                network.partial_fit(X, _widened(y), classes=classes)
            loss = _log_loss(_output_margins(network, held_X), held_y)
            if loss < least_loss - self.min_gain:
                best_epoch, least_loss = epoch, loss
            elif epoch - best_epoch >= self.patience:
                break
        return best_epoch

    def _train(self, X: Matrix, y: Array, n_rounds: int) -> MLPClassifier:
        network = self._network(len(y)).set_params(max_iter=n_rounds, n_iter_no_change=n_rounds)
        with interruptible(), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # it is meant to stop short
            return network.fit(X, _widened(y))

    def _margins(self, X: Matrix) -> Array:
        return _output_margins(self.model_, X)


def _widened(y: Array) -> Array:
    """scikit-learn numbers the labels in the type of y. In int8, more than 128 would change places."""
    return y.astype(np.int64)


def _output_margins(network: Any, X: Matrix) -> Array:
    """The last layer before its logistic function, which would tie the large ones."""
    for weights, intercepts in zip(network.coefs_[:-1], network.intercepts_, strict=False):
        X = np.maximum(X @ weights + intercepts, 0)
    return X @ network.coefs_[-1] + network.intercepts_[-1]


def _log_loss(margins: Array, y: Array) -> float:
    """The mean over rows, and over labels."""
    if y.ndim == 1 and margins.shape[1] > 1:
        return float(np.mean(logsumexp(margins, axis=1) - margins[np.arange(len(y)), y]))
    return float(np.mean(np.logaddexp(0, margins) - y.reshape(margins.shape) * margins))
