"""Correlation-based feature selection (Hall, 1999), as WEKA's CfsSubsetEval with BestFirst."""

import math
from typing import NamedTuple

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.learners.bins import (
    CLASS_BITS,
    CLASS_MASK,
    Bins,
    class_units,
    fill_histogram,
    histogram_room,
    information,
    size,
    unsigned,
)
from mlcbench.learners.table import Table
from mlcbench.numerics import Array, popcount

PATIENCE = 5  # expansions without a better subset before the search stops; also the length of its queue


class Discretised(NamedTuple):
    """Each feature's intervals as sets of rows, one bit a row, but for one interval that the rest imply."""

    n_rows: int
    start: Array  # each feature's first set; a feature with a single interval has none
    sets: Array
    sizes: Array
    information: Array  # each feature's entropy, times the number of rows
    relevance: Array  # each feature's correlation with the class
    xlogx: Array


def select_features(table: Table, rows: Array, y: Array) -> Array:
    """The selected columns, ascending. If no feature is informative, that is the first alone."""
    return np.flatnonzero(_search(_discretise(table.bins, rows, y)))


@compiled()
def _n_classes(count: int) -> int:
    return (count & CLASS_MASK > 0) + (count >> CLASS_BITS > 0)


@compiled(error_model="numpy")
def _mdl_cut(xlogx: Array, counts: Array, begin: int, end: int) -> int:
    """The first bin above the Fayyad-Irani cut of these bins, or -1 if it does not pay for itself."""
    total = 0
    for k in range(begin, end):
        total += counts[k]
    before, n = information(xlogx, total), size(total)
    best, cut, below, left = before - 1e-9, -1, 0, 0
    for k in range(begin, end - 1):
        left += counts[unsigned(k)]
        after = information(xlogx, left) + information(xlogx, total - left)
        if after < best:
            best, cut, below = after - 1e-9, k + 1, left  # the first wins a tie, whatever the rounding
    if cut < 0:
        return -1
    cost = xlogx[end - begin - 1] / (end - begin - 1) + math.log2(3**2 - 2) - 2 * before / n
    for side in (below, total - below):
        cost += _n_classes(side) * information(xlogx, side) / size(side)
    return cut if before - best > cost else -1


@compiled()
def _nominal_cut(values: Array, keys: Array, begin: int, end: int, middle: float) -> int:
    """The first of these bins with a nominal feature's upper value, or -1 if they all have the same."""
    for k in range(begin + 1, end):
        if values[keys[k - 1]] <= middle < values[keys[k]]:
            return k
    return -1


@compiled()
def _uncertainty(first: float, second: float, joint: float) -> float:
    """Symmetrical uncertainty, in single precision as in WEKA, where ties depend on it."""
    return np.float64(np.float32(2 * (first + second - joint) / (first + second)))


