"""Naive Bayes with Gaussian kernel densities, by the rule of WEKA 3.6, with every kernel summed."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.special import expit

from mlcbench.learners.kernel_density import density, expand
from mlcbench.learners.protocol import Learner
from mlcbench.learners.table import Table
from mlcbench.numerics import Array, blocks

FEATURE_BLOCK = 256  # wide sparse data is made dense this many features at a time
FLOOR = 1e-75  # the least likelihood of one feature


class Kernels(NamedTuple):
    """One class's kernels, feature after feature."""

    start: Array
    centres: Array  # ascending, in bandwidths
    weights: Array  # summing to 1 for each feature
    bandwidth: Array
    half_width: Array  # half the feature's precision, in bandwidths


@dataclass(frozen=True)
class NaiveBayesModel:
    prior_log_odds: float
    parts: list[tuple[Array, Kernels, Kernels]]

    def support(self, table: Table, rows: Array) -> Array:
        log_odds = np.full(len(rows), self.prior_log_odds)
        for features, negative, positive in self.parts:
            _add_evidence(negative, positive, table.columns(features), rows, log_odds)
        return expit(log_odds)


@dataclass(frozen=True)
class NaiveBayes(Learner):
    def fit(self, table: Table, rows: Array, y: Array) -> NaiveBayesModel:
        by_class = rows[y == 0], rows[y == 1]
        parts = []
        for block in blocks(table.n_features, FEATURE_BLOCK):
            features = np.arange(block.start, block.stop)
            columns = table.columns(features)
            negative, positive = (np.sort(columns.take(members, axis=1)) for members in by_class)
            precision = _precision(negative, positive)
            parts.append((features, _kernels(negative, precision), _kernels(positive, precision)))
        return NaiveBayesModel(math.log((len(by_class[1]) + 1) / (len(by_class[0]) + 1)), parts)


@njit(cache=True)
def _precision(first: Array, second: Array) -> Array:
    """The mean gap between each feature's distinct values, from the sorted values of the two classes."""
    precision = np.full(len(first), 0.01)
    for f in range(len(first)):
        i = j = n_gaps = 0
        previous, gaps = min(first[f, 0], second[f, 0]), 0.0
        while i < first.shape[1] or j < second.shape[1]:
            if j == second.shape[1] or (i < first.shape[1] and first[f, i] <= second[f, j]):
                value, i = first[f, i], i + 1
            else:
                value, j = second[f, j], j + 1
            if value != previous:
                gaps, n_gaps, previous = gaps + (value - previous), n_gaps + 1, value
        if n_gaps:
            precision[f] = max(gaps / n_gaps, 1e-6)
    return precision


@njit(cache=True)
def _kernels(values: Array, precision: Array) -> Kernels:
    d, n = values.shape
    start, bandwidth = np.zeros(d + 1, np.int64), np.empty(d)
    centres, weights = np.empty(d * n), np.empty(d * n)
    end = 0
    for f in range(d):
        for k in range(n):
            if k == 0 or values[f, k] != values[f, k - 1]:
                centre = np.rint(values[f, k] / precision[f]) * precision[f]
                if k == 0 or centre != centres[end - 1]:
                    centres[end], weights[end] = centre, 0.0
                    end += 1
            weights[end - 1] += 1
        start[f + 1] = end
        bandwidth[f] = max((centres[end - 1] - centres[start[f]]) / math.sqrt(n), precision[f] / 6)
        for k in range(start[f], end):
            centres[k] /= bandwidth[f]
            weights[k] /= n
    return Kernels(start, centres[:end].copy(), weights[:end].copy(), bandwidth, precision / bandwidth / 2)


@njit(cache=True)
def _likelihoods(kernels: Kernels, f: int, values: Array) -> Array:
    begin, end = kernels.start[f], kernels.start[f + 1]
    centres, weights, half_width = (
        kernels.centres[begin:end],
        kernels.weights[begin:end],
        kernels.half_width[f],
    )
    series = expand(centres, weights, half_width)
    return density(centres, weights, half_width, series, values / kernels.bandwidth[f])


@njit(cache=True)
def _add_evidence(negative: Kernels, positive: Kernels, columns: Array, rows: Array, log_odds: Array) -> None:
    values, which = np.empty(len(rows)), np.empty(len(rows), np.int64)
    for f in range(len(columns)):
        # A value equal to one of the first two is not evaluated again: that covers 0/1 features.
        count = 0
        for k, row in enumerate(rows):
            value = columns[f, row]
            if count > 0 and value == values[0]:
                which[k] = 0
            elif count > 1 and value == values[1]:
                which[k] = 1
            else:
                values[count], which[k] = value, count
                count += 1
        evidence, against = (
            _likelihoods(positive, f, values[:count]),
            _likelihoods(negative, f, values[:count]),
        )
        for k in range(count):
            evidence[k] = math.log(max(evidence[k], FLOOR) / max(against[k], FLOOR))
        for k in range(len(rows)):
            log_odds[k] += evidence[which[k]]
