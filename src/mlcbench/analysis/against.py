"""Set a run beside another folder's results, where both have the same data and folds."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from mlcbench.analysis.names import listing
from mlcbench.analysis.results import ROW_ID, Where, label_axes, read_metrics
from mlcbench.errors import InputError
from mlcbench.paths import CONF_DIR

STANDARD_DIR = CONF_DIR.parent / "results" / "standard"
# What must be equal for two results to be paired, and what to say when it is not.
_CONDITIONS = {
    "data_hash": "the data differs, as after max_rows or with another copy of the file",
    "zero_division": "the criteria were computed with another zero_division",
    "seed": "the seeds differ",
    "folds_hash": "the folds differ; see cv.strategy and cv.folds",
}
_PAIRED_BY = ["dataset", *_CONDITIONS]


class Joined(NamedTuple):
    """Both folders' results, the methods that only the first has, and the datasets that were not used."""

    results: pd.DataFrame
    own: list[str]
    unused: pd.DataFrame


def other_folder(name: str | Path) -> Path:
    """The folder that `--against` means. The word `standard` is the one that comes with mlcbench."""
    if name != "standard":
        if not Path(name).is_dir():
            raise InputError(
                f"--against {name}: there is no such folder. Give a run's output, or `standard`."
            )
        return Path(name)
    if not (STANDARD_DIR / "metrics").is_dir():
        raise InputError(
            f"This copy of mlcbench has no standard results in {STANDARD_DIR}. Compute them with "
            "`mlcbench run experiment=standard output=DIR`, and give --against DIR."
        )
    return STANDARD_DIR


def join_folders(source: Path, other: Path, where: Where | None = None) -> Joined:
    """The results of both folders on the folds that they share. A result that both hold counts once."""
    if source.resolve() == other.resolve():
        raise InputError(f"--against names {source} itself. Give another folder.")
    ours, theirs = read_metrics(source, where), read_metrics(other, where)
    theirs["dataset"] = theirs["dataset"].replace(_other_names(ours, theirs))
    both = label_axes(pd.concat([ours, theirs], ignore_index=True))
    ours, theirs = both[: len(ours)], both[len(ours) :]
    shared = ours[_PAIRED_BY].drop_duplicates().merge(theirs[_PAIRED_BY].drop_duplicates())
    unused = _unused(ours, theirs, shared, source.resolve().name, other.resolve().name)
    if shared.empty:
        reasons = [f"{name}: {why}" for name, why in unused.to_numpy() if name in set(ours["dataset"])]
        raise InputError(
            f"{source} and {other} have no dataset with the same data and folds ({listing(reasons, 3)}). Run "
            "your methods with the other folder's experiment and settings."
        )
    ours, theirs = ours.merge(shared), theirs.merge(shared)
    theirs = _told_apart(ours, theirs, other.resolve().name)
    results = pd.concat([ours, theirs], ignore_index=True).drop_duplicates(ROW_ID, ignore_index=True)
    return Joined(results, sorted(set(ours["method"]) - set(theirs["method"])), unused)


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
    """Mark their methods that have one of our names but, going by the keys, other code or settings."""
    twice = ours.merge(theirs, on=ROW_ID)
    equal = (twice["key_x"] == twice["key_y"]).groupby(twice["method"]).all()
    clashes = theirs["method"].isin(set(ours["method"]) - set(equal.index[equal]))
    mark = clashes.map({True: f" [from {folder}]", False: ""})
    return theirs.assign(method=theirs["method"] + mark, settings=theirs["settings"] + mark)


def _unused(
    ours: pd.DataFrame, theirs: pd.DataFrame, shared: pd.DataFrame, our_name: str, their_name: str
) -> pd.DataFrame:
    records = []
    for dataset in sorted({*ours["dataset"], *theirs["dataset"]}):
        mine, others, used = (
            rows.loc[rows["dataset"] == dataset, _PAIRED_BY].drop_duplicates()
            for rows in (ours, theirs, shared)
        )
        if mine.empty or others.empty:
            records.append((dataset, f"only {their_name if mine.empty else our_name} has it"))
        elif used.empty:
            differs = next(
                name for i, name in enumerate(_CONDITIONS) if mine.merge(others, on=_PAIRED_BY[: i + 2]).empty
            )
            records.append((dataset, _CONDITIONS[differs]))
        elif len(used) < max(len(mine), len(others)):
            seeds = listing(map(str, sorted(set(used["seed"]))))
            records.append((dataset, f"used in part: only the folds of seed {seeds} are in both"))
    return pd.DataFrame(records, columns=["Dataset", "Reason"])
