"""The folds as a method outside mlcbench gets them: their numbers, their files and their identity."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mlcbench.config.cells import Cell
from mlcbench.config.loading import working_directory_importable
from mlcbench.config.methods import build_estimator
from mlcbench.datasets.embeddings import Progress, no_progress
from mlcbench.errors import InputError
from mlcbench.files import read_json, write_json
from mlcbench.hashing import derive_seed, digest, fold_seed
from mlcbench.multilabel.method import resampling_for
from mlcbench.results.fold_files import WRITERS, FoldFiles
from mlcbench.results.store import Store
from mlcbench.runner import summary
from mlcbench.runner.display import Display
from mlcbench.runner.fit import PreparedFold, prepare_fold
from mlcbench.runner.run import make_plan
from mlcbench.runner.sources import NONE_LOADED, Source

MANIFEST = "export.json"


@dataclass(frozen=True)
class OutsideFold:
    """One outer fold. Repeats follow each other in `number`, so that no script need know of them."""

    number: int
    seed: int
    fold: int
    prepared: PreparedFold
    inner_fold: np.ndarray
    fold_id: int  # from the data and both kinds of folds; a number, so that any format can hold it


def by_condition(sources: Sequence[Source]) -> list[Source]:
    """Each dataset once for each of its conditions. Where it has several, those end its `own_name`."""
    parted = []
    for source in sources:
        conditions = dict.fromkeys(cell.condition for cell in source.cells)
        for condition in conditions:
            changes = condition.changes.items() if len(conditions) > 1 else ()
            name = "_".join([source.own_name, *(f"{key}={value}" for key, value in changes)])
            parted.append(
                replace(source, own_name=name, cells=[c for c in source.cells if c.condition == condition])
            )
    return parted


def outside_folds(source: Source, progress: Progress = no_progress) -> Iterator[OutsideFold]:
    """The folds of one condition, with the training rows and inner folds that a class gets in a run."""
    methods = {repr(cell.method.for_scores): cell.method for cell in source.cells}
    if len(methods) > 1:
        raise InputError(
            f"These overrides give {source.name} several sets of features or of inner folds. Name one."
        )
    (method,), condition = methods.values(), source.cells[0].condition
    data = source.with_features(method.text_features, progress)
    seeds = sorted({seed for cell in source.cells for seed in cell.seeds})
    places = [(seed, fold) for seed in seeds for fold in range(source.folds(seed).max() + 1)]
    for number, (seed, fold) in enumerate(places):
        estimator = build_estimator(method, fold_seed(seed, fold), data)
        prepared = prepare_fold(data, source.fold(seed, fold, condition), estimator)
        _, inner_fold = resampling_for([estimator.build_method()]).split(prepared.train, prepared.Y)
        labels = np.packbits(prepared.Y).tobytes().hex()
        content = digest(source.data_hash, source.folds_hash(seed), fold, labels, inner_fold.tolist())
        yield OutsideFold(number, seed, fold, prepared, inner_fold, derive_seed(0, content) % 10**9)


def folder_names(sources: Sequence[Source]) -> list[str]:
    """Each dataset's folder. Whatever the dataset is called, that is one plain name."""
    names = [re.sub(r"^\.|[/\\\x00-\x1f]", "_", source.own_name) for source in sources]
    for position, name in enumerate(names):
        if name.casefold() in map(str.casefold, names[:position]):
            raise InputError(f"Two datasets would share the folder {name}. Give each its own dataset.name.")
    return names


def export_folds(cells: Sequence[Cell], destination: Path, kind: str, display: Display) -> int:
    """Write the folds of these cells, and count the required datasets that could not be had."""
    if destination.is_file():
        raise InputError(f"{destination} is a file. Name a folder for the folds.")
    with working_directory_importable():
        # Through the output folder, so that the folds which it holds are the ones exported.
        plan = make_plan(cells, Store(cells[0].run.output, display.say), display)
        if not plan.sources:
            raise InputError(NONE_LOADED)
        sources = by_condition(plan.sources)
        for source, name in zip(sources, folder_names(sources), strict=True):
            if cells[0].run.dry_run:
                display.say(f"{source.name} would go to {destination / name}. This is a dry run.")
            else:
                n_folds = _export(source, destination / name, kind, display.progress)
                display.say(f"{destination / name}: fold0 to fold{n_folds - 1}")
    return summary.count_skipped(plan.skipped, plan.required(cells), display)


def _export(source: Source, folder: Path, kind: str, progress: Progress) -> int:
    manifest = read_json(folder.parent / MANIFEST)
    # First the identities alone, as nothing may be overwritten if they differ.
    ids = [fold.fold_id for fold in outside_folds(source, progress)]
    if any(folder.glob("*")) and manifest.get(folder.name, {}).get("fold_ids") != ids:
        raise InputError(f"{folder} holds other files than these folds. Remove it, or name a new folder.")
    manifest[folder.name] = {"labels": source.data.label_names, "fold_ids": ids}
    write_json(folder.parent / MANIFEST, manifest)
    for fold in outside_folds(source):
        WRITERS[kind](_files(fold, source, folder))
    return len(ids)


def _files(fold: OutsideFold, source: Source, folder: Path) -> FoldFiles:
    train, Y, test, preparation, _ = fold.prepared
    arrays = {
        "X_train": train.X,
        "Y_train": Y.astype(np.int64),
        "X_test": test.X,
        "inner_fold": fold.inner_fold,
        "seed": fold_seed(fold.seed, fold.fold),
        "fold_id": fold.fold_id,
    }
    groups = train.groups if train.timeline is None else train.timeline.groups
    if groups is not None:
        arrays["groups"] = np.unique(groups, return_inverse=True)[1]
    if train.timeline is not None:
        arrays["times"] = np.unique(train.timeline.times, return_inverse=True)[1]
    if train.observed is not None:
        arrays["observed"] = train.observed.astype(np.int64)
    if preparation.nominal_.any():
        arrays["nominal"] = preparation.nominal_.astype(np.int64)
    features = source.with_features(source.cells[0].method.text_features, no_progress).feature_names
    if preparation.term_counts:
        features = [features[column] for column in (*preparation.others_, *preparation.terms_)]
    return FoldFiles(folder / f"fold{fold.number}", arrays, features, source.data.label_names)
