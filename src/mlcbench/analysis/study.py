"""Decide which comparisons a report makes, and in which views."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mlcbench.analysis.comparison import Comparison, compare_groups, default_axes
from mlcbench.analysis.names import AXES, LOSSES, Criterion, level_title, listing
from mlcbench.analysis.paper.views import (
    AS_PUBLISHED,
    LIKE_FOR_LIKE,
    PUBLISHED_BR_THRESHOLD,
    ran_both_rules,
    select_view,
)
from mlcbench.analysis.statistics import MIN_DATASETS
from mlcbench.errors import InputError

MAX_METHODS = 100


@dataclass(frozen=True, eq=False)
class Study:
    """Results with their comparisons by view. Without both threshold rules, the only view is named ""."""

    results: pd.DataFrame
    criteria: Sequence[Criterion]
    along: Sequence[str]
    views: dict[str, list[Comparison]]
    headline: Criterion
    baseline: str | None
    br_threshold: str

    @property
    def from_runner(self) -> bool:
        return "correction" in self.results

    def filled(self, view: str) -> list[Comparison]:
        """The view's comparisons that have a dataset to show."""
        return [comparison for comparison in self.views[view] if comparison.n_datasets]

    def baseline_of(self, comparison: Comparison) -> str | None:
        """The method that the others are set against: the user's choice, or the one with no correction."""
        first = comparison.methods[0]
        if len(comparison.methods) == 1:
            return None
        if self.baseline is not None:
            return first if self.baseline in (first, comparison.titles[first]) else None
        plain = self.along[0] in ("correction", "rules") and first.partition(" / ")[0] == "none"
        return first if plain else None


def plan_study(
    results: pd.DataFrame,
    criteria: Sequence[Criterion] = LOSSES,
    *,
    along: Sequence[str] = (),
    baseline: str | None = None,
    headline: str | None = None,
    per_dataset: bool = False,
    br_threshold: str = PUBLISHED_BR_THRESHOLD,
) -> Study:
    """Group the results into comparisons. The options are those of `report.write_report`."""
    known = [axis for axis in (*AXES, "method") if axis in results]
    if unknown := [axis for axis in along if axis not in known]:
        raise InputError(f"Cannot compare along {unknown[0]!r}. Choose from: {', '.join(known)}.")
    if along and len(results[list(dict.fromkeys(along))].drop_duplicates()) == 1:
        varying = [axis for axis in known if results[axis].nunique() > 1]
        remedy = f"Choose from: {', '.join(varying)}." if varying else "Drop --compare."
        raise InputError(f"The results do not differ in {listing(along)}. {remedy}")
    along = ["method"] if "method" in along else list(dict.fromkeys(along)) or default_axes(results)
    # A few fixed splits allow no test, and often have a threshold or a target group of their own each.
    fixed_splits = "n_folds" in results and results["n_folds"].max() == 1
    per_dataset |= bool(fixed_splits and results["source"].nunique() < MIN_DATASETS)
    views = {
        view: compare_groups(rows, along, criteria, per_dataset=per_dataset, baseline=baseline)
        for view, rows in _rows_by_view(results, along, br_threshold).items()
        if not rows.empty
    }
    if (most := max(len(c.methods) for view in views.values() for c in view)) > MAX_METHODS:
        raise InputError(
            f"A comparison would have {most} methods, and a report takes {MAX_METHODS}, as it shows every "
            "pair. Choose some with --where."
        )
    titles = {method: title for view in views.values() for c in view for method, title in c.titles.items()}
    if baseline is not None and baseline not in (*titles, *titles.values()):
        raise InputError(
            f"There is no method {baseline!r} to use as the baseline. Choose from {listing(titles)}."
        )
    if not any(comparison.n_datasets for view in views.values() for comparison in view):
        dataset, _, reason = next(iter(views.values()))[0].left_out.iloc[0]
        raise InputError(
            f"No dataset has a fold that all methods finished ({dataset}: {reason}). Finish the runs, or "
            "choose methods with --where and criteria with --criteria, or compare them --per-dataset."
        )
    default = next((criterion for criterion in criteria if criterion.name == "micro_f1_loss"), criteria[0])
    chosen = select_criteria(criteria, [headline])[0] if headline else default
    return Study(results, criteria, along, views, chosen, baseline, br_threshold)


def select_criteria(criteria: Sequence[Criterion], names: Sequence[str]) -> list[Criterion]:
    """The criteria with the given names, or all if there are none."""
    by_name = {criterion.name.removeprefix("score:"): criterion for criterion in criteria}
    if unknown := [name for name in names if name not in by_name]:
        raise InputError(f"There is no criterion {unknown[0]!r}. Choose from: {', '.join(by_name)}.")
    return [by_name[name] for name in dict.fromkeys(names or by_name)]


def _rows_by_view(results: pd.DataFrame, along: Sequence[str], br_threshold: str) -> dict[str, pd.DataFrame]:
    if list(along) != ["correction"] or not (both := ran_both_rules(results)).any():
        return {"": results}
    rest = results[~both & (results["threshold"] != "scut")]
    # The threshold joins the group's name, where a single one would otherwise go unsaid.
    if rest["threshold"].nunique() == 1:
        other = f"threshold {level_title('threshold', rest['threshold'].iloc[0])}"
    else:
        other = "other thresholds"
    return {
        LIKE_FOR_LIKE: select_view(results, LIKE_FOR_LIKE),
        AS_PUBLISHED: select_view(results[both], AS_PUBLISHED, br_threshold),
        other: rest,
    }
