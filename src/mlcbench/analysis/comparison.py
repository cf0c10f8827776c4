"""Compare methods on the datasets and folds that all of them finished."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from mlcbench.analysis import statistics
from mlcbench.analysis.names import AXES, LOSSES, Criterion, level_order, levels_title, listing, rival_titles
from mlcbench.analysis.statistics import ALPHA, MIN_DATASETS
from mlcbench.errors import InputError

_PAIR_COLUMNS = ["criterion", "a", "b", "wins", "ties", "losses", "median", "low", "high", "p", "favours"]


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
        alike, where a dataset has no fold with that criterion.
    counts : DataFrame
        The folds behind those means: a row per dataset and a column per criterion.
    n_folds : Series
        How many folds, over all seeds, all methods finished on each dataset.
    left_out : DataFrame
        The columns dataset, folds_used and reason.
    """

    group: dict[str, str]
    titles: dict[str, str]
    criteria: Sequence[Criterion]
    means: pd.DataFrame
    sds: pd.DataFrame
    counts: pd.DataFrame
    n_folds: pd.Series
    left_out: pd.DataFrame

    @property
    def methods(self) -> list[str]:
        return list(self.titles)

    @property
    def title(self) -> str:
        return levels_title(self.group) or "All methods"

    @property
    def n_datasets(self) -> int:
        return len(self.means)

    @property
    def testable(self) -> bool:
        return self.n_datasets >= MIN_DATASETS and len(self.titles) > 1

    def losses(self, criterion: Criterion) -> np.ndarray:
        """The means as (n_datasets, n_methods), negated where higher is better.

        Only the datasets that have the criterion count.
        """
        return criterion.sign * self._scores[criterion.name]

    def can_test(self, criterion: Criterion) -> bool:
        return self.testable and len(self._scores[criterion.name]) >= MIN_DATASETS

    @cached_property
    def _scores(self) -> dict[str, np.ndarray]:
        return {criterion.name: self.means[criterion.name].dropna().to_numpy() for criterion in self.criteria}

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """Average ranks, 1 being the best: a row per criterion and a column per method."""
        rows = {c.name: self.losses(c) for c in self.criteria}
        ranks = {name: statistics.ranks(losses).mean(axis=0) for name, losses in rows.items() if len(losses)}
        return pd.DataFrame.from_dict(ranks, orient="index", columns=self.methods).reindex(list(rows))

    @cached_property
    def friedman(self) -> pd.DataFrame:
        """Per criterion `p`, and `p_holm` adjusted over the criteria. NaN with too few datasets."""
        p = [statistics.friedman(self.losses(c)) if self.can_test(c) else np.nan for c in self.criteria]
        return pd.DataFrame({"p": p, "p_holm": _holm(p)}, index=[c.name for c in self.criteria])

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row per criterion and pair of methods (a, b), seen from b.

        `wins`, `ties` and `losses` count datasets. `median`, `low` and `high` give b - a and its 95%
        interval. `p` is Wilcoxon's, and `p_holm` is adjusted over the criterion's pairs. `decision` is 1
        where that finds b better, -1 where worse, else 0. `significant` asks for the Friedman test too.
        With too few datasets, intervals and p-values are NaN.
        """
        rows = [row for criterion in self.criteria for row in self._pair_rows(criterion)]
        pairs = pd.DataFrame(rows, columns=_PAIR_COLUMNS).astype({"p": float, "favours": int})
        pairs["p_holm"] = pairs.groupby("criterion")["p"].transform(_holm)
        pairs["decision"] = pairs.pop("favours") * (pairs["p_holm"] < ALPHA)
        pairs["friedman_p_holm"] = self.friedman["p_holm"].reindex(pairs["criterion"]).to_numpy()
        pairs["significant"] = (pairs["decision"] != 0) & (pairs["friedman_p_holm"] < ALPHA)
        return pairs

    def _pair_rows(self, criterion: Criterion) -> Iterator[tuple]:
        losses = dict(zip(self.methods, self.losses(criterion).T, strict=True))
        for a, b in combinations(self.methods, 2):
            if not len(losses[a]):
                yield (criterion.name, a, b, 0, 0, 0, *[np.nan] * 4, 0)
                continue
            counts = statistics.win_tie_loss(losses[a], losses[b])
            size = statistics.median_difference(criterion.sign * losses[a], criterion.sign * losses[b])
            if self.can_test(criterion):
                test = statistics.wilcoxon(losses[a], losses[b])
                yield (criterion.name, a, b, *counts, *size, test.p, -test.sign)
            else:
                yield (criterion.name, a, b, *counts, size.estimate, np.nan, np.nan, np.nan, 0)


def _holm(p: Sequence[float]) -> np.ndarray:
    """Holm's adjustment over the tests that could be made."""
    adjusted = np.array(p, float)
    if (made := ~np.isnan(adjusted)).any():
        adjusted[made] = statistics.holm(adjusted[made])
    return adjusted


