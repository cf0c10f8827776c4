"""Naive Bayes with Gaussian kernel densities, by the rule of WEKA 3.6, with every kernel summed.

A nominal feature has counts with Laplace's correction instead.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from mlcbench.compiling import compiled
from mlcbench.learners.bins import CLASS_BITS, CLASS_MASK, Bins, class_units, fill_histogram, histogram_room
from mlcbench.learners.kernel_density import density, expand
from mlcbench.learners.protocol import Learner
from mlcbench.learners.table import Table
from mlcbench.numerics import Array, blocks

FEATURE_BLOCK = 256  # wide sparse data is made dense this many features at a time, to predict
FLOOR = 1e-75  # the least likelihood of one feature


class Kernels(NamedTuple):
    """One class's kernels, feature after feature."""

    start: Array
    centres: Array  # ascending, in bandwidths
    weights: Array  # summing to 1 for each feature
    bandwidth: Array
    half_width: Array  # half the feature's precision, in bandwidths


class Counted(NamedTuple):
    """The nominal features."""

    features: Array
    levels: Array  # (2, features): their values in the training table, equal if it has only one
    evidence: Array  # (features, 2): the log of the likelihood ratio for the lower value, and for the other


@dataclass(frozen=True)
class NaiveBayesModel:
    prior_log_odds: float
    nominal: Counted
    features: Array  # the numeric ones that vary; a constant one is no evidence for either class
    negative: Kernels
    positive: Kernels

    def predict_score(self, table: Table, rows: Array) -> Array:
        log_odds = np.full(len(rows), self.prior_log_odds)
        for block in blocks(len(self.features), FEATURE_BLOCK):
            columns = table.columns(self.features[block])
            _add_evidence(self.negative, self.positive, block.start, columns, rows, log_odds)
        features, levels, evidence = self.nominal
        for block, is_other in _nominal_values(table, rows, features, levels):
            log_odds += np.where(is_other, evidence[block, 1:], evidence[block, :1]).sum(axis=0)
        return expit(log_odds)


@dataclass(frozen=True)
class NaiveBayes(Learner):
    def fit(self, table: Table, rows: Array, y: Array) -> NaiveBayesModel:
        n_positive = np.count_nonzero(y)
        prior_log_odds = math.log((n_positive + 1) / (len(y) - n_positive + 1))
        return NaiveBayesModel(prior_log_odds, _count(table, rows, y), *_fit(table.bins, rows, y))


def _nominal_values(
    table: Table, rows: Array, features: Array, levels: Array
) -> Iterator[tuple[slice, Array]]:
    """Block by block, (features, rows): whether the value is another than the lower one."""
    for block in blocks(len(features), FEATURE_BLOCK):
        low, high = levels[:, block, None]
        yield block, np.abs(table.columns(features[block])[:, rows] - low) > (high - low) / 2


def _count(table: Table, rows: Array, y: Array) -> Counted:
    (features,) = (table.levels[0] == table.levels[0]).nonzero()
    levels, evidence = table.levels[:, features], np.empty((len(features), 2))
    for block, is_other in _nominal_values(table, rows, features, levels):
        by_class = np.eye(2)[y]
        sizes, other = by_class.sum(axis=0), is_other @ by_class
        likelihood = (np.stack([sizes - other, other], axis=1) + 1) / (sizes + 2)
        evidence[block] = np.log(likelihood[..., 1] / likelihood[..., 0])
    return Counted(features, levels, evidence)


@compiled()
def _fit(bins: Bins, rows: Array, y: Array) -> tuple[Array, Kernels, Kernels]:
    units, total = class_units(y)
    room = histogram_room(bins, len(rows))
    keys, counts = np.empty(room, np.uint32), np.empty(room, np.int64)
    end = fill_histogram(bins, rows, units, total, keys, counts)
    headers, features = np.empty(len(bins.start), np.int64), np.empty(len(bins.start), np.int64)
    header = d = 0
    while header < end:
        headers[d], features[d] = header, keys[header]
        header, d = header + counts[header] + 1, d + np.isnan(bins.middle[keys[header]])
    negative = _kernels(bins.values, keys, counts, headers[:d], total, 0)
    return features[:d].copy(), negative, _kernels(bins.values, keys, counts, headers[:d], total, 1)


@compiled()
def _kernels(values: Array, keys: Array, counts: Array, headers: Array, total: int, m: int) -> Kernels:
    """The kernels of class m: its values, rounded to the mean gap between the distinct values of both."""
    d, n = len(headers), (total >> (CLASS_BITS * m)) & CLASS_MASK
    start, bandwidth, half_width = np.zeros(d + 1, np.int64), np.empty(d), np.empty(d)
    centres, weights = np.empty(len(keys)), np.empty(len(keys))
    end = 0
    for f, header in enumerate(headers):
        first, last = header + 1, header + counts[header]
        gaps = 0.0
        for k in range(first, last):
            gaps += values[keys[k + 1]] - values[keys[k]]
        precision = max(gaps / (last - first), 1e-6)
        for k in range(first, last + 1):
            count = (counts[k] >> (CLASS_BITS * m)) & CLASS_MASK
            if count:
                centre = np.rint(values[keys[k]] / precision) * precision
                if end == start[f] or centre != centres[end - 1]:
                    centres[end], weights[end] = centre, 0.0
                    end += 1
                weights[end - 1] += count
        start[f + 1] = end
        bandwidth[f] = max((centres[end - 1] - centres[start[f]]) / math.sqrt(n), precision / 6)
        half_width[f] = precision / bandwidth[f] / 2
        for k in range(start[f], end):
            centres[k] /= bandwidth[f]
            weights[k] /= n
    return Kernels(start, centres[:end].copy(), weights[:end].copy(), bandwidth, half_width)


@compiled()
def _likelihoods(kernels: Kernels, f: int, values: Array) -> Array:
    begin, end = kernels.start[f], kernels.start[f + 1]
    centres, weights, half_width = (
        kernels.centres[begin:end],
        kernels.weights[begin:end],
        kernels.half_width[f],
    )
    series = expand(centres, weights, half_width)
    return density(centres, weights, half_width, series, values / kernels.bandwidth[f])


@compiled()
def _add_evidence(
    negative: Kernels, positive: Kernels, first: int, columns: Array, rows: Array, log_odds: Array
) -> None:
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
            _likelihoods(positive, first + f, values[:count]),
            _likelihoods(negative, first + f, values[:count]),
        )
        for k in range(count):
            evidence[k] = math.log(max(evidence[k], FLOOR) / max(against[k], FLOOR))
        for k in range(len(rows)):
            log_odds[k] += evidence[which[k]]
