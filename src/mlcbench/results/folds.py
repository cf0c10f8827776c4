"""The folds that an output folder holds, and how they were made."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mlcbench.files import read_json
from mlcbench.hashing import digest
from mlcbench.results.reader import DamagedFile, read_file, table_files
from mlcbench.results.tables import write_parquet


class RecordedSplit(NamedTuple):
    """One dataset's folds under one seed. `n_folds` is the setting, which `split` does not use."""

    dataset: str
    data_hash: str
    strategy: str
    n_folds: int
    seed: int
    folds_hash: str


def recorded_splits(root: Path) -> list[RecordedSplit]:
    """Those of every run in `provenance/`, the latest first."""
    records = [read_json(path) for path in sorted(root.glob("provenance/*.json"), reverse=True)]
    return [
        RecordedSplit(name, used["data_hash"], used["strategy"], used["cv"]["folds"], int(seed), folds_hash)
        for record in records
        for name, used in record.get("datasets", {}).items()
        for seed, folds_hash in used["folds_hash_by_seed"].items()
    ]


def hash_of_folds(folds: np.ndarray) -> str:
    return digest(folds.tolist())


def read_folds(root: Path, folds_hash: str) -> np.ndarray | None:
    """Each row's test fold; None if the file is absent or does not hold what its name says."""
    with suppress(DamagedFile, FileNotFoundError, KeyError):
        folds = read_file(root / "folds" / f"{folds_hash}.parquet")["test_fold"].to_numpy()
        return folds if hash_of_folds(folds) == folds_hash else None
    return None


def write_folds(root: Path, folds: np.ndarray) -> None:
    """Store each row's test fold, unless it is there."""
    if not (path := root / "folds" / f"{hash_of_folds(folds)}.parquet").exists():
        write_parquet(path, pa.table({"test_fold": folds}))


def damaged_folds(root: Path) -> list[Path]:
    """The damaged files of `folds/` and `samples/`."""
    damaged = [path for path in table_files(root / "folds") if read_folds(root, path.stem) is None]
    for path in table_files(root / "samples"):
        try:
            read_file(path).select(["row", "source_row"])
        except (DamagedFile, KeyError):
            damaged.append(path)
    return damaged


def write_sample(root: Path, data_hash: str, source_rows: np.ndarray) -> None:
    """Where each row of a dataset that lacks some of its file's rows stands in that file."""
    table = pa.table({"row": np.arange(len(source_rows)), "source_row": source_rows.astype(np.int64)})
    write_parquet(root / "samples" / f"{data_hash}.parquet", table)
