"""Read an output folder into one frame: a row per dataset, method, seed and fold."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from mlcbench.analysis.failures import with_failures
from mlcbench.analysis.names import AXES, BUILT_IN, SCORES, Criterion, listing
from mlcbench.analysis.sources import STORED_DATASET, source_names
from mlcbench.errors import InputError
from mlcbench.results import reader
from mlcbench.results.schema import IDS, own_criteria

ROW_ID = list(IDS)
Where = Mapping[str, Sequence[str]]  # from a column to the values to keep


def read_table(folder: Path, table: str, where: Where | None = None) -> pd.DataFrame:
    """One of an output folder's tables, such as `metrics` or `skipped`; empty if it was never written."""
    found = reader.read_table(folder, table, where)
    return pd.DataFrame() if found is None else found.to_pandas(ignore_metadata=True)


def load_results(folder: str | Path, where: Where | None = None) -> pd.DataFrame:
    """The `metrics` table of an output folder, with every setting assigned to an axis by `label_axes`.

    A fold in which a method failed has a row too, with no values; see `failures.with_failures`.
    A folder that mixes data or folds is refused, unless `where` chooses one `data_hash` or `folds_hash`.
    """
    rows = with_failures(read_metrics(folder, where), Path(folder))
    return label_axes(rows, read_runs(Path(folder), rows))


def read_metrics(folder: str | Path, where: Where | None = None) -> pd.DataFrame:
    """The `metrics` table of an output folder, which must have results."""
    metrics = read_table(Path(folder), "metrics", where)
    if metrics.empty:
        raise InputError(
            f"No results in {Path(folder) / 'metrics'}. Give the folder that `mlcbench run` had as output=."
        )
    return metrics


def criteria_of(results: pd.DataFrame) -> list[Criterion]:
    """The criteria that some row has a value for: the built-in ones, then the user's own."""
    own = [Criterion(name, name) for name in own_criteria(results.select_dtypes("float").columns)]
    return [c for c in (*BUILT_IN, *own) if c.name in results and results[c.name].notna().any()]


def with_scores(results: pd.DataFrame, criteria: Sequence[Criterion]) -> tuple[pd.DataFrame, list[Criterion]]:
    """The criteria with each loss that is 1 minus a score replaced by that score, and its column added."""
    scores = {SCORES[c.name].name: 1 - results[c.name] for c in criteria if c.name in SCORES}
    return results.assign(**scores), [SCORES.get(criterion.name, criterion) for criterion in criteria]


def read_runs(folder: Path, results: pd.DataFrame) -> list[dict[str, Any]]:
    """The provenance records of the runs that these results came from, oldest first."""
    wanted = set(results.get("run_id", ()))
    runs = []
    for path in sorted(folder.glob("provenance/*.json")):
        if path.stem in wanted:
            try:
                runs.append(json.loads(path.read_text(encoding="utf-8")))
            except ValueError as error:
                raise InputError(f"Cannot read {path}: it is damaged ({error}). Move it away.") from error
    return runs


def skipped_datasets(folder: Path, results: pd.DataFrame) -> pd.DataFrame:
    """The datasets that a run could not load and that still have no results, with the reason."""
    skipped = read_table(folder, "skipped").reindex(columns=["dataset", "reason"])
    return skipped[~skipped["dataset"].isin(results[STORED_DATASET])].drop_duplicates("dataset", keep="last")


def unfinished_folds(folder: Path, results: pd.DataFrame) -> pd.DataFrame:
    """The dataset, method, seed and fold of each result that a run planned, and neither wrote nor failed."""
    planned = read_table(folder, "plan").reindex(columns=ROW_ID)
    done = pd.MultiIndex.from_frame(results[[STORED_DATASET, *ROW_ID[1:]]])
    return planned[~pd.MultiIndex.from_frame(planned).isin(done)]


def label_axes(metrics: pd.DataFrame, runs: Sequence[Mapping[str, Any]] = ()) -> pd.DataFrame:
    """Write each changed setting into the column of the axis that it belongs to.

    A sweep over `base.estimator.confidence` gives the bases `j48` and `j48 [confidence=0.1]`, so the axes
    together tell any two methods apart. Settings of no group go to the column `settings`. A target group
    changes which labels are scored, so it extends the dataset's name. `source` is the same for the datasets
    that count as one, which the provenance of the `runs` helps to tell. `zero_division` is the rule for 0/0
    that a row was scored by.
    """
    results = metrics.assign(**{STORED_DATASET: metrics["dataset"]}, settings="default")
    variants = metrics["variant"] if "variant" in metrics else pd.Series("{}", index=metrics.index)
    parsed = {text: json.loads(text) for text in variants.unique()}
    for axis in ("dataset", *AXES):
        own = {
            text: {key: value for key, value in settings.items() if _axis_of(key) == axis}
            for text, settings in parsed.items()
        }
        suffixes = {text: _suffix(settings, short=True) for text, settings in own.items()}
        full = {text: _suffix(settings, short=False) for text, settings in own.items()}
        if len(set(suffixes.values())) < len(set(full.values())):
            suffixes = full
        results[axis] = results[axis] + variants.map(suffixes)
    return _without_shared_rule(results.assign(source=source_names(results, runs)))


def _without_shared_rule(results: pd.DataFrame) -> pd.DataFrame:
    """A rule for 0/0 that all rows share tells no methods apart, so their names leave it out."""
    if "zero_division" not in results or results["zero_division"].nunique() > 1:
        return results
    rule = r" \[zero_division=[^,\]]*\]|, zero_division=[^,\]]*"
    return results.assign(settings=results["settings"].str.replace(rule, "", regex=True))


def _axis_of(key: str) -> str:
    root = key.partition(".")[0]
    if root in ("target_group", "dataset"):
        return "dataset"
    return root if root in AXES else "settings"


def _suffix(settings: Mapping[str, Any], *, short: bool) -> str:
    parts = []
    for key, value in sorted(settings.items()):
        name = key.rpartition(".")[2] if short else key
        text = value if short and isinstance(value, str) else json.dumps(value)
        bare = name in ("_target_", "target_group") and short
        parts.append((text.rpartition(".")[2] if name == "_target_" else text) if bare else f"{name}={text}")
    return f" [{', '.join(parts)}]" if parts else ""


def select_rows(results: pd.DataFrame, where: Where) -> pd.DataFrame:
    """The rows whose columns have one of the given values. `j48` also selects `j48 [confidence=0.1]`."""
    keep = pd.Series(True, index=results.index)
    for column, wanted in where.items():
        if column not in results:
            further = ("zero_division", "match", "data_hash", "folds_hash")
            known = [name for name in (*ROW_ID, *AXES, *further) if name in results]
            raise InputError(f"Cannot select by {column!r}. Use one of: {', '.join(known)}.")
        values = results[column].astype(str)
        plain = values.str.partition(" [")[0] if column in ("dataset", *AXES) else values
        if unknown := sorted(set(wanted) - set(values) - set(plain)):
            present = listing(sorted(set(values)), most=30)
            raise InputError(f"No result has {column}={unknown[0]}. The results have {present}.")
        keep &= values.isin(wanted) | plain.isin(wanted)
    if not keep.any():
        raise InputError("No result meets all of the --where conditions together. Drop one of them.")
    return _without_shared_rule(results[keep])
