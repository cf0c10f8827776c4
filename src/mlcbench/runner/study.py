"""Run cells: plan them, reuse what is stored, compute the rest, and say what happened."""

import json
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from mlcbench.config.cells import Cell
from mlcbench.config.methods import working_directory_importable
from mlcbench.config.overrides import Node
from mlcbench.results.folds import write_sample
from mlcbench.results.schema import Row
from mlcbench.results.store import Store, outdated_by
from mlcbench.runner import own_criteria
from mlcbench.runner.backends import check_backend, execute
from mlcbench.runner.display import Display
from mlcbench.runner.keys import code_fingerprints
from mlcbench.runner.later_criteria import complete, lacking
from mlcbench.runner.plan import Wanted, current_folds, wanted_rows
from mlcbench.runner.provenance import record_run
from mlcbench.runner.schedule import make_tasks
from mlcbench.runner.sources import Source, load_sources, settle_folds
from mlcbench.runner.tasks import Outcome, Task

_MAX_WARNINGS = 20


def run_cells(cells: Sequence[Cell], command: Sequence[str], display: Display) -> int:
    """Bring the output folder up to date for these cells, and return the number of results that failed."""
    studies = defaultdict(list)
    for cell in cells:  # one study, unless a sweep varies where or how the work is done
        check_backend(cell.config["backend"])
        studies[repr([cell.config[key] for key in ("output", "backend", "n_jobs", "dry_run")])].append(cell)
    with working_directory_importable():
        return sum(_run_study(study, command, display) for study in studies.values())


def _run_study(cells: Sequence[Cell], command: Sequence[str], display: Display) -> int:
    config = cells[0].config
    store = Store(Path(str(config["output"])).expanduser(), display.say)
    criteria = own_criteria.gather(cell.config["criteria"] for cell in cells)
    marks = own_criteria.marks(criteria)
    sources, skipped = load_sources(cells, display.say)
    settle_folds(sources, store, display.say)
    if config["dry_run"]:
        _list_work(store, sources, marks, display)
        return 0
    with store.changing():
        _name(store, sources, display, keep=True)
        wanted = wanted_rows(sources)
        superseded, restored = store.adopt([w.row for w in wanted], _outdated(store, sources, wanted))
        store.list_skipped(
            skipped, [cell.choices["dataset"] for source in sources for cell in source.cells[:1]]
        )
        for source in sources:
            if source.data.source_rows is not None:
                write_sample(store.root, source.data_hash, source.data.source_rows)
        complete(store, {entry.row["key"] for entry in wanted}, criteria, display.say)
        missing = _missing(store, wanted, marks)
        run_id = record_run(store.root, command, wanted) if missing else ""
    if superseded:
        display.say(f"{superseded:,} stored results no longer hold, and move to {store.root / 'superseded'}.")
    if restored:
        display.say(f"{restored:,} superseded results hold again, and move back.")
    code = code_fingerprints(own_criteria.as_targets(criteria))
    tasks = [replace(task, criteria=criteria, code=task.code | code) for task in make_tasks(missing)]
    display.say(_count(wanted, missing, tasks))
    failures = _compute(tasks, config, store, run_id, marks, display) if tasks else 0
    stored = {row["key"]: row for row in store.metrics}
    if rows := [stored[entry.row["key"]] for entry in wanted if entry.row["key"] in stored]:
        display.results(rows)
        display.say(f"\nResults are in {store.root}. Next: mlcbench report {shlex.quote(str(store.root))}")
    if skipped:
        display.say(f"Skipped, as their files are unavailable: {', '.join(skipped)}.")
    if failures:
        display.say(
            f"FAILED: {failures:,} of {len(wanted):,} results; see {store.root / 'failures'}. "
            "The same command retries only those."
        )
    return failures


def _name(store: Store, sources: Sequence[Source], display: Display, keep: bool) -> None:
    names = store.name_datasets([(s.name, s.origin, s.data_hash) for s in sources], keep)
    for source, name in zip(sources, names, strict=True):
        if name != source.name:
            path = source.cells[0].config["dataset"].get("path") or source.name
            display.say(f"{path} is called {name!r} in this folder, which has another {source.name!r}.")
        source.name = name


def _outdated(store: Store, sources: Sequence[Source], wanted: Sequence[Wanted]) -> Callable[[Row], bool]:
    folds = current_folds(sources, [*store.metrics, *store.plan()])
    return outdated_by([entry.row for entry in wanted], folds, {s.name: s.nominal_hash for s in sources})


