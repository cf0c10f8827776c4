"""Parsed datasets on disk, as plain arrays, keyed by the content of their files and by their options."""

import hashlib
import json
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench import __version__
from mlcbench.datasets.dataset import Dataset, span
from mlcbench.datasets.download import sha256_of
from mlcbench.datasets.options import Files, Options
from mlcbench.datasets.text import files_of
from mlcbench.files import read_arrays, write_arrays
from mlcbench.paths import cache_dir

READERS_VERSION = 10  # raise it when the same files and options come to give another dataset
_NAMES = ("name", "feature_names", "label_names", "label_groups", "notes", "grouped_by", "line_unit")
_CODING = ("term_counts", "categories", "text", "texts", "vectors")
_ROW_ARRAYS = ("test_rows", "groups", "times", "source_rows", "lines")


def cached(files: Files, options: Options, build: Callable[[], Dataset]) -> Dataset:
    """The stored dataset, or else that of `build`, which is then stored."""
    contents = [list(map(_content, paths)) for paths in (files.data, files.labels, filter(None, [files.xml]))]
    key = json.dumps([__version__, READERS_VERSION, contents, files.is_own, asdict(options)])
    path = cache_dir() / "parsed" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npz"
    if arrays := read_arrays(path):
        with suppress(KeyError):  # a damaged name in the archive
            return _unpack(arrays)
    dataset = build()
    try:
        write_arrays(path, _pack(dataset))
    except OSError as error:
        warnings.warn(f"{dataset.name} is not cached: {error}. MLCBENCH_CACHE moves the cache.", stacklevel=2)
    return dataset


def _content(path: Path) -> list[Any]:
    """A suffix gives a file's format, and a subfolder's name can hold a column."""
    return [path.suffixes, [(str(file.relative_to(path)), sha256_of(file)) for file in files_of(path)]]


def _unpack(arrays: dict[str, np.ndarray]) -> Dataset:
    description = json.loads(arrays["description"].tobytes())
    if isinstance(description["term_counts"], list):
        description["term_counts"] = range(*description["term_counts"])
    X, Y = arrays["X"], arrays["Y"]
    if X.ndim == 1:
        shape = len(Y), len(description["feature_names"])
        X = sparse.csr_array((X, arrays["indices"], arrays["indptr"]), shape=shape)
    return Dataset(X=X, Y=Y, **description | {key: arrays.get(key) for key in _ROW_ARRAYS})


def _pack(dataset: Dataset) -> dict[str, Any]:
    description = json.dumps({key: getattr(dataset, key) for key in _NAMES + _CODING}, default=span).encode()
    X = dataset.X
    arrays: dict[str, Any] = {"X": X, "Y": dataset.Y, "description": np.frombuffer(description, np.uint8)}
    if sparse.issparse(X):
        arrays |= {"X": X.data, "indices": X.indices, "indptr": X.indptr}
    return arrays | {key: rows for key in _ROW_ARRAYS if (rows := getattr(dataset, key)) is not None}
