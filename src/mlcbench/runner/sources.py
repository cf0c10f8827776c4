"""Load the datasets of a run, and make their folds."""

import os
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path

import numpy as np

from mlcbench.conditions import Condition
from mlcbench.config.cells import STRATEGIES, Cell
from mlcbench.config.loading import load_data
from mlcbench.config.specs import Step
from mlcbench.datasets import Dataset, DatasetUnavailable, summarise
from mlcbench.datasets.download import can_download
from mlcbench.datasets.embeddings import Progress, model_hash
from mlcbench.datasets.text_features import with_text_features
from mlcbench.errors import InputError
from mlcbench.hashing import digest, fold_seed
from mlcbench.results.folds import RecordedSplit, hash_of_folds, read_folds, recorded_splits
from mlcbench.results.legacy import marked_data_hash
from mlcbench.results.schema import Row
from mlcbench.results.store import Store
from mlcbench.runner.display import Display
from mlcbench.runner.outer_fold import OuterFold
from mlcbench.runner.splitters import assign_folds

NONE_LOADED = "None of the datasets could be loaded. Set MLCBENCH_DATA to a folder that has them."
_SUMMARY = ("n_rows", "n_features", "n_labels", "cardinality", "labelsets", "mean_ir")


@dataclass
class Source:
    """A loaded dataset and the cells that use it. `origin` says where it came from, whatever it now holds.

    Its `name` in a folder is its `own_name`, unless another dataset there has that.
    """

    data: Dataset
    cells: list[Cell]
    strategy: str
    summary: Row
    origin: str
    own_name: str
    name: str
    data_hash: str
    stored_folds: Callable[[int], np.ndarray | None] = lambda seed: None
    _folds: dict[int, np.ndarray] = field(default_factory=dict)
    _outer: dict[tuple[int, int, Condition], OuterFold] = field(default_factory=dict)
    _features: dict[str, Dataset] = field(default_factory=dict)

    @cached_property
    def n_values(self) -> int:
        return int((self.data.X != 0).sum())

    @cached_property
    def nominal_hash(self) -> str:
        """Apart from `data_hash`, as most methods do not depend on it; "" if no feature is nominal."""
        return digest(np.flatnonzero(self.data.nominal).tolist()) if self.data.nominal.any() else ""

    @property
    def n_folds(self) -> int:
        return self.cells[0].data.n_folds

    def folds(self, seed: int) -> np.ndarray:
        """The test fold of each row."""
        if seed not in self._folds:
            stored = self.stored_folds(seed)
            self._folds[seed] = (
                assign_folds(self.data, self.strategy, self.n_folds, seed) if stored is None else stored
            )
        return self._folds[seed]

    def folds_hash(self, seed: int) -> str:
        return hash_of_folds(self.folds(seed))

    def fold(self, seed: int, number: int, condition: Condition) -> OuterFold:
        if (seed, number, condition) not in self._outer:
            self._outer[seed, number, condition] = OuterFold.of(
                self.data,
                self.folds(seed) == number,
                fold_seed(seed, number),
                condition,
                self.strategy == "time",
            )
        return self._outer[seed, number, condition]

    def fold_of(self, row: Row) -> OuterFold:
        return self.fold(row["seed"], row["fold"], Condition.parse(row["condition"]))

    @cached_property
    def texts_part(self) -> dict[str, str]:
        """Apart from `data_hash`, which has only the counts of the words."""
        return {f"texts/{self.name}": digest(self.data.texts)}

    def text_parts(self, step: Step) -> dict[str, str]:
        """What these text features depend on beyond the data's hash."""
        if step.name != "embedding":
            return {} if step.name == "words" else self.texts_part
        return self.texts_part | {f"model/{step.settings['model']}": model_hash(step.settings["model"])}

    def with_features(self, step: Step, progress: Progress) -> Dataset:
        """The data as a method with these text features gets it."""
        if repr(step) not in self._features:
            if step.name == "words":  # it has their counts already
                self._features[repr(step)] = replace(self.data, texts=[])
            else:
                self._features[repr(step)] = with_text_features(
                    self.data, step.to_config(), progress=progress
                )
        return self._features[repr(step)]


