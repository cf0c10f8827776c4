"""Set a run beside another folder's results, where both have the same data and folds."""

import json
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mlcbench.analysis.axes import FOLDER_MARK, label_axes
from mlcbench.analysis.failures import FAILURE, has_failed
from mlcbench.analysis.results import RESULT_ID, Where, criteria_of, read_runs, stored_rows
from mlcbench.analysis.shipped import how_to_rerun, leaderboard_at
from mlcbench.analysis.statistics import TIE_TOLERANCE
from mlcbench.analysis.titles import Titles
from mlcbench.analysis.words import counted, listing
from mlcbench.conditions import Condition
from mlcbench.errors import InputError
from mlcbench.results.schema import CHOICES, CRITERION_PART, PAPER_CRITERIA

MAX_NAMED = 4
_PROTOCOL = "version/protocol"  # of the part that all methods share, the criteria among it
# What must be equal for two results to be paired, and what to say when it is not.
_MUST_AGREE = {
    "data_hash": "the data differs, as after max_rows or with another copy of the file",
    "zero_division": "the criteria were computed with another zero_division: {}",
    "condition": "the training rows differ: {}",
    "seed": "the seeds differ: {}",
    "n_folds": "the number of folds differs: {}",
    "folds_hash": "the folds differ; see cv.strategy",
    _PROTOCOL: "another release of mlcbench computed the results, with other preparation or criteria",
}
_PAIRED_BY = ["dataset", *_MUST_AGREE]
_IN_PART = "Used in part"

Names = tuple[str, str]  # of our folder and of theirs


class Joined(NamedTuple):
    """Two folders' results as one study.

    Attributes
    ----------
    results : DataFrame
    own : list of str
        The methods that only the first folder has, apart from ensembles.
    unused : DataFrame
        The datasets that do not count, or only in part, each with the reason.
    unusable : dict
        From each criterion that the folders cannot be compared on to the reason. `results` lacks its values.
    notes : list of str
        Sentences on all that was left out or differs.
    unpaired : list of str
        Those of the notes that name the methods with no result left.
    """

    results: pd.DataFrame
    own: list[str]
    unused: pd.DataFrame
    unusable: dict[str, str]
    notes: list[str]
    unpaired: list[str]


