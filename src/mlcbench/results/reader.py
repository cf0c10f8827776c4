"""The one way to read an output folder's Parquet files: verified, in today's format, and changing nothing."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from mlcbench.errors import InputError
from mlcbench.files import locked_for_reading
from mlcbench.results.conflicts import mixtures
from mlcbench.results.migrations import upgrade
from mlcbench.results.schema import CHOICES, FORMAT_VERSION, IDS, PAPER_CRITERIA, SCHEMA, own_criteria


class DamagedFile(InputError):
    """A file's bytes are not those that were written."""

    def __init__(self, path: Path, cause: object) -> None:
        cause = " ".join(str(cause).split())
        super().__init__(
            f"Cannot read {path}: it is damaged ({cause}). Run the study again, which sets it aside and "
            "computes its folds anew."
        )


def table_files(folder: Path) -> list[Path]:
    """The Parquet files of one table. As for pandas, a name that starts with . or _ is not one."""
    names = os.listdir(folder) if folder.is_dir() else []
    return [folder / name for name in sorted(names) if name.endswith(".parquet") and name[0] not in "._"]


def read_file(path: Path) -> pa.Table:
    """One file as it is, with its checksums verified."""
    content = path.read_bytes()  # apart from the parsing, so that a fault of the disk is not taken for damage
    try:
        return _parse(path, content)
    except DamagedFile:  # a network file system may also give too few bytes, once
        return _parse(path, path.read_bytes())


def _parse(path: Path, content: bytes) -> pa.Table:
    try:
        with pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True) as file:
            table = file.read(use_threads=False)
            table.validate(full=True)
            if len(table) != file.metadata.num_rows:
                raise ValueError("rows are missing")
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise DamagedFile(path, error) from error
    return table


def read_metrics_file(path: Path) -> tuple[pa.Table, int]:
    """One file of `metrics/` in today's format, and the format that it has on the disk."""
    table = read_file(path)
    names = table.column_names
    versions = set(table["format_version"].to_pylist()) if "format_version" in names else set()
    if not all(type(version) is int and version > 0 for version in versions) or len(versions) > 1:
        raise DamagedFile(path, "its format_version is not one whole number")
    version = max(versions, default=1)
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path.parent} holds results of format {version}, from a newer mlcbench; this one knows format "
            f"{FORMAT_VERSION}. Upgrade mlcbench, or choose another output folder."
        )
    # No checksum covers the names and types of the columns.
    if any(pa.types.is_binary(kind) or pa.types.is_fixed_size_binary(kind) for kind in table.schema.types):
        raise DamagedFile(path, "a column has lost its type")
    if (strange := own_criteria(names)) and "format_version" not in names:
        raise DamagedFile(path, f"it has the column {strange[0]!r}, and no format_version")
    try:
        table = upgrade(table, version)
    except (KeyError, ValueError, TypeError) as error:
        raise DamagedFile(path, f"it is not of format {version}") from error
    names = table.column_names
    # A strange name in place of a known one is damage, not a user's criterion.
    needed = SCHEMA.names if own_criteria(names) else (*IDS, *CHOICES, *PAPER_CRITERIA)
    if absent := [name for name in needed if name not in names]:
        raise DamagedFile(path, f"its rows have no {', '.join(absent)}")
    return table, version


def read_table(root: Path, name: str, where: Mapping[str, Sequence[str]] | None = None) -> pa.Table | None:
    """A whole table of an output folder, such as `metrics` or `plan`; None if it was never written.

    Metrics from different data, folds or code are refused, unless the hashes in `where` tell them apart.
    """
    with locked_for_reading(root / ".lock"):
        paths = [*table_files(root / name), *root.glob(f"{name}.parquet")]
        parts = [read_metrics_file(path)[0] if name == "metrics" else read_file(path) for path in paths]
    table = pa.concat_tables(parts, promote_options="permissive") if parts else None
    if table is not None and name == "metrics":
        _refuse_mixture(root, table, where or {})
    return table


def _refuse_mixture(root: Path, table: pa.Table, where: Mapping[str, Sequence[str]]) -> None:
    hashes = [name for name in ("data_hash", "folds_hash", "parts") if name in table.column_names]
    rows = table.group_by(["dataset", "method", "seed", *hashes], use_threads=False).aggregate([]).to_pylist()
    rows = [row for row in rows if all(row[name] in where[name] for name in hashes if name in where)]
    if mixture := next(mixtures(rows), None):
        raise InputError(
            f"{root} mixes results that do not belong together: {mixture}. Run its study again, which "
            "supersedes those that no longer hold."
        )
