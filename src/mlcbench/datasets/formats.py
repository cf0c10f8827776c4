"""Which reader a file goes to."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mlcbench.datasets.label_file import pair
from mlcbench.datasets.options import FORMATS, SUFFIXES, Options
from mlcbench.datasets.readers.arff import read_arff
from mlcbench.datasets.readers.arrays import read_label_array, read_matrices
from mlcbench.datasets.readers.delimited import read_delimited
from mlcbench.datasets.readers.excel import read_excel
from mlcbench.datasets.readers.fasttext import is_fasttext, read_fasttext
from mlcbench.datasets.readers.libsvm import read_libsvm
from mlcbench.datasets.readers.records import read_records
from mlcbench.datasets.sheet import Sheet, loses_digits, stack
from mlcbench.datasets.text import content_suffix
from mlcbench.errors import InputError

ARRAY_FORMATS = ("mat", "npy", "npz")


def format_of(path: Path, options: Options) -> str:
    suffix = "parquet" if path.is_dir() else content_suffix(path)
    chosen = options.format or suffix
    if not options.format and chosen not in SUFFIXES and is_fasttext(path):
        return "fasttext"
    if chosen not in SUFFIXES:
        raise InputError(
            f"{path}: {chosen!r} is not a known format. Set dataset.format to one of {', '.join(FORMATS)}, "
            "or save the file in one of them."
        )
    if path.is_dir() and SUFFIXES[chosen] != "parquet":
        raise InputError(f"{path} is a folder, and only Parquet comes in folders. Name a file in it.")
    return SUFFIXES[chosen]


def for_another_file(path: Path, options: Options) -> Options:
    """The options for a file that goes with a dataset. Its own suffix comes before the dataset's format."""
    is_known = path.is_dir() or content_suffix(path) in SUFFIXES or options.format not in SUFFIXES
    return replace(options, format=None if is_known else options.format, sheet=None)


def read_table(
    paths: Sequence[Path], options: Options, by_position: bool = False, lone: bool = False
) -> Sheet:
    """The columns of a user's file, or of a training and a test file.

    Rows that count `by_position` are kept even if empty. A `lone` column may be all that a CSV file has.
    """
    if "libsvm" in [format_of(path, options) for path in paths]:
        return read_libsvm(paths, options.encoding)
    return _stacked([_read(path, options, by_position, lone) for path in paths])


def read_pairs(paths: Sequence[Path], label_paths: Sequence[Path], options: Options) -> tuple[Sheet, Sheet]:
    """The features and the labels, where each part has them in two files."""
    pairs = []
    for path, label_path in zip(paths, label_paths, strict=True):
        features = _read(path, options, by_position=True, lone=True)
        if features.declared_labels is not None or format_of(path, options) == "libsvm":
            raise InputError(f"{path} has labels of its own; leave dataset.labels unset.")
        # As text, since a column of tags can look like numbers.
        own = replace(for_another_file(label_path, options), text=("*",))
        if (kind := format_of(label_path, own)) in ARRAY_FORMATS:
            labels = read_label_array(label_path, kind, own, len(features.lines) - features.padding)
        else:
            labels = _read(label_path, own, by_position=True, lone=True)
            if options.header_line == 0 and kind in ("csv", "tsv", "xlsx"):
                for j, column in enumerate(labels.columns):
                    column.name = f"label_{j + 1}"
        if long_ids := _long_ids(features, labels):
            exact = replace(options, text=(*options.text, *long_ids))
            features = _read(path, exact, by_position=True, lone=True)
        pairs.append(pair(features, labels, options.drop))
    return _stacked([features for features, _ in pairs]), _stacked([labels for _, labels in pairs])


def _long_ids(features: Sheet, labels: Sheet) -> list[str]:
    """The columns that are to match the rows, but were rounded when they were read as numbers."""
    shared = set(labels.names)
    return [
        name for j, name in enumerate(features.names) if name in shared and loses_digits(features.column(j))
    ]


def _stacked(tables: list[Sheet]) -> Sheet:
    return stack(*tables) if len(tables) > 1 else tables[0]


def _read(path: Path, options: Options, by_position: bool, lone: bool) -> Sheet:
    match kind := format_of(path, options):
        case "arff":
            return read_arff(path, options.encoding)
        case "libsvm":
            return read_libsvm([path], options.encoding)
        case "parquet":
            from mlcbench.datasets.readers.parquet import read_parquet  # pyarrow is slow to import

            return read_parquet(path, options)
        case "rda":
            from mlcbench.datasets.readers.r_data import read_r_data  # and so is pandas

            return read_r_data(path, options)
        case "fasttext":
            return read_fasttext(path, options.encoding)
        case "jsonl":
            return read_records(path, options)
        case "xlsx":
            return read_excel(path, options, by_position)
        case "csv" | "tsv":
            return read_delimited(path, options, by_position, lone)
    return read_matrices(path, kind, options)
