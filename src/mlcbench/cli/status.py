"""`mlcbench status`: the done, failed and pending work of an output folder. It changes nothing."""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from mlcbench.errors import InputError
from mlcbench.files import read_json
from mlcbench.results.conflicts import mixtures
from mlcbench.results.folds import damaged_folds
from mlcbench.results.store import Store
from mlcbench.runner.display import Display

STATES = ("done", "failed", "pending")


def open_output(folder: Path, display: Display) -> Store:
    """The store of a folder that must already hold a study."""
    if not (folder / "metrics").is_dir():
        raise InputError(f"{folder} has no metrics/ folder. Name the `output` of an earlier `mlcbench run`.")
    return Store(folder, display.say)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="the `output` of a run")


def run(args: argparse.Namespace) -> int:
    display = Display()
    store = open_output(args.folder, display)
    with store.reading() as damaged:
        store.old_metrics.refresh()
        planned = store.plan()
        damaged += damaged_folds(store.root)
    for path in damaged:
        display.say(f"{path} is damaged. The next run sets it aside and computes its folds again.")
    for mixture in mixtures(store.metrics):
        display.say(f"Mixed results, which the next run sorts out: {mixture}.")
    done = store.metrics.stored_keys()
    rows = {row["key"]: row for row in (*planned, *store.metrics)}
    records = store.failures()
    unfinished = rows.keys() - done
    failures = {key: path for path in records for key in records[path]["keys"] if key in unfinished}
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for key, row in rows.items():
        counts[row["dataset"]]["done" if key in done else "failed" if key in failures else "pending"] += 1
    lines = [[name, *(counts[name][state] for state in STATES)] for name in sorted(counts)]
    display.table(["dataset", *STATES], lines, 1)
    total = sum(counts.values(), Counter[str]())
    summary = ", ".join(f"{total[state]:,} {state}" for state in STATES)
    display.say(f"\n{len(rows):,} results (dataset × method × seed × fold): {summary}.")
    for path in dict.fromkeys(failures.values()):
        record = records[path]
        cause = record["error"].strip().rpartition("\n")[2]
        place = f"{record['dataset']}, seed {record['seed']}, fold {record['fold']}"
        display.say(f"Failed: {place} ({', '.join(record['methods'])}): {cause}\n  See {path}")
    runs = {row["run_id"] for row in (*store.metrics, *store.old_metrics)}
    for path in sorted(store.root.glob("provenance/*.json")):
        # A compact copy, which names no host, keeps only the runs that it has rows of.
        if path.stem not in runs and "host" not in read_json(path).get("machine", ["host"]):
            display.say(
                f"The results of run {path.stem} are missing. If one folder was copied over another, "
                "join the originals with mlcbench merge."
            )
    for name, reason in store.skipped().items():
        display.say(f"Skipped {name}: {reason}")
    if superseded := len(list(store.old_metrics)):
        display.say(f"{superseded:,} superseded results are kept in {store.old_metrics.folder}.")
    return 0
