"""Columns such as a patient's number, whose rows have the same labels because they belong together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from mlcbench.datasets.dataset import Dataset
from mlcbench.datasets.leaks.agreement import SIGNIFICANT, disagreement, spread
from mlcbench.datasets.leaks.columns import codes_of, determines, first_rows

LEAST_VALUES = 10  # that repeat; fewer are categories
_MANY_VALUES = 20  # fewer make an ID only if their rows are near copies
_WEAK = 0.8  # rows that differ in labels this often, as a share of any two, are not tied
_MOST_ROWS = 50  # of each value, which are enough to judge it
_MOST_FEATURES, _MOST_PAIRS = 300, 1000  # by which rows are compared


@dataclass(frozen=True)
class _Agreement:
    """How often two rows differ in labels, as a share of how often two rows with any values do."""

    same_value: float
    is_ordered: bool  # rows with neighbouring values agree too, as under an age or a price

    def is_below(self, share: float) -> bool:
        return self.same_value < share and not self.is_ordered


@dataclass(frozen=True)
class Ties:
    """Tests columns against the labels and features of one dataset.

    Attributes
    ----------
    data : Dataset
        Rows in one of its `groups` are kept together already, and count once.
    Y : ndarray
        Its commonest labels.
    labelsets : ndarray of shape (n_rows,)
    owners : list of str
        The file's column of each feature that is not a word.
    """

    data: Dataset
    Y: np.ndarray
    labelsets: np.ndarray
    owners: list[str]

    def is_id(self, name: str, values: np.ndarray, is_category: bool) -> bool:
        """Whether a feature lets a classifier recognise a row's relatives among the training rows.

        A category with many levels predicts labels too. It has more rows in each level, or they vary more.
        """
        rows, codes = self._repeated(values)
        if not len(rows):
            return False
        found = _agreements(codes, self.Y[rows], is_category)
        if min(each.same_value for each in found) > 0.5:
            return False
        same, other, _ = self._distances(name, rows, codes, is_category)
        if same < other / 2 and other - same > 0.25:
            return True
        if determines(self.labelsets[rows], codes):  # it restates the labels
            return False
        n_values, (overall, best_label) = codes.max() + 1, found
        if n_values < _MANY_VALUES:
            return False
        if len(rows) > 10 * n_values:
            return overall.is_below(0.02)
        return overall.is_below(0.3) or best_label.is_below(0.02)

    def shows_in_features(self, name: str, values: np.ndarray, is_category: bool) -> bool:
        """Whether the rows that a dropped column ties can still be recognised, by their features."""
        rows, codes = self._repeated(values)
        if not len(rows):
            return False
        found = _agreements(codes, self.Y[rows], is_category)
        if min(each.same_value for each in found) > _WEAK:
            return False
        same, other, error = self._distances(name, rows, codes, is_category)
        if same < other / 4 and other - same > 0.25:
            return True
        # Tags, or a score from which the labels were made, tie rows too. Those must not share a fold.
        if determines(self.labelsets[rows], codes) or all(each.is_ordered for each in found):
            return False
        return codes.max() + 1 >= _MANY_VALUES and other - same > SIGNIFICANT * error

    def _repeated(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows whose value repeats, sorted by its code, and those codes; none if too few for an ID."""
        # From a shuffle, as the first rows of each value are alike in a file that is sorted by label.
        rows = self._shuffle[~np.isnan(values[self._shuffle])]
        if self.data.groups is not None and len(rows):
            rows = rows[np.sort(first_rows(codes_of(values[rows], self.data.groups[rows])))]
        rows = rows[np.argsort(values[rows], kind="stable")]
        starts = np.flatnonzero(np.r_[True, values[rows[1:]] != values[rows[:-1]]])
        counts = np.diff(starts, append=len(rows))
        if np.sum(counts > 1) < max(LEAST_VALUES, len(counts) / 10):
            return rows[:0], rows[:0]
        codes = np.repeat(np.cumsum(counts > 1) - 1, counts)
        place = np.arange(len(rows)) - np.repeat(starts, counts)
        is_chosen = np.repeat(counts > 1, counts) & (place < _MOST_ROWS)
        return rows[is_chosen], codes[is_chosen]

    def _distances(
        self, name: str, rows: np.ndarray, codes: np.ndarray, is_category: bool
    ) -> tuple[float, float, float]:
        """How far apart the other features of two rows are, where 1 is the distance of any two rows.

        Returns that of rows with the same value; that of rows with another value but the same labels or
        the next number, whichever are nearer; and the standard error of the difference.
        """
        features = [j for j in self._common_features if j >= len(self.owners) or self.owners[j] != name]
        # Up to three rows of each value, so that a frequent one such as 0 does not outweigh the others.
        chosen = np.flatnonzero(np.r_[True, True, True, codes[3:] != codes[:-3]])
        chosen = np.random.RandomState(0).permutation(chosen)
        rows, codes = rows[chosen], codes[chosen]

        def gaps(order: np.ndarray, chosen: np.ndarray) -> np.ndarray:
            pairs = np.flatnonzero(chosen)
            pairs = pairs[:: len(pairs) // _MOST_PAIRS + 1]
            first, second = (self.data.X[np.ix_(rows[order[at]], features)] / 4 for at in (pairs, pairs + 1))
            return np.nan_to_num(
                abs(first - second).toarray() if sparse.issparse(first) else abs(first - second)
            )

        if not features:
            return 1.0, 1.0, 0.0
        shuffled = gaps(np.arange(len(rows)), np.diff(codes) != 0)
        usual = (shuffled / len(shuffled)).sum(axis=0)
        if not usual.any():
            return 1.0, 1.0, 0.0

        def distances(order: np.ndarray, chosen: np.ndarray) -> np.ndarray:
            return (gaps(order, chosen)[:, usual > 0] / usual[usual > 0]).mean(axis=1)

        by_value, labelsets = np.argsort(codes, kind="stable"), self.labelsets[rows]
        by_labels = np.argsort(labelsets, kind="stable")
        same = distances(by_value, np.diff(codes[by_value]) == 0)
        others = [(shuffled[:, usual > 0] / usual[usual > 0]).mean(axis=1)]
        is_alike = (np.diff(labelsets[by_labels]) == 0) & (np.diff(codes[by_labels]) != 0)
        if is_alike.sum() >= LEAST_VALUES:
            others.append(distances(by_labels, is_alike))
        if not is_category:
            others.append(distances(by_value, np.diff(codes[by_value]) != 0))
        other = min(others, key=np.mean)
        error = np.sqrt(same.var() / len(same) + other.var() / len(other))
        return float(same.mean()), float(other.mean()), float(error)

    @cached_property
    def _shuffle(self) -> np.ndarray:
        return np.random.RandomState(0).permutation(len(self.Y))

    @cached_property
    def _common_features(self) -> list[int]:
        return np.argsort(-(self.data.X != 0).sum(axis=0), kind="stable")[:_MOST_FEATURES].tolist()


def _agreements(codes: np.ndarray, Y: np.ndarray, is_category: bool) -> list[_Agreement]:
    """The agreement in all labels, and in the one with the most. What chance explains counts as none.

    The rows are sorted by their `codes`.
    """
    sizes = np.bincount(codes)[:, None]
    shares = np.add.reduceat(Y, np.cumsum(sizes) - sizes[:, 0], dtype=int) / sizes
    # Each value counts once, however many rows it has.
    same = (disagreement(shares, shares) * sizes / (sizes - 1)).mean(axis=0)
    neighbours = disagreement(shares[1:], shares[:-1]).mean(axis=0)
    chance = disagreement(shares.mean(axis=0), shares.mean(axis=0))
    n_pairs = len(sizes) / np.mean(1 / (sizes - 1))
    deviations = np.sqrt(chance * (1 - chance))
    best = int(np.argmax((chance - same) / np.maximum(deviations, 1e-9)))
    found = []
    # The spread over all labels takes a while, and most columns are far from needing it.
    overall = spread(Y[first_rows(codes)]) if same.sum() < _WEAK * chance.sum() else 0
    for labels, deviation in ((slice(None), overall), (slice(best, best + 1), deviations[best])):
        within, beside, anywhere = (each[labels].sum() for each in (same, neighbours, chance))
        if not deviation or anywhere - within <= SIGNIFICANT * deviation / np.sqrt(n_pairs):
            found.append(_Agreement(1.0, is_ordered=True))
            continue
        jumps = beside - within > max((anywhere - within) / 2, 3 * deviation / np.sqrt(len(sizes)))
        found.append(_Agreement(within / anywhere, is_ordered=not (is_category or jumps)))
    return found
