"""From an output folder, or another tool's scores, to a report."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import pandas as pd

from mlcbench.analysis.names import LOSSES, Criterion, counted, directions, listing
from mlcbench.analysis.page import appendix, comparisons, findings
from mlcbench.analysis.page.diagnostics import diagnostics_section
from mlcbench.analysis.page.document import Section, Text
from mlcbench.analysis.page.left_out import left_out
from mlcbench.analysis.page.writer import check_destination, write_page
from mlcbench.analysis.paper import agreement, gain
from mlcbench.analysis.paper.published import load_reference
from mlcbench.analysis.paper.views import AS_PUBLISHED, PUBLISHED_BR_THRESHOLD, split_gain
from mlcbench.analysis.results import load_results, select_rows, skipped_datasets, unfinished_folds
from mlcbench.analysis.scores import load_scores
from mlcbench.analysis.study import Study, plan_study, select_criteria
from mlcbench.errors import InputError

_USUALLY_MAXIMISED = re.compile(
    r"(?!.*(loss|err))(.*(accuracy|auc|precision|recall|f1)|(acc|r2|mcc|map)$)", re.I
)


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
    higher_is_better: bool | Collection[str] = False,
    br_threshold: str = PUBLISHED_BR_THRESHOLD,
) -> Path:
    """Write a report, and return the path of its index.html.

    Parameters
    ----------
    source : path
        An output folder, or a CSV file with the columns dataset, method, criterion and value.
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
        The criterion that the findings quote.
    baseline : str, optional
        The method that the others are set against.
    per_dataset : bool
        Compare the methods on each dataset singly.
    reference : path, optional
        A CSV file of per-dataset means to set ours against.
    higher_is_better : bool or collection of str
        For a CSV file: whether all criteria are to be maximised, or the names of those that are.
    br_threshold : {"fixed", "scut"}
        The rule that BR gets in the "as published" view.
    """
    source = Path(source)
    if not source.exists():
        raise InputError(
            f"{source} does not exist. Give the output folder of a run, or a CSV file of scores."
        )
    available: Sequence[Criterion] = LOSSES
    if source.is_dir():
        if higher_is_better:
            raise InputError("Every criterion of an output folder is a loss. Drop --higher-is-better.")
        results, folder = load_results(source), source / "report"
        available = [criterion for criterion in LOSSES if results[criterion.name].notna().any()]
        if not os.access(source, os.W_OK):
            folder = Path(f"{source.resolve().name}_report")
        skipped, unfinished = skipped_datasets(source, results), unfinished_folds(source, results)
    else:
        if reference:
            raise InputError("--reference needs an output folder. Add its values to the CSV file as methods.")
        results, available = load_scores(source, higher_is_better)
        folder = source.with_name(f"{source.stem}_report")
        skipped = unfinished = pd.DataFrame()
    folder = Path(output or folder)
    check_destination(folder)
    study = plan_study(
        select_rows(results, where or {}),
        select_criteria(available, criteria),
        along=compare,
        baseline=baseline,
        headline=headline,
        per_dataset=per_dataset,
        br_threshold=br_threshold,
    )

    sections = _sections(
        study, source, left_out(study, skipped, unfinished), load_reference(reference) if reference else None
    )
    return write_page(folder, source.resolve().name, _summary(study, where or {}), sections)


def _summary(study: Study, where: Mapping[str, Sequence[str]]) -> str:
    results = study.results
    text = (
        f"{counted(results['method'].nunique(), 'method')} on "
        f"{counted(results['dataset'].nunique(), 'dataset')}"
    )
    if study.from_runner:
        text += (
            f", with {counted(len(results), 'fold result')} from {counted(results['seed'].nunique(), 'seed')}"
        )
        text += f", compared along {listing(study.along)}" if results["method"].nunique() > 1 else ""
    chosen = "; ".join(f"{column} = {', '.join(values)}" for column, values in where.items())
    only = f" Only results with {chosen}." if chosen else ""
    return f"{text}.{only} {directions(study.criteria)}"


def _direction_note(study: Study) -> list[Text]:
    doubtful = [
        c.title for c in study.criteria if not c.higher_is_better and _USUALLY_MAXIMISED.match(c.title)
    ]
    text = f"Lower is taken as better for {listing(doubtful)}. If that is wrong, give --higher-is-better."
    return [Text(text, style="note")] if doubtful else []


def _sections(
    study: Study, source: Path, omissions: tuple[Section, list[Text]], reference: pd.DataFrame | None
) -> list[Section]:
    gains = split_gain(study.results, study.criteria) if AS_PUBLISHED in study.views else pd.DataFrame()
    agreements = agreement.agreements(study)
    left_out_section, left_out_note = omissions
    opening = [
        *_direction_note(study),
        *findings.cautions(study),
        *gain.views_note(study),
        *findings.findings(study),
        *gain.gain_finding(study, gains),
        *agreement.agreement_finding(agreements),
    ]
    checks = [agreement.paper_section(agreements)]
    if reference is not None:
        section, sentence = agreement.reference_section(study, reference)
        checks.append(section)
        opening.append(sentence)
    opening += left_out_note
    return [
        Section("Findings", opening),
        comparisons.overview(study),
        gain.gain_section(study, gains),
        comparisons.radars(study),
        comparisons.details(study),
        *checks,
        *([diagnostics_section(study, source)] if study.from_runner else []),
        appendix.beta_section(study),
        appendix.times_section(study),
        appendix.datasets_section(study),
        left_out_section,
        appendix.method_section(study),
    ]
