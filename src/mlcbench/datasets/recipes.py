"""The steps after reading: label groups, label and feature filters, and the sample."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from mlcbench.datasets.dataset import Dataset, canonical, subsample, take_rows
from mlcbench.datasets.names import select
from mlcbench.datasets.options import Options
from mlcbench.datasets.text import listed
from mlcbench.errors import InputError


def apply_recipe(dataset: Dataset, options: Options) -> Dataset:
    n_rows = len(dataset.Y)
    if options.label_groups:
        dataset = _grouped(dataset, options.label_groups)
    if options.min_label_share is not None:
        dataset = _take_labels(dataset, np.flatnonzero(dataset.Y.mean(axis=0) >= options.min_label_share))
    if options.top_labels is not None:
        by_count = np.argsort(-dataset.Y.sum(axis=0), kind="stable")
        dataset = _take_labels(dataset, np.sort(by_count[: options.top_labels]))
    if options.min_feature_rows is not None:
        dataset = _without_rare_features(dataset, options.min_feature_rows)
    if options.sample_from_first is not None:
        dataset = take_rows(dataset, np.arange(min(options.sample_from_first, n_rows)))
        if dataset.test_rows is not None and not len(dataset.test_rows):
            dataset = replace(dataset, test_rows=None)
    if options.sample is not None:
        dataset = subsample(dataset, options.sample, options.seed)
    if len(dataset.label_names) < 2:
        raise InputError(
            f"{dataset.name} is left with {len(dataset.label_names)} of the two or more labels it needs. "
            "Check dataset.labels and dataset.min_label_share."
        )
    return dataset


def _grouped(dataset: Dataset, patterns: dict[str, tuple[str, ...]]) -> Dataset:
    groups: dict[str, list[int]] = {}
    for group, names in patterns.items():
        columns = select(dataset.label_names, names, f"dataset.label_groups.{group}", dataset.name)
        if shared := sorted(set(columns) & set().union(*groups.values())):
            twice = listed([dataset.label_names[j] for j in shared])
            raise InputError(f"{dataset.name}: dataset.label_groups puts {twice} in two groups. Choose one.")
        groups[group] = columns
    return _with_groups(dataset, groups)


def _with_groups(dataset: Dataset, groups: dict[str, list[int]]) -> Dataset:
    if empty := [group for group, columns in groups.items() if not columns]:
        raise InputError(
            f"{dataset.name}: no label is left in the group {listed(empty)}. "
            "Check dataset.label_groups, dataset.top_labels and dataset.min_label_share."
        )
    return replace(dataset, label_groups=groups)


def _take_labels(dataset: Dataset, kept: np.ndarray) -> Dataset:
    groups = {g: np.flatnonzero(np.isin(kept, js)).tolist() for g, js in dataset.label_groups.items()}
    Y, names = np.ascontiguousarray(dataset.Y[:, kept]), [dataset.label_names[j] for j in kept]
    return _with_groups(replace(dataset, Y=Y, label_names=names), groups)


def _without_rare_features(dataset: Dataset, least: int) -> Dataset:
    counts = ((dataset.X > 0) + (dataset.X < 0)).sum(axis=0)  # a missing value does not count
    terms = dataset.term_counts
    if isinstance(terms, range):  # they come last, and are chosen in each fold, without its test rows
        counts[terms.start :] = least
    kept = np.flatnonzero(counts >= least)
    if isinstance(terms, range):
        dataset = replace(dataset, term_counts=range(len(kept) - len(terms), len(kept)))
    if not len(kept):
        raise InputError(
            f"{dataset.name}: no feature is non-zero in {least} rows; lower dataset.min_feature_rows."
        )
    X = (canonical if sparse.issparse(dataset.X) else np.ascontiguousarray)(dataset.X[:, kept])
    return replace(dataset, X=X, feature_names=[dataset.feature_names[j] for j in kept])
