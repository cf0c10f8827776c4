"""The sections that compare methods within groups: the overview, the tests and the means."""

from functools import partial

from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.compared import Comparison
from mlcbench.analysis.criteria import Criterion
from mlcbench.analysis.page import overviews, pair_tables, tables
from mlcbench.analysis.page.document import Part, Plot, Section, Text, tabs, view_tabs, with_caveats
from mlcbench.analysis.plots.ranks import critical_differences
from mlcbench.analysis.words import counted


def overview(analysis: Analysis) -> Section:
    """All comparisons of a view in one table."""

    def content(view: str) -> list[Part]:
        several = [comparison for comparison in analysis.filled(view) if comparison.n_datasets > 1]
        with_baseline = [comparison for comparison in several if analysis.baseline_of(comparison)]
        others = [comparison for comparison in several if comparison not in with_baseline]
        makers = ((overviews.changes_overview, with_baseline), (overviews.ranks_overview, others))
        parts = [make(analysis, view, comparisons) for make, comparisons in makers if comparisons]
        return with_caveats(parts, analysis.caveats)

    return view_tabs("At a glance", {view: content(view) for view in analysis.views})


def details(analysis: Analysis) -> Section:
    """Each comparison's tests, effect sizes, diagram and means."""

    def content(view: str) -> list[Part]:
        panels = [
            Section(c.title, with_caveats(_details(analysis, view, c), c.caveats))
            for c in analysis.views[view]
            if c.n_datasets
        ]
        return [tabs("group", panels)] if any(panel.parts for panel in panels) else []

    tested = any(comparison.testable for comparison in analysis.groups)
    title = "Tests and means" if tested else "Means"
    return view_tabs(title, {view: content(view) for view in analysis.views})


def _details(analysis: Analysis, view: str, comparison: Comparison) -> list[Part]:
    """What the comparison's leaderboard, if it is one, does not show."""
    is_board, criteria = analysis.is_a_board(comparison), analysis.ordered(comparison.criteria)
    if comparison.single:
        name = f"means {view} {comparison.title}"
        return [] if is_board else [tables.criteria_table(name, view, comparison, criteria)]
    means = Section("Per dataset", [means_tabs(analysis, view, comparison)])
    if len(comparison.methods) == 1:
        return [means]
    effects = Section("Effect sizes", [pair_tables.effects_table(analysis, view, comparison)])
    if not any(map(comparison.can_test, comparison.criteria)):
        few = f"With {counted(comparison.n_datasets, 'dataset')}, there is no test over the datasets."
        return [Text(few, style="aside"), tabs("show", [means, effects])]
    # The paper's study has its radar plots instead.
    has_diagrams = not (is_board or analysis.is_papers_study)
    panels = [
        Section("Tests", [pair_tables.tests_table(analysis, view, comparison)]),
        Section("Friedman test", overviews.friedman_table(view, comparison, criteria)),
        Section("Bayesian test", pair_tables.bayesian_table(analysis, view, comparison)),
        *([diagrams(analysis, view, comparison, alone=len(analysis.groups) == 1)] if has_diagrams else []),
        effects,
    ]
    # Whoever has a method of their own looks for its table first.
    return [tabs("show", [means, *panels] if comparison.own else [*panels, means])]


def means_tabs(analysis: Analysis, view: str, comparison: Comparison) -> Section:
    """A table of datasets by methods for each criterion."""
    panels = [
        Section(criterion.title, [tables.means_table(view, comparison, criterion, analysis.headline)])
        for criterion in analysis.ordered(comparison.criteria)
    ]
    return tabs("criterion", panels)


def diagrams(analysis: Analysis, view: str, comparison: Comparison, *, alone: bool) -> Section:
    """Critical-difference diagrams: a few if the comparison is small and `alone`, else the headline's."""
    is_small = len(comparison.methods) <= pair_tables.MAX_PAIRED
    criteria = analysis.drawn() if alone and is_small else [analysis.headline]
    place, procedure = tables.place(view, comparison), comparison.procedure
    tests = f"the Friedman test and the {procedure.title} test, both adjusted,"
    if not comparison.gated:
        tests = f"the {procedure.title} test"
    reading = f"A bar joins neighbours that {tests} cannot tell apart."
    if control := comparison.best_of(comparison.controls, analysis.headline):
        reading = f"A star marks a method that {tests} can tell from {comparison.titles[control]}."

    def diagram(criterion: Criterion) -> Plot:
        caption = f"{place}: average ranks on {criterion.title}, where 1 is best."
        if not comparison.cannot_reject(criterion):
            caption += f" {reading}"
        draw = partial(critical_differences, comparison, criterion, place, control)
        note = "For another criterion, give --headline." if len(criteria) < len(comparison.criteria) else ""
        return Plot(f"cd {view} {comparison.title} {criterion.title}", caption, draw, note)

    testable = [c for c in criteria if c in comparison.criteria and comparison.can_test(c)]
    return tabs("criterion", [Section(c.title, [diagram(c)]) for c in testable], "Critical differences")
