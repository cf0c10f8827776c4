"""The sections that compare methods within groups: the overview, the radar plots, tests and means."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.comparison import Comparison
from mlcbench.analysis.criteria import Criterion
from mlcbench.analysis.page import pair_tables, tables
from mlcbench.analysis.page.document import Part, Plot, Section, Text, tabs, view_tabs, with_caveats
from mlcbench.analysis.plots.ranks import MAX_OVERLAID, critical_differences, radar
from mlcbench.analysis.words import counted

MAX_DRAWN = 20  # more methods get no radar plots, and a diagram for the headline criterion only


def _by_view(analysis: Analysis, title: str, content: Callable[[str], list[Part]]) -> Section:
    return view_tabs(title, {view: content(view) for view in analysis.views})


def overview(analysis: Analysis) -> Section:
    """All comparisons of a view in one table."""

    def content(view: str) -> list[Part]:
        several = [comparison for comparison in analysis.filled(view) if comparison.n_datasets > 1]
        with_baseline = [comparison for comparison in several if analysis.baseline_of(comparison)]
        others = [comparison for comparison in several if comparison not in with_baseline]
        makers = ((pair_tables.changes_overview, with_baseline), (pair_tables.ranks_overview, others))
        parts = [make(analysis, view, comparisons) for make, comparisons in makers if comparisons]
        return with_caveats(parts, analysis.caveats)

    return _by_view(analysis, "At a glance", content)


def radars(analysis: Analysis) -> Section:
    """Radar plots for each comparison that has ranks to average, on at least three criteria."""

    def content(view: str) -> list[Part]:
        galleries: dict[str, list[Part]] = {}
        for c in analysis.filled(view):
            ranked = replace(c, criteria=[criterion for criterion in c.criteria if len(c.losses(criterion))])
            if len(c.methods) <= MAX_DRAWN and c.n_datasets > 1 and len(ranked.criteria) > 2:
                # A gallery for each transformation, as in the paper's Figures 1 and 2.
                shared = analysis.titles.levels(dict(list(c.group.items())[:1])) if len(c.group) > 1 else ""
                title = (
                    shared if len(c.methods) <= MAX_OVERLAID and shared else analysis.titles.levels(c.group)
                )
                together = len(c.methods) <= MAX_OVERLAID and not shared
                plots = with_caveats(_radars(view, ranked), c.caveats)
                galleries.setdefault("All groups" if together else title, []).extend(plots)
        if not galleries:
            return []
        panels = [Section(title, [Section("", plots, "gallery")]) for title, plots in galleries.items()]
        intro = Text("The best rank, 1, is at the centre: a smaller outline is better.")
        return [intro, tabs("ranks", panels)]

    return _by_view(analysis, "Average ranks", content)


def _radars(view: str, comparison: Comparison) -> list[Plot]:
    place, name = tables.place(view, comparison), f"radar {view} {comparison.title}"
    caption = f"{place}: {comparison.n_datasets} datasets."
    if len(comparison.methods) <= MAX_OVERLAID:
        return [Plot(name, caption, partial(radar, comparison, place))]
    return [
        Plot(
            f"{name} {title}",
            f"{title}. {caption} Grey lines are the other methods.",
            partial(radar, comparison, f"{title} in {place}" if comparison.group or view else title, method),
        )
        for method, title in comparison.titles.items()
    ]


def details(analysis: Analysis) -> Section:
    """Each comparison's tests, effect sizes, diagrams and means."""

    def content(view: str) -> list[Part]:
        panels = [
            Section(c.title, with_caveats(_details(analysis, view, c), c.caveats))
            for c in analysis.views[view]
            if c.n_datasets
        ]
        return [tabs("group", panels)] if panels else []

    tested = any(comparison.testable for comparison in analysis.groups)
    return _by_view(analysis, "Tests and means" if tested else "Means", content)


def _details(analysis: Analysis, view: str, comparison: Comparison) -> list[Part]:
    if comparison.single:
        return [tables.single_dataset_table(view, comparison, analysis.ordered(comparison.criteria))]
    means = Section("Per dataset", [means_tabs(analysis, view, comparison)])
    if len(comparison.methods) == 1:
        return [means]
    effects = Section("Effect sizes", [pair_tables.effects_table(analysis, view, comparison)])
    if not any(map(comparison.can_test, comparison.criteria)):
        few = f"With {counted(comparison.n_datasets, 'dataset')} there is no test, so these are means only."
        return [Text(few, style="aside"), tabs("show", [means, effects])]
    tests = Section("Tests", [pair_tables.tests_table(analysis, view, comparison)])
    return [tabs("show", [tests, diagrams(analysis, view, comparison), effects, means])]


def means_tabs(analysis: Analysis, view: str, comparison: Comparison) -> Section:
    """A table of datasets by methods for each criterion."""
    criteria = analysis.ordered(comparison.criteria)
    return tabs("criterion", [Section(c.title, [tables.means_table(view, comparison, c)]) for c in criteria])


def diagrams(analysis: Analysis, view: str, comparison: Comparison) -> Section:
    """A critical-difference diagram for each criterion that can be tested."""
    criteria = [c for c in analysis.ordered(comparison.criteria) if comparison.can_test(c)]
    place, procedure = tables.place(view, comparison), comparison.procedure
    tests = f"the Friedman test and the {procedure.title} test, both adjusted,"
    if not comparison.gated:
        tests = f"the {procedure.title} test"
    reading = f"A bar joins neighbours that {tests} cannot tell apart."
    if procedure.against_baseline:
        reading = f"A star marks a method that {tests} can tell from the baseline."
    if len(comparison.methods) > MAX_DRAWN and len(criteria) > 1:
        criteria, reading = criteria[:1], f"{reading} For another criterion, give --headline."

    def diagram(criterion: Criterion) -> Plot:
        caption = f"{place}: average ranks on {criterion.title}, with the best on the left. {reading}"
        draw = partial(critical_differences, comparison, criterion, place)
        return Plot(f"cd {view} {comparison.title} {criterion.title}", caption, draw)

    return tabs("criterion", [Section(c.title, [diagram(c)]) for c in criteria], "Critical differences")
