"""Load the datasets of a run, deal their folds, and check each method against them."""

import os
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mlcbench.config.cells import Cell
from mlcbench.config.methods import check_method, load_data
from mlcbench.datasets import Dataset, DatasetUnavailable, summarise
from mlcbench.errors import InputError
from mlcbench.hashing import digest
from mlcbench.results.schema import Row
from mlcbench.runner.folds import assign_folds

_SUMMARY = ("n_rows", "n_features", "n_labels", "cardinality", "labelsets", "mean_ir")


@dataclass
class Source:
    """A loaded dataset and the cells that use it. `origin` says where it came from, whatever it now holds."""

    data: Dataset
    cells: list[Cell]
    strategy: str
    summary: Row
    origin: str
    name: str
    data_hash: str
    _folds: dict[int, np.ndarray] = field(default_factory=dict)

    @cached_property
    def n_values(self) -> int:
        return int((self.data.X != 0).sum())

    @cached_property
    def nominal_hash(self) -> str:
        """Apart from `data_hash`, as most methods do not depend on it; "" if no feature is nominal."""
        return digest(np.flatnonzero(self.data.nominal).tolist()) if self.data.nominal.any() else ""

    def folds(self, seed: int) -> np.ndarray:
        """The test fold of each row."""
        if seed not in self._folds:
            n_folds = self.cells[0].config["cv"]["folds"]
            self._folds[seed] = assign_folds(self.data, self.strategy, n_folds, seed)
        return self._folds[seed]

    def folds_hash(self, seed: int) -> str:
        return digest(self.folds(seed).tolist())


def load_sources(cells: Sequence[Cell], say: Callable[[str], None]) -> tuple[list[Source], dict[str, str]]:
    """Load and split each dataset, and check each method. Also returns the skipped datasets, with reasons."""
    for cell in {cell.name: cell for cell in cells}.values():  # before any download
        check_method(cell.method)
    groups = defaultdict(list)
    for cell in cells:
        groups[digest(cell.data_settings, cell.choices["dataset"])].append(cell)
    sources, skipped = [], {}
    for group in groups.values():
        try:
            sources.append(_load(group, say))
        except DatasetUnavailable as error:
            if not all(cell.optional for cell in group):
                raise
            skipped[group[0].choices["dataset"]] = str(error)
            say(f"Skipped {group[0].choices['dataset']}: {error}")
    if not sources:
        raise InputError("None of the datasets could be loaded. Set MLCBENCH_DATA to a folder that has them.")
    return sources, skipped


def _load(cells: list[Cell], say: Callable[[str], None]) -> Source:
    config = cells[0].config
    notes: list[str] = []
    data = load_data(config, notes.append)
    name = data.name + cells[0].data_suffix
    for note in notes:
        say(f"{name}: {note}")
    path, strategy = config["dataset"].get("path"), config["cv"]["strategy"]
    has_test_file = path is not None and data.test_rows is not None
    if strategy == "auto":
        strategy = "split" if has_test_file else "iterative"
    if strategy == "split" and data.test_rows is not None:
        say(f"{name}: one fold, which tests on the dataset's own {len(data.test_rows):,} test rows.")
    elif has_test_file:
        say(f"{name}: cv.strategy={strategy} pools the training and the test file.")
    with warnings.catch_warnings(record=True) as caught:
        for cell in {cell.name: cell for cell in cells}.values():
            check_method(cell.method, data)
    for text in dict.fromkeys(str(warning.message) for warning in caught):
        say(f"Warning: {text}")
    summary = summarise(data)
    summary = {key: summary[key] for key in _SUMMARY} | {"match": data.match}
    own_choice = {cells[0].choices["dataset"]} - {"file", data.name}
    origin = digest(name, path and os.path.abspath(os.path.expanduser(str(path))), *own_choice)
    # Saved predictions carry the labels' names, which can change in a user's file.
    data_hash = digest(data.content_hash, data.label_names) if path else data.content_hash
    source = Source(data, cells, strategy, summary, origin, name, data_hash)
    for cell in cells:  # folds that cannot be made are refused before anything is written
        source.folds(cell.config["seed"])
    return source
