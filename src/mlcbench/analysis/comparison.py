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
        Over seeds and folds. A row per dataset, and the columns (criterion, method).
    n_folds : Series
        How many folds, over all seeds, are behind each dataset's means.
    left_out : DataFrame
        The columns dataset, folds_used and reason.
    """

    group: dict[str, str]
    titles: dict[str, str]
    criteria: Sequence[Criterion]
    means: pd.DataFrame
    sds: pd.DataFrame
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
        """The means as (n_datasets, n_methods), negated where higher is better."""
        return criterion.sign * self._scores[criterion.name]

    @cached_property
    def _scores(self) -> dict[str, np.ndarray]:
        return {criterion.name: self.means[criterion.name].to_numpy() for criterion in self.criteria}

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """Average ranks, 1 being the best: a row per criterion and a column per method."""
        rows = {c.name: statistics.ranks(self.losses(c)).mean(axis=0) for c in self.criteria}
        return pd.DataFrame.from_dict(rows, orient="index", columns=self.methods)

    @cached_property
    def friedman(self) -> pd.DataFrame:
        """Per criterion `p`, and `p_holm` adjusted over the criteria. NaN with too few datasets."""
        p = [statistics.friedman(self.losses(c)) if self.testable else np.nan for c in self.criteria]
        adjusted = statistics.holm(p) if self.testable else p
        return pd.DataFrame({"p": p, "p_holm": adjusted}, index=[c.name for c in self.criteria])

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
        pairs["p_holm"] = (
            pairs.groupby("criterion")["p"].transform(statistics.holm) if self.testable else np.nan
        )
        pairs["decision"] = pairs.pop("favours") * (pairs["p_holm"] < ALPHA)
        pairs["friedman_p_holm"] = self.friedman["p_holm"].reindex(pairs["criterion"]).to_numpy()
        pairs["significant"] = (pairs["decision"] != 0) & (pairs["friedman_p_holm"] < ALPHA)
        return pairs

    def _pair_rows(self, criterion: Criterion) -> Iterator[tuple]:
        losses = dict(zip(self.methods, self.losses(criterion).T, strict=True))
        for a, b in combinations(self.methods, 2):
            counts = statistics.win_tie_loss(losses[a], losses[b])
            size = statistics.median_difference(criterion.sign * losses[a], criterion.sign * losses[b])
            if self.testable:
                test = statistics.wilcoxon(losses[a], losses[b])
                yield (criterion.name, a, b, *counts, *size, test.p, -test.sign)
            else:
                yield (criterion.name, a, b, *counts, size.estimate, np.nan, np.nan, np.nan, 0)


def compare(
    results: pd.DataFrame,
    along: Sequence[str] = ("method",),
    criteria: Sequence[Criterion] = LOSSES,
    *,
    group: Mapping[str, str] | None = None,
    baseline: str | None = None,
) -> Comparison:
    """Compare all rows of `results`, taking each combination of the columns `along` as a method.

    A fold counts only if every method has every criterion for it, from the same data and the same split.
    `baseline` names the method to put first.
    """
    rivals = level_sets(results, along)
    titles = dict(zip((" / ".join(levels.values()) for levels in rivals), rival_titles(rivals), strict=True))
    titles = dict(sorted(titles.items(), key=lambda item: baseline not in item))
    names = [criterion.name for criterion in criteria]
    rows = results.assign(method=_joined(results, along))
    _refuse_repeats(rows)
    fold_id = [name for name in ("dataset", "seed", "fold", "data_hash", "folds_hash") if name in rows]
    finished = rows[np.isfinite(rows[names]).all(axis="columns")]
    common = finished[finished.groupby(fold_id, dropna=False)["method"].transform("size") == len(titles)]
    by_method = common.groupby(["dataset", "method"])[names]
    columns = pd.MultiIndex.from_product([names, list(titles)], names=["criterion", "method"])
    means, sds = (table.unstack().reindex(columns=columns) for table in (by_method.mean(), by_method.std()))
    n_folds = common.groupby("dataset").size() // len(titles)
    left_out = _left_out(rows, finished, n_folds, titles)
    return Comparison(dict(group or {}), titles, criteria, means, sds, n_folds, left_out)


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