def join_folders(source: Path, ours: pd.DataFrame, other: Path, where: Where | None = None) -> Joined:
    """The results of both folders on the folds that they share. A result that both hold counts once.

    `ours` are the `stored_rows` of `source`.
    """
    if source.resolve() == other.resolve():
        raise InputError(f"--against names {source} itself. Give another folder.")
    names = source.resolve().name, other.resolve().name
    if names[0] == names[1]:
        names = str(source), str(other)
    theirs = stored_rows(other, where)
    runs = [*read_runs(source, ours), *read_runs(other, theirs)]
    theirs["dataset"] = theirs["dataset"].replace(_other_names(ours, theirs))
    both = label_axes(pd.concat([ours, theirs], ignore_index=True), runs)
    texts = _parts_column(both)
    both[_PROTOCOL] = texts.map({text: json.loads(text).get(_PROTOCOL, "1") for text in texts.unique()})
    ours, theirs = both[: len(ours)], both[len(ours) :]
    shared = ours[_PAIRED_BY].drop_duplicates().merge(theirs[_PAIRED_BY].drop_duplicates())
    unused = _unused(ours, theirs, shared, names)
    if shared.empty:
        remedy = "Run your methods with the other folder's experiment, settings and release of mlcbench."
        if leaderboard := leaderboard_at(other):
            on_its_datasets = ours[ours["dataset"].isin(theirs["dataset"])]
            remedy = how_to_rerun(leaderboard, source, read_runs(source, on_its_datasets))
        raise InputError(f"{_refusal(unused[unused['Dataset'].isin(ours['dataset'])], names)}\n{remedy}")
    notes = [*_datasets_note(shared, theirs, names), *_by_reason(unused)]
    unpaired = list(_unpaired_methods(both, (ours, theirs), shared, names))
    notes += unpaired
    ours, theirs = ours.merge(shared), theirs.merge(shared)
    theirs = _told_apart(ours, theirs, names[1])
    # Of a result that both hold, a row of format 1 comes last, as it has fewer criteria and times.
    rows = pd.concat([ours, theirs]).sort_values("alone_seconds", key=pd.isna, kind="stable")
    results = rows.groupby(RESULT_ID, sort=False, as_index=False).first().drop(columns=_PROTOCOL)
    # Work that failed in one folder and is done in the other is done.
    results[FAILURE] = results[FAILURE].where(results[list(PAPER_CRITERIA)].isna().all(axis="columns"))
    own, stored = (set(a["method"]) - set(b["method"]) for a, b in ((ours, theirs), (theirs, ours)))
    unusable = _lacking_criteria(results[~has_failed(results)], (own, stored), names)
    changed = _changed_parts(ours, theirs)
    for part in (part for part in changed if part.startswith(CRITERION_PART)):
        unusable[part.removeprefix(CRITERION_PART)] = "computed with different code in the two folders"
    notes += _by_reason(pd.DataFrame(unusable.items(), columns=["Criterion", "Reason"]))
    if built_in := [part for part in changed if part.split("/")[0] in ("version", "tuning", *CHOICES)]:
        parts = listing(dict.fromkeys(part.rpartition("/")[2] for part in built_in))
        notes.append(f"The two folders ran different versions of {parts}, which may explain a difference.")
    own -= set(ours["method"][ours["origin"] == "ensemble"])  # it may owe its place to their methods
    return Joined(results.drop(columns=list(unusable)), sorted(own), unused, unusable, notes, unpaired)


def _refusal(unused: pd.DataFrame, names: Names) -> str:
    reasons = [f"{listing(found, MAX_NAMED)}: {why}." for why, found in unused.groupby("Reason")["Dataset"]]
    return "\n  ".join([f"{listing(names)} have no results that can be paired.", *reasons])


def _other_names(ours: pd.DataFrame, theirs: pd.DataFrame) -> dict[str, str]:
    """Our name for each dataset that the other folder has under another."""
    mine, others = (
        rows.loc[~rows["dataset"].isin(rest["dataset"]), ["data_hash", "dataset"]]
        .drop_duplicates()
        .drop_duplicates("data_hash", keep=False)
        for rows, rest in ((ours, theirs), (theirs, ours))
    )
    same = others.merge(mine, on="data_hash")
    return dict(zip(same["dataset_x"], same["dataset_y"], strict=True))


def _told_apart(ours: pd.DataFrame, theirs: pd.DataFrame, folder: str) -> pd.DataFrame:
    """Mark their methods that have one of our names, but other keys or numbers."""
    twice = ours.merge(theirs, on=RESULT_ID)
    equal = twice["key_x"] == twice["key_y"]
    for name in PAPER_CRITERIA:  # a key does not cover every library that a method computes with
        equal &= ~((twice[f"{name}_x"] - twice[f"{name}_y"]).abs() > TIE_TOLERANCE)
    equal = equal.groupby(twice["method"]).all()
    clashes = theirs["method"].isin(set(ours["method"]) - set(equal.index[equal]))
    mark = clashes.map({True: f" [from {folder}]", False: ""})
    return theirs.assign(
        method=theirs["method"] + mark, settings=theirs["settings"] + mark, **{FOLDER_MARK: mark}
    )


def _parts_column(rows: pd.DataFrame) -> pd.Series:
    return rows.reindex(columns=["parts"], fill_value="{}")["parts"].fillna("{}")


def _changed_parts(ours: pd.DataFrame, theirs: pd.DataFrame) -> list[str]:
    """The parts that both folders used, in different forms."""
    mine, others = (
        {name: value for text in _parts_column(rows).unique() for name, value in json.loads(text).items()}
        for rows in (ours, theirs)
    )
    return [name for name, value in mine.items() if others.get(name, value) != value]


