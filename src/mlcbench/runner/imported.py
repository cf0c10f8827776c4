"""Plan the rows of a method that ran outside mlcbench. Every answer is checked before anything is stored."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mlcbench.conditions import under
from mlcbench.config.cells import Cell
from mlcbench.config.choices import Choices
from mlcbench.config.specs import Step
from mlcbench.config.supplied import supplied_cells, with_steps
from mlcbench.datasets.text import listed
from mlcbench.decisions.thresholds import THRESHOLDS
from mlcbench.errors import InputError
from mlcbench.files import read_json
from mlcbench.results.answer_scores import as_scores
from mlcbench.results.answers import NAMES, Answer, answer_files, read_answer
from mlcbench.results.schema import Row, same_fold
from mlcbench.results.scores import content_hash, read_scores
from mlcbench.results.store import Store
from mlcbench.runner.display import Display
from mlcbench.runner.export import MANIFEST, by_condition, folder_names, outside_folds
from mlcbench.runner.plan import plan_rows
from mlcbench.runner.run import Plan, make_plan, require_free_names
from mlcbench.runner.sources import Source
from mlcbench.scores import Scores

ORIGIN = "imported"
_SAME_OVERRIDES = "Give import the overrides that export had."

Place = tuple[str, int, int, str]  # a dataset, a seed, a fold and a condition


@dataclass(frozen=True)
class Importer:
    """A planner for `run_cells`. `answers` may also be an output folder that holds the method's scores."""

    answers: Path
    name: str
    cutoff: float | None
    choices: Choices

    def __call__(self, cells: Sequence[Cell], store: Store, display: Display) -> Plan:
        plan = make_plan(cells, store, display)
        if not plan.sources:
            return plan
        require_free_names(store, cells)
        if (self.answers / "metrics").is_dir():
            found = self._stored([entry.row for entry in plan.rows], by_condition(plan.sources), display)
        else:
            found = self._read(by_condition(plan.sources), display)
        if not any(scores.out_of_fold for scores in found.values()):
            display.say(
                "The answers have no inner_scores, so only the method's own decisions or 0.5 are scored."
            )
            self._without_inner_scores(plan.sources)
        contents = {place: content_hash(scores) for place, scores in found.items()}
        rows = []
        for entry in plan_rows(plan.sources):
            place = _place(entry.row)
            # As a part too, so that a new answer supersedes all that was decided from the old one.
            rows.append(entry.supplied(found[place], contents[place], {self._part(place): contents[place]}))
        return replace(plan, rows=rows)

    def _part(self, place: Place) -> str:
        return "the answer of {} to {}, seed {}, fold {}".format(self.name, *place[:3]) + under(place[3])

    def _without_inner_scores(self, sources: Sequence[Source]) -> None:
        own = Step.from_config(self.choices.node("threshold", "own"))
        cells = [
            with_steps(cell, threshold=own) if THRESHOLDS[cell.method.threshold.name].learns else cell
            for source in sources
            for cell in source.cells
        ]
        cells = supplied_cells(cells, self.name, ORIGIN, {"inner_scores": False})
        for source in sources:
            source.cells = [cell for cell in cells if any(cell.data is old.data for old in source.cells)]

    def _read(self, sources: Sequence[Source], display: Display) -> dict[Place, Scores]:
        places, answers, inner_folds, shares = [], [], [], []
        unknown: set[str] = set()
        for source, name in zip(sources, folder_names(sources), strict=True):
            folder = self.answers / name
            if not folder.is_dir():
                raise InputError(
                    f"{folder} is missing, with fold0 and the other answers for {source.name}. Name the "
                    "datasets that have answers, as in dataset=emotions,yeast."
                )
            files, unread = answer_files(folder)
            unknown.update(unread)
            ids, are_proven = [], True
            for fold in outside_folds(source):
                if fold.number not in files:
                    raise InputError(_missing(folder, fold.number, files))
                Y, n_test = fold.prepared.Y, fold.prepared.test.n_rows
                answer = read_answer(files[fold.number], len(Y), n_test, source.data.label_names)
                if answer.numbers.get("fold_id", fold.fold_id) != fold.fold_id:
                    raise InputError(
                        f"{answer.path} was made for another fold or other data: its fold_id is "
                        f"{answer.numbers['fold_id']:.0f}, not {fold.fold_id}. {_SAME_OVERRIDES}"
                    )
                are_proven &= "fold_id" in answer.numbers
                ids.append(fold.fold_id)
                places.append((source.name, fold.seed, fold.fold, source.cells[0].condition.text))
                answers.append(answer)
                unknown.update(answer.unknown)
                inner_folds.append(fold.inner_fold)
                shares.append(Y.mean())
            if surplus := [paths[0] for number, paths in files.items() if number >= len(ids)]:
                raise InputError(
                    f"{surplus[0]} answers no fold, as {source.name} has {len(ids)} here. {_SAME_OVERRIDES}"
                )
            if not are_proven:
                self._check_against_exports(folder, ids, display)
        if unknown:
            display.warn(
                f"the answers hold {listed(sorted(unknown))}, which import ignores. "
                f"It reads only {', '.join(NAMES)}."
            )
        _require_alike(answers)
        found = as_scores(answers, inner_folds, float(np.mean(shares)), self.cutoff, display.say)
        return dict(zip(places, found, strict=True))

    def _check_against_exports(self, folder: Path, ids: list[int], display: Display) -> None:
        """Answers that do not say which folds they are of go by the exports in or beside their folder."""
        own = self.answers / MANIFEST
        paths = [own] if own.exists() else sorted(self.answers.absolute().parent.glob(f"*/{MANIFEST}"))
        exported = {path: read_json(path).get(folder.name, {}).get("fold_ids") for path in paths}
        known = [path for path in paths if exported[path]]
        if known and all(exported[path] != ids for path in known):
            raise InputError(
                f"{known[0]} is of other folds or data than these overrides give, so {folder} may be too. "
                f"{_SAME_OVERRIDES} If the answers are to another export, copy its {MANIFEST} into "
                f"{self.answers}."
            )
        if not known or any(exported[path] != ids for path in known):
            display.warn(
                f"nothing shows that {folder} answers these very folds. Save each fold's fold_id with its "
                f"scores, or copy the export's {MANIFEST} into {self.answers}."
            )

    def _stored(
        self, rows: Sequence[Row], sources: Sequence[Source], display: Display
    ) -> dict[Place, Scores]:
        """The scores of an earlier import, which a new release may since have superseded."""
        if self.cutoff is not None:
            raise InputError("--cutoff applies to a folder of answers, and not to stored scores.")
        store = Store(self.answers, display.say)
        with store.reading():
            store.old_metrics.refresh()
        keys = {
            same_fold(row): row["scores_key"]
            for row in (*sorted(store.old_metrics, key=lambda row: row["run_id"] or ""), *store.metrics)
            if self._part(_place(row)) in json.loads(row["parts"])
        }
        inner_folds = {
            (s.name, f.seed, f.fold, s.cells[0].condition.text): f.inner_fold
            for s in sources
            for f in outside_folds(s)
        }
        found = {}
        for place, row in {_place(row): row for row in rows}.items():
            stored = read_scores(self.answers, keys.get(same_fold(row), ""))
            if stored is None or (
                stored.scores.out_of_fold and not np.array_equal(stored.scores.inner_fold, inner_folds[place])
            ):
                raise InputError(
                    f"{self.answers} does not hold {self._part(place)} under these overrides. Give the name "
                    "and the overrides of the first import, or the folder of the answers."
                )
            found[place] = replace(stored.scores, inner_fold=inner_folds[place])
        return found


def _place(row: Row) -> Place:
    return row["dataset"], row["seed"], row["fold"], row["condition"]


def _missing(folder: Path, number: int, files: dict[int, list[Path]]) -> str:
    suffix = next((paths[0].suffix for paths in files.values()), ".npz, .mat or .csv")
    hint = "The folds are numbered from 0." if files and number == 0 else _SAME_OVERRIDES
    return f"{folder / f'fold{number}'}{suffix} is missing, and every fold needs an answer. {hint}"


def _require_alike(answers: Sequence[Answer]) -> None:
    """A method that is decided in one way on some folds and in another on the rest is no one method."""
    holders = {name: answer for answer in answers for name in answer.matrices}
    for answer in answers:
        if lacking := sorted(holders.keys() - answer.matrices.keys()):
            raise InputError(
                f"{answer.path} comes with no {lacking[0]}, as {holders[lacking[0]].path} does. Give it for "
                "every fold, or for none."
            )
