"""The section on the user's method, or on the one that the others are tested against."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.bayesian import bayesian_signed_rank
from mlcbench.analysis.digits import decimals, number, p_clause, p_value
from mlcbench.analysis.fold_tests import TEST_TITLE
from mlcbench.analysis.leaderboard import Leaderboard
from mlcbench.analysis.page.document import (
    Entry,
    Part,
    ReportTable,
    Row,
    Section,
    Text,
    label,
    number_cell,
    sentence_case,
    tabs,
    with_caveats,
)
from mlcbench.analysis.story import MEASURES, Story
from mlcbench.analysis.words import counted, listing

MAX_STORIES = 6
MAX_NAMED = 30


def story_section(analysis: Analysis, traits: pd.DataFrame) -> Section:
    """For each leaderboard, a few sentences and tables on each of its subjects."""
    panels = []
    for board in analysis.boards:
        stories = [Story(board, method, traits) for method in board.subjects[:MAX_STORIES]]
        told = [Section(board.table["name"][story.method], _parts(story)) for story in stories]
        parts: list[Part] = [tabs("method", told)] if told else []
        if len(board.subjects) > MAX_STORIES:
            parts.append(Text(f"These are the best {MAX_STORIES} of {len(board.subjects)}.", style="aside"))
        panels.append(Section(board.comparison.title, with_caveats(parts, board.comparison.caveats)))
    n_own = max((len(board.comparison.own) for board in analysis.boards), default=0)
    return tabs("board", panels, ["The baseline", "Your method", "Your methods"][min(n_own, 2)])


def _parts(story: Story) -> list[Part]:
    board = story.board
    name = board.table["name"][story.method]
    sentences = [*_rivals(story), *_chances(story), *_datasets(story), *_criteria(story), *_kinds(story)]
    stem = f"{board.comparison.title if board.comparison.group else ''} {name}"
    panels = [
        Section("By dataset", [] if board.single else [_dataset_table(story, name, stem)]),
        Section("By criterion", [_criterion_table(story, name, stem)] if len(story.by_criterion) > 1 else []),
        Section("By kind of data", [] if story.by_kind.empty else [_kind_table(story, name, stem)]),
    ]
    return [Text("\n".join(sentences), name, "finding"), tabs("story", panels)]


def _names(board: Leaderboard, methods: Sequence[str]) -> str:
    return listing(board.table["name"][list(methods)], MAX_NAMED, "; ")


def _not_counting(story: Story) -> str:
    """What must follow the word "rival" where the user's other methods are none."""
    table = story.board.table
    names = table["name"].drop([story.method, *story.rivals])
    return f" (not counting {listing(names, 3, '; ')})" if len(names) else ""


def _gap(story: Story) -> str:
    rival = f"the best rival{_not_counting(story)}"
    return f"A gap is how far it is behind {rival}, and is negative where it is ahead."


def _rivals(story: Story) -> Iterator[str]:
    board, outcomes = story.board, story.outcomes
    table, criterion = board.table, board.criterion
    place, mean = table["place"][story.method], table["mean"][story.method]
    value = f", with a mean of {number(mean, decimals(table['mean']))}" if np.isfinite(mean) else ""
    yield f"It is in place {place} of {len(table)} on {criterion.title}{value}."
    if outcomes.empty:
        for word, found in (("ahead of", table["place"] > place), ("behind", table["place"] < place)):
            if found.any():
                yield f"It is {word} {_names(board, table.index[found])}."
        yield "There are too few datasets to test whether any of that is significant."
        return
    if caveats := board.comparison.test_caveats([criterion]):
        yield from caveats
        return
    for word, side in (("better", 1), ("worse", -1)):
        names = _names(board, outcomes.index[outcomes == side]) or "no method"
        yield f"{'It' if board.is_tested else 'On this dataset it'} is significantly {word} than {names}."
    test = f"{TEST_TITLE} over the folds, not adjusted"
    if board.is_tested:
        test = f"{board.comparison.procedure.title} test over {board.n_datasets} datasets"
    undecided, tested = (outcomes == 0).sum(), counted(len(outcomes), "method")
    yield f"Against {undecided or 'none'} of the {tested} tested, the result is not significant ({test})."


def _chances(story: Story) -> Iterator[str]:
    board, rival = story.board, story.rivals[0]
    if not board.is_tested:
        return
    losses = board.criterion.sign * board.comparison.scores(board.criterion)
    rope = board.comparison.procedure.rope
    better, equivalent, worse = map(
        _per_cent, bayesian_signed_rank(losses[rival], losses[story.method], rope)
    )
    yield (
        f"Against the highest-placed rival{_not_counting(story)}, {board.table['name'][rival]}, the Bayesian "
        f"signed-rank test gives a chance of {better} that it is better, {equivalent} that the two are "
        f"within {rope:g} of each other, and {worse} that it is worse."
    )


def _per_cent(chance: float) -> str:
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def _extremes(ranks: pd.Series, form: str) -> tuple[str, str]:
    """The best and the worst few, each with its rank; empty if all ranks are equal."""
    ranks = ranks.sort_values(kind="stable")
    middle, texts = (ranks.min() + ranks.max()) / 2, []
    for end in (ranks[ranks < middle], ranks[ranks > middle][::-1]):
        items = [f"{name} ({rank:{form}})" for name, rank in end.iloc[:3].items()]
        if len(end) > 3 and (n_level := (end.iloc[3:] == end.iloc[2]).sum()):
            items.append(f"{n_level} more of that rank")
        texts.append(listing(items))
    return texts[0], texts[1]


