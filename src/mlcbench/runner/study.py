"""Run cells: plan them, reuse what is stored, compute the rest, and say what happened.

The checks, the schedule and the computing need scikit-learn and numba. They are imported where they are
used, so that a run with nothing to compute does not wait for them.
"""

import json
import shlex
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

from mlcbench.config.cells import Cell
from mlcbench.config.loading import working_directory_importable
from mlcbench.errors import InputError
from mlcbench.results.folds import write_folds, write_sample
from mlcbench.results.schema import Row, identity
from mlcbench.results.store import Store, outdated_by
from mlcbench.runner import imports, own_criteria
from mlcbench.runner.backends import check_backend
from mlcbench.runner.display import Display
from mlcbench.runner.keys import code_fingerprints
from mlcbench.runner.later_criteria import complete, lacking
from mlcbench.runner.plan import Wanted, current_folds, wanted_rows
from mlcbench.runner.provenance import record_run
from mlcbench.runner.sources import Source, is_required, load_sources, settle_folds
from mlcbench.runner.unkeyed import outdated_beyond_key

_OF_A_STUDY = ("output", "backend", "n_jobs", "timeout", "dry_run")


def run_cells(cells: Sequence[Cell], command: Sequence[str], display: Display, whole: bool = True) -> int:
    """Bring the output folder up to date for these cells, and count the results and datasets that it lacks.

    A launcher's job is not the `whole` command, so it may skip all its datasets.
    """
    studies = defaultdict(list)
    for cell in cells:  # one study, unless a sweep varies where or how the work is done
        check_backend(cell.config["backend"])
        studies[repr([cell.config[key] for key in _OF_A_STUDY])].append(cell)
    with working_directory_importable():
        imports.forget_edited()
        with imports.watching():
            return sum(_run_study(study, command, display, whole) for study in studies.values())


def _run_study(cells: Sequence[Cell], command: Sequence[str], display: Display, whole: bool) -> int:
    config = cells[0].config
    store = Store(Path(str(config["output"])).expanduser(), display.say)
    criteria = own_criteria.gather(cell.config["criteria"] for cell in cells)
    marks = own_criteria.marks(criteria)
    while True:
        planned = store.plan()
        known, names = {row["key"] for row in planned}, {row["method"] for row in planned}
        if new := [cell for cell in cells if cell.name not in names]:
            from mlcbench.runner.checks import check_methods

            check_methods(new)
        sources, skipped = load_sources(cells, display.say)
        required = {c.choices["dataset"] for c in cells if c.choices["dataset"] in skipped and is_required(c)}
        if whole and not sources and not required:
            raise InputError(
                "None of the datasets could be loaded. Set MLCBENCH_DATA to a folder that has them."
            )
        settle_folds(sources, store, display.say)
        foreseen, missing, n_outdated = _foresee(store, sources, marks)
        if missing:
            from mlcbench.runner.checks import check_work

            check_work(missing, display.say)
        if config["dry_run"]:
            _name(store, sources, display, keep=False)
            _list_work(store, foreseen, missing, n_outdated, display)
            return _report_skipped(skipped, required, display)
        with store.changing():
            _name(store, sources, display, keep=True)
            wanted = wanted_rows(sources)
            is_outdated = _outdated(store, sources, wanted)
            # Another run has planned other data while we were loading, and may have seen the later file.
            if any(is_outdated(row) for row in store.plan() if row["key"] not in known):
                continue
            n_rescored = _count_rescored(store, wanted)
            superseded, restored = store.adopt([w.row for w in wanted], is_outdated)
            store.list_skipped(skipped, [source.cells[0].choices["dataset"] for source in sources])
            _store_folds(store, sources, wanted)
            complete(store, {entry.row["key"] for entry in wanted}, criteria, display.say)
            missing = _missing(store, wanted, marks)
            run_id = record_run(store.root, command, wanted) if missing else ""
        break
    if superseded:
        display.say(f"{superseded:,} stored results no longer hold, and move to {store.root / 'superseded'}.")
    if n_rescored:
        display.say(
            f"{n_rescored:,} of them were scored by another rule. zero_division=mulan asks for that one."
        )
    if restored:
        display.say(f"{restored:,} superseded results hold again, and move back.")
    failed: set[str] = set()
    if missing:
        from mlcbench.runner.compute import compute
        from mlcbench.runner.schedule import make_tasks

        code = code_fingerprints(own_criteria.as_targets(criteria))
        tasks = [replace(task, criteria=criteria, code=task.code | code) for task in make_tasks(missing)]
        display.say(_count(wanted, missing, len(tasks)))
        failed = compute(tasks, config, store, run_id, marks, display)
    else:
        display.say(_count(wanted, missing, 0))
    return _sum_up(store, wanted, failed, command, display) + _report_skipped(skipped, required, display)


def _count_rescored(store: Store, wanted: Sequence[Wanted]) -> int:
    """The stored rows that are asked for again under zero_division=skip."""
    skipping = {identity(entry.row) for entry in wanted if entry.cell.config["zero_division"] == "skip"}
    stored = (row for row in store.metrics if identity(row) in skipping)
    return sum("zero_division" not in json.loads(row["parts"]) for row in stored)