def load_sources(cells: Sequence[Cell], display: Display) -> tuple[list[Source], dict[str, str]]:
    """Load each dataset. Also returns the skipped datasets, with reasons."""
    groups = defaultdict(list)
    for cell in cells:
        groups[digest(cell.data.to_config(), cell.choices["dataset"])].append(cell)
    sources, skipped = [], {}
    for group in groups.values():
        try:
            sources.append(_load(group, display))
        except DatasetUnavailable as error:
            if not all(cell.optional or is_required(cell) for cell in group):
                raise
            skipped[group[0].choices["dataset"]] = str(error)
            display.warn(f"Skipped {group[0].choices['dataset']}: {error}")
    return sources, skipped


def is_required(cell: Cell) -> bool:
    """Whether skipping this cell's dataset must fail the command, once the other work is done."""
    return cell.requires_dataset and can_download(cell.data.dataset)


def _load(cells: list[Cell], display: Display) -> Source:
    spec = cells[0].data
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        data = load_data(spec, notes.append)
    for text in dict.fromkeys(str(warning.message) for warning in caught):
        display.warn(text)
    name = data.name + cells[0].data_suffix
    for note in notes:
        display.say(f"{name}: {note}")
    path = spec.dataset.get("path")
    summary = summarise(data)
    summary = {key: summary[key] for key in _SUMMARY} | {"match": data.match}
    own_choice = {cells[0].choices["dataset"]} - {"file", data.name}
    # Data from Python has no path. Under one name it is one dataset, and never the catalogue's of that name.
    place = "data=" if spec.given is not None else path and os.path.abspath(os.path.expanduser(str(path)))
    origin = digest(name, place, *own_choice)
    # Saved predictions carry the labels' names, which can change in a user's file.
    data_hash = digest(data.content_hash, data.label_names) if spec.is_users else data.content_hash
    data_hash = marked_data_hash(data_hash, data.X, bool(data.term_counts))
    return Source(data, cells, spec.strategy, summary, origin, name, name, data_hash)


def resolve_folds(sources: Sequence[Source], store: Store, display: Display) -> None:
    """Resolve `auto`, and read or make each source's folds. Those that cannot be made are refused."""
    with store.reading():
        rows, splits = [*store.plan(), *store.metrics], recorded_splits(store.root)
    for source in sources:
        name = source.name
        held = {
            r["folds_hash"]: r for r in rows if (r["dataset"], r["data_hash"]) == (name, source.data_hash)
        }
        own = [split for split in splits if (split.dataset, split.data_hash) == (name, source.data_hash)]
        own.sort(key=lambda split: split.folds_hash not in held)
        test_rows = source.data.test_rows
        has_test_file = test_rows is not None and source.cells[0].data.is_users
        if source.strategy == "auto":
            usual = "split" if has_test_file else "stratified" if source.data.times is None else "time"
            known = own and (not held or own[0].folds_hash in held)
            source.strategy = own[0].strategy if known else _strategy_of(source, held.values()) or usual
            if source.strategy != usual:
                display.say(
                    f"{name}: this folder holds folds of cv.strategy={source.strategy}, which are kept."
                )
        if source.strategy == "holdout" and test_rows is not None:
            source.strategy = "split"
        if source.strategy == "split" and test_rows is not None:
            display.say(f"{name}: one fold, which tests on the dataset's own {len(test_rows):,} test rows.")
        elif source.strategy != "time" and source.data.times is not None:
            display.warn(f"{name}: cv.strategy={source.strategy} pays no heed to dataset.time.")
        if source.strategy != "split" and has_test_file:
            display.warn(f"{name}: cv.strategy={source.strategy} pools the training and the test file.")
        alike = [
            split for split in own if (split.strategy, split.n_folds) == (source.strategy, source.n_folds)
        ]
        source.stored_folds = partial(_stored_folds, store.root, alike)
        for seed in {seed for cell in source.cells for seed in cell.seeds}:
            source.folds(seed)


def _stored_folds(root: Path, splits: list[RecordedSplit], seed: int) -> np.ndarray | None:
    return next((read_folds(root, split.folds_hash) for split in splits if split.seed == seed), None)


def _strategy_of(source: Source, rows: Iterable[Row]) -> str | None:
    """The strategy that gives the folds of these rows, whose provenance is gone."""
    for row, strategy in product(rows, STRATEGIES[1:]):
        with suppress(InputError):
            folds = assign_folds(source.data, strategy, row.get("n_folds", source.n_folds), row["seed"])
            if hash_of_folds(folds) == row["folds_hash"]:
                return strategy
    return None
