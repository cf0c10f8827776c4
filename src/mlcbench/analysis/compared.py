"""Several methods' scores on common folds, with their ranks and tests. `comparison.compare` makes them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mlcbench.analysis import statistics
from mlcbench.analysis.criteria import LOSSES, Criterion, stored_name
from mlcbench.analysis.failures import failure_sentences
from mlcbench.analysis.pairs import Procedure, pair_table
from mlcbench.analysis.sources import shared_source_sentences
from mlcbench.analysis.statistics import MIN_DATASETS, FriedmanTest
from mlcbench.analysis.words import listing


@dataclass(frozen=True, eq=False)
class Comparison:
    """Several methods' scores on common folds. The tests are computed on first use.

    Attributes
    ----------
    group : dict
        The levels that the methods share, such as ``{"transformation": "lpw", "base": "j48"}``.
    titles : dict
        From each method, in reading order, to the way that tables write it.
    criteria : sequence of Criterion
    means, sds : DataFrame
        Over seeds and folds. A row per dataset, and the columns (criterion, method). NaN, for all methods
        alike, where a dataset has no fold with that criterion. Where a method failed, its mean is infinitely
        bad.
    counts : DataFrame
        The folds behind those means: a row per dataset and a column per criterion.
    n_folds : Series
        How many folds, over all seeds, all methods finished on each dataset.
    left_out : DataFrame
        The columns dataset, folds_used and reason.
    sources : Series
        Each dataset's source. Ranks, tests and means over datasets count a source once.
    failures : DataFrame
        As `failures.failure_counts` gives them.
    title : str
        That of the group.
    levels : dict
        From each method to its levels on the compared axes.
    stored : dict
        From each method to its whole name in the results.
    procedure : Procedure
        Its controls are the first methods.
    own : list of str
        The methods that are the user's.
    folds : DataFrame
        The results behind the means.
    """

    group: dict[str, str]
    titles: dict[str, str]
    criteria: Sequence[Criterion]
    means: pd.DataFrame
    sds: pd.DataFrame
    counts: pd.DataFrame
    n_folds: pd.Series
    left_out: pd.DataFrame
    sources: pd.Series
    failures: pd.DataFrame
    title: str
    levels: dict[str, dict[str, str]]
    stored: dict[str, str]
    procedure: Procedure
    own: list[str]
    folds: pd.DataFrame

    @property
    def methods(self) -> list[str]:
        return list(self.titles)

    @property
    def controls(self) -> list[str]:
        """The methods whose pairs alone are tested; none if all pairs are."""
        return self.methods[: self.procedure.n_controls]

    @cached_property
    def n_datasets(self) -> int:
        """How many datasets count, those of one source as one."""
        return self.sources.nunique()

    @property
    def single(self) -> bool:
        """Whether there is just one dataset, in one form."""
        return len(self.means) == 1

    @property
    def gated(self) -> bool:
        """Whether a pair's result needs the Friedman test too. Two methods have their pair's test alone."""
        return len(self.titles) > 2

    @cached_property
    def caveats(self) -> list[str]:
        """Sentences that must go wherever the numbers do: the `data_caveats` and the `test_caveats`."""
        return [*self.data_caveats, *self.test_caveats(self.criteria)]

    @cached_property
    def data_caveats(self) -> list[str]:
        """The failures, and what counts as one dataset."""
        return [*failure_sentences(self.failures, self.titles), *shared_source_sentences(self.sources)]

    def test_caveats(self, criteria: Sequence[Criterion]) -> list[str]:
        """Sentences on those of these criteria whose tests `cannot_reject`."""
        sentences = []
        for n, titles in self.titles_by_datasets(filter(self.cannot_reject, criteria)).items():
            which = f" in {listing(titles)}" if len(titles) < len(criteria) else ""
            sentences.append(
                f"With {n} datasets and {len(self.methods)} methods, no difference{which} can be significant "
                f"over datasets at α = {self.procedure.alpha:g}, however large it is."
            )
        return sentences

    def titles_by_datasets(self, criteria: Iterable[Criterion]) -> dict[int, list[str]]:
        """The titles of these criteria, by the number of datasets that have them."""
        titles: dict[int, list[str]] = {}
        for criterion in criteria:
            titles.setdefault(len(self.scores(criterion)), []).append(criterion.title)
        return titles

    @property
    def testable(self) -> bool:
        return self.n_datasets >= MIN_DATASETS and len(self.titles) > 1

    def scores(self, criterion: Criterion) -> pd.DataFrame:
        """A row per source that has the criterion, with each method's mean over the source's datasets."""
        return self._scores[criterion.name]

    def losses(self, criterion: Criterion) -> np.ndarray:
        """The `scores` as (n_datasets, n_methods), negated where higher is better."""
        return criterion.sign * self.scores(criterion).to_numpy()

    def scope(self, criterion: Criterion) -> str:
        """What a mean is over, such as `over 8 datasets` or `on yeast`."""
        if (n := len(self.scores(criterion))) != 1:
            return f"over {n} datasets"
        forms = self.means[criterion.name].dropna().index
        return f"on {forms[0]}" if len(forms) == 1 else f"over {len(forms)} forms of one dataset"

    def can_test(self, criterion: Criterion) -> bool:
        return self.testable and len(self.scores(criterion)) >= MIN_DATASETS

    @cached_property
    def _scores(self) -> dict[str, pd.DataFrame]:
        by_source = self.means.groupby(self.sources).mean()
        return {c.name: by_source[c.name].dropna() for c in self.criteria}

    @cached_property
    def fold_values(self) -> pd.DataFrame:
        """A row per dataset, seed and fold, and the columns of `means`."""
        names = [criterion.name for criterion in self.criteria]
        values = self.folds.set_index(["dataset", "seed", "fold", "method"])[names].unstack()
        return values.reindex(columns=self.means.columns)

    @cached_property
    def test_to_train(self) -> pd.Series:
        """By dataset, the test rows per training row; as in k folds where not recorded. NaN for one split."""
        sizes = self.folds.reindex(columns=["dataset", "fold", "n_test", "n_train"]).groupby("dataset")
        n_splits = sizes["fold"].nunique()
        ratios = (sizes["n_test"].mean() / sizes["n_train"].mean()).fillna(1 / (n_splits - 1))
        return ratios.where(n_splits > 1)

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """Average ranks, 1 being the best: a row per criterion and a column per method."""
        rows = {c.name: self.losses(c) for c in self.criteria}
        ranks = {name: statistics.ranks(losses).mean(axis=0) for name, losses in rows.items() if len(losses)}
        return pd.DataFrame.from_dict(ranks, orient="index", columns=self.methods).reindex(list(rows))

    @cached_property
    def families(self) -> list[list[str]]:
        """The criteria that are adjusted together. The paper's eleven, if all are here, form one family."""
        names = [c.name for c in self.criteria]
        papers = [c.name for c in self.criteria if stored_name(c) in (loss.name for loss in LOSSES)]
        if len(LOSSES) == len(papers) < len(names):
            return [papers, [name for name in names if name not in papers]]
        return [names]

    @cached_property
    def friedman(self) -> pd.DataFrame:
        """Per criterion `p`, `p_holm` adjusted over its family, and the other fields of a `FriedmanTest`.

        NaN where there is no such test.
        """
        tested = {
            c.name: statistics.friedman_test(self.losses(c), self.procedure.alpha)
            for c in self.criteria
            if self.gated and self.can_test(c)
        }
        table = pd.DataFrame(tested.values(), list(tested), FriedmanTest._fields, dtype=float)
        table = table.reindex([criterion.name for criterion in self.criteria])
        p = table.pop("p")
        adjusted = pd.concat(pd.Series(_holm(p[family]), family) for family in self.families)
        return pd.DataFrame({"p": p, "p_holm": adjusted}, index=p.index).join(table)

    def cannot_reject(self, criterion: Criterion) -> bool:
        """Whether there is a test, but it would find nothing even if all datasets ranked methods alike."""
        return self.pairs_cannot_reject(criterion) or self.friedman_cannot_reject(criterion)

    def pairs_cannot_reject(self, criterion: Criterion) -> bool:
        """Whether that holds of the adjusted pairwise test."""
        n_datasets = len(self.scores(criterion))
        return self.can_test(criterion) and not self.procedure.can_reject(n_datasets, len(self.methods))

    def friedman_cannot_reject(self, criterion: Criterion) -> bool:
        """Whether that holds of the adjusted Friedman test."""
        return self._least_friedman_p.get(criterion.name, 0) >= self.procedure.alpha

    @cached_property
    def _least_friedman_p(self) -> dict[str, float]:
        """By tested criterion, the adjusted p-value if all datasets ranked the methods alike on each."""
        order = np.arange(len(self.methods))
        least: dict[str, float] = {}
        for family in self.families:
            tested = self.friedman["p"][family].dropna().index
            p = [statistics.friedman(np.tile(order, (len(self._scores[name]), 1))) for name in tested]
            least.update(zip(tested, statistics.holm(p).tolist(), strict=True))
        return least

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row per criterion and pair of methods (a, b), seen from b.

        `wins`, `ties` and `losses` count b's datasets. `median`, `low` and `high` give b - a and its 95%
        interval. `p_adjusted` allows for the criterion's other pairs. If the test is Wilcoxon's, `p` is its
        own p-value. `decision` is 1 where the test finds b better, -1 where worse, else 0. `significant` asks
        for the Friedman test too, of three methods or more. With too few datasets, intervals and p-values are
        NaN.
        """
        return pd.concat(map(self.pairs_on, self.criteria), ignore_index=True)

    def pairs_on(self, criterion: Criterion) -> pd.DataFrame:
        """One criterion's rows of `pairs`."""
        if criterion.name not in self._pairs:
            scores = self.scores(criterion)
            pairs = pair_table(scores, criterion.sign, self.procedure, tested=self.can_test(criterion))
            overall, adjusted = self.friedman.loc[criterion.name, "p_holm"], pairs.pop("p_adjusted")
            pairs.insert(0, "criterion", criterion.name)
            self._pairs[criterion.name] = pairs.assign(
                friedman_p_holm=overall,
                significant=(pairs["decision"] != 0) & (overall < self.procedure.alpha or not self.gated),
                p_adjusted=adjusted,
            )
        return self._pairs[criterion.name]

    @cached_property
    def _pairs(self) -> dict[str, pd.DataFrame]:
        return {}

    def pair_rows(self, criterion: Criterion) -> list[Any]:
        """`pairs_on` as named tuples."""
        return self._pair_rows[criterion.name]

    @cached_property
    def _pair_rows(self) -> dict[str, list[Any]]:
        rows: dict[str, list[Any]] = {criterion.name: [] for criterion in self.criteria}
        for pair in self.pairs.itertuples():
            rows[pair.criterion].append(pair)
        return rows

    def against(self, method: str, criterion: Criterion) -> pd.DataFrame:
        """The pairs that a method is in, turned so that it is a, and indexed by the other method, b."""
        pairs = self.pairs_on(criterion)
        found = pairs[pairs["a"] == method]
        if len(turned := pairs[pairs["b"] == method]):
            swaps = {"a": "b", "b": "a", "wins": "losses", "losses": "wins", "low": "high", "high": "low"}
            turned = turned.rename(columns=swaps)
            turned = turned.assign(
                **{name: 0 - turned[name] for name in ("median", "low", "high", "decision")}
            )
            found = pd.concat([turned, found])[pairs.columns]
        return found.set_axis(found["b"].to_numpy())

    def best_of(self, methods: Sequence[str], criterion: Criterion) -> str | None:
        """The one of these methods with the best standing; None if there are none."""
        if len(methods) < 2:
            return next(iter(methods), None)
        return next(method for method in self.standing(criterion).index if method in methods)

    def standing(self, criterion: Criterion) -> pd.Series:
        """Each method's place, best first: by average rank, then by mean. Methods equal in both share one."""
        losses = self.losses(criterion)
        if not len(losses):
            return pd.Series(1, index=self.methods)
        by_mean = statistics.ranks([losses.mean(axis=0)])[0]
        keys = pd.Series(list(zip(self.ranks.loc[criterion.name], by_mean, strict=True)), self.methods)
        return keys.rank(method="min").astype(int).sort_values(kind="stable")


def _holm(p: Sequence[float]) -> np.ndarray:
    """Holm's adjustment over the tests that could be made."""
    adjusted = np.array(p, float)
    if (made := ~np.isnan(adjusted)).any():
        adjusted[made] = statistics.holm(adjusted[made])
    return adjusted
