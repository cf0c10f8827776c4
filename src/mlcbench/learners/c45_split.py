"""C4.5's choice of a node's split from its histogram, by the rules of WEKA's J48."""

import math
from typing import NamedTuple

import numpy as np

from mlcbench.compiling import compiled
from mlcbench.learners.bins import information, size, unsigned
from mlcbench.numerics import Array

SLACK = 1e-6  # WEKA's tolerance in comparisons; it decides ties, so trees depend on it
MIN_GAP = 1e-5  # values closer than this are not cut apart


class Search(NamedTuple):
    """What the search at every node of a tree is given."""

    xlogx: Array
    values: Array  # of the bins
    middle: Array
    min_leaf: int
    averages_nominal: bool  # whether nominal features count towards the mean gain
    candidates: Array  # room for each feature's gain, gain ratio and cut


class Classes(NamedTuple):
    """What it needs for more than two classes, whose counts are not packed."""

    of_bin: Array
    totals: Array  # the node's rows of each class
    side: Array  # those on one side of a cut; all zero between features


@compiled(error_model="numpy")
def best_split(
    search: Search, keys: Array, counts: Array, begin: int, end: int, total: int, classes: Classes | None
) -> tuple[int, int]:
    """The feature to split on, or -1, and the position of the last bin that goes left.

    numba compiles it anew for None, without the other branches, so two classes pay nothing for them.
    """
    xlogx, values, middles, min_leaf, averages_nominal, candidates = search
    n, n_classes, slack = size(total), 2, SLACK * size(total)
    if classes is None:
        before = information(xlogx, total)
    else:
        class_of, totals, side = classes
        n_classes, unsplit = len(totals), 0.0  # the sum of k log k over the class counts
        for count in totals:
            unsplit += xlogx[count]
        before = xlogx[n] - unsplit
    tenth = math.ceil(n / (10 * n_classes))
    min_numeric = min_leaf if tenth <= min_leaf else min(tenth, 25)

    n_candidates, n_averaged, gain_sum = 0, 0, 0.0
    header = begin
    while header < end:
        last, middle = header + counts[header], middles[keys[header]]
        is_nominal = middle == middle
        # A nominal feature's one cut is a candidate even with no gain, and so lowers the mean.
        min_side, to_beat = (min_leaf, np.inf) if is_nominal else (min_numeric, before - slack)
        cut, n_left, n_cuts, left = -1, 0, 0, 0
        if classes is None:
            k, left = header + 1, counts[header + 1]
            if is_nominal:
                while k < last and values[keys[unsigned(k + 1)]] <= middle:
                    k, left = k + 1, left + counts[unsigned(k + 1)]
                if values[keys[unsigned(k)]] <= middle and min_side <= size(left) <= n - min_side:
                    to_beat = information(xlogx, left) + information(xlogx, total - left) - slack
                    cut, n_left, n_cuts = k, size(left), 1
            elif 2 * min_side <= n:
                while size(left) < min_side:
                    k, left = k + 1, left + counts[unsigned(k + 1)]
                value, most, best_left = values[keys[unsigned(k)]], n - min_side, 0
                while size(left) <= most:  # the last bin ends it, as it brings all n
                    following = values[keys[unsigned(k + 1)]]
                    if value + MIN_GAP < following:
                        n_cuts += 1
                        after = information(xlogx, left) + information(xlogx, total - left)
                        if after < to_beat:
                            to_beat, cut, best_left = after - slack, k, left
                    k, left, value = k + 1, left + counts[unsigned(k + 1)], following
                n_left = size(best_left)
        else:
            split, sign = unsplit, 1  # the same sum, over both sides
            for k in range(header + 1, last):
                count, c = counts[unsigned(k)], class_of[keys[unsigned(k)]]
                left += count
                if n - left < min_side:
                    break
                if c < n_classes:
                    split += _move(xlogx, side, totals, c, sign * count)
                else:  # the classes of sparse data's zeros are not known, so `side` turns to the right side
                    for j in range(header + 1, k):
                        side[class_of[keys[unsigned(j)]]] = 0
                    split, sign = unsplit, -1
                    for j in range(k + 1, last + 1):
                        split += _move(xlogx, side, totals, class_of[keys[unsigned(j)]], counts[unsigned(j)])
                if left >= min_side and _separates(
                    values[keys[unsigned(k)]], values[keys[unsigned(k + 1)]], middle
                ):
                    n_cuts += 1
                    after = xlogx[unsigned(left)] + xlogx[unsigned(n - left)] - split
                    if after < to_beat:
                        to_beat, cut, n_left = after - slack, k, left
            if len(side) < last - header:
                side[:] = 0
            else:
                for k in range(header + 1, last + 1):
                    side[class_of[keys[unsigned(k)]]] = 0
        if cut >= 0:
            gain = (before - (to_beat + slack) - xlogx[n_cuts] / n_cuts) / n  # with the MDL correction
            if gain >= SLACK:
                candidates[0, n_candidates] = gain
                candidates[1, n_candidates] = gain * n / (xlogx[n] - xlogx[n_left] - xlogx[n - n_left])
                candidates[2, n_candidates] = cut
                n_candidates += 1
            if averages_nominal if is_nominal else gain >= SLACK:
                n_averaged, gain_sum = n_averaged + 1, gain_sum + gain
        header = last + 1

    best_ratio, cut = 0.0, -1
    for k in range(n_candidates if n_averaged else 0):
        if candidates[0, k] >= gain_sum / n_averaged - 1e-3 and candidates[1, k] > best_ratio + SLACK:
            best_ratio, cut = candidates[1, k], math.floor(candidates[2, k])
    if cut < 0:
        return -1, -1
    header = begin
    while header + counts[header] < cut:
        header += counts[header] + 1
    return np.int64(keys[header]), cut  # type: ignore[return-value]


@compiled(inline="always")
def _separates(below: float, above: float, middle: float) -> bool:
    """Whether a cut may lie between two neighbouring values."""
    return (below <= middle) & (middle < above) if middle == middle else below + MIN_GAP < above


@compiled(inline="always")
def _move(xlogx: Array, side: Array, totals: Array, c: int, count: int) -> float:
    """Move rows of class c to `side`. Returns the change in the sum of k log k over both sides."""
    old, total = side[c], totals[c]
    new = side[c] = old + count
    return (xlogx[unsigned(new)] + xlogx[unsigned(total - new)]) - (
        xlogx[unsigned(old)] + xlogx[unsigned(total - old)]
    )
