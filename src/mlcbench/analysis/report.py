"""From an output folder, or another tool's scores, to a report."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from mlcbench.analysis.against import Joined, join_folders
from mlcbench.analysis.analyse import Analysis, analyse, select_criteria
from mlcbench.analysis.axes import conditions, label_axes, mildest
from mlcbench.analysis.console import Say, ShowTable, show_boards
from mlcbench.analysis.criteria import Criterion, direction_sentence
from mlcbench.analysis.directions import with_own_directions
from mlcbench.analysis.failures import has_failed
from mlcbench.analysis.options import ReportOptions
from mlcbench.analysis.origins import origin_sentences
from mlcbench.analysis.page import appendix, comparisons, opening
from mlcbench.analysis.page.curves import conditions_section, sensitivity_section
from mlcbench.analysis.page.diagnostics import diagnostics_section
from mlcbench.analysis.page.document import Section, Text, with_caveats, with_own_marked
from mlcbench.analysis.page.findings import findings_section
from mlcbench.analysis.page.left_out import left_out, warnings_section
from mlcbench.analysis.page.mistakes import mistakes_section
from mlcbench.analysis.page.provenance import machines_note, provenance_section
from mlcbench.analysis.page.story import story_section
from mlcbench.analysis.page.writer import check_destination, write_page
from mlcbench.analysis.pairs import Procedure
from mlcbench.analysis.paper.gain import views_note
from mlcbench.analysis.paper.published import load_reference
from mlcbench.analysis.paper.sections import paper_parts
from mlcbench.analysis.renaming import apply_names
from mlcbench.analysis.results import (
    criteria_of,
    read_runs,
    select_rows,
    skipped_datasets,
    stored_rows,
    unfinished_folds,
    with_scores,
)
from mlcbench.analysis.scores import load_scores
from mlcbench.analysis.shipped import leaderboard_at, leaderboard_title, other_folder
from mlcbench.analysis.traits import Record, dataset_traits
from mlcbench.analysis.verdict import omissions, shows_times
from mlcbench.analysis.words import counted, listing
from mlcbench.conditions import Condition
from mlcbench.errors import InputError
from mlcbench.results.edits import edit_notes


def write_report(source: str | Path, *, output: str | Path | None = None, **options: Any) -> Path:
    """Write a report, and return the path of its index.html.

    Parameters
    ----------
    source : path
        An output folder, or a CSV file of scores as `scores.load_scores` reads it.
    output : path, optional
        By default `report` in the folder, or `NAME_report` beside `NAME.csv`. The report of a read-only
        folder goes to `NAME_report` in the working directory.
    **options
        Those of the command; see `ReportOptions`.
    """
    return Report(Path(source), ReportOptions(**options)).write(output)


class Report:
    """The comparisons that the options ask for, to be written as a page or shown in brief.

    Parameters
    ----------
    source : Path
        An output folder, or a CSV file of scores.
    options : ReportOptions

    Attributes
    ----------
    analysis : Analysis
    """

    def __init__(self, source: Path, options: ReportOptions) -> None:
        procedure = Procedure(options.test, options.alpha, rope=options.rope)
        if not source.exists():
            raise InputError(
                f"{source} does not exist. Give the output folder of a run, or a CSV file of scores."
            )
        self.source, self.options = source, options
        self._input = found = _read_folder(source, options) if source.is_dir() else _read_csv(source, options)
        selected, available = select_rows(found.results, options.conditions), found.criteria
        if options.as_scores:
            selected, available = with_scores(selected, available)
        results, available, titles = apply_names(selected, available, options.rename)
        along = options.compare
        if not along and options.against and results["method"].nunique() > 1:
            along = ["method"]
        self.analysis = analyse(
            results,
            select_criteria(available, options.criteria),
            along=along,
            baseline=options.baseline,
            headline=options.headline,
            per_dataset=options.per_dataset,
            br_threshold=options.published_br,
            procedure=procedure,
            titles=titles,
            own=found.joined.own if found.joined else None,
            all_pairs=options.all_pairs,
        )
        # Published numbers are matched by the datasets' own names.
        self._not_renamed = replace(self.analysis, results=mildest(selected))
        self._runs = {
            leaderboard_title(name) if (name := leaderboard_at(path)) else str(path): read_runs(path, results)
            for path in found.folders
        }
        self._all_runs = [run for some in self._runs.values() for run in some]
        self._left_out, notes = left_out(self.analysis, found.skipped, found.unfinished, found.joined)
        self._warnings, warned = warnings_section(self.analysis)
        origins = " ".join(origin_sentences(results, titles.methods))
        self._notes = [
            *(Text(text, style="note") for text in (*found.outdated, origins) if text),
            *notes,
            *warned,
        ]

    @property
    def omissions(self) -> list[str]:
        """Sentences on the methods and folds that the leaderboards lack, or have in an outdated form."""
        analysis, joined = self.analysis, self._input.joined
        sentences = [text for board in analysis.boards for text in omissions(board, analysis.titles)]
        return list(dict.fromkeys([*self._input.outdated, *(joined.unpaired if joined else ()), *sentences]))

    def show(self, say: Say, table: ShowTable) -> None:
        """Give the top of each leaderboard, its verdict and the notes."""
        analysis = self.analysis
        for note in _scoring_note(analysis):
            say(note.text)
        show_boards(analysis.boards, analysis.titles, say, table)
        if (machines := machines_note(self._all_runs)) and any(map(shows_times, analysis.boards)):
            say(machines)
        for note in self._notes:
            say(note.text)

    def write(self, output: str | Path | None = None, command: str = "") -> Path:
        """Write the page with its files, and return its path. `command` is recorded on it."""
        analysis, found, runs = self.analysis, self._input, self._all_runs
        folder = Path(output or found.destination).expanduser()
        check_destination(folder)
        published = load_reference(self.options.reference) if self.options.reference else None
        detailed = replace(analysis, results=mildest(analysis.results))
        traits = dataset_traits(analysis.results, runs)
        details = [
            *_group_sections(detailed, self._not_renamed, published),
            *_run_sections(detailed, self.source, runs, traits),
        ]
        if conditions(analysis.results):  # a table or figure may travel alone
            condition = Condition.parse(detailed.results["condition"].iloc[0]).title
            with_caveats(details, [f"These are the results with {condition}."])
        sections = [
            opening.verdict_section(analysis, _scoring_note(analysis), self._notes),
            story_section(analysis, traits),
            opening.leaderboard_section(analysis, machines_note(runs)),
            conditions_section(analysis),
            opening.all_methods_section(analysis),
            mistakes_section(analysis, found.folders, runs),
            *details,
            self._left_out,
            self._warnings,
            provenance_section(analysis, self._runs, command, len(found.unfinished)),
            appendix.method_section(analysis),
        ]
        with_own_marked(sections, analysis.own_titles)
        title = " against ".join(path.resolve().name for path in found.folders or [self.source])
        return write_page(folder, title, _summary(analysis, self.options.conditions), sections)


@dataclass
class _Input:
    """What was read. `folders` are the source and the one that it is set against; a CSV file has none."""

    results: pd.DataFrame
    criteria: list[Criterion]
    destination: Path
    folders: list[Path] = field(default_factory=list)
    skipped: pd.DataFrame = field(default_factory=pd.DataFrame)
    unfinished: pd.DataFrame = field(default_factory=pd.DataFrame)
    joined: Joined | None = None
    outdated: list[str] = field(default_factory=list)


def _read_folder(source: Path, options: ReportOptions) -> _Input:
    rows = stored_rows(source, options.conditions)
    results = label_axes(rows, read_runs(source, rows))
    skipped, unfinished = skipped_datasets(source, results), unfinished_folds(source, results)
    outdated = edit_notes(source, results.reindex(columns=["method", "parts", "run_id"]).to_dict("records"))
    folders, joined = [source], None
    if options.against is not None:
        folders.append(other_folder(options.against))
        joined = join_folders(source, rows, folders[1], options.conditions)
        results = joined.results
        for name, why in joined.unusable.items():
            if name in (options.headline, *options.criteria):
                raise InputError(
                    f"The folders cannot be compared on {name} ({why}). Drop it, or drop --against."
                )
    criteria = with_own_directions(criteria_of(results), options.higher_is_better, options.lower_is_better)
    destination = source / "report" if os.access(source, os.W_OK) else Path(f"{source.resolve().name}_report")
    return _Input(results, criteria, destination, folders, skipped, unfinished, joined, outdated)


def _read_csv(source: Path, options: ReportOptions) -> _Input:
    if options.reference or options.against:
        flag = "--reference" if options.reference else "--against"
        raise InputError(f"{flag} needs an output folder. Add its values to the CSV file as methods.")
    if options.as_scores:
        raise InputError("--as-scores needs an output folder. A CSV file's values stay as they are.")
    results, criteria = load_scores(source, options.higher_is_better, options.lower_is_better)
    return _Input(results, criteria, source.with_name(f"{source.stem}_report"))


def _summary(analysis: Analysis, where: Mapping[str, Sequence[str]]) -> str:
    results = analysis.results
    methods = counted(len(set(analysis.titles.methods.values())), "method")
    text = f"{methods} on {counted(results['source'].nunique(), 'dataset')}"
    if results["dataset"].nunique() > results["source"].nunique():
        text += f" in {results['dataset'].nunique()} forms"
    if analysis.from_runner:
        done = counted((~has_failed(results)).sum(), "fold result")
        text += f", with {done} from {counted(results['seed'].nunique(), 'seed')}"
    chosen = "; ".join(f"{column} = {', '.join(values)}" for column, values in where.items())
    only = f" Only results with {chosen}." if chosen else ""
    return f"{text}.{only} {direction_sentence(analysis.criteria)}"


def _scoring_note(analysis: Analysis) -> list[Text]:
    if not analysis.from_runner:
        return []
    results, notes = analysis.results, []
    if len(rules := results["zero_division"].unique()) > 1:
        notes.append(
            f"These results were scored with zero_division={listing(rules)}. Each rule is ranked apart."
        )
    if (n_conditions := results["condition"].nunique()) > 1:
        first = Condition.parse(mildest(results)["condition"].iloc[0]).title
        notes.append(
            f"Each of the {n_conditions} conditions is ranked and tested apart. A section with no tabs for "
            f"them is of the one with {first}; choose another with --where, as in training.missing=0.3."
        )
    return [Text(text, style="note") for text in notes]


def _group_sections(analysis: Analysis, unnamed: Analysis, reference: pd.DataFrame | None) -> list[Section]:
    paper = paper_parts(analysis, unnamed, reference)
    return [
        findings_section(analysis, views_note(analysis), paper.findings),
        comparisons.overview(analysis),
        *paper.pictures,
        comparisons.details(analysis),
        *paper.checks,
    ]


def _run_sections(
    analysis: Analysis, source: Path, runs: Sequence[Record], traits: pd.DataFrame
) -> list[Section]:
    if not analysis.from_runner:
        return []
    finished = replace(analysis, results=analysis.results[~has_failed(analysis.results)])
    return [
        sensitivity_section(analysis, runs),
        appendix.tuning_section(finished),
        diagnostics_section(finished, source),
        appendix.beta_section(finished),
        appendix.times_section(analysis),
        appendix.datasets_section(finished, traits),
    ]