def _missing(store: Store, wanted: Sequence[Wanted], marks: dict[str, str]) -> list[Wanted]:
    finished = store.finished()
    whole = {row["key"] for row in store.metrics if not lacking(row, marks)}
    return [w for w in wanted if w.row["key"] not in whole or not w.tables <= finished[w.row["key"]]]


def _count(wanted: Sequence[Wanted], missing: Sequence[Wanted], tasks: Sequence[Task]) -> str:
    return (
        f"{len(wanted):,} results (dataset × method × seed × fold): {len(wanted) - len(missing):,} reused, "
        f"{len(missing):,} to compute in {len(tasks):,} tasks."
    )


def _list_work(store: Store, sources: Sequence[Source], marks: dict[str, str], display: Display) -> None:
    with store.reading() as damaged:
        for path in damaged:
            display.say(f"{path} is damaged, and its folds count as not done.")
    _name(store, sources, display, keep=False)
    wanted = wanted_rows(sources)
    missing = _missing(store, wanted, marks)
    tasks = make_tasks(missing)
    groups = defaultdict(list)
    for task in tasks:
        groups[tuple(task.rows[0][name] for name in ("dataset", "transformation", "base"))].append(task)
    lines = [[*names, len(group), sum(len(task.rows) for task in group)] for names, group in groups.items()]
    if lines:
        display.table(["dataset", "transformation", "base", "tasks", "results"], lines, 3)
        display.say(f"Methods: {', '.join(dict.fromkeys(entry.cell.name for entry in missing))}")
    display.say(_count(wanted, missing, tasks))
    outdated = sum(map(_outdated(store, sources, wanted), store.metrics))
    display.say(f"{outdated:,} stored results would be superseded. This was a dry run: nothing was written.")


def _compute(
    tasks: Sequence[Task], config: Node, store: Store, run_id: str, marks: dict[str, str], display: Display
) -> int:
    counts: Counter[str] = Counter()
    shown: set[str] = set()
    try:
        with (
            display.progress([task.cost for task in tasks]) as advance,
            closing(execute(tasks, config["backend"], config["n_jobs"])) as outcomes,
        ):
            for task, outcome in outcomes:
                results = outcome.results.items()
                if results:
                    rows = [row | {"run_id": run_id} for row in task.rows]
                    store.add([(own_criteria.marked(rows[i], r.values, marks), r.tables) for i, r in results])
                _log_failures(task, outcome, store, run_id, display, shown)
                for warning in outcome.warnings:
                    if warning not in shown and counts["warnings"] < _MAX_WARNINGS:
                        display.say(f"Warning, first in {task.label}: {warning}")
                        shown.add(warning)
                        counts["warnings"] += 1
                counts["stored"] += len(results)
                counts["failed"] += len(outcome.errors)
                counts["cached"] += any(result.reused_fits for _, result in results)
                advance(task.cost)
    except (KeyboardInterrupt, OSError):
        display.say(f"Stopped after storing {counts['stored']:,} new results. The same command resumes.")
        raise
    if counts["cached"]:
        display.say(f"{counts['cached']:,} of {len(tasks):,} tasks took their base fits from the cache.")
    return counts["failed"]


def _log_failures(
    task: Task, outcome: Outcome, store: Store, run_id: str, display: Display, shown: set[str]
) -> None:
    for error in dict.fromkeys(outcome.errors.values()):
        positions = [position for position, text in outcome.errors.items() if text == error]
        methods = {task.rows[position]["method"]: task.methods[position] for position in positions}
        path = store.add_failure(
            {name: task.rows[0][name] for name in ("dataset", "seed", "fold")}
            | {
                "time": datetime.now(UTC).isoformat(),
                "run_id": run_id,
                "keys": [task.rows[position]["key"] for position in positions],
                "methods": methods,
                "error": error,
            }
        )
        display.say(f"FAILED {task.label} ({', '.join(methods)}); kept in {path}")
        if error in shown:  # a fault that hits every fold should not bury the others
            display.say(f"  As above: {error.strip().splitlines()[-1] if error.strip() else ''}")
        else:
            display.say(f"  Config: {json.dumps(task.methods[positions[0]])}\n{error.rstrip()}")
            shown.add(error)
