"""Parsed datasets on disk, as plain arrays, keyed by the content of their files and by their options."""

import hashlib
import json
import tempfile
import warnings
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from mlcbench import __version__
from mlcbench.datasets.dataset import Dataset
from mlcbench.datasets.download import file_hash
from mlcbench.datasets.options import Options
from mlcbench.paths import cache_dir

READERS_VERSION = 1  # raise it when the same files and options come to give another dataset
_DESCRIPTION = ("name", "feature_names", "label_names", "label_groups", "term_counts")


def cached(paths: Sequence[Path], options: Options, build: Callable[[], Dataset]) -> Dataset:
    """The stored dataset, or else that of `build`, which is then stored."""
    files = [(path.suffixes, file_hash(path)) for path in paths]
    key = json.dumps([__version__, READERS_VERSION, files, asdict(options)])
    path = cache_dir() / "parsed" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npz"
    try:
        return _load(path)
    except (OSError, ValueError, KeyError, EOFError, NotImplementedError, zipfile.BadZipFile):
        pass  # absent or damaged
    dataset = build()
    try:
        _save(dataset, path)
    except OSError as error:
        warnings.warn(f"{dataset.name} is not cached: {error}. MLCBENCH_CACHE moves the cache.", stacklevel=2)
    return dataset


def _load(path: Path) -> Dataset:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        description = json.loads(arrays["description"].tobytes())
        X, Y = arrays["X"], arrays["Y"]
        if "indices" in arrays:
            shape = len(Y), len(description["feature_names"])
            X = sparse.csr_array((X, arrays["indices"], arrays["indptr"]), shape=shape)
        return Dataset(X=X, Y=Y, test_rows=arrays.get("test_rows"), **description)


def _save(dataset: Dataset, path: Path) -> None:
    description = json.dumps({key: getattr(dataset, key) for key in _DESCRIPTION}).encode()
    X = dataset.X
    arrays: dict[str, Any] = {"X": X, "Y": dataset.Y, "description": np.frombuffer(description, np.uint8)}
    if sparse.issparse(X):
        arrays |= {"X": X.data, "indices": X.indices, "indptr": X.indptr}
    if dataset.test_rows is not None:
        arrays["test_rows"] = dataset.test_rows
    path.parent.mkdir(parents=True, exist_ok=True)
    # Another process sees either no file or a whole one.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".part-") as scratch:
        np.savez(Path(scratch, path.name), **arrays)
        Path(scratch, path.name).replace(path)
