"""Binary relevance and label pairwise as scikit-learn estimators."""

from collections.abc import Sequence
from typing import Any

from mlcbench.corrections import Correction
from mlcbench.multilabel.classifier import _MultiLabelClassifier
from mlcbench.multilabel.decide import PAPER_BETAS
from mlcbench.multilabel.decompositions import BR, LPW
from mlcbench.multilabel.transformation import Transformation


class BinaryRelevance(_MultiLabelClassifier):
    """One binary classifier per label, each corrected by BMC or SCM if asked.

    Parameters
    ----------
    estimator : scikit-learn classifier
        With no correction and no selection it gets X as given: a DataFrame, raw text or NaN.
    correction : {"none", "bmc", "scm"} or callable, default="none"
        Or an object such as ``mlcbench.corrections.BMC(variant="printed")``. The fields of a dataclass are
        nested parameters, such as ``correction__epsilon``.
    threshold : {"scut", "fixed", "lca", "own"} or float, default="scut"
        One per label, learnt on the inner folds; 0.5; the training rows' mean number of labels, imposed on
        each batch given to `predict`; the method's own decision, here 0.5; or the given number.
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
    >>> import numpy as np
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

    def _transformation(self) -> Transformation:
        return BR()


class LabelPairwise(_MultiLabelClassifier):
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
        self.votes = votes

    def _transformation(self) -> Transformation:
        return LPW(self.votes)
