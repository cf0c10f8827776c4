"""The section on where the results came from, with text and references for a paper."""

import shlex
from collections.abc import Mapping, Sequence

import pandas as pd

from mlcbench.analysis import citations
from mlcbench.analysis.analyse import Analysis
from mlcbench.analysis.escaping import latex_text
from mlcbench.analysis.failures import has_failed
from mlcbench.analysis.page.document import Listing, Part, ReportTable, Section, Text, plain_table, tabs
from mlcbench.analysis.page.protocol import protocol, strategies
from mlcbench.analysis.shipped import leaderboard_title
from mlcbench.analysis.traits import Record, recorded_datasets
from mlcbench.analysis.words import listing
from mlcbench.paths import LEADERBOARDS

HASH_LETTERS = 12


def provenance_section(
    analysis: Analysis, by_folder: Mapping[str, Sequence[Record]], command: str, n_pending: int
) -> Section:
    """The protocol, the runs of each folder, the data and folds, and the references."""
    asked = [Text(command, "This report:", "aside")] if command else []
    if not analysis.from_runner:
        return Section("Provenance", asked)
    runs = [run for found in by_folder.values() for run in found]
    text = protocol(analysis, runs, n_pending)
    for name in LEADERBOARDS:
        if analysis.own and by_folder.get(leaderboard_title(name)):
            text += f" The baselines' results are the stored ones of mlcbench's {name} experiment."
    parts: list[Part] = [
        Listing("protocol.tex", "The protocol, for a paper.", "LaTeX", latex_text(text) + "\n", text)
    ]
    if lost := set(analysis.results[~has_failed(analysis.results)].get("run_id", [""])) - {
        run["run_id"] for run in runs
    }:
        which = "some of these results" if runs else "these results"
        noun = "runs" if len(lost) > 1 else "run"
        parts.append(Text(f"provenance/ has no record of the {noun} behind {which}.", style="note"))
    panels = [
        Section("Runs", [_runs_table(by_folder)] if runs else []),
        Section("Data and folds", [_data_table(analysis.results, runs)]),
        Section("BibTeX", _references(analysis, runs)),
    ]
    return Section("Provenance", [*parts, tabs("provenance", panels), *asked])


def machine(run: Record) -> str:
    """The machine without its host name, which is nothing for a page that is sent around."""
    found = run["machine"]
    cpu = f" ({found['cpu']})" if "cpu" in found else ""
    return f"{found['system']} on {found['processor']}{cpu}, {found['cores']} cores, Python {found['python']}"


def machines_note(runs: Sequence[Record]) -> str:
    """A warning, unless the machines are alike in all that their runs recorded. Host names do not count."""
    machines = [run["machine"] for run in runs]
    kinds = [
        {found[key] for found in machines if key in found} for key in ("system", "processor", "cpu", "cores")
    ]
    kinds.append({found["python"].rpartition(".")[0] for found in machines})  # a patch release is no faster
    text = "The times were measured on different kinds of machine or Python, and are only roughly comparable."
    return text if any(len(kind) > 1 for kind in kinds) else ""


def _runs_table(by_folder: Mapping[str, Sequence[Record]]) -> ReportTable:
    records = []
    for folder, runs in by_folder.items():
        for run in runs:
            git = run.get("git")
            commit = git["commit"][:HASH_LETTERS] if git else "not known"
            if git and git["dirty"]:
                commit += " with changes"
            version = run["packages"].get("mlcbench", "not known")
            started = run["started"][:16].replace("T", " ")
            records.append((started, folder, shlex.join(run["command"]), version, commit, machine(run)))
    data = pd.DataFrame(
        records, columns=["Started, UTC", "Folder", "Command", "Version", "Commit", "Machine"]
    )
    data = data.drop_duplicates(list(data.columns[1:]))
    if len(by_folder) == 1:
        data = data.drop(columns="Folder")
    caption = "The runs that computed these results, with the version and commit of mlcbench that each ran."
    return plain_table("runs", caption, data, [None] * data.shape[1])


def _data_table(results: pd.DataFrame, runs: Sequence[Record]) -> ReportTable:
    columns = ["dataset", "seed", "n_folds", "data_hash", "folds_hash"]
    data = results[columns].drop_duplicates().sort_values(columns)
    dealt = strategies(runs)
    data.insert(3, "strategy", [dealt.get(digest, "") for digest in data["folds_hash"]])
    short = data.assign(**{name: data[name].str[:HASH_LETTERS] for name in columns[3:]})
    titles = ["Dataset", "Seed", "Folds", "Strategy", "Data hash", "Folds hash"]
    caption = "The data and folds. Results can be paired if both hashes are equal."
    table = plain_table(
        "folds", caption, short.set_axis(titles, axis="columns"), [None, 0, 0, None, None, None]
    )
    table.data, table.note = data, "The CSV file has them in full."
    return table


def _references(analysis: Analysis, runs: Sequence[Record]) -> list[Part]:
    cited = {term.title: term.sources for term in citations.method_terms(analysis.results, analysis.titles)}
    datasets = {
        name: citations.dataset_sources(recorded)
        for name, recorded in recorded_datasets(analysis.results, runs).items()
    }
    tests = {
        "ranks and tests": "demsar2006",
        "pairwise test": {"wilcoxon": "wilcoxon1945", "nemenyi": "nemenyi1963"}[analysis.procedure.test],
        "Iman–Davenport statistic": "iman1980",
        "Bayesian test": "benavoli2017",
        "corrected resampled t-test": "nadeau2003",
    }
    if {"iterative", "stratified", "holdout"} & {*strategies(runs).values()}:
        tests["stratified folds"] = "sechidis2011"
    uses = [(name, found) for name, sources in (*cited.items(), *datasets.items()) for found in sources]
    uses += [(name, citations.source(key)) for name, key in tests.items()]
    caption = "The methods, datasets and tests used."
    if unknown := [name for name, sources in datasets.items() if not sources]:
        caption += f" No source is recorded for {listing(unknown, 8)}."
    keys = pd.DataFrame([(found.key, name) for name, found in uses], columns=["Cite", "For"])
    keys = keys.groupby("Cite", sort=False)["For"].agg(", ".join).reset_index()
    return [
        Listing("references.bib", caption, "BibTeX", citations.bibliography(found for _, found in uses)),
        plain_table("citations", "What each entry is cited for.", keys, [None, None]),
    ]
