"""RF-PCT (Kocev, Vens, Struyf & Džeroski, 2013): a random forest on all labels at once, cheap to tune.

Two things make it cheaper than `transformation=native base=forest`, which is the same model. Out-of-bag
scores take the place of the inner folds' fits. And trees are grown in full and cut while they answer, so one
forest serves every `min_samples_split` of a search.
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor

from mlcbench.errors import check_choice, check_number
from mlcbench.learners.table import Table
from mlcbench.multilabel.base import Base
from mlcbench.multilabel.forest import BYTES_AT_ONCE, BYTES_PER_CELL, Splits
from mlcbench.multilabel.held_out import stages_of_one_fit
from mlcbench.multilabel.stages import Fitted, Resampling, StageFits
from mlcbench.multilabel.transformation import Transformation, without_noise
from mlcbench.numerics import Array, Matrix, blocks
from mlcbench.third_party import as_input

FORESTS = {"best": RandomForestRegressor, "random": ExtraTreesRegressor}


class Tree(NamedTuple):
    splits: Splits
    n_rows: Array  # of each node: the distinct training rows that reached it
    shares: Matrix  # (nodes, labels); sparse, as most nodes see few labels
    out_of_bag: Array  # a mask of the rows that the forest was grown on

    def cut(self, min_samples_split: int) -> Splits:
        """With a leaf in place of each node that has too few rows to be split."""
        is_split = self.n_rows >= min_samples_split
        return self.splits._replace(children_left=np.where(is_split, self.splits.children_left, -1))


@dataclass(frozen=True)
class Forest(Fitted):
    trees: list[Tree]
    prior: Array  # each label's share of the training rows
    min_samples_split: int

    def problem_scores(self, table: Table, rows: Array) -> Array:
        return self._mean_shares(table, rows, [np.ones(len(rows), bool)] * len(self.trees))

    def held_out_scores(self, table: Table, rows: Array) -> Array:
        """Each row's is from the trees that did not draw it."""
        return self._mean_shares(table, rows, [tree.out_of_bag for tree in self.trees])

    def _mean_shares(self, table: Table, rows: Array, masks: list[Array]) -> Array:
        totals, counts = np.zeros((len(rows), len(self.prior))), np.sum(masks, axis=0)[:, None]
        X = sparse.csr_array(table.take(rows), dtype=np.float32)  # as the trees saw their rows
        for tree, asked in zip(self.trees, masks, strict=True):
            totals[asked] += tree.shares[tree.cut(self.min_samples_split).leaves(X)[asked]].toarray()
        return without_noise(np.where(counts > 0, totals / np.maximum(counts, 1), self.prior).T)


@dataclass(frozen=True)
class RFPCT(Transformation):
    """The settings are those of scikit-learn's forests. `splitter="random"` gives extra trees."""

    n_estimators: int = 100
    max_features: str | float = "sqrt"
    min_samples_split: int = 2
    splitter: str = "best"
    needs: ClassVar[str] = "none"

    def __post_init__(self) -> None:
        check_number("n_estimators", self.n_estimators, 1, whole=True)
        check_number("min_samples_split", self.min_samples_split, 2, whole=True)
        check_choice("splitter", self.splitter, FORESTS)
        if isinstance(self.max_features, str):
            check_choice("max_features", self.max_features, ("sqrt", "log2"))
        elif isinstance(self.max_features, float):
            check_number("max_features, as a share,", self.max_features, 0, 1, open_low=True)
        else:
            check_number("max_features", self.max_features, 1, whole=True)

    def fit(self, base: Base | None, table: Table, rows: Array, Y: Array, seed: int) -> Forest:
        return Forest(self._grow(table, rows, Y, seed), Y.mean(axis=0), self.min_samples_split)

    def _grow(self, table: Table, rows: Array, Y: Array, seed: int) -> list[Tree]:
        """A few trees at a time, as scikit-learn's hold every label in every node.

        On 0/1 labels, a regression tree's variance ranks the splits as the Gini index does, and is faster.
        """
        generator, trees = np.random.RandomState(seed % 2**32), []
        kind = FORESTS[self.splitter]
        forest = kind(max_features=self.max_features, bootstrap=True, random_state=generator)
        X, targets = as_input(forest, table.take(rows)), Y[:, 0] if Y.shape[1] == 1 else Y
        for part in blocks(self.n_estimators, BYTES_AT_ONCE // (Y.size * BYTES_PER_CELL)):
            forest.set_params(n_estimators=part.stop - part.start).fit(X, targets)
            for grown, drawn in zip(forest.estimators_, forest.estimators_samples_, strict=True):
                tree, out_of_bag = grown.tree_, np.bincount(drawn, minlength=len(Y)) == 0
                shares = sparse.csr_array(tree.value[:, :, 0])
                trees.append(Tree(Splits.of(tree), tree.n_node_samples.copy(), shares, out_of_bag))
        return trees

    def fit_stages(
        self, base: Base | None, train: Table, Y: Array, test: Table | None, resampling: Resampling
    ) -> StageFits:
        grower = self if resampling.final else _ForestSharing(**vars(self))
        # A tree that missed a row has seen the rest of its group, so out-of-bag scores would flatter.
        if train.groups is not None:
            return Transformation.fit_stages(grower, base, train, Y, test, resampling)
        return stages_of_one_fit(grower, train, Y, test, resampling)


# The forests of the latest candidates that differ only in `min_samples_split`, by their rows.
_GROWN: WeakKeyDictionary[Table, tuple[Any, dict[bytes, list[Tree]]]] = WeakKeyDictionary()


class _ForestSharing(RFPCT):
    """In a search. The winner's final fit grows its forest again, so that its time is that of a whole fit."""

    def _grow(self, table: Table, rows: Array, Y: Array, seed: int) -> list[Tree]:
        settings = repr(replace(self, min_samples_split=2)), seed  # by text, as max_features 1 is not 1.0
        if table not in _GROWN or _GROWN[table][0] != settings:
            _GROWN[table] = settings, {}
        forests, key = _GROWN[table][1], rows.tobytes() + Y.tobytes()
        if key not in forests:
            forests[key] = super()._grow(table, rows, Y, seed)
        return forests[key]
