"""Measures of many ranked lists at once. They equal scikit-learn's, which loop over the lists."""

import numpy as np


class Ranking:
    """Lists of items, each sorted by falling score. Every measure gives one value per list.

    Parameters
    ----------
    relevant, scores : ndarray of shape (n_lists, n_items)
    """

    def __init__(self, relevant: np.ndarray, scores: np.ndarray) -> None:
        n_lists, n_items = scores.shape
        order = np.argsort(scores, axis=1)[:, ::-1]
        scores, relevant = np.take_along_axis(scores, order, 1), np.take_along_axis(relevant, order, 1)
        # Items of one score form a tier. Only the tiers matter, so the order inside one cannot.
        starts = np.ones(scores.shape, bool)
        starts[:, 1:] = scores[:, 1:] != scores[:, :-1]
        first = np.flatnonzero(starts)
        hits_before = np.concatenate([[0], np.cumsum(relevant)])
        self._list, self._size = first // n_items, np.diff(first, append=relevant.size)
        self._hits = hits_before[first + self._size] - hits_before[first]
        self._depth = first % n_items + self._size  # the items in a tier and above it
        self._found = hits_before[first + self._size] - hits_before[self._list * n_items]  # the relevant ones
        self._tops = np.flatnonzero(first % n_items == 0)
        self._n_lists, self._n_relevant = n_lists, relevant.sum(axis=1)
        self._n_pairs = self._n_relevant * (n_items - self._n_relevant)

    def _over_relevant(self, values: np.ndarray) -> np.ndarray:
        """Each list's sum, over its relevant items, of their tier's value."""
        return np.bincount(self._list, self._hits * values, self._n_lists)

    def misordered(self, tie: float = 1.0) -> np.ndarray:
        """The share of (relevant, irrelevant) pairs in the wrong order, where a tied pair counts as `tie`."""
        wrong = self._depth - self._found - (1 - tie) * (self._size - self._hits)
        return self._over_relevant(wrong) / np.maximum(self._n_pairs, 1)

    def auc(self) -> np.ndarray:
        """The area under the ROC curve, as the Mann-Whitney statistic."""
        return 1 - self.misordered(tie=0.5)

    def coverage(self) -> np.ndarray:
        """The steps down from the top that reach every relevant item; 0 if there is none."""
        steps = np.zeros(self._n_lists)
        np.maximum.at(steps, self._list, (self._depth - 1.0) * (self._hits > 0))
        return steps

    def one_error(self) -> np.ndarray:
        """The share of irrelevant items among those tied at the top."""
        return 1 - self._hits[self._tops] / self._size[self._tops]

    def average_precision(self) -> np.ndarray:
        """The mean precision at the relevant items; 1 if there is none."""
        total = self._over_relevant(self._found / self._depth)
        return np.where(self._n_relevant > 0, total / np.maximum(self._n_relevant, 1), 1.0)

    def precision_at(self, k: int) -> np.ndarray:
        """The relevant items among the first k, divided by k even in a shorter list."""
        return self._gain(np.ones(k)) / k

    def ndcg_at(self, k: int) -> np.ndarray:
        """The discounted gain of the first k items, as a share of the ideal; 0 if none is relevant."""
        discounts = 1 / np.log2(np.arange(k) + 2)
        ideal = np.cumsum(discounts)[np.clip(self._n_relevant, 1, k) - 1]
        return self._gain(discounts) / ideal

    def _gain(self, weights: np.ndarray) -> np.ndarray:
        """The weights of the first places that relevant items hold. Tied items share their places equally."""
        total = np.append(0, np.cumsum(weights))
        above, through = np.minimum([self._depth - self._size, self._depth], len(weights))
        return self._over_relevant((total[through] - total[above]) / self._size)
