"""Plan the rows of an ensemble from its members' stored scores, and score what it is compared with."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from mlcbench.config.cells import Cell
from mlcbench.config.supplied import supplied_cells
from mlcbench.decisions.ensemble import fit_mix
from mlcbench.errors import InputError
from mlcbench.hashing import digest
from mlcbench.results.edits import edited_since
from mlcbench.results.members import Member, read_member
from mlcbench.results.schema import MEMBER_PART, Row, same_fold
from mlcbench.results.scores import content_hash
from mlcbench.results.store import Store
from mlcbench.runner.display import Display
from mlcbench.runner.evaluate import evaluate
from mlcbench.runner.outer_fold import OuterFold
from mlcbench.runner.plan import plan_rows
from mlcbench.runner.recorded import recorded_source
from mlcbench.runner.run import Plan, outdated_rows, require_free_names
from mlcbench.runner.sources import Source
from mlcbench.scores import LabelScores, Option, ScoredTestRows, Scores

ORIGIN = "ensemble"
NO_SCORES = (
    "A run keeps them under save_scores=true and a threshold that learns, such as scut. Give it a new "
    "output, as finished results are not fitted again for their scores. An import needs inner_scores, and "
    "compact and merge need --scores."
)

DatasetFold = tuple[str, int, int]  # a dataset, a seed and a fold


class MixedFold(NamedTuple):
    scores: Scores
    weights: dict[str, float]  # by member
    own: list[Row]  # the members' results in the ensemble's folder
    theirs: list[Row]  # and in the other
    baseline: Row  # the criteria of what the ensemble is compared with


@dataclass
class Ensembler:
    """A planner for `run_cells`, which gives it one cell with the ensemble's decisions.

    `ours` are the results to mix. `theirs` are those of the folder `other`, under the names to show.
    """

    name: str
    ours: Sequence[Row]
    theirs: Sequence[Row]
    other: Path | None
    given: Any
    folds: dict[DatasetFold, MixedFold] = field(default_factory=dict)

    def __call__(self, cells: Sequence[Cell], store: Store, display: Display) -> Plan:
        (cell,) = supplied_cells(cells, self.name, ORIGIN, {})
        known = {row["key"] for row in store.plan()}
        with store.reading():
            require_free_names(store, [cell])
        by_dataset = defaultdict(list)
        for row in self.ours:
            by_dataset[row["dataset"]].append(row)
        self.folds, sources, left_out = {}, [], []
        lacking: dict[str, set[str]] = defaultdict(set)
        for dataset, rows in sorted(by_dataset.items()):
            try:
                source = recorded_source(store.root, rows, cell, self.given, display)
                self.folds |= self._mix_dataset(store.root, source, rows, lacking)
                sources.append(source)
            except InputError as error:
                left_out.append(f"{dataset} is left out: {error}")
        notes = [
            f"{method} is left out of some or all folds of {', '.join(sorted(datasets))}, as it has no "
            "out-of-fold scores there."
            for method, datasets in lacking.items()
        ]
        notes += [*([NO_SCORES] if lacking else []), *left_out]
        if not sources:
            raise InputError("\n  ".join([f"Nothing in {store.root} can be mixed.", *notes]))
        for text in notes:
            display.warn(text)
        return self._plan(sources, store, known)

    def _mix_dataset(
        self, root: Path, source: Source, rows: Sequence[Row], lacking: dict[str, set[str]]
    ) -> dict[DatasetFold, MixedFold]:
        """`lacking` gains the dataset under each method that could not take part in every fold."""

        def members(folder: Path, candidates: Sequence[Row], fold: tuple[object, ...]) -> list[Member]:
            of_fold = {row["method"]: row for row in candidates if same_fold(row) == fold}
            found = []
            for method in sorted({row["method"] for row in candidates}):
                if method in of_fold and (member := read_member(folder, of_fold[method])):
                    found.append(member)
                else:
                    lacking[method].add(source.name)
            return found

        folds = {same_fold(row): row for row in rows}
        others = [row for row in self.theirs if same_fold(row) in folds]
        mixed = {}
        for fold, row in folds.items():
            ours = members(root, rows, fold)
            theirs = members(self.other, others, fold) if self.other else []
            if len({member.scores.scored.tobytes() for member in (*ours, *theirs)}) > 1:
                raise InputError("in time, methods with other cv.inner_folds have scores for other rows.")
            if ours and (theirs if self.other else len(ours) > 1):
                with threadpool_limits(1):  # the same last bits on any number of cores
                    mixed[source.name, row["seed"], row["fold"]] = _mix_fold(
                        source, source.fold_of(row), ours, theirs
                    )
        if not mixed:
            needed = "both folders have" if self.other else "two methods have"
            raise InputError(f"in no fold do {needed} out-of-fold scores.")
        return mixed

    def _plan(self, sources: list[Source], store: Store, known: set[str]) -> Plan:
        names = sorted({name for fold in self.folds.values() for name in fold.weights})
        for source in sources:
            source.cells = supplied_cells(source.cells, self.name, ORIGIN, {"members": names})
        rows = []
        for entry in plan_rows(sources):
            if fold := self.folds.get((entry.row["dataset"], entry.row["seed"], entry.row["fold"])):
                # By these parts the store supersedes the ensemble along with any of its members.
                parts = {MEMBER_PART + row["key"]: row["method"] for row in fold.own}
                rows.append(entry.supplied(fold.scores, digest(content_hash(fold.scores), parts), parts))
        plan = Plan(sources, {}, rows, known)
        is_outdated, stored = outdated_rows(store, plan), store.metrics.stored_keys()
        own = [row for fold in self.folds.values() for row in fold.own]
        stale = {row["method"] for row in own if row["key"] not in stored or is_outdated(row)}
        if self.other:
            edited = edited_since(self.other)
            stale |= {row["method"] for fold in self.folds.values() for row in fold.theirs if edited(row)}
        if stale:
            raise InputError(
                f"The results of {', '.join(sorted(stale))} no longer hold, as their code or mlcbench has "
                "changed. Run them again first."
            )
        return plan


def _mix_fold(source: Source, fold: OuterFold, ours: list[Member], theirs: list[Member]) -> MixedFold:
    Y = fold.labels(source.data)[ours[0].scores.scored]
    scores, weights = _mixed([*theirs, *ours], Y)
    # The baseline is calibrated and decided like the ensemble, so that only the members differ.
    if theirs:
        alone, _ = _mixed(theirs, Y)
    else:
        singles = (_mixed([member], Y)[0] for member in ours)
        alone = min(singles, key=lambda single: _squared_error(single, Y))
    baseline = evaluate(source.cells[0].method, alone, source.data, fold).values
    return MixedFold(scores, weights, [m.row for m in ours], [m.row for m in theirs], baseline)


def _squared_error(scores: Scores, Y: np.ndarray) -> float:
    (answer,) = scores.out_of_fold.values()
    return float(np.square(answer.scores - Y).sum())


def _mixed(members: Sequence[Member], Y: np.ndarray) -> tuple[Scores, dict[str, float]]:
    """The mix and its weights. A member with the scores of an earlier one gets none, and costs no time."""
    distinct: list[Member] = []
    for member in members:
        if not any(map(member.equals, distinct)):
            distinct.append(member)
    inner = [member.out_of_fold for member in distinct]
    mix = fit_mix(inner, Y)
    weights = {member.row["method"]: 0.0 for member in members}
    weights |= {m.row["method"]: float(weight) for m, weight in zip(distinct, mix.weights, strict=True)}
    option = Option(None, None)
    scores = Scores(
        distinct[0].scores.inner_fold,
        fit_seconds=sum(member.scores.fit_seconds for member in distinct),
    )
    scores.out_of_fold[option] = LabelScores(mix.probabilities(inner))
    scores.test[option] = ScoredTestRows(
        LabelScores(mix.probabilities([member.test.answer.scores for member in distinct])),
        train_seconds=sum(member.test.train_seconds + member.scores.inner_seconds for member in distinct),
        score_seconds=sum(member.test.score_seconds for member in distinct),
        own_seconds=0.0,
        weights={name: round(weight, 4) for name, weight in weights.items()},
    )
    return scores, weights