def _lacking_criteria(results: pd.DataFrame, sides: Collection[set[str]], names: Names) -> dict[str, str]:
    """The criteria that one folder's own methods have no value for."""
    return {
        criterion.name: f"{folder} has no values"
        for criterion in criteria_of(results)
        for methods, folder in zip(sides, names, strict=True)
        if (kept := results["method"].isin(methods)).any() and results[criterion.name][kept].isna().all()
    }


def _unused(ours: pd.DataFrame, theirs: pd.DataFrame, shared: pd.DataFrame, names: Names) -> pd.DataFrame:
    records = []
    distinct = [rows[_PAIRED_BY].drop_duplicates() for rows in (ours, theirs, shared)]
    for dataset in sorted({*ours["dataset"], *theirs["dataset"]}):
        mine, others, used = (rows[rows["dataset"] == dataset] for rows in distinct)
        if mine.empty or others.empty:
            records.append((dataset, f"only in {names[1] if mine.empty else names[0]}"))
        elif used.empty:
            records.append((dataset, _mismatch(mine, others, names)))
        elif len(used) < max(len(mine), len(others)):
            settings = [
                listing(_values(used, name))
                if name == "condition"
                else f"{name}={','.join(_values(used, name))}"
                for name in ("seed", "zero_division", "condition")
                if len({*mine[name], *others[name]}) > used[name].nunique()
            ]
            records.append((dataset, f"{_IN_PART}, as both have only {listing(settings) or 'some folds'}"))
    return pd.DataFrame(records, columns=["Dataset", "Reason"])


def _values(rows: pd.DataFrame, column: str) -> list[str]:
    values = sorted(set(rows[column]))
    return [Condition.parse(value).title if column == "condition" else str(value) for value in values]


def _mismatch(ours: pd.DataFrame, theirs: pd.DataFrame, names: Names) -> str:
    """The first condition that leaves two sets of rows with no pair."""
    sides = [rows[_PAIRED_BY].drop_duplicates() for rows in (ours, theirs)]
    column = next(c for i, c in enumerate(_PAIRED_BY) if pd.merge(*sides, on=_PAIRED_BY[: i + 1]).empty)
    if column == "dataset":
        return "run only on datasets that the other folder lacks"
    found = (f"{listing(_values(rows, column))} in {name}" for rows, name in zip(sides, names, strict=True))
    return _MUST_AGREE[column].format(", ".join(found))


def _by_reason(left_out: pd.DataFrame) -> Iterator[str]:
    """A sentence for each reason in the second column, with the names in the first."""
    for reason, rows in left_out.groupby("Reason", sort=False):
        names, why = listing(rows.iloc[:, 0], MAX_NAMED), str(reason)
        yield f"{why}: {names}." if why.startswith(_IN_PART) else f"Left out: {names} ({why})."


def _datasets_note(shared: pd.DataFrame, theirs: pd.DataFrame, names: Names) -> Iterator[str]:
    used, held = shared["dataset"].nunique(), theirs["dataset"].nunique()
    if used < held:
        yield f"The folders share {used} of the {counted(held, 'dataset')} of {names[1]}."


def _unpaired_methods(
    both: pd.DataFrame, sides: tuple[pd.DataFrame, pd.DataFrame], shared: pd.DataFrame, names: Names
) -> Iterator[str]:
    """A sentence on the methods that have no result left."""
    records = []
    for i, rows in enumerate(sides):
        lost = rows[~rows["method"].isin(rows[["method", *_PAIRED_BY]].merge(shared)["method"])]
        for method, found in lost.groupby("method"):
            pair = (found, sides[1]) if i == 0 else (sides[0], found)
            records.append((method, _mismatch(*pair, names)))
    unpaired = pd.DataFrame(records, columns=["Method", "Reason"])
    if records:
        unpaired["Method"] = unpaired["Method"].map(Titles(both).methods)
    return _by_reason(unpaired)
