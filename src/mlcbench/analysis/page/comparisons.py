"""The sections that compare methods: the overview, the radar plots, and each group's tests and means."""

from collections.abc import Callable
from functools import partial

from mlcbench.analysis.comparison import Comparison
from mlcbench.analysis.names import directions, levels_title
from mlcbench.analysis.page import tables
from mlcbench.analysis.page.document import (
    Part,
    Plot,
    Section,
    Text,
    sentence_case,
    tabs,
)
from mlcbench.analysis.plots.ranks import MAX_OVERLAID, critical_differences, radar
from mlcbench.analysis.study import Study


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
