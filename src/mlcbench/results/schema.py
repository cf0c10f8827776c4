"""The tables of an output folder and their columns."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from mlcbench import metrics
from mlcbench.conditions import NO_CONDITION

FORMAT_VERSION = 3
Row = dict[str, Any]
Identity = tuple[str, str, int, int, str]

IDS = ("dataset", "method", "seed", "fold")
CHOICES = ("transformation", "base", "correction", "threshold", "rules")
# What a method is, as data. `label` is null unless the user named it; `origin` says how its scores were made.
DESCRIPTION = (*CHOICES, "variant", "label", "origin", "zero_division", "condition")
PAPER_CRITERIA = metrics.CRITERIA
ALL_CRITERIA = tuple(metrics.TABLE)
TIMES = ("fit_seconds", "correct_seconds", "predict_seconds", "alone_seconds")

# Any criterion may be null. Further float columns, after these, are the user's own criteria.
SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("dataset", *DESCRIPTION, "method")]
    + [(name, pa.int64()) for name in ("seed", "fold", "n_folds")]
    + [(name, pa.float64()) for name in (*ALL_CRITERIA, "beta")]
    + [(name, pa.string()) for name in ("chosen", "skipped_candidates", "warnings")]
    + [("n_train", pa.int64()), ("n_test", pa.int64())]
    + [(name, pa.float64()) for name in TIMES]
    + [(name, pa.string()) for name in ("data_hash", "folds_hash", "parts", "key", "scores_key", "run_id")]
    + [(name, pa.int64()) for name in ("format_version", "n_rows", "n_features", "n_labels", "labelsets")]
    + [("cardinality", pa.float64()), ("mean_ir", pa.float64()), ("match", pa.string())]
)
PLAN_SCHEMA = pa.schema(
    [SCHEMA.field(name) for name in (*IDS, *DESCRIPTION, "data_hash", "folds_hash", "parts", "key")]
)

# The tables that each save_* option writes.
OPTIONS = {
    "predictions": ("predictions",),
    "diagnostics": ("label_counts", "threshold_curves", "rule_scores"),
}
EXTRA_TABLES = tuple(name for names in OPTIONS.values() for name in names)
CRITERION_PART = "criterion/"  # in `parts`, before the name of a user's criterion
MEASURED_PART = "measured/"  # likewise, before NAME/LABEL for each module and file that it used
CODE_PART = "code/"  # likewise, before a module that a `_target_` names or that one of the user's imports
LIBRARY_PART, USED_PART = "library/", "used/"  # likewise, for code and files that are not in the key
MEMBER_PART = "member/"  # likewise, before the key of each result of the folder that an ensemble mixes
SKIPPED = "skipped/datasets.parquet"


def identity(row: Row) -> Identity:
    """What a result is of. `metrics/` has at most one row for each."""
    return row["dataset"], row["method"], row["seed"], row["fold"], row.get("condition") or NO_CONDITION


def same_fold(row: Row) -> tuple[object, ...]:
    """What makes a fold the same one in any folder."""
    return tuple(row[name] for name in ("data_hash", "folds_hash", "seed", "fold", "condition"))


def member_keys(row: Row) -> set[str]:
    """The keys of the results that an ensemble's row rests on; none for any other row."""
    if f'"{MEMBER_PART}' not in row["parts"]:
        return set()
    return {n.removeprefix(MEMBER_PART) for n in json.loads(row["parts"]) if n.startswith(MEMBER_PART)}


def own_criteria(columns: Any) -> list[str]:
    """The user's criteria among the column names of `metrics/`."""
    return sorted(set(columns).difference(SCHEMA.names))


def schema_with(columns: Any) -> pa.Schema:
    """The schema of `metrics/` with the user's criteria that these column names hold."""
    return pa.schema([*SCHEMA, *((name, pa.float64()) for name in own_criteria(columns))])


def flattened(config: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A recorded config's values, each with its dotted key."""
    for key, value in config.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def with_nulls(row: Row) -> Row:
    """An undefined criterion is stored as null, which every reader leaves out of a mean."""
    return {name: None if value != value and name != "beta" else value for name, value in row.items()}


def filled(row: Row, equal: Row) -> Row:
    """A row, with the criteria that only an equal one has."""
    gained = {name: equal[name] for name in (*ALL_CRITERIA, *own_criteria(equal)) if row.get(name) is None}
    parts = json.loads(equal["parts"]) | json.loads(row["parts"])
    return row | gained | {"parts": json.dumps(parts)}