def compare(
    results: pd.DataFrame,
    along: Sequence[str] = ("method",),
    criteria: Sequence[Criterion] = LOSSES,
    *,
    group: Mapping[str, str] | None = None,
    baseline: str | None = None,
) -> Comparison:
    """Compare all rows of `results`, taking each combination of the columns `along` as a method.

    A fold counts for a criterion only if every method has a value for it, from the same data and split.
    `baseline` names the method to put first.
    """
    rivals = level_sets(results, along)
    titles = dict(zip((" / ".join(levels.values()) for levels in rivals), rival_titles(rivals), strict=True))
    titles = dict(sorted(titles.items(), key=lambda item: baseline not in item))
    names = [criterion.name for criterion in criteria]
    rows = results.assign(method=_joined(results, along))
    _refuse_repeats(rows)
    fold_id = [name for name in ("dataset", "seed", "fold", "data_hash", "folds_hash") if name in rows]
    rows[names] = rows[names].where(np.isfinite(rows[names]))
    finished = rows.dropna(subset=names, how="all")
    shared = finished.groupby(fold_id, dropna=False)[names].transform("count") == len(titles)
    common = finished.assign(**dict(finished[names].where(shared).items()))[shared.any(axis="columns")]
    by_method = common.groupby(["dataset", "method"])[names]
    columns = pd.MultiIndex.from_product([names, list(titles)], names=["criterion", "method"])
    means, sds = (table.unstack().reindex(columns=columns) for table in (by_method.mean(), by_method.std()))
    n_folds = common.groupby("dataset").size() // len(titles)
    counts = common.groupby("dataset")[names].count() // len(titles)
    left_out = _left_out(rows, finished, n_folds, titles)
    if gaps := list(_missing_values(counts, n_folds, criteria)):
        left_out = pd.DataFrame([*left_out.to_numpy().tolist(), *gaps], columns=left_out.columns)
    return Comparison(dict(group or {}), titles, criteria, means, sds, counts, n_folds, left_out)


def compare_groups(
    results: pd.DataFrame,
    along: Sequence[str] = ("correction",),
    criteria: Sequence[Criterion] = LOSSES,
    *,
    per_dataset: bool = False,
    baseline: str | None = None,
) -> list[Comparison]:
    """One comparison along the given axes for each combination of the other axes.

    Groups do not affect each other: a dataset that one group lacks still counts in the rest.
    """
    others = [] if "method" in along else [axis for axis in AXES if axis in results and axis not in along]
    naming = [a for a in others if a in ("transformation", "base") or results[a].nunique() > 1]
    keys = ["dataset"] * per_dataset + naming
    return [
        compare(rows_at(results, levels), along, criteria, group=levels, baseline=baseline)
        for levels in level_sets(results, keys)
    ]