def _store_folds(store: Store, sources: Sequence[Source], wanted: Sequence[Wanted]) -> None:
    seeds = {(row["dataset"], row["seed"]) for row in (*store.metrics, *(entry.row for entry in wanted))}
    for source in sources:
        for seed in (seed for name, seed in seeds if name == source.name):
            write_folds(store.root, source.folds(seed))
        if source.data.source_rows is not None:
            write_sample(store.root, source.data_hash, source.data.source_rows)


def _sum_up(
    store: Store, wanted: Sequence[Wanted], failed: set[str], command: Sequence[str], display: Display
) -> int:
    """Show the results, and count those that failed or were overtaken."""
    stored = {row["key"]: row for row in store.metrics}
    if rows := [stored[entry.row["key"]] for entry in wanted if entry.row["key"] in stored]:
        display.results(rows, store.root, failed)
        report = f"mlcbench report {shlex.quote(str(store.root))}"
        if "experiment=standard" in command and not any(w.cell.config["dataset"].get("path") for w in wanted):
            report += " --against standard"
        display.say(f"\nResults are in {store.root}. Next: {report}")
    if overtaken := {entry.row["key"] for entry in wanted} - stored.keys() - failed:
        display.fail(
            f"OUTDATED: {len(overtaken):,} of {len(wanted):,} results are in {store.root / 'superseded'}, as "
            "their data, settings or code changed during the run. The same command brings them up to date."
        )
    if failed:
        display.fail(
            f"FAILED: {len(failed):,} of {len(wanted):,} results; see {store.root / 'failures'}. "
            "The same command retries only those."
        )
    return len(failed) + len(overtaken)


def _report_skipped(skipped: Collection[str], required: Collection[str], display: Display) -> int:
    if skipped:
        display.say(f"Skipped, as their files are unavailable: {', '.join(skipped)}.")
    if required:
        display.fail(
            f"FAILED: require_datasets is set, and {', '.join(sorted(required))} could not be had. "
            "The same command tries again."
        )
    return len(required)


def _name(store: Store, sources: Sequence[Source], display: Display, keep: bool) -> None:
    names = store.name_datasets([(s.name, s.origin, s.data_hash) for s in sources], keep)
    for source, name in zip(sources, names, strict=True):
        if name != source.name:
            path = source.cells[0].config["dataset"].get("path") or source.name
            display.say(f"{path} is called {name!r} in this folder, which has another {source.name!r}.")
        source.name = name


def _outdated(store: Store, sources: Sequence[Source], wanted: Sequence[Wanted]) -> Callable[[Row], bool]:
    folds = current_folds(sources, [*store.metrics, *store.plan()])
    rows = [entry.row for entry in wanted]
    by_key = outdated_by(rows, folds, {source.name: source.nominal_hash for source in sources})
    by_code = outdated_beyond_key(store.root, rows, {w.row["method"]: w.cell.method for w in wanted})
    return lambda row: by_key(row) or by_code(row)


def _missing(
    store: Store, wanted: Sequence[Wanted], marks: dict[str, str], outdated: Collection[str] = ()
) -> list[Wanted]:
    finished = store.finished()
    whole = {row["key"] for row in store.metrics if not lacking(row, marks)}.difference(outdated)
    return [w for w in wanted if w.row["key"] not in whole or not w.tables <= finished[w.row["key"]]]


def _count(wanted: Sequence[Wanted], missing: Sequence[Wanted], n_tasks: int) -> str:
    return (
        f"{len(wanted):,} results (dataset × method × seed × fold): {len(wanted) - len(missing):,} reused, "
        f"{len(missing):,} to compute in {n_tasks:,} tasks."
    )


def _foresee(
    store: Store, sources: Sequence[Source], marks: dict[str, str]
) -> tuple[list[Wanted], list[Wanted], int]:
    """The rows wanted, those missing, and how many stored ones are outdated. Nothing is changed."""
    names = store.name_datasets([(s.name, s.origin, s.data_hash) for s in sources], keep=False)
    sources = [replace(source, name=name) for source, name in zip(sources, names, strict=True)]
    wanted = wanted_rows(sources)
    outdated = {row["key"] for row in filter(_outdated(store, sources, wanted), store.metrics)}
    return wanted, _missing(store, wanted, marks, outdated), len(outdated)


def _list_work(
    store: Store, wanted: Sequence[Wanted], missing: Sequence[Wanted], n_outdated: int, display: Display
) -> None:
    from mlcbench.runner.schedule import make_tasks

    with store.reading() as damaged:
        for path in damaged:
            display.say(f"{path} is damaged, and its folds count as not done.")
    tasks = make_tasks(missing)
    groups = defaultdict(list)
    for task in tasks:
        groups[tuple(task.rows[0][name] for name in ("dataset", "transformation", "base"))].append(task)
    lines = [[*names, len(group), sum(len(task.rows) for task in group)] for names, group in groups.items()]
    if lines:
        display.table(["dataset", "transformation", "base", "tasks", "results"], lines, 3)
        display.say(f"Methods: {', '.join(dict.fromkeys(entry.cell.name for entry in missing))}")
    display.say(_count(wanted, missing, len(tasks)))
    display.say(
        f"{n_outdated:,} stored results would be superseded. This was a dry run: nothing was written."
    )
