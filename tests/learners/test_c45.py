"""C4.5 against J48's rules written out plainly, for any number of classes and with nominal features."""

from dataclasses import dataclass
from math import log2, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import ndtri, xlogy

from mlcbench import C45Classifier
from mlcbench.learners.c45 import C45
from mlcbench.learners.table import Table

Z = ndtri(0.75)


@dataclass
class Node:
    rows: np.ndarray
    split: tuple | None = None
    children: tuple = ()


class PlainJ48:
    def __init__(self, X, y, nominal):
        self.X, self.y, self.nominal, self.n_classes = X, y, nominal, y.max() + 1
        self.root = self.grow(np.arange(len(y)))
        self.collapse(self.root)
        self.prune(self.root)

    def counts(self, rows):
        return np.bincount(self.y[rows], minlength=self.n_classes)

    def errors(self, rows):
        return len(rows) - self.counts(rows).max()

    @staticmethod
    def entropy(counts):
        return (xlogy(sum(counts), sum(counts)) - xlogy(counts, counts).sum()) / np.log(2) / sum(counts)

    def candidate(self, rows, feature):
        """The gain, the gain ratio and the middle of the feature's best cut."""
        x, n, is_nominal = self.X[rows, feature], len(rows), self.nominal[feature]
        least = 2 if is_nominal else np.clip(0.1 * n / self.n_classes, 2, 25)
        values, total = np.unique(x), self.counts(rows)
        cuts = [
            c for c in (values[1:] + values[:-1]) / 2 if min((x < c).sum(), (x > c).sum()) >= least - 1e-6
        ]
        best = (-1 if is_nominal else 0, None, None)
        for cut in cuts:
            sides = self.counts(rows[x < cut]), self.counts(rows[x > cut])
            gain = self.entropy(total) - sum(side.sum() / n * self.entropy(side) for side in sides)
            if gain > best[0] + 1e-6:
                best = gain, self.entropy(np.sum(sides, axis=1)), cut
        if best[2] is None or ((gain := best[0] - log2(len(cuts)) / n) < 1e-6 and not is_nominal):
            return None
        return gain, gain / best[1], best[2]

    def grow(self, rows):
        found = {f: c for f in range(self.X.shape[1]) if self.errors(rows) and (c := self.candidate(rows, f))}
        best, split = 0, None
        for feature, (gain, ratio, middle) in found.items():
            if gain >= np.mean([c[0] for c in found.values()]) - 1e-3 and ratio > best + 1e-6:
                column = self.X[:, feature]
                best, split = ratio, (feature, column[column <= middle].max())
        return Node(rows, split, tuple(map(self.grow, self.divide(rows, split))) if split else ())

    def divide(self, rows, split):
        left = self.X[rows, split[0]] <= split[1]
        return rows[left], rows[~left]

    def sent(self, node, rows):
        """A copy of the subtree that holds these rows."""
        parts = self.divide(rows, node.split) if node.children else ()
        return Node(rows, node.split, tuple(map(self.sent, node.children, parts)))

    def over_leaves(self, measure, node):
        return (
            sum(self.over_leaves(measure, c) for c in node.children) if node.children else measure(node.rows)
        )

    def collapse(self, node):
        if self.over_leaves(self.errors, node) >= self.errors(node.rows):
            node.children = ()
        for child in node.children:
            self.collapse(child)

    def estimate(self, rows):
        n, f = len(rows), (self.errors(rows) + 0.5) / len(rows)
        if self.errors(rows) == 0:
            return n * (1 - 0.25 ** (1 / n))
        return n * (f + Z**2 / (2 * n) + Z * sqrt(f * (1 - f) / n + Z**2 / (4 * n**2))) / (1 + Z**2 / n)

    def prune(self, node):
        if not node.children:
            return
        for child in node.children:
            self.prune(child)
        raised = self.sent(max(node.children[::-1], key=lambda child: len(child.rows)), node.rows)
        as_tree, if_raised = (self.over_leaves(self.estimate, top) for top in (node, raised))
        if self.estimate(node.rows) <= min(as_tree, if_raised) + 0.1 + 1e-6:
            node.children = ()
        elif if_raised <= as_tree + 0.1 + 1e-6:
            node.split, node.children = raised.split, raised.children
            self.prune(node)

    def shares(self, x):
        node = self.root
        while node.children:
            node = node.children[int(x[node.split[0]] > node.split[1])]
        return self.counts(node.rows) / len(node.rows)


@st.composite
def problems(draw):
    """Signed numeric features with many zeros, 0/1 ones of which some are nominal, and noisy classes."""
    rng = np.random.default_rng(draw(st.integers(0, 2**20)))
    n, n_classes = draw(st.sampled_from([12, 60, 150])), draw(st.sampled_from([2, 3, 5, 20]))
    numeric = rng.integers(-4, 5, (n, 3)) * (rng.random((n, 3)) < 0.6)
    X = rng.permutation(np.hstack([numeric, rng.random((n, 5)) < [0.05, 0.1, 0.3, 0.5, 0.9]]), axis=1)
    y = (X @ rng.normal(size=(8, n_classes)) + 2 * rng.normal(size=(n, n_classes))).argmax(axis=1)
    y[:2] = 0, 1
    nominal = np.isin(X, [0, 1]).all(axis=0) & (rng.random(8) < 0.7)
    return X.astype(float), np.unique(y, return_inverse=True)[1], nominal


@settings(max_examples=60)
@given(problems())
def test_the_trees_follow_the_rules_of_j48(problem):
    X, y, nominal = problem
    plain = PlainJ48(X, y, nominal)
    for form in (np.asarray, sparse.csr_array):
        shares = C45Classifier(nominal=nominal).fit(form(X), y).predict_proba(form(X))
        np.testing.assert_allclose(shares, [plain.shares(x) for x in X], atol=1e-12)


@given(problems(), st.sampled_from([np.asarray, sparse.csr_array]))
def test_a_bootstrap_sample_of_a_table_is_fitted_as_its_copy(problem, form):
    X, y, nominal = problem
    rows = np.random.default_rng(0).integers(len(y), size=len(y))
    classes, y = np.unique(y[rows], return_inverse=True)
    if len(classes) > 2:
        table = Table(form(X), nominal)
        shares = C45().fit_many(table, rows, y, len(classes)).shares(table, np.arange(len(X)))
        np.testing.assert_array_equal(shares, C45Classifier(nominal=nominal).fit(X[rows], y).predict_proba(X))


@pytest.mark.parametrize(("nominal", "support"), [(None, 0.015), ([0], 1), ([True], 1)])
def test_a_rare_value_is_split_off_only_if_it_is_nominal(nominal, support):
    y = np.arange(200) < 3
    assert C45Classifier(nominal=nominal).fit(y[:, None], y).predict_proba([[1]])[0, 1] == support
