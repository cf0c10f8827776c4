"""The rule methods as a scikit-learn meta-estimator."""

from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, check_array, check_consistent_length, get_tags
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted

from mlcbench.errors import InputError
from mlcbench.rules.irar import IRAR
from mlcbench.rules.lcs import LCS
from mlcbench.rules.lrwar import LRwAR
from mlcbench.rules.rule_set import check_thresholds

RuleMethod = IRAR | LCS | LRwAR


class RuleCorrectedClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Correct a multi-label classifier's decisions by association rules mined from its training labels.

    Parameters
    ----------
    estimator : multi-label classifier
        It receives X as given. Its scores are `predict_proba`, as one matrix or one array per label; failing
        that, `decision_function` as (margin + 1) / 2 cut to [0, 1].
    rules : IRAR, LCS or LRwAR, default IRAR()
        The method. Its settings are nested parameters, such as ``rules__ratio``.
    threshold : float or array-like of shape (n_labels,), optional
        A label is predicted when its score is at least this. The default is the estimator's
        ``thresholds_``, also from inside a pipeline or a search, and 0.5 if it has none.
    source, target : list of int or str, optional
        The labels that may be antecedents, and those that are corrected: positions, or the names of a
        DataFrame's columns. The default is all. With two ontologies, give one to each.

    Attributes
    ----------
    estimator_ : multi-label classifier
        The fitted clone.
    rules_ : DataFrame
        The rules, best first: antecedents, consequent, support, confidence and kulczynski.
    rule_set_ : RuleSet
    thresholds_ : ndarray of shape (n_labels,) or None
        None over a `BinaryRelevance` or `LabelPairwise` with ``threshold="lca"``, which sets one per batch.
    label_names_ : list
        The columns of Y if it was a DataFrame, else their positions.
    classes_ : ndarray of shape (n_labels,)
        The label positions, as in `OneVsRestClassifier`.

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
        method = self._method()
        if not isinstance(method, RuleMethod):
            raise InputError(f"Set rules to IRAR(), LCS() or LRwAR() of mlcbench.rules, not {method!r}.")
        Y = _dense_labels(y)
        check_consistent_length(X, Y)
        names = list(y.columns if isinstance(y, pd.DataFrame) else range(Y.shape[1]))
        # Before the fit, which may be long.
        thresholds = None if self.threshold is None else check_thresholds(self.threshold, len(names))
        rule_set = method.mine(Y, _positions(self.source, names), _positions(self.target, names))

        estimator = clone(self.estimator).fit(X, Y, **fit_params)
        if not hasattr(estimator, "predict_proba") and not hasattr(estimator, "decision_function"):
            raise InputError(
                f"{type(estimator).__name__} gives no scores. Use a classifier that has predict_proba or "
                "decision_function, such as OneVsRestClassifier(LinearSVC())."
            )
        own = getattr(_innermost(estimator), "thresholds_", 0.5)
        if self.threshold is None:
            thresholds = None if own is None else check_thresholds(own, len(names))

        self.estimator_, self.thresholds_ = estimator, thresholds
        self.rule_set_, self.rules_ = rule_set, rule_set.to_frame(names)
        self.label_names_, self.classes_ = names, np.arange(len(names))
        self._any_positive = bool(Y.any())
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The corrected 0/1 labels, of shape (n_rows, n_labels)."""
        scores, thresholds = self.predict_proba(X), self.thresholds_
        if thresholds is None:
            thresholds = _innermost(self.estimator_).model_.thresholds(scores)
        return self.rule_set_.apply(scores, thresholds).astype(int)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The estimator's scores, of shape (n_rows, n_labels). Rules change decisions, not these."""
        check_is_fitted(self)
        estimator = self.estimator_
        if not hasattr(estimator, "predict_proba"):
            scores = np.clip((estimator.decision_function(X) + 1) / 2, 0, 1)
        elif isinstance(scores := estimator.predict_proba(X), list):
            # A label that was constant in training has one column, which may be either class's.
            pairs = zip(scores, _innermost(estimator).classes_, strict=True)
            scores = np.column_stack([shares @ (np.asarray(classes) == 1) for shares, classes in pairs])
        scores = scores.toarray() if sparse.issparse(scores) else np.asarray(scores)
        if len(self.classes_) > 1:
            return scores
        # A lone label may have been read as a binary target, with one column for each class that was seen.
        positive = scores.reshape(len(scores), -1)[:, -1:]
        return positive if self._any_positive else np.zeros_like(positive)

    @property
    def n_features_in_(self) -> int:
        """The number of features that the estimator saw."""
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The feature names that the estimator saw."""
        return self.estimator_.feature_names_in_

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; with `deep`, also the estimator's and the rule method's."""
        params = super().get_params(deep)
        if deep and isinstance(self.rules, RuleMethod):
            params |= {f"rules__{name}": value for name, value in asdict(self.rules).items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. The rule method is frozen, so ``rules__name`` replaces it by a changed copy."""
        nested = [key for key in params if key.startswith("rules__")]
        changes = {key.removeprefix("rules__"): params.pop(key) for key in nested}
        super().set_params(**params)
        if changes:
            method = self._method()
            if unknown := changes.keys() - asdict(method).keys():
                raise InputError(f"{method} has no setting {min(unknown)!r}. Use one of those shown.")
            self.rules = replace(method, **changes)
        return self

    def _method(self) -> RuleMethod:
        return IRAR() if self.rules is None else self.rules

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        tags.target_tags.single_output = False
        tags.target_tags.multi_output = tags.target_tags.two_d_labels = True
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.multi_label = True
        return tags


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


def _innermost(estimator: Any) -> Any:
    """The classifier at the end of a pipeline or inside a search."""
    if isinstance(estimator, Pipeline):
        return _innermost(estimator[-1])
    return _innermost(estimator.best_estimator_) if hasattr(estimator, "best_estimator_") else estimator
