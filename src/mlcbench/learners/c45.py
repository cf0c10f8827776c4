"""C4.5 as WEKA's J48 has it: collapse, pessimistic pruning with subtree raising, and prediction."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from mlcbench.compiling import compiled
from mlcbench.errors import check_number
from mlcbench.learners.bins import CLASS_BITS, CLASS_MASK, size, unsigned
from mlcbench.learners.c45_grow import SLACK, Nodes, grow
from mlcbench.learners.protocol import Learner
from mlcbench.learners.table import Rows, Table
from mlcbench.numerics import Array


@dataclass(frozen=True)
class Tree:
    nodes: Nodes

    def support(self, table: Table, rows: Array) -> Array:
        return _leaf_shares(self.nodes, table.by_row, rows)


@dataclass(frozen=True)
class C45(Learner):
    confidence: float = 0.25
    min_leaf: int = 2

    def __post_init__(self) -> None:
        check_number("confidence", self.confidence, 0, 0.5, open_low=True)
        check_number("min_leaf", self.min_leaf, 1, whole=True)

    @cached_property
    def _z(self) -> float:
        return float(ndtri(1 - self.confidence))

    def fit(self, table: Table, rows: Array, y: Array) -> Tree:
        nodes, rows, units, first_row = grow(table.bins, rows, y, self.min_leaf)
        _prune(nodes, table.by_row, rows, units, first_row, self.confidence, self._z)
        return Tree(nodes)


@compiled()
def _find_leaves(nodes: Nodes, top: int, data: Rows, rows: Array, buffer: Array) -> Array:
    """The leaf below `top` that each row reaches. `buffer` holds a zero per feature."""
    feature, threshold, left = nodes.feature, nodes.threshold, nodes.left
    stored, features, start = data.values, data.features, data.start
    values = stored if data.is_dense else buffer
    leaves = np.empty(len(rows), np.int64)
    for k, row in enumerate(rows):
        offset, begin, end = row * data.n_features, 0, 0
        if not data.is_dense:
            offset, begin, end = 0, start[row], start[row + 1]
        if feature[top] < 0:
            end = begin
        for entry in range(begin, end):
            buffer[features[unsigned(entry)]] = stored[unsigned(entry)]
        node = unsigned(top)
        while feature[node] >= 0:
            node = unsigned(left[node] + (values[unsigned(offset + feature[node])] > threshold[node]))
        for entry in range(begin, end):
            buffer[features[unsigned(entry)]] = 0.0
        leaves[k] = node
    return leaves


@compiled()
def _leaf_shares(nodes: Nodes, data: Rows, rows: Array) -> Array:
    shares = np.empty(len(rows))
    for k, leaf in enumerate(_find_leaves(nodes, 0, data, rows, np.zeros(data.n_features))):
        shares[k] = (nodes.counts[leaf] >> CLASS_BITS) / size(nodes.counts[leaf])
    return shares


@compiled()
def _errors(count: int) -> int:
    return min(count & CLASS_MASK, count >> CLASS_BITS)


@compiled()
def _pessimistic_errors(count: int, confidence: float, z: float) -> float:
    n = size(count)
    if _errors(count) == 0:
        return n * (1 - confidence ** (1 / n))
    f = (_errors(count) + 0.5) / n
    return n * (f + z * z / (2 * n) + z * math.sqrt(f * (1 - f) / n + z * z / (4 * n * n))) / (1 + z * z / n)


@compiled()
def _collapse(nodes: Nodes) -> Array:
    """Make a leaf of each subtree that mends no training error. Returns each node's parent."""
    n_nodes = len(nodes.feature)
    errors, parent = np.empty(n_nodes, np.int64), np.zeros(n_nodes, np.int64)
    for node in range(n_nodes - 1, -1, -1):  # children come after their parents
        errors[node] = _errors(nodes.counts[node])
        if nodes.feature[node] >= 0:
            left = nodes.left[node]
            parent[left] = parent[left + 1] = node
            if errors[left] + errors[left + 1] >= errors[node]:
                nodes.feature[node] = -1
            errors[node] = errors[left] + errors[left + 1]
    return parent


@compiled()
def _members(nodes: Nodes, top: int, head: Array, following: Array, stack: Array) -> Array:
    """The training rows below `top`, as positions. Each leaf keeps its own in a linked list."""
    members = np.empty(size(nodes.counts[top]), np.int64)
    stack[0], depth, found = top, 1, 0
    while depth:
        depth -= 1
        node = stack[depth]
        if nodes.feature[node] >= 0:
            stack[depth], stack[depth + 1] = nodes.left[node], nodes.left[node] + 1
            depth += 2
            continue
        member = head[node]
        while member >= 0:
            members[found], found, member = member, found + 1, following[member]
    return members


@compiled()
def _prune(
    nodes: Nodes, data: Rows, rows: Array, units: Array, first_row: Array, confidence: float, z: float
) -> None:
    """Prune in place, children first.

    The larger child already counts its own rows, so raising it is judged by sending down only the smaller
    child's; after a raise, only the nodes that those rows pass need pruning again.
    """
    feature, left, count = nodes.feature, nodes.left, nodes.counts
    parent = _collapse(nodes)
    n_nodes = len(feature)
    head, following = np.full(n_nodes, -1), np.full(len(rows), -1)
    for node in range(n_nodes):
        if feature[node] < 0:
            head[node] = first_row[node]
    for node in range(n_nodes - 1, -1, -1):  # a collapsed node links its rows over those of its old leaves
        if feature[node] < 0:
            last = first_row[node] + size(count[node]) - 1
            for member in range(first_row[node], last):
                following[member] = member + 1
    estimate, added = np.zeros(n_nodes), np.zeros(n_nodes, np.int64)
    stale, stack, buffer = np.ones(n_nodes, np.bool_), np.empty(n_nodes, np.int64), np.zeros(data.n_features)

    node = 0
    while stale[0]:
        if feature[node] >= 0 and (stale[left[node]] or stale[left[node] + 1]):
            node = left[node] + (not stale[left[node]])
            continue
        estimate[node] = _pessimistic_errors(count[node], confidence, z)
        if feature[node] >= 0:
            small = left[node] + (size(count[left[node]]) > size(count[left[node] + 1]))
            large = 2 * left[node] + 1 - small
            members = _members(nodes, small, head, following, stack)
            leaves = _find_leaves(nodes, large, data, rows[members], buffer)
            as_tree, if_raised = estimate[small] + estimate[large], estimate[large]
            for k, leaf in enumerate(leaves):
                added[leaf] += units[members[k]]
            for leaf in leaves:
                if added[leaf]:
                    if_raised += (
                        _pessimistic_errors(count[leaf] + added[leaf], confidence, z) - estimate[leaf]
                    )
                    added[leaf] = 0
            if estimate[node] < min(as_tree, if_raised) + 0.1 + SLACK:
                for member in _members(nodes, node, head, following, stack):
                    following[member], head[node] = head[node], member
                feature[node] = -1
            elif if_raised < as_tree + 0.1 + SLACK:
                for k, below in enumerate(leaves):
                    following[members[k]], head[below] = head[below], members[k]
                    while below != node:
                        count[below] += units[members[k]]
                        stale[below] = True
                        below = parent[below]
                feature[node], left[node] = feature[large], left[large]
                nodes.threshold[node] = nodes.threshold[large]
                parent[left[node]] = parent[left[node] + 1] = node
                continue
            else:
                estimate[node] = as_tree
        stale[node] = False
        node = parent[node]
