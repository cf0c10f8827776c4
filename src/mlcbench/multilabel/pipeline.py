"""All the steps of a run's method as one scikit-learn estimator."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from mlcbench.corrections import Correction
from mlcbench.datasets.row_coder import RowCoder
from mlcbench.decisions.thresholds import Threshold
from mlcbench.docstrings import MULTILABEL_ATTRIBUTES, with_shared_docs
from mlcbench.learners.estimators import own_nominal
from mlcbench.learners.table import Table
from mlcbench.multilabel.classifier import _MultiLabelClassifier
from mlcbench.multilabel.correcting import PAPER_BETAS
from mlcbench.multilabel.method import Method
from mlcbench.multilabel.model import MultiLabelModel
from mlcbench.multilabel.preparation import Preparation
from mlcbench.multilabel.transformation import Transformation
from mlcbench.multilabel.tuning import Tuning
from mlcbench.numerics import Array


def prepare_training_rows(method: "MultiLabelPipeline", X: Any, **columns: Any) -> tuple[Preparation, Table]:
    """A fitted copy of its preparation, and the prepared rows with their nominal features marked."""
    preparation = clone(method.preparation or Preparation()).set_params(**columns).fit(X)
    nominal = preparation.nominal_with(X, own_nominal(method.estimator))
    return preparation, Table(preparation.transform(X), nominal)


@with_shared_docs(MULTILABEL_ATTRIBUTES)
class MultiLabelPipeline(_MultiLabelClassifier):
    """Preparation, a transformation with its base, a correction, a threshold and rules, on raw rows.

    :func:`mlcbench.make_estimator` builds one from a config. Its own decision (``threshold="own"``) is that
    of the transformation's class, such as :class:`mlcbench.LabelPowerset`, or the base's `predict` under
    ``transformation=native``.

    Parameters
    ----------
    transformation : Transformation
        How the labels become problems for the base. Its settings are nested parameters, such as
        ``transformation__votes``.
    estimator : classifier or None
        The base, if the transformation needs one.
    preparation : Preparation, default=Preparation()
        Imputes and scales the features, and weighs terms. Its `nominal` marks the nominal features.
    optional : bool
        Whether the inner folds may choose no correction.
    features : {"auto", "dense", "sparse"}
        The form of X for a base that is not built in. Under "auto", sparse rows stay so if its tags allow.
    labels : {"int", "float", "sparse"}
        The form of its labels: an array of int64 or float32, or a ``csr_matrix``.
    label_names : list of str or None
        For a base whose answers name the labels. The columns of a DataFrame y take their place.
    rules : IRAR, LCS, LRwAR or None
        Corrects the decisions by association rules between the training labels.
    source : list of int or None
        The labels that rules may start from. None is all.
    target : list of int or None
        The labels that rules correct, and that a search is scored on. None is all.
    tuning : Tuning or None
        A search over settings of the base and the transformation, on the inner folds.
    coder : RowCoder or None
        Turns a DataFrame or a list of texts into features. Without one, X must hold numbers.
    find_groups : callable or None
        Gives the `groups` of the rows of X, where `fit` is given none.
    zero_division : {"skip", "mulan", 0, 1}
        How the criteria that a search and "matched" go by count an empty denominator, as in
        :func:`mlcbench.metrics.criteria`.

    Attributes
    ----------
    preparation_ : Preparation
        The fitted copy.
    chosen_ : dict or None
        The winner of the search, such as ``{"base.C": 0.1}``; or the weights of `auto`.
    coder_ : RowCoder or None
        With the columns and the terms of the fit.
    """

    preparation_: Preparation

    def __init__(
        self,
        transformation: Transformation,
        estimator: Any = None,
        *,
        preparation: Preparation | None = None,
        correction: str | Correction | None = "none",
        threshold: str | float | Threshold = "scut",
        objective: str = "micro",
        beta: float | Sequence[float] = PAPER_BETAS,
        neighbourhood: str = "paper",
        max_rows: int | None = None,
        optional: bool = False,
        select_features: bool = False,
        retune: bool = False,
        undersample: float | None = None,
        features: str = "auto",
        labels: str = "int",
        label_names: Sequence[str] | None = None,
        rules: Any = None,
        source: Sequence[int] | None = None,
        target: Sequence[int] | None = None,
        tuning: Tuning | None = None,
        coder: RowCoder | None = None,
        find_groups: Callable[[Any], Array] | None = None,
        zero_division: str | int = "skip",
        inner_folds: int = 3,
        validation_folds: int = 2,
        random_state: Any = 0,
    ) -> None:
        self.transformation = transformation
        self.estimator = estimator
        self.preparation = preparation
        self.correction = correction
        self.threshold = threshold
        self.objective = objective
        self.beta = beta
        self.neighbourhood = neighbourhood
        self.max_rows = max_rows
        self.optional = optional
        self.select_features = select_features
        self.retune = retune
        self.undersample = undersample
        self.features = features
        self.labels = labels
        self.label_names = label_names
        self.rules = rules
        self.source = source
        self.target = target
        self.tuning = tuning
        self.coder = coder
        self.find_groups = find_groups
        self.zero_division = zero_division
        self.inner_folds = inner_folds
        self.validation_folds = validation_folds
        self.random_state = random_state

    def _transformation(self) -> Transformation:
        return self.transformation

    def fit(self, X: Any, y: Any, groups: Any = None, times: Any = None) -> Self:
        """Fit on X and 0/1 labels y of shape (n_samples, n_labels).

        X is a matrix of numbers, a DataFrame as it comes, a list of texts or a Dataset. No inner fold
        separates the rows that have the same value in `groups`, and with `times` each is scored by a fit on
        earlier rows. Both have the shape (n_samples,), and by default come from the config's columns.
        """
        self.coder_, self._columns, rows = self.coder, {}, None
        if self.coder is not None and self.coder.is_raw(X):
            coder = self.coder.for_columns(X, [str(name) for name in getattr(y, "columns", ())])
            rows = coder.read(X, for_fit=True)
            groups, times = rows.groups if groups is None else groups, rows.times if times is None else times
        elif self.coder is not None:
            self.coder.require_raw_text()
        if groups is None and self.find_groups is not None:
            groups = self.find_groups(X if rows is None else rows.X)
        if rows is not None:
            self.coder_, features = coder.fitted(rows)
            X, self._columns = features.X, {"term_counts": features.term_counts, "nominal": features.nominal}
        super().fit(X, y, groups, times)
        self.chosen_ = self.model_.chosen
        if self.coder_ is not None and rows is not None:
            self.feature_names_in_ = np.array(self.coder_.columns, object)
            self.n_features_in_ = len(self.feature_names_in_)
        return self

    def _table(self, X: Any, method: Method, reset: bool) -> Table:
        if reset:
            validate_data(self, X, skip_check_array=True)
            self.preparation_, table = prepare_training_rows(self, X, **self._columns)
            return table
        names, columns = getattr(self.preparation_, "feature_names_in_", None), getattr(X, "columns", None)
        if names is not None and columns is not None and set(names) <= set(columns):
            X = X[list(names)]
        elif self.coder_ is not None and (self.coder_.is_raw(X) or (self._columns and columns is not None)):
            X = self.coder_.features(X)
        return Table(self.preparation_.transform(X))

    def _fit_model(self, X: Any, method: Method, fit_table: Callable[[Table], MultiLabelModel]) -> None:
        self.model_ = fit_table(self._table(X, method, reset=True))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
