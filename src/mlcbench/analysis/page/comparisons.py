"""The sections that compare methods: the overview, the radar plots, and each group's tests and means."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from mlcbench.analysis.comparison import Comparison, level_sets, rows_at
from mlcbench.analysis.names import AXES, directions, key_criteria, level_title, levels_title
from mlcbench.analysis.page import tables
from mlcbench.analysis.page.document import (
    Cell,
    Part,
    Plot,
    Section,
    Table,
    Text,
    label,
    number,
    sentence_case,
    tabs,
)
from mlcbench.analysis.plots.ranks import MAX_OVERLAID, critical_differences, radar
from mlcbench.analysis.plots.study import gain_bars
from mlcbench.analysis.study import Study
from mlcbench.analysis.views import AS_PUBLISHED, LIKE_FOR_LIKE


def views_note(study: Study) -> list[Text]:
    """What the two views are, if the study has them."""
    if AS_PUBLISHED not in study.views:
        return []
    br = "a fixed 0.5" if study.br_threshold == "fixed" else "S-Cut"
    text = (
        f"{sentence_case(LIKE_FOR_LIKE)}, every method gets thresholds tuned by S-Cut. "
        f"{sentence_case(AS_PUBLISHED)} is the setting that the paper's numbers suggest, though its text "
        "names S-Cut throughout: uncorrected LPW at a fixed 0.5 against corrected LPW with S-Cut, and all "
        f"of BR with {br}."
    )
    return [Text(text, "Two views.", "aside")]


def _by_view(study: Study, title: str, content: Callable[[str], list[Part]]) -> Section:
    return tabs(title, [Section(sentence_case(view), content(view)) for view in study.views])


def overview(study: Study) -> Section:
    """All comparisons of a view in one table."""

    def content(view: str) -> list[Part]:
        several = [c for c in study.filled(view) if len(c.methods) > 1 and c.n_datasets > 1]
        with_baseline = [comparison for comparison in several if study.baseline_of(comparison)]
        others = [comparison for comparison in several if comparison not in with_baseline]
        makers = ((tables.changes_overview, with_baseline), (tables.ranks_overview, others))
        return [make(study, view, comparisons) for make, comparisons in makers if comparisons]

    return _by_view(study, "At a glance", content)


def radars(study: Study) -> Section:
    """A radar plot for each comparison that has ranks to average, and at least three criteria."""

    def content(view: str) -> list[Part]:
        galleries: dict[str, list[Part]] = {}
        for c in study.filled(view):
            if len(c.methods) > 1 and c.n_datasets > 1 and len(c.criteria) > 2:
                others = " Grey lines are the other methods." if len(c.methods) > MAX_OVERLAID else ""
                caption = f"{tables.place(view, c)}: {c.n_datasets} datasets.{others}"
                # A gallery for each transformation, as in the paper's Figures 1 and 2.
                shared = levels_title(dict(list(c.group.items())[:1])) if len(c.group) > 1 else ""
                plot = Plot(f"radar {view} {c.title}", caption, partial(radar, c))
                galleries.setdefault(shared, []).append(plot)
        if not galleries:
            return []
        intro = (
            f"The best rank, 1, is at the centre: a smaller outline is better. {directions(study.criteria)}"
        )
        panels = [Section(title, [Section("", plots, "gallery")]) for title, plots in galleries.items()]
        return [Text(intro), tabs("", panels)]

    return _by_view(study, "Average ranks", content)


def details(study: Study) -> Section:
    """Each comparison's tests, effect sizes, diagrams and means."""

    def content(view: str) -> list[Part]:
        panels = [Section(comparison.title, _details(view, comparison)) for comparison in study.filled(view)]
        return [tabs("", panels)] if panels else []

    tested = any(comparison.testable for view in study.views.values() for comparison in view)
    return _by_view(study, "Tests and means" if tested else "Means", content)


def _details(view: str, comparison: Comparison) -> list[Part]:
    if comparison.n_datasets == 1:
        return [tables.single_dataset_table(view, comparison)]
    means = [Section(c.title, [tables.means_table(view, comparison, c)]) for c in comparison.criteria]
    panels = [Section("Per dataset", [tabs("", means)])]
    if len(comparison.methods) > 1:
        panels.append(Section("Effect sizes", [tables.effects_table(view, comparison)]))
    if not any(map(comparison.can_test, comparison.criteria)):
        few = Text(
            f"{comparison.n_datasets} datasets are too few for a test, so these are means only.",
            style="aside",
        )
        return [*[few] * (len(comparison.methods) > 1), tabs("", panels)]
    caption = (
        f"{tables.place(view, comparison)}: average ranks over {comparison.n_datasets} datasets, with the "
        "best on the left. A bar joins neighbours that the Friedman test followed by Wilcoxon tests, with "
        f"Holm's adjustment, does not tell apart. {directions(comparison.criteria)}"
    )
    diagram = Plot(f"cd {view} {comparison.title}", caption, partial(critical_differences, comparison))
    first = [
        Section("Tests", [tables.tests_table(view, comparison)]),
        Section("Critical differences", [diagram]),
    ]
    return [tabs("", first + panels[::-1])]


def gain_section(study: Study, gains: pd.DataFrame) -> Section:
    """The split of `views.split_gain` as a plot and a table for each transformation, LPW first."""
    title = "Thresholds or correction?"
    if gains.empty:
        return Section(title)
    intro = Text(
        "Going from the uncorrected classifier at 0.5 to a corrected one with S-Cut changes two things. "
        "The first step gives the uncorrected classifier S-Cut, and the second adds the correction. For "
        "LPW, the two steps add up to the gain in the as-published view; for both, the second is the gain "
        "like for like."
    )
    panels = []
    for name in sorted(gains["transformation"].unique(), reverse=True):
        shown = level_title("transformation", name)
        rows = gains[gains["transformation"] == name]
        axes = [axis for axis in AXES[1:] if axis in rows]
        titled = rows.assign(title=[levels_title(levels) for levels in rows[axes].to_dict("records")])
        caption = f"{shown}: the mean fall in each loss over datasets. Bars to the right are gains."
        plot = Plot(f"gain {name}", caption, partial(gain_bars, titled, key_criteria(study.criteria)))
        numbers = Section("Table of all criteria", [_gain_table(study, shown, rows, axes)])
        panels.append(Section(shown, [tabs("", [Section("Plot", [plot]), numbers])]))
    return Section(title, [intro, tabs("", panels)])


def _gain_table(study: Study, transformation: str, gains: pd.DataFrame, axes: list[str]) -> Table:
    rows = []
    for levels in level_sets(gains, axes):
        values = rows_at(gains, levels)
        for column, step in (("thresholds", "thresholds"), ("corrected", "correction")):
            first = column == "thresholds"
            start = [
                label(levels_title(levels) if first else "", first=first),
                Cell(str(values["n_datasets"].iloc[0]) if first else ""),
            ]
            rows.append(
                [*start, label(step), *(Cell(number(value, signed=True)) for value in values[column])]
            )
    header = [
        label("Method"),
        Cell("n"),
        label("Step"),
        *(Cell(criterion.title) for criterion in study.criteria),
    ]
    caption = f"{transformation}: the mean fall in each loss over n datasets, by step. Positive is a gain."
    return Table(f"gain {transformation}", caption, [header], rows, gains)
