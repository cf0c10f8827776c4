"""Hand the tasks to a backend, and store each outcome as it comes."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime

from mlcbench.config.overrides import Node
from mlcbench.results.store import Store
from mlcbench.runner.backends import execute
from mlcbench.runner.display import Display
from mlcbench.runner.own_criteria import marked
from mlcbench.runner.tasks import Outcome, Task
from mlcbench.runner.unkeyed import edited_since, with_used

_MAX_WARNINGS = 20


def compute(
    tasks: Sequence[Task], config: Node, store: Store, run_id: str, marks: dict[str, str], display: Display
) -> set[str]:
    """Return the keys of the results that failed."""
    counts: Counter[str] = Counter()
    shown: set[str] = set()
    failed: set[str] = set()
    try:
        with (
            display.progress([task.cost for task in tasks]) as advance,
            closing(execute(tasks, config, display)) as outcomes,
        ):
            for task, outcome in outcomes:
                stored = _store(task, outcome, store, run_id, marks)
                if stored < len(outcome.results) and not counts["late"]:
                    display.tell(task, "its data, settings or code have changed since this run began.")
                _log_failures(task, outcome, store, run_id, display, shown)
                for warning in outcome.warnings:
                    if warning not in shown and counts["warnings"] < _MAX_WARNINGS:
                        display.say(f"Warning, first in {task.label}: {warning}")
                        shown.add(warning)
                        counts["warnings"] += 1
                failed.update(task.rows[position]["key"] for position in outcome.errors)
                counts["stored"] += stored
                counts["late"] += len(outcome.results) - stored
                counts["cached"] += any(result.reused_fits for result in outcome.results.values())
                advance(task.cost)
    except (KeyboardInterrupt, OSError):
        display.say(f"Stopped after storing {counts['stored']:,} new results. The same command resumes.")
        raise
    with store.changing():  # after an edit midway, the earlier folds must not stay beside the later ones
        store.supersede(edited_since())
    if counts["cached"]:
        display.say(f"{counts['cached']:,} of {len(tasks):,} tasks took their base fits from the cache.")
    return failed


def _store(task: Task, outcome: Outcome, store: Store, run_id: str, marks: dict[str, str]) -> int:
    results = []
    for position, result in outcome.results.items():
        row = with_used(task.rows[position] | {"run_id": run_id}, outcome.used[position])
        results.append((marked(row, result.values, marks), result.tables))
    return store.add(results, edited_since()) if results else 0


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
        cause = error.strip().rpartition("\n")[2]
        if error in shown:  # a fault that hits every fold should not bury the others
            display.say(f"  As above: {cause}")
        else:
            display.say(f"  Config: {json.dumps(task.methods[positions[0]])}\n{error.rstrip()}")
            display.faults.append(f"{task.label}: {cause}")
            shown.add(error)
