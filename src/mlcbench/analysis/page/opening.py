"""The top of the page: who won, the leaderboard, and all methods on all criteria."""

from collections.abc import Sequence
from functools import partial

from mlcbench.analysis import verdict
from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.citations import criterion_terms, method_terms
from mlcbench.analysis.criteria import SCORES
from mlcbench.analysis.digits import decimals, mean_and_sd, p_value, seconds
from mlcbench.analysis.leaderboard import Leaderboard
from mlcbench.analysis.page import comparisons, overviews, tables
from mlcbench.analysis.page.document import (
    Entry,
    Part,
    Plot,
    ReportTable,
    Section,
    Text,
    label,
    number_cell,
    styles,
    tabs,
    with_caveats,
)
from mlcbench.analysis.page.pair_tables import adjusted_over, marked, marks_caption, p_title
from mlcbench.analysis.plots.costs import costs, quality_against_cost
from mlcbench.analysis.plots.style import MAX_SERIES


def verdict_section(analysis: Analysis, first: Sequence[Text], notes: Sequence[Text]) -> Section:
    """Who won each leaderboard, between the texts that come `first` and the `notes`."""
    panels = []
    for board in analysis.boards:
        parts = [Text(verdict.verdict(board), style="verdict")]
        if not board.subjects and (standings := verdict.standings(board)):  # or the next section has them
            parts.append(Text(" ".join(standings)))
        if limits := verdict.limits(board, analysis.titles):
            parts.append(Text(" ".join(limits), style="note"))
        panels.append(Section(board.comparison.title, parts))
    if not panels:
        lack = (
            f"There is no leaderboard, as no fold has the {analysis.headline.title} of enough of the methods."
        )
        return Section("Verdict", [*first, Text(lack, style="note"), *notes])
    return Section("Verdict", [*first, tabs("board", panels), *notes])


def leaderboard_section(analysis: Analysis, machines: str) -> Section:
    """`machines` is a warning for the caption of whatever shows times, as that may travel alone."""
    panels = [Section(board.comparison.title, _board(analysis, board, machines)) for board in analysis.boards]
    return tabs("board", panels, "Leaderboard")


def _names(analysis: Analysis) -> list[Text]:
    """The abbreviations of the first screen, spelled out."""
    terms = [(term.title, term.full) for term in method_terms(analysis.results, analysis.titles)]
    terms = [(title, full) for title, full in terms if sum(map(str.isupper, title)) > 1 or title == "J48"]
    terms += [(word, full) for word, full in criterion_terms(analysis.criteria).items() if word.isupper()]
    said = "; ".join(f"{title}: {full.partition(';')[0]}" for title, full in terms)
    if score := SCORES.get(analysis.headline.name):
        said += f". The {analysis.headline.title} is 1 − {score.title}"
    texts = [Text(f"{said}. “How to read this” has the rest.", style="aside")] if terms else []
    if "variant" in analysis.results and analysis.results["variant"].str.contains('"target_group"').any():
        groups = (
            "A name in brackets after a dataset is the group of labels that was scored. There, rules are "
            "mined across groups unless marked scope=within."
        )
        texts.append(Text(groups, style="aside"))
    return texts


def _board(analysis: Analysis, board: Leaderboard, machines: str) -> list[Part]:
    times = f" {verdict.times_note(board)} {machines}".rstrip() if board.timed else ""
    figures: list[Part] = []
    if board.is_tested:
        figures.append(comparisons.diagrams(analysis, "", board.comparison, alone=len(analysis.boards) == 1))
    if len(costs(board.table)) > 1:
        place = board.comparison.title
        legend = "; the legend names the best of those" if len(board.table) > MAX_SERIES else ""
        caption = (
            f"{place}: mean {board.criterion.title} against time. The line joins the methods that no other "
            f"beats in both{legend}.{times}"
        )
        draw = partial(quality_against_cost, board.table, board.criterion, place, analysis.own_titles)
        figures.append(Plot(f"cost {place} {board.criterion.title}", caption, draw))
    parts: list[Part] = [_table(board, times), *_names(analysis), Section("", figures, "gallery")]
    return with_caveats(parts, board.comparison.caveats)


def _table(board: Leaderboard, times: str) -> ReportTable:
    table, comparison, criterion = board.table, board.comparison, board.criterion
    digits, ranked = decimals(table["mean"], table["sd"]), board.n_datasets > 1 and len(table) > 1
    columns = {
        label("Method"): list(map(label, table["name"])),
        Entry("Place"): [Entry(str(place), order=place) for place in table["place"]],
        Entry(f"Mean {criterion.title}", styles(high=criterion.higher_is_better)): [
            Entry(mean_and_sd(mean, sd, digits), order=mean) for mean, sd in table[["mean", "sd"]].to_numpy()
        ],
    }
    caption = (
        f"{comparison.title} by {criterion.title} ({criterion.direction}), {comparison.scope(criterion)}."
    )
    if ranked:
        columns[Entry("Average rank")] = [number_cell(rank, 2) for rank in table["rank"]]
        columns[Entry("Wins", "high")] = [Entry(str(wins), order=wins) for wins in table["wins"]]
        caption += (
            " Places go by average rank. A win is a dataset on which a method is the best, alone or not, "
            "unless all methods tie."
        )
    elif table["sd"].notna().any():
        caption += " Mean ± standard deviation over folds and seeds."
    if board.is_tested:
        pairs = comparison.against(board.reference, criterion)
        cells = {p.b: marked(p_value(p.p_adjusted), p, order=p.p_adjusted) for p in pairs.itertuples()}
        columns[Entry(p_title(comparison))] = [cells.get(method, Entry()) for method in table.index]
        reference = table["name"][board.reference]
        adjusted = f", adjusted over {adjusted_over(comparison)}" if comparison.gated else ""
        caption += (
            f" The p-values are of the {comparison.procedure.title} test against {reference}{adjusted}."
        )
        caption += f" {marks_caption(reference, comparison)}"
    for name, title in (("fit_seconds", "Fit, s"), ("predict_seconds", "Predict, s")):
        if table[name].notna().any():
            columns[Entry(title)] = [Entry(seconds(value), order=value) for value in table[name]]
    caption += times
    name = f"leaderboard {comparison.title if comparison.group else ''}"
    rows = list(zip(*columns.values(), strict=True))
    return ReportTable(name, caption, [list(columns)], rows, board.data, sortable=True)


def all_methods_section(analysis: Analysis) -> Section:
    """The leaderboards' methods on every criterion, with what no group of just those methods shows."""
    panels = []
    for board in analysis.boards:
        comparison, criteria = board.comparison, analysis.ordered(analysis.criteria)
        name = f"criteria {comparison.title if comparison.group else ''}"
        shown = [Section("By criterion", [tables.criteria_table(name, "", comparison, criteria)])]
        if not comparison.single and not analysis.repeats_a_group(board):
            if board.subjects:
                table = tables.means_table("", comparison, board.criterion, board.criterion)
                shown.append(Section("Per dataset", [table]))
            present = analysis.ordered(comparison.criteria)
            shown.append(Section("Friedman test", overviews.friedman_table("", comparison, present)))
        panels.append(Section(comparison.title, with_caveats([tabs("all", shown)], comparison.caveats)))
    return tabs("board", panels, "All criteria")
