"""C4.5 as WEKA's J48 has it: collapse, pessimistic pruning with subtree raising, and prediction."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from mlcbench.compiling import compiled
from mlcbench.errors import check_number
from mlcbench.learners.bins import unsigned
from mlcbench.learners.c45_grow import Nodes, grow, majority
from mlcbench.learners.c45_split import SLACK
from mlcbench.learners.protocol import Learner
from mlcbench.learners.table import Rows, Table
from mlcbench.numerics import Array, Matrix

ABREAST = 16  # dense rows that go down a tree together, so that their waits for memory overlap


@dataclass(frozen=True)
class Tree:
    nodes: Nodes

    def predict_score(self, table: Table, rows: Array) -> Array:
        return _leaf_shares(self.nodes, table.shared_rows, rows)


@dataclass(frozen=True)
class ClassTree:
    nodes: Nodes
    counts: Matrix  # (nodes, classes), sparse: the training rows in each leaf

    def shares(self, table: Table, rows: Array) -> Array:
        leaves = _leaves(self.nodes, table, rows)
        return self.counts[leaves].toarray() / self.nodes.size[leaves, None]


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

    def _build(self, table: Table, rows: Array, y: Array, n_classes: int) -> Nodes:
        nodes, rows, y, first_row = grow(table.bins, rows, y.astype(np.int64), n_classes, self.min_leaf)
        _prune(nodes, table.shared_rows, rows, y, first_row, n_classes, self.confidence, self._z)
        return nodes

    def fit(self, table: Table, rows: Array, y: Array) -> Tree:
        return Tree(self._build(table, rows, y, 2))

    def fit_many(self, table: Table, rows: Array, y: Array, n_classes: int) -> ClassTree:
        nodes = self._build(table, rows, y, n_classes)
        entries = np.ones(len(y)), (_leaves(nodes, table, rows), y)
        return ClassTree(nodes, sparse.csr_array(entries, (len(nodes.size), n_classes)))


def _leaves(nodes: Nodes, table: Table, rows: Array) -> Array:
    return _find_leaves(nodes, 0, table.shared_rows, rows, np.zeros(table.shared_rows.n_features))


@compiled()
def _find_leaves(nodes: Nodes, top: int, data: Rows, rows: Array, buffer: Array) -> Array:
    """The leaf below `top` that each row reaches. `buffer` holds a zero per feature."""
    feature, threshold, left = nodes.feature, nodes.threshold, nodes.left
    values, features, start = data.values, data.features, data.start
    leaves = np.full(len(rows), top)
    if feature[top] < 0:
        return leaves
    if data.is_dense:
        for begin in range(0, len(rows), ABREAST):
            is_moving = True
            while is_moving:
                is_moving = False
                for k in range(begin, min(begin + ABREAST, len(rows))):
                    node = unsigned(leaves[unsigned(k)])
                    f = feature[node]
                    value = values[unsigned(rows[unsigned(k)] * data.n_features + max(f, 0))]
                    leaves[unsigned(k)] = left[node] + (value > threshold[node]) if f >= 0 else np.int64(node)
                    is_moving |= f >= 0
        return leaves
    for k, row in enumerate(rows):
        for entry in range(start[row], start[row + 1]):
            buffer[features[unsigned(entry)]] = values[unsigned(entry)]
        node = unsigned(top)
        while feature[node] >= 0:
            node = unsigned(left[node] + (buffer[unsigned(feature[node])] > threshold[node]))
        for entry in range(start[row], start[row + 1]):
            buffer[features[unsigned(entry)]] = 0.0
        leaves[k] = node
    return leaves


@compiled()
def _leaf_shares(nodes: Nodes, data: Rows, rows: Array) -> Array:
    shares = np.empty(len(rows))
    for k, leaf in enumerate(_find_leaves(nodes, 0, data, rows, np.zeros(data.n_features))):
        n, errors = nodes.size[leaf], nodes.errors[leaf]
        shares[k] = (n - errors if nodes.major[leaf] else errors) / n
    return shares


@compiled()
def _pessimistic_errors(n: int, errors: int, confidence: float, z: float) -> float:
    if errors == 0:
        return n * (1 - confidence ** (1 / n))
    f = (errors + 0.5) / n
    return n * (f + z * z / (2 * n) + z * math.sqrt(f * (1 - f) / n + z * z / (4 * n * n))) / (1 + z * z / n)


@compiled()
def _collapse(nodes: Nodes) -> Array:
    """Make a leaf of each subtree that mends no training error. Returns each node's parent."""
    errors, parent = nodes.errors.copy(), np.zeros(len(nodes.feature), np.int64)
    for node in range(len(errors) - 1, -1, -1):  # children come after their parents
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
    members = np.empty(nodes.size[top], np.int64)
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
    nodes: Nodes,
    data: Rows,
    rows: Array,
    y: Array,
    first_row: Array,
    n_classes: int,
    confidence: float,
    z: float,
) -> None:
    """Prune in place, children first.

    The larger child already counts its own rows, so raising it is judged by sending down only the smaller
    child's; after a raise, only the nodes that those rows pass need pruning again. A node's classes are
    counted anew only when its majority class holds under half of its rows, so no node keeps a count of each.
    """
    feature, left, size, major, errors = nodes.feature, nodes.left, nodes.size, nodes.major, nodes.errors
    parent = _collapse(nodes)
    n_nodes = len(feature)
    head, following = np.full(n_nodes, -1), np.full(len(rows), -1)
    for node in range(n_nodes - 1, -1, -1):  # a collapsed node links its rows over those of its old leaves
        if feature[node] < 0:
            head[node] = first_row[node]
            for member in range(first_row[node], first_row[node] + size[node] - 1):
                following[member] = member + 1
    estimate, tally = np.zeros(n_nodes), np.zeros(n_classes, np.int64)
    added_head, added_following, classes = np.full(n_nodes, -1), np.empty_like(following), np.empty_like(y)
    stale, stack, buffer = np.ones(n_nodes, np.bool_), np.empty(n_nodes, np.int64), np.zeros(data.n_features)
    has_grown = np.zeros(n_nodes, np.bool_)

    node = 0
    while stale[0]:
        if feature[node] >= 0 and (stale[left[node]] or stale[left[node] + 1]):
            node = left[node] + (not stale[left[node]])
            continue
        if has_grown[node] and 2 * errors[node] > size[node]:
            major[node], errors[node] = majority(y[_members(nodes, node, head, following, stack)], tally)
        estimate[node] = _pessimistic_errors(size[node], errors[node], confidence, z)
        if feature[node] >= 0:
            small = left[node] + (size[left[node]] > size[left[node] + 1])
            large = 2 * left[node] + 1 - small
            members = _members(nodes, small, head, following, stack)
            leaves = _find_leaves(nodes, large, data, rows[members], buffer)
            as_tree, if_raised = estimate[small] + estimate[large], estimate[large]
            for k, leaf in enumerate(leaves):
                added_following[members[k]], added_head[leaf] = added_head[leaf], members[k]
            for leaf in leaves:
                if added_head[leaf] < 0:
                    continue
                n_added = _list_classes(y, added_head[leaf], added_following, classes, 0)
                added_head[leaf], n, wrong = -1, size[leaf] + n_added, errors[leaf]
                for k in range(n_added):
                    wrong += classes[k] != major[leaf]
                if 2 * wrong > n:
                    _list_classes(y, head[leaf], following, classes, n_added)
                    wrong = majority(classes[:n], tally)[1]
                if_raised += _pessimistic_errors(n, wrong, confidence, z) - estimate[leaf]
            if estimate[node] < min(as_tree, if_raised) + 0.1 + SLACK:
                for member in _members(nodes, node, head, following, stack):
                    following[member], head[node] = head[node], member
                feature[node] = -1
            elif if_raised < as_tree + 0.1 + SLACK:
                for k, below in enumerate(leaves):
                    following[members[k]], head[below] = head[below], members[k]
                    while below != node:
                        size[below] += 1
                        errors[below] += y[members[k]] != major[below]
                        stale[below] = has_grown[below] = True
                        below = parent[below]
                feature[node], left[node] = feature[large], left[large]
                nodes.threshold[node] = nodes.threshold[large]
                parent[left[node]] = parent[left[node] + 1] = node
                continue
            else:
                estimate[node] = as_tree
        stale[node] = has_grown[node] = False
        node = parent[node]


@compiled(inline="always")
def _list_classes(y: Array, member: int, following: Array, classes: Array, end: int) -> int:
    """Write the classes of a linked list of rows from `end` on, and return the new end."""
    while member >= 0:
        classes[end], end, member = y[member], end + 1, following[member]
    return end
