"""One outer fold, for all the methods that share its base classifiers."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any, Protocol

import numpy as np
import pandas as pd

from mlcbench.corrections import Validation
from mlcbench.datasets import Dataset
from mlcbench.learners.table import Table
from mlcbench.metrics import criteria
from mlcbench.multilabel.decide import choose, final_thresholds, label_scores
from mlcbench.multilabel.preparation import prepare, squeezed_columns, tf_idf
from mlcbench.multilabel.responses import Resampling, Stage, base_responses, direct_responses
from mlcbench.numerics import Array, Matrix
from mlcbench.runner import diagnostics
from mlcbench.runner.methods import (
    Node,
    Scorer,
    build_decider,
    build_rules,
    build_scorer,
    check_method,
    rule_columns,
)

__all__ = ["FoldResult", "ResponseCache", "check_method", "evaluate_fold"]


@dataclass
class FoldResult:
    values: dict[str, float]
    tables: dict[str, pd.DataFrame]
    reused_fits: bool


class ResponseCache(Protocol):
    """Storage for the base responses of one fold, transformation and base classifier."""

    def load(self, part: str) -> dict[str, Array] | None: ...

    def save(self, part: str, arrays: dict[str, Array]) -> None: ...


def _pack(stages: list[Stage], seconds: float) -> dict[str, Array]:
    arrays = {"n_stages": np.array(len(stages)), "seconds": np.array(seconds)}
    for k, stage in enumerate(stages):
        fields = stage._asdict()
        fields |= validation._asdict() if (validation := fields.pop("validation")) else {}
        arrays |= {f"{name}_{k}": values for name, values in fields.items()}
    return arrays


def _unpack(arrays: dict[str, Array]) -> tuple[list[Stage], float]:
    stages = []
    for k in range(int(arrays["n_stages"])):
        validation = (
            Validation(*(arrays[f"{name}_{k}"] for name in Validation._fields))
            if f"y_{k}" in arrays
            else None
        )
        stages.append(
            Stage(arrays[f"train_{k}"], arrays[f"queries_{k}"], arrays[f"supports_{k}"], validation)
        )
    return stages, float(arrays["seconds"])


def _part(resampling: Resampling) -> str:
    return "final" + "-inner" * resampling.inner + "-validated" * resampling.validate


def _responses(
    X: Matrix, Y: Array, X_test: Matrix, scorer: Scorer, resampling: Resampling, cache: ResponseCache | None
) -> tuple[list[Stage], float, bool]:
    """The stages, the seconds that their fits took, and whether they came from the cache."""
    for inner in {resampling.inner, True} if cache else ():
        for validate in {resampling.validate, True}:  # more than is needed serves as well
            if cache and (arrays := cache.load(_part(replace(resampling, inner=inner, validate=validate)))):
                return *_unpack(arrays), True
    start = perf_counter()
    if scorer.base is not None:
        stages, _ = base_responses(Table(X), Y, Table(X_test), scorer.decomposition, scorer.base, resampling)
    else:
        assert scorer.direct is not None
        stages = direct_responses(X, Y, X_test, scorer.direct, resampling)
    seconds = perf_counter() - start
    if cache:
        cache.save(_part(resampling), _pack(stages, seconds))
    return stages, seconds, False


def _outcome(
    data: Dataset,
    train: Array,
    test: Array,
    method: Node,
    scores: Array,
    thresholds: Array,
    tables: Collection[str],
) -> tuple[dict[str, float], dict[str, pd.DataFrame]]:
    """Apply the rules and score the test rows. Nothing before this has seen a test label."""
    source, target = rule_columns(method, data)
    miner = build_rules(method)
    rule_set: Any = miner.mine(data.Y[train], source=source, target=target) if miner else None
    scored = np.arange(data.Y.shape[1]) if target is None else np.array(target)

    def predict(at: Array | float) -> Array:
        at = np.broadcast_to(at, scores.shape[1])
        return (scores >= at if rule_set is None else rule_set.apply(scores, at))[:, scored]

    predicted, truth, labels = (
        predict(thresholds),
        data.Y[test][:, scored],
        np.array(data.label_names)[scored],
    )
    extra = {}
    if "predictions" in tables:
        extra["predictions"] = diagnostics.predictions(test, labels, truth, scores[:, scored], predicted)
    if "diagnostics" in tables:
        extra["label_counts"] = diagnostics.label_counts(labels, data.Y[train][:, scored], truth, predicted)
        extra["threshold_curves"] = diagnostics.threshold_curves(truth, predict)
        if rule_set is not None and (curve := rule_set.score_curve()) is not None:
            extra["rule_scores"] = curve
    return criteria(truth, predicted), extra


def evaluate_fold(
    data: Dataset,
    train: Array,
    test: Array,
    methods: list[Node],
    seed: int,
    cache: ResponseCache | None = None,
    tables: Collection[str] = (),
) -> list[FoldResult]:
    """A result for each method. They share the transformation, the base and the numbers of folds."""
    scorer, deciders = build_scorer(methods[0], seed), [build_decider(method) for method in methods]
    resampling = Resampling(
        seed,
        methods[0]["inner_folds"],
        methods[0]["validation_folds"],
        inner=any(decider.needs_inner_folds for decider in deciders),
        validate=any(decider.correction is not None for decider in deciders),
    )
    X, X_test, Y = data.X[train], data.X[test], np.asarray(data.Y[train], np.int8)
    X, X_test = prepare(*(tf_idf(X, X_test) if data.term_counts else (X, X_test)), scorer.scaling)
    if len(squeezed := squeezed_columns(X)) and not data.term_counts:
        names = ", ".join(data.feature_names[column] for column in squeezed[:5])
        warnings.warn(
            f"{data.name}: outliers leave the other values of {names} almost equal once scaled, so the "
            "methods barely see them. Is a number such as 999999 a code for a missing value?",
            stacklevel=1,
        )
    (*inner, final), fit_seconds, reused = _responses(X, Y, X_test, scorer, resampling, cache)

    start = perf_counter()
    choices = choose(inner, X, Y, scorer.decomposition, deciders)
    chosen = [choice.setting for choice in choices.values()]
    scores = label_scores(final, X, X_test, scorer.decomposition, Y.shape[1], chosen)
    seconds_per_setting = (perf_counter() - start) / sum(len(decider.settings) for decider in deciders)

    results = []
    for method, decider in zip(methods, deciders, strict=True):
        start, choice = perf_counter(), choices[decider]
        thresholds = final_thresholds(decider.threshold, choice, scores[choice.setting], Y)
        values, extra = _outcome(data, train, test, method, scores[choice.setting], thresholds, tables)
        values["beta"] = np.nan if choice.setting is None else choice.setting.beta
        values["fit_seconds"] = fit_seconds
        values["correct_seconds"] = seconds_per_setting * len(decider.settings) + perf_counter() - start
        results.append(FoldResult(values, extra, reused))
    return results
