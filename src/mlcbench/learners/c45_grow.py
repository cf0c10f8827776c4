"""Grow an unpruned C4.5 tree for two classes and numeric features, by the rules of WEKA's J48."""

import math
from typing import NamedTuple

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.learners.bins import (
    CLASS_BITS,
    CLASS_MASK,
    Bins,
    class_units,
    count_sparse,
    fill_histogram,
    histogram_room,
    information,
    size,
    unsigned,
)
from mlcbench.numerics import Array

SLACK = 1e-6  # WEKA's tolerance in comparisons; it decides ties, so trees depend on it
MIN_GAP = 1e-5  # values closer than this are not cut apart


class Nodes(NamedTuple):
    feature: Array  # -1 at a leaf
    threshold: Array  # values up to it go left
    left: Array  # the right child is the next node
    counts: Array  # packed class counts


@compiled()
def grow(bins: Bins, rows: Array, y: Array, min_leaf: int) -> tuple[Nodes, Array, Array, Array]:
    """The tree; the rows and their class units, grouped by node; and where each node's rows start."""
    n = len(rows)
    rows = rows.copy()
    units, total = class_units(y)
    nodes = Nodes(np.full(2 * n, -1), np.zeros(2 * n), np.zeros(2 * n, np.int64), np.zeros(2 * n, np.int64))
    first_row = np.zeros(2 * n, np.int64)
    nodes.counts[0], n_nodes = total, 1

    # A child's histogram is its parent's minus its sibling's, so only the smaller child is ever counted.
    # The larger overwrites the parent and waits, which keeps at most log2(n) histograms alive.
    room, part = 0, n
    while part:
        room += histogram_room(bins, part)
        part //= 2
    keys, counts = np.empty(room, np.uint32), np.empty(room, np.int64)
    root_end = fill_histogram(bins, rows, units, total, keys, counts)
    root_keys, root_header = keys[:root_end].copy(), np.zeros(len(bins.start), np.int64)
    header = 0
    while header < root_end:
        root_header[keys[header]] = header
        header += counts[header] + 1

    wanted = np.zeros(len(bins.start), np.int8)
    marks = np.zeros(0 if bins.is_dense else len(bins.xlogx), np.int64)
    candidates = np.empty((3, len(bins.start)))
    pending = [(0, 0, root_end)]
    while pending:
        node, begin, end = pending.pop()
        count = nodes.counts[node]
        if not _can_split(count, min_leaf):
            continue
        feature, cut = _best_split(bins, keys, counts, begin, end, count, min_leaf, candidates)
        if feature < 0:
            continue
        nodes.feature[node], nodes.left[node] = feature, n_nodes
        nodes.threshold[node] = _threshold(
            bins.values, root_keys, root_header[feature], keys[cut], keys[cut + 1]
        )
        low, high = first_row[node], first_row[node] + size(count)
        left_count = _partition(bins, rows[low:high], units[low:high], feature, keys[cut], marks)
        nodes.counts[n_nodes], nodes.counts[n_nodes + 1] = left_count, count - left_count
        first_row[n_nodes], first_row[n_nodes + 1] = low, low + size(left_count)
        small, large = (
            (n_nodes, n_nodes + 1) if 2 * size(left_count) <= high - low else (n_nodes + 1, n_nodes)
        )
        n_nodes += 2
        if _can_split(nodes.counts[small], min_leaf) or _can_split(nodes.counts[large], min_leaf):
            low, high = first_row[small], first_row[small] + size(nodes.counts[small])
            large_end, small_end = _divide(
                bins, keys, counts, begin, end, rows[low:high], units[low:high], nodes.counts[small], wanted
            )
            pending.append((large, begin, large_end))
            pending.append((small, end, small_end))
    grown = Nodes(
        nodes.feature[:n_nodes].copy(),
        nodes.threshold[:n_nodes].copy(),
        nodes.left[:n_nodes].copy(),
        nodes.counts[:n_nodes].copy(),
    )
    return grown, rows, units, first_row


@compiled()
def _can_split(count: int, min_leaf: int) -> bool:
    return size(count) >= 2 * min_leaf and count & CLASS_MASK > 0 and count >> CLASS_BITS > 0


