"""From files of any supported format to a dataset."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from mlcbench.datasets.dataset import Dataset
from mlcbench.datasets.features import read_features
from mlcbench.datasets.groups import group_column, read_groups, repeated_ids
from mlcbench.datasets.labels import label_columns, read_labels
from mlcbench.datasets.options import Options
from mlcbench.datasets.readers.arff import read_arff
from mlcbench.datasets.readers.clus import read_funcat_go
from mlcbench.datasets.readers.delimited import read_delimited
from mlcbench.datasets.readers.libsvm import read_libsvm
from mlcbench.datasets.readers.mldr import read_mldr
from mlcbench.datasets.readers.proteins import read_protein_mat, read_protein_text
from mlcbench.datasets.sheet import Sheet, select, stack
from mlcbench.datasets.synthetic import generate
from mlcbench.datasets.text import is_number, number, unpacked_name
from mlcbench.errors import InputError

USER_FORMATS = ("arff", "csv", "tsv", "parquet", "libsvm")
_ALIASES = {"tab": "tsv", "pq": "parquet", "svm": "libsvm", "svmlight": "libsvm"}


def read_files(name: str, paths: Sequence[Path], xml: Path | None, options: Options) -> Dataset:
    """Read the data files, before any recipe. In the common formats a second file is the test part."""
    has_no_table = options.generator is not None or options.format in ("reuters", "funcat_go")
    if has_no_table and (options.labels or options.drop or options.nominal or options.bags or options.groups):
        raise InputError(
            f"{name} has fixed columns; leave dataset.labels, drop, nominal, groups and bags unset."
        )
    if options.generator is not None:
        return generate(name, options.generator, options.seed)
    match options.format:
        case "reuters":
            from mlcbench.datasets.readers.reuters import read_reuters  # scikit-learn is slow to import

            return read_reuters(name, [path for path in paths if path.suffix == ".sgm"])
        case "funcat_go":
            return read_funcat_go(name, paths)
        case "mldr":
            table = read_mldr(*paths)
        case "protein_text":
            table = read_protein_text(*paths)
        case "protein_mat":
            table = read_protein_mat(*paths)
        case _:
            table = read_table(paths, options)
    if options.bags and all(column.kind != "bag" for column in table.columns):
        raise InputError(f"{table.path} has no relational attribute; leave dataset.bags unset.")
    table.blank_out([number(mark) for mark in options.missing if is_number(mark)])
    dropped = select(table.names, options.drop, "dataset.drop", table.path)
    grouping = group_column(table, options)
    labels = label_columns(table, options, xml, dropped + grouping)
    Y, label_names = read_labels(table, labels, options)
    features = sorted(set(range(len(table.columns))).difference(labels, dropped, grouping))
    X, feature_names, categories = read_features(table, features, options)
    test_rows = np.arange(table.sources[0][1], len(Y)) if len(table.sources) > 1 else None
    dataset = Dataset(name, X, Y, feature_names, label_names, test_rows=test_rows, categories=categories)
    if grouping:
        return replace(dataset, groups=read_groups(table, grouping[0], options))
    nominal = [j for j in features if table.columns[j].name in categories]
    return replace(dataset, notes=list(repeated_ids(table, dropped + nominal, Y)))


def format_of(path: Path, options: Options) -> str:
    suffix = unpacked_name(path).suffix.lower().removeprefix(".")
    chosen = options.format or _ALIASES.get(suffix, suffix)
    if chosen not in USER_FORMATS:
        raise InputError(
            f"{path}: {chosen!r} is not a known format. Set dataset.format to one of "
            f"{', '.join(USER_FORMATS)}; save a spreadsheet as CSV first."
        )
    return chosen


def read_table(paths: Sequence[Path], options: Options, keep_empty_rows: bool = False) -> Sheet:
    """The columns of a user's file, or of a training and a test file."""
    formats = [format_of(path, options) for path in paths]
    if "libsvm" in formats:
        return read_libsvm(paths, options.encoding)
    tables = []
    for path, chosen in zip(paths, formats, strict=True):
        if chosen == "arff":
            tables.append(read_arff(path, options.encoding))
        elif chosen == "parquet":
            from mlcbench.datasets.readers.parquet import read_parquet  # as is pyarrow

            tables.append(read_parquet(path, options.groups))
        else:
            tables.append(read_delimited(path, options, keep_empty_rows))
    return stack(*tables) if len(tables) > 1 else tables[0]
