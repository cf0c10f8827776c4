"""A fold as one would write it with scikit-learn alone, as a yardstick: nothing is shared between fits."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.preprocessing import MinMaxScaler
from sklearn.tree import DecisionTreeClassifier

from mlcbench.corrections import Local, rrc
from mlcbench.decisions.thresholds import SCut


def tree():
    return DecisionTreeClassifier(criterion="entropy", random_state=0)


class Corrected(ClassifierMixin, BaseEstimator):
    def __init__(self, correction, beta=2.0):
        self.correction = correction
        self.beta = beta

    def fit(self, X, y):
        self.classes_, self.tree_, self.scaler_ = np.unique(y), tree().fit(X, y), MinMaxScaler().fit(X)
        self.rows_, self.members_ = self.scaler_.transform(X), np.eye(2)[y]
        self.responses_ = rrc(cross_val_predict(tree(), X, y, cv=2, method="predict_proba")[:, 1])
        return self

    def predict_proba(self, X):
        weights = np.exp(-self.beta * cdist(self.scaler_.transform(X), self.rows_, "sqeuclidean"))
        confusion = (self.members_.T[:, None] * self.responses_) @ weights.T
        support = self.tree_.predict_proba(X)[:, 1][None].copy()
        (posterior,) = self.correction(
            Local(confusion[None], support, rrc(support), self.members_.mean(axis=0)[None])
        )
        return np.column_stack([1 - posterior, posterior])

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)


def scores(X, Y, queries, decomposition, correction, betas):
    search = GridSearchCV(Corrected(correction), {"beta": betas}, scoring="f1", cv=3)
    model = tree() if correction is None else search
    supports = [model.fit(X[rows], y).predict_proba(queries)[:, 1] for rows, y in decomposition.problems(Y)]
    return decomposition.combine(np.array(supports), Y.shape[1]).T


def predict(X, Y, queries, decomposition, correction, betas):
    pooled = np.empty(Y.shape)
    for train, held_out in KFold(3, shuffle=True, random_state=0).split(X):
        pooled[held_out] = scores(X[train], Y[train], X[held_out], decomposition, correction, betas)
    return scores(X, Y, queries, decomposition, correction, betas) >= SCut().learn(pooled, Y).by_label
