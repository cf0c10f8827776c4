"""The rule methods as a scikit-learn meta-estimator."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import ClassifierMixin, MetaEstimatorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, get_tags
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted

from mlcbench.docstrings import FEATURE_ATTRIBUTES, with_shared_docs
from mlcbench.errors import InputError
from mlcbench.estimator_base import DataclassParams, label_classes
from mlcbench.margins import in_margin_order
from mlcbench.rules.irar import IRAR
from mlcbench.rules.lcs import LCS
from mlcbench.rules.lrwar import LRwAR
from mlcbench.rules.rule_set import check_thresholds
from mlcbench.third_party import count_rows, fresh_copy, innermost, read_scores

RuleMethod = IRAR | LCS | LRwAR


@with_shared_docs(FEATURE_ATTRIBUTES)
class RuleCorrectedClassifier(ClassifierMixin, MetaEstimatorMixin, DataclassParams):
    """Correct a multi-label classifier's decisions by association rules mined from its training labels.

    Parameters
    ----------
    estimator : multi-label classifier
        It receives X as given. Its scores are `predict_proba`, as one matrix or one array per label; failing
        that, `decision_function` as (margin + 1) / 2 cut to [0, 1]. Scores at the ends move by up to 1e-9, to
        keep the margins' order.
    rules : IRAR, LCS or LRwAR, default=IRAR()
        The method. Its settings are nested parameters, such as ``rules__ratio``.
    threshold : float or array-like of shape (n_labels,), default=None
        A label is predicted when its score is at least this. The default is the estimator's
        ``thresholds_``, also from inside a pipeline or a search, and 0.5 if it has none.
    source : list of int or str, default=None
        The labels that may be antecedents: positions, or the names of a DataFrame's columns. None is all.
    target : list of int or str, default=None
        Likewise, the labels that are corrected. With two ontologies, give one as `source` and one here.

    Attributes
    ----------
    estimator_ : multi-label classifier
        The fitted clone.
    rules_ : DataFrame
        The rules, best first: antecedents, consequent, support, confidence and kulczynski.
    rule_set_ : RuleSet
        The same rules, in the form that is applied to scores.
    thresholds_ : ndarray of shape (n_labels,) or None
        The thresholds that the rules start from. None if the estimator is one of ours whose decision is not
        by fixed thresholds.
    label_names_ : list
        The columns of Y if it was a DataFrame, else their positions.
    classes_ : ndarray of shape (n_labels,)
        The label positions, as in `OneVsRestClassifier`; for two labels, the classes of each.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> Y = pd.DataFrame({"sea": [1, 1, 1, 0], "beach": [1, 1, 0, 0], "town": [0, 1, 1, 1]})
    >>> model = RuleCorrectedClassifier(KNeighborsClassifier(3)).fit([[0], [1], [2], [3]], Y)
    >>> model.rules_.round(2)
      antecedents consequent  support  confidence  kulczynski
    0      (sea,)      beach      0.5        0.67        0.83
    1    (beach,)        sea      0.5        1.00        0.83
    """

    def __init__(
        self,
        estimator: Any,
        *,
        rules: RuleMethod | None = None,
        threshold: ArrayLike | None = None,
        source: ArrayLike | None = None,
        target: ArrayLike | None = None,
    ) -> None:
        self.estimator = estimator
        self.rules = rules
        self.threshold = threshold
        self.source = source
        self.target = target

    def fit(self, X: Any, y: Any, **fit_params: Any) -> Self:
        """Mine the 0/1 label matrix `y`, and fit a clone of the estimator with `fit_params`.

        Rules count every row once, whatever weights the estimator is given.
        """
        method = self._resolved("rules")
        if not isinstance(method, RuleMethod):
            raise InputError(f"Set rules to IRAR(), LCS() or LRwAR() of mlcbench.rules, not {method!r}.")
        Y = _dense_labels(y)
        check_consistent_length(X, Y)
        names = list(y.columns if isinstance(y, pd.DataFrame) else range(Y.shape[1]))
        # Check the settings and mine first, so that a mistake does not wait for a long fit.
        thresholds = None if self.threshold is None else check_thresholds(self.threshold, len(names))
        rule_set = method.mine(Y, _positions(self.source, names), _positions(self.target, names))

        estimator = fresh_copy(self.estimator).fit(X, Y, **fit_params)
        if not hasattr(estimator, "predict_proba") and not hasattr(estimator, "decision_function"):
            raise InputError(
                f"{type(estimator).__name__} gives no scores. Use a classifier that has predict_proba or "
                "decision_function, such as OneVsRestClassifier(LinearSVC())."
            )
        own = getattr(innermost(estimator), "thresholds_", 0.5)
        if self.threshold is None:
            thresholds = None if own is None else check_thresholds(own, len(names))

        self.estimator_, self.thresholds_ = estimator, thresholds
        self.rule_set_, self.rules_ = rule_set, rule_set.to_frame(names)
        self.label_names_, self.classes_ = names, label_classes(len(names))
        self._lone_constant = float(Y[0, 0]) if Y.shape[1] == 1 and np.ptp(Y) == 0 else None
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The corrected 0/1 labels, of shape (n_rows, n_labels)."""
        scores, thresholds = self.predict_proba(X), self.thresholds_
        if thresholds is None:
            thresholds = innermost(self.estimator_).row_thresholds(scores, self.estimator_.predict(X))
        return self.rule_set_.apply(scores, thresholds).astype(int)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The estimator's scores, of shape (n_rows, n_labels). Rules change decisions, not these."""
        check_is_fitted(self)
        n_rows = count_rows(X)
        if self._lone_constant is not None:  # it may have been read as a target of one class
            return np.full((n_rows, 1), self._lone_constant)
        shape = n_rows, len(self.label_names_)
        return read_scores(
            self.estimator_, X, shape, _clipped, names=[str(name) for name in self.label_names_]
        )

    @property
    def n_features_in_(self) -> int:
        """The number of features that the estimator saw."""
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The feature names that the estimator saw."""
        return self.estimator_.feature_names_in_

    def _resolved(self, name: str) -> Any:
        return IRAR() if name == "rules" and self.rules is None else super()._resolved(name)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        tags.target_tags.single_output = False
        tags.target_tags.multi_output = tags.target_tags.two_d_labels = True
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.multi_label = True
        return tags


def _clipped(margins: np.ndarray) -> np.ndarray:
    """The map that IRAR's ratio test is meant for."""
    return in_margin_order(np.clip((margins + 1) / 2, 0, 1), margins)


def _dense_labels(y: Any) -> np.ndarray:
    if y is None:
        raise InputError("RuleCorrectedClassifier requires y to be passed, but the target y is None.")
    Y = check_array(y.toarray() if sparse.issparse(y) else y, ensure_2d=False, dtype=None, input_name="y")
    if not np.all((Y == 0) | (Y == 1)):
        raise InputError(
            "Only binary classification is supported. Give y as a 0/1 matrix with one column per label; "
            f"this y is {type_of_target(Y, raise_unknown=True)} and has other values."
        )
    if Y.ndim != 2:
        raise InputError("y is a vector of classes. Give it as a 0/1 matrix with one column per label.")
    return Y.astype(int)


def _positions(labels: Any, names: list) -> list | None:
    """Turn the label names among `labels` into columns."""
    if labels is None:
        return None
    labels = [labels] if np.isscalar(labels) else list(labels)
    if unknown := [label for label in labels if isinstance(label, str) and label not in names]:
        raise InputError(f"y has no columns {unknown}. Pass a DataFrame that has them, or give positions.")
    return [names.index(label) if isinstance(label, str) else label for label in labels]
