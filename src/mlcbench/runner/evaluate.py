"""One outer fold, for all the methods that share its base classifiers."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlcbench.config.methods import build_estimator, check_method
from mlcbench.config.overrides import Node
from mlcbench.datasets import Dataset
from mlcbench.learners.table import Table
from mlcbench.metrics import criteria
from mlcbench.multilabel.decide import Outputs, accounts_of, label_outputs
from mlcbench.multilabel.fitting import fit_models
from mlcbench.multilabel.model import MultiLabelModel
from mlcbench.multilabel.tuning import plain
from mlcbench.numerics import Array
from mlcbench.runner import diagnostics, own_criteria
from mlcbench.runner.responder import Responder, ResponseCache
from mlcbench.timing import Stopwatch, clock

# Programs written against the first release import these from here.
__all__ = ["FoldResult", "ResponseCache", "check_method", "evaluate_fold"]


@dataclass
class FoldResult:
    values: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    reused_fits: bool
    fault: str = ""  # of a user's criterion


def _tables(
    data: Dataset,
    test: Array,
    model: MultiLabelModel,
    outputs: Outputs,
    predicted: Array,
    tables: Collection[str],
    zero_division: str | int,
) -> dict[str, pd.DataFrame]:
    scored, extra = model.scored, {}
    truth, labels = data.Y[test][:, scored], np.array(data.label_names)[scored]
    if "predictions" in tables:
        places = test if data.source_rows is None else data.source_rows[test]
        scores = outputs.scores[:, scored]
        extra["predictions"] = diagnostics.predictions(test, places, labels, truth, scores, predicted)
    if "diagnostics" in tables:
        extra["label_counts"] = diagnostics.label_counts(labels, model.Y[:, scored], truth, predicted)
        extra["threshold_curves"] = diagnostics.threshold_curves(
            truth, lambda at: model.predict(outputs.scores, at)[:, scored], zero_division
        )
        if model.rule_set is not None and (curve := model.rule_set.score_curve()) is not None:
            extra["rule_scores"] = curve
    return extra


def _test_outputs(models: list[MultiLabelModel], train: Table, test: Table) -> list[tuple[Outputs, float]]:
    """Each model's outputs, and the seconds that they would take alone. Those with the same fits share."""
    sharing = defaultdict(list)
    for model in models:
        sharing[id(model.responses)].append(model)
    found = {}
    for group in sharing.values():
        first, watch, settings = group[0], Stopwatch(), [model.choice.setting for model in group]
        assert first.responses is not None
        stage, transformation = first.responses.stages[0], first.method.transformation
        outputs = label_outputs(stage, train.X, test.X, transformation, first.Y.shape[1], settings, watch)
        for model, setting in zip(group, settings, strict=True):
            seconds = first.responses.test_seconds(model.follows_model) + watch.total(accounts_of(setting))
            found[id(model)] = outputs[setting], seconds
    return [found[id(model)] for model in models]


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
    """A result for each method. They share the transformation, the base, the folds and the candidates.

    These are the steps of each estimator's `fit` and `predict`, with the shared ones taken once.
    """
    estimators = [build_estimator(method, seed, data) for method in methods]
    steps, Y = [estimator._method() for estimator in estimators], np.asarray(data.Y[train], np.int8)
    watch = Stopwatch()
    table = estimators[0]._prepare(data.X[train])
    table.groups = None if data.groups is None else data.groups[train]
    preparing = watch.lap("training rows")
    queries = estimators[0]._prepared(data.X[test])
    preparing_test = watch.lap("test rows")
    respond = Responder(table, Y, queries, cache)
    models = fit_models(steps, table, Y, respond)
    tested = _test_outputs(models, table, queries)
    per_setting = (watch.lap("shared") - respond.busy_seconds) / sum(len(s.decider.settings) for s in steps)

    results = []
    for model, method, (outputs, scoring) in zip(models, methods, tested, strict=True):
        start = clock()
        predicted, scores = model.answer(outputs)
        deciding = clock() - start
        truth = data.Y[test][:, model.scored]  # nothing before this has seen a test label
        own_values, fault = own_criteria.measure(own or {}, truth, predicted, scores)
        chosen = model.chosen and json.dumps(plain(model.chosen), ensure_ascii=False)
        zero_division = method.get("zero_division", "mulan")
        values = criteria(truth, predicted, scores, zero_division=zero_division) | {
            **own_values,
            "beta": np.nan if model.beta is None else model.beta,
            **({"chosen": chosen} if chosen else {}),
            "fit_seconds": respond.fit_seconds,
            "correct_seconds": per_setting * len(model.method.decider.settings) + deciding,
            "predict_seconds": preparing_test + scoring + deciding,
            "alone_seconds": preparing + model.seconds + preparing_test + scoring + deciding,
        }
        extra = _tables(data, test, model, outputs, predicted, tables, zero_division)
        results.append(FoldResult(values, extra, respond.all_cached, fault))
    return results
