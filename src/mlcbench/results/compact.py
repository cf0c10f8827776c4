"""Copy an output folder into a few files that name no host and no absolute path."""

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mlcbench.errors import InputError
from mlcbench.files import read_json, write_json
from mlcbench.results.schema import IDS, PLAN_SCHEMA, SKIPPED
from mlcbench.results.store import Store
from mlcbench.results.tables import write_parquet

_FOLDERS = re.compile(r"""(?<![\w./:\])}])/(?:[^/\s'",;]+/)+""")
_ADDRESS = re.compile(r"\b(?:tcp|tls|ucx|wss?)://\S+|(?<=backend\.address=)\S+")


def compact(store: Store, destination: Path) -> int:
    """Copy the current results with their provenance, and return their number.

    The copy is an output folder like any other. Superseded rows and mended failures stay behind, and
    the source is not changed.
    """
    if destination.exists() and (destination.is_file() or any(destination.iterdir())):
        raise InputError(f"{destination} is in the way. Remove it, or name a new folder.")
    destination.parent.mkdir(parents=True, exist_ok=True)
    with (
        store.reading() as damaged,
        tempfile.TemporaryDirectory(prefix=".", dir=destination.parent) as scratch,
    ):
        for path in damaged:
            store.say(f"{path} is damaged. The copy lacks it, and its folds count as not done.")
        rows = list(store.metrics)
        if not rows:
            raise InputError(f"{store.root} holds no results yet.")
        copy = Path(scratch, "copy")
        _copy_tables(store, copy)
        _copy_records(store, copy)
        copy.replace(destination)
    return len(rows)


def _copy_tables(store: Store, copy: Path) -> None:
    keys = pa.array(sorted(store.metrics.stored_keys()))
    for table in (store.metrics, *store.extras.values()):
        if table.files:
            parts = [table.read(name) for name in table.files]
            merged = pa.concat_tables(parts, promote_options="permissive")
            merged = merged.filter(pc.is_in(merged["key"], keys)).sort_by([(n, "ascending") for n in IDS])
            write_parquet(copy / table.folder.name / "all.parquet", merged)
    if skipped := store.skipped():
        write_parquet(
            copy / SKIPPED, pa.table({"dataset": list(skipped), "reason": scrub([*skipped.values()])})
        )


def _copy_records(store: Store, copy: Path) -> None:
    done = store.metrics.stored_keys()
    unfinished = [row for row in store.plan() if row["key"] not in done]
    if unfinished:
        write_parquet(copy / "plan.parquet", pa.Table.from_pylist(unfinished, PLAN_SCHEMA))
    for path, record in store.failures().items():
        if not {row["key"] for row in unfinished}.isdisjoint(record["keys"]):
            write_json(copy / "failures" / path.name, scrub(record))
    for run_id in {row["run_id"] for row in store.metrics}:
        if record := read_json(store.root / "provenance" / f"{run_id}.json"):
            write_json(copy / "provenance" / f"{run_id}.json", scrub(record))
    write_json(copy / "datasets.json", read_json(store.root / "datasets.json"))
    (copy / "folds").mkdir()
    for name in {f"folds/{row['folds_hash']}.parquet" for row in store.metrics}:
        if (store.root / name).exists():
            shutil.copyfile(store.root / name, copy / name)


def scrub(value: Any) -> Any:
    """Drop host names, and cut absolute paths to their last part.

    >>> scrub({"host": "node7", "command": ["output=/home/me/study", "br/j48", "https://a.org/b/c"]})
    {'command': ['output=.../study', 'br/j48', 'https://a.org/b/c']}
    """
    if isinstance(value, dict):
        return {key: scrub(item) for key, item in value.items() if key not in ("host", "address")}
    if isinstance(value, list):
        return [scrub(item) for item in value]
    if not isinstance(value, str):
        return value
    if whole := re.fullmatch(r"""([+\w.]+=['"]?)?/.*/(.+)""", value):  # nothing but a path, spaces and all
        return f"{whole[1] or ''}.../{whole[2]}"
    return _FOLDERS.sub(".../", _ADDRESS.sub("...", value))
