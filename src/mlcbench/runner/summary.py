"""What a run says of its work, before and after."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from mlcbench.paths import LEADERBOARDS
from mlcbench.results.store import Store
from mlcbench.runner.display import Display
from mlcbench.runner.plan import PlannedRow


def count_work(planned: Sequence[PlannedRow], missing: Sequence[PlannedRow], n_tasks: int) -> str:
    return (
        f"{len(planned):,} results (dataset × method × seed × fold): {len(planned) - len(missing):,} reused, "
        f"{len(missing):,} to compute in {n_tasks:,} tasks."
    )


def list_work(
    store: Store,
    planned: Sequence[PlannedRow],
    missing: Sequence[PlannedRow],
    n_outdated: int,
    display: Display,
) -> None:
    """All that a dry run shows."""
    from mlcbench.runner.schedule import make_tasks  # late, as it imports scikit-learn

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
    display.say(count_work(planned, missing, len(tasks)))
    display.say(
        f"{n_outdated:,} stored results would be superseded. This was a dry run: nothing was written."
    )


def show_results(store: Store, planned: Sequence[PlannedRow], failed: set[str], display: Display) -> int:
    """Show the ranking, and count the results that failed or were overtaken."""
    stored = {row["key"]: row for row in store.metrics}
    if rows := [stored[entry.row["key"]] for entry in planned if entry.row["key"] in stored]:
        display.results(rows, store.root, failed, against=_leaderboard_of(planned))
    if overtaken := {entry.row["key"] for entry in planned} - stored.keys() - failed:
        display.fail(
            f"OUTDATED: {len(overtaken):,} of {len(planned):,} results are in {store.root / 'superseded'}, "
            "as their data, settings or code changed during the run. The same command brings them up to date."
        )
    if failed:
        display.fail(
            f"FAILED: {len(failed):,} of {len(planned):,} results; see {store.root / 'failures'}. "
            "The same command retries only those."
        )
    return len(failed) + len(overtaken)


def _leaderboard_of(planned: Sequence[PlannedRow]) -> str | None:
    """The stored baselines that have the datasets and folds of all this work, if any do."""
    for name in LEADERBOARDS:
        if all(entry.cell.experiment == name and not entry.cell.data.is_users for entry in planned):
            return name
    return None


def count_skipped(skipped: Collection[str], required: Collection[str], display: Display) -> int:
    """Name the datasets that could not be had, and count those that make the command fail."""
    if skipped:
        display.say(f"Skipped, as their files are unavailable: {', '.join(skipped)}.")
    if required:
        display.fail(
            f"FAILED: require_datasets is set, and {', '.join(sorted(required))} could not be had. "
            "The same command tries again."
        )
    return len(required)
