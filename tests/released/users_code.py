"""A user's classifier and criterion. The rows of format2/ hold this file's hash, so never edit it."""

import numpy as np


class NearestRows:
    def fit(self, X, Y):
        self.X, self.Y = X, Y
        return self

    def predict_proba(self, X):
        distances = ((X[:, None] - self.X) ** 2).sum(axis=2)
        return self.Y[np.argsort(distances, axis=1)[:, :5]].mean(axis=1)


def absolute_error(truth, predicted, scores):
    return np.abs(truth - scores).mean()
