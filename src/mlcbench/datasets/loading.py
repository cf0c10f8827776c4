"""Load a dataset by name, by path or from a config."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlcbench.datasets import catalogue
from mlcbench.datasets.assembly import read_files
from mlcbench.datasets.dataset import Dataset
from mlcbench.datasets.download import fetch, sha256_of
from mlcbench.datasets.formats import ARRAY_FORMATS, format_of
from mlcbench.datasets.labels import is_xml, xml_beside
from mlcbench.datasets.limits import check_limit
from mlcbench.datasets.options import OPTION_KEYS, Files, Options, parse_options
from mlcbench.datasets.parsed_cache import cached
from mlcbench.datasets.recipes import apply_recipe
from mlcbench.datasets.text import files_of, unpacked_name
from mlcbench.errors import InputError

_FILE_KEYS = ("name", "path", "test_path", "test_labels")


def load_dataset(name_or_path: str | os.PathLike[str], **options: Any) -> Dataset:
    """Load a dataset of the catalogue, or a file.

    Parameters
    ----------
    name_or_path : str or path
        A name that `mlcbench datasets` lists, or a file in one of the formats of docs/file-formats.md.
    **options
        The keys of conf/dataset/file.yaml, such as `labels`, `drop`, `test_path` or `sample`.

    Raises
    ------
    DatasetUnavailable
        If a named dataset's files are missing and cannot be downloaded.
    InputError
        If a file or an option cannot be used, or a file has a leak that `keep` does not allow.

    Examples
    --------
    >>> load_dataset("flare")
    Dataset('flare', 1066 rows, 27 features, 3 labels)
    """
    if name_or_path in catalogue.names():
        dataset = load_config(catalogue.entry(str(name_or_path)) | options)
    elif not Path(name_or_path).suffix and not os.path.exists(os.path.expanduser(name_or_path)):
        known = ", ".join(catalogue.names())
        raise InputError(f"{os.fspath(name_or_path)!r} is neither a file nor one of the datasets: {known}")
    else:
        dataset = load_config({"name": None, "path": name_or_path, **options})
    return replace(dataset, loaded_hash=dataset.content_hash)


def load_config(config: dict[str, Any]) -> Dataset:
    """Load the dataset that a file of conf/dataset describes, given as a plain dict."""
    is_entry = "files" in config or "generator" in config
    if not is_entry and "path" not in config and config.get("name") in catalogue.names():
        return load_config(catalogue.entry(config["name"]) | config)
    valid = [*(catalogue.ENTRY_KEYS if is_entry else _FILE_KEYS), *OPTION_KEYS]
    if unknown := [key for key in config if key not in valid]:
        raise InputError(f"dataset.{unknown[0]} is not an option; valid ones: {', '.join(valid)}")
    if isinstance(config.get("labels"), os.PathLike):
        config = config | {"labels": os.fspath(config["labels"])}
    options = parse_options(config)
    return _load_entry(config, options) if is_entry else _load_file(config, options)


def _load_entry(config: dict[str, Any], options: Options) -> Dataset:
    name, paths = str(config["name"]), fetch(config)
    xml = next(filter(is_xml, paths), None) if options.labels is None else None
    dataset = _load(name, Files([path for path in paths if not is_xml(path)], xml), options)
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
    formats = [format_of(path, options) for path in paths]
    if len(paths) == 2 and [*map(sha256_of, files_of(paths[0]))] == [*map(sha256_of, files_of(paths[1]))]:
        raise InputError(f"{paths[1]} has the same content as {paths[0]}. Give dataset.test_path other rows.")
    has_names = formats[0] not in (*ARRAY_FORMATS, "libsvm")
    xml = xml_beside(paths[0].absolute()) if options.labels is None and has_names else None
    if isinstance(options.labels, tuple) and len(options.labels) == 1 and is_xml(Path(options.labels[0])):
        xml = _existing(_beside(options.labels[0], paths[0]) or options.labels[0], "labels")
    name = config.get("name")
    name = unpacked_name(Path(os.path.abspath(paths[0]))).stem if name in (None, "file") else str(name)
    files = Files(paths, xml, _label_files(paths, config.get("test_labels"), options), is_own=True)
    return _load(name, files, options)


def _label_files(paths: list[Path], test_labels: object, options: Options) -> list[Path]:
    """One for each file of features, or none if the labels are columns."""
    found = _beside(options.label_file, paths[0], strict=True) if options.label_file else None
    if (found is not None and len(paths) == 2) != (test_labels is not None):
        raise InputError(
            "a test part with its labels in a file needs all of dataset.test_path, dataset.test_labels, and "
            "dataset.labels as the training part's file of labels."
        )
    if found is None:
        return []
    files = [_existing(found, "labels")]
    if test_labels is not None:
        files.append(
            _existing(_beside(str(test_labels), paths[1], strict=True) or test_labels, "test_labels")
        )
    return files


def _beside(given: str, data: Path, strict: bool = False) -> Path | None:
    """A file named from the working directory or from the data's folder. If `strict`, not from both."""
    path = Path(os.path.expanduser(given))
    found = [candidate for candidate in (path, data.parent / path) if os.path.exists(candidate)]
    if strict and len(found) == 2 and not found[0].samefile(found[1]):
        raise InputError(
            f"{given} could be {found[0].absolute()} or {found[1].absolute()}. Give its full path."
        )
    return found[0] if found else None


def _existing(given: object, key: str) -> Path:
    path = Path(os.path.expanduser(str(given)))
    if not (os.path.isfile(path) or (os.path.isdir(path) and str(given))):
        raise InputError(f"there is no file {path.absolute()}. Check dataset.{key}.")
    check_limit("unpacked bytes", sum(file.stat().st_size for file in files_of(path)), path)
    return path


def _load(name: str, files: Files, options: Options) -> Dataset:
    def build() -> Dataset:
        return apply_recipe(read_files(name, files, options), options)

    dataset = replace(cached(files, options, build), name=name)
    for note in dataset.notes:
        warnings.warn(f"{name}: {note}", stacklevel=2)
    return dataset
