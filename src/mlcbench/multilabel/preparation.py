"""Imputation, scaling and term weighting, with every statistic taken from the training rows."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from mlcbench.errors import InputError, check_choice
from mlcbench.learners.spaces import is_nearly_constant
from mlcbench.learners.table import nominal_mask
from mlcbench.numerics import Array, Matrix, as_matrix, column_range, dense, is_mostly_zero, shift_and_scale

SCALINGS = ("standard", "minmax", "none", "auto")
_LARGEST = 1e150  # the square of a larger number would not fit a float


def _impute(X: Matrix, values: Array) -> Matrix:
    if not sparse.issparse(X):
        return np.where(np.isnan(X), values, X)
    X = X.copy()
    X.data = np.where(np.isnan(X.data), values[X.indices], X.data)
    return X


def _known_means(X: Matrix) -> Array:
    """Of the values that are not missing; 0 for a column with none."""
    zeros = np.zeros(X.shape[1])
    n_known = X.shape[0] - (_impute(X * 0, zeros + 1)).sum(axis=0)
    filled, n_known = _impute(X, zeros), np.maximum(n_known, 1)
    means = filled.sum(axis=0) / n_known
    for j in np.flatnonzero(~np.isfinite(means)):  # the sum overflowed
        values = dense(X[:, [j]])
        means[j] = np.clip(np.nansum(values / n_known[j]), np.nanmin(values), np.nanmax(values))
    return means


def _deviations(X: Matrix, means: Array) -> Array:
    if not sparse.issparse(X):
        return X.std(axis=0)
    n, d = X.shape
    squares = np.bincount(X.indices, (X.data - means[X.indices]) ** 2, d)
    return np.sqrt((squares + (n - np.bincount(X.indices, minlength=d)) * means**2) / n)


class Preparation(TransformerMixin, BaseEstimator):
    """Fill missing values with the training mean, and scale. A scaled column that was constant becomes 0.

    With no scaling, a constant column becomes 0 only if it is beyond 1e150, as it would overflow.

    The training rows' content decides between dense and sparse, not their format, so both give the same
    numbers. In sparse data, only columns with no zeros are shifted.

    Parameters
    ----------
    scaling : {"standard", "minmax", "none", "auto"}, default="standard"
        "auto" is "minmax" on sparse data, where standardising would blow up the rare features, and
        otherwise "standard".
    term_counts : bool or range, default=False
        The columns that are raw counts of terms; True for all. The most frequent terms of the training rows
        are kept and weighted by tf-idf. They follow the other columns in the output.
    scale_terms : bool, default=False
        Whether `scaling` applies to the terms too. It would give a rare word the weight of a telling one.
    max_features : int or None, default=5000
        The most terms to keep. This and the next two are as in scikit-learn's ``TfidfVectorizer``.
    min_df : int, default=1
        The fewest training rows that have a term which is kept.
    sublinear_tf : bool, default=False
        Whether a count becomes 1 plus its logarithm.
    nominal : array-like of bool, shape (n_features,), optional
        The two-valued nominal columns. They are prepared like the others.

    Attributes
    ----------
    nominal_ : ndarray of bool
        Which of the prepared columns are nominal.
    """

    def __init__(
        self,
        scaling: str = "standard",
        *,
        term_counts: bool | range = False,
        scale_terms: bool = False,
        max_features: int | None = 5000,
        min_df: int = 1,
        sublinear_tf: bool = False,
        nominal: Any = None,
    ) -> None:
        self.scaling = scaling
        self.term_counts = term_counts
        self.scale_terms = scale_terms
        self.max_features = max_features
        self.min_df = min_df
        self.sublinear_tf = sublinear_tf
        self.nominal = nominal

    @np.errstate(over="ignore", invalid="ignore")
    def fit(self, X: Any, y: Any = None) -> Self:
        """Take every statistic from X, of shape (n_samples, n_features), dense or sparse."""
        check_choice("scaling", self.scaling, SCALINGS)
        X = self._validated(X, reset=True)
        self.nominal_ = np.zeros(X.shape[1], bool) if self.nominal is None else np.asarray(self.nominal)
        if self.nominal_.dtype != bool or self.nominal_.shape != X.shape[1:]:
            raise InputError(f"nominal must be a mask of {X.shape[1]:,} booleans, one for each column of X")
        if self.term_counts:
            self._fit_terms(X)
            self.nominal_ = self.nominal_[np.r_[self.others_, self.terms_]]
        X = self._weighted(X)
        self.is_sparse_ = is_mostly_zero(X)
        X = self._stored(X)
        self.means_ = _known_means(X)
        scaling = self.scaling
        if scaling == "auto":
            scaling = "minmax" if self.is_sparse_ else "standard"
        self.shift_, self.factor_ = _scale(as_matrix(_impute(X, self.means_)), self.means_, scaling)
        if self.term_counts and not self.scale_terms:
            self.shift_[len(self.others_) :], self.factor_[len(self.others_) :] = 0, 1
        return self

    @np.errstate(over="ignore", invalid="ignore")
    def transform(self, X: Any) -> Matrix:
        """The prepared rows, as an array or a CSR array."""
        check_is_fitted(self)
        X = as_matrix(_impute(self._stored(self._weighted(self._validated(X, reset=False))), self.means_))
        # Unscaled rows are checked as well, since distances scale them by the training range.
        scaled = shift_and_scale(X, self.shift_, self.factor_)
        if not max(scaled.max(), -scaled.min()) <= _LARGEST:
            raise InputError(
                "a feature has a value over 1e150 times its training range away from the training rows; "
                "rescale it, or list the value in dataset.missing if it stands for a missing one"
            )
        if self.scaling != "none":
            return scaled
        is_usable = (self.factor_ > 0) | (np.abs(self.means_) <= _LARGEST)
        return X if is_usable.all() else shift_and_scale(X, np.zeros(len(is_usable)), 1.0 * is_usable)

    def nominal_with(self, X: Any, declared: Any) -> Array:
        """`nominal_`, and the prepared columns that a base's own `nominal` names. X holds the training rows.

        Those columns must have two values before imputing, whose mean would be a third.
        """
        if declared is None:
            return self.nominal_
        X = self._stored(self._weighted(self._validated(X, reset=False)))
        highest = dense(_impute(X, np.full(X.shape[1], -np.inf)).max(axis=0)).ravel()
        return self.nominal_ | nominal_mask(_impute(X, highest), declared)

    def _fit_terms(self, X: Matrix) -> None:
        columns = np.arange(X.shape[1])
        counted = columns if self.term_counts is True else np.asarray(self.term_counts)
        if counted.max() >= len(columns):
            raise InputError(f"X has {len(columns)} columns, but term_counts is {self.term_counts}")
        totals = np.asarray(X.sum(axis=0)).ravel()[counted]
        if self.min_df > 1:
            totals[np.asarray((X != 0).sum(axis=0)).ravel()[counted] < self.min_df] = 0
        frequent = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)][: self.max_features]
        self.terms_, self.others_ = counted[np.sort(frequent)], np.setdiff1d(columns, counted)
        if not len(self.terms_) + len(self.others_):
            raise InputError("the training rows have no word in their text, and no other feature")
        weights = TfidfTransformer(sublinear_tf=self.sublinear_tf)
        self.weights_ = weights.fit(X[:, self.terms_]) if len(self.terms_) else None

    def _validated(self, X: Any, reset: bool) -> Matrix:
        options = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": "allow-nan"}
        return validate_data(self, X, reset=reset, **options)

    def _weighted(self, X: Matrix) -> Matrix:
        if not self.term_counts:
            return X
        parts = [X[:, self.others_]]
        if self.weights_ is not None:
            parts.append(self.weights_.transform(X[:, self.terms_]))
        return sparse.hstack(list(map(sparse.csr_array, parts)), format="csr")

    def _stored(self, X: Matrix) -> Matrix:
        return as_matrix(sparse.csr_array(X) if self.is_sparse_ else dense(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


def _scale(X: Matrix, means: Array, scaling: str) -> tuple[Array, Array]:
    """Each column's shift and factor."""
    shift, factor = column_range(X)
    if np.isinf(factor).any() or np.isinf(dense(X.max(axis=0)).ravel() - shift).any():
        raise InputError("a feature's range is beyond 1e±308, which cannot be computed with; rescale it")
    factor[is_nearly_constant(shift, factor)] = 0
    if scaling == "standard":
        if ((factor > _LARGEST) | ((factor > 0) & (factor < 1 / _LARGEST))).any():
            raise InputError("a feature's range is beyond 1e±150, which cannot be standardised; rescale it")
        shift, factor = means.copy(), np.divide(1.0, _deviations(X, means), out=factor, where=factor > 0)
    if scaling != "none":  # a constant column's difference could overflow, and infinity times 0 is NaN
        shift = np.where(factor > 0, shift, 0)
    if sparse.issparse(X):
        shift = shift * (np.bincount(X.indices, minlength=X.shape[1]) == X.shape[0])
    return shift, factor


def prepare(train: Matrix, test: Matrix, scaling: str) -> tuple[Matrix, Matrix]:
    """Both parts, prepared by the statistics of the first."""
    preparation = Preparation(scaling).fit(train)
    return preparation.transform(train), preparation.transform(test)
