"""The equations as written: one problem, one row and one β at a time, with a refit wherever one is described.

Only the RRC function is borrowed from the package; tests/corrections checks it against its integral.
"""

import math
from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
from sklearn.base import clone

from mlcbench.corrections import rrc


def deal(strata, n_folds):
    folds = [0] * len(strata)
    for turn, row in enumerate(sorted(range(len(strata)), key=lambda row: strata[row])):
        folds[row] = turn % n_folds
    return np.array(folds, int)


def supports(estimator, X, y, queries):
    if len(set(y)) == 1:
        return [float(y[0])] * len(queries)
    return list(clone(estimator).fit(X, y).predict_proba(queries)[:, 1]) if len(queries) else []


def out_of_fold(estimator, X, y):
    if len(set(y)) == 1:
        return y.astype(float)
    responses, folds = np.empty(len(y)), deal(list(y), 2)
    for fold in (0, 1):
        responses[folds == fold] = supports(estimator, X[folds != fold], y[folds != fold], X[folds == fold])
    return responses


def corrected(correction, beta, ranges, X, y, responses, query, support):
    M = np.zeros((2, 2))
    for row, m, response in zip(X, y, responses, strict=True):
        distance = sum(((a - b) / r) ** 2 for a, b, r in zip(query, row, ranges, strict=True) if r > 0)
        M[m] += math.exp(-beta * distance) * rrc(response)
    if correction == "scm":
        return sum(rrc(support)[s] * (M[1, s] + 1e-6 * (s == 1)) / (M[:, s].sum() + 1e-6) for s in (0, 1))
    s = int(support > 0.5)
    if M.sum() < 1e-6 or M[:, s].sum() < 1e-6 * M.sum():
        return support
    joint = [np.mean(y == m) * M[m, s] for m in (0, 1)]
    if correction == "printed":
        joint = [joint[m] / M[m].sum() if M[m].sum() else 0 for m in (0, 1)]
    return joint[1] / sum(joint)


def binary(estimator, correction, beta, ranges, X, y, queries):
    base = supports(estimator, X, y, queries)
    if correction == "none":
        return base
    responses = out_of_fold(estimator, X, y)
    pairs = zip(queries, base, strict=True)
    return [corrected(correction, beta, ranges, X, y, responses, query, support) for query, support in pairs]


def scores(transformation, estimator, correction, beta, X, Y, queries):
    ranges, n_labels = np.ptp(X, axis=0), Y.shape[1]
    if transformation == "br":
        return np.array([binary(estimator, correction, beta, ranges, X, y, queries) for y in Y.T]).T
    votes = np.zeros((len(queries), n_labels))
    for i, j in combinations(range(n_labels), 2):
        rows = Y[:, i] != Y[:, j]
        if rows.any():
            for query, v in enumerate(
                binary(estimator, correction, beta, ranges, X[rows], Y[rows, i], queries)
            ):
                vote = 0.5 if abs(v - 0.5) < 1e-13 else float(v > 0.5)
                votes[query, i] += vote
                votes[query, j] += 1 - vote
    return votes / (n_labels - 1)


def f1(Y, predicted, objective):
    def of(truth, claims):
        total = int(truth.sum() + claims.sum())
        return Fraction(2 * int((truth * claims).sum()), total) if total else Fraction(1)

    if objective == "micro":
        return of(Y, predicted)
    pools = list(
        zip(Y, predicted, strict=True) if objective == "example" else zip(Y.T, predicted.T, strict=True)
    )
    return sum(of(*pool) for pool in pools) / len(pools)


def scut(label_scores, Y, objective):
    thresholds = np.where(Y.any(axis=0), 0.5, np.inf)
    while True:
        before = thresholds.copy()
        for label in np.flatnonzero(Y.any(axis=0)):
            values = sorted(set(label_scores[:, label]), reverse=True)
            cuts = [(high + low) / 2 for high, low in pairwise([1, *values, 0])]
            for cut in [np.inf if values[0] == 1 else cuts[0], *cuts[1:]]:
                trial = np.where(np.arange(len(thresholds)) == label, cut, thresholds)
                if f1(Y, label_scores >= trial, objective) > f1(Y, label_scores >= thresholds, objective):
                    thresholds = trial
        if (thresholds == before).all():
            return thresholds


def fit_and_score(transformation, estimator, correction, betas, threshold, X, Y, queries, seed):
    """The test scores, the thresholds and the chosen β."""
    order = np.random.default_rng(seed).permutation(len(Y))
    X, Y = X[order], Y[order]
    folds, best = deal([tuple(labels) for labels in Y], 3), None
    for beta in betas:
        pooled = np.empty(Y.shape)
        for fold in range(3):
            rest = folds != fold
            pooled[~rest] = scores(transformation, estimator, correction, beta, X[rest], Y[rest], X[~rest])
        pooled = np.array(
            [[float(f"{value:.12e}") for value in row] for row in pooled]
        )  # equal but for rounding
        thresholds = scut(pooled, Y, "micro") if threshold == "scut" else np.full(Y.shape[1], 0.5)
        value = f1(Y, pooled >= thresholds, "micro")
        if best is None or value > best[0]:
            best = value, thresholds, beta
    return scores(transformation, estimator, correction, best[2], X, Y, queries), *best[1:]
