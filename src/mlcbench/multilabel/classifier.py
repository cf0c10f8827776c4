"""What every multi-label estimator shares: from scikit-learn's parameters and inputs to a fitted method."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import ClassifierMixin, MetaEstimatorMixin
from sklearn.utils import Tags, check_array, check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from mlcbench.corrections import BMC, SCM
from mlcbench.decisions.decider import DecisionRule
from mlcbench.decisions.thresholds import LCA, THRESHOLDS, Fixed, Threshold
from mlcbench.errors import InputError, check_choice
from mlcbench.estimator_base import DataclassParams, seed_from
from mlcbench.grouped_folds import group_codes, time_codes
from mlcbench.learners.estimators import own_nominal
from mlcbench.learners.table import RawTable, Table, nominal_mask
from mlcbench.multilabel.base import make_base
from mlcbench.multilabel.correcting import CorrectionGrid
from mlcbench.multilabel.method import Method
from mlcbench.multilabel.model import MultiLabelModel, fit_model
from mlcbench.multilabel.targets import encode_targets
from mlcbench.multilabel.transformation import Transformation
from mlcbench.numerics import Array
from mlcbench.scores import LabelScores
from mlcbench.third_party import tags_of

CORRECTIONS = {"none": None, "bmc": BMC(), "scm": SCM()}


def _is_numeric(X: Any) -> bool:
    try:
        return sparse.issparse(X) or check_array(X, dtype=np.float64, ensure_all_finite=False) is not None
    except (TypeError, ValueError):
        return False


class _MultiLabelClassifier(MetaEstimatorMixin, ClassifierMixin, DataclassParams):
    """A subclass stores its parameters and supplies `_transformation`. Those it lacks have these values."""

    estimator: Any = None
    correction: Any
    threshold: Any
    objective: str
    beta: Any
    neighbourhood: str
    max_rows: int | None
    optional: bool = False
    select_features: bool = False
    retune: bool = False
    undersample: float | None = None
    features: str = "auto"
    labels: str = "int"
    label_names: Sequence[str] | None = None
    nominal: Any = None
    rules: Any = None
    source: Any = None
    target: Any = None
    tuning: Any = None
    zero_division: str | int = "skip"
    inner_folds: int
    validation_folds: int
    random_state: Any

    def _transformation(self) -> Transformation:
        raise NotImplementedError

    def _resolved(self, name: str) -> Any:
        value = super()._resolved(name)
        if name == "correction" and not (value is None or callable(value)):
            check_choice("correction", value, CORRECTIONS)
            return CORRECTIONS[value]
        return value

    def _threshold(self) -> Threshold:
        if isinstance(self.threshold, str):
            check_choice("threshold", self.threshold, THRESHOLDS)
            return THRESHOLDS[self.threshold](self.objective)
        return (
            self.threshold if isinstance(self.threshold, Threshold) else Fixed(self.objective, self.threshold)
        )

    def build_method(self) -> Method:
        """The steps that the parameters stand for, checked and seeded, with no fit."""
        seed, transformation = seed_from(self.random_state), self._transformation()
        correction = CorrectionGrid(
            self._resolved("correction"), self.beta, self.neighbourhood, self.optional, self.max_rows, seed
        )
        decision = DecisionRule(self._threshold(), self.rules, self.source, self.target, self.zero_division)
        options = self.select_features, self.retune, self.undersample, self.features, self.labels
        base = make_base(self.estimator, transformation.needs, seed, *options)
        folds = self.inner_folds, self.validation_folds
        return Method(transformation, base, correction, decision, seed, *folds, self.tuning)

    def _table(self, X: Any, method: Method, reset: bool) -> Table:
        """The checked rows, in the form that `fit` chose: as given, or as numbers."""
        if self._raw:
            return RawTable(validate_data(self, X, reset=reset, skip_check_array=True))
        options = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": not _base_reads(method)}
        try:
            X = validate_data(self, X, reset=reset, **options)
        except ValueError as error:
            if method.correction.correction is None or not reset:
                raise
            cause = str(error).splitlines()[0]
            raise InputError(f"A correction needs distances, and so finite numbers as X. {cause}") from error
        return Table(X, nominal_mask(X, self.nominal, own_nominal(self.estimator)) if reset else None)

    def fit(self, X: Any, y: Any, groups: Any = None, times: Any = None) -> Self:
        """Fit on X of shape (n_samples, n_features) and 0/1 labels y of shape (n_samples, n_labels).

        Both may be arrays, DataFrames or sparse. A one-dimensional y counts as one label per class,
        and `predict` then gives the class with the best score. No inner fold separates the rows
        that have the same value in `groups`, of shape (n_samples,). With `times`, numbers or datetimes of
        that shape, each inner fold is scored by a fit on earlier rows.
        """
        method = self.build_method()
        given = getattr(y, "columns", self.label_names)
        names = [] if given is None else [str(name) for name in given]
        y = validate_data(self, y=y, multi_output=True)
        check_consistent_length(X, y)
        Y, self._targets = encode_targets(y)
        rule = method.decision.threshold
        if self._targets.one_per_row and (isinstance(rule, LCA) or getattr(rule, "value", 0.5) != 0.5):
            raise InputError(
                f"a one-dimensional y is predicted by its best class, so threshold={self.threshold!r} would "
                "do nothing; give y as a 0/1 matrix of shape (n_samples, n_labels)"
            )
        self.label_names_ = names if len(names) == Y.shape[1] else []
        related = group_codes(groups, len(Y)), time_codes(times, len(Y))

        def fit_table(table: Table) -> MultiLabelModel:
            table.relate_rows(*related)
            table.label_names = self.label_names_
            return fit_model(method, table, Y)

        self._fit_model(X, method, fit_table)
        self.classes_, self.beta_ = self._targets.classes, self.model_.beta
        cut = self.model_.decider.main_cut
        follows_own = cut.follows_own and (self.beta_ is None or method.transformation.decides_from_problems)
        varies_by_row = follows_own or cut.top_share is not None
        self.thresholds_ = None if varies_by_row else self.model_.decider.label_thresholds(Y.shape[1])
        return self

    def _fit_model(self, X: Any, method: Method, fit_table: Callable[[Table], MultiLabelModel]) -> None:
        self._raw = _base_reads(method) and not _is_numeric(X)
        if self._raw or not _base_reads(method) or not hasattr(X, "iloc"):
            self.model_ = fit_table(self._table(X, method, reset=True))
            return
        # Nothing says whether a classifier takes a DataFrame. One written for arrays gets an array.
        try:
            self._raw = True
            self.model_ = fit_table(self._table(X, method, reset=True))
            self.model_.answer(RawTable(X.iloc[:2]))
        except MemoryError:
            raise
        except Exception as with_frame:
            try:
                self._raw = False
                self.model_ = fit_table(self._table(X, method, reset=True))
            except Exception as with_array:
                with_frame.add_note(f"X was a DataFrame. With an array the fit failed too: {with_array!r}")
                raise with_frame from with_array

    def _answer(self, X: Any, decide: bool) -> LabelScores:
        check_is_fitted(self, "model_")
        return self.model_.answer(self._table(X, self.model_.method, reset=False), decide)

    def predict_proba(self, X: Any) -> Array:
        """The label scores in [0, 1], of shape (n_samples, n_labels). Under LPW they are shares of votes."""
        scores, _ = self._answer(X, decide=False)
        return self._targets.probabilities(scores)

    def predict(self, X: Any) -> Array:
        """The labels whose scores reach their thresholds, of shape (n_samples, n_labels)."""
        answer = self._answer(X, decide=True)
        return self._targets.decode(answer.scores, self.model_.decider.predict(answer))

    def row_thresholds(self, scores: Array, predicted: Array) -> Array:
        """The thresholds of each row and label, given the rows' `predict_proba` and `predict`.

        They differ between rows only where `thresholds_` is None.
        """
        check_is_fitted(self, "model_")
        return self.model_.decider.thresholds(LabelScores(scores, predicted))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.classifier_tags.multi_label = tags.target_tags.multi_output = True
        if self.correction in (None, "none") and not self.select_features:
            with suppress(InputError):  # fit reports it
                theirs = tags_of(self.estimator) if self._transformation().passes_input_on else None
                tags.input_tags.allow_nan = theirs is not None and theirs.input_tags.allow_nan
        return tags


def _base_reads(method: Method) -> bool:
    """Whether only someone else's estimator looks at the features."""
    ours = method.correction.correction is not None or not method.transformation.passes_input_on
    return not ours and (method.base is None or method.base.reads_input_itself)
