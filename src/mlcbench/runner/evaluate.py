"""One outer fold, for all the methods that share its base classifiers."""

import warnings
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import product
from time import perf_counter
from typing import Protocol

import numpy as np
import pandas as pd

from mlcbench.config.methods import build_estimator, check_method
from mlcbench.config.overrides import Node
from mlcbench.corrections import Validation
from mlcbench.datasets import Dataset
from mlcbench.learners.table import Table
from mlcbench.metrics import criteria
from mlcbench.multilabel.decide import Outputs, label_outputs
from mlcbench.multilabel.model import Method, MultiLabelModel, finish_models, resampling_for
from mlcbench.multilabel.preparation import squeezed_columns
from mlcbench.multilabel.responses import Resampling, Responses, Stage
from mlcbench.multilabel.shared_fits import join_stages
from mlcbench.multilabel.transformation import Transformation
from mlcbench.numerics import Array
from mlcbench.runner import diagnostics, own_criteria

__all__ = ["FoldResult", "ResponseCache", "check_method", "evaluate_fold"]


@dataclass
class FoldResult:
    values: dict[str, float]
    tables: dict[str, pd.DataFrame]
    reused_fits: bool
    fault: str = ""  # of a user's criterion


class ResponseCache(Protocol):
    """Storage for the base responses of one fold, transformation and base classifier."""

    def load(self, part: str) -> dict[str, Array] | None: ...

    def save(self, part: str, arrays: dict[str, Array]) -> None: ...


def _pack(stages: list[Stage], seconds: float) -> dict[str, Array]:
    arrays = {"n_stages": np.array(len(stages)), "seconds": np.array(seconds)}
    for k, stage in enumerate(stages):
        fields = stage._asdict()
        fields |= validation._asdict() if (validation := fields.pop("validation")) else {}
        arrays |= {f"{name}_{k}": values for name, values in fields.items() if values is not None}
    return arrays


def _unpack(arrays: dict[str, Array]) -> tuple[list[Stage], float]:
    stages = []
    for k in range(int(arrays["n_stages"])):
        validation = (
            Validation(*(arrays[f"{name}_{k}"] for name in Validation._fields))
            if f"y_{k}" in arrays
            else None
        )
        rows = arrays[f"train_{k}"], arrays[f"queries_{k}"]
        stages.append(Stage(*rows, arrays[f"supports_{k}"], validation, arrays.get(f"decisions_{k}")))
    return stages, float(arrays["seconds"])


def _part(piece: Transformation, resampling: Resampling) -> str:
    wanted = {"inner": resampling.inner, "validated": resampling.validate, "decided": resampling.decide}
    return "-".join([piece.label, *(name for name, is_wanted in wanted.items() if is_wanted)])


def _responses(
    methods: list[Method], train: Table, Y: Array, test: Table, cache: ResponseCache | None
) -> tuple[Responses, float, bool]:
    """The responses, the seconds that their fits took, and whether they came from the cache."""
    transformation = methods[0].transformation
    found = [_stages(piece, methods, train, Y, test, cache) for piece in transformation.pieces()]
    stages, seconds, reused = zip(*found, strict=True)
    return Responses(join_stages(stages, transformation.groups(Y.shape[1])), None), sum(seconds), all(reused)


def _stages(
    piece: Transformation,
    methods: list[Method],
    train: Table,
    Y: Array,
    test: Table,
    cache: ResponseCache | None,
) -> tuple[list[Stage], float, bool]:
    """The same for one piece of the transformation, whose fits other transformations may have made."""
    resampling = resampling_for(methods)
    # More than is needed serves as well.
    serving = product({resampling.inner, True}, {resampling.validate, True}, {resampling.decide, True})
    for inner, validate, decide in serving:
        part = _part(piece, replace(resampling, inner=inner, validate=validate, decide=decide))
        if cache and (arrays := cache.load(part)):
            return *_unpack(arrays), True
    start = perf_counter()
    stages = piece.responses(methods[0].base, train, Y, test, resampling).stages
    seconds = perf_counter() - start
    if cache:
        cache.save(_part(piece, resampling), _pack(stages, seconds))
    return stages, seconds, False


def _outcome(
    data: Dataset, test: Array, model: MultiLabelModel, outputs: Outputs, tables: Collection[str]
) -> tuple[tuple[Array, Array, Array], dict[str, pd.DataFrame]]:
    """Decide the test rows and score them. Nothing before this has seen a test label."""
    target, scores = model.method.target, outputs.scores
    scored = np.arange(data.Y.shape[1]) if target is None else np.array(target)

    def predict(at: Array | float) -> Array:
        return model.predict(scores, at)[:, scored]

    predicted = predict(model.thresholds(scores, outputs.decisions))
    truth, labels = data.Y[test][:, scored], np.array(data.label_names)[scored]
    extra = {}
    if "predictions" in tables:
        places = test if data.source_rows is None else data.source_rows[test]
        extra["predictions"] = diagnostics.predictions(
            test, places, labels, truth, scores[:, scored], predicted
        )
    if "diagnostics" in tables:
        extra["label_counts"] = diagnostics.label_counts(labels, model.Y[:, scored], truth, predicted)
        extra["threshold_curves"] = diagnostics.threshold_curves(truth, predict)
        if model.rule_set is not None and (curve := model.rule_set.score_curve()) is not None:
            extra["rule_scores"] = curve
    return (truth, predicted, scores[:, scored]), extra


def _warn_of_outliers(data: Dataset, table: Table) -> None:
    if len(squeezed := squeezed_columns(table.X)) and not data.term_counts:
        names = ", ".join(data.feature_names[column] for column in squeezed[:5])
        warnings.warn(
            f"{data.name}: outliers leave the other values of {names} almost equal once scaled, so the "
            "methods barely see them. Is a number such as 999999 a code for a missing value?",
            stacklevel=1,
        )


def evaluate_fold(
    data: Dataset,
    train: Array,
    test: Array,
    methods: list[Node],
    seed: int,
    cache: ResponseCache | None = None,
    tables: Collection[str] = (),
    own: dict[str, str] | None = None,
) -> list[FoldResult]:
    """A result for each method. They share the transformation, the base and the numbers of folds.

    These are the steps of each estimator's `fit` and `predict`, with the shared ones taken once.
    """
    estimators = [build_estimator(method, seed, data) for method in methods]
    steps, Y = [estimator._method() for estimator in estimators], np.asarray(data.Y[train], np.int8)
    table, queries = estimators[0]._prepare(data.X[train]), estimators[0]._prepared(data.X[test])
    _warn_of_outliers(data, table)
    responses, fit_seconds, reused = _responses(steps, table, Y, queries, cache)

    start = perf_counter()
    models = finish_models(steps, table.X, Y, responses)
    chosen = [model.choice.setting for model in models]
    outputs = label_outputs(
        responses.stages[-1], table.X, queries.X, steps[0].transformation, Y.shape[1], chosen
    )
    seconds_per_setting = (perf_counter() - start) / sum(len(step.decider.settings) for step in steps)

    results = []
    for model, method in zip(models, methods, strict=True):
        start = perf_counter()
        judged, extra = _outcome(data, test, model, outputs[model.choice.setting], tables)
        values, fault = own_criteria.measure(own or {}, *judged)
        values |= criteria(*judged, zero_division=method.get("zero_division", "mulan"))
        values["beta"] = np.nan if model.beta is None else model.beta
        values["fit_seconds"] = fit_seconds
        shared = seconds_per_setting * len(model.method.decider.settings)
        values["correct_seconds"] = shared + perf_counter() - start
        results.append(FoldResult(values, extra, reused, fault))
    return results
