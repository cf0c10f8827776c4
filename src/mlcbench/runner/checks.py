"""Refuse the methods that cannot run, before anything is fitted or written."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from mlcbench.config.cells import Cell
from mlcbench.config.methods import check_method, check_training_part
from mlcbench.corrections.sample import advice
from mlcbench.hashing import fold_seed
from mlcbench.runner.display import Display
from mlcbench.runner.plan import PlannedRow
from mlcbench.runner.sources import Source
from mlcbench.runner.splitters import NEVER_TESTED


def check_methods(cells: Iterable[Cell]) -> None:
    """What can be said with no data, and so before any download."""
    for cell in {cell.name: cell for cell in cells}.values():
        check_method(cell.method)


def check_work(missing: Sequence[PlannedRow], display: Display) -> None:
    """Each method that has rows to compute, against its dataset."""
    for source in {id(entry.source): entry.source for entry in missing}.values():
        cells = {entry.cell.name: entry.cell for entry in missing if entry.source is source}
        with warnings.catch_warnings(record=True) as caught:
            for cell in cells.values():
                check_method(cell.method, source.data)
        for text in dict.fromkeys(str(warning.message) for warning in caught):
            display.warn(text)
        source = replace(source, cells=list(cells.values()))
        _check_sizes(source, display)
        _suggest_sample(source, display)


def _check_sizes(source: Source, display: Display) -> None:
    """Refuse the methods that cannot take the largest training part, and warn of the hopeless ones."""
    for cell in {repr([c.method.transformation, c.method.base]): c for c in source.cells}.values():
        folds = source.folds(cell.seeds[0])
        fold = int(np.bincount(folds[folds != NEVER_TESTED]).argmin())
        train, seed = np.flatnonzero(folds != fold), fold_seed(cell.seeds[0], fold)
        for text in check_training_part(cell.method, source.data, train, seed):
            display.warn(text)


def _suggest_sample(source: Source, display: Display) -> None:
    corrected = [cell for cell in source.cells if cell.method.is_corrected]
    exact = [cell for cell in corrected if cell.method.correction.settings.get("max_rows") is None]
    if exact:
        folds, n_labels = source.folds(exact[0].seeds[0]), source.data.Y.shape[1]
        n_test, n_folds = int((folds == 0).sum()), (int(folds.max()) + 1) * len(exact[0].seeds)
        if text := advice(len(folds) - n_test, n_test, n_folds, n_labels):
            display.say(f"{source.name}: {text}")
