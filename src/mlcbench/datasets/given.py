"""A dataset from the `data` of `mlcbench.benchmark`. It is assembled and checked as a user's file is."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from mlcbench.datasets.assembly import assemble
from mlcbench.datasets.dataset import Dataset, canonical
from mlcbench.datasets.labels import read_labels
from mlcbench.datasets.leaks.guard import guard
from mlcbench.datasets.names import select
from mlcbench.datasets.options import Files, Options, parse_options
from mlcbench.datasets.readers.memory import read_given
from mlcbench.datasets.recipes import apply_recipe
from mlcbench.datasets.sheet import Sheet
from mlcbench.datasets.text import listed
from mlcbench.errors import InputError

_RECIPE_KEYS = (
    *("name", "keep", "label_groups", "min_label_share", "top_labels", "min_feature_rows"),
    *("sample_from_first", "sample", "seed"),
)
_CODING_KEYS = (
    *("drop", "nominal", "text", "groups", "time", "time_format", "train_rows"),
    *("missing", "missing_labels", "tag_separator", "binarize"),
)


def load_given(data: Any, config: dict[str, Any]) -> Dataset:
    """`data` is (X, Y) or a Dataset, and `config` has the keys of conf/dataset/file.yaml."""
    options, defaults = parse_options(config), Options()
    for key, value in config.items():
        if key in _RECIPE_KEYS or getattr(options, key, value) == getattr(defaults, key, None):
            continue
        if key not in _CODING_KEYS:
            raise InputError(f"dataset.{key} does not apply to data=, which is no file. Leave it out.")
        if isinstance(data, Dataset):
            raise InputError(
                f"dataset.{key} does not apply to a Dataset, whose columns are already coded. Pass it to "
                "load_dataset, or give data=(X, Y)."
            )
    name = config["name"]
    if isinstance(data, Dataset):
        dataset = _checked(replace(data, name=str(data.name if name is None else name)), options)
    elif isinstance(data, tuple | list) and len(data) == 2:
        dataset = _assembled("data" if name is None else str(name), data[0], data[1], options)
    else:
        raise InputError(f"data is a {type(data).__name__}. Give data=(X, Y), or a Dataset.")
    dataset = apply_recipe(dataset, options)
    for note in dataset.notes:
        warnings.warn(f"{dataset.name}: {note}", stacklevel=2)
    return dataset


def _assembled(name: str, X: Any, Y: Any, options: Options) -> Dataset:
    features, labels = _tables(X, Y, options)
    if shared := sorted(set(features.names) & set(labels.names)):
        raise InputError(f"X and Y both have {listed(shared)}. Keep a label in Y only, and a feature in X.")
    return assemble(name, features, labels, Files([], is_own=True), options)


def _tables(X: Any, Y: Any, options: Options) -> tuple[Sheet, Sheet]:
    features, labels = read_given(X, "X", options), read_given(Y, "Y", options)
    if len(features.lines) != len(labels.lines):
        raise InputError(
            f"X has {len(features.lines):,} rows and Y has {len(labels.lines):,}. Give one row of labels for "
            "each row of features."
        )
    if all(isinstance(part, pd.DataFrame | pd.Series) for part in (X, Y)) and not X.index.equals(Y.index):
        raise InputError(
            "X and Y have different indexes, so their rows may not belong together. Give Y.loc[X.index] to "
            "match them by index, or Y.set_axis(X.index) to match them by position."
        )
    return features, labels


def _checked(data: Dataset, options: Options) -> Dataset:
    """A Dataset may have been built or changed by hand. One that is as `load_dataset` gave it is taken."""
    table, labels = _tables(data.X, data.Y, options)
    for sheet, names in ((table, data.feature_names), (labels, data.label_names)):
        if len(names) != len(sheet.columns):
            raise InputError(f"{data.name} has {len(names):,} names for {len(sheet.columns):,} columns.")
        for column, name in zip(sheet.columns, names, strict=True):
            column.name = str(name)
    if any(column.kind != "numeric" for column in table.columns):
        raise InputError(f"The X of a Dataset must hold numbers. Give {data.name} as data=(X, Y).")
    _check_rows(data, len(table.lines))
    X = canonical(table.values) if sparse.issparse(table.values) else np.ascontiguousarray(table.values)
    Y, _ = read_labels(labels, list(range(len(labels.columns))), options)
    data = replace(data, X=X, Y=Y, feature_names=table.names, label_names=labels.names, match="", notes=[])
    if data.content_hash == data.loaded_hash or Y.shape[1] < 2:  # the recipe refuses fewer labels
        return data
    data = replace(data, lines=None, line_unit="row")  # its rows may no longer be those of its file
    select(table.names, options.keep, "dataset.keep", data.name)
    terms = data.term_counts
    n_plain = terms.start if isinstance(terms, range) else 0 if terms else X.shape[1]
    return guard(data, table, list(range(n_plain)), [], options)


def _check_rows(data: Dataset, n_rows: int) -> None:
    remedy = "If you took some of the rows, take the same ones there, or set it to None."
    for name in ("groups", "times", "source_rows"):
        if (values := getattr(data, name)) is not None and len(values) != n_rows:
            raise InputError(f"{data.name} has {n_rows:,} rows, but {len(values):,} in {name}. {remedy}")
    if data.test_rows is not None and (last := np.max(data.test_rows, initial=0)) >= n_rows:
        raise InputError(f"{data.name} has {n_rows:,} rows, but the row {last:,} in test_rows. {remedy}")
