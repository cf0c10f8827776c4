"""From an output folder, or another tool's scores, to a report."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from mlcbench.analysis.against import STANDARD_DIR, STANDARD_TITLE, Joined, join_folders, other_folder
from mlcbench.analysis.directions import Named, with_own_directions
from mlcbench.analysis.failures import has_failed
from mlcbench.analysis.names import Criterion, counted, directions, listing
from mlcbench.analysis.page import appendix, comparisons, findings, opening, settings
from mlcbench.analysis.page.diagnostics import diagnostics_section
from mlcbench.analysis.page.document import Part, Section, Text, view_tabs
from mlcbench.analysis.page.left_out import left_out
from mlcbench.analysis.page.protocol import Run
from mlcbench.analysis.page.provenance import provenance_section
from mlcbench.analysis.page.writer import check_destination, write_page
from mlcbench.analysis.pairs import Procedure
from mlcbench.analysis.paper import agreement, gain
from mlcbench.analysis.paper.published import load_reference
from mlcbench.analysis.paper.views import AS_PUBLISHED, PUBLISHED_BR_THRESHOLD, split_gain
from mlcbench.analysis.renaming import apply_names
from mlcbench.analysis.results import (
    Where,
    criteria_of,
    load_results,
    read_runs,
    select_rows,
    skipped_datasets,
    unfinished_folds,
    with_scores,
)
from mlcbench.analysis.scores import load_scores
from mlcbench.analysis.statistics import ALPHA
from mlcbench.analysis.study import Study, plan_study, select_criteria
from mlcbench.analysis.verdict import shows_times
from mlcbench.errors import InputError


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


def write_report(
    source: str | Path,
    *,
    output: str | Path | None = None,
    compare: Sequence[str] = (),
    where: Mapping[str, Sequence[str]] | None = None,
    criteria: Sequence[str] = (),
    headline: str | None = None,
    baseline: str | None = None,
    per_dataset: bool = False,
    reference: str | Path | None = None,
    higher_is_better: Named = False,
    lower_is_better: Named = False,
    br_threshold: str = PUBLISHED_BR_THRESHOLD,
    against: str | Path | None = None,
    test: str = "wilcoxon",
    alpha: float = ALPHA,
    rename: Mapping[str, str] | None = None,
    as_scores: bool = False,
    command: str = "",
    announce: Callable[[Study, list[str], list[str]], None] | None = None,
) -> Path:
    """Write a report, and return the path of its index.html.

    Parameters
    ----------
    source : path
        An output folder, or a CSV file of scores as `scores.load_scores` reads it.
    output : path, optional
        By default `report` in the folder, or `NAME_report` beside `NAME.csv`. The report of a read-only
        folder goes to `NAME_report` in the working directory.
    compare : sequence of str
        The axes along which methods are compared; by default the one that varies.
    where : mapping
        From a column to the values to keep.
    criteria : sequence of str
        The criteria to test and show; by default all.
    headline : str, optional
        The criterion of the leaderboard and the findings.
    baseline : str, optional
        The method that the others are tested against. P-values are adjusted over those pairs only.
    per_dataset : bool
        Compare the methods on each dataset singly.
    reference : path, optional
        A CSV file of per-dataset means to set ours against.
    higher_is_better, lower_is_better : bool or collection of str
        Which criteria of a CSV file, or of your own in a folder, are maximised and minimised: their names,
        or True for all the others.
    br_threshold : {"fixed", "scut"}
        The rule that BR gets in the "as published" view.
    against : path or "standard", optional
        Another output folder, whose methods are ranked too where the data and folds are the same.
    test : {"wilcoxon", "nemenyi"}
        The test for pairs of methods.
    alpha : float
        The level of significance.
    rename : mapping
        New names for methods, their parts, datasets and criteria.
    as_scores : bool
        Show F1, AUC and the like in place of 1 minus them.
    command : str
        The command line to record on the page.
    announce : callable, optional
        Called once the page is written, with the study and the notes before and after its verdict.
    """
    source, procedure = Path(source), Procedure(test, alpha)
    if not source.exists():
        raise InputError(
            f"{source} does not exist. Give the output folder of a run, or a CSV file of scores."
        )
    if source.is_dir():
        found = _read_folder(source, against, where)
        found.criteria = with_own_directions(found.criteria, higher_is_better, lower_is_better)
    else:
        if reference or against:
            flag = "--reference" if reference else "--against"
            raise InputError(f"{flag} needs an output folder. Add its values to the CSV file as methods.")
        if as_scores:
            raise InputError("--as-scores needs an output folder. A CSV file's values stay as they are.")
        scores = load_scores(source, higher_is_better, lower_is_better)
        found = _Input(*scores, source.with_name(f"{source.stem}_report"))
    folder = Path(output or found.destination)
    check_destination(folder)
    published = load_reference(reference) if reference else None
    for name, why in found.joined.unusable.items() if found.joined else ():
        if name in (headline, *criteria):
            raise InputError(f"The folders cannot be compared on {name} ({why}). Drop it, or drop --against.")
    selected, available = select_rows(found.results, where or {}), found.criteria
    if as_scores:
        selected, available = with_scores(selected, available)
    results, available, renamed = apply_names(selected, available, rename or {})
    study = plan_study(
        results,
        select_criteria(available, criteria),
        along=compare or ["method"] * bool(against and results["method"].nunique() > 1),
        baseline=baseline,
        headline=headline,
        per_dataset=per_dataset,
        br_threshold=br_threshold,
        procedure=procedure,
        renamed=renamed,
        own=found.joined.own if found.joined else None,
    )
    runs = {
        STANDARD_TITLE if path == STANDARD_DIR else str(path): read_runs(path, results)
        for path in found.folders
    }
    warnings = _scoring_note(study)
    omissions, notes = left_out(study, found.skipped, found.unfinished, found.joined)
    machines = _machines_note(runs)
    # Published numbers are matched by the datasets' own names.
    unnamed = replace(study, results=selected)
    sections = [
        opening.leaderboard_section(study, warnings, notes, machines),
        opening.all_methods_section(study),
        *_group_sections(study, unnamed, published),
        *_run_sections(study, source, [run for some in runs.values() for run in some]),
        omissions,
        provenance_section(study, runs, command, len(found.unfinished)),
        appendix.method_section(study),
    ]
    title = " against ".join(path.resolve().name for path in found.folders or [source])
    index = write_page(folder, title, _summary(study, where or {}), sections)
    if announce:
        timed = [machines] if machines and any(map(shows_times, study.boards)) else []
        announce(study, [text.text for text in warnings], [*timed, *(text.text for text in notes)])
    return index


def _read_folder(source: Path, against: str | Path | None, where: Where | None) -> _Input:
    results = load_results(source, where)
    destination = source / "report" if os.access(source, os.W_OK) else Path(f"{source.resolve().name}_report")
    found = _Input(results, criteria_of(results), destination, [source])
    found.skipped, found.unfinished = skipped_datasets(source, results), unfinished_folds(source, results)
    if against is not None:
        found.folders.append(other_folder(against))
        found.joined = join_folders(source, found.folders[1], where)
        found.results, found.criteria = found.joined.results, criteria_of(found.joined.results)
    return found


def _summary(study: Study, where: Mapping[str, Sequence[str]]) -> str:
    results = study.results
    methods = counted(len(set(study.titles.values())), "method")
    text = f"{methods} on {counted(results['source'].nunique(), 'dataset')}"
    if results["dataset"].nunique() > results["source"].nunique():
        text += f" in {results['dataset'].nunique()} forms"
    if study.from_runner:
        done = counted((~has_failed(results)).sum(), "fold result")
        text += f", with {done} from {counted(results['seed'].nunique(), 'seed')}"
    chosen = "; ".join(f"{column} = {', '.join(values)}" for column, values in where.items())
    only = f" Only results with {chosen}." if chosen else ""
    return f"{text}.{only} {directions(study.criteria)}"


def _scoring_note(study: Study) -> list[Text]:
    rules = list(study.results["zero_division"].unique()) if study.from_runner else []
    text = f"These results were scored with zero_division={listing(rules)}. Each rule is ranked apart."
    return [Text(text, style="note")] * (len(rules) > 1)


def _machines_note(runs: Mapping[str, Sequence[Run]]) -> str:
    machines = {tuple(sorted(run["machine"].items())) for some in runs.values() for run in some}
    text = "The times were measured on more than one machine or Python version, so compare them with care."
    return text * (len(machines) > 1)


def _group_sections(study: Study, unnamed: Study, reference: pd.DataFrame | None) -> list[Section]:
    gains = split_gain(study.results, study.criteria) if AS_PUBLISHED in study.views else pd.DataFrame()
    agreements = agreement.agreements(unnamed)
    # Without a test, a group that is also a leaderboard has nothing to add to that.
    news = any(c.testable or not study.is_a_board(c) for c in study.groups)
    said: list[Part] = []
    if news:
        alike = f"These comparisons are within groups, whose methods differ only in {listing(study.along)}."
        said += [Text(alike)] * (list(study.along) != ["method"])
        said += [*findings.cautions(study), *gain.views_note(study)]
        said.append(view_tabs("", {view: list(findings.findings(study, view)) for view in study.views}))
    said += [*gain.gain_finding(study, gains), *agreement.agreement_finding(agreements)]
    checks = [agreement.paper_section(study, agreements)]
    if reference is not None:
        section, sentence = agreement.reference_section(unnamed, reference)
        checks.append(section)
        said.append(sentence)
    return [
        Section("Findings", said),
        comparisons.overview(study),
        gain.gain_section(study, gains),
        comparisons.radars(study),
        comparisons.details(study),
        *checks,
    ]


def _run_sections(study: Study, source: Path, runs: Sequence[Run]) -> list[Section]:
    if not study.from_runner:
        return []
    finished = replace(study, results=study.results[~has_failed(study.results)])
    return [
        settings.sensitivity_section(study, runs),
        settings.tuning_section(finished),
        diagnostics_section(finished, source),
        appendix.beta_section(finished),
        appendix.times_section(finished),
        appendix.datasets_section(finished),
    ]
