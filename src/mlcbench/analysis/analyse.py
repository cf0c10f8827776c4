"""Decide which comparisons a report makes, and in which views."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from mlcbench.analysis.axes import AXES, default_axes, mildest, scorings
from mlcbench.analysis.compared import Comparison
from mlcbench.analysis.comparison import compare_groups
from mlcbench.analysis.criteria import LOSSES, Criterion, default_headline, key_criteria, leading, stored_name
from mlcbench.analysis.failures import FAILURE_RULE, failure_counts, failure_sentences
from mlcbench.analysis.leaderboard import Leaderboard, compared_singly, leaderboards, rankable
from mlcbench.analysis.origins import users_methods
from mlcbench.analysis.pairs import DEFAULT_PROCEDURE, Procedure
from mlcbench.analysis.paper.views import (
    AS_PUBLISHED,
    LIKE_FOR_LIKE,
    PUBLISHED_BR_THRESHOLD,
    is_the_study,
    ran_both_rules,
    select_view,
)
from mlcbench.analysis.sources import shared_source_sentences
from mlcbench.analysis.titles import Titles
from mlcbench.analysis.words import listing
from mlcbench.conditions import NO_CONDITION
from mlcbench.errors import InputError

MAX_METHODS = 100
MAX_DRAWN = 5  # criteria


@dataclass(frozen=True, eq=False)
class Analysis:
    """Results with their leaderboards, and their groups' comparisons by view.

    Outside the paper's study, the only view is named "". `own` has the user's methods. Each condition has its
    leaderboards, and only the mildest has groups.
    """

    results: pd.DataFrame
    criteria: Sequence[Criterion]
    along: Sequence[str]
    views: dict[str, list[Comparison]]
    boards: list[Leaderboard]
    headline: Criterion
    procedure: Procedure
    br_threshold: str
    titles: Titles
    own: Collection[str]
    is_papers_study: bool

    @property
    def from_runner(self) -> bool:
        return "correction" in self.results

    @cached_property
    def own_titles(self) -> set[str]:
        """What tables and figures call the user's methods, and no other."""
        titles = {(self.titles[method], method in self.own) for method in self.titles.methods}
        titles |= {(title, m in c.own) for c in self.groups for m, title in c.titles.items()}
        return {title for title, is_own in titles if is_own and (title, False) not in titles}

    @cached_property
    def caveats(self) -> list[str]:
        """`Comparison.data_caveats` for a text or table that draws on several comparisons."""
        sources = self.results.groupby("dataset")["source"].first()
        failed = failure_sentences(failure_counts(self.results), self.titles.methods, ranked=False)
        return [*failed, *([FAILURE_RULE] if failed else []), *shared_source_sentences(sources)]

    def ordered(self, criteria: Sequence[Criterion]) -> list[Criterion]:
        """The criteria as tables and tabs have them: the headline first."""
        return leading(self.headline, criteria) if self.headline in criteria else list(criteria)

    def drawn(self) -> list[Criterion]:
        """The few criteria that get a figure."""
        return self.ordered(
            self.criteria
            if len(self.criteria) <= MAX_DRAWN
            else leading(self.headline, key_criteria(self.criteria))
        )

    def filled(self, view: str) -> list[Comparison]:
        """The view's comparisons that have a dataset and two methods to show."""
        return [c for c in self.views[view] if c.n_datasets and len(c.methods) > 1]

    @property
    def groups(self) -> list[Comparison]:
        return [comparison for view in self.views for comparison in self.filled(view)]

    def repeats_a_group(self, board: Leaderboard) -> bool:
        """Whether a group's comparison has the leaderboard's methods and datasets, and so its numbers."""
        return any(same_ground(board.comparison, group) for group in self.groups)

    def is_a_board(self, group: Comparison) -> bool:
        return any(same_ground(board.comparison, group) for board in self.boards)

    def baseline_of(self, comparison: Comparison) -> str | None:
        """The method that the others are set against: the user's choice, or the one with no correction."""
        first = comparison.methods[0]
        if len(comparison.methods) < 2:
            return None
        if comparison.controls:  # a user's method among all others has a section of its own
            is_told = first in comparison.own and list(self.along) == ["method"]
            return first if len(comparison.controls) == 1 and not is_told else None
        plain = self.along[0] in ("correction", "rules") and comparison.levels[first][self.along[0]] == "none"
        return first if plain else None


def same_ground(a: Comparison, b: Comparison) -> bool:
    """Whether two comparisons are of the same methods on the same datasets, in the same condition."""
    if a.group.get("condition", NO_CONDITION) != b.group.get("condition", NO_CONDITION):
        return False
    return set(a.stored.values()) == set(b.stored.values()) and a.means.index.equals(b.means.index)


