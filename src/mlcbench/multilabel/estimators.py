"""Binary relevance and label pairwise as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from mlcbench.corrections import BMC, SCM, Correction
from mlcbench.errors import InputError, check_choice
from mlcbench.learners.estimators import as_learner, query_table
from mlcbench.learners.table import Table
from mlcbench.multilabel.decide import PAPER_BETAS, Decider
from mlcbench.multilabel.decompositions import BR, LPW, Decomposition
from mlcbench.multilabel.model import fit_model, seed_from
from mlcbench.multilabel.responses import Base
from mlcbench.multilabel.targets import encode_targets
from mlcbench.multilabel.thresholds import THRESHOLDS, Fixed
from mlcbench.numerics import Array

CORRECTIONS = {"none": None, "bmc": BMC(), "scm": SCM()}


class BinaryRelevance(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """One binary classifier per label, each corrected by BMC or SCM if asked.

    Parameters
    ----------
    estimator : scikit-learn classifier
    correction : {"none", "bmc", "scm"} or callable, default="none"
        Or an object such as ``mlcbench.corrections.BMC(variant="printed")``.
    threshold : {"scut", "fixed", "lca"} or float, default="scut"
        One per label, learnt on the inner folds; 0.5; the training rows' mean number of labels, imposed on
        each batch given to `predict`; or the given number.
    objective : {"micro", "macro", "example"}, default="micro"
        The F1 for which beta and the S-Cut thresholds are chosen.
    beta : float or sequence of float, default=(2, 2.9, ..., 11)
        A neighbour weighs exp(-beta d²). One value is chosen for all labels.
    neighbourhood : {"paper", "adaptive"}, default="paper"
    select_features : bool, default=False
        Run CFS for each binary problem. Only the base classifier sees the selection.
    retune : bool, default=False
        Repeat selection and the tuning of TunedKNN or TunedSVM in every inner fit, not once per problem.
    inner_folds : int, default=3
        Folds for the choice of beta and the thresholds.
    validation_folds : int, default=2
        Folds for the validation responses.
    random_state : int, RandomState or None, default=0
        Shuffles those folds, and seeds an estimator whose own random_state is None.

    Attributes
    ----------
    beta_ : float or None
    thresholds_ : ndarray of shape (n_labels,) or None
        Infinite for a label that is never predicted. None under "lca", where it depends on the batch.

    References
    ----------
    Trajdos & Kurzynski, "Bayes metaclassifier and Soft-confusion-matrix classifier in the task of multi-label
    classification", 2018.

    Examples
    --------
    >>> from mlcbench import C45Classifier
    >>> X = np.arange(30.0)[:, None]
    >>> model = BinaryRelevance(C45Classifier(), correction="scm", threshold="fixed")
    >>> model.fit(X, np.hstack([X < 20, X >= 10]) * 1).predict([[3], [15], [27]]).tolist()
    [[1, 0], [1, 1], [0, 1]]
    """

    def __init__(
        self,
        estimator: Any,
        *,
        correction: str | Correction | None = "none",
        threshold: str | float = "scut",
        objective: str = "micro",
        beta: float | Sequence[float] = PAPER_BETAS,
        neighbourhood: str = "paper",
        select_features: bool = False,
        retune: bool = False,
        inner_folds: int = 3,
        validation_folds: int = 2,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.correction = correction
        self.threshold = threshold
        self.objective = objective
        self.beta = beta
        self.neighbourhood = neighbourhood
        self.select_features = select_features
        self.retune = retune
        self.inner_folds = inner_folds
        self.validation_folds = validation_folds
        self.random_state = random_state

    def _decomposition(self) -> Decomposition:
        return BR()

    def _decider(self) -> Decider:
        correction = self.correction
        if not (correction is None or callable(correction)):
            check_choice("correction", correction, CORRECTIONS)
            correction = CORRECTIONS[correction]
        if isinstance(self.threshold, str):
            check_choice("threshold", self.threshold, THRESHOLDS)
            threshold = THRESHOLDS[self.threshold](self.objective)
        else:
            threshold = Fixed(self.objective, self.threshold)
        return Decider(threshold, correction, self.beta, self.neighbourhood)  # type: ignore[arg-type]

    def fit(self, X: Any, y: Any) -> Self:
        """Fit on X of shape (n_samples, n_features) and 0/1 labels y of shape (n_samples, n_labels).

        Both may be arrays, DataFrames or sparse. A one-dimensional y counts as one label per class,
        and `predict` then gives the class with the best score.
        """
        seed, decider = seed_from(self.random_state), self._decider()
        base = Base(as_learner(self.estimator, seed), self.select_features, self.retune)
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64, multi_output=True)
        Y, self._targets = encode_targets(y)
        if self._targets.one_per_row and self.threshold not in ("scut", "fixed", 0.5):
            raise InputError(
                f"a one-dimensional y is predicted by its best class, so threshold={self.threshold!r} would "
                "do nothing; give y as a 0/1 matrix of shape (n_samples, n_labels)"
            )
        self.classes_ = self._targets.classes
        decomposition = self._decomposition()
        self.model_ = fit_model(
            Table(X), Y, decomposition, base, decider, seed, self.inner_folds, self.validation_folds
        )
        self.beta_ = self.model_.beta
        self.thresholds_ = None if self.threshold == "lca" else self.model_.thresholds(Y)
        return self

    def predict_proba(self, X: Any) -> Array:
        """The label scores in [0, 1], of shape (n_samples, n_labels). Under LPW they are shares of votes."""
        table = query_table(self, X)
        return self._targets.probabilities(self.model_.scores(table))

    def predict(self, X: Any) -> Array:
        """The labels whose scores reach their thresholds, of shape (n_samples, n_labels)."""
        scores = self.predict_proba(X)
        return self._targets.decode(scores, self.model_.thresholds(scores))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.classifier_tags.multi_label = tags.target_tags.multi_output = True
        return tags


class LabelPairwise(BinaryRelevance):
    """One binary classifier per pair of labels, each corrected by BMC or SCM if asked, combined by votes.

    Parameters
    ----------
    votes : {"crisp", "soft"}, default="crisp"
        Whether a pair gives its whole vote to one label (eq. 13) or splits it by its support.

    The other parameters and the attributes are those of :class:`BinaryRelevance`.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        correction: str | Correction | None = "none",
        threshold: str | float = "scut",
        votes: str = "crisp",
        objective: str = "micro",
        beta: float | Sequence[float] = PAPER_BETAS,
        neighbourhood: str = "paper",
        select_features: bool = False,
        retune: bool = False,
        inner_folds: int = 3,
        validation_folds: int = 2,
        random_state: Any = 0,
    ) -> None:
        super().__init__(
            estimator,
            correction=correction,
            threshold=threshold,
            objective=objective,
            beta=beta,
            neighbourhood=neighbourhood,
            select_features=select_features,
            retune=retune,
            inner_folds=inner_folds,
            validation_folds=validation_folds,
            random_state=random_state,
        )
        self.votes = votes

    def _decomposition(self) -> Decomposition:
        return LPW(self.votes)
