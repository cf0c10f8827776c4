"""The first stage: one outer fold's scores, for all the methods that share its base fits."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mlcbench.config.methods import build_estimator
from mlcbench.config.specs import MethodSpec
from mlcbench.datasets import Dataset
from mlcbench.learners.table import Table
from mlcbench.multilabel.fitting import fit_methods
from mlcbench.multilabel.pipeline import prepare_training_rows
from mlcbench.multilabel.scoring import add_test_scores
from mlcbench.runner.cached_fits import ArrayCache, CachedFits, warning_texts
from mlcbench.runner.fingerprints import selection_key
from mlcbench.scores import Scores
from mlcbench.timing import clock


def fit_fold(
    data: Dataset,
    is_test: np.ndarray,
    specs: Sequence[MethodSpec],
    seed: int,
    cache: ArrayCache | None = None,
    keep: bool = False,
) -> list[Scores]:
    """Each method's scores; those with one correction get the same object. No test label is looked at.

    These are the steps of each estimator's `fit` and `predict_proba`, with the shared ones taken once.
    With `keep`, the scores are to serve later rules too.
    """
    train, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    Y = np.asarray(data.Y[train], np.int8)
    with warnings.catch_warnings(record=True) as caught:
        estimators = [build_estimator(spec, seed, data) for spec in specs]
        methods = [
            replace(estimator.build_method(), selection_key=selection_key(spec))
            for estimator, spec in zip(estimators, specs, strict=True)
        ]
        start = clock()
        preparation, table = prepare_training_rows(estimators[0], data.X[train])
        table.groups = None if data.groups is None else data.groups[train]
        prepared = clock()
        queries = Table(preparation.transform(data.X[test]))
        preparing = prepared - start, clock() - prepared
        fit_stages = CachedFits(table, Y, queries, cache)
        fits = fit_methods(methods, table, Y, fit_stages, keep)
        add_test_scores(fits, table, queries, Y.shape[1], preparing)
    for fit in fits:
        fit.scores.fit_seconds = fit_stages.seconds
        fit.scores.warnings = warning_texts(caught, fit_stages.warnings)
    return [fit.scores for fit in fits]
