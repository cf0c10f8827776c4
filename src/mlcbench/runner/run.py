"""Run cells: plan them, reuse what is stored, compute the rest, and say what happened.

The checks, the schedule and the computing need scikit-learn and numba. They are imported where they are
used, so that a run with nothing to compute does not wait for them.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from mlcbench.config.cells import Cell
from mlcbench.config.loading import working_directory_importable
from mlcbench.datasets.text import listed
from mlcbench.errors import InputError
from mlcbench.results.folds import write_folds, write_sample
from mlcbench.results.schema import Row, identity
from mlcbench.results.scores import write_scores
from mlcbench.results.store import Store
from mlcbench.runner import reloading, summary, usage, user_criteria
from mlcbench.runner.backends import check_backend
from mlcbench.runner.dependencies import outdated_beyond_key, outdated_by_key
from mlcbench.runner.display import Display
from mlcbench.runner.fingerprints import code_fingerprints
from mlcbench.runner.later_criteria import complete, lacking_in
from mlcbench.runner.plan import PlannedRow, current_folds, plan_rows
from mlcbench.runner.provenance import record_run
from mlcbench.runner.sources import NONE_LOADED, Source, is_required, load_sources, resolve_folds


@dataclass
class Plan:
    """What a command asks of a folder."""

    sources: list[Source]
    skipped: dict[str, str]  # the datasets that could not be loaded, with the reasons
    rows: list[PlannedRow]
    known: set[str]  # the keys that the folder's plan held when the data was loaded

    def required(self, cells: Sequence[Cell]) -> set[str]:
        """The skipped datasets for which the command must fail."""
        return {
            c.choices["dataset"] for c in cells if c.choices["dataset"] in self.skipped and is_required(c)
        }


Planner = Callable[[Sequence[Cell], Store, Display], Plan]


def run_cells(
    cells: Sequence[Cell],
    command: Sequence[str],
    display: Display,
    is_one_job: bool = False,
    planner: Planner | None = None,
) -> int:
    """Bring the output folder up to date for these cells, and count the results and datasets that it lacks.

    `is_one_job` marks one of a launcher's jobs, which may skip all its datasets as the others have more.
    A `planner` stands in for `make_plan` where the scores are supplied, and not fitted.
    """
    runs = defaultdict(list)
    for cell in cells:  # one run, unless a sweep varies where or how the work is done
        check_backend(cell.run.backend)
        runs[repr(cell.run)].append(cell)
    n_lacking = 0
    with working_directory_importable():
        reloading.forget_edited()
        methods = {cell.name: cell.method for cell in cells}.values()
        with usage.watching(usage.Scope([method.to_config() for method in methods])):
            for alike in runs.values():
                n_lacking += _run(alike, command, display, is_one_job, planner or make_plan)
    return n_lacking


def _run(
    cells: Sequence[Cell], command: Sequence[str], display: Display, is_one_job: bool, planner: Planner
) -> int:
    run = cells[0].run
    store = Store(run.output, display.say)
    criteria = user_criteria.gather(cell.criteria for cell in cells)
    marks = user_criteria.marks(criteria)
    while True:
        plan = planner(cells, store, display)
        required = plan.required(cells)
        if not is_one_job and not plan.sources and not required:
            raise InputError(NONE_LOADED)
        is_outdated = outdated_rows(store, plan)
        outdated = {row["key"] for row in store.metrics if is_outdated(row)}
        if missing := _missing(store, plan.rows, marks, outdated):
            from mlcbench.runner.checks import check_work

            check_work(missing, display)
        if run.dry_run:
            summary.list_work(store, plan.rows, missing, len(outdated), display)
            return summary.count_skipped(plan.skipped, required, display)
        with store.changing():
            if not _adopt(plan, store, display):
                continue
            complete(store, {entry.row["key"] for entry in plan.rows}, criteria, marks, display.say)
            missing = _missing(store, plan.rows, marks)
            run_id = record_run(store.root, command, plan.rows) if missing else ""
        break
    failed: set[str] = set()
    if missing:
        from mlcbench.runner.compute import compute
        from mlcbench.runner.schedule import make_tasks

        code = code_fingerprints(user_criteria.as_targets(criteria))
        tasks = [
            replace(task, criteria=criteria, code=task.code | code)
            for task in make_tasks(missing, display.progress)
        ]
        display.say(summary.count_work(plan.rows, missing, len(tasks)))
        failed = compute(tasks, run, store, run_id, marks, display)
    else:
        display.say(summary.count_work(plan.rows, missing, 0))
    n_lacking = summary.show_results(store, plan.rows, failed, display)
    return n_lacking + summary.count_skipped(plan.skipped, required, display)


def make_plan(cells: Sequence[Cell], store: Store, display: Display) -> Plan:
    """Load the data, make the folds and key every row. Nothing is written."""
    earlier = store.plan()
    names = {row["method"] for row in earlier}
    if new := [cell for cell in cells if cell.name not in names]:
        from mlcbench.runner.checks import check_methods

        check_methods(new)
    sources, skipped = load_sources(cells, display)
    with store.reading():
        for source, name in zip(sources, _dataset_names(store, sources, keep=False), strict=True):
            if name != source.name:
                path = source.cells[0].data.dataset.get("path") or source.name
                display.say(f"{path} is called {name!r} in this folder, which has another {source.name!r}.")
            source.name = name
    resolve_folds(sources, store, display)
    return Plan(sources, skipped, plan_rows(sources), {row["key"] for row in earlier})


def require_free_names(store: Store, cells: Sequence[Cell]) -> None:
    """Supplied scores must not supersede a method of another origin, which may have cost fits."""
    origins = {cell.name: cell.origin for cell in cells}
    for row in store.metrics:
        if origins.get(row["method"], row["origin"]) != row["origin"]:
            raise InputError(f"{store.root} has another method called {row['method']}. Give another --name.")


def _dataset_names(store: Store, sources: Sequence[Source], keep: bool) -> list[str]:
    return store.name_datasets([(s.own_name, s.origin, s.data_hash) for s in sources], keep)


def _adopt(plan: Plan, store: Store, display: Display) -> bool:
    """Make the locked folder agree with the plan. False if another run has got in between: plan again."""
    if _dataset_names(store, plan.sources, keep=True) != [source.name for source in plan.sources]:
        return False
    is_outdated = outdated_rows(store, plan)
    # That run has planned other data while we were loading, and may have seen the later file.
    if any(is_outdated(row) for row in store.plan() if row["key"] not in plan.known):
        return False
    rules = {identity(entry.row): entry.row["zero_division"] for entry in plan.rows}
    others = {
        row["zero_division"]
        for row in store.metrics
        if rules.get(identity(row)) not in (None, row["zero_division"])
    }
    named = {(entry.row["dataset"], entry.row["method"]) for entry in plan.rows}
    unnamed = {row["key"]: row for row in store.metrics if (row["dataset"], row["method"]) not in named}
    superseded, restored = store.adopt([entry.row for entry in plan.rows], is_outdated)
    store.list_skipped(plan.skipped, [source.cells[0].choices["dataset"] for source in plan.sources])
    _store_folds(store, plan)
    _store_supplied_scores(store, plan)
    if superseded:
        display.say(f"{superseded:,} stored results no longer hold, and move to {store.root / 'superseded'}.")
    if lost := {unnamed[key]["method"] for key in unnamed.keys() - store.metrics.stored_keys()}:
        display.warn(
            f"Results of {listed(sorted(lost))} are superseded, as their data, folds or code have changed, "
            "and this command does not compute them again. Run theirs, or undo the change."
        )
    for rule in others:
        display.say(f"Some were scored with zero_division={rule}. Add that setting to have them back.")
    if restored:
        display.say(f"{restored:,} superseded results hold again, and move back.")
    return True


def _store_folds(store: Store, plan: Plan) -> None:
    seeds = {(row["dataset"], row["seed"]) for row in (*store.metrics, *(entry.row for entry in plan.rows))}
    for source in plan.sources:
        for seed in (seed for name, seed in seeds if name == source.name):
            write_folds(store.root, source.folds(seed))
        if source.data.source_rows is not None:
            write_sample(store.root, source.data_hash, source.data.source_rows)


def _store_supplied_scores(store: Store, plan: Plan) -> None:
    for scores_key, entry in {entry.row["scores_key"]: entry for entry in plan.rows}.items():
        if entry.scores is not None:
            write_scores(store.root, scores_key, entry.source.fold_of(entry.row).stored(entry.scores, {}))


def outdated_rows(store: Store, plan: Plan) -> Callable[[Row], bool]:
    """A test for the stored rows that no longer hold under this plan."""
    store.old_metrics.refresh()
    folds = current_folds(plan.sources, [*store.metrics, *store.plan(), *store.old_metrics])
    rows = [entry.row for entry in plan.rows]
    texts = {name: value for source in plan.sources for name, value in source.texts_part.items()}
    by_key = outdated_by_key(
        rows, folds, {source.name: source.nominal_hash for source in plan.sources}, texts
    )
    methods = {entry.cell.name: entry.cell.method for entry in plan.rows}
    by_code = outdated_beyond_key(store.root, rows, methods)
    return lambda row: by_key(row) or by_code(row)


def _missing(
    store: Store, planned: Sequence[PlannedRow], marks: dict[str, str], outdated: Collection[str] = ()
) -> list[PlannedRow]:
    finished, lacking = store.finished(), lacking_in(marks)
    done = {row["key"] for row in store.metrics if not lacking(row)}.difference(outdated)
    return [p for p in planned if p.row["key"] not in done or not p.tables <= finished[p.row["key"]]]
