"""Group the missing rows into tasks that share their fits, and put those in order."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from mlcbench.config.methods import build_transformation, build_tuning
from mlcbench.datasets.embeddings import Progress
from mlcbench.hashing import digest
from mlcbench.multilabel.shared_fits import Decomposition
from mlcbench.multilabel.transformation import Transformation
from mlcbench.numerics import SPARSE_BELOW
from mlcbench.on_disk import source_hash
from mlcbench.results.schema import Row
from mlcbench.runner.plan import PlannedRow
from mlcbench.runner.tasks import Task
from mlcbench.versions import VERSIONS


def make_tasks(missing: Sequence[PlannedRow], progress: Progress | None = None) -> list[Task]:
    """Group rows that share their base fits. The cheapest dataset is first, and in it the cheapest base.

    Without `progress` the tasks are only to be counted, and no text is encoded for them.
    """
    groups = defaultdict(list)
    for entry in missing:
        # A task has one copy of the data and one fold, so its rows go by their source and not by its name.
        fold = id(entry.source), entry.row["seed"], entry.row["fold"], entry.row["condition"]
        groups[fold, repr(entry.cell.method.for_base_fits)].append(entry)
    # A cached fit is only ever a shortcut, so any edit of mlcbench itself may as well void it.
    package = source_hash(Path(__file__).parents[1])
    tasks = [_task(group, package, progress) for group in groups.values()]
    totals: Counter[str] = Counter()
    for task in tasks:
        totals[task.rows[0]["dataset"]] += task.cost
    return sorted(
        tasks, key=lambda task: (totals[task.rows[0]["dataset"]], task.rows[0]["dataset"], task.cost)
    )


def _task(group: list[PlannedRow], package: str, progress: Progress | None) -> Task:
    first = group[0]
    row, method, data = first.row, first.cell.method, first.source.data
    if progress is not None:
        data = first.source.with_features(method.text_features, progress)
    fold = first.source.fold_of(row)
    transformation, _ = build_transformation(method.transformation)
    tuning, ignored = build_tuning(method), transformation.after_fits
    if isinstance(transformation, Decomposition):  # one scope for all, so that CLR finds BR's and LPW's fits
        ignored += ("name", "_target_", "needs")
    fitted = method.for_base_fits.to_config()
    fitted["transformation"] = {k: v for k, v in fitted["transformation"].items() if k not in ignored}
    scope = [
        [row["data_hash"], row["folds_hash"], row["fold"], fold.seed, row["condition"]],
        [first.source.nominal_hash, first.source.text_parts(method.text_features)],
        fitted,
        [first.code["transformation"], first.code["base"]],
        [VERSIONS, package],
    ]
    return Task(
        data=data,
        fold=fold,
        methods=[entry.cell.method for entry in group],
        rows=[entry.row for entry in group],
        tables=sorted(set().union(*(entry.tables for entry in group))),
        save_scores=any(entry.cell.save_scores for entry in group),
        code={
            name: value for entry in group for found in entry.code.values() for name, value in found.items()
        },
        versions={part: version for entry in group for part, version in entry.versions.items()},
        cache_scope=digest(scope),
        pieces=tuple(piece.label for piece in transformation.pieces()),
        cache_bytes=first.cell.cache_bytes,
        cost=estimate_cost(row, transformation, method.base.name, first.source.n_values)
        * (tuning.n_candidates if tuning else 1),
    )


def estimate_cost(row: Row, transformation: Transformation, base: str, n_values: int) -> int:
    """A task's rough cost in nanoseconds, good enough for the order of work and the time left."""
    n, n_labels = row["n_rows"], row["n_labels"]
    problems = transformation.count_models(n_labels)
    rows = n * transformation.share_of_rows(row["cardinality"] / n_labels)
    per_value, per_pair = {"svm": (40, 80), "knn": (40, 6), "nb": (100, 0)}.get(base, (350, 0))
    if n_values < SPARSE_BELOW * n * row["n_features"]:
        per_pair //= 20  # after feature selection, most rows of text repeat
    fits = problems * (1e6 + 500 * n + rows * (per_value * n_values / n + per_pair * rows))
    return int(1e8 + fits + 30 * n * n)
