"""One table of an output folder: a folder of Parquet files whose rows each have a `key`."""

import os
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa

from mlcbench.errors import InputError
from mlcbench.runner.files import read_parquet, write_parquet

FORMAT_VERSION = 1
Row = dict[str, Any]


class Table:
    """An index of the files, which reads each of them once. Changes need the output folder's lock.

    Parameters
    ----------
    folder : Path
    columns : list of str, optional
        For a table with one row per key: the columns that every file must have. The index then holds whole
        rows. Otherwise it holds one entry per key, with nothing but the key.
    """

    def __init__(self, folder: Path, columns: list[str] | None = None) -> None:
        self.folder = folder
        self.columns = columns
        self.files: dict[str, list[Row]] = {}

    def __iter__(self) -> Iterator[Row]:
        return (row for rows in self.files.values() for row in rows)

    def stored_keys(self) -> set[str]:
        return {row["key"] for row in self}

    def refresh(self) -> list[Path]:
        """Catch up with what other processes wrote, and return the files that cannot be read."""
        present = os.listdir(self.folder) if self.folder.is_dir() else []
        names = {name for name in present if name.endswith(".parquet") and not name.startswith(".")}
        self.files = {name: rows for name, rows in self.files.items() if name in names}
        damaged = []
        for name in sorted(names - self.files.keys()):
            try:
                self.files[name] = self._index(read_parquet(self.folder / name))
            except FileNotFoundError:  # `status` takes no lock, and a run has moved the file
                continue
            except (InputError, PermissionError, MemoryError):
                raise
            except (pa.ArrowException, OSError, KeyError, ValueError):
                damaged.append(self.folder / name)
        return damaged

    def add(self, table: pa.Table) -> None:
        """Store rows as a new file."""
        name = f"{uuid.uuid4().hex}.parquet"
        write_parquet(self.folder / name, table)
        self.files[name] = self._index(table)

    def move(self, target: "Table", selects: Callable[[Row], bool]) -> int:
        """Move the selected entries to `target`, and count them. A crash midway loses none."""
        count = 0
        for name, rows in list(self.files.items()):
            keys = {row["key"] for row in rows if selects(row)}
            if not keys:
                continue
            count += len(keys)
            path = self.folder / name
            if len(keys) == len(rows):
                target.folder.mkdir(parents=True, exist_ok=True)
                path.replace(target.folder / f"{uuid.uuid4().hex}.parquet")
            else:
                table = read_parquet(path)
                leaves = [key in keys for key in table["key"].to_pylist()]
                target.add(table.filter(leaves))
                # The rest replaces the file in one step, so that no row is ever there twice. It then gets
                # a new name, which tells other processes to read it again.
                write_parquet(path, table.filter([not leaving for leaving in leaves]))
                rest = path.replace(self.folder / f"{uuid.uuid4().hex}.parquet")
                self.files[rest.name] = [row for row in rows if row["key"] not in keys]
            del self.files[name]
        return count

    def _index(self, table: pa.Table) -> list[Row]:
        if self.columns is None:
            return [{"key": key} for key in table["key"].unique().to_pylist()]
        versions = set(table["format_version"].to_pylist()) - {FORMAT_VERSION}
        if versions:
            raise InputError(
                f"{self.folder} holds results of format {versions.pop()}, and this mlcbench knows format "
                f"{FORMAT_VERSION}. Upgrade mlcbench, or choose another output folder."
            )
        return table.select(self.columns).to_pylist()