def analyse(
    results: pd.DataFrame,
    criteria: Sequence[Criterion] = LOSSES,
    *,
    along: Sequence[str] = (),
    baseline: str | None = None,
    headline: str | None = None,
    per_dataset: bool = False,
    br_threshold: str = PUBLISHED_BR_THRESHOLD,
    procedure: Procedure = DEFAULT_PROCEDURE,
    titles: Titles | None = None,
    own: Collection[str] | None = None,
    all_pairs: bool = False,
) -> Analysis:
    """Rank the methods, and group them into comparisons. The options are those of `ReportOptions`.

    `own` is given where the results are those of two folders, and names the first one's methods. They
    are then tested against all others, unless there is a `baseline` or `all_pairs` is set.
    """
    along = _checked_axes(results, along)
    per_dataset |= compared_singly(results)
    titles = titles or Titles(results)
    baseline = next((method for method, title in titles.methods.items() if title == baseline), baseline)
    if along == ["method"] and baseline is not None and baseline not in titles.methods:
        baseline = _only_method_with(results, baseline, titles) or baseline
    if baseline is not None and all_pairs:
        raise InputError("--baseline tests one method's pairs, and --all-pairs all. Give one of them.")
    controls = [baseline] if baseline is not None else [] if all_pairs else list(own or ())
    chosen = select_criteria(criteria, [headline])[0] if headline else default_headline(criteria)
    grouped = mildest(results)
    if own is not None and along == ["method"] and not per_dataset and not scorings(results):
        # A trial on a few datasets must not cost the one group of all methods its tests.
        grouped = grouped[grouped["method"].isin([baseline, *rankable(grouped, chosen)])]
    if own is None:
        own = users_methods(results)
    if set(results["method"]) <= set(own):  # which would mark everything
        own = []
    is_papers_study = along == ["correction"] and is_the_study(results)
    by_view = _rows_by_view(grouped, br_threshold, titles) if is_papers_study else {"": grouped}
    views = {
        view: compare_groups(
            rows,
            along,
            criteria,
            per_dataset=per_dataset,
            controls=controls,
            own=own,
            procedure=procedure,
            titles=titles,
        )
        for view, rows in by_view.items()
        if not rows.empty
    }
    groups = [comparison for view in views.values() for comparison in view]
    _check_groups(groups, titles.methods, baseline)
    if baseline is not None:
        # A level, such as scm, is a baseline for the leaderboards too if only one of their methods has it.
        named = {c.stored[method] for c in groups for method in c.controls} | (
            {baseline} & set(titles.methods)
        )
        controls = list(named) if len({titles[method] for method in named}) == 1 else []
    boards = leaderboards(
        results,
        criteria,
        chosen,
        titles,
        per_dataset=per_dataset,
        controls=controls,
        own=own,
        procedure=procedure,
    )
    return Analysis(
        results, criteria, along, views, boards, chosen, procedure, br_threshold, titles, own, is_papers_study
    )


def _only_method_with(results: pd.DataFrame, part: str, titles: Titles) -> str | None:
    """The method with a part of this name or title, such as mlknn, if there is just one."""
    methods = {
        method
        for axis in AXES
        if axis in results
        for method, level in results[["method", axis]].drop_duplicates().to_numpy()
        if part in (level, titles.level(axis, level))
    }
    return methods.pop() if len(methods) == 1 else None


def _checked_axes(results: pd.DataFrame, along: Sequence[str]) -> list[str]:
    known = [axis for axis in (*AXES, "method") if axis in results]
    if unknown := [axis for axis in along if axis not in known]:
        raise InputError(f"Cannot compare along {unknown[0]!r}. Choose from: {', '.join(known)}.")
    if along and len(results[list(dict.fromkeys(along))].drop_duplicates()) == 1:
        varying = [axis for axis in known if results[axis].nunique() > 1]
        remedy = f"Choose from: {', '.join(varying)}." if varying else "Drop --compare."
        raise InputError(f"The results do not differ in {listing(along)}. {remedy}")
    return ["method"] if "method" in along else list(dict.fromkeys(along)) or default_axes(results)


def _check_groups(groups: Sequence[Comparison], titles: Mapping[str, str], baseline: str | None) -> None:
    if (most := max(len(comparison.methods) for comparison in groups)) > MAX_METHODS:
        raise InputError(
            f"A comparison would have {most} methods, and a report takes {MAX_METHODS}. Choose some with "
            "--where."
        )
    if baseline not in (None, *titles) and not any(c.controls for c in groups):
        names = dict.fromkeys([*(title for c in groups for title in c.titles.values()), *titles.values()])
        raise InputError(
            f"There is no method {baseline!r} to use as the baseline. Choose from "
            f"{listing(map(repr, names), 30)}."
        )
    if not any(comparison.n_datasets for comparison in groups):
        dataset, _, reason = groups[0].left_out.iloc[0]
        raise InputError(
            f"No dataset has a fold that all methods finished ({dataset}: {reason}). Finish the runs, or "
            "choose methods with --where and criteria with --criteria, or compare them --per-dataset."
        )


def select_criteria(criteria: Sequence[Criterion], names: Sequence[str]) -> list[Criterion]:
    """The criteria with the given names, or all if there are none. A score also answers to its loss's."""
    by_name = {criterion.key: criterion for criterion in criteria}
    known = {stored_name(criterion): criterion for criterion in criteria} | by_name
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"There is no criterion {unknown[0]!r}. Choose from: {', '.join(by_name)}.")
    return list(dict.fromkeys(known[name] for name in names or by_name))


def _rows_by_view(results: pd.DataFrame, br_threshold: str, titles: Titles) -> dict[str, pd.DataFrame]:
    if not (both := ran_both_rules(results)).any():
        return {"": results}
    rest = results[~both & (results["threshold"] != "scut")]
    # The threshold joins the group's name, where a single one would otherwise go unsaid.
    if rest["threshold"].nunique() == 1:
        other = f"threshold {titles.level('threshold', rest['threshold'].iloc[0])}"
    else:
        other = "other thresholds"
    return {
        LIKE_FOR_LIKE: select_view(results, LIKE_FOR_LIKE),
        AS_PUBLISHED: select_view(results[both], AS_PUBLISHED, br_threshold),
        other: rest,
    }
