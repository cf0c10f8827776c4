"""Copy one output folder, or merge several, into a few files that name no host and no absolute path."""

import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mlcbench.errors import InputError
from mlcbench.files import read_json, write_json
from mlcbench.hashing import digest
from mlcbench.results.conflicts import conflicts, mixtures, unlike_protocols
from mlcbench.results.edits import edit_notes
from mlcbench.results.folds import damaged_folds, recorded_splits
from mlcbench.results.schema import (
    EXTRA_TABLES,
    IDS,
    PLAN_SCHEMA,
    SKIPPED,
    Identity,
    Row,
    filled,
    identity,
    schema_with,
)
from mlcbench.results.scores import read_scores, write_scores
from mlcbench.results.store import Store
from mlcbench.results.tables import write_parquet

_FOLDERS = re.compile(r"""(?<![\w./:\])}])/(?:[^/\s'",;]+/)+""")
_ADDRESS = re.compile(r"\b(?:tcp|tls|ucx|wss?)://\S+|(?<=backend\.address=)\S+|(?<=backend\.host=)\S+")
_PRIVATE = ("host", "address", "working_directory")
_MAX_CONFLICTS = 20


def merge(stores: Sequence[Store], destination: Path, with_scores: bool = False) -> int:
    """Join the current results of these folders with their provenance, and return their number.

    The copy is an output folder like any other. Equal rows count once, superseded rows and mended
    failures stay behind, and the sources are not changed.
    """
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise InputError(f"{destination} is in the way. Remove it, or name a new folder.")
    with ExitStack() as stack:
        for store in stores:
            for path in (*stack.enter_context(store.reading()), *damaged_folds(store.root)):
                if len(stores) > 1:
                    raise InputError(f"{path} is damaged. Copy it again, or run its study again to mend it.")
                store.say(f"{path} is damaged. The copy lacks it, until its study is run again.")
        rows = _joined(stores)
        for store in stores:
            for note in edit_notes(store.root, store.metrics):
                store.say(note)
        destination.parent.mkdir(parents=True, exist_ok=True)
        copy = Path(
            stack.enter_context(tempfile.TemporaryDirectory(prefix=".", dir=destination.parent)), "copy"
        )
        _copy_tables(stores, rows, copy)
        _copy_unfinished(stores, rows, copy)
        _copy_records(stores, rows, copy)
        if with_scores:
            _copy_scores(stores, rows, copy)
        copy.replace(destination)
    return len(rows)


def _joined(stores: Sequence[Store]) -> list[Row]:
    folders = {str(store.root): list(store.metrics) for store in stores}
    mixed = [f"{text} within {folder}" for folder, rows in folders.items() for text in mixtures(rows)]
    strategies = defaultdict(set)
    for split in (split for store in stores for split in recorded_splits(store.root)):
        strategies[split.folds_hash].add(split.strategy)
    if found := [*mixed, *unlike_protocols(folders, strategies), *conflicts(folders)]:
        lines = "".join(f"\n  {text}" for text in found[:_MAX_CONFLICTS])
        if len(found) > _MAX_CONFLICTS:
            lines += f"\n  and {len(found) - _MAX_CONFLICTS:,} more"
        raise InputError(f"These results conflict, so nothing was written:{lines}")
    rows: dict[Identity, Row] = {}
    # Of equal rows, one of format 1 comes last: its times are fewer, and include compilation.
    for row in sorted(chain(*folders.values()), key=lambda row: row["alone_seconds"] is None):
        rows[identity(row)] = filled(rows[identity(row)], row) if identity(row) in rows else row
    if not rows:
        verb = "holds" if len(folders) == 1 else "hold"
        raise InputError(f"{' and '.join(folders)} {verb} no results yet.")
    return [rows[name] for name in sorted(rows)]


