"""From each released format to the next. A migration describes the past, so it never changes."""

import json
import re

import pyarrow as pa

from mlcbench.results.schema import CHOICES, DESCRIPTION, FORMAT_VERSION, SCHEMA, Row, flattened

_ADDED_IN_2 = (
    *("example_jaccard_loss", "ranking_loss", "coverage", "one_error", "average_precision_loss"),
    *("micro_auc_loss", "macro_auc_loss", "macro_ap_loss", "chosen", "predict_seconds", "alone_seconds"),
)
ADDED_IN_3 = (
    *("p_at_3_loss", "p_at_5_loss", "ndcg_at_5_loss", "brier_loss", "label", "origin", "zero_division"),
    *("condition", "skipped_candidates", "warnings", "scores_key"),
)
# The parts that each built-in choice of format 1 used.
_PARTS_IN_1 = {
    **{f"transformation/{name}": [name] for name in ("br", "lpw", "chain", "mlknn")},
    **{f"threshold/{name}": [name] for name in ("scut", "fixed", "lca")},
    **{f"rules/{name}": [name] for name in ("irar", "lcs", "lrwar")},
    **{f"{axis}/none": [] for axis in ("base", "correction", "rules")},
    "rules/lrwar_fill": ["lrwar"],
    "base/j48": ["c45"],
    "base/nb": ["naive_bayes", "cfs"],
    "base/knn": ["knn", "cfs"],
    "base/svm": ["svm", "cfs"],
    "base/linear_svm": ["linear_svm", "adapter"],
    "base/forest": ["adapter"],
    "base/sklearn": ["adapter"],
    "correction/bmc": ["local", "bmc"],
    "correction/scm": ["local", "scm"],
    "correction/scm_adaptive": ["local", "scm"],
}


def _versioned_parts(row: Row) -> str:
    """Format 1 had one version for all parts. Where a row does not show which it used, it gets them all."""
    parts, variant = json.loads(row["parts"]), json.loads(row["variant"])
    del parts["version"]
    choices = [name for name in parts if not name.startswith("code/")]
    classes = [value for key, value in variant.items() if key.endswith(("_target_", ".name"))]
    is_plain = set(choices) <= _PARTS_IN_1.keys() and all(str(c).startswith("sklearn.") for c in classes)
    is_plain &= "_target_" not in json.dumps(list(variant.values()))
    used = {part for name in (choices if is_plain else _PARTS_IN_1) for part in _PARTS_IN_1[name]}
    used.add("protocol")
    if classes:
        used.add("adapter")
    if "base.select_features" in variant:
        used.add("cfs")
    return json.dumps({f"version/{part}": "1" for part in sorted(used)} | parts)


def _from_1(table: pa.Table) -> pa.Table:
    for name in _ADDED_IN_2:
        table = table.append_column(name, pa.nulls(len(table), SCHEMA.field(name).type))
    if "parts" in table.column_names:
        rows = table.select(["parts", "variant"]).to_pylist()
        table = _with(table, "parts", [_versioned_parts(row) for row in rows])
    return table


def _from_2(table: pa.Table) -> pa.Table:
    for name in ADDED_IN_3:
        if name in table.column_names:  # a user's own criterion
            table = _renamed_criterion(table, name)
        table = table.append_column(name, pa.nulls(len(table), SCHEMA.field(name).type))
    variants = table["variant"].to_pylist() if "variant" in table.column_names else ["{}"] * len(table)
    rules = {text: str(json.loads(text).get("zero_division", "mulan")) for text in set(variants)}
    table = _with(table, "zero_division", [rules[text] for text in variants])
    return _with(_with(table, "origin", ["run"] * len(table)), "condition", ["{}"] * len(table))


def _renamed_criterion(table: pa.Table, name: str) -> pa.Table:
    """A user's criterion whose name is now a built-in column keeps its values, as `own_NAME`."""
    new = f"own_{name}"
    while new in table.column_names:
        new = f"own_{new}"
    table = table.rename_columns([new if column == name else column for column in table.column_names])
    parts = [text.replace(f'"criterion/{name}"', f'"criterion/{new}"') for text in table["parts"].to_pylist()]
    return _with(table, "parts", parts)


_MIGRATIONS = {1: _from_1, 2: _from_2}


def upgrade(table: pa.Table, version: int) -> pa.Table:
    """A `metrics` table of that format, in today's."""
    for step in range(version, FORMAT_VERSION):
        table = _with(_MIGRATIONS[step](table), "format_version", [step + 1] * len(table))
    return table


def upgrade_failed(planned: Row, config: Row, finished: Row | None) -> Row:
    """A row of `plan.parquet` whose work failed, with the description that formats 1 and 2 did not plan.

    `config` is the method's in the record of the failure, and `finished` any row of `metrics/` that it has.
    """
    if planned.get("variant") is not None:
        return planned
    if finished is not None:
        return planned | {name: finished[name] for name in DESCRIPTION}
    # Only its name says how it differs from the files, in the form `br/j48/none/scut [confidence=0.1]`.
    choices, _, settings = planned["method"].partition(" [")
    dotted = [*dict(flattened(config)), "cv.inner_folds", "cv.validation_folds"][::-1]
    variant = {}
    for setting in re.split(r", (?=[\w.]+=)", settings.removesuffix("]")) if settings else []:
        short, _, text = setting.partition("=")
        ending = ".base.estimator._target_" if short == "estimator" else f".{short}"
        key = next((key for key in dotted if f".{key}".endswith(ending)), short)
        try:
            variant[key] = json.loads(text)
        except ValueError:  # a word is written without quotes
            variant[key] = text
    described = dict(zip(CHOICES, [*choices.split("/"), "none"], strict=False))
    described |= {"variant": json.dumps(variant), "label": None, "origin": "run", "condition": "{}"}
    return planned | described | {"zero_division": str(config.get("zero_division", "mulan"))}


def _with(table: pa.Table, name: str, values: list) -> pa.Table:
    column = pa.array(values, SCHEMA.field(name).type)
    if name not in table.column_names:
        return table.append_column(name, column)
    return table.set_column(table.column_names.index(name), name, column)
