"""Load a dataset by name, by path or from a config."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench.datasets import catalogue
from mlcbench.datasets.cache import cached
from mlcbench.datasets.dataset import Dataset
from mlcbench.datasets.download import fetch, file_hash
from mlcbench.datasets.formats import format_of, read_files
from mlcbench.datasets.groups import ID_NAME
from mlcbench.datasets.labels import is_xml, xml_beside
from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.options import OPTION_KEYS, Options, parse_options
from mlcbench.datasets.recipes import apply_recipe
from mlcbench.datasets.text import quoted, unpacked_name
from mlcbench.errors import InputError


def load_dataset(name_or_path: str | os.PathLike[str], **options: Any) -> Dataset:
    """Load a dataset of the catalogue, or a file.

    Parameters
    ----------
    name_or_path : str or path
        A name that `mlcbench datasets` lists, or an ARFF, CSV, TSV, Parquet or LIBSVM file.
    **options
        The keys of conf/dataset/file.yaml, such as `labels`, `drop`, `test_path` or `sample`.

    Raises
    ------
    DatasetUnavailable
        If a named dataset's files are missing and cannot be downloaded.
    InputError
        If a file or an option cannot be used.

    Examples
    --------
    >>> load_dataset("flare")
    Dataset('flare', 1066 rows, 27 features, 3 labels)
    """
    if name_or_path in catalogue.names():
        return load_config(catalogue.entry(str(name_or_path)) | options)
    if not Path(name_or_path).suffix and not os.path.exists(name_or_path):
        known = ", ".join(catalogue.names())
        raise InputError(f"{os.fspath(name_or_path)!r} is neither a file nor one of the datasets: {known}")
    return load_config({"name": None, "path": name_or_path, **options})


def load_config(config: dict[str, Any]) -> Dataset:
    """Load the dataset that a file of conf/dataset describes, given as a plain dict."""
    is_entry = "files" in config or "generator" in config
    if not is_entry and "path" not in config and config.get("name") in catalogue.names():
        return load_config(catalogue.entry(config["name"]) | config)
    valid = [*(catalogue.ENTRY_KEYS if is_entry else ("name", "path", "test_path")), *OPTION_KEYS]
    if unknown := [key for key in config if key not in valid]:
        raise InputError(f"dataset.{unknown[0]} is not an option; valid ones: {', '.join(valid)}")
    if isinstance(config.get("labels"), os.PathLike):
        config = config | {"labels": os.fspath(config["labels"])}
    options = parse_options(config)
    return _load_entry(config, options) if is_entry else _load_file(config, options)


def _load_entry(config: dict[str, Any], options: Options) -> Dataset:
    name, paths = str(config["name"]), fetch(config)
    xml = next(filter(is_xml, paths), None) if options.labels is None else None
    dataset = _load(name, [path for path in paths if not is_xml(path)], xml, options)
    # With another recipe it is no longer the paper's dataset.
    changed = name in catalogue.names() and options != parse_options(catalogue.entry(name))
    return replace(dataset, match="" if changed else config.get("match") or "")


def _load_file(config: dict[str, Any], options: Options) -> Dataset:
    if config.get("path") is None:
        raise InputError("dataset=file needs the file: add dataset.path=songs.csv")
    if options.generator is not None:
        raise InputError(
            "dataset.generator does not go with a file; use it with dataset=simplehc or simplehs"
        )
    paths = [_existing(config[key], key) for key in ("path", "test_path") if config.get(key) is not None]
    for path in paths:
        format_of(path, options)
    if len(paths) == 2 and file_hash(paths[0]) == file_hash(paths[1]):
        raise InputError(f"{paths[1]} has the same content as {paths[0]}. Give dataset.test_path other rows.")
    xml = xml_beside(paths[0]) if options.labels is None else None
    if isinstance(options.labels, tuple) and len(options.labels) == 1 and is_xml(Path(options.labels[0])):
        xml = _existing(options.labels[0], "labels")
    name = config.get("name")
    dataset = _load(
        unpacked_name(paths[0]).stem if name in (None, "file") else str(name), paths, xml, options
    )
    _warn_of_numeric_ids(dataset)
    for note in dataset.notes:
        warnings.warn(f"{dataset.name}: {note}", stacklevel=2)
    return dataset


def _existing(given: object, key: str) -> Path:
    path = Path(os.path.expanduser(str(given)))
    if not os.path.isfile(path):
        raise InputError(f"there is no file {path.absolute()}. Check dataset.{key}.")
    check_limit("unpacked bytes", path.stat().st_size, path)
    return path


def _load(name: str, paths: list[Path], xml: Path | None, options: Options) -> Dataset:
    def build() -> Dataset:
        return apply_recipe(read_files(name, paths, xml, options), options)

    return replace(cached([*paths, xml] if xml else paths, options, build), name=name)


def _warn_of_numeric_ids(dataset: Dataset) -> None:
    """Only a warning, since distinct whole numbers can be a true feature."""
    for j, name in enumerate(dataset.feature_names):
        if ID_NAME.fullmatch(name):
            values = dataset.X[:, [j]].toarray() if sparse.issparse(dataset.X) else dataset.X[:, j]
            if len(np.unique(values)) == len(values) and (values % 1 == 0).all():
                message = f"{dataset.name}: {quoted(name)} looks like an ID but is used as a feature"
                warnings.warn(f"{message}; dataset.drop leaves it out.", stacklevel=2)
