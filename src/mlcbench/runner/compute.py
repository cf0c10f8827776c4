"""Compute the missing rows, from stored scores where they serve and else by fitting, and store them."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime

from mlcbench.config.specs import RunSpec
from mlcbench.on_disk import describe
from mlcbench.results.edits import edited_since
from mlcbench.results.scores import scores_path
from mlcbench.results.store import Store
from mlcbench.runner.backends import execute
from mlcbench.runner.dependencies import with_used
from mlcbench.runner.display import Display
from mlcbench.runner.evaluate import FoldResult
from mlcbench.runner.tasks import Outcome, Task, evaluate_stored
from mlcbench.runner.user_criteria import marked
from mlcbench.scores import skip_warning

_MAX_WARNINGS = 20


def compute(
    tasks: Sequence[Task], run: RunSpec, store: Store, run_id: str, marks: dict[str, str], display: Display
) -> set[str]:
    """Return the keys of the results that failed."""
    methods = {row["method"] for task in tasks for row in task.rows}
    recorder = _Recorder(store, run_id, methods, marks, display)
    try:
        tasks = _left_to_fit(tasks, recorder)
        n_cached = 0
        if tasks:
            with (
                display.progress([task.cost for task in tasks]) as advance,
                closing(execute(tasks, run, display)) as outcomes,
            ):
                for task, outcome in outcomes:
                    recorder.record(task, outcome)
                    n_cached += outcome.is_from_cache
                    advance(task.cost)
    except (KeyboardInterrupt, OSError):
        display.say(f"Stopped after storing {recorder.n_stored:,} new results. The same command resumes.")
        raise
    edited = edited_since(store.root, methods)
    with store.changing():  # after an edit midway, the earlier folds must not stay beside the later ones
        store.supersede(lambda row: bool(edited(row)))
    if n_cached:
        display.say(f"{n_cached:,} of {len(tasks):,} tasks took their base fits from the cache.")
    return recorder.failed


def _left_to_fit(tasks: Sequence[Task], recorder: "_Recorder") -> list[Task]:
    """Record all that the stored scores give, and return the rest of the work."""
    root, display = recorder.store.root, recorder.display
    left = {task: task for task in tasks}
    served = [
        task for task in tasks if any(scores_path(root, row["scores_key"]).exists() for row in task.rows)
    ]
    if served:
        with display.progress([len(task.data.Y) * len(task.rows) for task in served]) as advance:
            for task in served:
                outcome = evaluate_stored(task, root)
                recorder.record(task, outcome)
                ended = outcome.results.keys() | outcome.errors.keys()
                left[task] = task.only([at for at in range(len(task.rows)) if at not in ended])
                advance(len(task.data.Y) * len(task.rows))
    if recorder.n_stored:
        display.say(f"{recorder.n_stored:,} results came from stored scores, with no fit.")
    return [task for task in left.values() if task.rows]


@dataclass
class _Recorder:
    """Stores outcomes, and shows each warning and each fault once."""

    store: Store
    run_id: str
    methods: set[str]
    marks: dict[str, str]
    display: Display
    n_stored: int = 0
    n_late: int = 0
    failed: set[str] = field(default_factory=set)
    warnings: set[str] = field(default_factory=set)
    faults: set[str] = field(default_factory=set)

    def record(self, task: Task, outcome: Outcome) -> None:
        results, decisions = [], {}
        for position, result in outcome.results.items():
            row = with_used(task.rows[position] | {"run_id": self.run_id}, outcome.used[position])
            row = marked(row, result.values, self.marks, outcome.used_by_criteria)
            results.append((row, result.tables))
            if result.decisions is not None:
                decisions[row["key"]] = result.decisions
        edited, n_stored = edited_since(self.store.root, self.methods), 0
        if results or outcome.scores:
            n_stored = self.store.add(results, lambda row: bool(edited(row)), outcome.scores, decisions)
        if n_stored < len(results) and not self.n_late:
            self.display.tell(task, _why_late([label for row, _ in results for label in edited(row)]))
        self.n_stored += n_stored
        self.n_late += len(results) - n_stored
        self.failed.update(task.rows[position]["key"] for position in outcome.errors)
        for error in dict.fromkeys(outcome.errors.values()):
            self._record_failure(task, [at for at, text in outcome.errors.items() if text == error], error)
        stored_warnings = (text for result in outcome.results.values() for text in _warnings_of(result))
        for warning in (*stored_warnings, *outcome.warnings):
            if warning not in self.warnings and len(self.warnings) < _MAX_WARNINGS:
                self.display.warn(warning, task)
                self.warnings.add(warning)

    def _record_failure(self, task: Task, positions: list[int], error: str) -> None:
        methods = {task.rows[at]["method"]: task.methods[at].to_config() for at in positions}
        path = self.store.add_failure(
            {name: task.rows[0][name] for name in ("dataset", "seed", "fold", "condition")}
            | {
                "time": datetime.now(UTC).isoformat(),
                "run_id": self.run_id,
                "keys": [task.rows[position]["key"] for position in positions],
                "methods": methods,
                "error": error,
            }
        )
        self.display.say(f"FAILED {task.label} ({', '.join(methods)}); kept in {path}")
        cause = error.strip().rpartition("\n")[2]
        if error in self.faults:  # a fault that hits every fold should not bury the others
            self.display.say(f"  As above: {cause}")
        else:
            self.display.say(f"  Config: {json.dumps(next(iter(methods.values())))}\n{error.rstrip()}")
            self.display.faults.append(f"{task.label}: {cause}")
            self.display.errors.append(f"{task.label}:\n{error.rstrip()}")
            self.faults.add(error)


def _why_late(edited: list[str]) -> str:
    if not edited:
        return "its data, settings or code have changed since this run began."
    return (
        f"it did not use what is now here of {', '.join(map(describe, dict.fromkeys(edited)))}. That has "
        "changed since its process loaded it, or its worker has another copy."
    )


def _warnings_of(result: FoldResult) -> list[str]:
    skipped = json.loads(result.values["skipped_candidates"] or "{}")
    return [
        *json.loads(result.values["warnings"] or "[]"),
        *(skip_warning(*item) for item in skipped.items()),
    ]