@compiled(error_model="numpy")
def _best_split(
    bins: Bins, keys: Array, counts: Array, begin: int, end: int, total: int, min_leaf: int, candidates: Array
) -> tuple[int, int]:
    """The feature to split on, or -1, and the position of the last bin that goes left."""
    xlogx, values = bins.xlogx, bins.values
    n = size(total)
    min_side = min_leaf if n <= 20 * min_leaf else min((n + 19) // 20, 25)
    before, slack = information(xlogx, total), SLACK * n
    n_candidates, gain_sum = 0, 0.0
    header = begin
    while header < end:
        last = header + counts[header]
        to_beat, cut, n_left, n_cuts, left = before - slack, -1, 0, 0, 0
        for k in range(header + 1, last):
            left += counts[unsigned(k)]
            side = size(left)
            if side < min_side:
                continue
            if n - side < min_side:
                break
            if values[keys[unsigned(k)]] + MIN_GAP < values[keys[unsigned(k + 1)]]:
                n_cuts += 1
                after = information(xlogx, left) + information(xlogx, total - left)
                if after < to_beat:
                    to_beat, cut, n_left = after - slack, k, side
        if cut >= 0:
            gain = (before - (to_beat + slack) - xlogx[n_cuts] / n_cuts) / n  # with the MDL correction
            if gain >= SLACK:
                candidates[0, n_candidates] = gain
                candidates[1, n_candidates] = gain * n / (xlogx[n] - xlogx[n_left] - xlogx[n - n_left])
                candidates[2, n_candidates] = cut
                n_candidates += 1
                gain_sum += gain
        header = last + 1
    best_ratio, cut = 0.0, -1
    for k in range(n_candidates):
        if candidates[0, k] >= gain_sum / n_candidates - 1e-3 and candidates[1, k] > best_ratio + SLACK:
            best_ratio, cut = candidates[1, k], math.floor(candidates[2, k])
    if cut < 0:
        return -1, -1
    header = begin
    while header + counts[header] < cut:
        header += counts[header] + 1
    return np.int64(keys[header]), cut  # type: ignore[return-value]


@compiled()
def _threshold(values: Array, root_keys: Array, header: int, below: int, above: int) -> float:
    """The largest value in the whole training set that does not exceed the middle of the cut."""
    middle = (values[below] + values[above]) / 2
    k = header + 1
    while root_keys[k + 1] != above and values[root_keys[k + 1]] <= middle:
        k += 1
    return values[root_keys[k]]


@compiled()
def _partition(bins: Bins, rows: Array, units: Array, feature: int, last_left: int, marks: Array) -> int:
    """Move the rows that go left to the front, and return their packed count."""
    column_bins, column_rows = bins.column_bins, bins.column_rows
    offset, zero, begin, end = feature * (len(bins.xlogx) - 1), 0, 0, 0
    if not bins.is_dense:
        zero += bins.zero[feature]
        begin, end = bins.column_start[feature], bins.column_start[feature + 1]
    for entry in range(begin, end):
        marks[column_rows[entry]] = column_bins[entry] - zero
    n_left = left_count = 0
    for k in range(len(rows)):
        row, unit = rows[k], units[k]
        b = column_bins[unsigned(offset + row)] if bins.is_dense else zero + marks[unsigned(row)]
        goes_left = b <= last_left
        # Swapping every row spares a branch that no processor could predict.
        rows[k], units[k] = rows[unsigned(n_left)], units[unsigned(n_left)]
        rows[unsigned(n_left)], units[unsigned(n_left)] = row, unit
        n_left += goes_left
        left_count += unit * goes_left
    for entry in range(begin, end):
        marks[column_rows[entry]] = 0
    return left_count


@compiled()
def _divide(
    bins: Bins,
    keys: Array,
    counts: Array,
    begin: int,
    end: int,
    rows: Array,
    units: Array,
    total: int,
    wanted: Array,
) -> tuple[int, int]:
    """Write the histogram of `rows` after the parent's, and what remains over it. Returns both ends."""
    scratch, column_bins, n_rows = bins.scratch, bins.column_bins, len(bins.xlogx) - 1
    if not bins.is_dense:
        header = begin
        while header < end:
            wanted[keys[header]] = 1
            header += counts[header] + 1
        count_sparse(bins, rows, units, wanted)
    header, large_end, small_end = begin, begin, end
    while header < end:
        feature, last = keys[header], header + counts[header]
        if bins.is_dense:
            for k in range(len(rows)):
                scratch[column_bins[unsigned(feature * n_rows + rows[k])]] += units[k]
        else:
            scratch[bins.zero[feature]] += total
            wanted[feature] = 0
        large, small = large_end + 1, small_end + 1
        for k in range(header + 1, last + 1):
            b = keys[unsigned(k)]
            taken = scratch[b]
            remaining = counts[unsigned(k)] - taken
            scratch[b] = 0
            keys[unsigned(small)], counts[unsigned(small)] = b, taken
            keys[unsigned(large)], counts[unsigned(large)] = b, remaining
            small += taken != 0
            large += remaining != 0
        if large - large_end > 2:
            keys[large_end], counts[large_end] = feature, large - large_end - 1
            large_end = large
        if small - small_end > 2:
            keys[small_end], counts[small_end] = feature, small - small_end - 1
            small_end = small
        header = last + 1
    return large_end, small_end
