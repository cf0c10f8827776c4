"""LIBLINEAR's SVM with its margin mapped to a score, the baseline of Benites & Sapozhnikova (2015)."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mlcbench.docstrings import FEATURE_ATTRIBUTES, with_shared_docs
from mlcbench.errors import check_choice, check_number
from mlcbench.learners.wide_svm import solve_wide
from mlcbench.margins import logistic_scores
from mlcbench.numerics import Matrix

MAX_GRAM_ROWS = 10_000  # of sparse rows; their Gram matrix then takes 800 MB


@with_shared_docs(FEATURE_ATTRIBUTES)
class LinearSVM(ClassifierMixin, BaseEstimator):
    """A linear SVM whose `predict_proba` is a fixed map of the margin, not a calibrated probability.

    It does not scale the features. More than two classes are each fitted against the rest, and their scores
    divided by their sum. Where features outnumber rows, LIBLINEAR's problem is solved exactly instead, unless
    they are sparse and it converges.

    Parameters
    ----------
    C : float
        The cost of a margin violation.
    score_map : {"logistic", "clip"}
        "logistic" is 1 / (1 + exp(-margin)), and keeps the margins' order. "clip" is (margin + 1) / 2 cut to
        [0, 1], which ties all margins beyond 1. It was fitted to the published Yeast figures of IRAR, whose
        ratio test depends on it.
    max_iter : int
        The solver's iteration limit.
    random_state : int, RandomState or None
        Seeds the dual solver, which is used when sparse features outnumber rows.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the columns of `predict_proba`.
    n_iter_ : int
        The solver's iterations.
    svm_ : LinearSVC
        The fitted SVM; its ``decision_function`` gives the margins.
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        score_map: str = "logistic",
        max_iter: int = 1000,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.C = C
        self.score_map = score_map
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on dense or sparse features."""
        check_number("LinearSVM's C", self.C, 0, open_low=True)
        check_number("LinearSVM's max_iter", self.max_iter, 1, whole=True)
        check_choice("LinearSVM's score_map", self.score_map, ("clip", "logistic"))
        features, y = validate_data(self, X, y, accept_sparse="csr")
        if sparse.issparse(features):
            # LIBLINEAR refuses 64-bit indices, which sparse arrays keep and this constructor narrows.
            features = sparse.csr_matrix((features.data, features.indices, features.indptr), features.shape)
        self.svm_ = LinearSVC(C=self.C, max_iter=self.max_iter, random_state=self.random_state)
        self._solve(features, np.asarray(y))
        self.classes_ = self.svm_.classes_
        self.n_iter_ = self.svm_.n_iter_
        return self

    def _solve(self, X: Matrix, y: np.ndarray) -> None:
        """With more features than rows LIBLINEAR solves the dual, which may take it very many passes."""
        if X.shape[0] < X.shape[1]:
            if sparse.issparse(X):  # a pass over the data is then cheap, and a few are usually enough
                with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                    if self.svm_.fit(X, y).n_iter_ < self.max_iter:
                        return
            if self._fit_wide(X, y):
                return
        self.svm_.fit(X, y)

    def _fit_wide(self, X: Matrix, y: np.ndarray) -> bool:
        """Give `svm_` the exact solution, if it can be had."""
        check_classification_targets(y)
        classes = np.unique(y)
        if len(classes) < 2 or (sparse.issparse(X) and len(y) > MAX_GRAM_ROWS):
            return False
        signs = np.where(y == (classes[1:] if len(classes) == 2 else classes)[:, None], 1.0, -1.0)
        if (solution := solve_wide(X.astype(float, copy=False), signs, self.C, self.max_iter)) is None:
            return False
        svm, (weights, n_iter) = self.svm_, solution
        svm.coef_, svm.intercept_, svm.n_iter_ = weights[:, :-1], weights[:, -1], n_iter
        svm.classes_, svm.n_features_in_ = classes, X.shape[1]
        return True

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """The classes' scores, of shape (n_rows, n_classes)."""
        check_is_fitted(self)
        margin = self.svm_.decision_function(validate_data(self, X, accept_sparse="csr", reset=False))
        score = logistic_scores(margin) if self.score_map == "logistic" else np.clip((margin + 1) / 2, 0, 1)
        if score.ndim == 1:
            return np.column_stack([1 - score, score])
        score += 1e-9 * softmax(margin, axis=1)  # where scores are cut to 0 or 1, the margin still decides
        return score / score.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The class with the largest margin."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
