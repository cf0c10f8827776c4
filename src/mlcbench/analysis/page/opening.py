"""The top of the page: who won, the leaderboard, and all methods on all criteria."""

from collections.abc import Sequence
from functools import partial

from mlcbench.analysis import verdict
from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.citations import criterion_terms, method_terms
from mlcbench.analysis.criteria import SCORES
from mlcbench.analysis.digits import decimals, mean_and_sd, number, p_value, seconds
from mlcbench.analysis.leaderboard import Leaderboard
from mlcbench.analysis.page import comparisons, tables
from mlcbench.analysis.page.document import (
    Entry,
    Part,
    Plot,
    ReportTable,
    Section,
    Text,
    label,
    styles,
    tabs,
    with_caveats,
)
from mlcbench.analysis.page.pair_tables import marked, p_title
from mlcbench.analysis.plots.tradeoffs import MAX_SERIES, costs, quality_against_cost


def leaderboard_section(
    analysis: Analysis, first: Sequence[Text], notes: Sequence[Text], machines: str
) -> Section:
    """Each leaderboard under its verdict. `first` comes before everything, and `notes` before a table.

    `machines` is a warning for the caption of whatever shows times, as that may travel without the page.
    """
    panels = [Section(b.comparison.title, _board(analysis, b, notes, machines)) for b in analysis.boards]
    if not panels:
        lack = (
            f"There is no leaderboard, as no fold has the {analysis.headline.title} of enough of the methods."
        )
        return Section("Leaderboard", [*first, Text(lack, style="note"), *notes])
    return Section("Leaderboard", [*first, tabs("board", panels)])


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


def _board(analysis: Analysis, board: Leaderboard, notes: Sequence[Text], machines: str) -> list[Part]:
    parts: list[Part] = [Text(verdict.verdict(board), style="verdict")]
    if standings := verdict.standings(board, analysis.own):
        parts.append(Text(" ".join(standings)))
    parts += _names(analysis)
    if limits := verdict.limits(board, analysis.titles):
        parts.append(Text(" ".join(limits), style="note"))
    times = f" {verdict.times_note(board)} {machines}".rstrip() if board.timed else ""
    parts += [*notes, _table(analysis, board, times)]
    if len(costs(board.table)) > 1:
        place = board.comparison.title
        legend = "; the legend names the best of those" if len(board.table) > MAX_SERIES else ""
        caption = (
            f"{place}: mean {board.criterion.title} against time. The line joins the methods that no other "
            f"beats in both{legend}.{times}"
        )
        draw = partial(quality_against_cost, board.table, board.criterion, place, analysis.own)
        parts.append(Plot(f"cost {place} {board.criterion.title}", caption, draw))
    return with_caveats(parts, board.comparison.caveats)


def _table(analysis: Analysis, board: Leaderboard, times: str) -> ReportTable:
    table, comparison, criterion = board.table, board.comparison, board.criterion
    digits, ranked = decimals(table["mean"]), board.n_datasets > 1 and len(table) > 1
    columns = {
        label("Method"): [
            label(name, strong=method in analysis.own) for method, name in table["name"].items()
        ],
        Entry("Place"): [Entry(str(place), order=place) for place in table["place"]],
        Entry(f"Mean {criterion.title}", styles(high=criterion.higher_is_better)): [
            Entry(mean_and_sd(mean, sd, digits), order=mean) for mean, sd in table[["mean", "sd"]].to_numpy()
        ],
    }
    caption = (
        f"{comparison.title} by {criterion.title} ({criterion.direction}), {comparison.scope(criterion)}."
    )
    if ranked:
        columns[Entry("Average rank")] = [Entry(number(rank, 2), order=rank) for rank in table["rank"]]
        columns[Entry("Wins", "high")] = [Entry(str(wins), order=wins) for wins in table["wins"]]
        caption += (
            " Places go by average rank. A win is a dataset on which a method is the best, alone or not."
        )
    elif table["sd"].notna().any():
        caption += " Mean ± standard deviation over folds and seeds."
    if board.is_tested:
        pairs = comparison.seen_from(board.reference, criterion)
        cells = {p.a: marked(p_value(p.p_adjusted), p, -1, order=p.p_adjusted) for p in pairs.itertuples()}
        columns[Entry(p_title(comparison))] = [cells.get(method, Entry()) for method in table.index]
        caption += (
            f" The {comparison.procedure.title} test is against {table['name'][board.reference]}: ✓ "
            "significantly better, ✗ worse"
        )
        if comparison.gated:
            pairs_counted = "these" if comparison.procedure.against_baseline else "all"
            caption += ", † not confirmed by the Friedman test"
            caption += f". Its p-values are adjusted over {pairs_counted} pairs"
        caption += "."
    for name, title in (("fit_seconds", "Fit, s"), ("predict_seconds", "Predict, s")):
        if table[name].notna().any():
            columns[Entry(title)] = [Entry(seconds(value), order=value) for value in table[name]]
    caption += times
    if any(method in analysis.own for method in table.index):
        caption += " Your methods are bold."
    name = f"leaderboard {comparison.title if comparison.group else ''}"
    rows = list(zip(*columns.values(), strict=True))
    return ReportTable(name, caption, [list(columns)], rows, board.data, sortable=True)


def all_methods_section(analysis: Analysis) -> Section:
    """The leaderboards' methods on every criterion; and on every dataset, where no group shows that."""
    panels = []
    for board in analysis.boards:
        comparison = board.comparison
        table = tables.criteria_table(comparison, analysis.ordered(analysis.criteria), analysis.own)
        more = []
        if not comparison.single and len(comparison.methods) > 1 and not analysis.repeats_a_group(board):
            more = [
                Section("Per dataset", [comparisons.means_tabs(analysis, "", comparison)]),
                comparisons.diagrams(analysis, "", comparison),
            ]
            for exhibit in Section("", more).exhibits:
                exhibit.name = f"leaderboard {exhibit.name}"
        content = tabs("all", [Section("By criterion", [table]), *more])
        panels.append(Section(comparison.title, with_caveats([content], comparison.caveats)))
    return tabs("board", panels, "All criteria")