def level_sets(results: pd.DataFrame, axes: Sequence[str]) -> list[dict[str, str]]:
    """The combinations of the axes that occur, in reading order. Other tools' methods keep their order."""
    found = results[list(axes)].drop_duplicates().to_dict("records") if axes else [{}]
    if "method" in axes and "base" not in results:
        return found
    return sorted(found, key=lambda levels: [level_order(*item) for item in levels.items()])


def rows_at(results: pd.DataFrame, levels: Mapping[str, str]) -> pd.DataFrame:
    """The rows that have all of the given levels."""
    keep = np.ones(len(results), dtype=bool)
    for axis, level in levels.items():
        keep &= (results[axis] == level).to_numpy()
    return results[keep]


def default_axes(results: pd.DataFrame) -> list[str]:
    """What to compare along when the user does not say: the first axis on which most methods have a rival."""
    if "correction" not in results:
        return ["method"]
    methods = results[list(AXES)].drop_duplicates()
    varying = [axis for axis in AXES if methods[axis].nunique() > 1]
    for axis in ("correction", "rules", "base", "transformation", "threshold", "settings"):
        if methods.duplicated([other for other in AXES if other != axis], keep=False).mean() > 0.5:
            # LCA is a rival of the rule methods, though the config files it under thresholds.
            with_lca = axis == "rules" and methods["threshold"].str.startswith("lca").any()
            return ["rules", "threshold"] if with_lca else [axis]
    return varying or ["method"]


def _joined(results: pd.DataFrame, along: Sequence[str]) -> pd.Series:
    labels = results[along[0]]
    for axis in along[1:]:
        labels = labels + " / " + results[axis]
    return labels


def _refuse_repeats(rows: pd.DataFrame) -> None:
    repeated = rows[rows.duplicated(["dataset", "method", "seed", "fold"])]
    if not repeated.empty:
        row = repeated.iloc[0]
        raise InputError(
            f"{row['method']} has two results for {row['dataset']}, seed {row['seed']}, fold {row['fold']}. "
            "Keep each study in a folder of its own, or choose one with --where data_hash=… or folds_hash=…."
        )


def _missing_values(
    counts: pd.DataFrame, n_folds: pd.Series, criteria: Sequence[Criterion]
) -> Iterator[tuple[str, int, str]]:
    """Rows for `left_out`: the criteria that have fewer folds than the others."""
    for dataset, row in counts[counts.lt(n_folds, axis="index").any(axis="columns")].iterrows():
        for used in sorted(set(row) - {n_folds[dataset]}):
            titles = [criterion.title for criterion in criteria if row[criterion.name] == used]
            yield dataset, used, f"values are missing for {listing(titles)}; other criteria are not affected"


def _left_out(
    rows: pd.DataFrame, finished: pd.DataFrame, n_folds: pd.Series, titles: Mapping[str, str]
) -> pd.DataFrame:
    expected = rows.drop_duplicates(["dataset", "seed", "fold"]).groupby("dataset").size()
    if "n_folds" in rows:
        planned = rows.groupby(["dataset", "seed"])["n_folds"].max().groupby("dataset").sum()
        expected = np.maximum(expected, planned)
    done = finished.groupby(["dataset", "method"]).size().to_dict()
    records = []
    for dataset, total in expected.items():
        used = int(n_folds.get(dataset, 0))
        if used == total:
            continue
        counts = {title: done.get((dataset, method), 0) for method, title in titles.items()}
        behind = [f"{title} has {count}" for title, count in counts.items() if count < total]
        if set(counts.values()) == {used}:
            reason = f"only {used} of {total} folds have finished"
        elif min(counts.values()) > used:
            reason = "the methods ran on different data, splits or folds"
        elif total == 1:
            reason = f"scores are missing for {listing((t for t in counts if not counts[t]), most=4)}"
        else:
            reason = f"of {total} folds, {listing(behind, most=4)}"
        records.append((dataset, used, reason))
    return pd.DataFrame(records, columns=["dataset", "folds_used", "reason"])