@compiled()
def _discretise(bins: Bins, rows: Array, y: Array) -> Discretised:
    n, d, xlogx = len(rows), len(bins.start) - 1, bins.xlogx
    units, total = class_units(y)
    room = histogram_room(bins, n)
    keys, counts = np.empty(room, np.uint32), np.empty(room, np.int64)
    end = fill_histogram(bins, rows, units, total, keys, counts)

    start, sizes = np.zeros(d + 1, np.int64), np.empty(room, np.int64)
    entropy, relevance = np.zeros(d), np.zeros(d)
    set_of_bin = bins.scratch  # one more than the set, so that 0 means none
    closes = np.zeros(room, np.bool_)  # at the last bin of each interval
    header = n_sets = 0
    while header < end:
        feature, stop = keys[header], header + counts[header] + 1
        low = header + 1
        closes[stop - 1] = True
        implied, joint, entropy[feature] = -1, xlogx[n], xlogx[n]
        while low < stop:
            high = low + 1
            while not closes[high - 1]:
                high += 1
            if np.isnan(bins.middle[feature]):
                cut = _mdl_cut(xlogx, counts, low, high)
            else:
                cut = _nominal_cut(bins.values, keys, low, high, bins.middle[feature])
            if cut >= 0:
                closes[cut - 1] = True
                continue
            count = 0
            for k in range(low, high):
                count += counts[k]
            entropy[feature] -= xlogx[size(count)]
            joint -= xlogx[count & CLASS_MASK] + xlogx[count >> CLASS_BITS]
            # The implied interval is the one with the zeros of sparse data, which are never visited.
            if implied < 0 and (high == stop or (not bins.is_dense and keys[high - 1] >= bins.zero[feature])):
                implied = low
            else:
                sizes[n_sets] = size(count)
                n_sets += 1
                start[feature + 1] += 1
                for k in range(low, high):
                    set_of_bin[keys[k]] = n_sets
            low = high
        if start[feature + 1]:
            correlation = _uncertainty(entropy[feature], information(xlogx, total), joint)
            relevance[feature] = correlation if correlation >= 1e-6 else 0.0
        header = stop
    for feature in range(d):
        start[feature + 1] += start[feature]

    sets = np.zeros((n_sets + 1, (n + 63) // 64), np.int64)  # the first takes the rows of no set
    if bins.is_dense:
        for feature in range(d):
            for k in range(n if start[feature + 1] > start[feature] else 0):
                b = bins.column_bins[feature * (len(xlogx) - 1) + rows[k]]
                sets[set_of_bin[b], k >> 6] |= 1 << (k & 63)
    else:
        for k in range(n):
            for entry in range(bins.row_start[rows[k]], bins.row_start[rows[k] + 1]):
                sets[set_of_bin[bins.row_bins[entry]], k >> 6] |= 1 << (k & 63)
    header = 0
    while header < end:
        for k in range(header + 1, header + counts[header] + 1):
            set_of_bin[keys[k]] = 0
        header += counts[header] + 1
    return Discretised(n, start, sets[1:], sizes, entropy, relevance, xlogx)


@compiled()
def _correlations(data: Discretised, a: int, informative: Array) -> Array:
    """Of feature `a` with every feature. No correlation at all counts as 1, as in WEKA."""
    start, sets, sizes, xlogx = data.start, data.sets, data.sizes, data.xlogx
    correlations, rest = np.ones(len(start) - 1), np.empty(start[a + 1] - start[a], np.int64)
    if len(rest) == 0:
        return correlations
    for b in informative:
        joint, implied = xlogx[data.n_rows], data.n_rows
        for i in range(len(rest)):
            rest[i] = sizes[start[a] + i]
            implied -= rest[i]
        for j in range(start[b], start[b + 1]):
            only_b = sizes[j]
            for i in range(len(rest)):
                both = 0
                for word in range(sets.shape[1]):
                    both += popcount(sets[unsigned(start[a] + i), word] & sets[unsigned(j), word])
                joint -= xlogx[both]
                rest[i] -= both
                only_b -= both
            joint -= xlogx[only_b]
            implied -= only_b
        joint -= xlogx[implied]
        for only_a in rest:
            joint -= xlogx[only_a]
        correlation = _uncertainty(data.information[a], data.information[b], joint)
        if correlation >= 1e-6:
            correlations[b] = correlation
    return correlations


@compiled(error_model="numpy")
def _search(data: Discretised) -> Array:
    """Best-first forward search, then the locally predictive step. Returns a mask of the features."""
    relevance, d = data.relevance, len(data.relevance)
    informative = np.nonzero(data.start[1:] > data.start[:-1])[0]
    known, slot = [np.empty(0)], np.zeros(d, np.int64)  # the rows of the correlation matrix computed so far

    # Each expanded subset has: its members, its size, its sums of relevance and of redundancy, and every
    # feature's summed correlation with it. A queued subset is an expanded one and a feature to add.
    members, overlaps, sums = [np.zeros(d, np.bool_)], [np.zeros(d)], [(0, 0.0, 0.0)]
    queue = [(0.0, 0, 0) for _ in range(0)]
    best_merit, best_parent, best_feature, fruitless = 0.0, 0, -1, 0
    while True:
        parent = len(members) - 1
        member, overlap, (k, relevant, redundant) = members[parent], overlaps[parent], sums[parent]
        fruitless += 1
        for feature in range(d):
            if member[feature]:
                continue
            merit = (relevant + relevance[feature]) / math.sqrt(k + 1 + 2 * (redundant + overlap[feature]))
            if merit > best_merit + 1e-5:
                best_merit, best_parent, best_feature, fruitless = merit, parent, feature, 0
            place = len(queue)
            while place > 0 and merit > queue[place - 1][0]:
                place -= 1
            if place < PATIENCE:
                queue.insert(place, (merit, parent, feature))
                if len(queue) > PATIENCE:
                    queue.pop()
        if fruitless >= PATIENCE or not queue:
            break
        _, parent, feature = queue.pop(0)
        if not slot[feature]:
            slot[feature] = len(known)
            known.append(_correlations(data, feature, informative))
        k, relevant, redundant = sums[parent]
        sums.append((k + 1, relevant + relevance[feature], redundant + overlaps[parent][feature]))
        overlaps.append(overlaps[parent] + known[slot[feature]])
        members.append(members[parent].copy())
        members[-1][feature] = True

    selected = members[best_parent]
    selected[max(best_feature, 0)] = True
    # Add each remaining feature, most relevant first, that is no nearer to a selected one than to the class.
    open_ = relevance.copy()
    newcomers = [feature for feature in range(d) if selected[feature]]
    while newcomers:
        feature = newcomers.pop()
        selected[feature], open_[feature] = True, 0.0
        correlations = known[slot[feature]] if slot[feature] else _correlations(data, feature, informative)
        for other in informative:
            if correlations[other] > relevance[other]:
                open_[other] = 0.0
        if not newcomers and open_.max() > 0:
            newcomers.append(open_.argmax())  # type: ignore[arg-type]
    return selected