def _copy_tables(stores: Sequence[Store], rows: list[Row], copy: Path) -> None:
    keys = {row["key"] for row in rows}
    name = f"{digest(sorted(keys))}.parquet"  # so that copying one such folder over another loses no table
    write_parquet(copy / "metrics" / name, pa.Table.from_pylist(rows, schema_with(set().union(*rows))))
    for table in EXTRA_TABLES:
        parts, left = [], set(keys)
        for folder in (store.extras[table] for store in stores):
            for file, entries in folder.files.items():
                if new := left.intersection(entry["key"] for entry in entries):
                    part = folder.read(file)
                    parts.append(part.filter(pc.is_in(part["key"], pa.array(new))))
                    left -= new
        if parts:
            merged = pa.concat_tables(parts, promote_options="permissive")
            write_parquet(
                copy / table / name, merged.sort_by([(column, "ascending") for column in (*IDS, "condition")])
            )


def _copy_scores(stores: Sequence[Store], rows: list[Row], copy: Path) -> None:
    for key in {row["scores_key"] for row in rows} - {None}:
        for store in stores:
            if stored := read_scores(store.root, key):
                write_scores(copy, key, stored)


def _copy_unfinished(stores: Sequence[Store], rows: list[Row], copy: Path) -> None:
    planned = {identity(row): row for store in stores for row in store.plan()}
    done, datasets = {identity(row) for row in rows}, {row["dataset"] for row in rows}
    unfinished = [row for name, row in planned.items() if name not in done]
    if unfinished:
        write_parquet(copy / "plan.parquet", pa.Table.from_pylist(unfinished, PLAN_SCHEMA))
    keys = {row["key"] for row in unfinished}
    for path, record in (item for store in stores for item in store.failures().items()):
        if not keys.isdisjoint(record["keys"]):
            write_json(copy / "failures" / path.name, scrub(record))
    skipped = {name: why for store in stores for name, why in store.skipped().items() if name not in datasets}
    if skipped:
        write_parquet(copy / SKIPPED, pa.table({"dataset": [*skipped], "reason": scrub([*skipped.values()])}))


def _copy_records(stores: Sequence[Store], rows: list[Row], copy: Path) -> None:
    owners: dict[str, str] = {}
    for root in (store.root for store in stores):
        owners = read_json(root / "datasets.json") | owners
        for name in {f"provenance/{row['run_id']}.json" for row in rows}:
            if record := read_json(root / name):
                write_json(copy / name, scrub(_with_marked_folders(record)))
        damaged = damaged_folds(root)
        for folder, column in (("folds", "folds_hash"), ("samples", "data_hash")):
            for name in {f"{folder}/{row[column]}.parquet" for row in rows}:
                if (root / name).exists() and root / name not in damaged:
                    (copy / folder).mkdir(exist_ok=True)
                    shutil.copyfile(root / name, copy / name)
    write_json(copy / "datasets.json", owners)


def _with_marked_folders(record: Row) -> Row:
    """Put a hash in place of a dataset's absolute folder, so that a report can tell two `train.csv` apart."""
    for options in (used["dataset"] for used in record.get("datasets", {}).values()):
        if (path := Path(str(options.get("path")))).is_absolute():
            options["path"] = f".../{digest(str(path.parent))[:8]}/{path.name}"
    return record


def scrub(value: Any) -> Any:
    """Drop host names, and cut absolute paths to their last part.

    >>> scrub({"host": "node7", "command": ["output=/home/me/study", "br/j48", "https://a.org/b/c"]})
    {'command': ['output=.../study', 'br/j48', 'https://a.org/b/c']}
    """
    if isinstance(value, dict):
        return {key: scrub(item) for key, item in value.items() if key not in _PRIVATE}
    if isinstance(value, list):
        return [scrub(item) for item in value]
    if not isinstance(value, str):
        return value
    if path := re.fullmatch(r"""([+\w.]+=['"]?)?/.*/(.+)""", value):  # nothing but a path, spaces and all
        return f"{path[1] or ''}.../{path[2]}"
    return _FOLDERS.sub(".../", _ADDRESS.sub("...", value))
