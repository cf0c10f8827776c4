"""All methods in one ranking, with what each costs. The report and the console both show it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mlcbench.analysis import statistics
from mlcbench.analysis.axes import AXES, conditions, level_sets, rows_at, scorings
from mlcbench.analysis.compared import Comparison
from mlcbench.analysis.comparison import compare
from mlcbench.analysis.criteria import Criterion
from mlcbench.analysis.failures import has_failed
from mlcbench.analysis.origins import is_fitted_here
from mlcbench.analysis.pairs import DEFAULT_PROCEDURE, Procedure
from mlcbench.analysis.titles import Titles
from mlcbench.results.schema import TIMES


@dataclass(frozen=True, eq=False)
class Leaderboard:
    """Whole methods, ranked on one criterion.

    Attributes
    ----------
    comparison : Comparison
        Its criteria are those that all methods have.
    rows : DataFrame
        The results of its methods on its datasets.
    unranked : DataFrame
        The results of the methods that lack too many datasets to be ranked.
    """

    comparison: Comparison
    criterion: Criterion
    rows: pd.DataFrame
    unranked: pd.DataFrame

    @property
    def n_datasets(self) -> int:
        return len(self.comparison.losses(self.criterion))

    @property
    def single(self) -> bool:
        """Whether the ranking is of just one dataset, in one form."""
        return self.rows["dataset"].nunique() == 1

    @property
    def reference(self) -> str:
        """The method that the table tests the others against: the best control, or else the best of all."""
        return self.comparison.best_of(self.comparison.controls, self.criterion) or self.table.index[0]

    @property
    def subjects(self) -> list[str]:
        """The methods that the report tells of, the best first: the user's own, or else the baseline."""
        chosen = self.comparison.own or self.comparison.controls
        return [method for method in self.table.index if method in chosen] if len(self.table) > 1 else []

    @property
    def timed(self) -> bool:
        return bool(self.table["fit_seconds"].notna().any())

    @property
    def timed_alone(self) -> bool:
        """Whether every time is that of the method alone. Format 1 has only the fits that methods shared."""
        finished = self.rows[~has_failed(self.rows) & is_fitted_here(self.rows)]
        return "alone_seconds" in finished and bool(finished["alone_seconds"].notna().all())

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per method, best first: place, name, mean, sd, rank, wins, the times and failed_folds.

        `wins` counts the datasets on which a method is the best, alone or not, unless all methods tie. `sd`
        is over the folds of a single dataset, and otherwise NaN. Times are means per fold, with every dataset
        weighing the same.
        """
        comparison, name = self.comparison, self.criterion.name
        places = comparison.standing(self.criterion)
        single = comparison.sds[name].dropna(how="all").mean() if self.single else np.nan
        wins = statistics.best(comparison.losses(self.criterion)).sum(axis=0)
        columns = {
            "place": places,
            "name": pd.Series(comparison.titles),
            "mean": comparison.scores(self.criterion).mean(),
            "sd": single,
            "rank": comparison.ranks.loc[name],
            "wins": pd.Series(wins, comparison.methods),
        }
        table = pd.DataFrame(columns, index=places.index).join(self._seconds()).rename_axis("method")
        failed = comparison.failures.groupby("method")["folds"].sum()
        return table.assign(failed_folds=failed.reindex(table.index, fill_value=0))

    @property
    def is_tested(self) -> bool:
        return self.comparison.can_test(self.criterion)

    @cached_property
    def data(self) -> pd.DataFrame:
        """The `table` as users get it, with each method's test against the `reference` if there is one."""
        data = self.table.reset_index().rename(columns={"name": "title", "rank": "average_rank"})
        data = data.assign(criterion=self.criterion.key, n_datasets=self.n_datasets)
        if not self.is_tested:
            return data
        p_values = self.comparison.against(self.reference, self.criterion)["p_adjusted"]
        return data.assign(tested_against=self.reference, p_adjusted=data["method"].map(p_values))

    def _seconds(self) -> pd.DataFrame:
        by_method = mean_seconds(self.rows).groupby("method")
        # A mean over only some of the datasets could not be set beside the others.
        return by_method.mean().where(by_method.count() == self.rows["dataset"].nunique())


def mean_seconds(rows: pd.DataFrame) -> pd.DataFrame:
    """By method and dataset, the `fit_seconds` and `predict_seconds` of a fold, had the method run alone."""
    times = rows.reindex(columns=list(TIMES)).astype(float)
    shared = times["fit_seconds"] + times.pop("correct_seconds")
    times["fit_seconds"] = (times.pop("alone_seconds") - times["predict_seconds"]).fillna(shared)
    return times.groupby([rows["method"], rows["dataset"]]).mean()


def compared_singly(results: pd.DataFrame) -> bool:
    """A few fixed splits allow no test, and often have a threshold or a target group of their own each."""
    fixed_splits = "n_folds" in results and results["n_folds"].max() == 1
    return bool(fixed_splits and results["source"].nunique() < statistics.MIN_DATASETS)


def leaderboards(
    results: pd.DataFrame,
    criteria: Sequence[Criterion],
    headline: Criterion,
    titles: Titles,
    *,
    per_dataset: bool = False,
    controls: Collection[str] = (),
    own: Collection[str] = (),
    procedure: Procedure = DEFAULT_PROCEDURE,
) -> list[Leaderboard]:
    """One leaderboard; or one for each dataset, rule for 0/0 or condition, where those must stay apart.

    `controls` and `own` are as for `compare`.
    """
    boards = []
    apart = [*(["dataset"] if per_dataset else []), *scorings(results), *conditions(results)]
    for group in level_sets(results, apart):
        stored = rows_at(results, group)
        rows = _one_name_each(stored)
        names = dict(zip(stored["method"], rows["method"], strict=True))
        ranked = rows["method"].isin(rankable(rows, headline))
        if not ranked.any():
            continue
        rows, unranked = rows[ranked], rows[~ranked]
        # A user's method has one name here too.
        mine, tested = ({names[m] for m in methods if m in names} for methods in (own, controls))
        found = compare(
            rows,
            ["method"],
            criteria,
            group=group,
            controls=tested,
            own=mine,
            procedure=procedure,
            titles=titles,
        )
        found = replace(found, criteria=[criterion for criterion in criteria if len(found.losses(criterion))])
        if headline in found.criteria:
            used = rows[rows["dataset"].isin(found.means[headline.name].dropna().index)]
            boards.append(Leaderboard(found, headline, used, unranked))
    return boards


def _one_name_each(rows: pd.DataFrame) -> pd.DataFrame:
    """A target group is part of a stored method's name, but here it is part of the dataset's."""
    if "base" not in rows:
        return rows
    return rows.assign(
        method=rows.groupby([axis for axis in AXES if axis in rows])["method"].transform("first")
    )


def rankable(rows: pd.DataFrame, criterion: Criterion) -> list[str]:
    """All methods, unless those that lag behind would cost the others more than half of their datasets."""
    scored = rows[rows[criterion.name].notna() | has_failed(rows)]
    datasets = {method: frozenset(names) for method, names in scored.groupby("method")["dataset"]}
    if not datasets:
        return []
    enough = max(map(len, datasets.values())) / 2
    if len(frozenset.intersection(*datasets.values())) >= enough:
        return list(datasets)
    covering = {
        wanted: [method for method, names in datasets.items() if names >= wanted]
        for wanted in datasets.values()
        if len(wanted) >= enough
    }
    return covering[max(covering, key=lambda wanted: (len(covering[wanted]), len(wanted)))]
