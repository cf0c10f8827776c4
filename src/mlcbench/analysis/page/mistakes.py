"""The section on a single dataset: each label's scores, confusions, calibration and the worst rows."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path, PurePath

from mlcbench.analysis import mistakes
from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.criteria import BUILT_IN
from mlcbench.analysis.leaderboard import Leaderboard
from mlcbench.analysis.page.document import Part, Plot, ReportTable, Section, Text, plain_table, tabs
from mlcbench.analysis.page.method_settings import recorded_config
from mlcbench.analysis.plots.labels import MIN_SCORES, reliability
from mlcbench.analysis.traits import Record, recorded_datasets
from mlcbench.analysis.words import counted, listing
from mlcbench.results.decisions import Decisions

MAX_BOARDS = 6
MAX_METHODS = 4
MAX_LABELS = 1000  # on the page
MAX_LISTED = 20


def mistakes_section(analysis: Analysis, folders: Sequence[Path], runs: Sequence[Record]) -> Section:
    """For each leaderboard of one dataset: the user's methods, then the best that have stored decisions."""
    boards = [board for board in analysis.boards if board.single]
    panels = [Section(b.comparison.title, _parts(analysis, b, folders, runs)) for b in boards[:MAX_BOARDS]]
    section = tabs("board", panels, "Labels and errors")
    if section.parts and len(boards) > MAX_BOARDS:
        more = Text(
            f"These are the first {MAX_BOARDS} of {len(boards)}; --where chooses others.", style="aside"
        )
        return Section(section.title, [section, more])
    return section


def _parts(
    analysis: Analysis, board: Leaderboard, folders: Sequence[Path], runs: Sequence[Record]
) -> list[Part]:
    # One seed tests each row once.
    rows = board.rows[board.rows["seed"] == board.rows["seed"].min()]
    rows = rows[rows.groupby("fold")["method"].transform("size") == rows["method"].nunique()]
    found: dict[str, Decisions] = {}
    which: dict[str, str] = {}
    for method in dict.fromkeys([*board.subjects, *board.table.index]):
        own = rows[rows["method"] == method]
        if len(own) and len(found) < MAX_METHODS and (decisions := mistakes.pooled_decisions(own, folders)):
            name = board.table["name"][method]
            found[name], which[name] = decisions, _which_decisions(own.iloc[0], runs)
    if not found:
        return []
    dataset = rows["dataset"].iloc[0]
    tested = counted(len(next(iter(found.values())).truth), "test row")
    if (n_folds := rows["fold"].nunique()) > 1:
        tested += f" of {n_folds} folds"
    if board.rows["seed"].nunique() > 1:
        tested += f" with seed {rows['seed'].iloc[0]}"
    place = board.comparison.title if board.comparison.group else ""
    on = dataset if place in ("", dataset) else f"{dataset} ({place})"
    options = recorded_datasets(rows, runs)[dataset].get("dataset", {})
    panels = []
    for name, decisions in found.items():
        start, stem = f"{name} on {on}{which[name]}, over the {tested}", f"{place} {name}"
        shown = [
            Section("Each label", [_label_table(decisions, start, stem)]),
            Section("Confused labels", _confusion_table(decisions, start, stem)),
            Section("Worst rows", _worst_table(decisions, start, stem, options)),
        ]
        panels.append(Section(name, [tabs("errors", shown)]))
    caption = (
        f"Calibration on {on}, over the {tested}: how often a label is true, against its score. Each point "
        f"is a tenth of the scale with at least {MIN_SCORES} scores. Probabilities would lie on the diagonal."
    )
    curves = {name: mistakes.calibration(decisions) for name, decisions in found.items()}
    plot = Plot(f"calibration {place}", caption, partial(reliability, curves, on, analysis.own_titles))
    parts: list[Part] = [tabs("method", panels), plot]
    if len(found) == MAX_METHODS < len(board.table):
        parts.append(Text("For another method, name it with --baseline or --where.", style="aside"))
    return parts


def _which_decisions(row: Record, runs: Sequence[Record]) -> str:
    """A clause for a threshold rule that decides for each criterion apart, as only one set is stored."""
    name = recorded_config(row, runs).get("threshold", {}).get("criterion")
    return next((f", with its decisions for {c.title}" for c in BUILT_IN if c.name == name), "")


def _label_table(decisions: Decisions, start: str, stem: str) -> ReportTable:
    data = mistakes.label_scores(decisions)
    caption = (
        f"{start}: each label's support (its true rows), predicted rows, precision, recall and F1. Higher is "
        "better. The counts of all folds are added up first."
    )
    titles = ["Label", "Support", "Predicted", "Precision", "Recall", "F1"]
    shown = data[:MAX_LABELS]
    digits = [None, 0, 0, 3, 3, 3]
    table = plain_table(
        f"each label {stem}", caption, shown.set_axis(titles, axis="columns"), digits, sortable=True
    )
    table.data = data
    if len(shown) < len(data):
        table.shown = shown
        table.caption += f" These are the largest {MAX_LABELS:,} of {len(data):,} labels."
        table.note = "The CSV file in tables/ has them all."
    return table


def _confusion_table(decisions: Decisions, start: str, stem: str) -> list[Part]:
    data = mistakes.confusions(decisions, MAX_LISTED)
    caption = (
        f"{start}: the labels most often confused. In these rows one label was missed and another was "
        "wrongly added. The last column counts all rows in which the first was missed."
    )
    shown = data.set_axis(["Missed", "Added", "Rows", "All misses"], axis="columns")
    return [plain_table(f"confused {stem}", caption, shown, [None, None, 0, 0])] if len(data) else []


def _worst_table(decisions: Decisions, start: str, stem: str, options: Record) -> list[Part]:
    worst = mistakes.worst_rows(decisions, MAX_LISTED)
    if worst.empty:
        return []
    places = worst["line"].astype(str)
    source = PurePath(options["path"]).name if options.get("path") else "the data"
    if options.get("test_path"):
        files = {False: source, True: PurePath(options["test_path"]).name}
        if files[False] == files[True]:
            files = {False: "the training file", True: "the test file"}
        places, source = places + " of " + worst["in_test_part"].map(files), "their file"
    caption = (
        f"{start}: the rows with the most wrong labels, by their {decisions.unit} in {source}, counted from "
        "1. Among equals, the larger squared error of the scores comes first."
    )
    data = worst[["wrong", "missed", "added"]].set_axis(["Wrong labels", "Missed", "Added"], axis="columns")
    data.insert(0, decisions.unit.capitalize(), places)
    shown = data.assign(**{name: data[name].map(partial(listing, most=8)) for name in ("Missed", "Added")})
    table = plain_table(f"worst rows {stem}", caption, shown, [None, 0, None, None])
    table.data = data.assign(**{name: data[name].map("; ".join) for name in ("Missed", "Added")})
    return [table]