def _datasets(story: Story) -> Iterator[str]:
    table = story.by_dataset
    if len(table) < 2:
        return
    leads = table.index[table["gap"] < 0]
    text = f"It beats every rival{_not_counting(story)} on {len(leads) or 'none'} of {len(table)} datasets"
    if np.isfinite(median := table["gap"].median()):
        digits = decimals(story.board.table["mean"])
        text += f", and its median gap to each one's best rival is {number(median, digits, signed=True)}"
    best, worst = _extremes(table["rank"], "g")
    yield f"{text}." + (f" It ranks highest on {best}, and lowest on {worst}." if best else "")


def _criteria(story: Story) -> Iterator[str]:
    titles = {criterion.name: criterion.title for criterion in story.board.comparison.criteria}
    is_single = story.board.n_datasets == 1
    best, worst = _extremes(story.by_criterion["rank"].rename(titles), "g" if is_single else ".1f")
    if best:
        measure = "rank" if is_single else "average rank"
        yield f"By {measure}, it is strongest on {best}, and weakest on {worst}."


def _kinds(story: Story) -> Iterator[str]:
    found, sentences = story.correlations, []
    words = {measure: f"the number of {name}" for measure, name in MEASURES.items()} | {"zeros": "sparsity"}
    for measure, row in found[found["p_holm"] < story.board.comparison.procedure.alpha].iterrows():
        sentences.append(
            f"Its gap {'grows' if row['rho'] > 0 else 'shrinks'} with {words[str(measure)]} (Spearman's ρ = "
            f"{number(row['rho'], 2)}, adjusted {p_clause(row['p_holm'])})."
        )
    if len(found) and not sentences:
        measures = ", ".join(words[measure] for measure in found.index)
        sentences.append(f"Its gap is not significantly related to any of these: {measures}.")
    domains = story.by_kind.query("trait == 'domain' and n_datasets > 1 and kind != 'other'")
    if len(domains) > 1:
        ranks = [
            f"{row.average_rank:.1f} on {row.kind} ({row.n_datasets} datasets)"
            for row in domains.sort_values("average_rank").itertuples()
        ]
        sentences.append(f"Its average rank is {listing(ranks)}.")
    if sentences:
        yield " ".join(sentences)


def _beside_best(row: pd.Series) -> list[Entry]:
    digits = decimals(row[["mean", "rival_mean"]])
    return [
        number_cell(row["gap"], digits, signed=True),
        number_cell(row["mean"], digits),
        number_cell(row["rival_mean"], digits),
        label(row["best_rival"]),
    ]


_BESIDE_BEST = (Entry("Gap"), Entry("Its mean"), Entry("Rival's mean"), label("Best rival"))


def _dataset_table(story: Story, name: str, stem: str) -> ReportTable:
    criterion = story.board.criterion
    data = story.by_dataset.sort_values(["rank", "gap"])
    rows = [
        [label(dataset), number_cell(row["rank"], 1), *_beside_best(row)] for dataset, row in data.iterrows()
    ]
    caption = (
        f"{name} on each dataset: its rank among {len(story.board.table)} methods, and its {criterion.title} "
        f"({criterion.direction}). {_gap(story)}"
    )
    header = [label("Dataset"), Entry("Rank"), *_BESIDE_BEST]
    note = "For the labels and errors of one dataset, add --where dataset=NAME."
    data = data.join(story.traits).reset_index()
    return ReportTable(f"by dataset {stem}", caption, [header], rows, data, sortable=True, note=note)


def _criterion_table(story: Story, name: str, stem: str) -> ReportTable:
    board, data = story.board, story.by_criterion
    criteria = {criterion.name: criterion for criterion in board.comparison.criteria}
    header = [label("Criterion"), Entry("Place"), Entry("Average rank"), *_BESIDE_BEST]
    rows = [
        [
            label(criteria[key].title),
            number_cell(row["place"], 0),
            number_cell(row["rank"], 2),
            *_beside_best(row),
        ]
        for key, row in data.iterrows()
    ]
    if board.n_datasets == 1:  # where that is the place
        for cells in (header, *rows):
            del cells[2]
    caption = (
        f"{name} on each criterion, among {len(board.table)} methods "
        f"{board.comparison.scope(board.criterion)}. The best rival is the one with the best mean. "
        f"{_gap(story)}"
    )
    data = data.rename(lambda key: criteria[key].key).rename_axis("criterion").reset_index()
    return ReportTable(f"by criterion {stem}", caption, [header], rows, data, sortable=True)


def _kind_table(story: Story, name: str, stem: str) -> ReportTable:
    digits = decimals(story.board.table["mean"])
    data = story.by_kind.join(story.correlations, on="trait")
    rows: list[Row] = []
    for row, is_first in zip(data.itertuples(), ~data["trait"].duplicated(), strict=True):
        kind = label(f"{sentence_case(MEASURES.get(row.trait, row.trait))}: {row.kind}", first=is_first)
        test = [number(row.rho, 2), p_value(row.p_holm)] if is_first and row.trait in MEASURES else ["", ""]
        figures = [
            str(row.n_datasets),
            number(row.average_rank, 2),
            number(row.median_gap, digits, signed=True),
        ]
        rows.append([kind, *map(Entry, [*figures, *test])])
    titles = ["Datasets", "Average rank", "Median gap", "Spearman's ρ", "Adjusted p"]
    caption = (
        f"{name} by kind of data, on {story.board.criterion.title}. {_gap(story)} ρ relates the gap to "
        "each measure over all datasets, and its p-values are Holm-adjusted over the measures. The measures "
        "also go with one another, so none is shown to be a cause."
    )
    return ReportTable(f"by kind {stem}", caption, [[label("Kind of data"), *map(Entry, titles)]], rows, data)
