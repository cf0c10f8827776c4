"""Classifiers that crash in some folds, in all of them, or on one dataset."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge


class Plain(BaseEstimator):
    def fit(self, X, Y):
        self.ridge_ = Ridge(100).fit(X, Y)
        return self

    def predict_proba(self, X):
        return np.clip(self.ridge_.predict(X), 0, 1)


class FailsSometimes(Plain):
    def fit(self, X, Y):
        if Y.sum() % 2:
            raise FloatingPointError("diverged")
        return super().fit(X, Y)


class FailsOnWideData(Plain):
    def fit(self, X, Y):
        if X.shape[1] > 100:
            raise FloatingPointError("too wide")
        return super().fit(X, Y)
